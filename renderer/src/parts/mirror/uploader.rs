//! Carries out upload plans with wgpu.
//!
//! Bytes travel in one of two ways. Most go through `Queue::write_buffer`, which runs ahead of the
//! next submission, whoever makes it. Scatters and copies from kept staging memory need an
//! encoder, which the uploader submits before it returns. Left in a host's encoder, they would
//! overwrite later queue writes, or be lost when the host dropped it. Within one upload the
//! destinations are disjoint, so the two ways cannot overtake each other.

use std::ops::Range;

use becalm_instancing::{Changes, ColumnPlan, Costs, Counters, Plan, Scatter};
use bytemuck::Pod;
use wgpu::{BufferUsages, util::StagingBelt};

use super::error::MirrorError;
use super::scatter::{PacketLayout, Scatterer};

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
    device: wgpu::Device,
    queue: wgpu::Queue,
    costs: Costs,
    /// `None` on a device without compute shaders.
    scatterer: Option<Scatterer>,
    /// GL and browsers emulate mapping with a further copy, so a belt would not help them.
    maps_directly: bool,
    /// Present if the last upload had a large write. A single one, such as the first, leaves the
    /// belt empty and so keeps no memory.
    belt: Option<StagingBelt>,
    saw_large: bool,
    encoder: Option<wgpu::CommandEncoder>,
    unsubmitted: usize,
    /// Where a scatter is packed. A mirror keeps it; an upload of computed elements frees it,
    /// since their owner may keep no copy of them.
    packet: Vec<u8>,
}

