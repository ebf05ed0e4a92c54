//! Picks in flight while the pointer, the scene and the frame change.

use becalm_picking::*;

use crate::host::{Host, draw};
use crate::scene::{Disc, Group, Kind, SIZE, parts, stars, view};
use crate::{at, clicks, named};

#[test]
fn nothing_is_picked_before_the_first_frame() {
    let view = view(SIZE, ClipSpace::Wgpu, Rows::TopDown);
    let mut host = Host::new(PickerConfig::default(), view, vec![stars(&[[20, 20]])]);
    assert_eq!((host.hover([20, 20]), host.windows.len()), (None, 0));
    host.frame();
    host.settle();
    assert_eq!(named(host.picker.hover()), Some([0, 0]));
}

#[test]
fn a_click_during_a_hover_pick_is_answered_too() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.picker.input(Input::Moved(at([20, 20])));
    host.submit();
    host.picker.input(Input::Pressed(Button::Secondary, at([20, 20])));
    host.picker.input(Input::Released(Button::Secondary, at([20, 20])));
    assert_eq!(clicks(&host.settle()), [Some([0, 0])]);
    assert_eq!(named(host.picker.hover()), Some([0, 0]));
}

#[test]
fn a_late_answer_sets_no_hover_after_a_leave_or_a_drag() {
    let drag = [Input::Pressed(Button::Primary, at([20, 20])), Input::Moved(at([40, 20]))];
    let mut host = Host::showing([stars(&[[20, 20]])]);
    for inputs in [&[Input::Left][..], &drag] {
        host.picker.input(Input::Moved(at([20, 20])));
        host.submit();
        assert_eq!(host.flying.len(), 1);
        inputs.iter().for_each(|&input| host.picker.input(input));
        assert_eq!((host.settle(), host.picker.hover()), (vec![], None));
    }
}

#[test]
fn a_drag_picks_nothing_and_its_release_resumes_hover_without_a_click() {
    let mut host = Host::showing([stars(&[[20, 20], [80, 60]])]);
    host.picker.input(Input::Pressed(Button::Primary, at([20, 20])));
    host.picker.input(Input::Moved(at([80, 60])));
    host.frame();
    assert_eq!((host.settle(), host.windows.len()), (vec![], 0));
    host.picker.input(Input::Released(Button::Primary, at([80, 60])));
    assert_eq!(clicks(&host.settle()), []);
    assert_eq!(named(host.picker.hover()), Some([0, 1]));
}

#[test]
fn picks_wait_between_an_upload_and_its_frame() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.groups[0] = stars(&[[50, 20]]);
    host.groups[0].revision = 1;
    host.tap([50, 20]);
    assert!(host.settle().is_empty() && host.picker.needs_frame(&parts(&host.groups)));
    host.frame();
    assert_eq!(clicks(&host.settle()), [Some([0, 0])]);
}

/// An occluder hides the star under the pixel (25, 20), so the other is the nearest within the radius.
fn spoilt() -> Host {
    let screen = Group::new(1, Kind::Solids, [Disc::new([25, 20], 0.25, 8.0)]);
    let mut host = Host::showing([stars(&[[25, 20], [44, 20]]), screen]);
    host.picker.set_mode(Source::new(1), Mode::Occluder);
    host.picker.set_radius_px(15).unwrap();
    host
}

#[test]
fn a_click_with_a_radius_answers_for_the_picture_that_was_clicked() {
    let mut host = spoilt();
    host.tap([25, 20]);
    host.submit();
    host.groups[0] = stars(&[[25, 34], [100, 20]]);
    host.frame();
    assert_eq!(clicks(&host.settle()), [Some([0, 1])]);
}

#[test]
fn a_hover_whose_guess_was_wrong_is_tried_again_in_the_latest_frame() {
    let mut host = spoilt();
    host.picker.input(Input::Moved(at([25, 20])));
    host.submit();
    host.groups[0] = stars(&[[25, 34], [100, 20]]);
    host.frame();
    host.land(0);
    assert_eq!(host.events(), []);
    host.submit();
    host.land(0);
    assert_eq!(named(host.picker.hover()), Some([0, 0]));
}

#[test]
fn a_click_on_a_removed_points_padding_is_tried_again_only_in_its_own_frame() {
    for (frames_before, frames_after, clicked) in [(0, 0, [0, 1]), (1, 0, [1, 0]), (0, 1, [1, 0])] {
        let dots = [Disc::point([20, 20], 0.25), Disc::point([30, 20], 0.5)];
        let wall = Group::new(1, Kind::Solids, [Disc::wall(0.75)]);
        let mut host = Host::showing([Group::new(0, Kind::Points, dots), wall]);
        host.tap([25, 20]);
        host.submit();
        host.groups[0].discs[0].is_removed = true;
        (0..frames_before).for_each(|_| host.frame());
        host.land(0);
        (0..frames_after).for_each(|_| host.frame());
        assert_eq!(clicks(&host.settle()), [Some(clicked)]);
    }
}

#[test]
fn a_part_that_is_replaced_in_flight_or_before_the_event_is_read_is_no_hit() {
    for lands_first in [false, true] {
        let mut host = Host::showing([Group::new(0, Kind::Solids, [Disc::wall(0.5)])]);
        host.tap([20, 20]);
        host.submit();
        if lands_first {
            host.land(0);
        }
        host.groups[0].identity = 1;
        host.frame();
        assert_eq!(clicks(&host.settle()), [None]);
    }
}

