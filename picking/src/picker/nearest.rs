//! The hit at a position, or the nearest within a radius.
//!
//! The first pass draws the window around the pointer with enlarged (padded) points. If any point was
//! padded, a second pass draws the *picture*: the window as the frame showed it. [`Padding`] merges the
//! two.
//!
//! A hover saves work by three guesses. If the searches already show that one is wrong, the usual passes follow
//! at once. If only the texels show it, the hover is picked again without guesses.
//!
//! - A point that is visible under the pointer always beats padding. So if the last hover hit such a point,
//!   the next draws the picture first, and skips the padded pass if an index finds a point that covers the
//!   pointer.
//! - If the searches find no padded point near the window, the padded pass also serves as the picture.
//! - With a radius, searches stop at the first hit that they expect, as `narrowing` describes.
//!
//! Any other pick must be right the first time, since a new frame may replace its own before a second try.
//! So its searches stop only at an object that certainly covers a pixel, and only if anything that might
//! hide that object would be an equally good hit. That holds when no source is an occluder or has a
//! priority, and every part lists its sources and searches each of them. The expected hit can then be
//! missing only if it is an object that its own part no longer contains.

use alloc::string::String;

use super::frame::Scope;
use super::images::Reader;
use super::job::Reading;
use super::narrowing::{Circle, Expect, Narrowing};
use super::pass::{Drawn, Plan};
use crate::{Answer, Hit, LogicalPos, Object, Padding, Readback, View, Window};

/// Which shortcuts a [`Nearest`] takes when it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    /// No shortcuts: everything that can show in the window is drawn.
    Exact,
    /// No shortcuts, and it draws this larger window, whose ids are kept.
    Within(Window),
    /// Searches stop at a hit that is certain.
    Careful,
    /// All three guesses of a hover. `expects_point` is true if the last hover hit a visible point.
    Guessing { expects_point: bool },
}

#[derive(Debug)]
pub(super) struct Nearest {
    pointer: LogicalPos,
    radius_px: u32,
    padding_px: f32,
    /// The pixels within the radius.
    window: Window,
    /// The pick radius, or if it is larger, the distance within which ties between padded points are
    /// settled.
    wide_px: u32,
    /// The pixels within `wide_px`.
    wide_window: Window,
    way: Way,
}

