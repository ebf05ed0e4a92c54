//! The few points of a cloud that a pick must draw.

use becalm_picking::{Cover, DepthPrecision, Query, SearchScratch, SizeBound, Splat};
use becalm_uniforms::PointBlock;

use super::Cloud;
use super::pipelines::LARGEST_PX;
use super::record::Record;
use crate::Pick;

/// Memory that is kept from pick to pick.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    search: SearchScratch,
    records: Vec<Record>,
}

impl Candidates {
    /// The candidates in the order of drawing, or `None` if the whole cloud must be drawn.
    pub(super) fn find(
        &mut self,
        cloud: &Cloud,
        block: &PointBlock,
        pick: &Pick<'_>,
    ) -> Option<&[Record]> {
        // The index would look in the wrong place if the host told the picker of another camera.
        let (view, viewport) = (*pick.view(), pick.view().viewport());
        if view.clip_from_world() != block.view_proj
            || block.viewport_px.to_array() != [viewport.width as f32, viewport.height as f32]
        {
            return None;
        }
        let size = SizeBound::new(block.point_size_px, block.camera_position, block.px_per_rad);
        let mut query = Query::new(view, pick.window(), pick.config().depth, size);
        // The shader writes depth itself, so this holds on GL too.
        query.precision = DepthPrecision::Float32;
        query.limit = pick.candidate_room() / size_of::<Record>();

        let points = cloud.points();
        let record = |index: u32| Record::new(&points[index as usize], index);
        // Most frames hide nothing, and then the search need not touch the points' memory.
        let may_hide = Record::may_be_hidden(block);
        let cover = |splat: Splat| {
            if may_hide && record(splat.index).is_hidden(block) {
                Cover::Hidden
            } else {
                Cover::Solid { radius_px: splat.radius_px.min(LARGEST_PX) }
            }
        };
        let found = cloud.index()?.search(&query, cover, &mut self.search).ok()?;
        self.records.clear();
        self.records.extend(found.iter().copied().map(record));
        Some(&self.records)
    }
}
