//! A cloud as the host has edited it, and as the last frame drew it.

use std::collections::BTreeMap;

use becalm_picking::Source;

use super::record::PointRecord;
use super::{Cloud, Point};

#[derive(Debug)]
pub(super) struct TrackedCloud {
    pub(super) cloud: Cloud,
    pub(super) source: Source,
    /// Tells this cloud from others that have had its source.
    pub(super) tag: u32,
    /// It is only as long as the last point that was ever hidden.
    pub(super) hidden: Vec<bool>,
    /// How many points the last frame had. Those after them are appended since.
    pub(super) drawn_len: u32,
    /// What the last frame drew of the points that have been edited since.
    pub(super) before: BTreeMap<u32, (Point, bool)>,
}

impl TrackedCloud {
    pub(super) fn new(cloud: Cloud, source: Source, tag: u32) -> Self {
        let drawn_len = cloud.points().len() as u32;
        Self { cloud, source, tag, hidden: Vec::new(), drawn_len, before: BTreeMap::new() }
    }

    pub(super) fn len(&self) -> u32 {
        self.cloud.points().len() as u32
    }

    pub(super) fn is_edited(&self) -> bool {
        !self.before.is_empty() || self.len() != self.drawn_len
    }

    /// A point as it is now, and whether the host has hidden it.
    #[inline]
    pub(super) fn now(&self, index: u32) -> (&Point, bool) {
        (&self.cloud.points()[index as usize], self.hidden.get(index as usize) == Some(&true))
    }

    #[inline]
    pub(super) fn drawn(&self, index: u32) -> (&Point, bool) {
        self.before.get(&index).map_or_else(|| self.now(index), |(point, hidden)| (point, *hidden))
    }

    /// A write that leaves the GPU's record as it is counts as no edit.
    pub(super) fn set(&mut self, index: u32, point: Point, hidden: bool) {
        let (at, (&old, was_hidden)) = (index as usize, self.now(index));
        let was = PointRecord::new(&old, was_hidden, index);
        let is = PointRecord::new(&point, hidden, index);
        if index < self.drawn_len && bytemuck::bytes_of(&was) != bytemuck::bytes_of(&is) {
            self.before.entry(index).or_insert((old, was_hidden));
        }
        if point != old {
            self.cloud.points_mut(point.place() != old.place())[at] = point;
        }
        if hidden != was_hidden {
            self.hidden.resize(self.hidden.len().max(at + 1), false);
            self.hidden[at] = hidden;
        }
    }

    /// Makes the edits part of what was drawn.
    pub(super) fn settle(&mut self) {
        self.before.clear();
        self.drawn_len = self.len();
    }
}
