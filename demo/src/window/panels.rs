//! What the interface draws over the scene.

use becalm_renderer::{MeshCounters, instancing::Instance};
use eframe::egui::{self, Align, Align2, Area, Color32, Grid, Id, Pos2, RichText, Slider, Ui};

use crate::scene::{HitInfo, NamedTexture, Scene, SelectedProp};
use crate::{Result, generated::props::PALETTE, printable};

const MARGIN: f32 = 12.0;
/// The counters start below the keys.
const COUNTERS_TOP: f32 = 114.0;
/// From the pointer to the corner of its card.
const CARD_GAP: f32 = 16.0;
pub(super) const AMBER: Color32 = Color32::from_rgb(255, 205, 130);

fn panel(ui: &Ui, area: Area, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::popup(ui.style())
        .fill(Color32::from_rgba_unmultiplied(14, 16, 28, 235))
        .inner_margin(9);
    area.fade_in(false).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.style_mut().interaction.selectable_labels = false;
        ui.visuals_mut().override_text_color = Some(Color32::from_gray(200));
        frame.show(ui, contents)
    });
}

fn anchored(name: &str, corner: Align2) -> Area {
    Area::new(Id::unique(name)).anchor(corner, corner.to_sign() * -MARGIN)
}

fn title(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(printable(&format!("{text:.80}"))).size(15.0).color(Color32::WHITE));
}

fn table(ui: &mut Ui, heading: &str, rows: [(&str, String); 4]) {
    title(ui, heading);
    Grid::new(heading).min_row_height(14.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.monospace(value);
            ui.end_row();
        }
    });
}

fn uploads(ui: &mut Ui, heading: &str, counters: MeshCounters) {
    let sent = counters.attributes;
    let skipped = sent.attribute_uploads_skipped;
    let all = skipped + sent.attribute_uploads_made;
    let rows = [
        ("Attribute uploads skipped", format!("{skipped} of {all}")),
        ("Elements written", sent.elements_written.to_string()),
        ("Bytes uploaded", sent.bytes_uploaded.to_string()),
        ("Bytes to upload everything", counters.full_upload_bytes.to_string()),
    ];
    ui.add_space(4.0);
    table(ui, heading, rows);
}

pub(super) fn progress(ui: &Ui, step: &str, done: f32) {
    panel(ui, anchored("progress", Align2::CENTER_CENTER), |ui| {
        title(ui, step);
        ui.add(egui::ProgressBar::new(done).desired_width(320.0).show_percentage());
    });
}

pub(super) fn card(ui: &Ui, pointer: Pos2, found: &HitInfo) {
    // Toward the middle of the window, so that it never covers what it describes.
    let limit = Pos2::ZERO + ui.viewport_rect().size() * 0.7;
    let side = |axis| if pointer[axis] < limit[axis] { Align::Min } else { Align::Max };
    let pivot = Align2([0, 1].map(side));
    let area = Area::new(Id::unique("card")).order(egui::Order::Tooltip).interactable(false);
    panel(ui, area.pivot(pivot).fixed_pos(pointer - pivot.to_sign() * CARD_GAP), |ui| {
        title(ui, &found.name);
        let plain = |x: f64| x == 0.0 || (0.01..1e9).contains(&x.abs());
        let number = |x| if plain(x) { format!("{x:.2}") } else { format!("{x:.2e}") };
        let position = found.position.to_array().map(number).join(", ");
        ui.label(format!("{} {} at {position}", found.kind, found.index));
        for line in found.part.iter().chain(&found.magnitude) {
            ui.label(printable(&format!("{line:.80}")));
        }
    });
}

