//! The refusal of a table whose headings give no position, with the `--column` arguments that do.

use csv::StringRecord;

use super::above;
use super::cell::Kind;
use super::columns::Columns;
use super::error::NoRows;
use super::header::Header;
use super::reading;
use super::records::Delimiter;
use super::role::{AXES, Role, RoleChoice};
use super::rows::Rows;
use super::sample::Sample;
use super::stems;
use super::text::first_lines;

pub(super) fn refusal(rows: &Rows, choices: &[RoleChoice]) -> NoRows {
    let text = rows.text;
    let first_line = || first_lines(text).take(1).map(|line| line.text).collect();
    let Some(sample) = rows.first_table() else {
        let notes = vec!["No row has two numbers".into()];
        return NoRows { headings: first_line(), notes, advice: None };
    };
    let line = above::likeliest_headings(&sample);
    let cells = line.as_ref().map(|line| sample.complete(&line.headings()));
    let columns = Columns::new(cells.unwrap_or_default(), &[], choices);
    let headings = match line {
        Some(line) if line.delimiter == Delimiter::Spaces => [line.text].into_iter().collect(),
        Some(line) => line.cells,
        None => first_line(),
    };
    NoRows { headings, notes: columns.notes(), advice: advise(&sample, &columns.cells) }
}

/// Names the likeliest coordinates by their headings or, where those do not tell them apart, by
/// number. Either is tried on the table's first rows. `headings` may be empty.
fn advise(sample: &Sample, headings: &StringRecord) -> Option<Vec<RoleChoice>> {
    let mut by_heading = Vec::new();
    let mut by_number = Vec::new();
    let mut indices = Vec::new();
    for (role, index) in likeliest_position(sample, headings) {
        by_heading.push(RoleChoice::new(role, headings.get(index).unwrap_or_default()));
        by_number.push(RoleChoice::numbered(role, index));
        indices.push(index);
    }
    let start = &sample.text[..sample.rows.last()?.end()];
    let rows = Rows::find(start);
    [by_heading, by_number].into_iter().find(|advice| {
        let Some(header) = Header::find(&rows, advice) else { return false };
        let is_as_meant = Vec::from_iter(header.columns.position()).starts_with(&indices);
        is_as_meant && reading::read(start, header, |_| {}).is_ok()
    })
}

/// Each coordinate's column: the one that is headed so, or else the next with values and no role.
fn likeliest_position(sample: &Sample, headings: &StringRecord) -> Vec<(Role, usize)> {
    if let Some(family) = stems::families(headings, sample).into_iter().next() {
        return AXES.into_iter().zip(family).collect();
    }
    let known = Columns::new(headings.clone(), &[], &[]);
    let is_free =
        |&index: &usize| headings.get(index) != Some("") && known.used().all(|used| used != index);
    let free = (0..sample.width()).filter(is_free);
    let angles = Vec::from_iter(free.clone().filter(|&index| sample.kind(index) == Kind::Angle));
    let numbers = Vec::from_iter(free.filter(|&index| sample.kind(index).is_number()));

    // Ids and counts come before the coordinates, and are whole.
    let whole = numbers.iter().take_while(|&&index| sample.kind(index) == Kind::Whole).count();
    let numbers = if numbers.len() - whole >= 2 { &numbers[whole..] } else { &numbers };
    // Alone, an angle is a time of day.
    let is_sky = angles.len() >= 2 || known.has(Role::Ra) || known.has(Role::Dec);
    let roles = if is_sky { &[Role::Ra, Role::Dec][..] } else { &AXES };
    let mut values = angles.iter().filter(|_| is_sky).chain(numbers).copied();
    let mut column_of = |role| known.index(role).or_else(|| values.next());
    roles.iter().map_while(|&role| Some((role, column_of(role)?))).collect()
}
