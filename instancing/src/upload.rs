//! One upload of all the columns of a set of instances.

use core::sync::atomic::{AtomicUsize, Ordering};

use crate::{AttributeInfo, Counters, Plan, column::Column};

/// Shared by all `Instances`, so that a mirror cannot take one for another.
static LAST_REVISION: AtomicUsize = AtomicUsize::new(0);

/// The state of uploads that is not in the columns' marks.
#[derive(Debug, Default)]
pub(crate) struct Backlog {
    /// The mirror holds nothing: it is new, or was lost.
    pub(crate) is_lost: bool,
    /// The capacity rose, so a mirror that cannot copy its buffers holds nothing either.
    pub(crate) has_grown: bool,
    pub(crate) revision: u64,
}

/// The plans of one upload, one for each column.
///
/// Carry them out, then call [`finish`](Self::finish). If they are dropped instead, the changes
/// stay dirty and the next plans cover them again.
#[derive(Debug)]
#[must_use = "changes stay dirty until the plans are finished"]
pub struct Plans<'a> {
    pub(crate) columns: &'a mut [Column],
    pub(crate) backlog: &'a mut Backlog,
    pub(crate) slots: u32,
}

impl Plans<'_> {
    /// The plan of every column, in the order of declaration.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ColumnPlan<'_>> + Clone {
        self.columns.iter().map(|column| ColumnPlan {
            attribute: column.info,
            bytes: column.bytes(self.slots),
            plan: column.choice.plan(&column.dirty, column.info.size(), self.slots),
        })
    }

    /// Marks everything as uploaded, and returns the sum of each plan's
    /// [`counters`](Plan::counters).
    pub fn finish(self) -> Counters {
        let mut counters = Counters::default();
        for column in self.iter() {
            counters += column.plan.counters(column.attribute.size(), self.slots);
        }
        // Only new contents get a new revision. If filling one mirror made one, two mirrors of the same
        // instances would each find that it had missed an upload, for ever.
        if self.columns.iter().any(|column| !column.dirty.is_empty()) {
            self.backlog.revision = LAST_REVISION.fetch_add(1, Ordering::Relaxed) as u64 + 1;
        }
        self.columns.iter_mut().for_each(|column| column.dirty.clear());
        self.backlog.is_lost = false;
        self.backlog.has_grown = false;
        counters
    }
}

/// One column, and how to bring its mirror up to date.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnPlan<'a> {
    /// Which attribute this is.
    pub attribute: AttributeInfo,
    /// The whole column, padded to a multiple of 4 bytes. After the upload, the mirror's buffer must
    /// begin with these bytes.
    pub bytes: &'a [u8],
    /// Which of those bytes to send.
    pub plan: Plan<'a>,
}
