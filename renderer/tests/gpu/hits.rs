//! What a pick at one position finds.

use becalm_renderer::glam::Vec3;
use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::picking::{
    DepthDirection, IdError, IdLayout, Mode, SettingError, Source, View, Viewport,
};
use becalm_renderer::{Cloud, PickOverlay, Picker, PickerError, Point, PointError, wgpu};

use crate::stage::{SIZE, STARS, Stage, WALL, indexed, named, point};
use crate::support::Gpu;

#[test]
fn a_point_that_shows_wins_and_elsewhere_the_front_most_padded_one() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0), point(26, 20, 40.0)]);
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
    assert_eq!(stage.star_at(23.0, 20.0), Some(1));
    assert_eq!(stage.star_at(14.0, 20.0), Some(0));
    assert_eq!(stage.star_at(13.0, 20.0), None);
    assert_eq!(stage.star_at(15.0, 15.0), None, "a disc, not a square");
    stage.star_at(23.0, 20.0);
    stage.picker.set_padding_px(0.0).unwrap();
    stage.settle();
    assert_eq!(stage.picker.hover(), None, "padding is read live");
}

#[test]
fn a_removed_point_that_is_still_on_screen_gives_way_to_no_padded_one() {
    for (has_index, has_wall) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut stage = Stage::new();
        let removed = Source::new(0);
        if has_wall {
            stage.add_wall(WALL, 0, 90.0);
        }
        let points = vec![point(20, 20, 50.0)];
        let cloud = if has_index { indexed(points) } else { Cloud::new(points) };
        stage.points.insert(removed, cloud).unwrap();
        stage.show(&[point(25, 20, 40.0)]);
        stage.points.remove(removed);
        assert_eq!(stage.hover(20.0, 20.0), None, "index: {has_index}, wall: {has_wall}");
        stage.frame();
        assert_eq!(stage.star_at(20.0, 20.0), Some(0));
    }
}

#[test]
fn padding_wins_over_a_surface_that_is_removed_while_the_pick_is_in_flight() {
    let mut stage = Stage::new();
    stage.add_wall(WALL, 0, 90.0);
    stage.show(&[point(25, 20, 40.0)]);
    stage.start_hover(20.0, 20.0);
    stage.walls.clear();
    stage.settle();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));
}

#[test]
fn at_equal_depth_the_lowest_source_and_index_win() {
    let mut stage = Stage::showing(&[point(90, 9, 50.0), point(22, 20, 50.0), point(20, 20, 50.0)]);
    assert_eq!(stage.star_at(20.0, 20.0), Some(1));
    stage.points.insert(Source::new(1), indexed(vec![point(18, 20, 50.0)])).unwrap();
    stage.frame();
    assert_eq!(named(stage.hover(20.0, 20.0)), Some((Source::new(1), 0)));
    stage.points.set_visible(Source::new(1), false).unwrap();
    stage.frame();
    assert_eq!(stage.star_at(20.0, 20.0), Some(1));
}

#[test]
fn the_drawn_frames_scale_and_viewport_apply() {
    let mut stage = Stage::new();
    stage.settings.point_size_px = 0.5;
    stage.picker.set_padding_px(0.0).unwrap();
    // World (61, 41) is the centre of pixel (30, 20) in a viewport of half the size.
    stage.viewport = Viewport { x: 40, y: 10, width: 64, height: 48 };
    for scale in [1.0, 1.25, 2.0, 2.5] {
        stage.scale = scale;
        assert_eq!(stage.show(&[Point::new([61.0, 41.0, -50.0])]).at(70, 30), [255; 4]);
        assert_eq!(stage.star_at(70.0 / scale, 30.0 / scale), Some(0));
        assert_eq!(stage.star_at(71.0 / scale, 30.0 / scale), None);
        assert_eq!(stage.star_at(70.0 / scale, 29.9 / scale), None);
    }
}

