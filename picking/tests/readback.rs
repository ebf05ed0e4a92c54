//! From a pointer to a window, and from its texels to a hit.

use becalm_picking::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_picking::glam::{Mat4, Vec3};
use becalm_picking::*;

const VIEWPORT: Viewport = Viewport { x: 10, y: 20, width: 40, height: 30 };

fn at(x: f32, y: f32) -> LogicalPos {
    LogicalPos::new(x, y)
}

fn flat(viewport: Viewport, scale: f32) -> View {
    View::new(Mat4::IDENTITY, viewport, scale).unwrap()
}

fn edges(window: Option<Window>) -> Option<[u32; 4]> {
    window.map(|w| [w.x(), w.y(), w.width(), w.height()])
}

/// Reads `window` of a picture that gives each pixel's source, with padding after each row.
fn read<T>(
    view: &View,
    window: Window,
    picture: impl Fn(u32, u32) -> Option<(u32, f32)>,
    decode: impl FnOnce(Readback<'_>) -> T,
) -> T {
    let ids = IdLayout::default();
    let stride = window.width() + 3;
    let texel = |(source, depth)| ids.pack(Source::new(source), 0).unwrap().texel(0, depth);
    let texels: Vec<_> = (0..stride * window.height() - 3)
        .map(|i| match i % stride {
            x if x < window.width() => picture(window.x() + x, window.y() + i / stride),
            _ => Some((30, 0.0)),
        })
        .map(|pixel| pixel.map_or([0; 4], texel))
        .collect();
    decode(Readback::new(view, window, ids, &texels, stride as usize).unwrap())
}

#[test]
fn corners_are_hit_and_just_outside_them_is_a_miss() {
    for scale in [1.0, 1.25, 2.5] {
        let view = flat(VIEWPORT, scale);
        let pick = |x: f32, y: f32| {
            let pointer = at((x + 10.0) / scale, (y + 20.0) / scale);
            let corners = |x, y| (x % 39 == 0 && y % 29 == 0).then_some((x / 39 + y / 29 * 2, 0.5));
            let window = view.window_at(pointer, 2)?;
            let hit = read(&view, window, corners, |image| image.hit(pointer, 2, |_| Some(0)))?;
            Some((hit.object.source.get(), hit.distance_px))
        };
        for (source, (x, y)) in (0..).zip([(0.0, 0.0), (39.9, 0.0), (0.0, 29.9), (39.9, 29.9)]) {
            assert_eq!(pick(x, y), Some((source, 0.0)));
        }
        for (x, y) in [(-0.1, 0.0), (0.0, -0.1), (40.0, 0.0), (0.0, 30.0), (f32::NAN, 0.0)] {
            assert_eq!(pick(x, y), None, "{x}, {y} at {scale}");
        }
    }
}

#[test]
fn a_whole_pixel_divided_by_the_scale_comes_back() {
    for scale in [1.0, 1.1, 1.25, 4.0 / 3.0, 1.75, 2.5, 3.0] {
        let view = flat(Viewport::whole(8192, 1), scale);
        for x in 0..8192 {
            let window = view.window_at(at(x as f32 / scale, 0.0), 0);
            assert_eq!(window.map(Window::x), Some(x));
        }
    }
}

#[test]
fn a_view_keeps_its_own_size_and_scale() {
    let drawn = flat(Viewport::whole(100, 100), 2.0);
    let next = flat(Viewport::whole(30, 30), 1.0);
    assert_eq!(edges(drawn.window_at(at(20.0, 40.0), 0)), Some([40, 80, 1, 1]));
    assert_eq!(next.window_at(at(20.0, 40.0), 0), None);
}

#[test]
fn windows_are_cut_to_the_viewport() {
    let view = flat(VIEWPORT, 1.0);
    assert_eq!(edges(view.window_at(at(11.0, 48.0), 3)), Some([0, 25, 5, 5]));
    assert_eq!(view.window_at(at(11.0, 48.0), u32::MAX), Some(view.full_window()));
    let within = |from, to| edges(view.window_in(LogicalRect::new(from, to)));
    assert_eq!(within(at(15.5, 900.0), at(-5.0, 25.0)), Some([0, 5, 6, 25]));
    assert_eq!(within(at(12.0, 22.0), at(12.0, 22.0)), Some([2, 2, 1, 1]));
    assert_eq!(within(at(0.0, 0.0), at(9.9, 99.0)), None);
    assert_eq!(within(at(f32::NAN, 0.0), at(30.0, 99.0)), None);
    assert_eq!(within(at(30.0, 0.0), at(f32::NAN, 99.0)), None);
}

#[test]
fn priority_then_nearness_decide_within_a_round_radius() {
    let view = flat(Viewport::whole(40, 40), 1.0);
    let pointer = at(20.0, 20.0);
    let picture = |x, y| match (x, y) {
        (23, 20) | (20, 16) => Some((1, 0.1)),
        (24, 24) => Some((2, 0.1)),
        _ => Some((0, 0.9)),
    };
    let pick = |priorities: [Option<i32>; 3]| {
        let priority = |object: &Object| priorities[object.source.get() as usize];
        let window = view.window_at(pointer, 5).unwrap();
        let hit = read(&view, window, picture, |image| image.hit(pointer, 5, priority));
        hit.map(|hit| (hit.object.source.get(), hit.distance_px))
    };
    assert_eq!(pick([Some(0), Some(0), Some(0)]), Some((0, 0.0)));
    assert_eq!(pick([Some(0), Some(1), Some(9)]), Some((1, 3.0)));
    assert_eq!(pick([Mode::Occluder.priority(), Some(i32::MIN), None]), Some((1, 3.0)));
    assert_eq!(pick([None, None, Some(0)]), None);
}

#[test]
fn a_rectangle_gives_distinct_objects_in_order() {
    let view = flat(VIEWPORT, 1.0);
    let stripes = |x: u32, y| (y == 29).then_some((3 - x % 4, 0.5));
    let keep = |object: &Object| object.source.get() != 1;
    let objects = read(&view, view.full_window(), stripes, |image| image.objects(keep));
    assert_eq!(objects.iter().map(|object| object.source.get()).collect::<Vec<_>>(), [0, 2, 3]);
}

#[test]
fn a_hit_is_where_the_surface_is_under_any_camera() {
    let projections = [
        directx::perspective(1.0, 2.0, 0.1, 100.0),
        directx::perspective_infinite_reverse(1.0, 2.0, 0.1),
        directx::orthographic(-8.0, 8.0, -4.0, 4.0, 0.1, 100.0),
    ];
    for projection in projections {
        let matrix = projection * look_at_mat4(Vec3::new(3.0, 4.0, 5.0), Vec3::ZERO, Vec3::Y);
        let viewport = Viewport { x: 100, y: 50, width: 2000, height: 1000 };
        let view = View::new(matrix.to_cols_array(), viewport, 2.0).unwrap();
        let surface = Vec3::new(1.0, -0.5, -2.0);
        let ndc = matrix.project_point3(surface);
        let pointer = at(50.0 + (1.0 + ndc.x) * 500.0, 25.0 + (1.0 - ndc.y) * 250.0);
        let position = |depth| {
            let window = view.window_at(pointer, 0).unwrap();
            let decode = |image: Readback<'_>| image.hit(pointer, 0, |_| Some(0));
            read(&view, window, |_, _| Some((0, depth)), decode).unwrap().position
        };
        assert!(position(ndc.z).distance(surface) < 0.007, "{}", position(ndc.z));
        assert!(position(0.0).is_finite() && position(1.0).is_finite());
    }
}

#[test]
fn bad_views_and_short_readbacks_are_errors() {
    for matrix in [Mat4::ZERO, Mat4::NAN, Mat4::from_scale(Vec3::new(1.0, 1.0, 0.0))] {
        assert!(matches!(View::new(matrix, VIEWPORT, 1.0), Err(ViewError::Matrix(_))));
    }
    for scale in [0.0, -1.0, f32::INFINITY] {
        assert_eq!(View::new(Mat4::IDENTITY, VIEWPORT, scale), Err(ViewError::ScaleFactor(scale)));
    }
    let empty = Viewport::whole(0, 9);
    assert_eq!(View::new(Mat4::IDENTITY, empty, 1.0), Err(ViewError::Viewport(empty)));

    let view = flat(Viewport::whole(2, 2), 1.0);
    for (count, stride) in [(3, 2), (9, 1), (9, 0), (9, usize::MAX)] {
        let texels = vec![[0; 4]; count];
        let result = Readback::new(&view, view.full_window(), IdLayout::default(), &texels, stride);
        assert_eq!(result.map(drop).map_err(|e| (e.texels, e.stride)), Err((count, stride)));
    }
}
