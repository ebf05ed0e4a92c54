//! Instances in stable slots, with a tracked column for each attribute.

use alloc::{collections::TryReserveError, vec::Vec};
use core::{borrow::Borrow, fmt, ops::Range};

use bytemuck::Pod;

use crate::sync::{DuplicateKey, Edit, Roster, Synced};
use crate::{Attribute, AttributeSet, Costs, Handle, Instance, Plans, StaleHandle};
use crate::{column::Column, plan::Choice, slots::Slots, upload::Backlog};

const FIRST_CAPACITY: u32 = 16;
const MAX_SLOTS: u32 = 1 << 31;

/// [`Instances::reserve`] was asked for more than 2³¹ slots, or for more than memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no room for {additional} more instances")]
#[non_exhaustive]
pub struct NoRoom {
    /// The number that was asked for.
    pub additional: usize,
}

/// A run given to [`Instances::column_mut`] is reversed, or ends past the last slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the run is not within the {slot_count} slots that exist")]
#[non_exhaustive]
pub struct NoSuchSlots {
    /// The number of slots that exist.
    pub slot_count: u32,
}

/// Instances of the attribute set `S`, which know what changed since their last upload.
///
/// Each write is compared bit for bit with what its slot holds, so writing a value again, NaN
/// included, changes nothing. Memory follows the most instances that lived at once, however
/// many edits wait for an upload.
pub struct Instances<S = Instance> {
    columns: Vec<Column>,
    roster: Roster,
    /// Kept from one `sync` to the next for its memory.
    sync_edits: Vec<Edit<S>>,
    slots: Slots,
    capacity: u32,
    backlog: Backlog,
    vacant: S,
}

impl<S: AttributeSet> Instances<S> {
    /// No instances, and no memory for them yet. A freed slot takes the value `vacant`: a host
    /// that draws every slot chooses one that draws nothing.
    pub fn new(vacant: S) -> Self {
        Self {
            columns: S::ATTRIBUTES.iter().copied().map(Column::new).collect(),
            roster: Roster::default(),
            sync_edits: Vec::new(),
            slots: Slots::default(),
            capacity: 0,
            backlog: Backlog::default(),
            vacant,
        }
    }

    /// Makes room for `additional` more instances, so that inserting them raises no
    /// [`capacity`](Self::capacity), and no mirror has to replace its buffers meanwhile. A mirror takes
    /// the room at its next upload, so reserve and upload while loading.
    ///
    /// # Errors
    /// If that needs more than 2³¹ slots, or the allocator refuses. Nothing changes then.
    pub fn reserve(&mut self, additional: usize) -> Result<(), NoRoom> {
        // Insertions fill the vacant slots first.
        let new_slots = additional.saturating_sub(self.slots.reusable());
        if new_slots > (MAX_SLOTS - self.slot_count()) as usize {
            return Err(NoRoom { additional });
        }
        let needed = self.slot_count() + new_slots as u32;
        if needed > self.capacity {
            self.grow(needed).map_err(|_| NoRoom { additional })?;
        }
        Ok(())
    }

    /// Adds an instance in the lowest free slot.
    ///
    /// # Panics
    /// If it would need more than 2³¹ slots, or more memory than there is.
    pub fn insert(&mut self, instance: S) -> Handle {
        if let Some(handle) = self.slots.reuse() {
            self.write(handle.slot(), &instance);
            self.copy_generation(handle.slot());
            return handle;
        }
        if self.slots.count() == self.capacity {
            self.reserve(1).expect("more than 2^31 slots, or out of memory");
        }
        let handle = self.slots.push();
        debug_assert!(handle.slot() < self.capacity, "a mirror has room only for the capacity");
        instance.__visit(
            #[inline(always)]
            |index, value| self.columns[index].put(handle.slot(), value),
        );
        self.copy_generation(handle.slot());
        handle
    }

    /// Removes an instance and returns its attributes. No other instance moves.
    ///
    /// # Errors
    /// If the handle names no living instance.
    pub fn remove(&mut self, handle: Handle) -> Result<S, StaleHandle> {
        let slot = self.slots.check(handle)?;
        let instance = self.read(slot);
        self.release(slot);
        Ok(instance)
    }

    /// Sets one attribute of one instance, in constant time.
    ///
    /// # Errors
    /// If the handle names no living instance.
    #[inline]
    pub fn set<T: Pod>(
        &mut self,
        handle: Handle,
        attribute: Attribute<S, T>,
        value: T,
    ) -> Result<(), StaleHandle> {
        let slot = self.slots.check(handle)?;
        self.columns[attribute.info().index()].write(slot, bytemuck::bytes_of(&value));
        Ok(())
    }

