//! The last prepared frame: where each instance was, and which were in view. Edits do not reach
//! it until the next is prepared, so picks can read it.

use std::ops::Range;

use becalm_instancing::Instance;
use becalm_picking::{DepthDirection, View, Window};
use glam::{Mat4, Vec3};

use super::{
    MeshCounters,
    bounds::{Frustum, Sphere, is_left_handed},
    list::{DrawList, Record, Style},
    models::Models,
    population::Population,
    slot_set::SlotSet,
    textures::bank_of,
    tree::Tree,
};

#[derive(Debug)]
pub(super) struct Frame {
    direction: DepthDirection,
    clip_from_world: Mat4,
    forward: Vec3,
    frustum: Frustum,
    spheres: Vec<Sphere>,
    records: Vec<Record>,
    tree: Tree,
    list: DrawList,
    drawn: usize,
}

/// What is left to do for the draw list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Nothing,
    Sort,
    Build,
}

impl Frame {
    pub(super) fn new(direction: DepthDirection) -> Self {
        Self {
            direction,
            clip_from_world: Mat4::ZERO,
            forward: Vec3::ZERO,
            frustum: Frustum::whole(&Mat4::ZERO),
            spheres: Vec::new(),
            records: Vec::new(),
            tree: Tree::default(),
            list: DrawList::default(),
            drawn: 0,
        }
    }

    /// Takes in the touched slots and the camera. If the list was made again, returns the ranges
    /// of its entries that differ.
    pub(super) fn advance(
        &mut self,
        population: &Population,
        models: &Models,
        clip_from_world: Mat4,
        counters: &mut MeshCounters,
    ) -> Option<Vec<Range<usize>>> {
        let instances = &population.instances;
        let capacity = instances.capacity() as usize;
        super::grow(&mut self.spheres, capacity, Sphere::default());
        super::grow(&mut self.records, capacity, Record::default());
        self.tree.grow(capacity);

        let camera_moved =
            std::mem::replace(&mut self.clip_from_world, clip_from_world) != clip_from_world;
        if camera_moved {
            self.forward = forward(&clip_from_world, self.direction);
            self.frustum = Frustum::whole(&clip_from_world);
        }
        let (mut work, mut moving) = (Work::Nothing, 0);
        let mut replaced = SlotSet::default();
        for slot in population.touched() {
            let old = self.records[slot as usize];
            let new = self.read(population, models, slot).unwrap_or_default();
            self.records[slot as usize] = new;
            if old.generation == new.generation {
                moving += 1;
            } else if old.style.has(Style::IN_VIEW) && new.style.has(Style::IN_VIEW) {
                replaced.insert(slot);
            }
            counters.instances_tested += u64::from(!camera_moved);
            if old != new && (old.style.has(Style::IN_VIEW) || new.style.has(Style::IN_VIEW)) {
                work = Work::Build;
            } else if new.style.has(Style::IN_VIEW) && new.style.has(Style::TRANSLUCENT) {
                work = work.max(Work::Sort);
            }
        }
        let slots = instances.slot_count();
        if camera_moved {
            counters.instances_tested += instances.len() as u64;
            work = work.max(self.cull(slots as usize));
        }
        if (camera_moved || counters.instances_tested > 0) && self.tree.is_worn(moving) {
            let visible = |&slot: &u32| self.records[slot as usize].style.is_visible();
            self.tree.rebuild(&self.spheres, (0..slots).filter(visible));
        }

        let differences = match work {
            Work::Nothing => None,
            Work::Sort => {
                let distance = distance(self.forward, &self.spheres);
                Some(self.list.resort(&self.records, distance))
            }
            Work::Build => {
                let in_view = |&slot: &u32| self.records[slot as usize].style.has(Style::IN_VIEW);
                let slots: Vec<_> = (0..slots).filter(in_view).collect();
                let list = self.list_of(&slots, models);
                self.drawn = slots.len();
                let old = std::mem::replace(&mut self.list, list);
                Some(self.list.differences_from(old, &replaced))
            }
        };
        if differences.is_some() {
            counters.instances_sorted = self.list.translucent_len() as u64;
        }
        counters.instances_drawn = self.drawn as u64;
        counters.instances_culled = (instances.len() - self.drawn) as u64;
        differences
    }

