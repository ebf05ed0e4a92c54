//! Gives each role its column, and leaves a note wherever that took a guess.
//!
//! A choice on the command line renames its column to its role, and hides the headings that would
//! compete. Every role then takes the first column whose heading suggests it, provided that the unit
//! is of the right kind. The roles that were found decide the form of the position, and those that
//! this form does not use are dropped with their notes.

use csv::StringRecord;

use super::error::{CatalogueError, Result};
use super::heading::{self, Unit};
use super::role::{AXES, CHANNELS, DISTANCES, ROLES, Role, Role::*, RoleChoice};

const SKY: [Role; 6] = [Ra, Dec, Distance, Redshift, Parallax, Cz];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// x, y and z.
    Space,
    /// RA, Dec and a distance.
    Sky,
    /// Only x and y.
    Plane,
}

#[derive(Debug, Default)]
pub(super) struct Columns {
    /// The headings as the file has them.
    pub(super) cells: StringRecord,
    /// `None` if the columns give no position.
    pub(super) form: Option<Form>,
    /// Each with the role that it concerns.
    pub(super) notes: Vec<(Role, String)>,
    /// Each column's bare name and unit.
    headings: Vec<(String, Unit)>,
    indices: [Option<usize>; ROLES.len()],
}

impl Columns {
    /// `units` is a row below the headings that states them, or empty.
    pub(super) fn new(cells: StringRecord, units: &[Unit], choices: &[RoleChoice]) -> Self {
        let headings = cells.iter().map(heading::split).collect();
        let mut columns = Self { cells, headings, ..Self::default() };
        for ((_, unit), stated) in columns.headings.iter_mut().zip(units) {
            *unit = stated.or(*unit);
        }
        columns.rename(choices);
        ROLES.into_iter().for_each(|(role, spellings)| columns.fill(role, spellings));
        columns.form = columns.choose_form();
        columns.drop_unusable_details();
        columns
    }

    pub(super) fn index(&self, role: Role) -> Option<usize> {
        self.indices[role as usize]
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.index(role).is_some()
    }

    pub(super) fn unit(&self, role: Role) -> Unit {
        self.index(role).map_or(Unit::Unstated, |index| self.headings[index].1)
    }

    pub(super) fn heading(&self, role: Role) -> &str {
        self.index(role).map_or("", |index| self.cells[index].trim())
    }

    /// The columns that make the position.
    pub(super) fn position(&self) -> impl Iterator<Item = usize> {
        AXES.into_iter().chain(SKY).filter_map(|role| self.index(role))
    }

    /// The unit that positions are in.
    pub(super) fn length_unit(&self) -> Unit {
        let implied = if self.has(Parallax) { Unit::Parsecs(1.0) } else { Unit::MPC };
        [X, Distance].into_iter().find(|&role| self.has(role)).map_or(implied, |r| self.unit(r))
    }

    /// Refuses columns that no note would make safe.
    pub(super) fn check(&self) -> Result<()> {
        let stated = Vec::from_iter(AXES.into_iter().filter(|&axis| self.unit(axis).is_known()));
        if let Some(&[a, b]) = stated.windows(2).find(|two| self.unit(two[0]) != self.unit(two[1]))
        {
            return Err(CatalogueError::MixedUnits(self.heading(a).into(), self.heading(b).into()));
        }
        // In `RA_m` the minutes read as metres.
        let is_minutes = |(name, unit): &(String, Unit)| match unit {
            Unit::Parsecs(_) => name == "ra",
            _ => name == "ram" || name == "ramin",
        };
        if self.unit(Ra) == Unit::HOURS && self.headings.iter().any(is_minutes) {
            return Err(CatalogueError::SplitAngle);
        }
        let repeated =
            self.position().find(|&at| self.headings[at + 1..].contains(&self.headings[at]));
        repeated.map_or(Ok(()), |at| Err(CatalogueError::RepeatedColumn(self.cells[at].into())))
    }

