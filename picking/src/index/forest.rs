//! The trees of an index that is edited.
//!
//! A tree's points never change. Each update builds a small new tree from its own points, and a search
//! walks them all. A moved point therefore has several entries, of which only the newest counts. The
//! others are *stale*: their point moved in an update later than their tree.
//!
//! Two kinds of upkeep advance with each update, in proportion to its size, so that no update pays for
//! more than its own points:
//!
//! - **Merges** keep the trees few. Four of a like size become one, without their stale entries. They
//!   are still searched until that one is complete.
//! - **The sweep** goes round all the leaves. It marks those that are wholly stale, and takes stale
//!   entries out of the nodes' least grades. Without it, a search of a place that many points have left
//!   would look at each of them. It rests once it has seen every leaf since points last moved. A tree
//!   that a merge has made is swept anew.

use alloc::vec::Vec;
use core::{iter, mem};

use super::roster::{Roster, Update};
use super::sapling::Sapling;
use super::tree::{Ball, Tree};

/// How many trees of a like size are merged.
const FAN_IN: usize = 4;
/// Leaves swept for each edit of a batch. At this pace, editing one point in 256 sweeps every leaf once.
const SWEEP_PACE: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Forest {
    pub(super) roster: Roster,
    /// The only tree of an index that was built at once. The first update moves it to `resting`. Until
    /// then that list is not allocated, which would take more memory than a small cloud's points.
    first: Tree,
    /// The trees that are in no merge.
    resting: Vec<Tree>,
    merges: Vec<Merge>,
    last_update: Update,
    /// Moves since all the trees were last merged.
    moves: usize,
    /// The tree that is being swept. Trees take turns, so that a large one does not starve the others.
    sweeping: usize,
}

#[derive(Clone, Debug)]
struct Merge {
    sources: Vec<Tree>,
    /// How many of their entries have been copied or dropped.
    gathered: usize,
    sapling: Sapling,
}

impl Forest {
    /// Takes points whose positions are finite.
    pub(super) fn new(balls: Vec<Ball>, mut roster: Roster) -> Self {
        roster.forget_moves();
        let first = Sapling::new(balls, Update::default()).finish(&roster);
        Self { roster, first, ..Self::default() }
    }

    pub(super) fn trees(&self) -> impl Iterator<Item = &Tree> {
        let merging = self.merges.iter().flat_map(|merge| &merge.sources);
        iter::once(&self.first).chain(&self.resting).chain(merging)
    }

    /// Takes distinct points in ascending order. Those with an index below `known` have moved, and the rest
    /// are new.
    pub(super) fn update(&mut self, mut balls: Vec<Ball>, known: u32) {
        debug_assert!(balls.is_sorted_by(|a, b| a.index < b.index), "each has one newest entry");
        self.last_update = self.last_update.next();
        let edits = balls.len();
        let moved = balls.partition_point(|ball| ball.index < known);
        if moved == known as usize {
            // Every entry is stale, and freeing them first keeps the peak of memory low.
            self.first = Tree::default();
            self.resting.clear();
            self.merges.clear();
        } else {
            for ball in &balls[..moved] {
                self.roster.note_move(ball.index, known, self.last_update);
            }
        }
        balls.retain(|ball| ball.position().is_finite());

        let half = known as usize / 2;
        if moved > half {
            // A tree of these alone would be merged with the rest at once, and so be built twice.
            for tree in self.trees() {
                balls.extend(tree.balls.iter().filter(|ball| !tree.is_stale(ball, &self.roster)));
            }
            *self = Self::new(balls, mem::take(&mut self.roster));
            return;
        }

        let new = Sapling::new(balls, self.last_update).finish(&self.roster);
        self.resting.extend([mem::take(&mut self.first), new]);
        self.resting.retain(|tree| !tree.balls.is_empty());
        self.moves += moved;
        // Stale entries hold memory, and only a merge drops them. A large tree may never get one otherwise.
        if self.moves > half {
            self.moves = 0;
            self.start_merge(|_| true);
        }
        self.tidy(edits);
    }

