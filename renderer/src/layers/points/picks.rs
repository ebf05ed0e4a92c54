//! How the point layer is picked. All of this reads the clouds as the last frame drew them.

use std::ops::Range;

use becalm_picking::{Cover, DepthPrecision, Lasso, Object, Query, SizeBound, Splat};
use becalm_picking::{Order, Source, Ties, Window};
use becalm_uniforms::PointBlock;
use glam::Vec3;

use super::cloud::max_grades;
use super::layer::{PointLayer, Shown};
use super::light::{Light, Verdict};
use super::pipelines::{CLOUD_GROUP, CORNERS, FRAME_GROUP, LARGEST_PX, RECORD_SLOT};
use super::{Point, held::HeldCloud, record::PointRecord};
use crate::{FrameLog, Pick, Pickable, PickerConfig, PickerError, Probe, Slow};

/// Neighbouring points of a cloud that a pass draws with the same padding.
struct Run {
    points: Range<u32>,
    padding_px: f32,
}

impl Shown<'_> {
    fn light(&self, block: &PointBlock) -> Light {
        Light::new(block, self.buffers.weights, self.buffers.extent())
    }

    fn max_grades(&self, block: &PointBlock) -> [f32; 2] {
        max_grades(block, self.buffers.has_estimated)
    }

    fn fit_to_shader(&self, query: &mut Query, block: &PointBlock) {
        // The shader writes depth itself, so this holds on GL too.
        query.precision = DepthPrecision::Float32;
        query.ties = Ties::First;
        query.on_grid = true;
        query.max_grades = self.max_grades(block);
    }

    /// A point as it was drawn, unless the host or a filter hid it. It may yet be too faint.
    fn record(&self, index: u32, block: &PointBlock) -> Option<PointRecord> {
        let drawn = self.held.tracked.drawn(index)?;
        let mut grades = drawn.entry()?.grades.into_iter().zip(self.max_grades(block));
        grades.all(|(grade, max)| grade <= max).then(|| drawn.record(index))
    }

    /// The points of `run` to draw, in order, or `None` if all must be.
    fn candidates(
        &self,
        block: &PointBlock,
        run: &Range<u32>,
        pick: &mut Pick<'_>,
    ) -> Option<Vec<u32>> {
        let tracked = &self.held.tracked;
        let source = tracked.source;
        let mut query = pick.point_query(size_bound(block));
        self.fit_to_shader(&mut query, block);
        let light = self.light(block);
        // The index knows what is hidden, so the search touches the points' memory only for a weight.
        let cover = |splat: Splat| {
            if !run.contains(&splat.index) {
                return Cover::Hidden;
            }
            let weight = || tracked.drawn(splat.index).map_or(0.0, |it| it.point.usable_weight());
            match light.verdict(splat.position, weight) {
                Verdict::Faint => Cover::Hidden,
                Verdict::InDoubt => Cover::Unknown,
                Verdict::Bright => Cover::Solid { radius_px: splat.radius_px.min(LARGEST_PX) },
            }
        };
        // There is no search without an index. One that fails tells the picker why by itself.
        let searched =
            self.held.with_index(|index| pick.search_points(source, index, &query, cover));
        let Some(candidates) = searched else {
            pick.drew_everything(source, Slow::NoIndex);
            return None;
        };
        candidates
    }

    /// The points that may show in the query's window, each with its depth.
    fn reaching(&self, query: &Query, block: &PointBlock) -> Vec<(u32, f32)> {
        let tracked = &self.held.tracked;
        let light = self.light(block);
        let may_show = |index: u32| {
            let verdict = |point: Point| light.verdict(point.position, || point.usable_weight());
            light.is_bright()
                || tracked.drawn(index).is_some_and(|it| verdict(it.point) != Verdict::Faint)
        };
        if let Some(Ok(found)) = self.held.with_index(|index| index.search_through(query, may_show))
        {
            return found;
        }
        let with_depth = |index: u32| {
            let record = self.record(index, block)?;
            let depth = block.view_proj.project_point3(record.position.into()).z;
            let overlaps = record.window(block, &query.view)?.overlaps(query.window);
            (overlaps && (0.0..=1.0).contains(&depth) && may_show(index)).then_some((index, depth))
        };
        (0..tracked.drawn_len).filter_map(with_depth).collect()
    }

    /// The points that show, and whose position is inside a lasso.
    fn inside(&self, lasso: &Lasso, block: &PointBlock) -> Vec<u32> {
        let light = self.light(block);
        let showing = |index: u32| {
            self.record(index, block).filter(|it| light.shows(it.position.into(), it.weight))
        };
        if let Some(mut inside) = self.held.with_index(|index| index.search_lasso(lasso)) {
            inside.retain(|&index| showing(index).is_some());
            return inside;
        }
        let is_inside =
            |&index: &u32| showing(index).is_some_and(|it| lasso.contains(Vec3::from(it.position)));
        (0..self.held.tracked.drawn_len).filter(is_inside).collect()
    }
}

