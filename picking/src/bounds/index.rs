//! The editable index of bounds: a [`Tree`] for each [`Shape`] of object.
//!
//! A tree is fast while the objects in a leaf are alike and close. One long rod among small things
//! stretches its leaf across the scene, and with a few percent of them every search visits most
//! leaves. So rods are kept apart, with others of about their length, in trees that enclose them by
//! [`Sweep`]s. A search asks every tree, and a scene has few.
//!
//! An object that moves within its leaf's hull changes no tree. Any other edit makes it a *stray*, which is
//! removed from its tree and added to the tree for its new shape. The trees are rebuilt only by an update
//! with so many strays that rebuilding is cheaper, so no later call stalls on deferred work. The one
//! exception is an index that has lost most of its objects: it is rebuilt for the few that are left, to
//! free memory.

use alloc::collections::{BTreeMap, btree_map};
use alloc::vec::Vec;

use super::members::{Member, Members};
use super::tree::{Departure, NodeId, Tree};
use super::{capsule::Bounds, frustum::Frustum, hull::Sweep};
use crate::cuboid::Cuboid;

/// Placing a stray costs about as much as this many objects do in a new tree.
const STRAY_COST: usize = 20;
/// An index gives its memory back once it has this many times fewer objects than it has had,
const SHRINKAGE: usize = 8;
/// unless it never had more than this.
const FEW: usize = 1024;
/// A rod's extent along some axis is at least this many times its thickness. Anything stouter fills
/// enough of its box.
const ROD_SLENDERNESS: f32 = 8.0;
/// Rods of one class differ in length by at most this many doublings.
const DOUBLINGS_IN_CLASS: u32 = 2;

/// Finds the objects that may intersect a [`Frustum`], in a scene where objects are added, moved and
/// removed. Each has a capsule as its [`Bounds`]. Long thin objects, such as the edges of a graph, are
/// indexed separately, so they do not slow the search for small ones. For things that are sized in pixels,
/// search with [`Beam::with_margin_px`](crate::Beam::with_margin_px).
///
/// You identify objects by your own numbers, such as instance slots. The index takes about 30 bytes a
/// number, in pages of 1,024, so the numbers should be dense. It frees memory when seven in eight objects
/// have gone.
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
    members: Members,
    stout: Tree<Cuboid>,
    /// None of these is empty.
    rods: BTreeMap<LengthClass, Tree<Sweep>>,
    count: usize,
    /// Since it last gave memory back.
    peak_count: usize,
}

/// Which tree an object belongs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Stout,
    Rod(LengthClass),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LengthClass(u32);

impl Shape {
    #[inline]
    fn of(bounds: &Bounds) -> Self {
        let half_extent = bounds.half_axis().abs().max_element();
        if half_extent < ROD_SLENDERNESS * bounds.radius() {
            return Self::Stout;
        }
        let exponent = half_extent.to_bits() >> (f32::MANTISSA_DIGITS - 1);
        Self::Rod(LengthClass(exponent / DOUBLINGS_IN_CLASS))
    }
}

impl BoundsIndex {
    /// Gives each listed object new bounds, or with `None` removes it. Pass all of a frame's edits in one
    /// call, when you upload that frame. It takes time in proportion to the number of edits, and searches
    /// are fast again as soon as it returns.
    pub fn update(&mut self, edits: impl IntoIterator<Item = (u32, Option<Bounds>)>) {
        let mut strays = Vec::new();
        let mut departures: BTreeMap<Shape, Vec<Departure>> = BTreeMap::new();
        for (number, bounds) in edits {
            let old = self.members.get(number);
            if old.bounds == bounds {
                continue;
            }
            if bounds.is_some_and(|new| self.can_stay(old, &new)) {
                self.members.get_mut(number).bounds = bounds;
                continue;
            }
            // Clearing its leaf ensures that it is removed from that leaf only once, even if it is listed
            // twice.
            *self.members.get_mut(number) = Member { bounds, leaf: None };
            strays.push(number);
            self.count =
                self.count + usize::from(bounds.is_some()) - usize::from(old.bounds.is_some());
            self.peak_count = self.peak_count.max(self.count);
            if let Member { bounds: Some(old), leaf: Some(leaf) } = old {
                departures.entry(Shape::of(&old)).or_default().push(Departure { number, leaf });
            }
        }
        if self.peak_count > FEW.max(self.count * SHRINKAGE) {
            self.peak_count = self.count;
            self.members.drop_empty_pages();
            return self.rebuild();
        }
        self.move_strays(strays, departures);
    }

