//! The mesh layer. Edits go to the `population`; `prepare` carries them into the `frame` and the
//! `buffers`, and the picture and the picks read only those two.

mod bounds;
mod buffers;
mod counters;
mod draw;
mod error;
mod frame;
mod layer;
mod list;
mod models;
mod pipelines;
mod population;
mod slot_set;
mod textures;
mod tree;

pub use counters::MeshCounters;
pub use error::MeshError;
pub use layer::MeshLayer;
pub use models::ModelId;

/// Lengthens a table with an element for each slot, with no spare capacity.
fn grow<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    if len > table.len() {
        table.reserve_exact(len - table.len());
        table.resize(len, value);
    }
}

/// A buffer that the queue can write.
fn create_buffer(
    device: &wgpu::Device,
    label: &str,
    usage: wgpu::BufferUsages,
    size: u64,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage: usage | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
