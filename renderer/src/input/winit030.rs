//! The adapter for winit 0.30.

use std::time::Duration;

use becalm_picking::{Button, Capture, Event, Input, LogicalPos, Modifiers, View, Viewport};
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, MouseButton, TouchPhase, WindowEvent};
use winit::{event_loop::ControlFlow, keyboard::ModifiersState};

use crate::{Pickable, Picker};

/// How soon to look again for an answer. A pick seldom takes longer.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Drives a [`Picker`] from winit 0.30's events. It needs the feature `winit030`.
///
/// ```
/// # use becalm_renderer::{Pickable, Picker, WinitInput, picking::Event};
/// # use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::WindowId};
/// # struct App<S> { input: WinitInput, picker: Picker, scene: S }
/// # impl<S: Pickable> winit::application::ApplicationHandler for App<S> {
/// # fn resumed(&mut self, _: &ActiveEventLoop) {}
/// fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
///     self.input.feed(&event, &mut self.picker);
/// }
///
/// fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
///     for event in self.input.update(&mut self.picker, &[&self.scene]) {
///         if let Event::Hover(hit) = event {
///             println!("over {:?}", hit.map(|hit| hit.object));
///         }
///     }
///     event_loop.set_control_flow(self.input.control_flow());
/// }
/// # }
/// ```
///
/// Make one with `default`. It handles the mouse, touch, the scale factor, drags that leave the view, and
/// releases that the system never reports.
///
/// In `RedrawRequested`, call [`Picker::update`] before you change or draw anything. A redraw can come
/// between a press and `about_to_wait`, and the press should be picked in the frame that was on screen. Call
/// [`Picker::frame_drawn`] once you have submitted the frame, with `window.scale_factor() as f32` in the
/// `View`.
///
/// The viewport and the scale factor are those of the picker's last frame. With several views, give
/// each a `WinitInput`, and feed all of them every event of their window, as `examples/host_editor.rs`
/// does. [`Capture`] has the rules for drags, fingers and lost releases.
#[derive(Debug, Default)]
pub struct WinitInput {
    capture: Capture,
    /// Where the mouse last was, since winit's presses do not say.
    cursor: Option<PhysicalPosition<f64>>,
    covered: Vec<Viewport>,
    needs_update: bool,
}

impl WinitInput {
    /// Sets the rectangles in which something covers the view, such as a minimap or a panel. No hover or
    /// press begins there.
    pub fn set_covered(&mut self, covered: &[Viewport]) {
        covered.clone_into(&mut self.covered);
    }

