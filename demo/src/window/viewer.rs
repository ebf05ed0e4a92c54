//! One frame of the interface: input goes to the picker and the camera, and the scene is drawn
//! only if it changed.

use std::{io::Write, time::Duration};

use becalm_renderer::glam::{UVec2, Vec2};
use becalm_renderer::picking::{Event, Hit};
use becalm_renderer::{MeshCounters, wgpu};
use eframe::egui::{self, Key, PointerButton, Pos2, Ui};
use eframe::egui_wgpu::RenderState;
use serde_json::{Value, json};

use super::{hand::Hand, panels};
use crate::{Result, report, say, scene::Scene};

/// How long the interface waits for a pick before it goes on and looks again in its next frame.
const PATIENCE: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(super) struct Viewer {
    paused: bool,
    shows_counters: bool,
    /// The frame that uploaded the last edit.
    edit_cost: Option<MeshCounters>,
    picture: Option<(wgpu::TextureView, egui::TextureId)>,
    seconds: f64,
    hand: Hand,
    /// The next click to be answered was a double one.
    centres_on_click: bool,
    /// With `--json`, the last line printed.
    reported: Option<Value>,
}

impl Viewer {
    /// With `json`, it prints the report whenever that changes.
    pub(super) fn new(json: bool) -> Self {
        Self { reported: json.then_some(Value::Null), ..Self::default() }
    }

    pub(super) fn show(&mut self, ui: &Ui, scene: &mut Scene, gpu: &RenderState) -> Result<()> {
        self.take_input(ui, scene);
        scene.pick(Some(PATIENCE))?;
        self.take_answers(scene)?;
        let edited = panels::editor(ui, scene, self.edit_cost)?;
        let animating = !self.paused && scene.content.moving > 0;
        if animating {
            self.seconds += f64::from(ui.input(|input| input.stable_dt).min(0.25));
            scene.animate(self.seconds)?;
        }

        let (rect, scale) = (ui.viewport_rect(), ui.pixels_per_point());
        let size =
            (Vec2::new(rect.width(), rect.height()) * scale).round().as_uvec2().max(UVec2::ONE);
        let changed = scene.changed(size, scale);
        if changed {
            scene.draw(size, scale)?;
            self.edit_cost = edited.then_some(scene.stats.last_frame).or(self.edit_cost);
        }
        scene.decorate()?;
        if let Some(texture) = self.texture_id(scene, gpu) {
            let whole = egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
            ui.painter().image(texture, rect, whole, egui::Color32::WHITE);
        }
        ui.painter().add(egui::Shape::closed_line(self.hand.lasso.clone(), (1.5, panels::AMBER)));
        let card = scene.picker.hover().and_then(|hit| scene.describe(&hit));
        if let Some(found) = &card {
            panels::card(ui, self.hand.position, found);
        }
        panels::status(ui, scene, self.paused, self.shows_counters);

        // After a frame, hover is picked again.
        let busy = changed || animating || scene.picker.needs_poll();
        if busy {
            ui.request_repaint();
        }
        if let Some(reported) = &mut self.reported {
            let describe = |hit: Hit| Some(report::hit(&scene.describe(&hit)?));
            let mut report = report::json(&gpu.adapter.get_info().name, scene, &Default::default());
            report["window"] = json!({
                "size": size.to_array(),
                "scale": scale,
                "pointer": [self.hand.position.x, self.hand.position.y],
                "card": card.as_ref().map(report::hit),
                "selected": scene.selected.and_then(describe),
                "lassoed": scene.lassoed.as_ref().map(Vec::len),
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
        Ok(())
    }

    fn take_input(&mut self, ui: &Ui, scene: &mut Scene) {
        let over_scene = |at| ui.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id());
        // A drag that began on a panel is the panel's.
        let is_free = |at| over_scene(at) && ui.dragged_id().is_none();
        let Scene { picker, camera, shows_overlay, .. } = scene;
        for event in ui.input(|input| input.events.clone()) {
            let before = self.hand.position;
            if let Some(input) = self.hand.take(&event, is_free) {
                picker.input(input);
            }
            if picker.is_dragging() && self.hand.position != before {
                camera.orbit(<[f32; 2]>::from(self.hand.position - before).into());
            }
            if let Some(Err(error)) = self.hand.question.take().map(|lasso| picker.ask(lasso)) {
                say(&format!("the lasso was refused: {error}"));
            }
            if let egui::Event::Key { key, pressed: true, repeat: false, .. } = event
                && !ui.text_edit_focused()
            {
                self.paused ^= key == Key::Space;
                self.shows_counters ^= key == Key::F3;
                *shows_overlay ^= key == Key::O;
            }
        }
        if over_scene(self.hand.position) {
            let (zoom, double) = ui.input(|input| {
                let zoom = (input.smooth_scroll_delta().y * 0.002).exp() * input.zoom_delta();
                (zoom, input.pointer.button_double_clicked(PointerButton::Primary))
            });
            self.centres_on_click |= double;
            if zoom != 1.0 {
                camera.zoom(zoom);
            }
        }
    }

    fn take_answers(&mut self, scene: &mut Scene) -> Result<()> {
        while let Some(event) = scene.picker.next_event() {
            match event {
                Event::Click { hit, .. } => {
                    let found = hit.and_then(|hit| scene.describe(&hit));
                    let centres = std::mem::take(&mut self.centres_on_click);
                    if let Some(found) = found.filter(|_| centres) {
                        let origin = scene.content.origin.as_dvec3();
                        scene.camera.centre_on((found.position - origin).as_vec3());
                    }
                    scene.select(hit)?;
                    (self.edit_cost, scene.lassoed) = (None, None);
                }
                Event::Answered { objects, .. } => scene.lassoed = Some(objects),
                Event::Failed { reason, .. } => say(&format!("a pick failed: {reason}")),
                _ => {}
            }
        }
        Ok(())
    }

    /// Hands egui the scene's texture whenever a resize has replaced it.
    fn texture_id(&mut self, scene: &Scene, gpu: &RenderState) -> Option<egui::TextureId> {
        let view = scene.picture()?;
        if self.picture.as_ref().is_none_or(|(known, _)| known != view) {
            let mut renderer = gpu.renderer.write();
            let id = renderer.register_native_texture(&gpu.device, view, wgpu::FilterMode::Nearest);
            if let Some((_, old)) = self.picture.replace((view.clone(), id)) {
                renderer.free_texture(&old);
            }
        }
        self.picture.as_ref().map(|&(_, id)| id)
    }
}
