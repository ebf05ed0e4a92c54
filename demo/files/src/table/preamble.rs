//! Sorts a file's first lines into rows, and the lines above rows that may be headings.
//!
//! A row is a line with two cells that could be coordinates. A title may be one by accident, and
//! settings may come before the table, so a file can have several runs of other lines.

use std::cell::OnceCell;

use super::cell::{self, Kind};
use super::columns::Columns;
use super::records::{Delimiter, Record};
use super::role::RoleChoice;
use super::sample::{ROWS, Sample};
use super::text::{Line, first_lines, lines_from};

/// A run of lines that are not rows, and the table below it.
pub(super) struct Preamble<'a> {
    /// The nearest to the table comes first.
    pub(super) lines: Vec<Line<'a>>,
    /// The delimiter that most of the table's first rows have.
    pub(super) delimiter: Delimiter,
    /// Whether the rows above it are like those below, so that it only interrupts a table.
    pub(super) is_amid_rows: bool,
    /// Of the whole file.
    text: &'a str,
    /// Byte offset of the table.
    end: usize,
    samples: [OnceCell<Sample<'a>>; Delimiter::ALL.len()],
}

impl<'a> Preamble<'a> {
    /// The table's first rows, if `delimiter` splits them.
    pub(super) fn sample(&self, delimiter: Delimiter) -> &Sample<'a> {
        self.samples[delimiter as usize].get_or_init(|| Sample::new(self.text, self.end, delimiter))
    }
}

/// The rows among a file's first lines.
pub(super) fn rows<'a>(text: &'a str, choices: &[RoleChoice]) -> Vec<Record<'a>> {
    let found = Vec::from_iter(first_lines(text).filter_map(|line| as_row(text, line)));
    let usual = commonest_delimiter(found.iter());
    // Headings have numbers too: as words in `PC 1`, or as whole cells in `x,y,2020,2021`.
    let is_headings = |row: &Record| {
        let line = Line { start: row.start, text: row.text };
        let has_number_words = row.delimiter == Delimiter::Spaces
            && usual.split(text, line).is_some_and(|cells| !cells.has_two_values());
        let has_letters = row.text.contains(char::is_alphabetic);
        has_letters
            && (has_number_words || Columns::new(row.headings(), &[], choices).form.is_some())
    };
    found.into_iter().filter(|row| !is_headings(row)).collect()
}

/// From the top down. Lines below the last row are left out, unless there is no row at all.
pub(super) fn preambles<'a>(text: &'a str, rows: &[Record]) -> Vec<Preamble<'a>> {
    let mut preambles = Vec::new();
    let mut all_lines = first_lines(text).peekable();
    for at in 0..rows.len().max(1) {
        let end = rows.get(at).map_or(text.len(), |row| row.start);
        let mut lines = Vec::from_iter(std::iter::from_fn(|| all_lines.next_if(|l| l.start < end)));
        // The row itself.
        all_lines.next();
        if !lines.is_empty() {
            // With no row in sight, the lines below the headings are the table.
            if !rows.is_empty() {
                lines.reverse();
            }
            let is_amid_rows = at > 0 && are_alike(&rows[at - 1], &rows[at]);
            let delimiter = commonest_delimiter(rows[at..].iter().take(ROWS));
            let samples = Default::default();
            preambles.push(Preamble { lines, delimiter, is_amid_rows, text, end, samples });
        }
    }
    preambles
}

pub(super) fn commonest_delimiter<'a>(
    rows: impl Iterator<Item = &'a Record<'a>> + Clone,
) -> Delimiter {
    let count = |&delimiter: &Delimiter| rows.clone().filter(|r| r.delimiter == delimiter).count();
    // Of equals `max_by_key` takes the last, and the first is wanted.
    Delimiter::ALL.into_iter().rev().max_by_key(count).unwrap_or_default()
}

/// Whether two rows have text in the same columns.
fn are_alike(a: &Record, b: &Record) -> bool {
    let is_text = |kind| kind == Kind::Text;
    a.delimiter == b.delimiter && a.kinds().map(is_text).eq(b.kinds().map(is_text))
}

/// The line, split by the first delimiter that makes it a row.
fn as_row<'a>(text: &'a str, line: Line) -> Option<Record<'a>> {
    let row = Record::splits(text, line).find(Record::has_two_values)?;
    // `#f80` is a colour, but `#120` may start a row that is commented out.
    let first = row.cells[0].trim();
    let is_color = cell::color(first).is_some() && first.contains(char::is_alphabetic);
    let is_comment = line.is_comment() && !is_color;
    (!is_comment && !has_numbers_for_headings(text, &row)).then_some(row)
}

/// pandas heads unnamed columns with their numbers, and a heading may be a year. Such a line is told
/// from a row by the gap that it leaves above the row labels.
fn has_numbers_for_headings(text: &str, record: &Record) -> bool {
    let is_indented = |row: &Record| row.text.starts_with(' ') || row.cells[0].is_empty();
    if !is_indented(record) || record.kinds().any(|kind| kind == Kind::Fraction) {
        return false;
    }
    let filled = |row: &Record| row.kinds().filter(|&kind| kind != Kind::Blank).count();
    let next = lines_from(text, record.end()).find(|line| !line.is_comment() && !line.is_ruler());
    let next = next.and_then(|line| record.delimiter.split(text, line));
    next.is_some_and(|next| !is_indented(&next) && filled(&next) > filled(record))
}
