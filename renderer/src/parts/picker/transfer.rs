//! Copying ids back from the GPU, without waiting for them.
//!
//! When wgpu rejects a submission, its readback buffer still maps, and holds what it held before. So
//! each submission also copies a *seal* to the end of the buffer: one of two words, whichever the
//! buffer does not hold. Texels without the right seal are stale.

use std::fmt;
use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::inputs::PassInputs;
use super::settings::{PickerError, check_bytes};
use crate::parts::{create::writable_buffer, device_loss::caught};

const TEXEL_BYTES: u32 = size_of::<[u32; 4]>() as u32;
/// A new buffer holds neither.
const SEALS: [u32; 2] = [1, 2];
/// The most picks at a position that can be in flight.
const MOST_SPARES: usize = 9;

/// What a host is woken by.
pub(super) trait Wake: Fn() + wgpu::WasmNotSendSync {}
impl<T: Fn() + wgpu::WasmNotSendSync> Wake for T {}

impl fmt::Debug for dyn Wake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Wake")
    }
}

/// Hurries the transfers that are on their way. Firefox's WebGPU looks for finished mappings at each
/// submission, and otherwise only every 100 ms.
pub(super) fn hurry(inputs: &PassInputs) {
    if inputs.backend == wgpu::Backend::BrowserWebGpu {
        inputs.queue.submit([]);
    }
}

fn row_bytes(width: u32) -> u32 {
    (width * TEXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// The buffer size for this many pixels. Only the last row needs no padding, and the seal follows it.
pub(super) fn transfer_bytes([width, height]: [u32; 2]) -> u64 {
    u64::from(row_bytes(width)) * u64::from(height - 1) + u64::from((width + 1) * TEXEL_BYTES)
}

/// The readback buffers that are not in use.
#[derive(Debug, Default)]
pub(super) struct Transfers {
    seals: Option<wgpu::Buffer>,
    /// Each with the place in `SEALS` of its next seal.
    spares: Vec<(wgpu::Buffer, usize)>,
    pub(super) wake: Option<Arc<dyn Wake>>,
}

/// Rows of texels on their way back.
#[derive(Debug)]
pub(super) struct Transfer {
    buffer: wgpu::Buffer,
    seal: usize,
    width: u32,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Transfers {
    /// Takes a buffer for this many pixels.
    pub(super) fn open(
        &mut self,
        inputs: &PassInputs,
        size: [u32; 2],
    ) -> Result<Transfer, PickerError> {
        let (device, bytes) = (&inputs.device, transfer_bytes(size));
        check_bytes(bytes, inputs.limits.max_buffer_size)?;
        let (buffer, seal) = match self.spares.iter().rposition(|(spare, _)| spare.size() == bytes)
        {
            Some(at) => self.spares.remove(at),
            None => {
                (writable_buffer(device, "becalm pick readback", BufferUsages::MAP_READ, bytes), 0)
            }
        };
        Ok(Transfer { buffer, seal, width: size[0], mapped: Arc::default() })
    }

    /// Records the copy of a transfer's seal.
    pub(super) fn seal(
        &mut self,
        inputs: &PassInputs,
        encoder: &mut wgpu::CommandEncoder,
        transfer: &Transfer,
    ) {
        let (device, Transfer { buffer, seal, .. }) = (&inputs.device, transfer);
        let seals = self.seals.get_or_insert_with(|| {
            let seals = writable_buffer(device, "becalm pick seals", BufferUsages::COPY_SRC, 8);
            // If this fails, so does the pick, for want of its seal.
            _ = caught(device, || inputs.queue.write_buffer(&seals, 0, bytemuck::bytes_of(&SEALS)));
            seals
        });
        encoder.copy_buffer_to_buffer(seals, 4 * *seal as u64, buffer, buffer.size() - 4, 4);
    }

    /// Starts mapping, once the copies have been submitted.
    pub(super) fn start(&self, device: &wgpu::Device, transfer: &Transfer) -> Result<(), String> {
        let (mapped, wake) = (Arc::clone(&transfer.mapped), self.wake.clone());
        caught(device, || {
            transfer.buffer.map_async(wgpu::MapMode::Read, .., move |outcome| {
                mapped.get_or_init(|| outcome);
                wake.inspect(|wake| wake());
            });
        })
    }

    /// The texels of a finished transfer, [`Transfer::stride`] to a row. Its buffer is kept for
    /// another pick if `keep` says so.
    pub(super) fn finish(
        &mut self,
        inputs: &PassInputs,
        transfer: Transfer,
        keep: bool,
    ) -> Result<Vec<[u32; 4]>, String> {
        let texels = transfer.read(&inputs.device);
        // Chromium's WebGL2 warns whenever a buffer that has been read back is written again, and
        // after many warnings it reports no more errors.
        let is_webgl2 = cfg!(target_family = "wasm") && inputs.backend == wgpu::Backend::Gl;
        if keep && texels.is_ok() && !is_webgl2 {
            self.spares.push((transfer.buffer, 1 - transfer.seal));
            if self.spares.len() > MOST_SPARES {
                self.spares.remove(0).0.destroy();
            }
        } else {
            transfer.destroy();
        }
        texels
    }

    pub(super) fn destroy(self) {
        self.spares
            .iter()
            .map(|(spare, _)| spare)
            .chain(&self.seals)
            .for_each(wgpu::Buffer::destroy);
    }
}

impl Transfer {
    /// Texels from one row to the next.
    pub(super) fn stride(&self) -> usize {
        (row_bytes(self.width) / TEXEL_BYTES) as usize
    }

    /// Records the copy of the top `height` rows of `ids` to this one's rows from `first_row` on.
    pub(super) fn copy(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        ids: &wgpu::Texture,
        first_row: u32,
        height: u32,
    ) {
        let row = row_bytes(self.width);
        let offset = u64::from(first_row) * u64::from(row);
        let layout =
            wgpu::TexelCopyBufferLayout { offset, bytes_per_row: Some(row), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            ids.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout },
            wgpu::Extent3d { width: self.width, height, depth_or_array_layers: 1 },
        );
    }

    pub(super) fn is_finished(&self) -> bool {
        self.mapped.get().is_some()
    }

    fn read(&self, device: &wgpu::Device) -> Result<Vec<[u32; 4]>, String> {
        let mapped = self
            .mapped
            .get()
            .is_some_and(Result::is_ok)
            .then(|| self.buffer.get_mapped_range(..).ok());
        let bytes = mapped.flatten().ok_or("the readback failed; the device may have been lost")?;
        // On the web a mapping is a byte vector, which may lie at any address, so it cannot be cast.
        let mut texels = vec![[0; 4]; bytes.len() / TEXEL_BYTES as usize];
        bytemuck::cast_slice_mut(&mut texels).copy_from_slice(&bytes);
        drop(bytes);
        caught(device, || self.buffer.unmap())?;
        if texels.pop().is_none_or(|last| last[3] != SEALS[self.seal]) {
            return Err(
                "wgpu rejected the id pass; the device's error handler has the reason".into()
            );
        }
        Ok(texels)
    }

    pub(super) fn destroy(self) {
        self.buffer.destroy();
    }
}
