//! Finds the header among a file's first lines, and what its columns mean.

use csv::StringRecord;

use super::{CatalogueError, records};

/// How far down a header is looked for.
const MAX_PREAMBLE_LINES: usize = 2_000;
const MAX_HEADER_BYTES: usize = 1 << 16;

/// In brackets, these make a column another quantity: `Distance (modulus)` is no distance.
const QUALIFIERS: [&str; 7] = ["err", "error", "sigma", "uncertainty", "modulus", "log", "log10"];

/// The unit that a heading states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Unstated,
    /// An angle of this many degrees.
    Degrees(f64),
    /// A length of this many parsecs.
    Parsecs(f64),
}

impl Unit {
    pub(super) const HOURS: Self = Self::Degrees(15.0);
    const MPC: Self = Self::Parsecs(1e6);

    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "d" | "dd" | "dms" | "deg" | "degree" | "degrees" | "°" => Self::Degrees(1.0),
            "h" | "hh" | "hms" | "hr" | "hrs" | "hour" | "hours" => Self::HOURS,
            "rad" | "radian" | "radians" => Self::Degrees(1f64.to_degrees()),
            "arcmin" => Self::Degrees(1.0 / 60.0),
            "arcsec" => Self::Degrees(1.0 / 3600.0),
            "mas" => Self::Degrees(1.0 / 3.6e6),
            "m" => Self::Parsecs(3.240_779e-17),
            "km" => Self::Parsecs(3.240_779e-14),
            "au" => Self::Parsecs(4.848_137e-6),
            "ly" | "lyr" | "light" => Self::Parsecs(0.306_601),
            "mly" => Self::Parsecs(306_601.0),
            "pc" | "parsec" | "parsecs" => Self::Parsecs(1.0),
            "kpc" => Self::Parsecs(1e3),
            "mpc" => Self::MPC,
            "gpc" => Self::Parsecs(1e9),
            "j2000" | "2000" | "icrs" | "in" => Self::Unstated,
            _ => return None,
        })
    }

    fn differs_from(self, other: Self) -> bool {
        self != other && self != Self::Unstated && other != Self::Unstated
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
    /// Takes the last header before the data, since a title or a comment may name columns too. One
    /// in a comment gives way to one that is not.
    pub(super) fn find(text: &str) -> Result<Self, CatalogueError> {
        let (mut found, mut wordiest, mut start) = (None::<Self>, StringRecord::new(), 0);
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
            let is_plain = found.as_ref().is_some_and(|header| !header.cells[0].starts_with('#'));
            // Below a plain header, a row may start with a colour.
            let is_comment = line.starts_with(if is_plain { "# " } else { "#" });
            let is_data = !is_comment && line.contains(|c: char| c.is_ascii_digit());
            if here.is_none() && found.is_some() && is_data {
                break;
            }
            found = here.filter(|_| !(is_plain && line.starts_with('#'))).or(found);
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
        let find = |spellings: &str| {
            let position = |spelling| headings.iter().position(|heading| heading.0 == spelling);
            let index = spellings.split(' ').find_map(position)?;
            Some(Column { index, unit: headings[index].1 })
        };
        let (x, y, z) = (find("x"), find("y"), find("z"));
        let ra = find("ra raj2000 ra2000 radeg rightascension");
        let dec = find("dec de decj2000 dej2000 dec2000 dedeg decdeg decl declination");
        let distance = find("distance dist d");
        // With a unit it is a velocity or a height.
        let redshift = (find("redshift redshiftz zspec").or(z.filter(|_| x.or(y).is_none())))
            .filter(|column| column.unit == Unit::Unstated);
        let (position, used) = match (x, y, z, ra, dec) {
            (Some(x), Some(y), Some(z), ..) => {
                let differ = |[a, b]: &[Column; 2]| a.unit.differs_from(b.unit);
                if let Some(pair) = [[x, y], [y, z], [x, z]].into_iter().find(differ) {
                    let [a, b] = pair.map(|column| cells[column.index].to_owned());
                    return Err(CatalogueError::MixedUnits(a, b));
                }
                (Position::Cartesian([x, y, z]), vec![x, y, z])
            }
            (.., Some(ra), Some(dec)) if distance.or(redshift).is_some() => (
                Position::Sky { ra, dec, distance, redshift },
                [ra, dec].into_iter().chain(distance).chain(redshift).collect(),
            ),
            _ => return Ok(None),
        };
        let is_minutes = |(name, unit): &(String, Unit)| match unit {
            Unit::Parsecs(_) => name == "ra",
            _ => name == "ram" || name == "ramin",
        };
        if let Position::Sky { ra: Column { unit: Unit::HOURS, .. }, .. } = position
            && headings.iter().any(is_minutes)
        {
            return Err(CatalogueError::SplitAngle);
        }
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
            name: find("name objectname object designation label id"),
            absolute_magnitude: find("absolutemagnitude absmagnitude absmag"),
            magnitude: find("magnitude mag apparentmagnitude vmag gmag"),
            blue_magnitude: find("bmag"),
            radius: find("radius"),
            color: find("color colour"),
        }))
    }

    /// Drops a radius that is not in the position's unit, and says so.
    pub(super) fn drop_foreign_radius(&mut self) -> Option<String> {
        let unit = match self.position {
            Position::Cartesian([x, ..]) => x.unit,
            Position::Sky { distance, .. } => distance.map_or(Unit::MPC, |column| column.unit),
        };
        let foreign = |own: Unit| own.differs_from(unit) || matches!(own, Unit::Degrees(_));
        let heading = &self.cells[self.radius.take_if(|radius| foreign(radius.unit))?.index];
        Some(format!("Ignored the column {heading:?}, which is not in the position's unit"))
    }

    /// Whether `row`, which has `cell` for a coordinate, is a header with other columns.
    pub(super) fn is_restated_otherwise(&self, row: &StringRecord, cell: &str) -> bool {
        // The first cell may carry a comment mark or a byte-order mark.
        let differs = row.iter().zip(&self.cells).skip(1).any(|(a, b)| !a.eq_ignore_ascii_case(b));
        differs && self.cells.iter().any(|heading| heading.trim().eq_ignore_ascii_case(cell))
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
    let (mut name, bracketed) = (words(name), words(bracketed));
    let mut units: Vec<_> = bracketed.iter().copied().filter_map(Unit::parse).collect();
    while let [_, .., last] = name[..]
        && let Some(unit) = Unit::parse(last)
    {
        units.push(unit);
        name.pop();
    }
    name.extend(bracketed.iter().filter(|word| QUALIFIERS.contains(word)));
    (name.concat(), units.into_iter().find(|&u| u != Unit::Unstated).unwrap_or(Unit::Unstated))
}

/// The headings, for a message.
pub(super) fn list(cells: &StringRecord) -> String {
    let shown: Vec<_> = cells.iter().take(40).map(|cell| format!("{:.40}", cell.trim())).collect();
    shown.join(", ")
}
