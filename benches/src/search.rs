//! Candidate searches as the point layer makes them, with no GPU.

use becalm_renderer::glam::Vec3;
use becalm_renderer::picking::{
    Cover, DepthPrecision, LogicalPos, PointIndex, Query, SearchScratch, SizeBound, Splat,
};

use crate::pick::PICK_RADIUS_PX;
use crate::scenes::{DEPTH, Scene};

/// Indexes points that have no world radius.
///
/// # Panics
/// If there are more than `u32::MAX`.
pub fn build_index(positions: &[Vec3]) -> PointIndex {
    PointIndex::build(positions.iter().map(|&position| (position, 0.0))).expect("the points fit")
}

/// An index under a scene's camera.
#[derive(Debug)]
pub struct Search {
    index: PointIndex,
    query: Query,
    scratch: SearchScratch,
}

impl Search {
    /// Searches `index` as `scene` sees it.
    pub fn new(scene: Scene, index: PointIndex) -> Self {
        let view = scene.view();
        let size = SizeBound::by_clip_w(PICK_RADIUS_PX, scene.settings().px_per_rad);
        let mut query = Query::new(view, view.full_window(), DEPTH, size);
        query.precision = DepthPrecision::Float32;
        query.ties = becalm_renderer::picking::Ties::First;
        Self { index, query, scratch: SearchScratch::default() }
    }

    /// The candidates for the pixel under `pointer`.
    ///
    /// # Panics
    /// If that is off screen.
    pub fn candidates(&mut self, pointer: LogicalPos) -> &[u32] {
        self.query.window = self.query.view.window_at(pointer, 0).expect("it is on screen");
        let solid = |splat: Splat| Cover::Solid { radius_px: splat.radius_px };
        self.index.search(&self.query, solid, &mut self.scratch).expect("there is no limit")
    }
}
