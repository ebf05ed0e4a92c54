//! The ids that are kept between two frames. [`Keeper`] decides which, and this holds their texels.

use becalm_picking::{Keeper, Ticket};

use super::job::{Job, Reading};
use super::landing::{Drawing, Landing, Recorded};
use super::pickable::Scene;
use super::recorder::Recorder;
use super::settings::{Result, Settings};
use super::transfer::Image;

pub(super) struct Kept {
    keeper: Keeper,
    ids: Option<Ids>,
    /// Whether a slow pick of this picture has met points, whose padding takes a second image.
    has_points: bool,
    /// How many requests it has answered.
    pub(super) answered: u64,
}

struct Ids {
    drawing: Drawing,
    images: Vec<Image>,
}

impl Kept {
    pub(super) fn new(kept_bytes: u64, limits: &wgpu::Limits) -> Self {
        // A window comes back in one buffer, in which its rows are padded. Half leaves room for that.
        let keeper = Keeper::new(kept_bytes.min(limits.max_buffer_size / 2));
        Self { keeper, ids: None, has_points: false, answered: 0 }
    }

    pub(super) fn forget(&mut self) {
        self.keeper.forget();
        self.ids = None;
        self.has_points = false;
    }

    /// What `job` reads from the kept ids, if they hold all that it needs.
    pub(super) fn read(&mut self, job: &Job, scene: Scene, settings: &Settings) -> Option<Reading> {
        if !self.keeper.read(job.window()?) {
            return None;
        }
        debug_assert!(
            self.ids.is_some(),
            "the keeper and the texels are kept and dropped together"
        );
        let Ids { drawing, images } = self.ids.as_ref()?;
        let reading = job.read(&Landing { scene, settings, drawing, images });
        if reading.is_sure {
            self.answered += 1;
        } else {
            // They hold the padding of points that have been removed. The next window will not.
            self.forget();
        }
        Some(reading)
    }

    /// Records a window to keep in the place of the job's own, if it is time for one.
    pub(super) fn record_larger(
        &mut self,
        recorder: &mut Recorder<'_>,
        ticket: Ticket,
        job: &Job,
    ) -> Option<Result<Recorded>> {
        let Job::Nearest(nearest) = job else { return None };
        let padding_px = if self.has_points { recorder.settings.padding_px } else { 0.0 };
        let images = if padding_px > 0.0 { 2 } else { 1 };
        let view = &recorder.scope.view;
        let window = self.keeper.next_window(ticket, view, nearest.wide_window, images)?;
        self.ids = None;
        let recorded = recorder.draw_window(window, padding_px);
        if !self.has_points && !recorder.points.is_empty() {
            // A part has points here that the smaller windows did not meet. Plan again for their padding.
            self.has_points = true;
            self.keeper.forget();
            recorder.restart();
            return None;
        }
        Some(recorded)
    }

    /// Takes note of a pick that drew its own window.
    pub(super) fn note_pick(&mut self, recorder: &Recorder<'_>, job: &Job) {
        // A search of a large region may give up in a scene where every hover is fast.
        let is_slow = recorder.drew_unsearched || recorder.inputs.searches.slow.is_some();
        if is_slow && matches!(job, Job::Nearest(_)) {
            self.keeper.count_slow_pick();
            self.has_points |= !recorder.points.is_empty();
        }
    }

    /// Keeps the images of a pick that has landed, if they are the ones that it waits for.
    pub(super) fn offer(&mut self, ticket: Ticket, drawing: Drawing, images: Vec<Image>) {
        if self.keeper.landed(ticket) {
            self.ids = Some(Ids { drawing, images });
        }
    }

    /// Takes note of a pick that failed, and says whether it was drawing a window to keep.
    pub(super) fn was_larger(&mut self, ticket: Ticket) -> bool {
        let was_larger = self.keeper.landed(ticket);
        if was_larger {
            self.forget();
        }
        was_larger
    }
}
