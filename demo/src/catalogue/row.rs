//! Turns one row into a point.

use becalm_renderer::Point;
use becalm_renderer::glam::{DVec3, Vec3};
use csv::StringRecord;

use super::cell::{self, Numbers};
use super::role::{CHANNELS, DISTANCES, Role};
use super::{columns::Form, header::Header, heading::Unit};

/// In km/s.
const SPEED_OF_LIGHT: f64 = 299_792.458;
/// For a Hubble constant of 70 km/s/Mpc.
const PARSECS_PER_KM_PER_SECOND: f64 = 1e6 / 70.0;
/// Squared distances must fit an `f32`.
const MAX_COORDINATE: f64 = 1e17;

/// The ends of the B − V colour scale, in sRGB.
const BLUE: Vec3 = Vec3::new(130.0, 180.0, 255.0);
const GOLD: Vec3 = Vec3::new(255.0, 190.0, 120.0);

/// What is wrong with a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("no {0}")]
    Missing(&'static str),
    #[error("{0} ≤ 0")]
    NotPositive(&'static str),
    #[error("a position that is not a number")]
    NotANumber,
    #[error("a position out of range")]
    OutOfRange,
    #[error("an RA in h:m:s under a heading that says degrees or radians")]
    UnitConflict,
    #[error("more cells than headings (is a comma unquoted?)")]
    ExtraCells,
    #[error("more or fewer words than columns (is a name unquoted, or a cell empty?)")]
    WordCount,
    #[error("a comment mark")]
    Comment,
    #[error("totals")]
    Totals,
    /// The only flaw that a point survives.
    #[error("an unreadable magnitude, radius or colour")]
    Detail,
}

/// A flaw, and the cell that shows it.
pub(super) type Flawed<'a> = (Flaw, &'a str);

const NO_POSITION: Flawed = (Flaw::Missing("position"), "");

/// What the rows show about the file as a whole.
#[derive(Default)]
pub(super) struct Evidence {
    pub(super) numbers: Numbers,
    /// In degrees, if no unit is stated. An RA that is not a plain number counts as 360.
    pub(super) largest_ra: Option<f64>,
    pub(super) largest_redshift: f64,
    /// Each point's red, green and blue, if the file has such columns.
    pub(super) channels: Vec<Vec3>,
}

pub(super) struct RowReader<'a, 'e> {
    pub(super) header: &'a Header,
    pub(super) cells: &'a StringRecord,
    /// Byte offset in the text.
    pub(super) start: usize,
    pub(super) evidence: &'e mut Evidence,
}

