//! Building a tree, in as many steps as the caller likes.
//!
//! First the points are put in order. Then the nodes are made from the lowest level up, each from the
//! summaries of its children.

use alloc::vec::Vec;
use core::{array, mem};

use glam::{Vec2, Vec4};

use super::roster::{Roster, Update};
use super::tree::{Ball, LANES, LEAF, Node, Tree, transpose};
use crate::split::Split;

/// The cost of making one node, in the budget's unit, which is one point looked at.
const NODE_COST: usize = 2 * LEAF;

/// What a node knows of the points below one child.
#[derive(Clone, Copy, Debug)]
struct Summary {
    /// The least position and radius.
    low: Vec4,
    /// The greatest position and radius.
    high: Vec4,
    least_index: u32,
    greatest_index: u32,
    least_grades: Vec2,
}

impl Summary {
    /// Its greatest radius is negative, which marks an empty lane.
    const EMPTY: Self = Self {
        low: Vec4::INFINITY,
        high: Vec4::NEG_INFINITY,
        least_index: u32::MAX,
        greatest_index: 0,
        least_grades: Vec2::INFINITY,
    };

    fn of(ball: &Ball, roster: &Roster) -> Self {
        debug_assert!(ball.position().is_finite(), "a box cannot hold what is not finite");
        let sphere = Vec4::from(ball.sphere).with_w(ball.radius().max(0.0));
        Self {
            low: sphere,
            high: sphere,
            least_index: ball.index,
            greatest_index: ball.index,
            least_grades: roster.grades(ball.index).into(),
        }
    }

    fn of_leaf(balls: &[Ball], roster: &Roster) -> Self {
        balls.iter().map(|ball| Self::of(ball, roster)).fold(Self::EMPTY, Self::union)
    }

    fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            least_index: self.least_index.min(other.least_index),
            greatest_index: self.greatest_index.max(other.greatest_index),
            least_grades: self.least_grades.min(other.least_grades),
        }
    }
}

/// A tree that is being built. Points can be added until its first step.
#[derive(Clone, Debug)]
pub(super) struct Sapling {
    pub(super) tree: Tree,
    split: Option<Split>,
    /// The summaries of the last complete level's nodes.
    below: Vec<Summary>,
    /// Those of the level that is being made.
    made: Vec<Summary>,
}

impl Sapling {
    pub(super) fn new(balls: Vec<Ball>, update: Update) -> Self {
        let tree = Tree { balls, update, ..Tree::default() };
        Self { tree, split: None, below: Vec::new(), made: Vec::new() }
    }

    /// Starts to rebuild a tree's nodes, without sorting its points again.
    pub(super) fn cut_back(tree: Tree) -> Self {
        let nothing_to_order = Split::new(0, LEAF);
        Self { split: Some(nothing_to_order), ..Self::new(tree.balls, tree.update) }
    }

    /// Goes on until it has looked at about `budget` points, and says whether it is complete.
    pub(super) fn step(&mut self, roster: &Roster, budget: &mut usize) -> bool {
        let balls = &mut self.tree.balls;
        let split = self.split.get_or_insert_with(|| Split::new(balls.len(), LEAF));
        if !split.step(balls, Ball::position, budget) {
            return false;
        }
        if self.tree.nodes.is_empty() {
            self.reserve_nodes();
        }
        while self.children() > 1 {
            if *budget == 0 {
                return false;
            }
            *budget = budget.saturating_sub(NODE_COST);
            self.make_node(roster);
        }
        true
    }

    pub(super) fn finish(mut self, roster: &Roster) -> Tree {
        let mut unlimited = usize::MAX;
        self.step(roster, &mut unlimited);
        let mut tree = self.tree;
        // A lone leaf has no node to have summed it up.
        let whole = match self.below[..] {
            [top] => top,
            _ => Summary::of_leaf(&tree.balls, roster),
        };
        tree.has_radii = whole.high.w > 0.0;
        tree.balls.shrink_to_fit();
        tree
    }

    fn reserve_nodes(&mut self) {
        let mut nodes = 0;
        let mut in_level = self.tree.leaves();
        while in_level > 1 {
            in_level = in_level.div_ceil(LANES);
            nodes += in_level;
        }
        self.tree.nodes.reserve_exact(nodes);
        self.tree.greatest_index.reserve_exact(nodes);
    }

    /// How many children the level that is being made has in all.
    fn children(&self) -> usize {
        if self.tree.levels == 0 { self.tree.leaves() } else { self.below.len() }
    }

    fn make_node(&mut self, roster: &Roster) {
        let children = array::from_fn(|lane| match self.made.len() * LANES + lane {
            child if child >= self.children() => Summary::EMPTY,
            leaf if self.tree.levels == 0 => Summary::of_leaf(self.tree.leaf(leaf), roster),
            node => self.below[node],
        });
        if roster.has_grades() {
            push_least_grades(&mut self.tree, &children);
            if self.tree.levels == 0 {
                let rest = &mut self.tree.balls[self.made.len() * LANES * LEAF..];
                for leaf in rest.chunks_mut(LEAF).take(LANES) {
                    sort_by_grade(leaf, roster);
                }
            }
        }
        push_node(&mut self.tree, children);
        self.made.push(children.into_iter().fold(Summary::EMPTY, Summary::union));

        let is_level_complete = self.made.len() * LANES >= self.children();
        if is_level_complete {
            let tree = &mut self.tree;
            tree.level_starts[tree.levels] = (tree.nodes.len() - self.made.len()) as u32;
            tree.levels += 1;
            self.below = mem::take(&mut self.made);
        }
    }
}

/// Stores the children's minimum grades, for the node that is pushed next.
fn push_least_grades(tree: &mut Tree, children: &[Summary; LANES]) {
    // An index can get its first grade while this tree is half built. The nodes so far then catch up.
    tree.least_grades.reserve_exact(tree.nodes.capacity() - tree.least_grades.len());
    tree.least_grades.resize(tree.nodes.len(), [Vec4::ZERO; 2]);
    let least = |grade: usize| Vec4::from(children.map(|child| child.least_grades[grade]));
    tree.least_grades.push(array::from_fn(least));
}

/// Sorts a leaf by the first grade. The minimum among its points that are not stale is then that of the
/// first such point, so a sweep need not read the others' grades, each of which would be a cache miss.
fn sort_by_grade(balls: &mut [Ball], roster: &Roster) {
    let grade = |ball: &Ball| roster.grades(ball.index)[0];
    balls.sort_unstable_by(|a, b| grade(a).total_cmp(&grade(b)));
}

fn push_node(tree: &mut Tree, children: [Summary; LANES]) {
    let low = transpose(children.map(|child| child.low));
    let high = transpose(children.map(|child| child.high));
    // Halving first keeps the largest boxes finite.
    let centre: [Vec4; 3] = array::from_fn(|axis| low[axis] * 0.5 + high[axis] * 0.5);
    let extent = array::from_fn(|axis| (high[axis] - centre[axis]).max(centre[axis] - low[axis]));
    let [.., max_radius] = high;
    let least_index = children.map(|child| child.least_index);
    tree.greatest_index.push(children.map(|child| child.greatest_index));
    tree.nodes.push(Node { centre, extent, max_radius, least_index });
}
