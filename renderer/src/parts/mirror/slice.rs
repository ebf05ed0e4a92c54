//! The GPU's copy of a slice that the host owns.

use std::fmt;

use becalm_instancing::{Costs, Counters, Extent, TrackedSlice};
use bytemuck::Pod;

use super::buffers::{Buffers, Uploaded};
use super::error::MirrorError;

/// A GPU buffer that is kept equal to a slice of yours, by uploading only what changed.
///
/// Give it your slice in each frame. It keeps a copy, and finds the changes by comparing the two bit for bit.
/// If you know what changed, an [`Uploader`](crate::Uploader) saves that work. The buffer grows and shrinks
/// with the slice. Elements are tightly packed, and changes within 40 KiB of each other are sent as one
/// write, as in a [`Mirror`](crate::Mirror#what-is-sent).
///
/// ```
/// use becalm_renderer::{MirrorError, SliceMirror, wgpu};
///
/// fn draw(
///     sparks: &[[f32; 4]],
///     mirror: &mut SliceMirror<[f32; 4]>, // SliceMirror::new(&device, &queue, wgpu::BufferUsages::VERTEX)?
///     pass: &mut wgpu::RenderPass,
/// ) -> Result<(), MirrorError> {
///     mirror.upload(sparks)?;
///     pass.set_vertex_buffer(0, mirror.buffer().slice(..));
///     pass.draw(0..6, 0..mirror.slot_count());
///     Ok(())
/// }
/// ```
pub struct SliceMirror<T> {
    pub(super) buffers: Buffers,
    tracked: TrackedSlice<T>,
}

impl<T: Pod> SliceMirror<T> {
    /// A mirror whose buffer has the given usages, and those that uploads need.
    ///
    /// # Errors
    /// As for [`Mirror::new`](crate::Mirror::new).
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        usages: wgpu::BufferUsages,
    ) -> Result<Self, MirrorError> {
        let buffers = Buffers::new(device, queue, usages, &[TrackedSlice::<T>::ELEMENT])?;
        Ok(Self { buffers, tracked: TrackedSlice::default() })
    }

    /// Sends the elements that differ from the last slice's, as [`Mirror::upload`](crate::Mirror::upload)
    /// does. With no change it costs about a comparison of the bytes.
    ///
    /// # Errors
    /// If the slice is too long for the device, or for a copy in memory. Nothing changes then.
    pub fn upload(&mut self, slice: &[T]) -> Result<Uploaded, MirrorError> {
        let uploaded = self.record(slice)?;
        self.buffers.uploader.submit();
        Ok(uploaded)
    }

    /// The buffer, until an upload reports that it was replaced.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffers.all()[0]
    }

    /// The elements that the buffer holds, which is the length of the last slice. Draw this many.
    pub fn slot_count(&self) -> u32 {
        self.buffers.slot_count()
    }

    /// A number that changes whenever an upload changes the buffer or its count.
    pub fn revision(&self) -> u64 {
        self.buffers.revision()
    }

    /// The sum of all uploads.
    pub fn counters(&self) -> Counters {
        self.buffers.total()
    }

    /// As [`Mirror::set_costs`](crate::Mirror::set_costs).
    pub fn set_costs(&mut self, costs: Costs) {
        self.buffers.uploader.set_costs(costs);
    }

    /// As [`Mirror::destroy`](crate::Mirror::destroy).
    pub fn destroy(self) {
        self.buffers.destroy();
    }

    /// An upload, except for its submission.
    pub(super) fn record(&mut self, slice: &[T]) -> Result<Uploaded, MirrorError> {
        let slot_count = u32::try_from(slice.len()).unwrap_or(u32::MAX);
        self.buffers.check(slot_count)?;
        self.tracked.follow(slice)?;
        let extent = Extent { slot_count, capacity: self.tracked.capacity() };
        let buffers_replaced = self.buffers.resize(extent);
        let counters = self.buffers.send([self.tracked.plan(&self.buffers.costs())]);
        self.tracked.clear_changes();
        Ok(Uploaded { counters, buffers_replaced })
    }
}

impl<T> fmt::Debug for SliceMirror<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slot_count = self.buffers.slot_count();
        f.debug_struct("SliceMirror").field("slot_count", &slot_count).finish_non_exhaustive()
    }
}
