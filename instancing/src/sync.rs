//! Finding the changes in a whole list, by the host's own keys.

use alloc::{collections::BTreeMap, vec::Vec};
use core::borrow::Borrow;

use crate::column::{Column, same_bits};
use crate::{AttributeSet, Changes, Handle, Instances};

/// Stands in the list for an instance that was removed by its handle, or is yet to be inserted.
/// Its slot is past every real one.
const NOBODY: Handle = Handle::from_parts(u32::MAX, 0);
const UNLISTED: u32 = u32::MAX;

/// A list given to [`Instances::sync`] had a key twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the key {key} is in the list twice")]
#[non_exhaustive]
pub struct DuplicateKey {
    /// The repeated key.
    pub key: u64,
}

/// What [`Instances::sync`] did, for a host that keeps something of its own for each slot.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Synced<'a> {
    /// The handle of each entry, in the order of the list.
    pub handles: &'a [Handle],
    /// The instances that were removed. They left first, so an arrival may have the same slot.
    pub departed: &'a [Handle],
    /// The instances that were inserted, in the order of the list.
    pub arrived: &'a [Handle],
}

/// The list of the last `sync`. Lists mostly repeat, so it predicts the next one, and the map
/// is asked only where they differ.
#[derive(Debug)]
pub(crate) struct Roster<S> {
    keys: Vec<u64>,
    handles: Vec<Handle>,
    slot_of_key: BTreeMap<u64, u32>,
    place_of_slot: Vec<u32>,
    diff: Diff<S>,
}

/// How a list differs from the last. It is complete before any of it is applied, so that a bad
/// list changes nothing.
#[derive(Debug)]
struct Diff<S> {
    /// The length of the start that the lists have in common.
    common: usize,
    /// The rest of the new list.
    tail: Vec<(u64, Handle)>,
    /// The places in the old list of the tail's entries.
    kept: Changes,
    edits: Vec<(u32, S)>,
    departed: Vec<Handle>,
    arrived: Vec<Handle>,
}

impl<S> Default for Roster<S> {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            handles: Vec::new(),
            slot_of_key: BTreeMap::new(),
            place_of_slot: Vec::new(),
            diff: Diff {
                common: 0,
                tail: Vec::new(),
                kept: Changes::default(),
                edits: Vec::new(),
                departed: Vec::new(),
                arrived: Vec::new(),
            },
        }
    }
}

impl<S: AttributeSet> Instances<S> {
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
        let arrivals = self.roster.compare(&self.columns, self.slot_count(), list.into_iter())?;
        self.apply(arrivals);
        Ok(Synced {
            handles: &self.roster.handles,
            departed: &self.roster.diff.departed,
            arrived: &self.roster.diff.arrived,
        })
    }

    /// The instance that [`sync`](Self::sync) holds for a key.
    pub fn handle_of_key(&self, key: u64) -> Option<Handle> {
        self.handle_at(*self.roster.slot_of_key.get(&key)?)
    }

    /// The key of a living instance that [`sync`](Self::sync) inserted.
    pub fn key_of(&self, handle: Handle) -> Option<u64> {
        let place = self.roster.place(handle.slot())?;
        self.contains(handle).then(|| self.roster.keys[place])
    }

    fn apply(&mut self, arrivals: Vec<(usize, S)>) {
        let common = self.roster.diff.common;
        for place in common..self.roster.handles.len() {
            let handle = self.roster.handles[place];
            if handle != NOBODY && !self.roster.diff.kept.contains(place as u32) {
                self.release(handle.slot());
                self.roster.diff.departed.push(handle);
            }
        }
        let edits = core::mem::take(&mut self.roster.diff.edits);
        for (slot, instance) in &edits {
            self.write(*slot, instance);
        }
        self.roster.diff.edits = edits;
        for (index, instance) in arrivals {
            let handle = self.insert(instance);
            let (key, listed) = &mut self.roster.diff.tail[index];
            *listed = handle;
            self.roster.slot_of_key.insert(*key, handle.slot());
            self.roster.diff.arrived.push(handle);
        }
        self.roster.adopt_tail(self.slot_count());
    }
}

