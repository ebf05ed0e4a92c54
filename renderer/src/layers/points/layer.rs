//! The point layer: the host's clouds, and the frame prepared from them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use becalm_instancing::Counters;
use becalm_picking::{IdError, IdLayout, Source};
use becalm_uniforms::{PointBlock, PointSettings};
use bytemuck::{Zeroable, bytes_of};

use super::buffers::{CloudBuffers, Sender};
use super::indexing::Indexing;
use super::pipelines::{CloudBlock, PointPipelines, PointStyle};
use super::tracked::TrackedCloud;
use super::{Cloud, Point};
use crate::gpu::{Gpu, serial, uniform::Uniform};
use crate::{FrameLog, TargetError, TargetFormat, Uploader};

type Result<T, E = PointError> = std::result::Result<T, E>;

/// Something that a [`PointLayer`] refuses. It has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PointError {
    /// The device cannot draw into the target.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// The source or the number of points does not fit in an id.
    #[error(transparent)]
    Id(#[from] IdError),
    /// No cloud has this source.
    #[error("no cloud has source {0}")]
    NoCloud(Source),
    /// The cloud has no point of this index.
    #[error("there is no point {index} in a cloud of {count}")]
    NoPoint {
        /// The index given.
        index: u32,
        /// How many points the cloud has.
        count: u32,
    },
    /// A number in the settings is not finite, or is too small.
    #[error("the setting `{name}` cannot be {value}")]
    Setting {
        /// The field's name in `PointBlock`.
        name: &'static str,
        /// The number refused.
        value: f32,
    },
}

/// Draws clouds of points as discs, by source and then by index, and picks them.
///
/// ```
/// use becalm_renderer::{Cloud, Point, PointLayer, picking::Source, uniforms::PointSettings, wgpu};
///
/// fn show(
///     layer: &mut PointLayer,
///     settings: &PointSettings,
///     pass: &mut wgpu::RenderPass,
/// ) -> Result<(), Box<dyn std::error::Error>> {
///     let (stars, cloud) = (Source::new(0), Cloud::new(vec![Point::new([0.0, 0.0, 0.5])]));
///     cloud.build_index()?; // Without it, every pick draws every point.
///     layer.insert(stars, cloud)?;
///     layer.append(stars, &[Point::new([0.5, 0.0, 0.5])])?;
///     layer.prepare(settings)?;
///     layer.render(pass);
///     Ok(())
/// }
/// ```
///
/// Edits reach the GPU, and picks, in the next [`prepare`](Self::prepare). Only the removal of a cloud
/// takes effect at once: what is removed is no hit. A point takes 32 bytes on the GPU.
///
/// The settings are [`PointSettings`]. `depth_fade` halves intensity at a distance of half the
/// diagonal of the cloud's bounds, which edits only widen. `fade` is compared with a point's drawn
/// radius in pixels.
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

#[derive(Debug)]
pub(super) struct HeldCloud {
    pub(super) tracked: TrackedCloud,
    /// A pick may be the first to find that the index has been built.
    pub(super) indexing: Mutex<Indexing>,
    visible: bool,
}

