//! What a part uses during its turn: searches of its indexes, and calls that describe its draws to the
//! picker.

use alloc::vec::Vec;

use super::narrowing::{Circle, Expect, Narrowing};
use super::part::Probe;
use super::rule::{Drawing, Rule};
use super::told::Told;
use crate::{Beam, BoundsIndex, Cover, PointIndex, Query, SearchError, SearchScratch};
use crate::{Order, SizeBound, Source, Splat, Window};

/// The step budget of a point search: about 4 to 7 ms, or 40 where many depths are equal. In a pass that
/// uses `narrowing`, all searches share one budget. Any other pass is expected to find many points, so
/// there each search has its own.
const STEPS: usize = 150_000;
/// Once those are used up, a search still gets these, which is enough for a cloud that prunes well.
const LEAST_STEPS: usize = 4_000;
/// A search of bounds gives up after finding one object for each pixel plus this many, which takes a few
/// milliseconds.
const SPARE_FINDS: usize = 20_000;
/// The bytes that a candidate point is assumed to need in a vertex buffer, as `point_query` states.
const POINT_BYTES: usize = 32;
/// If this many objects may each cover a pixel, one is likely to.
const LIKELY_CHANCES: usize = 32;

/// Why a pick drew all of a source, at about the cost of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Slow {
    /// The source has no index yet, or no part searched an index in this pick.
    #[error("it has no spatial index")]
    NoIndex,
    /// Its candidates do not fit in [`candidate_bytes`](crate::PickerConfig::candidate_bytes).
    #[error("its candidates do not fit")]
    Overflow,
    /// Its search could cull too little and gave up, or was given an invalid bound on the size of points.
    #[error("its search gave up")]
    GaveUp,
}

/// What a turn is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Opaque,
    Blended,
    /// Chosen objects, with all their surfaces.
    Objects,
}

/// What the searches of one pass share.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub(super) narrowing: Option<Narrowing>,
    steps_taken: usize,
}

impl Shared {
    pub(super) fn new(narrowing: Option<Narrowing>) -> Self {
        Self { narrowing, steps_taken: 0 }
    }
}

/// Finds the *candidates* that a part must draw in its [`Turn`](crate::Turn): the objects that may show in
/// the pick's window. A part with no index draws everything, and needs only the [`probe`](Self::probe).
///
/// Each search returns candidates, or `None` if everything must be drawn, in which case
/// [`Picker::slow_pick`](crate::Picker::slow_pick) gives the reason. Objects that a question leaves out are
/// skipped.
#[derive(Debug)]
pub struct Search<'a> {
    pub(super) probe: Probe<'a>,
    pub(super) padding_px: f32,
    pub(super) phase: Phase,
    pub(super) room_bytes: usize,
    pub(super) told: &'a mut Told,
    pub(super) shared: &'a mut Shared,
    pub(super) scratch: &'a mut SearchScratch,
}

