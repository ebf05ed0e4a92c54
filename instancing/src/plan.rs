//! Upload plans: which bytes of an array to send, and how.
//!
//! Graphics APIs copy whole 4-byte words, so a plan moves *blocks*: the fewest elements (1, 2 or
//! 4) that fill whole words. A block is sent if any of its elements changed.
//!
//! Planning scans the marks, and stores no list. It joins them into runs, bridging each hole that is
//! cheaper to send than a further write, and so finds the cheapest set of ranges. It also counts the
//! blocks that a scatter would send. [`Costs`] chooses between the two, and the plan's iterator scans
//! the marks again while it is carried out.
//!
//! Every plan covers every mark, and whatever else it sends is the array's present contents. So
//! the choice affects only the time that an upload takes, never its result.

use core::{iter::FusedIterator, ops::Range};

use crate::costs::{INDEX_SIZE, Ways};
use crate::{Changes, Costs, Counters, changes::Cursor};

/// A write of the packet, and a dispatch.
const CALLS_OF_SCATTER: usize = 2;
/// Some APIs replace a whole buffer without waiting for its readers. So a single range that leaves
/// out at most one part in this many of the array is widened to all of it.
const NEARLY_WHOLE: u64 = 32;

/// How to upload one array. Every offset and length is a multiple of 4 bytes, whatever the
/// size of an element.
#[derive(Clone, Debug)]
pub enum Plan<'a> {
    /// The mirror is up to date.
    Nothing,
    /// Write each of these byte ranges at its own offset.
    Ranges(Ranges<'a>),
    /// Send these blocks packed together with their indices, and let the GPU put them in place.
    Scatter(Scatter<'a>),
    /// Write the whole array.
    Whole,
}

impl Plan<'_> {
    /// The work that this plan asks for, in an array of `len` elements: one call for each range or
    /// for the whole, and two for a scatter, which are its write and its dispatch.
    pub fn counters(&self, element_size: usize, len: u32) -> Counters {
        let sending = |calls: usize, value_bytes: u64| Counters {
            attribute_uploads_skipped: 0,
            attribute_uploads_made: 1,
            // The padding of the last block is no element.
            elements_written: (value_bytes / element_size.max(1) as u64).min(len.into()),
            bytes_uploaded: value_bytes,
            upload_calls: calls as u64,
        };
        match self {
            Self::Nothing => Counters { attribute_uploads_skipped: 1, ..Counters::default() },
            Self::Ranges(ranges) => sending(ranges.len(), ranges.bytes as u64),
            Self::Scatter(blocks) => {
                let value_bytes = (blocks.len() * blocks.block_size()) as u64;
                let mut counters = sending(CALLS_OF_SCATTER, value_bytes);
                counters.bytes_uploaded += (blocks.len() * INDEX_SIZE) as u64;
                counters
            }
            Self::Whole => sending(1, Blocking::of(element_size).padded_size(len)),
        }
    }
}

impl Changes {
    /// Plans the cheapest upload of an array of `len` tightly packed elements. Marks at or past
    /// `len` are ignored, and the marks stay until [`clear`](Self::clear).
    ///
    /// If `element_size` is not a multiple of 4, the array and its mirror must be padded with
    /// elements until their size is.
    pub fn plan(&self, element_size: usize, len: u32, costs: &Costs) -> Plan<'_> {
        Choice::cheapest(self, element_size, len, costs).plan(self, element_size, len)
    }
}

/// A plan without its iterator. It borrows nothing, so it can be stored next to the marks.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Choice {
    Nothing,
    Ranges { hole: usize, calls: usize, bytes: usize },
    Scatter { blocks: usize },
    Whole,
}

