//! Turns a draw list into draw calls. Frames and picks share this code, so they draw in the same order.

use std::ops::Range;

use becalm_instancing::DrawList;
use glam::Affine3A;

use super::candidates::Candidates;
use super::geometry::PageId;
use super::mesh::{Mesh, Sorting, Submesh};
use super::pipelines::{BANK_GROUP, CAMERA_GROUP, Camera, SURFACE_GROUP, Variants};
use super::style::{Phase, Style};
use super::{layer::MeshLayer, order::Viewpoint};
use crate::{AlphaMode, Pick, PickerError, model::mipmap::Averaging};

impl MeshLayer {
    /// Draws the opaque surfaces of the view that was last prepared.
    pub fn render_opaque(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.render(pass, Phase::Opaque);
    }

    /// Blends its translucent surfaces over what is drawn so far, and writes no depth. Points and
    /// the host's opaque geometry go before this.
    pub fn render_translucent(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.render(pass, Phase::Translucent);
    }

    fn render(&self, pass: &mut wgpu::RenderPass<'_>, phase: Phase) {
        let Some(view) = self.views.get(&self.current) else { return };
        view.bind_camera(pass);
        view.bind_list(pass, phase);
        self.attributes.bind(pass);
        let variants = &self.pipelines.visible[phase as usize];
        let mut painter = Painter::new(self, variants, view.camera, phase);
        for stroke in painter.strokes(&view.sight.lists[phase as usize], &Candidates::default()) {
            painter.draw(pass, &stroke, stroke.entries.clone());
        }
    }
}

/// Neighbours in a list that one draw can serve.
struct Run {
    style: Style,
    entries: Range<u32>,
}

/// One draw call: a submesh, for a range of a list's entries.
struct Stroke<'a> {
    submesh: &'a Submesh,
    style: Style,
    entries: Range<u32>,
}

/// Draws one phase of a frame for one camera.
#[derive(Clone, Copy)]
pub(super) struct Painter<'a> {
    pub(super) layer: &'a MeshLayer,
    variants: &'a Variants,
    pub(super) camera: Camera,
    pub(super) viewpoint: Viewpoint,
    pub(super) phase: Phase,
    /// What the pass has bound. wgpu skips a pipeline or a group that is set already, but not a buffer.
    bound_vertices: Option<PageId>,
    bound_indices: Option<PageId>,
}

impl<'a> Painter<'a> {
    pub(super) fn new(
        layer: &'a MeshLayer,
        variants: &'a Variants,
        camera: Camera,
        phase: Phase,
    ) -> Self {
        let viewpoint = Viewpoint::new(&camera.clip_from_world, layer.frame.direction);
        Self {
            layer,
            variants,
            camera,
            viewpoint,
            phase,
            bound_vertices: None,
            bound_indices: None,
        }
    }

    /// Draws `list` into a pick, with only those triangles that `found` narrows an instance to. The
    /// pass must have the list's entries bound.
    pub(super) fn paint_ids(
        mut self,
        pick: &mut Pick<'_>,
        list: &DrawList,
        found: &Candidates,
    ) -> Result<(), PickerError> {
        pick.bind_uniforms(CAMERA_GROUP, bytemuck::bytes_of(&self.camera))?;
        self.layer.attributes.bind(pick.pass());
        let mut strokes = self.strokes(list, found);
        strokes.retain(|stroke| pick.includes(self.mesh(stroke.style).source));
        if found.is_whole() {
            for stroke in &strokes {
                self.draw(pick.pass(), stroke, stroke.entries.clone());
            }
            return Ok(());
        }
        // When only some triangles of an instance are drawn, its consecutive submeshes share a draw call if
        // they have the same look.
        let go_together = |a: &Stroke, b: &Stroke| {
            a.entries.len() == 1 && a.entries == b.entries && a.submesh.looks_like(b.submesh)
        };
        for together in strokes.chunk_by(go_together) {
            self.paint_together(pick, together, list, found)?;
        }
        Ok(())
    }

