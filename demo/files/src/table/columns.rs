//! Gives each role its column, and leaves a note wherever that took a guess.
//!
//! A choice on the command line renames its column to its role, and hides the headings that would
//! compete. Every role then takes the first column whose heading suggests it, provided that the unit
//! is of the right kind. The roles that were found decide the form of the position, and those that
//! this form does not use are dropped with their notes.

use csv::StringRecord;

use super::heading::{Heading, Unit};
use super::role::{AXES, CHANNELS, DISTANCES, ROLES, Role, Role::*, RoleChoice};
use crate::catalogue::Form;
use crate::error::{Error, Result};

const SKY: [Role; 6] = [Ra, Dec, Distance, Redshift, Parallax, Cz];

#[derive(Debug)]
struct Note {
    text: String,
    /// The note is dropped with this role.
    role: Role,
}

#[derive(Debug, Default)]
pub(super) struct Columns {
    /// The headings as the file has them.
    pub(super) cells: StringRecord,
    /// `None` if the columns give no position.
    pub(super) form: Option<Form>,
    /// One for each cell, after the choices have renamed and hidden some.
    headings: Vec<Heading>,
    /// Each role's column.
    indices: [Option<usize>; ROLES.len()],
    notes: Vec<Note>,
}

impl Columns {
    /// `units` is a row below the headings that states them, or empty.
    pub(super) fn new(cells: StringRecord, units: &[Unit], choices: &[RoleChoice]) -> Self {
        let headings = cells.iter().map(Heading::new).collect();
        let mut columns = Self { cells, headings, ..Self::default() };
        for (heading, stated) in columns.headings.iter_mut().zip(units) {
            heading.unit = stated.or(heading.unit);
        }
        columns.rename(choices);
        Role::all().for_each(|role| columns.fill(role));
        columns.form = columns.choose_form();
        columns.drop_unusable_details();
        columns.note_missing_depth();
        columns
    }

    pub(super) fn notes(&self) -> Vec<String> {
        self.notes.iter().map(|note| note.text.clone()).collect()
    }

    pub(super) fn index(&self, role: Role) -> Option<usize> {
        self.indices[role as usize]
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.index(role).is_some()
    }

    pub(super) fn unit(&self, role: Role) -> Unit {
        self.index(role).map_or(Unit::Unstated, |index| self.headings[index].unit)
    }

    pub(super) fn heading(&self, role: Role) -> &str {
        self.index(role).map_or("", |index| self.cells[index].trim())
    }

    /// The columns that have a role.
    pub(super) fn used(&self) -> impl Iterator<Item = usize> {
        self.indices.into_iter().flatten()
    }

    /// The columns that make the position.
    pub(super) fn position(&self) -> impl Iterator<Item = usize> {
        AXES.into_iter().chain(SKY).filter_map(|role| self.index(role))
    }

    /// The roles that give a distance, the preferred first.
    pub(super) fn distances(&self) -> impl Iterator<Item = Role> {
        DISTANCES.into_iter().filter(|&role| self.has(role))
    }

    pub(super) fn is_on_sphere(&self) -> bool {
        self.form == Some(Form::Sky) && self.distances().next().is_none()
    }

    /// The unit that positions are in.
    pub(super) fn length_unit(&self) -> Unit {
        if self.has(X) {
            self.unit(X)
        } else if self.has(Distance) {
            self.unit(Distance)
        } else if self.has(Parallax) {
            Unit::Parsecs(1.0)
        } else {
            Unit::MPC
        }
    }

    /// Refuses columns that no note would make safe.
    pub(super) fn check(&self) -> Result<()> {
        let stated = Vec::from_iter(AXES.into_iter().filter(|&axis| self.unit(axis).is_known()));
        if let Some(&[a, b]) = stated.windows(2).find(|two| self.unit(two[0]) != self.unit(two[1]))
        {
            return Err(Error::MixedUnits(self.heading(a).into(), self.heading(b).into()));
        }
        // In `RA_m` the minutes read as metres.
        let is_minutes = |Heading { name, unit }: &Heading| match unit {
            Unit::Parsecs(_) => name == "ra",
            _ => name == "ram" || name == "ramin",
        };
        if self.unit(Ra) == Unit::HOURS && self.headings.iter().any(is_minutes) {
            return Err(Error::SplitAngle);
        }
        match self.position().find(|&at| self.headings[at + 1..].contains(&self.headings[at])) {
            Some(repeated) => Err(Error::RepeatedColumn(self.cells[repeated].into())),
            None => Ok(()),
        }
    }