impl Nearest {
    /// `None` if the pointer is outside the view.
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
            padding_px,
            window: view.window_at(pointer, radius_px)?,
            wide_px,
            wide_window: view.window_at(pointer, wide_px)?,
            way: Way::Exact,
        })
    }

    /// All the pixels that it may read.
    pub(super) fn wide_window(&self) -> Window {
        self.wide_window
    }

    pub(super) fn set_way(&mut self, way: Way) {
        self.way = way;
    }

    fn is_guessing(&self) -> bool {
        matches!(self.way, Way::Guessing { .. })
    }

    fn starts_with_picture(&self) -> bool {
        let saves_a_pass = self.radius_px == 0 && self.padding_px > 0.0;
        saves_a_pass && self.way == Way::Guessing { expects_point: true }
    }

    /// The pass that follows those that have been drawn.
    pub(super) fn next_pass(&self, scope: &Scope, drawn: &[Drawn]) -> Option<Plan> {
        let whole = Circle { pointer: self.pointer, radius_px: self.radius_px as f32 };
        let narrowing = match self.way {
            Way::Guessing { .. } => Some(Narrowing::new(whole, Expect::Likely)),
            Way::Careful if drawn.iter().all(|pass| pass.is_accounted_for) => {
                Some(Narrowing::new(whole, Expect::Certain))
            }
            Way::Careful | Way::Exact | Way::Within(_) => None,
        };
        let pass = |window| match self.way {
            Way::Within(larger) => Plan::of_scene(scope, larger),
            // At the view's edge a window is smaller than this.
            _ => Plan::of_scene(scope, window).usually_within(Some([2 * self.wide_px + 1; 2])),
        };

        // If the first pass took a shortcut that did not work out, ignore it and draw the usual passes.
        let usual_passes = match drawn {
            [] if self.starts_with_picture() => return Some(pass(self.window).narrowed(narrowing)),
            [picture] if self.starts_with_picture() && picture.shows_point() => return None,
            [_, later @ ..] if self.starts_with_picture() => later,
            [narrowed, later @ ..] if narrowing.is_none() && narrowed.has_promises() => later,
            all => all,
        };
        match usual_passes {
            // The padded pass goes first. Padded points come closer to the pointer, so its searches can
            // stop at a smaller radius.
            [] => Some(pass(self.window).padded(self.padding_px).narrowed(narrowing)),
            [padded] if padded.padded.is_empty() => None,
            [padded] if self.is_guessing() && !padded.may_show_padding => None,
            [padded] => {
                let ties_px = Padding::tie_reach_px(self.padding_px) as f32;
                let narrowing = narrowing.and(padded.narrowing.as_ref());
                let narrowing =
                    narrowing.map(|it| it.with_ties(ties_px, !padded.may_show_surfaces));
                Some(pass(self.wide_window).narrowed(narrowing))
            }
            _ => None,
        }
    }

    pub(super) fn read(&self, reader: &Reader<'_>) -> Result<Reading, String> {
        let priority = |object: &Object| reader.priority(object);
        let passes = reader.images.passes();
        let last = reader.images.last();
        let is_padding = |&at: &usize| !passes[at].padded.is_empty() && last.padding_px == 0.0;
        let Some(padded_at) = passes.len().checked_sub(2).filter(is_padding) else {
            let picture = reader.picture(self.window)?;
            let hit = picture.hit(self.pointer, self.radius_px, priority);
            let is_sure = if self.starts_with_picture() && passes.len() == 1 {
                self.shows_point(reader)
            } else {
                picture.find(|object| last.padded.contains(&object.source)).is_none()
            };
            return Ok(judge(hit, is_sure, reader, &[picture]));
        };

        let picture = reader.picture(self.wide_window)?;
        let grown = reader.crop(padded_at, self.window)?;
        let padding = Padding::new(grown, passes[padded_at].padding_px, reader.points());
        let found = padding.hit(&picture, self.pointer, self.radius_px, priority);
        let lacks_ties = found.read_ties && last.narrowing.iter().any(|it| it.ties().is_none());
        // A removed point's padding may have hidden that of another point. A second try draws without it.
        let is_sure = !found.met_stale_padding && !lacks_ties;
        Ok(judge(found.hit, is_sure, reader, &[grown, picture]))
    }

    /// Whether the next hover is likely to need only the picture.
    pub(super) fn ended_on_point(&self, reader: &Reader<'_>) -> bool {
        self.radius_px == 0 && reader.images.passes()[0].shows_point() && self.shows_point(reader)
    }

    /// Whether a point is visible at the pointer. Only for a pick with no radius, whose window is that one
    /// pixel.
    fn shows_point(&self, reader: &Reader<'_>) -> bool {
        let is_point = |object: &Object| reader.points().contains(&object.source);
        reader.picture(self.window).is_ok_and(|picture| picture.find(is_point).is_some())
    }
}

/// Drops the hit if a promise of `narrowing` was not fulfilled, since the image may then lack a better one.
fn judge(hit: Option<Hit>, is_sure: bool, reader: &Reader<'_>, images: &[Readback<'_>]) -> Reading {
    let is_met = meets_promises(hit, reader, images);
    Reading { answer: Answer::Hit(hit.filter(|_| is_met)), is_sure: is_sure && is_met }
}

/// Whether nothing that narrowing left undrawn could have beaten `hit`.
fn meets_promises(hit: Option<Hit>, reader: &Reader<'_>, images: &[Readback<'_>]) -> bool {
    let narrowing = reader.images.last().narrowing.as_ref();
    let Some(narrowing) = narrowing.filter(|it| it.has_promises()) else { return true };
    let Some(hit) = hit else { return false };
    let Some(priority) = reader.priority(&hit.object) else { return false };

    // Outside the promised circles some objects were not drawn, so the images cannot be trusted about an
    // object of higher priority there. One that shows may really be hidden by an undrawn object. One may
    // also be missing, under a blended surface that an undrawn object would have hidden. Either could
    // change the hit.
    let outranks = |object: &Object| reader.settings.priority(object.source) > Some(priority);
    let may_be_outranked = reader.settings.top_priority() > priority
        && (reader.images.passes().iter().any(|pass| pass.may_show_blended)
            || images.iter().any(|image| image.find(outranks).is_some()));
    narrowing.is_met_by(hit.distance_px, priority) && !may_be_outranked
}
