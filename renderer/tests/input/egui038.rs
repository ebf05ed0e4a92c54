use becalm_renderer::picking::Input::{Left, Moved, Pressed};
use becalm_renderer::picking::{Button, Event, Input, Viewport};
use becalm_renderer::{EguiInput, Picker};
use egui::Event::{PointerGone, PointerMoved};
use egui::{Pos2, Rect, Sense, TouchPhase, Ui, pos2, vec2};

use crate::{Empty, at, clicks, draw, open};

const VIEW: Rect = Rect::from_min_max(pos2(100.0, 0.0), pos2(400.0, 200.0));

struct Host {
    egui: egui::Context,
    input: EguiInput,
    picker: Picker,
    shows_view: bool,
    /// What is shown after the view.
    over: fn(&mut Ui),
    events: Vec<Event>,
}

impl Host {
    fn new(over: fn(&mut Ui)) -> Self {
        let picker = open();
        let egui = egui::Context::default();
        let input = EguiInput::default();
        let mut host = Self { egui, input, picker, shows_view: true, over, events: Vec::new() };
        host.settle();
        host
    }

    /// Runs one pass at scale factor 2, and gives what the picker was given.
    fn pass(&mut self, events: &[egui::Event]) -> Vec<Input> {
        let mut raw = egui::RawInput { events: events.to_vec(), ..Default::default() };
        raw.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(500.0, 200.0)));
        raw.viewports.entry(raw.viewport_id).or_default().native_pixels_per_point = Some(2.0);
        let mut inputs = Vec::new();
        let mut output = self.egui.run_ui(raw, |ui| {
            if self.shows_view {
                let response = ui.allocate_rect(VIEW, Sense::click_and_drag());
                inputs.extend(self.input.feed(&response, &mut self.picker));
                if self.picker.needs_frame(&[&Empty]) {
                    draw(&mut self.picker, EguiInput::viewport(&response), ui.pixels_per_point());
                }
                self.events.extend(self.input.update(ui, &mut self.picker, &[&Empty]));
            }
            (self.over)(ui);
        });
        output.textures_delta.clear();
        inputs
    }

    /// Runs passes for as long as they are asked for.
    fn settle(&mut self) -> Vec<Input> {
        let mut inputs = self.pass(&[]);
        while self.egui.has_requested_repaint() {
            inputs.extend(self.pass(&[]));
        }
        inputs
    }
}

fn pos(x: f32) -> Pos2 {
    pos2(x, at(x).y)
}

fn button(x: f32, pressed: bool) -> egui::Event {
    let button = egui::PointerButton::Primary;
    egui::Event::PointerButton { pos: pos(x), button, pressed, modifiers: Default::default() }
}

fn finger(phase: TouchPhase, x: f32) -> egui::Event {
    let device_id = egui::TouchDeviceId(0);
    egui::Event::Touch { device_id, id: egui::TouchId(1), phase, pos: pos(x), force: None }
}

#[test]
fn the_viewport_is_in_physical_pixels_of_the_window() {
    let viewport = Host::new(|_| {}).picker.view().unwrap().viewport();
    assert_eq!(viewport, Viewport { x: 200, y: 0, width: 600, height: 400 });
}

#[test]
fn a_drag_goes_on_outside_the_window_and_ends_if_the_view_is_hidden() {
    let mut host = Host::new(|_| {});
    let inputs = host.pass(&[button(150.0, true), PointerGone, PointerMoved(pos(900.0))]);
    assert_eq!(inputs, [Pressed(Button::Primary, at(150.0)), Moved(at(900.0))]);
    assert!(host.picker.is_dragging());
    host.shows_view = false;
    host.pass(&[button(900.0, false)]);
    host.shows_view = true;
    assert_eq!(host.pass(&[PointerMoved(pos(160.0))]), [Left, Moved(at(160.0))]);
}

