//! Between the screen and the world.

use becalm_picking::glam::Vec3;
use becalm_picking::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_picking::*;

#[test]
fn the_ray_through_a_projected_position_leads_away_from_the_camera_to_it() {
    let eye = Vec3::new(1.0, 2.0, 6.0);
    let world = Vec3::new(0.5, -0.25, 1.0);
    for (projection, depth) in [
        (directx::perspective(1.0, 2.0, 0.1, 50.0), DepthDirection::Standard),
        (directx::perspective_infinite_reverse(1.0, 2.0, 0.1), DepthDirection::Reversed),
        (directx::orthographic(-4.0, 4.0, -2.0, 2.0, 0.1, 50.0), DepthDirection::Standard),
        (directx::orthographic(-4.0, 4.0, -2.0, 2.0, 50.0, 0.1), DepthDirection::Reversed),
    ] {
        let viewport = Viewport { x: 100, y: 50, width: 400, height: 200 };
        let view =
            View::new(projection * look_at_mat4(eye, Vec3::ZERO, Vec3::Y), viewport, 2.0).unwrap();
        let middle = view.project(Vec3::ZERO).unwrap();
        assert!((middle.x - 150.0).abs() + (middle.y - 75.0).abs() < 1e-3, "{middle:?}");
        assert!(view.contains(middle) && !view.contains(LogicalPos::new(49.0, 75.0)));
        assert!(view.project(Vec3::Y).unwrap().y < middle.y);
        let ray = view.ray(view.project(world).unwrap(), depth);
        assert!((ray.origin + ray.direction * ray.origin.distance(world)).distance(world) < 1e-4);
        assert!(((ray.origin - eye).dot(-eye.normalize()) - 0.1).abs() < 1e-4);
    }
}

#[test]
fn what_reaches_behind_the_eye_may_cover_the_whole_view() {
    let view = View::new(directx::perspective(1.0, 1.0, 0.1, 50.0), Viewport::whole(101, 101), 1.0)
        .unwrap();
    let around = view.window_of(&[Vec3::NEG_Z], 2.0).unwrap();
    assert_eq!([around.x(), around.y(), around.width(), around.height()], [48, 48, 5, 5]);
    assert_eq!(view.window_of(&[Vec3::NEG_Z, Vec3::Z], 0.0), Some(view.full_window()));
    assert_eq!((view.window_of(&[Vec3::Z], 9.0), view.project(Vec3::Z)), (None, None));
}