#[test]
fn single_pixels_in_the_corners_are_hit_and_outside_is_a_miss() {
    let [right, bottom] = SIZE.map(|side| side as i32 - 1);
    let corners = [[0, 0], [right, 0], [0, bottom], [right, bottom]];
    let mut stage = Stage::new();
    stage.settings.point_size_px = 0.5;
    stage.picker.set_padding_px(0.0).unwrap();
    stage.show(&corners.map(|[x, y]| point(x, y, 50.0)));
    for radius in [0, 4] {
        stage.picker.set_radius_px(radius).unwrap();
        for (index, corner) in (0..).zip(corners) {
            let [x, y] = corner.map(|at| at as f32 + 0.5);
            let [out_x, out_y] = [x, y].map(|at| if at < 1.0 { -0.01 } else { at + 0.5 });
            assert_eq!(stage.star_at(x, y), Some(index));
            assert_eq!((stage.star_at(out_x, y), stage.star_at(x, out_y)), (None, None));
        }
    }
}

#[test]
fn the_rim_of_a_large_point_is_hit_wherever_its_centre_is() {
    let mut stage = Stage::new();
    for centre in [60, -40, -100_000] {
        let mut large = point(centre, 48, 50.0);
        large.radius = (100 - centre) as f32 + 0.5;
        stage.settings.px_per_rad = 1.0;
        stage.show(&[large]);
        assert_eq!((stage.star_at(100.0, 48.0), stage.star_at(101.0, 48.0)), (Some(0), None));
    }
}

#[test]
fn radius_takes_the_nearest_pixel_unless_another_has_priority() {
    let mut stage = Stage::new();
    stage.settings.point_size_px = 0.5;
    stage.picker.set_padding_px(0.0).unwrap();
    stage.picker.set_radius_px(5).unwrap();
    stage.show(&[point(24, 20, 10.0), point(17, 20, 50.0), point(64, 64, 50.0)]);
    let hit = stage.hover(20.0, 20.0).unwrap();
    assert_eq!((hit.object.index, hit.distance_px), (1, 3.0));
    assert_eq!(stage.star_at(60.0, 60.0), None, "the window's corner is beyond the radius");

    stage.add_wall(WALL, 0, 90.0);
    stage.frame();
    assert_eq!(named(stage.hover(20.0, 20.0)), Some((WALL, 0)));
    stage.picker.set_mode(STARS, Mode::Pickable { priority: 1 });
    assert_eq!(stage.star_at(20.0, 20.0), Some(1));
}

#[test]
fn an_occluder_hides_and_what_is_ignored_does_not() {
    let mut stage = Stage::new();
    stage.add_wall(WALL, 0, 10.0);
    stage.show(&[point(20, 20, 50.0)]);
    assert_eq!(named(stage.hover(20.0, 20.0)), Some((WALL, 0)));
    stage.picker.set_mode(WALL, Mode::Occluder);
    assert_eq!(stage.hover(20.0, 20.0), None);
    stage.picker.set_mode(WALL, Mode::Ignored);
    stage.settle();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));

    stage.points.insert(Source::new(0), indexed(vec![point(20, 20, 20.0)])).unwrap();
    stage.frame();
    stage.picker.set_mode(Source::new(0), Mode::Ignored);
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
}

#[test]
fn what_does_not_fit_in_an_id_is_refused_or_names_nothing() {
    let mut config = crate::support::single_picks();
    config.ids = IdLayout::new(30).unwrap();
    let mut stage = Stage::on(Gpu::new(), config);
    let stars = [10, 30, 50, 70].map(|x| point(x, 20, 50.0));
    stage.show(&stars[..3]);
    let refused = stage.points.insert(STARS, Cloud::new(stars.to_vec()));
    assert!(matches!(refused, Err(PointError::Id(IdError::Index { index: 3, .. }))));
    assert!(stage.points.insert(Source::new(u32::MAX), Cloud::new(vec![])).is_err());
    assert!(!stage.points.changed());
    assert_eq!(stage.star_at(50.0, 20.0), Some(2));

    // Unchecked, this index would carry into the source and name the first star.
    stage.add_wall(Source::new(STARS.get() - 1), 4, 10.0);
    stage.frame();
    assert_eq!(stage.hover(50.0, 20.0), None);
}

