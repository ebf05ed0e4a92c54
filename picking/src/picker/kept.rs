//! *Kept ids*: a large window of ids that is drawn once and stays on the GPU, so that later picks in the
//! same frame copy from it and need not draw the scene again.
//!
//! `credit` decides when such a window is worth drawing, and how large it may be. Only a small *tile*
//! around the pointer is read back. Hovers inside that tile need no GPU work, and the first one outside it
//! copies a new tile.

use alloc::vec::Vec;
use core::time::Duration;

use glam::UVec2;

use super::credit::Credit;
use super::images::Images;
use super::pass::Drawn;
use crate::{Ticket, View, Window};

const TEXEL_BYTES: u64 = size_of::<[u32; 4]>() as u64;
/// The side of a tile. Its two images, with and without padding, take 200 KiB, and its rows meet every
/// API's alignment for copies.
pub(super) const TILE_PX: u32 = 80;
/// The pointer would leave a smaller window too soon to make its textures worth allocating.
const LEAST_PIXELS: u64 = 256 * 256;
/// Drawing a window costs a frame's vertex work, so a new one must be this many times as large as the last.
const GROWTH: u64 = 4;

#[derive(Debug, Default)]
enum Held {
    #[default]
    Nothing,
    InFlight(Ticket),
    /// The last of the passes is the picture.
    Drawn(Vec<Drawn>),
}

#[derive(Debug, Default)]
pub(super) struct Kept {
    budget_bytes: u64,
    credit: Credit,
    held: Held,
    tile: Option<Images>,
    /// The pick that is fetching the next tile.
    fetching: Option<Ticket>,
    /// Whether this picture is known to have padded points, which take a second image.
    has_padding: bool,
}

impl Kept {
    pub(super) fn new(budget_bytes: u64) -> Self {
        Self { budget_bytes, ..Self::default() }
    }

    /// Starts over. Nothing that is in flight will be kept.
    pub(super) fn forget(&mut self) {
        *self = Self::new(self.budget_bytes);
    }

    pub(super) fn needs_targets(&self) -> bool {
        !matches!(self.held, Held::Nothing)
    }

    /// The passes that are kept, if they hold all of `needed`.
    pub(super) fn passes_over(&self, needed: Window) -> Option<&[Drawn]> {
        let Held::Drawn(passes) = &self.held else { return None };
        passes.iter().all(|pass| pass.window.holds(needed)).then_some(passes)
    }

    /// The tile, if it contains all of `needed`. The pick that this saves is added to the credit.
    pub(super) fn read(&mut self, needed: Window) -> Option<&Images> {
        let tile = self.tile.as_ref().filter(|tile| tile.last().window.holds(needed))?;
        self.credit.add_pick();
        Some(tile)
    }

    /// Records that this pick copies a new tile from the kept window instead of drawing.
    pub(super) fn fetch(&mut self, ticket: Ticket) {
        self.credit.add_pick();
        self.fetching = Some(ticket);
    }

    /// If the credit can pay for a new kept window around `needed`, returns it. The pick with this ticket
    /// then draws that window instead of its own, and the ids that were kept before are dropped.
    pub(super) fn next_window(
        &mut self,
        ticket: Ticket,
        view: &View,
        needed: Window,
    ) -> Option<Window> {
        let held_pixels = match &self.held {
            Held::Nothing => 0,
            Held::InFlight(_) => return None,
            Held::Drawn(passes) => passes[0].window.area(),
        };
        let images = if self.has_padding { 2 } else { 1 };
        let whole = view.full_window();
        let most = whole.area().min(self.budget_bytes / TEXEL_BYTES / images);
        let pixels = most.min(self.credit.pixels() / images);
        if pixels < most.min(LEAST_PIXELS.max(held_pixels * GROWTH)) {
            return None;
        }
        let window = whole.around(needed, shrink(view.size(), pixels)?);
        if !window.holds(needed) {
            return None;
        }
        self.credit.spend(window.area() * images);
        self.held = Held::InFlight(ticket);
        self.fetching = Some(ticket);
        Some(window)
    }

    /// Records a pick at a position that drew its own small window. Picks of rectangles and lassos earn no
    /// credit, since their searches may give up even in a scene where every hover is fast.
    pub(super) fn submitted(&mut self, ticket: Ticket, passes: &[Drawn]) {
        self.has_padding |= passes.iter().any(|pass| !pass.padded.is_empty());
        self.credit.submitted(ticket, passes);
    }

    /// Takes any pick that has come back: its passes, and the images that were copied from them.
    pub(super) fn landed(
        &mut self,
        ticket: Ticket,
        passes: Vec<Drawn>,
        images: Images,
        took: Option<Duration>,
    ) {
        self.credit.landed(ticket, took);
        if self.draws_window(ticket) {
            self.has_padding |= passes.len() > 1;
            // The budget can be exceeded if this window was the first to contain padded points, which need
            // a second image.
            let bytes: u64 = passes.iter().map(|pass| pass.window.area() * TEXEL_BYTES).sum();
            self.held =
                if bytes <= self.budget_bytes { Held::Drawn(passes) } else { Held::Nothing };
        }
        if self.fetching.take_if(|own| *own == ticket).is_some() {
            self.tile = Some(images);
        }
    }

    pub(super) fn failed(&mut self, ticket: Ticket) {
        if self.draws_window(ticket) || self.fetching == Some(ticket) {
            self.forget();
        }
    }

    fn draws_window(&self, ticket: Ticket) -> bool {
        matches!(self.held, Held::InFlight(own) if own == ticket)
    }
}

/// The part of a kept window to read back for a pick that needs these pixels of it.
pub(super) fn tile_of(kept: Window, needed: Window) -> Window {
    kept.around(needed, UVec2::from(needed.size()).max(UVec2::splat(TILE_PX)))
}

/// The most nearly square size that fits in `wanted` and has as close to `most_pixels` as possible, without
/// exceeding it. `None` if `most_pixels` is 0.
fn shrink(wanted: UVec2, most_pixels: u64) -> Option<UVec2> {
    let square_height = most_pixels.isqrt().min(wanted.y.into());
    let width = most_pixels.checked_div(square_height)?.min(wanted.x.into());
    // A narrow view leaves pixels over for more rows.
    let height = (most_pixels / width).min(wanted.y.into());
    Some(UVec2::new(width as u32, height as u32))
}
