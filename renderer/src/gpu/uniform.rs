//! A uniform buffer that is written only when its bytes change.

use super::create::{bind_group, buffer_binding, group_layout};
use super::{Gpu, Owned};

/// The layout of the group that [`Pick::bind_uniforms`](crate::Pick::bind_uniforms) sets: one
/// uniform buffer at binding 0, for the vertex and fragment stages.
pub fn uniform_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let block = buffer_binding(wgpu::BufferBindingType::Uniform);
    group_layout(device, "becalm uniforms", &[(wgpu::ShaderStages::VERTEX_FRAGMENT, block)])
}

#[derive(Debug)]
pub(crate) struct Uniform {
    pub(crate) buffer: Owned<wgpu::Buffer>,
    /// Of [`uniform_layout`].
    pub(crate) group: wgpu::BindGroup,
    held: Vec<u8>,
}

impl Uniform {
    /// A buffer of zeroes, for a block of `size` bytes.
    pub(crate) fn new(gpu: &Gpu, label: &str, size: usize) -> Self {
        let buffer = gpu.buffer(label, wgpu::BufferUsages::UNIFORM, Self::buffer_size(size));
        let layout = uniform_layout(&gpu.device);
        let group = bind_group(&gpu.device, label, &layout, [buffer.as_entire_binding()]);
        Self { buffer, group, held: Vec::new() }
    }

    /// WebGL2 binds whole multiples of 16 bytes.
    pub(crate) fn buffer_size(bytes: usize) -> u64 {
        bytes.max(1).next_multiple_of(16) as u64
    }

    /// Uploads `bytes`, which fit, unless it holds them already. Gives the number of bytes sent.
    pub(crate) fn write(&mut self, gpu: &Gpu, bytes: &[u8]) -> u64 {
        if self.held.starts_with(bytes) {
            return 0;
        }
        bytes.clone_into(&mut self.held);
        self.held.resize(self.buffer.size() as usize, 0);
        gpu.queue.write_buffer(&self.buffer, 0, &self.held);
        self.buffer.size()
    }
}
