//! Reads a table with no headings as scanners write it: x, y and z, and perhaps a colour.
//!
//! If anything above it looks like headings, any column might be an id, so nothing is guessed.

use super::above;
use super::cell::Kind;
use super::header::Header;
use super::records::{Delimiter, Record};
use super::role::{AXES, CHANNELS, Role, RoleChoice};
use super::rows::Rows;
use super::sample::Sample;
use super::text::{Line, first_lines, line_at};

/// Numbers in a row that ends with a colour. A .pts file has an intensity before the colour.
const COUNTS_WITH_COLOR: [usize; 2] = [6, 7];

pub(super) fn header(rows: &Rows, choices: &[RoleChoice]) -> Option<Header> {
    if above::is_headed(&rows.first_table()?) {
        return None;
    }
    let sample = from_first_position(rows)?;
    let count = sample.rows.first()?.count_numbers();
    let words_above = above::lines(&sample).into_iter().find(is_worded);
    if words_above.is_some_and(|line| words(&line).count() >= count) {
        return None;
    }
    let mut usual = in_a_row(&AXES[..count.min(AXES.len())], 0);
    if COUNTS_WITH_COLOR.contains(&count) && !sample.is_ragged() {
        usual.extend(in_a_row(&CHANNELS, count - CHANNELS.len()));
    }
    let mut header = Header::numbered(&sample, &[&usual, choices].concat())?;
    if choices.is_empty() {
        let line = line_at(rows.text, header.end);
        let taken = RoleChoice::list(&usual);
        let hint = "--column ROLE=NUMBER overrides";
        header.notes.push(format!("No headings, so took {taken} from line {line} on; {hint}"));
    }
    Some(header)
}

/// The table from the first row that starts with a position.
fn from_first_position<'a>(rows: &Rows<'a>) -> Option<Sample<'a>> {
    // Scanners mix tabs with spaces.
    let delimiter = match rows.first(starts_with_position) {
        Some(row) if row.delimiter != Delimiter::TAB => row.delimiter,
        _ => Delimiter::Spaces,
    };
    let mut records = first_lines(rows.text).filter_map(|line| delimiter.split(rows.text, line));
    Some(rows.table_from(&records.find(starts_with_position)?))
}

/// Whether it begins with three numbers, or with the only two that it has.
fn starts_with_position(row: &Record) -> bool {
    let leading = row.kinds().take_while(|kind| kind.is_number()).count();
    leading >= 2 && leading >= row.count_numbers().min(AXES.len())
}

/// A line with numbers of its own is a damaged row, or a title.
fn is_worded(line: &Line) -> bool {
    let numbers = words(line).filter(|word| Kind::of(word).is_number()).count();
    line.text.contains(char::is_alphabetic) && numbers < 2 && !line.is_comment()
}

fn words<'a>(line: &Line<'a>) -> impl Iterator<Item = &'a str> {
    line.text.split([',', ';', '\t', ' ', '\r', '\n']).filter(|word| !word.is_empty())
}

/// Gives these roles the columns from index `first` on.
fn in_a_row(roles: &[Role], first: usize) -> Vec<RoleChoice> {
    roles.iter().zip(first..).map(|(&role, index)| RoleChoice::numbered(role, index)).collect()
}
