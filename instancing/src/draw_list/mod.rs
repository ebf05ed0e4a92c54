//! Which slots to draw, and in what order.
//!
//! In one sorted array, removing the first entry would move all the others, and they would all be
//! uploaded. So the sequence is cut into *chunks* of at most 512 entries. Each chunk has a fixed
//! place in the GPU's buffer, and a short table holds the order of the chunks. An edit shifts part
//! of one chunk. A full chunk is split, and one that has dwindled is merged with a neighbour, so
//! any two neighbours together are more than half a chunk. That bounds the buffer and the number
//! of draws. The unused end of a chunk is never drawn, so it need not be cleared.
//!
//! A merge leaves one chunk's place in the buffer unused. A later removal moves the buffer's last chunk
//! there, so the buffer shrinks with the list while each edit moves at most one chunk.
//!
//! The list stores only slots, at 4 bytes each, and asks the caller for their ranks. A removal cannot ask,
//! since the caller has often forgotten the rank by then. So it looks up the slot's chunk in the `homes`
//! table.

mod homes;

use alloc::{collections::BTreeSet, vec::Vec};
use core::ops::Range;

use crate::Changes;
use homes::Homes;

const CHUNK: usize = 512;
/// A list keeps its tables until they are this many times too large.
const SPARE_ROOM: usize = 4;

/// A slot's sort key and draw group in a [`DrawList`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rank {
    /// Slots are drawn by ascending `order`, and those with equal `order` by ascending slot.
    pub order: u64,
    /// Consecutive slots of the same group can share a draw call. A group might stand for a mesh and a
    /// material.
    pub group: u32,
}

/// An ordered list of slots to draw, in which one edit changes at most two chunks of 512 entries.
///
/// Copy it into a GPU buffer of [`buffer_len`](Self::buffer_len) entries, such as a vertex buffer that
/// steps by instance. Its [`changes`](Self::changes) are planned and uploaded like a column's. Appending
/// changes one entry. An edit in the middle shifts the rest of its chunk, which is a few KiB to upload
/// however long the list is. Removing a slot needs no rank, and the buffer shrinks with the list.
///
/// The list stores no ranks: its methods take a function that returns any listed slot's [`Rank`]. If ranks
/// can change, use [`update`](Self::update), which takes all of a frame's changes at once.
/// [`insert`](Self::insert) does a binary search, so it needs every listed slot to still have the `order`
/// that it was inserted with: first [`remove`](Self::remove) those whose order has changed.
///
/// ```
/// use becalm_instancing::{DrawList, Rank};
///
/// let mesh_of_slot = [7, 3, 7, 3];
/// let rank = |slot: u32| {
///     let mesh = mesh_of_slot[slot as usize];
///     Rank { order: u64::from(mesh), group: mesh }
/// };
/// let mut list = DrawList::default();
/// list.assign([0, 1, 2], rank);
/// list.insert(3, rank);
///
/// let buffer: Vec<_> = (0..list.buffer_len()).map(|at| list.slot_at(at).unwrap_or(0)).collect();
/// assert_eq!(buffer, [1, 3, 0, 2]);
/// assert_eq!(list.runs(rank), [(3, 0..2), (7, 2..4)]); // A mesh and its range of instances.
/// ```
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    /// Chunk `i` starts at position `i * CHUNK` of the buffer.
    chunks: Vec<Chunk>,
    /// The chunks that hold anything, in the order of drawing.
    sequence: Vec<usize>,
    /// The others.
    unused: BTreeSet<usize>,
    /// Built by the first removal, so that a list which is only ever assigned does not pay for it.
    homes: Option<Homes>,
    len: usize,
    changes: Changes,
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    slots: Vec<u32>,
    /// Their group, if they are known to share one. It saves reading them to find the runs.
    group: Option<u32>,
}

impl Chunk {
    /// Updates `group` for slots that join the chunk. `None` stands for slots of mixed groups.
    fn take_in(&mut self, group: Option<u32>) {
        if self.group != group {
            self.group = None;
        }
    }
}

