//! The point layer's part in picks. All of it reads the clouds as they were drawn.

use std::sync::PoisonError;

use becalm_picking::{
    Cover, DepthPrecision, Lasso, Object, PointIndex, Query, SizeBound, Source, Splat, View, Window,
};
use becalm_uniforms::PointBlock;
use bytemuck::{bytes_of, pod_read_unaligned};

use super::Point;
use super::layer::{HeldCloud, PointLayer};
use super::pipelines::LARGEST_PX;
use super::record::PointRecord;
use crate::{Pick, Pickable, PickerConfig, PickerError, Probe, Slow};

impl HeldCloud {
    /// A drawn point, unless the settings or the host hide it.
    fn point(&self, index: u32, block: &PointBlock) -> Option<Point> {
        let (point, hidden) =
            (index < self.tracked.drawn_len).then(|| self.tracked.drawn(index))?;
        (!hidden && !PointRecord::is_filtered(&point, block)).then_some(point)
    }

    fn record(&self, index: u32, block: &PointBlock) -> Option<PointRecord> {
        Some(PointRecord::new(&self.point(index, block)?, false, index))
    }

    fn with_index<T>(&self, search: impl FnOnce(&PointIndex) -> T) -> Option<T> {
        self.indexing.lock().unwrap_or_else(PoisonError::into_inner).get(&self.tracked).map(search)
    }

    /// The points to draw, in order, or `None` if all must be.
    fn candidates(
        &self,
        source: Source,
        block: &PointBlock,
        pick: &mut Pick<'_>,
    ) -> Option<Vec<u32>> {
        let Some(view) = own_view(block, pick.view()) else {
            pick.drew_everything(source, Slow::OtherView);
            return None;
        };
        let mut query = pick.point_query(size_bound(block));
        // The shader writes depth itself, so this holds on GL too.
        (query.view, query.precision) = (view, DepthPrecision::Float32);
        // Most frames hide nothing, and then the search need not touch the points' memory.
        let may_hide = PointRecord::may_be_hidden(block)
            || !self.tracked.hidden.is_empty()
            || self.tracked.is_edited();
        let cover = |splat: Splat| {
            if may_hide && self.point(splat.index, block).is_none() {
                Cover::Hidden
            } else {
                Cover::Solid { radius_px: splat.radius_px.min(LARGEST_PX) }
            }
        };
        let searched = self.with_index(|index| pick.search_points(source, index, &query, cover));
        if searched.is_none() {
            pick.drew_everything(source, Slow::NoIndex);
        }
        searched.flatten()
    }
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
    /// The block in a snapshot. A host that wraps the layer may have given the picker another.
    fn block_in(&self, snapshot: &[u8]) -> PointBlock {
        if snapshot.len() == size_of::<PointBlock>() {
            pod_read_unaligned(snapshot)
        } else {
            *self.frames.latest()
        }
    }

    fn record_of(&self, object: &Object, block: &PointBlock) -> Option<PointRecord> {
        let (held, _) =
            self.slots.get(&object.source)?.shown().filter(|(held, _)| held.tag == object.tag)?;
        Some(held.record(object.index, block)?.naming(object))
    }

    /// Draws records that name their own objects, so that one draw serves any number of clouds.
    fn draw_records(
        &self,
        pick: &mut Pick<'_>,
        block: &PointBlock,
        records: &[PointRecord],
    ) -> Result<(), PickerError> {
        if !records.is_empty() {
            self.bind(pick, block)?;
            pick.bind_list(0, bytemuck::cast_slice(records))?;
            pick.pass().set_bind_group(1, self.no_cloud.group(), &[]);
            pick.pass().draw(0..3, 0..records.len() as u32);
        }
        Ok(())
    }

    /// It is called only just before a draw, since the picker saves a pass that no part touches.
    fn bind(&self, pick: &mut Pick<'_>, block: &PointBlock) -> Result<(), PickerError> {
        pick.pass().set_pipeline(&self.pipelines.ids);
        pick.bind_uniforms(0, bytes_of(block))
    }
}

impl Pickable for PointLayer {
    fn uniforms(&self) -> &[u8] {
        self.frames.uniforms()
    }

    fn uniforms_for(&self, view: &View) -> Option<&[u8]> {
        self.frames.uniforms_for(view)
    }

    fn revision(&self) -> u64 {
        self.frames.revision()
    }

    fn contents(&self) -> u64 {
        self.frames.contents()
    }

