//! Reads the rows below a header, and sums up what they show.

use super::flaw::{Flaw, Flawed, Flaws};
use super::header::Header;
use super::records::{Delimiter, Record, Records};
use super::role::{Role, RoleChoice};
use super::row::{Evidence, RowReader};
use super::text::{line_at, line_ends};
use crate::catalogue::{Catalogue, Form};
use crate::error::{Error, MAX_ROWS, NoRows, Result};
use crate::shading;

const ROWS_PER_PROGRESS_REPORT: usize = 16_384;
/// No RA in hours is larger.
const HOURS_PER_TURN: f64 = 24.0;
/// One or two RAs may well lie within 24° by chance.
const LEAST_ROWS_TO_DOUBT_RA: usize = 3;
const LARGEST_LIKELY_REDSHIFT: f64 = 10.0;

/// Reads every row, and refuses a file that could be misread. `progress` is told the fraction done.
pub(super) fn read(text: &str, header: Header, progress: &dyn Fn(f32)) -> Result<Catalogue> {
    let lines = line_ends(text[header.end..].trim()) + 1;
    if lines > MAX_ROWS {
        return Err(Error::TooLong(lines));
    }
    let mut records = Records::new(text, header.end, header.delimiter);
    let mut reading = Reading {
        text,
        header,
        catalogue: Catalogue::default(),
        evidence: Evidence::default(),
        flaws: Flaws::default(),
        has_units: false,
    };
    let mut record = Record::default();
    let mut count = 0;
    while records.read(&mut record).map_err(std::io::Error::from)? {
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
    /// Whether a row of units has been read.
    has_units: bool,
}

impl Reading<'_> {
    fn finish(mut self) -> Result<Catalogue> {
        self.header.columns.check()?;
        if let Some(cell) =
            self.evidence.numbers.ambiguous(self.header.delimiter == Delimiter::Comma)
        {
            let line = line_at(self.text, cell.row);
            return Err(Error::AmbiguousNumber { line, cell: cell.text.clone() });
        }
        let mut notes = self.header.columns.notes();
        notes.append(&mut self.header.notes);
        notes.extend(self.flaws.notes());
        if self.catalogue.positions.is_empty() {
            if self.flaws.is_empty() {
                notes.push("No row follows the headings".into());
            }
            let headings = self.header.columns.cells.iter().map(String::from).collect();
            return Err(Error::NoRows(NoRows { headings, notes, arguments: Vec::new() }));
        }
        notes.extend(self.doubts());
        let magnitude_label = self.magnitude_label();
        let mut catalogue = self.catalogue;
        notes.extend(shading::tint(&mut catalogue.appearances, &self.evidence.channels));
        shading::dim(&mut catalogue.appearances);
        let form = self.header.columns.form.unwrap_or_default();
        let has_exact_digits = form != Form::Sky;
        Ok(Catalogue { notes, form, has_exact_digits, magnitude_label, ..catalogue })
    }

    fn add(&mut self, record: &Record) -> Result<()> {
        let text = self.text;
        let line = || line_at(text, record.start);
        if record.has_stray_quote {
            return Err(Error::OpenQuote { line: line() });
        }
        if record.is_blank() {
            return Ok(());
        }
        let may_be_units = self.catalogue.positions.is_empty() && !self.has_units;
        if may_be_units && self.header.take_units(&record.cells) {
            self.has_units = true;
            return Ok(());
        }
        let columns = &self.header.columns;
        match RowReader::new(&self.header, record, &mut self.evidence).read() {
            Ok(row) => {
                self.catalogue.positions.push(row.position);
                self.catalogue.appearances.push(row.appearance);
                if columns.has(Role::Name) {
                    self.catalogue.names.push(row.name.unwrap_or_default());
                }
                if let Some(flawed) = row.flawed {
                    self.flaws.add(flawed, line);
                }
            }
            // Only now is it a comment: a name or a colour may start with `#` too.
            Err(_) if record.starts_with('#') && record.cells.len() != columns.cells.len() => {}
            // An IPAC table gives the types of its columns below their headings.
            Err(_) if self.header.delimiter == Delimiter::Spaces && record.starts_with('|') => {}
            Err(Flawed { flaw: Flaw::NotANumber, cell })
                if self.header.is_restated_otherwise(&record.cells, cell) =>
            {
                return Err(Error::SecondHeader { line: line() });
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
        if may_be_hours && self.catalogue.positions.len() >= LEAST_ROWS_TO_DOUBT_RA {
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
