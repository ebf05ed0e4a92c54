//! A line that names a position, and the test of whether it heads the rows below it.
//!
//! Titles and comments name positions too. So a line must fit its rows, or else be unmistakable, and
//! it must not be contradicted by what surrounds it.

use super::columns::Form;
use super::header::Header;
use super::records::{Delimiter, Record};
use super::role::{Role, RoleChoice};
use super::rows::Rows;
use super::sample::Sample;
use super::{above, cell, stems};

/// The position that a line names, from the likeliest to be an accident to the least likely.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Claim {
    Stem,
    Sphere,
    Plane,
    ThreeCoordinates,
}

pub(super) struct Candidate<'a> {
    pub(super) line: Record<'a>,
    /// Of the rows below the line.
    pub(super) sample: Sample<'a>,
    pub(super) claim: Claim,
    pub(super) header: Header,
}

impl<'a> Candidate<'a> {
    /// The rows are split as the line is, unless that puts no coordinates under its headings. `None`
    /// if the line names no position.
    pub(super) fn new(line: &Record<'a>, rows: &Rows<'a>, choices: &[RoleChoice]) -> Option<Self> {
        let with_rows_split_by = |delimiter| {
            let sample = Sample::new(rows.text, line.end(), delimiter);
            Self::over(sample, line, choices)
        };
        let alike = with_rows_split_by(line.delimiter);
        if alike.as_ref().is_some_and(Self::has_coordinates) {
            return alike;
        }
        match rows.first_below(line) {
            Some(row) if row.delimiter != line.delimiter => with_rows_split_by(row.delimiter),
            _ => alike,
        }
    }

    pub(super) fn heads_its_rows(&self, rows: &Rows) -> bool {
        let is_credible = self.fits() || self.is_unmistakable();
        is_credible && !self.is_remark(rows) && !self.gives_way(rows)
    }

    /// Whether punctuation divides it. Any sentence is divided by spaces.
    pub(super) fn is_list(&self) -> bool {
        self.line.delimiter != Delimiter::Spaces
    }

    /// A tab is a space too.
    pub(super) fn is_split_as_rows(&self) -> bool {
        let is_tabbed = self.line.delimiter == Delimiter::TAB;
        let rows = self.sample.delimiter;
        self.line.delimiter == rows || (is_tabbed && rows == Delimiter::Spaces)
    }

    /// Programs put `//` or `%` before their headings, but `#` before anything.
    pub(super) fn is_hashed(&self) -> bool {
        self.line.starts_with('#')
    }

    fn over(sample: Sample<'a>, line: &Record<'a>, choices: &[RoleChoice]) -> Option<Self> {
        let mut header = Header::new(line.headings(), &sample, choices);
        let claim = match header.columns.form {
            Some(Form::Plane) => Claim::Plane,
            Some(_) if header.columns.is_on_sphere() => Claim::Sphere,
            Some(_) => Claim::ThreeCoordinates,
            None => {
                header = stems::header(line, &sample, choices)?;
                Claim::Stem
            }
        };
        Some(Self { line: line.clone(), sample, claim, header })
    }

    /// Whether some row has a value or a gap under each of the first two coordinates.
    fn has_coordinates(&self) -> bool {
        let columns = &self.header.columns;
        let is_value = if columns.has(Role::Ra) { cell::is_angle } else { cell::is_number };
        let is_coordinate = |cell: &str| cell.trim().is_empty() || is_value(cell);
        self.sample.rows.iter().any(|row| {
            let mut indices = columns.position().take(2);
            indices.all(|index| row.cells.get(index).is_some_and(is_coordinate))
        })
    }

    /// Whether it has a heading for each column, apart from one of row labels.
    fn fits(&self) -> bool {
        // A comment such as `x and y` is a word short by chance, so it takes more evidence.
        let is_sure_of_labels =
            self.sample.has_row_numbers() && !matches!(self.claim, Claim::Plane | Claim::Sphere);
        if self.line.is_comment() && !is_sure_of_labels {
            self.sample.fits(&self.line.headings())
        } else {
            self.sample.fits(&self.header.columns.cells)
        }
    }

    /// Whether it is no prose, even though it does not fit. Its rows may then be short or have tails,
    /// and are skipped with the cause if they cannot be read. The less it claims, the more it takes.
    fn is_unmistakable(&self) -> bool {
        let is_set_as_rows = self.is_split_as_rows() && !self.is_hashed();
        match self.claim {
            Claim::Stem => false,
            Claim::Sphere => is_set_as_rows && (self.is_list() || self.has_dec_after_ra()),
            Claim::Plane => is_set_as_rows || (self.is_list() && self.is_split_as_rows()),
            Claim::ThreeCoordinates => is_set_as_rows || self.is_list() || self.sample.is_ragged(),
        }
    }

    /// A title such as `RA and Dec map` has a word between them.
    fn has_dec_after_ra(&self) -> bool {
        let columns = &self.header.columns;
        columns.index(Role::Dec) == columns.index(Role::Ra).map(|ra| ra + 1)
    }

    /// Whether it only speaks of the table: below its last row, or in a comment that is split in
    /// another way than the rows and stands among them or would shift them.
    fn is_remark(&self, rows: &Rows) -> bool {
        let above = rows.last_above(&self.line);
        let Some(below) = self.sample.rows.first() else { return above.is_some() };
        if !self.line.is_comment() || self.is_split_as_rows() {
            return false;
        }
        let is_as_below =
            |row: &Record| row.delimiter == below.delimiter && row.cells.len() == below.cells.len();
        let is_amid_rows = above.is_some_and(is_as_below);
        // Taking `# columns: x y z` for four headings would shift rows that start with x.
        let may_shift = !self.is_list() && self.sample.kind(0).is_number();
        is_amid_rows || may_shift
    }

    /// Whether other headings stand between it and the rows, and are to be believed instead.
    fn gives_way(&self, rows: &Rows) -> bool {
        let Some(row) = rows.first_below(&self.line) else { return false };
        let table = rows.table_from(row);
        let Some(other) = above::likeliest_headings(&table) else { return false };
        let is_units = other.variety() < other.cells.len();
        if other.start < self.line.end() || other.is_comment() || is_units {
            return false;
        }
        // A line that is split as they are may give other names to the same columns. But no column
        // of row labels is a coordinate.
        let headings = table.complete(&other.headings());
        let has_labels = headings.get(0) == Some("") && table.has_row_labels();
        let takes_labels = has_labels && self.header.columns.position().any(|index| index == 0);
        !self.is_split_as_rows() || (self.line.is_comment() && takes_labels)
    }
}
