//! The values of one attribute, and which of them changed.

use alloc::{collections::TryReserveError, vec::Vec};
use core::ops::Range;

use bytemuck::Zeroable;

use crate::{AttributeInfo, Changes, attribute::Line, changes::WORD, plan::Choice};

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

    /// Fills a slot, which may be the one after the last. The GPU's buffer has no value for such a slot
    /// yet, so the slot is marked as changed whatever its value.
    #[inline]
    pub(crate) fn put(&mut self, slot: u32, value: &[u8]) {
        self.lines.resize(self.lines_for(slot + 1).max(self.lines.len()), Line::zeroed());
        self.write(slot, value);
        self.dirty.mark(slot);
    }

    /// Fills a run of slots that starts after the last.
    pub(crate) fn append(&mut self, slots: Range<u32>, values: &[u8]) {
        self.lines.resize(self.lines_for(slots.end), Line::zeroed());
        self.edit(slots).copy_from_slice(values);
    }

    /// Call it before an upload that leaves only `slots` slots. Dropped slots that share a 4-byte block
    /// with the last one become its padding, and the GPU's copy must match there too. So if any of them
    /// changed, this marks the last slot.
    pub(crate) fn cover_padding(&mut self, slots: u32) {
        let padded = self.info.buffer_size(slots) / self.info.size() as u64;
        if (slots..padded as u32).any(|slot| self.dirty.contains(slot)) {
            self.dirty.mark(slots - 1);
        }
    }

    pub(crate) fn truncate(&mut self, slots: u32) {
        self.lines.truncate(self.lines_for(slots));
    }

    pub(crate) fn shrink_to(&mut self, capacity: u32) {
        self.lines.shrink_to(self.lines_for(capacity));
        self.dirty.shrink_to(capacity);
    }

    /// Splits the column into pieces of `len` slots, which must be a multiple of [`WORD`]. Changes that are
    /// marked through the pieces become visible only after [`Changes::summarise`].
    pub(crate) fn pieces(&mut self, len: usize) -> impl Iterator<Item = Piece<'_>> {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.lines);
        let bytes = bytes.chunks_mut(len.saturating_mul(self.info.size()));
        let marks = self.dirty.words_mut().chunks_mut(len / WORD);
        bytes.zip(marks).map(|(bytes, marks)| Piece { bytes, marks })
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
        if overwrite(bytemuck::cast_slice_mut(&mut self.lines), slot as usize, value) {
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

/// The values and the marks of some neighbouring slots, which count from 0 here.
pub(crate) struct Piece<'a> {
    bytes: &'a mut [u8],
    marks: &'a mut [u64],
}

impl Piece<'_> {
    #[inline]
    pub(crate) fn element(&self, at: usize, size: usize) -> &[u8] {
        &self.bytes[at * size..][..size]
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, at: usize, value: &[u8]) {
        if overwrite(self.bytes, at, value) {
            self.marks[at / WORD] |= 1 << (at % WORD);
        }
    }
}

/// Sets one of `elements`, and says whether that changed a bit.
#[inline(always)]
fn overwrite(elements: &mut [u8], index: usize, value: &[u8]) -> bool {
    let start = index * value.len();
    let held = &mut elements[start..start + value.len()];
    // A setter mostly waits for memory, and a processor overlaps the waits of several only if each
    // is short. So this stops at the first difference, and starts from the end, where a matrix has
    // its translation.
    let mut pairs = held.chunks(COMPARED_AT_ONCE).zip(value.chunks(COMPARED_AT_ONCE)).rev();
    let differs = !pairs.all(|(held, value)| held == value);
    if differs {
        held.copy_from_slice(value);
    }
    differs
}
