//! What a part of the scene is handed while it is picked.

use becalm_picking::{Beam, BoundsIndex, Cover, DepthPrecision, Expect, PointIndex, Query, Search};
use becalm_picking::{Rect, SizeBound, Slow, Source, Splat, Viewport, Window};
use wgpu::BufferUsages;

use super::error::{PickerError, check_binding};
use super::inputs::PassInputs;
use super::snapshot::{Probe, Wired};
use crate::IdPipeline;

/// One part's turn in an id pass. It has the methods of its [`Probe`] too, such as `view`, `window`,
/// `includes` and `snapshot`.
///
/// The target is only as large as the window, and its viewport and scissor are already set so that clip
/// positions need no change. A draw that sets those of the frame instead would be picked in the wrong place, or be
/// refused by wgpu: set what [`viewport_for`](Self::viewport_for) and [`scissor_for`](Self::scissor_for) give. In
/// an id shader of your own, `position.xy` is relative to the window, except in older Safari.
///
/// A search gives the candidates to draw, or `None` if everything must be drawn. It passes over what a
/// question leaves out, and tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none.
#[derive(Debug)]
pub struct Pick<'a> {
    pass: &'a mut wgpu::RenderPass<'static>,
    inputs: &'a mut PassInputs,
    probe: Probe<'a>,
    search: Search<'a>,
    /// Those that the pass was given for this turn.
    viewport: Rect,
    scissor: Rect,
}

impl<'a> std::ops::Deref for Pick<'a> {
    type Target = Probe<'a>;

    fn deref(&self) -> &Self::Target {
        &self.probe
    }
}

impl<'a> Pick<'a> {
    pub(super) fn new(
        pass: &'a mut wgpu::RenderPass<'static>,
        inputs: &'a mut PassInputs,
        part: &'a Wired<'a>,
        mut search: Search<'a>,
        [viewport, scissor]: [Rect; 2],
    ) -> Self {
        search.set_candidate_room(inputs.candidate_room());
        Self { pass, inputs, probe: part.probe(search.probe()), search, viewport, scissor }
    }

    /// Sets `pipeline` and calls `draw`, which makes its searches and draw calls. Do so for each pipeline, in
    /// the picture's order.
    ///
    /// `draw` is not called if the source is ignored, or if the pipeline's depth rule puts it into the part's
    /// other turn. Searches and stacks follow that rule too. It is called twice for a derived pipeline that both
    /// blends and writes depth.
    ///
    /// # Errors
    /// Those of `draw`, or if the pipeline was made on another device or for another configuration.
    pub fn draw(
        &mut self,
        pipeline: &IdPipeline,
        mut draw: impl FnMut(&mut Self) -> Result<(), PickerError>,
    ) -> Result<(), PickerError> {
        if pipeline.device != self.inputs.gpu.device {
            return Err(PickerError::OtherDevice(self.probe.place()));
        }
        if !pipeline.suits(self.config()) {
            return Err(PickerError::Unsuited(self.probe.place()));
        }
        if !self.search.tell(pipeline.drawing) {
            return Ok(());
        }
        for variant in &pipeline.variants {
            self.pass.set_pipeline(&variant.pipeline);
            if let Some(slot) = variant.offset_slot {
                let corner = self.viewport_for(Viewport::whole(0, 0));
                self.bind_list(slot, bytemuck::bytes_of(&[-corner.x as f32, -corner.y as f32]))?;
            }
            draw(self)?;
        }
        Ok(())
    }

    /// The viewport to set where the frame set this one. That of the [`view`](becalm_picking::Probe::view) gives
    /// the one that the turn starts with.
    pub fn viewport_for(&self, in_frame: Viewport) -> Rect {
        let whole = self.view().viewport();
        let moved = |at: u32, from: u32, to: i32| to.saturating_add(at.wrapping_sub(from) as i32);
        Rect {
            x: moved(in_frame.x, whole.x, self.viewport.x),
            y: moved(in_frame.y, whole.y, self.viewport.y),
            width: in_frame.width.try_into().unwrap_or(i32::MAX),
            height: in_frame.height.try_into().unwrap_or(i32::MAX),
        }
    }

    /// The scissor to set where the frame set this one. It lies within the window, and may be empty.
    pub fn scissor_for(&self, in_frame: Viewport) -> Viewport {
        let moved = self.viewport_for(in_frame);
        let cut = |first: i32, count: i32, least: i32, room: i32| {
            let [from, to] =
                [first, first.saturating_add(count)].map(|at| at.clamp(least, least + room));
            (from as u32, (to - from) as u32)
        };
        let (x, width) = cut(moved.x, moved.width, self.scissor.x, self.scissor.width);
        let (y, height) = cut(moved.y, moved.height, self.scissor.y, self.scissor.height);
        Viewport { x, y, width, height }
    }

