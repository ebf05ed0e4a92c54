//! The mesh layer's part in picks. It culls and sorts by the camera that it logged for the pick's view, which
//! need not be the last one prepared.

use becalm_instancing::{DrawList, Handle};
use becalm_picking::{Beam, Frustum, Lasso, Object, View, Window};

use super::candidates::{Candidates, SEARCH_BUDGET};
use super::painter::{Painter, Stroke};
use super::pipelines::{CAMERA_GROUP, LIST_SLOT};
use super::{layer::MeshLayer, style::Phase};
use crate::{FrameLog, Pick, Pickable, PickerConfig, PickerError, Probe, Slow};

/// So few triangles are drawn in about the time of an empty pick. They are not worth sifting, nor the
/// risk of a second try.
const CHEAP_TRIANGLES: usize = 1024;

impl Pickable for MeshLayer {
    fn uniforms(&self) -> &[u8] {
        self.log.uniforms()
    }

    fn revision(&self) -> u64 {
        self.log.revision()
    }

    fn frames(&self) -> Option<&FrameLog> {
        Some(&self.log)
    }

    fn suits(&self, config: &PickerConfig) -> bool {
        (self.ids, self.frame.direction) == (config.ids, config.depth)
    }

    fn contains(&self, object: &Object) -> bool {
        self.handle_of(object).is_some()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let phase = if pick.is_blended_phase() { Phase::Translucent } else { Phase::Opaque };
        if self.frame.in_phase[phase as usize] == 0 {
            return Ok(());
        }
        let painter = self.id_painter(pick.logged(&self.log), phase);
        if let Some(found) = painter.search(pick) {
            return painter.draw_found(pick, &found);
        }
        let is_complete =
            self.population.models.sources.iter().all(|&source| pick.left_out(source).is_empty());
        if is_complete && painter.camera.clip_from_world == self.frame.clip_from_world {
            self.resident.bind_instances(pick.pass(), phase);
            return painter.paint(pick, &self.frame.lists[phase as usize], &Candidates::default());
        }
        let slots = self.frame.bounds.search(&Frustum::whole(painter.camera.clip_from_world));
        let slots = slots.filter(|&slot| self.takes_part(pick, slot)).collect();
        painter.draw_found(pick, &Candidates::whole(slots))
    }

    /// The opaque phase's pipelines draw both phases here. They write depth, so each pixel has an
    /// object's nearest surface.
    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        let painter = self.id_painter(pick.logged(&self.log), Phase::Opaque);
        let (slots, mut budget) = (self.drawn_slots(objects).collect(), SEARCH_BUDGET);
        let found = match painter.beam(pick.view(), pick.window()) {
            Some(beam) => Candidates::sift(&painter, &beam, slots, &mut budget),
            None => Candidates::whole(slots),
        };
        painter.draw_found(pick, &found)?;
        Painter { phase: Phase::Translucent, ..painter }.draw_found(pick, &found)
    }

    fn objects_at(&self, probe: &Probe<'_>, most: usize) -> Option<Vec<(Object, f32)>> {
        let (frame, painter) =
            (&self.frame, self.id_painter(probe.logged(&self.log), Phase::Opaque));
        let (beam, sign) = (painter.beam(probe.view(), probe.window())?, frame.direction.sign());
        let seen = |slot| {
            let nearest = beam.nearest(&frame.bounds.get(slot)?)?;
            Some((self.object_in(slot, probe)?, (nearest * sign).clamp(0.0, 1.0)))
        };
        let mut found: Vec<_> = frame.bounds.search(&beam.frustum()).filter_map(seen).collect();
        if found.len() > most {
            found.select_nth_unstable_by(most, |a, b| (a.1 * sign).total_cmp(&(b.1 * sign)));
            found.truncate(most);
        }
        // At one depth the first opaque instance shows, or else the last translucent one.
        let [opaque, translucent] = Phase::BOTH.map(|phase| frame.rank(phase, painter.forward()));
        found.sort_by_cached_key(|&(Object { index: slot, .. }, _)| {
            match frame.styles[slot as usize].has(Phase::Opaque.flag()) {
                true => (0, opaque(slot).order, slot),
                false => (1, !translucent(slot).order, !slot),
            }
        });
        Some(found)
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        let index = &self.frame.bounds;
        let search = |window| index.search(&Frustum::of_window(probe.view(), window));
        let inside = |&slot: &u32| index.get(slot).is_some_and(|own| lasso.contains(own.center()));
        let slots = lasso.windows().into_iter().flat_map(search).filter(inside);
        slots.filter_map(|slot| self.object_in(slot, probe)).collect()
    }

    fn centre_of(&self, object: &Object) -> Option<[f32; 3]> {
        Some(self.frame.bounds.get(object.index)?.center().into())
    }

    fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        let view = self.id_painter(probe.logged(&self.log), Phase::Opaque).view(probe.view());
        let Some(view) = view else { return Some(probe.window()) };
        let window = |slot| view.window_of(&self.frame.bounds.get(slot)?.corners(), 1.0);
        self.drawn_slots(objects).filter_map(window).reduce(Window::union)
    }
}