    /// The bounds of an object.
    #[inline]
    pub fn get(&self, number: u32) -> Option<Bounds> {
        self.members.get(number).bounds
    }

    /// Each object whose bounds may [intersect](Frustum::reaches) `frustum`, once, in no particular order.
    /// The iterator is lazy, so `take` bounds the time of the search.
    pub fn search(&self, frustum: &Frustum) -> impl Iterator<Item = u32> + use<'_> {
        Search {
            index: self,
            frustum: *frustum,
            current_rods: None,
            later_rods: self.rods.values(),
            pending: Vec::from_iter(self.stout.root()),
            found: Vec::new(),
        }
    }

    /// Whether an object can take new bounds and stay in its leaf.
    #[inline]
    fn can_stay(&self, member: Member, new: &Bounds) -> bool {
        let Member { bounds: Some(old), leaf: Some(leaf) } = member else { return false };
        match Shape::of(&old) {
            shape if shape != Shape::of(new) => false,
            Shape::Stout => self.stout.can_stay(leaf, &old, new),
            Shape::Rod(class) => self.rods[&class].can_stay(leaf, &old, new),
        }
    }

    /// Takes `departures` out of the trees for their old shapes, and puts `strays` where they now belong.
    fn move_strays(&mut self, strays: Vec<u32>, departures: BTreeMap<Shape, Vec<Departure>>) {
        if strays.len() * STRAY_COST > self.members.span() {
            // Freeing these first keeps the peak of memory low.
            drop(strays);
            drop(departures);
            return self.rebuild();
        }
        for (shape, departures) in departures {
            match shape {
                Shape::Stout => self.stout.remove(&self.members, &departures),
                Shape::Rod(class) => {
                    self.rods.entry(class).or_default().remove(&self.members, &departures);
                }
            }
        }
        for (shape, numbers) in self.by_shape(strays.iter().copied()) {
            match shape {
                Shape::Stout => self.stout.add(&mut self.members, numbers),
                Shape::Rod(class) => {
                    self.rods.entry(class).or_default().add(&mut self.members, numbers);
                }
            }
        }
        self.rods.retain(|_, tree| tree.root().is_some());
        debug_assert!(
            strays
                .iter()
                .map(|&number| self.members.get(number))
                .all(|member| { member.leaf.is_some() == member.bounds.is_some() }),
            "a search finds only what is in a leaf, and expects bounds of all that is"
        );
    }

    /// Those of these objects that have bounds, for each tree.
    fn by_shape(&self, numbers: impl Iterator<Item = u32>) -> BTreeMap<Shape, Vec<u32>> {
        let mut sorted: BTreeMap<Shape, Vec<u32>> = BTreeMap::new();
        for number in numbers {
            if let Some(bounds) = self.get(number) {
                sorted.entry(Shape::of(&bounds)).or_default().push(number);
            }
        }
        sorted
    }

    fn rebuild(&mut self) {
        // A shape that has no objects left gets no new tree, so the old ones go first.
        self.stout = Tree::default();
        self.rods.clear();
        for (shape, numbers) in self.by_shape(self.members.numbers()) {
            match shape {
                Shape::Stout => self.stout = Tree::build(&mut self.members, numbers),
                Shape::Rod(class) => {
                    self.rods.insert(class, Tree::build(&mut self.members, numbers));
                }
            }
        }
    }
}

/// Walks the tree of stout objects, and then each tree of rods.
struct Search<'a> {
    index: &'a BoundsIndex,
    frustum: Frustum,
    /// The tree that is being walked, unless that is still the first.
    current_rods: Option<&'a Tree<Sweep>>,
    later_rods: btree_map::Values<'a, LengthClass, Tree<Sweep>>,
    /// Nodes of that tree that reach the frustum, and are yet to be visited.
    pending: Vec<NodeId>,
    found: Vec<u32>,
}

impl Iterator for Search<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let Self { index, frustum, pending, found, .. } = self;
        while found.is_empty() {
            let Some(node) = pending.pop() else {
                let tree = self.later_rods.next()?;
                self.current_rods = Some(tree);
                pending.extend(tree.root());
                continue;
            };
            match self.current_rods {
                None => index.stout.visit(node, &index.members, frustum, pending, found),
                Some(tree) => tree.visit(node, &index.members, frustum, pending, found),
            }
        }
        found.pop()
    }
}
