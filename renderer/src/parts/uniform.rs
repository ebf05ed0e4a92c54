//! A uniform buffer that is written only when its bytes change.

use super::create::{bind_group, writable_buffer};

/// The layout of the group that [`Pick::bind_uniforms`](crate::Pick::bind_uniforms) sets: one
/// uniform buffer at binding 0, for the vertex and fragment stages.
pub fn uniform_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("becalm uniforms"),
        entries: &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        }],
    })
}

/// A uniform buffer with its bind group of [`uniform_layout`]. It is written only when its bytes change.
#[derive(Debug)]
pub struct Uniform {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
    held: Vec<u8>,
}

impl Uniform {
    /// A buffer of zeroes, for a block of `size` bytes.
    pub fn new(device: &wgpu::Device, label: &str, size: usize) -> Self {
        let buffer =
            writable_buffer(device, label, wgpu::BufferUsages::UNIFORM, Self::buffer_size(size));
        let group =
            bind_group(device, label, &uniform_layout(device), [buffer.as_entire_binding()]);
        Self { buffer, group, held: Vec::new() }
    }

    /// WebGL2 binds whole multiples of 16 bytes.
    pub(crate) fn buffer_size(bytes: usize) -> u64 {
        bytes.max(1).next_multiple_of(16) as u64
    }

    pub(crate) fn fits(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 <= self.buffer.size()
    }

    /// Uploads `bytes`, cut or padded to the buffer's size, unless it holds them already. Gives the
    /// number of bytes sent.
    pub fn write(&mut self, queue: &wgpu::Queue, bytes: &[u8]) -> u64 {
        if self.held.starts_with(bytes) {
            return 0;
        }
        bytes.clone_into(&mut self.held);
        self.held.resize(self.buffer.size() as usize, 0);
        queue.write_buffer(&self.buffer, 0, &self.held);
        self.buffer.size()
    }

    /// The group to bind.
    pub fn group(&self) -> &wgpu::BindGroup {
        &self.group
    }

    pub(crate) fn binding(&self) -> wgpu::BindingResource<'_> {
        self.buffer.as_entire_binding()
    }

    /// Frees the buffer at once, which on the web dropping does not.
    pub fn destroy(self) {
        self.buffer.destroy();
    }
}
