//! Traverses the trees for one tile, from near to far, or in painter's order from the last drawn to the
//! first.
//!
//! The traversal is best-first: it always opens the front-most box that it has seen. Depth-first would do
//! for a cloud with depth. But in a flat cloud the order of drawing decides, which has nothing to do with
//! position, so it would often search a whole subtree for a point that the next subtree beats.
//!
//! The sieve rejects four boxes or points at a time. A point that passes is projected exactly, and
//! the host is asked what its shader does with it. One that certainly covers the tile becomes a
//! blocker, and from then on nothing behind it is visited.
//!
//! To answer, the host may have to read the point's attributes, which are rarely in the cache. Once it
//! has hidden one point it is likely to hide many, so it is then asked about a whole leaf at once. Its
//! reads overlap, and the hidden points are never projected.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{array, cmp::Ordering, iter, mem};

use glam::{Vec3, Vec4};

use super::blockers::{Blocker, Blockers, Found, Group, Rank};
use super::roster::Roster;
use super::sieve::{Boxes, OUT, Sieve};
use super::tree::{Ball, LANES, LEAF, Tree, transpose};
use super::{Cover, Query, SearchError, Splat, forest::Forest, projection::Projection};
use crate::{Order, Ties};

/// A tile in which more points than this are met is crowded.
const FEW: usize = 12;

// What each part of a walk takes, in steps. A node or a point takes one, as does each read by a point's
// number, which is rarely in the cache.
const STEPS_TO_START: usize = 16;
const STEPS_FOR_A_LEAF: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct WalkScratch {
    pub(super) found: Vec<Found>,
    /// The sum of all walks since it was last reset.
    pub(super) steps: usize,
    blockers: Vec<Blocker>,
    waiting: BinaryHeap<Child>,
}

/// Child `at` of all those of the nodes of `level`. The foremost compares as the greatest.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Child {
    key: f32,
    least_rank: Rank,
    level: u32,
    at: u32,
}

impl Ord for Child {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.total_cmp(&self.key).then(other.least_rank.cmp(&self.least_rank))
    }
}

impl PartialOrd for Child {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Eq for Child {}

/// How many points a walk may meet before it stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Allowance {
    /// Up to the query's limit.
    Whole,
    /// A few solid or hidden points.
    Few,
    /// A few solid points.
    FewDrawn,
    /// Any number, of which the foremost are kept, up to the query's limit.
    Foremost,
}

pub(super) enum Stop {
    /// The allowance ran out, so smaller tiles would do better.
    Crowded,
    Failed(SearchError),
}

struct Walk<'a> {
    query: &'a Query,
    roster: &'a Roster,
    projection: Projection<'a>,
    sieve: Sieve,
    blockers: Blockers<'a>,
    cover: &'a mut dyn FnMut(Splat) -> Cover,
    found: &'a mut Vec<Found>,
    /// The boxes of one tree that passed the sieve, and have not been opened.
    waiting: &'a mut BinaryHeap<Child>,
    steps: &'a mut usize,
    allowance: Allowance,
    /// The points that count against the allowance.
    met: usize,
    /// Whether the query has a limit on a grade.
    filters: bool,
    /// Whether the host has hidden a point.
    host_hides: bool,
    /// Whether a stale entry has been met. The others in its leaf are then likely to be stale too.
    meets_stale: bool,
}

/// Fills `scratch.found` with the candidates for the query's window, in no order, and says whether
/// one of them certainly covers it.
pub(super) fn walk(
    forest: &Forest,
    query: &Query,
    allowance: Allowance,
    cover: &mut dyn FnMut(Splat) -> Cover,
    scratch: &mut WalkScratch,
) -> Result<bool, Stop> {
    query.size.check().map_err(Stop::Failed)?;
    scratch.found.clear();
    let projection = Projection::new(query);
    let mut walk = Walk {
        query,
        roster: &forest.roster,
        sieve: Sieve::new(&projection, forest.trees().any(|tree| tree.has_radii)),
        blockers: Blockers::new(&projection, &mut scratch.blockers),
        projection,
        cover,
        found: &mut scratch.found,
        waiting: &mut scratch.waiting,
        steps: &mut scratch.steps,
        allowance,
        met: 0,
        filters: query.max_grades.iter().any(|&max| max < f32::INFINITY),
        host_hides: false,
        meets_stale: false,
    };
    walk.spend(STEPS_TO_START)?;
    for tree in forest.trees() {
        walk.tree(tree)?;
    }
    walk.drop_hidden()?;
    Ok(walk.blockers.is_covered)
}

