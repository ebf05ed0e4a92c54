//! Bounding spheres, and the volumes that they are tested against. Every test errs towards "yes".

use glam::{Mat3A, Mat4, Vec3, Vec3A, Vec4};

/// Relative error allowed for the GPU's arithmetic and for ours.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sphere {
    pub(super) center: Vec3,
    pub(super) radius: f32,
}

impl Sphere {
    /// Around a model's box as `world_from_model` places it, shear included. `None` if that is
    /// not finite.
    pub(super) fn of_instance([min, max]: [Vec3; 2], world_from_model: &Mat4) -> Option<Self> {
        let linear = Mat3A::from_mat4(*world_from_model);
        let origin = Vec3A::from_vec4(world_from_model.w_axis);
        let (middle, half) = (min * 0.5 + max * 0.5, max * 0.5 - min * 0.5);
        let [x, y, z] = [0, 1, 2].map(|axis| linear.col(axis) * half[axis]);
        let corners = [x + y + z, x + y - z, x - y + z, x - y - z];
        let farthest = corners.map(|corner| square(corner.into())).into_iter().fold(0.0, f64::max);
        let terms = linear.abs() * Vec3A::from(middle.abs() + half) + origin.abs();
        let center = Vec3::from(linear * Vec3A::from(middle) + origin);
        let radius = farthest.sqrt() as f32 + (terms * ROUNDING).element_sum();
        (center.is_finite() && radius.is_finite()).then_some(Self { center, radius })
    }

    pub(super) fn around(spheres: impl Iterator<Item = Self> + Clone) -> Self {
        let (min, max) =
            spheres.clone().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), sphere| {
                (min.min(sphere.center), max.max(sphere.center))
            });
        let center = min * 0.5 + max * 0.5;
        let radius = spheres.fold(0.0, |radius, sphere| sphere.reach_from(center).max(radius));
        Self { center, radius }
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        other.reach_from(self.center) <= self.radius
    }

    fn reach_from(&self, point: Vec3) -> f32 {
        (length(self.center - point) + self.radius) * (1.0 + ROUNDING)
    }
}

/// The part of the world that a camera draws into a rectangle of the screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frustum([Planes; 2]);

/// Four planes, one in each lane. They are not normalised, so that a far plane can be at infinity.
#[derive(Clone, Copy, Debug)]
struct Planes {
    normal: [Vec4; 3],
    normal_length: Vec4,
    offset: Vec4,
    /// How the error of a plane's value grows with the distance from the origin.
    error: Vec4,
}

impl Frustum {
    pub(super) fn whole(clip_from_world: &Mat4) -> Self {
        Self::new(clip_from_world, [-1.0, 1.0], [-1.0, 1.0])
    }

    /// The ranges are in normalised device coordinates.
    pub(super) fn new(clip_from_world: &Mat4, x: [f32; 2], y: [f32; 2]) -> Self {
        let sides = [
            Vec4::new(1.0, 0.0, 0.0, -x[0]),
            Vec4::new(-1.0, 0.0, 0.0, x[1]),
            Vec4::new(0.0, 1.0, 0.0, -y[0]),
            Vec4::new(0.0, -1.0, 0.0, y[1]),
        ];
        let ends = [Vec4::Z, Vec4::W - Vec4::Z, Vec4::Z, Vec4::Z];
        let rows = clip_from_world.transpose();
        Self([sides, ends].map(|planes| Planes::new(&rows, planes)))
    }

    pub(super) fn reaches(&self, sphere: &Sphere) -> bool {
        let [sides, ends] = &self.0;
        !(sides.margin(sphere).cmplt(Vec4::ZERO) | ends.margin(sphere).cmplt(Vec4::ZERO)).any()
    }
}

impl Planes {
    fn new(rows: &Mat4, in_clip_space: [Vec4; 4]) -> Self {
        let planes = in_clip_space.map(|plane| *rows * plane);
        let errors = in_clip_space.map(|plane| rows.abs() * plane.abs() * ROUNDING);
        Self {
            normal: [0, 1, 2].map(|axis| planes.map(|plane| plane[axis]).into()),
            normal_length: planes.map(|plane| length(plane.truncate())).into(),
            offset: [0, 1, 2, 3].map(|lane| planes[lane].w + errors[lane].w).into(),
            error: errors.map(|error| length(error.truncate())).into(),
        }
    }

