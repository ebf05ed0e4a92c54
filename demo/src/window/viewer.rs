//! One frame of the interface: input goes to the picker and the camera, and the scene is drawn
//! only if it changed.

use std::{io::Write, time::Duration};

use becalm_renderer::glam::UVec2;
use becalm_renderer::picking::{Button, Event, Hit, LogicalPos};
use becalm_renderer::{EguiInput, MeshCounters, wgpu};
use eframe::egui::{self, Key, PointerButton, Pos2, Response, Sense, Ui};
use eframe::egui_wgpu::RenderState;
use serde_json::{Value, json};

use super::{hand::Hand, panels};
use crate::{Result, report, say, scene::Scene};

/// How long the interface waits for a pick before it goes on and looks again in its next frame.
const PATIENCE: Duration = Duration::from_millis(2);
/// After a stall the props go on from where they were, and do not jump.
const LONGEST_STEP_SECONDS: f32 = 0.25;
/// Scrolling this many points zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 500.0;

/// The scene's texture, and what egui calls it.
struct SharedPicture {
    view: wgpu::TextureView,
    id: egui::TextureId,
}

pub(super) struct Viewer {
    input: EguiInput,
    hand: Hand,
    /// Where the pointer was last seen.
    pointer: LogicalPos,
    paused: bool,
    shows_counters: bool,
    /// The frame that uploaded the last edit.
    edit_cost: Option<MeshCounters>,
    picture: Option<SharedPicture>,
    seconds: f64,
    /// The next click to be answered was a double one.
    centres_on_click: bool,
    /// With `--json`, the last line printed.
    reported: Option<Value>,
}

impl Viewer {
    /// With `json`, it prints the report whenever that changes.
    pub(super) fn new(json: bool) -> Self {
        Self {
            input: EguiInput::default(),
            hand: Hand::default(),
            pointer: LogicalPos::default(),
            paused: false,
            shows_counters: false,
            edit_cost: None,
            picture: None,
            seconds: 0.0,
            centres_on_click: false,
            reported: json.then_some(Value::Null),
        }
    }

    pub(super) fn show(&mut self, ui: &Ui, scene: &mut Scene, gpu: &RenderState) -> Result<()> {
        let id = egui::Id::unique("scene");
        let response = ui.interact(ui.viewport_rect(), id, Sense::click_and_drag());
        self.take_input(&response, scene);
        // Picks go ahead of the frame, or on a slow adapter they would wait behind it.
        scene.pick(Some(PATIENCE))?;
        let events = scene.update_picker(|picker, layers| self.input.update(ui, picker, layers));
        let has_news = !events.is_empty();
        for event in events {
            self.take_answer(event, scene)?;
        }
        self.orbit_to(self.pointer, scene);

        let edited = panels::editor(ui, scene, self.edit_cost)?;
        let animating = !self.paused && scene.content.moving > 0;
        if animating {
            self.seconds += f64::from(ui.input(|input| input.stable_dt).min(LONGEST_STEP_SECONDS));
            scene.animate(self.seconds)?;
        }

        let viewport = EguiInput::viewport(&response);
        let size = UVec2::new(viewport.width, viewport.height).max(UVec2::ONE);
        let scale = ui.pixels_per_point();
        let changed = scene.changed(size, scale);
        if changed {
            scene.draw(size, scale)?;
            if edited {
                self.edit_cost = Some(scene.stats.last_frame);
            }
        }
        // After a frame, hover is picked again.
        if changed || animating {
            ui.request_repaint();
        }
        scene.decorate()?;
        self.paint(ui, scene, gpu);
        let busy = changed || animating || has_news || scene.picker.needs_poll();
        self.report(scene, size, scale, busy, gpu);
        Ok(())
    }

    fn take_input(&mut self, response: &Response, scene: &mut Scene) {
        self.input.feed(response, &mut scene.picker);
        self.pointer = self.input.position().unwrap_or(self.pointer);
        let is_typing = response.ctx.text_edit_focused();
        response.ctx.input(|input| {
            for event in &input.events {
                if let egui::Event::Key { key, pressed: true, repeat: false, .. } = *event
                    && !is_typing
                {
                    self.paused ^= key == Key::Space;
                    self.shows_counters ^= key == Key::F3;
                    scene.shows_overlay ^= key == Key::O;
                }
            }
            if response.contains_pointer() {
                self.centres_on_click |=
                    input.pointer.button_double_clicked(PointerButton::Primary);
                let scrolled = input.smooth_scroll_delta().y / SCROLL_PER_ZOOM;
                let zoom = scrolled.exp() * input.zoom_delta();
                if zoom != 1.0 {
                    scene.camera.zoom(zoom);
                }
            }
        });
    }

