//! Finds where a file's rows start, and what their columns mean.
//!
//! Headings that we know are looked for first, from the top of the file down. Failing that, `guess`
//! starts from the rows.

use csv::StringRecord;

use super::columns::{Columns, Form};
use super::guess;
use super::heading::Unit;
use super::records::{Delimiter, Record};
use super::role::RoleChoice;
use super::sample::Sample;
use super::table;
use super::tail::Tails;
use super::text::{Line, first_lines};

/// A title may look like headings, the more so the less they have to show. So the surest come first.
const SEARCHES: [Search; 9] = [
    Search { wanted: Wanted::ThreeCoordinates, layout: Layout::Punctuation },
    Search { wanted: Wanted::Plane, layout: Layout::Punctuation },
    Search { wanted: Wanted::ThreeCoordinates, layout: Layout::Spaces },
    Search { wanted: Wanted::Plane, layout: Layout::Spaces },
    Search { wanted: Wanted::ThreeCoordinates, layout: Layout::PunctuationAboveSpaces },
    Search { wanted: Wanted::Sphere, layout: Layout::Punctuation },
    Search { wanted: Wanted::Sphere, layout: Layout::Spaces },
    Search { wanted: Wanted::ThreeCoordinates, layout: Layout::SpacesAboveCommas },
    Search { wanted: Wanted::Plane, layout: Layout::SpacesAboveCommas },
];

#[derive(Debug)]
pub(super) struct Header {
    /// That of the rows.
    pub(super) delimiter: Delimiter,
    /// Byte offset of the first row.
    pub(super) end: usize,
    pub(super) columns: Columns,
    pub(super) tails: Tails,
    /// What was guessed about the table as a whole.
    pub(super) notes: Vec<String>,
    /// For a row of units, which has the columns chosen again.
    choices: Vec<RoleChoice>,
}

impl Header {
    /// Sets `headings` above the rows that `sample` starts.
    pub(super) fn new(headings: StringRecord, sample: &Sample, choices: &[RoleChoice]) -> Self {
        let columns = Columns::new(sample.complete(&headings), &[], choices);
        let mut notes = Vec::new();
        if columns.cells.len() > headings.len() {
            notes.push("The first column has no heading, so took it for row labels".into());
        }
        let tails = Tails::new(columns.cells.len(), sample);
        let choices = choices.to_vec();
        Self { delimiter: sample.delimiter, end: sample.start, columns, tails, notes, choices }
    }

    /// Heads each column with its number, for `choices` to name.
    pub(super) fn numbered(sample: &Sample, choices: &[RoleChoice]) -> Option<Self> {
        let numbers = (1..=sample.rows.first()?.cells.len()).map(|number| number.to_string());
        let header = Self::new(numbers.collect(), sample, choices);
        header.columns.form.is_some().then_some(header)
    }

    pub(super) fn find(text: &str, choices: &[RoleChoice]) -> Option<Self> {
        // Where the command line numbers the position's columns, headings do not matter.
        let first_coordinate = choices.iter().find(|choice| choice.leads_position());
        if first_coordinate.is_some_and(RoleChoice::is_numbered) {
            return Self::numbered(&table::find_any(text)?, choices);
        }
        let known = SEARCHES.iter().find_map(|search| search.run(text, choices));
        known.or_else(|| guess::header(text, choices))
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
            let units = Vec::from_iter(row.iter().map(Unit::of_cell));
            self.columns = Columns::new(self.columns.cells.clone(), &units, &self.choices);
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

/// What divides the headings, and the rows.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Punctuation,
    Spaces,
    PunctuationAboveSpaces,
    SpacesAboveCommas,
}

struct Search {
    wanted: Wanted,
    layout: Layout,
}

impl Search {
    fn run(&self, text: &str, choices: &[RoleChoice]) -> Option<Header> {
        let line = self.last_before_rows(text, choices)?;
        let headings = line.headings();
        let sample = match self.layout {
            Layout::Punctuation => Sample::new(text, line.end(), line.delimiter),
            Layout::SpacesAboveCommas => Sample::new(text, line.end(), Delimiter::COMMA),
            _ => Sample::new(text, line.end(), Delimiter::Spaces),
        };
        // Any comment that mentions x and y, or RA and Dec, would pass for headings.
        let may_be_prose = self.layout == Layout::Spaces || self.wanted == Wanted::Sphere;
        let is_credible = if self.layout == Layout::PunctuationAboveSpaces {
            // Words right below would be the real headings. With no rows, the refusal says so.
            let next = line.next_in(text, Delimiter::Spaces);
            next.is_none_or(|next| !next.is_divided() || next.count_numbers() >= 2)
        } else if self.layout == Layout::SpacesAboveCommas {
            // A title or a comment is split by spaces too, so the rows must follow at once, and fit.
            let next = line.next_in(text, Delimiter::COMMA);
            let is_above_row = next.is_some_and(|next| next.count_numbers() >= 2);
            !line.is_comment() && is_above_row && sample.fits(&headings)
        } else if line.starts_with('#') && may_be_prose {
            sample.fits(&headings)
                || (self.wanted == Wanted::ThreeCoordinates && sample.is_ragged())
        } else {
            !sample.rows.is_empty()
        };
        is_credible.then(|| Header::new(headings, &sample, choices))
    }

    /// Takes the last headings before the data, since a title or a comment may name columns too.
    /// Those in a comment give way to those that are not.
    fn last_before_rows<'a>(&self, text: &'a str, choices: &[RoleChoice]) -> Option<Record<'a>> {
        let mut found: Option<Record> = None;
        for line in first_lines(text) {
            let has_plain = found.as_ref().is_some_and(|found| !found.starts_with('#'));
            if let Some(here) = self.headings_in(text, line, choices) {
                if !(has_plain && here.starts_with('#')) {
                    found = Some(here);
                }
                continue;
            }
            // Below plain headings, a row may start with a colour.
            let mark = if has_plain { "# " } else { "#" };
            let is_comment = line.text.trim_start_matches(' ').starts_with(mark);
            if found.is_some() && !is_comment && line.text.contains(|c: char| c.is_ascii_digit()) {
                break;
            }
        }
        found
    }

    fn headings_in<'a>(
        &self,
        text: &'a str,
        line: Line,
        choices: &[RoleChoice],
    ) -> Option<Record<'a>> {
        if !line.text.contains(char::is_alphabetic) {
            return None;
        }
        let delimiters = match self.layout {
            Layout::Spaces | Layout::SpacesAboveCommas => &[Delimiter::Spaces][..],
            _ => &Delimiter::BYTES,
        };
        let mut records = delimiters.iter().filter_map(|delimiter| delimiter.split(text, line));
        records.find(|record| self.is_met_by(&Columns::new(record.headings(), &[], choices)))
    }

    fn is_met_by(&self, columns: &Columns) -> bool {
        match columns.form {
            None => false,
            Some(Form::Plane) => self.wanted == Wanted::Plane,
            Some(_) if columns.is_on_sphere() => self.wanted == Wanted::Sphere,
            Some(_) => self.wanted == Wanted::ThreeCoordinates,
        }
    }
}
