//! The index of a cloud that may be edited.
//!
//! A cloud's own index is shared with the host's clones, and another thread may still be building it.
//! So it is never edited. The layer notes the points that have moved since, and once the index is
//! there, it takes it or a copy for its own and brings that up to date.

use std::sync::{Arc, OnceLock};

use becalm_instancing::Changes;
use becalm_picking::PointIndex;

use super::tracked::TrackedCloud;

#[derive(Debug)]
pub(super) struct Indexing {
    /// The index of the cloud as it once was. It is not used once there is an own one.
    shared: Arc<OnceLock<PointIndex>>,
    own: Option<PointIndex>,
    /// The points that were drawn elsewhere than the index has them, or that it lacks.
    behind: Changes,
}

impl Indexing {
    pub(super) fn new(tracked: &TrackedCloud) -> Self {
        let own = (tracked.len() == 0).then(PointIndex::default);
        Self { shared: Arc::clone(&tracked.cloud.index), own, behind: Changes::default() }
    }

    /// Switches to an index that the host has built of the cloud as it is now, if there is no other.
    /// Call it before an edit too, which would lose that index.
    pub(super) fn follow(&mut self, tracked: &TrackedCloud) {
        let newer = &tracked.cloud.index;
        if newer.get().is_some() && self.complete(tracked).is_none() {
            (self.shared, self.own) = (Arc::clone(newer), None);
            self.behind.clear();
            // That index has these where they will be drawn next.
            tracked.before.keys().for_each(|&index| self.behind.mark(index));
        }
    }

    /// Notes the edits that are about to be drawn.
    pub(super) fn note(&mut self, tracked: &TrackedCloud) {
        self.follow(tracked);
        for (&index, (old, _)) in &tracked.before {
            if old.place() != tracked.now(index).0.place() {
                self.behind.mark(index);
            }
        }
        self.behind.mark_range(tracked.drawn_len..tracked.len());
    }

    /// The index of what was drawn, if it is complete. It may have undrawn points at its end.
    pub(super) fn get(&mut self, tracked: &TrackedCloud) -> Option<&PointIndex> {
        self.follow(tracked);
        if !self.behind.is_empty() && self.own.is_none() && self.shared.get().is_some() {
            self.own = Arc::unwrap_or_clone(std::mem::take(&mut self.shared)).into_inner();
        }
        if let Some(own) = &mut self.own
            && !self.behind.is_empty()
        {
            // An index that is being built in steps will come to the later points by itself.
            let mut count = own.count();
            let reached = self.behind.iter().take_while(|&index| {
                count += u32::from(index == count);
                index < count
            });
            add(own, tracked, reached);
            self.behind.clear();
        }
        self.complete(tracked)
    }

    fn complete(&self, tracked: &TrackedCloud) -> Option<&PointIndex> {
        self.own.as_ref().or(self.shared.get()).filter(|index| index.count() >= tracked.drawn_len)
    }

    /// Indexes up to `points` more, and says whether the index is complete and tidy.
    pub(super) fn step(&mut self, tracked: &TrackedCloud, points: u32) -> bool {
        if self.get(tracked).is_some() {
            return self.own.as_mut().is_none_or(|own| own.tidy(points as usize));
        }
        let own = self.own.get_or_insert_default();
        add(own, tracked, own.count()..tracked.drawn_len.min(own.count().saturating_add(points)));
        false
    }
}

fn add(index: &mut PointIndex, tracked: &TrackedCloud, numbers: impl Iterator<Item = u32>) {
    let place = |number: u32| {
        let (point, _) = tracked.drawn(number);
        (number, point.position, point.usable_radius())
    };
    index.update(numbers.map(place)).expect("the numbers leave no gap");
}
