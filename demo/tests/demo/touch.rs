//! Fingers, which xdotool cannot make: the events that egui would send go straight to the demo's
//! translation of them.

use becalm_renderer::picking::{Button, Input, LogicalPos};
use eframe::egui::{Event, PointerButton, Pos2, TouchDeviceId, TouchId, TouchPhase};

use crate::hand::Hand;

const AT: Pos2 = Pos2::new(3.0, 4.0);

fn finger(id: u64, phase: TouchPhase) -> Event {
    Event::Touch { device_id: TouchDeviceId(0), id: TouchId(id), phase, pos: AT, force: None }
}

fn button(pressed: bool) -> Event {
    let modifiers = Default::default();
    Event::PointerButton { pos: AT, button: PointerButton::Primary, pressed, modifiers }
}

fn inputs(hand: &mut Hand, events: &[Event]) -> Vec<Input> {
    events.iter().filter_map(|event| hand.take(event, |_| true)).collect()
}

#[test]
fn a_finger_is_sent_as_a_finger_and_the_mouse_after_it_as_a_mouse() {
    let (hand, at) = (&mut Hand::default(), LogicalPos::new(AT.x, AT.y));
    let down = [finger(1, TouchPhase::Start), Event::PointerMoved(AT), button(true)];
    let up = [finger(1, TouchPhase::End), button(false), Event::PointerGone];
    assert_eq!(inputs(hand, &down), [Input::Moved(at), Input::Pressed(Button::Touch, at)]);
    assert_eq!(inputs(hand, &up), [Input::Released(Button::Touch, at), Input::Left]);
    assert_eq!(inputs(hand, &[button(true)]), [Input::Pressed(Button::Primary, at)]);

    // A second finger ends the press, and so does a touch that the system cancels.
    for end in [finger(2, TouchPhase::Start), Event::PointerGone] {
        let hand = &mut Hand::default();
        inputs(hand, &down);
        assert_eq!(inputs(hand, &[end]), [Input::Left]);
    }
}