    /// Makes the keyed instances equal to a whole list, for a host that tracks no changes.
    ///
    /// A key, such as an entity id, keeps its slot for as long as it stays in the list. New keys
    /// are inserted, missing ones are removed, and the order does not matter, although a list in
    /// the same order as the last is read fastest. Instances added by [`insert`](Self::insert)
    /// have no key and are left alone.
    ///
    /// # Errors
    /// If a key is in the list twice. Nothing changes then.
    ///
    /// # Panics
    /// As [`insert`](Self::insert) does.
    pub fn sync(
        &mut self,
        list: impl IntoIterator<Item = (u64, impl Borrow<S>)>,
    ) -> Result<Synced<'_>, DuplicateKey> {
        let slots = self.slot_count();
        let edits = &mut self.sync_edits;
        let arrivals = self.roster.compare(&self.columns, slots, edits, list.into_iter())?;
        // Nothing can be refused from here on. Departures go first, so that arrivals reuse their slots.
        for handle in self.roster.departures() {
            self.release(handle.slot());
        }
        // By index, since `write` borrows all of `self`.
        for index in 0..self.sync_edits.len() {
            let Edit { slot, instance } = self.sync_edits[index];
            self.write(slot, &instance);
        }
        for arrival in arrivals {
            let handle = self.insert(arrival.instance);
            self.roster.arrive(arrival.place_in_tail, handle);
        }
        Ok(self.roster.adopt_tail(self.slot_count()))
    }

    /// The instance that [`sync`](Self::sync) holds for a key.
    pub fn handle_of_key(&self, key: u64) -> Option<Handle> {
        self.handle_at(*self.roster.slot_of_key.get(&key)?)
    }

    /// The key of a living instance that [`sync`](Self::sync) inserted.
    pub fn key_of(&self, handle: Handle) -> Option<u64> {
        let place = self.roster.place(handle.slot())?;
        // The roster goes by slot, and a stale handle's slot may hold another instance by now.
        self.contains(handle).then(|| self.roster.keys[place])
    }

    /// The attributes of a living instance.
    pub fn get(&self, handle: Handle) -> Option<S> {
        self.slots.check(handle).ok().map(|slot| self.read(slot))
    }

    /// Whether the handle names a living instance.
    pub fn contains(&self, handle: Handle) -> bool {
        self.slots.check(handle).is_ok()
    }

    /// The instance that lives in a slot.
    pub fn handle_at(&self, slot: u32) -> Option<Handle> {
        self.slots.occupant(slot)
    }

    /// Every living instance, by ascending slot.
    pub fn handles(&self) -> impl Iterator<Item = Handle> + Clone {
        (0..self.slot_count()).filter_map(|slot| self.handle_at(slot))
    }

    /// The number of living instances.
    pub fn len(&self) -> usize {
        self.slots.occupied()
    }

    /// Whether no instance lives.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of slots, living and vacant: the length of every column. It never falls.
    pub fn slot_count(&self) -> u32 {
        self.slots.count()
    }

    /// The slots that a mirror should have room for. It never falls. When it is used up, or
    /// [`reserve`](Self::reserve) needs more, it at least doubles, up to 2³¹.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// One attribute of every slot.
    pub fn column<T: Pod>(&self, attribute: Attribute<S, T>) -> &[T] {
        let bytes = self.columns[attribute.info().index()].bytes(self.slot_count());
        bytemuck::cast_slice(&bytes[..self.slot_count() as usize * size_of::<T>()])
    }

    /// One attribute of a run of slots, to edit in place. The whole run counts as changed and
    /// nothing is compared, so this is faster than [`set`](Self::set) where most of it does change.
    /// A vacant slot in the run keeps what is written to it, in place of the vacant value.
    ///
    /// # Errors
    /// If the run is not within `0..slot_count()`.
    pub fn column_mut<T: Pod>(
        &mut self,
        attribute: Attribute<S, T>,
        slots: Range<u32>,
    ) -> Result<&mut [T], NoSuchSlots> {
        if slots.start > slots.end || slots.end > self.slot_count() {
            return Err(NoSuchSlots { slot_count: self.slot_count() });
        }
        Ok(bytemuck::cast_slice_mut(self.columns[attribute.info().index()].edit(slots)))
    }

    /// Adds a last column to every later plan, [`AttributeSet::GENERATION_COLUMN`], which holds
    /// each slot's generation as a `u32`. A shader that reports it with the slot names a
    /// [`Handle`], and so never the slot's next occupant. Further calls do nothing.
    pub fn track_generations(&mut self) {
        if self.columns.len() == S::GENERATION_COLUMN.index() {
            let mut column = Column::new(S::GENERATION_COLUMN);
            // Should this fail, the column still grows as it is filled.
            let _ = column.allocate(self.capacity);
            column.dirty.make_room(self.capacity as usize);
            self.columns.push(column);
            for slot in 0..self.slot_count() {
                self.copy_generation(slot);
            }
        }
    }

    /// The slots, vacant ones too, in which an attribute changed since the last upload, in
    /// ascending order. An instance that took over a slot with the same value is not among them.
    pub fn dirty_slots<T: Pod>(
        &self,
        attribute: Attribute<S, T>,
    ) -> impl Iterator<Item = u32> + Clone {
        self.columns[attribute.info().index()].dirty.iter()
    }

    /// Whether the next [`plan`](Self::plan) has anything to send.
    pub fn is_dirty(&self) -> bool {
        // An empty mirror is sent every slot, marked or not.
        let mirror_is_empty = self.backlog.is_lost || self.backlog.has_grown;
        (mirror_is_empty && self.slot_count() > 0)
            || self.columns.iter().any(|column| !column.dirty.is_empty())
    }

    /// Makes the next upload send every column whole, for a mirror that is new or was lost.
    pub fn invalidate(&mut self) {
        self.backlog.is_lost = self.slot_count() > 0;
    }

    /// Names the contents as of the last finished upload. A mirror that remembers it can tell when
    /// it has missed changes, or is given other instances.
    pub fn revision(&self) -> u64 {
        self.backlog.revision
    }

    /// Plans the cheapest upload of what changed. This allocates nothing.
    ///
    /// After the [`capacity`](Self::capacity) has risen, every column is sent whole, so a mirror can
    /// start its larger buffers empty.
    pub fn plan(&mut self, costs: &Costs) -> Plans<'_> {
        self.choose_plans(costs, self.backlog.is_lost || self.backlog.has_grown)
    }

    /// As [`plan`](Self::plan), for a mirror that copies its old buffers into the larger ones when the
    /// capacity rises. Growth then sends only the new instances.
    pub fn plan_keeping_contents(&mut self, costs: &Costs) -> Plans<'_> {
        self.choose_plans(costs, self.backlog.is_lost)
    }

    fn choose_plans(&mut self, costs: &Costs, mirror_is_empty: bool) -> Plans<'_> {
        let slots = self.slot_count();
        for column in &mut self.columns {
            column.choice = if mirror_is_empty && slots > 0 {
                Choice::Whole
            } else {
                Choice::cheapest(&column.dirty, column.info.size(), slots, costs)
            };
        }
        Plans { columns: &mut self.columns, backlog: &mut self.backlog, slots }
    }

    #[inline(always)]
    fn write(&mut self, slot: u32, instance: &S) {
        instance.__visit(
            #[inline(always)]
            |index, value| self.columns[index].write(slot, value),
        );
    }

    fn release(&mut self, slot: u32) {
        // A host that draws every slot must stop seeing this one.
        let vacant = self.vacant;
        self.write(slot, &vacant);
        self.slots.release(slot);
        self.copy_generation(slot);
        self.roster.forget(slot);
    }

    /// Keeps the column of generations up to date, if they are tracked.
    fn copy_generation(&mut self, slot: u32) {
        if let Some(column) = self.columns.get_mut(S::GENERATION_COLUMN.index()) {
            column.put(slot, &self.slots.generation(slot).to_ne_bytes());
        }
    }

    fn read(&self, slot: u32) -> S {
        S::__assemble(|index| self.columns[index].element(slot, S::ATTRIBUTES[index].size()))
    }

    #[cold]
    fn grow(&mut self, needed: u32) -> Result<(), TryReserveError> {
        // Doubling keeps the total of all copies in proportion, however little is asked each time.
        let doubled = self.capacity.saturating_mul(2).clamp(FIRST_CAPACITY, MAX_SLOTS);
        let capacity = needed.max(doubled);
        for column in &mut self.columns {
            column.allocate(capacity)?;
        }
        self.slots.allocate(capacity)?;
        // Making room for the marks cannot report a failure, and zeroes that room at once. So it comes
        // last, when the far larger columns have shown that this capacity is one that memory can hold.
        for column in &mut self.columns {
            column.dirty.make_room(capacity as usize);
        }
        self.capacity = capacity;
        self.backlog.has_grown = true;
        Ok(())
    }
}

/// No instances; a freed slot takes `S::default()`.
impl<S: AttributeSet + Default> Default for Instances<S> {
    fn default() -> Self {
        Self::new(S::default())
    }
}

impl<S: AttributeSet> fmt::Debug for Instances<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instances")
            .field("len", &self.len())
            .field("slot_count", &self.slot_count())
            .field("capacity", &self.capacity)
            .field("is_dirty", &self.is_dirty())
            .finish_non_exhaustive()
    }
}
