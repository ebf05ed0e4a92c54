//! Reads a CSV catalogue of points, as people save them.

mod cell;
mod header;
mod row;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, collections::BTreeMap};

use becalm_renderer::Point;
use csv::StringRecord;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use self::{
    cell::Numbers,
    header::Header,
    row::{Flaw, Row},
};

pub(crate) const MAX_ROWS: usize = 25_000_000;
const WANTED: &str = "x, y and z, or RA and Dec with a distance or a redshift";

#[derive(Debug, thiserror::Error)]
pub(crate) enum CatalogueError {
    #[error("the file is empty")]
    Empty,
    #[error("this is not text; save a spreadsheet as CSV, and unpack an archive")]
    Binary,
    #[error("{0} lines are more than the limit of {MAX_ROWS} rows")]
    TooLong(usize),
    #[error(
        "no usable row. Columns found: {found}. Wanted, between commas, semicolons or tabs: {WANTED}"
    )]
    NoHeader { found: String },
    #[error("no usable row. Columns found: {found}. Wanted: {WANTED}{}", .notes.iter().map(|n| format!(". {n}")).collect::<String>())]
    NoRows { found: String, notes: Vec<String> },
    #[error("two columns are headed {0:?}; rename one")]
    RepeatedColumn(String),
    #[error("the columns {0:?} and {1:?} are in different units; convert one")]
    MixedUnits(String, String),
    #[error("RA is spread over several columns; join them as h:m:s, and Dec as d:m:s")]
    SplitAngle,
    #[error("line {line}: a second header with other columns; save each table as its own file")]
    SecondHeader { line: usize },
    #[error("line {line}: a quote is opened and not closed in its cell")]
    OpenQuote { line: usize },
    #[error(
        "line {line}: {cell:?} may be a fraction or thousands; save the file with one decimal mark and no thousands separators"
    )]
    AmbiguousNumber { line: usize, cell: String },
    #[error(transparent)]
    Csv(#[from] csv::Error),
}

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// An unknown magnitude is NaN.
    pub(crate) points: Vec<Point>,
    pub(crate) names: Names,
    /// What was skipped or ignored, a sentence each.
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

/// The rows that share a flaw.
struct Tally {
    rows: usize,
    first_line: usize,
    first_cell: String,
}

