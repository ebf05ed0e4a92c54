//! The part of space that a camera draws into a rectangle of the screen.

use glam::{Mat4, Vec2, Vec3A, Vec4};

use super::capsule::{Bounds, ROUNDING};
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
    /// All that this camera draws. Clip space is wgpu's, and either depth direction will do.
    pub fn whole(clip_from_world: impl IntoMat4) -> Self {
        let matrix = clip_from_world.into_mat4();
        Self::new(&matrix, &matrix.abs(), [Vec2::NEG_ONE, Vec2::ONE])
    }

    /// What `view` draws into `window`. Pixels are sampled at their centres, so the window's edges
    /// leave half a pixel to spare.
    pub fn of_window(view: &View, window: Window) -> Self {
        let matrix = view.clip_from_world();
        Self::new(&matrix, &matrix.abs(), rectangle(view, window, HALF_PIXEL))
    }

    /// `magnitudes` holds the sum of the absolute terms behind each cell of the matrix, and the
    /// corners are in normalised device coordinates.
    pub(super) fn new(clip_from_space: &Mat4, magnitudes: &Mat4, [low, high]: [Vec2; 2]) -> Self {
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

    /// Whether something within `bounds` may be drawn in it.
    #[inline]
    pub fn reaches(&self, bounds: &Bounds) -> bool {
        let (center, axis, radius) = (bounds.center().into(), bounds.half_axis(), bounds.radius());
        let half = axis.abs() + radius;
        // The ball around `center + t * axis` reaches a plane where `margin + t * slope >= 0`.
        // Some `t` from -1 to 1 must satisfy all the planes at once.
        let (mut from, mut to) = (Vec4::NEG_ONE, Vec4::ONE);
        for planes in [&self.sides, &self.ends] {
            let margin = planes.most_at(center, half) + planes.normal_length * radius;
            let slope = along(planes.normal, axis);
            if (margin + slope.abs()).cmplt(Vec4::ZERO).any() {
                return false;
            }
            if axis != Vec3A::ZERO {
                let crossing = -margin / slope;
                from = Vec4::select(slope.cmpgt(Vec4::ZERO) & crossing.cmpgt(from), crossing, from);
                to = Vec4::select(slope.cmplt(Vec4::ZERO) & crossing.cmplt(to), crossing, to);
            }
        }
        from.max_element() <= to.min_element()
    }

    #[inline]
    pub(super) fn reaches_cuboid(&self, cuboid: Cuboid) -> bool {
        let (center, half) = cuboid.center_and_half();
        [&self.sides, &self.ends].iter().all(|planes| {
            let margin = planes.most_at(center, half) + along(planes.normal.map(Vec4::abs), half);
            !margin.cmplt(Vec4::ZERO).any()
        })
    }
}

impl FourPlanes {
    /// The planes' values at `center`, plus their error anywhere within `half` of it.
    #[inline]
    fn most_at(&self, center: Vec3A, half: Vec3A) -> Vec4 {
        along(self.normal, center) + self.offset + self.error * (center.abs() + half).extend(1.0)
    }
}

#[inline]
fn along([x, y, z]: [Vec4; 3], vector: Vec3A) -> Vec4 {
    x * vector.x + y * vector.y + z * vector.z
}

/// The least and greatest corner, in normalised device coordinates, of the centres of a window's
/// pixels with `margin_px` around them.
pub(super) fn rectangle(view: &View, window: Window, margin_px: f32) -> [Vec2; 2] {
    let (first, last) = (window.first.as_vec2() - margin_px, window.last.as_vec2() + margin_px);
    let in_ndc = |pixel: Vec2| (pixel + 0.5) / (view.size().as_vec2() * 0.5) - 1.0;
    let (top_left, bottom_right) = (in_ndc(first), in_ndc(last));
    [Vec2::new(top_left.x, -bottom_right.y), Vec2::new(bottom_right.x, -top_left.y)]
}