#[test]
fn a_hit_lies_on_the_surface_under_every_kind_of_camera() {
    let fov = 1.0;
    let aspect = 4.0 / 3.0;
    let eye = Vec3::new(1.0, 2.0, 6.0);
    let normal = Vec3::new(0.2, 0.3, 1.0).normalize();
    let on_plane = |[x, y]: [f32; 2]| Vec3::new(x, y, -(0.2 * x + 0.3 * y));
    for (projection, depth) in [
        (directx::perspective(fov, aspect, 0.1, 50.0), DepthDirection::Standard),
        (directx::perspective_infinite(fov, aspect, 0.1), DepthDirection::Standard),
        (directx::perspective_infinite_reverse(fov, aspect, 0.1), DepthDirection::Reversed),
        (directx::orthographic(-4.0, 4.0, -3.0, 3.0, 0.0, 50.0), DepthDirection::Standard),
        (directx::orthographic(-4.0, 4.0, -3.0, 3.0, 50.0, 0.0), DepthDirection::Reversed),
    ] {
        let mut config = crate::support::single_picks();
        config.depth = depth;
        let mut stage = Stage::on(Gpu::new(), config);
        stage.settings.view_proj = projection * view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        let corners = [[-9.0, -6.0], [9.0, -6.0], [0.0, 12.0]].map(on_plane);
        stage.walls.add(&stage.gpu, WALL, 0, corners);
        stage.show(&[Point::new(eye * 0.5), Point::new(eye * 0.6), Point::new(eye * -0.5)]);

        let star = stage.hover(64.0, 48.0).unwrap();
        assert_eq!(named(Some(star)), Some((STARS, 1)));
        assert!(star.position.distance(eye * 0.6) < 0.05, "{star:?}");
        let wall = stage.hover(40.0, 70.0).unwrap().position;
        assert!(wall.dot(normal).abs() < 0.005, "{wall}");
        let ndc = stage.settings.view_proj.project_point3(wall);
        assert!(((ndc.x + 1.0) * 64.0 - 40.5).abs() + ((1.0 - ndc.y) * 48.0 - 70.5).abs() < 0.01);
    }
}

#[test]
fn the_selection_ring_is_drawn_but_not_picked() {
    let mut stage = Stage::new();
    stage.settings.selected = Some(IdLayout::default().pack(STARS, 1).unwrap().get());
    let image = stage.show(&[point(10, 10, 50.0), point(60, 48, 50.0)]);
    let lit: Vec<_> = (60..100).filter(|&x| image.at(x, 48)[0] > 128).collect();
    assert_eq!(lit, [60, 61, 62, 78, 79]);
    assert_eq!(image.at(29, 10), [0, 0, 0, 255]);
    assert_eq!((stage.star_at(79.0, 48.0), stage.star_at(60.0, 48.0)), (None, Some(1)));
}

#[test]
fn odd_points_spoil_no_other_pick() {
    let mut points = vec![point(20, 20, 50.0); 1_000_000];
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN];
    points.extend(
        odd.iter().flat_map(|&x| [[x, 60.5, -1.0], [80.5, 60.5, x], [x; 3]]).map(Point::new),
    );
    points.extend([point(80, 60, -1.0), point(80, 60, 101.0)]);
    for value in [f32::NAN, -5.0, f32::NEG_INFINITY] {
        let mut strange = point(50, 80, 5.0);
        strange.radius = value;
        strange.magnitude = value;
        strange.weight = value;
        points.push(strange);
    }
    let mut backdrop = point(0, 0, 90.0);
    backdrop.radius = f32::INFINITY;
    points.extend([point(80, 60, 50.0), backdrop]);
    let last = points.len() as u32 - 1;

    let mut stage = Stage::new();
    stage.settings.px_per_rad = 100.0;
    stage.points.insert(Source::new(0), indexed(Vec::new())).unwrap();
    let cloud = Cloud::new(points);
    stage.points.insert(STARS, cloud.clone()).unwrap();
    stage.frame();
    for _ in ["with no index", "with one"] {
        let found = [[20.0, 20.0], [80.0, 60.0], [50.0, 80.0], [120.0, 5.0]];
        let found = found.map(|[x, y]| stage.star_at(x, y).unwrap());
        assert_eq!(found, [0, last - 1, last - 4, last]);
        std::thread::scope(|threads| threads.spawn(|| cloud.build_index()).join().unwrap())
            .unwrap();
    }
}

