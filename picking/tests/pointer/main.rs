//! The pointer state machine.

mod capture;
mod random;
mod tools;

use becalm_picking::Button::{Primary, Secondary, Touch};
use becalm_picking::Input::{Left, Moved, Pressed, Released};
use becalm_picking::*;
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    let seed = std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

fn at(x: f32) -> LogicalPos {
    LogicalPos::new(x, 0.0)
}

/// A hit on object `index`.
fn hit(index: u32) -> Option<Hit> {
    let ids = IdLayout::default();
    let view = View::new(glam::Mat4::IDENTITY, Viewport::whole(1, 1), 1.0).unwrap();
    let texels = [ids.pack(Source::new(0), index).unwrap().texel(0, 0.5)];
    Readback::new(&view, view.full_window(), ids, &texels, 1).unwrap().hit(at(0.0), 0, |_| Some(0))
}

fn after(inputs: &[Input]) -> Pointer {
    let mut pointer = Pointer::new();
    pointer.frame_drawn();
    inputs.iter().for_each(|&input| pointer.input(input));
    pointer
}

fn click(pointer: &mut Pointer, button: Button, x: f32) {
    pointer.input(Pressed(button, at(x)));
    pointer.input(Released(button, at(x)));
}

#[track_caller]
fn request(pointer: &mut Pointer, x: f32) -> Ticket {
    let request = pointer.next_request().expect("a request");
    assert_eq!(request.region, Region::Point(at(x)));
    request.ticket
}

fn events(pointer: &mut Pointer) -> Vec<Event> {
    std::iter::from_fn(|| pointer.next_event()).collect()
}

/// Answers the next request, which must be at `x`, and gives the events.
#[track_caller]
fn serve(pointer: &mut Pointer, x: f32, hit: Option<Hit>) -> Vec<Event> {
    let ticket = request(pointer, x);
    pointer.answer(ticket, Answer::Hit(hit));
    events(pointer)
}

#[test]
fn nothing_is_picked_before_the_first_frame() {
    let mut pointer = Pointer::new();
    click(&mut pointer, Primary, 1.0);
    pointer.refresh();
    assert_eq!(pointer.next_request(), None);
    pointer.frame_drawn();
    assert_ne!(request(&mut pointer, 1.0), request(&mut pointer, 1.0));
}

#[test]
fn moves_are_merged_and_the_resting_position_is_picked_last() {
    let mut pointer = after(&[Moved(at(1.0))]);
    let first = request(&mut pointer, 1.0);
    (2..=100).for_each(|x| pointer.input(Moved(at(x as f32))));
    assert_eq!(pointer.next_request(), None);
    pointer.answer(first, Answer::Hit(None));
    assert_eq!(serve(&mut pointer, 100.0, hit(7)), [Event::Hover(hit(7))]);
    pointer.input(Moved(at(100.0)));
    assert!(pointer.is_idle());
    assert_eq!(pointer.counters().moves, 101);
    assert_eq!(pointer.counters().hover_picks, 2);
    assert_eq!(pointer.counters().moves_coalesced, 98);
}

#[test]
fn hover_keeps_up_while_frames_and_moves_never_stop() {
    let mut pointer = after(&[Moved(at(0.0))]);
    for step in 0..10 {
        let ticket = request(&mut pointer, step as f32);
        pointer.input(Moved(at(step as f32 + 1.0)));
        pointer.frame_drawn();
        pointer.answer(ticket, Answer::Hit(hit(step)));
        assert_eq!(events(&mut pointer), [Event::Hover(hit(step))]);
    }
}

#[test]
fn a_click_during_a_hover_pick_is_answered_too() {
    let mut pointer = after(&[Moved(at(1.0))]);
    let hover = request(&mut pointer, 1.0);
    click(&mut pointer, Secondary, 1.0);
    let clicked = serve(&mut pointer, 1.0, hit(3));
    assert!(matches!(clicked[..], [Event::Click { button: Secondary, hit: h, .. }] if h == hit(3)));
    pointer.answer(hover, Answer::Hit(hit(3)));
    assert_eq!(events(&mut pointer), [Event::Hover(hit(3))]);
}

