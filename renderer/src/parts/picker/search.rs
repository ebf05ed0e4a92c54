//! Searches of an index for one pick, and how they narrow it.
//!
//! A pick with a radius wants only the covered pixel nearest the pointer. So a search works outwards,
//! and stops at the first circle in which it expects a hit. That *narrows* the pick: farther out,
//! whatever has no higher priority may be left undrawn, by this part and by the later ones. If the hit
//! does not come, the picker tries once more without narrowing, so a wrong guess costs only time.

use becalm_picking::{Beam, BoundsIndex, Cover, DepthPrecision, LogicalPos, PointIndex, Query};
use becalm_picking::{SearchError, SearchScratch, SizeBound, Source, Splat, Window};

use super::pick::Pick;

/// What a search of points may take: about 4 to 7 ms, or 40 where many depths tie. The searches of a
/// hover's first try share it. A region has many points by its nature, so there each has its own.
const STEPS: usize = 150_000;
/// Once those are used up, a search still gets these, which is enough for a cloud that prunes well.
const LEAST_STEPS: usize = 4_000;
/// A search of bounds is worth one find for each pixel and this many more, which take a few milliseconds.
const SPARE_FINDS: usize = 20_000;
/// If this many objects may each cover a pixel, one is expected to.
const SURE_CHANCES: usize = 32;

/// Why a pick drew all of a source, at about the cost of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Slow {
    /// It has no index yet. See [`Cloud::build_index`](crate::Cloud::build_index).
    #[error("it has no index")]
    NoIndex,
    /// Its candidates do not fit in [`candidate_bytes`](crate::PickerConfig::candidate_bytes).
    #[error("its candidates do not fit")]
    Overflow,
    /// Its search could prune too little and gave up, or had no valid bound on the size of points.
    #[error("its search gave up")]
    GaveUp,
    /// It was prepared for a viewport of another size than the picker's `View` has.
    #[error("it was prepared for another viewport")]
    OtherView,
}

/// What the searches of one pick share.
#[derive(Debug, Default)]
pub(super) struct Searches {
    /// The pointer and the radius, if the pick may be narrowed.
    pub(super) aim: Option<(LogicalPos, f32)>,
    /// Each smaller radius within which a hit is expected, with the priority of that hit.
    pub(super) narrowed: Vec<(f32, i32)>,
    pub(super) slow: Option<(Source, Slow)>,
    scratch: SearchScratch,
    steps_taken: usize,
}

impl Searches {
    pub(super) fn restart(&mut self) {
        *self = Self { scratch: std::mem::take(&mut self.scratch), ..Self::default() };
    }

    /// The pointer, and the radius beyond which a source of this priority is expected to lose.
    fn aim_for(&self, priority: Option<i32>) -> Option<(LogicalPos, f32)> {
        let ((pointer, radius_px), priority) = self.aim.zip(priority)?;
        let rivals = self.narrowed.iter().filter(|&&(_, rival)| rival >= priority);
        Some((pointer, rivals.map(|&(within_px, _)| within_px).fold(radius_px, f32::min)))
    }

    fn narrow(&mut self, radius_px: f32, priority: Option<i32>) {
        if self.aim_for(priority).is_some_and(|(_, so_far_px)| radius_px < so_far_px) {
            self.narrowed.extend(priority.map(|priority| (radius_px, priority)));
        }
    }
}

