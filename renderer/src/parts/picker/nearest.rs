//! The hit at a position, or the nearest within a radius.
//!
//! The pick draws the scene with its points padded, then draws it as the picture shows it, and merges
//! the two by the rule of [`Padding`]. Three shortcuts save most of that work:
//!
//! - If no point comes near, the two images would be the same, so one is enough.
//! - If a point certainly shows under the pointer, no padding can beat it, so the picture is enough.
//! - Searches narrow the pick to the circle in which they expect a hit.
//!
//! The last two rest on what an index expects. The landing checks that against what the GPU drew, and if
//! it was wrong, a second try takes neither.

use becalm_picking::{Answer, Hit, LogicalPos, Object, PaddedHit, Padding, Readback, View, Window};

use super::job::{Attempt, Reading};
use super::landing::{Landing, Layout, Padded, Recorded};
use super::recorder::{Recorder, size_of_window};
use super::search::{Circle, Narrowing};
use super::{settings::Result, target::IdTarget, transfer::Transfer};

/// Padding that first certainly covers a pixel this far out is not expected to reach the pointer.
const CLEAR_OF_POINTER_PX: f32 = 2.0;

pub(super) struct Nearest {
    pointer: LogicalPos,
    radius_px: u32,
    /// The pixels within the radius.
    window: Window,
    /// How far out the picture is read to settle a tie between padded points.
    ties_px: u32,
    /// The pixels within that and the radius.
    pub(super) wide_window: Window,
    expected: Expected,
}

/// What the shortcuts of a pick have counted on.
#[derive(Default)]
struct Expected {
    /// That a point shows under the pointer. The padding was not drawn.
    shown_point: bool,
    /// That no padding takes the pointer's own pixel. The picture around it was not drawn in full.
    no_tie: bool,
    /// That each of these promises is kept. What lies beyond them was not drawn.
    hits: Vec<Narrowing>,
    /// Whether blended surfaces were drawn, which makes those promises weaker.
    among_blended: bool,
}

impl Nearest {
    /// There is none if the pointer is outside the view.
    pub(super) fn new(
        view: &View,
        pointer: LogicalPos,
        radius_px: u32,
        padding_px: f32,
    ) -> Option<Self> {
        let ties_px = Padding::tie_reach_px(padding_px);
        Some(Self {
            pointer,
            radius_px,
            window: view.window_at(pointer, radius_px)?,
            ties_px,
            wide_window: view.window_at(pointer, radius_px.max(ties_px))?,
            expected: Expected::default(),
        })
    }

    pub(super) fn record(&mut self, recorder: &mut Recorder, attempt: Attempt) -> Result<Recorded> {
        // A window is often smaller than this, but the same resources then serve every pick.
        let size = [2 * self.radius_px.max(self.ties_px) + 1; 2];
        let mut transfer = Transfer::open(recorder.inputs, &[size; 2])?;
        transfer.is_reused = true;
        let target = IdTarget::reuse(
            recorder.inputs.reused.target.take(),
            &recorder.inputs.gpu,
            recorder.target_size(size),
            recorder.settings.config.order,
        );
        let layout = self.draw(recorder, attempt, &target, &mut transfer)?;
        self.expected.hits = std::mem::take(&mut recorder.inputs.searches.narrowed);
        recorder.inputs.reused.target = Some(target);
        Ok(Recorded { transfer, layout })
    }

