//! The index of one cloud in a layer.
//!
//! It always has the points as the last frame drew them, since that is what picks ask about. A point that was
//! hidden, or is not drawn yet, has a position of NaN in it. `prepare` applies each frame's edits to it.
//!
//! A cloud gets its index in one of four ways:
//!
//! - `index_step` builds it a few points at a time.
//! - The host calls `Cloud::build_index`, maybe on another thread, and the layer *adopts* the result.
//! - The host does so on a clone that it took before some edits. The layer keeps such older versions of the
//!   cloud while it waits, so that it can tell which points to correct when it adopts their index.
//! - `set_points` replaces the cloud without moving any point, and the new cloud *inherits* the old one's
//!   index, finished or not.
//!
//! An index may be shared with the host's clones, which never change. The first edit copies it then.

use std::sync::Arc;

use becalm_picking::PointIndex;

use super::cloud::{Cloud, Entry};
use super::tracked::TrackedCloud;

#[derive(Clone, Debug)]
pub(super) enum Indexing {
    /// Picks draw every point.
    Incomplete {
        /// The first points, as far as `index_step` has come.
        grown: Arc<PointIndex>,
        /// The cloud as it once was, for each clone that the host may yet index. The newest is last.
        awaited: Vec<Cloud>,
    },
    /// It has every point that was drawn.
    Complete(Arc<PointIndex>),
}

impl Indexing {
    pub(super) fn new(tracked: &TrackedCloud) -> Self {
        if tracked.len() == 0 {
            return Self::Complete(Arc::default());
        }
        let mut indexing = Self::Incomplete { grown: Arc::default(), awaited: Vec::new() };
        indexing.adopt(tracked);
        indexing
    }

    /// The indexing for `new`, which replaces `old` and has each point at the same position. `self` is
    /// `old`'s.
    pub(super) fn inherited(&mut self, old: &TrackedCloud, new: &TrackedCloud) -> Self {
        // An old version is kept for as long as someone else holds a clone of it, and so may yet index it.
        // Copying the list would add such a clone, so first drop the versions that the host no longer holds.
        self.adopt(old);
        let mut heir = self.clone();
        heir.follow_edits(old);
        heir.wait_for(old.cloud.clone());
        new.cloud.regrade(heir.index_mut(), &old.cloud);
        heir.adopt(new);
        heir
    }

    /// The index of what was drawn, if there is one by now.
    pub(super) fn get(&mut self, tracked: &TrackedCloud) -> Option<&Arc<PointIndex>> {
        self.adopt(tracked);
        let Self::Complete(index) = self else { return None };
        debug_assert!(index.count() >= tracked.drawn_len, "a pick would miss the last points");
        Some(index)
    }

    /// Takes the newest index that the host has finished, unless there is a complete one already.
    pub(super) fn adopt(&mut self, tracked: &TrackedCloud) {
        let Self::Incomplete { awaited, .. } = self else { return };
        awaited.retain_mut(Cloud::may_get_index);
        let mut newest_first = std::iter::once(&tracked.cloud).chain(awaited.iter().rev());
        let Some((cloud, index)) = newest_first.find_map(|it| Some((it, it.index()?))) else {
            return;
        };
        let mut index = Arc::clone(index);
        if !tracked.was_drawn_as(cloud) {
            let indexed = |at: u32| cloud.points().get(at as usize)?.entry();
            let count = index.count();
            let is_wrong = |&at: &u32| at >= count || indexed(at) != tracked.drawn_entry(at);
            let wrong = (0..count.max(tracked.drawn_len)).filter(is_wrong);
            update(&mut index, wrong, |at| tracked.drawn_entry(at));
        }
        *self = Self::Complete(index);
    }

    /// Keeps the cloud as it was before an edit, in case the host finishes an index of that version.
    pub(super) fn wait_for(&mut self, earlier: Cloud) {
        if let Self::Incomplete { awaited, .. } = self {
            // With two clones of one version in this list, each would look like the host's, and neither would
            // ever be dropped.
            awaited.retain(|other| !other.shares_index_with(&earlier));
            awaited.push(earlier);
        }
    }

    /// Carries the edits since the last frame into the index. Call it just before they count as drawn.
    pub(super) fn follow_edits(&mut self, tracked: &TrackedCloud) {
        let end = match self {
            // Later points need no update, since `step` will index them as they are then.
            Self::Incomplete { grown, .. } => grown.count(),
            Self::Complete(_) => tracked.len(),
        };
        let changed = tracked.with_new_entry().chain(tracked.drawn_len..tracked.len());
        update(self.index_mut(), changed.take_while(|&at| at < end), |at| tracked.now(at).entry());
    }

    /// Indexes up to `points` more, or tidies a complete index after edits. Returns whether no work is left.
    pub(super) fn step(&mut self, tracked: &TrackedCloud, points: u32) -> bool {
        self.adopt(tracked);
        match self {
            // Tidying a shared index would copy it. That is not worth it, since an untidy index still gives
            // correct results.
            Self::Complete(index) => Arc::get_mut(index).is_none_or(|it| it.tidy(points as usize)),
            Self::Incomplete { grown, .. } => {
                let first = grown.count();
                let end = first.saturating_add(points).min(tracked.drawn_len);
                update(grown, first..end, |at| tracked.drawn_entry(at));
                if end == tracked.drawn_len {
                    *self = Self::Complete(Arc::clone(grown));
                }
                false
            }
        }
    }

    fn index_mut(&mut self) -> &mut Arc<PointIndex> {
        match self {
            Self::Incomplete { grown: index, .. } | Self::Complete(index) => index,
        }
    }
}

/// Gives these points, in ascending order, new entries.
fn update(
    index: &mut Arc<PointIndex>,
    numbers: impl Iterator<Item = u32>,
    entry_of: impl Fn(u32) -> Option<Entry>,
) {
    // The index makes room at once if it is told how many come.
    let numbers: Vec<_> = numbers.collect();
    // A shared index is copied only if there is something to change.
    if !numbers.is_empty() {
        let points = numbers.into_iter().map(|number| {
            let entry = entry_of(number).unwrap_or(Entry::NOWHERE);
            (number, entry.position, entry.radius, entry.grades)
        });
        Arc::make_mut(index).update(points).expect("the numbers leave no gap");
    }
}
