use becalm_renderer::picking::Input::{Left, Moved, Pressed, Released};
use becalm_renderer::picking::{Button, Input, Question, Viewport};
use becalm_renderer::{Picker, WinitInput};
use winit::event::{DeviceId, ElementState, MouseButton, Touch, TouchPhase, WindowEvent};
use winit::event_loop::ControlFlow;

use crate::{Empty, Event, at, clicks, draw, open};

/// At scale factor 2 it spans the logical 100 to 200.
const VIEWPORT: Viewport = Viewport { x: 200, y: 0, width: 200, height: 200 };

struct Host {
    input: WinitInput,
    picker: Picker,
}

impl Host {
    fn undrawn() -> Self {
        Self { input: WinitInput::default(), picker: open() }
    }

    fn new() -> Self {
        let mut host = Self::undrawn();
        draw(&mut host.picker, VIEWPORT, 2.0);
        host
    }

    fn feed(&mut self, events: &[WindowEvent]) -> Vec<Input> {
        events.iter().flat_map(|event| self.input.feed(event, &mut self.picker)).collect()
    }

    /// Turns the loop until it would sleep. `act` is given each event.
    fn run(&mut self, act: impl Fn(&mut Picker, &Event)) -> Vec<Event> {
        let mut events = Vec::new();
        loop {
            for event in self.input.update(&mut self.picker, &[&Empty]) {
                act(&mut self.picker, &event);
                events.push(event);
            }
            if self.input.control_flow() == ControlFlow::Wait {
                return events;
            }
            std::thread::yield_now();
        }
    }
}

fn cursor(x_px: f64) -> WindowEvent {
    WindowEvent::CursorMoved { device_id: DeviceId::dummy(), position: (x_px, 100.0).into() }
}

fn mouse(state: ElementState, button: MouseButton) -> WindowEvent {
    WindowEvent::MouseInput { device_id: DeviceId::dummy(), state, button }
}

fn finger(phase: TouchPhase, x_px: f64) -> WindowEvent {
    let location = (x_px, 100.0).into();
    WindowEvent::Touch(Touch { device_id: DeviceId::dummy(), phase, location, force: None, id: 7 })
}

#[test]
fn a_drag_is_in_logical_pixels_and_outlasts_the_window_but_not_the_focus() {
    let mut host = Host::new();
    let gone = WindowEvent::CursorLeft { device_id: DeviceId::dummy() };
    let press = mouse(ElementState::Pressed, MouseButton::Right);
    let inputs = host.feed(&[cursor(100.0), cursor(300.0), press, gone, cursor(900.0)]);
    assert_eq!(inputs, [Moved(at(150.0)), Pressed(Button::Secondary, at(150.0)), Moved(at(450.0))]);
    assert!(host.picker.is_dragging());
    assert_eq!(host.input.trail(), [at(150.0), at(450.0)]);
    assert_eq!(host.feed(&[WindowEvent::Focused(false)]), [Left]);
    assert!(!host.picker.is_dragging());
}

#[test]
fn a_finger_that_also_moves_the_cursor_leaves_no_hover() {
    let mut host = Host::new();
    let down = [cursor(300.0), finger(TouchPhase::Started, 300.0)];
    assert_eq!(host.feed(&down), [Moved(at(150.0)), Pressed(Button::Touch, at(150.0))]);
    let up = [cursor(304.0), finger(TouchPhase::Ended, 304.0)];
    assert_eq!(host.feed(&up), [Released(Button::Touch, at(152.0))]);
    assert_eq!(clicks(&host.run(|_, _| {})), [at(150.0)]);
    assert_eq!(host.picker.counters().hover_picks, 0);

    host.feed(&down);
    assert_eq!(host.feed(&[finger(TouchPhase::Cancelled, 300.0)]), [Left]);
}

#[test]
fn a_resting_mouse_is_placed_anew_by_each_frame() {
    let mut host = Host::undrawn();
    assert_eq!(host.feed(&[cursor(300.0)]), []);
    // The second frame picks at once, and the adapter then moves the mouse to its place at the new scale.
    for (picks, scale_factor) in [(1, 2.0), (3, 1.5)] {
        draw(&mut host.picker, VIEWPORT, scale_factor);
        host.run(|_, _| {});
        assert_eq!(host.input.position().unwrap().x, 300.0 / scale_factor);
        assert_eq!(host.picker.counters().hover_picks, picks);
    }
}

#[test]
fn nothing_begins_under_a_cover() {
    let mut host = Host::new();
    host.input.set_covered(&[Viewport { x: 300, width: 50, ..VIEWPORT }]);
    let press = mouse(ElementState::Pressed, MouseButton::Left);
    let inputs = host.feed(&[cursor(299.0), cursor(300.0), press, cursor(250.0)]);
    assert_eq!(inputs, [Moved(at(149.5)), Left]);
}

#[test]
fn the_loop_stays_awake_for_a_click_and_for_the_question_that_it_prompts() {
    let mut host = Host::new();
    let press = mouse(ElementState::Pressed, MouseButton::Left);
    let release = mouse(ElementState::Released, MouseButton::Left);
    host.feed(&[cursor(300.0), press, release]);
    let events = host.run(|picker, event| {
        if let Event::Click { position, .. } = *event {
            picker.ask(Question::at(position)).unwrap();
        }
    });
    assert!(matches!(events[..], [Event::Click { .. }, Event::Answered { .. }]), "{events:?}");
}

#[test]
fn a_host_can_end_a_touch_whose_end_it_never_got() {
    let mut host = Host::new();
    host.feed(&[finger(TouchPhase::Started, 300.0), finger(TouchPhase::Moved, 400.0)]);
    assert!(host.picker.is_dragging());
    assert_eq!(host.input.cancel(&mut host.picker), [Left]);
    assert!(!host.picker.is_dragging());
    assert_eq!(host.feed(&[cursor(320.0)]), [Moved(at(160.0))]);
}

#[test]
fn a_click_has_the_keys_of_its_press_and_a_pen_hovers() {
    let mut host = Host::new();
    assert_eq!(host.feed(&[finger(TouchPhase::Moved, 300.0)]), [Moved(at(150.0))]);
    let keys = |state: winit::keyboard::ModifiersState| WindowEvent::ModifiersChanged(state.into());
    host.feed(&[
        keys(winit::keyboard::ModifiersState::SHIFT),
        finger(TouchPhase::Started, 300.0),
        keys(Default::default()),
        finger(TouchPhase::Ended, 300.0),
    ]);
    assert!(matches!(host.run(|_, _| {})[..], [Event::Click { modifiers, .. }] if modifiers.shift));
}
