//! The search of a point index for one pick, as the point layer and a host's own points make it.

use becalm_picking::{
    Cover, DepthPrecision, PointIndex, Query, SearchError, SizeBound, Source, Splat,
};

use super::pick::{Pick, Slow};

/// From 4 ms of searching, to 20 where most points are hidden. Past that, drawing everything is the quicker way.
const STEPS: usize = 150_000;

impl Pick<'_> {
    /// A query for this pick, of points that are no larger than `size`.
    ///
    /// Its precision is that of the pick's float depth buffer. GL rounds depth more coarsely unless the
    /// shader writes `frag_depth`, so there it is 24 bits. Its limit is what fits in the
    /// [room](Self::candidate_room) at 32 bytes each; bind larger candidates with [`bind_list`](Self::bind_list).
    pub fn point_query(&self, size: SizeBound) -> Query {
        let mut query = Query::new(*self.view(), self.reach(), self.config().depth, size);
        if self.inputs.backend != wgpu::Backend::Gl {
            query.precision = DepthPrecision::Float32;
        }
        (query.limit, query.steps, query.monotonic) = (self.candidate_room() / 32, STEPS, true);
        query
    }

    /// The points of `source` to draw, in order, or `None` if all must be drawn.
    ///
    /// It searches from the pointer outwards where it may, passes over what the pick leaves out, and
    /// tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none. `cover` is as for
    /// [`PointIndex::search`].
    pub fn search_points(
        &mut self,
        source: Source,
        index: &PointIndex,
        query: &Query,
        mut cover: impl FnMut(Splat) -> Cover,
    ) -> Option<Vec<u32>> {
        if *self.slow == Some((source, Slow::GaveUp)) {
            // That was in the pick's other pass, and this one would fare no better.
            return None;
        }
        // A pick of one pixel cannot be narrowed, but gains from knowing that a point covers it.
        let one_pixel = self.narrowed().filter(|&(_, radius_px)| radius_px == 0.0);
        let (aim, probe, scratch) =
            (one_pixel.or(self.aim(source)), self.probe, &mut self.inputs.search);
        let cover = |splat: Splat| {
            if probe.leaves_out(source, splat.index) { Cover::Hidden } else { cover(splat) }
        };
        let found = match aim {
            Some(aim) => index.search_nearest(query, aim, cover, scratch),
            None => index.search(query, cover, scratch).map(|found| (found, None)),
        };
        match found.map(|(found, covered_px)| (found.to_vec(), covered_px)) {
            Ok((found, covered_px)) => {
                self.narrow(source, covered_px.unwrap_or(f32::INFINITY));
                let is_one_pixel = self.narrowed().is_some_and(|(_, radius_px)| radius_px == 0.0);
                self.conduct.point_covers_pointer |= is_one_pixel && covered_px.is_some();
                Some(found)
            }
            Err(error) => {
                let gave_up = matches!(error, SearchError::GaveUp(_));
                self.drew_everything(source, if gave_up { Slow::GaveUp } else { Slow::Overflow });
                None
            }
        }
    }
}