    /// A choice names the column with exactly its heading, or else with its bare name.
    fn rename(&mut self, choices: &[RoleChoice]) {
        let own = self.headings.clone();
        let mut chosen = Vec::new();
        for &RoleChoice { role, ref heading } in choices {
            if heading.is_empty() {
                self.hide(|_, other| other == role);
                continue;
            }
            let wanted = Heading::new(heading);
            let exact = self.cells.iter().position(|c| c.trim().eq_ignore_ascii_case(heading));
            let alike = || own.iter().position(|other| other.name == wanted.name);
            let Some(index) = exact.or_else(alike) else {
                self.note_on(Name, format!("No column is headed {heading:?}"));
                continue;
            };
            self.hide(|at, other| {
                other == role || (role.displaces(other) && !chosen.contains(&at))
            });
            let unit = wanted.unit.or(own[index].unit);
            self.headings[index] = Heading { name: role.name().into(), unit };
            chosen.push(index);
        }
    }

    /// Clears the name of each column that `competes`, given its index and the role that it suggests.
    fn hide(&mut self, competes: impl Fn(usize, Role) -> bool) {
        for (index, Heading { name, .. }) in self.headings.iter_mut().enumerate() {
            if Role::suggested_by(name).is_some_and(|role| competes(index, role)) {
                name.clear();
            }
        }
    }

    fn fill(&mut self, role: Role) {
        for spelling in role.spellings() {
            for index in 0..self.headings.len() {
                if self.headings[index].name == spelling {
                    self.offer(role, index);
                }
            }
        }
    }

    /// Gives `role` this column, unless it has one or the unit is wrong.
    fn offer(&mut self, role: Role, index: usize) {
        let cell = self.cells[index].trim();
        let unit = self.headings[index].unit;
        let note = if !role.accepts(unit) {
            format!("Ignored the column {cell:?}, whose unit is wrong for {}", role.name())
        } else if self.has(role) {
            self.rivalry(role, role, cell)
        } else {
            self.indices[role as usize] = Some(index);
            if unit != Unit::Unknown {
                return;
            }
            format!("Took {cell:?} as {}, although its unit is unknown", role.name())
        };
        // A wrong name or colour is plain to see, and an id beside a name is too common to mention.
        if !matches!(role, Name | Color) {
            self.note_on(role, note);
        }
    }

    fn choose_form(&mut self) -> Option<Form> {
        let z_is_redshift = !(self.has(X) || self.has(Y) || self.has(Redshift));
        if z_is_redshift && Redshift.accepts(self.unit(Z)) {
            self.indices[Redshift as usize] = self.index(Z);
        }
        let distances = Vec::from_iter(self.distances());
        let has_direction = self.has(Ra) && self.has(Dec);
        let sky_has_depth = has_direction && !distances.is_empty();
        if self.has(X) && self.has(Y) && (self.has(Z) || !sky_has_depth) {
            self.drop_roles(&SKY);
            return Some(if self.has(Z) { Form::Space } else { Form::Plane });
        }
        if !has_direction {
            return None;
        }
        if let Some((&taken, others)) = distances.split_first() {
            for &other in others {
                // A redshift stands in where a row has no distance. Any other rival is dropped.
                if other != Redshift || !self.unit(taken).is_known() {
                    self.note_on(taken, self.rivalry(taken, other, self.heading(other)));
                }
                if other != Redshift {
                    self.drop_roles(&[other]);
                }
            }
        }
        self.drop_roles(&AXES);
        Some(Form::Sky)
    }

    fn drop_unusable_details(&mut self) {
        let is_in_other_unit =
            self.is_on_sphere() || self.unit(Radius).differs_from(self.length_unit());
        if self.has(Radius) && is_in_other_unit {
            let why = "which is not in the position's unit";
            let note = format!("Ignored the column {:?}, {why}", self.heading(Radius));
            self.drop_roles(&[Radius]);
            self.note_on(Radius, note);
        }
        // Alone, r, g and b are more often a radius, a magnitude and a latitude.
        if self.has(Color) || !CHANNELS.iter().all(|&role| self.has(role)) {
            self.drop_roles(&CHANNELS);
        }
    }

    fn note_missing_depth(&mut self) {
        let named = self.headings.iter().filter(|heading| !heading.name.is_empty()).count();
        if self.form == Some(Form::Plane) && named > self.used().count() {
            self.note_on(Z, "Drew the points flat; --column z=HEADING names a height".into());
        } else if self.is_on_sphere() {
            let hint = "--column distance=HEADING names one";
            self.note_on(
                Distance,
                format!("No distance, so the points lie on a unit sphere; {hint}"),
            );
        }
    }

    fn note_on(&mut self, role: Role, text: String) {
        self.notes.push(Note { text, role });
    }

    fn drop_roles(&mut self, roles: &[Role]) {
        for &role in roles {
            self.notes.retain(|note| note.role != role);
            self.indices[role as usize] = None;
        }
    }

    /// Tells that `role` has its column, though `rival` could have the one headed `other`.
    fn rivalry(&self, role: Role, rival: Role, other: &str) -> String {
        let taken = self.heading(role);
        let name = role.name();
        let option = RoleChoice::new(rival, other).quoted_argument();
        format!("Took {taken:?} as {name}, though {other:?} could give it too; {option} takes that")
    }
}
