//! Instances in stable slots, with a tracked column for each attribute.

use alloc::vec::Vec;
use core::{borrow::Borrow, fmt, ops::Range};

use bytemuck::Pod;

use crate::room::{MAX_SLOTS, NoRoom};
use crate::sync::{DuplicateKey, Edit, Synced};
use crate::{Attribute, AttributeSet, Handle, Instance, StaleHandle};
use crate::{column::Column, store::Store};

/// The range of slots given to [`Instances::column_mut`] is reversed, or ends past the last slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the run is not within the {slot_count} slots that exist")]
#[non_exhaustive]
pub struct NoSuchSlots {
    /// The number of slots that exist.
    pub slot_count: u32,
}

/// An instance that [`Instances::compact`] moved to a lower slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moved {
    /// Its old handle, which names nothing now.
    pub from: Handle,
    /// Its new handle.
    pub to: Handle,
}

/// A *store* of instances with the attribute set `S`, which tracks what changed since its last upload.
///
/// Each instance has a *slot*, which is its index in every *column*: the packed array of one attribute. A
/// *mirror* is your copy of those columns in GPU buffers, which you bring up to date by carrying out a
/// [`plan`](Self::plan).
///
/// Each write is compared bit for bit with what its slot holds, so writing the same value again, even a
/// NaN, changes nothing. Memory does not grow with the number of edits that wait for an upload, and free
/// slots at the end are released when an upload finishes.
///
/// Besides the columns, a slot costs 12 bytes plus one bit for each attribute, and 4 bytes more while it is
/// free. [`sync`](Self::sync) adds a map of keys and its own scratch memory.
pub struct Instances<S = Instance> {
    pub(crate) store: Store,
    /// Scratch for `sync`, reused so that it need not allocate.
    pub(crate) sync_edits: Vec<Edit<S>>,
    vacant: S,
}

impl<S: AttributeSet> Instances<S> {
    /// An empty store, which has allocated no memory for instances yet. A freed slot is filled with the
    /// value `vacant`. If you draw every slot, choose a value that draws nothing.
    pub fn new(vacant: S) -> Self {
        Self { store: Store::new(S::ATTRIBUTES), sync_edits: Vec::new(), vacant }
    }

    /// Makes room for `additional` more instances, so that inserting them does not raise the
    /// [`capacity`](Self::capacity), and the GPU buffers need not be replaced meanwhile. Those buffers grow
    /// at the next upload, so reserve and upload while loading. The capacity does not fall below the
    /// reserved room until [`unreserve`](Self::unreserve).
    ///
    /// # Errors
    /// If that needs more than 2³¹ slots, or the allocator refuses. Nothing changes then.
    pub fn reserve(&mut self, additional: usize) -> Result<(), NoRoom> {
        let needed = self.make_room(additional)?;
        self.store.room.reserve(needed);
        Ok(())
    }

    /// Lets the next upload give back room that was [reserved](Self::reserve) and is not in use.
    pub fn unreserve(&mut self) {
        self.store.room.unreserve();
        self.store.shrink_soon();
    }

    /// Adds an instance in the lowest free slot.
    ///
    /// # Panics
    /// If it would need more than 2³¹ slots, or more memory than there is.
    pub fn insert(&mut self, instance: S) -> Handle {
        let handle = match self.store.slots.reuse() {
            Some(handle) => {
                self.write(handle.slot(), &instance);
                handle
            }
            None => self.push(&instance),
        };
        self.store.turnover.arrive(handle.slot());
        self.copy_generation(handle.slot());
        handle
    }

    /// Removes an instance and returns its attributes. No other instance moves.
    ///
    /// # Errors
    /// If the handle names no living instance.
    pub fn remove(&mut self, handle: Handle) -> Result<S, StaleHandle> {
        let slot = self.store.slots.check(handle)?;
        let instance = self.read(slot);
        self.release(slot);
        Ok(instance)
    }

    /// Removes every instance, with or without a key. Their handles become stale, and the next upload frees
    /// the slots and their memory. If you will fill the store again soon, [`reserve`](Self::reserve) keeps
    /// that memory.
    pub fn clear(&mut self) {
        for slot in 0..self.slot_count() {
            self.release(slot);
        }
        self.store.shrink_soon();
    }

