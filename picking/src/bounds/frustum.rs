//! The part of space that a camera draws into a rectangle of the screen.

use glam::{Mat4, Vec2, Vec3A, Vec4};

use super::capsule::{Bounds, ROUNDING};
use super::hull::Sweep;
use crate::{IntoMat4, View, Window, cuboid::Cuboid};

/// From the centre of a pixel to its edge.
pub(super) const HALF_PIXEL: f32 = 0.5;

/// The part of the world that a camera draws, into its whole viewport or into a window of it.
///
/// Its tests allow for the GPU's rounding, and hold with the camera inside or behind an object.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    sides: FourPlanes,
    /// The planes of depth 0 and 1, twice each.
    ends: FourPlanes,
}

/// One plane in each lane. They are not normalised, so that a far plane can be at infinity.
#[derive(Clone, Copy, Debug)]
struct FourPlanes {
    normal: [Vec4; 3],
    normal_length: Vec4,
    offset: Vec4,
    /// Applied to the magnitudes of a position, these bound the error of the planes' values.
    error: Mat4,
}

impl Frustum {
    /// All that this camera draws. Clip space is wgpu's, and either depth direction will do. For another
    /// clip space, give [`of_window`](Self::of_window) a view's [full window](View::full_window).
    pub fn whole(clip_from_world: impl IntoMat4) -> Self {
        let matrix = clip_from_world.into_mat4();
        Self::new(&matrix, &matrix.abs(), [Vec2::NEG_ONE, Vec2::ONE])
    }

    /// What `view` draws into `window`. Pixels are sampled at their centres, so the window's edges
    /// leave half a pixel to spare.
    pub fn of_window(view: &View, window: Window) -> Self {
        let matrix = view.wgpu_matrix().as_mat4();
        Self::new(&matrix, &view.magnitudes(), rectangle(view, window, HALF_PIXEL))
    }

    /// `magnitudes` has, for each element of the matrix, the sum of the absolute values of its terms. The
    /// corners are in normalised device coordinates.
    pub(super) fn new(clip_from_space: &Mat4, magnitudes: &Mat4, [low, high]: [Vec2; 2]) -> Self {
        // Planes in clip space. The first says that `x / w >= low.x`.
        let sides = [
            Vec4::new(1.0, 0.0, 0.0, -low.x),
            Vec4::new(-1.0, 0.0, 0.0, high.x),
            Vec4::new(0.0, 1.0, 0.0, -low.y),
            Vec4::new(0.0, -1.0, 0.0, high.y),
        ];
        let ends = [Vec4::Z, Vec4::W - Vec4::Z, Vec4::Z, Vec4::W - Vec4::Z];
        let [sides, ends] = [sides, ends].map(|[a, b, c, d]| {
            let in_clip_space = Mat4::from_cols(a, b, c, d).transpose();
            let planes = in_clip_space * *clip_from_space;
            let normal = [planes.x_axis, planes.y_axis, planes.z_axis];
            // In `f64` no square overflows or vanishes.
            let length = |lane| planes.row(lane).truncate().as_dvec3().length() as f32;
            let error = in_clip_space.abs() * *magnitudes * ROUNDING;
            let normal_length = [0, 1, 2, 3].map(length).into();
            FourPlanes { normal, normal_length, offset: planes.w_axis, error }
        });
        Self { sides, ends }
    }

    /// Its planes `[a, b, c, d]`, for a host that culls in its own way: left, right, bottom, top,
    /// depth 0 and depth 1. Inside, `a x + b y + c z + d` is at least 0. They are not normalised,
    /// and make no allowance for rounding.
    pub fn planes(&self) -> [[f32; 4]; 6] {
        core::array::from_fn(|plane| {
            let FourPlanes { normal: [x, y, z], offset, .. } = [self.sides, self.ends][plane / 4];
            [x, y, z, offset].map(|lanes| lanes[plane % 4])
        })
    }

    /// Whether something within `bounds` may intersect the frustum. False means that it certainly does not.
    #[inline]
    pub fn reaches(&self, bounds: &Bounds) -> bool {
        let center = bounds.center().into();
        let axis = bounds.half_axis();
        let radius = bounds.radius();
        let half = axis.abs() + radius;
        let inside_at_center =
            |planes: &FourPlanes| planes.most_at(center, half) + planes.normal_length * radius;
        if axis == Vec3A::ZERO {
            return !is_outside(inside_at_center(&self.sides))
                && !is_outside(inside_at_center(&self.ends));
        }
        let mut stretch = Stretch::WHOLE;
        [&self.sides, &self.ends]
            .into_iter()
            .all(|planes| stretch.cut(inside_at_center(planes), along(planes.normal, axis)))
    }

