//! A spatial index that narrows a cloud to the few points that a pick must draw.
//!
//! A `forest` of bounding-box `tree`s holds the points, and a `roster` holds what is stored by point index:
//! when each last moved, and its *grades*, two numbers that a query can filter by. A `sapling` is a tree
//! that is being built.
//!
//! `search` cuts the pick's window into tiles, and `walk` traverses the trees for one tile. It uses `sieve`
//! to reject boxes quickly, `projection` to bound where the GPU puts a point, and `blockers` to drop hidden
//! points.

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
#[error("point {index} does not exist and is not the next to append: the index has {count} points")]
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

/// Finds the *candidates* of a point cloud: the few points that can show in a pick's window. Drawing only
/// those gives the same ids as drawing the whole cloud.
///
/// It assumes that a point is drawn flat and facing the screen, centred on `clip_from_world * position` in
/// `f32`, at depth `z / w`; that it is not drawn unless `w` is positive and that depth is from 0 to 1; and
/// that points are drawn in index order. A [`SizeBound`] says how your shader sizes them. The query's
/// [`order`](Query::order) and [`ties`](Query::ties) say what the depth test is.
///
/// - A search drops the points behind one that certainly covers the window, or a small tile of it. Where no
///   point does, as in a large rectangle, every point that overlaps the window is a candidate.
/// - With [`Query::nearest`], a search works outwards from the pointer and stops at the first covered
///   pixel.
/// - A point at exactly the depth of a covering point is dropped too, if the query's `ties` or a [declared
///   rule](crate::Search::tell) says that it loses the depth test. So equal `z` and `w` must give equal
///   depths. If your rasteriser varies the depth across a flat quad by rounding, write the depth from the
///   shader.
/// - With [`Order::Painter`](crate::Order::Painter), the point that is drawn last is on top, and the search
///   drops all that it covers.
/// - To hide a point, [move](Self::update) it to NaN. For a filter that changes often, use
///   [grades](Self::set_grades).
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

    /// Gives every point two *grades*: numbers that you filter points by, such as a star's magnitude or a
    /// timestamp. A search skips whole boxes of points whose grades are above [`Query::max_grades`], which
    /// is much faster than rejecting them one by one in its `cover` callback. To filter by a range, use a
    /// number and its negative as the two grades.
    ///
    /// A box is skipped only if one limit alone rejects all of its points. So two limits skip little where
    /// neighbouring points are rejected by different ones. If the second filter is a flag, there is a way
    /// round that: make the second grade infinite for a flagged point, and a copy of the first grade for
    /// any other. One finite limit on the second grade then applies both filters.
    ///
    /// Grades start as 0, and a NaN grade passes every limit. This call takes much less time than a build.
    /// Each of the two grades takes 4 bytes a point, unless it is 0 for all points.
    pub fn set_grades(&mut self, mut grades_of: impl FnMut(u32) -> [f32; 2]) {
        for index in 0..self.count {
            self.forest.roster.set_grades(index, grades_of(index));
        }
        self.forest.regrade();
    }

    /// Moves and appends points. Each is a tuple of an index, a position, a world radius and optionally its
    /// [grades](Self::set_grades), which otherwise become 0. The work is in proportion to how many points
    /// are given, so you can build an index in bounded steps by appending to an empty one.
    ///
    /// To hide a point, move it to NaN. A moved point leaves a stale entry behind, which never gives a
    /// wrong answer but slows searches there until the index has cleaned it up. That happens at once if at
    /// least one point in 256 moves in the same call, and otherwise over later updates or calls of
    /// [`tidy`](Self::tidy).
    ///
    /// # Errors
    /// If an index is neither that of an existing point nor the next one to append. Nothing changes then.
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
            // After the first change of grades, all are recorded, since a later edit of the same point may
            // undo it.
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

    /// Does as much deferred cleaning and merging as an update of `points` points would, and returns
    /// whether none is left. Searches are correct either way, but unfinished work holds memory and can slow
    /// them.
    pub fn tidy(&mut self, points: usize) -> bool {
        self.forest.tidy(points)
    }

    /// How many points it has been given.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The points that may cover a pixel of the window, even if others hide them, in ascending order and
    /// each with the nearest depth that it can have. If there are more than the query's limit, it returns
    /// the nearest in depth, or in painter's order the topmost. The query's `nearest` is ignored.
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
            // This query has no limit on candidates or steps, so the walk cannot fail.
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
