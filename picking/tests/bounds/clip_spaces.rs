//! Beams and frustums under the cameras of other graphics APIs.

use becalm_picking::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_picking::glam::{Mat4, Vec3, Vec4};
use becalm_picking::*;

use crate::{SIZE, seeded, vector, view, window};

#[test]
fn a_position_is_found_where_f32_puts_it_and_no_nearer_than_its_bound() {
    let rng = &mut seeded();
    let mut found = 0;
    for _ in 0..4000 {
        // Far from the origin, OpenGL's `z` and `w` round coarsely, and with reversed depth they nearly cancel.
        let origin = vector(rng) * rng.choice([0.0, 100.0, 3000.0]).unwrap();
        let (projection, direction) = match rng.u8(..3) {
            0 => (directx::perspective(1.0, 1.0, 0.05, 40.0), DepthDirection::Standard),
            1 => (directx::orthographic(-2.0, 2.0, -2.0, 2.0, 0.0, 40.0), DepthDirection::Standard),
            _ => (directx::perspective_infinite_reverse(1.0, 1.0, 0.05), DepthDirection::Reversed),
        };
        let (clip_space, from_wgpu) = if rng.bool() {
            (ClipSpace::OpenGl, Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::Z * 2.0, Vec4::W - Vec4::Z))
        } else {
            (ClipSpace::Vulkan, Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)))
        };
        let eye = look_at_mat4(origin + vector(rng) + Vec3::Z * 5.0, origin, Vec3::Y);
        let view = view(from_wgpu * projection * eye).drawn_with(clip_space, Rows::TopDown);

        let position = origin + vector(rng);
        let ndc = view.clip_from_world().project_point3(position);
        let is_opengl = clip_space == ClipSpace::OpenGl;
        let down = if is_opengl { -ndc.y } else { ndc.y };
        let depth = if is_opengl { ndc.z * 0.5 + 0.5 } else { ndc.z };
        let pixel = [ndc.x, down].map(|at| ((at + 1.0) * SIZE as f32 / 2.0) as u32);

        let bounds = Bounds::of_segment(position, position, 0.0).unwrap();
        let beam = Beam::new(&view, window(&view, pixel, 0), direction).with_margin_px(0.5);
        assert!(beam.frustum().reaches(&bounds), "{view:?}");
        assert!(beam.nearest(&bounds).unwrap() <= depth * direction.sign(), "{view:?}");
        let elsewhere = window(&view, [pixel[0], SIZE - 1 - pixel[1]], 0);
        found += usize::from(Frustum::of_window(&view, elsewhere).reaches(&bounds));
    }
    assert!(found < 400, "{found} were also found at their mirror image");
}
