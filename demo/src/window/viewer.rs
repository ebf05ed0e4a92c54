//! One frame of the interface: input goes to the picker and the camera, and the scene is drawn
//! only if it changed.

use std::{io::Write, time::Duration};

use becalm_renderer::{
    MeshCounters,
    glam::{UVec2, Vec2},
    picking::{Button, Event, Hit, Input, LogicalPos},
    wgpu,
};
use eframe::{
    egui::{self, Key, PointerButton, Pos2},
    egui_wgpu::RenderState,
};
use serde_json::{Value, json};

use super::panels;
use crate::{Result, report, say, scene::Scene};

/// How long the interface waits for a pick before it goes on and looks again in its next frame.
const PATIENCE: Duration = Duration::from_millis(2);

pub(super) struct Viewer {
    pub(super) scene: Scene,
    pub(super) paused: bool,
    pub(super) shows_counters: bool,
    /// The frame that uploaded the last edit.
    pub(super) edit_cost: Option<MeshCounters>,
    gpu: RenderState,
    picture: Option<(wgpu::TextureView, egui::TextureId)>,
    seconds: f64,
    pointer: Pos2,
    /// The next click to be answered was a double one.
    centres_on_click: bool,
    /// With `--json`, the last line printed.
    reported: Option<Value>,
}

impl Viewer {
    pub(super) fn new(gpu: RenderState, scene: Scene, json: bool) -> Self {
        Self {
            scene,
            paused: false,
            edit_cost: None,
            gpu,
            picture: None,
            shows_counters: false,
            seconds: 0.0,
            pointer: Pos2::ZERO,
            centres_on_click: false,
            reported: json.then_some(Value::Null),
        }
    }

    pub(super) fn show(&mut self, ui: &mut egui::Ui) -> Result<()> {
        self.take_input(ui);
        self.scene.pick(Some(PATIENCE))?;
        self.take_answers()?;
        let edited = panels::editor(ui, self)?;
        let animating = !self.paused && self.scene.content.moving > 0;
        if animating {
            self.seconds += f64::from(ui.input(|input| input.stable_dt).min(0.25));
            self.scene.animate(self.seconds)?;
        }

        let (rect, scale) = (ui.viewport_rect(), ui.pixels_per_point());
        let size =
            (Vec2::new(rect.width(), rect.height()) * scale).round().as_uvec2().max(UVec2::ONE);
        let changed = self.scene.changed(size, scale);
        if changed {
            self.scene.draw(size, scale)?;
            self.edit_cost = edited.then_some(self.scene.stats.last_frame).or(self.edit_cost);
        }
        if let Some(texture) = self.texture_id() {
            let whole = egui::Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
            ui.painter().image(texture, rect, whole, egui::Color32::WHITE);
        }
        let card = self.scene.picker.hover().and_then(|hit| self.scene.describe(&hit));
        if let Some(found) = &card {
            panels::card(ui, self.pointer, found);
        }
        panels::status(ui, self);

        // After a frame, hover is picked again.
        let busy = changed || animating || self.scene.picker.needs_poll();
        if busy {
            ui.request_repaint();
        }
        self.report(card.as_ref().map(report::Found::json), size, scale, busy);
        Ok(())
    }

    fn take_input(&mut self, ui: &egui::Ui) {
        let over_scene =
            |position| ui.layer_id_at(position).is_none_or(|layer| layer == ui.layer_id());
        let logical = |position: Pos2| LogicalPos::new(position.x, position.y);
        let Scene { picker, camera, shows_overlay, .. } = &mut self.scene;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerMoved(position) => {
                    // A drag goes on across panels, and one that began on a panel is the panel's.
                    let ours =
                        picker.is_dragging() || (over_scene(position) && ui.dragged_id().is_none());
                    picker.input(if ours { Input::Moved(logical(position)) } else { Input::Left });
                    if picker.is_dragging() {
                        camera.orbit(<[f32; 2]>::from(position - self.pointer).into());
                    }
                    self.pointer = position;
                }
                egui::Event::PointerButton {
                    pos, button: PointerButton::Primary, pressed, ..
                } => {
                    picker.input(match (pressed, over_scene(pos)) {
                        (_, false) => Input::Left,
                        (true, true) => Input::Pressed(Button::Primary, logical(pos)),
                        (false, true) => Input::Released(Button::Primary, logical(pos)),
                    });
                    self.pointer = pos;
                }
                egui::Event::PointerGone => picker.input(Input::Left),
                egui::Event::Key { key, pressed: true, repeat: false, .. }
                    if !ui.text_edit_focused() =>
                {
                    match key {
                        Key::Space => self.paused ^= true,
                        Key::F3 => self.shows_counters ^= true,
                        Key::O => *shows_overlay ^= true,
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        if over_scene(self.pointer) {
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

    fn take_answers(&mut self) -> Result<()> {
        while let Some(event) = self.scene.picker.next_event() {
            match event {
                Event::Click { hit, .. } => {
                    let found = hit.and_then(|hit| self.scene.describe(&hit));
                    if let (true, Some(found)) = (std::mem::take(&mut self.centres_on_click), found)
                    {
                        self.scene.camera.centre_on(found.position);
                    }
                    self.scene.select(hit)?;
                    self.edit_cost = None;
                }
                Event::Failed { reason, .. } => say(&format!("a pick failed: {reason}")),
                _ => {}
            }
        }
        Ok(())
    }

    /// Hands egui the scene's texture whenever a resize has replaced it.
    fn texture_id(&mut self) -> Option<egui::TextureId> {
        let view = self.scene.picture()?;
        if self.picture.as_ref().is_none_or(|(known, _)| known != view) {
            let mut renderer = self.gpu.renderer.write();
            let id =
                renderer.register_native_texture(&self.gpu.device, view, wgpu::FilterMode::Nearest);
            if let Some((_, old)) = self.picture.replace((view.clone(), id)) {
                renderer.free_texture(&old);
            }
        }
        self.picture.as_ref().map(|&(_, id)| id)
    }

    fn report(&mut self, card: Option<Value>, size: UVec2, scale: f32, busy: bool) {
        let (Some(reported), scene) = (&mut self.reported, &self.scene) else {
            return;
        };
        let describe = |hit: Hit| Some(scene.describe(&hit)?.json());
        let mut report = report::json(&self.gpu.adapter.get_info().name, scene, &[]);
        report["window"] = json!({
            "size": size.to_array(),
            "scale": scale,
            "pointer": [self.pointer.x, self.pointer.y],
            "card": card,
            "selected": scene.selected.and_then(describe),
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
