//! The walk through the trees for one tile, from near to far.
//!
//! The sieve rejects four boxes or points at a time. A point that passes is projected exactly, and
//! the host is asked what its shader does with it. One that certainly covers the tile becomes a
//! blocker, and from then on nothing behind it is visited.
//!
//! To answer, the host may have to read the point's attributes, which are rarely in the cache. Once it
//! has hidden one point it is likely to hide many, so it is then asked about a whole leaf at once. Its
//! reads overlap, and the hidden points are never projected.

use alloc::vec::Vec;
use core::array;

use glam::{Vec3, Vec4};

use super::blockers::{Blockers, Found, Group};
use super::sieve::{Boxes, Sieve};
use super::tree::{self, Ball, LEAF, Node, Tree};
use super::{Cover, Query, SearchError, Splat, forest::Forest, projection::Projection};

const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);
/// A tile in which more points than this are met is crowded.
const FEW: usize = 32;
/// The steps that it takes to ask about a point whose attributes are not in the cache.
const ASKING: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct WalkScratch {
    pub(super) found: Vec<Found>,
    /// The sum of all walks since it was last reset.
    pub(super) steps: usize,
    covering: Vec<Found>,
}

/// How much a walk may meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Allowance {
    /// Up to the query's limit.
    Whole,
    /// A few solid or hidden points.
    Few,
    /// A few solid points.
    FewDrawn,
    /// Any number, of which the nearest are kept, up to the query's limit.
    Nearest,
}

pub(super) enum Stop {
    /// The allowance ran out, so smaller tiles would do better.
    Crowded,
    Failed(SearchError),
}

struct Walk<'a> {
    moved_in: &'a [u64],
    projection: Projection<'a>,
    sieve: Sieve,
    blockers: Blockers<'a>,
    cover: &'a mut dyn FnMut(Splat) -> Cover,
    found: &'a mut Vec<Found>,
    allowance: Allowance,
    met: usize,
    /// Whether the host has hidden a point.
    hides: bool,
    steps: &'a mut usize,
}

/// Fills `scratch.found` with the candidates for the query's window, in no order, and says whether
/// one of them certainly covers it.
pub(super) fn walk(
    forest: &Forest,
    query: &Query,
    allowance: Allowance,
    cover: &mut dyn FnMut(Splat) -> Cover,
    WalkScratch { found, steps, covering }: &mut WalkScratch,
) -> Result<bool, Stop> {
    query.size.check().map_err(Stop::Failed)?;
    found.clear();
    let projection = Projection::new(query);
    let sieve = Sieve::new(&projection, forest.trees().any(|tree| tree.has_radii));
    let blockers = Blockers::new(&projection, covering);
    let (moved_in, (met, hides)) = (&forest.moved_in, Default::default());
    let mut walk =
        Walk { moved_in, projection, sieve, blockers, cover, found, allowance, met, hides, steps };
    walk.spend(LEAF)?;
    for tree in forest.trees() {
        match tree.levels.len().checked_sub(1) {
            Some(top) => walk.node(tree, top, 0)?,
            None => tree.balls.iter().try_for_each(|ball| walk.point(tree, ball))?,
        }
    }
    walk.drop_hidden()?;
    Ok(!walk.blockers.covering.is_empty())
}

