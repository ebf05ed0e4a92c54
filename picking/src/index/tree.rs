//! The layout of one tree.
//!
//! Its points are ordered by median splits, so that every aligned run of a power of two is compact
//! in space. The tree then needs no pointers. Leaf `i` is the `i`th run of `LEAF` points. Node `i` of
//! level 0 has the leaves `4 * i..4 * i + 4` as its children, node `i` of level 1 has those nodes of
//! level 0, and so on up to a level of one node. So its shape depends only on the number of points.
//!
//! A node describes its four children side by side, one in each *lane* of a vector, and a search tests
//! all four at once. A lane is *empty* if it has no child, or if all the child's points have left.

use alloc::vec::Vec;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::roster::{Roster, Update, bytes};

/// Points in a leaf.
pub(super) const LEAF: usize = 16;
/// Children of a node.
pub(super) const LANES: usize = 4;
/// Enough for `u32::MAX` points.
const MOST_LEVELS: usize = 14;
/// A sweep starts only after this many moves, since fewer leave too few stale entries to slow a search.
const MOVES_WORTH_A_SWEEP: u64 = 256;

/// One point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    /// Position, then radius.
    pub(super) sphere: [f32; 4],
    pub(super) index: u32,
}

impl Ball {
    pub(super) fn new(index: u32, position: Vec3, radius: f32) -> Self {
        Self { sphere: position.extend(radius).to_array(), index }
    }

    pub(super) fn position(&self) -> Vec3 {
        Vec4::from(self.sphere).truncate()
    }

    /// As it was given, so maybe negative or NaN. Those count as 0.
    pub(super) fn radius(&self) -> f32 {
        self.sphere[3]
    }
}

/// What every search reads of a node. It fills two cache lines, so what only some read is kept apart.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Node {
    pub(super) centre: [Vec4; 3],
    /// Half of the box's size. It is 0 only if all the points are equal on that axis.
    pub(super) extent: [Vec4; 3],
    /// Negative in an empty lane.
    pub(super) max_radius: Vec4,
    pub(super) least_index: [u32; LANES],
}

/// The progress of the *sweep*, which looks through a tree for stale entries (see `forest`). In a new tree
/// nothing is marked as stale, so its sweep starts as if no move had been checked.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sweep {
    next_leaf: usize,
    /// How many leaves are still to be checked for the moves up to `moves`.
    owed: usize,
    /// The value of [`Roster::moves`] when the sweep last started over.
    moves: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    pub(super) balls: Vec<Ball>,
    /// Level after level, from the lowest. A lone leaf has none.
    pub(super) nodes: Vec<Node>,
    /// The highest point index below each child of each node, for searches in which the last point drawn
    /// wins.
    pub(super) greatest_index: Vec<[u32; LANES]>,
    /// The minimum grades below each child of each node. Empty if no point has a grade. A sweep updates
    /// them to ignore stale entries.
    pub(super) least_grades: Vec<[Vec4; 2]>,
    pub(super) levels: usize,
    /// Where each level starts among the nodes.
    pub(super) level_starts: [u32; MOST_LEVELS],
    pub(super) has_radii: bool,
    /// The update at which the positions in this tree were current.
    pub(super) update: Update,
    pub(super) sweep: Sweep,
}

impl Tree {
    pub(super) fn leaves(&self) -> usize {
        self.balls.len().div_ceil(LEAF)
    }

    pub(super) fn leaf(&self, at: usize) -> &[Ball] {
        let rest = &self.balls[at * LEAF..];
        &rest[..rest.len().min(LEAF)]
    }

    /// Where node `at` of `level` is among all the nodes.
    #[inline]
    pub(super) fn slot(&self, level: usize, at: usize) -> usize {
        debug_assert!(level < self.levels, "the top level is the last");
        self.level_starts[level] as usize + at
    }

