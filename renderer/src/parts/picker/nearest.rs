//! The hit at a position, or the nearest within a radius.
//!
//! The pick draws the window around the pointer with its points padded, then draws it as the picture
//! shows it, and merges the two by the rule of [`Padding`]. A first try takes `shortcuts`, which save
//! work and may leave the answer unsure. They never change a sure one.

use becalm_picking::{Answer, LogicalPos, Object, PaddedHit, Padding, View, Window};

use super::job::{Attempt, Reading};
use super::landing::{Landing, Layout, Padded, Recorded};
use super::recorder::{Recorder, size_of_window};
use super::search::Circle;
use super::shortcuts::Shortcuts;
use super::{settings::Result, target::IdTarget, transfer::Transfer};

pub(super) struct Nearest {
    pointer: LogicalPos,
    radius_px: u32,
    /// The pixels within the radius.
    window: Window,
    /// The radius, or how far out the picture is read to settle a tie between padded points if that is more.
    wide_px: u32,
    /// The pixels within that.
    pub(super) wide_window: Window,
    shortcuts: Shortcuts,
}

impl Nearest {
    /// There is none if the pointer is outside the view.
    pub(super) fn new(
        view: &View,
        pointer: LogicalPos,
        radius_px: u32,
        padding_px: f32,
    ) -> Option<Self> {
        let wide_px = radius_px.max(Padding::tie_reach_px(padding_px));
        Some(Self {
            pointer,
            radius_px,
            window: view.window_at(pointer, radius_px)?,
            wide_px,
            wide_window: view.window_at(pointer, wide_px)?,
            shortcuts: Shortcuts::new(Circle { pointer, radius_px: radius_px as f32 }),
        })
    }

    pub(super) fn record(&mut self, recorder: &mut Recorder, attempt: Attempt) -> Result<Recorded> {
        // A window is often smaller than this, but the same resources then serve every pick.
        let size = [2 * self.wide_px + 1; 2];
        let mut transfer = Transfer::open(recorder.inputs, &[size; 2])?;
        transfer.is_reused = true;
        let target = IdTarget::reuse(
            recorder.inputs.reused.target.take(),
            &recorder.inputs.gpu,
            recorder.target_size(size),
            recorder.settings.config.order,
        )?;
        let layout = self.draw(recorder, attempt, &target, &mut transfer)?;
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
        let window = self.window;
        if attempt == Attempt::First {
            if self.shortcuts.try_picture_alone(recorder, target, window)? {
                recorder.copy(transfer, target, window, size_of_window(window));
                return Ok(Layout { window, padded: None });
            }
            self.shortcuts.allow_narrowing(recorder);
        }
        let padded = Padded { window, padding_px: recorder.settings.padding_px };
        recorder.draw_passes(target, padded, self.wide_window, |recorder, pass| {
            recorder.copy(transfer, target, pass.window, size_of_window(pass.window));
            self.shortcuts.note_pass(recorder, pass);
            Ok(())
        })
    }

    pub(super) fn read(&self, landing: &Landing<'_>) -> Reading {
        let priority = |object: &Object| landing.priority(object);
        let Some(padded) = landing.drawing.layout.padded else {
            let picture = landing.picture(self.window);
            // With no padding there is no tie, and none that is stale.
            let mut found = PaddedHit::default();
            found.hit = picture.hit(self.pointer, self.radius_px, priority);
            let is_sure = self.shortcuts.have_held(landing, &[picture], found);
            return Reading { answer: Answer::Hit(found.hit), is_sure };
        };

        let picture = landing.picture(self.wide_window);
        let grown = landing.padded(padded, self.window);
        let images = [grown, picture];
        let points = landing.point_sources(&images);
        let padding_px = landing.drawing.points.tie_padding_px(padded.padding_px);
        let padding = Padding::new(grown, padding_px, &points);
        let found = padding.hit(&picture, self.pointer, self.radius_px, priority);

        // The padding of a removed point may have covered another's, and a second try draws without it. An
        // occluder has padding only in a part that names no source, which would draw it again.
        let is_removed = |object: &Object| {
            let is_occluder = landing.settings.priority(object.source).is_none();
            let is_named = landing.drawing.points.named.contains(&object.source);
            let is_point = points.contains(&object.source);
            is_point && priority(object).is_none() && (is_named || !is_occluder)
        };
        let may_be_covered = found.met_stale_padding && !grown.objects(is_removed).is_empty();
        let is_sure = !may_be_covered && self.shortcuts.have_held(landing, &images, found);
        Reading { answer: Answer::Hit(found.hit), is_sure }
    }
}
