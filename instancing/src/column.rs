//! The values of one attribute, and which of them changed.

use alloc::{collections::TryReserveError, vec::Vec};
use core::ops::Range;

use bytemuck::Zeroable;

use crate::{AttributeInfo, Changes, attribute::Line, plan::Choice};

/// The bytes of a vector register.
const COMPARED_AT_ONCE: usize = 16;

#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) info: AttributeInfo,
    pub(crate) dirty: Changes,
    /// How the last plan chose to send it.
    pub(crate) choice: Choice,
    lines: Vec<Line>,
}

impl Column {
    pub(crate) fn new(info: AttributeInfo) -> Self {
        Self { info, dirty: Changes::default(), choice: Choice::Nothing, lines: Vec::new() }
    }

    /// Takes the memory for the values of this many slots.
    pub(crate) fn allocate(&mut self, capacity: u32) -> Result<(), TryReserveError> {
        self.lines.try_reserve_exact(self.lines_for(capacity) - self.lines.len())
    }

    /// Fills a slot, which may be the one after the last. No mirror has that one yet, so the slot
    /// is dirty whatever its value.
    #[inline]
    pub(crate) fn put(&mut self, slot: u32, value: &[u8]) {
        self.lines.resize(self.lines_for(slot + 1).max(self.lines.len()), Line::zeroed());
        self.write(slot, value);
        self.dirty.mark(slot);
    }

    /// The elements of `slots` slots, padded to a whole block.
    pub(crate) fn bytes(&self, slots: u32) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.info.buffer_size(slots) as usize]
    }

    /// The elements of a run of slots, all of which count as changed from now on.
    pub(crate) fn edit(&mut self, slots: Range<u32>) -> &mut [u8] {
        let bytes = slots.start as usize * self.info.size()..slots.end as usize * self.info.size();
        self.dirty.mark_range(slots);
        &mut bytemuck::cast_slice_mut(&mut self.lines)[bytes]
    }

    #[inline]
    pub(crate) fn element(&self, slot: u32, size: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[slot as usize * size..][..size]
    }

    /// Sets a slot that exists, and marks it if that changes a bit.
    #[inline(always)]
    pub(crate) fn write(&mut self, slot: u32, value: &[u8]) {
        let start = slot as usize * value.len();
        let held = &mut bytemuck::cast_slice_mut(&mut self.lines)[start..start + value.len()];
        // A setter mostly waits for memory, and a processor overlaps the waits of several only if each
        // is short. So this stops at the first difference, and starts from the end, where a matrix has
        // its translation.
        let mut pieces = held.chunks(COMPARED_AT_ONCE).zip(value.chunks(COMPARED_AT_ONCE)).rev();
        if !pieces.all(|(held, value)| held == value) {
            held.copy_from_slice(value);
            self.dirty.mark(slot);
        }
    }

    #[inline]
    fn lines_for(&self, slots: u32) -> usize {
        // On a 32-bit target the count may not fit. The allocator then refuses `usize::MAX`.
        let lines = self.info.buffer_size(slots).div_ceil(size_of::<Line>() as u64);
        usize::try_from(lines).unwrap_or(usize::MAX)
    }
}