    /// Draws strokes that have one look and the same entries. Consecutive instances that are drawn whole
    /// share a draw call, and each that is narrowed to some of its triangles gets its own.
    fn paint_together(
        &mut self,
        pick: &mut Pick<'_>,
        strokes: &[Stroke<'_>],
        list: &DrawList,
        found: &Candidates,
    ) -> Result<(), PickerError> {
        let entries = strokes[0].entries.clone();
        let mut undrawn = entries.start;
        for entry in entries.clone() {
            let Some(indices) = self.narrowed_indices(strokes, listed_slot(list, entry), found)
            else {
                continue;
            };
            // The whole instances before this one go first, since the order decides ties.
            for stroke in strokes {
                self.draw(pick.pass(), stroke, undrawn..entry);
            }
            undrawn = entry + 1;
            if !indices.is_empty() {
                self.bind(pick.pass(), &strokes[0]);
                // The pick's own indices take the place of the page's.
                self.bound_indices = None;
                pick.bind_indices(&indices)?;
                pick.pass().draw_indexed(0..indices.len() as u32, 0, entry..entry + 1);
            }
        }
        for stroke in strokes {
            self.draw(pick.pass(), stroke, undrawn..entries.end);
        }
        Ok(())
    }

    /// What needs drawing of these strokes for one slot, as indices into its model's page. `None`
    /// means all of them.
    fn narrowed_indices(
        &self,
        strokes: &[Stroke<'_>],
        slot: u32,
        found: &Candidates,
    ) -> Option<Vec<u32>> {
        let first_vertex = self.mesh(strokes[0].style).placement.vertices.start;
        let mut indices = Vec::new();
        for stroke in strokes {
            for triangle in found.narrowed(slot, &stroke.submesh.triangles)? {
                indices.extend(triangle.indices.map(|index| first_vertex + index));
            }
        }
        Some(indices)
    }

    /// The strokes of `list`, in the order of drawing.
    fn strokes(&self, list: &DrawList, found: &Candidates) -> Vec<Stroke<'a>> {
        let runs = self.runs(list);
        let mut strokes = Vec::new();
        match self.phase {
            Phase::Opaque => {
                for of_one_model in runs.chunk_by(|a, b| a.style.model == b.style.model) {
                    self.add_opaque(of_one_model, &mut strokes);
                }
            }
            Phase::Translucent => {
                for run in &runs {
                    if self.sorts(self.mesh(run.style)) {
                        self.add_sorted(run, list, found, &mut strokes);
                    } else {
                        self.add_unsorted(run, &mut strokes);
                    }
                }
            }
        }
        strokes
    }

    /// The list's runs, joined where they differ only in ways that one pipeline and bank can serve.
    fn runs(&self, list: &DrawList) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for (group, entries) in list.runs(self.layer.frame.rank(self.phase, self.viewpoint)) {
            let style: Style = bytemuck::cast(group);
            if let Some(last) = runs.last_mut()
                && last.entries.end == entries.start
                && let Some(joined) = last.style.join(style)
            {
                last.style = joined;
                last.entries.end = entries.end;
            } else {
                runs.push(Run { style, entries });
            }
        }
        runs
    }

    /// The loop over submeshes is the outer one, so that the order is the same however culling splits a
    /// model's runs.
    fn add_opaque(&self, runs: &[Run], strokes: &mut Vec<Stroke<'a>>) {
        let style = runs[0].style;
        for submesh in self.in_phase(&self.mesh(style).submeshes, style) {
            for run in runs {
                strokes.push(Stroke { submesh, style: run.style, entries: run.entries.clone() });
            }
        }
    }

    /// Each translucent instance must be complete before a nearer one starts, so they share a draw
    /// only if they have but one submesh.
    fn add_unsorted(&self, run: &Run, strokes: &mut Vec<Stroke<'a>>) {
        let style = run.style;
        let submeshes = self.in_phase(&self.mesh(style).submeshes, style);
        let per_draw = if submeshes.clone().count() == 1 { run.entries.len() } else { 1 };
        for first in run.entries.clone().step_by(per_draw) {
            for submesh in submeshes.clone() {
                strokes.push(Stroke { submesh, style, entries: first..first + per_draw as u32 });
            }
        }
    }

