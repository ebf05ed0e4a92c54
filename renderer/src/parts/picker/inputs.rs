//! The buffers that a pick writes. They are the picker's alone, so a pick cannot disturb a frame.
//!
//! Each pick is a submission of its own, and `write_buffer` runs just ahead of the next submission,
//! so one set serves any number of picks in flight.

use wgpu::{BufferSlice, BufferUsages, COPY_BUFFER_ALIGNMENT};

use super::search::Searches;
use super::settings::{Result, check_bytes};
use super::target::IdTarget;
use crate::gpu::uniform::Uniform;
use crate::gpu::{Gpu, Owned};

const LABEL: &str = "becalm pick";

#[derive(Debug)]
pub(super) struct PassInputs {
    pub(super) gpu: Gpu,
    pub(super) limits: wgpu::Limits,
    pub(super) searches: Searches,
    pub(super) reused: Reused,
    candidate_bytes: usize,
    /// The n-th distinct block of a pick goes to the n-th buffer, which in a still scene holds it.
    uniforms: Vec<(Uniform, Vec<u8>)>,
    uniforms_bound: usize,
    /// For vertices, then for indices, which WebGL2 keeps apart. Each is made on first use.
    kept: [Option<Staged>; 2],
    /// For what does not fit in those. They last for one pick.
    oversized: Vec<Staged>,
}

/// What one pick leaves for the next.
#[derive(Debug, Default)]
pub(super) struct Reused {
    /// The target of the last nearest hit, and the parts that read the padding then.
    pub(super) target: Option<IdTarget>,
    pub(super) padded: Vec<usize>,
    pub(super) seals: Option<Owned<wgpu::Buffer>>,
    /// Readback buffers of one size, each with the number of its next seal.
    pub(super) readbacks: Vec<(Owned<wgpu::Buffer>, usize)>,
}

#[derive(Debug)]
struct Staged {
    buffer: Owned<wgpu::Buffer>,
    bytes: Vec<u8>,
}

impl PassInputs {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, candidate_bytes: u64) -> Self {
        Self {
            gpu: Gpu::new(device, queue),
            limits: device.limits(),
            searches: Searches::default(),
            reused: Reused::default(),
            candidate_bytes: (candidate_bytes & !(COPY_BUFFER_ALIGNMENT - 1)) as usize,
            uniforms: Vec::new(),
            uniforms_bound: 0,
            kept: [None, None],
            oversized: Vec::new(),
        }
    }

    pub(super) fn check_uniforms(&self, bytes: &[u8]) -> Result<()> {
        let max = self.limits.max_uniform_buffer_binding_size.min(self.limits.max_buffer_size);
        check_bytes(Uniform::buffer_size(bytes.len()), max)
    }

    /// Forgets what was staged, and gives the encoder of a new pick.
    pub(super) fn start(&mut self) -> wgpu::CommandEncoder {
        self.uniforms_bound = 0;
        self.kept.iter_mut().flatten().for_each(|staged| staged.bytes.clear());
        self.oversized.clear();
        self.gpu.encoder(LABEL)
    }

    /// A group that holds `bytes` for this pick. They have passed `check_uniforms`.
    pub(super) fn stage_uniforms(&mut self, bytes: &[u8]) -> &wgpu::BindGroup {
        let bound = &self.uniforms[..self.uniforms_bound];
        // Looking back only a little keeps a host with a block for each object linear.
        if let Some(back) = bound.iter().rev().take(8).position(|(_, staged)| staged == bytes) {
            return &self.uniforms[self.uniforms_bound - 1 - back].0.group;
        }
        let at = self.uniforms_bound;
        self.uniforms_bound += 1;
        if self.uniforms.get(at).is_none_or(|(kept, _)| kept.buffer.size() < bytes.len() as u64) {
            self.uniforms.truncate(at);
            self.uniforms.push((Uniform::new(&self.gpu, LABEL, bytes.len()), Vec::new()));
        }
        bytes.clone_into(&mut self.uniforms[at].1);
        &self.uniforms[at].0.group
    }

    pub(super) fn candidate_room(&self) -> usize {
        self.candidate_bytes - self.kept[0].as_ref().map_or(0, |staged| staged.bytes.len())
    }

    /// Where `bytes`, which are not empty, will lie. `usage` is `VERTEX` or `INDEX`.
    pub(super) fn stage(&mut self, usage: BufferUsages, bytes: &[u8]) -> Result<BufferSlice<'_>> {
        let padded = bytes.len().next_multiple_of(COPY_BUFFER_ALIGNMENT as usize);
        check_bytes(padded as u64, self.limits.max_buffer_size)?;
        let new =
            |size| Staged { buffer: self.gpu.buffer(LABEL, usage, size as u64), bytes: vec![] };
        let kept = &mut self.kept[usize::from(usage == BufferUsages::INDEX)];
        let start = kept.as_ref().map_or(0, |staged| staged.bytes.len());
        let (staged, start) = if start + padded <= self.candidate_bytes {
            (kept.get_or_insert_with(|| new(self.candidate_bytes)), start)
        } else {
            (self.oversized.push_mut(new(padded)), 0)
        };
        staged.bytes.extend_from_slice(bytes);
        staged.bytes.resize(start + padded, 0);
        Ok(staged.buffer.slice(start as u64..(start + padded) as u64))
    }

    /// Submits one pick with all that it staged, unless that cannot be written, as on a lost device.
    pub(super) fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<(), String> {
        self.gpu.caught(|| {
            for (uniform, bytes) in &mut self.uniforms[..self.uniforms_bound] {
                uniform.write(&self.gpu, bytes);
            }
            let staged = self.kept.iter().flatten().chain(&self.oversized);
            for Staged { buffer, bytes } in staged.filter(|staged| !staged.bytes.is_empty()) {
                self.gpu.queue.write_buffer(buffer, 0, bytes);
            }
        })?;
        // An error in a host's pass goes to the host's handler.
        self.gpu.queue.submit([encoder.finish()]);
        self.oversized.clear();
        self.gpu.sweep();
        Ok(())
    }
}
