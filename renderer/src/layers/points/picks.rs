//! The point layer's part in picks. All of it reads the clouds as they were drawn.

use std::sync::PoisonError;

use becalm_picking::{Cover, DepthPrecision, Lasso, Object, PointIndex, Query, SizeBound, Splat};
use becalm_picking::{View, Window};
use becalm_uniforms::PointBlock;

use super::layer::{HeldCloud, PointLayer};
use super::{pipelines::LARGEST_PX, record::PointRecord};
use crate::{FrameLog, Pick, Pickable, PickerConfig, PickerError, Probe, Slow};

impl HeldCloud {
    /// Whether a point was drawn, and not hidden by the settings or the host.
    #[inline]
    fn shows(&self, index: u32, block: &PointBlock) -> bool {
        let drawn = (index < self.tracked.drawn_len).then(|| self.tracked.drawn(index));
        drawn.is_some_and(|(point, hidden)| !hidden && !PointRecord::is_filtered(point, block))
    }

    fn record(&self, index: u32, block: &PointBlock) -> Option<PointRecord> {
        self.shows(index, block)
            .then(|| PointRecord::new(self.tracked.drawn(index).0, false, index))
    }

    fn with_index<T>(&self, search: impl FnOnce(&PointIndex) -> T) -> Option<T> {
        self.indexing.lock().unwrap_or_else(PoisonError::into_inner).get(&self.tracked).map(search)
    }

    /// The points before `end` to draw, in order, or `None` if all must be.
    fn candidates(&self, block: &PointBlock, end: u32, pick: &mut Pick<'_>) -> Option<Vec<u32>> {
        let (tracked, source) = (&self.tracked, self.tracked.source);
        let Some(view) = own_view(block, pick.view()) else {
            pick.drew_everything(source, Slow::OtherView);
            return None;
        };
        let mut query = pick.point_query(size_bound(block));
        // The shader writes depth itself, so this holds on GL too.
        (query.view, query.precision) = (view, DepthPrecision::Float32);
        // Most frames hide nothing, and then the search need not touch the points' memory.
        let filters = block.real_only != 0 || block.bias_mode == 1;
        let may_hide = filters || !tracked.hidden.is_empty() || tracked.is_edited();
        let cover = |splat: Splat| match splat.index >= end
            || (may_hide && !self.shows(splat.index, block))
        {
            true => Cover::Hidden,
            false => Cover::Solid { radius_px: splat.radius_px.min(LARGEST_PX) },
        };
        self.with_index(|index| pick.search_points(source, index, &query, cover)).or_else(|| {
            pick.drew_everything(source, Slow::NoIndex);
            None
        })?
    }
}

fn block_in(logged: &[u8]) -> PointBlock {
    bytemuck::pod_read_unaligned(logged)
}

fn size_bound(block: &PointBlock) -> SizeBound {
    SizeBound::new(block.point_size_px, block.camera_position, block.px_per_rad)
}

/// The picker's view with the block's matrix, which jitter may have moved. There is none if the
/// block was made for another size, since the points are then not round on screen.
fn own_view(block: &PointBlock, view: &View) -> Option<View> {
    let viewport = view.viewport();
    let has_size = block.viewport_px.to_array() == [viewport.width as f32, viewport.height as f32];
    View::new(block.view_proj, viewport, view.scale_factor()).ok().filter(|_| has_size)
}

impl PointLayer {
    /// How many points are left of a cloud that was drawn: none if it has been removed or replaced.
    fn count_remaining(&self, drawn: &HeldCloud) -> u32 {
        match self.slots.get(&drawn.tracked.source).and_then(|slot| slot.held.as_ref()) {
            Some(held) if held.tracked.tag == drawn.tracked.tag => held.tracked.len(),
            _ => 0,
        }
    }

    fn name(&self, held: &HeldCloud, index: u32) -> Option<Object> {
        self.ids.name(held.tracked.source, index, held.tracked.tag).ok()
    }

    fn record_of(&self, object: &Object, block: &PointBlock) -> Option<PointRecord> {
        let (held, _) = self.slots.get(&object.source)?.shown()?;
        let record = held.record(object.index, block).filter(|_| held.tracked.tag == object.tag);
        record.map(|record| record.naming(object))
    }

    /// Each record names its own object, so that one draw serves any number of clouds.
    fn draw_some(
        &self,
        pick: &mut Pick<'_>,
        block: &PointBlock,
        some: &[Object],
    ) -> Result<(), PickerError> {
        let records: Vec<_> = some.iter().filter_map(|it| self.record_of(it, block)).collect();
        if !records.is_empty() {
            self.bind(pick, block)?;
            pick.bind_list(0, bytemuck::cast_slice(&records))?;
            pick.pass().set_bind_group(1, &self.no_cloud.group, &[]);
            pick.pass().draw(0..3, 0..records.len() as u32);
        }
        Ok(())
    }

