//! The trees of an index that is edited.
//!
//! A tree never changes. Each update builds a small new one from its own points, and a search walks
//! them all. A moved point therefore has several entries, of which only the newest counts: updates
//! are numbered, and an entry is stale if its point moved in an update later than its tree.
//!
//! To keep the trees few, four of a like size are merged into one, which drops their stale entries.
//! A merge advances a little with each update, in proportion to that update's size, and its sources
//! are searched until it is complete. So no update pays for more than its own points.

use alloc::vec::Vec;

use super::tree::{Ball, Sapling, Tree};

/// How many trees of a like size are merged.
const FAN_IN: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Forest {
    /// The tree of an index that was built at once. It is apart so that it needs no list.
    first: Tree,
    resting: Vec<Tree>,
    merges: Vec<Merge>,
    /// The number of the last update.
    updates: u64,
    /// For each point up to the last that moved, the number of the update that moved it.
    pub(super) moved_in: Vec<u64>,
    /// Moves since all the trees were last merged.
    moves: usize,
}

#[derive(Clone, Debug)]
struct Merge {
    sources: Vec<Tree>,
    /// How many of their entries have been copied or dropped.
    gathered: usize,
    sapling: Sapling,
}

impl Forest {
    pub(super) fn new(balls: Vec<Ball>) -> Self {
        Self { first: Sapling::new(balls, 0).finish(), ..Self::default() }
    }

    pub(super) fn trees(&self) -> impl Iterator<Item = &Tree> {
        let merging = self.merges.iter().flat_map(|merge| &merge.sources);
        core::iter::once(&self.first).chain(&self.resting).chain(merging)
    }

    /// Takes distinct points in ascending order. Those below `known` have moved.
    pub(super) fn update(&mut self, mut balls: Vec<Ball>, known: u32) {
        self.updates += 1;
        let (edits, moved) = (balls.len(), balls.partition_point(|ball| ball.index < known));
        if self.moved_in.is_empty() && moved > 0 {
            // The system hands out zeroed memory without touching it.
            self.moved_in = alloc::vec![0; known as usize];
        }
        for ball in &balls[..moved] {
            self.moved_in.resize(self.moved_in.len().max(ball.index as usize + 1), 0);
            self.moved_in[ball.index as usize] = self.updates;
        }
        self.moves += moved;
        balls.retain(|ball| ball.position().is_finite());
        self.resting
            .extend([core::mem::take(&mut self.first), Sapling::new(balls, self.updates).finish()]);
        self.resting.retain(|tree| !tree.balls.is_empty());
        if self.moves > known as usize / 2 {
            self.moves = 0;
            self.start_merge(|_| true);
        }
        self.tidy(edits);
    }

    /// Advances the merges by what `edits` pay for, and says whether none is left.
    pub(super) fn tidy(&mut self, edits: usize) -> bool {
        let mut at = 0;
        while let Some(merge) = self.merges.get_mut(at) {
            // A point is looked at about once on each level. At this pace a merge ends about when the
            // next of its size begins, so every update does a like amount of work.
            let levels = merge.sapling.tree.balls.capacity().max(2).ilog2() as usize;
            if merge.step(&self.moved_in, &mut edits.max(1).saturating_mul(levels)) {
                self.resting.push(self.merges.remove(at).sapling.finish());
            } else {
                at += 1;
            }
        }
        let class = |tree: &Tree| tree.balls.len().max(1).ilog(FAN_IN);
        let is_crowded =
            |size: &u32| self.resting.iter().filter(|tree| class(tree) == *size).count() >= FAN_IN;
        if let Some(size) = self.resting.iter().map(class).find(is_crowded) {
            self.start_merge(|tree| class(tree) == size);
        }
        self.merges.is_empty()
    }

    fn start_merge(&mut self, takes: impl Fn(&Tree) -> bool) {
        let sources: Vec<_> = self.resting.extract_if(.., |tree| takes(tree)).collect();
        let room = Vec::with_capacity(sources.iter().map(|tree| tree.balls.len()).sum());
        self.merges.push(Merge { sources, gathered: 0, sapling: Sapling::new(room, self.updates) });
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let growing = self.merges.iter().map(|merge| &merge.sapling.tree);
        self.trees().chain(growing).map(Tree::heap_bytes).sum::<usize>()
            + self.moved_in.capacity() * size_of::<u64>()
    }
}

impl Merge {
    /// Says whether the new tree is complete.
    fn step(&mut self, moved_in: &[u64], budget: &mut usize) -> bool {
        let mut skipped = self.gathered;
        for tree in &self.sources {
            let rest = tree.balls.get(skipped..).unwrap_or_default();
            let batch = &rest[..rest.len().min(*budget)];
            let fresh = batch.iter().filter(|ball| !tree.is_stale(ball, moved_in));
            self.sapling.tree.balls.extend(fresh);
            skipped = skipped.saturating_sub(tree.balls.len());
            self.gathered += batch.len();
            *budget -= batch.len();
        }
        *budget > 0 && self.sapling.step(budget)
    }
}
