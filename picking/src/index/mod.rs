//! A spatial index that narrows a cloud to the few points that a pick must draw.

mod projection;
mod query;
mod search;
mod sieve;
mod tree;

pub use query::{Cover, DepthPrecision, Query, SearchError, Shape, SizeBound, Splat};
pub use search::SearchScratch;

use alloc::vec::Vec;
use core::fmt;

use glam::Vec3;

use tree::{Entry, Node};

/// There are more points than a `u32` can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{count} points or more: an index takes at most {}", u32::MAX)]
#[non_exhaustive]
pub struct IndexError {
    /// There are at least this many.
    pub count: u64,
}

/// A tree over points, which finds those that can show in a pick's window.
///
/// It assumes that a point is drawn flat and facing the screen, centred on
/// `clip_from_world * position` in `f32`, at depth `z / w`; that it is not drawn unless `w` is
/// positive and that depth is from 0 to 1; and that points are drawn in order under a strict depth
/// test, so that the first wins a tie.
#[derive(Clone)]
pub struct PointIndex {
    entries: Vec<Entry>,
    levels: Vec<Vec<Node>>,
    has_radii: bool,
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
        let mut entries = Vec::with_capacity(fit(points.size_hint().0 as u64)? as usize);
        let mut has_radii = false;
        for (count, (position, radius)) in (1..).zip(points) {
            let (index, position) = (fit(count)? - 1, position.into());
            if position.is_finite() {
                entries.push(Entry { sphere: position.extend(radius).to_array(), index });
                has_radii |= radius > 0.0;
            }
        }
        entries.shrink_to_fit();
        let levels = tree::build(&mut entries);
        Ok(Self { entries, levels, has_radii })
    }

    /// The candidates for a pick, in ascending order. Drawing only these gives the same image in
    /// the window as drawing every point, however the GPU rounds.
    ///
    /// `cover` is asked about points that may reach the window, roughly from near to far, and maybe
    /// more than once. What is certainly behind solid points is dropped.
    ///
    /// # Errors
    /// If there are too many candidates, or the size bound is not valid.
    pub fn search<'s>(
        &self,
        query: &Query,
        mut cover: impl FnMut(Splat) -> Cover,
        scratch: &'s mut SearchScratch,
    ) -> Result<&'s [u32], SearchError> {
        if !query.size.is_valid() {
            return Err(SearchError::Size(query.size));
        }
        search::search(self, query, scratch, &mut cover)
    }

    /// The heap memory that it holds: about 23 bytes a point, and never over 32.
    pub fn heap_bytes(&self) -> usize {
        fn bytes<T>(items: &Vec<T>) -> usize {
            items.capacity() * size_of::<T>()
        }
        bytes(&self.entries) + bytes(&self.levels) + self.levels.iter().map(bytes).sum::<usize>()
    }
}

impl fmt::Debug for PointIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PointIndex").field("points", &self.entries.len()).finish_non_exhaustive()
    }
}