    /// Does an amount of merging and sweeping in proportion to `edits`. Returns whether none is left.
    pub(super) fn tidy(&mut self, edits: usize) -> bool {
        let roster = &self.roster;
        let complete = self.merges.extract_if(.., |merge| merge.step(roster, edits));
        self.resting.extend(complete.map(|merge| merge.sapling.finish(roster)));

        // Trees are of a like size if they are within the same power of four.
        let size_class = |tree: &Tree| tree.balls.len().max(1).ilog(FAN_IN);
        let classes = self.resting.iter().map(size_class);
        let is_crowded = |class: &u32| classes.clone().filter(|it| it == class).count() >= FAN_IN;
        if let Some(crowded) = classes.clone().find(is_crowded) {
            self.start_merge(|tree| size_class(tree) == crowded);
        }
        // In a large index each leaf is a cache miss, which a lone edit should not pay many of.
        let pace = edits.clamp(1, SWEEP_PACE);
        let is_swept = self.sweep(edits.max(1).saturating_mul(pace));
        is_swept && self.merges.is_empty()
    }

    /// Rebuilds the nodes, so that they have the roster's new grades.
    pub(super) fn regrade(&mut self) {
        if !self.roster.has_grades() {
            return;
        }
        self.roster.shrink_to_fit();
        // A tree that is half built has some nodes of the old grades.
        while !self.tidy(usize::MAX) {}
        for tree in iter::once(&mut self.first).chain(&mut self.resting) {
            *tree = Sapling::cut_back(mem::take(tree)).finish(&self.roster);
        }
        // The new nodes count stale entries again.
        self.sweep(usize::MAX);
    }

    fn start_merge(&mut self, takes: impl Fn(&Tree) -> bool) {
        let sources: Vec<_> = self.resting.extract_if(.., |tree| takes(tree)).collect();
        let room = Vec::with_capacity(sources.iter().map(|tree| tree.balls.len()).sum());
        let sapling = Sapling::new(room, self.last_update);
        self.merges.push(Merge { sources, gathered: 0, sapling });
    }

    /// Sweeps up to `leaves` of the leaves that are due. Returns whether none is left.
    fn sweep(&mut self, mut leaves: usize) -> bool {
        let merging = self.merges.iter_mut().flat_map(|merge| &mut merge.sources);
        let mut trees: Vec<_> = self.resting.iter_mut().chain(merging).collect();
        trees.iter_mut().for_each(|tree| tree.note_moves(&self.roster));
        while !trees.iter().all(|tree| tree.is_swept()) {
            self.sweeping %= trees.len();
            if !trees[self.sweeping].sweep(&self.roster, &mut leaves) {
                return false;
            }
            self.sweeping += 1;
        }
        true
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let growing = self.merges.iter().map(|merge| &merge.sapling.tree);
        self.trees().chain(growing).map(Tree::heap_bytes).sum::<usize>() + self.roster.heap_bytes()
    }
}

impl Merge {
    /// Does an amount of work in proportion to `edits`. Returns whether the new tree is complete.
    fn step(&mut self, roster: &Roster, edits: usize) -> bool {
        // A split looks at each point about once for each halving. At this pace a merge ends about when
        // the next of its size begins, so every update does a like amount of work.
        let halvings = self.sapling.tree.balls.capacity().max(2).ilog2() as usize;
        let mut budget = edits.max(1).saturating_mul(halvings);

        // The sources are read as one long list. This is how much of it to skip, from this tree on.
        let mut done = self.gathered;
        for tree in &self.sources {
            let rest = tree.balls.get(done..).unwrap_or_default();
            let batch = &rest[..rest.len().min(budget)];
            let fresh = batch.iter().filter(|ball| !tree.is_stale(ball, roster));
            self.sapling.tree.balls.extend(fresh);
            done = done.saturating_sub(tree.balls.len());
            self.gathered += batch.len();
            budget -= batch.len();
        }
        // If budget is left, all entries have been gathered.
        budget > 0 && self.sapling.step(roster, &mut budget)
    }
}
