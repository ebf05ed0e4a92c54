//! The point layer: the host's clouds, and the frame prepared from them.

use std::collections::BTreeMap;
use std::ops::Range;

use becalm_instancing::Counters;
use becalm_picking::{IdLayout, Object, Source};
use becalm_uniforms::{PointBlock, PointSettings};
use bytemuck::{Zeroable, bytes_of};
use glam::Vec2;

use super::buffers::{CloudBuffers, Sender};
use super::error::{PointError, check_settings};
use super::held::HeldCloud;
use super::pipelines::{CloudBlock, FRAME_GROUP, PointPipelines, PointStyle};
use super::tracked::TrackedCloud;
use super::{Cloud, Point};
use crate::gpu::{Gpu, serial, uniform::Uniform};
use crate::{FrameLog, TargetError, TargetFormat};

/// Draws and picks clouds of millions of points, as solid or glowing discs. Each cloud has a [`Source`], and
/// points are drawn in the order of their source and then their index.
///
/// ```
/// use becalm_renderer::{Cloud, Point, PointLayer, picking::Source, uniforms::PointSettings, wgpu};
///
/// fn show(
///     layer: &mut PointLayer,
///     settings: &PointSettings,
///     pass: &mut wgpu::RenderPass,
/// ) -> Result<(), Box<dyn std::error::Error>> {
///     let stars = Source::new(0);
///     let cloud = Cloud::new(vec![Point::new([0.0, 0.0, 0.5])]);
///     cloud.build_index()?; // Without it, every pick draws every point.
///     layer.insert(stars, cloud)?;
///     layer.append(stars, &[Point::new([0.5, 0.0, 0.5])])?;
///     layer.prepare(settings)?;
///     layer.render(pass);
///     Ok(())
/// }
/// ```
///
/// Edits reach the GPU, and picks, in the next [`prepare`](Self::prepare). Only removing a cloud takes effect
/// at once: its points can no longer be picked. A point takes 32 bytes on the GPU. The layer's pass needs a
/// depth attachment. It draws all its points in that one pass, and some Mali GPUs are reported to fail near a
/// million points in a pass.
///
/// The settings are [`PointSettings`]. `depth_fade` halves intensity at a distance of half the
/// diagonal of the cloud's bounds, which edits only widen. `fade` is compared with a point's drawn
/// radius in pixels.
///
/// A point whose intensity is under 1/8192, after `brightness`, its weight and `depth_fade`, is neither drawn
/// nor picked. One that is invisible only because of `fade` is still picked.
///
/// # With meshes
///
/// This draws a frame with both layers. Call it only if the camera or the settings have changed, a layer has
/// [`changed`](Self::changed), or the picker [needs a frame](crate::Picker::needs_frame).
///
/// ```
/// use becalm_renderer::{picking::View, uniforms::PointSettings, *};
///
/// fn frame(
///     points: &mut PointLayer,
///     meshes: &mut MeshLayer,
///     picker: &mut Picker,
///     settings: &PointSettings,
///     view: View,
///     pass: &mut wgpu::RenderPass,
/// ) -> Result<(), Box<dyn std::error::Error>> {
///     points.prepare(settings)?;
///     meshes.prepare(view.clip_from_world())?;
///     meshes.render_opaque(pass);
///     points.render(pass);
///     meshes.render_translucent(pass);
///     // End the pass and submit it. Then:
///     Ok(picker.frame_drawn(view, &[meshes, points])?)
/// }
/// ```
#[derive(Debug)]
pub struct PointLayer {
    sender: Sender,
    pub(super) ids: IdLayout,
    pub(super) target: TargetFormat,
    pub(super) pipelines: PointPipelines,
    pub(super) slots: BTreeMap<Source, CloudSlot>,
    pub(super) frames: FrameLog,
    /// The last that was prepared.
    pub(super) block: PointBlock,
    /// A `CloudBlock` of zeroes.
    pub(super) no_cloud: Uniform,
    uniform: Uniform,
    /// Whether a cloud has come, gone, or been shown or hidden since the last `prepare`.
    edited: bool,
}

