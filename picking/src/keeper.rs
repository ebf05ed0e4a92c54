//! When to draw a large window of ids and keep it, so that the picks of one frame share their work.
//!
//! With no index, a pick costs a frame's vertex work however small its window is, and the whole view
//! costs only about twice that. But the next frame may come at any time, and in a light scene a large
//! window costs far more than a small one. There is no clock to tell the two kinds of scene apart. So
//! the window grows in a few large steps, and each step must be earned by picks that the frame has had.

use glam::UVec2;

use crate::{Ticket, View, Window};

const TEXEL_BYTES: u64 = size_of::<[u32; 4]>() as u64;

struct Step {
    /// How many picks must have been slow, or been spared by kept ids, since the step before.
    after_picks: u32,
    /// How much wider and higher the window is than the pick's own.
    spare_px: u32,
}

/// The last is repeated if the budget does not hold the whole view.
const STEPS: [Step; 3] = [
    Step { after_picks: 2, spare_px: 64 },
    Step { after_picks: 3, spare_px: 256 },
    Step { after_picks: 6, spare_px: u32::MAX },
];

#[derive(Clone, Copy, Debug, Default)]
enum Held {
    #[default]
    Nothing,
    InFlight(Ticket, Window),
    Kept(Window),
}

/// Decides which window of ids is kept between two frames. The caller draws it, and holds its texels.
///
/// For each pick, first try to [`read`](Self::read) what is kept. If that fails, ask for the
/// [`next_window`](Self::next_window), and draw that in place of the pick's own.
#[derive(Clone, Debug, Default)]
pub struct Keeper {
    budget_bytes: u64,
    held: Held,
    step: usize,
    /// Towards the next step.
    picks: u32,
}

impl Keeper {
    /// A keeper whose windows never have more than this many bytes of texels.
    pub fn new(budget_bytes: u64) -> Self {
        Self { budget_bytes, ..Self::default() }
    }

    /// Starts over, since the picture has changed. A window that is in flight will not be kept.
    pub fn forget(&mut self) {
        *self = Self::new(self.budget_bytes);
    }

    /// Counts a pick in which something was drawn with no index to narrow it.
    pub fn count_slow_pick(&mut self) {
        self.picks = self.picks.saturating_add(1);
    }

    /// Whether all of `needed` is kept. If so, it counts a pick that was spared.
    pub fn read(&mut self, needed: Window) -> bool {
        let is_kept = matches!(self.held, Held::Kept(kept) if kept.union(needed) == kept);
        if is_kept {
            self.picks = self.picks.saturating_add(1);
        }
        is_kept
    }

    /// A window around `needed` for the pick with this ticket to draw, if it is time for one and the
    /// budget holds this many `images` of it. What was kept is then given up.
    pub fn next_window(
        &mut self,
        ticket: Ticket,
        view: &View,
        needed: Window,
        images: u32,
    ) -> Option<Window> {
        let step = &STEPS[self.step];
        if self.picks < step.after_picks || matches!(self.held, Held::InFlight(..)) {
            return None;
        }
        let least = UVec2::new(needed.width(), needed.height());
        let wanted = least.saturating_add(UVec2::splat(step.spare_px)).min(view.size());
        let size = shrink(wanted, self.budget_bytes / TEXEL_BYTES / u64::from(images.max(1)))?;

        // As near to centred as the view's edges allow.
        let spare = size.saturating_sub(least);
        let first = needed.first.saturating_sub(spare / 2).min(view.size() - size);
        let window = Window { first, last: first + size - 1 };
        if window.union(needed) != window {
            return None;
        }
        debug_assert!(
            window.last.cmplt(view.size()).all(),
            "the frame has no ids outside its view"
        );
        self.held = Held::InFlight(ticket, window);
        self.step = (self.step + 1).min(STEPS.len() - 1);
        self.picks = 0;
        Some(window)
    }

    /// Says that the pick with this ticket has ended, and gives whether it drew the window to keep. If it
    /// did but failed, call [`forget`](Self::forget).
    pub fn landed(&mut self, ticket: Ticket) -> bool {
        match self.held {
            Held::InFlight(own, window) if own == ticket => {
                self.held = Held::Kept(window);
                true
            }
            _ => false,
        }
    }
}

/// The squarest size within `wanted` that has nearly `most_pixels` and no more, unless that is none.
fn shrink(wanted: UVec2, most_pixels: u64) -> Option<UVec2> {
    let square_height = most_pixels.isqrt().min(wanted.y.into());
    let width = most_pixels.checked_div(square_height)?.min(wanted.x.into());
    // A narrow view leaves pixels over for more rows.
    let height = (most_pixels / width).min(wanted.y.into());
    Some(UVec2::new(width as u32, height as u32))
}
