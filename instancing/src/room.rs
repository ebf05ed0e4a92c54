//! How many slots to keep memory for.
//!
//! The capacity doubles when it is used up. It falls as an upload finishes with at most a quarter of it
//! in use, and then leaves at least half free. So a count that hovers around any value causes no
//! reallocation.
//!
//! A count may also oscillate widely, as when bursts of particles come and go. That shows as growth soon
//! after the capacity fell, and the capacity is then *held* until the oscillation has stopped. The first
//! fall happens without any delay, since a host that draws on demand may make no further upload.

/// The least capacity, other than none.
const FIRST_CAPACITY: u32 = 16;
pub(crate) const MAX_SLOTS: u32 = 1 << 31;
/// A count that rises again within this many uploads is oscillating.
const PATIENCE: u32 = 120;

/// More than 2³¹ slots were asked for, or more than memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no room for {additional} more instances")]
#[non_exhaustive]
pub struct NoRoom {
    /// The number that was asked for.
    pub additional: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Room {
    capacity: u32,
    /// The capacity does not fall below this.
    reserved: u32,
    /// For this many more uploads, any growth shows that the capacity should not have fallen, and starts a
    /// hold.
    probation: u32,
    /// For this many more uploads, the capacity does not fall.
    hold: u32,
    /// Whether the last upload would have let it fall, but for the hold.
    was_oversized: bool,
}

impl Room {
    pub(crate) fn capacity(&self) -> u32 {
        self.capacity
    }

    /// The capacity to grow to, for more slots than it has.
    pub(crate) fn larger(&self, needed: u32) -> u32 {
        // Doubling keeps the total of all copies in proportion, however little is asked each time.
        needed.max(self.capacity.saturating_mul(2).clamp(FIRST_CAPACITY, MAX_SLOTS))
    }

    pub(crate) fn grow_to(&mut self, capacity: u32) {
        self.capacity = capacity;
        if self.probation > 0 {
            self.hold = PATIENCE;
        }
    }

    pub(crate) fn reserve(&mut self, slots: u32) {
        self.reserved = self.reserved.max(slots);
    }

    pub(crate) fn unreserve(&mut self) {
        self.reserved = 0;
    }

    pub(crate) fn stop_holding(&mut self) {
        self.hold = 0;
    }

    /// The capacity after an upload that leaves this many slots.
    pub(crate) fn after_upload(&self, used: u32) -> u32 {
        self.smaller(used).filter(|_| self.hold == 0).unwrap_or(self.capacity)
    }

    /// Takes note of such an upload, and says whether the capacity fell.
    pub(crate) fn uploaded(&mut self, used: u32) -> bool {
        let capacity = self.after_upload(used);
        let has_fallen = capacity < self.capacity;
        self.capacity = capacity;
        self.probation = if has_fallen { PATIENCE } else { self.probation.saturating_sub(1) };

        let is_oversized = self.smaller(used).is_some();
        let has_swung_back = self.hold > 0 && self.was_oversized && !is_oversized;
        self.hold = if has_swung_back { PATIENCE } else { self.hold.saturating_sub(1) };
        self.was_oversized = is_oversized;
        has_fallen
    }

    /// A capacity for this many slots, if it is at most half of the present one.
    fn smaller(&self, used: u32) -> Option<u32> {
        let roomy = used.checked_mul(2)?.checked_next_power_of_two()?;
        let capacity = roomy.max(FIRST_CAPACITY).max(self.reserved);
        (capacity <= self.capacity / 2).then_some(capacity)
    }
}