    /// Whether a later update has put this entry's point elsewhere.
    #[inline]
    pub(super) fn is_stale(&self, ball: &Ball, roster: &Roster) -> bool {
        roster.has_moved_since(ball.index, self.update)
    }

    /// Schedules every leaf to be swept again, if enough points have moved to make that worthwhile.
    pub(super) fn note_moves(&mut self, roster: &Roster) {
        if roster.moves() - self.sweep.moves >= MOVES_WORTH_A_SWEEP {
            self.sweep.owed = self.leaves();
            self.sweep.moves = roster.moves();
        }
    }

    pub(super) fn is_swept(&self) -> bool {
        self.sweep.owed == 0
    }

    /// Sweeps the leaves that are due, up to the tree's last. Returns whether `budget`, in leaves, was
    /// enough.
    pub(super) fn sweep(&mut self, roster: &Roster, budget: &mut usize) -> bool {
        let first = self.sweep.next_leaf;
        let wanted = self.sweep.owed.min(self.leaves() - first);
        let count = wanted.min(*budget);
        let end = first + count;
        for leaf in first..end {
            self.sweep_leaf(leaf, roster);
        }
        self.sweep.next_leaf = if end == self.leaves() { 0 } else { end };
        self.sweep.owed -= count;
        *budget -= count;
        count == wanted
    }

    fn sweep_leaf(&mut self, leaf: usize, roster: &Roster) {
        // A leaf is sorted by the first grade. So while its first point stays, only the second can rise.
        let first_stays = !self.is_stale(&self.balls[leaf * LEAF], roster);
        if first_stays && !roster.has_second_grade() {
            return;
        }
        self.mark_if_empty(leaf, roster);
        self.raise_least_grades(leaf, roster);
    }

    /// If all of a leaf's points have left, tells the nodes above it, so that searches pass it by.
    fn mark_if_empty(&mut self, leaf: usize, roster: &Roster) {
        if !self.leaf(leaf).iter().all(|ball| self.is_stale(ball, roster)) {
            return;
        }
        let mut child = leaf;
        for level in 0..self.levels {
            let slot = self.slot(level, child / LANES);
            let max_radius = &mut self.nodes[slot].max_radius;
            max_radius[child % LANES] = f32::NEG_INFINITY;
            // A node is itself empty only once all four of its lanes are.
            if max_radius.max_element() >= 0.0 {
                break;
            }
            child /= LANES;
        }
    }

    /// Tells the nodes above a leaf the least grades of the points that are still in it. Otherwise a limit
    /// that hides all of those would not keep searches out of the leaf.
    fn raise_least_grades(&mut self, leaf: usize, roster: &Roster) {
        // The lowest level comes first among the nodes.
        let Some(lanes) = self.least_grades.get(leaf / LANES) else { return };
        let noted = Vec2::from(lanes.map(|grades| grades[leaf % LANES]));
        let mut least = Vec2::INFINITY;
        for ball in self.leaf(leaf).iter().filter(|ball| !self.is_stale(ball, roster)) {
            least = least.min(roster.grades(ball.index).into());
            // Nothing has changed then, and each further point would be a cache miss.
            if least == noted {
                return;
            }
        }
        let mut child = leaf;
        for level in 0..self.levels {
            let slot = self.slot(level, child / LANES);
            let lanes = &mut self.least_grades[slot];
            for (grades, least) in lanes.iter_mut().zip(least.to_array()) {
                grades[child % LANES] = least;
            }
            least = Vec2::from(lanes.map(Vec4::min_element));
            child /= LANES;
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        bytes(&self.balls)
            + bytes(&self.nodes)
            + bytes(&self.greatest_index)
            + bytes(&self.least_grades)
    }
}

/// Four vectors as their x, y, z and w lanes.
pub(super) fn transpose([a, b, c, d]: [Vec4; LANES]) -> [Vec4; 4] {
    let m = Mat4::from_cols(a, b, c, d).transpose();
    [m.x_axis, m.y_axis, m.z_axis, m.w_axis]
}
