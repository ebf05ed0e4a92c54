//! How the layer answers one pick. It culls and sorts by the camera of the pick's snapshot, which
//! need not be the last one prepared.

use becalm_instancing::DrawList;
use becalm_picking::{Beam, Frustum, Lasso, Object, SeenTriangle, Source, View, Window};
use glam::Vec3;

use super::{
    candidates::{Candidates, SEARCH_BUDGET},
    frame::Frame,
    models::Models,
    painter::{Painter, Stroke},
    pipelines::{CAMERA_GROUP, Camera, LIST_SLOT, ListEntry, Variants},
    population::Population,
    resident::Resident,
    style::Phase,
    textures::Textures,
};
use crate::{Pick, PickerError, Probe, Slow};

/// So few triangles are drawn in about the time of an empty pick.
const CHEAP_TRIANGLES: usize = 1024;
/// A search gives up at this many instances, which it finds in a few milliseconds.
const MOST_CANDIDATES: usize = 100_000;
/// If this many instances and triangles may each cover a pixel, one is expected to.
const SURE_CHANCES: usize = 32;

/// The last frame, as the camera of one snapshot saw it.
pub(super) struct Viewpoint<'a> {
    pub(super) frame: &'a Frame,
    pub(super) models: &'a Models,
    pub(super) population: &'a Population,
    pub(super) resident: &'a Resident,
    pub(super) textures: &'a Textures,
    pub(super) camera: Camera,
    /// The pick's viewport under that camera. A camera with no inverse has none, and culls nothing.
    pub(super) view: Option<View>,
}