impl HeldCloud {
    fn split(&mut self) -> (&mut TrackedCloud, &mut Indexing) {
        (&mut self.tracked, self.indexing.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}

impl CloudSlot {
    /// What the prepared frame draws of it.
    pub(super) fn shown(&self) -> Option<(&HeldCloud, &CloudBuffers)> {
        let drawn = self.departed.as_ref().or(self.held.as_ref());
        drawn.zip(self.buffers.as_ref()).filter(|_| self.was_visible)
    }
}

impl PointLayer {
    /// An empty layer. `ids` is the picker's.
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
        target.check(device)?;
        let (gpu, uploader) = (Gpu::new(device, queue), Uploader::new(device, queue));
        let (changes, total) = Default::default();
        Ok(Self {
            ids,
            target,
            pipelines: PointPipelines::new(&gpu, target, ids, style),
            slots: BTreeMap::new(),
            frames: FrameLog::new(device, bytes_of(&PointBlock::zeroed())),
            block: PointBlock::zeroed(),
            no_cloud: Uniform::new(&gpu, "becalm cloud", size_of::<CloudBlock>()),
            uniform: Uniform::new(&gpu, "becalm point block", size_of::<PointBlock>()),
            edited: false,
            sender: Sender { gpu, uploader, changes, total },
        })
    }

    /// Adds a visible cloud. One that had this source is removed.
    ///
    /// # Errors
    /// If the source or the number of points does not fit in an id.
    pub fn insert(&mut self, source: Source, cloud: Cloud) -> Result<(), PointError> {
        self.ids.check(source, cloud.points().len())?;
        self.replace(source, Some(TrackedCloud::new(cloud, source, serial::next() as u32)), true);
        Ok(())
    }

    /// Gives all of a cloud's points new values. Each index stays the same object, so hover and picks
    /// in flight carry on. If none has moved, the old cloud's index serves the new one. To change a few,
    /// [`edit`](Self::edit) them.
    ///
    /// # Errors
    /// If no cloud has this source, or the number of points does not fit in an id.
    pub fn set_points(&mut self, source: Source, mut cloud: Cloud) -> Result<(), PointError> {
        self.ids.check(source, cloud.points().len())?;
        let HeldCloud { tracked: ref old, visible, .. } = *self.held(source)?;
        if !std::ptr::eq(old.cloud.points(), cloud.points()) {
            cloud.inherit_index(&old.cloud);
            let hidden = old.hidden.iter().copied().take(cloud.points().len()).collect();
            let new = TrackedCloud { hidden, ..TrackedCloud::new(cloud, source, old.tag) };
            self.replace(source, Some(new), visible);
        }
        Ok(())
    }

    fn replace(&mut self, source: Source, new: Option<TrackedCloud>, visible: bool) {
        let hold =
            |tracked| HeldCloud { indexing: Indexing::new(&tracked).into(), tracked, visible };
        let slot = self.slots.entry(source).or_default();
        let old = std::mem::replace(&mut slot.held, new.map(hold));
        slot.departed = slot.departed.take().or(old);
        self.edited = true;
    }

    /// Gives some points new values, each by its index. Only those that differ are uploaded, and the
    /// cloud stays indexed. A large batch and its `prepare` take about half a microsecond a point.
    ///
    /// # Errors
    /// If no cloud has this source, or it lacks one of the points.
    pub fn edit(&mut self, source: Source, points: &[(u32, Point)]) -> Result<(), PointError> {
        let tracked = self.editable(source, points.iter().map(|&(index, _)| index).max())?;
        points.iter().for_each(|&(index, point)| tracked.set(index, point, tracked.now(index).1));
        Ok(())
    }

    /// Hides some points, or shows them again. A hidden one is neither drawn nor picked.
    ///
    /// # Errors
    /// As for [`edit`](Self::edit).
    pub fn set_hidden(
        &mut self,
        source: Source,
        indices: &[u32],
        hidden: bool,
    ) -> Result<(), PointError> {
        let tracked = self.editable(source, indices.iter().copied().max())?;
        indices.iter().for_each(|&index| tracked.set(index, *tracked.now(index).0, hidden));
        Ok(())
    }

    /// Adds points at a cloud's end, and gives their indices. Only they are uploaded, and the cloud
    /// stays indexed. One that was inserted empty counts as indexed.
    ///
    /// # Errors
    /// If no cloud has this source, or the number of points would not fit in an id.
    pub fn append(&mut self, source: Source, points: &[Point]) -> Result<Range<u32>, PointError> {
        let first = self.held(source)?.tracked.len();
        self.ids.check(source, first as usize + points.len())?;
        if !points.is_empty() {
            self.editable(source, None)?.cloud.points_mut(true).extend(points);
        }
        Ok(first..first + points.len() as u32)
    }

    /// A cloud that has a point of index `last`, if that is given.
    fn editable(&mut self, source: Source, last: Option<u32>) -> Result<&mut TrackedCloud> {
        let (tracked, indexing) = self.held(source)?.split();
        if let Some(index) = last.filter(|&index| index >= tracked.len()) {
            return Err(PointError::NoPoint { index, count: tracked.len() });
        }
        indexing.follow(tracked);
        Ok(tracked)
    }

    fn held(&mut self, source: Source) -> Result<&mut HeldCloud> {
        let held = self.slots.get_mut(&source).and_then(|slot| slot.held.as_mut());
        held.ok_or(PointError::NoCloud(source))
    }

    /// Builds a part of the clouds' indexes, for a host with no second thread, and says whether all are
    /// complete. Call it until they are. It takes about 0.3 µs for each of `points`, and needs no frame.
    pub fn index_step(&mut self, points: u32) -> bool {
        self.slots.values_mut().filter_map(|slot| slot.held.as_mut()).all(|held| {
            let (tracked, indexing) = held.split();
            indexing.step(tracked, points.max(1))
        })
    }

    /// Shows or hides a cloud. A hidden one stays on the GPU, and is neither drawn nor picked.
    ///
    /// # Errors
    /// If no cloud has this source.
    pub fn set_visible(&mut self, source: Source, visible: bool) -> Result<(), PointError> {
        self.edited |= std::mem::replace(&mut self.held(source)?.visible, visible) != visible;
        Ok(())
    }

    /// Removes the cloud with this source and gives it back, if there is one.
    pub fn remove(&mut self, source: Source) -> Option<Cloud> {
        let cloud = self.cloud(source)?.clone();
        self.replace(source, None, false);
        Some(cloud)
    }

    /// The cloud with this source, as edited so far. Once a point has been moved or appended, the index
    /// stays with the layer, and a clone of this needs one of its own.
    pub fn cloud(&self, source: Source) -> Option<&Cloud> {
        Some(&self.slots.get(&source)?.held.as_ref()?.tracked.cloud)
    }

    /// All that has been uploaded of clouds. The settings' 176 bytes are not counted.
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
    /// The layer holds one frame. To draw from a second camera, submit the first one's draws before
    /// preparing again. Give each picker a `View` of the matrix and size that its frame was prepared for.
    ///
    /// # Errors
    /// If a number in `settings` is not finite, a size is negative, or the viewport is empty.
    pub fn prepare(&mut self, settings: &PointSettings) -> Result<(), PointError> {
        let block = PointBlock::pack(settings);
        check(&block)?;
        self.sender.gpu.sweep();
        self.block = block;
        let changed = self.changed();
        self.edited = false;
        let size_px = block.viewport_px.as_uvec2().to_array();
        self.frames.prepared(block.view_proj, Some(size_px), bytes_of(&block), changed);
        self.uniform.write(&self.sender.gpu, bytes_of(&block));
        if !changed {
            return Ok(());
        }
        self.slots.retain(|_, slot| slot.held.is_some());
        for slot in self.slots.values_mut() {
            if let Some(held) = &mut slot.held {
                if slot.departed.take().is_some() {
                    slot.buffers.take_if(|buffers| !buffers.reuse_for(held.tracked.len()));
                }
                let buffers =
                    slot.buffers.get_or_insert_with(|| CloudBuffers::new(&self.sender.gpu));
                buffers.upload(&mut self.sender, &held.tracked);
                slot.was_visible = held.visible;
                let (tracked, indexing) = held.split();
                indexing.note(tracked);
                tracked.settle();
                indexing.get(tracked);
            }
        }
        Ok(())
    }

    /// Draws the prepared frame: after opaque geometry, and before translucent.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.frames.rendered();
        pass.set_pipeline(&self.pipelines.visible);
        pass.set_bind_group(0, &self.uniform.group, &[]);
        for (_, buffers) in self.shown() {
            buffers.draw(pass, 0..u32::MAX);
        }
        // The ring is a draw of its own, so that the other points do not pay for it.
        if let Some(selected) = self.ids.object([self.block.selected.wrapping_add(1), 0, 0, 0])
            && let Some((_, buffers)) = self.slots.get(&selected.source).and_then(CloudSlot::shown)
        {
            pass.set_pipeline(&self.pipelines.ring);
            buffers.draw(pass, selected.index..selected.index + 1);
        }
    }

