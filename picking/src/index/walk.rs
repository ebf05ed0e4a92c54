//! The walk through the trees for one tile, from near to far.
//!
//! The sieve rejects four boxes or points at a time. A point that passes is projected exactly, and
//! the host is asked what its shader does with it. One that certainly covers the tile becomes a
//! blocker, and from then on nothing behind it is visited.

use alloc::vec::Vec;
use core::array;

use glam::{Vec3, Vec4};

use super::{
    Cover, Query, SearchError, Splat,
    blockers::{Blocker, Blockers, Group},
    forest::Forest,
    projection::Projection,
    sieve::{Boxes, Sieve},
    tree::{self, Ball, LEAF, Node, Tree},
};

const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);
/// A tile in which more points than this are met is crowded.
const FEW: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct WalkScratch {
    pub(super) found: Vec<Found>,
    covering: Vec<Blocker>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub(super) index: u32,
    sphere: [f32; 4],
    /// The least signed depth that it can have.
    pub(super) nearest: f64,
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
    forest: &'a Forest,
    projection: Projection<'a>,
    sieve: Sieve,
    blockers: Blockers<'a>,
    cover: &'a mut dyn FnMut(Splat) -> Cover,
    found: &'a mut Vec<Found>,
    allowance: Allowance,
    met: usize,
    steps: &'a mut usize,
}

/// Fills `scratch.found` with the candidates for the query's window, in no order, and says whether
/// one of them certainly covers it. It takes what it spends from `steps`.
pub(super) fn walk(
    forest: &Forest,
    query: &Query,
    allowance: Allowance,
    steps: &mut usize,
    cover: &mut dyn FnMut(Splat) -> Cover,
    WalkScratch { found, covering }: &mut WalkScratch,
) -> Result<bool, Stop> {
    found.clear();
    let projection = Projection::new(query);
    let sieve = Sieve::new(&projection, forest.trees().any(|tree| tree.has_radii));
    let blockers = Blockers::new(&projection, covering);
    let mut walk =
        Walk { forest, projection, sieve, blockers, cover, found, allowance, met: 0, steps };
    walk.spend(LEAF)?;
    for tree in forest.trees() {
        match tree.levels.len().checked_sub(1) {
            Some(top) => walk.node(tree, top, 0)?,
            None => tree.balls.iter().try_for_each(|ball| walk.point(tree, ball))?,
        }
    }
    walk.drop_hidden()?;
    Ok(walk.blockers.cover_the_tile())
}

impl Walk<'_> {
    #[inline]
    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        let gave_up = Stop::Failed(SearchError::GaveUp(self.projection.query.steps));
        *self.steps = self.steps.checked_sub(steps).ok_or(gave_up)?;
        Ok(())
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
            let [centre, extent] =
                [node.centre, node.extent].map(|axes| Vec3::from(axes.map(|axis| axis[lane])));
            let child = Group {
                centre,
                extent,
                max_radius: max_radius[lane],
                least_index: node.least_index[lane],
            };
            match level {
                _ if self.blockers.win_against(&child) => {}
                0 => {
                    self.leaf(tree, 4 * at + lane, magnitude.map(|axis| Vec4::splat(axis[lane])))?
                }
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
    fn leaf(&mut self, tree: &Tree, at: usize, magnitude: [Vec4; 3]) -> Result<(), Stop> {
        self.spend(2)?;
        let balls = &tree.balls[at * LEAF..];
        let balls = &balls[..balls.len().min(LEAF)];
        // The last leaf can have points that do not make up a four. They skip the sieve.
        let mut keys = [f32::NEG_INFINITY; LEAF];
        let mut passed = (1 << balls.len()) - 1;
        for (first, four) in (0..LEAF).step_by(4).zip(balls.as_chunks::<4>().0) {
            let [x, y, z, max_radius] = tree::transpose(four.map(|ball| ball.sphere.into()));
            let four =
                self.sieve.test(&Boxes { centre: [x, y, z], extent: None, magnitude, max_radius });
            four.write_to_slice(&mut keys[first..]);
            passed &= !(four.cmpeq(Vec4::INFINITY).bitmask() << first);
        }
        while let Some(next) = set_bits(passed).reduce(|a, b| if keys[b] < keys[a] { b } else { a })
            && !self.sieve.is_behind(keys[next])
        {
            passed &= !(1 << next);
            self.point(tree, &balls[next])?;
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
        if footprint.nearest > self.blockers.farthest || self.forest.is_stale(tree, ball) {
            return Ok(());
        }
        let Ball { index, sphere } = *ball;
        let cover = (self.cover)(Splat {
            index,
            position: ball.position(),
            radius_px: footprint.radius_px,
        });
        match (cover, self.allowance) {
            (Cover::Solid { .. }, Allowance::Few | Allowance::FewDrawn)
            | (Cover::Hidden, Allowance::Few) => self.met += 1,
            _ => {}
        }
        match cover {
            _ if self.met > FEW => return Err(Stop::Crowded),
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
        self.found.push(Found { index, sphere, nearest: footprint.nearest });
        Ok(())
    }

    fn drop_hidden(&mut self) -> Result<(), Stop> {
        self.found.retain(|&Found { index, sphere, nearest }| {
            nearest <= self.blockers.farthest
                && !self.blockers.win_against(&Group::of(&Ball { sphere, index }))
        });
        let limit = self.projection.query.limit;
        if self.found.len() <= limit {
            return Ok(());
        }
        if self.allowance != Allowance::Nearest {
            return Err(Stop::Failed(SearchError::Overflow(limit)));
        }
        let order =
            |a: &Found, b: &Found| a.nearest.total_cmp(&b.nearest).then(a.index.cmp(&b.index));
        self.blockers.farthest =
            self.found.select_nth_unstable_by(limit, order).1.nearest.max(-1.0);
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
