//! A cloud as the host has edited it, and as the last frame drew it.

use std::collections::BTreeMap;

use becalm_picking::Source;

use super::record::PointRecord;
use super::{Cloud, Point};

/// A point, and whether the host has hidden it.
pub(super) type Shown = (Point, bool);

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
    pub(super) before: BTreeMap<u32, Shown>,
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

    pub(super) fn now(&self, index: u32) -> Shown {
        (self.cloud.points()[index as usize], self.hidden.get(index as usize) == Some(&true))
    }

    pub(super) fn drawn(&self, index: u32) -> Shown {
        self.before.get(&index).copied().unwrap_or_else(|| self.now(index))
    }

    /// A write that leaves the GPU's record as it is counts as no edit.
    pub(super) fn set(&mut self, index: u32, new @ (point, hidden): Shown) {
        let (old, at) = (self.now(index), index as usize);
        let [was, is] = [old, new].map(|(point, hidden)| PointRecord::new(&point, hidden, index));
        if index < self.drawn_len && bytemuck::bytes_of(&was) != bytemuck::bytes_of(&is) {
            self.before.entry(index).or_insert(old);
        }
        if point != old.0 {
            self.cloud.points_mut(point.place() != old.0.place())[at] = point;
        }
        if hidden != old.1 {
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
