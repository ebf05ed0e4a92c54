//! The point scenes, their cameras, and pointers over them.

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{DepthDirection, LogicalPos, View, Viewport};
use becalm_renderer::uniforms::PointSettings;

/// The frame's width and height in pixels.
pub const SIZE: [u32; 2] = [1920, 1080];
/// The vertical field of view in radians.
pub const FOV_Y: f32 = std::f32::consts::FRAC_PI_3;
/// The distance of the near plane. There is no far plane.
pub const NEAR: f32 = 0.1;
/// The depth direction of every scene.
pub const DEPTH: DepthDirection = DepthDirection::Reversed;

/// Seeded random numbers (`SplitMix64`).
#[derive(Clone, Debug)]
pub struct Random(pub u64);

impl Random {
    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from -1 to 1.
    pub fn signed(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}

/// Points spread evenly through a shape of side 2, seen along the z axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    /// A cube, from 3 away.
    Cube,
    /// The cube flattened to one depth.
    Sheet,
    /// The cube from 300 away, so that all of it is near the pointer.
    Far,
}

impl Scene {
    /// Every scene, with its name.
    pub const ALL: [(Self, &str); 3] =
        [(Self::Cube, "cube"), (Self::Sheet, "sheet"), (Self::Far, "far")];

    /// The first `count` points.
    pub fn positions(self, count: usize) -> Vec<Vec3> {
        let depth = if self == Self::Sheet { 0.0 } else { 1.0 };
        let mut random = Random(1);
        let point = |_| Vec3::new(random.signed(), random.signed(), random.signed() * depth + 0.0);
        (0..count).map(point).collect()
    }

    /// The camera's position. It looks at the origin, with y up.
    pub fn eye(self) -> Vec3 {
        Vec3::Z * if self == Self::Far { 300.0 } else { 3.0 }
    }

    /// The camera's matrix.
    pub fn clip_from_world(self) -> Mat4 {
        let aspect = SIZE[0] as f32 / SIZE[1] as f32;
        directx::perspective_infinite_reverse(FOV_Y, aspect, NEAR)
            * view::look_at_mat4(self.eye(), Vec3::ZERO, Vec3::Y)
    }

    /// The frame, at a scale factor of 1.
    ///
    /// # Panics
    /// Never: the camera is valid.
    pub fn view(self) -> View {
        View::new(self.clip_from_world(), Viewport::whole(SIZE[0], SIZE[1]), 1.0)
            .expect("the camera is valid")
    }

    /// The default sizes, under this camera.
    pub fn settings(self) -> PointSettings {
        let mut settings = PointSettings::default();
        settings.view_proj = self.clip_from_world();
        settings.viewport_px = Vec2::from(SIZE.map(|side| side as f32));
        settings.camera_position = self.eye();
        settings.px_per_rad = SIZE[1] as f32 / (2.0 * (FOV_Y / 2.0).tan());
        settings
    }

    /// Endless pointer positions at pixel centres, spread over the shape's middle section. No two
    /// in a row are the same.
    pub fn pointers(self) -> impl Iterator<Item = LogicalPos> + use<> {
        let reach = self.settings().px_per_rad / self.eye().z;
        let (mut random, mut last) = (Random(2), None);
        std::iter::repeat_with(move || {
            let [x, y] =
                SIZE.map(|side| (side as f32 / 2.0 + random.signed() * reach).floor() + 0.5);
            LogicalPos::new(x, y)
        })
        .filter(move |&position| last.replace(position) != Some(position))
    }
}
