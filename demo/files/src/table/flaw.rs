//! What can be wrong with a row, and the notes that count such rows.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(super) enum Flaw {
    /// The position, or the role that would give a distance.
    #[error("no {0}")]
    Missing(&'static str),
    #[error("{0} ≤ 0")]
    NotPositive(&'static str),
    #[error("a position that is not a number")]
    NotANumber,
    #[error("a position out of range")]
    OutOfRange,
    #[error("an RA in h:m:s under a heading that says degrees or radians")]
    UnitConflict,
    #[error("more cells than headings (is a comma unquoted?)")]
    ExtraCells,
    #[error("more or fewer words than columns (is a name unquoted, or a cell empty?)")]
    WordCount,
    #[error("a comment mark")]
    Comment,
    #[error("totals")]
    Totals,
    #[error("an unreadable magnitude, radius or colour")]
    Detail,
    #[error("a longer or shorter tail, which is not used")]
    Tail,
}

impl Flaw {
    pub(super) const NO_POSITION: Self = Self::Missing("position");

    /// As `cell` shows it.
    pub(super) fn at(self, cell: &str) -> Flawed<'_> {
        Flawed { flaw: self, cell }
    }

    fn keeps_point(self) -> bool {
        matches!(self, Self::Detail | Self::Tail)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Flawed<'a> {
    pub(super) flaw: Flaw,
    /// Empty if no one cell shows the flaw.
    pub(super) cell: &'a str,
}

impl From<Flaw> for Flawed<'_> {
    fn from(flaw: Flaw) -> Self {
        flaw.at("")
    }
}

/// The rows that share a flaw.
struct Tally {
    rows: usize,
    first_line: usize,
    first_cell: String,
}

#[derive(Default)]
pub(super) struct Flaws(BTreeMap<Flaw, Tally>);

impl Flaws {
    /// `line` is asked only for the first row of a flaw, since it counts from the top of the file.
    pub(super) fn add(&mut self, Flawed { flaw, cell }: Flawed, line: impl FnOnce() -> usize) {
        let first = || Tally { rows: 0, first_line: line(), first_cell: format!("{cell:.40}") };
        self.0.entry(flaw).or_insert_with(first).rows += 1;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(flaw, Tally { rows, first_line, first_cell })| {
            let verb = if flaw.keeps_point() { "Kept" } else { "Skipped" };
            let plural = if *rows == 1 { "" } else { "s" };
            let cell =
                if first_cell.is_empty() { String::new() } else { format!(": {first_cell:?}") };
            format!("{verb} {rows} row{plural} with {flaw}, first on line {first_line}{cell}")
        })
    }
}
