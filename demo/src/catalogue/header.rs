//! Finds where a file's rows start, and what their columns mean.
//!
//! Headings that we know are looked for first. A title may look like them, the more so the less they
//! have to show, so three coordinates are looked for before two, and punctuation before spaces.
//! Failing that, `table` finds the rows by their numbers, and `guess` gives them a meaning.

use csv::StringRecord;

use super::columns::{Columns, Form};
use super::guess;
use super::heading::Unit;
use super::records::Delimiter;
use super::role::RoleChoice;
use super::sample::Sample;
use super::table::Table;
use super::tail::Tails;
use super::text::{Line, first_lines};

pub(super) const ROW_LABELS: &str = "The first column has no heading, so took it for row labels";

#[derive(Debug)]
pub(super) struct Header {
    pub(super) delimiter: Delimiter,
    /// Byte offset of the first row.
    pub(super) end: usize,
    pub(super) columns: Columns,
    pub(super) tails: Tails,
}

impl Header {
    pub(super) fn new(text: &str, end: usize, columns: Columns, sample: &Sample) -> Self {
        let tails = Tails::new(text, columns.cells.len(), sample);
        Self { delimiter: sample.delimiter, end, columns, tails }
    }

    pub(super) fn find(text: &str, choices: &[RoleChoice]) -> Option<Self> {
        // Where the command line numbers the position's columns, headings do not matter.
        let first_coordinate = choices.iter().find(|choice| choice.leads_position());
        if first_coordinate.is_some_and(RoleChoice::is_numbered) {
            return guess::numbered(&Table::find_any(text)?, choices);
        }
        let spaces = &[Delimiter::Spaces][..];
        let searches = [
            (Wanted::ThreeCoordinates, &Delimiter::BYTES[..]),
            (Wanted::Plane, &Delimiter::BYTES),
            (Wanted::ThreeCoordinates, spaces),
            (Wanted::Plane, spaces),
            (Wanted::Sphere, &Delimiter::BYTES),
            (Wanted::Sphere, spaces),
        ];
        // Headings with no row of their kind below are the last resort, to tell what the rows lack.
        let mut without_rows = None;
        for (wanted, delimiters) in searches {
            let search = HeadingSearch { text, wanted, delimiters, choices };
            let Some(Found { delimiter, end, mut columns, .. }) = search.run() else { continue };
            let sample = Sample::new(text, end, delimiter);
            if sample.rows.is_empty() {
                without_rows.get_or_insert(Self::new(text, end, columns, &sample));
                continue;
            }
            if let Some(headings) = sample.with_label_heading(&columns.cells) {
                columns = Columns::new(headings, &[], choices);
                columns.note(ROW_LABELS.into());
            }
            return Some(Self::new(text, end, columns, &sample));
        }
        Table::find(text).and_then(|table| guess::header(&table, choices)).or(without_rows)
    }

    /// Whether `row`, which has `cell` for a coordinate, is a header with other columns.
    pub(super) fn is_restated_otherwise(&self, row: &StringRecord, cell: &str) -> bool {
        let headings = &self.columns.cells;
        // The first cell may carry a comment mark or a byte-order mark.
        let differs = row.iter().zip(headings).skip(1).any(|(a, b)| !a.eq_ignore_ascii_case(b));
        differs && headings.iter().any(|heading| heading.trim().eq_ignore_ascii_case(cell))
    }

    /// Takes the units from a row that has one for the first coordinate, and says whether it did.
    pub(super) fn take_units(&mut self, row: &StringRecord) -> bool {
        let Some(first) = self.columns.position().next().and_then(|index| row.get(index)) else {
            return false;
        };
        let states_units = Unit::of_cell(first).is_known() && !first.contains(char::is_numeric);
        if states_units {
            self.columns = self.columns.with_units(&Vec::from_iter(row.iter().map(Unit::of_cell)));
        }
        states_units
    }
}

/// The position that a search asks of the headings.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    ThreeCoordinates,
    Plane,
    Sphere,
}

impl Wanted {
    fn is_met_by(self, columns: &Columns) -> bool {
        match columns.form {
            None => false,
            Some(Form::Plane) => self == Self::Plane,
            Some(_) if columns.is_on_sphere() => self == Self::Sphere,
            Some(_) => self == Self::ThreeCoordinates,
        }
    }
}

struct HeadingSearch<'a> {
    text: &'a str,
    wanted: Wanted,
    delimiters: &'a [Delimiter],
    choices: &'a [RoleChoice],
}

/// A line with the headings that are wanted.
struct Found {
    delimiter: Delimiter,
    end: usize,
    columns: Columns,
    is_comment: bool,
}

impl HeadingSearch<'_> {
    /// Takes the last headings before the data, since a title or a comment may name columns too.
    /// Those in a comment give way to those that are not.
    fn run(&self) -> Option<Found> {
        let mut found: Option<Found> = None;
        for line in first_lines(self.text) {
            let has_plain = found.as_ref().is_some_and(|found| !found.is_comment);
            if let Some(here) = self.headings_in(line) {
                if !(has_plain && here.is_comment) {
                    found = Some(here);
                }
                continue;
            }
            // Below plain headings, a row may start with a colour.
            let mark = if has_plain { "# " } else { "#" };
            let is_comment = line.text.trim_start_matches(' ').starts_with(mark);
            let is_data = !is_comment && line.text.contains(|c: char| c.is_ascii_digit());
            if is_data && let Some(found) = found {
                return self.is_credible(&found, line).then_some(found);
            }
        }
        found
    }

    fn headings_in(&self, line: Line) -> Option<Found> {
        if !line.text.contains(char::is_alphabetic) {
            return None;
        }
        self.delimiters.iter().find_map(|&delimiter| {
            let record = delimiter.split(self.text, line)?;
            let columns = Columns::new(record.headings(), &[], self.choices);
            let is_comment = record.starts_with('#');
            let is_wanted = self.wanted.is_met_by(&columns);
            is_wanted.then(|| Found { delimiter, end: record.end(), columns, is_comment })
        })
    }

    /// Any comment that mentions x and y, or RA and Dec, would pass for headings. So there it must
    /// have as many as the first row has cells.
    fn is_credible(&self, found: &Found, first_row: Line) -> bool {
        let is_sphere = self.wanted == Wanted::Sphere;
        if !found.is_comment || (found.delimiter != Delimiter::Spaces && !is_sphere) {
            return true;
        }
        let headings = &found.columns.cells;
        let is_sentence = is_sphere && headings.as_slice().contains(',');
        let row = found.delimiter.split(self.text, first_row);
        !is_sentence && row.is_some_and(|row| row.cells.len() == headings.len())
    }
}
