//! Turns one row into a point.

use glam::{DVec3, Vec3};

use super::cell::{self, Numbers};
use super::flaw::{Flaw, Flawed};
use super::header::Header;
use super::heading::Unit;
use super::records::{Delimiter, Record};
use super::role::{CHANNELS, Role};
use crate::catalogue::{Appearance, Form, MAX_COORDINATE};
use crate::shading::star_color;

/// In km/s.
const SPEED_OF_LIGHT: f64 = 299_792.458;
const PARSECS_PER_MPC: f64 = 1e6;
/// For a Hubble constant of 70 km/s/Mpc.
const PARSECS_PER_KM_PER_SECOND: f64 = PARSECS_PER_MPC / 70.0;
const ARCSECONDS_PER_DEGREE: f64 = 3600.0;
const MAS_PER_ARCSECOND: f64 = 1000.0;
const DEGREES_PER_HOUR: f64 = 15.0;
/// Below this, a magnitude is a catalogue's mark for none, such as -999.
const LEAST_MAGNITUDE: f32 = -100.0;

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

/// What a row says.
pub(super) struct Row<'a> {
    pub(super) position: DVec3,
    pub(super) appearance: Appearance,
    pub(super) name: Option<&'a str>,
    /// What was ignored.
    pub(super) flawed: Option<Flawed<'a>>,
}

struct Place {
    position: DVec3,
    /// What to subtract from a magnitude to make it absolute, if the distance from us is known.
    distance_modulus: Option<f32>,
}

pub(super) struct RowReader<'a, 'e> {
    header: &'a Header,
    record: &'a Record<'a>,
    evidence: &'e mut Evidence,
    /// The first detail that could not be read.
    unreadable: Option<&'a str>,
}

impl<'a, 'e> RowReader<'a, 'e> {
    pub(super) fn new(header: &'a Header, record: &'a Record, evidence: &'e mut Evidence) -> Self {
        Self { header, record, evidence, unreadable: None }
    }

    pub(super) fn read(self) -> Result<Row<'a>, Flawed<'a>> {
        let Header { delimiter, columns, tails, .. } = self.header;
        let cells = &self.record.cells;
        if *delimiter != Delimiter::Spaces {
            return match cells.iter().skip(columns.cells.len()).find(|cell| !cell.trim().is_empty())
            {
                Some(extra) => Err(Flaw::ExtraCells.at(extra)),
                None => self.read_cells(),
            };
        }
        if cells.len() == columns.cells.len() {
            return self.read_cells();
        }
        if !tails.is_in_place(self.record, columns) {
            return Err(Flaw::WordCount.into());
        }
        match self.read_cells() {
            Ok(row) => Ok(Row { flawed: row.flawed.or(Some(Flaw::Tail.into())), ..row }),
            // A word stands where a number should, so the cells were not in place after all.
            Err(Flawed { flaw: Flaw::NotANumber, .. }) => Err(Flaw::WordCount.into()),
            Err(flawed) => Err(flawed),
        }
    }

    fn read_cells(mut self) -> Result<Row<'a>, Flawed<'a>> {
        let first = &self.record.cells[0];
        if ["total", "totals"].iter().any(|word| first.trim().eq_ignore_ascii_case(word)) {
            return Err(Flaw::Totals.into());
        }
        // Without the space it may be a name or a colour.
        if first.starts_with("# ") {
            return Err(Flaw::Comment.into());
        }
        let columns = &self.header.columns;
        let Place { position, distance_modulus } = self.place()?;
        let absolute = self.detail(Role::AbsoluteMagnitude, LEAST_MAGNITUDE);
        let visual = self.detail(Role::Magnitude, LEAST_MAGNITUDE);
        let blue = self.detail(Role::BlueMagnitude, LEAST_MAGNITUDE);
        let stated_index = self.detail(Role::ColorIndex, LEAST_MAGNITUDE);

        let radius = self.detail(Role::Radius, 0.0).unwrap_or(0.0);
        let apparent = visual.or(blue).unwrap_or(f32::NAN);
        let magnitude = match (absolute, distance_modulus) {
            (Some(absolute), _) => absolute,
            (None, Some(modulus)) => apparent - modulus,
            // Without a distance, an apparent magnitude cannot stand in among absolute ones.
            (None, None) if columns.has(Role::AbsoluteMagnitude) => f32::NAN,
            (None, None) => apparent,
        };
        if columns.has(Role::Red) {
            let channels = CHANNELS.map(|role| self.detail(role, f32::MIN).unwrap_or(f32::NAN));
            self.evidence.channels.push(channels.into());
        }
        let color_index = match (blue, visual) {
            (Some(blue), Some(visual)) => Some(blue - visual),
            _ => stated_index,
        };
        let color = self.stated_color().unwrap_or_else(|| star_color(color_index));
        let flawed = self.unreadable.map(|cell| Flaw::Detail.at(cell));
        let appearance = Appearance { color, radius, magnitude };
        Ok(Row { position, appearance, name: self.cell(Role::Name), flawed })
    }

