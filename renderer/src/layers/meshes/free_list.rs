//! Hands out ranges of a buffer, and takes them back.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Debug)]
pub(super) struct FreeList {
    /// The end of each free range, by its start. No two touch.
    free: BTreeMap<u32, u32>,
    taken: u32,
}

impl FreeList {
    pub(super) fn new(capacity: u32) -> Self {
        Self { free: [(0, capacity)].into(), taken: 0 }
    }

    /// How many elements are handed out.
    pub(super) fn taken(&self) -> u32 {
        self.taken
    }

    /// The lowest free range of this length.
    pub(super) fn find(&self, len: u32) -> Option<Range<u32>> {
        let (&start, _) = self.free.iter().find(|&(start, end)| end - start >= len)?;
        Some(start..start + len)
    }

    /// Hands out what [`find`](Self::find) has just given.
    pub(super) fn take(&mut self, range: Range<u32>) {
        let end = self.free.remove(&range.start).expect("a found range starts a free one");
        if range.end < end {
            self.free.insert(range.end, end);
        }
        self.taken += range.end - range.start;
    }

    /// Frees a range that was taken, and joins it to its free neighbours.
    pub(super) fn give_back(&mut self, range: Range<u32>) {
        let before = self.free.range(..range.end).next_back();
        debug_assert!(before.is_none_or(|(_, &end)| end <= range.start), "it is freed only once");
        let start = match before {
            Some((&start, &end)) if end == range.start => start,
            _ => range.start,
        };
        let end = self.free.remove(&range.end).unwrap_or(range.end);
        self.free.insert(start, end);
        self.taken -= range.end - range.start;
    }
}
