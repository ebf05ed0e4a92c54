//! All of an [`Instances`](crate::Instances) that does not depend on its attribute set, and how that
//! grows and shrinks.

use alloc::{collections::TryReserveError, vec::Vec};

use crate::{AttributeInfo, column::Column, room::Room, slots::Slots};
use crate::{sync::Roster, turnover::Turnover, upload::Backlog};

#[derive(Debug)]
pub(crate) struct Store {
    pub(crate) columns: Vec<Column>,
    pub(crate) slots: Slots,
    pub(crate) turnover: Turnover,
    pub(crate) roster: Roster,
    pub(crate) room: Room,
    pub(crate) backlog: Backlog,
}

impl Store {
    pub(crate) fn new(attributes: &[AttributeInfo]) -> Self {
        Self {
            columns: attributes.iter().copied().map(Column::new).collect(),
            slots: Slots::new(),
            turnover: Turnover::default(),
            roster: Roster::default(),
            room: Room::default(),
            backlog: Backlog::default(),
        }
    }

    /// Whether an attribute or an occupant has changed since the last upload.
    pub(crate) fn is_edited(&self) -> bool {
        !self.turnover.slots().is_empty()
            || self.columns.iter().any(|column| !column.dirty.is_empty())
    }

    #[cold]
    pub(crate) fn grow(&mut self, needed: u32) -> Result<(), TryReserveError> {
        let capacity = self.room.larger(needed);
        for column in &mut self.columns {
            column.allocate(capacity)?;
        }
        self.slots.allocate(capacity)?;
        self.turnover.allocate(capacity)?;
        // Making room for the marks cannot report a failure, and zeroes that room at once. So it comes
        // last, when the far larger columns have shown that this capacity is one that memory can hold.
        for column in &mut self.columns {
            column.dirty.make_room(capacity as usize);
        }
        self.room.grow_to(capacity);
        self.backlog.is_resized = true;
        Ok(())
    }

    /// Lets the next upload free all that it can, even if the instance count has been oscillating.
    pub(crate) fn shrink_soon(&mut self) {
        self.room.stop_holding();
        // A host that uploads only when `is_dirty` must be told that an upload is due.
        self.backlog.is_releasing = true;
    }

    /// Forgets the changes, gives back the free slots at the end, and says whether the capacity fell.
    pub(crate) fn uploaded(&mut self) -> bool {
        self.slots.trim();
        let slot_count = self.slots.count();
        self.turnover.uploaded(slot_count);
        for column in &mut self.columns {
            column.dirty.clear();
            column.truncate(slot_count);
        }
        let has_fallen = self.room.uploaded(slot_count);
        if has_fallen {
            let capacity = self.room.capacity();
            self.columns.iter_mut().for_each(|column| column.shrink_to(capacity));
            self.slots.shrink_to(capacity);
            self.turnover.shrink_to(capacity);
            self.roster.shrink(slot_count);
        }
        has_fallen
    }
}