    /// Translates `event` for `picker`, and also returns the result, which you can use to move a camera. Feed
    /// it even the events that a UI over the view has consumed, or it may miss the end of a touch. To keep
    /// hovers and presses out of that UI, use [`set_covered`](Self::set_covered).
    pub fn feed(&mut self, event: &WindowEvent, picker: &mut Picker) -> Vec<Input> {
        let area = Area { view: picker.view(), covered: &self.covered };
        let in_view = |position| area.contains(position);
        let inputs = match *event {
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = Some(position);
                self.capture.mouse(Input::Moved(area.logical(position)), in_view)
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let Some(button) = translate_button(button) else { return Vec::new() };
                let Some(cursor) = self.cursor else { return Vec::new() };
                let input = match state {
                    ElementState::Pressed => Input::Pressed(button, area.logical(cursor)),
                    ElementState::Released => Input::Released(button, area.logical(cursor)),
                };
                self.capture.mouse(input, in_view)
            }
            WindowEvent::CursorLeft { .. } => self.capture.mouse(Input::Left, in_view),
            WindowEvent::Touch(touch) => {
                let position = area.logical(touch.location);
                let input = match touch.phase {
                    TouchPhase::Started => Input::Pressed(Button::Touch, position),
                    TouchPhase::Moved => Input::Moved(position),
                    TouchPhase::Ended => Input::Released(Button::Touch, position),
                    TouchPhase::Cancelled => Input::Left,
                };
                self.capture.finger(touch.id, input, in_view)
            }
            WindowEvent::ModifiersChanged(keys) => {
                self.capture.mouse(Input::Modifiers(translate_modifiers(keys.state())), in_view)
            }
            WindowEvent::Focused(false) => self.capture.cancel(),
            _ => Vec::new(),
        };
        super::give(picker, &inputs);
        inputs
    }

    /// Ends any hover and gesture, and returns the input that it gave `picker` for that. Call it when the
    /// system may swallow a release, as after `Window::drag_window` or a native menu. Otherwise a button's
    /// lost release is noticed only at the next press, a finger's after the next touch, and either when the
    /// window loses the focus.
    pub fn cancel(&mut self, picker: &mut Picker) -> Vec<Input> {
        let inputs = self.capture.cancel();
        super::give(picker, &inputs);
        inputs
    }

    /// Polls the device without waiting, [updates](Picker::update) `picker`, and gives its events.
    /// Call it in each `about_to_wait`.
    #[must_use = "the events are taken from the picker"]
    pub fn update(&mut self, picker: &mut Picker, scene: &[&dyn Pickable]) -> Vec<Event> {
        // A frame may have put the view under a resting mouse, or changed the scale factor.
        if let Some(cursor) = self.cursor
            && self.capture.position().is_some()
        {
            let area = Area { view: picker.view(), covered: &self.covered };
            let resting = Input::Moved(area.logical(cursor));
            super::give(picker, &self.capture.mouse(resting, |position| area.contains(position)));
        }
        let events = super::update(picker, scene);
        self.needs_update = picker.needs_poll() || !events.is_empty();
        events
    }

    /// How long the event loop may sleep after the last [`update`](Self::update): a millisecond while
    /// another is needed, and otherwise until the next event. With several views, or a timer of your
    /// own, take the shortest.
    pub fn control_flow(&self) -> ControlFlow {
        if self.needs_update {
            ControlFlow::wait_duration(POLL_INTERVAL)
        } else {
            ControlFlow::Wait
        }
    }

    /// Where the pointer is. See [`Capture::position`].
    pub fn position(&self) -> Option<LogicalPos> {
        self.capture.position()
    }

    /// The path of the view's last press, for a lasso. See [`Capture::trail`].
    pub fn trail(&self) -> &[LogicalPos] {
        self.capture.trail()
    }
}

/// The part of the window in which a view shows.
struct Area<'a> {
    /// There is none before the first frame.
    view: Option<View>,
    covered: &'a [Viewport],
}

impl Area<'_> {
    /// It divides by the frame's scale factor and not the window's, since the picker multiplies by that.
    fn logical(&self, position: PhysicalPosition<f64>) -> LogicalPos {
        let scale = self.view.map_or(1.0, |view| f64::from(view.scale_factor().get()));
        LogicalPos::new((position.x / scale) as f32, (position.y / scale) as f32)
    }

    fn contains(&self, position: LogicalPos) -> bool {
        let Some(view) = self.view else { return false };
        // Going through a `View` rounds to pixels exactly as the picker does. An empty rectangle covers
        // nothing.
        let covers = |&cover: &Viewport| {
            View::new(glam::Mat4::IDENTITY, cover, view.scale_factor())
                .is_ok_and(|cover| cover.contains(position))
        };
        view.contains(position) && !self.covered.iter().any(covers)
    }
}

fn translate_button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Primary),
        MouseButton::Right => Some(Button::Secondary),
        MouseButton::Middle => Some(Button::Middle),
        MouseButton::Back => Some(Button::Back),
        MouseButton::Forward => Some(Button::Forward),
        MouseButton::Other(_) => None,
    }
}

fn translate_modifiers(keys: ModifiersState) -> Modifiers {
    Modifiers {
        shift: keys.shift_key(),
        control: keys.control_key(),
        alt: keys.alt_key(),
        logo: keys.super_key(),
    }
}
