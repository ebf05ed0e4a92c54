//! Decides how large a window of ids is worth drawing and keeping, from the time that slow picks have taken
//! since the last frame. That accumulated time is the *credit*.
//!
//! A pick is *slow* if it draws a whole part, with no index. It then costs a frame's vertex work however
//! small its window is. Drawing the whole view instead costs only about twice that in a heavy scene, but
//! hundreds of times as much in a light one, and the next frame may make it useless at any time. So the
//! pixels of a kept window may cost only about as much as the slow picks of this frame have cost, counting
//! those that kept ids made unnecessary. All hovers together then take at most about twice as long as with
//! nothing kept.
//!
//! The costs below are those of a software rasteriser. A GPU is cheaper on all counts, so there the picker
//! keeps less than would be best.

use core::time::Duration;

use super::pass::Drawn;
use crate::Ticket;

/// The minimum cost of a pick. A pick that the host did not time is assumed to cost this.
const LEAST_PICK: Duration = Duration::from_micros(100);
/// The cost of allocating, clearing and drawing one pixel.
const PIXEL_NS: u128 = 20;
/// The cost of drawing one object that an index would have culled from a small window.
const OBJECT_NS: u128 = 500;
/// In a large window the indexes may cull nothing. A window is kept only if drawing all that they now cull
/// would cost at most this many slow picks.
const PICKS_FOR_OBJECTS: u128 = 4;
/// Drawing all of that can take seconds, and a single timing may include an unrelated delay. So for that
/// comparison, the measured time of a pick is used only once this many have been timed.
const PICKS_TO_TRUST: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Credit {
    saved_up: Duration,
    /// What a slow pick costs: the least that one has taken, since any may have waited behind other work.
    pick: Option<Duration>,
    picks_timed: u32,
    /// Whether a slow pick has come back. If so, the GPU has finished the frame, which no longer inflates
    /// timings.
    is_frame_done: bool,
    /// The latest slow pick, and whether the GPU had finished the frame when that pick was submitted.
    awaited: Option<(Ticket, bool)>,
    spared_objects: u64,
}

impl Credit {
    /// Records a pick at a position that drew its own small window, and not a kept one.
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

    /// Adds the time of one slow pick: one that was drawn, or one that kept ids made unnecessary.
    pub(super) fn add_pick(&mut self) {
        self.saved_up = self.saved_up.saturating_add(self.pick.unwrap_or(LEAST_PICK));
    }

    /// How many pixels of a kept window the credit can pay for.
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
