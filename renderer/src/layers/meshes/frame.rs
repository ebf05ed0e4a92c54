//! The last prepared frame, as all its views share it: where each instance was, and how it was drawn.
//! Edits do not reach it until the next is prepared, so picks can read it.

use std::collections::BTreeMap;

use becalm_instancing::{Handle, Instance, Rank};
use becalm_picking::{Bounds, BoundsIndex, DepthDirection};
use glam::Mat4;

use super::handedness::is_left_handed;
use super::mesh::Sorting;
use super::order::{Viewpoint, order};
use super::pipelines::{ListEntry, MIRRORED};
use super::style::{Phase, Style, grow, shrink};
use super::{banks::bank_of, population::Population};

#[derive(Debug, Default)]
pub(super) struct Frame {
    pub(super) direction: DepthDirection,
    pub(super) styles: Vec<Style>,
    /// The bounds of the instances that are drawn, whether or not they are in view.
    pub(super) bounds: BoundsIndex,
    /// The matrices as drawn, but only of instances whose model is large or has sorted primitives. Copies for
    /// all would double the layer's memory.
    matrices: BTreeMap<u32, Mat4>,
    /// For each phase, how many instances have something to draw in it, in view or not.
    pub(super) in_phase: [usize; 2],
}

/// How an edited slot has changed since the last frame.
pub(super) struct Revision {
    pub(super) slot: u32,
    /// Whether its entry in a draw list, or the draw call that it belongs to, may have changed.
    pub(super) is_restamped: bool,
    /// For each phase, whether its order in a list may have changed.
    pub(super) is_reordered: [bool; 2],
    bounds: Option<Bounds>,
}

impl Frame {
    pub(super) fn new(direction: DepthDirection) -> Self {
        Self { direction, ..Self::default() }
    }

    /// Applies the edits of the touched slots, and clears their marks. Call it before the upload, after which
    /// the store no longer tells which instances are new.
    pub(super) fn advance(&mut self, population: &mut Population) -> Vec<Revision> {
        grow(&mut self.styles, population.instances.capacity());
        let revise = |slot| self.revise(population, slot);
        let revisions: Vec<_> = population.touched.iter().map(revise).collect();
        if !revisions.is_empty() {
            self.bounds.update(revisions.iter().map(|own| (own.slot, own.bounds)));
        }
        population.touched.clear();
        revisions
    }

    /// Frees the memory for the slots from `capacity` on, which must all be vacant.
    pub(super) fn shrink_to(&mut self, capacity: u32) {
        shrink(&mut self.styles, capacity);
        let old = std::mem::take(&mut self.bounds);
        self.bounds.update((0..capacity).map(|slot| (slot, old.get(slot))));
    }

    /// Gives a slot its new style. Its bounds are left for the caller to put in the index.
    fn revise(&mut self, population: &Population, slot: u32) -> Revision {
        self.matrices.remove(&slot);
        let (new, bounds) = self.read(population, slot).unzip();
        let new = new.unwrap_or_default();
        let old = std::mem::replace(&mut self.styles[slot as usize], new);
        for phase in Phase::BOTH {
            self.in_phase[phase as usize] += usize::from(new.has(phase.flag()));
            self.in_phase[phase as usize] -= usize::from(old.has(phase.flag()));
        }

        let is_reordered = Phase::BOTH.map(|phase| {
            let has_moved = || phase == Phase::Translucent && self.bounds.get(slot) != bounds;
            // Leaving a phase counts as a change of order: a view may skip many frames, and the slot may be
            // back in the phase by then, at another place.
            old.has(phase.flag())
                && (!new.has(phase.flag()) || old.model != new.model || has_moved())
        });
        let is_restamped = old != new || population.drawn_at(slot).is_none();
        Revision { slot, is_restamped, is_reordered, bounds }
    }

    /// How the instance in a slot is to be drawn, if it is.
    fn read(&mut self, population: &Population, slot: u32) -> Option<(Style, Bounds)> {
        let instances = &population.instances;
        let index = slot as usize;
        let model = population.membership.model(instances.handle_at(slot)?);
        let mesh = population.models.mesh(model);
        let mut flags = match instances.column(Instance::OPACITY)[index] {
            opacity if opacity >= 1.0 => mesh.phases,
            opacity if opacity > 0.0 => Phase::Translucent.flag() | Style::FADED,
            // NaN comes here too.
            _ => return None,
        };
        let matrix = instances.column(Instance::MATRIX)[index];
        let bounds = Bounds::of_box(mesh.bounds, matrix)?;
        if !mesh.facing.keeps_area(&matrix) {
            return None;
        }
        if is_left_handed([0, 1, 2].map(|axis| matrix.col(axis).truncate())) {
            flags |= Style::MIRRORED;
        }
        // A pick needs these matrices as they were drawn, even after the host has set others.
        if !mesh.is_small() || mesh.sorting != Sorting::Never {
            self.matrices.insert(slot, matrix);
        }
        let bank = instances.column(Instance::TEXTURE)[index].index().map_or(0, bank_of);
        Some((Style { model, bank, flags }, bounds))
    }

    /// The matrix with which a slot was drawn. That of a small, unsorted instance is known only until
    /// the instance is touched.
    pub(super) fn matrix(&self, population: &Population, slot: u32) -> Option<Mat4> {
        if population.touched.contains(slot) {
            return self.matrices.get(&slot).copied();
        }
        Some(population.instances.column(Instance::MATRIX)[slot as usize])
    }

    /// What the shader reads for a slot. An instance that was removed since the frame gets a generation that
    /// no instance has, so it still hides what is behind it, but cannot be picked.
    pub(super) fn entry(&self, population: &Population, slot: u32) -> ListEntry {
        let mirrored = self.styles[slot as usize].has(Style::MIRRORED);
        let generation = population.drawn_at(slot).map_or(0, Handle::generation);
        ListEntry { slot: slot | if mirrored { MIRRORED } else { 0 }, generation }
    }

    /// Ranks slots as seen from `viewpoint`.
    pub(super) fn rank(&self, phase: Phase, viewpoint: Viewpoint) -> impl Fn(u32) -> Rank {
        move |slot| {
            let style = self.styles[slot as usize];
            // An opaque rank needs no bounds, and reading them is a cache miss.
            let bounds = if phase == Phase::Opaque { None } else { self.bounds.get(slot) };
            Rank { order: order(phase, style, bounds, &viewpoint), group: bytemuck::cast(style) }
        }
    }
}
