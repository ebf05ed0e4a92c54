//! Finds a file's rows, and their delimiter.
//!
//! A row is a line with two cells that could be coordinates. A title may be one by accident, so the
//! delimiter is the one that most rows have.

use super::cell::{self, Kind};
use super::records::{Delimiter, Record};
use super::sample::Sample;
use super::text::{Line, first_lines, lines_from};

/// The rows among a file's first lines.
pub(super) struct Rows<'a> {
    /// Of the whole file.
    pub(super) text: &'a str,
    /// Each is split by the first delimiter that makes it a row.
    rows: Vec<Record<'a>>,
}

impl<'a> Rows<'a> {
    pub(super) fn find(text: &'a str) -> Self {
        let rows = first_lines(text).filter_map(|line| as_row(text, line)).collect();
        Self { text, rows }
    }

    /// Among the rows that are `wanted`, the first with the delimiter that most of them have.
    pub(super) fn first(&self, wanted: impl Fn(&Record) -> bool) -> Option<&Record<'a>> {
        let rows = Vec::from_iter(self.rows.iter().filter(|row| wanted(row)));
        let count =
            |&delimiter: &Delimiter| rows.iter().filter(|row| row.delimiter == delimiter).count();
        // Of equals `max_by_key` takes the last, and the first is wanted.
        let commonest = Delimiter::ALL.into_iter().rev().max_by_key(count)?;
        rows.into_iter().find(|row| row.delimiter == commonest)
    }

    pub(super) fn first_below(&self, line: &Record) -> Option<&Record<'a>> {
        self.first(|row| row.start >= line.end())
    }

    pub(super) fn last_above(&self, line: &Record) -> Option<&Record<'a>> {
        self.rows.iter().rfind(|row| row.start < line.start)
    }

    /// The file's first table. It starts below any title that passes for a row, as `Run 3 of 12` does.
    pub(super) fn first_table(&self) -> Option<Sample<'a>> {
        let below_titles = self.first(|row| !is_title(self.text, row));
        let first = below_titles.or(self.rows.first())?;
        Some(self.table_from(first))
    }

    pub(super) fn table_from(&self, row: &Record) -> Sample<'a> {
        Sample::new(self.text, row.start, row.delimiter)
    }
}

fn as_row<'a>(text: &'a str, line: Line) -> Option<Record<'a>> {
    let row = Record::splits(text, line).find(|record| is_row(text, record))?;
    // `#f80` is a colour, but `#120` may start a row that is commented out.
    let first = row.cells[0].trim();
    let is_color = cell::color(first).is_some() && first.contains(char::is_alphabetic);
    (!line.is_comment() || is_color).then_some(row)
}

pub(super) fn is_row(text: &str, record: &Record) -> bool {
    let values = record.kinds().filter(|kind| kind.is_value()).count();
    values >= 2 && !is_cut_at_decimal_commas(record) && !has_numbers_for_headings(text, record)
}

/// A title has words, and no row right below it.
fn is_title(text: &str, row: &Record) -> bool {
    let has_words = row.kinds().any(|kind| kind == Kind::Text);
    let is_no_row = |line| row.delimiter.split(text, line).is_none_or(|next| !is_row(text, &next));
    has_words && line_below(text, row).is_some_and(is_no_row)
}

/// Splitting `1,5 2,5 3,5` at its commas leaves a number at each end, but such as `5 2` between them.
fn is_cut_at_decimal_commas(record: &Record) -> bool {
    let cells = Vec::from_iter(&record.cells);
    let is_cut = |cell: &&str| {
        let mut words = cell.split_ascii_whitespace();
        words.clone().count() > 1 && words.all(|word| Kind::of(word) == Kind::Whole)
    };
    cells.len() > 2 && cells[1..cells.len() - 1].iter().all(is_cut)
}

/// pandas heads unnamed columns with their numbers, and a heading may be a year. Such a line is told
/// from a row by the gap that it leaves above the row labels.
fn has_numbers_for_headings(text: &str, record: &Record) -> bool {
    let is_indented = |row: &Record| row.text.starts_with(' ') || row.cells[0].is_empty();
    if !is_indented(record) || record.kinds().any(|kind| kind == Kind::Fraction) {
        return false;
    }
    let filled = |row: &Record| row.kinds().filter(|&kind| kind != Kind::Blank).count();
    let next = line_below(text, record).and_then(|line| record.delimiter.split(text, line));
    next.is_some_and(|next| !is_indented(&next) && filled(&next) > filled(record))
}

/// The next line that is neither a comment, nor a ruler or empty cells.
fn line_below<'a>(text: &'a str, record: &Record) -> Option<Line<'a>> {
    let mut below = lines_from(text, record.end());
    below.find(|line| !line.is_comment() && line.text.contains(char::is_alphanumeric))
}