    /// The cell without its padding, unless it is blank.
    fn cell(&self, role: Role) -> Option<&'a str> {
        let raw = self.record.cells.get(self.header.columns.index(role)?)?;
        let mut cell = raw.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        // A space after the delimiter hides the quotes from the CSV reader.
        if raw.starts_with(' ')
            && let Some(opened) = cell.strip_prefix('"')
            && let Some(inner) = opened.strip_suffix('"')
        {
            cell = inner;
        }
        (!cell.is_empty()).then_some(cell)
    }

    fn parse(&mut self, cell: &str) -> Option<f64> {
        self.evidence.numbers.parse(cell, self.record.start)
    }

    /// A number that the point can do without.
    fn detail(&mut self, role: Role, least: f32) -> Option<f32> {
        let cell = self.cell(role)?;
        match self.parse(cell).map(|value| value as f32) {
            Some(value) if (least..MAX_COORDINATE as f32).contains(&value) => Some(value),
            _ => {
                self.unreadable.get_or_insert(cell);
                None
            }
        }
    }

    fn stated_color(&mut self) -> Option<[u8; 3]> {
        let cell = self.cell(Role::Color)?;
        let color = cell::color(cell);
        if color.is_none() {
            self.unreadable.get_or_insert(cell);
        }
        color
    }

    fn place(&mut self) -> Result<Place, Flawed<'a>> {
        let form = self.header.columns.form.ok_or(Flaw::NO_POSITION)?;
        if form == Form::Sky {
            return self.place_on_sky();
        }
        let x = self.number(Role::X)?;
        let y = self.number(Role::Y)?;
        let z = if form == Form::Space { self.number(Role::Z)? } else { 0.0 };
        Ok(Place { position: DVec3::new(x, y, z), distance_modulus: None })
    }

    fn place_on_sky(&mut self) -> Result<Place, Flawed<'a>> {
        let columns = &self.header.columns;
        let ra = self.angle(Role::Ra)?;
        let dec = self.angle(Role::Dec)?;
        let direction = DVec3::new(dec.cos() * ra.cos(), dec.cos() * ra.sin(), dec.sin());
        let Some(preferred) = columns.distances().next() else {
            return Ok(Place { position: direction, distance_modulus: None });
        };
        let parsecs_per_unit = match columns.length_unit() {
            Unit::Parsecs(parsecs) => parsecs,
            _ => PARSECS_PER_MPC,
        };
        let stated = columns.distances().find(|&role| self.cell(role).is_some());
        let role = stated.ok_or(Flaw::Missing(preferred.name()))?;
        let distance = self.distance(role, parsecs_per_unit)?;
        // An absolute magnitude is the one seen from 10 pc.
        let modulus = 5.0 * (distance.log10() + parsecs_per_unit.log10() - 1.0) as f32;
        Ok(Place { position: direction * distance, distance_modulus: Some(modulus) })
    }

    /// In the position's unit.
    fn distance(&mut self, role: Role, parsecs_per_unit: f64) -> Result<f64, Flawed<'a>> {
        let cell = self.cell(role).unwrap_or_default();
        let value = self.number(role)?;
        if value <= 0.0 {
            return Err(Flaw::NotPositive(role.name()).at(cell));
        }
        let distance = match (role, self.header.columns.unit(role)) {
            (Role::Redshift, _) => {
                self.evidence.largest_redshift = self.evidence.largest_redshift.max(value);
                value * SPEED_OF_LIGHT * PARSECS_PER_KM_PER_SECOND / parsecs_per_unit
            }
            (Role::Cz, _) => value * PARSECS_PER_KM_PER_SECOND / parsecs_per_unit,
            (Role::Parallax, Unit::Degrees(degrees)) => {
                1.0 / (value * degrees * ARCSECONDS_PER_DEGREE)
            }
            (Role::Parallax, _) => MAS_PER_ARCSECOND / value,
            _ => value,
        };
        // A tiny value may have been rounded to zero, which has no distance modulus.
        let is_in_range = distance > 0.0 && distance <= MAX_COORDINATE;
        if is_in_range { Ok(distance) } else { Err(Flaw::OutOfRange.at(cell)) }
    }

    fn number(&mut self, role: Role) -> Result<f64, Flawed<'a>> {
        let cell = self.cell(role).ok_or(Flaw::NO_POSITION)?;
        let value = self.parse(cell).ok_or(Flaw::NotANumber.at(cell))?;
        if value.abs() <= MAX_COORDINATE { Ok(value) } else { Err(Flaw::OutOfRange.at(cell)) }
    }

    /// The RA or the Dec, in radians.
    fn angle(&mut self, role: Role) -> Result<f64, Flawed<'a>> {
        let cell = self.cell(role).ok_or(Flaw::NO_POSITION)?;
        let unit = self.header.columns.unit(role);
        // No angle has thousands, so any kind of space is between sexagesimal parts.
        let has_parts = cell.contains(char::is_whitespace);
        let decimal = if has_parts { None } else { self.parse(cell.trim_end_matches('°')) };
        if role == Role::Ra && !unit.is_known() {
            let size = match decimal {
                Some(value) if !cell.ends_with('°') => value.abs(),
                _ => 360.0,
            };
            self.evidence.largest_ra = Some(size.max(self.evidence.largest_ra.unwrap_or(0.0)));
        }
        let degrees = match (decimal, unit) {
            (Some(value), Unit::Degrees(degrees)) => value * degrees,
            (Some(degrees), _) => degrees,
            (None, _) => sexagesimal_degrees(cell, role, unit)?,
        };
        let limit = if role == Role::Ra { 360.0 } else { 90.0 };
        if degrees.abs() <= limit {
            Ok(degrees.to_radians())
        } else {
            Err(Flaw::OutOfRange.at(cell))
        }
    }
}

/// An RA in parts counts hours, unless the cell itself has a mark for degrees.
fn sexagesimal_degrees(cell: &str, role: Role, unit: Unit) -> Result<f64, Flawed<'_>> {
    let value = cell::sexagesimal(cell).ok_or(Flaw::NotANumber.at(cell))?;
    if role != Role::Ra || cell.contains(['°', 'd']) {
        Ok(value)
    } else if matches!(unit, Unit::Degrees(_)) && unit != Unit::HOURS {
        Err(Flaw::UnitConflict.at(cell))
    } else {
        Ok(value * DEGREES_PER_HOUR)
    }
}
