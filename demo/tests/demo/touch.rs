//! What a touch or a drag of the mouse does, where xdotool cannot time the keys finely enough.

use becalm_renderer::{glam::Vec2, picking::LogicalPos};
use eframe::egui::{Event, Modifiers, PointerButton, Pos2};

use crate::hand::Hand;

const TRAIL: [LogicalPos; 3] =
    [LogicalPos::new(0.0, 0.0), LogicalPos::new(30.0, 0.0), LogicalPos::new(30.0, 40.0)];

/// A hand whose whole drag came in one pass, so that the picker reports it after the release.
fn dragged(at_press: Modifiers, at_release: Modifiers) -> Hand {
    let mut hand = Hand::default();
    for (pressed, modifiers) in [(true, at_press), (false, at_release)] {
        let button = PointerButton::Primary;
        hand.note_keys(&Event::PointerButton { pos: Pos2::ZERO, button, pressed, modifiers });
    }
    hand.start_drag(TRAIL[0]);
    hand
}

#[test]
fn a_drag_that_began_without_shift_orbits_by_each_step_once() {
    let mut hand = dragged(Modifiers::NONE, Modifiers::SHIFT);
    assert!(!hand.draws_lasso());
    assert_eq!(hand.orbit_to(TRAIL[1]), Some(Vec2::new(30.0, 0.0)));
    assert_eq!(hand.orbit_to(TRAIL[1]), None);
    assert_eq!(hand.orbit_to(TRAIL[2]), Some(Vec2::new(0.0, 40.0)));
    assert_eq!(hand.end_drag(&TRAIL), None);
    assert_eq!(hand.orbit_to(TRAIL[0]), None);
}

#[test]
fn shift_at_the_press_draws_a_lasso_and_alt_at_the_release_sees_through() {
    for at_release in [Modifiers::NONE, Modifiers::ALT] {
        let mut hand = dragged(Modifiers::SHIFT, at_release);
        assert!(hand.draws_lasso());
        assert_eq!(hand.orbit_to(TRAIL[1]), None);
        let question = hand.end_drag(&TRAIL).unwrap();
        assert_eq!(question.corners(), TRAIL);
        assert_eq!(question.through, at_release.alt);
    }
}
