//! The buffers that a pick writes. They are the picker's alone, so a pick cannot disturb a frame.
//!
//! Each pick is a submission of its own, and `write_buffer` runs just ahead of the next submission,
//! so one set serves any number of picks in flight.

use wgpu::{BufferSlice, BufferUsages, COPY_BUFFER_ALIGNMENT};

use super::error::{Result, allocate, check_bytes};
use crate::gpu::uniform::Uniform;
use crate::gpu::{Gpu, Owned};

const LABEL: &str = "becalm pick";

/// A part that binds one of the last few blocks again shares its buffer. Looking back no farther keeps
/// the work linear for a host with a block for each object.
const RECENT_BLOCKS: usize = 8;

#[derive(Debug)]
pub(super) struct PassInputs {
    pub(super) gpu: Gpu,
    pub(super) limits: wgpu::Limits,
    candidate_bytes: usize,
    /// The n-th distinct uniform block of a pick goes to the n-th buffer. In a still scene that buffer has
    /// the same bytes already, so nothing is written.
    blocks: Vec<Block>,
    blocks_bound: usize,
    /// WebGL2 does not allow one buffer for both vertices and indices. Each is made on first use.
    vertices: Option<Staged>,
    indices: Option<Staged>,
    /// Temporary buffers for what does not fit in those two. They last for one pick.
    oversized: Vec<Staged>,
}

/// A uniform buffer, and what it is to hold when the pick is submitted.
#[derive(Debug)]
struct Block {
    uniform: Uniform,
    bytes: Vec<u8>,
}

/// A vertex or index buffer, and what it is to hold when the pick is submitted.
#[derive(Debug)]
struct Staged {
    buffer: Owned<wgpu::Buffer>,
    bytes: Vec<u8>,
}

impl PassInputs {
    pub(super) fn new(gpu: Gpu, candidate_bytes: u64) -> Self {
        Self {
            limits: gpu.device.limits(),
            gpu,
            candidate_bytes: (candidate_bytes - candidate_bytes % COPY_BUFFER_ALIGNMENT) as usize,
            blocks: Vec::new(),
            blocks_bound: 0,
            vertices: None,
            indices: None,
            oversized: Vec::new(),
        }
    }

    pub(super) fn check_uniforms(&self, bytes: &[u8]) -> Result<()> {
        let max = self.limits.max_uniform_buffer_binding_size.min(self.limits.max_buffer_size);
        check_bytes(Uniform::buffer_size(bytes.len()), max)
    }

    /// Forgets what was staged, and gives the encoder of a new pick.
    pub(super) fn start(&mut self) -> wgpu::CommandEncoder {
        self.forget();
        self.gpu.encoder(LABEL)
    }

    /// Forgets what was staged. The work that reads it must have been submitted.
    pub(super) fn forget(&mut self) {
        self.blocks_bound = 0;
        for staged in self.vertices.iter_mut().chain(&mut self.indices) {
            staged.bytes.clear();
        }
        self.oversized.clear();
    }

    /// A group that holds `bytes` for this pick. They have passed `check_uniforms`.
    pub(super) fn stage_uniforms(&mut self, bytes: &[u8]) -> Result<&wgpu::BindGroup> {
        let at = self.blocks_bound;
        let mut recent = at.saturating_sub(RECENT_BLOCKS)..at;
        if let Some(same) = recent.rfind(|&earlier| self.blocks[earlier].bytes == bytes) {
            return Ok(&self.blocks[same].uniform.group);
        }
        let fits = |block: &Block| block.uniform.buffer.size() >= bytes.len() as u64;
        if !self.blocks.get(at).is_some_and(fits) {
            self.blocks.truncate(at);
            let uniform = allocate(&self.gpu, || Uniform::new(&self.gpu, LABEL, bytes.len()))?;
            self.blocks.push(Block { uniform, bytes: Vec::new() });
        }
        self.blocks_bound += 1;
        bytes.clone_into(&mut self.blocks[at].bytes);
        Ok(&self.blocks[at].uniform.group)
    }

    pub(super) fn candidate_room(&self) -> usize {
        self.candidate_bytes - self.vertices.as_ref().map_or(0, |staged| staged.bytes.len())
    }

    /// Queues `bytes` for upload, and returns the slice that will hold them. `usage` is `VERTEX` or `INDEX`.
    pub(super) fn stage(&mut self, usage: BufferUsages, bytes: &[u8]) -> Result<BufferSlice<'_>> {
        debug_assert!(!bytes.is_empty(), "wgpu cannot bind an empty slice");
        let padded = bytes.len().next_multiple_of(COPY_BUFFER_ALIGNMENT as usize);
        check_bytes(padded as u64, self.limits.max_buffer_size)?;
        let new = |size: usize| {
            let buffer = allocate(&self.gpu, || self.gpu.buffer(LABEL, usage, size as u64))?;
            Ok(Staged { buffer, bytes: Vec::new() })
        };
        let usual =
            if usage == BufferUsages::INDEX { &mut self.indices } else { &mut self.vertices };
        let used = usual.as_ref().map_or(0, |staged| staged.bytes.len());
        let staged = match usual {
            _ if used + padded > self.candidate_bytes => self.oversized.push_mut(new(padded)?),
            Some(staged) => staged,
            None => usual.insert(new(self.candidate_bytes)?),
        };
        let start = staged.bytes.len();
        staged.bytes.extend_from_slice(bytes);
        staged.bytes.resize(start + padded, 0);
        Ok(staged.buffer.slice(start as u64..(start + padded) as u64))
    }

    /// Writes all that was staged, ahead of the next submission. That fails on a lost device.
    pub(super) fn write(&mut self) -> Result<(), String> {
        self.gpu.caught(|| {
            for Block { uniform, bytes } in &mut self.blocks[..self.blocks_bound] {
                uniform.write(&self.gpu, bytes);
            }
            let staged = self.vertices.iter().chain(&self.indices).chain(&self.oversized);
            for Staged { buffer, bytes } in staged.filter(|staged| !staged.bytes.is_empty()) {
                self.gpu.queue.write_buffer(buffer, 0, bytes);
            }
        })
    }

    /// Submits one pick with all that it staged, unless that cannot be written.
    pub(super) fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<(), String> {
        self.write()?;
        // An error in a host's pass goes to the host's handler.
        self.gpu.queue.submit([encoder.finish()]);
        self.oversized.clear();
        self.gpu.sweep();
        Ok(())
    }
}
