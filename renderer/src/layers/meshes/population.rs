//! The instances as the host has edited them: their attributes and their models.

use becalm_instancing::{Changes, Handle, Instance, Instances};

use super::{membership::Membership, models::Models};

#[derive(Debug)]
pub(super) struct Population {
    pub(super) instances: Instances,
    pub(super) models: Models,
    pub(super) membership: Membership,
    /// The slots whose occupant, model, matrix, opacity or texture changed since the last frame.
    pub(super) touched: Changes,
    /// How many instances have no key. `sync` leaves those alone.
    pub(super) unkeyed: usize,
    /// The models of the list that is being synced.
    pub(super) listed: Vec<u16>,
}

impl Population {
    pub(super) fn new() -> Self {
        Self {
            // A free slot is never drawn, so it can hold the value that most instances are closest to, which
            // keeps uploads small when it is reused.
            instances: Instances::new(Instance::default()),
            models: Models::default(),
            membership: Membership::default(),
            touched: Changes::default(),
            unkeyed: 0,
            listed: Vec::new(),
        }
    }

    /// The instance that the last frame drew in a slot, unless it has been removed since.
    pub(super) fn drawn_at(&self, slot: u32) -> Option<Handle> {
        self.instances.held_since(slot, self.instances.occupancy())
    }

    /// Shrinks its tables to the instances' new capacity. No slot may be marked as touched.
    pub(super) fn shrink_to(&mut self, capacity: u32) {
        self.membership.shrink_to(capacity);
        self.touched = Changes::default();
        self.listed = Vec::new();
    }
}
