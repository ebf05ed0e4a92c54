//! Finds the header among a file's first lines, and what its columns mean.

use csv::StringRecord;

use super::{CatalogueError, records};

/// How far down a header is looked for.
const MAX_PREAMBLE_LINES: usize = 2_000;
const MAX_HEADER_BYTES: usize = 1 << 16;

/// The unit that a heading states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Unstated,
    Degrees,
    Hours,
    Radians,
    /// A length of this many parsecs.
    Parsecs(f64),
}

impl Unit {
    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "deg" | "degree" | "degrees" | "°" => Self::Degrees,
            "h" | "hr" | "hrs" | "hour" | "hours" | "hms" => Self::Hours,
            "rad" | "radian" | "radians" => Self::Radians,
            "ly" | "lyr" => Self::Parsecs(0.306_601),
            "mly" => Self::Parsecs(306_601.0),
            "pc" | "parsec" | "parsecs" => Self::Parsecs(1.0),
            "kpc" => Self::Parsecs(1e3),
            "mpc" => Self::Parsecs(1e6),
            "gpc" => Self::Parsecs(1e9),
            "j2000" | "2000" | "icrs" | "dms" | "in" | "m" | "km" | "au" => Self::Unstated,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub(super) index: usize,
    pub(super) unit: Unit,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Position {
    Cartesian([Column; 3]),
    /// At least one of `distance` and `redshift` is there.
    Sky {
        ra: Column,
        dec: Column,
        distance: Option<Column>,
        redshift: Option<Column>,
    },
}

#[derive(Debug)]
pub(super) struct Header {
    pub(super) delimiter: u8,
    /// Byte offset of the first row.
    pub(super) end: usize,
    pub(super) cells: StringRecord,
    pub(super) position: Position,
    pub(super) name: Option<Column>,
    pub(super) absolute_magnitude: Option<Column>,
    pub(super) magnitude: Option<Column>,
    pub(super) blue_magnitude: Option<Column>,
    pub(super) radius: Option<Column>,
    pub(super) color: Option<Column>,
}

impl Header {
    /// Takes the last header before the data, since a title or a comment may name columns too.
    pub(super) fn find(text: &str) -> Result<Self, CatalogueError> {
        let (mut found, mut wordiest, mut start) = (None, StringRecord::new(), 0);
        let is_word = |cell: &&str| cell.trim_start().starts_with(char::is_alphabetic);
        let words = |cells: &StringRecord| cells.iter().filter(is_word).count();
        for line in text.split_inclusive(['\n', '\r']).take(MAX_PREAMBLE_LINES) {
            let rest = &text[start..text.floor_char_boundary(start + MAX_HEADER_BYTES)];
            let mut here = None;
            for delimiter in b",;\t".iter().copied().filter(|&d| line.contains(char::from(d))) {
                let (mut reader, mut cells) = (records(rest, delimiter), StringRecord::new());
                reader.read_record(&mut cells)?;
                let end = start + reader.position().byte() as usize;
                here = here.or(Self::parse(&cells, delimiter, end)?);
                if words(&cells) > words(&wordiest) {
                    wordiest = cells;
                }
            }
            let is_data = !line.starts_with('#') && line.contains(|c: char| c.is_ascii_digit());
            if here.is_none() && found.is_some() && is_data {
                break;
            }
            found = here.or(found);
            start += line.len();
        }
        if wordiest.is_empty() {
            wordiest.extend(text.trim_start().split(['\n', '\r']).next());
        }
        found.ok_or_else(|| CatalogueError::NoHeader { found: list(&wordiest) })
    }

    fn parse(
        cells: &StringRecord,
        delimiter: u8,
        end: usize,
    ) -> Result<Option<Self>, CatalogueError> {
        let headings: Vec<_> = cells.iter().map(heading).collect();
        // The earlier spelling wins.
        let find = |spellings: &[&str]| {
            let index = spellings.iter().find_map(|s| headings.iter().position(|h| h.0 == *s))?;
            Some(Column { index, unit: headings[index].1 })
        };
        let (x, y, z) = (find(&["x"]), find(&["y"]), find(&["z"]));
        let ra = find(&["ra", "raj2000", "ra2000", "radeg", "rightascension"]);
        let dec = find(&[
            "dec",
            "de",
            "decj2000",
            "dej2000",
            "dec2000",
            "dedeg",
            "decdeg",
            "decl",
            "declination",
        ]);
        let distance = find(&["distance", "dist", "d"]);
        let redshift =
            find(&["redshift", "redshiftz", "zspec"]).or(z.filter(|_| x.or(y).is_none()));
        let (position, used) = match (x, y, z, ra, dec) {
            (Some(x), Some(y), Some(z), ..) => (Position::Cartesian([x, y, z]), vec![x, y, z]),
            (.., Some(ra), Some(dec)) if distance.or(redshift).is_some() => (
                Position::Sky { ra, dec, distance, redshift },
                [ra, dec].into_iter().chain(distance).chain(redshift).collect(),
            ),
            _ => return Ok(None),
        };
        for Column { index, .. } in used {
            if headings[index + 1..].contains(&headings[index]) {
                return Err(CatalogueError::RepeatedColumn(cells[index].to_owned()));
            }
        }
        Ok(Some(Self {
            delimiter,
            end,
            cells: cells.clone(),
            position,
            name: find(&["name", "objectname", "object", "designation", "label", "id"]),
            absolute_magnitude: find(&["absolutemagnitude", "absmagnitude", "absmag"]),
            magnitude: find(&["magnitude", "mag", "apparentmagnitude", "vmag", "gmag"]),
            blue_magnitude: find(&["bmag"]),
            radius: find(&["radius"]),
            color: find(&["color", "colour"]),
        }))
    }

    /// Takes the units from a row that holds nothing else under RA, and says whether it did.
    pub(super) fn take_units(&mut self, row: &StringRecord) -> bool {
        let Position::Sky { ra, dec, distance, .. } = &mut self.position else {
            return false;
        };
        let unit = |column: &Column| Some(heading(&format!("({})", row.get(column.index)?)).1);
        if unit(ra).is_none_or(|unit| unit == Unit::Unstated)
            || row[ra.index].contains(char::is_numeric)
        {
            return false;
        }
        for column in [ra, dec].into_iter().chain(distance) {
            column.unit = unit(column).unwrap_or(column.unit);
        }
        true
    }
}

/// Splits a heading such as `RA_J2000 (deg)` into its bare name and its unit.
fn heading(cell: &str) -> (String, Unit) {
    fn words(text: &str) -> Vec<&str> {
        text.split(|c: char| !c.is_alphanumeric() && c != '°').filter(|w| !w.is_empty()).collect()
    }
    let cell = cell.to_lowercase();
    let (name, bracketed) = cell.split_once(['(', '[']).unwrap_or((&cell, ""));
    let mut name = words(name);
    let mut units: Vec<_> = words(bracketed).into_iter().filter_map(Unit::parse).collect();
    while let [_, .., last] = name[..]
        && let Some(unit) = Unit::parse(last)
    {
        units.push(unit);
        name.pop();
    }
    (name.concat(), units.into_iter().find(|&u| u != Unit::Unstated).unwrap_or(Unit::Unstated))
}

/// The headings, for a message.
pub(super) fn list(cells: &StringRecord) -> String {
    let shown: Vec<_> = cells.iter().take(40).map(|cell| format!("{:.40}", cell.trim())).collect();
    shown.join(", ")
}
