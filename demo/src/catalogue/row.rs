//! Turns one row into a point.

use becalm_renderer::{Point, glam::Vec3};
use csv::StringRecord;

use super::{
    cell::{self, Numbers},
    header::{Column, Header, Position, Unit},
};

/// Speed of light in km/s over a Hubble constant of 70 km/s/Mpc.
const PARSECS_PER_REDSHIFT: f64 = 299_792.458 / 70.0 * 1e6;
/// Squared distances must fit an `f32`.
const MAX_COORDINATE: f64 = 1e17;

/// The ends of the B − V colour scale, in sRGB.
const BLUE: Vec3 = Vec3::new(130.0, 180.0, 255.0);
const GOLD: Vec3 = Vec3::new(255.0, 190.0, 120.0);

/// What is wrong with a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("no position")]
    NoPosition,
    #[error("no distance")]
    NoDistance,
    #[error("no redshift")]
    NoRedshift,
    #[error("distance ≤ 0")]
    DistanceNotPositive,
    #[error("redshift ≤ 0")]
    RedshiftNotPositive,
    #[error("a position that is not a number")]
    NotANumber,
    #[error("a position out of range")]
    OutOfRange,
    #[error("an RA in h:m:s under a heading that says degrees or radians")]
    UnitConflict,
    #[error("more cells than headings (is a comma unquoted?)")]
    ExtraCells,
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

pub(super) struct Row<'a, 'n> {
    pub(super) header: &'a Header,
    pub(super) cells: &'a StringRecord,
    /// Byte offset in the text.
    pub(super) start: usize,
    pub(super) numbers: &'n mut Numbers,
}

impl<'a> Row<'a, '_> {
    /// The point, and a cell that was ignored as unreadable, if any.
    pub(super) fn point(&mut self) -> Result<(Point, Option<&'a str>), Flawed<'a>> {
        let header = self.header;
        if let Some(extra) =
            self.cells.iter().skip(header.cells.len()).find(|c| !c.trim().is_empty())
        {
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
        let mut detail = |column, least: f32| {
            let cell = self.cell(column)?;
            let value = self.numbers.parse(cell, self.start).map(|value| value as f32);
            let value = value.filter(|value| (least..MAX_COORDINATE as f32).contains(value));
            unreadable = unreadable.or(value.is_none().then_some(cell));
            value
        };
        let [absolute, visual, blue] =
            [header.absolute_magnitude, header.magnitude, header.blue_magnitude]
                .map(|c| detail(c, -100.0));
        let mut point = Point::new(position.map(|x| x as f32));
        point.radius = detail(header.radius, 0.0).unwrap_or(0.0);
        point.magnitude =
            absolute.or(visual.or(blue).map(|m| m - distance_modulus)).unwrap_or(f32::NAN);
        let stated = self.cell(header.color).and_then(|cell| {
            let color = cell::color(cell);
            unreadable = unreadable.or(color.is_none().then_some(cell));
            color
        });
        let warmth = blue.zip(visual).map_or(0.1, |(b, v)| ((b - v - 0.4) / 0.6).clamp(0.0, 1.0));
        point.color = stated.unwrap_or(BLUE.lerp(GOLD, warmth).to_array().map(|c| c as u8));
        Ok((point, unreadable))
    }

    /// The cell without its padding, unless it is blank.
    pub(super) fn cell(&self, column: Option<Column>) -> Option<&'a str> {
        let raw = self.cells.get(column?.index)?;
        let cell = raw.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        // A space after the delimiter hides the quotes from the CSV reader.
        let quoted =
            raw.starts_with(' ').then(|| cell.strip_prefix('"')?.strip_suffix('"')).flatten();
        Some(quoted.unwrap_or(cell)).filter(|cell| !cell.is_empty())
    }

    /// The position, and what to subtract from a magnitude to make it absolute.
    fn position(&mut self) -> Result<([f64; 3], f32), Flawed<'a>> {
        let (ra, dec, distance, redshift) = match self.header.position {
            Position::Cartesian(columns) => {
                let [x, y, z] = columns.map(|column| self.number(column, 1.0));
                return Ok(([x?, y?, z?], 0.0));
            }
            Position::Sky { ra, dec, distance, redshift } => (ra, dec, distance, redshift),
        };
        let (ra, dec) = (self.angle(ra, 15.0, 360.0)?, self.angle(dec, 1.0, 90.0)?);
        let parsecs = match distance {
            Some(Column { unit: Unit::Parsecs(parsecs), .. }) => parsecs,
            _ => 1e6,
        };
        let filled = |column: Option<Column>| column.zip(self.cell(column));
        let ((column, cell), scale, flaw) = match (filled(distance), filled(redshift)) {
            (Some(distance), _) => (distance, 1.0, Flaw::DistanceNotPositive),
            (_, Some(z)) => (z, PARSECS_PER_REDSHIFT / parsecs, Flaw::RedshiftNotPositive),
            _ if distance.is_some() => return Err((Flaw::NoDistance, "")),
            _ => return Err((Flaw::NoRedshift, "")),
        };
        let distance = self.number(column, scale)?;
        if distance <= 0.0 {
            return Err((flaw, cell));
        }
        let direction = [dec.cos() * ra.cos(), dec.cos() * ra.sin(), dec.sin()];
        Ok((direction.map(|x| x * distance), 5.0 * (distance * parsecs / 10.0).log10() as f32))
    }

    fn number(&mut self, column: Column, scale: f64) -> Result<f64, Flawed<'a>> {
        let cell = self.cell(Some(column)).ok_or((Flaw::NoPosition, ""))?;
        let value = self.numbers.parse(cell, self.start).ok_or((Flaw::NotANumber, cell))? * scale;
        if value.abs() <= MAX_COORDINATE { Ok(value) } else { Err((Flaw::OutOfRange, cell)) }
    }

    /// In radians. `step` is the degrees in one unit of a sexagesimal angle's first part.
    fn angle(&mut self, column: Column, step: f64, max_degrees: f64) -> Result<f64, Flawed<'a>> {
        let cell = self.cell(Some(column)).ok_or((Flaw::NoPosition, ""))?;
        // No angle has thousands, so any kind of space is between sexagesimal parts.
        let decimal = Some(cell.trim_end_matches('°')).filter(|c| !c.contains(char::is_whitespace));
        let decimal = decimal.and_then(|cell| self.numbers.parse(cell, self.start));
        let degrees = match (decimal, column.unit) {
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
        if degrees.abs() <= max_degrees {
            Ok(degrees.to_radians())
        } else {
            Err((Flaw::OutOfRange, cell))
        }
    }
}
