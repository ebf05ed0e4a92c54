//! Reads the rows below a header, and sums up what they show.

use super::error::{CatalogueError, MAX_ROWS, NoRows, Result};
use super::flaw::{Flaw, Flawed, Flaws};
use super::header::Header;
use super::records::{Record, Records};
use super::role::{Role, RoleChoice};
use super::row::{Evidence, RowReader};
use super::text::{line_at, line_ends};
use super::{Catalogue, shading};

const ROWS_PER_PROGRESS_REPORT: usize = 16_384;
/// No RA in hours is larger.
const HOURS_PER_TURN: f64 = 24.0;
/// One or two RAs may well lie within 24° by chance.
const LEAST_ROWS_TO_DOUBT_RA: usize = 3;
const LARGEST_LIKELY_REDSHIFT: f64 = 10.0;

/// Reads every row, and refuses a file that could be misread. `progress` is told the fraction done.
pub(super) fn read(text: &str, header: Header, progress: impl Fn(f32)) -> Result<Catalogue> {
    let lines = line_ends(text[header.end..].trim()) + 1;
    if lines > MAX_ROWS {
        return Err(CatalogueError::TooLong(lines));
    }
    let mut records = Records::new(text, header.end, header.delimiter);
    let mut reading = Reading {
        text,
        header,
        catalogue: Catalogue::default(),
        evidence: Evidence::default(),
        flaws: Flaws::default(),
    };
    let mut record = Record::default();
    let mut count = 0;
    while records.read(&mut record)? {
        reading.add(&record)?;
        count += 1;
        if count % ROWS_PER_PROGRESS_REPORT == 0 {
            progress(record.end() as f32 / text.len() as f32);
        }
    }
    reading.finish()
}

struct Reading<'a> {
    text: &'a str,
    header: Header,
    catalogue: Catalogue,
    evidence: Evidence,
    flaws: Flaws,
}

impl Reading<'_> {
    fn finish(mut self) -> Result<Catalogue> {
        self.header.columns.check()?;
        if let Some(cell) = self.evidence.numbers.ambiguous(self.header.delimiter) {
            let line = line_at(self.text, cell.row);
            return Err(CatalogueError::AmbiguousNumber { line, cell: cell.text.clone() });
        }
        let mut notes = self.header.columns.notes();
        notes.append(&mut self.header.notes);
        notes.extend(self.flaws.notes());
        if self.catalogue.points.is_empty() {
            if self.flaws.is_empty() {
                notes.push("No row follows the headings".into());
            }
            let headings = self.header.columns.cells;
            return Err(CatalogueError::NoRows(NoRows { headings, notes, advice: None }));
        }
        notes.extend(self.doubts());
        let magnitude_label = self.magnitude_label();
        let mut catalogue = self.catalogue;
        notes.extend(shading::tint(&mut catalogue.points, &self.evidence.channels));
        shading::dim(&mut catalogue.points);
        Ok(Catalogue { notes, form: self.header.columns.form, magnitude_label, ..catalogue })
    }

    fn add(&mut self, record: &Record) -> Result<()> {
        let text = self.text;
        let line = || line_at(text, record.start);
        if record.has_stray_quote {
            return Err(CatalogueError::OpenQuote { line: line() });
        }
        let may_be_units = self.catalogue.points.is_empty();
        if record.is_blank() || (may_be_units && self.header.take_units(&record.cells)) {
            return Ok(());
        }
        let columns = &self.header.columns;
        match RowReader::new(&self.header, record, &mut self.evidence).read() {
            Ok(row) => {
                self.catalogue.positions.push(row.position);
                self.catalogue.points.push(row.point);
                if columns.has(Role::Name) {
                    self.catalogue.names.push(row.name.unwrap_or_default());
                }
                if let Some(flawed) = row.flawed {
                    self.flaws.add(flawed, line);
                }
            }
            // Only now is it a comment: a name or a colour may start with `#` too.
            Err(_) if record.starts_with('#') && record.cells.len() != columns.cells.len() => {}
            Err(Flawed { flaw: Flaw::NotANumber, cell })
                if self.header.is_restated_otherwise(&record.cells, cell) =>
            {
                return Err(CatalogueError::SecondHeader { line: line() });
            }
            Err(flawed) => self.flaws.add(flawed, line),
        }
        Ok(())
    }

    /// Tells where the values make it unlikely that a column is what it was taken for.
    fn doubts(&self) -> Vec<String> {
        let columns = &self.header.columns;
        let mut notes = Vec::new();
        let may_be_hours = self.evidence.largest_ra.is_some_and(|ra| ra <= HOURS_PER_TURN);
        if may_be_hours && self.catalogue.points.len() >= LEAST_ROWS_TO_DOUBT_RA {
            let in_hours = format!("{} (h)", columns.heading(Role::Ra));
            let option = RoleChoice::new(Role::Ra, &in_hours).quoted_argument();
            notes.push(format!(
                "No RA is above 24, but it was taken as degrees; {option} says hours"
            ));
        }
        if self.evidence.largest_redshift > LARGEST_LIKELY_REDSHIFT {
            let heading = columns.heading(Role::Redshift);
            let doubt = "values above 10 suggest a magnitude or a velocity; --column names another";
            notes.push(format!("Took {heading:?} as redshift, though {doubt}"));
        }
        notes
    }

    fn magnitude_label(&self) -> &'static str {
        let columns = &self.header.columns;
        if columns.has(Role::AbsoluteMagnitude) {
            "absolute magnitude"
        } else if columns.distances().next().is_none() {
            "magnitude"
        } else if columns.length_unit().is_known() {
            "absolute magnitude"
        } else {
            "absolute magnitude (distance as Mpc)"
        }
    }
}
