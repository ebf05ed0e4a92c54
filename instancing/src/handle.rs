//! Handles, which identify instances.

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::sync::atomic::{self, AtomicU32};

/// Tells one [`Instances`](crate::Instances) from all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct StoreId(u32);

impl StoreId {
    /// No store has this id. It is also the default.
    pub(crate) const UNKNOWN: Self = Self(0);

    pub(crate) fn next() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, atomic::Ordering::Relaxed) % u32::MAX + 1)
    }
}

/// Identifies one instance until it is removed. It never refers to a later instance in the same slot.
///
/// A handle remembers which [`Instances`](crate::Instances) (which *store*) issued it, and every other
/// store refuses it. But handles are compared and hashed by slot and generation alone, so that one which is
/// rebuilt [`from_parts`](Self::from_parts) equals the original. So do not use handles of different stores
/// as keys of one map.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    slot: u32,
    generation: u32,
    store: StoreId,
}

impl Handle {
    /// Rebuilds a handle from its two numbers, such as those that a GPU pick read back.
    /// [`Instances::contains`](crate::Instances::contains) says whether that instance still exists. The
    /// numbers do not say which store they came from, so any store accepts such a handle.
    pub const fn from_parts(slot: u32, generation: u32) -> Self {
        Self::issued_by(StoreId::UNKNOWN, slot, generation)
    }

    /// The instance's index in every column.
    pub const fn slot(self) -> u32 {
        self.slot
    }

    /// Distinguishes this instance from the others that have held, or will hold, its slot. Never 0.
    pub const fn generation(self) -> u32 {
        self.generation
    }

    pub(crate) const fn issued_by(store: StoreId, slot: u32, generation: u32) -> Self {
        Self { slot, generation, store }
    }

    #[inline]
    pub(crate) fn may_be_of(self, store: StoreId) -> bool {
        self.store == store || self.store == StoreId::UNKNOWN
    }

    #[inline]
    fn parts(self) -> (u32, u32) {
        (self.slot, self.generation)
    }
}

impl PartialEq for Handle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Handle {}

impl Ord for Handle {
    fn cmp(&self, other: &Self) -> Ordering {
        self.parts().cmp(&other.parts())
    }
}

impl PartialOrd for Handle {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}

/// The handle's instance was removed, was moved by [`compact`](crate::Instances::compact), or is
/// another store's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the instance of slot {} and generation {} was removed or moved, or is another store's",
    handle.slot,
    handle.generation
)]
#[non_exhaustive]
pub struct StaleHandle {
    /// The handle that was refused.
    pub handle: Handle,
}
