//! Copying ids back from the GPU, without waiting for them.
//!
//! When wgpu rejects a submission, its readback buffer still maps, and holds what it held before. So
//! each submission also copies a *seal* to the end of the buffer: one of two words, whichever the
//! buffer does not hold. Texels without the right seal are stale.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::cast_slice;
use wgpu::{BufferUsages, CommandEncoder};

use super::settings::{Result, check_bytes};
use super::{inputs::PassInputs, target::IdTarget};
use crate::gpu::Owned;

const TEXEL_BYTES: u32 = size_of::<[u32; 4]>() as u32;
/// A new buffer holds neither.
const SEALS: [u32; 2] = [1, 2];
const REJECTED: &str = "wgpu rejected the id pass; the device's error handler has the reason";

/// What a host is woken by.
pub(super) trait Wake: Fn() + wgpu::WasmNotSendSync {}
impl<T: Fn() + wgpu::WasmNotSendSync> Wake for T {}

fn row_bytes(width: u32) -> u32 {
    (width * TEXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// The buffer size for this many pixels. Only the last row needs no padding, and the seal follows it.
pub(super) fn transfer_bytes([width, height]: [u32; 2]) -> u64 {
    u64::from(row_bytes(width)) * u64::from(height - 1) + u64::from((width + 1) * TEXEL_BYTES)
}

/// Rows of texels on their way back.
pub(super) struct Transfer {
    buffer: Owned<wgpu::Buffer>,
    seal: usize,
    width: u32,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
    /// Whether its buffer is kept for another pick.
    pub(super) is_reused: bool,
}

impl Transfer {
    /// Takes a buffer for this many pixels.
    pub(super) fn open(inputs: &mut PassInputs, size: [u32; 2]) -> Result<Self> {
        let bytes = transfer_bytes(size);
        check_bytes(bytes, inputs.limits.max_buffer_size)?;
        let spare = inputs.reused.readbacks.pop_if(|(spare, _)| spare.size() == bytes);
        let new = || (inputs.gpu.buffer("becalm pick readback", BufferUsages::MAP_READ, bytes), 0);
        let (buffer, seal) = spare.unwrap_or_else(new);
        Ok(Self { buffer, seal, width: size[0], mapped: Arc::default(), is_reused: false })
    }

    /// Adds the seal, submits the pick, and starts mapping.
    pub(super) fn send(
        &self,
        (inputs, mut encoder): (&mut PassInputs, CommandEncoder),
        wake: Option<Arc<dyn Wake>>,
    ) -> Result<(), String> {
        let (gpu, buffer, mapped) = (&inputs.gpu, &self.buffer, Arc::clone(&self.mapped));
        let seals = inputs.reused.seals.get_or_insert_with(|| {
            let seals = gpu.buffer("becalm pick seals", BufferUsages::COPY_SRC, 8);
            // If this fails, so does the pick, for want of its seal.
            _ = gpu.caught(|| gpu.queue.write_buffer(&seals, 0, cast_slice(&SEALS)));
            seals
        });
        encoder.copy_buffer_to_buffer(seals, 4 * self.seal as u64, buffer, buffer.size() - 4, 4);
        inputs.submit(encoder)?;
        let finish = move |outcome| {
            mapped.get_or_init(|| outcome);
            wake.inspect(|wake| wake());
        };
        inputs.gpu.caught(|| buffer.map_async(wgpu::MapMode::Read, .., finish))
    }

    /// Texels from one row to the next.
    pub(super) fn stride(&self) -> usize {
        (row_bytes(self.width) / TEXEL_BYTES) as usize
    }

    /// Records the copy of the top of `target` to these rows.
    pub(super) fn copy(&self, encoder: &mut CommandEncoder, target: &IdTarget, rows: Range<u32>) {
        let bytes_per_row = Some(row_bytes(self.width));
        let offset = u64::from(rows.start) * u64::from(row_bytes(self.width));
        let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None };
        encoder.copy_texture_to_buffer(
            target.ids.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout },
            wgpu::Extent3d { width: self.width, height: rows.len() as u32, ..Default::default() },
        );
    }

    pub(super) fn is_finished(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// The texels of a finished transfer, [`stride`](Self::stride) to a row.
    pub(super) fn read(self, inputs: &mut PassInputs) -> Result<Vec<[u32; 4]>, String> {
        let is_mapped = self.mapped.get().is_some_and(Result::is_ok);
        let Some(Ok(bytes)) = is_mapped.then(|| self.buffer.get_mapped_range(..)) else {
            return Err("the readback failed; the device may have been lost".into());
        };
        // On the web a mapping is a byte vector, which may lie at any address, so it cannot be cast.
        let mut texels = vec![[0; 4]; bytes.len() / TEXEL_BYTES as usize];
        bytemuck::cast_slice_mut(&mut texels).copy_from_slice(&bytes);
        drop(bytes);
        inputs.gpu.caught(|| self.buffer.unmap())?;
        if texels.pop().is_none_or(|last| last[3] != SEALS[self.seal]) {
            return Err(REJECTED.into());
        }
        // Chromium's WebGL2 warns whenever a buffer that has been read back is written again, and
        // after many warnings it reports no more errors.
        let is_webgl2 = cfg!(target_family = "wasm") && inputs.gpu.backend == wgpu::Backend::Gl;
        if self.is_reused && !is_webgl2 {
            inputs.reused.readbacks.retain(|(spare, _)| spare.size() == self.buffer.size());
            inputs.reused.readbacks.push((self.buffer, 1 - self.seal));
        }
        Ok(texels)
    }
}