impl<'a> RowReader<'a, '_> {
    /// The exact position, the point, and a cell that was ignored as unreadable, if any.
    pub(super) fn point(&mut self) -> Result<(DVec3, Point, Option<&'a str>), Flawed<'a>> {
        let (columns, count) = (&self.header.columns, self.header.columns.cells.len());
        // Between spaces an empty cell leaves no trace, and would shift those after it.
        if self.header.delimiter == b' ' && self.cells.len() != count {
            return Err((Flaw::WordCount, ""));
        }
        if let Some(extra) = self.cells.iter().skip(count).find(|cell| !cell.trim().is_empty()) {
            return Err((Flaw::ExtraCells, extra));
        }
        if ["total", "totals"].iter().any(|word| self.cells[0].trim().eq_ignore_ascii_case(word)) {
            return Err((Flaw::Totals, ""));
        }
        // Without the space it may be a name or a colour.
        if self.cells[0].starts_with("# ") {
            return Err((Flaw::Comment, ""));
        }
        let (position, distance_modulus) = self.position()?;
        let mut unreadable = None;
        let mut detail = |role, least: f32| {
            let cell = self.cell(role)?;
            let value = self.evidence.numbers.parse(cell, self.start).map(|value| value as f32);
            let value = value.filter(|value| (least..MAX_COORDINATE as f32).contains(value));
            unreadable = unreadable.or(value.is_none().then_some(cell));
            value
        };
        let magnitudes =
            [Role::AbsoluteMagnitude, Role::Magnitude, Role::BlueMagnitude, Role::ColorIndex];
        let [absolute, visual, blue, color_index] = magnitudes.map(|role| detail(role, -100.0));
        let mut point = Point::new(position.as_vec3());
        point.radius = detail(Role::Radius, 0.0).unwrap_or(0.0);
        // Without a distance, an apparent magnitude cannot stand in among absolute ones.
        let comparable = columns.form == Some(Form::Sky) || !columns.has(magnitudes[0]);
        let derived = visual.or(blue).filter(|_| comparable).map(|m| m - distance_modulus);
        point.magnitude = absolute.or(derived).unwrap_or(f32::NAN);
        let channels = CHANNELS.map(|role| detail(role, f32::MIN).unwrap_or(f32::NAN));
        self.evidence.channels.extend(columns.index(Role::Red).map(|_| Vec3::from(channels)));
        let stated = self.cell(Role::Color).and_then(|cell| {
            let color = cell::color(cell);
            unreadable = unreadable.or(color.is_none().then_some(cell));
            color
        });
        let color_index = blue.zip(visual).map(|(b, v)| b - v).or(color_index);
        let warmth = color_index.map_or(0.1, |index| ((index - 0.4) / 0.6).clamp(0.0, 1.0));
        point.color = stated.unwrap_or(BLUE.lerp(GOLD, warmth).to_array().map(|c| c as u8));
        Ok((position, point, unreadable))
    }

    /// The cell without its padding, unless it is blank.
    pub(super) fn cell(&self, role: Role) -> Option<&'a str> {
        let raw = self.cells.get(self.header.columns.index(role)?)?;
        let cell = raw.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        // A space after the delimiter hides the quotes from the CSV reader.
        let quoted =
            raw.starts_with(' ').then(|| cell.strip_prefix('"')?.strip_suffix('"')).flatten();
        Some(quoted.unwrap_or(cell)).filter(|cell| !cell.is_empty())
    }

    /// The position, and what to subtract from a magnitude to make it absolute.
    fn position(&mut self) -> Result<(DVec3, f32), Flawed<'a>> {
        let columns = &self.header.columns;
        if columns.form.ok_or(NO_POSITION)? != Form::Sky {
            let (x, y) = (self.number(Role::X)?, self.number(Role::Y)?);
            let z = if columns.form == Some(Form::Space) { self.number(Role::Z)? } else { 0.0 };
            return Ok((DVec3::new(x, y, z), 0.0));
        }
        let (ra, dec) = (self.angle(Role::Ra, 15.0, 360.0)?, self.angle(Role::Dec, 1.0, 90.0)?);
        let parsecs =
            if let Unit::Parsecs(parsecs) = columns.length_unit() { parsecs } else { 1e6 };
        let mut roles = DISTANCES.into_iter().filter(|&role| columns.has(role));
        let missing = (Flaw::Missing(roles.clone().next().map_or("", Role::name)), "");
        let (role, cell) = roles.find_map(|role| Some((role, self.cell(role)?))).ok_or(missing)?;
        let value = self.number(role)?;
        let distance = match (role, columns.unit(role)) {
            _ if value <= 0.0 => return Err((Flaw::NotPositive(role.name()), cell)),
            (Role::Redshift, _) => {
                self.evidence.largest_redshift = self.evidence.largest_redshift.max(value);
                value * SPEED_OF_LIGHT * PARSECS_PER_KM_PER_SECOND / parsecs
            }
            (Role::Cz, _) => value * PARSECS_PER_KM_PER_SECOND / parsecs,
            (Role::Parallax, Unit::Degrees(degrees)) => 1.0 / (value * degrees * 3600.0),
            // In milliarcseconds.
            (Role::Parallax, _) => 1000.0 / value,
            _ => value,
        };
        if distance > MAX_COORDINATE {
            return Err((Flaw::OutOfRange, cell));
        }
        let direction = DVec3::new(dec.cos() * ra.cos(), dec.cos() * ra.sin(), dec.sin());
        Ok((direction * distance, 5.0 * (distance.log10() + parsecs.log10() - 1.0) as f32))
    }

    fn number(&mut self, role: Role) -> Result<f64, Flawed<'a>> {
        let cell = self.cell(role).ok_or(NO_POSITION)?;
        let value =
            self.evidence.numbers.parse(cell, self.start).ok_or((Flaw::NotANumber, cell))?;
        if value.abs() <= MAX_COORDINATE { Ok(value) } else { Err((Flaw::OutOfRange, cell)) }
    }

    /// In radians. `step` is the degrees in one unit of a sexagesimal angle's first part.
    fn angle(&mut self, role: Role, step: f64, max_degrees: f64) -> Result<f64, Flawed<'a>> {
        let cell = self.cell(role).ok_or(NO_POSITION)?;
        // No angle has thousands, so any kind of space is between sexagesimal parts.
        let decimal = Some(cell.trim_end_matches('°')).filter(|c| !c.contains(char::is_whitespace));
        let decimal = decimal.and_then(|cell| self.evidence.numbers.parse(cell, self.start));
        let unit = self.header.columns.unit(role);
        if role == Role::Ra && !unit.is_known() {
            let size = decimal.filter(|_| !cell.ends_with('°')).map_or(360.0, f64::abs);
            self.evidence.largest_ra = Some(size.max(self.evidence.largest_ra.unwrap_or(0.0)));
        }
        let degrees = match (decimal, unit) {
            (Some(value), Unit::Degrees(degrees)) => value * degrees,
            (Some(degrees), _) => degrees,
            (None, unit) => {
                let value = cell::sexagesimal(cell).ok_or((Flaw::NotANumber, cell))?;
                let marked_degrees = cell.contains(['°', 'd']);
                let says_otherwise = matches!(unit, Unit::Degrees(_)) && unit != Unit::HOURS;
                if step != 1.0 && !marked_degrees && says_otherwise {
                    return Err((Flaw::UnitConflict, cell));
                }
                if marked_degrees { value } else { value * step }
            }
        };
        (degrees.abs() <= max_degrees).then(|| degrees.to_radians()).ok_or((Flaw::OutOfRange, cell))
    }
}
