//! Gives a meaning to the columns of a table that has no headings that we know.
//!
//! Its headings may share a stem. If nothing above it looks like headings, it starts with x, y and z.
//! If something does, any column might be an id, so nothing is guessed.

use super::cell::Kind;
use super::header::Header;
use super::records::{Record, width};
use super::role::{AXES, CHANNELS, Role, RoleChoice};
use super::sample::Sample;
use super::stems;
use super::table;
use super::text::{Line, line_at};

pub(super) fn header(text: &str, choices: &[RoleChoice]) -> Option<Header> {
    let sample = table::find(text)?;
    if let Some(header) = table::headings(&sample).find_map(|line| by_stem(text, &line, choices)) {
        return Some(header);
    }
    // An empty first heading leaves fewer words than columns. An empty last one may pad a title.
    let nearest = table::lines_above(&sample).find(|line| !line.is_comment());
    let is_headed = table::headings(&sample).any(|line| {
        let is_nearest = nearest.is_some_and(|nearest| nearest.start == line.start);
        is_nearest && width(&sample.complete(&line.headings())) >= sample.width()
    });
    if is_headed { None } else { headless(text, choices) }
}

fn by_stem(text: &str, line: &Record, choices: &[RoleChoice]) -> Option<Header> {
    let sample = Sample::new(text, line.end(), line.delimiter);
    // A comment may well name the later columns of a table that starts with x, y and z.
    let starts_with_x = sample.kind(0).is_number() && !sample.has_row_labels();
    if (line.is_comment() && starts_with_x) || choices.iter().any(RoleChoice::leads_position) {
        return None;
    }
    let headings = sample.complete(&line.headings());
    let mut families = stems::families(&headings, &sample).into_iter();
    let family = families.find(|family| family.len() <= AXES.len())?;
    let choice = |(axis, index)| RoleChoice::new(axis, &headings[index]);
    let taken = Vec::from_iter(AXES.into_iter().zip(family).map(choice));

    let mut header = Header::new(line.headings(), &sample, &[&taken, choices].concat());
    header.columns.form?;
    let hint = "--column ROLE=HEADING overrides";
    header.notes.push(format!("Took {}, whose headings share a stem; {hint}", list(&taken)));
    Some(header)
}

/// Takes the columns for what scanners write there, unless the words above are enough to head them.
fn headless(text: &str, choices: &[RoleChoice]) -> Option<Header> {
    let sample = table::find_bare(text)?;
    let count = sample.rows.first()?.count_numbers();
    let nearest = table::lines_above(&sample).find(is_worded);
    if nearest.is_some_and(|line| words(&line).count() >= count) {
        return None;
    }
    let mut usual = in_a_row(&AXES[..count.min(AXES.len())], 0);
    // A .pts file has an intensity between the position and the colour.
    if matches!(count, 6 | 7) && !sample.is_ragged() {
        usual.extend(in_a_row(&CHANNELS, count - CHANNELS.len()));
    }
    let mut header = Header::numbered(&sample, &[&usual, choices].concat())?;
    if choices.is_empty() {
        let line = line_at(text, header.end);
        let taken = list(&usual);
        let hint = "--column ROLE=NUMBER overrides";
        header.notes.push(format!("No headings, so took {taken} from line {line} on; {hint}"));
    }
    Some(header)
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

/// Such as `x=1 y=2`.
fn list(choices: &[RoleChoice]) -> String {
    Vec::from_iter(choices.iter().map(RoleChoice::to_string)).join(" ")
}
