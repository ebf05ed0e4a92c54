//! The adapter for egui 0.38.
//!
//! It reads egui's raw events and not a `Response`'s summary of them, which has only the last position
//! of a pass and misses a drag that begins and ends within one.

use becalm_picking::{Button, Capture, Event, Input, LogicalPos, Modifiers, Viewport};
use egui::epaint::ViewportInPixels;
use egui::{Context, PointerButton, Pos2, Rect, Response, TouchPhase};

use crate::{Pickable, Picker};

/// Drives a [`Picker`] from egui 0.38's input. It needs the feature `egui038`.
///
/// ```
/// # use becalm_renderer::picking::{Event, Viewport};
/// # use becalm_renderer::{EguiInput, Pickable, Picker};
/// # struct App<S> { input: EguiInput, picker: Picker, scene: S }
/// # impl<S: Pickable> App<S> {
/// # fn draw_if_changed(&mut self, _: Viewport, _: f32) {}
/// fn ui(&mut self, ui: &mut egui::Ui) {
///     let response = ui.allocate_response(ui.available_size(), egui::Sense::click_and_drag());
///     self.input.feed(&response, &mut self.picker);
///     // A press is picked in the frame on screen, before your own drawing, which ends in `frame_drawn`.
///     self.picker.update(&[&self.scene]);
///     self.draw_if_changed(EguiInput::viewport(&response), ui.pixels_per_point());
///     for event in self.input.update(ui, &mut self.picker, &[&self.scene]) {
///         if let Event::Hover(hit) = event {
///             println!("over {:?}", hit.map(|hit| hit.object));
///         }
///     }
/// }
/// # }
/// ```
///
/// Positions are egui's points from the window's corner, so a frame's `View` takes the
/// [`viewport`](Self::viewport), with `pixels_per_point` as its scale factor. Give each view an
/// `EguiInput`. [`Capture`] has the rules for drags, fingers and lost releases, and
/// `examples/host_graph.rs` is a whole program.
///
/// Draw your scene into a texture, such as a [`KeptPicture`](crate::KeptPicture), submit that yourself, and
/// let the paint callback copy it. A repaint then draws no scene. If you draw in the callback itself, egui
/// submits your frame only after `ui` returns. In that case, when the picture has changed, ask for a repaint
/// and call [`Picker::frame_drawn`] at the start of that one. Never call it for an unchanged picture: each
/// call picks the hover again, which asks for another repaint.
#[derive(Debug, Default)]
pub struct EguiInput {
    capture: Capture,
    /// The number of the last pass that was fed.
    last_pass: Option<u64>,
    /// The modifier keys that were last reported to the picker.
    modifiers: Modifiers,
}

impl EguiInput {
    /// The physical pixels that egui gives to a paint callback in `response`'s rectangle. They end at
    /// the window's edges, so there may be none.
    pub fn viewport(response: &Response) -> Viewport {
        let scale = response.ctx.pixels_per_point();
        let window = (response.ctx.viewport_rect().size() * scale).round();
        let rect = in_window(response, response.rect);
        let pixels =
            ViewportInPixels::from_points(&rect, scale, [window.x as u32, window.y as u32]);
        Viewport {
            x: pixels.left_px as u32,
            y: pixels.top_px as u32,
            width: pixels.width_px as u32,
            height: pixels.height_px as u32,
        }
    }

    /// Translates this egui pass's input for `picker`, and also returns the result, which you can use to move
    /// a camera.
    ///
    /// `response` is the view's, and should sense clicks and drags, so that egui gives them to
    /// nothing behind it. No hover or press begins where a window or a widget lies over it. Call this
    /// once in each pass that shows the view. If a pass goes without, the next call cancels any gesture.
    pub fn feed(&mut self, response: &Response, picker: &mut Picker) -> Vec<Input> {
        let mut inputs = Vec::new();
        let pass = response.ctx.cumulative_pass_nr();
        if self.last_pass.is_some_and(|last| pass > last + 1) {
            inputs.extend(self.capture.cancel());
        }
        self.last_pass = Some(pass);

        let area = Area::of(response);
        // A copy, since egui's input is locked while it is read, and `area` asks egui about layers.
        for event in response.ctx.input(|input| input.events.clone()) {
            inputs.extend(self.translate(&event, &area));
        }
        // Keys may have changed in a pass that was not fed.
        inputs.extend(self.hold(response.ctx.input(|input| input.modifiers)));
        // The view may have been moved or covered under a resting mouse.
        if let Some(resting) = self.capture.position() {
            inputs.extend(self.capture.mouse(Input::Moved(resting), |at| area.contains(at)));
        }
        super::give(picker, &inputs);
        inputs
    }

    /// Ends any hover and gesture, and returns the input that it gave `picker` for that. Call it when the
    /// view is hidden, or when the system may swallow a release, as after `ViewportCommand::StartDrag`.
    /// Otherwise a lost release is noticed only at the next press, or when the window loses the focus.
    pub fn cancel(&mut self, picker: &mut Picker) -> Vec<Input> {
        let inputs = self.capture.cancel();
        super::give(picker, &inputs);
        inputs
    }