    /// It is called only just before a draw, since the picker saves a pass that no part touches.
    fn bind(&self, pick: &mut Pick<'_>, block: &PointBlock) -> Result<(), PickerError> {
        pick.pass().set_pipeline(&self.pipelines.ids);
        pick.bind_uniforms(0, bytemuck::bytes_of(block))
    }
}

impl Pickable for PointLayer {
    fn uniforms(&self) -> &[u8] {
        self.frames.uniforms()
    }

    fn revision(&self) -> u64 {
        self.frames.revision()
    }

    fn frames(&self) -> Option<&FrameLog> {
        Some(&self.frames)
    }

    fn suits(&self, config: &PickerConfig) -> bool {
        (self.ids, self.target.direction()) == (config.ids, config.depth)
    }

    fn contains(&self, object: &Object) -> bool {
        let held = self.slots.get(&object.source).and_then(|slot| slot.held.as_ref());
        held.is_some_and(|held| held.tracked.tag == object.tag && object.index < held.tracked.len())
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let drawn = block_in(pick.logged(&self.frames));
        // Candidates wait here, so that one draw serves all the clouds that share a block.
        let mut waiting = Vec::new();
        let mut block = drawn;
        for (held, buffers) in self.shown() {
            let source = held.tracked.source;
            let padding_px = pick.pad(source);
            if !pick.includes(source) {
                continue;
            }
            // A removed point shows until the next frame, but its padding must hide no other's.
            let end = if padding_px > 0.0 { self.count_remaining(held) } else { u32::MAX };
            if end == 0 {
                continue;
            }
            let padded = drawn.for_pick(padding_px);
            if bytemuck::bytes_of(&padded) != bytemuck::bytes_of(&block) {
                self.draw_some(pick, &block, &std::mem::take(&mut waiting))?;
                block = padded;
            }
            if let Some(found) = held.candidates(&block, end, pick) {
                waiting.extend(found.into_iter().filter_map(|index| self.name(held, index)));
                continue;
            }
            self.draw_some(pick, &block, &std::mem::take(&mut waiting))?;
            self.bind(pick, &block)?;
            let mut first = 0;
            for &gap in pick.left_out(source).range(..end) {
                buffers.draw(pick.pass(), first..gap);
                first = gap + 1;
            }
            buffers.draw(pick.pass(), first..end);
        }
        self.draw_some(pick, &block, &waiting)
    }

    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        self.draw_some(pick, &block_in(pick.logged(&self.frames)).for_pick(0.0), objects)
    }

    fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        let block = block_in(probe.logged(&self.frames));
        let Some(view) = own_view(&block, probe.view()) else { return Some(probe.window()) };
        let records = objects.iter().filter_map(|object| self.record_of(object, &block));
        records.filter_map(|record| record.window(&block, &view)).reduce(Window::union)
    }

    fn objects_at(&self, probe: &Probe<'_>, most: usize) -> Option<Vec<(Object, f32)>> {
        let (block, window) = (&block_in(probe.logged(&self.frames)), probe.window());
        let view = own_view(block, probe.view())?;
        let mut query = Query::new(view, window, self.target.direction(), size_bound(block));
        (query.precision, query.limit) = (DepthPrecision::Float32, most);
        let mut found = Vec::new();
        for (held, _) in self.shown().filter(|(held, _)| probe.includes(held.tracked.source)) {
            let search =
                |index: &PointIndex| index.search_through(&query, |at| held.shows(at, block));
            let reaching = |index: u32| {
                let record = held.record(index, block)?;
                let depth = block.view_proj.project_point3(record.position.into()).z;
                let overlaps = record.window(block, &view)?.overlaps(window);
                (overlaps && (0.0..=1.0).contains(&depth)).then_some((index, depth))
            };
            let scan = || (0..held.tracked.drawn_len).filter_map(reaching).collect();
            for (index, depth) in held.with_index(search).and_then(Result::ok).unwrap_or_else(scan)
            {
                found.push((self.name(held, index)?, depth));
            }
        }
        Some(found)
    }

    fn centre_of(&self, object: &Object) -> Option<[f32; 3]> {
        let tracked = &self.slots.get(&object.source)?.shown()?.0.tracked;
        (object.index < tracked.drawn_len).then(|| tracked.drawn(object.index).0.position.into())
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        let (block, mut found) = (block_in(probe.logged(&self.frames)), Vec::new());
        for (held, _) in self.shown().filter(|(held, _)| probe.includes(held.tracked.source)) {
            let is_inside = |&index: &u32| lasso.contains(held.tracked.drawn(index).0.position);
            let scan = || (0..held.tracked.drawn_len).filter(is_inside).collect();
            let inside = held.with_index(|index| index.search_lasso(lasso)).unwrap_or_else(scan);
            let shown = inside.into_iter().filter(|&index| held.shows(index, &block));
            found.extend(shown.filter_map(|index| self.name(held, index)));
        }
        found
    }
}