#[test]
fn a_new_frame_under_a_still_pointer_is_picked_once() {
    let mut pointer = after(&[Moved(at(1.0))]);
    serve(&mut pointer, 1.0, hit(1));
    pointer.frame_drawn();
    assert_eq!(serve(&mut pointer, 1.0, hit(2)), [Event::Hover(hit(2))]);
    assert_eq!(pointer.next_request(), None);

    let mut moved = hit(2).unwrap();
    moved.position.x += 1.0;
    pointer.refresh();
    assert_eq!(serve(&mut pointer, 1.0, Some(moved)), [], "the object is the same");
    assert_eq!(pointer.hover(), Some(moved));
}

#[test]
fn an_answer_after_leaving_or_dragging_sets_no_hover() {
    let drag = [Pressed(Primary, at(1.0)), Moved(at(50.0))];
    for inputs in [&[Left][..], &drag, &[Left, Moved(at(90.0))]] {
        let mut pointer = after(&[Moved(at(0.0))]);
        serve(&mut pointer, 0.0, hit(1));
        pointer.input(Moved(at(1.0)));
        let late = request(&mut pointer, 1.0);
        inputs.iter().for_each(|&input| pointer.input(input));
        pointer.answer(late, Answer::Hit(hit(2)));
        assert_eq!(events(&mut pointer), [Event::Hover(None)]);
        assert_eq!(pointer.hover(), None);
    }
}

#[test]
fn a_drag_is_no_click_and_hover_resumes_where_it_ends() {
    let mut pointer = after(&[Pressed(Primary, at(0.0)), Moved(at(50.0)), Moved(at(1.0))]);
    pointer.frame_drawn();
    assert!(pointer.is_dragging());
    assert_eq!(pointer.next_request(), None);
    pointer.input(Released(Primary, at(1.0)));
    assert_eq!(serve(&mut pointer, 1.0, hit(1)), [Event::Hover(hit(1))]);
    assert!(pointer.is_idle());
}

#[test]
fn a_press_that_wanders_a_little_is_a_click_where_it_began() {
    let mut pointer =
        after(&[Pressed(Primary, at(10.0)), Moved(at(14.0)), Released(Primary, at(13.0))]);
    serve(&mut pointer, 13.0, None);
    let clicked = serve(&mut pointer, 10.0, None);
    assert!(matches!(clicked[..], [Event::Click { position, .. }] if position == at(10.0)));
}

#[test]
fn a_tap_is_a_click_and_leaves_no_hover() {
    let mut pointer = after(&[Pressed(Touch, at(10.0)), Moved(at(18.0))]);
    assert_eq!(serve(&mut pointer, 10.0, hit(1)), []);
    pointer.input(Released(Touch, at(18.0)));
    assert!(matches!(events(&mut pointer)[..], [Event::Click { button: Touch, hit: Some(_), .. }]));
    pointer.frame_drawn();
    assert_eq!(pointer.next_request(), None);
    assert_eq!(pointer.hover(), None);
}

#[test]
fn pinches_and_interrupted_presses_are_no_clicks() {
    let down = Pressed(Touch, at(0.0));
    let up = Released(Touch, at(0.0));
    for inputs in [&[down, down, up, up][..], &[down, Left, up], &[up]] {
        assert!(after(inputs).is_idle(), "{inputs:?}");
    }
}

#[test]
fn a_pinch_is_a_drag_until_its_last_finger_lifts() {
    let down = Pressed(Touch, at(0.0));
    let up = Released(Touch, at(0.0));
    for (end, x) in [(up, 1.0), (Left, 2.0)] {
        let mut pointer = after(&[down, down]);
        // The finger that stays neither hovers, nor lets the other tap.
        for input in [up, Moved(at(3.0)), down, up] {
            pointer.input(input);
            assert!(pointer.is_dragging() && pointer.is_idle(), "{input:?}");
        }
        pointer.input(end);
        assert!(!pointer.is_dragging() && pointer.is_idle());
        click(&mut pointer, Touch, x);
        let tapped = serve(&mut pointer, x, None);
        assert!(matches!(tapped[..], [Event::Click { button: Touch, .. }]));
    }
}

