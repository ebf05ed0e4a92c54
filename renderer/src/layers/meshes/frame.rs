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

use super::pipelines::{ListEntry, MIRRORED};
use super::style::{Phase, Style, grow};
use super::{counters::MeshCounters, population::Population, textures::bank_of};

/// Revising a slot in a list costs about as much as assigning this many.
const REVISION_COST: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Frame {
    pub(super) direction: DepthDirection,
    pub(super) clip_from_world: Mat4,
    pub(super) styles: Vec<Style>,
    /// Of the instances that some camera could see.
    pub(super) bounds: BoundsIndex,
    /// Of the instances whose triangles are searched or whose submeshes are sorted.
    pub(super) matrices: BTreeMap<u32, Mat4>,
    pub(super) lists: [DrawList; 2],
    /// How many instances each phase draws some of, in view or not.
    pub(super) in_phase: [usize; 2],
    pub(super) in_view: usize,
}

/// What a slot is to become.
struct Revision {
    slot: u32,
    old: Style,
    new: Style,
    bounds: Option<Bounds>,
}

impl Frame {
    /// Takes in the camera, and the touched slots, which are then touched no more.
    pub(super) fn advance(&mut self, population: &mut Population, camera: Mat4) -> MeshCounters {
        let (instances, mut counters) = (&population.instances, MeshCounters::default());
        let camera_moved = self.clip_from_world != camera;
        if camera_moved || !population.touched.is_empty() {
            grow(&mut self.styles, instances.capacity());
            let frustum = Frustum::whole(camera);
            let read = |slot| self.read(population, &frustum, slot);
            let mut revisions: Vec<_> = population.touched.iter().map(read).collect();
            counters.instances_tested = revisions.len() as u64;
            if camera_moved {
                counters.instances_tested = instances.len() as u64;
                for (slot, &old) in (0..instances.slot_count()).zip(&self.styles) {
                    let bounds = self.bounds.get(slot);
                    let in_view = bounds.is_some_and(|bounds| frustum.reaches(&bounds));
                    if in_view != old.has(Style::IN_VIEW) && !population.touched.contains(slot) {
                        let new = Style { flags: old.flags ^ Style::IN_VIEW, ..old };
                        revisions.push(Revision { slot, old, new, bounds });
                    }
                }
            }
            counters.instances_sorted = self.revise(&revisions, population, camera) as u64;
        }
        counters.instances_drawn = self.in_view as u64;
        counters.instances_culled = (instances.len() - self.in_view) as u64;
        population.touched.clear();
        population.replaced.clear();
        counters
    }

    fn read(&mut self, population: &Population, frustum: &Frustum, slot: u32) -> Revision {
        let (instances, index) = (&population.instances, slot as usize);
        let unseen =
            Revision { slot, old: self.styles[index], new: Style::default(), bounds: None };
        self.matrices.remove(&slot);
        let Some(handle) = instances.handle_at(slot) else { return unseen };
        let (model, matrix) = (population.model(handle), instances.column(Instance::MATRIX)[index]);
        let mesh = population.models.mesh(model);
        let mut flags = match instances.column(Instance::OPACITY)[index] {
            opacity if opacity >= 1.0 => mesh.phases,
            opacity if opacity > 0.0 => Phase::Translucent.flag() | Style::FADED,
            _ => return unseen,
        };
        let Some(bounds) = Bounds::of_box(mesh.bounds, matrix) else { return unseen };
        if is_left_handed([0, 1, 2].map(|axis| matrix.col(axis).truncate())) {
            flags |= Style::MIRRORED;
        }
        if frustum.reaches(&bounds) {
            flags |= Style::IN_VIEW;
        }
        if mesh.is_sorted || mesh.triangles.is_some() {
            self.matrices.insert(slot, matrix);
        }
        let bank = instances.column(Instance::TEXTURE)[index].index().map_or(0, bank_of);
        Revision { new: Style { model, bank, flags }, bounds: Some(bounds), ..unseen }
    }

