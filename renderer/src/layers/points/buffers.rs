//! A cloud on the GPU.

use std::ops::Range;

use becalm_instancing::{Changes, Counters};
use glam::Vec3;

use super::pipelines::CloudBlock;
use super::record::PointRecord;
use super::tracked::TrackedCloud;
use crate::gpu::{Gpu, Owned};
use crate::{Uploader, gpu::uniform::Uniform};

const RECORD_BYTES: u64 = size_of::<PointRecord>() as u64;

/// What uploads clouds.
#[derive(Debug)]
pub(super) struct Sender {
    pub(super) gpu: Gpu,
    pub(super) uploader: Uploader,
    pub(super) changes: Changes,
    pub(super) total: Counters,
}

#[derive(Debug)]
pub(super) struct CloudBuffers {
    uniform: Uniform,
    /// Each with the points that it has room for. A cloud grows by another, so that appending neither
    /// sends nor copies anything again.
    chunks: Vec<(Range<u32>, Owned<wgpu::Buffer>)>,
    /// How many points they hold.
    len: u32,
    /// Around every place that a point has had.
    bounds: [Vec3; 2],
}

impl CloudBuffers {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let uniform = Uniform::new(gpu, "becalm cloud", size_of::<CloudBlock>());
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
    pub(super) fn upload(&mut self, sender: &mut Sender, tracked: &TrackedCloud) {
        let Sender { gpu, uploader, changes, total } = sender;
        let len = tracked.len();
        while self.room() < len {
            // A first buffer fits exactly. Later ones add a quarter, so that they stay few.
            let spare = if self.len == 0 { 0 } else { (len / 4).max(1024) };
            let largest = (gpu.device.limits().max_buffer_size.min(1 << 30) / RECORD_BYTES).max(1);
            let count = (len - self.room()).max(spare).min(largest as u32);
            let usage = wgpu::BufferUsages::VERTEX | uploader.usages();
            let buffer = gpu.buffer("becalm points", usage, u64::from(count) * RECORD_BYTES);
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
                    let [min, max] = self.bounds;
                    self.bounds = [min.min(point.position), max.max(point.position)];
                }
                PointRecord::new(point, hidden, first + at)
            };
            if !changes.is_empty() {
                let sent = uploader.upload(buffer, changes, end - first, record);
                *total += sent.expect("the buffer has room");
            }
        }
        if std::mem::replace(&mut self.len, len) == 0 {
            // A cloud that is never edited keeps no bits.
            *changes = Changes::default();
        }
        let half_diagonal = self.bounds[0].distance(self.bounds[1]) / 2.0;
        let extent = if half_diagonal.is_normal() { half_diagonal } else { 1.0 };
        let block =
            CloudBlock { source: tracked.source.get(), tag: tracked.tag, extent, is_cloud: 1 };
        let sent = self.uniform.write(gpu, bytemuck::bytes_of(&block));
        total.bytes_uploaded += sent;
        total.upload_calls += u64::from(sent > 0);
    }

    /// Draws those of these points that it holds.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>, wanted: Range<u32>) {
        pass.set_bind_group(1, &self.uniform.group, &[]);
        for (points, buffer) in &self.chunks {
            let first = points.start.max(wanted.start);
            let end = points.end.min(wanted.end).min(self.len);
            if first < end {
                let offset = u64::from(first - points.start) * RECORD_BYTES;
                pass.set_vertex_buffer(0, buffer.slice(offset..));
                pass.draw(0..3, 0..end - first);
            }
        }
    }
}