/// The keys and, on request, the counters.
pub(super) fn status(ui: &Ui, scene: &Scene, paused: bool, shows_counters: bool) {
    let frames = scene.stats.frames;
    let picks = scene.picks_made();
    let hint = match (paused, scene.content.moving) {
        (false, 1..) => "Pause, then hover: the scene frames stand still.",
        (false, 0) => "Hovering draws no scene frame.",
        (true, _) => "Paused: hovering draws no scene frame.",
    };
    panel(ui, anchored("keys", Align2::LEFT_TOP).interactable(false), |ui| {
        ui.colored_label(AMBER, format!("Scene frames {frames}, picks {picks}.  {hint}"));
        ui.label("Drag: orbit  ·  Wheel: zoom  ·  Click: select  ·  Double click: centre");
        ui.label(
            "Shift-drag: lasso, with Alt: see through  ·  Space: pause  ·  O: ids  ·  F3: counters",
        );
        if let Some(objects) = scene.lassoed() {
            title(ui, &format!("{} in the lasso", objects.len()));
        }
    });
    if shows_counters {
        let area = Area::new(Id::unique("counters")).fixed_pos([MARGIN, COUNTERS_TOP]);
        panel(ui, area.interactable(false), |ui| counters(ui, scene));
    }
}

fn counters(ui: &mut Ui, scene: &Scene) {
    let points = scene.point_count();
    let instances = scene.content.models.props.len();
    let latency_ms = scene.stats.pick_latency.as_secs_f64() * 1e3;
    let rows = [
        ("Scene frames", scene.stats.frames.to_string()),
        ("Picks made", scene.picks_made().to_string()),
        ("Moves coalesced", scene.picker.counters().moves_coalesced.to_string()),
        ("Pick latency", format!("{latency_ms:.2} ms")),
    ];
    table(ui, &format!("{points} points, {instances} instances"), rows);
    uploads(ui, "Last frame", scene.stats.last_frame);
    uploads(ui, "All frames", scene.meshes.counters());
}

/// Controls for the selected instance. Says whether one was changed.
pub(super) fn editor(ui: &Ui, scene: &mut Scene, edit_cost: Option<MeshCounters>) -> Result<bool> {
    let Some(SelectedProp { handle, instance: old }) = scene.selected_prop() else {
        return Ok(false);
    };
    let Some(found) = scene.selected.and_then(|hit| scene.describe(&hit)) else { return Ok(false) };
    let mut new = old;
    panel(ui, anchored("editor", Align2::RIGHT_TOP), |ui| {
        title(ui, &found.name);
        ui.horizontal(|ui| {
            for [r, g, b] in [[1.0; 3]].into_iter().chain(PALETTE) {
                let swatch = egui::Button::new("    ").fill(egui::Rgba::from_rgb(r, g, b));
                if ui.add(swatch).clicked() {
                    new.color = [r, g, b].into();
                }
            }
            ui.label("colour");
        });
        for (name, value, least) in [
            // At no opacity it could not be picked again.
            ("opacity", &mut new.opacity, 0.05),
            ("light", &mut new.light, 0.0),
            ("sky light", &mut new.sky_light, 0.0),
            ("emissive", &mut new.emissive.w, 0.0),
        ] {
            ui.add(Slider::new(value, least..=1.0).max_decimals(2).text(name));
        }
        ui.horizontal(|ui| {
            ui.label("texture:");
            for &NamedTexture { name, layer } in &scene.textures {
                ui.selectable_value(&mut new.texture, layer, name);
            }
        });
        if let Some(cost) = edit_cost {
            uploads(ui, "The frame of the last edit", cost);
        }
    });
    // The layer compares, so writing the attributes that did not change costs nothing.
    scene.meshes.set(handle, Instance::COLOR, new.color)?;
    scene.meshes.set(handle, Instance::OPACITY, new.opacity)?;
    scene.meshes.set(handle, Instance::LIGHT, new.light)?;
    scene.meshes.set(handle, Instance::SKY_LIGHT, new.sky_light)?;
    scene.meshes.set(handle, Instance::EMISSIVE, new.emissive)?;
    scene.meshes.set(handle, Instance::TEXTURE, new.texture)?;
    Ok(new != old)
}
