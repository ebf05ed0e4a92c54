//! A point search: the window is cut into tiles, and the trees are traversed (*walked*) once for each tile.
//!
//! A walk can skip only what is behind a point that covers its whole tile, so in a window wider than the
//! points it skips nothing. Each tile is therefore tried with a small limit on the points met, its
//! *allowance*, and is cut in two if that is exceeded. Empty and sparse regions cost one walk, and crowded
//! ones get small tiles.
//!
//! With `Query::nearest`, the tiles are taken from the pointer outwards. The search then ends once a
//! tile is certainly covered and no nearer one is left, which is usually after the pointer's own pixel.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, f32::consts::FRAC_1_SQRT_2};

use super::walk::{Allowance, Stop, WalkScratch, walk};
use super::{Cover, PointIndex, Query, SearchError, Splat};
use crate::Window;
use crate::pixels::PhysicalPos;

/// A window that would need more tiles than this is walked in one piece, since most of its points are
/// visible.
const MAX_TILES: u64 = 256;
/// A window of at most this many pixels is always tiled. That is a radius of 16, the farthest that ties
/// between padded points are read.
const ALWAYS_TILED_PX: u64 = 33 * 33;

/// A part of the window that is yet to be walked. Tiles compare field by field, and the least is next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Tile {
    /// Its distance from the pointer, as the bits of an `f32`, which sort in the same order as the
    /// distance.
    distance_bits: u32,
    /// Of the tiles at the pointer, this puts its own pixel first.
    pixels: u64,
    first: [u32; 2],
    last: [u32; 2],
}

impl Tile {
    fn new(window: Window, pointer: PhysicalPos) -> Self {
        Self {
            distance_bits: window.distance(pointer).to_bits(),
            pixels: window.area(),
            first: window.first.into(),
            last: window.last.into(),
        }
    }

    fn distance_px(self) -> f32 {
        f32::from_bits(self.distance_bits)
    }

    fn window(self) -> Window {
        Window { first: self.first.into(), last: self.last.into() }
    }
}

/// How one search goes through its window.
struct Plan {
    /// Whether it wants only the covered pixel nearest the pointer.
    is_outwards: bool,
    /// The tiles are taken from here outwards, as far as the radius.
    pointer: PhysicalPos,
    radius_px: f32,
    is_tiled: bool,
    /// A point of the least size can easily cover a tile of this area.
    coverable_px: u64,
}

impl Plan {
    fn new(query: &Query) -> Self {
        // A disc holds a square of √2 radii. At half that side, many points cover the tile, not just one
        // at its very centre.
        let side = ((query.size.min_px * FRAC_1_SQRT_2) as u16).saturating_add(1);
        let coverable_px = u64::from(side).pow(2);
        if let Some((position, radius_px)) = query.nearest
            && let Some(pointer) = query.view.pixel_at(position)
        {
            let radius_px = radius_px.max(0.0);
            return Self { is_outwards: true, pointer, radius_px, is_tiled: true, coverable_px };
        }
        Self {
            is_outwards: false,
            // Every tile is walked, so any order will do.
            pointer: PhysicalPos(query.window.last),
            radius_px: f32::INFINITY,
            is_tiled: query.window.area() <= ALWAYS_TILED_PX.max(MAX_TILES * coverable_px),
            coverable_px,
        }
    }

    fn allowance(&self, tile: Tile) -> Allowance {
        if tile.pixels == 1 || !self.is_tiled {
            Allowance::Whole
        } else if tile.pixels <= self.coverable_px && !self.is_outwards {
            // Smaller tiles would each pass over the same hidden points again.
            Allowance::FewDrawn
        } else {
            Allowance::Few
        }
    }
}

/// Memory for a [`PointIndex`]'s searches. Keep it: once it has grown, a search
/// allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct SearchScratch {
    walk: WalkScratch,
    indices: Vec<u32>,
    queue: BinaryHeap<Reverse<Tile>>,
    covered_px: Option<f32>,
}

impl SearchScratch {
    /// The [steps](Query::steps) that its last search took, so that several can share a budget.
    pub fn steps_taken(&self) -> usize {
        self.walk.steps
    }

    /// If the last search was for the [nearest](Query::nearest) pixel: the distance from the pointer at
    /// which a pixel is certainly covered. The candidates are then complete only within that distance. If
    /// those pixels turn out to hold no hit, for example because of an occluder, search again without
    /// `nearest`.
    pub fn covered_px(&self) -> Option<f32> {
        self.covered_px
    }
}

impl PointIndex {
    /// The candidates for a pick, in ascending order. Drawing only these gives the same image in
    /// the window as drawing every point, however the GPU rounds.
    ///
    /// `cover` says how your shader draws a point. It is called for points that may overlap the window,
    /// roughly from near to far, and maybe more than once for each. Points that are certainly behind solid
    /// ones are dropped.
    ///
    /// # Errors
    /// If there are too many candidates or steps, or the size bound is not valid.
    pub fn search<'s>(
        &self,
        query: &Query,
        mut cover: impl FnMut(Splat) -> Cover,
        scratch: &'s mut SearchScratch,
    ) -> Result<&'s [u32], SearchError> {
        let SearchScratch { walk: walked, indices, queue, covered_px } = scratch;
        walked.steps = 0;
        *covered_px = None;
        indices.clear();
        queue.clear();

        let plan = Plan::new(query);
        let queued = |window: Window| Reverse(Tile::new(window, plan.pointer));
        queue.push(queued(query.window));
        let holds_pointer = query.window.distance(plan.pointer) == 0.0;
        // The pointer's own pixel goes first. If that is covered, the rest is never walked.
        if plan.is_outwards && holds_pointer && query.window.area() > 1 {
            let PhysicalPos(pixel) = plan.pointer;
            queue.push(queued(Window { first: pixel, last: pixel }));
        }
        while let Some(Reverse(tile)) = queue.pop()
            && tile.distance_px() <= covered_px.unwrap_or(plan.radius_px)
        {
            let window = tile.window();
            let allowance = plan.allowance(tile);
            match walk(&self.forest, &Query { window, ..*query }, allowance, &mut cover, walked) {
                Ok(is_covered) => {
                    indices.extend(walked.found.iter().map(|found| found.ball.index));
                    // Tiles share points, so the list may still fit without its repeats.
                    if indices.len() > query.limit {
                        walked.steps += indices.len();
                        settle(indices, query.limit)?;
                    }
                    if is_covered && plan.is_outwards {
                        *covered_px = Some(tile.distance_px());
                        // No other pixel is as near as the pointer's own.
                        if tile.distance_px() == 0.0 {
                            break;
                        }
                    }
                }
                Err(Stop::Crowded) => queue.extend(window.halves().map(queued)),
                Err(Stop::Failed(error)) => return Err(error),
            }
        }
        settle(indices, query.limit)?;
        Ok(indices)
    }
}

/// Removes the duplicates that several tiles found, and checks the rest against the limit.
fn settle(indices: &mut Vec<u32>, limit: usize) -> Result<(), SearchError> {
    indices.sort_unstable();
    indices.dedup();
    if indices.len() > limit { Err(SearchError::Overflow(limit)) } else { Ok(()) }
}
