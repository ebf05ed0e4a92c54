//! What one camera sees of the frame, and in what order.
//!
//! Each draw list holds exactly the slots that are in view and have something to draw in its phase. When the
//! frame changes, a sight only marks the changed slots, and it catches up when its own view is prepared. So a
//! view costs next to nothing while it is not drawn.
//!
//! A *shift* is one slot that was edited, or that entered or left the view. It is removed from a list if its
//! order may have changed, and inserted at its new rank. When many slots shift, or a new camera reorders the
//! translucent instances, rebuilding the list is cheaper.

use std::collections::BTreeMap;

use becalm_instancing::{Changes, DrawList};
use becalm_picking::Frustum;
use glam::Mat4;

use super::frame::{Frame, Revision};
use super::mesh::{SORTING_BUDGET, Sorting};
use super::style::{Phase, Phases, grow};
use super::{counters::MeshCounters, order::Viewpoint, population::Population};

/// Shifting a slot in a list costs about as much as assigning this many.
const SHIFT_COST: usize = 16;
/// Assigning a list also reads the slots that are not in it, which is taken to cost this many more.
const ASSIGNMENT_OVERHEAD: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Sight {
    /// There is none until the first update.
    camera: Option<Mat4>,
    pub(super) lists: [DrawList; 2],
    /// For each slot, the lists that hold it.
    listed: Vec<Phases>,
    in_view: usize,
    sorted_parts: SortedParts,
    unseen: Unseen,
}

/// The slots that were revised since a sight's last update, by what [`Revision`] says of them.
#[derive(Debug, Default)]
struct Unseen {
    all: Changes,
    restamped: Changes,
    reordered: [Changes; 2],
}

/// What the instances in view take of [`SORTING_BUDGET`].
#[derive(Debug, Default)]
struct SortedParts {
    /// It has only the slots that take any.
    draws_of_slot: BTreeMap<u32, usize>,
    draws: usize,
}

impl SortedParts {
    fn set(&mut self, slot: u32, sorting: Sorting) {
        self.draws -= self.draws_of_slot.remove(&slot).unwrap_or(0);
        if let Sorting::WithinBudget { draws } = sorting {
            self.draws_of_slot.insert(slot, draws);
            self.draws += draws;
        }
    }
}

/// A slot that was revised, or has crossed the view's edge.
struct Shift {
    slot: u32,
    old: Phases,
    new: Phases,
}

impl Sight {
    pub(super) fn note(&mut self, revisions: &[Revision]) {
        for revision in revisions {
            self.unseen.all.mark(revision.slot);
            if revision.is_restamped {
                self.unseen.restamped.mark(revision.slot);
            }
            for (reordered, is_so) in self.unseen.reordered.iter_mut().zip(revision.is_reordered) {
                if is_so {
                    reordered.mark(revision.slot);
                }
            }
        }
    }

    /// Whether its lists are those of the frame, as this camera sees it.
    pub(super) fn is_current_for(&self, camera: Mat4) -> bool {
        self.camera == Some(camera) && self.unseen.all.is_empty()
    }

    pub(super) fn is_within_sorting_budget(&self) -> bool {
        self.sorted_parts.draws <= SORTING_BUDGET
    }

    /// Catches up with the frame and a camera, and gives the counts of instances.
    pub(super) fn update(
        &mut self,
        frame: &Frame,
        population: &Population,
        camera: Mat4,
    ) -> MeshCounters {
        let instances = &population.instances;
        let mut counters = MeshCounters::default();
        grow(&mut self.listed, instances.capacity());
        if !self.is_current_for(camera) {
            let has_moved = self.camera.replace(camera) != Some(camera);
            let culled_again = if has_moved { instances.slot_count() } else { 0 };
            let shifts = self.shifts(frame, &Frustum::whole(camera), culled_again);
            for shift in &shifts {
                self.relist(shift, frame, population);
            }
            let viewpoint = Viewpoint::new(&camera, frame.direction);
            let [_, sorted] = Phase::BOTH.map(|phase| {
                // Every translucent rank depends on the camera.
                let is_outdated = has_moved && phase == Phase::Translucent;
                if is_outdated || self.is_cheaper_anew(phase, &shifts) {
                    self.assign(phase, &shifts, frame, viewpoint, instances.slot_count())
                } else {
                    self.edit(phase, &shifts, frame, viewpoint)
                }
            });
            let Unseen { all, restamped, reordered: [opaque, translucent] } = &mut self.unseen;
            [all, restamped, opaque, translucent].into_iter().for_each(Changes::clear);
            counters.instances_sorted = sorted as u64;
            counters.instances_tested =
                if has_moved { instances.len() } else { shifts.len() } as u64;
        }
        counters.instances_drawn = self.in_view as u64;
        counters.instances_culled = (instances.len() - self.in_view) as u64;
        counters
    }

