//! Finds a table by its numbers, and the lines above it that may be its headings.

use csv::StringRecord;

use super::cell::Kind;
use super::records::{COMMENT_MARKS, Delimiter, Record, width};
use super::role::AXES;
use super::sample::{Sample, counts_up};
use super::text::{Line, first_lines};

/// How many lines above a table may be its headings.
const MAX_LINES_ABOVE: usize = 50;
/// A comma may be a decimal mark, so it is tried after the other bytes.
const BYTES: [Delimiter; 3] = [Delimiter::TAB, Delimiter::SEMICOLON, Delimiter::COMMA];

pub(super) struct Table<'a> {
    /// Of the whole file.
    pub(super) text: &'a str,
    /// Byte offset of the first row.
    pub(super) start: usize,
    /// It has a row.
    pub(super) sample: Sample<'a>,
}

/// A line above the table that may have a cell for each column.
pub(super) struct Headings {
    pub(super) cells: StringRecord,
    /// Byte offset of its end.
    pub(super) end: usize,
    pub(super) is_comment: bool,
    /// Its last heading is above the first row's last cell.
    pub(super) is_exact: bool,
    /// The first cell was added, for the row labels.
    pub(super) lacked_first: bool,
}

impl<'a> Table<'a> {
    /// A title may hold numbers too. So the surest sign of a row is tried first: that it starts
    /// with its numbers, or else that another follows it.
    pub(super) fn find(text: &'a str) -> Option<Self> {
        // Tabs count as spaces, which some files mix with them, unless the headings have tabs too.
        let mut tabbed = first_lines(text).filter_map(|line| Delimiter::TAB.split(text, line));
        let is_headed_by_tabs = tabbed.next().is_some_and(|first| !is_row(text, &first));
        let leads = |row: &Record| {
            starts_with_numbers(row) && (row.delimiter != Delimiter::TAB || is_headed_by_tabs)
        };
        let is_followed = |row: &Record| next_row(text, row).as_ref().is_some_and(has_values);
        Self::first(text, leads)
            .or_else(|| Self::first(text, is_followed))
            .or_else(|| Self::find_any(text))
    }

    /// The table that starts at the first line with two values.
    pub(super) fn find_any(text: &'a str) -> Option<Self> {
        Self::first(text, |_| true)
    }

    /// The table that starts at the first row of which `is_start` holds. Punctuation is tried on
    /// every line before spaces are.
    fn first(text: &'a str, is_start: impl Fn(&Record) -> bool) -> Option<Self> {
        for delimiters in [&BYTES[..], &[Delimiter::Spaces]] {
            for line in first_lines(text).filter(|line| !is_comment(line)) {
                let mut rows =
                    delimiters.iter().filter_map(|delimiter| delimiter.split(text, line));
                if let Some(row) = rows.find(|row| is_row(text, row) && is_start(row)) {
                    let sample = Sample::new(text, row.start, row.delimiter);
                    let has_row = !sample.rows.is_empty();
                    return has_row.then_some(Self { text, start: row.start, sample });
                }
            }
        }
        None
    }

    pub(super) fn first_row(&self) -> &Record<'a> {
        &self.sample.rows[0]
    }

    pub(super) fn lines_above(&self) -> impl Iterator<Item = Line<'a>> {
        first_lines(&self.text[..self.start])
    }

    /// The lines above that may be the headings, the nearest first.
    pub(super) fn headings(&self) -> Vec<Headings> {
        let delimiters = match self.sample.delimiter {
            Delimiter::Spaces => [&BYTES[..], &[Delimiter::Spaces]].concat(),
            own => vec![own],
        };
        let mut candidates = Vec::new();
        for line in Vec::from_iter(self.lines_above()).into_iter().rev().take(MAX_LINES_ABOVE) {
            candidates.extend(delimiters.iter().find_map(|&own| self.as_headings(line, own)));
        }
        candidates
    }

    fn as_headings(&self, line: Line, delimiter: Delimiter) -> Option<Headings> {
        let record = delimiter.split(self.text, line)?;
        let is_worded = line.text.contains(char::is_alphabetic) && !has_values(&record);
        if !is_worded && !has_numbers_for_headings(self.text, &record) {
            return None;
        }
        let labelled = self.sample.with_label_heading(&record.headings());
        let lacked_first = labelled.is_some();
        let cells = labelled.unwrap_or_else(|| record.headings());

        let row = &self.first_row().cells;
        let is_exact = (width(row)..=row.len()).contains(&width(&cells));
        // The last heading may be empty. But a spreadsheet pads a title so too, so it is not exact.
        let is_padded = cells.len() >= width(row) && width(&cells) < cells.len();
        // A list of headings with punctuation, above rows with none, may sum up their tail in a word.
        let may_have_tail = delimiter != self.sample.delimiter || self.sample.is_ragged();
        let is_comment = is_comment(&line);
        let headings = Headings { cells, end: record.end(), is_comment, is_exact, lacked_first };
        (is_exact || is_padded || may_have_tail).then_some(headings)
    }
}

pub(super) fn is_comment(line: &Line) -> bool {
    line.text.trim_start_matches(' ').starts_with(COMMENT_MARKS)
}

/// Whether it starts with three numbers, or with the only two that it has.
pub(super) fn starts_with_numbers(row: &Record) -> bool {
    let leading = row.kinds().take_while(|kind| kind.is_number()).count();
    leading >= 2 && leading >= row.count_numbers().min(AXES.len())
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

/// pandas heads unnamed columns with their numbers from 0, and a heading may be a year. Such a line
/// is told from a row by an empty cell above the row numbers, or by the fractions below it.
fn has_numbers_for_headings(text: &str, record: &Record) -> bool {
    let numbers = Vec::from_iter(record.cells.iter().filter(|cell| Kind::of(cell).is_number()));
    let counts_columns = numbers.first() == Some(&"0") && counts_up(&numbers);
    let starts_empty = record.cells.get(0) == Some("");
    if !(counts_columns || starts_empty) || record.kinds().any(|kind| kind == Kind::Fraction) {
        return false;
    }
    let Some(next) = next_row(text, record) else { return false };
    if starts_empty {
        counts_columns || matches!(next.cells.get(0), Some("0" | "1"))
    } else {
        next.kinds().filter(|&kind| kind == Kind::Fraction).count() >= numbers.len()
    }
}

fn next_row<'a>(text: &'a str, row: &Record) -> Option<Record<'a>> {
    let line = first_lines(&text[row.end()..]).next()?;
    row.delimiter.split(text, Line { start: row.end() + line.start, ..line })
}
