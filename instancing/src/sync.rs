//! Finding the changes in a whole list, by the host's own keys.
//!
//! A list is usually much like the previous one, so that is remembered and used to predict the next. While
//! the keys agree, an entry costs one comparison with what its slot holds. From the first difference on,
//! each key is first looked for just after the place where the previous key was found, and only then in a
//! map. So an inserted or removed entry costs one look-up, not one for every entry after it.
//!
//! Values are compared with the columns themselves. A copy of the last list would be wrong once a slot had
//! been set through its handle, or given to another instance.
//!
//! The work has two phases. The first only reads the instances, and collects the edits and
//! arrivals; it is the one that finds a repeated key, which therefore changes nothing. The second
//! frees the slots of the missing keys, writes the edits, and then inserts the arrivals.
//!
//! Between calls, each listed instance that still exists is in `slot_of_key` and `place_of_slot`. One that
//! was removed through its handle is in neither, and its entry in the list is `NOBODY`.

use alloc::{collections::BTreeMap, vec::Vec};
use core::borrow::Borrow;

use crate::{AttributeSet, Changes, Handle, column::Column};

/// Stands in the list for an instance that was removed by its handle, or is yet to be inserted.
/// Its slot is past every real one.
const NOBODY: Handle = Handle::from_parts(u32::MAX, 0);
const UNLISTED: u32 = u32::MAX;

/// A list given to [`Instances::sync`](crate::Instances::sync) had a key twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the key {key} is in the list twice")]
#[non_exhaustive]
pub struct DuplicateKey {
    /// The repeated key.
    pub key: u64,
}

/// What [`Instances::sync`](crate::Instances::sync) did, for a host that keeps something of its own for each slot.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Synced<'a> {
    /// The handle of each entry, in the order of the list.
    pub handles: &'a [Handle],
    /// The instances that were removed. Removals happen first, so an instance in `arrived` may have the
    /// same slot.
    pub departed: &'a [Handle],
    /// The instances that were inserted, in the order of the list.
    pub arrived: &'a [Handle],
}

/// The list of the last `sync`. A *place* is an index into it.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    keys: Vec<u64>,
    handles: Vec<Handle>,
    /// The slots of those handles. Comparing an unchanged list reads only these, which are a third of the
    /// bytes.
    slots: Vec<u32>,
    slot_of_key: BTreeMap<u64, u32>,
    place_of_slot: Vec<u32>,
    diff: Diff,
}

/// How a list differs from the last. The edited values are kept in `Instances::sync_edits`.
#[derive(Debug, Default)]
struct Diff {
    /// The length of the start that the lists have in common.
    common: usize,
    /// The rest of the new list.
    tail: Vec<Entry>,
    /// The places in the old list of the tail's entries.
    kept: Changes,
    departed: Vec<Handle>,
    arrived: Vec<Handle>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: u64,
    handle: Handle,
}

/// New values for the instance of a key that stays.
#[derive(Clone, Copy)]
pub(crate) struct Edit<S> {
    pub(crate) slot: u32,
    pub(crate) instance: S,
}

/// The instance of a new key.
pub(crate) struct Arrival<S> {
    pub(crate) place_in_tail: usize,
    pub(crate) instance: S,
}

impl Roster {
    /// Fills `diff` and `edits`, and returns the new entries.
    pub(crate) fn compare<S: AttributeSet>(
        &mut self,
        columns: &[Column],
        slots: u32,
        edits: &mut Vec<Edit<S>>,
        mut list: impl Iterator<Item = (u64, impl Borrow<S>)>,
    ) -> Result<Vec<Arrival<S>>, DuplicateKey> {
        let holds = S::__comparer(|index| columns[index].bytes(slots), slots as usize, same_bits);
        self.diff.tail.clear();
        self.diff.kept.clear();
        self.diff.departed.clear();
        self.diff.arrived.clear();
        edits.clear();

        // The start that both lists share, which in most frames is all of them, needs no look-up.
        let mut old = self.keys.iter().zip(&self.slots);
        let mut common = 0;
        let first_difference = loop {
            let Some((key, instance)) = list.next() else { break None };
            match old.next() {
                // `NOBODY` fails the second test, which also spares `holds` its check of bounds.
                Some((&old_key, &slot)) if old_key == key && slot < slots => {
                    if !holds(slot as usize, instance.borrow()) {
                        edits.push(Edit { slot, instance: *instance.borrow() });
                    }
                    common += 1;
                }
                _ => break Some((key, instance)),
            }
        };
        self.diff.common = common;
        let Some(first_difference) = first_difference else { return Ok(Vec::new()) };

        let mut arrivals = Vec::new();
        let mut expected = common;
        for (key, instance) in core::iter::once(first_difference).chain(list) {
            let Some(place) = self.find(key, expected) else {
                let place_in_tail = self.diff.tail.len();
                arrivals.push(Arrival { place_in_tail, instance: *instance.borrow() });
                self.diff.tail.push(Entry { key, handle: NOBODY });
                continue;
            };
            // An earlier entry of this list has claimed that place already.
            if place < common || self.diff.kept.contains(place as u32) {
                return Err(DuplicateKey { key });
            }
            self.diff.kept.mark(place as u32);
            let handle = self.handles[place];
            if !holds(handle.slot() as usize, instance.borrow()) {
                edits.push(Edit { slot: handle.slot(), instance: *instance.borrow() });
            }
            self.diff.tail.push(Entry { key, handle });
            expected = place + 1;
        }

        // A repeated old key was caught above. A new one is in no map yet.
        let key_of = |arrival: &Arrival<S>| self.diff.tail[arrival.place_in_tail].key;
        let mut new_keys: Vec<u64> = arrivals.iter().map(key_of).collect();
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
        self.place(self.slot(key)?)
    }

