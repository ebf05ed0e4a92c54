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
use super::frustum::{Frustum, HALF_PIXEL, rectangle};
use crate::{DepthDirection, LogicalPos, View, Window};

/// A rasteriser snaps corners to a grid, which may be as coarse as 1/16 of a pixel.
const SNAP_PX: f32 = 0.07;
/// GL maps depth to -1..1 and back, which loses this much whatever the depth.
const DEPTH_SLACK: f32 = 4.0 * f32::EPSILON;
/// Far beyond any viewport, yet small enough to keep a frustum's planes finite.
const WIDEST_MARGIN_PX: f32 = 1e12;

/// The rays through the centres of a window's pixels. It is a tighter test than a [`Frustum`]: an object
/// that falls between the rays covers no pixel, and is rejected.
///
/// Its depths are *signed*: negated if depth is reversed, so that a larger one is always farther.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    view: View,
    pub(super) window: Window,
    sign: f32,
    /// Only the window's pixels within this count.
    circle: Circle,
    lens: Lens,
}

#[derive(Clone, Copy, Debug)]
struct Circle {
    center: Vec2,
    radius_px: f32,
}

impl Beam {
    /// The rays of `view` through the pixels of `window`.
    pub fn new(view: &View, window: Window, depth: DepthDirection) -> Self {
        let matrix = view.wgpu_matrix().as_mat4();
        let half_viewport = view.size().as_vec2() * 0.5;
        let lens = Lens { matrix, magnitudes: view.magnitudes(), half_viewport, margin_px: 0.0 };
        let circle = Circle { center: Vec2::ZERO, radius_px: f32::INFINITY };
        Self { view: *view, window, sign: depth.sign(), circle, lens }
    }

    /// The same rays, for things that are sized in pixels, such as lines, markers and labels. An
    /// object may then be drawn up to `margin_px` physical pixels, in x and in y, outside where its
    /// bounds show, even if those are off screen. For a line, that is half its width.
    ///
    /// It replaces any earlier margin. A negative margin counts as 0. NaN counts as infinite, so that no
    /// object is rejected for its position on screen: the search is then slow, but never wrong.
    ///
    /// ```
    /// use becalm_picking::{glam::Mat4, *};
    ///
    /// let view = View::new(Mat4::IDENTITY, Viewport::whole(100, 100), 1.0)?;
    /// let line = Bounds::of_segment([-1.0, 0.0, 0.5], [1.0, 0.0, 0.5], 0.0).unwrap();
    /// let just_below = view.window_at(LogicalPos::new(30.0, 51.0), 0).unwrap();
    /// let beam = Beam::new(&view, just_below, DepthDirection::Standard);
    /// assert!(beam.nearest(&line).is_none());
    /// assert!(beam.with_margin_px(2.0).nearest(&line).is_some());
    /// # Ok::<(), ViewError>(())
    /// ```
    #[must_use]
    pub fn with_margin_px(mut self, margin_px: f32) -> Self {
        self.lens.margin_px = if margin_px.is_nan() {
            WIDEST_MARGIN_PX
        } else {
            margin_px.clamp(0.0, WIDEST_MARGIN_PX)
        };
        self
    }

    /// The beam clipped to `window`, or unchanged if they do not overlap.
    pub(crate) fn within(self, window: Window) -> Self {
        let first = self.window.first.max(window.first);
        let last = self.window.last.min(window.last);
        if self.window.overlaps(window) {
            Self { window: Window { first, last }, ..self }
        } else {
            self
        }
    }

    /// Ever wider beams around `pointer`, each with its radius in pixels: 0, 1, 2, 3, 4, 6, 8, 11 and
    /// so on while that is below `limit_px`. Each holds the viewport's pixels within its radius.
    pub fn rings(self, pointer: LogicalPos, limit_px: f32) -> impl Iterator<Item = (f32, Self)> {
        // Growing by a quarter each time keeps the rings few, and the last not much wider than was needed.
        let radii = iter::successors(Some(0u32), |radius| radius.checked_add(1 + radius / 4));
        radii.take_while(move |&radius| (radius as f32) < limit_px).map_while(move |radius| {
            let window = self.view.window_at(pointer, radius)?;
            let center = self.view.pixel_at(pointer)?.0.as_vec2();
            let circle = Circle { center, radius_px: radius as f32 };
            Some((circle.radius_px, Self { window, circle, ..self }))
        })
    }

    /// The frustum of its window and its margin, by which to search a
    /// [`BoundsIndex`](crate::BoundsIndex).
    pub fn frustum(&self) -> Frustum {
        let corners = rectangle(&self.view, self.window, HALF_PIXEL + self.lens.margin_px);
        Frustum::new(&self.lens.matrix, &self.lens.magnitudes, corners)
    }

