//! The points met so far that hide others in a tile.
//!
//! A point that certainly covers the tile hides all that is certainly behind it. That leaves the
//! points whose depth is too close to tell, which in a flat cloud is all of them. But points are
//! drawn in order under a strict depth test, so a blocker also hides every later point that is
//! merely *no nearer*. That can be known without knowing how the GPU rounds: the same arithmetic on
//! the same numbers gives the same depth, and monotonic arithmetic keeps their order.

use alloc::vec::Vec;

use glam::{Vec3, Vec4};

use super::projection::{EPSILON, Footprint, Projection};
use super::tree::Ball;

/// More are not kept, since every box is tested against each.
const MOST: usize = 32;

/// Where on one axis a point must be, beside a blocker, to be no nearer.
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
    pub(super) least_index: u32,
}

impl Group {
    pub(super) fn of(ball: &Ball) -> Self {
        let (centre, max_radius) = (ball.position(), ball.sphere[3].max(0.0));
        Self { centre, extent: Vec3::ZERO, max_radius, least_index: ball.index }
    }
}

/// A point that may show in the tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub(super) ball: Ball,
    /// The least signed depth that it can have.
    pub(super) nearest: f64,
}

pub(super) struct Blockers<'a> {
    /// What is certainly beyond this signed depth is hidden.
    pub(super) farthest: f64,
    sides: [Side; 3],
    /// Points that certainly cover the tile. None of them hides another.
    pub(super) covering: &'a mut Vec<Found>,
    /// The last point that is solid but may not cover. It still hides later copies of itself.
    original: Option<Ball>,
}

impl<'a> Blockers<'a> {
    pub(super) fn new(projection: &Projection<'_>, covering: &'a mut Vec<Found>) -> Self {
        let side = |axis: usize| {
            // Along the axis, each of these is positive if it alone moves a point away.
            let by_z = projection.sign * projection.z.value[axis];
            let by_w = -projection.sign * projection.w.value[axis];
            match (by_z.min(by_w) < 0.0, by_z.max(by_w) > 0.0) {
                (false, false) => Side::Anywhere,
                (false, true) if projection.query.monotonic => Side::Above,
                (true, false) if projection.query.monotonic => Side::Below,
                _ => Side::Level,
            }
        };
        covering.clear();
        Self { farthest: f64::MAX, sides: core::array::from_fn(side), covering, original: None }
    }

    pub(super) fn add_covering(&mut self, ball: &Ball, footprint: &Footprint) {
        self.farthest = self.farthest.min(footprint.farthest);
        let loses = |old: &Found| wins(ball, &self.sides, &Group::of(&old.ball));
        self.covering.retain(|old| old.nearest <= self.farthest && !loses(old));
        if self.covering.len() < MOST {
            self.covering.push(Found { ball: *ball, nearest: footprint.nearest });
        }
    }

    /// Takes a point that is solid as far as any of its radius can reach.
    pub(super) fn add_original(&mut self, ball: &Ball) {
        self.original = Some(*ball).filter(|_| Vec4::from(ball.sphere).is_finite());
    }

    /// Whether all in the group are drawn after a point that they cannot be in front of.
    #[inline]
    pub(super) fn win_against(&self, group: &Group) -> bool {
        let is_copied = |original: Ball| {
            group.max_radius <= original.sphere[3] && wins(&original, &[Side::Level; 3], group)
        };
        self.covering.iter().any(|blocker| wins(&blocker.ball, &self.sides, group))
            || self.original.is_some_and(is_copied)
    }
}

#[inline]
fn wins(ball: &Ball, sides: &[Side; 3], group: &Group) -> bool {
    let is_no_nearer = |axis: usize| {
        let offset = f64::from(group.centre[axis]) - f64::from(ball.sphere[axis]);
        // The extent was rounded when the box was made.
        let extent = f64::from(group.extent[axis]) * (1.0 + EPSILON);
        match sides[axis] {
            Side::Anywhere => true,
            Side::Level => offset == 0.0 && extent == 0.0,
            Side::Above => offset >= extent,
            Side::Below => -offset >= extent,
        }
    };
    group.least_index > ball.index && (0..3).all(is_no_nearer)
}
