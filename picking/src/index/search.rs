//! The walk from near to far.

use alloc::vec::Vec;
use core::{array, f32::consts::FRAC_1_SQRT_2};

use glam::{Vec3, Vec4};

use super::{
    Cover, PointIndex, Query, SearchError, Splat,
    projection::Projection,
    sieve::{Boxes, Sieve},
    tree::{self, Entry, LEAF, Node},
};
use crate::Window;

/// Each tile costs a walk.
const MAX_TILES: u32 = 256;
const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

/// Memory for [`PointIndex::search`]. Keep it: once it has grown, a search allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct SearchScratch {
    found: Vec<Found>,
    indices: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Found {
    index: u32,
    position: Vec3,
    nearest: f64,
}

/// The front-most point so far that certainly covers the whole window.
struct Blocker {
    index: u32,
    position: Vec3,
    farthest: f64,
    depth_axes: [bool; 3],
}

impl Blocker {
    /// Whether all in a box are at its very depth and drawn after it, and so fail the depth test.
    fn wins_tie(&self, least_index: u32, centre_and_extent: impl Fn(usize) -> (f32, f32)) -> bool {
        least_index > self.index
            && (0..3)
                .all(|a| !self.depth_axes[a] || centre_and_extent(a) == (self.position[a], 0.0))
    }

    fn hides(&self, found: &Found) -> bool {
        found.nearest > self.farthest || self.wins_tie(found.index, |a| (found.position[a], 0.0))
    }
}

struct Walk<'a> {
    tree: &'a PointIndex,
    projection: Projection<'a>,
    sieve: Sieve,
    cover: &'a mut dyn FnMut(Splat) -> Cover,
    blocker: Blocker,
    found: &'a mut Vec<Found>,
}

pub(super) fn search<'s>(
    tree: &PointIndex,
    query: &Query,
    scratch: &'s mut SearchScratch,
    cover: &mut dyn FnMut(Splat) -> Cover,
) -> Result<&'s [u32], SearchError> {
    let SearchScratch { found, indices } = scratch;
    indices.clear();
    for window in tiles(query) {
        walk(tree, &Query { window, ..*query }, found, cover)?;
        indices.extend(found.iter().map(|found| found.index));
        indices.sort_unstable();
        indices.dedup();
        if indices.len() > query.limit {
            return Err(SearchError::Overflow(query.limit));
        }
    }
    Ok(indices)
}

/// The window in tiles small enough for one point to cover, so that a pick with a radius is pruned
/// too. A large window stays whole.
fn tiles(query: &Query) -> impl Iterator<Item = Window> {
    // A tile's corners are then at most half of the least radius from its middle.
    let side = ((query.size.min_px * FRAC_1_SQRT_2) as u32).saturating_add(1);
    let [across, down] = [query.window.width(), query.window.height()].map(|px| px.div_ceil(side));
    query.window.tiles(if across.saturating_mul(down) <= MAX_TILES { side } else { u32::MAX })
}

/// Fills `found` with the candidates for the query's window, in no order.
fn walk(
    tree: &PointIndex,
    query: &Query,
    found: &mut Vec<Found>,
    cover: &mut dyn FnMut(Splat) -> Cover,
) -> Result<(), SearchError> {
    found.clear();
    let projection = Projection::new(query);
    let sieve = Sieve::new(&projection, tree.has_radii);
    let depth_axes = projection.depth_axes();
    let blocker = Blocker { index: u32::MAX, position: Vec3::ZERO, farthest: f64::MAX, depth_axes };
    let mut walk = Walk { tree, projection, sieve, cover, blocker, found };
    match tree.levels.len().checked_sub(1) {
        Some(top) => walk.node(top, 0)?,
        None => tree.entries.iter().for_each(|entry| walk.point(entry)),
    }
    walk.drop_hidden()
}