/// A slot with its rank.
struct Ranked {
    order: u64,
    slot: u32,
    group: u32,
}

/// Where a slot is in the list, or would be.
#[derive(Default)]
struct Location {
    /// Its chunk's place in the sequence.
    step: usize,
    /// Its place in that chunk.
    at: usize,
    is_listed: bool,
}

impl DrawList {
    /// Replaces the whole list, as after a camera move. Only the positions that now hold another
    /// slot count as changed, so assigning the same list again changes nothing.
    pub fn assign(&mut self, slots: impl IntoIterator<Item = u32>, rank: impl Fn(u32) -> Rank) {
        let ranked = |slot| {
            let Rank { order, group } = rank(slot);
            Ranked { order, slot, group }
        };
        let mut ranked: Vec<_> = slots.into_iter().map(ranked).collect();
        // Sorting by slot brings repeats together, and the stable sort then keeps it for equal orders. Both
        // are quick in the usual case, where slots come in order and few orders differ.
        ranked.sort_unstable_by_key(|own| own.slot);
        ranked.dedup_by_key(|own| own.slot);
        ranked.sort_by_key(|own| own.order);

        self.len = ranked.len();
        self.chunks.resize_with(self.len.div_ceil(CHUNK), Chunk::default);
        self.sequence = (0..self.chunks.len()).collect();
        self.unused.clear();
        self.homes = None;
        for (place, ranked) in ranked.chunks(CHUNK).enumerate() {
            let chunk = &mut self.chunks[place];
            // One range for the chunk, from its first difference to its last, is as cheap to send as several.
            let differs = |&at: &usize| chunk.slots.get(at) != Some(&ranked[at].slot);
            if let Some(first) = (0..ranked.len()).find(differs) {
                let last = (0..ranked.len()).rfind(differs).unwrap_or(first);
                self.changes.mark_range(positions(place, first..last + 1));
            }
            chunk.slots.clear();
            chunk.slots.extend(ranked.iter().map(|own| own.slot));
            let first = ranked[0].group;
            chunk.group = ranked.iter().all(|own| own.group == first).then_some(first);
        }
    }

    /// Moves each of the `changed` slots to where its rank now belongs, or removes it if `rank` returns
    /// `None`. `changed` must include every listed slot whose rank has changed.
    /// [`Instances::dirty_slots`](crate::Instances::dirty_slots) gives those, for the attribute that the
    /// rank depends on.
    pub fn update(
        &mut self,
        changed: impl IntoIterator<Item = u32, IntoIter: Clone>,
        rank: impl Fn(u32) -> Option<Rank>,
    ) {
        let changed = changed.into_iter();
        // Remove them all first, since an insertion searches by the ranks of the other slots.
        changed.clone().for_each(|slot| self.remove(slot));
        for slot in changed.filter(|&slot| rank(slot).is_some()) {
            self.insert(slot, |slot| rank(slot).unwrap_or_default());
        }
    }

    /// Adds a slot. Inserting a listed slot again marks its position as changed. Do that after changing
    /// its group, or other data that your buffer holds for it.
    pub fn insert(&mut self, slot: u32, rank: impl Fn(u32) -> Rank) {
        let group = Some(rank(slot).group);
        let Location { mut step, mut at, is_listed } = self.find(slot, &rank);
        if self.sequence.is_empty() {
            self.add_chunk(0, Chunk { slots: Vec::new(), group });
        }
        let chunk = &mut self.chunks[self.sequence[step]];
        if !is_listed && chunk.slots.len() == CHUNK {
            // Appending starts an empty chunk, so that a list that only grows stays packed.
            let kept = if at == CHUNK { CHUNK } else { CHUNK / 2 };
            let upper = Chunk { slots: chunk.slots.split_off(kept), group: chunk.group };
            self.add_chunk(step + 1, upper);
            if at >= kept {
                step += 1;
                at -= kept;
            }
        }

        let place = self.sequence[step];
        let chunk = &mut self.chunks[place];
        chunk.take_in(group);
        if is_listed {
            self.changes.mark_range(positions(place, at..at + 1));
        } else {
            chunk.slots.insert(at, slot);
            self.len += 1;
            // The rest of the chunk has moved up by one.
            self.changes.mark_range(positions(place, at..chunk.slots.len()));
            if let Some(homes) = &mut self.homes {
                homes.set(&[slot], place);
            }
        }
    }

