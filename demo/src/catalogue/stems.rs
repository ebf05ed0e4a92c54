//! Finds coordinates among unknown headings: those that differ only in a character that counts, as
//! `UMAP_1` and `UMAP_2` do, or `pos_x`, `pos_y` and `pos_z`.

use std::collections::HashMap;

use csv::StringRecord;

use super::header::Header;
use super::records::Record;
use super::role::{AXES, RoleChoice};
use super::sample::Sample;

/// Longer headings are sentences, and would be slow to compare.
const MAX_HEADING_BYTES: usize = 100;

/// Takes the first two or three columns that share a stem in `line` for x, y and z.
pub(super) fn header(line: &Record, sample: &Sample, choices: &[RoleChoice]) -> Option<Header> {
    // A comment may well name the later columns of a table that starts with x, y and z.
    let starts_with_x = sample.kind(0).is_number() && !sample.has_row_labels();
    if (line.is_comment() && starts_with_x) || choices.iter().any(RoleChoice::leads_position) {
        return None;
    }
    let headings = sample.complete(&line.headings());
    let family =
        families(&headings, sample).into_iter().find(|family| family.len() <= AXES.len())?;
    let choice = |(axis, index)| RoleChoice::new(axis, &headings[index]);
    let taken = Vec::from_iter(AXES.into_iter().zip(family).map(choice));

    let mut header = Header::new(line.headings(), sample, &[&taken, choices].concat());
    header.columns.form?;
    let taken = RoleChoice::list(&taken);
    let hint = "--column ROLE=HEADING overrides";
    header.notes.push(format!("Took {taken}, whose headings share a stem; {hint}"));
    Some(header)
}

/// Each set of two or more numeric columns that share a stem, in the order in which they count.
pub(super) fn families(headings: &StringRecord, sample: &Sample) -> Vec<Vec<usize>> {
    let is_candidate = |&(index, heading): &(usize, &str)| {
        heading.len() <= MAX_HEADING_BYTES && sample.kind(index).is_number()
    };
    let candidates = headings.iter().enumerate().filter(is_candidate);
    let names = Vec::from_iter(candidates.map(|(index, heading)| (spelling(heading), index)));
    let columns = HashMap::<_, _>::from_iter(names.iter().cloned());

    let mut families = Vec::new();
    for (name, _) in &names {
        for (at, first) in name.match_indices(['x', '0', '1']) {
            let before = &name[..at];
            let after = &name[at + 1..];
            let column = |counter: char| columns.get(&format!("{before}{counter}{after}")).copied();
            let is_digit = |c: char| c.is_ascii_digit();
            let counters = match first {
                "x" => "xyz",
                // The years 2020 and 2021 are no axes.
                _ if before.ends_with(is_digit) || after.starts_with(is_digit) => continue,
                "0" => "0123456789",
                _ if column('0').is_none() => "123456789",
                _ => continue,
            };
            let family = Vec::from_iter(counters.chars().map_while(column));
            if family.len() >= 2 && !families.contains(&family) {
                families.push(family);
            }
        }
    }
    families
}

/// The letters and digits alone, so that case, padding and a comment mark make no difference.
fn spelling(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
