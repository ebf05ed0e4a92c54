//! Carries out upload plans with wgpu.
//!
//! Bytes travel in one of two ways. Most go through `Queue::write_buffer`, which runs ahead of the
//! next submission, whoever makes it. Scatters and copies from kept staging memory need an
//! encoder, which the uploader submits before it returns. Left in a host's encoder, they would
//! overwrite later queue writes, or be lost when the host dropped it. Within one upload the
//! destinations are disjoint, so the two ways cannot overtake each other.

use std::ops::Range;

use becalm_instancing::{Changes, Costs, Counters, Plan};
use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, util::StagingBelt};

use super::{error::MirrorError, scatter::Scatterer};
use crate::gpu::Gpu;

const LABEL: &str = "becalm upload";
/// Computed elements are sent this many bytes at a time, so that their copy stays small.
const BATCH: usize = 1 << 20;
/// `write_buffer` allocates its staging each time. From this size on that is fresh memory, whose
/// page faults cost several times the copy, so such writes keep theirs while they keep coming.
const LARGE: usize = 16 << 20;
const CHUNK: usize = 4 << 20;
/// wgpu frees the staging of a queue write only after a submission. An upload submits by itself
/// once this much may be waiting, in case its host is drawing no frames.
const MAX_UNSUBMITTED: usize = 16 << 20;
/// What a queue write is taken to hold beside its bytes.
const WRITE_OVERHEAD: usize = 4 << 10;

/// Sends the changed elements of any array to a buffer that the caller owns, by the same plans
/// and with the same counters as a [`Mirror`](crate::Mirror). One serves any number of buffers.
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
    /// GL and browsers emulate mapping with a further copy, so a belt would not help them.
    maps_directly: bool,
    /// Present if the last upload had a large write. A single one, such as the first, leaves the
    /// belt empty and so keeps no memory.
    belt: Option<StagingBelt>,
    saw_large: bool,
    encoder: Option<CommandEncoder>,
    unsubmitted: usize,
}

impl Uploader {
    /// An uploader that has no buffers or pipelines yet.
    pub fn new(device: &Device, queue: &wgpu::Queue) -> Self {
        use wgpu::Backend::{Dx12, Metal, Vulkan};
        let (adapter, mut costs) = (device.adapter_info(), Costs::default());
        // A software adapter runs the scatter shader on the CPU, at several times a GPU's cost.
        if adapter.device_type == wgpu::DeviceType::Cpu {
            (costs.write, costs.scatter, costs.scatter_byte) = (24 << 10, Some(704 << 10), 12);
        }
        Self {
            gpu: Gpu::new(device, queue),
            costs,
            scatterer: Scatterer::new(&device.limits()),
            maps_directly: matches!(adapter.backend, Vulkan | Metal | Dx12),
            belt: None,
            saw_large: false,
            encoder: None,
            unsubmitted: 0,
        }
    }

    /// The usages to add to a buffer's own: `COPY_DST`, and `STORAGE` if the device can scatter.
    /// A buffer without `STORAGE`, or too large to bind, is sent ranges instead.
    pub fn usages(&self) -> BufferUsages {
        let can_scatter = self.scatterer.max_binding > 0;
        BufferUsages::COPY_DST
            | if can_scatter { BufferUsages::STORAGE } else { BufferUsages::empty() }
    }

    /// Replaces the cost model. It starts as `Costs::default()`, or on a software adapter as one that
    /// was fitted to lavapipe. A device that cannot scatter ignores `Costs::scatter`.
    pub fn set_costs(&mut self, costs: Costs) {
        self.costs = costs;
    }

