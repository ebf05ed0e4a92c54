//! Copying a window of ids back from the GPU, without waiting for it.

use std::sync::{Arc, OnceLock};

use becalm_picking::Window;

use crate::parts::device_loss::despite_device_loss;

const TEXEL_BYTES: u32 = size_of::<[u32; 4]>() as u32;

fn row_bytes(width: u32) -> u32 {
    (width * TEXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// The buffer size that a readback of this many pixels needs.
pub(super) fn readback_bytes([width, height]: [u32; 2]) -> u64 {
    u64::from(row_bytes(width)) * u64::from(height)
}

pub(super) fn readback_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("becalm pick readback"),
        size,
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Records the copy of `window`, which lies at the top left of `ids`.
pub(super) fn copy_window(
    encoder: &mut wgpu::CommandEncoder,
    ids: &wgpu::Texture,
    window: Window,
    buffer: &wgpu::Buffer,
) {
    let (width, height) = (window.width(), window.height());
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(width)), ..Default::default() };
    encoder.copy_texture_to_buffer(
        ids.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
    );
}

/// A window of ids on its way back.
#[derive(Debug)]
pub(super) struct Readback {
    buffer: wgpu::Buffer,
    row_texels: usize,
    mapped: Arc<OnceLock<bool>>,
}

impl Readback {
    /// Starts mapping `buffer`, once the copy into it has been submitted.
    pub(super) fn start(device: &wgpu::Device, buffer: wgpu::Buffer, window: Window) -> Self {
        let mapped = Arc::new(OnceLock::new());
        let result = Arc::clone(&mapped);
        despite_device_loss(device, || {
            buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
                result.get_or_init(|| outcome.is_ok());
            });
        });
        let row_texels = (row_bytes(window.width()) / TEXEL_BYTES) as usize;
        Self { buffer, row_texels, mapped }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// Hands the texels and their row stride to `decode`, and frees the buffer for another pick.
    /// `None` means that the readback failed.
    pub(super) fn finish<T>(
        self,
        device: &wgpu::Device,
        decode: impl FnOnce(&[[u32; 4]], usize) -> Option<T>,
    ) -> Option<(T, wgpu::Buffer)> {
        if self.mapped.get() != Some(&true) {
            return None;
        }
        let bytes = self.buffer.get_mapped_range(..).ok()?;
        let decoded = match bytemuck::try_cast_slice(&bytes) {
            Ok(texels) => decode(texels, self.row_texels),
            // On the web a mapping is a byte vector, which may lie at any address.
            Err(_) => {
                let texels: Vec<_> = bytes
                    .chunks_exact(TEXEL_BYTES as usize)
                    .map(bytemuck::pod_read_unaligned)
                    .collect();
                decode(&texels, self.row_texels)
            }
        };
        drop(bytes);
        despite_device_loss(device, || self.buffer.unmap());
        Some((decoded?, self.buffer))
    }
}
