//! Stable slots, and the generations that tell their occupants apart.
//!
//! A slot's generation rises by one when it is occupied, and again when it is freed. So it is odd exactly
//! while the slot is occupied, and one comparison with a handle says both that the slot is occupied and by
//! which instance. Each free slot is in the free list once, unless it has *retired*: its generation has
//! wrapped to 0, and it is never used again.
//!
//! Free slots at the end can be dropped, and their generations with them. So that old handles stay stale, a
//! new slot starts above the highest generation that was ever dropped.

use alloc::collections::{BinaryHeap, TryReserveError};
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::handle::{Handle, StaleHandle, StoreId};

/// A slot whose generation has reached this is *worn*, and is never dropped. Otherwise every new slot would
/// start above its generation, and so be close to retiring.
const WORN: u32 = 1 << 31;

#[derive(Debug)]
pub(crate) struct Slots {
    store: StoreId,
    generations: Vec<u32>,
    /// It may also hold slots that were dropped, which come out last.
    free: BinaryHeap<Reverse<u32>>,
    occupied: usize,
    retired: usize,
    /// One past the highest slot that is occupied.
    occupied_end: u32,
    /// One past the highest slot that is worn.
    worn_end: u32,
    highest_dropped_generation: u32,
}

impl Slots {
    pub(crate) fn new() -> Self {
        Self {
            store: StoreId::next(),
            generations: Vec::new(),
            free: BinaryHeap::new(),
            occupied: 0,
            retired: 0,
            occupied_end: 0,
            worn_end: 0,
            highest_dropped_generation: 0,
        }
    }

    pub(crate) fn store(&self) -> StoreId {
        self.store
    }

    pub(crate) fn allocate(&mut self, capacity: u32) -> Result<(), TryReserveError> {
        self.generations.try_reserve_exact(capacity as usize - self.generations.len())
    }

    pub(crate) fn count(&self) -> u32 {
        self.generations.len() as u32
    }

    /// The count without the slots at the end that can be dropped.
    pub(crate) fn needed(&self) -> u32 {
        self.occupied_end.max(self.worn_end)
    }

    pub(crate) fn occupied(&self) -> usize {
        self.occupied
    }

    /// The slots that a new instance cannot have.
    pub(crate) fn taken(&self) -> usize {
        self.occupied + self.retired
    }

    pub(crate) fn generation(&self, slot: u32) -> u32 {
        self.generations[slot as usize]
    }

    #[inline]
    pub(crate) fn occupant(&self, slot: u32) -> Option<Handle> {
        let generation = *self.generations.get(slot as usize)?;
        is_occupied(generation).then_some(Handle::issued_by(self.store, slot, generation))
    }

    #[inline]
    pub(crate) fn check(&self, handle: Handle) -> Result<u32, StaleHandle> {
        let lives = handle.may_be_of(self.store) && self.occupant(handle.slot()) == Some(handle);
        if lives { Ok(handle.slot()) } else { Err(StaleHandle { handle }) }
    }

    /// The instance in the highest slot, if a lower slot is free.
    pub(crate) fn straggler(&self) -> Option<Handle> {
        let &Reverse(lowest_free) = self.free.peek()?;
        if lowest_free < self.occupied_end { self.occupant(self.occupied_end - 1) } else { None }
    }

    /// Occupies the lowest free slot, which keeps the columns dense.
    pub(crate) fn reuse(&mut self) -> Option<Handle> {
        let Reverse(slot) = self.free.pop()?;
        if slot >= self.count() {
            // It was dropped, and so were all that follow it.
            self.free.clear();
            return None;
        }
        debug_assert!(self.generation(slot) != 0, "a retired slot would revive old handles");
        Some(self.occupy(slot))
    }

    /// Occupies a new slot, after the last.
    pub(crate) fn push(&mut self) -> Handle {
        debug_assert!(self.free.is_empty(), "free slots go first, or the columns only ever grow");
        self.generations.push(self.highest_dropped_generation);
        self.occupy(self.count() - 1)
    }

    pub(crate) fn release(&mut self, slot: u32) {
        let generation = self.generation(slot);
        debug_assert!(is_occupied(generation), "a slot that is freed twice would look occupied");
        self.generations[slot as usize] = generation.wrapping_add(1);
        self.occupied -= 1;
        if generation >= WORN {
            self.worn_end = self.worn_end.max(slot + 1);
        }
        // A slot that has used up its generations retires, or old handles would live again.
        if generation == u32::MAX {
            self.retired += 1;
        } else {
            self.free.push(Reverse(slot));
        }
        // `occupied_end` was raised by insertions one slot at a time, so this loop is amortised constant
        // time.
        while self.occupied_end > 0 && self.occupant(self.occupied_end - 1).is_none() {
            self.occupied_end -= 1;
        }
    }

    /// Drops the slots that are not [`needed`](Self::needed).
    pub(crate) fn trim(&mut self) {
        let dropped = self.generations.drain(self.needed() as usize..);
        self.highest_dropped_generation = dropped.fold(self.highest_dropped_generation, u32::max);
    }

    pub(crate) fn shrink_to(&mut self, capacity: u32) {
        let count = self.count();
        self.generations.shrink_to(capacity as usize);
        self.free.retain(|&Reverse(slot)| slot < count);
        self.free.shrink_to_fit();
    }

    fn occupy(&mut self, slot: u32) -> Handle {
        let generation = &mut self.generations[slot as usize];
        debug_assert!(!is_occupied(*generation), "two instances would share a slot");
        *generation += 1;
        self.occupied += 1;
        self.occupied_end = self.occupied_end.max(slot + 1);
        Handle::issued_by(self.store, slot, *generation)
    }
}

#[inline]
fn is_occupied(generation: u32) -> bool {
    generation % 2 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_retires_after_its_last_generation() {
        let mut slots = Slots::new();
        let first = slots.push();
        slots.generations[0] = u32::MAX;
        slots.release(0);
        slots.trim();
        assert_eq!(slots.reuse(), None);
        assert_eq!(slots.push(), Handle::from_parts(1, 1));
        assert!(slots.check(first).is_err());
    }

    #[test]
    fn a_worn_slot_does_not_pass_its_wear_on_to_new_ones() {
        let mut slots = Slots::new();
        slots.push();
        slots.generations[0] = u32::MAX - 2;
        slots.release(0);
        slots.trim();
        assert_eq!(slots.reuse(), Some(Handle::from_parts(0, u32::MAX)));
        assert_eq!(slots.push(), Handle::from_parts(1, 1));
    }
}