    /// Sends the marked elements of an array of `len`, so that every later submission sees them.
    /// With no mark it issues nothing and allocates nothing. The marks are left for the caller to
    /// clear; for a new buffer, mark `0..len`.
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
        let plan = changes.plan(size, len, &self.costs_for(std::slice::from_ref(buffer)));
        let counters = self.send(buffer, plan, (size, len), None, |bytes, to| {
            for index in bytes.start / size..bytes.end / size {
                to.extend_from_slice(bytemuck::bytes_of(&element(index as u32)));
            }
        });
        self.submit();
        Ok(counters)
    }

    /// Frees the uploader's own buffers now. In a browser, dropping it frees them only when the
    /// garbage collector runs.
    pub fn destroy(self) {
        self.gpu.destroy(self.scatterer);
    }

    /// The costs by which to plan for these buffers.
    pub(super) fn costs_for(&self, buffers: &[Buffer]) -> Costs {
        let mut costs = self.costs;
        costs.scatter.take_if(|_| !buffers.iter().all(|buffer| self.scatterer.reaches(buffer)));
        costs
    }

    /// Carries out a plan for `len` elements of `size` bytes. [`submit`](Self::submit) must follow.
    ///
    /// `append` adds a byte range of the array to a list. If the caller holds the whole array as
    /// `bytes`, ranges are sent straight from there.
    pub(super) fn send(
        &mut self,
        buffer: &Buffer,
        plan: Plan<'_>,
        (size, len): (usize, u32),
        bytes: Option<&[u8]>,
        mut append: impl FnMut(Range<usize>, &mut Vec<u8>),
    ) -> Counters {
        let mut counters = plan.counters(size, len);
        let mut send_range = |range: Range<usize>| {
            if let Some(bytes) = bytes {
                return self.write(buffer, range.start, &bytes[range]);
            }
            let (step, mut calls) = (BATCH.next_multiple_of(size), 0);
            for start in range.clone().step_by(step) {
                let mut batch = Vec::with_capacity(step.min(range.len()));
                append(start..range.end.min(start + step), &mut batch);
                calls += self.write(buffer, start, &batch);
            }
            calls
        };
        // A plan counts a range as one call, but it may take several.
        match plan {
            Plan::Nothing => {}
            Plan::Ranges(ranges) => counters.upload_calls = ranges.map(send_range).sum(),
            Plan::Whole => counters.upload_calls = send_range(0..counters.bytes_uploaded as usize),
            Plan::Scatter(blocks) => {
                let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder(LABEL));
                match self.scatterer.scatter((&self.gpu, encoder), (blocks, buffer), &mut append) {
                    Some(packet_size) => counters.bytes_uploaded = packet_size,
                    // So large a scatter changes most of its array.
                    None => return self.send(buffer, Plan::Whole, (size, len), bytes, append),
                }
            }
        }
        counters
    }

    /// Ends an upload. One without a large write frees the kept staging memory.
    pub(super) fn submit(&mut self) {
        let encoder = self.encoder.take();
        if let (Some(belt), Some(encoder)) = (&mut self.belt, &encoder) {
            belt.finish_and_recall_on_submit(encoder);
        }
        if encoder.is_some() || self.unsubmitted >= MAX_UNSUBMITTED {
            self.gpu.queue.submit(encoder.map(CommandEncoder::finish));
            self.unsubmitted = 0;
            self.scatterer.used = 0;
            self.gpu.sweep();
        }
        if !std::mem::take(&mut self.saw_large) {
            self.belt = None;
        } else if self.belt.is_none() {
            self.belt = Some(StagingBelt::new(self.gpu.device.clone(), CHUNK as u64));
        }
    }

    /// Returns the number of calls.
    fn write(&mut self, to: &Buffer, offset: usize, bytes: &[u8]) -> u64 {
        let large = self.maps_directly && bytes.len() >= LARGE;
        self.saw_large |= large;
        let Some(belt) = self.belt.as_mut().filter(|_| large) else {
            self.gpu.queue.write_buffer(to, offset as u64, bytes);
            self.unsubmitted += bytes.len() + WRITE_OVERHEAD;
            return 1;
        };
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder(LABEL));
        for (piece, offset) in bytes.chunks(CHUNK).zip((offset as u64..).step_by(CHUNK)) {
            let size = wgpu::BufferSize::new(piece.len() as u64).expect("a chunk is never empty");
            let staging = belt.allocate(size, wgpu::BufferSize::MIN);
            let Ok(mut view) = staging.get_mapped_range_mut() else {
                // The device is lost. The belt's own `write_buffer` would panic here, and its
                // `finish` would raise a validation error.
                (self.belt, self.encoder) = (None, None);
                break;
            };
            view.copy_from_slice(piece);
            let (from, from_offset) = (staging.buffer(), staging.offset());
            encoder.copy_buffer_to_buffer(from, from_offset, to, offset, size.get());
        }
        bytes.len().div_ceil(CHUNK) as u64
    }
}
