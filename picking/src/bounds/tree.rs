//! An R-tree: each node has up to 32 children, and a [`Hull`] around all the objects below it.
//!
//! A search skips every node whose hull misses its frustum. Two things always hold:
//! - A node's hull encloses those of its children. That alone makes a search sound, whatever the
//!   tree's shape. All else here only keeps the hulls small, so that a search skips much.
//! - All leaves are equally deep, and no node is empty.
//!
//! A new tree sorts its objects so that neighbours in space are neighbours in the list. Each 32 of
//! them make a leaf, each 32 leaves a node above, and so on up to the root.
//!
//! An object that is removed leaves its leaf, and the hulls above it shrink. An empty node is dropped.
//! One that is added descends from the root to the leaf that it enlarges least. If that is full, half
//! of its children move to a new sibling, for which the parent may have to split too. So an edit
//! costs a few nodes and leaves no work for later.

use alloc::vec::Vec;
use core::num::NonZeroU32;

use super::{capsule::Bounds, frustum::Frustum, hull::Hull, members::Members};
use crate::split::Placed;

const FAN_OUT: usize = 32;
/// A new tree of `u32::MAX` objects has this many.
const MOST_LEVELS: usize = 7;
/// Growth is zero for every hull that holds a new object already. Adding this share of their size
/// makes the smallest of them win.
const SIZE_SHARE: f32 = 0.01;
/// The second best node of a level is followed too, unless it costs this many times the best.
const RUNNER_UP_COST: f32 = 2.0;

/// A node's place in its tree's lists, plus one, so that an `Option` of it takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeId(NonZeroU32);

impl NodeId {
    #[inline]
    fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Debug)]
pub(super) struct Tree<H> {
    nodes: Vec<Node>,
    /// One for each node. Kept apart, the hulls of siblings share cache lines.
    hulls: Vec<H>,
    /// Nodes that were dropped, whose places can be used again.
    free: Vec<NodeId>,
    root: Option<NodeId>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The numbers of objects if it is a leaf, and the indices of nodes otherwise.
    children: [u32; FAN_OUT],
    len: u8,
    is_leaf: bool,
    parent: Option<NodeId>,
}

impl Node {
    fn children(&self) -> &[u32] {
        &self.children[..self.len.into()]
    }

    fn is_full(&self) -> bool {
        usize::from(self.len) == FAN_OUT
    }
}

/// An object that is to leave a leaf.
#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    pub(super) number: u32,
    pub(super) leaf: NodeId,
}

/// A node into which a new object might go.
#[derive(Clone, Copy)]
struct Offer {
    node: u32,
    cost: f32,
}

impl<H> Default for Tree<H> {
    fn default() -> Self {
        Self { nodes: Vec::new(), hulls: Vec::new(), free: Vec::new(), root: None }
    }
}

impl<H: Hull> Tree<H> {
    /// A new tree of these objects.
    pub(super) fn build(members: &mut Members, numbers: Vec<u32>) -> Self {
        let mut level = Self::by_place(members, numbers);
        // Each level has a 32nd as many nodes as the one below, which adds up to a 31st of the objects.
        // Rounding up adds at most one to each level.
        let count = level.len() / (FAN_OUT - 1) + MOST_LEVELS;
        let mut tree = Self::default();
        tree.nodes.reserve_exact(count);
        tree.hulls.reserve_exact(count);

        let mut is_leaf = true;
        while is_leaf || level.len() > 1 {
            let parent = |children| tree.new_node(members, is_leaf, children).index() as u32;
            level = level.chunks(FAN_OUT).map(parent).collect();
            is_leaf = false;
        }
        tree.root = level.pop().map(NodeId::new);
        tree
    }

    /// There is none if the tree is empty.
    pub(super) fn root(&self) -> Option<NodeId> {
        self.root
    }

    /// One step of a search. The node's children that reach `frustum` go to `pending` if they are
    /// nodes, and to `found` if they are objects.
    pub(super) fn visit(
        &self,
        at: NodeId,
        members: &Members,
        frustum: &Frustum,
        pending: &mut Vec<NodeId>,
        found: &mut Vec<u32>,
    ) {
        let node = &self.nodes[at.index()];
        let children = node.children().iter().copied();
        if !node.is_leaf {
            let reached = children.filter(|&child| self.hulls[child as usize].reaches(frustum));
            return pending.extend(reached.map(NodeId::new));
        }
        // The objects lie all over memory. In a loop with nothing else, their cache misses overlap.
        let mut fetched = [None; FAN_OUT];
        for (bounds, number) in fetched.iter_mut().zip(children.clone()) {
            *bounds = members.get(number).bounds;
        }
        for (bounds, number) in fetched.iter().zip(children) {
            if bounds.as_ref().is_some_and(|bounds| frustum.reaches(bounds)) {
                found.push(number);
            }
        }
    }

