//! Hover, clicks and selections over time, with picks in flight.

use becalm_renderer::picking::{
    Button, DepthDirection, Event, Input, LogicalPos, LogicalRect, Mode, Purpose, Viewport,
};
use becalm_renderer::{Cloud, Point, PointStyle, wgpu};

use crate::stage::{STARS, Stage, WALL, indexed, named, point};
use crate::support::{Canvas, Gpu};

fn two_stars() -> [Point; 2] {
    [point(20, 20, 50.0), point(80, 60, 50.0)]
}

fn click(stage: &mut Stage, button: Button, x: f32, y: f32) {
    stage.picker.input(Input::Pressed(button, LogicalPos::new(x, y)));
    stage.picker.input(Input::Released(button, LogicalPos::new(x, y)));
}

fn clicks(events: &[Event]) -> Vec<(Button, Option<u32>)> {
    let click = |event: &Event| match event {
        Event::Click { button, hit, .. } => Some((*button, hit.map(|hit| hit.object.index))),
        _ => None,
    };
    events.iter().filter_map(click).collect()
}

fn rect([left, top, right, bottom]: [f32; 4]) -> LogicalRect {
    LogicalRect::new(LogicalPos::new(left, top), LogicalPos::new(right, bottom))
}

fn selected(events: &[Event]) -> Vec<u32> {
    let [.., Event::Selected { objects, .. }] = events else { panic!("{events:?}") };
    objects.iter().map(|object| object.index).collect()
}

#[test]
fn picks_in_flight_together_each_see_their_own_candidates() {
    let mut stage = Stage::showing(&two_stars());
    for [x, y] in [[20.0, 20.0], [80.0, 60.0], [50.0, 50.0], [-5.0, 5.0], [20.0, 20.0]] {
        click(&mut stage, Button::Touch, x, y);
    }
    let taps = [Some(0), Some(1), None, None, Some(0)].map(|index| (Button::Touch, index));
    assert_eq!(clicks(&stage.settle()), taps);
    assert_eq!(stage.picker.hover(), None, "a tap leaves no hover");
}

#[test]
fn a_flood_of_clicks_is_bounded_and_every_one_is_accounted_for() {
    let mut stage = Stage::showing(&two_stars());
    let before = stage.gpu.live_resources();
    for _ in 0..1000 {
        click(&mut stage, Button::Primary, 20.0, 20.0);
        stage.update();
    }
    // Five picks are in flight at most, each with a buffer for its padding and one for its picture.
    assert!(stage.gpu.live_resources() < before + 25);
    let events = stage.settle();
    let refused = events.iter().map(|event| match event {
        Event::Refused { clicks, .. } => *clicks as usize,
        _ => 0,
    });
    let refused: usize = refused.sum();
    assert!(refused > 0);
    assert_eq!(clicks(&events), vec![(Button::Primary, Some(0)); 1000 - refused]);
}

#[test]
fn a_resting_pointer_is_picked_once_after_each_frame() {
    let mut stage = Stage::showing(&two_stars());
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
    let picks = stage.picker.counters().hover_picks;
    let [first, second] = two_stars();
    stage.points.set_points(STARS, indexed(vec![second, first])).unwrap();
    stage.frame();
    stage.settle();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 1)));

    stage.settings.view_proj.w_axis.x += 0.5;
    stage.frame();
    assert_eq!(stage.settle(), [Event::Hover(None)]);
    assert_eq!(stage.picker.counters().hover_picks, picks + 2);
}

#[test]
fn edits_that_are_not_drawn_do_not_move_the_answer() {
    let mut stage = Stage::showing(&two_stars());
    stage.walls.add(
        &stage.gpu,
        WALL,
        0,
        [[100.0, 0.0, -9.0], [128.0, 0.0, -9.0], [128.0, 28.0, -9.0]].map(Into::into),
    );
    stage.frame();
    stage.walls.camera.w_axis.x -= 1.0;
    stage.points.set_points(STARS, indexed(vec![point(50, 50, 1.0); 2])).unwrap();
    stage.points.set_visible(STARS, false).unwrap();
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
    assert_eq!(stage.star_at(50.0, 50.0), None);
    assert_eq!(named(stage.hover(125.0, 2.0)), Some((WALL, 0)));
}