/// What the layer has for one source.
#[derive(Debug, Default)]
pub(super) struct CloudSlot {
    pub(super) held: Option<HeldCloud>,
    /// The cloud in the buffers, if it has been removed or replaced since.
    departed: Option<HeldCloud>,
    buffers: Option<CloudBuffers>,
    was_visible: bool,
}

impl CloudSlot {
    /// What the prepared frame draws of it.
    pub(super) fn shown(&self) -> Option<Shown<'_>> {
        if !self.was_visible {
            return None;
        }
        let held = self.departed.as_ref().or(self.held.as_ref())?;
        Some(Shown { held, buffers: self.buffers.as_ref()? })
    }

    /// Makes the held cloud the one that is drawn.
    fn prepare(&mut self, sender: &mut Sender) {
        let Some(held) = &mut self.held else { return };
        if self.departed.take().is_some() {
            self.buffers.take_if(|buffers| !buffers.reuse_for(held.tracked.len()));
        }
        let buffers = self.buffers.get_or_insert_with(|| CloudBuffers::new(&sender.gpu));
        buffers.upload(sender, &held.tracked);
        held.settle();
        self.was_visible = held.visible;
    }
}

/// A cloud of the prepared frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shown<'a> {
    pub(super) held: &'a HeldCloud,
    pub(super) buffers: &'a CloudBuffers,
}

