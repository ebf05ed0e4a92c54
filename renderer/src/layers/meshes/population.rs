//! The instances as the host has edited them: their attributes and their models.

use becalm_instancing::{Changes, Handle, Instances};

use super::{membership::Membership, models::Models};

#[derive(Debug, Default)]
pub(super) struct Population {
    pub(super) instances: Instances,
    pub(super) models: Models,
    pub(super) membership: Membership,
    /// The slots whose occupant, model, matrix, opacity or texture changed since the last frame.
    /// Each edit marks its own, so it does not matter when an upload clears the columns' marks.
    pub(super) touched: Changes,
    /// Those of them whose occupant changed.
    pub(super) replaced: Changes,
    /// The instances that `sync` leaves alone.
    pub(super) unkeyed: usize,
    /// The models of the list that is being synced.
    pub(super) listed: Vec<u16>,
}

impl Population {
    /// The instance that the last frame drew in a slot, unless it has been removed since.
    pub(super) fn drawn_at(&self, slot: u32) -> Option<Handle> {
        self.instances.handle_at(slot).filter(|_| !self.replaced.contains(slot))
    }
}