#[test]
fn picks_wait_between_an_upload_and_its_frame() {
    let mut stage = Stage::showing(&two_stars());
    stage.settings.view_proj.w_axis.x += 0.5;
    stage.points.prepare(&stage.settings).unwrap();
    assert_eq!(stage.star_at(20.0, 20.0), Some(0), "picks have their own copy of the camera");

    stage.points.edit(STARS, &[(0, point(20, 20, 40.0))]).unwrap();
    stage.points.prepare(&stage.settings).unwrap();
    click(&mut stage, Button::Touch, 52.0, 20.0);
    assert_eq!(clicks(&stage.settle()), []);
    assert!(stage.picker.needs_frame(&[&stage.points, &stage.walls]));
    assert!(stage.picker.id_image(&[&stage.points, &stage.walls]).is_none());
    stage.frame();
    assert_eq!(clicks(&stage.settle()), [(Button::Touch, Some(0))]);
}

#[test]
fn a_pick_in_flight_is_read_with_its_own_frame() {
    let mut stage = Stage::showing(&two_stars());
    click(&mut stage, Button::Touch, 20.0, 20.0);
    stage.update();
    stage.settings.view_proj.w_axis.x += 0.5;
    stage.scale = 2.0;
    stage.frame();
    let [Event::Click { hit: Some(hit), .. }] = stage.settle()[..] else { panic!() };
    assert!(hit.position.distance(two_stars()[0].position) < 0.01, "{hit:?}");
}

#[test]
fn a_cloud_replaced_or_removed_in_flight_is_no_hit() {
    let mut stage = Stage::new();
    for (replace, draw) in [(false, false), (false, true), (true, false), (true, true)] {
        stage.show(&two_stars());
        click(&mut stage, Button::Touch, 20.0, 20.0);
        stage.update();
        assert!(stage.points.remove(STARS).is_some());
        if replace {
            stage.points.insert(STARS, indexed(two_stars().to_vec())).unwrap();
        }
        if draw {
            stage.frame();
        }
        assert_eq!(clicks(&stage.settle()), [(Button::Touch, None)]);
    }
}

#[test]
fn a_cloud_taken_out_and_put_back_between_frames_is_hit() {
    let mut stage = Stage::showing(&two_stars());
    let cloud = stage.points.remove(STARS).unwrap();
    stage.points.insert(STARS, cloud).unwrap();
    stage.frame();
    assert_eq!(stage.star_at(80.0, 60.0), Some(1));
}

#[test]
fn a_removal_ends_hover_at_once() {
    let mut stage = Stage::showing(&two_stars());
    assert_eq!(stage.star_at(80.0, 60.0), Some(1));
    stage.points.set_points(STARS, indexed(two_stars()[..1].to_vec())).unwrap();
    assert_eq!(stage.settle(), [Event::Hover(None)]);
}

#[test]
fn points_that_move_in_every_frame_are_hovered() {
    let mut stage = Stage::showing(&two_stars());
    stage.start_hover(20.0, 20.0);
    for step in 0..4 {
        let moved = vec![point(20 + step, 20, 50.0), point(80, 60 + step, 50.0)];
        stage.points.set_points(STARS, Cloud::new(moved)).unwrap();
        stage.frame();
        stage.update();
        assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));
    }
    assert_eq!(stage.star_at(80.0, 69.0), Some(1));
}

#[test]
fn a_rectangle_gives_the_distinct_visible_objects() {
    let hidden = point(30, 30, 60.0);
    let near_the_edge = point(66, 30, 50.0);
    let mut stage =
        Stage::showing(&[hidden, point(30, 30, 50.0), point(50, 40, 50.0), near_the_edge]);
    stage.picker.select(rect([60.0, 60.0, -10.0, 10.0]));
    assert_eq!(selected(&stage.settle()), [1, 2]);
    stage.picker.select(rect([200.0, 0.0, 300.0, 10.0]));
    assert!(selected(&stage.settle()).is_empty());
    stage.picker.set_mode(STARS, Mode::Occluder);
    stage.picker.select(rect([0.0, 0.0, 128.0, 96.0]));
    assert!(selected(&stage.settle()).is_empty());
}

