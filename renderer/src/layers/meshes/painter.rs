//! Turns a draw list into draws. The picture and the picks share this, and so their order.

use std::ops::Range;

use becalm_instancing::DrawList;

use super::pipelines::{BANK_GROUP, CAMERA_GROUP, Camera, SURFACE_GROUP, Variants};
use super::style::{Phase, Style};
use super::{frame::farthest_first, layer::MeshLayer, mesh::Submesh};
use crate::{AlphaMode, model::mipmap::Averaging};

impl MeshLayer {
    /// Draws the opaque surfaces of the last prepared frame.
    pub fn render_opaque(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.render(pass, Phase::Opaque);
    }

    /// Blends its translucent surfaces over what is drawn so far, and writes no depth. Points and
    /// the host's opaque geometry go before this.
    pub fn render_translucent(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.render(pass, Phase::Translucent);
    }

    fn render(&self, pass: &mut wgpu::RenderPass<'_>, phase: Phase) {
        self.log.rendered();
        pass.set_bind_group(CAMERA_GROUP, &self.resident.camera.group, &[]);
        self.resident.bind_instances(pass, phase);
        let variants = &self.pipelines.visible[phase as usize];
        let mut painter =
            Painter { layer: self, variants, camera: self.camera, phase, bound: None };
        for stroke in painter.strokes(&self.frame.lists[phase as usize]) {
            painter.draw(pass, stroke);
        }
    }
}

/// One submesh, for a range of a list's entries.
pub(super) struct Stroke<'a> {
    pub(super) submesh: &'a Submesh,
    pub(super) style: Style,
    pub(super) entries: Range<u32>,
}

/// Draws one phase of a frame for one camera.
#[derive(Clone, Copy)]
pub(super) struct Painter<'a> {
    pub(super) layer: &'a MeshLayer,
    pub(super) variants: &'a Variants,
    pub(super) camera: Camera,
    pub(super) phase: Phase,
    /// The model whose buffers the pass has bound.
    pub(super) bound: Option<u16>,
}

impl<'a> Painter<'a> {
    pub(super) fn forward(&self) -> glam::Vec3 {
        self.layer.frame.forward(&self.camera.clip_from_world)
    }

    /// The strokes of `list`, in the order of drawing.
    pub(super) fn strokes(&self, list: &DrawList) -> Vec<Stroke<'a>> {
        let (MeshLayer { frame, population, .. }, phase, forward) =
            (self.layer, self.phase, self.forward());
        // Runs that differ only in ways that one pipeline and bank can serve are joined.
        let mut runs: Vec<(Style, Range<u32>)> = Vec::new();
        for (group, entries) in list.runs(frame.rank(phase, forward)) {
            let style: Style = bytemuck::cast(group);
            if let Some((last, so_far)) = runs.last_mut()
                && let Some(joined) = last.join(style).filter(|_| so_far.end == entries.start)
            {
                (*last, so_far.end) = (joined, entries.end);
            } else {
                runs.push((style, entries));
            }
        }
        let (mut strokes, mut submeshes) = (Vec::new(), Vec::new());
        for runs in runs.chunk_by(|a, b| phase == Phase::Opaque && a.0.model == b.0.model) {
            let (style, entries) = runs[0].clone();
            let mesh = population.models.mesh(style.model);
            submeshes.clear();
            submeshes.extend(mesh.submeshes.iter().filter(|own| own.phase(style) == phase));
            if phase == Phase::Opaque || submeshes.len() == 1 {
                // Submeshes go outermost, so that the order is the same however culling splits the runs.
                for &submesh in &submeshes {
                    let stroke = |(style, entries)| Stroke { submesh, style, entries };
                    strokes.extend(runs.iter().cloned().map(stroke));
                }
                continue;
            }
            // Each translucent instance must be complete before a nearer one starts.
            for entry in entries {
                if let Some(slot) = list.slot_at(entry).filter(|_| mesh.is_sorted) {
                    let forward = frame.matrices[&slot].transpose().transform_vector3(forward);
                    let rank = |own: &&Submesh| farthest_first(forward.dot(own.center));
                    submeshes.sort_by_key(|own| (rank(own), own.triangles.start));
                }
                let stroke = |&submesh| Stroke { submesh, style, entries: entry..entry + 1 };
                strokes.extend(submeshes.iter().map(stroke));
            }
        }
        strokes
    }

    /// The pass must have the camera, the attributes and the list's entries bound.
    pub(super) fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, stroke: Stroke<'_>) {
        if !stroke.entries.is_empty() {
            self.bind(pass, &stroke);
            let Range { start, end } = stroke.submesh.triangles;
            pass.draw_indexed(3 * start..3 * end, 0, stroke.entries);
        }
    }

    /// wgpu drops the pipelines and groups that are set already, but not the buffers.
    pub(super) fn bind(&mut self, pass: &mut wgpu::RenderPass<'_>, stroke: &Stroke<'_>) {
        let Stroke { submesh, style, .. } = *stroke;
        if self.bound.replace(style.model) != Some(style.model) {
            self.layer.population.models.mesh(style.model).bind(pass);
        }
        let mirrored = style.has(Style::MIRRORED) || self.camera.mirrored != 0;
        let plain = submesh.alpha_mode == AlphaMode::Opaque && !submesh.double_sided && !mirrored;
        pass.set_pipeline(match style.bank {
            0 if plain => &self.variants.plain,
            0 => &self.variants.general,
            _ => &self.variants.custom,
        });
        pass.set_bind_group(SURFACE_GROUP, &submesh.group, &[]);
        let bank = self.layer.textures.bank(style.bank, Averaging::for_mode(submesh.alpha_mode));
        pass.set_bind_group(BANK_GROUP, bank, &[]);
    }
}