#[test]
fn a_pass_of_objects_shows_only_those() {
    let wall = Group::new(1, Kind::Solids, [Disc::wall(0.25)]);
    let mut host = Host::showing([stars(&[[20, 20], [22, 20]]), wall]);
    let star = host.groups[0].object(1);
    let window = host.view.window_at(at([22, 20]), 3);
    let scene = parts(&host.groups);
    let pass = host.picker.pass_of_objects(host.view, &scene, &[vec![star]], |_, _| window);
    let image = draw(&mut pass.unwrap().unwrap(), &host.groups);
    let shown = Vec::from_iter(image.iter().filter_map(|&texel| IdLayout::default().object(texel)));
    assert_eq!((image.len(), shown), (49, vec![star; 21]));
}

#[test]
fn hover_passes_to_a_neighbour_within_the_radius_when_its_object_is_removed() {
    let mut host = Host::showing([stars(&[[34, 20], [20, 20]])]);
    host.picker.set_radius_px(9).unwrap();
    assert_eq!(named(host.hover([20, 20])), Some([0, 1]));
    host.groups[0].discs[1].is_removed = true;
    host.settle();
    assert_eq!(named(host.picker.hover()), Some([0, 0]));
}

#[test]
fn a_click_beside_a_wall_that_no_part_owns_answers_for_the_picture_that_was_clicked() {
    let mut disc = Disc::new([25, 20], 0.25, 8.0);
    disc.is_removed = true;
    let unsearched = Group::new(1, Kind::Solids, [disc]);
    let mut unlisted = unsearched.clone().indexed();
    unlisted.listed = None;
    let mut partly_searched = unsearched.clone().indexed();
    partly_searched.listed = Some(vec![Source::new(1), Source::new(2)]);
    for wall in [unsearched, unlisted, partly_searched] {
        let mut host = Host::showing([stars(&[[25, 20], [44, 20]]), wall]);
        host.picker.set_radius_px(15).unwrap();
        host.tap([25, 20]);
        host.submit();
        host.frame();
        assert_eq!(clicks(&host.settle()), [Some([0, 1])]);
    }
}

#[test]
fn a_click_whose_nearest_point_is_removed_finds_the_next_or_misses_if_its_frame_is_gone() {
    for (frames, clicked) in [(0, Some([0, 1])), (1, None)] {
        let mut host = Host::showing([stars(&[[25, 20], [40, 20]])]);
        host.picker.set_radius_px(15).unwrap();
        host.tap([25, 20]);
        host.submit();
        host.groups[0].discs[0].is_removed = true;
        (0..frames).for_each(|_| host.frame());
        assert_eq!(clicks(&host.settle()), [clicked]);
    }
}

#[test]
fn a_click_names_what_was_pressed_though_it_has_left_by_the_release() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.picker.input(Input::Pressed(Button::Primary, at([20, 20])));
    host.submit();
    host.groups[0] = stars(&[[90, 20]]);
    host.frame();
    assert_eq!(clicks(&host.settle()), []);
    host.picker.input(Input::Released(Button::Primary, at([20, 20])));
    assert_eq!(clicks(&host.settle()), [Some([0, 0])]);
}

#[test]
fn a_press_on_a_settled_hover_needs_no_pick_and_outlasts_a_frame_that_comes_first() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.hover([20, 20]);
    let same_pixel = LogicalPos::new(20.1, 20.9);
    host.picker.input(Input::Pressed(Button::Primary, same_pixel));
    host.picker.input(Input::Released(Button::Primary, same_pixel));
    host.groups[0] = stars(&[[90, 20]]);
    host.frame();
    assert_eq!(
        (clicks(&host.settle()), host.picker.counters().click_picks),
        (vec![Some([0, 0])], 0)
    );
}

#[test]
fn a_hover_answers_no_press_of_another_pixel_radius_or_frame() {
    let changes: [fn(&mut Host) -> u32; 4] = [
        |_| 26,
        |host| host.picker.set_radius_px(1).map(|()| 27).unwrap(),
        |host| host.picker.set_touch_radius(LogicalLength(1.0)).map(|()| 27).unwrap(),
        |host| {
            host.groups[0] = stars(&[[27, 20]]);
            host.frame();
            27
        },
    ];
    for (change, lands_first) in changes.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let mut host = Host::showing([stars(&[[20, 20]])]);
        host.picker.input(Input::Moved(at([27, 20])));
        host.submit();
        let landed = usize::from(lands_first);
        (0..landed).for_each(|_| host.land(0));
        let x = change(&mut host);
        (landed..1).for_each(|_| host.land(0));
        host.tap([x, 20]);
        assert_eq!(clicks(&host.settle()), [Some([0, 0])]);
    }
}

#[test]
fn a_press_that_a_frame_overtakes_takes_the_answer_of_the_hover_in_flight() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.picker.input(Input::Moved(at([20, 20])));
    host.submit();
    for pixel in [[20, 20], [20, 20], [90, 20]] {
        host.tap(pixel);
    }
    host.groups[0] = stars(&[[50, 20], [90, 20]]);
    host.frame();
    assert_eq!(clicks(&host.settle()), [Some([0, 0]), Some([0, 0]), Some([0, 1])]);
}

#[test]
fn a_press_that_a_frame_overtakes_waits_for_no_hover_that_has_failed() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.picker.input(Input::Moved(at([20, 20])));
    host.submit();
    host.fail(0);
    host.tap([20, 20]);
    host.frame();
    assert_eq!(clicks(&host.settle()), [Some([0, 0])]);
}
