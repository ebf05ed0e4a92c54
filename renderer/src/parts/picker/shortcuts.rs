//! Work that a pick at a position leaves out, on the strength of what an index expects.
//!
//! - If a point certainly shows under the pointer, no padding can beat it, so the picture is enough.
//! - Searches narrow the pick to the circle in which they expect a hit.
//! - If no padding comes near the pointer, there is no tie to settle, so the picture around it need not be
//!   drawn in full.
//!
//! Each expectation is noted as the pick is drawn, and checked against what the GPU drew. If one was wrong,
//! the picker makes a second try, which expects nothing.

use becalm_picking::{Hit, Object, PaddedHit, Padding, Readback, Window};

use super::landing::Landing;
use super::passes::{Pass, Shows};
use super::recorder::{Drew, Recorder};
use super::search::{Circle, Narrowing};
use super::{settings::Result, target::IdTarget};

/// Padding that first certainly covers a pixel this far out is not expected to reach the pointer.
const CLEAR_OF_POINTER_PX: f32 = 2.0;

pub(super) struct Shortcuts {
    /// The pointer and its radius.
    aim: Circle,
    /// That a point shows under the pointer. The padding was not drawn.
    expects_point: bool,
    /// That no padding takes the pointer's own pixel. The picture around it was not drawn in full.
    expects_no_tie: bool,
    /// The hits that searches expect. What lies beyond them was not drawn.
    promises: Vec<Narrowing>,
    /// Whether blended surfaces were drawn, which makes those promises weaker.
    is_among_blended: bool,
}

impl Shortcuts {
    pub(super) fn new(aim: Circle) -> Self {
        Self {
            aim,
            expects_point: false,
            expects_no_tie: false,
            promises: Vec::new(),
            is_among_blended: false,
        }
    }

    pub(super) fn allow_narrowing(&self, recorder: &mut Recorder) {
        recorder.inputs.searches.aim = Some(self.aim);
    }

    /// Draws the picture, and says whether that is expected to be enough. If not, nothing stays recorded.
    ///
    /// It is tried only if it would have served the last pick, as while the pointer is on a dense cloud.
    pub(super) fn try_picture_alone(
        &mut self,
        recorder: &mut Recorder,
        target: &IdTarget,
        window: Window,
    ) -> Result<bool> {
        let would_save_a_pass = self.aim.radius_px == 0.0 && recorder.settings.padding_px > 0.0;
        if !would_save_a_pass || recorder.inputs.reused.last_needed_padding {
            return Ok(false);
        }
        self.allow_narrowing(recorder);
        let drew = recorder.draw_scene(target, window, 0.0)?;
        self.expects_point = recorder.inputs.searches.point_covers_pointer && !drew.surfaces;
        if !self.expects_point {
            recorder.restart();
        }
        Ok(self.expects_point)
    }

    /// Notes what a pass has counted on, and readies the searches for the next.
    pub(super) fn note_pass(&mut self, recorder: &mut Recorder, pass: Pass) {
        self.is_among_blended |= pass.drew.blended;
        self.promises.clone_from(&recorder.inputs.searches.narrowed);
        match pass.shows {
            Shows::PictureAlone => recorder.inputs.reused.last_needed_padding = true,
            Shows::Padding => self.ready_for_picture(recorder, pass.drew),
            Shows::Picture => {
                let searches = &recorder.inputs.searches;
                self.expects_no_tie = searches.ties.is_none();
                let point_shows = searches.point_covers_pointer && !searches.has_surfaces;
                recorder.inputs.reused.last_needed_padding = !point_shows;
            }
        }
    }

    /// The picture must be whole around the pointer if the padding may reach that.
    fn ready_for_picture(&self, recorder: &mut Recorder, padded: Drew) {
        let is_clear = self.promises.iter().all(|hit| hit.within_px >= CLEAR_OF_POINTER_PX);
        let may_tie = self.promises.is_empty() || !is_clear;
        let padding_px = recorder.points.tie_padding_px(recorder.settings.padding_px);
        let radius_px = Padding::tie_reach_px(padding_px) as f32;
        let searches = &mut recorder.inputs.searches;
        searches.ties = (may_tie && radius_px > 0.0).then_some(Circle { radius_px, ..self.aim });
        searches.has_surfaces = padded.surfaces;
        searches.point_covers_pointer = false;
    }

    /// Whether `images` bear out all that was expected, so that what was `found` in them is sure.
    pub(super) fn have_held(
        &self,
        landing: &Landing,
        images: &[Readback],
        found: PaddedHit,
    ) -> bool {
        let lacks_padding = self.expects_point && !shows_point(landing, images);
        let lacks_ties = self.expects_no_tie && found.read_ties;
        !lacks_padding && !lacks_ties && self.keeps_promises(found.hit, landing, images)
    }

    /// Whether nothing that narrowing left undrawn could have beaten `hit`.
    fn keeps_promises(&self, hit: Option<Hit>, landing: &Landing, images: &[Readback]) -> bool {
        if self.promises.is_empty() {
            return true;
        }
        let Some(hit) = hit else { return false };
        let Some(priority) = landing.priority(&hit.object) else { return false };
        let is_kept = |promise: &Narrowing| {
            hit.distance_px <= promise.within_px && priority >= promise.priority
        };

        // Beyond the promises the images lack what was left undrawn, so they may be wrong about an object
        // of higher priority there. If one shows, it may really be hidden. Among blended surfaces one may
        // even be missing, under a surface that would have been hidden. Either could change the hit.
        let may_be_outranked = if self.is_among_blended {
            landing.settings.top_priority() > priority
        } else {
            let outranks =
                |object: &Object| landing.settings.priority(object.source) > Some(priority);
            images.iter().any(|image| !image.objects(outranks).is_empty())
        };
        self.promises.iter().all(is_kept) && !may_be_outranked
    }
}

fn shows_point(landing: &Landing, images: &[Readback]) -> bool {
    let points = landing.point_sources(images);
    let is_point = |object: &Object| points.contains(&object.source);
    images.iter().any(|image| !image.objects(is_point).is_empty())
}
