//! The point layer: the host's clouds, and the frame prepared from them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use becalm_picking::{IdError, IdLayout, Object, Source};
use becalm_uniforms::{PointBlock, PointSettings};
use bytemuck::{Zeroable, bytes_of};

use super::Cloud;
use super::candidates::Candidates;
use super::pipelines::{Pipelines, PointStyle};
use super::uploaded::{Entry, Uploaded};
use crate::parts::uniform::Uniform;
use crate::{Pick, Pickable, PickerConfig, PickerError, TargetError, TargetFormat, parts::serial};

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
/// Edits reach the GPU, and picks, in the next [`prepare`](Self::prepare). Only a removal takes
/// effect at once: what is removed is no hit. A point takes 32 bytes on the GPU.
///
/// The settings are [`PointSettings`]. `depth_fade` halves intensity at a distance of half the
/// diagonal of the cloud's bounds. The fade band is of the drawn radius.
#[derive(Debug)]
pub struct PointLayer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    ids: IdLayout,
    target: TargetFormat,
    pipelines: Pipelines,
    entries: BTreeMap<Source, Entry>,
    edited: bool,
    uploaded: BTreeMap<Source, Uploaded>,
    block: PointBlock,
    uniform: Uniform,
    revision: u64,
    candidates: Mutex<Candidates>,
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
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            ids,
            target,
            pipelines: Pipelines::new(device, target, ids, style),
            entries: BTreeMap::new(),
            edited: false,
            uploaded: BTreeMap::new(),
            block: PointBlock::zeroed(),
            uniform: Uniform::new(device, "becalm point block", size_of::<PointBlock>()),
            revision: serial::next(),
            candidates: Mutex::default(),
        })
    }

    /// Adds a visible cloud. One that had this source is removed.
    ///
    /// # Errors
    /// If the source or the number of points does not fit in an id.
    pub fn insert(&mut self, source: Source, cloud: Cloud) -> Result<(), PointError> {
        self.ids.check(source, cloud.points().len())?;
        self.entries.insert(source, Entry { cloud, tag: serial::next() as u32, visible: true });
        self.edited = true;
        Ok(())
    }

    /// Gives a cloud's points new values, as when they move. Each index stays the same object, so
    /// hover and picks in flight carry on.
    ///
    /// # Errors
    /// If no cloud has this source, or the number of points does not fit in an id.
    pub fn set_points(&mut self, source: Source, cloud: Cloud) -> Result<(), PointError> {
        self.ids.check(source, cloud.points().len())?;
        let entry = self.entries.get_mut(&source).ok_or(PointError::NoCloud(source))?;
        self.edited |= !entry.cloud.is(&cloud);
        entry.cloud = cloud;
        Ok(())
    }

    /// Shows or hides a cloud. A hidden one stays on the GPU, and is neither drawn nor picked.
    ///
    /// # Errors
    /// If no cloud has this source.
    pub fn set_visible(&mut self, source: Source, visible: bool) -> Result<(), PointError> {
        let entry = self.entries.get_mut(&source).ok_or(PointError::NoCloud(source))?;
        self.edited |= std::mem::replace(&mut entry.visible, visible) != visible;
        Ok(())
    }

    /// Removes the cloud with this source and gives it back, if there is one.
    pub fn remove(&mut self, source: Source) -> Option<Cloud> {
        let entry = self.entries.remove(&source)?;
        self.edited = true;
        Some(entry.cloud)
    }

    /// The cloud with this source.
    pub fn cloud(&self, source: Source) -> Option<&Cloud> {
        self.entries.get(&source).map(|entry| &entry.cloud)
    }

    /// Whether any cloud was edited since the last [`prepare`](Self::prepare).
    pub fn changed(&self) -> bool {
        self.edited
    }

    /// Uploads the settings and the edited clouds for the next frame: nothing, if all is the same.
    ///
    /// Give the picker a `View` of the same matrix and size. With another, picks draw every point
    /// and their positions are wrong.
    ///
    /// # Errors
    /// If a number in `settings` is not finite, a size is negative, or the viewport is empty.
    pub fn prepare(&mut self, settings: &PointSettings) -> Result<(), PointError> {
        let block = PointBlock::pack(settings);
        check(&block)?;
        if !self.edited && bytes_of(&block) == bytes_of(&self.block) {
            return Ok(());
        }
        self.revision = serial::next();
        self.block = block;
        self.uniform.write(&self.queue, bytes_of(&block));
        if std::mem::take(&mut self.edited) {
            let mut old = std::mem::take(&mut self.uploaded);
            for (&source, entry) in &self.entries {
                let new =
                    Uploaded::new(&self.device, &self.queue, source, entry, old.remove(&source));
                self.uploaded.insert(source, new);
            }
        }
        Ok(())
    }

    /// Draws the prepared frame: after opaque geometry, and before translucent.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipelines.visible);
        pass.set_bind_group(0, self.uniform.group(), &[]);
        for (_, uploaded) in self.shown() {
            pass.set_bind_group(1, uploaded.uniform.group(), &[]);
            uploaded.draw_all(pass);
        }
        // The ring is a draw of its own, so that the other points do not pay for it.
        if let Some(selected) = self.ids.object([self.block.selected.wrapping_add(1), 0, 0, 0])
            && let Some((_, uploaded)) = self.shown().find(|(source, _)| *source == selected.source)
        {
            pass.set_pipeline(&self.pipelines.ring);
            pass.set_bind_group(1, uploaded.uniform.group(), &[]);
            uploaded.draw_one(pass, selected.index as usize);
        }
    }

    fn shown(&self) -> impl Iterator<Item = (Source, &Uploaded)> {
        let all = self.uploaded.iter().map(|(&source, uploaded)| (source, uploaded));
        all.filter(|(_, uploaded)| uploaded.entry.visible)
    }
}

impl Pickable for PointLayer {
    fn uniforms(&self) -> &[u8] {
        bytes_of(&self.block)
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn suits(&self, config: &PickerConfig) -> bool {
        (self.ids, self.target.direction()) == (config.ids, config.depth)
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        if self.shown().next().is_none() {
            return Ok(());
        }
        // Picks wait unless the revision is the snapshot's, so this is the snapshot's block.
        let block = self.block.for_pick(pick.padding_px());
        pick.bind_uniforms(0, bytes_of(&block))?;
        pick.pass().set_pipeline(&self.pipelines.ids);
        let mut candidates = self.candidates.lock().unwrap_or_else(PoisonError::into_inner);
        for (source, uploaded) in self.shown() {
            if !pick.includes(source) {
                continue;
            }
            pick.pass().set_bind_group(1, uploaded.uniform.group(), &[]);
            match candidates.find(&uploaded.entry.cloud, &block, pick) {
                Some([]) => {}
                Some(found) if pick.bind_candidates(0, bytemuck::cast_slice(found)).is_ok() => {
                    pick.pass().draw(0..3, 0..found.len() as u32);
                }
                _ => uploaded.draw_all(pick.pass()),
            }
        }
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.entries.get(&object.source).is_some_and(|entry| {
            entry.tag == object.tag && (object.index as usize) < entry.cloud.points().len()
        })
    }
}

fn check(block: &PointBlock) -> Result<(), PointError> {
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