impl Walk<'_> {
    /// Visits node `at` of `level`, and its children from near to far.
    fn node(&mut self, level: usize, at: usize) -> Result<(), SearchError> {
        let node = &self.tree.levels[level][at];
        let magnitude = array::from_fn(|axis| node.centre[axis].abs() + node.extent[axis]);
        let (centre, extent, max_radius) = (node.centre, Some(node.extent), node.max_radius);
        let keys = self.sieve.test(&Boxes { centre, extent, magnitude, max_radius });

        let last_child = ((self.tree.entries.len() - 1) / LEAF) >> (2 * level);
        let absent = LANES.cmpgt(Vec4::splat((last_child - 4 * at) as f32));
        let mut keys = Vec4::select(absent, Vec4::INFINITY, keys);
        while let Some(lane) = self.nearest_child(node, keys) {
            keys = Vec4::select(LANES.cmpeq(Vec4::splat(lane as f32)), Vec4::INFINITY, keys);
            let bounds = |axis: usize| (node.centre[axis][lane], node.extent[axis][lane]);
            match level {
                _ if self.blocker.wins_tie(node.least_index[lane], bounds) => {}
                0 => self.leaf(4 * at + lane, magnitude.map(|axis| Vec4::splat(axis[lane])))?,
                _ => self.node(level - 1, 4 * at + lane)?,
            }
        }
        Ok(())
    }

    /// At equal depth the lowest index wins, so that is the better place to look first.
    fn nearest_child(&self, node: &Node, keys: Vec4) -> Option<usize> {
        let nearest = keys.min_element();
        if self.sieve.is_behind(nearest) {
            return None;
        }
        let tied = set_bits(keys.cmpeq(Vec4::splat(nearest)).bitmask());
        tied.min_by_key(|&lane| node.least_index[lane])
    }

    /// Visits the points of leaf `at`, whose coordinates are within `magnitude`, from near to far.
    fn leaf(&mut self, at: usize, magnitude: [Vec4; 3]) -> Result<(), SearchError> {
        let entries = &self.tree.entries[at * LEAF..];
        let entries = &entries[..entries.len().min(LEAF)];
        // The last leaf can have points that do not make up a four. They skip the sieve.
        let mut keys = [f32::NEG_INFINITY; LEAF];
        let mut passed = (1 << entries.len()) - 1;
        for (first, four) in (0..LEAF).step_by(4).zip(entries.as_chunks::<4>().0) {
            let [x, y, z, max_radius] = tree::transpose(four.map(|entry| entry.sphere.into()));
            let four =
                self.sieve.test(&Boxes { centre: [x, y, z], extent: None, magnitude, max_radius });
            four.write_to_slice(&mut keys[first..]);
            passed &= !(four.cmpeq(Vec4::INFINITY).bitmask() << first);
        }
        while let Some(next) = set_bits(passed).reduce(|a, b| if keys[b] < keys[a] { b } else { a })
            && !self.sieve.is_behind(keys[next])
        {
            passed &= !(1 << next);
            self.point(&entries[next]);
        }
        // A later blocker may yet hide some, so let the list outgrow the limit for a while.
        if self.found.len() / 2 > self.projection.query.limit.saturating_add(LEAF) {
            self.drop_hidden()?;
        }
        Ok(())
    }

    fn point(&mut self, entry: &Entry) {
        let (index, position) = (entry.index, entry.position());
        if self.blocker.wins_tie(index, |axis| (position[axis], 0.0)) {
            return;
        }
        let Some(footprint) = self.projection.footprint(entry) else {
            return;
        };
        if footprint.nearest > self.blocker.farthest {
            return;
        }
        match (self.cover)(Splat { index, position, radius_px: footprint.radius_px }) {
            Cover::Hidden => return,
            Cover::Unknown => {}
            Cover::Solid { radius_px } => {
                let farthest = footprint.farthest;
                if (farthest, index) < (self.blocker.farthest, self.blocker.index)
                    && self.projection.covers(&footprint, radius_px)
                {
                    self.blocker = Blocker { index, position, farthest, ..self.blocker };
                    self.sieve.stop_at(farthest);
                }
            }
        }
        self.found.push(Found { index, position, nearest: footprint.nearest });
    }

    fn drop_hidden(&mut self) -> Result<(), SearchError> {
        self.found.retain(|found| !self.blocker.hides(found));
        let limit = self.projection.query.limit;
        if self.found.len() > limit { Err(SearchError::Overflow(limit)) } else { Ok(()) }
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
