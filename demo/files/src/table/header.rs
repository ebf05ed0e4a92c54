//! Where a file's rows start, and what their columns mean.

use csv::StringRecord;

use super::columns::Columns;
use super::heading::Unit;
use super::records::Delimiter;
use super::role::RoleChoice;
use super::sample::Sample;
use super::tail::Tails;

#[derive(Debug)]
pub(super) struct Header {
    /// That of the rows.
    pub(super) delimiter: Delimiter,
    /// Byte offset at which reading starts.
    pub(super) end: usize,
    pub(super) columns: Columns,
    pub(super) tails: Tails,
    /// What was guessed about the table as a whole.
    pub(super) notes: Vec<String>,
    /// For a row of units, which has the columns chosen again.
    choices: Vec<RoleChoice>,
}

impl Header {
    /// Sets `headings` above the rows of `sample`. `None` if they give no position.
    pub(super) fn new(
        headings: &StringRecord,
        sample: &Sample,
        choices: Vec<RoleChoice>,
    ) -> Option<Self> {
        let columns = Columns::new(sample.complete(headings), &[], &choices);
        columns.form?;
        let mut notes = Vec::new();
        if columns.cells.len() > headings.len() {
            notes.push("The first column has no heading, so took it for row labels".into());
        }
        let tails = Tails::new(columns.cells.len(), sample);
        Some(Self {
            delimiter: sample.delimiter,
            end: sample.start,
            columns,
            tails,
            notes,
            choices,
        })
    }

    /// Heads each column with its number, for `choices` to name.
    pub(super) fn numbered(sample: &Sample, choices: Vec<RoleChoice>) -> Option<Self> {
        let numbers = (1..=sample.rows.first()?.cells.len()).map(|number| number.to_string());
        Self::new(&numbers.collect(), sample, choices)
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