    /// Adds each instance's submeshes from back to front, except those that `found` rules out.
    fn add_sorted(
        &self,
        run: &Run,
        list: &DrawList,
        found: &Candidates,
        strokes: &mut Vec<Stroke<'a>>,
    ) {
        let style = run.style;
        for entry in run.entries.clone() {
            let slot = listed_slot(list, entry);
            let start = strokes.len();
            for submesh in self.in_phase(&self.mesh(style).parts, style) {
                if found.narrowed(slot, &submesh.triangles).is_none_or(|seen| !seen.is_empty()) {
                    strokes.push(Stroke { submesh, style, entries: entry..entry + 1 });
                }
            }
            let matrix = self.layer.frame.matrix(&self.layer.population, slot);
            let matrix = matrix.expect("the frame keeps the matrix of a sorted instance");
            // As in the shader, the bottom row is ignored.
            let matrix = Affine3A::from_mat4(matrix).as_daffine3();
            // The sort is stable, so parts at one distance keep the model's order.
            strokes[start..].sort_by_cached_key(|stroke| {
                let center = matrix.transform_point3(stroke.submesh.center().as_dvec3());
                self.viewpoint.farthest_first(center)
            });
        }
    }

    fn sorts(&self, mesh: &Mesh) -> bool {
        match mesh.sorting {
            Sorting::Never => false,
            Sorting::Always => true,
            Sorting::WithinBudget { .. } => self.camera.within_sorting_budget != 0,
        }
    }

    fn mesh(&self, style: Style) -> &'a Mesh {
        self.layer.population.models.mesh(style.model)
    }

    /// Those of `submeshes` that this phase draws for an instance of `style`.
    fn in_phase(
        &self,
        submeshes: &'a [Submesh],
        style: Style,
    ) -> impl Iterator<Item = &'a Submesh> + Clone {
        submeshes.iter().filter(move |own| own.phase(style) == self.phase)
    }

    /// Draws a stroke for some of its entries. The pass must have the camera, the attributes and the
    /// list's entries bound.
    fn draw(&mut self, pass: &mut wgpu::RenderPass<'_>, stroke: &Stroke<'_>, entries: Range<u32>) {
        if entries.is_empty() {
            return;
        }
        self.bind(pass, stroke);
        let placement = &self.mesh(stroke.style).placement;
        if self.bound_indices != Some(placement.page) {
            self.layer.geometry.bind_indices(pass, placement.page);
            self.bound_indices = Some(placement.page);
        }
        let first_index = |triangle: u32| 3 * (placement.triangles.start + triangle);
        let Range { start, end } = stroke.submesh.triangles;
        pass.draw_indexed(first_index(start)..first_index(end), 0, entries);
    }

    /// Binds all that a stroke needs, except its indices.
    fn bind(&mut self, pass: &mut wgpu::RenderPass<'_>, stroke: &Stroke<'_>) {
        let Stroke { submesh, style, .. } = *stroke;
        let page = self.mesh(style).placement.page;
        if self.bound_vertices != Some(page) {
            self.layer.geometry.bind_vertices(pass, page);
            self.bound_vertices = Some(page);
        }
        // The plain pipeline culls by winding, which a mirror turns round. The others decide in the shader.
        let mirrored = style.has(Style::MIRRORED) || self.camera.is_mirrored();
        let plain = submesh.alpha_mode == AlphaMode::Opaque && !submesh.double_sided && !mirrored;
        pass.set_pipeline(match style.bank {
            0 if plain => &self.variants.plain,
            0 => &self.variants.general,
            _ => &self.variants.custom,
        });
        pass.set_bind_group(SURFACE_GROUP, &submesh.look.group, &[]);
        let bank = self.layer.banks.group(style.bank, Averaging::for_mode(submesh.alpha_mode));
        pass.set_bind_group(BANK_GROUP, bank, &[]);
    }
}

fn listed_slot(list: &DrawList, entry: u32) -> u32 {
    list.slot_at(entry).expect("a run has no gaps")
}