    /// Negative for a plane that the sphere is certainly outside.
    fn margin(&self, &Sphere { center, radius }: &Sphere) -> Vec4 {
        let [x, y, z] = self.normal;
        let value = x * center.x + y * center.y + z * center.z + self.offset;
        value + self.normal_length * radius + self.error * (center.abs().element_sum() + radius)
    }
}

/// In f64, where no product of a few f32 overflows or vanishes.
fn square(vector: Vec3) -> f64 {
    vector.to_array().map(|value| f64::from(value).powi(2)).iter().sum()
}

fn length(vector: Vec3) -> f32 {
    square(vector).sqrt() as f32
}

/// Whether three axes are left-handed.
pub(super) fn is_left_handed(axes: [Vec3; 3]) -> bool {
    let [a, b, c] = axes.map(|axis| axis.to_array().map(f64::from));
    let term = |(i, j, k): (usize, usize, usize)| (a[i] * b[j] - a[j] * b[i]) * c[k];
    [(1, 2, 0), (2, 0, 1), (0, 1, 2)].map(term).iter().sum::<f64>() < 0.0
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::directx;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const BOX: [Vec3; 2] = [Vec3::new(-1.0, 2.0, 0.0), Vec3::new(3.0, 2.5, 1.0)];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn sphere_holds_the_corners_under_any_shear(
            cells in prop::array::uniform16(-9.0f32..9.0),
            scale in -20..20,
        ) {
            let matrix = Mat4::from_cols_array(&cells) * 10f32.powi(scale);
            let sphere = Sphere::of_instance(BOX, &matrix).unwrap();
            for corner in 0..8 {
                let corner = Vec3::from([0, 1, 2].map(|axis| BOX[corner >> axis & 1][axis]));
                let placed = (matrix * corner.extend(1.0)).truncate();
                prop_assert!(length(placed - sphere.center) <= sphere.radius);
            }
        }
    }

    #[test]
    fn a_matrix_that_is_not_finite_has_no_sphere() {
        for cell in [0, 6, 9, 13] {
            for value in [f32::NAN, f32::INFINITY] {
                let mut matrix = Mat4::IDENTITY;
                matrix.as_mut()[cell] = value;
                assert_eq!(Sphere::of_instance(BOX, &matrix), None);
            }
        }
    }

    #[test]
    fn frustum_keeps_what_touches_it() {
        let fov = std::f32::consts::FRAC_PI_2;
        let finite = Frustum::whole(&directx::perspective(fov, 1.0, 1.0, 100.0));
        let endless = Frustum::whole(&directx::perspective_infinite_reverse(fov, 1.0, 1.0));
        for (center, in_finite, in_endless) in [
            ([0.0, 0.0, -10.0], true, true),
            ([11.4, 0.0, -10.0], true, true),
            ([11.5, 0.0, -10.0], false, false),
            ([0.0, -11.5, -10.0], false, false),
            ([0.0, 0.0, -0.1], true, true),
            ([0.0, 0.0, 0.1], false, false),
            ([0.0, 0.0, -100.9], true, true),
            ([0.0, 0.0, -102.0], false, true),
        ] {
            let sphere = Sphere { center: center.into(), radius: 1.0 };
            assert_eq!(finite.reaches(&sphere), in_finite, "{center:?}");
            assert_eq!(endless.reaches(&sphere), in_endless, "{center:?}");
        }
    }

    #[test]
    fn frustum_keeps_what_only_rounding_puts_inside() {
        let camera = directx::perspective(1.0, 1.0, 0.01, 1000.0)
            * Mat4::from_rotation_y(0.3)
            * Mat4::from_translation(Vec3::new(50.0, 0.0, 70.0));
        let frustum = Frustum::whole(&camera);
        let mut inside = 0;
        // These cross the far plane, where z and w differ by a few units in the last place.
        for step in 0..4000 {
            let center = Vec3::new(250.0, 0.0, -1000.0 - step as f32 * 0.01);
            let clip = camera * center.extend(1.0);
            if clip.z <= clip.w {
                inside += 1;
                assert!(frustum.reaches(&Sphere { center, radius: 0.0 }), "{center}");
            }
        }
        assert!((1..4000).contains(&inside));
    }
}