    /// Moves the instances in the highest slots into the free slots below them, so that the next upload can
    /// release every free slot. Call it after removing many instances, if those that remain are scattered.
    ///
    /// It returns the instances that moved, which have new handles and keep their keys. The other handles
    /// stay valid. A move counts as a removal and an insertion, so an index or a draw list that is updated
    /// from [`dirty_slots`](Self::dirty_slots) needs nothing more. It takes time in proportion to the
    /// number of moves.
    pub fn compact(&mut self) -> Vec<Moved> {
        let mut moves = Vec::new();
        while let Some(from) = self.store.slots.straggler() {
            let to = self.insert(self.read(from.slot()));
            self.store.roster.pass_on(from.slot(), to);
            self.release(from.slot());
            moves.push(Moved { from, to });
        }
        self.store.shrink_soon();
        moves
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
        let slot = self.store.slots.check(handle)?;
        self.store.columns[attribute.info().index()].write(slot, bytemuck::bytes_of(&value));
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
        let arrivals =
            self.store.roster.compare(&self.store.columns, slots, edits, list.into_iter())?;
        // Nothing can be refused from here on. Departures go first, so that arrivals reuse their slots.
        for handle in self.store.roster.departures() {
            self.release(handle.slot());
        }
        // By index, since `write` borrows all of `self`.
        for index in 0..self.sync_edits.len() {
            let Edit { slot, instance } = self.sync_edits[index];
            self.write(slot, &instance);
        }
        for arrival in arrivals {
            let handle = self.insert(arrival.instance);
            self.store.roster.arrive(arrival.place_in_tail, handle);
        }
        Ok(self.store.roster.adopt_tail(self.slot_count()))
    }

    /// The instance that [`sync`](Self::sync) holds for a key.
    pub fn handle_of_key(&self, key: u64) -> Option<Handle> {
        self.handle_at(self.store.roster.slot(key)?)
    }

    /// The key of a living instance that [`sync`](Self::sync) inserted.
    pub fn key_of(&self, handle: Handle) -> Option<u64> {
        self.store.roster.key(self.store.slots.check(handle).ok()?)
    }

    /// The attributes of a living instance.
    pub fn get(&self, handle: Handle) -> Option<S> {
        self.store.slots.check(handle).ok().map(|slot| self.read(slot))
    }

    /// Whether the handle names a living instance.
    pub fn contains(&self, handle: Handle) -> bool {
        self.store.slots.check(handle).is_ok()
    }

    /// The instance that lives in a slot.
    pub fn handle_at(&self, slot: u32) -> Option<Handle> {
        self.store.slots.occupant(slot)
    }

    /// Every living instance, by ascending slot.
    pub fn handles(&self) -> impl Iterator<Item = Handle> + Clone {
        (0..self.slot_count()).filter_map(|slot| self.handle_at(slot))
    }

    /// The number of living instances.
    pub fn len(&self) -> usize {
        self.store.slots.occupied()
    }

    /// Whether no instance lives.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of slots, occupied and free, which is the length of every column. It falls only when an
    /// upload finishes, to just past the highest occupied slot. After an insertion the GPU buffers may hold
    /// fewer slots than this until the next upload, so draw the count that the last upload left.
    pub fn slot_count(&self) -> u32 {
        self.store.slots.count()
    }

    /// The number of slots that the GPU buffers should have room for. When it is used up, or
    /// [`reserve`](Self::reserve) needs more, it at least doubles, up to 2³¹.
    ///
    /// It falls when an upload finishes with at most a quarter of it in use, but never below what was
    /// reserved. If it has to grow again within 120 uploads, the instance count is taken to be oscillating.
    /// The capacity then stays high until the count has not risen again for 120 uploads, or until you call
    /// [`clear`](Self::clear), [`compact`](Self::compact) or [`unreserve`](Self::unreserve).
    pub fn capacity(&self) -> u32 {
        self.store.room.capacity()
    }

    /// One attribute of every slot.
    pub fn column<T: Pod>(&self, attribute: Attribute<S, T>) -> &[T] {
        let bytes = self.store.columns[attribute.info().index()].bytes(self.slot_count());
        bytemuck::cast_slice(&bytes[..self.slot_count() as usize * size_of::<T>()])
    }

