//! A cloud on the GPU.

use becalm_picking::Source;
use glam::Vec3;

use super::Cloud;
use super::pipelines::CloudBlock;
use super::record::Record;
use crate::parts::uniform::Uniform;

const RECORD_BYTES: usize = size_of::<Record>();
/// Points are converted for upload this many at a time, so that the copy stays small.
const BATCH: usize = 1 << 15;

/// A cloud as the host last left it.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) cloud: Cloud,
    /// Tells this cloud from others that have had its source.
    pub(super) tag: u32,
    pub(super) visible: bool,
}

#[derive(Debug)]
pub(super) struct Uploaded {
    pub(super) entry: Entry,
    pub(super) uniform: Uniform,
    /// As many as the device's buffer size demands. All but the last hold `per_buffer` records.
    buffers: Vec<wgpu::Buffer>,
    per_buffer: usize,
}

impl Uploaded {
    /// Brings the GPU in line with `entry`, in the buffers of `old` where they are large enough.
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        source: Source,
        entry: &Entry,
        old: Option<Self>,
    ) -> Self {
        let (mut uniform, old_buffers) = match old {
            Some(old) if old.entry.cloud.is(&entry.cloud) && old.entry.tag == entry.tag => {
                return Self { entry: entry.clone(), ..old };
            }
            Some(old) => (old.uniform, old.buffers),
            None => (Uniform::new(device, "becalm cloud", size_of::<CloudBlock>()), Vec::new()),
        };
        let largest = device.limits().max_buffer_size.min(1 << 30) as usize;
        let per_buffer = (largest / RECORD_BYTES).max(1);
        let (mut old_buffers, mut buffers) = (old_buffers.into_iter(), Vec::new());
        let (mut records, mut indices) = (Vec::new(), 0..);
        let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for points in entry.cloud.points().chunks(per_buffer) {
            let size = (points.len() * RECORD_BYTES) as u64;
            let reusable = old_buffers.next().filter(|old| (size..=2 * size).contains(&old.size()));
            let buffer = reusable.unwrap_or_else(|| {
                device.create_buffer(&wgpu::BufferDescriptor {
                    label: Some("becalm points"),
                    size,
                    usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                    mapped_at_creation: false,
                })
            });
            for (batch, offset) in points.chunks(BATCH).zip((0..).step_by(BATCH * RECORD_BYTES)) {
                records.clear();
                for (point, index) in batch.iter().zip(&mut indices) {
                    records.push(Record::new(point, index));
                    if point.position.is_finite() {
                        (low, high) = (low.min(point.position), high.max(point.position));
                    }
                }
                queue.write_buffer(&buffer, offset, bytemuck::cast_slice(&records));
            }
            buffers.push(buffer);
        }
        let extent = Some(low.distance(high) / 2.0).filter(|half| half.is_normal()).unwrap_or(1.0);
        let block = CloudBlock { source: source.get(), tag: entry.tag, extent, _pad: 0 };
        uniform.write(queue, bytemuck::bytes_of(&block));
        Self { entry: entry.clone(), uniform, buffers, per_buffer }
    }

    pub(super) fn draw_all(&self, pass: &mut wgpu::RenderPass<'_>) {
        let counts = self.entry.cloud.points().chunks(self.per_buffer).map(<[_]>::len);
        for (buffer, count) in self.buffers.iter().zip(counts) {
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..3, 0..count as u32);
        }
    }

    /// Draws one point, if the cloud has it.
    pub(super) fn draw_one(&self, pass: &mut wgpu::RenderPass<'_>, index: usize) {
        if index < self.entry.cloud.points().len() {
            let offset = (index % self.per_buffer * RECORD_BYTES) as u64;
            pass.set_vertex_buffer(0, self.buffers[index / self.per_buffer].slice(offset..));
            pass.draw(0..3, 0..1);
        }
    }
}
