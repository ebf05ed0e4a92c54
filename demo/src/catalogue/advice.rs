//! The `--column` arguments that would read a refused file. They are tried on its first rows before
//! they are offered.

use std::collections::BTreeSet;

use csv::StringRecord;

use super::cell::Kind;
use super::columns::Columns;
use super::error::NoRows;
use super::header::Header;
use super::reading::Reading;
use super::role::{AXES, DISTANCES, Role, RoleChoice};
use super::sample::Sample;
use super::stems;
use super::table::Table;
use super::text::first_lines;

/// The refusal of a file in which no position was found.
pub(super) fn without_header(text: &str, choices: &[RoleChoice]) -> NoRows {
    let first_line = || first_lines(text).take(1).map(|line| line.text).collect();
    let Some(table) = Table::find(text) else {
        let notes = vec!["No row has two numbers".into()];
        return NoRows { headings: first_line(), notes, advice: None };
    };
    let headings = likeliest_headings(&table);
    let advice = name_position(&table, headings.as_ref().unwrap_or(&StringRecord::new()));
    let headings = headings.unwrap_or_else(first_line);
    NoRows { notes: Columns::new(headings.clone(), &[], choices).notes(), headings, advice }
}

/// For rows that do not line up with their headings.
pub(super) fn number_position(text: &str) -> Option<Vec<RoleChoice>> {
    name_position(&Table::find(text)?, &StringRecord::new())
}

/// For columns of distances that hold none.
pub(super) fn drop_distances(text: &str, header: &Header) -> Option<Vec<RoleChoice>> {
    let mut roles = Vec::from_iter(DISTANCES.into_iter().filter(|&role| header.columns.has(role)));
    if header.columns.has(Role::Redshift) {
        roles.push(Role::Z);
    }
    let advice = Vec::from_iter(roles.into_iter().map(|role| RoleChoice::new(role, "")));
    let sample = Sample::new(text, header.end, header.delimiter);
    position_with(text, &sample, &advice).map(|_| advice)
}

/// A row of units repeats itself more than the headings above it do. Of equals, the nearest wins.
fn likeliest_headings(table: &Table) -> Option<StringRecord> {
    let variety = |cells: &StringRecord| BTreeSet::from_iter(cells).len();
    let farthest_first = table.headings().into_iter().rev();
    let likeliest = farthest_first.max_by_key(|line| (!line.is_comment, variety(&line.cells)));
    likeliest.map(|line| line.cells)
}

/// Names the likeliest coordinates by their headings or, where those do not tell them apart, by
/// number. `headings` may be empty.
fn name_position(table: &Table, headings: &StringRecord) -> Option<Vec<RoleChoice>> {
    let mut by_heading = Vec::new();
    let mut by_number = Vec::new();
    let mut indices = Vec::new();
    for (role, index) in likeliest_position(table, headings) {
        by_heading.push(RoleChoice::new(role, headings.get(index).unwrap_or_default()));
        by_number.push(RoleChoice::numbered(role, index));
        indices.push(index);
    }
    [by_heading, by_number].into_iter().find(|advice| {
        let taken = position_with(table.text, &table.sample, advice);
        taken.is_some_and(|taken| taken.starts_with(&indices))
    })
}

/// Each coordinate's column: the one that is headed so, or else the next with values and no role.
fn likeliest_position(table: &Table, headings: &StringRecord) -> Vec<(Role, usize)> {
    let sample = &table.sample;
    if let Some(family) = stems::families(headings, sample).into_iter().next() {
        return AXES.into_iter().zip(family).collect();
    }
    let known = Columns::new(headings.clone(), &[], &[]);
    let mut free = Vec::from_iter(0..table.first_row().cells.len());
    free.retain(|&index| sample.kind(index).is_value() && known.used().all(|used| used != index));

    // Ids and counts come before the coordinates, and are whole.
    let whole = free.iter().take_while(|&&index| sample.kind(index) == Kind::Whole).count();
    if free.len() - whole >= 2 {
        free.drain(..whole);
    } else if headings.get(0) == Some("") || (free.len() > AXES.len() && sample.has_row_labels()) {
        free.retain(|&index| index != 0);
    }

    let is_angle = |index: &usize| sample.kind(*index) == Kind::Angle;
    let has_angles = free.iter().copied().filter(is_angle).count() >= 2;
    let is_sky = has_angles || known.has(Role::Ra) || known.has(Role::Dec);
    if has_angles {
        free.retain(is_angle);
    } else if !is_sky {
        // Alone, it is a time of day.
        free.retain(|index| !is_angle(index));
    }

    let roles = if is_sky { &[Role::Ra, Role::Dec][..] } else { &AXES };
    let mut free = free.into_iter();
    let mut column_of = |role| known.index(role).or_else(|| free.next());
    roles.iter().map_while(|&role| Some((role, column_of(role)?))).collect()
}

/// The columns that make the position with `choices`, if they give a point by the end of `sample`.
fn position_with(text: &str, sample: &Sample, choices: &[RoleChoice]) -> Option<Vec<usize>> {
    let text = &text[..sample.rows.last()?.end()];
    let reading = Reading::run(text, Header::find(text, choices)?, |_| {}).ok()?;
    reading.has_points().then(|| reading.header.columns.position().collect())
}