    fn take_answer(&mut self, event: Event, scene: &mut Scene) -> Result<()> {
        match event {
            Event::Click { button: Button::Primary | Button::Touch, hit, .. } => {
                let centres = std::mem::take(&mut self.centres_on_click);
                if centres && let Some(found) = hit.and_then(|hit| scene.describe(&hit)) {
                    let origin = scene.content.origin.as_dvec3();
                    scene.camera.centre_on((found.position - origin).as_vec3());
                }
                scene.select(hit)?;
                scene.set_lassoed(None);
                self.edit_cost = None;
            }
            Event::DragStart {
                button: Button::Primary | Button::Touch,
                position,
                modifiers,
                ..
            } => {
                self.hand.start_drag(position, modifiers);
            }
            Event::DragEnd { position, modifiers, cancelled, .. } => {
                self.orbit_to(position, scene);
                if let Some(lasso) = self.hand.end_drag(self.input.trail(), modifiers)
                    && !cancelled
                    && let Err(error) = scene.picker.ask(lasso)
                {
                    say(&format!("the lasso was refused: {error}"));
                }
            }
            Event::Answered { objects, .. } => scene.set_lassoed(Some(objects)),
            Event::Failed { reason, .. } => say(&format!("a pick failed: {reason}")),
            _ => {}
        }
        Ok(())
    }

    fn orbit_to(&mut self, position: LogicalPos, scene: &mut Scene) {
        if let Some(drag) = self.hand.orbit_to(position) {
            scene.camera.orbit(drag);
        }
    }

    fn paint(&mut self, ui: &Ui, scene: &Scene, gpu: &RenderState) {
        let pos = |at: &LogicalPos| Pos2::new(at.x, at.y);
        if let Some(view) = scene.picture() {
            let whole = egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
            let texture = self.texture_id(view, gpu);
            ui.painter().image(texture, ui.viewport_rect(), whole, egui::Color32::WHITE);
        }
        if self.hand.draws_lasso() {
            let corners = self.input.trail().iter().map(pos).collect();
            ui.painter().add(egui::Shape::closed_line(corners, (1.5, panels::AMBER)));
        }
        if let Some(found) = scene.picker.hover().and_then(|hit| scene.describe(&hit)) {
            panels::card(ui, pos(&self.pointer), &found);
        }
        panels::status(ui, scene, self.paused, self.shows_counters);
    }

    /// Hands egui the scene's texture whenever a resize has replaced it.
    fn texture_id(&mut self, view: &wgpu::TextureView, gpu: &RenderState) -> egui::TextureId {
        if let Some(picture) = &self.picture
            && picture.view == *view
        {
            return picture.id;
        }
        let mut renderer = gpu.renderer.write();
        let id = renderer.register_native_texture(&gpu.device, view, wgpu::FilterMode::Nearest);
        if let Some(old) = self.picture.replace(SharedPicture { view: view.clone(), id }) {
            renderer.free_texture(&old.id);
        }
        id
    }

    fn report(&mut self, scene: &Scene, size: UVec2, scale: f32, busy: bool, gpu: &RenderState) {
        let Some(reported) = &mut self.reported else { return };
        let describe = |hit: Hit| Some(report::hit(&scene.describe(&hit)?));
        let mut report = report::json(&gpu.adapter.get_info().name, scene, &Default::default());
        report["window"] = json!({
            "size": size.to_array(),
            "scale": scale,
            "pointer": [self.pointer.x, self.pointer.y],
            "card": scene.picker.hover().and_then(describe),
            "selected": scene.selected.and_then(describe),
            "lassoed": scene.lassoed().map(<[_]>::len),
            "marks_drawn": scene.stats.marks_drawn,
            "hover_picks": scene.picker.counters().hover_picks,
            "moves_coalesced": scene.picker.counters().moves_coalesced,
            "dragging": scene.picker.is_dragging(),
            "paused": self.paused,
            "overlay": scene.shows_overlay,
            "busy": busy,
        });
        if report != *reported {
            _ = writeln!(std::io::stdout(), "{}", report::line(&report));
            *reported = report;
        }
    }
}