#[test]
fn a_host_can_cancel_a_drag_whose_release_will_not_come() {
    let mut host = Host::new(|_| {});
    host.pass(&[button(150.0, true), PointerMoved(pos(200.0))]);
    assert!(host.picker.is_dragging());
    assert_eq!(host.input.cancel(&mut host.picker), [Left]);
    assert!(!host.picker.is_dragging());
    assert_eq!(host.pass(&[PointerMoved(pos(210.0))]), [Moved(at(210.0))]);
}

#[test]
fn a_tap_is_one_click_of_a_finger_in_the_order_of_events_of_either_backend() {
    let start = finger(TouchPhase::Start, 150.0);
    let end = finger(TouchPhase::End, 150.0);
    let press = button(150.0, true);
    let release = button(150.0, false);
    let native = [&start, &PointerMoved(pos(150.0)), &press, &end, &release, &PointerGone];
    let web = [&press, &press, &start, &release, &release, &PointerGone, &end];
    for events in [&native[..], &web] {
        let mut host = Host::new(|_| {});
        for &event in events {
            host.pass(std::slice::from_ref(event));
        }
        host.settle();
        assert!(matches!(host.events[..], [Event::Click { button: Button::Touch, .. }]));
        assert_eq!(host.input.position(), None);
    }
}

#[test]
fn a_window_or_a_button_over_the_view_keeps_its_own_clicks() {
    let mut host = Host::new(|ui| {
        let rect = Rect::from_center_size(pos(200.0), vec2(30.0, 30.0));
        ui.put(rect, egui::Button::new(""));
        egui::Area::new(egui::Id::unique("window")).fixed_pos(pos2(280.0, 30.0)).show(ui, |ui| {
            ui.allocate_space(vec2(40.0, 40.0));
        });
    });
    for x in [50.0, 150.0, 200.0, 250.0, 300.0, 350.0] {
        host.pass(&[PointerMoved(pos(x))]);
        host.pass(&[button(x, true)]);
        host.pass(&[button(x, false)]);
    }
    host.settle();
    assert_eq!(clicks(&host.events), [at(150.0), at(250.0), at(350.0)]);
}

#[test]
fn a_window_that_opens_under_a_resting_mouse_ends_the_hover() {
    let mut host = Host::new(|_| {});
    assert_eq!(host.pass(&[PointerMoved(pos(150.0))]), [Moved(at(150.0))]);
    host.over = |ui| {
        let area = egui::Area::new(egui::Id::unique("window")).fixed_pos(VIEW.min);
        area.show(ui, |ui| ui.allocate_space(vec2(100.0, 100.0)));
    };
    assert_eq!(host.settle(), [Left]);
}

#[test]
fn a_tap_on_the_web_is_one_press_also_if_its_first_event_is_answered_before_the_others() {
    let mut host = Host::new(|_| {});
    host.picker.report_presses(true);
    let [press, release] = [true, false].map(|pressed| button(150.0, pressed));
    host.pass(std::slice::from_ref(&press));
    host.settle();
    host.pass(&[press, finger(TouchPhase::Start, 150.0), release.clone()]);
    host.pass(&[release, PointerGone, finger(TouchPhase::End, 150.0)]);
    host.settle();
    assert!(matches!(
        host.events[..],
        [Event::Press { .. }, Event::Click { button: Button::Touch, .. }]
    ));
}

#[test]
fn a_click_has_the_keys_of_its_press() {
    let mut host = Host::new(|_| {});
    let modifiers = egui::Modifiers::CTRL;
    let press = egui::Event::PointerButton {
        pos: pos(150.0),
        button: egui::PointerButton::Primary,
        pressed: true,
        modifiers,
    };
    host.pass(&[press, button(150.0, false), button(150.0, true), button(150.0, false)]);
    host.settle();
    assert!(matches!(
        host.events[..],
        [Event::Click { modifiers: first, .. }, Event::Click { modifiers: second, .. }] if first.control && !second.control
    ));
}
