//! Turns a draw list into draws. The picture and the picks share this, and so their order.

use std::ops::Range;

use super::{
    list::{DrawList, Record, Run, Style},
    models::{Mesh, Models, Part},
    pipelines::{BANK_GROUP, SURFACE_GROUP, VERTEX_SLOT, Variants},
    textures::Textures,
};

/// The pass must have the camera, the attributes and the list's entries bound.
pub(super) struct Painter<'a, 'pass> {
    pub(super) pass: &'a mut wgpu::RenderPass<'pass>,
    pub(super) variants: &'a Variants,
    pub(super) models: &'a Models,
    pub(super) textures: &'a Textures,
    pub(super) camera_mirrored: bool,
    /// Whether to draw each model. `None` draws all.
    pub(super) included: Option<&'a [bool]>,
}

impl<'a> Painter<'a, '_> {
    pub(super) fn opaque(&mut self, list: &DrawList) {
        for runs in list.opaque_runs().chunk_by(|a, b| a.style.model == b.style.model) {
            let Some(mesh) = self.bind_model(runs[0].style.model) else {
                continue;
            };
            // Parts go outermost, so that the order is the same however culling splits the runs.
            for part in mesh.parts.iter().filter(|part| !part.blend) {
                for run in runs {
                    self.draw(part, run.style, run.entries.clone());
                }
            }
        }
    }

    pub(super) fn translucent(&mut self, list: &DrawList, records: &[Record]) {
        for Run { entries, style } in list.translucent_runs(records) {
            let Some(mesh) = self.bind_model(style.model) else {
                continue;
            };
            let parts = mesh.parts.iter().filter(|part| part.blend || style.has(Style::FADED));
            // Each instance must be complete before a nearer one starts.
            let step = if parts.clone().count() == 1 { entries.len() } else { 1 };
            for first in entries.step_by(step) {
                for part in parts.clone() {
                    self.draw(part, style, first..first + step as u32);
                }
            }
        }
    }

    fn bind_model(&mut self, model: u16) -> Option<&'a Mesh> {
        if self.included.is_some_and(|included| !included[usize::from(model)]) {
            return None;
        }
        let (_, mesh) = self.models.get(model);
        self.pass.set_vertex_buffer(VERTEX_SLOT, mesh.vertices.slice(..));
        self.pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        Some(mesh)
    }

    /// wgpu drops the pipelines and groups that are set already.
    fn draw(&mut self, part: &Part, style: Style, entries: Range<u32>) {
        let mirrored = style.has(Style::MIRRORED) || self.camera_mirrored;
        self.pass.set_pipeline(match style.bank {
            0 if part.plain && !mirrored => &self.variants.plain,
            0 => &self.variants.general,
            _ => &self.variants.custom,
        });
        self.pass.set_bind_group(SURFACE_GROUP, &part.group, &[]);
        self.pass.set_bind_group(BANK_GROUP, self.textures.bank(style.bank, part.averaging), &[]);
        self.pass.draw_indexed(part.indices.clone(), 0, entries);
    }
}