    /// The shifts of the revised slots, and of those below `culled_again` that have crossed the view's edge.
    fn shifts(&self, frame: &Frame, frustum: &Frustum, culled_again: u32) -> Vec<Shift> {
        let shift = |slot: u32| {
            let drawn = frame.styles[slot as usize].phases();
            let is_in_view = drawn != Phases::NONE
                && frame.bounds.get(slot).is_some_and(|bounds| frustum.reaches(&bounds));
            let new = if is_in_view { drawn } else { Phases::NONE };
            Shift { slot, old: self.listed[slot as usize], new }
        };
        let mut shifts: Vec<_> = self.unseen.all.iter().map(shift).collect();
        let is_crossing = |own: &Shift| own.old != own.new && !self.unseen.all.contains(own.slot);
        shifts.extend((0..culled_again).map(shift).filter(is_crossing));
        shifts
    }

    /// Notes which lists a slot now belongs in, and keeps the counts.
    fn relist(&mut self, shift: &Shift, frame: &Frame, population: &Population) {
        let Shift { slot, old, new } = *shift;
        self.listed[slot as usize] = new;
        self.in_view += usize::from(new != Phases::NONE);
        self.in_view -= usize::from(old != Phases::NONE);
        if new.has(Phase::Translucent) {
            let mesh = population.models.mesh(frame.styles[slot as usize].model);
            self.sorted_parts.set(slot, mesh.sorting);
        } else if old.has(Phase::Translucent) {
            self.sorted_parts.set(slot, Sorting::Never);
        }
    }

    fn is_cheaper_anew(&self, phase: Phase, shifts: &[Shift]) -> bool {
        let concerned = shifts.iter().filter(|shift| self.unseen.concerns(phase, shift)).count();
        concerned * SHIFT_COST > self.lists[phase as usize].len() + ASSIGNMENT_OVERHEAD
    }

    /// Shifts slots in a list one by one, and gives the number that were put in order.
    fn edit(&mut self, phase: Phase, shifts: &[Shift], frame: &Frame, from: Viewpoint) -> usize {
        let list = &mut self.lists[phase as usize];
        let reordered = &self.unseen.reordered[phase as usize];
        let concerned = shifts.iter().filter(|shift| self.unseen.concerns(phase, shift));
        // All leave first, since an insertion searches by the ranks of the others.
        for shift in concerned.clone().filter(|shift| shift.old.has(phase)) {
            if !shift.new.has(phase) || reordered.contains(shift.slot) {
                list.remove(shift.slot);
            }
        }
        // Inserting one that is listed already marks its entry for upload.
        let rank = frame.rank(phase, from);
        let mut inserted = 0;
        for shift in concerned.filter(|shift| shift.new.has(phase)) {
            list.insert(shift.slot, &rank);
            inserted += 1;
        }
        inserted
    }

    /// Fills a list anew, and gives its length.
    fn assign(
        &mut self,
        phase: Phase,
        shifts: &[Shift],
        frame: &Frame,
        from: Viewpoint,
        slot_count: u32,
    ) -> usize {
        let list = &mut self.lists[phase as usize];
        let rank = frame.rank(phase, from);
        list.assign((0..slot_count).filter(|&slot| self.listed[slot as usize].has(phase)), &rank);
        // The list cannot know that a slot's entry has changed while its position has not. Inserting the slot
        // again marks it for upload.
        for &Shift { slot, old, new } in shifts {
            if old.has(phase) && new.has(phase) && self.unseen.restamped.contains(slot) {
                list.insert(slot, &rank);
            }
        }
        list.len()
    }
}

impl Unseen {
    /// Whether a shift changes this phase's list. An opaque instance that only moves within the view does
    /// not, since it keeps its rank and its entry.
    fn concerns(&self, phase: Phase, shift: &Shift) -> bool {
        match [shift.old.has(phase), shift.new.has(phase)] {
            [true, true] => phase == Phase::Translucent || self.restamped.contains(shift.slot),
            [was_listed, is_listed] => was_listed || is_listed,
        }
    }
}
