//! The indexes of bounds and of triangles, against naive models and plain geometry.

mod clip_spaces;
mod edits;
mod geometry;
mod margins;
mod triangles;

use becalm_picking::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_picking::glam::{DVec3, EulerRot, Mat4, Vec3};
use becalm_picking::*;
use fastrand::Rng;

const SIZE: u32 = 200;
const UNIT_BOX: [Vec3; 2] = [Vec3::NEG_ONE, Vec3::ONE];

fn seeded() -> Rng {
    let seed = std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().expect("a u64"));
    Rng::with_seed(seed)
}

/// From -1 to 1 on each axis.
fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn turn(rng: &mut Rng) -> Mat4 {
    let [a, b, c] = (vector(rng) * 3.0).to_array();
    Mat4::from_euler(EulerRot::XYZ, a, b, c)
}

fn view(camera: Mat4) -> View {
    View::new(camera, Viewport::whole(SIZE, SIZE), 1.0).unwrap()
}

/// Looks at the origin from outside the unit box or inside it.
fn camera(rng: &mut Rng) -> (View, DepthDirection) {
    let eye = vector(rng) * rng.choice([0.5, 3.0, 20.0]).unwrap();
    let (projection, depth) = match rng.u8(..4) {
        0 => (directx::perspective(1.0, 1.0, 0.05, 40.0), DepthDirection::Standard),
        1 => (directx::orthographic(-2.0, 2.0, -2.0, 2.0, 0.0, 40.0), DepthDirection::Standard),
        2 => (directx::orthographic(2.0, -2.0, -2.0, 2.0, 40.0, 0.0), DepthDirection::Reversed),
        _ => (directx::perspective_infinite_reverse(1.0, 1.0, 0.05), DepthDirection::Reversed),
    };
    (view(projection * look_at_mat4(eye, Vec3::ZERO, Vec3::Y)), depth)
}

fn window(view: &View, [x, y]: [u32; 2], radius_px: u32) -> Window {
    view.window_at(LogicalPos::new(x as f32 + 0.5, y as f32 + 0.5), radius_px).unwrap()
}

/// Where `f32` arithmetic puts a model's position: in pixels, with its depth.
fn on_screen(view: &View, world_from_model: Mat4, position: Vec3) -> Option<DVec3> {
    let clip = view.clip_from_world() * world_from_model.transform_point3(position).extend(1.0);
    let ndc = clip.truncate().as_dvec3() / f64::from(clip.w);
    let half = f64::from(SIZE) / 2.0;
    (clip.w > 0.0).then(|| DVec3::new((ndc.x + 1.0) * half, (1.0 - ndc.y) * half, ndc.z))
}
