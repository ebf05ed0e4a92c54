//! The last prepared frame: where each instance was, how it was drawn, and in what order. Edits
//! do not reach it until the next is prepared, so picks can read it.
//!
//! Each draw list holds exactly the slots whose style is listed in its phase. An edit, or a crossing
//! of the view's edge, revises one slot: that leaves a list under its old rank and enters under its
//! new one. When a large share is revised, or a new camera reorders the translucent instances,
//! assigning the list anew is cheaper.

use std::collections::BTreeMap;

use becalm_instancing::{DrawList, Handle, Instance, Rank};
use becalm_picking::{Bounds, BoundsIndex, DepthDirection, Frustum};
use glam::{DMat3, Mat4, Vec3};

use super::mesh::{SORTING_BUDGET, Sorting};
use super::order::{Viewpoint, order};
use super::pipelines::{ListEntry, MIRRORED};
use super::style::{Phase, Style, grow};
use super::{counters::MeshCounters, models::Models};
use super::{population::Population, textures::bank_of};

/// Revising a slot in a list costs about as much as assigning this many.
const REVISION_COST: usize = 16;
/// Assigning a list also reads the slots that are not in it, which is taken to cost this many more.
const ASSIGNMENT_OVERHEAD: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Frame {
    pub(super) direction: DepthDirection,
    pub(super) clip_from_world: Mat4,
    pub(super) styles: Vec<Style>,
    /// Of the instances that some camera could see.
    pub(super) bounds: BoundsIndex,
    /// Of the instances that are large or sorted. Copies for all would double the layer's memory.
    matrices: BTreeMap<u32, Mat4>,
    pub(super) lists: [DrawList; 2],
    /// How many instances each phase draws some of, in view or not.
    pub(super) in_phase: [usize; 2],
    in_view: usize,
    /// What the instances in view would take of [`SORTING_BUDGET`].
    sorting_draws: usize,
}

/// What a slot is to become.
struct Revision {
    slot: u32,
    old: Style,
    new: Style,
    bounds: Option<Bounds>,
    /// Whether another instance has taken the slot.
    replaced: bool,
}

impl Revision {
    /// Whether its entry or its group in a list may have changed.
    fn is_restamped(&self) -> bool {
        self.old != self.new || self.replaced
    }

    /// An opaque instance that only moves keeps its rank and its entry.
    fn concerns(&self, phase: Phase) -> bool {
        let listed = self.old.is_listed(phase) || self.new.is_listed(phase);
        listed && (phase == Phase::Translucent || self.is_restamped())
    }
}

/// How a list takes in a frame's revisions.
#[derive(Clone, Copy, PartialEq)]
enum Update {
    SlotBySlot,
    Anew,
}

impl Frame {
    pub(super) fn new(direction: DepthDirection) -> Self {
        Self { direction, ..Self::default() }
    }

    /// Takes in the camera, and the touched slots, which are then touched no more. The models that the
    /// last frame drew must not have been freed yet.
    pub(super) fn advance(&mut self, population: &mut Population, camera: Mat4) -> MeshCounters {
        let instances = &population.instances;
        let mut counters = MeshCounters::default();
        let camera_moved = self.clip_from_world != camera;
        if camera_moved || !population.touched.is_empty() {
            grow(&mut self.styles, instances.capacity());
            let frustum = Frustum::whole(camera);
            let read = |slot| self.revise_slot(population, &frustum, slot);
            let mut revisions: Vec<_> = population.touched.iter().map(read).collect();
            counters.instances_tested = revisions.len() as u64;
            if camera_moved {
                counters.instances_tested = instances.len() as u64;
                self.add_crossings(population, &frustum, &mut revisions);
            }
            counters.instances_sorted = self.revise(&revisions, population, camera) as u64;
        }
        counters.instances_drawn = self.in_view as u64;
        counters.instances_culled = (instances.len() - self.in_view) as u64;
        population.touched.clear();
        population.replaced.clear();
        counters
    }