impl Uploader {
    /// An uploader that has no buffers or pipelines yet.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        use wgpu::Backend::{Dx12, Metal, Vulkan};
        let (adapter, mut costs) = (device.adapter_info(), Costs::default());
        // A software adapter runs the scatter shader on the CPU, at several times a GPU's cost.
        if adapter.device_type == wgpu::DeviceType::Cpu {
            (costs.write, costs.scatter, costs.scatter_byte) = (20 << 10, Some(704 << 10), 12);
        }
        Self {
            device: device.clone(),
            queue: queue.clone(),
            costs,
            scatterer: Scatterer::new(&device.limits()),
            maps_directly: matches!(adapter.backend, Vulkan | Metal | Dx12),
            belt: None,
            saw_large: false,
            encoder: None,
            unsubmitted: 0,
            packet: Vec::new(),
        }
    }

    /// The usages to add to a buffer's own: `COPY_DST`, and `STORAGE` if the device can scatter.
    /// A buffer without `STORAGE`, or too large to bind, is sent ranges instead.
    pub fn usages(&self) -> BufferUsages {
        match self.scatterer {
            Some(_) => BufferUsages::COPY_DST | BufferUsages::STORAGE,
            None => BufferUsages::COPY_DST,
        }
    }

    /// Replaces the cost model, which starts as the default one, or one fitted to lavapipe on a
    /// software adapter. A device that cannot scatter never does, whatever it says.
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
        buffer: &wgpu::Buffer,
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
        let plan = self.within_limits(plan);
        let mut counters = plan.counters(size, len);
        let mut copy = |index: u32, to: &mut [u8]| {
            to.copy_from_slice(bytemuck::bytes_of(&element(index)));
        };
        let (batch, mut scratch) = (BATCH.next_multiple_of(size), Vec::new());
        let mut send = |bytes: Range<usize>| {
            for start in bytes.clone().step_by(batch) {
                scratch.resize(batch.min(bytes.end - start), 0);
                for (to, index) in scratch.chunks_exact_mut(size).zip(start / size..) {
                    copy(index as u32, to);
                }
                self.write(buffer, start, &scratch, &mut counters);
                counters.upload_calls += u64::from(start > bytes.start);
            }
        };
        match plan {
            Plan::Nothing => {}
            Plan::Ranges(ranges) => ranges.for_each(send),
            Plan::Whole => send(0..len as usize * size),
            Plan::Scatter(blocks) => self.scatter(buffer, blocks, copy, &mut counters),
        }
        self.packet = Vec::new();
        self.submit();
        Ok(counters)
    }

    /// Frees the uploader's own buffers now. In a browser, dropping it frees them only when the
    /// garbage collector runs.
    pub fn destroy(self) {
        self.scatterer.iter().for_each(Scatterer::destroy);
    }

    pub(super) fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The costs by which to plan for these buffers.
    pub(super) fn costs_for(&self, buffers: &[wgpu::Buffer]) -> Costs {
        let mut costs = self.costs;
        let reaches =
            |scatterer: &Scatterer| buffers.iter().all(|buffer| scatterer.reaches(buffer));
        if !self.scatterer.as_ref().is_some_and(reaches) {
            costs.scatter = None;
        }
        costs
    }

    /// Sends a column straight from its bytes. [`submit`](Self::submit) must follow.
    pub(super) fn send_column(
        &mut self,
        buffer: &wgpu::Buffer,
        ColumnPlan { attribute, bytes, plan, .. }: ColumnPlan<'_>,
        slots: u32,
    ) -> Counters {
        let plan = self.within_limits(plan);
        let mut counters = plan.counters(attribute.size(), slots);
        match plan {
            Plan::Nothing => {}
            Plan::Ranges(ranges) => {
                for range in ranges {
                    self.write(buffer, range.start, &bytes[range], &mut counters);
                }
            }
            Plan::Whole => self.write(buffer, 0, bytes, &mut counters),
            Plan::Scatter(blocks) => {
                let copy = |block: u32, to: &mut [u8]| {
                    to.copy_from_slice(&bytes[block as usize * to.len()..][..to.len()]);
                };
                self.scatter(buffer, blocks, copy, &mut counters);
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
            self.queue.submit(encoder.map(wgpu::CommandEncoder::finish));
            self.unsubmitted = 0;
            self.scatterer.iter_mut().for_each(Scatterer::recycle);
        }
        if !std::mem::take(&mut self.saw_large) {
            self.belt = None;
        } else if self.belt.is_none() {
            self.belt = Some(StagingBelt::new(self.device.clone(), CHUNK as u64));
        }
    }

    /// A scatter too large for the device changes most of its array, which is then sent whole.
    fn within_limits<'a>(&self, plan: Plan<'a>) -> Plan<'a> {
        match (&plan, &self.scatterer) {
            (Plan::Scatter(blocks), Some(able)) if !able.fits(PacketLayout::of(blocks)) => {
                Plan::Whole
            }
            _ => plan,
        }
    }

    /// Adds to a plan's `counters` the bytes that a packet has beside its blocks and indices.
    fn scatter(
        &mut self,
        target: &wgpu::Buffer,
        blocks: Scatter<'_>,
        copy: impl FnMut(u32, &mut [u8]),
        counters: &mut Counters,
    ) {
        let mut scatterer = self.scatterer.take().expect("only a device that can is asked to");
        let (layout, mut scratch) = (PacketLayout::of(&blocks), std::mem::take(&mut self.packet));
        scratch.resize(layout.bytes() as usize, 0);
        layout.pack(&mut scratch, blocks, copy);
        counters.bytes_uploaded = layout.bytes();
        let packet = scatterer.packet_buffer(&self.device, layout.bytes());
        self.write(&packet, 0, &scratch, counters);
        let encoder = open(&mut self.encoder, &self.device);
        scatterer.record(&self.device, encoder, layout, [&packet, target]);
        (self.scatterer, self.packet) = (Some(scatterer), scratch);
    }

    /// A plan counts a write as one call. If it takes more, they are added to `counters`.
    fn write(&mut self, to: &wgpu::Buffer, offset: usize, bytes: &[u8], counters: &mut Counters) {
        let large = self.maps_directly && bytes.len() >= LARGE;
        self.saw_large |= large;
        let Some(belt) = self.belt.as_mut().filter(|_| large) else {
            self.queue.write_buffer(to, offset as u64, bytes);
            self.unsubmitted += bytes.len() + WRITE_OVERHEAD;
            return;
        };
        let encoder = open(&mut self.encoder, &self.device);
        for (piece, offset) in bytes.chunks(CHUNK).zip((offset as u64..).step_by(CHUNK)) {
            let size = wgpu::BufferSize::new(piece.len() as u64).expect("a chunk is never empty");
            let staging = belt.allocate(size, wgpu::BufferSize::MIN);
            // This fails only on a lost device, where the belt's own `write_buffer` would panic.
            let Ok(mut view) = staging.get_mapped_range_mut() else { break };
            view.copy_from_slice(piece);
            encoder.copy_buffer_to_buffer(
                staging.buffer(),
                staging.offset(),
                to,
                offset,
                size.get(),
            );
        }
        counters.upload_calls += bytes.len().div_ceil(CHUNK) as u64 - 1;
    }
}

fn open<'a>(
    encoder: &'a mut Option<wgpu::CommandEncoder>,
    device: &wgpu::Device,
) -> &'a mut wgpu::CommandEncoder {
    let descriptor = wgpu::CommandEncoderDescriptor { label: Some("becalm upload") };
    encoder.get_or_insert_with(|| device.create_command_encoder(&descriptor))
}
