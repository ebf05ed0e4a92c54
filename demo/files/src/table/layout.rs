//! Decides where a table starts and what its columns are. The first of these that applies is taken:
//!
//! 1. The columns that the command line gives by number.
//! 2. The line above the rows that names a position best, as [`Rank`] orders them.
//! 3. With no headings, the columns in order, as scanners write them: x, y, z and perhaps a colour.
//!
//! Under headings that name no position, any column might be an id. So such a table is refused.

use std::cmp::Reverse;

use super::candidate::{Candidate, Claim};
use super::columns::Columns;
use super::header::Header;
use super::preamble::{self, Preamble, commonest_delimiter};
use super::records::{Delimiter, Record, variety, width};
use super::role::{AXES, CHANNELS, Role, RoleChoice};
use super::sample::Sample;
use super::stems::Family;
use super::text::{first_lines, line_at};
use crate::error::NoRows;

/// Numbers in a row that ends with a colour. A .pts file has an intensity before the colour.
const COUNTS_WITH_COLOR: [usize; 2] = [6, 7];

/// Compared field by field. Of equal lines, the first table's wins, and there the nearest to the rows.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    fits: bool,
    is_split_as_rows: bool,
    claim: Claim,
    is_no_comment: bool,
}

pub(super) fn find(text: &str, choices: &[RoleChoice]) -> Result<Header, NoRows> {
    let rows = preamble::rows(text, choices);
    let preambles = preamble::preambles(text, &rows);
    let first_coordinate = choices.iter().find(|choice| choice.leads_position());
    let header = if first_coordinate.is_some_and(RoleChoice::is_numbered) {
        let delimiter = commonest_delimiter(rows.iter());
        let first = rows.iter().find(|row| row.delimiter == delimiter);
        let sample = first.map(|row| Sample::new(text, row.start, delimiter));
        sample.and_then(|sample| Header::numbered(&sample, choices.into()))
    } else {
        by_headings(text, &preambles, choices)
            .or_else(|| in_order(text, &rows, &preambles, choices))
    };
    header.ok_or_else(|| refusal(text, &preambles, rows.is_empty(), choices))
}

fn by_headings(text: &str, preambles: &[Preamble], choices: &[RoleChoice]) -> Option<Header> {
    let mut best: Option<(Rank, Header)> = None;
    for preamble in preambles {
        if preamble.is_amid_rows && best.as_ref().is_some_and(|(rank, _)| rank.claim > Claim::Stem)
        {
            break;
        }
        let candidates = Candidate::all(text, preamble);
        // Units repeat themselves, and headings do not.
        let is_plain = |line: &Candidate| variety(&line.headings) + 1 >= line.headings.len();
        let nearest = candidates.iter().position(|c| c.fits && !c.is_comment && is_plain(c));
        for (at, line) in candidates.iter().enumerate() {
            let Some((claim, header)) = line.header(choices) else { continue };
            let is_remark = preamble.is_amid_rows && (line.is_comment || claim == Claim::Stem);
            let nearer =
                nearest.filter(|&nearest| nearest < at).map(|nearest| &candidates[nearest]);
            let rank = Rank {
                fits: line.fits,
                is_split_as_rows: line.is_split_as_rows(),
                claim,
                is_no_comment: !line.is_comment,
            };
            let is_best = best.as_ref().is_none_or(|(best, _)| rank > *best);
            if is_best && !is_remark && !nearer.is_some_and(|n| contradicts(n, line, &header)) {
                best = Some((rank, header));
            }
        }
    }
    best.map(|(_, header)| header)
}

/// Whether headings that fit, and are nearer to the rows, show that `line` is only a remark. Otherwise
/// it may give other names to the same columns.
fn contradicts(nearer: &Candidate, line: &Candidate, header: &Header) -> bool {
    let has_labels = nearer.complete().get(0) == Some("") && nearer.sample.has_row_labels();
    let takes_labels = has_labels && header.columns.position().any(|index| index == 0);
    !line.fits || !line.is_split_as_rows() || (line.is_comment && takes_labels)
}

