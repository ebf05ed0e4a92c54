//! Gives a meaning to the columns of a table that was found by its numbers.
//!
//! Its headings may be known ones with another delimiter than the rows have, or share a stem. If
//! nothing above it looks like headings, it starts with x, y and z. If something does, and says
//! nothing that we know, any column might be an id, so nothing is guessed.

use super::cell::Kind;
use super::columns::Columns;
use super::header::{Header, ROW_LABELS};
use super::records::Record;
use super::role::{AXES, CHANNELS, Role, RoleChoice, arguments};
use super::stems;
use super::table::{Headings, Table, is_comment, starts_with_numbers};
use super::text::{Line, line_at};

pub(super) fn header(table: &Table, choices: &[RoleChoice]) -> Option<Header> {
    let candidates = table.headings();
    for headings in &candidates {
        let known = known(table, headings, choices);
        if let Some(mut columns) = known.or_else(|| by_stem(table, headings, choices)) {
            if headings.lacked_first {
                columns.note(ROW_LABELS.into());
            }
            return Some(Header::new(table.text, headings.end, columns, &table.sample));
        }
    }
    if is_headless(table, &candidates) { headless(table, choices) } else { None }
}

/// Heads each column with its number, for `choices` to name.
pub(super) fn numbered(table: &Table, choices: &[RoleChoice]) -> Option<Header> {
    let numbers = (1..=table.first_row().cells.len()).map(|number| number.to_string());
    let columns = Columns::new(numbers.collect(), &[], choices);
    columns.form?;
    Some(Header::new(table.text, table.start, columns, &table.sample))
}

fn known(table: &Table, headings: &Headings, choices: &[RoleChoice]) -> Option<Columns> {
    let columns = Columns::new(headings.cells.clone(), &[], choices);
    columns.form?;
    let position = Vec::from_iter(columns.position());
    let has_values = position.iter().all(|&index| table.sample.kind(index).is_value());
    // Prose names two coordinates, as in "x, y in metres", or has other words between them.
    let is_list = position.len() >= AXES.len() && position[0].abs_diff(position[1]) == 1;
    (has_values && (headings.is_exact || is_list)).then_some(columns)
}

fn by_stem(table: &Table, headings: &Headings, choices: &[RoleChoice]) -> Option<Columns> {
    let sample = &table.sample;
    // A comment may well name the later columns of a table that starts with x, y and z.
    if headings.is_comment && sample.kind(0).is_number() && !sample.has_row_labels() {
        return None;
    }
    if choices.iter().any(RoleChoice::leads_position) {
        return None;
    }
    let as_axes = |family: Vec<usize>| {
        let choice = |(axis, index)| RoleChoice::new(axis, &headings.cells[index]);
        Vec::from_iter(AXES.into_iter().zip(family).map(choice))
    };
    let families = stems::families(&headings.cells, sample).into_iter();
    let mut positions = families.filter(|family| family.len() <= AXES.len()).map(as_axes);
    let taken = positions.next()?;
    let mut columns = Columns::new(headings.cells.clone(), &[], &[&taken, choices].concat());
    columns.form?;
    let hint = match positions.next() {
        Some(other) => format!("{} takes others", arguments(&other)),
        None => "--column ROLE=HEADING overrides".into(),
    };
    columns.note(format!("Took {}, whose headings share a stem; {hint}", list(&taken)));
    Some(columns)
}

/// Whether the table starts with numbers, and the words just above it are too few to head them.
fn is_headless(table: &Table, candidates: &[Headings]) -> bool {
    // A line with numbers of its own is a damaged row, or a title.
    let is_worded = |line: &Line| {
        let numbers = words(line.text).filter(|word| Kind::of(word).is_number()).count();
        line.text.contains(char::is_alphabetic) && numbers < 2 && !is_comment(line)
    };
    let nearest = table.lines_above().filter(is_worded).last().unwrap_or_default();
    let has_few_words = words(nearest.text).count() < table.first_row().count_numbers();
    // With an empty heading, or numbers for headings, there are fewer words than columns.
    let is_sure = |headings: &Headings| {
        headings.is_exact && !headings.is_comment && headings.end > nearest.start
    };
    starts_with_numbers(table.first_row()) && has_few_words && !candidates.iter().any(is_sure)
}

/// Takes the columns for what scanners write there.
fn headless(table: &Table, choices: &[RoleChoice]) -> Option<Header> {
    let sample = &table.sample;
    let mut count = table.first_row().count_numbers();
    if sample.is_ragged() {
        let counts = sample.rows.iter().map(Record::count_numbers);
        count = counts.filter(|&other| other >= AXES.len()).fold(count, usize::min);
    }
    let mut usual = in_a_row(&AXES[..count.min(AXES.len())], 0);
    // A .pts file has an intensity between the position and the colour.
    if matches!(count, 6 | 7) {
        usual.extend(in_a_row(&CHANNELS, count - CHANNELS.len()));
    }
    let mut header = numbered(table, &[&usual, choices].concat())?;
    if choices.is_empty() {
        let hint = if count > AXES.len() && sample.rows.len() > 1 && sample.has_row_labels() {
            format!("if the first column numbers the rows, give {}", arguments(&in_a_row(&AXES, 1)))
        } else {
            "--column ROLE=NUMBER overrides".into()
        };
        let line = line_at(table.text, table.start);
        let taken = list(&usual);
        header.columns.note(format!("No headings, so took {taken} from line {line} on; {hint}"));
    }
    Some(header)
}

/// Gives these roles the columns from index `first` on.
fn in_a_row(roles: &[Role], first: usize) -> Vec<RoleChoice> {
    roles.iter().zip(first..).map(|(&role, index)| RoleChoice::numbered(role, index)).collect()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', '\t', ' ', '\r', '\n']).filter(|word| !word.is_empty())
}

/// Such as `x=1 y=2`.
fn list(choices: &[RoleChoice]) -> String {
    Vec::from_iter(choices.iter().map(RoleChoice::to_string)).join(" ")
}
