//! Reads a table of points, as people save them.
//!
//! `header` finds the table, `columns` decides what its columns mean, and `row` reads each row.
//! A row that cannot be read is skipped and counted, a guess is told in a note, and a file that
//! could be misread in a way that no note would mend is refused.

mod cell;
mod columns;
mod error;
mod header;
mod heading;
mod role;
mod row;
mod shading;
mod text;

use std::collections::BTreeMap;

use becalm_renderer::{Point, glam::DVec3};
use csv::StringRecord;

use self::header::{Header, HeaderSearch};
use self::row::{Evidence, Flaw, RowReader};
use self::text::{decode, line_at, line_ends, records, squeeze, swallows_rows};
use self::{columns::Columns, error::Result, role::Role};
pub(crate) use self::{columns::Form, error::CatalogueError, error::MAX_ROWS, role::RoleChoice};

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// An unknown magnitude is NaN.
    pub(crate) points: Vec<Point>,
    /// Each point's position, in full precision.
    pub(crate) positions: Vec<DVec3>,
    pub(crate) names: Names,
    pub(crate) form: Option<Form>,
    /// What the points' magnitudes are.
    pub(crate) magnitude_label: &'static str,
    /// What was skipped, ignored or guessed, a sentence each.
    pub(crate) notes: Vec<String>,
}

/// One string for all names, since a `String` each would outweigh the points.
#[derive(Debug, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    pub(crate) fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        (start < end).then(|| &self.text[start..end])
    }
}

/// Reads a whole file. `progress` is told the fraction done.
pub(crate) fn read(
    bytes: &[u8],
    choices: &[RoleChoice],
    progress: impl Fn(f32),
) -> Result<Catalogue> {
    let mut text = decode(bytes)?;
    let punctuated = HeaderSearch { text: &text, delimiters: b",;\t", choices }.find();
    let mut header = punctuated.or_else(|refusal| {
        text = squeeze(&text).into();
        HeaderSearch { text: &text, delimiters: b" ", choices }.find().or(Err(refusal))
    })?;
    let text = &*text;
    let (offset, body) = (header.end, &text[header.end..]);
    let lines = line_ends(body.trim()) + 1;
    if lines > MAX_ROWS {
        return Err(CatalogueError::TooLong(lines));
    }
    let (mut catalogue, mut evidence, mut flaws) =
        (Catalogue::default(), Evidence::default(), BTreeMap::new());
    let (mut reader, mut cells) = (records(body, header.delimiter), StringRecord::new());
    let mut end = offset;
    while reader.read_record(&mut cells)? {
        let start = std::mem::replace(&mut end, offset + reader.position().byte() as usize);
        if reader.position().record() % 16_384 == 0 {
            progress(end as f32 / text.len() as f32);
        }
        let raw = text[start..end].trim();
        if swallows_rows(raw, header.delimiter) {
            return Err(CatalogueError::OpenQuote { line: line_at(text, start) });
        }
        let is_ruler = raw.contains("--") && !raw.contains(char::is_alphanumeric);
        let is_blank = is_ruler || cells.as_slice().trim().is_empty();
        if is_blank || (catalogue.points.is_empty() && header.take_units(&cells, choices)) {
            continue;
        }
        let mut row = RowReader { header: &header, cells: &cells, start, evidence: &mut evidence };
        let flaw = match row.point() {
            Ok((position, point, unreadable)) => {
                catalogue.positions.push(position);
                catalogue.points.push(point);
                if header.columns.has(Role::Name) {
                    catalogue.names.text.push_str(row.cell(Role::Name).unwrap_or_default());
                    catalogue.names.ends.push(catalogue.names.text.len());
                }
                unreadable.map(|cell| (Flaw::Detail, cell))
            }
            // Only now is it a comment: a name or a colour may start with `#` too.
            Err(_) if raw.starts_with('#') && cells.len() != header.columns.cells.len() => None,
            Err((Flaw::NotANumber, cell)) if header.is_restated_otherwise(&cells, cell) => {
                return Err(CatalogueError::SecondHeader { line: line_at(text, start) });
            }
            Err(flawed) => Some(flawed),
        };
        if let Some((flaw, cell)) = flaw {
            let first = || (0, line_at(text, start), format!("{cell:.40}"));
            let (rows, ..) = flaws.entry(flaw).or_insert_with(first);
            *rows += 1;
        }
    }
    let Header { columns, delimiter, .. } = header;
    columns.check()?;
    if let Some((start, cell)) = evidence.numbers.ambiguous(delimiter) {
        return Err(CatalogueError::AmbiguousNumber { line: line_at(text, start), cell });
    }
    let mut notes = Vec::from_iter(columns.notes.iter().map(|(_, note)| note.clone()));
    notes.extend(flaws.into_iter().map(|(flaw, tally)| note(flaw, tally)));
    if catalogue.points.is_empty() {
        return Err(Header::no_rows(&columns, notes));
    }
    add_doubts(&mut notes, &columns, &evidence, catalogue.points.len());
    notes.extend(shading::tint(&mut catalogue.points, &evidence.channels));
    shading::dim(&mut catalogue.points);
    let magnitude_label = match (columns.has(Role::AbsoluteMagnitude), columns.has(Role::Ra)) {
        (false, false) => "magnitude",
        (false, true) if !columns.length_unit().is_known() => {
            "absolute magnitude (distance as Mpc)"
        }
        _ => "absolute magnitude",
    };
    Ok(Catalogue { notes, form: columns.form, magnitude_label, ..catalogue })
}

/// Tells where the values make it unlikely that a column is what it was taken for.
fn add_doubts(notes: &mut Vec<String>, columns: &Columns, evidence: &Evidence, rows: usize) {
    let (ra, z) = (columns.heading(Role::Ra), columns.heading(Role::Redshift));
    // One or two rows may well lie within 24° by chance.
    if evidence.largest_ra.is_some_and(|ra| ra <= 24.0) && rows >= 3 {
        let option = format!("--column \"ra={ra} (h)\"");
        notes.push(format!("No RA is above 24, but it was taken as degrees; {option} says hours"));
    }
    if evidence.largest_redshift > 10.0 {
        let doubt = "values above 10 suggest a magnitude or a velocity; --column names another";
        notes.push(format!("Took {z:?} as redshift, though {doubt}"));
    }
}

/// Counts the rows that share a flaw, with the first one's line and cell.
fn note(flaw: Flaw, (rows, first_line, first_cell): (usize, usize, String)) -> String {
    let verb = if flaw == Flaw::Detail { "Kept" } else { "Skipped" };
    let plural = if rows == 1 { "" } else { "s" };
    let cell = if first_cell.is_empty() { String::new() } else { format!(": {first_cell:?}") };
    format!("{verb} {rows} row{plural} with {flaw}, first on line {first_line}{cell}")
}