impl<'a> Search<'a> {
    /// The frame, the window, and which sources and objects to draw.
    pub fn probe(&self) -> Probe<'a> {
        self.probe
    }

    /// Declares the part's next draw calls, and returns whether to make them in this turn. Declare the same
    /// draws in every turn, in the order of your visible pass, and declare each before you search for its
    /// candidates.
    ///
    /// It returns false for ignored sources, and for draws that belong in the part's other turn: a part
    /// gets a second turn if a [`Rule`] needs one, as blended surfaces do. Searches, and questions about
    /// hidden objects, then follow the declared rule. A source that is never declared is assumed to be
    /// [`Rule::Solid`].
    #[must_use = "the draws belong in another turn, or in none"]
    pub fn tell(&mut self, drawing: Drawing) -> bool {
        let is_included = self.probe.includes(drawing.source);
        let is_due = match self.phase {
            Phase::Objects => true,
            Phase::Opaque => is_included && !self.told.phases.waits(drawing.rule),
            Phase::Blended => is_included && self.told.phases.waits(drawing.rule),
        };
        self.told.begin(drawing);
        if !is_due {
            self.told.skipped(drawing.source);
        }
        is_due
    }

    /// Declares that `source` consists of points, and returns their *padding*: the physical pixels to add
    /// to their minimum radius in this pass, so that small points are easy to hit. Call it in every turn
    /// that may draw them. Any source for which it is not called is treated as a surface.
    ///
    /// A point that is visible at a pixel beats one that covers it only with padding, so the picker may
    /// draw the scene twice. This returns 0 in the pass without padding, and for a source that cannot be
    /// hit. Give no padding to points that have been removed since the frame, or theirs can hide that of
    /// other points.
    ///
    /// The [detail](crate::Hit::detail) word of a point's texels is reserved. Write 0, as `pick_texel`
    /// does, unless the point grows by less than the full padding: see
    /// [`Padding::new`](crate::Padding::new).
    pub fn pad(&mut self, source: Source) -> f32 {
        self.told.points.insert(source);
        if self.padding_px == 0.0 || self.probe.priority(source).is_none() {
            return 0.0;
        }
        self.told.padded.insert(source);
        self.padding_px
    }

    /// Declares that the part has blended surfaces, and returns whether this is the turn in which to draw
    /// them.
    ///
    /// A part that calls this gets a second turn, after the opaque turns of all parts. As in the visible
    /// pass, blended surfaces test depth and write none, so the one that is drawn last is picked. A part
    /// that declares its draws with [`tell`](Self::tell) does not need this.
    pub fn is_blended_phase(&mut self) -> bool {
        self.told.phases.has_second = true;
        self.phase == Phase::Blended
    }

    /// The pixels in which this part can still change the answer. That is the pick's window, or a smaller
    /// one if an earlier search expects a hit near the pointer. If you find candidates in your own way,
    /// search only these.
    pub fn reach(&self) -> Window {
        self.reach_for(Some(self.probe.settings.top_priority()))
    }

    /// Reports that your own culling has left `count` objects of `source` to draw. The picker cannot tell
    /// from this what drawing all of them would cost, so it [keeps no
    /// ids](crate::PickerConfig::kept_bytes). Use [`culled_from`](Self::culled_from) to allow that.
    pub fn culled(&mut self, source: Source, count: usize) {
        self.told.culled(source, count, None);
    }

    /// Like [`culled`](Self::culled), but also gives the `total` that was searched, in units that each cost
    /// as much to draw as one point or four triangles. A [`BoundsIndex`] does not know what its objects
    /// cost, so call this after [`bounds`](Self::bounds) too if you want ids to be kept.
    pub fn culled_from(&mut self, source: Source, count: usize, total: usize) {
        self.told.culled(source, count, Some(total));
    }

    /// Reports that all of `source` was drawn, for [`Picker::slow_pick`](crate::Picker::slow_pick). The
    /// time of such picks makes the picker [keep ids](crate::PickerConfig::kept_bytes), as does that of any
    /// pick in which a part makes no search.
    pub fn drew_everything(&mut self, source: Source, why: Slow) {
        self.told.drew_everything(source, why);
    }

    /// Says how many bytes are left for candidates, if the parts share one buffer. A turn starts with
    /// [`candidate_bytes`](crate::PickerConfig::candidate_bytes).
    pub fn set_candidate_room(&mut self, bytes: usize) {
        self.room_bytes = bytes;
    }

    /// A query to give to [`points`](Self::points), for points no larger than `size`. Its limit is the
    /// number of candidates that fit in the remaining [room](Self::set_candidate_room), at 32 bytes each.
    pub fn point_query(&self, size: SizeBound) -> Query {
        let mut query = self.probe.point_query(size);
        query.window = self.reach();
        let spent = if self.shared.narrowing.is_some() { self.shared.steps_taken } else { 0 };
        query.steps = STEPS.saturating_sub(spent).max(LEAST_STEPS);
        query.limit = self.room_bytes / POINT_BYTES;
        query
    }

    /// The indices of the points of `source` to draw, in ascending order. `cover` is as for
    /// [`PointIndex::search`]. This overrides the query's `nearest`, and also its `order` or `ties` if the
    /// source's rule was [declared](Self::tell).
    pub fn points(
        &mut self,
        source: Source,
        index: &PointIndex,
        query: &Query,
        mut cover: impl FnMut(Splat) -> Cover,
    ) -> Option<Vec<u32>> {
        let left_out = self.probe.left_out(source);
        let rule = self.told.drawings.get(&source).map(|drawing| drawing.rule);
        let cover = |at: Splat| match cover(at) {
            _ if left_out.contains(&at.index) => Cover::Hidden,
            // A point that writes no depth cannot be relied on to hide others. It may be behind a wall,
            // while a nearer point that was drawn earlier is in front of that wall.
            Cover::Solid { .. } if matches!(rule, Some(Rule::Blended | Rule::Unwritten)) => {
                Cover::Unknown
            }
            own => own,
        };
        let query = match rule {
            Some(Rule::Solid(ties)) => Query { ties, ..*query },
            Some(Rule::Always { .. }) => Query { order: Order::Painter, ..*query },
            Some(Rule::Blended | Rule::Unwritten) | None => *query,
        };
        let found = self.find_points(self.probe.priority(source), index, &query, cover);
        match &found {
            Ok(found) => self.culled_from(source, found.len(), index.count() as usize),
            Err(SearchError::Overflow(_)) => self.drew_everything(source, Slow::Overflow),
            Err(_) => self.drew_everything(source, Slow::GaveUp),
        }
        found.ok()
    }

    fn find_points(
        &mut self,
        priority: Option<i32>,
        index: &PointIndex,
        query: &Query,
        mut cover: impl FnMut(Splat) -> Cover,
    ) -> Result<Vec<u32>, SearchError> {
        let mut search = |own: &mut Self, query: Query| {
            let found = index.search(&query, &mut cover, own.scratch).map(<[u32]>::to_vec);
            own.shared.steps_taken += own.scratch.steps_taken();
            found
        };
        let Some(circle) = self.circle_for(priority) else {
            return search(self, Query { nearest: None, ..*query });
        };

        let nearest = Some((circle.pointer, circle.radius_px));
        let mut found = search(self, Query { window: self.window_of(circle), nearest, ..*query })?;
        if let Some(covered_px) = self.scratch.covered_px() {
            self.promise(covered_px, priority);
            if covered_px == 0.0 {
                self.told.covers_pointer = true;
                self.shared.narrowing.iter_mut().for_each(Narrowing::point_covers_pointer);
            }
        }
        if let Some(ties) = self.ties() {
            found.extend(search(
                self,
                Query { window: self.window_of(ties), nearest: None, ..*query },
            )?);
            found.sort_unstable();
            found.dedup();
        }
        if found.len() > query.limit { Err(SearchError::Overflow(query.limit)) } else { Ok(found) }
    }

    /// The objects of `source` to draw, in ascending order. `index` must hold them as they were in the frame.
    ///
    /// `margin_px` is for what is sized in pixels, and otherwise 0. Each object may be drawn that many
    /// physical pixels outside its bounds, so the index holds at any zoom. For a line, index its segment and
    /// give half its width. For a marker, index its position and give the distance to its farthest corner,
    /// with any [padding](Self::pad).
    pub fn bounds(
        &mut self,
        source: Source,
        index: &BoundsIndex,
        margin_px: f32,
    ) -> Option<Vec<u32>> {
        let whole = Beam::new(self.probe.view(), self.reach(), self.probe.config().depth);
        let left_out = self.probe.left_out(source);
        let has_tags = self.told.drawings.get(&source).is_some_and(|drawing| drawing.has_tags);
        let wanted = |number| has_tags || !left_out.contains(&number);
        self.beams(source, (index, whole.with_margin_px(margin_px)), wanted, |beam, mut found| {
            found.retain(|&number| index.get(number).and_then(|own| beam.nearest(&own)).is_some());
            found.sort_unstable();
            let expect =
                if found.len() >= LIKELY_CHANCES { Expect::Likely } else { Expect::Nothing };
            (expect, found)
        })
    }

    /// The search behind [`bounds`](Self::bounds), for a host that knows more of its objects than their
    /// bounds, such as their triangles.
    ///
    /// `sift` is called with ever wider beams around the pointer, up to `whole`, each with the `wanted`
    /// objects whose bounds intersect its frustum. It returns how sure it is of a hit on `source` in that
    /// beam, and what it would draw there. The search stops once that is sure enough, and returns what
    /// `sift` chose last.
    pub fn beams<T>(
        &mut self,
        source: Source,
        (index, whole): (&BoundsIndex, Beam),
        wanted: impl Fn(u32) -> bool,
        mut sift: impl FnMut(&Beam, Vec<u32>) -> (Expect, T),
    ) -> Option<T> {
        let reach = self.reach();
        let pixels = (reach.width() as usize).saturating_mul(reach.height() as usize);
        let room = self.room_bytes / size_of::<u32>();
        let most = room.min(pixels.saturating_add(SPARE_FINDS));

        let priority = self.probe.priority(source);
        let ties_px = self.ties().map_or(0.0, |ties| ties.radius_px);
        let circle = self.circle_for(priority).into_iter();
        let rings = circle.flat_map(|circle| whole.rings(circle.pointer, circle.radius_px));
        // A pick that may not guess tries only the innermost ring: a single surface is hardly ever certain
        // to cover a wider one.
        let may_guess = self.shared.narrowing.iter().any(|it| it.accepts(Expect::Likely));
        let rings = rings.take(if may_guess { usize::MAX } else { 1 });
        let rings = rings.filter(|&(radius_px, _)| radius_px >= ties_px);
        let last = whole.within(self.reach_for(priority));
        let beams = rings.map(|(radius_px, ring)| (Some(radius_px), ring)).chain([(None, last)]);
        for (ring_px, beam) in beams {
            let found = index.search(&beam.frustum()).filter(|&number| wanted(number));
            let found: Vec<_> = found.take(most + 1).collect();
            let count = found.len();
            if count > most {
                break;
            }
            let (expect, chosen) = sift(&beam, found);
            let may_stop = self.shared.narrowing.iter().any(|it| it.accepts(expect));
            match ring_px {
                Some(_) if !may_stop => continue,
                Some(radius_px) => self.promise(radius_px, priority),
                None => {}
            }
            self.culled(source, count);
            return Some(chosen);
        }
        let why = if most == room { Slow::Overflow } else { Slow::GaveUp };
        self.drew_everything(source, why);
        None
    }

    /// The circle outside which a source of this priority is expected to lose to a hit that was already
    /// found. A source that cannot be hit has no such circle, since it may hide anything.
    fn circle_for(&self, priority: Option<i32>) -> Option<Circle> {
        Some(self.shared.narrowing.as_ref()?.circle_for(priority?))
    }

    fn ties(&self) -> Option<Circle> {
        self.shared.narrowing.as_ref()?.ties()
    }

    /// The pixels at which a source of this priority still matters.
    fn reach_for(&self, priority: Option<i32>) -> Window {
        let Some(circle) = self.circle_for(priority) else { return self.probe.window };
        let circles = self.ties().into_iter();
        circles.map(|ties| self.window_of(ties)).fold(self.window_of(circle), Window::union)
    }

    fn promise(&mut self, within_px: f32, priority: Option<i32>) {
        if let Some((narrowing, priority)) = self.shared.narrowing.as_mut().zip(priority) {
            narrowing.promise(within_px, priority);
        }
    }

    fn window_of(&self, circle: Circle) -> Window {
        let window = self.probe.view().window_at(circle.pointer, circle.radius_px as u32);
        window.unwrap_or(self.probe.window)
    }
}
