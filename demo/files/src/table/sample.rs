//! A table's first rows, which show what its headings do not.

use std::collections::BTreeSet;

use csv::StringRecord;

use super::cell::Kind;
use super::heading::Heading;
use super::records::{Delimiter, MAX_HEADER_BYTES, Record, Records, width};
use super::role::{AXES, Role};
use super::text::MAX_PREAMBLE_LINES;

pub(super) const ROWS: usize = 100;
/// Many samples are taken, so no row that starts further in counts.
const MAX_BYTES: usize = 1 << 16;
/// Up to one row in this many may differ in length by accident.
const ROWS_PER_DAMAGED_ROW: usize = 4;

pub(super) struct Sample<'a> {
    pub(super) delimiter: Delimiter,
    /// Byte offset at which the table starts.
    pub(super) start: usize,
    /// Each has two cells that could be coordinates.
    pub(super) rows: Vec<Record<'a>>,
}

impl<'a> Sample<'a> {
    /// The first rows from byte `start` on, without comments, units and rulers.
    pub(super) fn new(text: &'a str, start: usize, delimiter: Delimiter) -> Self {
        let is_row = |record: &Record| {
            // Each cell of a sample may cost a heading, so one endless line must not count.
            let is_short = record.text.len() <= MAX_HEADER_BYTES;
            // With no space after it, the mark may start a name or a colour.
            let is_comment = record.text.trim_start().starts_with("# ");
            is_short && !is_comment && record.is_divided() && record.has_two_values()
        };
        let last_start = start + MAX_BYTES;
        // A row that is cut short here is too long to count anyway.
        let near = &text[..text.floor_char_boundary(last_start + 2 * MAX_HEADER_BYTES)];
        let records = Records::new(near, start, delimiter).take(MAX_PREAMBLE_LINES);
        let records = records.take_while(|record| record.start <= last_start);
        let rows = records.filter(is_row).take(ROWS).collect();
        Self { delimiter, start, rows }
    }

    /// Of the first row.
    pub(super) fn width(&self) -> usize {
        self.rows.first().map_or(0, |row| width(&row.cells))
    }

    /// Whether rows differ in length as a rule, and not just by a damaged one here and there.
    pub(super) fn is_ragged(&self) -> bool {
        let widths = self.rows.iter().map(|row| width(&row.cells));
        let others = widths.filter(|&own| own != self.width() && own >= AXES.len()).count();
        self.delimiter == Delimiter::Spaces && others > self.rows.len() / ROWS_PER_DAMAGED_ROW
    }

    /// Whether there is a heading for each cell of most rows, or of any row if they are ragged.
    pub(super) fn fits(&self, headings: &StringRecord) -> bool {
        let named = width(headings);
        let fits = |row: &&Record| width(&row.cells) <= headings.len() && named <= row.cells.len();
        let fitting = self.rows.iter().filter(fits).count();
        fitting > 0 && (fitting * 2 >= self.rows.len() || self.is_ragged())
    }

    /// What most cells of a column hold. One fraction makes it a column of fractions.
    pub(super) fn kind(&self, column: usize) -> Kind {
        let cells = self.rows.iter().filter_map(|row| row.cells.get(column));
        let kinds = Vec::from_iter(cells.map(Kind::of));
        let count = |kind| kinds.iter().filter(|&&other| other == kind).count();
        let values = kinds.iter().filter(|kind| kind.is_value()).count();
        if values < count(Kind::Text) {
            return Kind::Text;
        }
        let mut ranked = [Kind::Angle, Kind::Fraction, Kind::Whole].into_iter();
        ranked.find(|&kind| count(kind) > 0).unwrap_or(Kind::Blank)
    }

    /// Whether there are several rows, and each starts with the number after that of the last.
    pub(super) fn has_row_numbers(&self) -> bool {
        let number = |row: &Record| row.cells[0].trim().parse::<u32>().ok().map(u64::from);
        let follows =
            |pair: &[Record]| number(&pair[0]).is_some_and(|n| number(&pair[1]) == Some(n + 1));
        self.rows.len() >= 2 && self.rows.windows(2).all(follows)
    }

    /// Whether the first column looks like the names or numbers that R and pandas give to rows.
    pub(super) fn has_row_labels(&self) -> bool {
        let labels = Vec::from_iter(self.rows.iter().map(|row| row.cells[0].trim()));
        if BTreeSet::from_iter(&labels).len() < labels.len() {
            return false;
        }
        match self.kind(0) {
            Kind::Text => true,
            // Two whole columns side by side may be the x and y of a grid, so it takes more evidence.
            Kind::Whole if self.kind(1) == Kind::Whole => {
                self.starts_quoted() || (self.width() > AXES.len() && self.has_row_numbers())
            }
            Kind::Whole => true,
            _ => false,
        }
    }

    /// `headings`, with an empty one in front if they are one short because R or pandas wrote none
    /// for its row labels.
    pub(super) fn complete(&self, headings: &StringRecord) -> StringRecord {
        if !self.rows.iter().all(|row| width(&row.cells) == headings.len() + 1) {
            return headings.clone();
        }
        // Between commas, an extra cell is more often an unquoted comma. R quotes its labels.
        let may_be_comma = self.delimiter == Delimiter::Comma && !self.starts_quoted();
        // If the first heading is the name, the first column is what it says, unless that is a
        // number with a name after it.
        let first = Heading::new(headings.get(0).unwrap_or_default());
        let starts_with_name = Role::suggested_by(&first.name) == Some(Role::Name);
        let name_comes_second = self.kind(0) == Kind::Whole && self.kind(1) != Kind::Fraction;
        let is_headed = starts_with_name && !name_comes_second;
        let lacks_heading = !may_be_comma && !is_headed && self.has_row_labels();
        if lacks_heading { [""].into_iter().chain(headings).collect() } else { headings.clone() }
    }

    fn starts_quoted(&self) -> bool {
        self.rows.iter().all(|row| row.starts_with('"'))
    }
}
