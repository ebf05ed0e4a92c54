//! Picks the line that heads the rows.
//!
//! Any line that names a position is a candidate, whatever its delimiter. All are put to the same
//! test, and of those that pass, the one with the highest `Rank` is taken.

use super::above;
use super::candidate::{Candidate, Claim};
use super::columns::Columns;
use super::header::Header;
use super::records::Record;
use super::role::RoleChoice;
use super::rows::{Rows, is_row};
use super::text::first_lines;

/// How many lines with known headings are tried. Each costs a sample of the rows below it.
const MAX_KNOWN_LINES: usize = 200;
/// Comments stop being tried sooner, so that many of them do not crowd out the headings below.
const MAX_KNOWN_COMMENTS: usize = 100;

/// Compared field by field.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    has_rows: bool,
    /// Such as `x,y` above rows with commas, which no title in words outranks.
    is_sure_list: bool,
    is_split_as_rows: bool,
    claim: Claim,
}

impl Rank {
    const HIGHEST: Self = Self {
        has_rows: true,
        is_sure_list: true,
        is_split_as_rows: true,
        claim: Claim::ThreeCoordinates,
    };

    fn of(candidate: &Candidate) -> Self {
        let claim = candidate.claim;
        let has_rows = !candidate.sample.rows.is_empty();
        let is_split_as_rows = candidate.is_split_as_rows();
        let is_sure_list = candidate.is_list() && is_split_as_rows && claim >= Claim::Plane;
        Self { has_rows, is_sure_list, is_split_as_rows, claim }
    }
}

pub(super) fn header(rows: &Rows, choices: &[RoleChoice]) -> Option<Header> {
    let mut search = Search { rows, choices, best: None };
    search.try_known_headings();
    if !search.has_highest_rank() {
        search.try_stems();
    }
    search.best.map(|best| best.header)
}

struct Search<'a> {
    rows: &'a Rows<'a>,
    choices: &'a [RoleChoice],
    best: Option<Candidate<'a>>,
}

impl<'a> Search<'a> {
    /// Headings that we know count wherever they stand, since a table of settings may come first.
    fn try_known_headings(&mut self) {
        let text = self.rows.text;
        let mut tried = 0;
        for line in first_lines(text).filter(|line| line.text.contains(char::is_alphabetic)) {
            let is_settled = self.has_highest_rank() && self.has_row_above(line.start);
            if is_settled || tried == MAX_KNOWN_LINES {
                return;
            }
            if line.is_comment() && tried >= MAX_KNOWN_COMMENTS {
                continue;
            }
            if let Some(record) = Record::splits(text, line).find(|record| self.is_known(record)) {
                self.try_line(&record);
                tried += 1;
            }
        }
    }

    /// A stem counts only just above the first table.
    fn try_stems(&mut self) {
        let text = self.rows.text;
        let Some(table) = self.rows.first_table() else { return };
        for line in above::lines(&table).into_iter().take(above::MAX_LINES).rev() {
            let as_rows = table.delimiter.split(text, line);
            if let Some(record) = as_rows.or_else(|| Record::splits(text, line).next())
                && !self.is_known(&record)
                && !is_row(text, &record)
            {
                self.try_line(&record);
            }
        }
    }

    fn try_line(&mut self, line: &Record<'a>) {
        if let Some(candidate) = Candidate::new(line, self.rows, self.choices)
            && self.is_outranked_by(&candidate)
            && candidate.heads_its_rows(self.rows)
        {
            self.best = Some(candidate);
        }
    }

    /// Of equal rank, the first table's line wins, and above one table the last that has no `#`.
    fn is_outranked_by(&self, later: &Candidate) -> bool {
        let Some(best) = &self.best else { return true };
        if Rank::of(later) != Rank::of(best) {
            return Rank::of(later) > Rank::of(best);
        }
        !self.has_row_above(later.line.start) && (best.is_hashed() || !later.is_hashed())
    }

    fn is_known(&self, line: &Record) -> bool {
        Columns::new(line.headings(), &[], self.choices).form.is_some()
    }

    fn has_highest_rank(&self) -> bool {
        self.best.as_ref().is_some_and(|best| Rank::of(best) == Rank::HIGHEST)
    }

    /// Whether the best line so far heads a row that ends by byte `start`.
    fn has_row_above(&self, start: usize) -> bool {
        let first_row = self.best.as_ref().and_then(|best| best.sample.rows.first());
        first_row.is_some_and(|row| row.end() <= start)
    }
}