    /// Takes note of a slot that was touched, and gives its revision.
    fn revise_slot(&mut self, population: &Population, frustum: &Frustum, slot: u32) -> Revision {
        let instances = &population.instances;
        let index = slot as usize;
        let undrawn = Revision {
            slot,
            old: self.styles[index],
            new: Style::default(),
            bounds: None,
            replaced: population.replaced.contains(slot),
        };
        self.matrices.remove(&slot);
        let Some(handle) = instances.handle_at(slot) else { return undrawn };
        let model = population.membership.model(handle);
        let mesh = population.models.mesh(model);
        let mut flags = match instances.column(Instance::OPACITY)[index] {
            opacity if opacity >= 1.0 => mesh.phases,
            opacity if opacity > 0.0 => Phase::Translucent.flag() | Style::FADED,
            // NaN comes here too.
            _ => return undrawn,
        };
        let matrix = instances.column(Instance::MATRIX)[index];
        let Some(bounds) = Bounds::of_box(mesh.bounds, matrix) else { return undrawn };
        if !mesh.facing.keeps_area(&matrix) {
            return undrawn;
        }
        if is_left_handed([0, 1, 2].map(|axis| matrix.col(axis).truncate())) {
            flags |= Style::MIRRORED;
        }
        if frustum.reaches(&bounds) {
            flags |= Style::IN_VIEW;
        }
        // A pick needs these matrices as they were drawn, even after the host has set others.
        if !mesh.is_small() || mesh.sorting != Sorting::Never {
            self.matrices.insert(slot, matrix);
        }
        let bank = instances.column(Instance::TEXTURE)[index].index().map_or(0, bank_of);
        Revision { new: Style { model, bank, flags }, bounds: Some(bounds), ..undrawn }
    }

    /// Adds the revisions of the untouched slots that a new camera brings into view or out of it.
    fn add_crossings(&self, population: &Population, frustum: &Frustum, to: &mut Vec<Revision>) {
        for (slot, &old) in (0..population.instances.slot_count()).zip(&self.styles) {
            let bounds = self.bounds.get(slot);
            let in_view = bounds.is_some_and(|bounds| frustum.reaches(&bounds));
            // A touched slot has its revision already, made for the new camera.
            if in_view != old.has(Style::IN_VIEW) && !population.touched.contains(slot) {
                let new = Style { flags: old.flags ^ Style::IN_VIEW, ..old };
                to.push(Revision { slot, old, new, bounds, replaced: false });
            }
        }
    }

    /// Gives the number of translucent instances that were put in order.
    fn revise(&mut self, revisions: &[Revision], population: &Population, camera: Mat4) -> usize {
        let updates = Phase::BOTH.map(|phase| self.cheaper_update(phase, revisions, camera));
        // The lists read their ranks from the rest of the frame, so they are held apart meanwhile.
        let mut lists = std::mem::take(&mut self.lists);
        for phase in Phase::BOTH {
            if updates[phase as usize] == Update::SlotBySlot {
                self.unlist(phase, &mut lists[phase as usize], revisions);
            }
        }

        // From here on, the frame gives the new ranks.
        self.clip_from_world = camera;
        self.bounds.update(revisions.iter().map(|own| (own.slot, own.bounds)));
        for revision in revisions {
            self.restyle(revision, &population.models);
        }

        let slot_count = population.instances.slot_count();
        let ordered = Phase::BOTH.map(|phase| {
            let list = &mut lists[phase as usize];
            match updates[phase as usize] {
                Update::SlotBySlot => self.relist(phase, list, revisions),
                Update::Anew => self.assign(phase, list, revisions, slot_count),
            }
        });
        self.lists = lists;
        debug_assert!(
            self.lists.iter().all(|list| list.len() <= self.in_view),
            "a slot that left a list under another rank than it had would still be drawn"
        );
        ordered[Phase::Translucent as usize]
    }

    fn cheaper_update(&self, phase: Phase, revisions: &[Revision], camera: Mat4) -> Update {
        // Every translucent rank depends on the camera.
        if phase == Phase::Translucent && self.clip_from_world != camera {
            return Update::Anew;
        }
        let revising = revisions.iter().filter(|own| own.concerns(phase)).count() * REVISION_COST;
        let assigning = self.lists[phase as usize].len() + ASSIGNMENT_OVERHEAD;
        if revising > assigning { Update::Anew } else { Update::SlotBySlot }
    }

    /// Removes the slots that leave a list or move in it, while the frame still gives their old ranks.
    fn unlist(&self, phase: Phase, list: &mut DrawList, revisions: &[Revision]) {
        let viewpoint = self.viewpoint();
        let rank = self.rank(phase, viewpoint);
        for own in revisions.iter().filter(|own| own.concerns(phase) && own.old.is_listed(phase)) {
            let new_order = order(phase, own.new, own.bounds, &viewpoint);
            if !own.new.is_listed(phase) || new_order != rank(own.slot).order {
                list.remove(own.slot);
            }
        }
    }