    /// Removes a slot, if it is listed. The first removal after an [`assign`](Self::assign) reads the whole
    /// list, to build a table of about 4 bytes a slot that makes later removals fast.
    pub fn remove(&mut self, slot: u32) {
        let Some(Location { step, at, .. }) = self.take_location(slot) else { return };
        let place = self.sequence[step];
        let slots = &mut self.chunks[place].slots;
        slots.remove(at);
        self.len -= 1;
        self.changes.mark_range(positions(place, at..slots.len()));
        let mut has_merged = false;
        if slots.is_empty() {
            self.drop_chunk(step);
        } else {
            has_merged = self.merge_with_next(step);
        }
        // The chunk before has a shorter neighbour now, or a new one.
        if step > 0 {
            has_merged |= self.merge_with_next(step - 1);
        }
        // A merge may have changed a second chunk already.
        if !has_merged {
            self.fill_unused_place();
        }
    }

    /// The number of listed slots.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no slot is listed.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The draw calls, in order: each is a group, and the positions in the buffer that hold its slots. It
    /// takes time in proportion to the number of chunks, plus the length of those that mix groups.
    pub fn runs(&self, rank: impl Fn(u32) -> Rank) -> Vec<(u32, Range<u32>)> {
        let mut runs: Vec<(u32, Range<u32>)> = Vec::new();
        for &place in &self.sequence {
            let Chunk { slots, group } = &self.chunks[place];
            debug_assert!(!slots.is_empty(), "a chunk that empties leaves the sequence");
            // A chunk that is known to be of one group is taken in one step.
            let step = if group.is_some() { slots.len() } else { 1 };
            for at in (0..slots.len()).step_by(step) {
                let group = group.unwrap_or_else(|| rank(slots[at]).group);
                let Range { start, end } = positions(place, at..at + step);
                match runs.last_mut() {
                    Some((last, so_far)) if *last == group && so_far.end == start => {
                        so_far.end = end
                    }
                    _ => runs.push((group, start..end)),
                }
            }
        }
        runs
    }

    /// The entries that the buffer must have room for. Right after [`assign`](Self::assign) that is
    /// [`len`](Self::len). Edits leave gaps, which can take it to about four times the length, plus
    /// two chunks.
    pub fn buffer_len(&self) -> u32 {
        let last = self.chunks.iter().enumerate().next_back();
        last.map_or(0, |(place, chunk)| positions(place, 0..chunk.slots.len()).end)
    }

    /// The slot at a position of the buffer, unless that is in a gap, where any value will do.
    #[inline]
    pub fn slot_at(&self, position: u32) -> Option<u32> {
        let chunk = self.chunks.get(position as usize / CHUNK)?;
        chunk.slots.get(position as usize % CHUNK).copied()
    }

    /// The positions of the buffer that changed.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// Forgets the changes, once they are uploaded.
    pub fn clear_changes(&mut self) {
        self.changes.clear();
        // Free memory once the list has shrunk a lot, so that reallocations are rare.
        if self.changes.room() > SPARE_ROOM * (self.chunks.len() + SPARE_ROOM) * CHUNK {
            self.changes.shrink_to(self.buffer_len());
            self.chunks.shrink_to_fit();
            self.sequence.shrink_to_fit();
        }
    }

