//! Searches of an index for one pick, and how they narrow it.
//!
//! A pick with a radius wants only the covered pixel nearest the pointer. So a search works outwards,
//! and stops at the first circle in which it expects a hit. That *narrows* the pick: farther out,
//! whatever has no higher priority may be left undrawn, by this part and by the later ones. If the hit
//! does not come, the picker tries once more without narrowing, so a wrong guess costs only time.
//!
//! With padding a pick has two passes, which share one `Searches`. The padded pass comes first, and leaves
//! how far it narrowed the pick and how deep its padding lies at the pointer. Between the passes, `shortcuts`
//! says whether ties must be settled. The picture's pass then searches around the pointer too, unless it
//! finds that a point shows there.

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
/// What a candidate point is taken to need in the picker's buffer, as `point_query` states.
const POINT_BYTES: usize = 32;
/// If this many objects may each cover a pixel, one is expected to.
const SURE_CHANCES: usize = 32;
/// So few objects are drawn about as soon as one.
const FEW_FINDS: usize = 4 * SURE_CHANCES;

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

/// The pixels within some distance of the pointer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Circle {
    pub(super) pointer: LogicalPos,
    pub(super) radius_px: f32,
}

/// A search's promise of a hit, on the strength of which things were left undrawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Narrowing {
    pub(super) within_px: f32,
    pub(super) priority: i32,
}

/// What the searches of one pick share.
#[derive(Debug, Default)]
pub(super) struct Searches {
    /// All that the pick looks at, if it may be narrowed.
    pub(super) aim: Option<Circle>,
    pub(super) narrowed: Vec<Narrowing>,
    /// What must be drawn in full however the pick is narrowed, to settle a tie between padded points. It
    /// is set for the picture's pass, and cleared again if no tie can arise.
    pub(super) ties: Option<Circle>,
    /// A depth behind which no padding takes the pointer's pixel, and so behind which nothing can tie. The
    /// padded pass finds it.
    tie_depth: Option<f32>,
    /// Whether the padded pass drew a surface, which may hide a point that covers the pointer.
    pub(super) has_surfaces: bool,
    /// Whether a point of the current pass certainly covers the pointer's own pixel.
    pub(super) point_covers_pointer: bool,
    pub(super) slow: Option<(Source, Slow)>,
    scratch: SearchScratch,
    steps_taken: usize,
}

impl Searches {
    pub(super) fn restart(&mut self) {
        *self = Self { scratch: std::mem::take(&mut self.scratch), ..Self::default() };
    }

    /// The circle outside which a source of this priority is expected to lose. A source that can be no
    /// hit has none, since it may hide anything.
    fn aim_for(&self, priority: Option<i32>) -> Option<Circle> {
        let mut aim = self.aim?;
        let priority = priority?;
        for rival in self.narrowed.iter().filter(|rival| rival.priority >= priority) {
            aim.radius_px = aim.radius_px.min(rival.within_px);
        }
        Some(aim)
    }

    fn narrow(&mut self, within_px: f32, priority: Option<i32>) {
        debug_assert!(
            within_px >= 0.0,
            "no hit could keep such a promise, so every pick would try twice"
        );
        if let Some(aim) = self.aim_for(priority)
            && let Some(priority) = priority
            && within_px < aim.radius_px
        {
            self.narrowed.push(Narrowing { within_px, priority });
        }
    }

    fn ties_px(&self) -> f32 {
        self.ties.map_or(0.0, |ties| ties.radius_px)
    }
}