fn block_in(logged: &[u8]) -> PointBlock {
    bytemuck::pod_read_unaligned(logged)
}

fn size_bound(block: &PointBlock) -> SizeBound {
    SizeBound::by_clip_w(block.point_size_px, block.px_per_rad)
}

impl PointLayer {
    /// Splits a drawn cloud into runs with and without padding. A point that has been removed still shows
    /// until the next frame, but cannot be picked. It gets no padding, so that it never blocks the points
    /// beside it.
    fn runs(&self, drawn: &HeldCloud, padding_px: f32) -> impl Iterator<Item = Run> {
        let count = drawn.tracked.drawn_len;
        let padded = match self.slots.get(&drawn.tracked.source).and_then(|it| it.held.as_ref()) {
            Some(held) if padding_px > 0.0 && held.tracked.tag == drawn.tracked.tag => {
                held.tracked.len().min(count)
            }
            _ => 0,
        };
        let runs =
            [Run { points: 0..padded, padding_px }, Run { points: padded..count, padding_px: 0.0 }];
        runs.into_iter().filter(|run| !run.points.is_empty())
    }

    fn name(&self, held: &HeldCloud, index: u32) -> Option<Object> {
        self.ids.name(held.tracked.source, index, held.tracked.tag).ok()
    }

    /// An object's cloud and record, unless it was hidden or is of another cloud.
    fn record_of(&self, object: &Object, block: &PointBlock) -> Option<(Shown<'_>, PointRecord)> {
        let shown = self.shown_as(object.source)?;
        if shown.held.tracked.tag != object.tag {
            return None;
        }
        Some((shown, shown.record(object.index, block)?))
    }

    /// The clouds of the frame that take part in a question.
    fn probed(&self, probe: &Probe<'_>, block: &PointBlock) -> impl Iterator<Item = Shown<'_>> {
        let takes_part = |shown: &Shown<'_>| {
            probe.includes(shown.held.tracked.source) && !shown.light(block).is_dark()
        };
        self.shown().filter(takes_part)
    }

    /// Draws chosen points. Each record carries its own id, so that one draw call serves any number of
    /// clouds.
    fn draw_some(
        &self,
        pick: &mut Pick<'_>,
        block: &PointBlock,
        some: &[Object],
    ) -> Result<(), PickerError> {
        let candidate = |object| {
            let (shown, record) = self.record_of(object, block)?;
            Some(record.candidate(object, shown.buffers.extent()))
        };
        let records: Vec<_> = some.iter().filter_map(candidate).collect();
        if !records.is_empty() {
            self.bind(pick, block)?;
            pick.bind_list(RECORD_SLOT, bytemuck::cast_slice(&records))?;
            pick.pass().set_bind_group(CLOUD_GROUP, &self.no_cloud.group, &[]);
            pick.pass().draw(CORNERS, 0..records.len() as u32);
        }
        Ok(())
    }

    fn bind(&self, pick: &mut Pick<'_>, block: &PointBlock) -> Result<(), PickerError> {
        pick.pass().set_pipeline(&self.pipelines.ids);
        pick.bind_uniforms(FRAME_GROUP, bytemuck::bytes_of(block))
    }
}

