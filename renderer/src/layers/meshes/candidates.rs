//! Finds the instances and triangles that can show at some pixels, so that a pick draws only those.
//!
//! The index of bounds gives the instances near the pixels. One that falls between the pixels' centres is
//! dropped, and the others are searched for triangles in the *beam*, which is the rays through those centres.
//! A triangle without holes that certainly covers all the pixels is a *cover*, and hides what lies beyond it:
//!
//! - An opaque cover hides everything beyond it. So opaque instances are searched from front to back, and a
//!   ray through a crowd of detailed models stops at the first that it hits.
//! - A translucent cover hides only what is drawn before it, since a pick names the last surface that is
//!   drawn. So translucent instances are searched from last to first. What is drawn before the cover but lies
//!   nearer is still a candidate, since another part's opaque surface may stand between the two, and hide
//!   only the cover.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use becalm_picking::{Beam, Expect, SeenTriangle};

use super::mesh::{Mesh, Sorting};
use super::painter::Painter;
use super::style::{Phase, Style};

/// A further draw call takes as long as this many triangles.
pub(super) const DRAW_COST: usize = 200;
/// If this many instances and triangles may each cover a pixel, one is likely to.
const LIKELY_CHANCES: usize = 32;

/// The triangles and boxes that the searches of one phase of a pick may still look at.
pub(super) struct Budget {
    in_large_models: usize,
    /// Searching a small model saves little unless it finds a cover, which comes early or not at all.
    in_small_models: usize,
}

impl Budget {
    /// A few milliseconds' worth for large models, and a fraction of a millisecond's for small ones.
    pub(super) fn full() -> Self {
        Self { in_large_models: 50_000, in_small_models: 4_000 }
    }

    fn for_mesh(&mut self, mesh: &Mesh) -> &mut usize {
        if mesh.is_small() { &mut self.in_small_models } else { &mut self.in_large_models }
    }
}

#[derive(Debug, Default)]
pub(super) struct Candidates {
    instances: Vec<Candidate>,
    /// For the slots of which only some triangles need drawing, those triangles by ascending number.
    narrowed: BTreeMap<u32, Vec<SeenTriangle>>,
    /// Whether a triangle certainly covers the pixels.
    covered: bool,
}

#[derive(Debug)]
struct Candidate {
    slot: u32,
    /// How many of its triangles may cover a pixel, or 1 if it was not searched.
    chances: usize,
}

impl Candidate {
    fn unsearched(slot: u32) -> Self {
        Self { slot, chances: 1 }
    }
}

impl Candidates {
    pub(super) fn whole(slots: Vec<u32>) -> Self {
        let instances = slots.into_iter().map(Candidate::unsearched).collect();
        Self { instances, ..Self::default() }
    }

    /// Of `slots`, what can show in `beam` if `painter` draws them.
    pub(super) fn sift(painter: &Painter, beam: &Beam, slots: &[u32], budget: &mut Budget) -> Self {
        let mut found = Self::default();
        let mut hidden_beyond = f32::INFINITY;
        for Reached { slot, nearest } in reached_in_turn(painter, beam, slots) {
            if nearest > hidden_beyond {
                continue;
            }
            let Some(mut seen) = triangles_in(painter, beam, slot, budget) else {
                found.instances.push(Candidate::unsearched(slot));
                continue;
            };
            hidden_beyond = hidden_beyond.min(nearest_cover(painter, slot, &seen, Phase::Opaque));
            seen.retain(|triangle| triangle.nearest <= hidden_beyond);
            // A translucent cover counts only from the next instance on, since this instance's other
            // triangles may be drawn after it.
            if painter.phase == Phase::Translucent {
                let cover = nearest_cover(painter, slot, &seen, Phase::Translucent);
                hidden_beyond = hidden_beyond.min(cover);
            }
            found.keep(slot, painter.layer.drawn_mesh(slot), seen);
        }
        found.covered = hidden_beyond.is_finite();
        found
    }