#[test]
fn a_cloud_is_split_over_the_buffers_that_the_device_allows() {
    let limits =
        wgpu::Limits { max_buffer_size: 1 << 16, ..wgpu::Limits::downlevel_webgl2_defaults() };
    let mut config = crate::support::single_picks();
    config.candidate_bytes = 0;
    let mut stage = Stage::on(Gpu::with_limits(limits), config);
    let mut points = vec![point(-50, 0, 50.0); 5000];
    let shown = [(2047, 10), (2048, 30), (4999, 80)];
    shown.iter().for_each(|&(index, x)| points[index] = point(x, 48, 50.0));
    stage.settings.selected = Some(config.ids.pack(STARS, 4999).unwrap().get());
    let image = stage.show(&points);
    assert!(image.at(99, 48)[0] > 128, "the ring");
    for (index, x) in shown {
        assert_eq!(image.at(x as u32, 48), [255; 4]);
        assert_eq!(stage.star_at(x as f32, 48.0), Some(index as u32));
    }
}

#[test]
fn the_picker_refuses_what_the_device_cannot_do() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let mut config = crate::support::single_picks();
    config.candidate_bytes = u64::MAX;
    let refused = Picker::new(&stage.gpu.device, &stage.gpu.queue, config);
    assert!(matches!(refused, Err(PickerError::TooManyBytes { .. })));
    assert_eq!(
        stage.picker.set_radius_px(256),
        Err(PickerError::Setting(SettingError::Radius(256)))
    );
    for padding in [-1.0, f32::NAN, f32::INFINITY] {
        let refused = stage.picker.set_padding_px(padding);
        assert!(matches!(refused, Err(PickerError::Setting(SettingError::Padding(_)))));
    }
    let largest = stage.gpu.device.limits().max_texture_dimension_2d;
    let vast = View::new(stage.settings.view_proj, Viewport::whole(9, largest + 1), 1.0).unwrap();
    assert!(matches!(stage.picker.frame_drawn(vast, &[]), Err(PickerError::Viewport { .. })));
    assert_eq!((stage.star_at(26.0, 20.0), stage.star_at(27.0, 20.0)), (Some(0), None));
    stage.picker.set_radius_px(255).unwrap();
    assert_eq!(stage.star_at(127.0, 95.0), Some(0));
}

#[test]
fn the_overlay_gives_each_id_of_the_last_frame_a_colour() {
    let mut stage = Stage::new();
    let mut overlay = PickOverlay::new(&stage.gpu.device, stage.canvas.format).unwrap();
    for y in [20, 70] {
        stage.show(&[point(20, y, 50.0), point(80, y, 50.0)]);
        overlay.prepare(&mut stage.picker, &[&stage.points, &stage.walls]).unwrap();
        let image = stage.canvas.draw(&stage.gpu, |pass| overlay.render(pass));
        let [first, rim, outside, second] = [20, 22, 23, 80].map(|x| image.at(x, y as u32));
        assert_eq!((rim, outside), (first, [0, 0, 0, 255]));
        assert!(first != outside && second != outside && first != second);
        assert_eq!(image.at(20, 90 - y as u32), outside);
    }
}

#[test]
fn the_id_image_follows_settings_with_no_new_frame() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let covered = |stage: &mut Stage, x| stage.id_image().at(x, 20)[0] != 0;
    assert!(!covered(&mut stage, 25) && covered(&mut stage, 20));
    stage.picker.set_mode(STARS, Mode::Ignored);
    assert!(!covered(&mut stage, 20));
}