impl Walk<'_> {
    #[inline]
    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        *self.steps += steps;
        let most = self.projection.query.steps;
        if *self.steps > most { Err(Stop::Failed(SearchError::GaveUp(most))) } else { Ok(()) }
    }

    /// Visits node `at` of `level`, and its children from near to far.
    fn node(&mut self, tree: &Tree, level: usize, at: usize) -> Result<(), Stop> {
        self.spend(1)?;
        let node = &tree.levels[level][at];
        let magnitude = array::from_fn(|axis| node.centre[axis].abs() + node.extent[axis]);
        let (centre, extent, max_radius) = (node.centre, Some(node.extent), node.max_radius);
        let keys = self.sieve.test(&Boxes { centre, extent, magnitude, max_radius });

        let last_child = ((tree.balls.len() - 1) / LEAF) >> (2 * level);
        let absent = LANES.cmpgt(Vec4::splat((last_child - 4 * at) as f32));
        let mut keys = Vec4::select(absent, Vec4::INFINITY, keys);
        while let Some(lane) = self.nearest_child(node, keys) {
            keys = Vec4::select(LANES.cmpeq(Vec4::splat(lane as f32)), Vec4::INFINITY, keys);
            let in_lane = |axes: [Vec4; 3]| Vec3::from(axes.map(|axis| axis[lane]));
            let (centre, extent) = (in_lane(node.centre), in_lane(node.extent));
            let (max_radius, least_index) = (max_radius[lane], node.least_index[lane]);
            let child = Group { centre, extent, max_radius, least_index };
            match level {
                _ if self.blockers.win_against(&child) => {}
                0 => self.leaf(tree, 4 * at + lane, in_lane(magnitude))?,
                _ => self.node(tree, level - 1, 4 * at + lane)?,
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
    fn leaf(&mut self, tree: &Tree, at: usize, magnitude: Vec3) -> Result<(), Stop> {
        self.spend(2)?;
        let magnitude = magnitude.to_array().map(Vec4::splat);
        let balls = &tree.balls[at * LEAF..];
        let balls = &balls[..balls.len().min(LEAF)];
        // The last leaf can have points that do not make up a four. They skip the sieve.
        let mut keys = [f32::NEG_INFINITY; LEAF];
        let mut passed: u32 = (1 << balls.len()) - 1;
        for (first, four) in (0..LEAF).step_by(4).zip(balls.as_chunks::<4>().0) {
            let [x, y, z, max_radius] = tree::transpose(four.map(|ball| ball.sphere.into()));
            let four =
                self.sieve.test(&Boxes { centre: [x, y, z], extent: None, magnitude, max_radius });
            four.write_to_slice(&mut keys[first..]);
            passed &= !(four.cmpeq(Vec4::INFINITY).bitmask() << first);
        }
        if self.hides {
            self.spend(ASKING * passed.count_ones() as usize)?;
            for at in set_bits(passed) {
                let is_stale = tree.is_stale(&balls[at], self.moved_in);
                passed &= !(u32::from(is_stale || self.ask(&balls[at]) == Cover::Hidden) << at);
            }
        }
        while let Some(next) = set_bits(passed).reduce(|a, b| if keys[b] < keys[a] { b } else { a })
            && !self.sieve.is_behind(keys[next])
        {
            passed &= !(1 << next);
            self.point(tree, &balls[next])?;
        }
        if self.met > FEW {
            return Err(Stop::Crowded);
        }
        // A later blocker may yet hide some, so let the list outgrow the limit for a while.
        if self.found.len() / 2 > self.projection.query.limit.saturating_add(LEAF) {
            self.drop_hidden()?;
        }
        Ok(())
    }

    fn point(&mut self, tree: &Tree, ball: &Ball) -> Result<(), Stop> {
        self.spend(1)?;
        if self.blockers.win_against(&Group::of(ball)) {
            return Ok(());
        }
        let Some(footprint) = self.projection.footprint(ball) else {
            return Ok(());
        };
        if footprint.nearest > self.blockers.farthest || tree.is_stale(ball, self.moved_in) {
            return Ok(());
        }
        let cover = self.ask(ball);
        let counts_solid = matches!(self.allowance, Allowance::Few | Allowance::FewDrawn);
        self.met += usize::from(counts_solid && matches!(cover, Cover::Solid { .. }));
        match cover {
            Cover::Hidden => return Ok(()),
            Cover::Solid { radius_px } if self.projection.covers(&footprint, radius_px) => {
                self.blockers.add_covering(ball, &footprint);
                self.sieve.stop_at(self.blockers.farthest);
            }
            Cover::Solid { radius_px } if radius_px >= footprint.radius_px => {
                self.blockers.add_original(ball)
            }
            _ => {}
        }
        self.found.push(Found { ball: *ball, nearest: footprint.nearest });
        Ok(())
    }

    #[inline]
    fn ask(&mut self, ball: &Ball) -> Cover {
        let (radius_px, _) = self.projection.radius_px(ball);
        let cover = (self.cover)(Splat { index: ball.index, position: ball.position(), radius_px });
        self.hides |= cover == Cover::Hidden;
        self.met += usize::from(cover == Cover::Hidden && self.allowance == Allowance::Few);
        cover
    }

    fn drop_hidden(&mut self) -> Result<(), Stop> {
        self.found.retain(|Found { ball, nearest }| {
            *nearest <= self.blockers.farthest && !self.blockers.win_against(&Group::of(ball))
        });
        let limit = self.projection.query.limit;
        if self.found.len() <= limit {
            return Ok(());
        }
        if self.allowance != Allowance::Nearest {
            return Err(Stop::Failed(SearchError::Overflow(limit)));
        }
        let (_, first_dropped, _) = self.found.select_nth_unstable_by(limit, |a, b| {
            a.nearest.total_cmp(&b.nearest).then(a.ball.index.cmp(&b.ball.index))
        });
        self.blockers.farthest = first_dropped.nearest.max(-1.0);
        self.sieve.stop_at(self.blockers.farthest);
        self.found.truncate(limit);
        Ok(())
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
