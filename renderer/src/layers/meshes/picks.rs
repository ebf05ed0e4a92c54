//! How the mesh layer is picked. It culls and sorts by the camera that it logged for the pick's view, which
//! need not be the last one prepared.

use std::cmp::Reverse;

use becalm_instancing::{DrawList, Handle};
use becalm_picking::{Beam, Expect, Frustum, Lasso, Object, Order, Source, Window};

use super::candidates::{Budget, Candidates, DRAW_COST};
use super::pipelines::LIST_SLOT;
use super::{layer::MeshLayer, style::Phase};
use super::{order::Viewpoint, painter::Painter};
use crate::{FrameLog, Pick, Pickable, PickerConfig, PickerError, Probe};

/// Up to this many triangles are drawn in about the time of an empty pick. Searching them would save nothing,
/// and could make the pick need a second try.
const CHEAP_TRIANGLES: usize = 1024;
/// [`Pick::culled_from`] takes an object to cost as much as this many triangles.
const TRIANGLES_PER_OBJECT: usize = 4;

impl Pickable for MeshLayer {
    fn uniforms(&self) -> &[u8] {
        self.log.uniforms()
    }

    fn sources(&self) -> Option<Vec<Source>> {
        Some(self.population.models.sources().collect())
    }

    fn revision(&self) -> u64 {
        self.log.revision()
    }

    fn frames(&self) -> Option<&FrameLog> {
        Some(&self.log)
    }

    fn suits(&self, config: &PickerConfig) -> bool {
        self.ids == config.ids
            && self.frame.direction == config.depth
            && config.order == Order::Depth
    }

    fn contains(&self, object: &Object) -> bool {
        self.handle_of(object).is_some()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let phase = if pick.is_blended_phase() { Phase::Translucent } else { Phase::Opaque };
        // The one search below covers all the layer's sources, so each is reported as culled. The cost of
        // drawing everything is reported once, with the first source.
        let models = &self.population.models;
        let count = self.frame.in_phase[phase as usize];
        let mut cost = count.saturating_mul(models.most_triangles().div_ceil(TRIANGLES_PER_OBJECT));
        models.sources().for_each(|source| pick.culled_from(source, 0, std::mem::take(&mut cost)));
        if count == 0 {
            return Ok(());
        }
        let painter = self.id_painter(pick.logged(&self.log)?, phase);
        if let Some(found) = painter.search(pick) {
            return painter.draw_found(pick, &found);
        }
        // Everything must be drawn. A view's own list serves if it is just what the pick wants.
        let is_complete =
            self.population.models.sources().all(|source| pick.left_out(source).is_empty());
        let camera = painter.camera.clip_from_world;
        let view = self.views.values().find(|view| view.sight.is_current_for(camera));
        if let Some(view) = view.filter(|_| is_complete) {
            view.bind_list(pick.pass(), phase);
            let list = &view.sight.lists[phase as usize];
            return painter.paint_ids(pick, list, &Candidates::default());
        }
        // No view's list can be used: they are for other cameras, or hold slots that the pick leaves out.
        let slots = self.frame.bounds.search(&Frustum::whole(camera));
        let slots = slots.filter(|&slot| self.takes_part(pick, slot)).collect();
        painter.draw_found(pick, &Candidates::whole(slots))
    }

    /// The opaque phase's pipelines draw both phases here. They write depth, so each pixel has an
    /// object's nearest surface.
    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        let painter = self.id_painter(pick.logged(&self.log)?, Phase::Opaque);
        let slots: Vec<_> = self.drawn_slots(objects).collect();
        let beam = self.beam(pick, pick.window());
        let found = Candidates::sift(&painter, &beam, &slots, &mut Budget::full());
        painter.draw_found(pick, &found)?;
        let mut painter = painter;
        painter.phase = Phase::Translucent;
        painter.draw_found(pick, &found)
    }

    fn objects_at(&self, probe: &Probe<'_>, most: usize) -> Option<Vec<(Object, f32)>> {
        let frame = &self.frame;
        let painter = self.id_painter(probe.logged(&self.log).ok()?, Phase::Opaque);
        let beam = self.beam(probe, probe.window());
        // A beam's depths are signed, so that larger is farther. The picker's are not.
        let sign = frame.direction.sign();
        let seen = |slot| {
            let nearest = beam.nearest(&frame.bounds.get(slot)?)?;
            Some((self.object_in(slot, probe)?, (nearest * sign).clamp(0.0, 1.0)))
        };
        let mut found: Vec<_> = frame.bounds.search(&beam.frustum()).filter_map(seen).collect();
        // The nearest are kept. They need no sorting by depth, since precedence orders them below.
        if found.len() > most {
            found.select_nth_unstable_by(most, |(_, a), (_, b)| (a * sign).total_cmp(&(b * sign)));
            found.truncate(most);
        }
        found.sort_by_cached_key(|(object, _)| self.precedence(object.index, painter.viewpoint));
        Some(found)
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        // The uniforms are not needed here. But if the log has lost them, the bounds may be those of a later
        // frame, and this call makes the question fail.
        if probe.logged(&self.log).is_err() {
            return Vec::new();
        }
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
        let window = |slot| probe.view().window_of(&self.frame.bounds.get(slot)?.corners(), 1.0);
        self.drawn_slots(objects).filter_map(window).reduce(Window::union)
    }
}