#[test]
fn hover_is_picked_while_rectangles_are_outstanding() {
    let mut stage = Stage::showing(&two_stars());
    (0..3).for_each(|_| stage.picker.select(rect([0.0, 0.0, 128.0, 96.0])));
    stage.update();
    stage.start_hover(20.0, 20.0);
    stage.gpu.wait();
    stage.update();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));
    assert!(stage.picker.needs_poll());
    assert_eq!(selected(&stage.settle()), [0, 1]);
}

#[test]
fn a_rectangle_too_large_for_the_device_fails_alone() {
    let limits =
        wgpu::Limits { max_buffer_size: 1 << 16, ..wgpu::Limits::downlevel_webgl2_defaults() };
    let mut config = crate::support::single_picks();
    config.candidate_bytes = 1024;
    let mut stage = Stage::on(Gpu::with_limits(limits), config);
    stage.show(&two_stars());
    stage.picker.select(rect([0.0, 0.0, 128.0, 96.0]));
    assert!(matches!(stage.settle()[..], [Event::Failed { purpose: Purpose::Select(_), .. }]));
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
}

#[test]
fn a_destroyed_device_fails_picks_and_leaves_the_last_hover() {
    for mapped_first in [false, true] {
        let mut stage = Stage::showing(&two_stars());
        assert_eq!(stage.star_at(20.0, 20.0), Some(0));
        stage.start_hover(80.0, 60.0);
        if mapped_first {
            stage.gpu.wait();
        }
        stage.gpu.device.destroy();
        stage.gpu.wait();
        assert!(matches!(stage.settle()[..], [Event::Failed { purpose: Purpose::Hover(_), .. }]));
        assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));

        // These need old resources and new ones, and neither kind works now.
        click(&mut stage, Button::Touch, 80.0, 60.0);
        stage.picker.select(rect([0.0, 0.0, 128.0, 96.0]));
        let failed = |event: &&Event| matches!(event, Event::Failed { .. });
        assert_eq!(stage.settle().iter().filter(failed).count(), 2);
        stage.picker.set_radius_px(3).unwrap();
        click(&mut stage, Button::Touch, 20.0, 20.0);
        assert_eq!(stage.settle().iter().filter(failed).count(), 1);
    }
}

#[test]
fn a_device_destroyed_before_the_first_pick_fails_it() {
    let mut stage = Stage::showing(&two_stars());
    stage.gpu.device.destroy();
    stage.gpu.wait();
    click(&mut stage, Button::Touch, 20.0, 20.0);
    let events = stage.settle();
    assert!(matches!(events[..], [Event::Failed { .. }]), "{events:?}");
}

#[test]
fn a_resize_that_is_not_drawn_moves_no_pick() {
    let mut stage = Stage::showing(&two_stars());
    stage.canvas = Canvas::new(&stage.gpu, [256, 192], DepthDirection::Standard);
    stage.viewport = Viewport::whole(256, 192);
    stage.scale = 4.0;
    assert_eq!((stage.star_at(80.0, 60.0), stage.star_at(40.0, 30.0)), (Some(1), None));
    stage.frame();
    assert_eq!((stage.star_at(80.0, 60.0), stage.star_at(40.0, 30.0)), (None, Some(1)));
}

#[test]
fn a_rebuilt_layer_is_not_taken_for_the_old_one() {
    let mut stage = Stage::showing(&two_stars());
    click(&mut stage, Button::Touch, 20.0, 20.0);
    stage.update();
    stage.restyle(PointStyle::Glow);
    stage.points.insert(STARS, indexed(two_stars().to_vec())).unwrap();
    stage.points.prepare(&stage.settings).unwrap();
    assert_eq!(clicks(&stage.settle()), [(Button::Touch, None)]);
    assert!(stage.picker.needs_frame(&[&stage.points, &stage.walls]));
    stage.frame();
    assert!(!stage.picker.needs_frame(&[&stage.points, &stage.walls]));
    assert!(stage.picker.needs_frame(&[&stage.walls, &stage.points]));
}

#[test]
fn hover_passes_to_a_neighbour_within_the_radius_when_its_object_is_removed() {
    let mut stage = Stage::showing(&[point(34, 20, 50.0), point(20, 20, 50.0)]);
    stage.picker.set_radius_px(9).unwrap();
    assert_eq!(stage.star_at(20.0, 20.0), Some(1));
    stage.points.set_points(STARS, indexed(vec![point(34, 20, 50.0)])).unwrap();
    stage.settle();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));
}
