//! Finds coordinates among unknown headings: those that differ only in a character that counts, as
//! `UMAP_1` and `UMAP_2` do, or `pos_x`, `pos_y` and `pos_z`.

use std::collections::HashMap;

use csv::StringRecord;

use super::sample::Sample;

/// Longer headings are sentences, and would be slow to compare.
const MAX_HEADING_BYTES: usize = 100;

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