    /// Polls the device without waiting, [updates](Picker::update) `picker`, and gives its events. It
    /// has egui repaint for as long as another update is needed. Call it in each pass. If you draw a
    /// frame after it, ask for a repaint, in which hover is picked again.
    #[must_use = "the events are taken from the picker"]
    pub fn update(
        &self,
        egui: &Context,
        picker: &mut Picker,
        scene: &[&dyn Pickable],
    ) -> Vec<Event> {
        let events = super::update(picker, scene);
        if picker.needs_poll() || !events.is_empty() {
            egui.request_repaint();
        }
        events
    }

    /// Where the pointer is. See [`Capture::position`].
    pub fn position(&self) -> Option<LogicalPos> {
        self.capture.position()
    }

    /// The path of the view's last press, for a lasso. See [`Capture::trail`].
    pub fn trail(&self) -> &[LogicalPos] {
        self.capture.trail()
    }

    /// The input that reports these modifier keys, if they have changed.
    fn hold(&mut self, keys: egui::Modifiers) -> Vec<Input> {
        let egui::Modifiers { shift, ctrl: control, alt, mac_cmd: logo, .. } = keys;
        let new = Modifiers { shift, control, alt, logo };
        let old = std::mem::replace(&mut self.modifiers, new);
        if old == new { Vec::new() } else { vec![Input::Modifiers(new)] }
    }

    fn translate(&mut self, event: &egui::Event, area: &Area<'_>) -> Vec<Input> {
        let in_view = |position| area.contains(position);
        match *event {
            egui::Event::PointerMoved(pos) => {
                self.capture.mouse(Input::Moved(logical(pos)), in_view)
            }
            egui::Event::PointerButton { pos, button, pressed, modifiers } => {
                let input = if pressed { Input::Pressed } else { Input::Released };
                let input = input(translate_button(button), logical(pos));
                [self.hold(modifiers), self.capture.mouse(input, in_view)].concat()
            }
            egui::Event::ModifiersChanged(modifiers) => self.hold(modifiers),
            egui::Event::PointerGone => self.capture.mouse(Input::Left, in_view),
            egui::Event::Touch { id, phase, pos, .. } => {
                let input = match phase {
                    TouchPhase::Start => Input::Pressed(Button::Touch, logical(pos)),
                    TouchPhase::Move => Input::Moved(logical(pos)),
                    TouchPhase::End => Input::Released(Button::Touch, logical(pos)),
                    TouchPhase::Cancel => Input::Left,
                };
                self.capture.finger(id.0, input, in_view)
            }
            egui::Event::WindowFocused(false) => self.capture.cancel(),
            _ => Vec::new(),
        }
    }
}

/// The part of the window in which a view shows.
struct Area<'a> {
    response: &'a Response,
    /// Other widgets that egui would give a press to, such as a button on the view or a panel's edge.
    rivals: Vec<Rect>,
}

impl<'a> Area<'a> {
    fn of(response: &'a Response) -> Self {
        let egui = &response.ctx;
        let reach = egui.global_style().interaction.interact_radius;
        let hovered = egui.interaction_snapshot(|snapshot| snapshot.hovered.clone());
        let rivals = hovered
            .into_iter()
            .filter(|&id| id != response.id)
            .filter_map(|id| egui.read_response(id))
            .filter(|other| other.sense.interactive())
            .map(|other| in_window(&other, other.interact_rect))
            // A widget that contains the whole view, such as a window or a scroll area, lies behind it.
            .filter(|other| !other.contains_rect(in_window(response, response.interact_rect)))
            .map(|other| other.expand(reach));
        Self { response, rivals: rivals.collect() }
    }

    fn contains(&self, position: LogicalPos) -> bool {
        let pos = Pos2::new(position.x, position.y);
        let top_layer = self.response.ctx.layer_id_at(pos);
        self.response.enabled()
            && in_window(self.response, self.response.interact_rect).contains(pos)
            && top_layer.is_none_or(|layer| layer == self.response.layer_id)
            && !self.rivals.iter().any(|rival| rival.contains(pos))
    }
}

/// A rectangle of `response`'s layer, which may be panned and zoomed, in the window's points.
fn in_window(response: &Response, rect: Rect) -> Rect {
    response.ctx.layer_transform_to_global(response.layer_id).unwrap_or_default() * rect
}

fn logical(pos: Pos2) -> LogicalPos {
    LogicalPos::new(pos.x, pos.y)
}

fn translate_button(button: PointerButton) -> Button {
    match button {
        PointerButton::Primary => Button::Primary,
        PointerButton::Secondary => Button::Secondary,
        PointerButton::Middle => Button::Middle,
        PointerButton::Extra1 => Button::Back,
        PointerButton::Extra2 => Button::Forward,
    }
}
