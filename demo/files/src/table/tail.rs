//! Rows that are split by spaces, and have more or fewer words than there are headings.
//!
//! That is harmless if the difference lies beyond the columns that are used. But a name with a
//! space in it pushes the later cells to the right, and an empty cell pulls them to the left. So such
//! a row is read only if it shows no trace of either.

use super::cell::Kind;
use super::columns::Columns;
use super::records::Record;
use super::role::Role;
use super::sample::Sample;

/// What a table's first rows show about the rest.
#[derive(Debug)]
pub(super) struct Tails {
    /// The widest run of spaces in a row that lacks no cell.
    usual_gap: usize,
    /// If no row is as long as the headings, their first word may be a label and no heading.
    has_full_row: bool,
}

impl Tails {
    pub(super) fn new(headings: usize, sample: &Sample) -> Self {
        let longest = sample.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let full = sample.rows.iter().filter(|row| row.cells.len() >= longest.min(headings));
        Self {
            usual_gap: full.map(widest_gap).max().unwrap_or(0),
            has_full_row: longest >= headings,
        }
    }

    /// Whether the used cells of a row of another length are still under their headings.
    pub(super) fn is_in_place(&self, row: &Record, columns: &Columns) -> bool {
        let Some(last) = columns.used().max() else { return false };
        if row.starts_with('#') || row.cells.len() <= last {
            false
        } else if row.cells.len() < columns.cells.len() {
            let starts_in_place = self.has_full_row || columns.used().any(|index| index == 0);
            starts_in_place && widest_gap(row) <= self.usual_gap
        } else {
            !may_be_pushed(row, columns, last)
        }
    }
}

/// Whether a cell up to the `last` used one may have been split, as `NGC 224` and `12 30 00` are.
fn may_be_pushed(row: &Record, columns: &Columns, last: usize) -> bool {
    let kinds = Vec::from_iter(row.kinds().take(last + 2));
    let is_name = |index| columns.index(Role::Name) == Some(index);
    // A number that was pushed out of the last column would stand just after it. A name would look
    // like any other text.
    if kinds[last + 1] == Kind::Text && !is_name(last) {
        return false;
    }
    let is_angle =
        |index| [Role::Ra, Role::Dec].iter().any(|&role| columns.index(role) == Some(index));
    (0..=last).any(|index| match kinds[index] {
        Kind::Whole => is_angle(index),
        Kind::Text => index < last && kinds[index + 1] != Kind::Fraction,
        _ => false,
    })
}

/// The longest run of spaces before a word. The start of the line counts as one space.
fn widest_gap(row: &Record) -> usize {
    let mut gaps =
        row.text.trim_ascii_end().split(|c: char| !c.is_ascii_whitespace()).map(str::len);
    let indent = gaps.next().unwrap_or(0);
    gaps.fold(indent + 1, usize::max)
}