    #[inline]
    pub(super) fn reaches_sweep(&self, sweep: Sweep) -> bool {
        // The error is taken at its worst all along, as it is for each rod inside.
        let farthest = |end: Cuboid| end.min.abs().max(end.max.abs());
        let magnitudes = farthest(sweep.from).max(farthest(sweep.to));
        let mut stretch = Stretch::WHOLE;
        [&self.sides, &self.ends].into_iter().all(|planes| {
            // The corner of each end that is farthest inside each plane.
            let [from, to] = [sweep.from, sweep.to].map(|end| {
                along(planes.normal, end.center()) + along(planes.normal.map(Vec4::abs), end.half())
            });
            let at_middle = (from + to) * 0.5 + planes.offset + planes.error_within(magnitudes);
            stretch.cut(at_middle, (to - from) * 0.5)
        })
    }

    #[inline]
    pub(super) fn reaches_cuboid(&self, cuboid: Cuboid) -> bool {
        let center = cuboid.center();
        let half = cuboid.half();
        [&self.sides, &self.ends].iter().all(|planes| {
            !is_outside(planes.most_at(center, half) + along(planes.normal.map(Vec4::abs), half))
        })
    }
}

impl FourPlanes {
    /// The planes' values at `center`, plus their error anywhere within `half` of it.
    #[inline]
    fn most_at(&self, center: Vec3A, half: Vec3A) -> Vec4 {
        along(self.normal, center) + self.offset + self.error_within(center.abs() + half)
    }

    /// Their error at any position whose coordinates are at most this large.
    #[inline]
    fn error_within(&self, magnitudes: Vec3A) -> Vec4 {
        self.error * magnitudes.extend(1.0)
    }
}

/// The part of a segment that is inside every plane so far. The segment runs from -1 to 1.
///
/// A long segment can reach each plane somewhere, and yet pass the frustum by. It reaches the
/// frustum only if one place on it satisfies all the planes at once.
struct Stretch {
    /// The part starts at the greatest lane of this, and ends at the least lane of `to`.
    from: Vec4,
    to: Vec4,
}

impl Stretch {
    const WHOLE: Self = Self { from: Vec4::NEG_ONE, to: Vec4::ONE };

    /// Keeps each `t` at which four planes have `at_middle + t * slope >= 0`, and says whether any is left.
    #[inline]
    fn cut(&mut self, at_middle: Vec4, slope: Vec4) -> bool {
        let crossing = -at_middle / slope;
        let enters_later = slope.cmpgt(Vec4::ZERO) & crossing.cmpgt(self.from);
        let leaves_sooner = slope.cmplt(Vec4::ZERO) & crossing.cmplt(self.to);
        self.from = Vec4::select(enters_later, crossing, self.from);
        self.to = Vec4::select(leaves_sooner, crossing, self.to);
        // A segment that is parallel to a plane never crosses it, so its best end is tested too.
        // `&` leaves one branch, which nearly always goes the same way.
        (self.from.max_element() <= self.to.min_element()) & !is_outside(at_middle + slope.abs())
    }
}

/// Whether one of four planes has a negative value. NaN is not negative.
#[inline]
fn is_outside(values: Vec4) -> bool {
    values.cmplt(Vec4::ZERO).any()
}

#[inline]
fn along([x, y, z]: [Vec4; 3], vector: Vec3A) -> Vec4 {
    x * vector.x + y * vector.y + z * vector.z
}

/// The least and greatest corner, in normalised device coordinates, of the centres of a window's
/// pixels with `margin_px` around them.
pub(super) fn rectangle(view: &View, window: Window, margin_px: f32) -> [Vec2; 2] {
    let in_ndc = |pixel: Vec2| (pixel + HALF_PIXEL) / (view.size().as_vec2() * 0.5) - 1.0;
    let top_left = in_ndc(window.first.as_vec2() - margin_px);
    let bottom_right = in_ndc(window.last.as_vec2() + margin_px);
    // Rows count downwards, and device coordinates upwards.
    [Vec2::new(top_left.x, -bottom_right.y), Vec2::new(bottom_right.x, -top_left.y)]
}
