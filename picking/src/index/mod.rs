//! A spatial index that narrows a cloud to the few points that a pick must draw.
//!
//! A `forest` of `tree`s holds the points, with a `roster` of what is known of each by its number. A
//! `sapling` is a tree that is being built. `search` cuts a window into tiles, and `walk` finds one
//! tile's candidates with the help of `sieve`, `projection` and `blockers`.

mod blockers;
mod forest;
mod projection;
mod query;
mod roster;
mod sapling;
mod search;
mod sieve;
mod tree;
mod walk;

pub use query::{Cover, DepthPrecision, Query, SearchError, Shape, SizeBound, Splat, Ties};
pub use search::SearchScratch;

use alloc::vec::Vec;
use core::fmt;

use glam::Vec3;

use crate::{DepthDirection, Lasso};
use forest::Forest;
use roster::Roster;
use tree::Ball;
use walk::{Allowance, Stop, WalkScratch, walk};

/// There are more points than a `u32` can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{count} points or more: an index takes at most {}", u32::MAX)]
#[non_exhaustive]
pub struct IndexError {
    /// There are at least this many.
    pub count: u64,
}

/// An update named a point that neither exists nor is the next to be appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("point {index} cannot follow {count} points")]
#[non_exhaustive]
pub struct NoSuchPoint {
    /// The number given.
    pub index: u32,
    /// How many points there were.
    pub count: u32,
}

/// A point's new values, as [`PointIndex::update`] takes them from a tuple.
#[derive(Clone, Copy, Debug)]
pub struct PointEdit {
    index: u32,
    position: Vec3,
    radius: f32,
    grades: [f32; 2],
}

impl<P: Into<Vec3>> From<(u32, P, f32)> for PointEdit {
    fn from((index, position, radius): (u32, P, f32)) -> Self {
        (index, position, radius, [0.0; 2]).into()
    }
}

impl<P: Into<Vec3>> From<(u32, P, f32, [f32; 2])> for PointEdit {
    fn from((index, position, radius, grades): (u32, P, f32, [f32; 2])) -> Self {
        Self { index, position: position.into(), radius, grades }
    }
}

/// Finds the points of a cloud that can show in a pick's window.
///
/// It assumes that a point is drawn flat and facing the screen, centred on
/// `clip_from_world * position` in `f32`, at depth `z / w`; that it is not drawn unless `w` is
/// positive and that depth is from 0 to 1; and that points are drawn in order. The query's
/// [`order`](Query::order) and [`ties`](Query::ties) say what the depth test is.
///
/// ```
/// use becalm_picking::{glam::Mat4, *};
///
/// let mut index = PointIndex::build([([0.0, 0.0, 0.5], 0.0), ([0.9, 0.9, 0.5], 0.0)])?;
/// index.update([(1, [0.0, 0.0, 0.25], 0.0)])?; // Point 1 moves in front of point 0.
///
/// let view = View::new(Mat4::IDENTITY, Viewport::whole(800, 600), 1.0)?;
/// let window = view.window_at(LogicalPos::new(400.0, 300.0), 0).unwrap();
/// let query = Query::new(view, window, DepthDirection::Standard, SizeBound::fixed(4.0));
/// let solid = |splat: Splat| Cover::Solid { radius_px: splat.radius_px };
/// assert_eq!(index.search(&query, solid, &mut SearchScratch::default())?, [1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct PointIndex {
    forest: Forest,
    count: u32,
}

impl PointIndex {
    /// Indexes points, each a position and a world radius. Give 0 for points of a fixed size on
    /// screen.
    ///
    /// A point whose position is not finite keeps its number, but is never a candidate. A negative
    /// or NaN radius counts as 0.
    ///
    /// # Errors
    /// If there are more than `u32::MAX` points.
    pub fn build<P: Into<Vec3>>(
        points: impl IntoIterator<Item = (P, f32)>,
    ) -> Result<Self, IndexError> {
        let fit = |count: u64| u32::try_from(count).map_err(|_| IndexError { count });
        let points = points.into_iter();
        let (at_least, _) = points.size_hint();
        let mut balls = Vec::with_capacity(fit(at_least as u64)? as usize);
        let mut count = 0;
        for (position, radius) in points {
            let ball = Ball::new(count, position.into(), radius);
            count = fit(u64::from(count) + 1)?;
            if ball.position().is_finite() {
                balls.push(ball);
            }
        }
        Ok(Self { forest: Forest::new(balls, Roster::default()), count })
    }

    /// Gives every point two *grades*, such as its magnitude or its time, for a host that filters by a
    /// limit on them. A search passes over all that [`Query::max_grades`] hides without looking at them,
    /// where its `cover` would be asked about each. For a range, give a number and its negative.
    ///
    /// Two limits skip little where each lets through what the other hides. If the second filter is a
    /// flag, there is a way round: make the second grade infinite for a flagged point, and a copy of the
    /// first for any other. Then one finite limit on it does the work of both.
    ///
    /// Grades start as 0, and NaN is above no limit. This takes much less time than a build.
    /// Each of the two takes 4 bytes a point, unless it is 0 for all.
    pub fn set_grades(&mut self, mut grades_of: impl FnMut(u32) -> [f32; 2]) {
        for index in 0..self.count {
            self.forest.roster.set_grades(index, grades_of(index));
        }
        self.forest.regrade();
    }

