//! The editable index: an R-tree, whose nodes hold up to 32 children and a box around them.
//!
//! Two things always hold. All leaves are equally deep, and a node's box contains the bounds of
//! every object below it. The second makes a search sound, whatever the tree's shape.
//!
//! An object that moves within its leaf's box, and does not shrink much, changes nothing else.
//! Any other edit makes it a *stray*: it leaves its leaf, whose box shrinks, and descends from the
//! root to the leaf that it enlarges least. A full node splits at its median, and an empty one is
//! dropped. That costs a few nodes an edit and leaves no work for later, so there is no rebuild to
//! stall on. Only an update with so many strays that a new tree is cheaper builds one, by median splits.

use alloc::{boxed::Box, vec::Vec};

use glam::Vec3;

use super::{capsule::Bounds, frustum::Frustum};
use crate::{cuboid::Cuboid, split::split};

const FAN_OUT: usize = 32;
/// Objects are stored by number, in pages of this many.
const PAGE: usize = 1024;
/// Placing a stray costs about as much as this many objects do in a new tree.
const STRAY_COST: usize = 20;
/// In place of a node's number.
const NO_NODE: u32 = u32::MAX;

/// Finds the objects that may reach a [`Frustum`], while they come, move and go.
///
/// Objects go by the host's own numbers, such as slots. It takes about 30 bytes a number, in pages
/// of 1,024, so they should be dense.
///
/// ```
/// use becalm_picking::{glam::Mat4, *};
///
/// let mut index = BoundsIndex::default();
/// let ball = |x| Bounds::of_sphere([x, 0.0, 0.5], 0.1);
/// index.update([(0, ball(-0.5)), (1, ball(0.0)), (2, ball(0.5))]);
/// index.update([(0, ball(0.45)), (2, None)]); // One moves, and one is removed.
///
/// let view = View::new(Mat4::IDENTITY, Viewport::whole(100, 100), 1.0)?;
/// let window = view.window_at(LogicalPos::new(75.0, 50.0), 0).unwrap();
/// assert!(index.search(&Frustum::of_window(&view, window)).eq([0]));
/// # Ok::<(), ViewError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct BoundsIndex {
    pages: Vec<Option<Box<[Indexed; PAGE]>>>,
    nodes: Vec<Branch>,
    /// The box of each node. Kept apart, the boxes of siblings share cache lines.
    boxes: Vec<Cuboid>,
    free_nodes: Vec<u32>,
    root: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Indexed {
    bounds: Option<Bounds>,
    leaf: u32,
}

#[derive(Clone, Copy, Debug)]
struct Branch {
    /// Objects if it is a leaf, and nodes otherwise.
    children: [u32; FAN_OUT],
    len: u8,
    is_leaf: bool,
    parent: u32,
}

impl Branch {
    fn children(&self) -> &[u32] {
        &self.children[..self.len.into()]
    }
}

impl BoundsIndex {
    /// Gives each listed object new bounds, or with `None` removes it. Give it all of a frame's
    /// edits in one call, when you upload that frame. Its time follows their number, and searches are fast
    /// again as soon as it returns.
    pub fn update(&mut self, edits: impl IntoIterator<Item = (u32, Option<Bounds>)>) {
        let mut strays = Vec::new();
        for (number, bounds) in edits {
            let Indexed { bounds: old, leaf } = self.member(number);
            if old != bounds {
                self.member_mut(number).bounds = bounds;
                let moved = old.zip(bounds).zip(self.boxes.get(leaf as usize));
                if !moved.is_some_and(|((old, new), &home)| stays(old, new, home)) {
                    strays.push(number);
                }
            }
        }
        if strays.len() * STRAY_COST > self.pages.len() * PAGE {
            strays.iter().for_each(|&number| self.member_mut(number).leaf = NO_NODE);
            return self.rebuild();
        }
        // All leave before any box is fitted, or a box would take in the new place of a later one.
        let left: Vec<_> = strays.iter().filter_map(|&number| self.leave_leaf(number)).collect();
        left.into_iter().for_each(|leaf| self.refit_upwards(leaf));
        let mut arriving = self.centers(strays.into_iter());
        // Neighbours in space descend through the same nodes, which are then in the cache.
        split(&mut arriving, FAN_OUT);
        for (_, number) in arriving {
            if let Indexed { bounds: Some(bounds), leaf: NO_NODE } = self.member(number) {
                self.place(number, bounds.cuboid());
            }
        }
    }

