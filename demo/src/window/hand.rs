//! Turns egui's pointer events into the picker's, and into lassos.
//!
//! egui reports the first finger twice: as a touch, and then as a mouse that is gone when the finger
//! lifts. It also says that the mouse is gone when a drag leaves the window, though the moves go on.

use becalm_renderer::picking::{Button, Input, LogicalPos, Question};
use eframe::egui::{Event, PointerButton, Pos2, TouchPhase};

#[derive(Default)]
pub(super) struct Hand {
    pub(super) position: Pos2,
    /// The corners of the lasso that is being drawn, if one is.
    pub(super) lasso: Vec<Pos2>,
    /// A finished lasso, for the picker.
    pub(super) question: Option<Question>,
    /// A press that began on the scene goes on, across panels and outside the window.
    is_held: bool,
    is_finger: bool,
}

impl Hand {
    /// `on_scene` says whether a position is free of panels.
    pub(super) fn take(&mut self, event: &Event, on_scene: impl Fn(Pos2) -> bool) -> Option<Input> {
        let logical = |at: &Pos2| LogicalPos::new(at.x, at.y);
        let button = if self.is_finger { Button::Touch } else { Button::Primary };
        match *event {
            Event::PointerMoved(at) => {
                self.position = at;
                // Corners are a few pixels apart, so that a slow hand does not use them up.
                let has_room = self.lasso.len() < Question::MAX_CORNERS;
                let is_corner = self.lasso.last().is_some_and(|last| last.distance(at) > 3.0);
                self.lasso.extend((is_corner && has_room).then_some(at));
                let is_ours = self.lasso.is_empty() && (self.is_held || on_scene(at));
                Some(if is_ours { Input::Moved(logical(&at)) } else { Input::Left })
            }
            Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers } => {
                let corners = std::mem::take(&mut self.lasso);
                (self.position, self.is_held) = (pos, pressed && on_scene(pos));
                if self.is_held && modifiers.shift {
                    self.lasso.push(pos);
                } else if !pressed && !corners.is_empty() {
                    let lasso = Question::lasso(Vec::from_iter(corners.iter().map(logical)));
                    self.question.insert(lasso).through = modifiers.alt;
                }
                Some(match (pressed, on_scene(pos) && self.lasso.is_empty()) {
                    (_, false) => Input::Left,
                    (true, true) => Input::Pressed(button, logical(&pos)),
                    (false, true) => Input::Released(button, logical(&pos)),
                })
            }
            Event::Touch { phase: TouchPhase::Start, .. } if !self.is_finger => {
                self.is_finger = true;
                None
            }
            Event::PointerGone if self.is_held && !self.is_finger => None,
            // A second finger starts a pinch, which is neither a tap nor a drag.
            Event::PointerGone
            | Event::WindowFocused(false)
            | Event::Touch { phase: TouchPhase::Start, .. } => {
                (self.is_held, self.is_finger, self.lasso) = (false, false, Vec::new());
                Some(Input::Left)
            }
            _ => None,
        }
    }
}