    /// The least signed depth of anything within `bounds`, or `None` if they can cover none of the
    /// beam's pixels. A round object is judged by its rectangle on screen, and a long one also by
    /// the strip along it. Bounds that reach behind the eye give negative infinity.
    pub fn nearest(&self, bounds: &Bounds) -> Option<f32> {
        let center = Vec3A::from(bounds.center());
        let axis = bounds.half_axis();
        let ball_at = |place| self.lens.project(place, Vec3A::splat(bounds.radius()));
        let from = ball_at(center - axis);
        let to = if axis == Vec3A::ZERO { from } else { ball_at(center + axis) };
        let (Some(from), Some(to)) = (from, to) else { return Some(f32::NEG_INFINITY) };

        let [nearest, _] = self.depths(&[from, to])?;
        if axis != Vec3A::ZERO && self.passes_beside(from, to) {
            return None;
        }
        Some(nearest)
    }

    /// The least and greatest signed depth of the hull of `spots`, unless its rectangle on screen
    /// holds none of the pixels.
    pub(super) fn depths(&self, spots: &[Spot]) -> Option<[f32; 2]> {
        let mut low = Vec3A::INFINITY;
        let mut high = Vec3A::NEG_INFINITY;
        for spot in spots {
            low = low.min(spot.at - spot.error);
            high = high.max(spot.at + spot.error);
        }

        // The window's pixels within the rectangle.
        let first = low.xy().max(self.window.first.as_vec2()).ceil();
        let last = high.xy().min(self.window.last.as_vec2()).floor();
        let Circle { center, radius_px } = self.circle;
        let most_central = center.max(first).min(last);
        if first.cmpgt(last).any() || most_central.distance_squared(center) > radius_px * radius_px
        {
            return None;
        }
        let [a, b] = [low.z, high.z].map(|depth| depth * self.sign);
        Some([a.min(b), a.max(b)])
    }

    /// Whether all the pixels lie to one side of the strip that joins two spots.
    fn passes_beside(&self, from: Spot, to: Spot) -> bool {
        // Zoomed in, the ends are far off screen, where `f32` would lose whole pixels.
        let wide = |place: Vec3A| place.xy().as_dvec2();
        // Spots that coincide give NaN here, and so the answer "no".
        let along = wide(to.at) - wide(from.at);
        let across = along.perp() / along.length();
        let half_width = across.abs().dot(wide(from.error.max(to.error)));
        let gap_to = |place: Vec2| across.dot(place.as_dvec2() - wide(from.at)).abs() - half_width;

        let first = self.window.first.as_vec2();
        let last = self.window.last.as_vec2();
        let window_reach = across.abs().dot((last - first).as_dvec2() * 0.5);
        gap_to(first.midpoint(last)) > window_reach
            || gap_to(self.circle.center) > self.circle.radius_px.into()
    }

    pub(super) fn in_model(&self, mut world_from_model: Mat4) -> BeamInModel {
        // Shaders drop the `w` of a world position.
        for (column, w) in [0.0, 0.0, 0.0, 1.0].into_iter().enumerate() {
            world_from_model.col_mut(column).w = w;
        }
        let matrix = self.lens.matrix * world_from_model;
        let magnitudes = self.lens.magnitudes * world_from_model.abs();
        let corners = rectangle(&self.view, self.window, SNAP_PX + self.lens.margin_px);
        BeamInModel {
            lens: Lens { matrix, magnitudes, ..self.lens },
            frustum: Frustum::new(&matrix, &magnitudes, corners),
        }
    }
}

/// A beam in a model's own space, so that the model's boxes can be tested as they are stored.
pub(super) struct BeamInModel {
    pub(super) lens: Lens,
    /// The tightest frustum that contains the rays.
    pub(super) frustum: Frustum,
}

/// Projects from world or model space to the screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lens {
    matrix: Mat4,
    /// For each element of the matrix, the sum of the absolute values of its terms. It bounds the rounding
    /// error.
    magnitudes: Mat4,
    half_viewport: Vec2,
    /// How far a shader may move a position on screen. It counts as one more error of each spot.
    margin_px: f32,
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
        // The numerator and the denominator of the formula at the top of this file.
        let mut spread = rounding + ndc.abs() * rounding.w;
        let mut least_w = clip.w - rounding.w;
        for axis in 0..3 {
            let step: Vec4 = self.matrix.col(axis) * half[axis];
            spread += (step - ndc * step.w).abs();
            least_w -= step.w.abs();
        }
        let Vec2 { x, y } = self.half_viewport;
        let at = Vec3A::from_vec4(ndc) * Vec3A::new(x, -y, 1.0) + Vec3A::new(x - 0.5, y - 0.5, 0.0);
        let slack_px = SNAP_PX + self.margin_px;
        let error = Vec3A::from_vec4(spread / least_w) * Vec3A::new(x, y, 1.0)
            + Vec3A::new(slack_px, slack_px, DEPTH_SLACK);
        (least_w > 0.0 && (at + error).is_finite()).then_some(Spot { at, error })
    }
}