impl Pick<'_> {
    /// The part of the window that still matters, now that other parts may have narrowed the pick.
    /// A host that finds candidates in its own way can search just this.
    pub fn reach(&self) -> Window {
        let window = |(pointer, radius_px)| self.view().window_at(pointer, radius_px as u32);
        self.aim_of_all().and_then(window).unwrap_or(self.window())
    }

    fn aim_of_all(&self) -> Option<(LogicalPos, f32)> {
        self.inputs.searches.aim_for(Some(self.probe.settings.top_priority()))
    }

    /// Tells [`Picker::slow_pick`](crate::Picker::slow_pick) that all of `source` was drawn.
    pub fn drew_everything(&mut self, source: Source, why: Slow) {
        self.inputs.searches.slow.get_or_insert((source, why));
    }

    /// A query for this pick, of points that are no larger than `size`.
    ///
    /// Its precision is that of the pick's float depth buffer. GL rounds depth more coarsely unless the
    /// shader writes `frag_depth`, so there it is 24 bits. Its limit is what fits in the
    /// [room](Self::candidate_room) at 32 bytes each; bind larger candidates with [`bind_list`](Self::bind_list).
    pub fn point_query(&self, size: SizeBound) -> Query {
        let mut query = Query::new(*self.view(), self.reach(), self.config().depth, size);
        if self.inputs.gpu.backend != wgpu::Backend::Gl {
            query.precision = DepthPrecision::Float32;
        }
        let spent = self.inputs.searches.aim.map_or(0, |_| self.inputs.searches.steps_taken);
        query.steps = STEPS.saturating_sub(spent).max(LEAST_STEPS);
        (query.limit, query.monotonic) = (self.candidate_room() / 32, true);
        query
    }

    /// The points of `source` to draw, in order, or `None` if all must be drawn.
    ///
    /// It searches from the pointer outwards where it may, passes over what the pick leaves out, and
    /// tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none. `cover` is as for
    /// [`PointIndex::search`]. The pick sets the query's `nearest` itself.
    pub fn search_points(
        &mut self,
        source: Source,
        index: &PointIndex,
        query: &Query,
        mut cover: impl FnMut(Splat) -> Cover,
    ) -> Option<Vec<u32>> {
        self.conduct.points.extend(self.conduct.turn.read_padding.get_mut().then_some(source));
        let (left_out, priority) = (self.left_out(source), self.priority(source));
        let cover =
            |at: Splat| if left_out.contains(&at.index) { Cover::Hidden } else { cover(at) };
        // A pick of one pixel cannot be narrowed, but gains from knowing that a point covers it.
        let one_pixel = |pick: &Self| pick.aim_of_all().filter(|&(_, radius_px)| radius_px == 0.0);
        let aim = one_pixel(self).or(self.inputs.searches.aim_for(priority));
        let (mut query, scratch) = (*query, &mut self.inputs.searches.scratch);
        query.nearest = aim;
        let found = index.search(&query, cover, scratch).map(<[u32]>::to_vec);
        let covered_px = scratch.covered_px();
        self.inputs.searches.steps_taken += scratch.steps_taken();
        match (&found, covered_px) {
            (Ok(_), None) => {}
            (Ok(_), Some(covered_px)) => {
                self.inputs.searches.narrow(covered_px, priority);
                self.conduct.point_covers_pointer |= one_pixel(self).is_some();
            }
            (Err(SearchError::Overflow(_)), _) => self.drew_everything(source, Slow::Overflow),
            (Err(_), _) => self.drew_everything(source, Slow::GaveUp),
        }
        found.ok()
    }

    /// The objects of `source` to draw, in ascending order, or `None` if all must be drawn. `index`
    /// must hold them as they were in the frame, which was drawn with the [`view`](Self::view)'s camera.
    ///
    /// It searches from the pointer outwards where it may, passes over what the pick leaves out, and
    /// tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none. Bind what it gives with
    /// [`bind_list`](Self::bind_list); `examples/host_instancing.rs` shows how.
    pub fn search_bounds(&mut self, source: Source, index: &BoundsIndex) -> Option<Vec<u32>> {
        let whole = Beam::new(self.view(), self.reach(), self.config().depth);
        let wanted = |pick: &Self, number| !pick.left_out(source).contains(&number);
        self.search_beams(source, (index, whole), wanted, |_, beam, mut found| {
            let shows = |number| index.get(number).and_then(|own| beam.nearest(&own)).is_some();
            found.retain(|&number| shows(number));
            found.sort_unstable();
            (found.len() >= SURE_CHANCES, found)
        })
    }

    /// The search behind [`search_bounds`](Self::search_bounds), for a host that knows more of its
    /// objects than their bounds, such as their triangles.
    ///
    /// `sift` is given ever wider beams, up to `whole`, each with the `wanted` objects that reach its
    /// frustum. It says whether a hit on `source` is expected in that beam, and what it would draw
    /// there. The result is its last choice.
    pub fn search_beams<T>(
        &mut self,
        source: Source,
        (index, whole): (&BoundsIndex, Beam),
        wanted: impl Fn(&Self, u32) -> bool,
        mut sift: impl FnMut(&Self, &Beam, Vec<u32>) -> (bool, T),
    ) -> Option<T> {
        let (reach, priority) = (self.reach(), self.priority(source));
        let room = self.candidate_room() / size_of::<u32>();
        let most = room.min((reach.width() * reach.height()) as usize + SPARE_FINDS);
        let aim = self.inputs.searches.aim_for(priority);
        let rings =
            aim.into_iter().flat_map(|(pointer, radius_px)| whole.rings(pointer, radius_px));
        for (radius_px, beam) in rings.chain([(f32::INFINITY, whole)]) {
            let found = index.search(&beam.frustum()).filter(|&number| wanted(self, number));
            let found: Vec<_> = found.take(most + 1).collect();
            if found.len() > most {
                break;
            }
            let (expects_hit, chosen) = sift(self, &beam, found);
            if expects_hit || radius_px == f32::INFINITY {
                self.inputs.searches.narrow(radius_px, priority);
                return Some(chosen);
            }
        }
        self.drew_everything(source, if most == room { Slow::Overflow } else { Slow::GaveUp });
        None
    }
}