    /// Moves and appends points, each a tuple of a number, a position, a world radius and, unless they are
    /// 0, its [grades](Self::set_grades). The work is in proportion to how many are given, so appending to an
    /// empty index builds one in bounded steps.
    ///
    /// To hide a point, move it to NaN. Searches skip a place that all points have left, or all that
    /// their grades would show, once the index has noticed. That is at once if one point in 256 moves
    /// together, and otherwise after more updates or [`tidy`](Self::tidy).
    ///
    /// # Errors
    /// If a number is neither a point's nor the next after the last. Nothing changes then.
    pub fn update(
        &mut self,
        points: impl IntoIterator<Item = impl Into<PointEdit>>,
    ) -> Result<(), NoSuchPoint> {
        let points = points.into_iter();
        let (at_least, _) = points.size_hint();
        let mut balls = Vec::with_capacity(at_least.min(self.count as usize));
        let mut regraded = Vec::new();
        let mut count = self.count;
        for PointEdit { index, position, radius, grades } in points.map(Into::into) {
            if index > count || index == u32::MAX {
                return Err(NoSuchPoint { index, count });
            }
            count = count.max(index + 1);
            balls.push(Ball::new(index, position, radius));
            // From the first change on all are kept, since a later one may undo it.
            if !regraded.is_empty() || grades != self.forest.roster.grades(index) {
                regraded.push((index, grades));
            }
        }
        if balls.is_empty() {
            return Ok(());
        }
        for (index, grades) in regraded {
            self.forest.roster.set_grades(index, grades);
        }
        if !balls.is_sorted_by(|a, b| a.index < b.index) {
            // Of a point that is given twice, the last place stands. The sort keeps that one first.
            balls.reverse();
            balls.sort_by_key(|ball| ball.index);
            balls.dedup_by_key(|ball| ball.index);
        }
        self.forest.update(balls, self.count);
        self.count = count;
        Ok(())
    }

    /// Does the upkeep that an update of `points` points would, and says whether none is left.
    /// Searches are right either way, but unfinished upkeep holds memory and can slow them.
    pub fn tidy(&mut self, points: usize) -> bool {
        self.forest.tidy(points)
    }

    /// How many points it has been given.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The points that may reach the window, hidden by others or not, in ascending order and each
    /// with the nearest depth that it can have. Past the query's limit, the nearest in depth are kept,
    /// or in painter's order the topmost. Its `nearest` is ignored.
    ///
    /// # Errors
    /// If there are too many steps, or the size bound is not valid.
    pub fn search_through(
        &self,
        query: &Query,
        mut is_drawn: impl FnMut(u32) -> bool,
    ) -> Result<Vec<(u32, f32)>, SearchError> {
        let cover =
            &mut |it: Splat| if is_drawn(it.index) { Cover::Unknown } else { Cover::Hidden };
        let mut walked = WalkScratch::default();
        let outcome = walk(&self.forest, query, Allowance::Foremost, cover, &mut walked);
        if let Err(Stop::Failed(error)) = outcome {
            return Err(error);
        }
        walked.found.sort_unstable_by_key(|found| found.ball.index);
        let sign = query.depth.sign();
        Ok(walked.found.iter().map(|it| (it.ball.index, it.nearest as f32 * sign)).collect())
    }

    /// The points whose position is inside a lasso, in ascending order.
    pub fn search_lasso(&self, lasso: &Lasso) -> Vec<u32> {
        // A square of one pixel reaches a pixel's centre from anywhere in that pixel.
        let size = SizeBound::fixed(0.5);
        let mut query = Query::new(lasso.view, lasso.window, DepthDirection::Standard, size);
        query.shape = Shape::Square;
        let mut inside = Vec::new();
        let mut walked = WalkScratch::default();
        for window in lasso.windows() {
            query.window = window;
            // With no limit and no end of steps, a walk cannot stop.
            _ = walk(&self.forest, &query, Allowance::Whole, &mut |_| Cover::Unknown, &mut walked);
            let found = walked.found.iter().filter(|found| lasso.contains(found.ball.position()));
            inside.extend(found.map(|found| found.ball.index));
        }
        inside.sort_unstable();
        inside.dedup();
        inside
    }

    /// The heap memory that it holds. As built, that is about 23 bytes a point and never over 32,
    /// without grades. While all its points keep moving, it can be five times that.
    pub fn heap_bytes(&self) -> usize {
        self.forest.heap_bytes()
    }
}

impl fmt::Debug for PointIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PointIndex").field("points", &self.count).finish_non_exhaustive()
    }
}
