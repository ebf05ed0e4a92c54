//! Carries out upload plans with wgpu.
//!
//! Bytes travel in one of two ways. Most go through `Queue::write_buffer`, which runs ahead of the next
//! submission, whoever makes it. Scatters, and copies from reused staging buffers, need a command encoder,
//! which the uploader or an `UploadBatch` submits. If they were recorded in a host's encoder, they would
//! overwrite later queue writes, or be lost when the host dropped it. Within one upload the destinations are
//! disjoint, so the order of the two ways does not matter.

use std::ops::Range;

use becalm_instancing::{Changes, Costs, Counters, Plan};
use bytemuck::Pod;
use wgpu::COPY_BUFFER_ALIGNMENT as ALIGNMENT;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, util::StagingBelt};

use super::{error::MirrorError, platform::Platform, scatter::Scatterer};
use crate::gpu::{Gpu, writer::Writer};

const LABEL: &str = "becalm upload";
/// Computed elements are sent this many bytes at a time, so that their copy stays small.
const BATCH: usize = 1 << 20;
/// `write_buffer` allocates a staging buffer each time. From this size on, the system gives it fresh pages,
/// whose faults cost several times the copy. So writes this large reuse a staging buffer, for as long as
/// every upload has one.
const LARGE: usize = 16 << 20;

/// Sends the elements that you have marked as changed to a buffer of your own. It chooses [what is
/// sent](crate::Mirror#what-is-sent) as a [`Mirror`](crate::Mirror) does, and has the same counters. One
/// uploader serves any number of buffers.
///
/// ```
/// use becalm_renderer::instancing::Changes;
/// use becalm_renderer::{MirrorError, Uploader, wgpu};
///
/// fn upload(
///     uploader: &mut Uploader,
///     buffer: &wgpu::Buffer, // Its usage is `wgpu::BufferUsages::VERTEX | uploader.usages()`.
///     heights: &[f64],
///     changes: &mut Changes,
/// ) -> Result<(), MirrorError> {
///     let height = |index| heights[index as usize] as f32;
///     uploader.upload(buffer, changes, heights.len() as u32, height)?;
///     changes.clear();
///     Ok(())
/// }
/// ```
#[derive(Debug)]
pub struct Uploader {
    pub(super) gpu: Gpu,
    costs: Costs,
    scatterer: Scatterer,
    platform: Platform,
    /// The reused staging buffers, if the last upload had a large write. The belt is made after such a write
    /// and filled by the next, so a single one, as when loading, keeps no memory.
    belt: Option<StagingBelt>,
    /// Whether this upload has had a large write.
    saw_large: bool,
    /// Present once this upload has recorded a scatter or a copy.
    encoder: Option<CommandEncoder>,
    writer: Writer,
}

/// An array that a plan was made for, and how to read it.
pub(super) struct Array<'a, F> {
    pub(super) element_size: usize,
    pub(super) len: u32,
    /// All its bytes, if the caller holds them. Ranges are then sent straight from here.
    pub(super) held: Option<&'a [u8]>,
    /// Adds a range of its bytes to a list.
    pub(super) append: F,
}

impl Uploader {
    /// An uploader that has no buffers or pipelines yet.
    pub fn new(device: &Device, queue: &wgpu::Queue) -> Self {
        let adapter = device.adapter_info();
        let platform = Platform { backend: adapter.backend, device_type: adapter.device_type };
        let gpu = Gpu::new(device, queue);
        Self {
            costs: platform.costs(),
            scatterer: Scatterer::new(&device.limits(), platform),
            platform,
            belt: None,
            saw_large: false,
            encoder: None,
            writer: Writer::new(&gpu),
            gpu,
        }
    }

    /// The usages to add to a buffer's own: `COPY_DST`, and `STORAGE` if the device can scatter.
    /// A buffer without `STORAGE`, or too large to bind, is sent ranges instead.
    ///
    /// A device cannot scatter without compute shaders, nor through GL on a GPU, where wgpu does not
    /// order a scatter before later writes.
    pub fn usages(&self) -> BufferUsages {
        if self.scatterer.is_able() {
            BufferUsages::COPY_DST | BufferUsages::STORAGE
        } else {
            BufferUsages::COPY_DST
        }
    }