    /// Gives the number of translucent instances that were put in order.
    fn revise(&mut self, revisions: &[Revision], population: &Population, camera: Mat4) -> usize {
        let mut lists = std::mem::take(&mut self.lists);
        // An opaque instance that only moves keeps its rank and its entry.
        let restamped =
            |own: &Revision| own.old != own.new || population.replaced.contains(own.slot);
        let concerning = |phase| {
            revisions.iter().filter(move |own| {
                let listed = own.old.is_listed(phase) || own.new.is_listed(phase);
                listed && (phase == Phase::Translucent || restamped(own))
            })
        };
        let anew = Phase::BOTH.map(|phase| {
            (phase == Phase::Translucent && self.clip_from_world != camera)
                || concerning(phase).count() * REVISION_COST > lists[phase as usize].len() + 1000
        });

        let old_forward = self.forward(&self.clip_from_world);
        for phase in Phase::BOTH.into_iter().filter(|&phase| !anew[phase as usize]) {
            let rank = self.rank(phase, old_forward);
            for own in concerning(phase).filter(|own| own.old.is_listed(phase)) {
                let new_order = order(phase, own.new, own.bounds, old_forward);
                if !own.new.is_listed(phase) || new_order != rank(own.slot).order {
                    lists[phase as usize].remove(own.slot, &rank);
                }
            }
        }

        self.clip_from_world = camera;
        self.bounds.update(revisions.iter().map(|own| (own.slot, own.bounds)));
        for &Revision { slot, old, new, .. } in revisions {
            self.styles[slot as usize] = new;
            let recount = |count: &mut usize, flag| {
                *count = *count + usize::from(new.has(flag)) - usize::from(old.has(flag));
            };
            recount(&mut self.in_view, Style::IN_VIEW);
            for phase in Phase::BOTH {
                recount(&mut self.in_phase[phase as usize], phase.flag());
            }
        }

        let mut ordered = [0; 2];
        for ((phase, list), anew) in Phase::BOTH.into_iter().zip(&mut lists).zip(anew) {
            let rank = self.rank(phase, self.forward(&camera));
            if anew {
                let listed = |&slot: &u32| self.styles[slot as usize].is_listed(phase);
                list.assign((0..population.instances.slot_count()).filter(listed), &rank);
                ordered[phase as usize] = list.len();
            }
            for own in concerning(phase).filter(|own| own.new.is_listed(phase)) {
                // An assigned list cannot know that an entry changed while its slot stayed put.
                if !anew || (own.old.is_listed(phase) && restamped(own)) {
                    list.insert(own.slot, &rank);
                    ordered[phase as usize] += usize::from(!anew);
                }
            }
        }
        self.lists = lists;
        ordered[Phase::Translucent as usize]
    }

    /// What the shader reads for a slot. One that was removed since gets a generation that no
    /// instance has, so it still hides what is behind it and is no hit.
    pub(super) fn entry(&self, population: &Population, slot: u32) -> ListEntry {
        let mirrored = self.styles[slot as usize].has(Style::MIRRORED);
        let generation = population.drawn_at(slot).map_or(0, Handle::generation);
        ListEntry { slot: slot | if mirrored { MIRRORED } else { 0 }, generation }
    }

    /// Ranks slots for a camera that looks along `forward`.
    pub(super) fn rank(&self, phase: Phase, forward: Vec3) -> impl Fn(u32) -> Rank {
        move |slot| {
            let style = self.styles[slot as usize];
            let bounds = if phase == Phase::Opaque { None } else { self.bounds.get(slot) };
            Rank { order: order(phase, style, bounds, forward), group: bytemuck::cast(style) }
        }
    }

    /// The direction in which a camera looks, of any length.
    pub(super) fn forward(&self, clip_from_world: &Mat4) -> Vec3 {
        let [z, w] = [2, 3].map(|row| clip_from_world.row(row).truncate());
        // An orthographic camera's w is constant, as is the z of a reversed one with no far plane.
        if w == Vec3::ZERO { z * self.direction.sign() } else { w }
    }

    /// Whether its camera is left-handed or looks into a mirror.
    pub(super) fn is_mirrored(&self) -> bool {
        let [right, up] = [0, 1].map(|row| self.clip_from_world.row(row).truncate());
        is_left_handed([right, up, -self.forward(&self.clip_from_world)])
    }
}

/// Opaque instances go by model. Translucent ones go from back to front, and then by model.
fn order(phase: Phase, style: Style, bounds: Option<Bounds>, forward: Vec3) -> u64 {
    let sorted_by = bounds.filter(|_| phase == Phase::Translucent);
    let distance = sorted_by.map_or(0, |bounds| farthest_first(forward.dot(bounds.center())));
    u64::from(distance) << u16::BITS | u64::from(style.model)
}

/// An integer that falls as `distance` grows.
pub(super) fn farthest_first(distance: f32) -> u32 {
    // Adding zero makes -0 equal to 0. A float's other bits grow with its magnitude.
    let bits = (distance + 0.0).to_bits();
    if distance < 0.0 { bits } else { bits ^ (u32::MAX >> 1) }
}

/// In `f64`, no product of three `f32` overflows or vanishes.
fn is_left_handed(axes: [Vec3; 3]) -> bool {
    let [x, y, z] = axes.map(Vec3::as_dvec3);
    DMat3::from_cols(x, y, z).determinant() < 0.0
}
