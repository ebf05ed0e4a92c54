//! The hit at a position, or the nearest within a radius.
//!
//! One pass draws the window around the pointer with its points padded. If any were, a second draws it as the
//! picture shows it, and the two are merged by the rule of [`Padding`].
//!
//! A hover saves work by three guesses. Each is checked against the texels, and if one was wrong, the hover is
//! picked again without them.
//!
//! - If a point shows under the pointer, no padding can beat it. So after a hover that ended there, the next
//!   draws the picture first, and stops if an index finds a point that covers the pointer.
//! - If the searches find no padded point, the padded pass is the picture too.
//! - With a radius, searches stop at the first hit that they expect, as `narrowing` describes.
//!
//! Any other pick must be right the first time, since its frame may be gone before a second try. So its searches
//! stop only at what certainly covers a pixel, and only if all that might hide that is as good a hit: no source
//! is an occluder or has a priority, and every part lists its sources and searches each. A promise can then be
//! broken only by an object that its own part no longer contains.

use alloc::string::String;

use super::frame::Scope;
use super::images::Reader;
use super::job::Reading;
use super::narrowing::{Circle, Expect, Narrowing};
use super::pass::{Drawn, Plan};
use crate::{Answer, Hit, LogicalPos, Object, Padding, Readback, View, Window};

/// How a [`Nearest`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    /// With nothing left out.
    Exact,
    /// The same in a larger window, which is kept.
    Within(Window),
    /// Narrowed by what is certain.
    Careful,
    /// With the guesses of a hover.
    Guessing { expects_point: bool },
}

#[derive(Debug)]
pub(super) struct Nearest {
    pointer: LogicalPos,
    radius_px: u32,
    padding_px: f32,
    /// The pixels within the radius.
    window: Window,
    /// The radius, or how far out the picture is read to settle a tie between padded points if that is more.
    wide_px: u32,
    /// The pixels within that.
    wide_window: Window,
    way: Way,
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

        // A first pass that turns out not to serve is passed over.
        let usual_passes = match drawn {
            [] if self.starts_with_picture() => return Some(pass(self.window).narrowed(narrowing)),
            [picture] if self.starts_with_picture() && picture.shows_point() => return None,
            [_, later @ ..] if self.starts_with_picture() => later,
            [narrowed, later @ ..] if narrowing.is_none() && narrowed.has_promises() => later,
            all => all,
        };
        match usual_passes {
            // The padding goes first. It comes nearer to the pointer, and so narrows the pick more.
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
        // The padding of a removed point may have covered another's, and a second try draws without it.
        let is_sure = !found.met_stale_padding && !lacks_ties;
        Ok(judge(found.hit, is_sure, reader, &[grown, picture]))
    }

    /// Whether the next hover is likely to need only the picture.
    pub(super) fn ended_on_point(&self, reader: &Reader<'_>) -> bool {
        self.radius_px == 0 && reader.images.passes()[0].shows_point() && self.shows_point(reader)
    }

    /// For a pick with no radius, whose window is the pointer's pixel.
    fn shows_point(&self, reader: &Reader<'_>) -> bool {
        let is_point = |object: &Object| reader.points().contains(&object.source);
        reader.picture(self.window).is_ok_and(|picture| picture.find(is_point).is_some())
    }
}

/// A hit beyond a broken promise was read from an incomplete image, so it is dropped.
fn judge(hit: Option<Hit>, is_sure: bool, reader: &Reader<'_>, images: &[Readback<'_>]) -> Reading {
    let is_kept = keeps_promises(hit, reader, images);
    Reading { answer: Answer::Hit(hit.filter(|_| is_kept)), is_sure: is_sure && is_kept }
}

/// Whether nothing that narrowing left undrawn could have beaten `hit`.
fn keeps_promises(hit: Option<Hit>, reader: &Reader<'_>, images: &[Readback<'_>]) -> bool {
    let narrowing = reader.images.last().narrowing.as_ref();
    let Some(narrowing) = narrowing.filter(|it| it.has_promises()) else { return true };
    let Some(hit) = hit else { return false };
    let Some(priority) = reader.priority(&hit.object) else { return false };

    // Beyond the promises the images lack what was left undrawn, so they may be wrong about an object
    // of higher priority there. If one shows, it may really be hidden. Among blended surfaces one may
    // even be missing, under a surface that would have been hidden. Either could change the hit.
    let outranks = |object: &Object| reader.settings.priority(object.source) > Some(priority);
    let may_be_outranked = reader.settings.top_priority() > priority
        && (reader.images.passes().iter().any(|pass| pass.may_show_blended)
            || images.iter().any(|image| image.find(outranks).is_some()));
    narrowing.is_kept_by(hit.distance_px, priority) && !may_be_outranked
}
