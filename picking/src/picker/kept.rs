//! When to draw a large window of ids and keep it, so that the picks of one frame share their work.
//!
//! With no index, a pick costs a frame's vertex work however small its window is, and the whole view
//! costs only about twice that. But the next frame may come at any time, and in a light scene a large
//! window costs far more than a small one. There is no clock to tell the two kinds of scene apart. So
//! the window grows in a few large steps, and each step must be earned by picks that the frame has had.

use glam::UVec2;

use super::images::{Images, TEXEL_BYTES};
use super::pass::Drawn;
use crate::{Ticket, View, Window};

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

#[derive(Debug, Default)]
enum Held {
    #[default]
    Nothing,
    InFlight(Ticket),
    Images(Images),
}

/// The window of ids that is kept between two frames.
#[derive(Debug, Default)]
pub(super) struct Kept {
    budget_bytes: u64,
    held: Held,
    step: usize,
    /// Towards the next step.
    picks: u32,
    /// Whether this picture is known to have padded points, which take a second image.
    has_padding: bool,
}

impl Kept {
    pub(super) fn new(budget_bytes: u64) -> Self {
        Self { budget_bytes, ..Self::default() }
    }

    /// Starts over. A window that is in flight will not be kept.
    pub(super) fn forget(&mut self) {
        *self = Self::new(self.budget_bytes);
    }

    /// Takes note of the passes of a pick at a position. Those of a region do not count, since its searches
    /// may give up in a scene where every hover is fast.
    pub(super) fn note(&mut self, ticket: Ticket, passes: &[Drawn]) {
        self.has_padding |= passes.iter().any(|pass| !pass.padded.is_empty());
        if !self.awaits(ticket)
            && passes.iter().any(|pass| pass.has_unsearched || pass.slow.is_some())
        {
            self.picks = self.picks.saturating_add(1);
        }
    }

    /// The kept images, if they hold all of `needed`. That counts as a pick that was spared.
    pub(super) fn read(&mut self, needed: Window) -> Option<&Images> {
        let Held::Images(images) = &self.held else { return None };
        let kept = images.last().window;
        if kept.union(needed) != kept {
            return None;
        }
        self.picks = self.picks.saturating_add(1);
        Some(images)
    }

    /// A window around `needed` for the pick with this ticket to draw in place of its own, if it is time for
    /// one. What was kept is then given up.
    pub(super) fn next_window(
        &mut self,
        ticket: Ticket,
        view: &View,
        needed: Window,
    ) -> Option<Window> {
        let step = &STEPS[self.step];
        if self.picks < step.after_picks || matches!(self.held, Held::InFlight(_)) {
            return None;
        }
        let least = UVec2::from(needed.size());
        let wanted = least.saturating_add(UVec2::splat(step.spare_px)).min(view.size());
        let images = if self.has_padding { 2 } else { 1 };
        let size = shrink(wanted, self.budget_bytes / TEXEL_BYTES / images)?;

        // As near to centred as the view's edges allow.
        let spare = size.saturating_sub(least);
        let first = needed.first.saturating_sub(spare / 2).min(view.size() - size);
        let window = Window { first, last: first + size - 1 };
        if window.union(needed) != window {
            return None;
        }
        debug_assert!(window.last.cmplt(view.size()).all(), "a frame has no ids outside its view");
        self.held = Held::InFlight(ticket);
        self.step = (self.step + 1).min(STEPS.len() - 1);
        self.picks = 0;
        Some(window)
    }

    /// Whether the pick with this ticket is drawing the window to keep.
    pub(super) fn awaits(&self, ticket: Ticket) -> bool {
        matches!(self.held, Held::InFlight(own) if own == ticket)
    }

    /// Keeps the images of a pick that has come back, if they are the ones that it waits for.
    pub(super) fn offer(&mut self, ticket: Ticket, images: Images) {
        if self.awaits(ticket) {
            // They are too many if the window met points that no smaller one had.
            let fits = images.bytes() <= self.budget_bytes;
            self.held = if fits { Held::Images(images) } else { Held::Nothing };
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
