//! How the layer answers one pick. It culls and sorts by the camera of the pick's snapshot, which
//! need not be the last one prepared.

use becalm_instancing::{DrawList, Handle};
use becalm_picking::{Beam, Frustum, Lasso, Object, View, Window};

use super::candidates::{Candidates, SEARCH_BUDGET};
use super::painter::{Painter, Stroke};
use super::pipelines::{CAMERA_GROUP, LIST_SLOT, ListEntry};
use super::{mesh::Mesh, population::Population, resident::Resident, style::Phase};
use crate::{Pick, PickerError, Probe, Slow};

type Drawn = Result<(), PickerError>;

/// So few triangles are drawn in about the time of an empty pick.
const CHEAP_TRIANGLES: usize = 1024;

/// The last frame, as the camera of one snapshot saw it.
#[derive(Clone, Copy)]
pub(super) struct Viewpoint<'a> {
    pub(super) painter: Painter<'a>,
    pub(super) population: &'a Population,
    pub(super) resident: &'a Resident,
    /// The pick's viewport under that camera. A camera with no inverse has none, and culls nothing.
    pub(super) view: Option<View>,
}

impl Viewpoint<'_> {
    pub(super) fn draw_ids(&self, pick: &mut Pick<'_>) -> Drawn {
        let Painter { frame, models, camera, phase, .. } = self.painter;
        if frame.in_phase[phase as usize] == 0 {
            return Ok(());
        }
        let why = match self.search(pick) {
            Ok(found) => return self.draw(pick, &found),
            Err(why) => why,
        };
        if let Some(&source) = models.sources.iter().find(|&&source| pick.includes(source)) {
            pick.drew_everything(source, why);
        }
        if camera.clip_from_world == frame.clip_from_world && pick.left_out().is_empty() {
            self.resident.bind_instances(pick.pass(), phase);
            return self.paint(pick, &frame.lists[phase as usize], &Candidates::default());
        }
        let slots = self.wanted(pick, Frustum::whole(camera.clip_from_world)).collect();
        self.draw(pick, &Candidates::whole(slots))
    }

    /// The opaque phase's pipelines draw both phases here. They write depth, so each pixel has an
    /// object's nearest surface.
    pub(super) fn draw_objects(mut self, pick: &mut Pick<'_>, objects: &[Object]) -> Drawn {
        let (slots, mut budget) = (self.drawn_slots(objects).collect(), SEARCH_BUDGET);
        let found = match self.beam(pick.window()) {
            Some(beam) => Candidates::sift(&self.painter, &beam, slots, &mut budget),
            None => Candidates::whole(slots),
        };
        self.draw(pick, &found)?;
        self.painter.phase = Phase::Translucent;
        self.draw(pick, &found)
    }

    /// The objects that may show in `window`, each with its nearest depth.
    pub(super) fn objects_at(
        &self,
        probe: &Probe<'_>,
        window: Window,
        most: usize,
    ) -> Option<Vec<(Object, f32)>> {
        let (Painter { frame, camera, .. }, beam) = (self.painter, self.beam(window)?);
        let seen = |slot| {
            let nearest = beam.nearest(&frame.bounds.get(slot)?)?;
            Some((self.object(probe, slot)?, (nearest * frame.direction.sign()).clamp(0.0, 1.0)))
        };
        let mut found: Vec<_> = frame.bounds.search(&beam.frustum()).filter_map(seen).collect();
        if found.len() > most {
            let signed = |(_, depth): &(Object, f32)| depth * frame.direction.sign();
            found.select_nth_unstable_by(most, |a, b| signed(a).total_cmp(&signed(b)));
            found.truncate(most);
        }
        // At one depth the first opaque instance shows, or else the last translucent one.
        let forward = frame.forward(&camera.clip_from_world);
        let [opaque, translucent] = Phase::BOTH.map(|phase| frame.rank(phase, forward));
        found.sort_by_cached_key(|&(Object { index: slot, .. }, _)| {
            match frame.styles[slot as usize].has(Phase::Opaque.flag()) {
                true => (0, opaque(slot).order, slot),
                false => (1, !translucent(slot).order, !slot),
            }
        });
        Some(found)
    }

    pub(super) fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        let (index, mut slots) = (&self.painter.frame.bounds, Vec::new());
        let inside = |&slot: &u32| index.get(slot).is_some_and(|own| lasso.contains(own.center()));
        for window in lasso.windows() {
            slots.extend(index.search(&Frustum::of_window(lasso.view(), window)).filter(inside));
        }
        // An instance is found once for each window that it reaches.
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().filter_map(|slot| self.object(probe, slot)).collect()
    }

    pub(super) fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        let Some(view) = self.view else { return Some(probe.view().full_window()) };
        let window = |slot| view.window_of(&self.painter.frame.bounds.get(slot)?.corners(), 1.0);
        self.drawn_slots(objects).filter_map(window).reduce(Window::union)
    }

    /// What can show in the pick's reach. With a radius, unless all of that is cheap to draw, it
    /// searches outwards from the pointer and narrows the pick to the first circle that should hold
    /// a hit.
    fn search(&self, pick: &mut Pick<'_>) -> Result<Candidates, Slow> {
        let whole = self.beam(pick.reach()).ok_or(Slow::GaveUp)?;
        let room = pick.candidate_room() / size_of::<ListEntry>();
        let (most, mut budget) = (room.min(whole.search_limit()), SEARCH_BUDGET);
        let why = if most == room { Slow::Overflow } else { Slow::GaveUp };
        let bounded = |slots: Vec<u32>| if slots.len() > most { Err(why) } else { Ok(slots) };
        // The search of the whole reach pauses once its finds are no longer cheap.
        let (mut rest, mut slots, mut triangles) =
            (self.wanted(pick, whole.frustum()), Vec::new(), 0);
        while triangles <= CHEAP_TRIANGLES && slots.len() <= most {
            let Some(slot) = rest.next() else { return Ok(Candidates::whole(slots)) };
            triangles += self.mesh(slot).triangle_count;
            slots.push(slot);
        }
        let Some(&top) =
            self.painter.models.sources.iter().max_by_key(|&&source| pick.priority(source))
        else {
            return Ok(Candidates::default());
        };
        let aim = pick.aim(top);
        for (radius_px, ring) in aim.into_iter().flat_map(|aim| whole.rings(aim)) {
            let slots = bounded(self.wanted(pick, ring.frustum()).take(most + 1).collect())?;
            let found = Candidates::sift(&self.painter, &ring, slots, &mut budget);
            if found
                .promises_hit(|slot| pick.priority(self.mesh(slot).source) == pick.priority(top))
            {
                drop(rest);
                pick.narrow(top, radius_px);
                return Ok(found);
            }
        }
        slots.extend(rest.take(most + 1 - slots.len()));
        Ok(Candidates::sift(&self.painter, &whole, bounded(slots)?, &mut budget))
    }

    fn draw(&self, pick: &mut Pick<'_>, found: &Candidates) -> Drawn {
        let Painter { frame, camera, phase, .. } = self.painter;
        let in_phase = |&slot: &u32| frame.styles[slot as usize].has(phase.flag());
        let (mut list, forward) = (DrawList::default(), frame.forward(&camera.clip_from_world));
        list.assign(found.slots.iter().copied().filter(in_phase), frame.rank(phase, forward));
        let slots = (0..list.buffer_len()).filter_map(|position| list.slot_at(position));
        let entries: Vec<_> = slots.map(|slot| frame.entry(self.population, slot)).collect();
        self.resident.bind_instances(pick.pass(), phase);
        pick.bind_list(LIST_SLOT, bytemuck::cast_slice(&entries))?;
        self.paint(pick, &list, found)
    }

    fn paint(&self, pick: &mut Pick<'_>, list: &DrawList, found: &Candidates) -> Drawn {
        let mut painter = self.painter;
        pick.bind_uniforms(CAMERA_GROUP, bytemuck::bytes_of(&painter.camera))?;
        for mut stroke in painter.strokes(list) {
            if !pick.includes(painter.models.mesh(stroke.style.model).source) {
                continue;
            }
            // Instances that are drawn whole share a draw, up to the next that is narrowed.
            for entry in stroke.entries.clone().take_while(|_| !found.triangles.is_empty()) {
                let slot = list.slot_at(entry);
                let Some(seen) = slot.and_then(|slot| found.triangles.get(&slot)) else { continue };
                painter
                    .draw(pick.pass(), Stroke { entries: stroke.entries.start..entry, ..stroke });
                stroke.entries.start = entry + 1;
                let seen = seen.iter().filter(|own| stroke.submesh.triangles.contains(&own.number));
                let indices: Vec<_> = seen.flat_map(|triangle| triangle.indices).collect();
                if !indices.is_empty() {
                    painter.bind(pick.pass(), &stroke);
                    painter.bound = None;
                    pick.bind_indices(&indices)?;
                    pick.pass().draw_indexed(0..indices.len() as u32, 0, entry..entry + 1);
                }
            }
            painter.draw(pick.pass(), stroke);
        }
        Ok(())
    }

    fn beam(&self, window: Window) -> Option<Beam> {
        Some(Beam::new(self.view.as_ref()?, window, self.painter.frame.direction))
    }

    fn mesh(&self, slot: u32) -> &Mesh {
        self.painter.models.mesh(self.painter.frame.styles[slot as usize].model)
    }

    /// The slots that reach `frustum` and take part in the pick.
    fn wanted(&self, pick: &Pick<'_>, frustum: Frustum) -> impl Iterator<Item = u32> {
        self.painter.frame.bounds.search(&frustum).filter(|&slot| {
            let source = self.mesh(slot).source;
            pick.includes(source) && !pick.leaves_out(source, slot)
        })
    }

    /// What a hit on a slot of the frame would name, unless it has been removed or is ignored.
    fn object(&self, probe: &Probe<'_>, slot: u32) -> Option<Object> {
        let source = Some(self.mesh(slot).source).filter(|&source| probe.includes(source))?;
        probe.config().ids.name(source, slot, self.population.drawn_at(slot)?.generation()).ok()
    }

    /// The slots of those living objects that the frame drew, which excludes any added since.
    fn drawn_slots(&self, objects: &[Object]) -> impl Iterator<Item = u32> {
        let slots = objects.iter().filter_map(|object| self.population.drawn_at(object.index));
        slots.map(Handle::slot).filter(|&slot| self.painter.frame.bounds.get(slot).is_some())
    }
}