    /// Whether an object whose bounds change can stay in its leaf, with no change to the tree.
    pub(super) fn can_stay(&self, leaf: NodeId, old: &Bounds, new: &Bounds) -> bool {
        let home = self.hulls[leaf.index()];
        let old = H::of(old);
        let new = H::of(new);
        // One that shrinks past a power of two moves out. Otherwise objects that shrink would be left
        // scattered in the large hull that they once filled.
        let exponent = |hull: H| hull.size().to_bits() >> (f32::MANTISSA_DIGITS - 1);
        home.union(new) == home && exponent(old) <= exponent(new)
    }

    /// Takes objects out of the tree. Their bounds may have changed already.
    pub(super) fn remove(&mut self, members: &Members, departures: &[Departure]) {
        // All leave before any hull is fitted, or it would take in the new bounds of a later one.
        let shrunk: Vec<_> = departures.iter().filter_map(|&own| self.unlink(own)).collect();
        for node in shrunk {
            self.refit_upwards(members, node);
        }
    }

    /// Adds objects to the tree. One that is listed twice is added once.
    pub(super) fn add(&mut self, members: &mut Members, numbers: Vec<u32>) {
        // Neighbours in space descend through the same nodes, which are then in the cache.
        for number in Self::by_place(members, numbers) {
            if members.get(number).leaf.is_none() {
                self.add_one(members, number);
            }
        }
    }

    /// The same objects, with neighbours in space together.
    fn by_place(members: &Members, mut numbers: Vec<u32>) -> Vec<u32> {
        if numbers.len() > FAN_OUT {
            let with_place =
                |number| Placed { place: H::of(&members.bounds(number)).place(), number };
            let mut placed: Vec<_> = numbers.drain(..).map(with_place).collect();
            H::order(&mut placed, FAN_OUT);
            numbers.extend(placed.iter().map(|object| object.number));
        }
        numbers
    }

    /// Takes an object out of its leaf, and drops the nodes that this empties. Gives the node that
    /// lost a child and still has some, unless the whole tree is empty now.
    fn unlink(&mut self, departure: Departure) -> Option<NodeId> {
        let mut child = departure.number;
        let mut at = departure.leaf;
        loop {
            let node = &mut self.nodes[at.index()];
            let place = node.children().iter().position(|&held| held == child);
            node.children.swap(place.expect("a parent lists its child"), usize::from(node.len) - 1);
            node.len -= 1;
            if node.len > 0 {
                return Some(at);
            }
            self.free.push(at);
            let Some(parent) = node.parent else {
                debug_assert_eq!(self.root, Some(at), "only the root has no parent");
                self.root = None;
                return None;
            };
            child = at.index() as u32;
            at = parent;
        }
    }

    /// Shrinks the hull of a node to what it holds, and so on upwards while that changes anything.
    fn refit_upwards(&mut self, members: &Members, first: NodeId) {
        let mut next = Some(first);
        while let Some(at) = next {
            let node = &self.nodes[at.index()];
            // Later departures of the same batch may have emptied this node, and so dropped it. The ancestor
            // that lost it is then on the list of nodes to fit too.
            if node.len == 0 {
                return;
            }
            let fitted = self.fit(members, node.is_leaf, node.children());
            if fitted == self.hulls[at.index()] {
                return;
            }
            self.hulls[at.index()] = fitted;
            next = node.parent;
        }
    }

    fn add_one(&mut self, members: &mut Members, number: u32) {
        let Some(root) = self.root else {
            self.root = Some(self.new_node(members, true, &[number]));
            return;
        };
        let hull = H::of(&members.bounds(number));
        let leaf = self.best_leaf(root, hull);
        if self.nodes[leaf.index()].is_full() {
            self.halve(members, leaf);
            // Either half may now suit it best, so it descends again.
            return self.add_one(members, number);
        }
        self.adopt(members, leaf, number);

        let mut next = Some(leaf);
        while let Some(at) = next {
            self.hulls[at.index()] = self.hulls[at.index()].union(hull);
            next = self.nodes[at.index()].parent;
        }
    }

