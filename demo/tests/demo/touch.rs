//! What a touch or a drag of the mouse does, where xdotool cannot time the keys finely enough.

use becalm_renderer::glam::Vec2;
use becalm_renderer::picking::{LogicalPos, Modifiers};

use crate::hand::Hand;

const TRAIL: [LogicalPos; 3] =
    [LogicalPos::new(0.0, 0.0), LogicalPos::new(30.0, 0.0), LogicalPos::new(30.0, 40.0)];
const NONE: Modifiers = Modifiers { shift: false, control: false, alt: false, logo: false };
const SHIFT: Modifiers = Modifiers { shift: true, ..NONE };
const ALT: Modifiers = Modifiers { alt: true, ..NONE };

fn dragged(at_press: Modifiers) -> Hand {
    let mut hand = Hand::default();
    hand.start_drag(TRAIL[0], at_press);
    hand
}

#[test]
fn a_drag_that_began_without_shift_orbits_by_each_step_once() {
    let mut hand = dragged(NONE);
    assert!(!hand.draws_lasso());
    assert_eq!(hand.orbit_to(TRAIL[1]), Some(Vec2::new(30.0, 0.0)));
    assert_eq!(hand.orbit_to(TRAIL[1]), None);
    assert_eq!(hand.orbit_to(TRAIL[2]), Some(Vec2::new(0.0, 40.0)));
    assert_eq!(hand.end_drag(&TRAIL, SHIFT), None);
    assert_eq!(hand.orbit_to(TRAIL[0]), None);
}

#[test]
fn shift_at_the_press_draws_a_lasso_and_alt_at_the_release_sees_through() {
    for at_release in [NONE, ALT] {
        let mut hand = dragged(SHIFT);
        assert!(hand.draws_lasso());
        assert_eq!(hand.orbit_to(TRAIL[1]), None);
        let question = hand.end_drag(&TRAIL, at_release).unwrap();
        assert_eq!(question.corners(), TRAIL);
        assert_eq!(question.through, at_release.alt);
    }
}