    /// A choice names the column with exactly its heading, or else with its bare name.
    fn rename(&mut self, choices: &[RoleChoice]) {
        let (own, mut chosen) = (self.headings.clone(), Vec::new());
        for RoleChoice { role, heading } in choices {
            let (name, unit) = heading::split(heading);
            let exact = self.cells.iter().position(|c| c.trim().eq_ignore_ascii_case(heading));
            let index = exact.or_else(|| own.iter().position(|(other, _)| *other == name));
            if index.is_none() && !heading.is_empty() {
                self.notes.push((Name, format!("No column is headed {heading:?}")));
                continue;
            }
            let index = index.filter(|_| !heading.is_empty());
            for (at, (name, _)) in self.headings.iter_mut().enumerate() {
                let may_displace = index.is_some() && !chosen.contains(&at);
                let competes = |other| other == *role || (may_displace && role.displaces(other));
                if Role::suggested_by(name).is_some_and(competes) {
                    name.clear();
                }
            }
            if let Some(index) = index {
                self.headings[index] = (role.name().into(), unit.or(own[index].1));
                chosen.push(index);
            }
        }
    }

    fn fill(&mut self, role: Role, spellings: &str) {
        let headings = &self.headings;
        let spelt = |name| headings.iter().enumerate().filter(move |(_, own)| own.0 == name);
        for (index, (_, unit)) in spellings.split(' ').flat_map(spelt) {
            let cell = self.cells[index].trim();
            let note = if !role.accepts(*unit) {
                format!("Ignored the column {cell:?}, whose unit is wrong for {}", role.name())
            } else if self.has(role) {
                self.rivalry(role, role, index)
            } else {
                self.indices[role as usize] = Some(index);
                if *unit != Unit::Unknown {
                    continue;
                }
                format!("Took {cell:?} as {}, although its unit is unknown", role.name())
            };
            // A wrong name or colour is plain to see, and an id beside a name is too common to mention.
            self.notes.extend((!matches!(role, Name | Color)).then_some((role, note)));
        }
    }

    fn choose_form(&mut self) -> Option<Form> {
        if !(self.has(X) || self.has(Y) || self.has(Redshift)) && Redshift.accepts(self.unit(Z)) {
            self.indices[Redshift as usize] = self.index(Z);
        }
        let distances = Vec::from_iter(DISTANCES.into_iter().filter(|&role| self.has(role)));
        let on_sky = self.has(Ra) && self.has(Dec) && !distances.is_empty();
        if self.has(X) && self.has(Y) && (self.has(Z) || !on_sky) {
            self.drop_roles(&SKY);
            return Some(if self.has(Z) { Form::Space } else { Form::Plane });
        }
        let (&taken, others) = distances.split_first().filter(|_| on_sky)?;
        for &other in others {
            // A redshift stands in where a row has no distance. Any other rival is dropped.
            if other != Redshift || !self.unit(taken).is_known() {
                self.notes.push((taken, self.rivalry(taken, other, self.index(other)?)));
            }
        }
        self.drop_roles(&Vec::from_iter(others.iter().copied().filter(|&role| role != Redshift)));
        self.drop_roles(&AXES);
        Some(Form::Sky)
    }

    fn drop_unusable_details(&mut self) {
        if self.unit(Radius).differs_from(self.length_unit()) {
            let why = "which is not in the position's unit";
            let note = format!("Ignored the column {:?}, {why}", self.heading(Radius));
            self.drop_roles(&[Radius]);
            self.notes.push((Radius, note));
        }
        // Alone, r, g and b are more often a radius, a magnitude and a latitude.
        if self.has(Color) || !CHANNELS.iter().all(|&role| self.has(role)) {
            self.drop_roles(&CHANNELS);
        }
        let named = self.headings.iter().filter(|(name, _)| !name.is_empty()).count();
        if self.form == Some(Form::Plane) && named > self.indices.iter().flatten().count() {
            self.notes.push((Z, "Drew the points flat; --column z=HEADING names a height".into()));
        }
    }

    fn drop_roles(&mut self, roles: &[Role]) {
        self.notes.retain(|(role, _)| !roles.contains(role));
        roles.iter().for_each(|&role| self.indices[role as usize] = None);
    }

    fn rivalry(&self, role: Role, rival: Role, index: usize) -> String {
        let (name, taken, other) = (role.name(), self.heading(role), self.cells[index].trim());
        let option = format!("--column \"{}={other}\"", rival.name());
        format!("Took {taken:?} as {name}, though {other:?} could give it too; {option} takes that")
    }
}
