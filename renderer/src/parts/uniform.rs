//! A uniform buffer that is written only when its bytes change.

use wgpu::BufferUsages;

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

/// A uniform buffer, its bind group, and the bytes that it holds.
#[derive(Debug)]
pub(crate) struct Uniform {
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
    held: Vec<u8>,
}

impl Uniform {
    pub(crate) fn new(device: &wgpu::Device, label: &str, size: usize) -> Self {
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: Self::buffer_size(size),
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout: &uniform_layout(device),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        Self { buffer, group, held: Vec::new() }
    }

    /// WebGL2 binds whole multiples of 16 bytes.
    pub(crate) fn buffer_size(bytes: usize) -> u64 {
        bytes.max(1).next_multiple_of(16) as u64
    }

    pub(crate) fn fits(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 <= self.buffer.size()
    }

    /// Uploads `bytes`, which must fit, unless the buffer holds them already.
    pub(crate) fn write(&mut self, queue: &wgpu::Queue, bytes: &[u8]) {
        if !self.held.starts_with(bytes) {
            self.held.clear();
            self.held.extend_from_slice(bytes);
            self.held.resize(self.buffer.size() as usize, 0);
            queue.write_buffer(&self.buffer, 0, &self.held);
        }
    }

    pub(crate) fn group(&self) -> &wgpu::BindGroup {
        &self.group
    }
}