    fn identity(&self) -> u64 {
        self.frames.identity()
    }

    fn suits(&self, config: &PickerConfig) -> bool {
        (self.ids, self.target.direction()) == (config.ids, config.depth)
    }

    fn device(&self) -> Option<&wgpu::Device> {
        Some(&self.sender.device)
    }

    fn contains(&self, object: &Object) -> bool {
        let held = self.slots.get(&object.source).and_then(|slot| slot.held.as_ref());
        held.is_some_and(|held| held.tag == object.tag && object.index < held.tracked.len())
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        if !self.shown().any(|(source, ..)| pick.includes(source)) {
            return Ok(());
        }
        let block = self.block_in(pick.snapshot()).for_pick(pick.padding_px());
        let mut records = Vec::new();
        for (source, held, buffers) in self.shown() {
            if !pick.includes(source) {
                continue;
            }
            if let Some(found) = held.candidates(source, &block, pick) {
                let objects =
                    found.into_iter().flat_map(|index| self.ids.name(source, index, held.tag));
                records.extend(
                    objects.filter_map(|object| {
                        Some(held.record(object.index, &block)?.naming(&object))
                    }),
                );
                continue;
            }
            self.draw_records(pick, &block, &std::mem::take(&mut records))?;
            self.bind(pick, &block)?;
            let mut first = 0;
            for gap in pick.left_out().iter().filter(|object| object.source == source) {
                buffers.draw(pick.pass(), first..gap.index);
                first = gap.index + 1;
            }
            buffers.draw(pick.pass(), first..u32::MAX);
        }
        self.draw_records(pick, &block, &records)
    }

    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        let block = self.block_in(pick.snapshot()).for_pick(0.0);
        let records: Vec<_> =
            objects.iter().filter_map(|object| self.record_of(object, &block)).collect();
        self.draw_records(pick, &block, &records)
    }

    fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        let block = self.block_in(probe.snapshot());
        let Some(view) = own_view(&block, probe.view()) else {
            return Some(probe.view().full_window());
        };
        let records = objects.iter().filter_map(|object| self.record_of(object, &block));
        records.filter_map(|record| record.window(&block, &view)).reduce(Window::union)
    }

    fn objects_at(
        &self,
        probe: &Probe<'_>,
        window: Window,
        most: usize,
    ) -> Option<Vec<(Object, f32)>> {
        let block = self.block_in(probe.snapshot());
        let view = own_view(&block, probe.view())?;
        let mut query = Query::new(view, window, probe.config().depth, size_bound(&block));
        (query.precision, query.limit) = (DepthPrecision::Float32, most);
        let mut found = Vec::new();
        for (source, held, _) in self.shown().filter(|(source, ..)| probe.includes(*source)) {
            let searched = held.with_index(|index| {
                index.search_through(&query, |number| held.point(number, &block).is_some())
            });
            let points = searched.and_then(Result::ok).unwrap_or_else(|| {
                let reaching = |index: u32| {
                    let record = held.record(index, &block)?;
                    let depth = block.view_proj.project_point3(record.position()).z;
                    (record.window(&block, &view)?.overlaps(window) && (0.0..=1.0).contains(&depth))
                        .then_some((index, depth))
                };
                (0..held.tracked.drawn_len).filter_map(reaching).collect()
            });
            found.extend(points.into_iter().filter_map(|(index, depth)| {
                Some((self.ids.name(source, index, held.tag).ok()?, depth))
            }));
        }
        Some(found)
    }

    fn centre_of(&self, object: &Object) -> Option<[f32; 3]> {
        let (held, _) = self.slots.get(&object.source)?.shown()?;
        (object.index < held.tracked.drawn_len)
            .then(|| held.tracked.drawn(object.index).0.position.into())
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Option<Vec<Object>> {
        let (block, mut found) = (self.block_in(probe.snapshot()), Vec::new());
        for (source, held, _) in self.shown().filter(|(source, ..)| probe.includes(*source)) {
            let inside = held.with_index(|index| index.search_lasso(lasso)).unwrap_or_else(|| {
                (0..held.tracked.drawn_len)
                    .filter(|&index| lasso.contains(held.tracked.drawn(index).0.position))
                    .collect()
            });
            let drawn = inside.into_iter().filter(|&index| held.point(index, &block).is_some());
            found.extend(drawn.flat_map(|index| self.ids.name(source, index, held.tag)));
        }
        Some(found)
    }
}
