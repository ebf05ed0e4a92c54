//! The buffers that a pick writes. They are the picker's alone, so a pick cannot disturb a frame.
//!
//! Each pick is a submission of its own, and `write_buffer` runs just ahead of the next submission,
//! so one set serves any number of picks in flight.

use wgpu::BufferUsages;

use super::settings::{PickerError, check_bytes};
use crate::parts::device_loss::despite_device_loss;
use crate::parts::uniform::Uniform;

#[derive(Debug)]
pub(super) struct Buffers {
    pub(super) device: wgpu::Device,
    pub(super) limits: wgpu::Limits,
    queue: wgpu::Queue,
    /// The n-th block bound in a pick goes to the n-th buffer, which in a still scene holds it.
    uniforms: Vec<Uniform>,
    uniforms_bound: usize,
    candidates: wgpu::Buffer,
    staged: Vec<u8>,
}

impl Buffers {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, candidate_bytes: u64) -> Self {
        Self {
            device: device.clone(),
            limits: device.limits(),
            queue: queue.clone(),
            uniforms: Vec::new(),
            uniforms_bound: 0,
            candidates: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("becalm pick candidates"),
                size: candidate_bytes & !(wgpu::COPY_BUFFER_ALIGNMENT - 1),
                usage: BufferUsages::VERTEX | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            staged: Vec::new(),
        }
    }

    pub(super) fn check_uniforms(&self, bytes: &[u8]) -> Result<(), PickerError> {
        let max = self.limits.max_uniform_buffer_binding_size.min(self.limits.max_buffer_size);
        check_bytes(Uniform::buffer_size(bytes.len()), max)
    }

    pub(super) fn start_pick(&mut self) {
        self.staged.clear();
        self.uniforms_bound = 0;
    }

    /// A group that holds `bytes` for this pick. They have passed `check_uniforms`.
    pub(super) fn stage_uniforms(&mut self, bytes: &[u8]) -> &wgpu::BindGroup {
        let at = self.uniforms_bound;
        self.uniforms_bound += 1;
        let new = || Uniform::new(&self.device, "becalm pick uniforms", bytes.len());
        match self.uniforms.get_mut(at) {
            None => self.uniforms.push(new()),
            Some(small) if !small.fits(bytes) => *small = new(),
            Some(_) => {}
        }
        despite_device_loss(&self.device, || self.uniforms[at].write(&self.queue, bytes));
        self.uniforms[at].group()
    }

    pub(super) fn candidate_room(&self) -> usize {
        self.candidates.size() as usize - self.staged.len()
    }

    /// Where `bytes` will lie. They are not empty, and at most `candidate_room` long.
    pub(super) fn stage_candidates(&mut self, bytes: &[u8]) -> wgpu::BufferSlice<'_> {
        let start = self.staged.len() as u64;
        self.staged.extend_from_slice(bytes);
        self.staged
            .resize(self.staged.len().next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT as usize), 0);
        self.candidates.slice(start..self.staged.len() as u64)
    }

    /// Submits one pick with all that it staged.
    pub(super) fn submit(&mut self, commands: wgpu::CommandBuffer) {
        if !self.staged.is_empty() {
            despite_device_loss(&self.device, || {
                self.queue.write_buffer(&self.candidates, 0, &self.staged)
            });
        }
        self.queue.submit([commands]);
    }
}
