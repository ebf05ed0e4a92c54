//! Stable slots, and the generations that tell their occupants apart.
//!
//! A slot's generation rises by one when it is occupied, and again when it is vacated. So it is odd
//! exactly while someone lives there, and one comparison with a handle says both that the slot is
//! occupied and by whom. Each vacant slot is in the free list once, unless it has *retired*: its
//! generation has wrapped to 0, and it is never used again.

use alloc::collections::{BinaryHeap, TryReserveError};
use alloc::vec::Vec;
use core::cmp::Reverse;

/// Names one instance for as long as it lives, and nothing afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle {
    slot: u32,
    generation: u32,
}

impl Handle {
    /// Rebuilds a handle from its two numbers, such as those that a GPU pick read back.
    /// [`Instances::contains`](crate::Instances::contains) says whether it names anything.
    pub const fn from_parts(slot: u32, generation: u32) -> Self {
        Self { slot, generation }
    }

    /// The instance's index in every column. It never changes.
    pub const fn slot(self) -> u32 {
        self.slot
    }

    /// Tells this instance from the others that have held, or will hold, its slot. Never 0.
    pub const fn generation(self) -> u32 {
        self.generation
    }
}

/// The handle's instance was removed, or never existed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no instance of generation {} lives in slot {}", handle.generation, handle.slot)]
#[non_exhaustive]
pub struct StaleHandle {
    /// The handle that was refused.
    pub handle: Handle,
}

#[derive(Debug, Default)]
pub(crate) struct Slots {
    generations: Vec<u32>,
    free: BinaryHeap<Reverse<u32>>,
    occupied: usize,
}

impl Slots {
    pub(crate) fn allocate(&mut self, capacity: u32) -> Result<(), TryReserveError> {
        self.generations.try_reserve_exact(capacity as usize - self.generations.len())
    }

    /// The vacant slots that can be occupied again.
    pub(crate) fn reusable(&self) -> usize {
        self.free.len()
    }

    pub(crate) fn count(&self) -> u32 {
        self.generations.len() as u32
    }

    pub(crate) fn generation(&self, slot: u32) -> u32 {
        self.generations[slot as usize]
    }

    pub(crate) fn occupied(&self) -> usize {
        self.occupied
    }

    #[inline]
    pub(crate) fn occupant(&self, slot: u32) -> Option<Handle> {
        let generation = *self.generations.get(slot as usize)?;
        is_occupied(generation).then_some(Handle { slot, generation })
    }

    #[inline]
    pub(crate) fn check(&self, handle: Handle) -> Result<u32, StaleHandle> {
        let lives = self.occupant(handle.slot) == Some(handle);
        if lives { Ok(handle.slot) } else { Err(StaleHandle { handle }) }
    }

    /// Occupies the lowest free slot, which keeps the columns dense.
    pub(crate) fn reuse(&mut self) -> Option<Handle> {
        let Reverse(slot) = self.free.pop()?;
        let generation = &mut self.generations[slot as usize];
        debug_assert!(!is_occupied(*generation), "two instances would share a slot");
        debug_assert!(*generation != 0, "a retired slot would bring old handles back to life");
        *generation += 1;
        self.occupied += 1;
        Some(Handle { slot, generation: *generation })
    }

    /// Occupies a new slot, after the last.
    pub(crate) fn push(&mut self) -> Handle {
        debug_assert!(self.free.is_empty(), "free slots go first, or the columns only ever grow");
        let handle = Handle::from_parts(self.count(), 1);
        self.generations.push(handle.generation);
        self.occupied += 1;
        handle
    }

    pub(crate) fn release(&mut self, slot: u32) {
        let generation = &mut self.generations[slot as usize];
        debug_assert!(is_occupied(*generation), "a slot that is freed twice would look occupied");
        *generation = generation.wrapping_add(1);
        self.occupied -= 1;
        // A slot that has used up its generations retires, or old handles would live again.
        if *generation != 0 {
            self.free.push(Reverse(slot));
        }
    }
}

#[inline]
fn is_occupied(generation: u32) -> bool {
    generation % 2 == 1
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slot_retires_after_its_last_generation() {
        let mut slots = super::Slots::default();
        let first = slots.push();
        slots.generations[0] = u32::MAX;
        slots.release(0);
        assert_eq!(slots.reuse(), None);
        assert!(slots.check(first).is_err());
    }
}