impl MeshLayer {
    fn id_painter(&self, logged: &[u8], phase: Phase) -> Painter<'_> {
        let camera = bytemuck::pod_read_unaligned(logged);
        let variants = &self.pipelines.ids[phase as usize];
        Painter { layer: self, variants, camera, phase, bound: None }
    }

    fn takes_part(&self, pick: &Pick<'_>, slot: u32) -> bool {
        let source = self.drawn_mesh(slot).source;
        pick.includes(source) && !pick.left_out(source).contains(&slot)
    }

    /// What a hit on a slot of the frame would name, unless it has been removed or is ignored.
    fn object_in(&self, slot: u32, probe: &Probe<'_>) -> Option<Object> {
        let source = Some(self.drawn_mesh(slot).source).filter(|&source| probe.includes(source))?;
        self.ids.name(source, slot, self.population.drawn_at(slot)?.generation()).ok()
    }

    /// The slots of those living objects that the frame drew, which excludes any added since.
    fn drawn_slots(&self, objects: &[Object]) -> impl Iterator<Item = u32> {
        let slots = objects.iter().filter_map(|object| self.population.drawn_at(object.index));
        slots.map(Handle::slot).filter(|&slot| self.frame.bounds.get(slot).is_some())
    }
}

impl Painter<'_> {
    /// The picker's viewport under this camera. A camera with no inverse has none, and culls nothing.
    fn view(&self, picked: &View) -> Option<View> {
        View::new(self.camera.clip_from_world, picked.viewport(), picked.scale_factor()).ok()
    }

    fn beam(&self, picked: &View, window: Window) -> Option<Beam> {
        Some(Beam::new(&self.view(picked)?, window, self.layer.frame.direction))
    }

    /// What can show in the pick, or `None` if all must be drawn. The source of the highest priority
    /// stands for all, since only a hit on that can narrow the pick for the whole layer.
    fn search(&self, pick: &mut Pick<'_>) -> Option<Candidates> {
        let (layer, mut budget) = (self.layer, SEARCH_BUDGET);
        let sources =
            layer.population.models.sources.iter().copied().filter(|&source| pick.includes(source));
        let Some(top) = sources.max_by_key(|&source| pick.priority(source)) else {
            return Some(Candidates::default());
        };
        let Some(whole) = self.beam(pick.view(), pick.reach()) else {
            pick.drew_everything(top, Slow::GaveUp);
            return None;
        };
        let wanted = |pick: &Pick<'_>, slot| layer.takes_part(pick, slot);
        pick.search_beams(top, (&layer.frame.bounds, whole), wanted, |pick, beam, slots| {
            let triangles = slots.iter().map(|&slot| layer.drawn_mesh(slot).triangle_count);
            if triangles.sum::<usize>() <= CHEAP_TRIANGLES {
                return (false, Candidates::whole(slots));
            }
            let found = Candidates::sift(self, beam, slots, &mut budget);
            let counts = |slot| pick.priority(layer.drawn_mesh(slot).source) == pick.priority(top);
            (found.promises_hit(counts), found)
        })
    }

    fn draw_found(self, pick: &mut Pick<'_>, found: &Candidates) -> Result<(), PickerError> {
        let MeshLayer { frame, population, resident, .. } = self.layer;
        let in_phase = |&slot: &u32| frame.styles[slot as usize].has(self.phase.flag());
        let (mut list, rank) = (DrawList::default(), frame.rank(self.phase, self.forward()));
        list.assign(found.slots.iter().copied().filter(in_phase), rank);
        if list.is_empty() {
            return Ok(());
        }
        let slots = (0..list.buffer_len()).filter_map(|position| list.slot_at(position));
        let entries: Vec<_> = slots.map(|slot| frame.entry(population, slot)).collect();
        resident.bind_instances(pick.pass(), self.phase);
        pick.bind_list(LIST_SLOT, bytemuck::cast_slice(&entries))?;
        self.paint(pick, &list, found)
    }

    fn paint(
        mut self,
        pick: &mut Pick<'_>,
        list: &DrawList,
        found: &Candidates,
    ) -> Result<(), PickerError> {
        pick.bind_uniforms(CAMERA_GROUP, bytemuck::bytes_of(&self.camera))?;
        for mut stroke in self.strokes(list) {
            if !pick.includes(self.layer.population.models.mesh(stroke.style.model).source) {
                continue;
            }
            // Instances that are drawn whole share a draw, up to the next that is narrowed.
            for entry in stroke.entries.clone().take_while(|_| !found.triangles.is_empty()) {
                let slot = list.slot_at(entry);
                let Some(seen) = slot.and_then(|slot| found.triangles.get(&slot)) else { continue };
                self.draw(pick.pass(), Stroke { entries: stroke.entries.start..entry, ..stroke });
                stroke.entries.start = entry + 1;
                let seen = seen.iter().filter(|own| stroke.submesh.triangles.contains(&own.number));
                let indices: Vec<_> = seen.flat_map(|triangle| triangle.indices).collect();
                if !indices.is_empty() {
                    self.bind(pick.pass(), &stroke);
                    self.bound = None;
                    pick.bind_indices(&indices)?;
                    pick.pass().draw_indexed(0..indices.len() as u32, 0, entry..entry + 1);
                }
            }
            self.draw(pick.pass(), stroke);
        }
        Ok(())
    }
}