    /// Frees its memory at once, which on the web dropping does not. Submit its draws first.
    pub fn destroy(self) {
        self.sender.uploader.destroy();
        self.sender.gpu.destroy((self.slots, self.uniform, self.no_cloud));
    }

    pub(super) fn shown(&self) -> impl Iterator<Item = (&HeldCloud, &CloudBuffers)> {
        self.slots.values().filter_map(CloudSlot::shown)
    }
}

fn check(block: &PointBlock) -> Result<()> {
    let fields: [(_, &[f32], f32); 9] = [
        ("view_proj", block.view_proj.as_ref(), f32::MIN),
        ("viewport_px", block.viewport_px.as_ref(), 1.0),
        ("point_size_px", &[block.point_size_px], 0.0),
        ("brightness", &[block.brightness], 0.0),
        ("camera_position", block.camera_position.as_ref(), f32::MIN),
        ("px_per_rad", &[block.px_per_rad], 0.0),
        ("abs_mag_limit", &[block.abs_mag_limit], f32::MIN),
        ("fade_start_px", &[block.fade_start_px], f32::MIN),
        ("fade_end_px", &[block.fade_end_px], f32::MIN),
    ];
    for (name, values, least) in fields {
        if let Some(&value) = values.iter().find(|&value| !(least..=f32::MAX).contains(value)) {
            return Err(PointError::Setting { name, value });
        }
    }
    Ok(())
}
