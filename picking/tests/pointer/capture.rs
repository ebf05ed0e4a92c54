//! Which events belong to which view.

use becalm_picking::Button::{Primary, Secondary, Touch};
use becalm_picking::Input::{Left, Moved, Pressed, Released};
use becalm_picking::*;
use proptest::prelude::*;

use crate::at;

#[derive(Clone, Copy, Debug)]
enum Raw {
    Mouse(Input),
    Finger(u64, Input),
    FocusLost,
}
use Raw::{Finger, FocusLost, Mouse};

/// View 0 spans 0 to 100, and view 1 spans 100 to 200.
fn feed(capture: &mut Capture, view: usize, raw: Raw) -> Vec<Input> {
    let in_view = |position: LogicalPos| (position.x / 100.0).floor() == view as f32;
    match raw {
        Mouse(input) => capture.mouse(input, in_view),
        Finger(id, input) => capture.finger(id, input, in_view),
        FocusLost => capture.cancel(),
    }
}

/// What each of the two views is given.
fn given(events: &[Raw]) -> [Vec<Input>; 2] {
    [0, 1].map(|view| {
        let mut capture = Capture::default();
        events.iter().flat_map(|&raw| feed(&mut capture, view, raw)).collect()
    })
}

#[test]
fn hover_passes_from_view_to_view_and_a_resting_mouse_is_no_news() {
    let [first, second] =
        given(&[Moved(at(10.0)), Moved(at(10.0)), Moved(at(110.0)), Left].map(Mouse));
    assert_eq!(first, [Moved(at(10.0)), Left]);
    assert_eq!(second, [Moved(at(110.0)), Left]);
}

#[test]
fn a_drag_stays_with_its_view_outside_the_window_and_over_another() {
    let press = Pressed(Primary, at(10.0));
    let release = Released(Primary, at(150.0));
    let [first, second] =
        given(&[press, Left, Moved(at(900.0)), Moved(at(150.0)), release].map(Mouse));
    assert_eq!(first, [press, Moved(at(900.0)), Moved(at(150.0)), release, Left]);
    assert_eq!(second, [Moved(at(150.0))]);
}

#[test]
fn a_chord_that_loses_a_release_ends_and_hover_resumes() {
    let press = Pressed(Primary, at(10.0));
    let other = Pressed(Secondary, at(50.0));
    // The DOM tells of the first button to go down, and of the last to come up.
    let [dom, _] = given(&[press, Released(Secondary, at(50.0))].map(Mouse));
    assert_eq!(dom, [press, Left, Moved(at(50.0))]);
    let [native, _] = given(&[press, other, Released(Primary, at(50.0))].map(Mouse));
    assert_eq!(native, [press, Left, other, Left, Moved(at(50.0))]);
}

#[test]
fn a_finger_keeps_its_view_and_silences_the_mouse_until_it_lifts() {
    let down = Pressed(Touch, at(10.0));
    let up = Released(Touch, at(250.0));
    let [first, second] = given(&[
        Finger(7, down),
        Mouse(Pressed(Primary, at(10.0))),
        Finger(7, Moved(at(130.0))),
        Finger(7, up),
        Mouse(Released(Primary, at(10.0))),
        Finger(8, Pressed(Touch, at(120.0))),
        Finger(8, Left),
        Mouse(Moved(at(20.0))),
    ]);
    assert_eq!(first, [down, Moved(at(130.0)), up, Moved(at(20.0))]);
    assert_eq!(second, [Pressed(Touch, at(120.0)), Left]);
}

#[test]
fn a_pinch_is_no_tap_until_all_its_fingers_have_lifted() {
    let down = Pressed(Touch, at(10.0));
    let up = Released(Touch, at(10.0));
    let pinch = [(1, down), (2, down), (1, up), (2, Moved(at(30.0))), (3, down), (3, up), (2, up)];
    let tap = [(4, down), (4, up)];
    let events: Vec<_> = pinch.iter().chain(&tap).map(|&(id, input)| Finger(id, input)).collect();
    assert_eq!(given(&events)[0], [down, Left, down, up]);
}

#[test]
fn a_touch_whose_end_is_lost_costs_only_the_next_one() {
    let down = Pressed(Touch, at(10.0));
    let up = Released(Touch, at(10.0));
    let hover = Moved(at(20.0));
    let [first, _] = given(&[
        Finger(7, down),
        Finger(8, down),
        Finger(8, up),
        Finger(9, down),
        Finger(9, up),
        Mouse(hover),
    ]);
    assert_eq!(first, [down, Left, down, up, hover]);
}

