//! The index of one cloud in a layer.
//!
//! It always has its points as the last frame drew them, since that is what picks ask about. A point
//! that was hidden, or is not drawn yet, is at NaN in it. `prepare` carries each frame's edits into it.
//!
//! There are four ways to an index:
//!
//! - `index_step` grows one.
//! - The host builds the cloud's own, maybe on another thread, and the layer *adopts* it.
//! - The host builds that of a clone, which it took before some edits. The layer keeps such clouds
//!   while it waits, so that it can tell which points to correct when it adopts their index.
//! - `set_points` moves no point, and the new cloud *inherits* all that the old one had.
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

    /// For a cloud that takes the place of `old`, whose indexing this is, with each point where it was.
    pub(super) fn inherited(&mut self, old: &TrackedCloud, new: &TrackedCloud) -> Self {
        // A cloud is awaited while someone else holds a clone of it, and so may yet index it. The heir's
        // list would count as such a holder, so first drop the clouds that the host has let go.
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

    /// Takes the cloud as it is before an edit that its index would not survive.
    pub(super) fn wait_for(&mut self, earlier: Cloud) {
        if let Self::Incomplete { awaited, .. } = self {
            // Two clones in this list would each take the other for the host's, and never be dropped.
            awaited.retain(|other| !other.shares_index_with(&earlier));
            awaited.push(earlier);
        }
    }

    /// Carries the edits since the last frame into the index. Call it just before they count as drawn.
    pub(super) fn follow_edits(&mut self, tracked: &TrackedCloud) {
        let end = match self {
            // The steps will come to the later points by themselves.
            Self::Incomplete { grown, .. } => grown.count(),
            Self::Complete(_) => tracked.len(),
        };
        let changed = tracked.with_new_entry().chain(tracked.drawn_len..tracked.len());
        update(self.index_mut(), changed.take_while(|&at| at < end), |at| tracked.now(at).entry());
    }

    /// Indexes up to `points` more, and says whether the index was complete and is now tidy.
    pub(super) fn step(&mut self, tracked: &TrackedCloud, points: u32) -> bool {
        self.adopt(tracked);
        match self {
            // One that is shared is not worth a copy: searches are right without the upkeep.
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