    pub(crate) fn slot(&self, key: u64) -> Option<u32> {
        self.slot_of_key.get(&key).copied()
    }

    pub(crate) fn key(&self, slot: u32) -> Option<u64> {
        Some(self.keys[self.place(slot)?])
    }

    fn place(&self, slot: u32) -> Option<usize> {
        let place = *self.place_of_slot.get(slot as usize)?;
        (place != UNLISTED).then_some(place as usize)
    }

    /// The instances of the old list that the new one lacks. The caller frees their slots.
    pub(crate) fn departures(&mut self) -> Vec<Handle> {
        let Diff { common, kept, departed, .. } = &mut self.diff;
        let missing = (*common..self.handles.len()).filter(|&place| !kept.contains(place as u32));
        departed.extend(missing.map(|place| self.handles[place]).filter(|&own| own != NOBODY));
        // A copy, since freeing a slot edits this roster.
        departed.clone()
    }

    /// Takes note of the instance that was inserted for a new entry of the tail.
    pub(crate) fn arrive(&mut self, place_in_tail: usize, handle: Handle) {
        let entry = &mut self.diff.tail[place_in_tail];
        entry.handle = handle;
        let earlier = self.slot_of_key.insert(entry.key, handle.slot());
        debug_assert!(earlier.is_none(), "a key that has a slot does not arrive");
        self.diff.arrived.push(handle);
    }

    /// Makes the new list the old one.
    pub(crate) fn adopt_tail(&mut self, slots: u32) -> Synced<'_> {
        self.keys.truncate(self.diff.common);
        self.handles.truncate(self.diff.common);
        self.slots.truncate(self.diff.common);
        self.place_of_slot.resize(slots as usize, UNLISTED);
        for &Entry { key, handle } in &self.diff.tail {
            debug_assert!(handle != NOBODY, "every arrival was inserted");
            self.place_of_slot[handle.slot() as usize] = self.keys.len() as u32;
            self.keys.push(key);
            self.handles.push(handle);
            self.slots.push(handle.slot());
        }
        // Room for the next comparison, so that a list that repeats allocates nothing.
        self.diff.kept.make_room(self.keys.len());
        let Diff { departed, arrived, .. } = &self.diff;
        Synced { handles: &self.handles, departed, arrived }
    }

    /// Drops the key of a slot that is being freed, if it has one.
    pub(crate) fn forget(&mut self, slot: u32) {
        if let Some(place) = self.place(slot) {
            self.slot_of_key.remove(&self.keys[place]);
            // Closing the gap would move every later place.
            self.handles[place] = NOBODY;
            self.slots[place] = NOBODY.slot();
            self.place_of_slot[slot as usize] = UNLISTED;
        }
    }

    /// Passes the key of a slot, if it has one, on to an instance in a lower slot.
    pub(crate) fn pass_on(&mut self, slot: u32, heir: Handle) {
        if let Some(place) = self.place(slot) {
            self.slot_of_key.insert(self.keys[place], heir.slot());
            self.handles[place] = heir;
            self.slots[place] = heir.slot();
            self.place_of_slot[slot as usize] = UNLISTED;
            self.place_of_slot[heir.slot() as usize] = place as u32;
        }
    }

    /// Keeps only the memory that the living entries need.
    pub(crate) fn shrink(&mut self, slots: u32) {
        let old = core::mem::take(self);
        if old.slot_of_key.is_empty() {
            return;
        }
        let entries = old.keys.into_iter().zip(old.handles);
        let living = entries.filter(|&(_, handle)| handle != NOBODY);
        self.diff.tail.extend(living.map(|(key, handle)| Entry { key, handle }));
        self.slot_of_key = old.slot_of_key;
        self.adopt_tail(slots);
    }
}

/// Most entries of a list are unchanged, so this reads all of both with no branch. For a constant
/// length it is a few vector instructions, where `==` on more than 32 bytes is a call.
#[inline(always)]
fn same_bits(a: &[u8], b: &[u8]) -> bool {
    let (a_words, a_rest) = a.as_chunks();
    let (b_words, b_rest) = b.as_chunks();
    let mut difference = 0;
    for (a, b) in a_words.iter().zip(b_words) {
        difference |= u32::from_ne_bytes(*a) ^ u32::from_ne_bytes(*b);
    }
    difference == 0 && a_rest == b_rest
}
