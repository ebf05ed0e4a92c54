//! Finds a table by its numbers, and the lines above it that may be its headings.

use super::cell::Kind;
use super::records::{Delimiter, Record};
use super::role::AXES;
use super::sample::Sample;
use super::text::{Line, first_lines};

/// How many lines above a table may be its headings.
const MAX_LINES_ABOVE: usize = 50;
/// A comma may be a decimal mark, so it is tried last.
const BYTES: [Delimiter; 3] = [Delimiter::TAB, Delimiter::SEMICOLON, Delimiter::COMMA];

/// The table that starts at the first line with two values.
pub(super) fn find_any(text: &str) -> Option<Sample<'_>> {
    first(text, &BYTES, |row| is_row(text, row))
}

/// The same, but past a title with numbers: a line with words too, and no row right below it.
pub(super) fn find(text: &str) -> Option<Sample<'_>> {
    let is_title = |line: &Record| {
        line.kinds().any(|kind| kind == Kind::Text)
            && line.next_in(text, line.delimiter).is_some_and(|next| !is_row(text, &next))
    };
    first(text, &BYTES, |row| is_row(text, row) && !is_title(row)).or_else(|| find_any(text))
}

/// The table that starts at the first line to begin with three numbers, or with the only two that
/// it has. Tabs count as spaces, which scanners mix with them.
pub(super) fn find_bare(text: &str) -> Option<Sample<'_>> {
    first(text, &[Delimiter::SEMICOLON, Delimiter::COMMA], |row| {
        let leading = row.kinds().take_while(|kind| kind.is_number()).count();
        leading >= 2 && leading >= row.count_numbers().min(AXES.len())
    })
}

/// The nearest comes first.
pub(super) fn lines_above<'a>(sample: &Sample<'a>) -> impl Iterator<Item = Line<'a>> {
    Vec::from_iter(first_lines(&sample.text[..sample.start])).into_iter().rev()
}

/// The lines above that have a cell for each column, the nearest first.
pub(super) fn headings<'a>(sample: &Sample<'a>) -> impl Iterator<Item = Record<'a>> {
    let lines = lines_above(sample).take(MAX_LINES_ABOVE);
    let records = lines.filter_map(|line| sample.delimiter.split(sample.text, line));
    let worded = records.filter(|line| !line.is_blank() && !is_row(sample.text, line));
    worded.filter(|line| sample.fits(&sample.complete(&line.headings())))
}

/// A title may hold numbers too, so `bytes` are tried on every line before spaces are. The sample
/// has a row.
fn first<'a>(
    text: &'a str,
    bytes: &[Delimiter],
    is_start: impl Fn(&Record) -> bool,
) -> Option<Sample<'a>> {
    for delimiters in [bytes, &[Delimiter::Spaces]] {
        for line in first_lines(text).filter(|line| !line.is_comment()) {
            let mut records = delimiters.iter().filter_map(|own| own.split(text, line));
            if let Some(row) = records.find(&is_start) {
                let sample = Sample::new(text, row.start, row.delimiter);
                return (!sample.rows.is_empty()).then_some(sample);
            }
        }
    }
    None
}

fn is_row(text: &str, record: &Record) -> bool {
    has_values(record) && !has_numbers_for_headings(text, record)
}

/// Whether two cells could be coordinates. The commas of `1,5 2,5 3,5` make no such cells, though
/// they leave a number at each end.
fn has_values(record: &Record) -> bool {
    let cells = Vec::from_iter(&record.cells);
    let is_cut = |cell: &&str| {
        let mut words = cell.split_ascii_whitespace();
        words.clone().count() > 1 && words.all(|word| Kind::of(word) == Kind::Whole)
    };
    let has_decimal_commas = cells.len() > 2 && cells[1..cells.len() - 1].iter().all(is_cut);
    !has_decimal_commas && record.kinds().filter(|kind| kind.is_value()).count() >= 2
}

/// pandas heads unnamed columns with their numbers, and a heading may be a year. Such a line is told
/// from a row by the gap that it leaves above the row labels.
fn has_numbers_for_headings(text: &str, record: &Record) -> bool {
    let is_indented = |row: &Record| row.text.starts_with(' ') || row.cells[0].is_empty();
    if !is_indented(record) || record.kinds().any(|kind| kind == Kind::Fraction) {
        return false;
    }
    let filled = |row: &Record| row.kinds().filter(|&kind| kind != Kind::Blank).count();
    let next = record.next_in(text, record.delimiter);
    next.is_some_and(|next| !is_indented(&next) && filled(&next) > filled(record))
}
