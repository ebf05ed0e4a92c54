//! What slow picks have cost in one picture, and so how large a window of ids is worth drawing.
//!
//! With no index, a pick costs a frame's vertex work however small its window is. In a heavy scene the whole
//! view costs only about twice that, and in a light one hundreds of times as much. The next frame may come at
//! any time, and waste it. So a window's pixels may cost about what the slow picks of this picture have cost, or
//! would have without kept ids. All hovers together then take at most about twice as long as with nothing kept.
//!
//! The prices below are a software adapter's. A GPU is cheaper on all counts, so there they err towards
//! keeping less.

use core::time::Duration;

use super::pass::Drawn;
use crate::Ticket;

/// No pick costs less. One that was not timed counts as this.
const LEAST_PICK: Duration = Duration::from_micros(100);
/// To make, clear and draw a pixel.
const PIXEL_NS: u128 = 20;
/// To draw an object that an index leaves out of a small window.
const OBJECT_NS: u128 = 500;
/// A large window may lose the help of the indexes. Drawing all that they spare may cost this many slow picks.
const PICKS_FOR_OBJECTS: u128 = 4;
/// That can take seconds, so a pick's time counts for it only after this many, of which one may have been held up.
const PICKS_TO_TRUST: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Credit {
    saved_up: Duration,
    /// What a slow pick costs: the least that one has taken, since any may have waited behind other work.
    pick: Option<Duration>,
    picks_timed: u32,
    /// Whether a pick has come back, so that the frame itself is done.
    is_frame_done: bool,
    /// The latest slow pick, and whether the frame was done when it set out.
    awaited: Option<(Ticket, bool)>,
    spared_objects: u64,
}

impl Credit {
    /// Takes note of a pick at a position that was drawn in its own window.
    pub(super) fn submitted(&mut self, ticket: Ticket, passes: &[Drawn]) {
        if passes.iter().any(|pass| pass.is_slow) {
            self.awaited = Some((ticket, self.is_frame_done));
            let spared = passes.iter().map(|pass| pass.spared_objects);
            self.spared_objects = spared.fold(self.spared_objects, u64::max);
        }
    }

    pub(super) fn landed(&mut self, ticket: Ticket, took: Option<Duration>) {
        let Some((_, is_fair)) = self.awaited.take_if(|(own, _)| *own == ticket) else { return };
        self.is_frame_done = true;
        if is_fair {
            let took = took.unwrap_or_default().max(LEAST_PICK);
            self.pick = Some(self.pick.map_or(took, |least| least.min(took)));
            self.picks_timed = self.picks_timed.saturating_add(1);
        }
        self.add_pick();
    }

    /// Counts a slow pick, or one that kept ids have spared.
    pub(super) fn add_pick(&mut self) {
        self.saved_up = self.saved_up.saturating_add(self.pick.unwrap_or(LEAST_PICK));
    }

    /// How many pixels it pays for.
    pub(super) fn pixels(&self) -> u64 {
        let Some(pick) = self.pick else { return 0 };
        let trusted = if self.picks_timed < PICKS_TO_TRUST { LEAST_PICK } else { pick };
        if u128::from(self.spared_objects) * OBJECT_NS > trusted.as_nanos() * PICKS_FOR_OBJECTS {
            return 0;
        }
        (self.saved_up.as_nanos() / PIXEL_NS).try_into().unwrap_or(u64::MAX)
    }

    pub(super) fn spend(&mut self, pixels: u64) {
        let price = Duration::from_nanos(pixels.saturating_mul(PIXEL_NS as u64));
        self.saved_up = self.saved_up.saturating_sub(price);
    }
}