/// Orders instances at one depth, so that the least is the one that shows: the first opaque one that is
/// drawn, or else the last translucent one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Opaque { order: u64, slot: u32 },
    Translucent { order: Reverse<u64>, slot: Reverse<u32> },
}

impl MeshLayer {
    fn precedence(&self, slot: u32, viewpoint: Viewpoint) -> Precedence {
        let order = |phase| self.frame.rank(phase, viewpoint)(slot).order;
        if self.draws_in(Phase::Opaque, slot) {
            Precedence::Opaque { order: order(Phase::Opaque), slot }
        } else {
            let order = Reverse(order(Phase::Translucent));
            Precedence::Translucent { order, slot: Reverse(slot) }
        }
    }

    fn draws_in(&self, phase: Phase, slot: u32) -> bool {
        self.frame.styles[slot as usize].has(phase.flag())
    }

    /// About what drawing these slots whole would take, counted in triangles.
    fn drawing_cost(&self, slots: &[u32]) -> usize {
        let model = |slot: u32| self.frame.styles[slot as usize].model;
        let triangles = slots.iter().map(|&slot| self.drawn_mesh(slot).triangle_count());
        let changes_of_model = slots.windows(2).filter(|pair| model(pair[0]) != model(pair[1]));
        let sorted_parts = slots.iter().map(|&slot| self.drawn_mesh(slot).parts.len());
        let further_draws = changes_of_model.count() + sorted_parts.sum::<usize>();
        triangles.sum::<usize>() + further_draws * DRAW_COST
    }

    fn id_painter(&self, logged: &[u8], phase: Phase) -> Painter<'_> {
        let camera = bytemuck::pod_read_unaligned(logged);
        let variants = &self.pipelines.ids[phase as usize];
        Painter::new(self, variants, camera, phase)
    }

    fn beam(&self, probe: &Probe<'_>, window: Window) -> Beam {
        Beam::new(probe.view(), window, self.frame.direction)
    }

    fn takes_part(&self, probe: &Probe<'_>, slot: u32) -> bool {
        let source = self.drawn_mesh(slot).source;
        probe.includes(source) && !probe.left_out(source).contains(&slot)
    }

    /// What a hit on a slot of the frame would name, unless it has been removed or is ignored.
    fn object_in(&self, slot: u32, probe: &Probe<'_>) -> Option<Object> {
        let source = self.drawn_mesh(slot).source;
        if !probe.includes(source) {
            return None;
        }
        self.ids.name(source, slot, self.population.drawn_at(slot)?.generation()).ok()
    }

    /// The slots of those living objects that the frame drew, which excludes any added since.
    fn drawn_slots(&self, objects: &[Object]) -> impl Iterator<Item = u32> {
        let slots = objects.iter().filter_map(|object| self.population.drawn_at(object.index));
        slots.map(Handle::slot).filter(|&slot| self.frame.bounds.get(slot).is_some())
    }
}

impl Painter<'_> {
    /// What can show in the pick, or `None` if everything must be drawn. The search runs under the source
    /// with the highest priority, since only a hit on that source rules out the layer's other objects farther
    /// from the pointer.
    fn search(&self, pick: &mut Pick<'_>) -> Option<Candidates> {
        let layer = self.layer;
        let probe: Probe<'_> = **pick;
        let sources = layer.population.models.sources().filter(|&source| probe.includes(source));
        let Some(top) = sources.max_by_key(|&source| probe.priority(source)) else {
            return Some(Candidates::default());
        };
        let whole = layer.beam(&probe, pick.reach());
        let mut budget = Budget::full();
        let wanted = |slot| layer.draws_in(self.phase, slot) && layer.takes_part(&probe, slot);
        pick.search_beams(top, (&layer.frame.bounds, whole), wanted, |beam, slots| {
            if layer.drawing_cost(&slots) <= CHEAP_TRIANGLES {
                return (Expect::Nothing, Candidates::whole(slots));
            }
            let found = Candidates::sift(self, beam, &slots, &mut budget);
            let counts =
                |slot| probe.priority(layer.drawn_mesh(slot).source) == probe.priority(top);
            (found.expectation(counts), found)
        })
    }

    fn draw_found(self, pick: &mut Pick<'_>, found: &Candidates) -> Result<(), PickerError> {
        let MeshLayer { frame, population, .. } = self.layer;
        let slots = found.slots().filter(|&slot| self.layer.draws_in(self.phase, slot));
        let mut list = DrawList::default();
        list.assign(slots, frame.rank(self.phase, self.viewpoint));
        if list.is_empty() {
            return Ok(());
        }
        // A list that was just assigned has no gaps, so its positions are those of these entries.
        let slots = (0..list.buffer_len()).filter_map(|position| list.slot_at(position));
        let entries: Vec<_> = slots.map(|slot| frame.entry(population, slot)).collect();
        pick.bind_list(LIST_SLOT, bytemuck::cast_slice(&entries))?;
        self.paint_ids(pick, &list, found)
    }
}