    fn draw(
        &mut self,
        recorder: &mut Recorder,
        attempt: Attempt,
        target: &IdTarget,
        transfer: &mut Transfer,
    ) -> Result<Layout> {
        let Self { pointer, window, wide_window, .. } = *self;
        let padding_px = recorder.settings.padding_px;
        let circle = |radius_px: u32| Circle { pointer, radius_px: radius_px as f32 };
        let aim = (attempt == Attempt::First).then_some(circle(self.radius_px));
        let one_image = Layout { window, padded: None };

        // While the pointer is on a dense cloud, try the picture alone.
        let tries_picture = aim.is_some() && !recorder.inputs.reused.padding_first;
        if tries_picture && self.radius_px == 0 && padding_px > 0.0 {
            recorder.inputs.searches.aim = aim;
            let drew = recorder.draw_scene(target, window, 0.0)?;
            if recorder.inputs.searches.point_covers_pointer && !drew.surfaces {
                recorder.copy(transfer, target, window, size_of_window(window));
                self.expected.shown_point = true;
                return Ok(one_image);
            }
            recorder.restart();
        }

        // The padding goes first. It comes nearer to the pointer, and so narrows the pick more.
        recorder.inputs.searches.aim = aim;
        let drew = recorder.draw_scene(target, window, padding_px)?;
        recorder.copy(transfer, target, window, size_of_window(window));
        self.expected.among_blended = drew.blended;
        if padding_px == 0.0 || !drew.points {
            recorder.inputs.reused.padding_first = true;
            return Ok(one_image);
        }

        // Then the picture, which must be whole around the pointer if the padding may reach that.
        let searches = &mut recorder.inputs.searches;
        let nearest_px = searches.narrowed.iter().map(|hit| hit.within_px).reduce(f32::min);
        let may_tie = nearest_px.is_none_or(|px| px < CLEAR_OF_POINTER_PX);
        let ties_px = Padding::tie_reach_px(recorder.points.tie_padding_px(padding_px));
        searches.ties = (may_tie && ties_px > 0).then_some(circle(ties_px));
        searches.has_surfaces = drew.surfaces;
        searches.point_covers_pointer = false;
        self.expected.among_blended |= recorder.draw_scene(target, wide_window, 0.0)?.blended;
        recorder.copy(transfer, target, wide_window, size_of_window(wide_window));

        let searches = &recorder.inputs.searches;
        self.expected.no_tie = searches.ties.is_none();
        recorder.inputs.reused.padding_first = drew.surfaces || !searches.point_covers_pointer;
        Ok(Layout { window: wide_window, padded: Some(Padded { window, padding_px }) })
    }

    pub(super) fn read(&self, landing: &Landing<'_>) -> Reading {
        let priority = |object: &Object| landing.priority(object);
        let mut images = Vec::from_iter(landing.padded(self.window));
        images.push(landing.picture(if images.is_empty() {
            self.window
        } else {
            self.wide_window
        }));
        let points = landing.point_sources(&images);

        let picture = &images[images.len() - 1];
        let mut merged = PaddedHit::default();
        if let Some(Padded { padding_px, .. }) = landing.drawing.layout.padded {
            let padding =
                Padding::new(images[0], landing.drawing.points.tie_padding_px(padding_px), &points);
            merged = padding.hit(picture, self.pointer, self.radius_px, priority);
        } else {
            merged.hit = picture.hit(self.pointer, self.radius_px, priority);
        }

        let shows_point = || !picture.objects(|object| points.contains(&object.source)).is_empty();
        let lacks_padding = self.expected.shown_point && !shows_point();
        let lacks_ties = self.expected.no_tie && merged.read_ties;
        let is_wrong = lacks_padding || lacks_ties || merged.met_stale_padding;
        let is_sure = !is_wrong && self.keeps_promises(merged.hit, landing, &images);
        Reading { answer: Answer::Hit(merged.hit), is_sure }
    }

    /// Whether nothing that narrowing left undrawn could have beaten `hit`.
    fn keeps_promises(&self, hit: Option<Hit>, landing: &Landing, images: &[Readback]) -> bool {
        let promises = &self.expected.hits;
        if promises.is_empty() {
            return true;
        }
        let Some(hit) = hit else { return false };
        let Some(priority) = landing.priority(&hit.object) else { return false };
        let is_kept = |promise: &Narrowing| {
            hit.distance_px <= promise.within_px && priority >= promise.priority
        };

        // Leaving something undrawn mostly uncovers what is behind it. But what it uncovers may be blended
        // over a rival, or be a point that beats the rival's padding. So the hit stands only if no higher
        // priority can have been in the window at all.
        let may_be_outranked = if self.expected.among_blended {
            landing.settings.top_priority() > priority
        } else {
            let outranks =
                |object: &Object| landing.settings.priority(object.source) > Some(priority);
            images.iter().any(|image| !image.objects(outranks).is_empty())
        };
        promises.iter().all(is_kept) && !may_be_outranked
    }
}