impl<S: AttributeSet> Roster<S> {
    /// Fills `diff`, and returns the new entries with their places in its tail.
    fn compare(
        &mut self,
        columns: &[Column],
        slots: u32,
        mut list: impl Iterator<Item = (u64, impl Borrow<S>)>,
    ) -> Result<Vec<(usize, S)>, DuplicateKey> {
        let holds = S::__comparer(|index| columns[index].bytes(slots), slots as usize, same_bits);
        self.diff.reset();

        let mut old = self.keys.iter().zip(&self.handles);
        let mut common = 0;
        let first_difference = loop {
            let Some((key, instance)) = list.next() else {
                break None;
            };
            match old.next() {
                Some((&old_key, handle)) if old_key == key && handle.slot() < slots => {
                    if !holds(handle.slot() as usize, instance.borrow()) {
                        self.diff.edits.push((handle.slot(), *instance.borrow()));
                    }
                    common += 1;
                }
                _ => break Some((key, instance)),
            }
        };
        self.diff.common = common;
        let Some(first_difference) = first_difference else {
            return Ok(Vec::new());
        };

        let mut arrivals = Vec::new();
        let mut expected = common;
        for (key, instance) in core::iter::once(first_difference).chain(list) {
            let Some(place) = self.find(key, expected) else {
                arrivals.push((self.diff.tail.len(), *instance.borrow()));
                self.diff.tail.push((key, NOBODY));
                continue;
            };
            if place < common || self.diff.kept.contains(place as u32) {
                return Err(DuplicateKey { key });
            }
            self.diff.kept.mark(place as u32);
            let handle = self.handles[place];
            if !holds(handle.slot() as usize, instance.borrow()) {
                self.diff.edits.push((handle.slot(), *instance.borrow()));
            }
            self.diff.tail.push((key, handle));
            expected = place + 1;
        }

        let mut new_keys: Vec<u64> = arrivals.iter().map(|(at, _)| self.diff.tail[*at].0).collect();
        new_keys.sort_unstable();
        match new_keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(DuplicateKey { key: pair[0] }),
            None => Ok(arrivals),
        }
    }

    /// The place of a key in the old list.
    #[inline]
    fn find(&self, key: u64, expected: usize) -> Option<usize> {
        if self.keys.get(expected) == Some(&key) && self.handles[expected] != NOBODY {
            return Some(expected);
        }
        self.place(*self.slot_of_key.get(&key)?)
    }

    fn place(&self, slot: u32) -> Option<usize> {
        let place = *self.place_of_slot.get(slot as usize)?;
        (place != UNLISTED).then_some(place as usize)
    }

    fn adopt_tail(&mut self, slots: u32) {
        self.keys.truncate(self.diff.common);
        self.handles.truncate(self.diff.common);
        self.place_of_slot.resize(slots as usize, UNLISTED);
        for &(key, handle) in &self.diff.tail {
            self.place_of_slot[handle.slot() as usize] = self.keys.len() as u32;
            self.keys.push(key);
            self.handles.push(handle);
        }
        // Room for the next comparison, so that a list that repeats allocates nothing.
        self.diff.kept.make_room(self.keys.len() as u32);
    }

    /// Drops the key of a slot that is being freed, if it has one.
    pub(crate) fn forget(&mut self, slot: u32) {
        if let Some(place) = self.place(slot) {
            self.slot_of_key.remove(&self.keys[place]);
            self.handles[place] = NOBODY;
            self.place_of_slot[slot as usize] = UNLISTED;
        }
    }
}

impl<S> Diff<S> {
    fn reset(&mut self) {
        self.tail.clear();
        self.kept.clear();
        self.edits.clear();
        self.departed.clear();
        self.arrived.clear();
    }
}