    /// The pass to draw in: within [`draw`](Self::draw), or with a pipeline from
    /// [`Picker::id_pipeline`](crate::Picker::id_pipeline).
    ///
    /// A pipeline of your own making has one target of [`ID_FORMAT`](crate::ID_FORMAT), one sample, and
    /// the depth state of [`pick_depth`](crate::pick_depth), or none in painter's order.
    pub fn pass(&mut self) -> &mut wgpu::RenderPass<'static> {
        self.pass
    }

    /// Names `source` as points, and gives the physical pixels to add to their least radius. Call it in each
    /// `draw_ids` that may draw them. See [`Search::pad`].
    pub fn pad(&mut self, source: Source) -> f32 {
        self.search.pad(source)
    }

    /// Says that the part has blended surfaces, and gives whether this is the second call of its `draw_ids`,
    /// which is for them. Turn `depth_write_enabled` off there. [`draw`](Self::draw) does this by itself. See [`Search::is_blended_phase`].
    pub fn is_blended_phase(&mut self) -> bool {
        self.search.is_blended_phase()
    }

    /// The part of the window that still matters. See [`Search::reach`].
    pub fn reach(&self) -> Window {
        self.search.reach()
    }

    /// Says that a search of the host's own has left `count` objects of `source` to draw. See [`Search::culled`].
    pub fn culled(&mut self, source: Source, count: usize) {
        self.search.culled(source, count);
    }

    /// The same, for a search among `total` objects. See [`Search::culled_from`].
    pub fn culled_from(&mut self, source: Source, count: usize, total: usize) {
        self.search.culled_from(source, count, total);
    }

    /// Says why all of `source` was drawn. See [`Search::drew_everything`].
    pub fn drew_everything(&mut self, source: Source, why: Slow) {
        self.search.drew_everything(source, why);
    }

    /// A query for this pick, of points that are no larger than `size`.
    ///
    /// Its precision is that of the pick's float depth buffer. GL rounds depth more coarsely unless the
    /// shader writes `frag_depth`, so there it is 24 bits. Its limit is what fits in the
    /// [room](Self::candidate_room) at 32 bytes each; bind larger candidates with [`bind_list`](Self::bind_list).
    pub fn point_query(&self, size: SizeBound) -> Query {
        let mut query = self.search.point_query(size);
        if self.inputs.gpu.backend != wgpu::Backend::Gl {
            query.precision = DepthPrecision::Float32;
        }
        query
    }

    /// The points of `source` to draw, in order. See [`Search::points`].
    pub fn search_points(
        &mut self,
        source: Source,
        index: &PointIndex,
        query: &Query,
        cover: impl FnMut(Splat) -> Cover,
    ) -> Option<Vec<u32>> {
        self.search.points(source, index, query, cover)
    }

    /// The objects of `source` to draw, in ascending order. `index` must hold them as they were in the frame.
    /// `examples/host_instancing.rs` shows how to draw them.
    pub fn search_bounds(&mut self, source: Source, index: &BoundsIndex) -> Option<Vec<u32>> {
        self.search.bounds(source, index, 0.0)
    }

    /// The same for what is sized in pixels, such as lines, markers and labels. See [`Search::bounds`].
    pub fn search_bounds_with_margin(
        &mut self,
        source: Source,
        index: &BoundsIndex,
        margin_px: f32,
    ) -> Option<Vec<u32>> {
        self.search.bounds(source, index, margin_px)
    }

    /// The same for a host that knows more of its objects than their bounds. See [`Search::beams`].
    pub fn search_beams<T>(
        &mut self,
        source: Source,
        within: (&BoundsIndex, Beam),
        wanted: impl Fn(u32) -> bool,
        sift: impl FnMut(&Beam, Vec<u32>) -> (Expect, T),
    ) -> Option<T> {
        self.search.beams(source, within, wanted, sift)
    }

    /// Sets bind group `group`, of [`uniform_layout`](crate::uniform_layout), to a copy of `bytes`
    /// in a buffer of the picker's. Usually they are the [`snapshot`](Probe::snapshot).
    ///
    /// # Errors
    /// If the device has no such group, or cannot bind so many bytes.
    pub fn bind_uniforms(&mut self, group: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(group, self.inputs.limits.max_bind_groups)?;
        self.inputs.check_uniforms(bytes)?;
        self.pass.set_bind_group(group, self.inputs.stage_uniforms(bytes)?, &[]);
        Ok(())
    }

    /// How many more bytes [`bind_candidates`](Self::bind_candidates) takes in this pick.
    pub fn candidate_room(&self) -> usize {
        self.inputs.candidate_room()
    }

    /// Sets vertex buffer `slot` to a copy of `bytes` in a buffer of the picker's. No bytes set
    /// nothing.
    ///
    /// # Errors
    /// If the device has no such slot, or they do not fit. Draw everything then, from the buffers
    /// that the frame used.
    pub fn bind_candidates(&mut self, slot: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(slot, self.inputs.limits.max_vertex_buffers)?;
        let room = self.candidate_room();
        if bytes.len() > room {
            return Err(PickerError::Overflow { bytes: bytes.len(), room });
        }
        self.bind_list(slot, bytes)
    }

    /// The same for bytes that must be drawn however many they are. What does not fit gets a buffer
    /// for this pick alone.
    ///
    /// # Errors
    /// If the device has no such slot, or no buffer so large.
    pub fn bind_list(&mut self, slot: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(slot, self.inputs.limits.max_vertex_buffers)?;
        if !bytes.is_empty() {
            self.pass.set_vertex_buffer(slot, self.inputs.stage(BufferUsages::VERTEX, bytes)?);
            self.search.set_candidate_room(self.candidate_room());
        }
        Ok(())
    }

    /// Sets the index buffer to a copy of `indices`. No indices set nothing.
    ///
    /// # Errors
    /// If the device has no buffer so large.
    pub fn bind_indices(&mut self, indices: &[u32]) -> Result<(), PickerError> {
        if !indices.is_empty() {
            let slice = self.inputs.stage(BufferUsages::INDEX, bytemuck::cast_slice(indices))?;
            self.pass.set_index_buffer(slice, wgpu::IndexFormat::Uint32);
        }
        Ok(())
    }
}
