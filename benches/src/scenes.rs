//! The point scenes, their cameras, and pointers over them.

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{DepthDirection, LogicalPos, View, Viewport};
use becalm_renderer::uniforms::PointSettings;
use fastrand::Rng;

/// The frame's width and height in pixels.
pub const SIZE: [u32; 2] = [1920, 1080];
/// The vertical field of view in radians.
pub const FOV_Y: f32 = std::f32::consts::FRAC_PI_3;
/// The distance of the near plane. There is no far plane.
pub const NEAR: f32 = 0.1;
/// The depth direction of every scene.
pub const DEPTH: DepthDirection = DepthDirection::Reversed;

/// The default, but for that depth.
pub fn picker_config() -> becalm_renderer::PickerConfig {
    let mut config = becalm_renderer::PickerConfig::default();
    config.depth = DEPTH;
    config
}

/// A number from -1 to 1.
pub fn signed(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

/// Endless pointer positions at pixel centres, up to `reach` pixels each way from the frame's middle.
/// No two in a row are the same.
pub fn pointers_within(reach: f32) -> impl Iterator<Item = LogicalPos> {
    let mut random = Rng::with_seed(2);
    let mut last = None;
    std::iter::repeat_with(move || {
        let [x, y] =
            SIZE.map(|side| (side as f32 / 2.0 + signed(&mut random) * reach).floor() + 0.5);
        LogicalPos::new(x, y)
    })
    .filter(move |&position| last.replace(position) != Some(position))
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
        let mut random = Rng::with_seed(1);
        let point = |_| {
            Vec3::new(signed(&mut random), signed(&mut random), signed(&mut random) * depth + 0.0)
        };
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

    /// Endless pointer positions, spread over the shape's middle section.
    pub fn pointers(self) -> impl Iterator<Item = LogicalPos> + use<> {
        pointers_within(self.settings().px_per_rad / self.eye().z)
    }
}
