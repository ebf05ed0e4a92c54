//! A cloud on the GPU.

use std::ops::Range;

use becalm_instancing::{Changes, Counters};
use becalm_picking::Source;
use glam::Vec3;

use super::pipelines::CloudBlock;
use super::record::PointRecord;
use super::tracked::TrackedCloud;
use crate::parts::create::writable_buffer;
use crate::{Uniform, Uploader};

const RECORD_BYTES: u64 = size_of::<PointRecord>() as u64;

/// What uploads clouds.
#[derive(Debug)]
pub(super) struct Sender {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) uploader: Uploader,
    pub(super) changes: Changes,
    pub(super) total: Counters,
}

#[derive(Debug)]
pub(super) struct CloudBuffers {
    pub(super) uniform: Uniform,
    /// Each with the points that it has room for. A cloud grows by another, so that appending neither
    /// sends nor copies anything again.
    chunks: Vec<(Range<u32>, wgpu::Buffer)>,
    /// How many points they hold.
    len: u32,
    /// Around every place that a point has had.
    bounds: [Vec3; 2],
}

impl CloudBuffers {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let uniform = Uniform::new(device, "becalm cloud", size_of::<CloudBlock>());
        Self { uniform, chunks: Vec::new(), len: 0, bounds: [Vec3::INFINITY, Vec3::NEG_INFINITY] }
    }

    /// Empties them for another cloud of `len` points, if they are of a fitting size and few.
    pub(super) fn reuse_for(&mut self, len: u32) -> bool {
        (self.len, self.bounds) = (0, [Vec3::INFINITY, Vec3::NEG_INFINITY]);
        (len..=len.saturating_mul(2)).contains(&self.room())
    }

    fn room(&self) -> u32 {
        self.chunks.last().map_or(0, |(points, _)| points.end)
    }

    /// Sends the points that were edited, and those that the buffers lack.
    pub(super) fn upload(
        &mut self,
        sender: &mut Sender,
        tracked: &TrackedCloud,
        source: Source,
        tag: u32,
    ) {
        let Sender { device, queue, uploader, changes, total } = sender;
        let len = tracked.len();
        while self.room() < len {
            // A first buffer fits exactly. Later ones add a quarter, so that they stay few.
            let spare = if self.len == 0 { 0 } else { (len / 4).max(1024) };
            let largest = (device.limits().max_buffer_size.min(1 << 30) / RECORD_BYTES).max(1);
            let count = (len - self.room()).max(spare).min(largest as u32);
            let usage = wgpu::BufferUsages::VERTEX | uploader.usages();
            let buffer =
                writable_buffer(device, "becalm points", usage, u64::from(count) * RECORD_BYTES);
            self.chunks.push((self.room()..self.room().saturating_add(count), buffer));
        }
        for (points, buffer) in self.chunks.iter().filter(|(points, _)| points.start < len) {
            let (first, end) = (points.start, points.end.min(len));
            changes.clear();
            tracked.before.range(first..end).for_each(|(index, _)| changes.mark(index - first));
            changes.mark_range(self.len.clamp(first, end) - first..end - first);
            let record = |at: u32| {
                let (point, hidden) = tracked.now(first + at);
                if point.position.is_finite() {
                    self.bounds =
                        [self.bounds[0].min(point.position), self.bounds[1].max(point.position)];
                }
                PointRecord::new(&point, hidden, first + at)
            };
            if !changes.is_empty() {
                *total += uploader
                    .upload(buffer, changes, end - first, record)
                    .expect("the buffer has room");
            }
        }
        if std::mem::replace(&mut self.len, len) == 0 {
            // A cloud that is never edited keeps no bits.
            *changes = Changes::default();
        }
        let half_diagonal = self.bounds[0].distance(self.bounds[1]) / 2.0;
        let extent = if half_diagonal.is_normal() { half_diagonal } else { 1.0 };
        let block = CloudBlock { source: source.get(), tag, extent, is_cloud: 1 };
        let sent = self.uniform.write(queue, bytemuck::bytes_of(&block));
        total.bytes_uploaded += sent;
        total.upload_calls += u64::from(sent > 0);
    }

    /// Draws those of these points that it holds.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>, wanted: Range<u32>) {
        pass.set_bind_group(1, self.uniform.group(), &[]);
        for (points, buffer) in &self.chunks {
            let (first, end) =
                (points.start.max(wanted.start), points.end.min(wanted.end).min(self.len));
            if first < end {
                let [from, to] =
                    [first, end].map(|index| u64::from(index - points.start) * RECORD_BYTES);
                pass.set_vertex_buffer(0, buffer.slice(from..to));
                pass.draw(0..3, 0..end - first);
            }
        }
    }

    pub(super) fn destroy(self) {
        self.uniform.destroy();
        self.chunks.iter().for_each(|(_, buffer)| buffer.destroy());
    }
}