impl Choice {
    pub(crate) fn cheapest(changes: &Changes, size: usize, len: u32, costs: &Costs) -> Self {
        if changes.is_empty() || size == 0 {
            return Self::Nothing;
        }
        let marks = changes.cursor(len as usize);
        let blocking = Blocking::of(size);
        // Two runs that end in one block must merge, or their ranges would overlap.
        let hole = (costs.write as usize / size).max((1 << blocking.shift) - 1);
        let mut runs = marks.clone();
        let mut calls = 0;
        let mut bytes = 0;
        while let Some(run) = runs.next_run(hole) {
            calls += 1;
            bytes += blocking.bytes_of(run).len();
        }
        // Every mark lay past the end of the array.
        if calls == 0 {
            return Self::Nothing;
        }
        // Where each element is a block, the runs have counted them already.
        let blocks = match blocking.shift {
            0 => runs.in_runs,
            _ => Scatter { marks, blocking, left: usize::MAX }.count(),
        };
        let ways = Ways { blocks, block_size: blocking.size, writes: calls, written_bytes: bytes };
        if costs.prefer_scatter(ways) {
            return Self::Scatter { blocks };
        }
        let whole = blocking.padded_size(len);
        if calls == 1 && bytes as u64 >= whole - whole / NEARLY_WHOLE {
            return Self::Whole;
        }
        Self::Ranges { hole, calls, bytes }
    }

    pub(crate) fn plan(self, changes: &Changes, size: usize, len: u32) -> Plan<'_> {
        let marks = changes.cursor(len as usize);
        let blocking = Blocking::of(size);
        match self {
            Self::Nothing => Plan::Nothing,
            Self::Ranges { hole, calls, bytes } => {
                Plan::Ranges(Ranges { marks, blocking, hole, left: calls, bytes })
            }
            Self::Scatter { blocks } => Plan::Scatter(Scatter { marks, blocking, left: blocks }),
            Self::Whole => Plan::Whole,
        }
    }
}

/// How elements of one size form blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blocking {
    /// A block has `1 << shift` elements.
    shift: u32,
    /// The bytes of a block.
    size: usize,
}

impl Blocking {
    pub(crate) const fn of(element_size: usize) -> Self {
        // An even size needs doubling once to reach a multiple of 4, and an odd one twice.
        let shift = 2u32.saturating_sub(element_size.trailing_zeros());
        Self { shift, size: element_size << shift }
    }

    /// The bytes of the blocks that hold `len` elements.
    pub(crate) const fn padded_size(self, len: u32) -> u64 {
        (len as u64).div_ceil(1 << self.shift) * self.size as u64
    }

    #[inline]
    fn bytes_of(self, elements: Range<usize>) -> Range<usize> {
        let first = elements.start >> self.shift;
        let last = (elements.end - 1) >> self.shift;
        first * self.size..(last + 1) * self.size
    }
}

/// Disjoint byte ranges of an array, in ascending order.
#[derive(Clone, Debug)]
pub struct Ranges<'a> {
    marks: Cursor<'a>,
    blocking: Blocking,
    hole: usize,
    left: usize,
    /// The sum of the ranges that are left.
    bytes: usize,
}

impl Iterator for Ranges<'_> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        self.left = self.left.checked_sub(1)?;
        let range = self.blocking.bytes_of(self.marks.next_run(self.hole)?);
        self.bytes -= range.len();
        Some(range)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Ranges<'_> {}
impl FusedIterator for Ranges<'_> {}

/// Distinct indices of the changed blocks of an array, in ascending order.
///
/// Block `i` is the [`block_size`](Self::block_size) bytes at offset `i * block_size`.
#[derive(Clone, Debug)]
pub struct Scatter<'a> {
    marks: Cursor<'a>,
    blocking: Blocking,
    left: usize,
}

impl Scatter<'_> {
    /// The bytes of a block. It is one element, so that the indices are slots, unless it takes
    /// two or four elements to reach a multiple of 4 bytes.
    pub fn block_size(&self) -> usize {
        self.blocking.size
    }
}

impl Iterator for Scatter<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        let shift = self.blocking.shift;
        let block = self.marks.next()? >> shift;
        // The block's other marks are sent with it.
        while shift > 0 && self.marks.peek().is_some_and(|mark| mark >> shift == block) {
            self.marks.next();
        }
        Some(block as u32)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Scatter<'_> {}
impl FusedIterator for Scatter<'_> {}
