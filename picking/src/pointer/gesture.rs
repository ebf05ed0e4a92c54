//! Tells hovering, clicks and drags apart.

use super::{Button, Input};
use crate::LogicalPos;

/// How far a press may wander and still be a click, in logical pixels. Fingers are less steady.
const fn slop(button: Button) -> f32 {
    match button {
        Button::Touch => 10.0,
        _ => 5.0,
    }
}

#[derive(Clone, Copy, Debug)]
struct Press {
    button: Button,
    origin: LogicalPos,
}

impl Press {
    fn stays_at(self, position: LogicalPos) -> bool {
        let (dx, dy) = (position.x - self.origin.x, position.y - self.origin.y);
        dx * dx + dy * dy <= slop(self.button) * slop(self.button)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Gesture {
    position: Option<LogicalPos>,
    /// By button. `Touch` is the last.
    presses: [Option<Press>; Button::Touch as usize + 1],
    /// How many are down. They share one press, which lasts until the last one lifts.
    fingers: u32,
    dragging: bool,
}

impl Gesture {
    /// Takes one input, and gives the click that it completes, if any.
    pub(super) fn input(&mut self, input: Input) -> Option<(Button, LogicalPos)> {
        match input {
            Input::Moved(position) => self.move_to(position),
            Input::Pressed(Button::Touch, _) if self.fingers > 0 => {
                self.fingers = self.fingers.saturating_add(1);
                self.dragging = true;
            }
            Input::Released(Button::Touch, _) if self.fingers > 1 => self.fingers -= 1,
            Input::Pressed(button, origin) => {
                // If it is down already, its release was lost.
                self.lift(button);
                self.move_to(origin);
                self.presses[button as usize] = Some(Press { button, origin });
                self.fingers += u32::from(button == Button::Touch);
            }
            Input::Released(button, position) => {
                self.move_to(position);
                if button == Button::Touch {
                    (self.position, self.fingers) = (None, 0);
                }
                let dragged = self.dragging;
                return self.lift(button).filter(|_| !dragged).map(|press| (button, press.origin));
            }
            Input::Left => *self = Self::default(),
        }
        None
    }

    /// Where the pointer hovers, if it does.
    pub(super) fn hover_position(&self) -> Option<LogicalPos> {
        self.position.filter(|_| !self.dragging && self.fingers == 0)
    }

    pub(super) fn is_dragging(&self) -> bool {
        self.dragging
    }

    fn move_to(&mut self, position: LogicalPos) {
        self.position = Some(position);
        self.dragging |= self.presses.iter().flatten().any(|press| !press.stays_at(position));
    }

    fn lift(&mut self, button: Button) -> Option<Press> {
        let press = self.presses[button as usize].take();
        self.dragging &= self.presses.iter().any(Option::is_some);
        press
    }
}