impl Viewpoint<'_> {
    pub(super) fn draw_phase(
        &self,
        pick: &mut Pick<'_>,
        phase: Phase,
        variants: &Variants,
    ) -> Result<(), PickerError> {
        if self.frame.in_phase[phase as usize] == 0 {
            return Ok(());
        }
        let why = match self.search(pick) {
            Ok(found) => return self.draw(pick, phase, variants, &found),
            Err(why) => why,
        };
        if let Some(&source) = self.models.sources.iter().find(|&&source| pick.includes(source)) {
            pick.drew_everything(source, why);
        }
        if self.camera.clip_from_world == self.frame.clip_from_world && pick.left_out().is_empty() {
            pick.bind_uniforms(CAMERA_GROUP, bytemuck::bytes_of(&self.camera))?;
            self.resident.bind_instances(pick.pass(), phase);
            return self.paint(
                pick,
                phase,
                variants,
                &self.frame.lists[phase as usize],
                &Candidates::default(),
            );
        }
        let frustum = Frustum::whole(self.camera.clip_from_world);
        let slots =
            self.frame.bounds.search(&frustum).filter(|&slot| self.is_wanted(pick, slot)).collect();
        self.draw(pick, phase, variants, &Candidates { slots, ..Candidates::default() })
    }

    /// Both phases write depth here, so that each pixel has an object's nearest surface.
    pub(super) fn draw_objects(
        &self,
        pick: &mut Pick<'_>,
        variants: &Variants,
        objects: &[Object],
    ) -> Result<(), PickerError> {
        let slots = self.drawn_slots(objects).collect();
        let found = match self.beam(pick.window()) {
            Some(beam) => self.sift(&beam, slots, &mut { SEARCH_BUDGET }),
            None => Candidates { slots, ..Candidates::default() },
        };
        Phase::BOTH.into_iter().try_for_each(|phase| self.draw(pick, phase, variants, &found))
    }

    pub(super) fn objects_at(
        &self,
        probe: &Probe<'_>,
        window: Window,
        most: usize,
    ) -> Option<Vec<(Object, f32)>> {
        let (beam, mut found) = (self.beam(window)?, Vec::new());
        for slot in self.frame.bounds.search(&beam.frustum()) {
            let nearest = self.frame.bounds.get(slot).and_then(|bounds| beam.nearest(&bounds));
            found.extend(nearest.and_then(|nearest| Some((self.object(probe, slot)?, nearest))));
        }
        if found.len() > most {
            found.select_nth_unstable_by(most, |a, b| a.1.total_cmp(&b.1));
            found.truncate(most);
        }
        // At one depth the first opaque instance shows, or else the last translucent one.
        let [opaque, translucent] = Phase::BOTH.map(|phase| self.frame.rank(phase, self.forward()));
        found.sort_by_cached_key(|&(Object { index: slot, .. }, _)| {
            match self.frame.styles[slot as usize].has(Phase::Opaque.flag()) {
                true => (0, opaque(slot).order, slot),
                false => (1, !translucent(slot).order, !slot),
            }
        });
        let depth = |signed: f32| (signed * self.frame.direction.sign()).clamp(0.0, 1.0);
        Some(found.into_iter().map(|(object, nearest)| (object, depth(nearest))).collect())
    }

    pub(super) fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        let is_inside = |&slot: &u32| {
            self.frame.bounds.get(slot).is_some_and(|bounds| lasso.contains(bounds.center()))
        };
        let search = |window| self.frame.bounds.search(&Frustum::of_window(lasso.view(), window));
        let mut slots: Vec<_> =
            lasso.windows().into_iter().flat_map(search).filter(is_inside).collect();
        // An instance is found once for each window that it reaches.
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().filter_map(|slot| self.object(probe, slot)).collect()
    }

    pub(super) fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        let Some(view) = self.view else { return Some(probe.view().full_window()) };
        let bounds = self.drawn_slots(objects).filter_map(|slot| self.frame.bounds.get(slot));
        bounds.filter_map(|bounds| view.window_of(&bounds.corners(), 1.0)).reduce(Window::union)
    }

    /// What can show in the pick's reach. With a radius, it searches outwards from the pointer, and
    /// narrows the pick to the first circle in which it expects a hit.
    fn search(&self, pick: &mut Pick<'_>) -> Result<Candidates, Slow> {
        let whole = self.beam(pick.reach()).ok_or(Slow::GaveUp)?;
        let room = pick.candidate_room() / size_of::<ListEntry>();
        let slots_in = |beam: &Beam, most: usize| {
            let found = self
                .frame
                .bounds
                .search(&beam.frustum())
                .filter(|&slot| self.is_wanted(pick, slot));
            let slots: Vec<_> = found.take(most + 1).collect();
            let why = if most == room { Slow::Overflow } else { Slow::GaveUp };
            if slots.len() > most { Err(why) } else { Ok(slots) }
        };
        let (most, mut budget) = (room.min(MOST_CANDIDATES), SEARCH_BUDGET);
        let aim = self.models.sources.iter().find_map(|&source| pick.aim(source));
        let first =
            slots_in(&whole, if aim.is_some() { most.min(CHEAP_TRIANGLES / 2) } else { most });
        let triangles =
            |&slot: &u32| self.models.mesh(self.frame.styles[slot as usize].model).triangle_count;
        let first = match first {
            Ok(slots) if slots.iter().map(triangles).sum::<usize>() <= CHEAP_TRIANGLES => {
                return Ok(Candidates { slots, ..Candidates::default() });
            }
            Err(why) if aim.is_none() => return Err(why),
            other => other,
        };
        for (radius_px, ring) in
            aim.into_iter().flat_map(|(pointer, radius_px)| whole.rings(pointer, radius_px))
        {
            let found = self.sift(&ring, slots_in(&ring, most)?, &mut budget);
            let chances = found.chances(|slot| pick.aim(self.source(slot)).is_some());
            if chances >= if found.covered { 1 } else { SURE_CHANCES } {
                pick.narrow(radius_px);
                return Ok(found);
            }
        }
        Ok(self.sift(&whole, first.or_else(|_| slots_in(&whole, most))?, &mut budget))
    }

    fn draw(
        &self,
        pick: &mut Pick<'_>,
        phase: Phase,
        variants: &Variants,
        found: &Candidates,
    ) -> Result<(), PickerError> {
        let in_phase = |&slot: &u32| self.frame.styles[slot as usize].has(phase.flag());
        let mut list = DrawList::default();
        list.assign(
            found.slots.iter().copied().filter(in_phase),
            self.frame.rank(phase, self.forward()),
        );
        if list.is_empty() {
            return Ok(());
        }
        let slots = (0..list.buffer_len()).filter_map(|position| list.slot_at(position));
        let entries: Vec<_> = slots.map(|slot| self.frame.entry(self.population, slot)).collect();
        pick.bind_uniforms(CAMERA_GROUP, bytemuck::bytes_of(&self.camera))?;
        self.resident.bind_instances(pick.pass(), phase);
        pick.bind_list(LIST_SLOT, bytemuck::cast_slice(&entries))?;
        self.paint(pick, phase, variants, &list, found)
    }

    fn paint(
        &self,
        pick: &mut Pick<'_>,
        phase: Phase,
        variants: &Variants,
        list: &DrawList,
        found: &Candidates,
    ) -> Result<(), PickerError> {
        let Self { frame, models, textures, camera, .. } = *self;
        let mut painter = Painter { frame, models, textures, variants, camera, bound: None };
        painter.each_stroke(phase, list, |painter, stroke| {
            let mesh = models.mesh(stroke.style.model);
            if !pick.includes(mesh.source) {
                return Ok(());
            }
            // Instances that are drawn whole share a draw, up to the next that is narrowed.
            let (mut whole_from, end) = (stroke.entries.start, stroke.entries.end);
            for entry in stroke.entries.clone().take_while(|_| !found.triangles.is_empty()) {
                let Some(seen) = list.slot_at(entry).and_then(|slot| found.triangles.get(&slot))
                else {
                    continue;
                };
                painter.draw(pick.pass(), Stroke { entries: whole_from..entry, ..stroke });
                whole_from = entry + 1;
                let in_submesh =
                    |triangle: &&SeenTriangle| stroke.submesh.triangles.contains(&triangle.number);
                let indices: Vec<_> =
                    seen.iter().filter(in_submesh).flat_map(|triangle| triangle.indices).collect();
                if !indices.is_empty() {
                    painter.bind(pick.pass(), &stroke);
                    painter.bound = None;
                    pick.bind_indices(&indices)?;
                    pick.pass().draw_indexed(0..indices.len() as u32, 0, entry..entry + 1);
                }
            }
            painter.draw(pick.pass(), Stroke { entries: whole_from..end, ..stroke });
            Ok(())
        })
    }

    fn beam(&self, window: Window) -> Option<Beam> {
        Some(Beam::new(self.view.as_ref()?, window, self.frame.direction))
    }

    fn sift(&self, beam: &Beam, slots: Vec<u32>, budget: &mut usize) -> Candidates {
        Candidates::sift(self.frame, self.models, beam, self.camera.mirrored != 0, &slots, budget)
    }

    fn forward(&self) -> Vec3 {
        self.frame.forward(&self.camera.clip_from_world)
    }

    fn source(&self, slot: u32) -> Source {
        self.models.mesh(self.frame.styles[slot as usize].model).source
    }

    fn is_wanted(&self, pick: &Pick<'_>, slot: u32) -> bool {
        let source = self.source(slot);
        pick.includes(source) && !pick.leaves_out(source, slot)
    }

    /// What a hit on a slot of the frame would name, unless it has been removed or is ignored.
    fn object(&self, probe: &Probe<'_>, slot: u32) -> Option<Object> {
        let (source, handle) = (self.source(slot), self.population.drawn_at(slot)?);
        probe
            .config()
            .ids
            .name(source, slot, handle.generation())
            .ok()
            .filter(|_| probe.includes(source))
    }

    /// The slots of those living objects that the frame drew, which excludes any added since.
    fn drawn_slots(&self, objects: &[Object]) -> impl Iterator<Item = u32> {
        let slots = objects.iter().map(|object| object.index);
        slots.filter(|&slot| {
            self.population.drawn_at(slot).is_some() && self.frame.bounds.get(slot).is_some()
        })
    }
}
