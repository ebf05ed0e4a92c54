//! Queue writes whose staging memory stays bounded.
//!
//! wgpu gives each queue write a staging buffer of its own, and frees it only after a submission. A host
//! that is loading, or whose window is hidden, may make none for thousands of writes. So a [`Writer`]
//! counts what its writes hold, and submits by itself. That changes no result, since queue writes run
//! ahead of the next submission anyway.

use wgpu::{Backend, COPY_BYTES_PER_ROW_ALIGNMENT, Queue};

use super::Gpu;

/// A submission is due once this much staging memory may be waiting.
const MAX_UNSUBMITTED: usize = 16 << 20;
/// A staging buffer is taken to fill whole pages.
const STAGING_STEP: usize = 4 << 10;
/// Direct3D 12 places every buffer at a multiple of this, however small it is.
const DX12_STAGING_STEP: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct Writer {
    queue: Queue,
    backend: Backend,
    /// The staging memory of the writes since the last submission that it knows of. It cannot see the host's
    /// submissions, so this may be too high.
    unsubmitted: usize,
}

impl Writer {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { queue: gpu.queue.clone(), backend: gpu.backend, unsubmitted: 0 }
    }

    pub(crate) fn write_buffer(&mut self, to: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        self.queue.write_buffer(to, offset, bytes);
        self.unsubmitted += staging_size(self.backend, bytes.len());
    }

    /// Fills one mipmap level of a 2D texture from tightly packed rows.
    pub(crate) fn write_level(&mut self, to: &wgpu::Texture, mip_level: u32, texels: &[u8]) {
        let size = to.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let rows = size.height as usize;
        let row_bytes = texels.len() / rows;
        let level = wgpu::TexelCopyTextureInfo { mip_level, ..to.as_image_copy() };
        let bytes_per_row = Some(row_bytes as u32);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        self.queue.write_texture(level, texels, layout, size);
        // Staging may pad each row, which makes a narrow texture many times larger.
        let padded_row_bytes = row_bytes.next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        self.unsubmitted += staging_size(self.backend, padded_row_bytes * rows);
    }

    /// Whether the writes that wait hold too much memory.
    pub(crate) fn is_due(&self) -> bool {
        self.unsubmitted >= MAX_UNSUBMITTED
    }

    pub(crate) fn submit_if_due(&mut self) {
        if self.is_due() {
            self.queue.submit([]);
            self.submitted();
        }
    }

    /// Records that a submission was made, which includes all the writes that were waiting.
    pub(crate) fn submitted(&mut self) {
        self.unsubmitted = 0;
    }
}

/// The memory that a write of `len` bytes holds.
fn staging_size(backend: Backend, len: usize) -> usize {
    let step = if backend == Backend::Dx12 { DX12_STAGING_STEP } else { STAGING_STEP };
    len.next_multiple_of(step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_on_direct3d_12_counts_as_the_buffer_that_it_takes_there() {
        // By `D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT`.
        for (len, taken) in [(4, 65_536), (65_536, 65_536), (65_540, 131_072)] {
            assert_eq!(staging_size(Backend::Dx12, len), taken, "a write of {len} bytes");
        }
    }
}
