//! Upload plans: which bytes of each column to send, and how.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};
use core::{iter::FusedIterator, ops::Range};

use crate::{AttributeInfo, Costs, Counters, bits::Cursor, column::Column};

/// Shared by all `Instances`, so that a mirror cannot take one for another.
static LAST_REVISION: AtomicUsize = AtomicUsize::new(0);

/// The state of uploads that is not in the columns' dirty bits.
#[derive(Debug, Default)]
pub(crate) struct Backlog {
    pub(crate) everything: bool,
    pub(crate) revision: u64,
    choices: Vec<Choice>,
}

#[derive(Clone, Copy, Debug)]
enum Choice {
    Nothing,
    Ranges { hole: usize, calls: usize, bytes: usize },
    Scatter { blocks: usize },
    Whole,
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

impl<'a> Plans<'a> {
    pub(crate) fn new(
        columns: &'a mut [Column],
        backlog: &'a mut Backlog,
        slots: u32,
        costs: &Costs,
    ) -> Self {
        backlog.choices.clear();
        backlog.choices.extend(columns.iter().map(|column| {
            if backlog.everything { Choice::Whole } else { choose(column, slots, costs) }
        }));
        Self { columns, backlog, slots }
    }

    /// The plan of every column, in the order of declaration.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ColumnPlan<'_>> + Clone {
        let choices = self.columns.iter().zip(&self.backlog.choices);
        choices.map(|(column, &choice)| ColumnPlan {
            attribute: column.info,
            bytes: column.bytes(self.slots),
            plan: match choice {
                Choice::Nothing => Plan::Nothing,
                Choice::Ranges { hole, calls, .. } => {
                    Plan::Ranges(Ranges { runs: Runs::new(column, hole), left: calls })
                }
                Choice::Scatter { blocks } => {
                    Plan::Scatter(Scatter { blocks: Blocks::new(column), left: blocks })
                }
                Choice::Whole => Plan::Whole,
            },
        })
    }

    /// Marks everything as uploaded, and counts the work that the plans asked for: one call for
    /// each range or whole column, and two for a scatter: its write and its dispatch.
    pub fn finish(self) -> Counters {
        if self.columns.iter().any(|column| !column.dirty.is_empty()) {
            self.backlog.revision = LAST_REVISION.fetch_add(1, Ordering::Relaxed) as u64 + 1;
        }
        let mut counters = Counters::default();
        for (column, &choice) in self.columns.iter_mut().zip(&self.backlog.choices) {
            let (calls, values, indices) = match choice {
                Choice::Nothing => {
                    counters.attribute_uploads_skipped += 1;
                    continue;
                }
                Choice::Ranges { calls, bytes, .. } => (calls, bytes, 0),
                Choice::Scatter { blocks } => (2, blocks * column.info.block_size(), blocks * 4),
                Choice::Whole => (1, column.bytes(self.slots).len(), 0),
            };
            counters.attribute_uploads_made += 1;
            counters.elements_written +=
                (values / column.info.size()).min(self.slots as usize) as u64;
            counters.bytes_uploaded += (values + indices) as u64;
            counters.upload_calls += calls as u64;
            column.dirty.clear();
        }
        self.backlog.everything = false;
        counters
    }
}

fn choose(column: &Column, slots: u32, costs: &Costs) -> Choice {
    if column.dirty.is_empty() {
        return Choice::Nothing;
    }
    let hole = costs.write as usize / column.info.size();
    let (calls, bytes) =
        Runs::new(column, hole).fold((0, 0), |(calls, bytes), run| (calls + 1, bytes + run.len()));
    let blocks = match column.info.block_shift() {
        0 => column.dirty.len(),
        _ => Blocks::new(column).count(),
    };
    if costs.prefer_scatter(blocks, column.info.block_size(), calls, bytes) {
        return Choice::Scatter { blocks };
    }
    // Some APIs replace a whole buffer without waiting for its readers, which is worth a sliver.
    let whole = column.bytes(slots).len();
    if calls == 1 && bytes >= whole - whole / 32 {
        return Choice::Whole;
    }
    Choice::Ranges { hole, calls, bytes }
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

/// How to upload one column. Every offset and length is a multiple of 4 bytes, whatever the
/// size of an element.
#[derive(Clone, Debug)]
pub enum Plan<'a> {
    /// The mirror is up to date.
    Nothing,
    /// Write each of these byte ranges at its own offset.
    Ranges(Ranges<'a>),
    /// Send these blocks packed together with their indices, and let the GPU put them in place.
    Scatter(Scatter<'a>),
    /// Write the whole column.
    Whole,
}

/// Disjoint byte ranges of a column, in ascending order.
#[derive(Clone, Debug)]
pub struct Ranges<'a> {
    runs: Runs<'a>,
    left: usize,
}

impl Iterator for Ranges<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        self.left = self.left.checked_sub(1)?;
        self.runs.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Ranges<'_> {}
impl FusedIterator for Ranges<'_> {}

/// Distinct indices of the changed blocks of a column, in ascending order.
///
/// Block `i` is the [`block_size`](Self::block_size) bytes at offset `i * block_size`.
#[derive(Clone, Debug)]
pub struct Scatter<'a> {
    blocks: Blocks<'a>,
    left: usize,
}

impl Scatter<'_> {
    /// The bytes of a block. It is one element, so that the indices are slots, unless it takes
    /// two or four elements to reach a multiple of 4 bytes.
    pub fn block_size(&self) -> usize {
        self.blocks.info.block_size()
    }
}

impl Iterator for Scatter<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        self.blocks.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Scatter<'_> {}
impl FusedIterator for Scatter<'_> {}

/// Runs of dirty slots, as byte ranges of whole blocks.
#[derive(Clone, Debug)]
struct Runs<'a> {
    dirty: Cursor<'a>,
    info: AttributeInfo,
    hole: usize,
}

impl<'a> Runs<'a> {
    fn new(column: &'a Column, hole: usize) -> Self {
        // Two runs that end in one block must merge, or their ranges would overlap.
        let hole = hole.max((1 << column.info.block_shift()) - 1);
        Self { dirty: column.dirty.iter(), info: column.info, hole }
    }
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        let run = self.dirty.next_run(self.hole)?;
        let (shift, size) = (self.info.block_shift(), self.info.block_size());
        Some((run.start >> shift) * size..(((run.end - 1) >> shift) + 1) * size)
    }
}

/// The blocks that hold a dirty slot.
#[derive(Clone, Debug)]
struct Blocks<'a> {
    dirty: Cursor<'a>,
    info: AttributeInfo,
}

impl<'a> Blocks<'a> {
    fn new(column: &'a Column) -> Self {
        Self { dirty: column.dirty.iter(), info: column.info }
    }
}

impl Iterator for Blocks<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let shift = self.info.block_shift();
        let block = self.dirty.next()? >> shift;
        while shift > 0 && self.dirty.peek().is_some_and(|slot| slot >> shift == block) {
            self.dirty.next();
        }
        Some(block as u32)
    }
}
