//! One upload of all the columns of a set of instances.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::{AttributeInfo, Costs, Counters, Plan, column::Column, plan::Choice};

/// Shared by all `Instances`, so that a mirror cannot take one for another.
static LAST_REVISION: AtomicUsize = AtomicUsize::new(0);

/// The state of uploads that is not in the columns' marks.
#[derive(Debug, Default)]
pub(crate) struct Backlog {
    pub(crate) everything: bool,
    pub(crate) revision: u64,
    choices: Vec<Choice>,
}

/// The plans of one upload, one for each column.
///
/// Carry them out, then call [`finish`](Self::finish). If they are dropped instead, the changes
/// stay dirty and the next plans cover them again.
#[derive(Debug)]
#[must_use = "changes stay dirty until the plans are finished"]
pub struct Plans<'a> {
    columns: &'a mut [Column],
    backlog: &'a mut Backlog,
    slots: u32,
}

impl Backlog {
    pub(crate) fn plan<'a>(
        &'a mut self,
        columns: &'a mut [Column],
        slots: u32,
        costs: &Costs,
    ) -> Plans<'a> {
        self.choices.clear();
        self.choices.extend(columns.iter().map(|column| match self.everything {
            true => Choice::Whole,
            false => Choice::cheapest(&column.dirty, column.info.size(), slots, costs),
        }));
        Plans { columns, backlog: self, slots }
    }
}

impl Plans<'_> {
    /// The plan of every column, in the order of declaration.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ColumnPlan<'_>> + Clone {
        let choices = self.columns.iter().zip(&self.backlog.choices);
        choices.map(|(column, choice)| ColumnPlan {
            attribute: column.info,
            bytes: column.bytes(self.slots),
            plan: choice.plan(&column.dirty, column.info.size(), self.slots),
        })
    }

    /// Marks everything as uploaded, and returns the sum of each plan's
    /// [`counters`](Plan::counters).
    pub fn finish(self) -> Counters {
        let mut counters = Counters::default();
        for column in self.iter() {
            counters += column.plan.counters(column.attribute.size(), self.slots);
        }
        if self.columns.iter().any(|column| !column.dirty.is_empty()) {
            self.backlog.revision = LAST_REVISION.fetch_add(1, Ordering::Relaxed) as u64 + 1;
        }
        for column in self.columns {
            column.dirty.clear();
        }
        self.backlog.everything = false;
        counters
    }
}

/// One column, and how to bring its mirror up to date.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnPlan<'a> {
    /// Which attribute this is.
    pub attribute: AttributeInfo,
    /// The whole column, padded to a multiple of 4 bytes: what the mirror must start with
    /// afterwards.
    pub bytes: &'a [u8],
    /// Which of those bytes to send.
    pub plan: Plan<'a>,
}
