//! *Blockers*: the points found so far that hide other points in the tile of pixels that is being searched.
//!
//! A point that certainly covers the tile hides every point that is certainly behind it. That leaves the
//! points whose depths are too close to tell apart, which in a flat cloud is all of them. But points are
//! drawn in index order. So under a strict depth test ("less"), a blocker also hides every later point that
//! is *no nearer*, and under "less or equal" every earlier one. If the query does not say which test is
//! used, it hides neither. Whether a point is no nearer can be known without knowing how the GPU rounds:
//! the same arithmetic on the same numbers gives the same depth, and monotonic arithmetic preserves order.
//!
//! In painter's order a blocker hides every earlier point, at any depth. A [`Rank`] says which point wins a
//! tie, in either order.
//!
//! A point so close to the near plane that it may be clipped hides only points of exactly the same depth,
//! since those are clipped whenever it is.

use alloc::vec::Vec;
use core::array;

use glam::{Vec3, Vec4};

use super::projection::{Clipping, EPSILON, Footprint, Projection};
use super::tree::{Ball, Node};
use crate::{Order, Ties};

/// The most blockers that are remembered, since every box is tested against each of them.
const MOST: usize = 32;

/// Where depth does not decide between two points, the lower rank shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u32);

impl Rank {
    #[inline]
    pub(super) fn of(index: u32, winner: Ties) -> Self {
        match winner {
            Ties::First | Ties::Unknown => Self(index),
            Ties::Last => Self(u32::MAX - index),
        }
    }
}

/// Where a point of a higher rank must lie on one axis, relative to a blocker, to be hidden by it.
#[derive(Clone, Copy, Debug)]
enum Side {
    Anywhere,
    Level,
    Above,
    Below,
}

/// Some points, as a box around them. Its extent is 0 only on an axis where they are all equal.
pub(super) struct Group {
    pub(super) centre: Vec3,
    pub(super) extent: Vec3,
    pub(super) max_radius: f32,
    pub(super) least_rank: Rank,
}

impl Group {
    #[inline]
    pub(super) fn of_lane(node: &Node, lane: usize, least_rank: Rank) -> Self {
        let in_lane = |axes: &[Vec4; 3]| Vec3::from(axes.each_ref().map(|axis| axis[lane]));
        Self {
            centre: in_lane(&node.centre),
            extent: in_lane(&node.extent),
            max_radius: node.max_radius[lane],
            least_rank,
        }
    }

    #[inline]
    pub(super) fn of(ball: &Ball, winner: Ties) -> Self {
        Self {
            centre: ball.position(),
            extent: Vec3::ZERO,
            max_radius: ball.radius().max(0.0),
            least_rank: Rank::of(ball.index, winner),
        }
    }
}

/// A point that may show in the tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub(super) ball: Ball,
    /// The least signed depth that it can have.
    pub(super) nearest: f64,
}

/// A point that hides those of a higher rank that lie on these sides of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocker {
    point: Found,
    rank: Rank,
    sides: [Side; 3],
}

impl Blocker {
    #[inline]
    fn hides(&self, group: &Group) -> bool {
        let is_on_side = |axis: usize| {
            let offset = f64::from(group.centre[axis]) - f64::from(self.point.ball.sphere[axis]);
            // The extent was rounded when the box was made.
            let extent = f64::from(group.extent[axis]) * (1.0 + EPSILON);
            match self.sides[axis] {
                Side::Anywhere => true,
                Side::Level => offset == 0.0 && extent == 0.0,
                Side::Above => offset >= extent,
                Side::Below => -offset >= extent,
            }
        };
        group.least_rank > self.rank && (0..3).all(is_on_side)
    }
}

pub(super) struct Blockers<'a> {
    /// What is certainly beyond this signed depth is hidden.
    pub(super) farthest: f64,
    /// Whether a point is certain to be drawn all over the tile.
    pub(super) is_covered: bool,
    order: Order,
    winner: Ties,
    /// For each axis, on which side of a point another must lie to be certainly no nearer.
    no_nearer: [Side; 3],
    /// For each axis, where another point must lie to have exactly the same depth.
    same_depth: [Side; 3],
    /// None of them hides another.
    list: &'a mut Vec<Blocker>,
    /// The last solid point that is not certain to cover the tile. It still hides exact duplicates of
    /// itself.
    original: Option<Blocker>,
}