fn in_order(
    text: &str,
    rows: &[Record],
    preambles: &[Preamble],
    choices: &[RoleChoice],
) -> Option<Header> {
    let positions = rows.iter().filter(|row| starts_with_position(row));
    let delimiter = commonest_delimiter(positions.clone());
    let first = positions.clone().find(|row| row.delimiter == delimiter)?;
    // Scanners mix tabs with spaces.
    let delimiter = if delimiter == Delimiter::Tab { Delimiter::Spaces } else { delimiter };
    let sample = Sample::new(text, first.start, delimiter);
    let count = sample.rows.first()?.count_numbers();
    let above = preambles.iter().rfind(|preamble| preamble.lines[0].start < first.start);
    if positions.count() * 2 < rows.len()
        || above.is_some_and(|above| has_headings(text, above, count))
    {
        return None;
    }
    let mut usual = in_a_row(&AXES[..count.min(AXES.len())], 0);
    if COUNTS_WITH_COLOR.contains(&count) && !sample.is_ragged() {
        usual.extend(in_a_row(&CHANNELS, count - CHANNELS.len()));
    }
    let mut header = Header::numbered(&sample, [&usual, choices].concat())?;
    if choices.is_empty() {
        let line = line_at(text, header.end);
        let taken = RoleChoice::list(&usual);
        let hint = "--column ROLE=NUMBER overrides";
        header.notes.push(format!("No headings, so took {taken} from line {line} on; {hint}"));
    }
    Some(header)
}

/// Whether it begins with three numbers, or with the only two that it has.
fn starts_with_position(row: &Record) -> bool {
    let leading = row.kinds().take_while(|kind| kind.is_number()).count();
    leading >= 2 && leading >= row.count_numbers().min(AXES.len())
}

/// Whether the nearest line that is no comment has a word for each of a row's `numbers`.
fn has_headings(text: &str, preamble: &Preamble, numbers: usize) -> bool {
    let candidates = Candidate::all(text, preamble);
    let Some(line) = candidates.iter().find(|line| !line.is_comment) else { return false };
    if line.is_legend {
        // It may be numbered remarks, unless it covers all columns or the first looks like an id.
        return variety(&line.headings) >= numbers || line.sample.has_row_numbers();
    }
    let words = line.headings.iter().flat_map(str::split_whitespace).count();
    // Empty cells at the end may only pad a title.
    let heads_all = line.fits && line.is_split_as_rows() && width(&line.complete()) >= numbers;
    words >= numbers || heads_all
}

/// Gives these roles the columns from index `first` on.
fn in_a_row(roles: &[Role], first: usize) -> Vec<RoleChoice> {
    roles.iter().zip(first..).map(|(&role, index)| RoleChoice::numbered(role, index)).collect()
}

/// Lists the line that is likeliest to be the headings.
fn refusal(
    text: &str,
    preambles: &[Preamble],
    has_no_rows: bool,
    choices: &[RoleChoice],
) -> NoRows {
    let has_top = preambles.iter().any(|preamble| !preamble.is_amid_rows);
    let above_tables = preambles.iter().filter(|preamble| !(has_top && preamble.is_amid_rows));
    let lines = above_tables.flat_map(|preamble| Candidate::all(text, preamble));
    let likeliest = lines.min_by_key(|c| Reverse((c.fits, !c.is_comment, variety(&c.headings))));
    let mut refusal = NoRows::default();
    if let Some(line) = likeliest {
        let headings = line.complete();
        let families = Family::all(&headings, line.sample);
        let sure = families.iter().filter(|_| line.fits).find(|family| family.names_axes());
        refusal.arguments.extend(sure.into_iter().flat_map(Family::choices).map(|c| c.argument()));
        refusal.headings.extend(headings.iter().map(String::from));
        refusal.notes = Columns::new(headings, &[], choices).notes();
    } else {
        refusal.headings.extend(first_lines(text).take(1).map(|line| line.text.into()));
    }
    if has_no_rows {
        refusal.notes.push("No row has two numbers".into());
    }
    refusal
}
