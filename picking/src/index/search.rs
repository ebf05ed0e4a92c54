//! A search: the window is cut into tiles, and each tile is walked.
//!
//! A walk prunes only behind a point that covers its whole tile, so a window wider than the points
//! prunes nothing. Each tile is therefore tried with a small allowance, and cut in two if that runs
//! out. Empty and sparse parts of the window cost one walk, and crowded parts get small tiles.
//!
//! The tiles are taken from the pointer outwards. A search for the nearest hit ends once a tile is
//! certainly covered and no nearer one is left, which is usually after the pointer's own pixel.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, f32::consts::FRAC_1_SQRT_2};

use super::forest::Forest;
use super::walk::{Allowance, Stop, WalkScratch, walk};
use super::{Cover, Query, SearchError, Splat};
use crate::Window;
use crate::pixels::PhysicalPos;

/// A window with more tiles than this is walked whole, since it mostly shows what it holds.
const MAX_TILES: u64 = 256;
/// Unless it has no more pixels than this, as a pick with a radius has.
const ALWAYS_TILED_PX: u64 = 1024;

/// Memory for a [`PointIndex`](super::PointIndex)'s searches. Keep it: once it has grown, a search
/// allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct SearchScratch {
    walk: WalkScratch,
    indices: Vec<u32>,
    /// The bits of a tile's distance, which order as it does, and its place in `tiles`.
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    tiles: Vec<Window>,
}

impl SearchScratch {
    /// The [steps](Query::steps) that its last search took, so that several can share a budget.
    pub fn steps_taken(&self) -> usize {
        self.walk.steps
    }
}

/// Given a pointer and a radius, it also returns the distance at which a pixel is certainly covered,
/// if there is one, and the candidates then serve only that far.
pub(super) fn search<'s>(
    forest: &Forest,
    query: &Query,
    nearest: Option<(PhysicalPos, f32)>,
    cover: &mut dyn FnMut(Splat) -> Cover,
    SearchScratch { walk: walked, indices, queue, tiles }: &'s mut SearchScratch,
) -> Result<(&'s [u32], Option<f32>), SearchError> {
    let (pointer, radius_px) = nearest.unwrap_or((PhysicalPos(query.window.last), f32::INFINITY));
    let area = |window: Window| u64::from(window.width()) * u64::from(window.height());
    // A point of the least size can easily cover a tile of this side.
    let side = ((query.size.min_px * FRAC_1_SQRT_2) as u16).saturating_add(1);
    let coverable = u64::from(side).pow(2);
    let is_tiled =
        nearest.is_some() || area(query.window) <= ALWAYS_TILED_PX.max(MAX_TILES * coverable);

    walked.steps = 0;
    indices.clear();
    queue.clear();
    tiles.clear();
    if nearest.is_some() && area(query.window) > 1 && query.window.distance(pointer) == 0.0 {
        tiles.push(Window { first: pointer.0, last: pointer.0 });
    }
    tiles.push(query.window);
    let ranked = |at: usize, tile: &Window| Reverse((tile.distance(pointer).to_bits(), at));
    queue.extend(tiles.iter().enumerate().map(|(at, tile)| ranked(at, tile)));

    let mut covered_px = None;
    while let Some(Reverse((distance, at))) = queue.pop()
        && f32::from_bits(distance) <= covered_px.unwrap_or(radius_px)
    {
        let window = tiles[at];
        let allowance = match area(window) {
            pixels if pixels == 1 || !is_tiled => Allowance::Whole,
            // Smaller tiles would each pass over the same hidden points again.
            pixels if pixels <= coverable && nearest.is_none() => Allowance::FewDrawn,
            _ => Allowance::Few,
        };
        match walk(forest, &Query { window, ..*query }, allowance, cover, walked) {
            Ok(is_covered) => {
                indices.extend(walked.found.iter().map(|found| found.ball.index));
                if indices.len() > query.limit {
                    walked.steps += indices.len();
                    settle(indices, query.limit)?;
                }
                if is_covered && nearest.is_some() {
                    covered_px = Some(f32::from_bits(distance));
                    if distance == 0 {
                        break;
                    }
                }
            }
            Err(Stop::Crowded) => {
                for half in window.halves() {
                    queue.push(ranked(tiles.len(), &half));
                    tiles.push(half);
                }
            }
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
    settle(indices, query.limit)?;
    Ok((indices, covered_px))
}

fn settle(indices: &mut Vec<u32>, limit: usize) -> Result<(), SearchError> {
    indices.sort_unstable();
    indices.dedup();
    if indices.len() > limit { Err(SearchError::Overflow(limit)) } else { Ok(()) }
}