    /// Inserts the revised slots under their new ranks, and gives their number. Inserting one that is
    /// listed already marks its entry for upload.
    fn relist(&self, phase: Phase, list: &mut DrawList, revisions: &[Revision]) -> usize {
        let rank = self.rank(phase, self.viewpoint());
        let mut inserted = 0;
        for own in revisions.iter().filter(|own| own.concerns(phase) && own.new.is_listed(phase)) {
            list.insert(own.slot, &rank);
            inserted += 1;
        }
        inserted
    }

    /// Fills a list anew, and gives its length.
    fn assign(
        &self,
        phase: Phase,
        list: &mut DrawList,
        revisions: &[Revision],
        slot_count: u32,
    ) -> usize {
        let rank = self.rank(phase, self.viewpoint());
        let is_listed = |&slot: &u32| self.styles[slot as usize].is_listed(phase);
        list.assign((0..slot_count).filter(is_listed), &rank);
        // The list cannot know that an entry changed while its slot stayed put. Inserting it again says so.
        for own in revisions {
            if own.is_restamped() && own.old.is_listed(phase) && own.new.is_listed(phase) {
                list.insert(own.slot, &rank);
            }
        }
        list.len()
    }

    /// Gives a slot its new style, and keeps the counts.
    fn restyle(&mut self, revision: &Revision, models: &Models) {
        let Revision { slot, old, new, .. } = *revision;
        debug_assert_eq!(self.styles[slot as usize], old, "a slot is revised once a frame");
        self.styles[slot as usize] = new;
        self.in_view += usize::from(new.has(Style::IN_VIEW));
        self.in_view -= usize::from(old.has(Style::IN_VIEW));
        for phase in Phase::BOTH {
            self.in_phase[phase as usize] += usize::from(new.has(phase.flag()));
            self.in_phase[phase as usize] -= usize::from(old.has(phase.flag()));
        }
        self.sorting_draws += sorting_draws(new, models);
        self.sorting_draws -= sorting_draws(old, models);
    }

    pub(super) fn is_within_sorting_budget(&self) -> bool {
        self.sorting_draws <= SORTING_BUDGET
    }

    /// The matrix with which a slot was drawn. That of a small, unsorted instance is known only until
    /// the instance is touched.
    pub(super) fn matrix(&self, population: &Population, slot: u32) -> Option<Mat4> {
        if population.touched.contains(slot) {
            return self.matrices.get(&slot).copied();
        }
        Some(population.instances.column(Instance::MATRIX)[slot as usize])
    }

    /// What the shader reads for a slot. One that was removed since gets a generation that no
    /// instance has, so it still hides what is behind it and is no hit.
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

    fn viewpoint(&self) -> Viewpoint {
        Viewpoint::new(&self.clip_from_world, self.direction)
    }

    /// The direction in which its camera looks, of any length.
    fn forward(&self) -> Vec3 {
        let z = self.clip_from_world.row(2).truncate();
        let w = self.clip_from_world.row(3).truncate();
        // Clip w grows along the view, except under an orthographic camera, where z must serve. z cannot
        // serve always, since a reversed camera with no far plane keeps it constant.
        if w == Vec3::ZERO { z * self.direction.sign() } else { w }
    }

    /// Whether its camera is left-handed or looks into a mirror.
    pub(super) fn is_mirrored(&self) -> bool {
        let right = self.clip_from_world.row(0).truncate();
        let up = self.clip_from_world.row(1).truncate();
        is_left_handed([right, up, -self.forward()])
    }
}

/// What an instance of this style takes of [`SORTING_BUDGET`].
fn sorting_draws(style: Style, models: &Models) -> usize {
    if !style.is_listed(Phase::Translucent) {
        return 0;
    }
    match models.mesh(style.model).sorting {
        Sorting::WithinBudget { draws } => draws,
        Sorting::Never | Sorting::Always => 0,
    }
}

/// In `f64`, no product of three `f32` overflows or vanishes.
fn is_left_handed(axes: [Vec3; 3]) -> bool {
    let [x, y, z] = axes.map(Vec3::as_dvec3);
    DMat3::from_cols(x, y, z).determinant() < 0.0
}
