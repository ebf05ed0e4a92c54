//! Cuts a frame down to what can show at some pixels.
//!
//! The index of bounds gives the instances near the pixels, which are taken from front to back. One
//! that falls between the pixels' centres is dropped, and a large model is searched for its triangles
//! there. An opaque triangle that certainly covers all the pixels hides whatever starts beyond it,
//! which ends the search. So a ray through a crowd of detailed models stops at the first that it hits.

use std::collections::BTreeMap;

use becalm_picking::{Beam, SeenTriangle, TriangleIndex};

use super::painter::Painter;
use super::style::Style;
use crate::AlphaMode;

/// Drawing an instance by itself takes as long as this many triangles.
const DRAW_COST: usize = 64;
/// If this many instances and triangles may each cover a pixel, one is expected to.
const SURE_CHANCES: usize = 32;
/// The triangles and boxes that one search may look at, in a few milliseconds.
pub(super) const SEARCH_BUDGET: usize = 50_000;

#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub(super) slots: Vec<u32>,
    /// For the slots of which only some triangles need drawing, those triangles by ascending number.
    pub(super) triangles: BTreeMap<u32, Vec<SeenTriangle>>,
    /// Whether a triangle certainly covers the pixels.
    covered: bool,
}

impl Candidates {
    pub(super) fn whole(slots: Vec<u32>) -> Self {
        Self { slots, ..Self::default() }
    }

    /// Of `slots`, what can show in `beam`.
    pub(super) fn sift(by: &Painter, beam: &Beam, slots: Vec<u32>, budget: &mut usize) -> Self {
        let (frame, camera) = (&by.layer.frame, by.camera);
        let with_depth = |&slot: &u32| Some((beam.nearest(&frame.bounds.get(slot)?)?, slot));
        let mut by_depth: Vec<_> = slots.iter().filter_map(with_depth).collect();
        by_depth.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let (mut found, mut hidden_beyond) = (Self::default(), f32::INFINITY);
        for (nearest, slot) in by_depth {
            if nearest > hidden_beyond {
                break;
            }
            let style = frame.styles[slot as usize];
            let mesh = by.layer.drawn_mesh(slot);
            let search = |index: &TriangleIndex| index.search(beam, frame.matrices[&slot], budget);
            let Some(mut seen) = mesh.triangles.as_deref().and_then(search) else {
                found.slots.push(slot);
                continue;
            };
            for triangle in seen.iter().filter(|triangle| triangle.covers_at.is_finite()) {
                let submesh = mesh.submesh_of(triangle.number);
                let solid = submesh.alpha_mode == AlphaMode::Opaque && !style.has(Style::FADED);
                // A mirrored instance or camera shows front faces as clockwise.
                let turned = style.has(Style::MIRRORED) != (camera.mirrored != 0);
                if solid && (triangle.counter_clockwise != turned || submesh.double_sided) {
                    hidden_beyond = hidden_beyond.min(triangle.covers_at);
                }
            }
            seen.retain(|triangle| triangle.nearest <= hidden_beyond);
            if !seen.is_empty() {
                found.slots.push(slot);
                if seen.len() + DRAW_COST < mesh.triangle_count {
                    seen.sort_unstable_by_key(|triangle| triangle.number);
                    found.triangles.insert(slot, seen);
                }
            }
        }
        found.covered = hidden_beyond.is_finite();
        found
    }

    /// Whether one of the slots that `count` is expected to cover a pixel.
    pub(super) fn promises_hit(&self, count: impl Fn(u32) -> bool) -> bool {
        let counted = self.slots.iter().filter(|&&slot| count(slot));
        let chances: usize = counted.map(|slot| self.triangles.get(slot).map_or(1, Vec::len)).sum();
        chances >= if self.covered { 1 } else { SURE_CHANCES }
    }
}