    /// Updates a slot's sphere and returns its record, unless nothing in it can be seen.
    fn read(&mut self, population: &Population, models: &Models, slot: u32) -> Option<Record> {
        let (instances, index) = (&population.instances, slot as usize);
        let handle = instances.handle_at(slot)?;
        let model = population.model(handle);
        let (_, mesh) = models.get(model);
        let mut flags = match instances.column(Instance::OPACITY)[index] {
            opacity if opacity >= 1.0 => mesh.passes,
            opacity if opacity > 0.0 => Style::TRANSLUCENT | Style::FADED,
            _ => return None,
        };
        let matrix = &instances.column(Instance::MATRIX)[index];
        let sphere = Sphere::of_instance(mesh.bounds, matrix)?;
        if is_left_handed([0, 1, 2].map(|axis| matrix.col(axis).truncate())) {
            flags |= Style::MIRRORED;
        }
        if self.frustum.reaches(&sphere) {
            flags |= Style::IN_VIEW;
        }
        self.spheres[index] = sphere;
        self.tree.place(slot, &sphere);
        let bank = instances.column(Instance::TEXTURE)[index].index().map_or(0, bank_of);
        Some(Record { generation: handle.generation(), style: Style { model, bank, flags } })
    }

    /// Tests every slot against a camera that has moved.
    fn cull(&mut self, slots: usize) -> Work {
        let mut crossed = false;
        for (Record { style, .. }, sphere) in self.records[..slots].iter_mut().zip(&self.spheres) {
            let crosses =
                (style.is_visible() & self.frustum.reaches(sphere)) != style.has(Style::IN_VIEW);
            style.flags ^= Style::IN_VIEW * u8::from(crosses);
            crossed |= crosses;
        }
        if crossed { Work::Build } else { Work::Sort }
    }

    /// Whether the camera is left-handed or looks into a mirror.
    pub(super) fn is_mirrored(&self) -> bool {
        let [right, up] = [0, 1].map(|row| self.clip_from_world.row(row).truncate());
        is_left_handed([right, up, -self.forward])
    }

    pub(super) fn direction(&self) -> DepthDirection {
        self.direction
    }

    pub(super) fn list(&self) -> &DrawList {
        &self.list
    }

    pub(super) fn records(&self) -> &[Record] {
        &self.records
    }

    /// The part of the list that may reach `window`, of the `included` models. `None` if that is
    /// more than `limit` instances.
    pub(super) fn candidates(
        &self,
        models: &Models,
        included: &[bool],
        view: &View,
        window: Window,
        limit: usize,
    ) -> Option<DrawList> {
        // Pixels are sampled at their centres, so the window's edges leave half a pixel to spare.
        let span = |start: u32, length: u32, size: u32| {
            [start, start + length].map(|edge| edge as f32 / size as f32 * 2.0 - 1.0)
        };
        let x = span(window.x(), window.width(), view.viewport().width);
        let [top, bottom] = span(window.y(), window.height(), view.viewport().height);
        let frustum = Frustum::new(&self.clip_from_world, x, [-bottom, -top]);
        let wanted = |&slot: &u32| {
            frustum.reaches(&self.spheres[slot as usize]) && {
                let style = self.records[slot as usize].style;
                style.has(Style::IN_VIEW) && included[usize::from(style.model)]
            }
        };
        let mut slots: Vec<_> = self.tree.search(&frustum).filter(wanted).take(limit + 1).collect();
        (slots.len() <= limit).then(|| {
            slots.sort_unstable();
            self.list_of(&slots, models)
        })
    }

    fn list_of(&self, slots: &[u32], models: &Models) -> DrawList {
        let distance = distance(self.forward, &self.spheres);
        DrawList::new(slots, &self.records, models.sources().len(), distance)
    }
}

/// The direction in which the camera looks, of any length.
fn forward(clip_from_world: &Mat4, direction: DepthDirection) -> Vec3 {
    let [z, w] = [2, 3].map(|row| clip_from_world.row(row).truncate());
    // An orthographic camera's w is constant, as is the z of a reversed one with no far plane.
    match direction {
        _ if w != Vec3::ZERO => w,
        DepthDirection::Standard => z,
        DepthDirection::Reversed => -z,
    }
}

/// Orders slots by how far `forward` their centres lie.
fn distance(forward: Vec3, spheres: &[Sphere]) -> impl Fn(u32) -> f32 {
    // Adding zero makes -0 equal to 0.
    move |slot| forward.dot(spheres[slot as usize].center) + 0.0
}
