//! Staging memory that is kept while very large writes follow one another.
//!
//! `write_buffer` allocates its staging each time. Past what wgpu's allocator keeps at hand that
//! is fresh memory, whose page faults cost several times the copy.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Smaller writes are as fast through the queue.
const LARGE: usize = 16 << 20;
const CHUNK: usize = 4 << 20;

#[derive(Debug)]
pub(super) struct Stream {
    /// GL and browsers emulate mapping with a further copy.
    maps_directly: bool,
    /// The last upload had a large write. A single one, such as the first, keeps no memory.
    flowing: bool,
    saw_large: bool,
    chunks: Vec<Chunk>,
    copies: Vec<PendingCopy>,
}

#[derive(Debug)]
struct Chunk {
    buffer: wgpu::Buffer,
    mapped: Arc<AtomicBool>,
}

#[derive(Debug)]
struct PendingCopy {
    chunk: usize,
    target: wgpu::Buffer,
    offset: u64,
    size: u64,
}

impl Stream {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        use wgpu::Backend::{Dx12, Metal, Vulkan};
        Self {
            maps_directly: matches!(device.adapter_info().backend, Vulkan | Metal | Dx12),
            flowing: false,
            saw_large: false,
            chunks: Vec::new(),
            copies: Vec::new(),
        }
    }

    /// Writes bytes to a buffer by the next `submit`, and returns the number of calls that takes.
    pub(super) fn write(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: &wgpu::Buffer,
        offset: usize,
        bytes: &[u8],
    ) -> u64 {
        let large = self.maps_directly && bytes.len() >= LARGE;
        self.saw_large |= large;
        if !(large && self.flowing) {
            queue.write_buffer(target, offset as u64, bytes);
            return 1;
        }
        for (piece, offset) in bytes.chunks(CHUNK).zip((offset as u64..).step_by(CHUNK)) {
            let (chunk, size) = (self.take_chunk(device), piece.len() as u64);
            let buffer = &self.chunks[chunk].buffer;
            // This fails only on a lost device, where there is nothing left to write to.
            let Ok(mut view) = buffer.get_mapped_range_mut(..size) else {
                break;
            };
            view.copy_from_slice(piece);
            drop(view);
            buffer.unmap();
            self.copies.push(PendingCopy { chunk, target: target.clone(), offset, size });
        }
        bytes.len().div_ceil(CHUNK) as u64
    }

    /// Ends an upload. One without a large write frees the staging memory.
    pub(super) fn submit(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) {
        if !self.copies.is_empty() {
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor {
                label: Some("becalm mirror stream"),
            });
            for PendingCopy { chunk, target, offset, size } in self.copies.drain(..) {
                let Chunk { buffer, mapped } = &self.chunks[chunk];
                encoder.copy_buffer_to_buffer(buffer, 0, &target, offset, size);
                let mapped = Arc::clone(mapped);
                encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Write, .., move |result| {
                    mapped.store(result.is_ok(), Ordering::Release);
                });
            }
            queue.submit([encoder.finish()]);
        }
        self.flowing = std::mem::take(&mut self.saw_large);
        if !self.flowing {
            self.chunks.clear();
        }
    }

    fn take_chunk(&mut self, device: &wgpu::Device) -> usize {
        let take = |chunk: &Chunk| chunk.mapped.swap(false, Ordering::Acquire);
        self.chunks.iter().position(take).unwrap_or_else(|| {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("becalm mirror stream"),
                size: CHUNK as u64,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            });
            self.chunks.push(Chunk { buffer, mapped: Arc::default() });
            self.chunks.len() - 1
        })
    }
}
