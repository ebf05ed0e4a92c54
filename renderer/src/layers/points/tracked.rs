//! A cloud as the host has edited it, and as the last frame drew it.

use becalm_instancing::Changes;
use becalm_picking::Source;

use super::cloud::Entry;
use super::record::PointRecord;
use super::{Cloud, Point};

/// Up to this many edited points are found by a linear search. That avoids the table `places`, where the
/// first write to a page takes longer than all the rest of an edit.
const FEW_EDITS: usize = 16;

/// All that the host can set of one point.
#[derive(Clone, Copy, Debug)]
pub(super) struct PointState {
    pub(super) point: Point,
    pub(super) hidden: bool,
}

impl PointState {
    /// Its entry in an index, or `None` if it is not drawn.
    #[inline]
    pub(super) fn entry(&self) -> Option<Entry> {
        if self.hidden { None } else { self.point.entry() }
    }

    #[inline]
    pub(super) fn record(&self, index: u32) -> PointRecord {
        PointRecord::new(&self.point, self.hidden, index)
    }
}

/// The points of the last frame that have been edited since.
#[derive(Debug, Default)]
struct Edits {
    all: Changes,
    /// Those whose entry in the spatial index has changed.
    with_new_entry: Changes,
    /// What that frame drew of them, in the order of their first edits.
    before: Vec<PointState>,
    /// The first few of them, in the same order.
    first_few: Vec<u32>,
    /// By point index: where each of the other edited points is in `before`. The entries of all other points
    /// are meaningless.
    places: Vec<u32>,
}

impl Edits {
    /// Call it before up to `edits` more among `drawn_len` points.
    fn make_room(&mut self, edits: usize, drawn_len: u32) {
        let drawn_len = drawn_len as usize;
        self.before.reserve(edits.min(drawn_len - self.before.len()));
        if self.places.len() < drawn_len {
            debug_assert!(self.before.is_empty(), "the length changes only between frames");
            // The system hands out zeroed memory without touching it, so this takes no time.
            self.places = vec![0; drawn_len.next_power_of_two()];
        }
    }

    /// A write that changes nothing for the index or the GPU counts as no edit.
    #[inline(always)]
    fn note(&mut self, index: u32, old: PointState, new: PointState) {
        if old.entry() != new.entry() {
            self.with_new_entry.mark(index);
        } else if old.record(index) == new.record(index) {
            return;
        }
        if !self.all.contains(index) {
            self.all.mark(index);
            if self.first_few.len() < FEW_EDITS {
                self.first_few.push(index);
            } else {
                self.places[index as usize] = self.before.len() as u32;
            }
            self.before.push(old);
        }
    }

    fn before(&self, index: u32) -> Option<PointState> {
        if !self.all.contains(index) {
            return None;
        }
        let among_first = self.first_few.iter().position(|&edited| edited == index);
        let place = among_first.unwrap_or_else(|| self.places[index as usize] as usize);
        Some(self.before[place])
    }

    fn clear(&mut self) {
        self.all.clear();
        self.with_new_entry.clear();
        self.first_few.clear();
        // A host that moves many points is likely to move as many for the next frame.
        self.before.shrink_to_fit();
        self.before.clear();
    }
}

#[derive(Debug)]
pub(super) struct TrackedCloud {
    pub(super) cloud: Cloud,
    pub(super) source: Source,
    /// Tells this cloud from others that have had its source.
    pub(super) tag: u32,
    /// How many points the last frame had. Those after them are appended since.
    pub(super) drawn_len: u32,
    /// It is only as long as the last point that was ever hidden.
    hidden: Vec<bool>,
    edits: Edits,
}

impl TrackedCloud {
    pub(super) fn new(cloud: Cloud, source: Source, tag: u32) -> Self {
        Self {
            drawn_len: cloud.points().len() as u32,
            cloud,
            source,
            tag,
            hidden: Vec::new(),
            edits: Edits::default(),
        }
    }

    /// The same objects with new values. Those that are hidden stay so.
    pub(super) fn with_points(&self, cloud: Cloud) -> Self {
        let hidden = self.hidden.iter().copied().take(cloud.points().len()).collect();
        Self { hidden, ..Self::new(cloud, self.source, self.tag) }
    }

    pub(super) fn len(&self) -> u32 {
        self.cloud.points().len() as u32
    }

    pub(super) fn is_edited(&self) -> bool {
        !self.edits.all.is_empty() || self.len() != self.drawn_len
    }

    /// The points of the last frame that have been edited since, in ascending order.
    pub(super) fn edited(&self) -> impl Iterator<Item = u32> {
        self.edits.all.iter()
    }

    /// Those of them whose [`Entry`] has changed.
    pub(super) fn with_new_entry(&self) -> impl Iterator<Item = u32> {
        self.edits.with_new_entry.iter()
    }

    /// Whether it is known, without comparing them, that the last frame drew just these points.
    pub(super) fn was_drawn_as(&self, cloud: &Cloud) -> bool {
        self.cloud.shares_points_with(cloud) && !self.is_edited() && self.hidden.is_empty()
    }

    #[inline]
    pub(super) fn now(&self, index: u32) -> PointState {
        PointState {
            point: self.cloud.points()[index as usize],
            hidden: self.hidden.get(index as usize) == Some(&true),
        }
    }

    /// A point as the last frame had it, if it had it.
    #[inline]
    pub(super) fn drawn(&self, index: u32) -> Option<PointState> {
        (index < self.drawn_len)
            .then(|| self.edits.before(index).unwrap_or_else(|| self.now(index)))
    }

    #[inline]
    pub(super) fn drawn_entry(&self, index: u32) -> Option<Entry> {
        self.drawn(index)?.entry()
    }

    pub(super) fn edit(&mut self, edits: &[(u32, Point)]) {
        // Points that are shared with the host are copied only if there is something to change.
        if edits.iter().all(|&(index, point)| point == self.now(index).point) {
            return;
        }
        self.edits.make_room(edits.len(), self.drawn_len);
        let points = self.cloud.points_mut();
        for &(index, new) in edits {
            let old = std::mem::replace(&mut points[index as usize], new);
            if index < self.drawn_len {
                let hidden = self.hidden.get(index as usize) == Some(&true);
                let state = |point| PointState { point, hidden };
                self.edits.note(index, state(old), state(new));
            }
        }
    }

    pub(super) fn set_hidden(&mut self, indices: &[u32], hidden: bool) {
        self.edits.make_room(indices.len(), self.drawn_len);
        for &index in indices {
            let old = self.now(index);
            if old.hidden == hidden {
                continue;
            }
            self.hidden.resize(self.hidden.len().max(index as usize + 1), false);
            self.hidden[index as usize] = hidden;
            if index < self.drawn_len {
                self.edits.note(index, old, PointState { hidden, ..old });
            }
        }
    }

    /// Call it for a frame with no edits. It frees the memory that was reserved for them.
    pub(super) fn rest(&mut self) {
        debug_assert!(!self.is_edited(), "picks would lose what was drawn");
        self.edits.before = Vec::new();
    }

    /// Makes the edits part of what was drawn.
    pub(super) fn settle(&mut self) {
        self.edits.clear();
        self.drawn_len = self.len();
    }
}
