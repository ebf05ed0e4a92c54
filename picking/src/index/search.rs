//! A search: the window is cut into tiles, and each tile is walked.
//!
//! A walk prunes only behind a point that covers its whole tile, so a window wider than the points
//! prunes nothing. Each tile is therefore tried with a small allowance, and cut in two if that runs
//! out. Empty and sparse parts of the window cost one walk, and crowded parts get small tiles.
//!
//! With `Query::nearest`, the tiles are taken from the pointer outwards. The search then ends once a
//! tile is certainly covered and no nearer one is left, which is usually after the pointer's own pixel.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, f32::consts::FRAC_1_SQRT_2};

use super::walk::{Allowance, Stop, WalkScratch, walk};
use super::{Cover, PointIndex, Query, SearchError, Splat};
use crate::Window;
use crate::pixels::PhysicalPos;

/// A window with more tiles than this is walked whole, since it mostly shows what it holds.
const MAX_TILES: u64 = 256;
/// Unless it has no more pixels than this, as a pick with a radius has.
const ALWAYS_TILED_PX: u64 = 1024;

/// The bits of a tile's distance, which order as it does; its area, so that of the tiles at the
/// pointer its own pixel comes first; and its first and last pixel.
type QueuedTile = (u32, u64, [[u32; 2]; 2]);

/// Memory for a [`PointIndex`]'s searches. Keep it: once it has grown, a search
/// allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct SearchScratch {
    walk: WalkScratch,
    indices: Vec<u32>,
    queue: BinaryHeap<Reverse<QueuedTile>>,
    covered_px: Option<f32>,
}

impl SearchScratch {
    /// The [steps](Query::steps) that its last search took, so that several can share a budget.
    pub fn steps_taken(&self) -> usize {
        self.walk.steps
    }

    /// If its last search was for the [nearest](Query::nearest) pixel, the distance at which one is
    /// certainly covered. The candidates then serve only the pixels within that distance. If those
    /// turn out to hold no hit, as behind an occluder, search again for the whole window.
    pub fn covered_px(&self) -> Option<f32> {
        self.covered_px
    }
}

impl PointIndex {
    /// The candidates for a pick, in ascending order. Drawing only these gives the same image in
    /// the window as drawing every point, however the GPU rounds.
    ///
    /// `cover` is asked about points that may reach the window, roughly from near to far, and maybe
    /// more than once. What is certainly behind solid points is dropped.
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
        let nearest =
            query.nearest.and_then(|(at, px)| Some((query.view.pixel_at(at)?, px.max(0.0))));
        let (pointer, radius_px) =
            nearest.unwrap_or((PhysicalPos(query.window.last), f32::INFINITY));
        let area = |window: Window| u64::from(window.width()) * u64::from(window.height());
        // A point of the least size can easily cover a tile of this side.
        let side = ((query.size.min_px * FRAC_1_SQRT_2) as u16).saturating_add(1);
        let coverable = u64::from(side).pow(2);
        let is_tiled =
            nearest.is_some() || area(query.window) <= ALWAYS_TILED_PX.max(MAX_TILES * coverable);

        (walked.steps, *covered_px) = (0, None);
        indices.clear();
        queue.clear();
        let queued = |tile: Window| {
            Reverse((
                tile.distance(pointer).to_bits(),
                area(tile),
                [tile.first.into(), tile.last.into()],
            ))
        };
        queue.push(queued(query.window));
        if nearest.is_some() && area(query.window) > 1 && query.window.distance(pointer) == 0.0 {
            queue.push(queued(Window { first: pointer.0, last: pointer.0 }));
        }
        while let Some(Reverse((distance, pixels, [first, last]))) = queue.pop()
            && f32::from_bits(distance) <= covered_px.unwrap_or(radius_px)
        {
            let window = Window { first: first.into(), last: last.into() };
            let allowance = match pixels {
                pixels if pixels == 1 || !is_tiled => Allowance::Whole,
                // Smaller tiles would each pass over the same hidden points again.
                pixels if pixels <= coverable && nearest.is_none() => Allowance::FewDrawn,
                _ => Allowance::Few,
            };
            match walk(&self.forest, &Query { window, ..*query }, allowance, &mut cover, walked) {
                Ok(is_covered) => {
                    indices.extend(walked.found.iter().map(|found| found.ball.index));
                    if indices.len() > query.limit {
                        walked.steps += indices.len();
                        settle(indices, query.limit)?;
                    }
                    if is_covered && nearest.is_some() {
                        *covered_px = Some(f32::from_bits(distance));
                        if distance == 0 {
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

fn settle(indices: &mut Vec<u32>, limit: usize) -> Result<(), SearchError> {
    indices.sort_unstable();
    indices.dedup();
    if indices.len() > limit { Err(SearchError::Overflow(limit)) } else { Ok(()) }
}