#[test]
fn a_finger_that_moves_during_another_ones_touch_still_counts() {
    let down = Pressed(Touch, at(10.0));
    let up = Released(Touch, at(10.0));
    let events = [(1, down), (2, down), (1, Moved(at(30.0))), (2, up), (3, down), (3, up)];
    assert_eq!(given(&events.map(|(id, input)| Finger(id, input)))[0], [down, Left]);
}

#[test]
fn a_pen_hovers_before_and_after_its_tap() {
    let tap = [Pressed(Touch, at(10.0)), Released(Touch, at(10.0))];
    let pen = [Moved(at(10.0)), tap[0], tap[1], Moved(at(20.0)), Moved(at(120.0))];
    let [first, second] = given(&pen.map(|input| Finger(3, input)));
    assert_eq!(first, [&pen[..4], &[Left]].concat());
    assert_eq!(second, [pen[4]]);
}

#[test]
fn a_finger_that_is_left_over_from_a_pinch_leaves_no_hover() {
    let down = Pressed(Touch, at(10.0));
    let up = Released(Touch, at(10.0));
    let events = [(1, down), (2, down), (2, up), (1, Moved(at(30.0))), (1, up)];
    assert_eq!(given(&events.map(|(id, input)| Finger(id, input)))[0].last(), Some(&Left));
}

#[test]
fn a_long_trail_is_thinned_evenly_into_a_lasso() {
    let mut capture = Capture::default();
    feed(&mut capture, 0, Mouse(Pressed(Primary, at(0.0))));
    for x in (1..=100_000).map(|step| 3.0 * step as f32).chain([f32::NAN]) {
        feed(&mut capture, 0, Mouse(Moved(at(x))));
    }
    feed(&mut capture, 0, Mouse(Released(Primary, at(300_000.0))));
    let trail = capture.trail();
    assert!(Pointer::new().ask(Question::lasso(trail)).is_ok());
    assert_eq!(trail[0], at(0.0));
    assert!(trail[trail.len() - 1].x > 299_700.0);
    assert!(trail.windows(2).all(|pair| pair[1].x - pair[0].x < 300.0));

    feed(&mut capture, 0, Mouse(Pressed(Primary, at(5.0))));
    feed(&mut capture, 0, Mouse(Moved(at(8.0))));
    assert_eq!(capture.trail(), [at(5.0), at(8.0)]);
}

fn raw() -> impl Strategy<Value = Raw> {
    let input = |buttons: &'static [Button]| {
        (0..4, prop::sample::select(buttons), 0..30u8).prop_map(|(kind, button, step)| {
            let position = at(10.0 * f32::from(step));
            [Moved(position), Pressed(button, position), Released(button, position), Left]
                [kind as usize]
        })
    };
    prop_oneof![
        8 => input(&[Primary, Secondary]).prop_map(Mouse),
        4 => (0..2u64, input(&[Touch])).prop_map(|(id, input)| Finger(id, input)),
        1 => Just(FocusLost),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn whatever_was_lost_one_view_drags_at_most_and_the_next_click_is_a_click(
        events in prop::collection::vec(raw(), 0..40),
    ) {
        let mut captures = [Capture::default(), Capture::default()];
        let mut pointers = [Pointer::new(), Pointer::new()];
        let ending = [
            // A touch with a new id, beside both views.
            Finger(2, Pressed(Touch, at(250.0))),
            Finger(2, Released(Touch, at(250.0))),
            Mouse(Pressed(Button::Middle, at(55.0))),
            Mouse(Released(Button::Middle, at(55.0))),
        ];
        for raw in events.into_iter().chain(ending) {
            for view in 0..2 {
                for input in feed(&mut captures[view], view, raw) {
                    pointers[view].input(input);
                }
            }
            prop_assert!(!pointers.iter().all(Pointer::is_dragging));
        }
        prop_assert!(!pointers.iter().any(Pointer::is_dragging));
        let [first, second] = pointers.map(purposes);
        prop_assert_eq!(first.first(), Some(&Purpose::Hover(at(55.0))));
        prop_assert_eq!(first.last(), Some(&Purpose::Click(Button::Middle, at(55.0))));
        prop_assert!(!second.iter().any(|purpose| matches!(purpose, Purpose::Hover(_))));
    }
}

/// What each pick that is due is for.
fn purposes(mut pointer: Pointer) -> Vec<Purpose> {
    pointer.frame_drawn();
    let mut purposes = Vec::new();
    while let Some(request) = pointer.next_request() {
        pointer.answer(request.ticket, Answer::Hit(None));
        purposes.push(request.purpose);
    }
    purposes
}