impl Pick<'_> {
    /// The part of the window that still matters, now that other parts may have narrowed the pick.
    /// A host that finds candidates in its own way can search just this.
    pub fn reach(&self) -> Window {
        let Some(aim) = self.widest_aim() else { return self.window() };
        let radius_px = aim.radius_px.max(self.inputs.searches.ties_px());
        self.window_around(Circle { radius_px, ..aim })
    }

    fn window_around(&self, circle: Circle) -> Window {
        self.view().window_at(circle.pointer, circle.radius_px as u32).unwrap_or(self.window())
    }

    /// The circle outside which every source is expected to lose.
    fn widest_aim(&self) -> Option<Circle> {
        self.inputs.searches.aim_for(Some(self.probe.settings.top_priority()))
    }

    /// Tells [`Picker::slow_pick`](crate::Picker::slow_pick) that all of `source` was drawn. Such a pick
    /// also counts towards [keeping ids](crate::PickerConfig::kept_bytes), as does any in which a part
    /// draws without a search.
    pub fn drew_everything(&mut self, source: Source, why: Slow) {
        self.inputs.searches.slow.get_or_insert((source, why));
    }

    /// A query for this pick, of points that are no larger than `size`.
    ///
    /// Its precision is that of the pick's float depth buffer. GL rounds depth more coarsely unless the
    /// shader writes `frag_depth`, so there it is 24 bits. Its limit is what fits in the
    /// [room](Self::candidate_room) at 32 bytes each; bind larger candidates with [`bind_list`](Self::bind_list).
    pub fn point_query(&self, size: SizeBound) -> Query {
        let searches = &self.inputs.searches;
        let mut query = Query::new(*self.view(), self.reach(), self.config().depth, size);
        if self.inputs.gpu.backend != wgpu::Backend::Gl {
            query.precision = DepthPrecision::Float32;
        }
        let spent = if searches.aim.is_some() { searches.steps_taken } else { 0 };
        query.steps = STEPS.saturating_sub(spent).max(LEAST_STEPS);
        query.limit = self.candidate_room() / POINT_BYTES;
        query.monotonic = true;
        query.order = self.config().order;
        query
    }

    /// The points of `source` to draw, in order, or `None` if all must be drawn.
    ///
    /// It searches from the pointer outwards where it may, passes over what the pick leaves out, and
    /// tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none. `cover` is as for
    /// [`PointIndex::search`], which counts on a strict depth test or on painter's order. The pick sets
    /// the query's `nearest` itself.
    pub fn search_points(
        &mut self,
        source: Source,
        index: &PointIndex,
        query: &Query,
        mut cover: impl FnMut(Splat) -> Cover,
    ) -> Option<Vec<u32>> {
        self.turn.watch.searches(source);
        let left_out = self.left_out(source);
        let mut cover =
            |at: Splat| if left_out.contains(&at.index) { Cover::Hidden } else { cover(at) };
        match self.point_candidates(source, index, query, &mut cover) {
            Ok(found) => {
                self.turn.searched = true;
                return Some(found);
            }
            Err(SearchError::Overflow(_)) => self.drew_everything(source, Slow::Overflow),
            Err(_) => self.drew_everything(source, Slow::GaveUp),
        }
        None
    }

    fn point_candidates(
        &mut self,
        source: Source,
        index: &PointIndex,
        query: &Query,
        cover: &mut dyn FnMut(Splat) -> Cover,
    ) -> Result<Vec<u32>, SearchError> {
        let priority = self.priority(source);
        // An occluder is searched in the whole window, since it may hide anything. But if only the pointer's
        // pixel matters, it is searched like the rest, so that the pick learns whether a point covers that.
        let one_pixel = self.widest_aim().filter(|aim| aim.radius_px == 0.0);
        let aim = one_pixel.or(self.inputs.searches.aim_for(priority));

        let mut outwards = *query;
        outwards.nearest = aim.map(|aim| (aim.pointer, aim.radius_px));
        if let Some(aim) = aim {
            outwards.window = self.window_around(aim);
        }
        let mut found = self.search_index(index, &outwards, cover)?;
        self.note_cover(priority);

        // With no aim, the search above has covered the whole window.
        if let Some(ties) = self.inputs.searches.ties
            && aim.is_some()
        {
            let mut around = *query;
            around.nearest = None;
            around.farthest = self.inputs.searches.tie_depth;
            around.window = self.window_around(ties);
            found.extend(self.search_index(index, &around, cover)?);
            found.sort_unstable();
            found.dedup();
            if found.len() > query.limit {
                return Err(SearchError::Overflow(query.limit));
            }
        }
        Ok(found)
    }

    /// Lets later searches gain from the pixel that the last one found to be certainly covered.
    fn note_cover(&mut self, priority: Option<i32>) {
        let sign = self.config().depth.sign();
        let searches = &mut self.inputs.searches;
        let Some(covered_px) = searches.scratch.covered_px() else { return };
        searches.narrow(covered_px, priority);
        if covered_px > 0.0 {
            return;
        }
        searches.point_covers_pointer = true;
        if !searches.has_surfaces {
            // A point shows under the pointer, so padding has no say there.
            searches.ties = None;
        }
        if let Some(depth) = searches.scratch.covered_depth()
            && self.padding_px > 0.0
            && searches.tie_depth.is_none_or(|so_far| depth * sign < so_far * sign)
        {
            searches.tie_depth = Some(depth);
        }
    }

    fn search_index(
        &mut self,
        index: &PointIndex,
        query: &Query,
        cover: &mut dyn FnMut(Splat) -> Cover,
    ) -> Result<Vec<u32>, SearchError> {
        let searches = &mut self.inputs.searches;
        let found = index.search(query, cover, &mut searches.scratch).map(<[u32]>::to_vec);
        searches.steps_taken += searches.scratch.steps_taken();
        found
    }

    /// The objects of `source` to draw, in ascending order, or `None` if all must be drawn. `index`
    /// must hold them as they were in the frame, which was drawn with the [`view`](Self::view)'s camera.
    ///
    /// It searches from the pointer outwards where it may, passes over what the pick leaves out, and
    /// tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none. Bind what it gives with
    /// [`bind_list`](Self::bind_list); `examples/host_instancing.rs` shows how.
    pub fn search_bounds(&mut self, source: Source, index: &BoundsIndex) -> Option<Vec<u32>> {
        self.search_bounds_with_margin(source, index, 0.0)
    }

    /// The same for what is sized in pixels, such as lines, markers and labels. Each object may be drawn
    /// up to `margin_px` physical pixels outside its bounds, so the index holds at any zoom.
    ///
    /// For a line, index its segment and give half its width. For a marker, index its position and give
    /// the distance to its farthest corner, with any [padding](Self::pad).
    pub fn search_bounds_with_margin(
        &mut self,
        source: Source,
        index: &BoundsIndex,
        margin_px: f32,
    ) -> Option<Vec<u32>> {
        let whole = Beam::new(self.view(), self.reach(), self.config().depth);
        let whole = whole.with_margin_px(margin_px);
        let left_out = self.left_out(source);
        let sift = |beam: &Beam, mut found: Vec<u32>| {
            let shows = |number| index.get(number).and_then(|own| beam.nearest(&own)).is_some();
            found.retain(|&number| !left_out.contains(&number) && shows(number));
            found.sort_unstable();
            found
        };

        // Where few objects come near, one search costs less than working outwards.
        let few = FEW_FINDS.min(self.candidate_room() / size_of::<u32>());
        let near: Vec<_> = index.search(&whole.frustum()).take(few + 1).collect();
        if near.len() <= few {
            self.turn.searched = true;
            return Some(sift(&whole, near));
        }
        let wanted = |_: &Self, number| !left_out.contains(&number);
        self.search_beams(source, (index, whole), wanted, |_, beam, found| {
            let found = sift(beam, found);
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
        let reach = self.reach();
        let priority = self.priority(source);
        let room = self.candidate_room() / size_of::<u32>();
        let most = room.min((reach.width() * reach.height()) as usize + SPARE_FINDS);

        let aim = self.inputs.searches.aim_for(priority);
        let ties_px = self.inputs.searches.ties_px();
        let rings = aim.into_iter().flat_map(|aim| whole.rings(aim.pointer, aim.radius_px));
        let rings = rings.filter(|&(radius_px, _)| radius_px >= ties_px);
        for (radius_px, beam) in rings.chain([(f32::INFINITY, whole)]) {
            let found = index.search(&beam.frustum()).filter(|&number| wanted(self, number));
            let found: Vec<_> = found.take(most + 1).collect();
            if found.len() > most {
                break;
            }
            let (expects_hit, chosen) = sift(self, &beam, found);
            if expects_hit || radius_px == f32::INFINITY {
                self.inputs.searches.narrow(radius_px, priority);
                self.turn.searched = true;
                return Some(chosen);
            }
        }
        let why = if most == room { Slow::Overflow } else { Slow::GaveUp };
        self.drew_everything(source, why);
        None
    }
}
