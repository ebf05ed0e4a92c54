//! What a part draws its ids with.

use becalm_picking::{Beam, BoundsIndex, Cover, DepthPrecision, Expect, PointIndex, Query, Search};
use becalm_picking::{Rect, SizeBound, Slow, Source, Splat, Viewport, Window};
use wgpu::BufferUsages;

use super::error::{PickerError, check_binding};
use super::inputs::PassInputs;
use super::snapshot::{Probe, Wired};
use crate::IdPipeline;

/// What a part draws its ids with: the render pass, buffers for uniforms and vertices, and searches of
/// spatial indexes. It dereferences to a [`Probe`], which has `view`, `window`, `includes` and `snapshot`.
///
/// # Viewport and scissor
///
/// The render target is only as large as the *window*: the rectangle of the view, often a few pixels, whose
/// ids are wanted. The viewport and scissor are already set so that your clip positions need no change. If
/// your frame sets its own, set what [`viewport_for`](Self::viewport_for) and
/// [`scissor_for`](Self::scissor_for) make of them. The frame's own numbers would miss the target, or be
/// refused by wgpu. In an id shader that you write yourself, `position.xy` is relative to the window, except
/// in Safari, where the target is as large as the view.
///
/// # Drawing less with an index
///
/// A search of a spatial index returns the *candidates*: the few objects that can show in the window. Draw
/// just those, and the answer is the same as from drawing everything.
///
/// | You draw | What to do | Example |
/// |---|---|---|
/// | Points | Keep a [`PointIndex`], and call [`search_points`](Self::search_points) | `examples/host_points.rs` |
/// | Anything with bounds | Keep a [`BoundsIndex`], and call [`search_bounds`](Self::search_bounds) | `examples/host_instancing.rs` |
/// | Lines, markers or labels sized in pixels | The same, with [`search_bounds_with_margin`](Self::search_bounds_with_margin) | `examples/host_graph.rs` |
/// | With `PointLayer` | Call [`Cloud::build_index`](crate::Cloud::build_index) on any thread, or repeat [`index_step`](crate::PointLayer::index_step) | |
/// | With `MeshLayer` | Nothing: it keeps its own index | |
///
/// Search inside [`draw`](Self::draw), so that the search knows your depth test. It skips the objects that a
/// question leaves out. It returns `None` if the candidates do not fit in their buffer, or if it prunes too
/// little and gives up. Draw everything then; [`Picker::slow_pick`](crate::Picker::slow_pick) reports the
/// reason, and also if nothing searched. Prefer reversed depth: with standard depth, much of a distant cloud
/// has one depth value, so a search cannot tell which points are in front.
///
/// If a part searches bounds or culls in its own way, the picker keeps ids for a still scene only if that
/// part reports its size with [`culled_from`](Self::culled_from).
#[derive(Debug)]
pub struct Pick<'a> {
    pass: &'a mut wgpu::RenderPass<'static>,
    inputs: &'a mut PassInputs,
    probe: Probe<'a>,
    search: Search<'a>,
    /// The viewport and the scissor that were set before this part was called.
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

    /// Sets `pipeline` and calls `draw`, which does any searches and makes the draw calls. Do so for each
    /// pipeline, in the order in which the frame drew them.
    ///
    /// A part with blended surfaces is asked for its ids twice, first for the opaque surfaces and then for
    /// the blended ones, and `draw` is called only in the round that suits the pipeline. It is not called if
    /// the source is ignored, and it is called twice for a derived pipeline that both blends and writes
    /// depth. Searches inside it, and questions that see through, take the pipeline's depth test into
    /// account.
    ///
    /// # Errors
    /// Those of `draw`, or if the pipeline was made on another device or for another configuration, or if the
    /// part lists its [sources](crate::Pickable::sources) and the pipeline's is not among them.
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
        self.probe.check_listed(pipeline.source())?;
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

    /// Converts a viewport that the frame set into the one to set in this pass. The viewport of the whole
    /// [`view`](becalm_picking::Probe::view) converts to the one that is set already.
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

    /// Converts a scissor that the frame set into the one to set in this pass. It lies within the window, and
    /// may be empty.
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

    /// Declares that `source` consists of points, and returns their *padding*: the physical pixels to add to
    /// their minimum radius in this pass, so that they are easier to hit. Call it in each `draw_ids` that may
    /// draw them. See [`Picker::set_padding_px`](crate::Picker::set_padding_px) and [`Search::pad`].
    pub fn pad(&mut self, source: Source) -> f32 {
        self.search.pad(source)
    }

    /// Declares that the part has blended surfaces, so that its `draw_ids` is called a second time for them,
    /// and returns whether this is that second call. Draw them there with `depth_write_enabled` off. A part
    /// that uses [`draw`](Self::draw) needs none of this. See [`Search::is_blended_phase`].
    pub fn is_blended_phase(&mut self) -> bool {
        self.search.is_blended_phase()
    }

    /// The pixels of the window in which an object can still win, given what earlier searches have found near
    /// the pointer. A search of your own need look only here. See [`Search::reach`].
    pub fn reach(&self) -> Window {
        self.search.reach()
    }

    /// Reports that your own culling has left `count` objects of `source` to draw. See [`Search::culled`].
    pub fn culled(&mut self, source: Source, count: usize) {
        self.search.culled(source, count);
    }

    /// Like [`culled`](Self::culled), but also reports that there are `total` objects. The picker needs that
    /// to judge whether keeping ids for a still scene would pay. See [`Search::culled_from`].
    pub fn culled_from(&mut self, source: Source, count: usize, total: usize) {
        self.search.culled_from(source, count, total);
    }

    /// Reports why every object of `source` was drawn. See [`Search::drew_everything`].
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

    /// Like [`search_bounds`](Self::search_bounds), for objects that are sized in pixels, such as lines,
    /// markers and labels. Index their place in the world, and give as `margin_px` how far outside it they
    /// may be drawn. See [`Search::bounds`].
    pub fn search_bounds_with_margin(
        &mut self,
        source: Source,
        index: &BoundsIndex,
        margin_px: f32,
    ) -> Option<Vec<u32>> {
        self.search.bounds(source, index, margin_px)
    }

    /// Like [`search_bounds`](Self::search_bounds), but lets you test the objects more closely than by their
    /// bounds, for example by their triangles. See [`Search::beams`].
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

    /// Sets vertex buffer `slot` to a copy of `bytes` in a buffer of the picker's. It does nothing if `bytes`
    /// is empty.
    ///
    /// # Errors
    /// If the device has no such slot, or `bytes` is longer than [`candidate_room`](Self::candidate_room). In
    /// that case draw everything, from the buffers that the frame used.
    pub fn bind_candidates(&mut self, slot: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(slot, self.inputs.limits.max_vertex_buffers)?;
        let room = self.candidate_room();
        if bytes.len() > room {
            return Err(PickerError::Overflow { bytes: bytes.len(), room });
        }
        self.bind_list(slot, bytes)
    }

    /// Like [`bind_candidates`](Self::bind_candidates), but for any length. Bytes that do not fit in the
    /// picker's buffer get a temporary one.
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

    /// Sets the index buffer to a copy of `indices`. It does nothing if they are empty.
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
