//! One model as the layer holds it: where its geometry lies, and the draws that it takes.

use std::{ops::Range, sync::Arc};

use becalm_picking::{Source, TriangleIndex};
use glam::Vec3;

use super::geometry::{Geometry, Joined, Placement};
use super::looks::{Look, Looks};
use super::style::{Phase, Style};
use super::textures::Textures;
use super::{error::MeshError, facing::Facing};
use crate::model::{AlphaMode, Model, Primitive, union};

/// A model of up to this many triangles is drawn in a few microseconds.
const SMALL_MODEL: usize = 64;
/// A model with up to this many blended primitives always sorts them, however many instances it has.
const ALWAYS_SORTED: usize = 16;
/// Models with more sort them while that takes a frame no more draw calls than this.
pub(super) const SORTING_BUDGET: usize = 8192;
/// An alpha this far above the cutoff stays above it, however the GPU rounds.
const ALPHA_MARGIN: f32 = 1.0 / 256.0;

/// Consecutive primitives that share a [`Look`], and so take one draw call.
#[derive(Clone, Debug)]
pub(super) struct Submesh {
    /// Counted within the model.
    pub(super) triangles: Range<u32>,
    /// Around its triangles.
    bounds: [Vec3; 2],
    pub(super) look: Arc<Look>,
    pub(super) alpha_mode: AlphaMode,
    pub(super) double_sided: bool,
    /// Whether its alpha may be below the cutoff somewhere, not counting an instance's own texture.
    may_have_holes: bool,
}

impl Submesh {
    fn new(primitive: &Primitive, first_triangle: u32, look: Arc<Look>) -> Self {
        let material = primitive.material();
        let is_clear_of_cutoff = |vertex_alpha: f32| {
            let alpha = vertex_alpha * material.base_color[3];
            (0.0..=1.0).contains(&alpha) && alpha * look.least_alpha() >= look.cutoff + ALPHA_MARGIN
        };
        let may_have_holes = material.alpha_mode != AlphaMode::Opaque
            && !primitive.vertices().iter().all(|vertex| is_clear_of_cutoff(vertex.color[3]));
        Self {
            triangles: first_triangle..first_triangle + primitive.indices().len() as u32 / 3,
            bounds: primitive.bounds,
            look,
            alpha_mode: material.alpha_mode,
            double_sided: material.double_sided,
            may_have_holes,
        }
    }

    /// One draw for neighbours that [look alike](Self::looks_like).
    fn joining(neighbours: &[Self]) -> Self {
        let first = &neighbours[0];
        let last = &neighbours[neighbours.len() - 1];
        Self {
            triangles: first.triangles.start..last.triangles.end,
            bounds: union(neighbours.iter().map(|own| own.bounds)).unwrap_or_default(),
            may_have_holes: neighbours.iter().any(|own| own.may_have_holes),
            ..first.clone()
        }
    }

    pub(super) fn looks_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.look, &other.look)
    }

    /// The centre of its bounding box.
    pub(super) fn center(&self) -> Vec3 {
        let [min, max] = self.bounds;
        // Halving first cannot overflow.
        min * 0.5 + max * 0.5
    }

    /// The phase that draws it for an instance of this style.
    pub(super) fn phase(&self, style: Style) -> Phase {
        if self.blends() || style.has(Style::FADED) { Phase::Translucent } else { Phase::Opaque }
    }

    /// Whether an instance of this style certainly draws every pixel of the triangles that face the eye.
    pub(super) fn is_solid(&self, style: Style) -> bool {
        // The alpha of an instance's own texture is not known here, so it may cut holes.
        let wears_own_texture = style.bank != 0;
        self.alpha_mode == AlphaMode::Opaque || !(self.may_have_holes || wears_own_texture)
    }

    fn blends(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend
    }
}

/// When the blended primitives within an instance are sorted back to front, which takes a draw call for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sorting {
    /// The model has fewer than two, or more than [`SORTING_BUDGET`].
    Never,
    Always,
    /// Only while the view's total stays within [`SORTING_BUDGET`]. Each instance adds `draws` to that total.
    WithinBudget {
        draws: usize,
    },
}

#[derive(Debug)]
pub(super) struct Mesh {
    pub(super) source: Source,
    pub(super) bounds: [Vec3; 2],
    pub(super) facing: Facing,
    /// The flags of the phases that its materials ask for.
    pub(super) phases: u8,
    pub(super) submeshes: Vec<Submesh>,
    pub(super) sorting: Sorting,
    /// The same triangles as `submeshes`, with each blended primitive apart. It is empty if they are
    /// never sorted.
    pub(super) parts: Vec<Submesh>,
    pub(super) index: TriangleIndex,
    pub(super) placement: Placement,
}

impl Mesh {
    pub(super) fn new(
        model: &Model,
        source: Source,
        geometry: &mut Geometry,
        looks: &mut Looks,
        textures: &mut Textures,
    ) -> Result<Self, MeshError> {
        // All is checked before anything is uploaded, so that a refusal changes nothing.
        geometry.check(model)?;
        for texture in model.primitives().iter().filter_map(|own| own.material().texture.as_ref()) {
            textures.check(texture)?;
        }

        let mut singles: Vec<Submesh> = Vec::new();
        for primitive in model.primitives() {
            let first_triangle = singles.last().map_or(0, |previous| previous.triangles.end);
            let look = looks.get(textures, primitive.material(), source);
            singles.push(Submesh::new(primitive, first_triangle, look));
        }
        let submeshes: Vec<_> =
            singles.chunk_by(Submesh::looks_like).map(Submesh::joining).collect();
        let sorting = match singles.iter().filter(|own| own.blends()).count() {
            0 | 1 => Sorting::Never,
            2..=ALWAYS_SORTED => Sorting::Always,
            draws if draws <= SORTING_BUDGET => Sorting::WithinBudget { draws },
            _ => Sorting::Never,
        };
        let mut parts = Vec::new();
        if sorting != Sorting::Never {
            // A blended primitive stays alone, so that it can be sorted by its own centre.
            let neighbours = singles.chunk_by(|a, b| a.looks_like(b) && !a.blends());
            parts.extend(neighbours.map(Submesh::joining));
        }

        let joined = Joined::new(model);
        let position = |index: u32| joined.vertices[index as usize].position;
        let phase_flags = submeshes.iter().map(|own| own.phase(Style::default()).flag());
        Ok(Self {
            source,
            bounds: model.bounds(),
            facing: Facing::of(joined.triangles.iter().map(|corners| corners.map(position))),
            phases: phase_flags.fold(0, |flags, flag| flags | flag),
            submeshes,
            sorting,
            parts,
            index: TriangleIndex::new(&joined.triangles, position),
            placement: geometry.add(&joined),
        })
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.placement.triangles.len()
    }

    pub(super) fn is_small(&self) -> bool {
        self.triangle_count() <= SMALL_MODEL
    }

    /// The submesh that a triangle belongs to.
    pub(super) fn submesh_of(&self, triangle: u32) -> &Submesh {
        &self.submeshes[self.submeshes.partition_point(|own| own.triangles.end <= triangle)]
    }
}