impl Walk<'_> {
    #[inline]
    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        *self.steps += steps;
        let most = self.query.steps;
        if *self.steps > most { Err(Stop::Failed(SearchError::GaveUp(most))) } else { Ok(()) }
    }

    fn tree(&mut self, tree: &Tree) -> Result<(), Stop> {
        let Some(top) = tree.levels.checked_sub(1) else {
            // A lone leaf has no box, which the sieve would need to bound its rounding.
            for ball in &tree.balls {
                if !self.is_filtered(ball) {
                    self.point(tree, ball)?;
                }
            }
            return Ok(());
        };
        self.waiting.clear();
        let mut next = self.node(tree, top, 0)?;
        // Once the foremost box is behind a blocker, so are all that wait.
        while let Some(child) = self.foremost(next)
            && !self.sieve.is_behind(child.key)
        {
            next = self.open(tree, child)?;
        }
        Ok(())
    }

    /// Takes the foremost of the waiting boxes and `new`. That is mostly `new`, which then skips the heap.
    #[inline]
    fn foremost(&mut self, new: Option<Child>) -> Option<Child> {
        let Some(new) = new else { return self.waiting.pop() };
        match self.waiting.peek_mut() {
            Some(mut first) if *first > new => Some(mem::replace(&mut *first, new)),
            _ => Some(new),
        }
    }

    /// Visits a box unless it is hidden by now, and gives the foremost box inside it.
    #[inline]
    fn open(&mut self, tree: &Tree, child: Child) -> Result<Option<Child>, Stop> {
        let level = child.level as usize;
        let at = child.at as usize;
        let group =
            Group::of_lane(&tree.nodes[tree.slot(level, at / LANES)], at % LANES, child.least_rank);
        if self.blockers.outrank(&group) {
            return Ok(None);
        }
        if level > 0 {
            return self.node(tree, level - 1, at);
        }
        self.leaf(tree, at, group.centre.abs() + group.extent)?;
        Ok(None)
    }

    /// Sieves the children of node `at` of `level`. It gives the foremost, and lets the others wait.
    #[inline]
    fn node(&mut self, tree: &Tree, level: usize, at: usize) -> Result<Option<Child>, Stop> {
        self.spend(1)?;
        let slot = tree.slot(level, at);
        let node = &tree.nodes[slot];
        let magnitude = array::from_fn(|axis| node.centre[axis].abs() + node.extent[axis]);
        let mut keys = self.sieve.test(&Boxes {
            centre: node.centre,
            extent: Some(node.extent),
            magnitude,
            max_radius: node.max_radius,
        });
        let is_empty = node.max_radius.cmplt(Vec4::ZERO);
        keys = Vec4::select(is_empty, OUT, keys);
        if self.filters {
            // A tree without that list has only grades of 0, which a negative limit still hides.
            let least_grades = tree.least_grades.get(slot).unwrap_or(&[Vec4::ZERO; 2]);
            for (least, max) in least_grades.iter().zip(self.query.max_grades) {
                keys = Vec4::select(least.cmpgt(Vec4::splat(max)), OUT, keys);
            }
        }
        // The point that would win a tie in each box.
        let best_index = match self.query.winner() {
            Ties::First | Ties::Unknown => node.least_index,
            Ties::Last => tree.greatest_index[slot],
        };

        let mut foremost: Option<Child> = None;
        for lane in set_bits(keys.cmplt(OUT).bitmask()) {
            let mut child = Child {
                key: keys[lane],
                least_rank: Rank::of(best_index[lane], self.query.winner()),
                level: level as u32,
                at: (LANES * at + lane) as u32,
            };
            let Some(foremost) = &mut foremost else {
                foremost = Some(child);
                continue;
            };
            if child > *foremost {
                mem::swap(&mut child, foremost);
            }
            self.waiting.push(child);
        }
        Ok(foremost)
    }

    /// Visits the points of leaf `at`, whose coordinates are within `magnitude`, from the foremost on.
    fn leaf(&mut self, tree: &Tree, at: usize, magnitude: Vec3) -> Result<(), Stop> {
        self.spend(STEPS_FOR_A_LEAF)?;
        let magnitude = magnitude.to_array().map(Vec4::splat);
        let balls = tree.leaf(at);
        // The last leaf can have points that do not make up a four. They skip the sieve.
        let mut keys = [f32::NEG_INFINITY; LEAF];
        // One bit for each point that is still to be visited.
        let mut left: u32 = (1 << balls.len()) - 1;
        for (first, four) in (0..LEAF).step_by(LANES).zip(balls.as_chunks::<LANES>().0) {
            let [x, y, z, max_radius] = transpose(four.map(|ball| ball.sphere.into()));
            let points = Boxes { centre: [x, y, z], extent: None, magnitude, max_radius };
            let four_keys = self.sieve.test(&points);
            four_keys.write_to_slice(&mut keys[first..]);
            left &= !(four_keys.cmpeq(OUT).bitmask() << first);
        }
        // These loops do not branch on what they read, so that the reads overlap.
        if self.filters {
            self.spend(left.count_ones() as usize)?;
            for at in set_bits(left) {
                left &= !(u32::from(self.is_filtered(&balls[at])) << at);
            }
        }
        if self.meets_stale || self.host_hides {
            self.spend(left.count_ones() as usize)?;
            for at in set_bits(left) {
                left &= !(u32::from(tree.is_stale(&balls[at], self.roster)) << at);
            }
        }
        if self.host_hides {
            self.spend(left.count_ones() as usize)?;
            for at in set_bits(left) {
                left &= !(u32::from(self.ask(&balls[at]) == Cover::Hidden) << at);
            }
        }

        let winner = self.query.winner();
        let place = |at: usize| (keys[at], Rank::of(balls[at].index, winner));
        while let Some(next) = set_bits(left).reduce(|a, b| if place(b) < place(a) { b } else { a })
            && !self.sieve.is_behind(keys[next])
        {
            left &= !(1 << next);
            self.point(tree, &balls[next])?;
        }
        if self.met > FEW {
            return Err(Stop::Crowded);
        }
        // A later blocker may yet hide some, so let the list outgrow the limit for a while.
        if self.found.len() / 2 > self.query.limit.saturating_add(LEAF) {
            self.drop_hidden()?;
        }
        Ok(())
    }

    #[inline]
    fn is_filtered(&self, ball: &Ball) -> bool {
        self.roster.is_above(ball.index, self.query.max_grades)
    }

    fn point(&mut self, tree: &Tree, ball: &Ball) -> Result<(), Stop> {
        self.spend(1)?;
        if self.blockers.outrank(&Group::of(ball, self.query.winner())) {
            return Ok(());
        }
        let Some(footprint) = self.projection.footprint(ball) else {
            return Ok(());
        };
        if footprint.nearest > self.blockers.farthest {
            return Ok(());
        }
        // This comes late because it is mostly a cache miss, which the tests above are not.
        if tree.is_stale(ball, self.roster) {
            self.meets_stale = true;
            return Ok(());
        }
        let point = Found { ball: *ball, nearest: footprint.nearest };
        match self.ask(ball) {
            Cover::Hidden => return Ok(()),
            Cover::Unknown => {}
            Cover::Solid { radius_px } => {
                if matches!(self.allowance, Allowance::Few | Allowance::FewDrawn) {
                    self.met += 1;
                }
                if self.projection.covers(&footprint, radius_px) {
                    self.blockers.add_covering(point, &footprint);
                    self.sieve.stop_at(self.blockers.farthest);
                } else if radius_px >= footprint.radius_px && footprint.radius_px.is_finite() {
                    // The bound must be finite, since any fraction of an infinite bound compares as all of
                    // it.
                    self.blockers.add_original(point);
                }
            }
        }
        self.found.push(point);
        Ok(())
    }

    #[inline]
    fn ask(&mut self, ball: &Ball) -> Cover {
        let radius_px = self.projection.size(ball).radius_px;
        let cover = (self.cover)(Splat { index: ball.index, position: ball.position(), radius_px });
        self.host_hides |= cover == Cover::Hidden;
        self.met += usize::from(cover == Cover::Hidden && self.allowance == Allowance::Few);
        cover
    }

    /// Drops the points that later blockers have hidden, and checks the rest against the query's limit.
    fn drop_hidden(&mut self) -> Result<(), Stop> {
        self.found.retain(|point| !self.blockers.hide(point));
        let Query { limit, order, .. } = *self.query;
        if self.found.len() <= limit {
            return Ok(());
        }
        if self.allowance != Allowance::Foremost {
            return Err(Stop::Failed(SearchError::Overflow(limit)));
        }
        let winner = self.query.winner();
        let (_, first_unwanted, _) = self.found.select_nth_unstable_by(limit, |a, b| {
            let by_rank = Rank::of(a.ball.index, winner).cmp(&Rank::of(b.ball.index, winner));
            match order {
                Order::Depth => a.nearest.total_cmp(&b.nearest).then(by_rank),
                Order::Painter => by_rank,
            }
        });
        self.blockers.add_first_unwanted(*first_unwanted);
        self.sieve.stop_at(self.blockers.farthest);
        self.found.truncate(limit);
        Ok(())
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
