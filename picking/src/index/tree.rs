//! The tree's layout, and how it is built.
//!
//! Points are ordered by median splits, so that every aligned run of a power of two is compact.
//! The tree is then implicit: leaf `i` is a run of `LEAF` points, and the children of node `i`
//! are `4 * i..4 * i + 4` of the level below. Its depth and size do not depend on the data.

use alloc::vec::Vec;
use core::array;

use glam::{Mat4, Vec3, Vec4};

use crate::split::Split;

/// Points in a leaf.
pub(super) const LEAF: usize = 16;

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
}

/// The bounds of up to four children, one in each lane.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Node {
    pub(super) centre: [Vec4; 3],
    /// Half of the box's size. It is 0 only if all the points are equal on that axis.
    pub(super) extent: [Vec4; 3],
    pub(super) max_radius: Vec4,
    pub(super) least_index: [u32; 4],
}

#[derive(Clone, Copy, Debug)]
struct Enclosure {
    low: Vec4,
    high: Vec4,
    least_index: u32,
}

impl Enclosure {
    fn of(ball: &Ball) -> Self {
        // A negative or NaN radius counts as 0.
        let sphere = Vec4::from(ball.sphere).with_w(ball.sphere[3].max(0.0));
        Self { low: sphere, high: sphere, least_index: ball.index }
    }

    fn around(parts: impl Iterator<Item = Self>) -> Self {
        let empty = Self { low: Vec4::INFINITY, high: Vec4::NEG_INFINITY, least_index: u32::MAX };
        parts.fold(empty, |a, b| Self {
            low: a.low.min(b.low),
            high: a.high.max(b.high),
            least_index: a.least_index.min(b.least_index),
        })
    }
}

/// Four vectors as their x, y, z and w lanes.
pub(super) fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let m = Mat4::from_cols(a, b, c, d).transpose();
    [m.x_axis, m.y_axis, m.z_axis, m.w_axis]
}

impl Node {
    fn new(children: [Enclosure; 4]) -> Self {
        let low = transpose(children.map(|child| child.low));
        let high = transpose(children.map(|child| child.high));
        let centre: [Vec4; 3] = array::from_fn(|axis| low[axis] * 0.5 + high[axis] * 0.5);
        Self {
            centre,
            extent: array::from_fn(|a| (high[a] - centre[a]).max(centre[a] - low[a])),
            max_radius: high[3],
            least_index: children.map(|child| child.least_index),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    pub(super) balls: Vec<Ball>,
    /// The lowest level is first. A lone leaf has none.
    pub(super) levels: Vec<Vec<Node>>,
    pub(super) has_radii: bool,
    /// The number of the update as of which its points were where it has them.
    pub(super) update: u64,
}

impl Tree {
    /// `moved_in` has the number of the update in which each point last moved.
    pub(super) fn is_stale(&self, ball: &Ball, moved_in: &[u64]) -> bool {
        moved_in.get(ball.index as usize).is_some_and(|&update| update > self.update)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        fn bytes<T>(items: &Vec<T>) -> usize {
            items.capacity() * size_of::<T>()
        }
        bytes(&self.balls) + bytes(&self.levels) + self.levels.iter().map(bytes).sum::<usize>()
    }
}

/// A tree that is being built. Points can be added until its first step.
#[derive(Clone, Debug)]
pub(super) struct Sapling {
    pub(super) tree: Tree,
    split: Option<Split>,
    /// The level that is being made.
    nodes: Vec<Node>,
    /// Those of its nodes, then those of the level below that it has yet to read.
    bounds: Vec<Enclosure>,
}

impl Sapling {
    pub(super) fn new(balls: Vec<Ball>, update: u64) -> Self {
        let tree = Tree { balls, update, ..Tree::default() };
        Self { tree, split: None, nodes: Vec::new(), bounds: Vec::new() }
    }

    /// Goes on until it has looked at about `budget` points, and says whether it is complete.
    pub(super) fn step(&mut self, budget: &mut usize) -> bool {
        let Tree { balls, levels, has_radii, .. } = &mut self.tree;
        let split = self.split.get_or_insert_with(|| Split::new(balls.len(), LEAF));
        if !split.step(balls, Ball::position, budget) {
            return false;
        }
        let mut leaf = |at: usize| {
            let bounds = Enclosure::around(balls[at * LEAF..].iter().take(LEAF).map(Enclosure::of));
            *has_radii |= bounds.high.w > 0.0;
            bounds
        };
        if balls.len() <= LEAF {
            leaf(0);
        }
        while let last @ 1.. = (balls.len().saturating_sub(1) / LEAF) >> (2 * levels.len()) {
            if *budget == 0 {
                return false;
            }
            *budget = budget.saturating_sub(2 * LEAF);
            let at = self.nodes.len();
            // A node with fewer than four children repeats its last.
            let children = [0, 1, 2, 3].map(|lane| last.min(4 * at + lane));
            let children = children
                .map(|child| if levels.is_empty() { leaf(child) } else { self.bounds[child] });
            self.nodes.reserve_exact(last / 4 + 1 - at);
            self.nodes.push(Node::new(children));
            let around = Enclosure::around(children.into_iter());
            if levels.is_empty() {
                self.bounds.push(around);
            } else {
                self.bounds[at] = around;
            }
            if at == last / 4 {
                levels.push(core::mem::take(&mut self.nodes));
            }
        }
        true
    }

    pub(super) fn finish(mut self) -> Tree {
        let mut unlimited = usize::MAX;
        self.step(&mut unlimited);
        self.tree.balls.shrink_to_fit();
        self.tree.levels.shrink_to_fit();
        self.tree
    }
}
