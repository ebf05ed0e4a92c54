//! Turns a draw list into draws. The picture and the picks share this, and so their order.

use std::ops::Range;

use becalm_instancing::DrawList;
use glam::Vec3;

use super::{
    frame::{Frame, farthest_first},
    mesh::Submesh,
    models::Models,
    pipelines::{BANK_GROUP, Camera, SURFACE_GROUP, Variants},
    style::{Phase, Style},
    textures::Textures,
};
use crate::{AlphaMode, model::mipmap::Averaging};

/// One submesh, for a range of a list's entries.
pub(super) struct Stroke<'a> {
    pub(super) submesh: &'a Submesh,
    pub(super) style: Style,
    pub(super) entries: Range<u32>,
}

pub(super) struct Painter<'a> {
    pub(super) frame: &'a Frame,
    pub(super) models: &'a Models,
    pub(super) textures: &'a Textures,
    pub(super) variants: &'a Variants,
    pub(super) camera: Camera,
    /// The model whose buffers the pass has bound.
    pub(super) bound: Option<u16>,
}

impl<'a> Painter<'a> {
    /// Hands each stroke of `list` to `paint`, in the order of drawing.
    pub(super) fn each_stroke<E>(
        &mut self,
        phase: Phase,
        list: &DrawList,
        mut paint: impl FnMut(&mut Self, Stroke<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (frame, models) = (self.frame, self.models);
        let forward = frame.forward(&self.camera.clip_from_world);
        // Runs that differ only in ways that one pipeline and bank can serve are joined.
        let mut runs: Vec<(Style, Range<u32>)> = Vec::new();
        for (group, entries) in list.runs(frame.rank(phase, forward)) {
            let style: Style = bytemuck::cast(group);
            match runs.last_mut().and_then(|last| Some((last.0.join(style)?, last))) {
                Some((joined, last)) if last.1.end == entries.start => {
                    *last = (joined, last.1.start..entries.end)
                }
                _ => runs.push((style, entries)),
            }
        }
        let mut submeshes = Vec::new();
        let same_model =
            |a: &(Style, _), b: &(Style, _)| phase == Phase::Opaque && a.0.model == b.0.model;
        for runs in runs.chunk_by(same_model) {
            let (style, entries) = runs[0].clone();
            let mesh = models.mesh(style.model);
            submeshes.clear();
            submeshes.extend(mesh.submeshes.iter().filter(|own| own.phase(style) == phase));
            if phase == Phase::Opaque || submeshes.len() == 1 {
                // Submeshes go outermost, so that the order is the same however culling splits the runs.
                for &submesh in &submeshes {
                    for (style, entries) in runs.iter().cloned() {
                        paint(self, Stroke { submesh, style, entries })?;
                    }
                }
                continue;
            }
            // Each translucent instance must be complete before a nearer one starts.
            for entry in entries {
                let slot = list.slot_at(entry).filter(|_| mesh.is_sorted);
                if let Some(matrix) = slot.and_then(|slot| frame.matrices.get(&slot)) {
                    let distance = |center: Vec3| forward.dot(matrix.transform_vector3(center));
                    submeshes.sort_by_key(|own| {
                        (farthest_first(distance(own.center)), own.triangles.start)
                    });
                }
                for &submesh in &submeshes {
                    paint(self, Stroke { submesh, style, entries: entry..entry + 1 })?;
                }
            }
        }
        Ok(())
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
    pub(super) fn bind(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        &Stroke { submesh, style, .. }: &Stroke<'_>,
    ) {
        if self.bound.replace(style.model) != Some(style.model) {
            self.models.mesh(style.model).bind(pass);
        }
        let mirrored = style.has(Style::MIRRORED) || self.camera.mirrored != 0;
        let plain = submesh.alpha_mode == AlphaMode::Opaque && !submesh.double_sided && !mirrored;
        pass.set_pipeline(match style.bank {
            0 if plain => &self.variants.plain,
            0 => &self.variants.general,
            _ => &self.variants.custom,
        });
        pass.set_bind_group(SURFACE_GROUP, &submesh.group, &[]);
        let bank = self.textures.bank(style.bank, Averaging::for_mode(submesh.alpha_mode));
        pass.set_bind_group(BANK_GROUP, bank, &[]);
    }
}
