//! What a part is handed while it draws: the searches of its indexes, and what it can tell the picker.

use alloc::vec::Vec;

use super::narrowing::{Circle, Expect, Narrowing};
use super::part::Probe;
use super::rule::{Drawing, Rule};
use super::told::Told;
use crate::{Beam, BoundsIndex, Cover, PointIndex, Query, SearchError, SearchScratch};
use crate::{Order, SizeBound, Source, Splat, Window};

/// What a search of points may take: about 4 to 7 ms, or 40 where many depths tie. The searches of a
/// narrowed pass share it. Any other has many points by its nature, so there each search has its own.
const STEPS: usize = 150_000;
/// Once those are used up, a search still gets these, which is enough for a cloud that prunes well.
const LEAST_STEPS: usize = 4_000;
/// A search of bounds is worth one find for each pixel and this many more, which take a few milliseconds.
const SPARE_FINDS: usize = 20_000;
/// What a candidate point is taken to need in a vertex buffer, as `point_query` states.
const POINT_BYTES: usize = 32;
/// If this many objects may each cover a pixel, one is likely to.
const LIKELY_CHANCES: usize = 32;

/// Why a pick drew all of a source, at about the cost of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Slow {
    /// It has no index yet, or nothing in the pick searched one.
    #[error("it has no index")]
    NoIndex,
    /// Its candidates do not fit in [`candidate_bytes`](crate::PickerConfig::candidate_bytes).
    #[error("its candidates do not fit")]
    Overflow,
    /// Its search could prune too little and gave up, or had no valid bound on the size of points.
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

/// Finds what a part must draw in its [`Turn`](crate::Turn). A part with no index draws everything, and needs
/// none of this but the [`probe`](Self::probe).
///
/// Each search gives candidates, or `None` if everything must be drawn. It passes over what a question leaves
/// out, and tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none.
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

    /// Says what the part's next draws are, and gives whether to make them in this turn. Tell the same draws in
    /// each turn, in the picture's order, and each before its search.
    ///
    /// It leaves out ignored sources, and gives the part a second turn if its rule needs that. Searches and
    /// stacks then follow the rule. A source that is not told is taken to be [`Rule::Solid`].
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

    /// Names `source` as points, and gives the physical pixels to add to their least radius. Call it in
    /// each turn that may draw them. A source that is not named is a surface.
    ///
    /// A point that shows beats one that reaches the pixel only by padding, so the scene may be drawn
    /// twice. This is 0 in the pass that draws the picture as it was, and for a source that cannot be
    /// hit. Give none to points that have been removed since the frame, or their padding can cover
    /// that of the others.
    ///
    /// The detail of a named source's texels is reserved. It is 0, as `pick_texel` leaves it, or for a point
    /// that grows by less than this, as [`Padding::new`](crate::Padding::new) describes.
    pub fn pad(&mut self, source: Source) -> f32 {
        self.told.points.insert(source);
        if self.padding_px == 0.0 || self.probe.priority(source).is_none() {
            return 0.0;
        }
        self.told.padded.insert(source);
        self.padding_px
    }

    /// Says that the part has blended surfaces, and gives whether this is the turn for them.
    ///
    /// Only a part that calls this gets that second turn, after every part's opaque one. As in the picture,
    /// blended surfaces test depth and write none, so the one drawn on top is picked. A part that
    /// [tells](Self::tell) its draws need not ask.
    pub fn is_blended_phase(&mut self) -> bool {
        self.told.phases.has_second = true;
        self.phase == Phase::Blended
    }

    /// The part of the window that still matters, now that earlier searches may have found a hit near the
    /// pointer. A host that finds candidates in its own way can search just this.
    pub fn reach(&self) -> Window {
        self.reach_for(Some(self.probe.settings.top_priority()))
    }

    /// Says that a search of the host's own has left `count` objects of `source` to draw. The picker cannot
    /// tell what drawing the rest would cost, so it [keeps no ids](crate::PickerConfig::kept_bytes).
    pub fn culled(&mut self, source: Source, count: usize) {
        self.told.culled(source, count, None);
    }

    /// The same, for a search among `total` objects. Each is taken to cost what a point or four triangles do.
    /// Bounds do not tell what is inside them, so call this after a search of bounds too, if ids are to be kept.
    pub fn culled_from(&mut self, source: Source, count: usize, total: usize) {
        self.told.culled(source, count, Some(total));
    }

    /// Tells [`Picker::slow_pick`](crate::Picker::slow_pick) that all of `source` was drawn. Such a pick
    /// counts towards [keeping ids](crate::PickerConfig::kept_bytes), as does any in which a part makes no
    /// search.
    pub fn drew_everything(&mut self, source: Source, why: Slow) {
        self.told.drew_everything(source, why);
    }

    /// Says how many bytes are left for candidates, if the parts share one buffer. A turn starts with
    /// [`candidate_bytes`](crate::PickerConfig::candidate_bytes).
    pub fn set_candidate_room(&mut self, bytes: usize) {
        self.room_bytes = bytes;
    }

    /// A query for [`points`](Self::points) that are no larger than `size`. Its limit is what fits in the room
    /// for candidates, at 32 bytes each.
    pub fn point_query(&self, size: SizeBound) -> Query {
        let mut query = self.probe.point_query(size);
        query.window = self.reach();
        let spent = if self.shared.narrowing.is_some() { self.shared.steps_taken } else { 0 };
        query.steps = STEPS.saturating_sub(spent).max(LEAST_STEPS);
        query.limit = self.room_bytes / POINT_BYTES;
        query
    }

    /// The points of `source` to draw, in order. `cover` is as for [`PointIndex::search`]. The query's `nearest`
    /// is set here, and so are its `order` and `ties` if the source's rule was [told](Self::tell).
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
            // It may itself be behind a wall that a nearer point, drawn earlier, is in front of.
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
    /// `sift` is given ever wider beams, up to `whole`, each with the `wanted` objects that reach its
    /// frustum. It says how sure it is of a hit on `source` in that beam, and what it would draw
    /// there. The result is its last choice.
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
        // One surface hardly ever covers more than the first ring for certain.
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

    /// The circle outside which a source is expected to lose. One that cannot be hit has none, since it may
    /// hide anything.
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
