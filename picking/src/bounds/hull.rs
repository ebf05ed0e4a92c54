//! A *hull* is the bounding volume of a tree's node: a box, or a [`Sweep`] for long thin objects (*rods*).

use glam::{Vec3, Vec3A};

use super::{capsule::Bounds, frustum::Frustum};
use crate::cuboid::Cuboid;
use crate::split::{Placed, split};

/// Rods that are looked at to choose the coordinate by which to split them.
const SAMPLES: usize = 16;
/// Where the coordinates of a rod's second end start in its place.
const SECOND_END: usize = 3;

/// A region that encloses some objects, and the way to sort objects so that such regions are small.
pub(super) trait Hull: Copy + PartialEq {
    /// The coordinates by which hulls are near one another.
    type Place: Copy;

    /// Encloses nothing.
    const EMPTY: Self;

    fn of(bounds: &Bounds) -> Self;

    fn union(self, other: Self) -> Self;

    /// Grows with how loosely it holds an object. A tree tries to keep this small.
    fn size(self) -> f32;

    /// Whether an object within it may reach `frustum`.
    fn reaches(self, frustum: &Frustum) -> bool;

    fn place(self) -> Self::Place;

    /// Orders numbered places so that each aligned run of a power of two, down to `run`, is compact.
    fn order(placed: &mut [Placed<Self::Place>], run: usize);
}

impl Hull for Cuboid {
    type Place = Vec3;

    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    fn of(bounds: &Bounds) -> Self {
        bounds.cuboid()
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Cuboid::union(self, other)
    }

    #[inline]
    fn size(self) -> f32 {
        Cuboid::size(self)
    }

    #[inline]
    fn reaches(self, frustum: &Frustum) -> bool {
        frustum.reaches_cuboid(self)
    }

    #[inline]
    fn place(self) -> Vec3 {
        self.center().into()
    }

    fn order(placed: &mut [Placed<Vec3>], run: usize) {
        split(placed, run);
    }
}

/// The volume that a box sweeps as it moves and morphs in a straight line into another box. Around a bundle
/// of long rods it is as narrow as the bundle, at any angle, whereas a single box would be mostly empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sweep {
    pub(super) from: Cuboid,
    pub(super) to: Cuboid,
}

impl Hull for Sweep {
    /// Both ends.
    type Place = [f32; 6];

    const EMPTY: Self = Self { from: Cuboid::EMPTY, to: Cuboid::EMPTY };

    #[inline]
    fn of(bounds: &Bounds) -> Self {
        // A rod is the same either way round. Turning all to point forwards along their main axis
        // lets two that lie together have their ends in the same boxes.
        let axis = bounds.half_axis();
        let points_forwards = axis.max_element() >= -axis.min_element();
        let axis = if points_forwards { axis } else { -axis };
        let center = Vec3A::from(bounds.center());
        let around = |end: Vec3A| Cuboid { min: end - bounds.radius(), max: end + bounds.radius() };
        Self { from: around(center - axis), to: around(center + axis) }
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self { from: self.from.union(other.from), to: self.to.union(other.to) }
    }

    #[inline]
    fn size(self) -> f32 {
        self.from.size() + self.to.size()
    }

    #[inline]
    fn reaches(self, frustum: &Frustum) -> bool {
        frustum.reaches_sweep(self)
    }

    #[inline]
    fn place(self) -> [f32; 6] {
        let from = self.from.center();
        let to = self.to.center();
        [from.x, from.y, from.z, to.x, to.y, to.z]
    }

    /// The cuts of [`split`], in six dimensions.
    fn order(placed: &mut [Placed<Self::Place>], run: usize) {
        if placed.len() <= run {
            return;
        }
        let coordinate = widest_coordinate(placed);
        let middle = placed.len().next_power_of_two() / 2;
        placed.select_nth_unstable_by(middle, |a, b| {
            a.place[coordinate].total_cmp(&b.place[coordinate])
        });
        let (lower, upper) = placed.split_at_mut(middle);
        Self::order(lower, run);
        Self::order(upper, run);
    }
}

/// The coordinate in which a sample of the places is spread most.
fn widest_coordinate(placed: &[Placed<[f32; 6]>]) -> usize {
    // An odd stride avoids sampling just one column of a grid whose width is a power of two.
    let sample = placed.iter().step_by((placed.len() / SAMPLES) | 1);
    let mut spread = Sweep::EMPTY;
    for Placed { place, .. } in sample {
        let end = |first: usize| Cuboid::of_point(Vec3A::from_slice(&place[first..]));
        spread = spread.union(Sweep { from: end(0), to: end(SECOND_END) });
    }
    let [from, to] = [spread.from, spread.to].map(|ends| ends.max - ends.min);
    if from.max_element() >= to.max_element() {
        from.max_position()
    } else {
        SECOND_END + to.max_position()
    }
}