#[test]
fn a_lost_release_does_not_swallow_the_next_click() {
    let mut pointer = after(&[Pressed(Primary, at(0.0)), Moved(at(50.0))]);
    click(&mut pointer, Primary, 50.0);
    serve(&mut pointer, 50.0, None);
    assert!(matches!(serve(&mut pointer, 50.0, None)[..], [Event::Click { .. }]));
}

#[test]
fn a_failure_is_reported_and_the_last_hover_stands() {
    let mut pointer = after(&[Moved(at(1.0))]);
    serve(&mut pointer, 1.0, hit(1));
    pointer.input(Moved(at(2.0)));
    let ticket = request(&mut pointer, 2.0);
    pointer.answer(ticket, Answer::Failed("lost".into()));
    pointer.answer(ticket, Answer::Hit(None));
    let reported = events(&mut pointer);
    assert!(matches!(&reported[..], [Event::Failed { reason, .. }] if reason == "lost"));
    assert_eq!(pointer.hover(), hit(1));
    assert!(pointer.is_idle());
    assert_eq!(pointer.counters().failed, 1);
    pointer.frame_drawn();
    assert_eq!(serve(&mut pointer, 2.0, None), [Event::Hover(None)]);
}

#[test]
fn a_selection_does_not_hold_up_hover() {
    let mut pointer = after(&[Moved(at(1.0))]);
    let rect = LogicalRect::new(at(0.0), at(9.0));
    pointer.select(rect);
    serve(&mut pointer, 1.0, None);
    let selection = pointer.next_request().unwrap();
    assert_eq!(selection.region, Region::Area(rect));
    pointer.input(Moved(at(2.0)));
    assert_eq!(serve(&mut pointer, 2.0, hit(1)), [Event::Hover(hit(1))]);
    pointer.answer(selection.ticket, Answer::Hit(None));
    assert!(matches!(
        events(&mut pointer)[..],
        [Event::Failed { purpose: Purpose::Select(_), .. }]
    ));
}

#[test]
fn a_removed_object_leaves_hover_and_unread_events() {
    let mut pointer = after(&[]);
    click(&mut pointer, Primary, 1.0);
    pointer.select(LogicalRect::new(at(0.0), at(9.0)));
    let [gone, kept] = [1, 2].map(|index| hit(index).unwrap().object);
    for answer in [Answer::Hit(hit(1)), Answer::Hit(hit(1)), Answer::Area(vec![gone, kept])] {
        let ticket = pointer.next_request().unwrap().ticket;
        pointer.answer(ticket, answer);
    }
    assert_eq!(pointer.next_event(), Some(Event::Hover(hit(1))));
    pointer.retain(|object| *object != gone);
    assert!(matches!(
        &events(&mut pointer)[..],
        [Event::Hover(None), Event::Click { hit: None, .. }, Event::Selected { objects, .. }]
            if *objects == [kept]
    ));
}

#[test]
fn a_flood_is_bounded_and_the_refusals_are_reported() {
    let mut pointer = after(&[]);
    for _ in 0..10_000 {
        click(&mut pointer, Touch, 1.0);
        pointer.select(LogicalRect::new(at(0.0), at(9.0)));
    }
    let mut requests: Vec<_> = std::iter::from_fn(|| pointer.next_request()).collect();
    assert_eq!(requests.len(), 4 + 1, "four clicks and one selection fly at once");
    while let Some(request) = requests.pop().or_else(|| pointer.next_request()) {
        pointer.answer(request.ticket, Answer::Failed(String::new()));
    }
    let events = events(&mut pointer);
    // Each lane keeps 64, and then tells of the rest in one event.
    assert_eq!(events.len(), 2 * 65);
    assert_eq!(pointer.counters().refused, 2 * 9936);
    assert!(matches!(events[64], Event::Refused { clicks: 9936, selections: 0, .. }));
    assert!(matches!(events[129], Event::Refused { clicks: 0, selections: 9936, .. }));
}
