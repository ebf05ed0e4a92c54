//! A cloud on the GPU.

use std::ops::Range;

use becalm_instancing::{Changes, Counters};
use glam::Vec3;

use super::light::Weights;
use super::pipelines::{CLOUD_GROUP, CORNERS, CloudBlock, RECORD_SLOT};
use super::record::PointRecord;
use super::tracked::TrackedCloud;
use crate::gpu::{Gpu, Owned};
use crate::{Uploader, gpu::uniform::Uniform};

const RECORD_BYTES: u64 = size_of::<PointRecord>() as u64;
/// No buffer is larger, even where the device allows it.
const LARGEST_BYTES: u64 = 1 << 30;
/// A cloud that grows gets room for at least so many more points.
const LEAST_SPARE: u32 = 1024;

/// What uploads clouds.
#[derive(Debug)]
pub(super) struct Sender {
    pub(super) gpu: Gpu,
    pub(super) uploader: Uploader,
    pub(super) total: Counters,
    /// The points of one chunk that are to be sent.
    changes: Changes,
}

impl Sender {
    pub(super) fn new(gpu: Gpu) -> Self {
        Self {
            uploader: Uploader::new(&gpu.device, &gpu.queue),
            gpu,
            total: Counters::default(),
            changes: Changes::default(),
        }
    }
}

#[derive(Debug)]
struct Chunk {
    /// The points that it has room for.
    points: Range<u32>,
    buffer: Owned<wgpu::Buffer>,
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug)]
struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    #[inline]
    fn include(&mut self, position: Vec3) {
        if position.is_finite() {
            self.min = self.min.min(position);
            self.max = self.max.max(position);
        }
    }

    /// Half of its diagonal, or 1 if the shader could not divide by that.
    fn extent(self) -> f32 {
        let half_diagonal = self.min.distance(self.max) / 2.0;
        if half_diagonal.is_normal() { half_diagonal } else { 1.0 }
    }
}

#[derive(Debug)]
pub(super) struct CloudBuffers {
    uniform: Uniform,
    /// A cloud grows by adding a chunk, so that appending never sends or copies the old points again.
    chunks: Vec<Chunk>,
    /// How many points they hold.
    len: u32,
    /// Contains every position that a point has had.
    bounds: Bounds,
    pub(super) weights: Weights,
    /// Whether any point has had its `estimated` flag set.
    pub(super) has_estimated: bool,
}

impl CloudBuffers {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let uniform = Uniform::new(gpu, "becalm cloud", size_of::<CloudBlock>());
        Self {
            uniform,
            chunks: Vec::new(),
            len: 0,
            bounds: Bounds::EMPTY,
            weights: Weights::NONE,
            has_estimated: false,
        }
    }

    /// Empties them for another cloud of `len` points, and says whether they are of a fitting size.
    pub(super) fn reuse_for(&mut self, len: u32) -> bool {
        self.len = 0;
        self.bounds = Bounds::EMPTY;
        self.weights = Weights::NONE;
        self.has_estimated = false;
        (len..=len.saturating_mul(2)).contains(&self.room())
    }

    /// The distance at which `depth_fade` halves intensity.
    pub(super) fn extent(&self) -> f32 {
        self.bounds.extent()
    }

    fn room(&self) -> u32 {
        self.chunks.last().map_or(0, |chunk| chunk.points.end)
    }

    fn make_room(&mut self, sender: &Sender, len: u32) {
        while self.room() < len {
            // A first buffer fits exactly. Later ones add a quarter, so that they stay few.
            let spare = if self.len == 0 { 0 } else { (len / 4).max(LEAST_SPARE) };
            let largest_bytes = sender.gpu.device.limits().max_buffer_size.min(LARGEST_BYTES);
            let largest = (largest_bytes / RECORD_BYTES).max(1) as u32;
            let first = self.room();
            let count = (len - first).max(spare).min(largest);
            let usage = wgpu::BufferUsages::VERTEX | sender.uploader.usages();
            let buffer = sender.gpu.buffer("becalm points", usage, u64::from(count) * RECORD_BYTES);
            self.chunks.push(Chunk { points: first..first.saturating_add(count), buffer });
        }
    }

    /// Sends the points that were edited, and those that the buffers lack.
    pub(super) fn upload(&mut self, sender: &mut Sender, tracked: &TrackedCloud) {
        let len = tracked.len();
        debug_assert!(self.len <= len, "a cloud only grows, and buffers are emptied for another");
        self.make_room(sender, len);
        let Sender { gpu, uploader, changes, total } = sender;
        let mut edited = tracked.edited().peekable();
        for chunk in self.chunks.iter().filter(|chunk| chunk.points.start < len) {
            let first = chunk.points.start;
            let end = chunk.points.end.min(len);
            changes.clear();
            while let Some(index) = edited.next_if(|&index| index < end) {
                changes.mark(index - first);
            }
            changes.mark_range(self.len.clamp(first, end) - first..end - first);
            let record = |at: u32| {
                let state = tracked.now(first + at);
                self.bounds.include(state.point.position);
                self.weights.include(state.point.usable_weight());
                self.has_estimated |= state.point.estimated;
                state.record(first + at)
            };
            if !changes.is_empty() {
                let sent = uploader.upload(&chunk.buffer, changes, end - first, record);
                *total += sent.expect("the buffer has room");
            }
        }
        if self.len == 0 {
            // Free the dirty bits of the first upload, which a cloud that is never edited would keep for
            // nothing.
            *changes = Changes::default();
        }
        self.len = len;

        let block = CloudBlock {
            source: tracked.source.get(),
            tag: tracked.tag,
            extent: self.extent(),
            is_cloud: 1,
        };
        let sent = self.uniform.write(gpu, bytemuck::bytes_of(&block));
        total.bytes_uploaded += sent;
        total.upload_calls += u64::from(sent > 0);
    }

    /// Draws those of these points that it holds.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>, wanted: Range<u32>) {
        pass.set_bind_group(CLOUD_GROUP, &self.uniform.group, &[]);
        for Chunk { points, buffer } in &self.chunks {
            let first = points.start.max(wanted.start);
            let end = points.end.min(wanted.end).min(self.len);
            if first < end {
                let offset = u64::from(first - points.start) * RECORD_BYTES;
                pass.set_vertex_buffer(RECORD_SLOT, buffer.slice(offset..));
                pass.draw(CORNERS, 0..end - first);
            }
        }
    }
}