    fn find(&self, slot: u32, rank: impl Fn(u32) -> Rank) -> Location {
        // A slot that comes after all others belongs in the last chunk, so that one is not asked.
        let Some((_, all_but_last)) = self.sequence.split_last() else {
            return Location::default();
        };
        let key = |slot| (rank(slot).order, slot);
        let wanted = key(slot);
        let slots = |&place: &usize| &self.chunks[place].slots;
        let ends_before = |place: &usize| slots(place).last().is_some_and(|&it| key(it) < wanted);
        let step = all_but_last.partition_point(ends_before);
        // An error holds the place at which the slot would be inserted.
        let found = slots(&self.sequence[step]).binary_search_by_key(&wanted, |&held| key(held));
        let (Ok(at) | Err(at)) = found;
        Location { step, at, is_listed: found.is_ok() }
    }

    /// Finds a listed slot without using its rank, and removes it from `homes`.
    fn take_location(&mut self, slot: u32) -> Option<Location> {
        let homes = self.homes.get_or_insert_with(|| {
            let mut homes = Homes::default();
            for (place, chunk) in self.chunks.iter().enumerate() {
                homes.set(&chunk.slots, place);
            }
            homes
        });
        let place = homes.take(slot)?;
        let at = self.chunks[place].slots.iter().position(|&held| held == slot)?;
        Some(Location { step: self.step_of(place), at, is_listed: true })
    }

    fn step_of(&self, place: usize) -> usize {
        let step = self.sequence.iter().position(|&held| held == place);
        step.expect("a chunk that holds anything is in the sequence")
    }

    /// Puts a chunk at `step` of the sequence. It takes an unused place if there is one, which keeps the
    /// buffer short.
    fn add_chunk(&mut self, step: usize, chunk: Chunk) {
        let place = self.unused.pop_first().unwrap_or_else(|| {
            self.chunks.push(Chunk::default());
            self.chunks.len() - 1
        });
        debug_assert!(self.chunks[place].slots.is_empty(), "an unused chunk holds no slots");
        self.chunks[place] = chunk;
        self.sequence.insert(step, place);
        self.moved_in(place, 0);
    }

    /// Takes the chunk at `step` out of the sequence. The buffer never ends with an unused place.
    fn drop_chunk(&mut self, step: usize) -> Chunk {
        let place = self.sequence.remove(step);
        let chunk = core::mem::take(&mut self.chunks[place]);
        self.unused.insert(place);
        while self.unused.last().is_some_and(|&last| last + 1 == self.chunks.len()) {
            self.unused.pop_last();
            self.chunks.pop();
        }
        chunk
    }

    /// Moves the buffer's last chunk to an unused place, if there is one.
    fn fill_unused_place(&mut self) {
        if !self.unused.is_empty() {
            let step = self.step_of(self.chunks.len() - 1);
            let chunk = self.drop_chunk(step);
            self.add_chunk(step, chunk);
        }
    }

    /// Joins two neighbours if they fit in half a chunk, and says whether it did.
    fn merge_with_next(&mut self, step: usize) -> bool {
        let Some(&[first, second]) = self.sequence.get(step..step + 2) else { return false };
        let [start, added] = [first, second].map(|place| self.chunks[place].slots.len());
        let fits = start + added <= CHUNK / 2;
        if fits {
            let Chunk { slots, group } = self.drop_chunk(step + 1);
            self.chunks[first].slots.extend(slots);
            self.chunks[first].take_in(group);
            self.moved_in(first, start);
        }
        fits
    }

    /// Takes note that the slots of the chunk at `place`, from `start` on, came from another chunk.
    fn moved_in(&mut self, place: usize, start: usize) {
        let slots = &self.chunks[place].slots;
        self.changes.mark_range(positions(place, start..slots.len()));
        if let Some(homes) = &mut self.homes {
            homes.set(&slots[start..], place);
        }
    }
}

/// Where a part of the chunk at `place` lies in the buffer.
fn positions(place: usize, part: Range<usize>) -> Range<u32> {
    debug_assert!(part.end <= CHUNK, "a longer chunk would overlap the next in the buffer");
    (place * CHUNK + part.start) as u32..(place * CHUNK + part.end) as u32
}