    /// The leaf that a new object enlarges least.
    ///
    /// Two nodes of a level may both hold the object, while only one has a leaf near it. Descending
    /// into the other would stretch one of its leaves, which adds to the overlap, until a search could
    /// skip nothing. So the children of the best two nodes compete for the next level.
    fn best_leaf(&self, root: NodeId, hull: H) -> NodeId {
        let mut best_node = &self.nodes[root.index()];
        let mut runner_up_children: &[u32] = &[];
        let mut chosen = root;
        while !best_node.is_leaf {
            // Where every cost overflows, any child will do.
            let mut best = Offer { node: best_node.children[0], cost: f32::INFINITY };
            let mut runner_up = best;
            for children in [best_node.children(), runner_up_children] {
                for &node in children {
                    let held = self.hulls[node as usize];
                    let cost = held.union(hull).size() - (1.0 - SIZE_SHARE) * held.size();
                    if cost < best.cost {
                        runner_up = best;
                        best = Offer { node, cost };
                    } else if cost < runner_up.cost {
                        runner_up = Offer { node, cost };
                    }
                }
            }
            chosen = NodeId::new(best.node);
            best_node = &self.nodes[chosen.index()];
            runner_up_children = &[];
            if !best_node.is_leaf && runner_up.cost <= RUNNER_UP_COST * best.cost {
                let other = &self.nodes[runner_up.node as usize];
                debug_assert!(!other.is_leaf, "all leaves are equally deep");
                runner_up_children = other.children();
            }
        }
        chosen
    }

    /// Moves half of a full node's children to a new sibling.
    fn halve(&mut self, members: &mut Members, at: NodeId) {
        debug_assert!(self.nodes[at.index()].is_full(), "every entry must be a child");
        // The sibling needs a parent with room. The tree grows only at its root, which keeps all
        // leaves equally deep.
        match self.nodes[at.index()].parent {
            None => self.root = Some(self.new_node(members, false, &[at.index() as u32])),
            Some(parent) if self.nodes[parent.index()].is_full() => self.halve(members, parent),
            Some(_) => {}
        }
        let Node { children, is_leaf, parent, .. } = self.nodes[at.index()];
        let parent = parent.expect("the root was just given a parent");

        let with_place =
            |number| Placed { place: self.hull_of(members, is_leaf, number).place(), number };
        let mut placed = children.map(with_place);
        H::order(&mut placed, FAN_OUT / 2);
        let children = placed.map(|child| child.number);
        let (kept, moved) = children.split_at(FAN_OUT / 2);

        self.nodes[at.index()].children = children;
        self.nodes[at.index()].len = kept.len() as u8;
        self.hulls[at.index()] = self.fit(members, is_leaf, kept);
        let sibling = self.new_node(members, is_leaf, moved);
        self.adopt(members, parent, sibling.index() as u32);
    }

    /// A node with these children, and no parent yet.
    fn new_node(&mut self, members: &mut Members, is_leaf: bool, children: &[u32]) -> NodeId {
        debug_assert!(!children.is_empty(), "a descent must find a child in every node");
        let node = Node { children: [0; FAN_OUT], len: 0, is_leaf, parent: None };
        let hull = self.fit(members, is_leaf, children);
        let at = if let Some(at) = self.free.pop() {
            debug_assert_eq!(self.nodes[at.index()].len, 0, "only an empty node is dropped");
            self.nodes[at.index()] = node;
            self.hulls[at.index()] = hull;
            at
        } else {
            self.nodes.push(node);
            self.hulls.push(hull);
            NodeId::new(self.nodes.len() as u32 - 1)
        };
        for &child in children {
            self.adopt(members, at, child);
        }
        at
    }

    /// Links a child and its parent both ways. The hulls are left to the caller.
    fn adopt(&mut self, members: &mut Members, parent: NodeId, child: u32) {
        let node = &mut self.nodes[parent.index()];
        debug_assert!(!node.is_full(), "a full node is halved before it takes a child");
        node.children[usize::from(node.len)] = child;
        node.len += 1;
        if node.is_leaf {
            members.get_mut(child).leaf = Some(parent);
        } else {
            self.nodes[child as usize].parent = Some(parent);
        }
    }

    /// The least hull around these children.
    fn fit(&self, members: &Members, in_leaf: bool, children: &[u32]) -> H {
        children.iter().map(|&child| self.hull_of(members, in_leaf, child)).fold(H::EMPTY, H::union)
    }

    #[inline]
    fn hull_of(&self, members: &Members, in_leaf: bool, child: u32) -> H {
        if in_leaf { H::of(&members.bounds(child)) } else { self.hulls[child as usize] }
    }
}
