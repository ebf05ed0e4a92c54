//! Decides which of a window's pointer events belong to one view.

use alloc::vec::Vec;

use super::{Button, Input};
use super::{gesture::repeats, trail::Trail};
use crate::LogicalPos;

/// Turns all that the pointer does in a host's target into the [`Input`] of one view.
///
/// The renderer's adapters for winit and egui are built on it. With another toolkit, give each view
/// a `Capture`, tell all of them every event, and pass on what each returns.
///
/// - **A press belongs to the view in which it began,** and so does all that follows until the
///   release, even outside that view or the window. No other view is hovered meanwhile.
/// - **A release can be lost:** the system may take the pointer, and the DOM reports only the last
///   button to come up. So one button is held at a time. Any other press or release cancels its
///   gesture, and nothing ever waits for a second release.
/// - **A second finger starts a pinch,** which cancels the first one's tap or drag.
/// - **The end of a touch can be lost too.** The next touch then looks like a pinch. A finger that sends no
///   event during that whole touch is assumed to have lifted.
/// - **The mouse is ignored while a finger is down,** since many systems report a finger as both. If the
///   mouse's press comes first, a finger's press at the same place replaces it.
/// - **A pen hovers** if it is reported as a finger that moves without being down.
///
/// ```
/// use becalm_picking::{Button, Capture, Input, LogicalPos};
///
/// let in_view = |position: LogicalPos| position.x < 100.0;
/// let press = Input::Pressed(Button::Primary, LogicalPos::new(50.0, 0.0));
/// let move_out = Input::Moved(LogicalPos::new(150.0, 0.0));
///
/// let mut capture = Capture::default();
/// assert_eq!(capture.mouse(move_out, in_view), []);
/// assert_eq!(capture.mouse(press, in_view), [press]);
/// assert_eq!(capture.mouse(move_out, in_view), [move_out]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Capture {
    position: Option<LogicalPos>,
    /// What is held down, whether on this view or elsewhere.
    held: Option<Button>,
    /// The fingers that are down.
    fingers: Vec<Finger>,
    /// Whether the view is hovered, or owns the press.
    has_pointer: bool,
    trail: Trail,
    /// The inputs that the current event has produced so far.
    inputs: Vec<Input>,
}

#[derive(Clone, Copy, Debug)]
struct Finger {
    id: u64,
    /// Whether it has sent no event since another finger came down.
    is_silent: bool,
}

impl Capture {
    /// Takes an event of the mouse or the modifier keys, and returns the inputs for this view. Here
    /// [`Input::Left`] means that the mouse left the operating system's window. `in_view` says whether the
    /// view is visible at a position.
    ///
    /// A move that changes nothing returns nothing. So it is safe to repeat the last move, which you should
    /// do whenever the view may have been moved or covered under a resting mouse.
    pub fn mouse(&mut self, input: Input, in_view: impl Fn(LogicalPos) -> bool) -> Vec<Input> {
        let is_held = self.held.is_some();
        match input {
            Input::Modifiers(_) => self.inputs.push(input),
            _ if !self.fingers.is_empty() => {}
            Input::Moved(position) if is_held => self.drag(position),
            Input::Moved(position) => self.hover(position, in_view(position)),
            Input::Pressed(button, position) => self.press(button, position, in_view(position)),
            Input::Released(button, position) if is_held => {
                self.release(button, position);
                self.hover(position, in_view(position));
            }
            Input::Released(..) => {}
            // The moves of a drag go on outside the window.
            Input::Left if is_held => {}
            Input::Left => self.lose_pointer(),
        }
        self.take_inputs()
    }