    /// Replaces the cost model, as [`Mirror::set_costs`](crate::Mirror::set_costs) does.
    pub fn set_costs(&mut self, costs: Costs) {
        self.costs = costs;
    }

    /// Sends the marked elements of an array of `len`, so that every later submission sees them.
    /// The marks are left for the caller to clear; for a new buffer, mark `0..len`. The first call for
    /// a size of element compiles the pipelines that scatter it. A later one with no mark issues nothing
    /// and allocates nothing.
    ///
    /// `element` is asked for indices below `len` in ascending order. Unmarked ones may be among
    /// them, since near ranges are merged. The size of `T` must be a multiple of 4 bytes, which is
    /// checked at compile time.
    ///
    /// # Errors
    /// If the buffer is too small for `len` elements, or lacks `COPY_DST`. Nothing is sent then.
    pub fn upload<T: Pod>(
        &mut self,
        buffer: &Buffer,
        changes: &Changes,
        len: u32,
        mut element: impl FnMut(u32) -> T,
    ) -> Result<Counters, MirrorError> {
        const { assert!(size_of::<T>() > 0 && size_of::<T>().is_multiple_of(4)) };
        let size = size_of::<T>();
        let room = buffer.size() / size as u64;
        if room < len.into() {
            return Err(MirrorError::TooManySlots { slots: len, max_slots: room as u32 });
        }
        if !buffer.usage().contains(BufferUsages::COPY_DST) {
            return Err(MirrorError::NotWritable);
        }
        self.expect_blocks_of(size);
        let plan = changes.plan(size, len, &self.costs_for(std::slice::from_ref(buffer)));
        let append = |bytes: Range<usize>, to: &mut Vec<u8>| {
            for index in bytes.start / size..bytes.end / size {
                to.extend_from_slice(bytemuck::bytes_of(&element(index as u32)));
            }
        };
        let counters =
            self.send(buffer, plan, Array { element_size: size, len, held: None, append });
        self.submit();
        Ok(counters)
    }

    /// Frees the buffers that it reuses for scatters, which are as large as the largest scatter so far. Call
    /// it when your arrays have become much smaller.
    pub fn trim(&mut self) {
        self.scatterer.drop_packets();
        // All its work has been submitted.
        self.gpu.sweep();
    }

    /// Frees the uploader's own buffers now. In a browser, dropping it frees them only when the
    /// garbage collector runs.
    pub fn destroy(self) {
        self.gpu.destroy(self.scatterer);
    }

    /// The costs by which to plan for these buffers.
    pub(super) fn costs_for(&self, buffers: &[Buffer]) -> Costs {
        let mut costs = self.costs;
        if !buffers.iter().all(|buffer| self.scatterer.reaches(buffer)) {
            costs.scatter = None;
        }
        costs
    }

    /// Compiles what a scatter of such blocks will need, so that no later frame stalls on it.
    pub(super) fn expect_blocks_of(&mut self, size: usize) {
        if self.costs.scatter.is_some() {
            self.scatterer.compile_for(&self.gpu, size);
        }
    }

