//! Tells hovering, clicks and drags apart.

use super::{Button, Input};
use crate::LogicalPos;

/// The number of buttons. `Touch` is the last.
pub(super) const BUTTONS: usize = Button::Touch as usize + 1;

/// How far a press may wander and still be a click, in logical pixels.
const MOUSE_SLOP: f32 = 5.0;
/// Fingers are less steady.
const FINGER_SLOP: f32 = 10.0;
/// How far apart two reports of one position may be, since a browser rounds some of them.
const ROUNDING: f32 = 1.0;

/// What an input amounts to for one button.
#[derive(Clone, Copy, Debug)]
pub(super) enum Act {
    Press,
    /// The press of `first` was reported a second time, possibly as a touch.
    PressAgain {
        first: Button,
    },
    Click,
    /// A press ended with neither a click nor a drag.
    Cancel,
    DragStart,
    DragEnd {
        cancelled: bool,
    },
}

/// A callback that receives each act, with its button and position.
type Report<'a> = &'a mut dyn FnMut(Act, Button, LogicalPos);

#[derive(Clone, Copy, Debug)]
struct Press {
    button: Button,
    origin: LogicalPos,
    /// Whether its `DragStart` has been reported.
    drags: bool,
}

impl Press {
    /// Whether it is still a click.
    fn stays_at(self, position: LogicalPos) -> bool {
        let slop = if self.button == Button::Touch { FINGER_SLOP } else { MOUSE_SLOP };
        let dx = position.x - self.origin.x;
        let dy = position.y - self.origin.y;
        dx * dx + dy * dy <= slop * slop
    }
}

/// Whether a new press only repeats the one that is held. A browser reports one finger both as a pointer
/// and as a touch, which a toolkit may pass on as two mouse presses followed by a finger's press.
pub(super) fn repeats(held: (Button, LogicalPos), new: (Button, LogicalPos)) -> bool {
    let is_near = (held.1.x - new.1.x).abs() <= ROUNDING && (held.1.y - new.1.y).abs() <= ROUNDING;
    held.0 == Button::Primary && matches!(new.0, Button::Primary | Button::Touch) && is_near
}

#[derive(Clone, Debug, Default)]
pub(super) struct Gesture {
    position: Option<LogicalPos>,
    presses: [Option<Press>; BUTTONS],
    /// How many are down. They share one press, which lasts until the last one lifts.
    fingers: u32,
    dragging: bool,
}

impl Gesture {
    /// Takes one input, and tells `report` what it amounts to.
    pub(super) fn input(&mut self, input: Input, report: Report<'_>) {
        match input {
            Input::Moved(position) => self.move_to(position, report),
            Input::Pressed(Button::Touch, _) if self.fingers > 0 => {
                self.fingers = self.fingers.saturating_add(1);
                self.dragging = true;
            }
            Input::Released(Button::Touch, _) if self.fingers > 1 => self.fingers -= 1,
            Input::Pressed(button, origin) => {
                let act = match self.take_repeated(button, origin) {
                    Some(first) => Act::PressAgain { first },
                    None => Act::Press,
                };
                // If it is down already, its release was lost.
                self.lift(button, true, report);
                self.move_to(origin, report);
                self.presses[button as usize] = Some(Press { button, origin, drags: false });
                self.fingers += u32::from(button == Button::Touch);
                report(act, button, origin);
            }
            Input::Released(button, position) => {
                self.move_to(position, report);
                self.lift(button, false, report);
                if button == Button::Touch {
                    self.position = None;
                    self.fingers = 0;
                }
            }
            Input::Left => {
                for press in self.presses.into_iter().flatten() {
                    self.lift(press.button, true, report);
                }
                *self = Self::default();
            }
            Input::Modifiers(_) => {}
        }
        self.start_drags(report);
        debug_assert_eq!(
            self.fingers > 0,
            self.presses[Button::Touch as usize].is_some(),
            "fingers share one press, and a count without it would stop hover for good"
        );
    }

    /// Where the pointer hovers, if it does.
    pub(super) fn hover_position(&self) -> Option<LogicalPos> {
        if self.dragging || self.fingers > 0 { None } else { self.position }
    }

    pub(super) fn is_dragging(&self) -> bool {
        self.dragging
    }

    /// Forgets the press that this one only repeats, and gives its button.
    fn take_repeated(&mut self, button: Button, origin: LogicalPos) -> Option<Button> {
        let is_repeated =
            |held: &mut Press| !held.drags && repeats((held.button, held.origin), (button, origin));
        self.presses[Button::Primary as usize].take_if(is_repeated).map(|first| first.button)
    }

    fn move_to(&mut self, position: LogicalPos, report: Report<'_>) {
        self.position = Some(position);
        self.dragging |= self.presses.iter().flatten().any(|press| !press.stays_at(position));
        self.start_drags(report);
    }

    fn start_drags(&mut self, report: Report<'_>) {
        let presses = self.presses.iter_mut().flatten();
        for press in presses.filter(|press| self.dragging && !press.drags) {
            press.drags = true;
            report(Act::DragStart, press.button, press.origin);
        }
    }

    fn lift(&mut self, button: Button, cancelled: bool, report: Report<'_>) {
        match self.presses[button as usize].take() {
            Some(Press { drags: true, origin, .. }) => {
                report(Act::DragEnd { cancelled }, button, self.position.unwrap_or(origin));
            }
            Some(Press { origin, .. }) if !cancelled => report(Act::Click, button, origin),
            Some(Press { origin, .. }) => report(Act::Cancel, button, origin),
            None => {}
        }
        self.dragging &= self.presses.iter().any(Option::is_some);
    }
}
