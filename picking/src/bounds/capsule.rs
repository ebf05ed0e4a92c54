//! The bounds of one object.

use core::num::NonZeroU16;

use glam::{BVec3A, Mat3A, Vec3, Vec3A};

use crate::{IntoMat4, cuboid::Cuboid};

/// The relative error allowed for the GPU's arithmetic and ours together. Either makes at most
/// eight roundings of half an epsilon on the way to a clip coordinate, which leaves half to spare.
pub(super) const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// The half axis is stored in whole steps of this many radii.
const AXIS_STEP: f32 = 1.0 / 16.0;
/// The most steps along one axis, with some to spare in an `i16`.
const MAX_STEPS: f32 = 32_000.0;
/// Rounding to steps moves each end by up to √3/2 of one, which is 5.5% of the new radius.
const WIDENING_FOR_STEPS: f32 = 1.06;
/// The bits of a radius that packing drops.
const DROPPED_BITS: u32 = 16;
/// Stands in for a length of zero, by which nothing can be divided.
const TINY: f32 = 1e-30;

/// All that lies within a radius of a line segment: a capsule, which is a sphere if the segment
/// has no length. It fits a thin rod at any angle, as neither a sphere nor a box does.
///
/// It takes 20 bytes, and so does an `Option` of it. Packing rounds it outwards, by up to 1% of a
/// sphere's radius and 13% of a capsule's, which is never thinner than 1/4,000 of its extent
/// along an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    center: Vec3,
    half_axis: [i16; 3],
    /// The upper half of an `f32`.
    radius: NonZeroU16,
}

impl Bounds {
    /// Bounds around a sphere. `None` if a number is not finite, or the radius is negative.
    pub fn of_sphere(center: impl Into<Vec3>, radius: f32) -> Option<Self> {
        Self::pack(center.into(), Vec3::ZERO, radius)
    }

    /// Bounds around everything within `radius` of a line segment, in world units. For a line whose width
    /// is in pixels, give a radius of 0 here, and search with a [margin](crate::Beam::with_margin_px).
    /// `None` if a number is not finite, or the radius is negative.
    pub fn of_segment(from: impl Into<Vec3>, to: impl Into<Vec3>, radius: f32) -> Option<Self> {
        if radius < 0.0 {
            return None;
        }
        // Halving first keeps the longest segments finite.
        let from = from.into() * 0.5;
        let to = to.into() * 0.5;
        // The centre and the half axis are rounded, which moves the ends.
        let error = ((from.abs() + to.abs()) * f32::EPSILON).element_sum();
        Self::pack(from + to, to - from, radius + error)
    }

    /// Bounds around a model's box, given by its minimum and maximum corner and transformed by
    /// `world_from_model`. The matrix may mirror, shear or flatten, and its bottom row is ignored. `None`
    /// if the result is not finite.
    #[inline]
    pub fn of_box(corners: [impl Into<Vec3>; 2], world_from_model: impl IntoMat4) -> Option<Self> {
        let matrix = world_from_model.into_mat4();
        let linear = Mat3A::from_mat4(matrix);
        let origin = Vec3A::from_vec4(matrix.w_axis);
        let [min, max]: [Vec3; 2] = corners.map(Into::into);
        let cuboid = Cuboid { min: min.into(), max: max.into() };
        let middle = cuboid.center();
        let half = cuboid.half();
        let center = linear * middle + origin;
        let error =
            ((linear.abs() * (middle.abs() + half.abs()) + origin.abs()) * ROUNDING).element_sum();

        // In units of the largest coordinate, no square overflows or vanishes.
        let edges = [0, 1, 2].map(|axis| linear.col(axis) * half[axis]);
        let unit =
            edges.iter().fold(Vec3A::splat(TINY), |most, edge| most.max(edge.abs())).max_element();
        let edges = edges.map(|edge| edge / unit);

        // A long box gets a capsule along its longest edge, as wide as the diagonal across it. Any
        // other gets a sphere through its farthest corner.
        let longest = Vec3::from(edges.map(Vec3A::length_squared)).max_position();
        let [long, a, b] = [0, 1, 2].map(|turn| edges[(longest + turn) % 3]);
        let girth = (a + b).length().max((a - b).length());
        if long.length() > 2.0 * girth {
            return Self::pack(center.into(), (long * unit).into(), girth * unit + error);
        }
        let diagonals = [long + a + b, long + a - b, long - a + b, long - a - b];
        let radius = diagonals.map(Vec3A::length).into_iter().fold(0.0, f32::max);
        Self::pack(center.into(), Vec3::ZERO, radius * unit + error)
    }

    fn pack(center: Vec3, half_axis: Vec3, mut radius: f32) -> Option<Self> {
        let is_finite = center.is_finite() && half_axis.is_finite();
        // The radius needs room to be widened below.
        if !is_finite || !(0.0..f32::MAX / 2.0).contains(&radius) {
            return None;
        }
        if half_axis != Vec3::ZERO {
            let thinnest = half_axis.abs().max_element() / (MAX_STEPS * AXIS_STEP);
            radius = (radius * WIDENING_FOR_STEPS).max(thinnest);
        }
        // A positive float grows with its bits, so rounding those up rounds it up.
        let radius = radius.max(TINY).to_bits().div_ceil(1 << DROPPED_BITS);
        let radius = NonZeroU16::new(radius as u16)?;
        let ball = Self { center, half_axis: [0; 3], radius };
        let steps = (half_axis / (ball.radius() * AXIS_STEP)).round();
        debug_assert!(
            steps.abs().max_element() <= i16::MAX.into(),
            "the radius was widened to fit"
        );
        Some(Self { half_axis: steps.to_array().map(|steps| steps as i16), ..ball })
    }

    /// Its middle: the centre of the sphere, segment or box that it was made from.
    pub const fn center(&self) -> Vec3 {
        self.center
    }

    /// The corners of a box around it, as [`View::window_of`](crate::View::window_of) takes them.
    pub fn corners(&self) -> [Vec3; 8] {
        let Cuboid { min, max } = self.cuboid();
        let is_high =
            |corner: usize| BVec3A::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        core::array::from_fn(|corner| Vec3A::select(is_high(corner), max, min).into())
    }

    #[inline]
    pub(super) fn radius(&self) -> f32 {
        f32::from_bits(u32::from(self.radius.get()) << DROPPED_BITS)
    }

    /// From the centre to one end of the segment.
    #[inline]
    pub(super) fn half_axis(&self) -> Vec3A {
        Vec3A::from(self.half_axis.map(f32::from)) * (self.radius() * AXIS_STEP)
    }

    #[inline]
    pub(super) fn cuboid(&self) -> Cuboid {
        let center = Vec3A::from(self.center);
        let half = self.half_axis().abs() + self.radius();
        Cuboid { min: (center - half).max(Vec3A::MIN), max: (center + half).min(Vec3A::MAX) }
    }
}