    /// The bounds of an object.
    #[inline]
    pub fn get(&self, number: u32) -> Option<Bounds> {
        self.member(number).bounds
    }

    /// Each object whose bounds [reach](Frustum::reaches) `frustum`, once, in no particular order.
    /// The search goes only as far as it is read, so `take` bounds its time.
    pub fn search(&self, frustum: &Frustum) -> impl Iterator<Item = u32> + use<'_> {
        let (frustum, mut pending, mut found) = (*frustum, Vec::from_iter(self.root), Vec::new());
        core::iter::from_fn(move || {
            while found.is_empty() {
                let node = &self.nodes[pending.pop()? as usize];
                for &child in node.children() {
                    if node.is_leaf {
                        let reaches = self.get(child).is_some_and(|own| frustum.reaches(&own));
                        found.extend(reaches.then_some(child));
                    } else if frustum.reaches_cuboid(self.boxes[child as usize]) {
                        pending.push(child);
                    }
                }
            }
            found.pop()
        })
    }

    #[inline]
    fn member(&self, number: u32) -> Indexed {
        let page = self.pages.get(number as usize / PAGE).and_then(Option::as_ref);
        page.map_or(ABSENT, |page| page[number as usize % PAGE])
    }

    fn member_mut(&mut self, number: u32) -> &mut Indexed {
        let (page, at) = (number as usize / PAGE, number as usize % PAGE);
        self.pages.resize(self.pages.len().max(page + 1), None);
        &mut self.pages[page].get_or_insert_with(|| Box::new([ABSENT; PAGE]))[at]
    }

    /// Those of these objects that exist, each after its centre.
    fn centers(&self, numbers: impl Iterator<Item = u32>) -> Vec<(Vec3, u32)> {
        numbers.filter_map(|number| Some((self.get(number)?.center(), number))).collect()
    }

    fn rebuild(&mut self) {
        let mut placed = self.centers((0..self.pages.len() * PAGE).map(|number| number as u32));
        split(&mut placed, FAN_OUT);
        // Each level has a 32nd as many nodes as the one below, rounded up.
        let count = placed.len() / (FAN_OUT - 1) + 8;
        (self.nodes, self.boxes) = (Vec::with_capacity(count), Vec::with_capacity(count));
        self.free_nodes.clear();
        let mut level: Vec<_> = placed.into_iter().map(|(_, number)| number).collect();
        let mut is_leaf = true;
        while is_leaf || level.len() > 1 {
            level =
                level.chunks(FAN_OUT).map(|children| self.new_node(is_leaf, children)).collect();
            is_leaf = false;
        }
        self.root = level.pop();
    }

    /// Takes an object out of its leaf, if it has one, and gives the lowest node above it that
    /// still has children.
    fn leave_leaf(&mut self, number: u32) -> Option<u32> {
        let (mut child, mut at) =
            (number, core::mem::replace(&mut self.member_mut(number).leaf, NO_NODE));
        while let Some(node) = self.nodes.get_mut(at as usize) {
            let place = node.children().iter().position(|&held| held == child)?;
            node.len -= 1;
            node.children[place] = node.children[usize::from(node.len)];
            if node.len > 0 {
                return Some(at);
            }
            self.free_nodes.push(at);
            self.root.take_if(|root| *root == at);
            (child, at) = (at, node.parent);
        }
        None
    }

    fn refit_upwards(&mut self, mut at: u32) {
        // A later stray may have emptied the node. It then named one above, which is fitted too.
        while let Some(node) = self.nodes.get(at as usize).filter(|node| node.len > 0) {
            let fitted = self.fit(node.is_leaf, node.children());
            if core::mem::replace(&mut self.boxes[at as usize], fitted) == fitted {
                break;
            }
            at = node.parent;
        }
    }

    fn place(&mut self, number: u32, cuboid: Cuboid) {
        let mut at = self.best_leaf(cuboid);
        while self.nodes[at as usize].children().len() == FAN_OUT {
            self.halve(at);
            at = self.best_leaf(cuboid);
        }
        self.adopt(at, number);
        while let Some(held) = self.boxes.get_mut(at as usize) {
            *held = held.union(cuboid);
            at = self.nodes[at as usize].parent;
        }
    }

    /// The leaf that a new object enlarges least.
    ///
    /// Where two boxes overlap, only one may have a leaf near the object. Taking the other would
    /// stretch one of its leaves and so add to the overlap, until nothing could be pruned. So the
    /// runner-up is followed too, unless the object lies well outside it.
    fn best_leaf(&mut self, cuboid: Cuboid) -> u32 {
        const NO_CHOICE: (f32, u32) = (f32::INFINITY, NO_NODE);
        let root = self.root.unwrap_or_else(|| self.new_node(true, &[]));
        self.root = Some(root);
        let mut best = [(0.0, root), NO_CHOICE];
        while !self.nodes[best[0].1 as usize].is_leaf {
            let parents = best.map(|(_, at)| self.nodes.get(at as usize));
            // Where every cost overflows, any child will do.
            best = [(f32::INFINITY, self.nodes[best[0].1 as usize].children[0]), NO_CHOICE];
            for &child in parents.into_iter().flatten().flat_map(Branch::children) {
                // Of boxes that hold it already, the small share of the size prefers the smallest.
                let held = self.boxes[child as usize];
                let cost = held.union(cuboid).size() - 0.99 * held.size();
                if cost < best[0].0 {
                    best = [(cost, child), best[0]];
                } else if cost < best[1].0 {
                    best[1] = (cost, child);
                }
            }
            if best[1].0 > 2.0 * best[0].0 {
                best[1] = NO_CHOICE;
            }
        }
        best[0].1
    }

    /// Moves half of a full node's children to a new sibling.
    fn halve(&mut self, at: u32) {
        match self.nodes[at as usize].parent {
            NO_NODE => self.root = Some(self.new_node(false, &[at])),
            parent if self.nodes[parent as usize].children().len() == FAN_OUT => self.halve(parent),
            _ => {}
        }
        let Branch { children, is_leaf, parent, .. } = self.nodes[at as usize];
        let center = |child| self.box_of(is_leaf, child).center_and_half().0.into();
        let mut placed = children.map(|child| (center(child), child));
        split(&mut placed, FAN_OUT / 2);
        let children = placed.map(|(_, child)| child);
        let (kept, moved) = children.split_at(FAN_OUT / 2);
        self.nodes[at as usize] = Branch { children, len: kept.len() as u8, is_leaf, parent };
        self.boxes[at as usize] = self.fit(is_leaf, kept);
        let sibling = self.new_node(is_leaf, moved);
        self.adopt(parent, sibling);
    }

    fn new_node(&mut self, is_leaf: bool, children: &[u32]) -> u32 {
        let node = Branch { children: [0; FAN_OUT], len: 0, is_leaf, parent: NO_NODE };
        let fitted = self.fit(is_leaf, children);
        let at = self.free_nodes.pop().unwrap_or_else(|| {
            self.nodes.push(node);
            self.boxes.push(fitted);
            self.nodes.len() as u32 - 1
        });
        (self.nodes[at as usize], self.boxes[at as usize]) = (node, fitted);
        children.iter().for_each(|&child| self.adopt(at, child));
        at
    }

    fn adopt(&mut self, at: u32, child: u32) {
        let node = &mut self.nodes[at as usize];
        node.children[usize::from(node.len)] = child;
        node.len += 1;
        match node.is_leaf {
            true => self.member_mut(child).leaf = at,
            false => self.nodes[child as usize].parent = at,
        }
    }

    fn fit(&self, is_leaf: bool, children: &[u32]) -> Cuboid {
        Cuboid::around(children.iter().map(|&child| self.box_of(is_leaf, child)))
    }

    fn box_of(&self, in_leaf: bool, child: u32) -> Cuboid {
        match in_leaf {
            true => self.get(child).expect("a leaf holds no removed object").cuboid(),
            false => self.boxes[child as usize],
        }
    }
}

const ABSENT: Indexed = Indexed { bounds: None, leaf: NO_NODE };

/// Whether an object that changed can stay in its leaf. One that shrinks past a power of two
/// cannot, or objects that shrink would be left scattered in the large box that they once filled.
fn stays(old: Bounds, new: Bounds, leaf: Cuboid) -> bool {
    let exponent = |bounds: Bounds| bounds.cuboid().size().to_bits() >> (f32::MANTISSA_DIGITS - 1);
    leaf.union(new.cuboid()) == leaf && exponent(old) <= exponent(new)
}