    fn keep(&mut self, slot: u32, mesh: &Mesh, mut seen: Vec<SeenTriangle>) {
        if seen.is_empty() {
            return;
        }
        self.instances.push(Candidate { slot, chances: seen.len() });
        // Drawing only some triangles of an instance takes a draw call of its own, so it must save more
        // triangles than that call costs. An instance with sorted primitives always gains, since drawing it
        // whole takes a call for each of them.
        if seen.len() + DRAW_COST < mesh.triangle_count() || mesh.sorting != Sorting::Never {
            // They must be drawn in the model's order, which decides ties as it does in the picture.
            seen.sort_unstable_by_key(|triangle| triangle.number);
            self.narrowed.insert(slot, seen);
        }
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = u32> {
        self.instances.iter().map(|own| own.slot)
    }

    /// Whether every instance is to be drawn with all its triangles.
    pub(super) fn is_whole(&self) -> bool {
        self.narrowed.is_empty()
    }

    /// Which of these triangles of a slot need drawing, or `None` if all do.
    pub(super) fn narrowed(&self, slot: u32, among: &Range<u32>) -> Option<&[SeenTriangle]> {
        let seen = self.narrowed.get(&slot)?;
        let start = seen.partition_point(|triangle| triangle.number < among.start);
        let end = seen.partition_point(|triangle| triangle.number < among.end);
        Some(&seen[start..end])
    }

    /// How likely it is that a pixel is covered by one of the slots for which `count` is true.
    pub(super) fn expectation(&self, count: impl Fn(u32) -> bool) -> Expect {
        let counted = self.instances.iter().filter(|own| count(own.slot));
        match counted.map(|own| own.chances).sum() {
            1.. if self.covered => Expect::Certain,
            LIKELY_CHANCES.. => Expect::Likely,
            _ => Expect::Nothing,
        }
    }
}

/// An instance whose bounds hold a pixel of a beam.
struct Reached {
    slot: u32,
    /// The least signed depth of those bounds.
    nearest: f32,
}

/// The instances that `beam` reaches, ordered so that each comes before those that it could hide.
fn reached_in_turn(painter: &Painter, beam: &Beam, slots: &[u32]) -> Vec<Reached> {
    let frame = &painter.layer.frame;
    let reach = |&slot: &u32| {
        let nearest = beam.nearest(&frame.bounds.get(slot)?)?;
        Some(Reached { slot, nearest })
    };
    let mut reached: Vec<_> = slots.iter().filter_map(reach).collect();
    match painter.phase {
        Phase::Opaque => reached.sort_unstable_by(|a, b| a.nearest.total_cmp(&b.nearest)),
        Phase::Translucent => {
            let rank = frame.rank(Phase::Translucent, painter.viewpoint);
            reached.sort_by_cached_key(|own| Reverse((rank(own.slot).order, own.slot)));
        }
    }
    reached
}

/// The triangles of an instance that may cover a pixel of `beam`, or `None` if that is not known.
fn triangles_in(
    painter: &Painter,
    beam: &Beam,
    slot: u32,
    budget: &mut Budget,
) -> Option<Vec<SeenTriangle>> {
    let layer = painter.layer;
    let mesh = layer.drawn_mesh(slot);
    let matrix = layer.frame.matrix(&layer.population, slot)?;
    mesh.index.search(beam, matrix, budget.for_mesh(mesh))
}

/// The depth of the nearest cover among those triangles of an instance that `phase` draws. It is
/// infinite if there is none.
fn nearest_cover(painter: &Painter, slot: u32, seen: &[SeenTriangle], phase: Phase) -> f32 {
    let style = painter.layer.frame.styles[slot as usize];
    let mesh = painter.layer.drawn_mesh(slot);
    // A mirrored instance or camera shows front faces as clockwise.
    let front_is_counter_clockwise = style.has(Style::MIRRORED) == painter.camera.is_mirrored();
    let is_cover = |triangle: &&SeenTriangle| {
        let submesh = mesh.submesh_of(triangle.number);
        let faces_eye = triangle.counter_clockwise == front_is_counter_clockwise;
        submesh.phase(style) == phase
            && submesh.is_solid(style)
            && (faces_eye || submesh.double_sided)
    };
    let covering = seen.iter().filter(|triangle| triangle.covers_at.is_finite());
    covering.filter(is_cover).map(|triangle| triangle.covers_at).fold(f32::INFINITY, f32::min)
}
