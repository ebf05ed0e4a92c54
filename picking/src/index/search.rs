//! The walk from near to far.

use alloc::vec::Vec;
use core::array;

use glam::{Vec3, Vec4};

use super::{
    Cover, PointIndex, Query, SearchError, Splat,
    projection::Projection,
    sieve::{Boxes, Sieve},
    tree::{self, Entry, LEAF},
};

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

struct Walk<'a, F> {
    tree: &'a PointIndex,
    projection: Projection<'a>,
    sieve: Sieve,
    cover: F,
    blocker: Blocker,
    found: &'a mut Vec<Found>,
}

pub(super) fn search<'s>(
    tree: &PointIndex,
    query: &Query,
    scratch: &'s mut SearchScratch,
    cover: impl FnMut(Splat) -> Cover,
) -> Result<&'s [u32], SearchError> {
    let SearchScratch { found, indices } = scratch;
    found.clear();
    let projection = Projection::new(query);
    let sieve = Sieve::new(&projection, tree.has_radii);
    let depth_axes = projection.depth_axes();
    let blocker = Blocker {
        index: u32::MAX,
        position: Vec3::ZERO,
        farthest: f64::MAX,
        depth_axes,
    };
    let mut walk = Walk {
        tree,
        projection,
        sieve,
        cover,
        blocker,
        found,
    };
    walk.descend(tree.levels.len(), 0)?;
    walk.drop_hidden()?;

    indices.clear();
    indices.extend(found.iter().map(|found| found.index));
    indices.sort_unstable();
    Ok(indices)
}

impl<F: FnMut(Splat) -> Cover> Walk<'_, F> {
    /// Visits item `at` of those `height` levels above the leaves.
    fn descend(&mut self, height: usize, at: usize) -> Result<(), SearchError> {
        let Some(level) = height.checked_sub(1) else {
            return self.leaf(at);
        };
        let node = &self.tree.levels[level][at];
        let (centre, extent, max_radius) = (node.centre, Some(node.extent), node.max_radius);
        let (mut lanes, keys) = self.sieve.test(&Boxes {
            centre,
            extent,
            max_radius,
        });
        let children = (((self.tree.entries.len() - 1) / LEAF) >> (2 * level)) + 1;
        lanes &= first_lanes(children - 4 * at);

        let keys = keys.to_array();
        while lanes != 0 {
            // At equal depth the lowest index wins, so that is the better place to look first.
            let order = |lane: usize| (keys[lane], node.least_index[lane]);
            let lane = set_bits(lanes).reduce(|a, b| if order(b) < order(a) { b } else { a });
            let Some(lane) = lane.filter(|&lane| !self.sieve.is_behind(keys[lane])) else {
                break;
            };
            lanes &= !(1 << lane);
            let bounds = |axis: usize| (node.centre[axis][lane], node.extent[axis][lane]);
            if !self.blocker.wins_tie(node.least_index[lane], bounds) {
                self.descend(level, 4 * at + lane)?;
            }
        }
        Ok(())
    }

    fn leaf(&mut self, at: usize) -> Result<(), SearchError> {
        let entries = &self.tree.entries[at * LEAF..];
        for four in entries[..entries.len().min(LEAF)].chunks(4) {
            let entries = tree::lanes(four);
            let [x, y, z, max_radius] =
                tree::transpose(array::from_fn(|lane| Vec4::from(entries[lane].sphere)));
            let (lanes, _) = self.sieve.test(&Boxes {
                centre: [x, y, z],
                extent: None,
                max_radius,
            });
            for lane in set_bits(lanes & first_lanes(four.len())) {
                self.point(entries[lane]);
            }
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
        match (self.cover)(Splat {
            index,
            position,
            radius_px: footprint.radius_px,
        }) {
            Cover::Hidden => return,
            Cover::Unknown => {}
            Cover::Solid { radius_px } => {
                let farthest = footprint.farthest;
                if (farthest, index) < (self.blocker.farthest, self.blocker.index)
                    && self.projection.covers(&footprint, radius_px)
                {
                    self.blocker = Blocker {
                        index,
                        position,
                        farthest,
                        ..self.blocker
                    };
                    self.sieve.stop_at(farthest);
                }
            }
        }
        self.found.push(Found {
            index,
            position,
            nearest: footprint.nearest,
        });
    }

    fn drop_hidden(&mut self) -> Result<(), SearchError> {
        self.found.retain(|found| !self.blocker.hides(found));
        let limit = self.projection.query.limit;
        if self.found.len() > limit {
            Err(SearchError::Overflow(limit))
        } else {
            Ok(())
        }
    }
}

fn first_lanes(count: usize) -> u32 {
    (1 << count.min(4)) - 1
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize & 3);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
