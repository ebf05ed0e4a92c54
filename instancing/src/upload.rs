//! One upload of all the columns of a store. A *mirror* is the host's copy of the columns in GPU buffers.

use core::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::Pod;

use crate::{Attribute, AttributeInfo, AttributeSet, Costs, Counters, Instances, Plan};
use crate::{plan::Choice, store::Store};

/// Shared by all stores, so that a mirror cannot mistake one store's revision for another's.
static LAST_REVISION: AtomicUsize = AtomicUsize::new(0);

/// What the next upload has to do, apart from sending the changed elements.
#[derive(Debug, Default)]
pub(crate) struct Backlog {
    /// The mirror holds nothing: it is new, or was lost.
    is_lost: bool,
    /// The capacity changed, so a mirror that cannot copy its buffers holds nothing either.
    pub(crate) is_resized: bool,
    /// The host has asked for room to be given back.
    pub(crate) is_releasing: bool,
    revision: u64,
}

/// The size that [`Instances`] have once their next upload is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The slots that the upload covers, which leaves out the free ones at the end.
    pub slot_count: u32,
    /// The slots that a mirror should then have room for.
    pub capacity: u32,
}

/// What a mirror has in the buffers that it makes for a new capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NewBuffers {
    Empty,
    Copied,
}

impl<S: AttributeSet> Instances<S> {
    /// The slots in which this attribute or the occupant changed since the last upload, in ascending order.
    /// That includes slots which were freed. Give these to a spatial index or a draw list just before each
    /// upload, to keep it in step with the instances.
    pub fn dirty_slots<T: Pod>(
        &self,
        attribute: Attribute<S, T>,
    ) -> impl Iterator<Item = u32> + Clone {
        self.store.columns[attribute.info().index()].dirty.union(self.store.turnover.slots())
    }

    /// Whether an upload is due: the next [`plan`](Self::plan) has something to send, an instance has
    /// arrived or departed, or there is room to give back after `clear`, `compact` or `unreserve`.
    pub fn is_dirty(&self) -> bool {
        // An empty mirror is sent every slot, marked or not.
        let mirror_is_empty = self.store.backlog.is_lost || self.store.backlog.is_resized;
        let will_shrink = self.store.backlog.is_releasing
            && self.extent_after_upload().capacity < self.capacity();
        (mirror_is_empty && self.slot_count() > 0) || self.store.is_edited() || will_shrink
    }

    /// Makes the next upload send every column whole, for a mirror that is new or was lost.
    pub fn invalidate(&mut self) {
        self.store.backlog.is_lost = self.slot_count() > 0;
    }

    /// A number that identifies the contents and the occupants as of the last finished upload. A mirror
    /// that remembers it can tell when it has missed an upload, or is given a different store.
    pub fn revision(&self) -> u64 {
        self.store.backlog.revision
    }

    /// Plans the cheapest upload of what changed. This allocates nothing.
    ///
    /// After the [`capacity`](Self::capacity) has risen or fallen, every column is sent whole, so a mirror
    /// can start its new buffers empty.
    pub fn plan(&mut self, costs: &Costs) -> Plans<'_> {
        self.choose_plans(costs, NewBuffers::Empty)
    }

    /// As [`plan`](Self::plan), for a mirror that copies its old buffers into the new ones when the
    /// capacity changes. Growth then sends only the new instances. Such a mirror sizes its buffers by
    /// [`extent_after_upload`](Self::extent_after_upload).
    pub fn plan_keeping_contents(&mut self, costs: &Costs) -> Plans<'_> {
        self.choose_plans(costs, NewBuffers::Copied)
    }

    /// What [`slot_count`](Self::slot_count) and [`capacity`](Self::capacity) will be if an upload is
    /// finished now.
    pub fn extent_after_upload(&self) -> Extent {
        let slot_count = self.store.slots.needed();
        Extent { slot_count, capacity: self.store.room.after_upload(slot_count) }
    }

    fn choose_plans(&mut self, costs: &Costs, new_buffers: NewBuffers) -> Plans<'_> {
        let Extent { slot_count, capacity } = self.extent_after_upload();
        if capacity < self.capacity() {
            // `Plans::finish` frees everything else, but it is not generic over `S` and so cannot free
            // this.
            self.sync_edits = alloc::vec::Vec::new();
            // The mirror's smaller buffers lose these slots. They must be sent again if the plans are
            // dropped unfinished and the slots are then refilled.
            let dropped = slot_count..self.slot_count();
            self.store
                .columns
                .iter_mut()
                .for_each(|column| column.dirty.mark_range(dropped.clone()));
        }
        let Backlog { is_lost, is_resized, .. } = self.store.backlog;
        let mirror_is_empty = is_lost || (is_resized && new_buffers == NewBuffers::Empty);
        let drops_slots = slot_count < self.slot_count();
        for column in &mut self.store.columns {
            if drops_slots {
                column.cover_padding(slot_count);
            }
            column.choice = if mirror_is_empty && slot_count > 0 {
                Choice::Whole
            } else {
                Choice::cheapest(&column.dirty, column.info.size(), slot_count, costs)
            };
        }
        Plans { store: &mut self.store, slots: slot_count, new_buffers }
    }
}

/// The plans of one upload, one for each column.
///
/// Carry them out, then call [`finish`](Self::finish). If they are dropped instead, the changes
/// stay dirty and the next plans cover them again.
#[derive(Debug)]
#[must_use = "changes stay dirty until the plans are finished"]
pub struct Plans<'a> {
    store: &'a mut Store,
    slots: u32,
    new_buffers: NewBuffers,
}

impl Plans<'_> {
    /// The plan of every column, in the order of declaration.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ColumnPlan<'_>> + Clone {
        self.store.columns.iter().map(|column| ColumnPlan {
            attribute: column.info,
            bytes: column.bytes(self.slots),
            plan: column.choice.plan(&column.dirty, column.info.size(), self.slots),
        })
    }

    /// Marks everything as uploaded, gives back the free slots at the end, and returns the sum of each
    /// plan's [`counters`](Plan::counters). The plans have sent nothing for those slots, so draw no
    /// more than the [`slot_count`](Instances::slot_count) that this leaves.
    pub fn finish(self) -> Counters {
        let mut counters = Counters::default();
        for column in self.iter() {
            counters += column.plan.counters(column.attribute.size(), self.slots);
        }
        // Only changed contents get a new revision. If merely filling a new mirror made one, two mirrors of
        // the same store would each keep finding that they had missed an upload.
        if self.store.is_edited() {
            self.store.backlog.revision = LAST_REVISION.fetch_add(1, Ordering::Relaxed) as u64 + 1;
        }
        let has_shrunk = self.store.uploaded();
        self.store.backlog.is_lost = false;
        self.store.backlog.is_releasing = false;
        self.store.backlog.is_resized = has_shrunk && self.new_buffers == NewBuffers::Empty;
        counters
    }
}

/// One column, and how to bring its mirror up to date.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnPlan<'a> {
    /// Which attribute this is.
    pub attribute: AttributeInfo,
    /// The whole column, padded to a multiple of 4 bytes. After the upload, the mirror's buffer must
    /// begin with these bytes.
    pub bytes: &'a [u8],
    /// Which of those bytes to send.
    pub plan: Plan<'a>,
}