impl PointLayer {
    /// An empty layer that draws into `target`. `ids` is that of the picker's
    /// [`PickerConfig`](crate::PickerConfig); a picker with another refuses the layer, as does one in
    /// painter's order.
    ///
    /// # Errors
    /// If the device cannot draw into `target`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: TargetFormat,
        ids: IdLayout,
        style: PointStyle,
    ) -> Result<Self, PointError> {
        target.check_with_depth(device)?;
        let gpu = Gpu::new(device, queue);
        let pipelines = gpu.caught(|| PointPipelines::new(&gpu, target, ids, style));
        Ok(Self {
            ids,
            target,
            pipelines: pipelines.map_err(|_| TargetError::Pipeline)?,
            slots: BTreeMap::new(),
            frames: FrameLog::new(device, bytes_of(&PointBlock::zeroed())),
            block: PointBlock::zeroed(),
            no_cloud: Uniform::new(&gpu, "becalm cloud", size_of::<CloudBlock>()),
            uniform: Uniform::new(&gpu, "becalm point block", size_of::<PointBlock>()),
            edited: false,
            sender: Sender::new(gpu),
        })
    }

    /// Adds a visible cloud. One that had this source is removed.
    ///
    /// # Errors
    /// If the source or the number of points does not fit in an id.
    pub fn insert(&mut self, source: Source, cloud: Cloud) -> Result<(), PointError> {
        self.ids.check(source, cloud.points().len())?;
        let tracked = TrackedCloud::new(cloud, source, serial::next() as u32);
        self.replace(source, Some(HeldCloud::new(tracked)));
        Ok(())
    }

    /// Gives all of a cloud's points new values. Point `i` stays the same object, so the hover and picks in
    /// flight stay valid. If no point has changed its position or radius, the old cloud's spatial index
    /// serves the new one, even if it is not finished yet. To change a few points, [`edit`](Self::edit) them.
    ///
    /// # Errors
    /// If no cloud has this source, or the number of points does not fit in an id.
    pub fn set_points(&mut self, source: Source, cloud: Cloud) -> Result<(), PointError> {
        self.ids.check(source, cloud.points().len())?;
        let old = self.held(source)?;
        if !old.tracked.cloud.shares_points_with(&cloud) {
            let new = old.with_points(cloud);
            self.replace(source, Some(new));
        }
        Ok(())
    }

    fn replace(&mut self, source: Source, new: Option<HeldCloud>) {
        let slot = self.slots.entry(source).or_default();
        let old = std::mem::replace(&mut slot.held, new);
        // If `departed` is set already, that is the cloud in the buffers, and `old` was never drawn.
        if slot.departed.is_none() {
            slot.departed = old;
        }
        self.edited = true;
    }

    /// Gives some points new values, each by its index. Only those that differ are uploaded, [along with any
    /// short gaps between them](crate::Mirror#what-is-sent), and the cloud stays indexed. A large batch and
    /// its `prepare` take about half a microsecond a point.
    ///
    /// # Errors
    /// If no cloud has this source, or it lacks one of the points.
    pub fn edit(&mut self, source: Source, points: &[(u32, Point)]) -> Result<(), PointError> {
        self.held(source)?.edit(points)
    }

    /// Hides some points, or shows them again. A hidden one is neither drawn nor picked. It takes as long as
    /// moving them does, except that the first `prepare` after it copies the spatial index, since the
    /// [`Cloud`] keeps one that has every point.
    ///
    /// Searches skip a region in which all points are hidden, once the index has been tidied. That happens at
    /// once if at least 1/256 of the points are hidden before one `prepare`, and otherwise after more edits
    /// or [`index_step`](Self::index_step).
    ///
    /// # Errors
    /// As for [`edit`](Self::edit).
    pub fn set_hidden(
        &mut self,
        source: Source,
        indices: &[u32],
        hidden: bool,
    ) -> Result<(), PointError> {
        self.held(source)?.set_hidden(indices, hidden)
    }

    /// Adds points at a cloud's end, and gives their indices. Only they are uploaded, and the cloud
    /// stays indexed. One that was inserted empty counts as indexed.
    ///
    /// # Errors
    /// If no cloud has this source, or the number of points would not fit in an id.
    pub fn append(&mut self, source: Source, points: &[Point]) -> Result<Range<u32>, PointError> {
        let first = self.held(source)?.tracked.len();
        self.ids.check(source, first as usize + points.len())?;
        self.held(source)?.append(points);
        Ok(first..first + points.len() as u32)
    }

    fn held(&mut self, source: Source) -> Result<&mut HeldCloud, PointError> {
        let held = self.slots.get_mut(&source).and_then(|slot| slot.held.as_mut());
        held.ok_or(PointError::NoCloud(source))
    }

    /// Does some of the work of building the clouds' spatial indexes, for a host with no second thread, and
    /// returns whether all are complete. Call it until they are. It indexes up to `points` points, at about
    /// 0.3 µs each, and needs no frame.
    pub fn index_step(&mut self, points: u32) -> bool {
        let mut clouds: Vec<_> =
            self.slots.values_mut().filter_map(|slot| slot.held.as_mut()).collect();
        // The upkeep of a cloud that keeps moving never ends, so those with no index come first.
        clouds.sort_by_cached_key(|held| held.is_indexed());
        // This stops at the first cloud that had work left, so that a step does one cloud's share.
        clouds.into_iter().all(|held| held.index_step(points.max(1)))
    }

    /// Shows or hides a cloud. A hidden one stays on the GPU, and is neither drawn nor picked.
    ///
    /// # Errors
    /// If no cloud has this source.
    pub fn set_visible(&mut self, source: Source, visible: bool) -> Result<(), PointError> {
        let was_visible = std::mem::replace(&mut self.held(source)?.visible, visible);
        self.edited |= was_visible != visible;
        Ok(())
    }

    /// Removes the cloud with this source and gives it back, if there is one.
    pub fn remove(&mut self, source: Source) -> Option<Cloud> {
        let cloud = self.cloud(source)?.clone();
        self.replace(source, None);
        Some(cloud)
    }

    /// The cloud with this source, as edited so far. It no longer carries a spatial index once a point has
    /// been appended, or an edit has changed a point's position, radius, `magnitude`, `estimated` or whether
    /// its `weight` is above 0. The layer then has the only index, so a clone that you insert elsewhere needs
    /// [`Cloud::build_index`] again.
    pub fn cloud(&self, source: Source) -> Option<&Cloud> {
        Some(&self.slots.get(&source)?.held.as_ref()?.tracked.cloud)
    }

    /// The totals of all uploads of clouds. The settings' 176 bytes are not counted.
    pub fn counters(&self) -> Counters {
        self.sender.total
    }

    /// Whether any cloud was edited since the last [`prepare`](Self::prepare).
    pub fn changed(&self) -> bool {
        let mut clouds = self.slots.values().filter_map(|slot| slot.held.as_ref());
        self.edited || clouds.any(|held| held.tracked.is_edited())
    }

    /// Uploads the settings and the edits for the next frame: nothing, if all is the same.
    ///
    /// The layer has one uniform buffer. To draw from a second camera, submit the first one's draws before
    /// preparing again. Give [`Picker::frame_drawn`](crate::Picker::frame_drawn) a `View` with exactly the
    /// matrix and size of these settings; it returns an error otherwise.
    ///
    /// # Errors
    /// If a number in `settings` is not finite, a size is negative, or the viewport is empty.
    pub fn prepare(&mut self, settings: &PointSettings) -> Result<(), PointError> {
        let block = PointBlock::pack(settings);
        check_settings(&block)?;
        self.sender.gpu.sweep();
        self.block = block;
        let changed = self.changed();
        self.edited = false;
        // A `View`'s size is in whole pixels, so a fractional size is logged as zero, which matches no view.
        let is_whole = block.viewport_px.fract() == Vec2::ZERO;
        let size_px = if is_whole { block.viewport_px.as_uvec2().to_array() } else { [0, 0] };
        self.frames.prepared(block.view_proj, Some(size_px), bytes_of(&block), changed);
        self.uniform.write(&self.sender.gpu, bytes_of(&block));
        if !changed {
            let clouds = self.slots.values_mut().filter_map(|slot| slot.held.as_mut());
            clouds.for_each(|held| held.tracked.rest());
            return Ok(());
        }
        self.slots.retain(|_, slot| slot.held.is_some());
        for slot in self.slots.values_mut() {
            slot.prepare(&mut self.sender);
        }
        Ok(())
    }

    /// Draws the prepared frame: after opaque geometry, and before translucent.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipelines.visible);
        pass.set_bind_group(FRAME_GROUP, &self.uniform.group, &[]);
        for shown in self.shown() {
            shown.buffers.draw(pass, 0..u32::MAX);
        }
        // The ring is a draw of its own, so that the other points do not pay for it.
        if let Some(selected) = self.selected()
            && let Some(Shown { buffers, .. }) = self.shown_as(selected.source)
        {
            pass.set_pipeline(&self.pipelines.ring);
            buffers.draw(pass, selected.index..selected.index + 1);
        }
    }

    fn selected(&self) -> Option<Object> {
        // A texel holds an id plus one, which makes the block's "none selected" the empty texel.
        let id_word = self.block.selected.wrapping_add(1);
        let [depth, tag, detail] = [0; 3];
        self.ids.object([id_word, depth, tag, detail])
    }

    /// Frees its GPU memory now, so submit its draws first. In a browser, dropping it leaves that to the
    /// garbage collector.
    pub fn destroy(self) {
        self.sender.uploader.destroy();
        self.sender.gpu.destroy((self.slots, self.uniform, self.no_cloud));
    }

    pub(super) fn shown(&self) -> impl Iterator<Item = Shown<'_>> {
        self.slots.values().filter_map(CloudSlot::shown)
    }

    pub(super) fn shown_as(&self, source: Source) -> Option<Shown<'_>> {
        self.slots.get(&source)?.shown()
    }
}