    /// One attribute of a range of slots, to edit in place. The whole range counts as changed and nothing
    /// is compared, so this is faster than [`set`](Self::set) where most of it does change. A free slot in
    /// the range keeps what you write to it instead of the vacant value, so it may become visible.
    ///
    /// # Errors
    /// If the range is not within `0..slot_count()`.
    pub fn column_mut<T: Pod>(
        &mut self,
        attribute: Attribute<S, T>,
        slots: Range<u32>,
    ) -> Result<&mut [T], NoSuchSlots> {
        if slots.start > slots.end || slots.end > self.slot_count() {
            return Err(NoSuchSlots { slot_count: self.slot_count() });
        }
        Ok(bytemuck::cast_slice_mut(self.store.columns[attribute.info().index()].edit(slots)))
    }

    /// Adds a last column to every later plan, [`AttributeSet::GENERATION_COLUMN`], which holds each slot's
    /// generation as a `u32`. An id shader can write it along with the slot. The two make a [`Handle`],
    /// which never refers to the slot's next occupant. Further calls do nothing.
    pub fn track_generations(&mut self) {
        if self.store.columns.len() == S::GENERATION_COLUMN.index() {
            let mut column = Column::new(S::GENERATION_COLUMN);
            // Should this fail, the column still grows as it is filled.
            let _ = column.allocate(self.capacity());
            column.dirty.make_room(self.capacity() as usize);
            self.store.columns.push(column);
            for slot in 0..self.slot_count() {
                self.copy_generation(slot);
            }
        }
    }

    /// Grows the capacity for `additional` more instances, and returns how many slots will then be in use.
    fn make_room(&mut self, additional: usize) -> Result<u32, NoRoom> {
        let needed = self.store.slots.taken().saturating_add(additional);
        if needed > MAX_SLOTS as usize {
            return Err(NoRoom { additional });
        }
        if needed > self.capacity() as usize {
            self.store.grow(needed as u32).map_err(|_| NoRoom { additional })?;
        }
        Ok(needed as u32)
    }

    /// Fills a new slot, after the last.
    fn push(&mut self, instance: &S) -> Handle {
        self.make_room(1).expect("more than 2^31 slots, or out of memory");
        let handle = self.store.slots.push();
        debug_assert!(handle.slot() < self.capacity(), "a mirror has room only for the capacity");
        instance.__visit(
            #[inline(always)]
            |index, value| self.store.columns[index].put(handle.slot(), value),
        );
        handle
    }

    #[inline(always)]
    fn write(&mut self, slot: u32, instance: &S) {
        instance.__visit(
            #[inline(always)]
            |index, value| self.store.columns[index].write(slot, value),
        );
    }

    /// Frees a slot, if it is occupied.
    fn release(&mut self, slot: u32) {
        let Some(handle) = self.handle_at(slot) else { return };
        // A host that draws every slot must stop seeing this one.
        let vacant = self.vacant;
        self.write(slot, &vacant);
        self.store.turnover.depart(handle);
        self.store.slots.release(slot);
        self.copy_generation(slot);
        self.store.roster.forget(slot);
    }

    /// Keeps the column of generations up to date, if they are tracked.
    fn copy_generation(&mut self, slot: u32) {
        if let Some(column) = self.store.columns.get_mut(S::GENERATION_COLUMN.index()) {
            column.put(slot, &self.store.slots.generation(slot).to_ne_bytes());
        }
    }

    fn read(&self, slot: u32) -> S {
        S::__assemble(|index| self.store.columns[index].element(slot, S::ATTRIBUTES[index].size()))
    }
}

/// No instances. A freed slot gets a matrix and an opacity of zero, or in a set of your own, zeroes in
/// every attribute. If those would show in your shader, give [`Instances::new`] a value that does not.
impl<S: AttributeSet> Default for Instances<S> {
    fn default() -> Self {
        Self::new(S::__vacant())
    }
}

impl<S: AttributeSet> fmt::Debug for Instances<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instances")
            .field("len", &self.len())
            .field("slot_count", &self.slot_count())
            .field("capacity", &self.capacity())
            .field("is_dirty", &self.is_dirty())
            .finish_non_exhaustive()
    }
}
