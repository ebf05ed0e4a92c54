//! A cloud as the host has edited it, and as the last frame drew it.

use becalm_instancing::Changes;
use becalm_picking::Source;

use super::cloud::Entry;
use super::record::PointRecord;
use super::{Cloud, Point};

/// All that the host can set of one point.
#[derive(Clone, Copy, Debug)]
pub(super) struct PointState {
    pub(super) point: Point,
    pub(super) hidden: bool,
}

impl PointState {
    /// How an index has it, if it is drawn.
    #[inline]
    pub(super) fn entry(&self) -> Option<Entry> {
        if self.hidden { None } else { self.point.entry() }
    }

    #[inline]
    pub(super) fn record(&self, index: u32) -> PointRecord {
        PointRecord::new(&self.point, self.hidden, index)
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
    /// The points of the last frame that have been edited since.
    edited: Changes,
    /// What that frame drew of them, in the order of their edits.
    before: Vec<PointState>,
    /// For each of them, where it is in `before`. The other points' numbers mean nothing.
    place_in_before: Vec<u32>,
}

impl TrackedCloud {
    pub(super) fn new(cloud: Cloud, source: Source, tag: u32) -> Self {
        Self {
            drawn_len: cloud.points().len() as u32,
            cloud,
            source,
            tag,
            hidden: Vec::new(),
            edited: Changes::default(),
            before: Vec::new(),
            place_in_before: Vec::new(),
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
        !self.edited.is_empty() || self.len() != self.drawn_len
    }

    /// The points of the last frame that have been edited since, in ascending order.
    pub(super) fn edited(&self) -> impl Iterator<Item = u32> {
        self.edited.iter()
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
        if self.edited.contains(index) {
            return Some(self.before[self.place_in_before[index as usize] as usize]);
        }
        (index < self.drawn_len).then(|| self.now(index))
    }

    #[inline]
    pub(super) fn drawn_entry(&self, index: u32) -> Option<Entry> {
        self.drawn(index)?.entry()
    }

    pub(super) fn edit(&mut self, edits: &[(u32, Point)]) {
        let mut any_differs = false;
        for &(index, point) in edits {
            let old = self.now(index);
            self.remember(index, old, PointState { point, ..old });
            any_differs |= point != old.point;
        }
        // Points that are shared with the host are copied only if there is something to change.
        if any_differs {
            let points = self.cloud.points_mut();
            for &(index, point) in edits {
                points[index as usize] = point;
            }
        }
    }

    pub(super) fn set_hidden(&mut self, index: u32, hidden: bool) {
        let old = self.now(index);
        self.remember(index, old, PointState { hidden, ..old });
        if hidden != old.hidden {
            self.hidden.resize(self.hidden.len().max(index as usize + 1), false);
            self.hidden[index as usize] = hidden;
        }
    }

    /// Keeps what was drawn of a point that is about to change. A write that changes nothing for the
    /// index or the GPU counts as no edit.
    #[inline]
    fn remember(&mut self, index: u32, old: PointState, new: PointState) {
        if index >= self.drawn_len || self.edited.contains(index) {
            return;
        }
        if old.entry() == new.entry() && old.record(index) == new.record(index) {
            return;
        }
        if self.place_in_before.len() < self.drawn_len as usize {
            debug_assert!(self.before.is_empty(), "the length changes only between frames");
            // The system hands out zeroed memory without touching it, so this takes no time.
            self.place_in_before = vec![0; (self.drawn_len as usize).next_power_of_two()];
        }
        self.edited.mark(index);
        self.place_in_before[index as usize] = self.before.len() as u32;
        self.before.push(old);
    }

    /// Makes the edits part of what was drawn.
    pub(super) fn settle(&mut self) {
        self.edited.clear();
        self.before = Vec::new();
        self.drawn_len = self.len();
    }
}