    /// Takes what the finger with this `id` did, where [`Input::Left`] means that the system
    /// cancelled its touch. Its button is taken to be [`Button::Touch`].
    pub fn finger(
        &mut self,
        id: u64,
        input: Input,
        in_view: impl Fn(LogicalPos) -> bool,
    ) -> Vec<Input> {
        let is_alone = matches!(self.fingers[..], [only] if only.id == id);
        let leads = self.held == Some(Button::Touch) && is_alone;
        self.track_fingers(id, input);
        let is_free = self.held.is_none() && self.fingers.is_empty();
        match input {
            Input::Pressed(_, position) if self.fingers.len() == 1 => {
                self.press(Button::Touch, position, in_view(position));
            }
            Input::Pressed(..) => self.lose_pointer(),
            Input::Modifiers(_) => self.inputs.push(input),
            Input::Moved(position) if is_free => self.hover(position, in_view(position)),
            // What was taken for a pen may have been a finger that rested during a pinch.
            Input::Released(..) | Input::Left if is_free => self.lose_pointer(),
            _ if !leads => {}
            Input::Moved(position) => self.drag(position),
            Input::Released(_, position) => {
                self.release(Button::Touch, position);
                // The release already tells the view that hovering has ended, so no `Left` is sent.
                self.has_pointer = false;
                self.position = None;
            }
            Input::Left => self.lose_pointer(),
        }
        self.take_inputs()
    }

    /// Ends hover and any gesture. Call it when events may be missed, as when the window loses the focus.
    pub fn cancel(&mut self) -> Vec<Input> {
        self.fingers.clear();
        self.lose_pointer();
        self.take_inputs()
    }

    /// Where the mouse or the finger is, in the view or not. There is none once it has left or lifted.
    pub fn position(&self) -> Option<LogicalPos> {
        self.position
    }

    /// The path of the pointer during the view's last press, as the corners of a
    /// [lasso](crate::Question::lasso). It is available until the view's next press, and is thinned evenly
    /// so that it never exceeds a lasso's limit.
    pub fn trail(&self) -> &[LogicalPos] {
        self.trail.corners()
    }

    fn track_fingers(&mut self, id: u64, input: Input) {
        match input {
            Input::Pressed(..) => {
                // It may be listed still, if the end of its last touch was lost.
                self.fingers.retain(|finger| finger.id != id);
                for other in &mut self.fingers {
                    other.is_silent = true;
                }
                self.fingers.push(Finger { id, is_silent: false });
            }
            // A pen that hovers moves without being down, so a move adds no finger.
            Input::Moved(_) => {
                if let Some(finger) = self.fingers.iter_mut().find(|finger| finger.id == id) {
                    finger.is_silent = false;
                }
            }
            Input::Released(..) | Input::Left => {
                self.fingers.retain(|finger| finger.id != id && !finger.is_silent);
            }
            Input::Modifiers(_) => {}
        }
    }

    fn hover(&mut self, position: LogicalPos, is_in_view: bool) {
        let is_news = !self.has_pointer || self.position != Some(position);
        self.position = Some(position);
        if !is_in_view {
            self.leave_view();
        } else if is_news {
            self.has_pointer = true;
            self.inputs.push(Input::Moved(position));
        }
    }

    fn press(&mut self, button: Button, position: LogicalPos, is_in_view: bool) {
        let held = self.held.zip(self.position);
        if held.is_some_and(|held| !repeats(held, (button, position))) || !is_in_view {
            self.leave_view();
        }
        self.held = Some(button);
        self.position = Some(position);
        if is_in_view {
            self.has_pointer = true;
            self.trail = Trail::default();
            self.trail.push(position);
            self.inputs.push(Input::Pressed(button, position));
        }
    }

    fn drag(&mut self, position: LogicalPos) {
        if self.has_pointer && self.position != Some(position) {
            self.trail.push(position);
            self.inputs.push(Input::Moved(position));
        }
        self.position = Some(position);
    }

    fn release(&mut self, button: Button, position: LogicalPos) {
        if self.held != Some(button) {
            self.leave_view();
        } else if self.has_pointer {
            self.trail.push(position);
            self.inputs.push(Input::Released(button, position));
        }
        self.held = None;
        self.position = Some(position);
    }

    fn leave_view(&mut self) {
        if self.has_pointer {
            self.inputs.push(Input::Left);
        }
        self.has_pointer = false;
    }

    fn lose_pointer(&mut self) {
        self.leave_view();
        self.held = None;
        self.position = None;
    }

    fn take_inputs(&mut self) -> Vec<Input> {
        debug_assert!(
            self.position.is_some() || !self.has_pointer,
            "a view that kept a pointer which has gone would never stop hovering"
        );
        core::mem::take(&mut self.inputs)
    }
}
