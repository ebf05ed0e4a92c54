//! A cloud in a layer, with its index. Every edit passes through here, so that the two stay in step.

use std::sync::{Mutex, MutexGuard, PoisonError};

use becalm_picking::PointIndex;

use super::indexing::Indexing;
use super::tracked::TrackedCloud;
use super::{Cloud, Point, PointError};

#[derive(Debug)]
pub(super) struct HeldCloud {
    pub(super) tracked: TrackedCloud,
    pub(super) visible: bool,
    /// In a mutex because a pick, which has only `&self`, may be the first to notice that another thread has
    /// finished the index.
    indexing: Mutex<Indexing>,
}

impl HeldCloud {
    pub(super) fn new(tracked: TrackedCloud) -> Self {
        Self { indexing: Indexing::new(&tracked).into(), tracked, visible: true }
    }

    /// A copy with new values for the same objects. `self` stays as it is, since picks read it until the next
    /// frame.
    pub(super) fn with_points(&self, cloud: Cloud) -> Self {
        let mut tracked = self.tracked.with_points(cloud);
        let lacks_index = tracked.cloud.index().is_none();
        let indexing = if lacks_index && tracked.cloud.has_places_of(&self.tracked.cloud) {
            let mut indexing = self.indexing().inherited(&self.tracked, &tracked);
            // Store the index in the new `Cloud` too, so that it is still indexed if the host removes it from
            // the layer.
            if let Some(index) = indexing.get(&tracked)
                && tracked.was_drawn_as(&tracked.cloud)
            {
                tracked.cloud.set_index(index);
            } else if let Some(mut index) = self.tracked.cloud.index().cloned() {
                // The layer's index lacks the hidden points, but the old cloud's own has them all.
                tracked.cloud.regrade(&mut index, &self.tracked.cloud);
                tracked.cloud.set_index(&index);
            }
            indexing
        } else {
            Indexing::new(&tracked)
        };
        Self { tracked, visible: self.visible, indexing: indexing.into() }
    }

    pub(super) fn edit(&mut self, points: &[(u32, Point)]) -> Result<(), PointError> {
        self.check(points.iter().map(|&(index, _)| index))?;
        let old = self.tracked.cloud.points();
        if points.iter().any(|(index, new)| new.entry() != old[*index as usize].entry()) {
            self.part_from_index();
        }
        self.tracked.edit(points);
        Ok(())
    }

    pub(super) fn set_hidden(&mut self, indices: &[u32], hidden: bool) -> Result<(), PointError> {
        self.check(indices.iter().copied())?;
        self.tracked.set_hidden(indices, hidden);
        Ok(())
    }

    pub(super) fn append(&mut self, points: &[Point]) {
        if !points.is_empty() {
            self.part_from_index();
            self.tracked.cloud.points_mut().extend(points);
        }
    }

    /// Makes the edits part of what was drawn.
    pub(super) fn settle(&mut self) {
        self.indexing().follow_edits(&self.tracked);
        self.tracked.settle();
        self.indexing().adopt(&self.tracked);
    }

    pub(super) fn is_indexed(&self) -> bool {
        self.indexing().get(&self.tracked).is_some()
    }

    /// Indexes up to `points` more, and says whether nothing was left to do.
    pub(super) fn index_step(&mut self, points: u32) -> bool {
        self.indexing().step(&self.tracked, points)
    }

    /// Searches the index of what was drawn, if there is one.
    pub(super) fn with_index<T>(&self, search: impl FnOnce(&PointIndex) -> T) -> Option<T> {
        self.indexing().get(&self.tracked).map(|index| search(index))
    }

    /// Call it before an edit that invalidates the `Cloud`'s own index, whether that is finished or still
    /// being built.
    fn part_from_index(&mut self) {
        self.indexing().adopt(&self.tracked);
        if let Some(earlier) = self.tracked.cloud.part_from_index() {
            self.indexing().wait_for(earlier);
        }
    }

    fn check(&self, indices: impl Iterator<Item = u32>) -> Result<(), PointError> {
        let count = self.tracked.len();
        match indices.max() {
            Some(index) if index >= count => Err(PointError::NoPoint { index, count }),
            _ => Ok(()),
        }
    }

    fn indexing(&self) -> MutexGuard<'_, Indexing> {
        self.indexing.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
