//! The *sieve*: a fast, conservative SIMD test of four boxes or points at once. It never rejects what the
//! exact test in [`Projection`] would keep.
//!
//! It makes the same comparisons in `f32` lanes. A row's value over a box is its value at the centre,
//! give or take the extent times the row's slope, and the error bound is widened for our own rounding.
//!
//! Depth needs more care. Under perspective `z` and `w` grow together, so dividing the range of one
//! by the range of the other would give a uselessly wide range. Far away, the signed depth tends to
//! a constant, `base`. The sieve therefore works with *keys*: `key = signed depth - base`, which is
//! `(±z - base * w) / w`. That numerator hardly varies over a box, so the bound is tight.
//! In painter's order depth only clips, and all that passes has the same key.

use core::array;

use glam::Vec4;

use super::Shape;
use super::projection::{CONSTANT, DEPTH_STEPS, DISTANCES, EPSILON, HEADROOM, PIXEL_ERROR};
use super::projection::{Projection, Row};
use crate::Order;

/// The key of what cannot draw in the window.
pub(super) const OUT: Vec4 = Vec4::INFINITY;
/// The key of what must be treated as in front of everything.
const FOREMOST: Vec4 = Vec4::NEG_INFINITY;
/// Any base is correct. One within this cannot make a key overflow.
const LARGEST_BASE: f64 = 4.0;
/// Shrinks the distance from the eye to a box's centre, by more than rounding can have added to it.
const SHORTENING: f32 = 1.0 - 4.0 * f32::EPSILON;

/// A [`Row`] in `f32` lanes, whose error also allows for the sieve's own rounding.
#[derive(Debug)]
struct WideRow {
    value: [Vec4; 4],
    error: [Vec4; 4],
    slope: [Vec4; 3],
}

impl WideRow {
    fn new(row: &Row) -> Self {
        // We round to nearest, by half an epsilon each time. The constant is rounded when it is
        // narrowed, summed, moved by the spread and divided. The other terms are rounded less than
        // sixteen times, counting the making of the box.
        const OWN: [f64; 4] = [8.0 * EPSILON, 8.0 * EPSILON, 8.0 * EPSILON, 2.0 * EPSILON];
        let error: [f64; 4] =
            array::from_fn(|i| (row.error[i] + row.value[i].abs() * OWN[i]) * HEADROOM);
        let wide = |value: f64| Vec4::splat(value as f32);
        Self {
            value: row.value.map(wide),
            error: error.map(wide),
            slope: array::from_fn(|i| wide(row.value[i].abs())),
        }
    }

    #[inline(always)]
    fn over(&self, boxes: &Boxes) -> Spread {
        let dot = |m: &[Vec4], p: [Vec4; 3]| m[0] * p[0] + m[1] * p[1] + m[2] * p[2];
        let error = dot(&self.error, boxes.magnitude) + self.error[CONSTANT];
        Spread {
            middle: dot(&self.value, boxes.centre) + self.value[CONSTANT],
            reach: boxes.extent.map_or(error, |extent| error + dot(&self.slope, extent)),
        }
    }
}

/// A row's values over four boxes.
struct Spread {
    /// The value at each centre.
    middle: Vec4,
    /// How far from that the GPU's value for any point can be.
    reach: Vec4,
}

/// What the size of points depends on, in every lane.
#[derive(Clone, Copy, Debug)]
struct Growth {
    /// None if the size goes by `w`.
    eye: Option<[Vec4; 3]>,
    px_per_rad: Vec4,
}

/// Four boxes, or four points if they have no extent.
pub(super) struct Boxes {
    pub(super) centre: [Vec4; 3],
    pub(super) extent: Option<[Vec4; 3]>,
    /// No coordinate is larger than this, which bounds the rounding.
    pub(super) magnitude: [Vec4; 3],
    pub(super) max_radius: Vec4,
}

/// A query, made ready for testing boxes. Its depths are keys.
#[derive(Debug)]
pub(super) struct Sieve {
    offset: [WideRow; 2],
    key: WideRow,
    w: WideRow,
    base: f64,
    depth_error: f64,
    near_key: Vec4,
    far_key: f32,
    half_window_px: [Vec4; 2],
    min_px: Vec4,
    margin_px: Vec4,
    shape: Shape,
    order: Order,
    /// None if all points have the least size.
    growth: Option<Growth>,
    max_coordinate: Vec4,
}

