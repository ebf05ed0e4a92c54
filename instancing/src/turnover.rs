//! Tracks which instances were inserted (*arrived*) and removed (*departed*), and between which uploads.
//!
//! The time between two uploads is a *round*, and each slot records the round in which its occupant
//! arrived. So one comparison says whether that occupant was already there at any earlier upload.

use alloc::{collections::TryReserveError, vec::Vec};

use crate::handle::StoreId;
use crate::{AttributeSet, Changes, Handle, Instances};

/// A token for which instance was in each slot at one upload. It is only two numbers, so store one with
/// each frame, and give it to [`Instances::held_since`] when a pick of that frame is answered.
///
/// The default matches no instance, in any store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Occupancy {
    store: StoreId,
    /// Its occupants arrived before this round.
    round: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Turnover {
    round: u64,
    /// For each slot, the round in which its last occupant arrived.
    arrivals: Vec<u64>,
    /// The slots that were occupied or vacated in this round.
    slots: Changes,
    /// The occupants of the last upload that have left.
    departed: Vec<Handle>,
}

impl Turnover {
    pub(crate) fn allocate(&mut self, capacity: u32) -> Result<(), TryReserveError> {
        self.arrivals.try_reserve_exact(capacity as usize - self.arrivals.len())
    }

    pub(crate) fn slots(&self) -> &Changes {
        &self.slots
    }

    /// The slot may be the one after the last.
    pub(crate) fn arrive(&mut self, slot: u32) {
        match self.arrivals.get_mut(slot as usize) {
            Some(arrival) => *arrival = self.round,
            None => self.arrivals.push(self.round),
        }
        self.slots.mark(slot);
    }

    pub(crate) fn depart(&mut self, handle: Handle) {
        // An instance that was never uploaded is not listed, which bounds the list however rare uploads
        // are.
        if self.arrivals[handle.slot() as usize] < self.round {
            self.departed.push(handle);
        }
        self.slots.mark(handle.slot());
    }

    /// Takes note of an upload that leaves this many slots.
    pub(crate) fn uploaded(&mut self, slot_count: u32) {
        if !self.slots.is_empty() {
            self.round += 1;
            self.arrivals.truncate(slot_count as usize);
            self.slots.clear();
            self.departed = Vec::new();
        }
    }

    pub(crate) fn shrink_to(&mut self, capacity: u32) {
        self.arrivals.shrink_to(capacity as usize);
        self.slots.shrink_to(capacity);
    }
}

impl<S: AttributeSet> Instances<S> {
    /// The instances that were inserted since the last upload and still exist, by ascending slot. It does
    /// not matter whether `insert`, `sync` or `compact` put them there.
    pub fn arrived(&self) -> impl Iterator<Item = Handle> + Clone {
        self.store.turnover.slots.iter().filter_map(|slot| self.handle_at(slot))
    }

    /// The instances that the last upload had and that have since been removed, in order of removal. Handle
    /// these before those that [`arrived`](Self::arrived), which may have the same slots.
    pub fn departed(&self) -> impl Iterator<Item = Handle> + Clone {
        self.store.turnover.departed.iter().copied()
    }

    /// A token for which instance was in each slot at the last finished upload, for
    /// [`held_since`](Self::held_since).
    pub fn occupancy(&self) -> Occupancy {
        Occupancy { store: self.store.slots.store(), round: self.store.turnover.round }
    }

    /// The instance in a slot, if it was already there at the upload at which `then` was taken. This takes
    /// constant time, and returns `None` if `then` came from another store.
    ///
    /// A pick reports a slot as it was in an earlier frame. This turns that slot into the instance which
    /// the frame showed, and never into the slot's next occupant.
    ///
    /// ```
    /// use becalm_instancing::{Costs, Instance, Instances};
    ///
    /// let mut props: Instances = Instances::default();
    /// let barrel = props.insert(Instance::default());
    /// props.plan(&Costs::default()).finish();
    /// let drawn = props.occupancy();
    /// assert_eq!(props.held_since(0, drawn), Some(barrel));
    ///
    /// props.remove(barrel)?;
    /// assert_eq!(props.insert(Instance::default()).slot(), 0);
    /// assert_eq!(props.held_since(0, drawn), None);
    /// # Ok::<(), becalm_instancing::StaleHandle>(())
    /// ```
    pub fn held_since(&self, slot: u32, then: Occupancy) -> Option<Handle> {
        let handle = self.handle_at(slot)?;
        let arrival = self.store.turnover.arrivals[slot as usize];
        (then.store == self.store.slots.store() && arrival < then.round).then_some(handle)
    }
}
