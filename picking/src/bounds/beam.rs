//! Where on screen, and how deep, the GPU may put a position.
//!
//! Let a position `p` project to `n = clip(p) / w(p)`. Moving it by `d` changes `n` by exactly
//! `(clip(d) - n w(d)) / w(p + d)`, since the projection is a ratio of linear functions. The
//! numerator is linear in `d`, so over a box it is largest at a corner, and the denominator is at
//! least the box's least `w`. Rounding adds to the numerator in the same way. This keeps what
//! depth and `w` have in common, without which no two distant depths could be told apart.

use core::iter;

use glam::{Mat4, Vec2, Vec3A, Vec3Swizzles, Vec4};

use super::capsule::{Bounds, ROUNDING};
use super::frustum::{Frustum, rectangle};
use crate::{DepthDirection, LogicalPos, View, Window};

/// A rasteriser snaps corners to a grid, which may be as coarse as 1/16 of a pixel.
const SNAP_PX: f32 = 0.07;
/// GL maps depth to -1..1 and back, which loses this much whatever the depth.
const DEPTH_SLACK: f32 = 4.0 * f32::EPSILON;

/// The rays through the centres of some pixels. It is finer than a [`Frustum`]: what falls between
/// the rays covers no pixel, and is left out.
///
/// Its depths are *signed*: negated if depth is reversed, so that a larger one is always farther.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    view: View,
    pub(super) window: Window,
    sign: f32,
    /// Only pixels within this distance of this one count.
    circle: (Vec2, f32),
    lens: Lens,
}

impl Beam {
    /// The rays of `view` through the pixels of `window`.
    pub fn new(view: &View, window: Window, depth: DepthDirection) -> Self {
        let (matrix, half_viewport) = (view.clip_from_world(), view.size().as_vec2() * 0.5);
        let lens = Lens { matrix, magnitudes: matrix.abs(), half_viewport };
        Self { view: *view, window, sign: depth.sign(), circle: (Vec2::ZERO, f32::INFINITY), lens }
    }

    /// Ever wider beams around `pointer`, each with its radius in pixels: 0, 1, 2, 3, 4, 6, 8, 11 and
    /// so on while that is below `limit_px`. Each holds the viewport's pixels within its radius.
    pub fn rings(self, pointer: LogicalPos, limit_px: f32) -> impl Iterator<Item = (f32, Self)> {
        let radii = iter::successors(Some(0u32), |radius| radius.checked_add(1 + radius / 4));
        radii.take_while(move |&radius| (radius as f32) < limit_px).map_while(move |radius| {
            let window = self.view.window_at(pointer, radius)?;
            let circle = (self.view.pixel_at(pointer)?.0.as_vec2(), radius as f32);
            Some((radius as f32, Self { window, circle, ..self }))
        })
    }

    /// The frustum of its window, by which to search a [`BoundsIndex`](crate::BoundsIndex).
    pub fn frustum(&self) -> Frustum {
        Frustum::of_window(&self.view, self.window)
    }

    /// The least signed depth of anything within `bounds`, or `None` if their rectangle on screen
    /// holds none of the beam's pixels. Bounds that reach behind the eye give negative infinity.
    pub fn nearest(&self, bounds: &Bounds) -> Option<f32> {
        let (center, axis) = (Vec3A::from(bounds.center()), bounds.half_axis());
        let end = |at| self.lens.project(at, Vec3A::splat(bounds.radius()));
        let first = end(center + axis);
        match (first, if axis == Vec3A::ZERO { first } else { end(center - axis) }) {
            (Some(first), Some(second)) => Some(self.depths(&[first, second])?[0]),
            _ => Some(f32::NEG_INFINITY),
        }
    }

    /// The least and greatest signed depth of the hull of `spots`, unless its rectangle on screen
    /// holds none of the pixels.
    pub(super) fn depths(&self, spots: &[Spot]) -> Option<[f32; 2]> {
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for spot in spots {
            (low, high) = (low.min(spot.at - spot.error), high.max(spot.at + spot.error));
        }
        let (first, last) = (self.window.first.as_vec2(), self.window.last.as_vec2());
        let (first, last) = (low.xy().max(first).ceil(), high.xy().min(last).floor());
        let (middle, radius) = self.circle;
        let missed = first.cmpgt(last).any()
            || middle.max(first).min(last).distance_squared(middle) > radius * radius;
        let [a, b] = [low.z * self.sign, high.z * self.sign];
        (!missed).then_some([a.min(b), a.max(b)])
    }

    /// How it sees a model, and a frustum in the model's space that just holds its rays.
    pub(super) fn in_model(&self, mut world_from_model: Mat4) -> (Lens, Frustum) {
        // Shaders drop the `w` of a world position.
        for (column, w) in [0.0, 0.0, 0.0, 1.0].into_iter().enumerate() {
            world_from_model.col_mut(column).w = w;
        }
        let matrix = self.lens.matrix * world_from_model;
        let magnitudes = self.lens.magnitudes * world_from_model.abs();
        let corners = rectangle(&self.view, self.window, SNAP_PX);
        (Lens { matrix, magnitudes, ..self.lens }, Frustum::new(&matrix, &magnitudes, corners))
    }
}

/// Projects from world or model space to the screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lens {
    matrix: Mat4,
    /// The sum of the absolute terms behind each cell of the matrix.
    magnitudes: Mat4,
    half_viewport: Vec2,
}

/// A place on screen, counted so that the centres of pixels are whole numbers, and a depth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) at: Vec3A,
    pub(super) error: Vec3A,
}

impl Lens {
    /// Where the GPU may put any position in a box, unless the box may reach behind the eye.
    pub(super) fn project(&self, center: Vec3A, half: Vec3A) -> Option<Spot> {
        let clip = self.matrix * center.extend(1.0);
        let rounding = self.magnitudes * (center.abs() + half).extend(1.0) * ROUNDING;
        let ndc = clip / clip.w;
        let (mut spread, mut least_w) = (rounding + ndc.abs() * rounding.w, clip.w - rounding.w);
        for axis in 0..3 {
            let step: Vec4 = self.matrix.col(axis) * half[axis];
            spread += (step - ndc * step.w).abs();
            least_w -= step.w.abs();
        }
        let Vec2 { x, y } = self.half_viewport;
        let at = Vec3A::from_vec4(ndc) * Vec3A::new(x, -y, 1.0) + Vec3A::new(x - 0.5, y - 0.5, 0.0);
        let error = Vec3A::from_vec4(spread / least_w) * Vec3A::new(x, y, 1.0)
            + Vec3A::new(SNAP_PX, SNAP_PX, DEPTH_SLACK);
        (least_w > 0.0 && (at + error).is_finite()).then_some(Spot { at, error })
    }
}