impl Sieve {
    pub(super) fn new(projection: &Projection<'_>, has_radii: bool) -> Self {
        let Projection { z, w, sign, query, .. } = projection;
        // What `z / w` tends to along the line of sight. It is 0 if `w` is the same everywhere.
        let dot = |a: &Row, b: &Row| (0..CONSTANT).map(|i| a.value[i] * b.value[i]).sum::<f64>();
        let limit = dot(z, w) / dot(w, w).max(f64::MIN_POSITIVE);
        let base = sign * limit.clamp(-LARGEST_BASE, LARGEST_BASE);
        // One error is the GPU's, and one our own.
        let wide_px = |px: f64| Vec4::splat((px * (1.0 + 2.0 * PIXEL_ERROR)) as f32);
        let size = &query.size;
        let mut sieve = Self {
            offset: [WideRow::new(&projection.offset[0]), WideRow::new(&projection.offset[1])],
            key: WideRow::new(&z.mix(*sign, w, -base)),
            w: WideRow::new(w),
            base,
            depth_error: projection.depth_error,
            near_key: Vec4::ZERO,
            far_key: f32::MAX,
            half_window_px: projection.half_window_px.map(wide_px),
            min_px: wide_px(size.min_px.into()),
            margin_px: wide_px(projection.margin_px),
            shape: query.shape,
            order: query.order,
            growth: (has_radii && size.px_per_rad > 0.0).then(|| Growth {
                eye: size.eye.map(|eye| eye.to_array().map(Vec4::splat)),
                px_per_rad: wide_px(size.px_per_rad.into()),
            }),
            max_coordinate: Vec4::splat(projection.max_coordinate),
        };
        // Signed depths run from 0 to 1, or if reversed from -1 to 0.
        sieve.near_key = Vec4::splat(sieve.key_past(sign.min(0.0), -1.0));
        sieve.stop_at(sign.max(0.0));
        sieve
    }

    /// From now on, passes nothing that is certainly behind this signed depth.
    pub(super) fn stop_at(&mut self, depth: f64) {
        self.far_key = self.far_key.min(self.key_past(depth, 1.0));
    }

    /// Whether everything with this least key is behind where the sieve stops.
    pub(super) fn is_behind(&self, key: f32) -> bool {
        key > self.far_key
    }

    /// The key past which, in `direction`, the GPU's division cannot round back to `depth`.
    fn key_past(&self, depth: f64, direction: f64) -> f32 {
        let slack = (DEPTH_STEPS * EPSILON * depth.abs() + self.depth_error) * HEADROOM;
        let key = depth - self.base;
        (key + direction * (slack + EPSILON * key.abs())) as f32
    }

    /// The least key in each lane, or [`OUT`].
    #[inline(always)]
    pub(super) fn test(&self, boxes: &Boxes) -> Vec4 {
        let w = self.w.over(boxes);
        let w_low = (w.middle - w.reach).max(Vec4::ZERO);
        let w_high = w.middle + w.reach;

        // Lengths on screen are compared times w, which saves dividing.
        let gap = |axis: usize| {
            let offset = self.offset[axis].over(boxes);
            (offset.middle.abs() - offset.reach - self.half_window_px[axis] * w_high)
                .max(Vec4::ZERO)
        };
        let x = gap(0);
        let y = gap(1);
        let reach = self.radius_times_w(boxes, w_high) + self.margin_px * w_high;
        let beside = match self.shape {
            // The least positive number makes up for squares that underflow.
            Shape::Disc => (x * x + y * y).cmpgt(reach * reach + f32::MIN_POSITIVE),
            Shape::Square => x.max(y).cmpgt(reach),
        };

        let key = self.key.over(boxes);
        let low = key.middle - key.reach;
        let high = key.middle + key.reach;
        // A negative quotient is least with the least divisor, and a positive one with the greatest.
        let least_key = low / Vec4::select(low.cmplt(Vec4::ZERO), w_low, w_high);
        let too_near = high.cmplt((self.near_key * w_low).min(self.near_key * w_high));
        let too_far = least_key.cmpgt(Vec4::splat(self.far_key));
        let out = beside | too_near | too_far | w_high.cmple(Vec4::ZERO);

        // Where sums may overflow, none of the above can be trusted, so the box passes.
        let [x, y, z] = boxes.magnitude;
        let overflows = (x + y + z).cmpgt(self.max_coordinate);
        let passed = match self.order {
            Order::Depth => least_key,
            Order::Painter => FOREMOST,
        };
        Vec4::select(overflows, FOREMOST, Vec4::select(out, OUT, passed))
    }

    /// The most that a point's radius on screen, times its `w`, can be.
    #[inline(always)]
    fn radius_times_w(&self, boxes: &Boxes, w_high: Vec4) -> Vec4 {
        let least = self.min_px * w_high;
        let Some(Growth { eye, px_per_rad }) = self.growth else {
            return least;
        };
        let grown = match eye {
            Some(eye) => boxes.max_radius / least_distance(boxes, eye) * px_per_rad * w_high,
            // The size is divided by the very same `w`, however the GPU has rounded that.
            None => boxes.max_radius * px_per_rad,
        };
        // Unlike `max`, this is certain to give the least size where `grown` is NaN.
        Vec4::select(grown.cmpgt(least), grown, least)
    }
}

#[inline(always)]
fn least_distance(boxes: &Boxes, eye: [Vec4; 3]) -> Vec4 {
    let [x, y, z] = array::from_fn(|axis| {
        let apart = (boxes.centre[axis] - eye[axis]).abs();
        boxes.extent.map_or(apart, |extent| (apart * SHORTENING - extent[axis]).max(Vec4::ZERO))
    });
    let [least, most] = DISTANCES.map(Vec4::splat);
    ((x * x + y * y + z * z).sqrt().min(most) - least).max(Vec4::ZERO)
}