/// Reads a whole file. `progress` is told the fraction done.
pub(crate) fn read(bytes: &[u8], progress: impl Fn(f32)) -> Result<Catalogue, CatalogueError> {
    let text = &*decode(bytes)?;
    let mut header = Header::find(text)?;
    let (offset, body) = (header.end, &text[header.end..]);
    let lines = line_ends(body.trim()) + 1;
    if lines > MAX_ROWS {
        return Err(CatalogueError::TooLong(lines));
    }
    let (mut catalogue, mut numbers, mut flaws) =
        (Catalogue::default(), Numbers::default(), BTreeMap::new());
    let (mut reader, mut cells) = (records(body, header.delimiter), StringRecord::new());
    let mut end = offset;
    catalogue.notes.extend(header.drop_foreign_radius());
    while reader.read_record(&mut cells)? {
        let start = std::mem::replace(&mut end, offset + reader.position().byte() as usize);
        if reader.position().record() % 16_384 == 0 {
            progress(end as f32 / text.len() as f32);
        }
        let raw = text[start..end].trim();
        if swallows_rows(raw, header.delimiter) {
            return Err(CatalogueError::OpenQuote { line: line_at(text, start) });
        }
        if cells.as_slice().trim().is_empty()
            || (catalogue.points.is_empty() && header.take_units(&cells))
        {
            continue;
        }
        let mut row = Row { header: &header, cells: &cells, start, numbers: &mut numbers };
        let flaw = match row.point() {
            Ok((point, unreadable)) => {
                catalogue.points.push(point);
                if header.name.is_some() {
                    catalogue.names.text.push_str(row.cell(header.name).unwrap_or_default());
                    catalogue.names.ends.push(catalogue.names.text.len());
                }
                unreadable.map(|cell| (Flaw::Detail, cell))
            }
            // Only now is it a comment: a name or a colour may start with `#` too.
            Err(_) if raw.starts_with('#') && cells.len() != header.cells.len() => None,
            Err((Flaw::NotANumber, cell)) if header.is_restated_otherwise(&cells, cell) => {
                return Err(CatalogueError::SecondHeader { line: line_at(text, start) });
            }
            Err(flawed) => Some(flawed),
        };
        if let Some((flaw, cell)) = flaw {
            let first = || Tally {
                rows: 0,
                first_line: line_at(text, start),
                first_cell: format!("{cell:.40}"),
            };
            flaws.entry(flaw).or_insert_with(first).rows += 1;
        }
    }
    if let Some((start, cell)) = numbers.ambiguous(header.delimiter) {
        return Err(CatalogueError::AmbiguousNumber { line: line_at(text, start), cell });
    }
    catalogue.notes.extend(flaws.into_iter().map(|(flaw, tally)| note(flaw, &tally)));
    if catalogue.points.is_empty() {
        return Err(CatalogueError::NoRows {
            found: header::list(&header.cells),
            notes: catalogue.notes,
        });
    }
    dim(&mut catalogue.points);
    Ok(catalogue)
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, CatalogueError> {
    let encoding = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        (_, [1..=255, 0, 1..=255, 0, ..]) => UTF_16LE,
        (_, [0, 1..=255, 0, 1..=255, ..]) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let text = encoding.decode_with_bom_removal(bytes).0;
    if text.trim().is_empty() {
        Err(CatalogueError::Empty)
    } else if text.bytes().take(16).any(|byte| byte < b'\t') {
        Err(CatalogueError::Binary)
    } else {
        Ok(text)
    }
}

fn records(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Whether a record spans lines because of a stray quote: one that nothing closes, or only the
/// opening quote of a later cell.
fn swallows_rows(record: &str, delimiter: u8) -> bool {
    let mut after_closing = record.split('"').skip(2).step_by(2).map(|s| s.trim_start_matches(' '));
    record.contains('"')
        && record.contains(['\n', '\r'])
        && (record.matches('"').count() % 2 == 1
            || after_closing.any(|rest| rest.bytes().next().is_some_and(|next| next != delimiter)))
}

/// Counts LF, CR and CRLF alike; the CSV reader counts only LF.
fn line_ends(text: &str) -> usize {
    let count = |end| text.bytes().filter(|&byte| byte == end).count();
    count(b'\n') + count(b'\r') - text.matches("\r\n").count()
}

/// The number of the first line that is not empty, from byte `start` on.
fn line_at(text: &str, start: usize) -> usize {
    let rest = text[start..].trim_start_matches(['\n', '\r']);
    line_ends(&text[..text.len() - rest.len()]) + 1
}

fn note(flaw: Flaw, Tally { rows, first_line, first_cell }: &Tally) -> String {
    let verb = if flaw == Flaw::Detail { "Kept" } else { "Skipped" };
    let plural = if *rows == 1 { "" } else { "s" };
    let cell = if first_cell.is_empty() { String::new() } else { format!(": {first_cell:?}") };
    format!("{verb} {rows} row{plural} with {flaw}, first on line {first_line}{cell}")
}

/// A point's colour carries its brightness. Magnitudes are compressed around their mean, to fit a
/// screen's range, and a crowd is dimmed, since its light adds up.
fn dim(points: &mut [Point]) {
    let known = points.iter().map(|p| p.magnitude).filter(|m| m.is_finite());
    let mean = (known.clone().map(f64::from).sum::<f64>() / known.count() as f64) as f32;
    let crowd = (10_000.0 / points.len() as f32).powf(0.7).clamp(0.04, 1.0);
    for point in points {
        let own = (0.75 * 1.25f32.powf(mean - point.magnitude)).clamp(0.4, 1.0);
        let gain = crowd * if own.is_nan() { 1.0 } else { own };
        point.color = point.color.map(|channel| (f32::from(channel) * gain) as u8);
    }
}