impl Pickable for PointLayer {
    fn uniforms(&self) -> &[u8] {
        self.frames.uniforms()
    }

    fn sources(&self) -> Option<Vec<Source>> {
        Some(self.shown().map(|shown| shown.held.tracked.source).collect())
    }

    fn revision(&self) -> u64 {
        self.frames.revision()
    }

    fn frames(&self) -> Option<&FrameLog> {
        Some(&self.frames)
    }

    fn suits(&self, config: &PickerConfig) -> bool {
        self.ids == config.ids
            && self.target.direction() == config.depth
            && config.order == Order::Depth
    }

    fn contains(&self, object: &Object) -> bool {
        let held = self.slots.get(&object.source).and_then(|slot| slot.held.as_ref());
        held.is_some_and(|held| held.tracked.tag == object.tag && object.index < held.tracked.len())
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let frame_block = block_in(pick.logged(&self.frames)?);
        // Candidates wait here, so that one draw serves all the clouds that share a block.
        let mut waiting = Vec::new();
        let mut batch_block = frame_block;
        for shown in self.shown() {
            let Shown { held, buffers } = shown;
            let source = held.tracked.source;
            let padding_px = pick.pad(source);
            let draws_nothing = held.tracked.drawn_len == 0 || shown.light(&frame_block).is_dark();
            if !pick.includes(source) || draws_nothing {
                pick.culled_from(source, 0, 0);
                continue;
            }
            for Run { points: run, padding_px } in self.runs(held, padding_px) {
                let run_block = frame_block.for_pick(padding_px);
                if bytemuck::bytes_of(&run_block) != bytemuck::bytes_of(&batch_block) {
                    self.draw_some(pick, &batch_block, &std::mem::take(&mut waiting))?;
                    batch_block = run_block;
                }
                if let Some(found) = shown.candidates(&batch_block, &run, pick) {
                    waiting.extend(found.into_iter().filter_map(|index| self.name(held, index)));
                    continue;
                }
                self.draw_some(pick, &batch_block, &std::mem::take(&mut waiting))?;
                self.bind(pick, &batch_block)?;
                let mut first = run.start;
                for &gap in pick.left_out(source).range(run.clone()) {
                    buffers.draw(pick.pass(), first..gap);
                    first = gap + 1;
                }
                buffers.draw(pick.pass(), first..run.end);
            }
        }
        self.draw_some(pick, &batch_block, &waiting)
    }

    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        self.draw_some(pick, &block_in(pick.logged(&self.frames)?).for_pick(0.0), objects)
    }

    fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        // This method cannot fail, so it returns the whole view, and `draw_objects` then reports the error.
        let Ok(block) = probe.logged(&self.frames).map(block_in) else {
            return Some(probe.window());
        };
        let records = objects.iter().filter_map(|object| self.record_of(object, &block));
        records.filter_map(|(_, record)| record.window(&block, probe.view())).reduce(Window::union)
    }

    fn objects_at(&self, probe: &Probe<'_>, most: usize) -> Option<Vec<(Object, f32)>> {
        let block = block_in(probe.logged(&self.frames).ok()?);
        let mut query = probe.point_query(size_bound(&block));
        query.limit = most;
        let mut found = Vec::new();
        for shown in self.probed(probe, &block) {
            shown.fit_to_shader(&mut query, &block);
            for (index, depth) in shown.reaching(&query, &block) {
                found.push((self.name(shown.held, index)?, depth));
            }
        }
        Some(found)
    }

    fn centre_of(&self, object: &Object) -> Option<[f32; 3]> {
        let drawn = self.shown_as(object.source)?.held.tracked.drawn(object.index)?;
        Some(drawn.point.position.into())
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        let Ok(block) = probe.logged(&self.frames).map(block_in) else { return Vec::new() };
        let mut found = Vec::new();
        for shown in self.probed(probe, &block) {
            let inside = shown.inside(lasso, &block);
            found.extend(inside.into_iter().filter_map(|index| self.name(shown.held, index)));
        }
        found
    }
}