    /// Carries out a plan. [`submit`](Self::submit) must follow.
    pub(super) fn send(
        &mut self,
        buffer: &Buffer,
        plan: Plan<'_>,
        mut array: Array<'_, impl FnMut(Range<usize>, &mut Vec<u8>)>,
    ) -> Counters {
        let mut counters = plan.counters(array.element_size, array.len);
        // A plan counts a range as one call, but it may take several.
        match plan {
            Plan::Nothing => {}
            Plan::Ranges(ranges) => {
                counters.upload_calls =
                    ranges.map(|range| self.send_range(buffer, range, &mut array)).sum();
            }
            Plan::Whole => {
                let whole = 0..counters.bytes_uploaded as usize;
                counters.upload_calls = self.send_range(buffer, whole, &mut array);
            }
            Plan::Scatter(blocks) => {
                let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder(LABEL));
                match self.scatterer.scatter(&self.gpu, encoder, blocks, buffer, &mut array.append)
                {
                    Some(packet_size) => counters.bytes_uploaded = packet_size,
                    // A scatter that is too large changes most of its array anyway.
                    None => return self.send(buffer, Plan::Whole, array),
                }
            }
        }
        counters
    }

    /// Sends a range of bytes, and returns the number of calls.
    fn send_range(
        &mut self,
        buffer: &Buffer,
        range: Range<usize>,
        array: &mut Array<'_, impl FnMut(Range<usize>, &mut Vec<u8>)>,
    ) -> u64 {
        if let Some(held) = array.held {
            self.write(buffer, range.start, &held[range]);
            return 1;
        }
        // `append` gives whole elements, so a batch must end with one.
        let step = BATCH.next_multiple_of(array.element_size);
        for start in range.clone().step_by(step) {
            let mut batch = Vec::with_capacity(step.min(range.len()));
            (array.append)(start..range.end.min(start + step), &mut batch);
            self.write(buffer, start, &batch);
        }
        range.len().div_ceil(step) as u64
    }

    /// Ends an upload.
    pub(super) fn submit(&mut self) {
        if self.needs_submission() {
            let commands = self.take_commands();
            self.gpu.queue.submit(commands);
            self.submitted();
        } else {
            self.renew_belt();
        }
    }

    /// Queue writes alone can wait for the host's next submission, which saves one here.
    pub(super) fn needs_submission(&self) -> bool {
        self.encoder.is_some() || self.writer.is_due()
    }

    /// The scatters and copies of this upload. Submit them, and call [`submitted`](Self::submitted).
    pub(super) fn take_commands(&mut self) -> Option<wgpu::CommandBuffer> {
        let encoder = self.encoder.take()?;
        if let Some(belt) = &mut self.belt {
            belt.finish_and_recall_on_submit(&encoder);
        }
        Some(encoder.finish())
    }

    /// Ends an upload whose commands have been submitted.
    pub(super) fn submitted(&mut self) {
        self.writer.submitted();
        self.scatterer.submitted();
        // Packet buffers that were replaced by larger ones can be destroyed, now that their passes are
        // submitted.
        self.gpu.sweep();
        self.renew_belt();
    }

    /// An upload without a large write frees the kept staging memory.
    fn renew_belt(&mut self) {
        if !std::mem::take(&mut self.saw_large) {
            self.belt = None;
        } else if self.belt.is_none() {
            self.belt = Some(StagingBelt::new(self.gpu.device.clone(), LARGE as u64));
        }
    }

    fn write(&mut self, to: &Buffer, offset: usize, bytes: &[u8]) {
        let is_large = self.platform.maps_directly() && bytes.len() >= LARGE;
        self.saw_large |= is_large;
        let Some(belt) = self.belt.as_mut().filter(|_| is_large) else {
            self.writer.write_buffer(to, offset as u64, bytes);
            return;
        };
        // It goes in one piece, since `memcpy` writes past the cache only if a copy is very large.
        // Where it does, pieces of 4 MiB took 1.6 times as long. The room is rounded up so that a
        // write of another length can use it again.
        let len = bytes.len() as u64;
        let room = len.next_power_of_two().min(to.size() / ALIGNMENT * ALIGNMENT);
        let room = wgpu::BufferSize::new(room).expect("the buffer holds the write");
        let staging = belt.allocate(room, wgpu::BufferSize::MIN).slice(..len);
        let Ok(mut view) = staging.get_mapped_range_mut() else {
            // The device is lost. The belt's own `write_buffer` would panic here, and its `finish`
            // would raise a validation error.
            self.belt = None;
            self.encoder = None;
            return;
        };
        view.copy_from_slice(bytes);
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder(LABEL));
        encoder.copy_buffer_to_buffer(staging.buffer(), staging.offset(), to, offset as u64, len);
    }
}