impl<'a> Blockers<'a> {
    pub(super) fn new(projection: &Projection<'_>, list: &'a mut Vec<Blocker>) -> Self {
        let side = |axis: usize, keeps_order: bool| {
            // Along the axis, each of these is positive if it alone moves a point away.
            let by_z = projection.sign * projection.z.value[axis];
            let by_w = -projection.sign * projection.w.value[axis];
            let may_approach = by_z.min(by_w) < 0.0;
            let may_recede = by_z.max(by_w) > 0.0;
            match (may_approach, may_recede) {
                (false, false) => Side::Anywhere,
                (false, true) if keeps_order => Side::Above,
                (true, false) if keeps_order => Side::Below,
                _ => Side::Level,
            }
        };
        let keeps_order = projection.query.monotonic && projection.z_has_own_terms;
        list.clear();
        Self {
            farthest: f64::MAX,
            is_covered: false,
            order: projection.query.order,
            winner: projection.query.winner(),
            no_nearer: array::from_fn(|axis| side(axis, keeps_order)),
            same_depth: array::from_fn(|axis| side(axis, false)),
            list,
            original: None,
        }
    }

    /// Takes a point that is solid all over the tile, unless it is clipped.
    pub(super) fn add_covering(&mut self, point: Found, footprint: &Footprint) {
        self.is_covered |= footprint.clipping == Clipping::Never;
        if self.order == Order::Depth && footprint.clipping != Clipping::Maybe {
            self.farthest = self.farthest.min(footprint.farthest);
        }
        match (footprint.clipping, self.order) {
            _ if self.winner == Ties::Unknown => {}
            // It may be clipped, and then only what has the very same depth is sure to be clipped too.
            (Clipping::Maybe, _) => self.add(point, self.same_depth),
            (_, Order::Painter) => self.add(point, [Side::Anywhere; 3]),
            (_, Order::Depth) => self.add(point, self.no_nearer),
        }
    }

    /// Takes the front-most point that did not fit within the query's limit, so that everything behind it
    /// is skipped.
    pub(super) fn add_first_unwanted(&mut self, point: Found) {
        match self.order {
            Order::Painter => self.add(point, [Side::Anywhere; 3]),
            Order::Depth => {
                // A point of unknown depth has negative infinity here, which the sieve cannot use.
                self.farthest = point.nearest.max(-1.0);
                self.add(point, self.same_depth);
            }
        }
    }

    /// Takes a point that is solid out to its full radius, and so hides its own duplicates.
    pub(super) fn add_original(&mut self, point: Found) {
        if self.winner != Ties::Unknown && Vec4::from(point.ball.sphere).is_finite() {
            self.original = Some(self.blocker(point, [Side::Level; 3]));
        }
    }

    fn blocker(&self, point: Found, sides: [Side; 3]) -> Blocker {
        Blocker { point, rank: Rank::of(point.ball.index, self.winner), sides }
    }

    fn add(&mut self, point: Found, sides: [Side; 3]) {
        let new = self.blocker(point, sides);
        // A blocker that is itself hidden can hide nothing new.
        self.list.retain(|old| {
            old.point.nearest <= self.farthest
                && !new.hides(&Group::of(&old.point.ball, self.winner))
        });
        if self.list.len() < MOST {
            self.list.push(new);
        }
    }

    /// Whether a single blocker hides every point of the group by winning the tie in depth.
    #[inline]
    pub(super) fn outrank(&self, group: &Group) -> bool {
        let is_copied = |original: &Blocker| {
            original.hides(group) && group.max_radius <= original.point.ball.radius()
        };
        self.list.iter().any(|blocker| blocker.hides(group))
            || self.original.as_ref().is_some_and(is_copied)
    }

    /// Whether a point that was found earlier has been hidden since.
    pub(super) fn hide(&self, point: &Found) -> bool {
        point.nearest > self.farthest || self.outrank(&Group::of(&point.ball, self.winner))
    }
}
