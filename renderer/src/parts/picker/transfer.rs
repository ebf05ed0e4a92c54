//! Copying ids back from the GPU, without waiting for them.
//!
//! When wgpu rejects a submission, its readback buffer still maps, and holds what it held before. So
//! each submission also copies a *seal* to the end of the buffer: one of two words, whichever the
//! buffer does not hold. Texels without the right seal are stale.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wgpu::{BufferUsages, CommandEncoder};

use super::settings::{Result, allocate, check_bytes};
use super::{inputs::PassInputs, target::IdTarget};
use crate::gpu::{Gpu, Owned};

const TEXEL_BYTES: u64 = size_of::<[u32; 4]>() as u64;
/// Direct3D 12 sends a texture's copy to any other offset through a temporary buffer, which wgpu 30
/// does not free.
const IMAGE_ALIGNMENT: u64 = 512;
/// A new buffer holds neither.
const SEALS: [u32; 2] = [1, 2];
const SEAL_BYTES: u64 = size_of::<u32>() as u64;
const REJECTED: &str = "wgpu rejected the id pass; the device's error handler has the reason";

trait Wake: Fn() + wgpu::WasmNotSendSync {}
impl<T: Fn() + wgpu::WasmNotSendSync> Wake for T {}

/// How the host wants to be woken when a transfer comes back, also one that was sent before it said so.
#[derive(Default)]
pub(super) struct Bell(Mutex<Option<Arc<dyn Wake>>>);

impl Bell {
    pub(super) fn set(&self, wake: impl Fn() + wgpu::WasmNotSendSync + 'static) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(wake));
    }

    fn ring(&self) {
        // The lock is let go before the host's code runs.
        let wake = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(wake) = wake {
            wake();
        }
    }
}

/// Where one image lies in a readback buffer.
#[derive(Clone, Copy, Debug)]
struct Placed {
    offset: u64,
    width: u32,
    height: u32,
}

impl Placed {
    fn after(previous: Option<Self>, [width, height]: [u32; 2]) -> Self {
        let offset = previous.map_or(0, Self::end).next_multiple_of(IMAGE_ALIGNMENT);
        Self { offset, width, height }
    }

    fn used_row_bytes(self) -> u64 {
        u64::from(self.width) * TEXEL_BYTES
    }

    fn row_bytes(self) -> u64 {
        self.used_row_bytes().next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into())
    }

    /// The last row needs no padding.
    fn end(self) -> u64 {
        self.offset + self.row_bytes() * u64::from(self.height - 1) + self.used_row_bytes()
    }

    fn read(self, buffer: &[u8]) -> Image {
        let mut texels = vec![[0; 4]; self.width as usize * self.height as usize];
        let rows = buffer[self.offset as usize..].chunks(self.row_bytes() as usize);
        for (to, from) in texels.chunks_mut(self.width as usize).zip(rows) {
            // On the web a mapping is a byte vector, which may lie at any address, so it cannot be cast.
            bytemuck::cast_slice_mut(to).copy_from_slice(&from[..self.used_row_bytes() as usize]);
        }
        Image { width: self.width as usize, texels }
    }
}

/// The buffer size for images of these sizes, and a last texel for the seal.
pub(super) fn transfer_bytes(sizes: &[[u32; 2]]) -> u64 {
    let last = sizes.iter().fold(None, |previous, &size| Some(Placed::after(previous, size)));
    last.map_or(0, Placed::end) + TEXEL_BYTES
}

/// Texels that have come back, row after row.
pub(super) struct Image {
    pub(super) width: usize,
    pub(super) texels: Vec<[u32; 4]>,
}

/// A readback buffer, and the place in `SEALS` of the one that it does not hold.
#[derive(Debug)]
pub(super) struct SealedBuffer {
    buffer: Owned<wgpu::Buffer>,
    next_seal: usize,
}

/// Images on their way back.
pub(super) struct Transfer {
    readback: SealedBuffer,
    images: Vec<Placed>,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
    /// Whether its buffer is kept for another pick.
    pub(super) is_reused: bool,
}

impl Transfer {
    /// Takes a buffer with room for images of these sizes, or for fewer and smaller ones.
    pub(super) fn open(inputs: &mut PassInputs, sizes: &[[u32; 2]]) -> Result<Self> {
        let bytes = transfer_bytes(sizes);
        check_bytes(bytes, inputs.limits.max_buffer_size)?;
        let spare = inputs.reused.readbacks.pop_if(|spare| spare.buffer.size() == bytes);
        let readback = match spare {
            Some(spare) => spare,
            None => {
                let make =
                    || inputs.gpu.buffer("becalm pick readback", BufferUsages::MAP_READ, bytes);
                SealedBuffer { buffer: allocate(&inputs.gpu, make)?, next_seal: 0 }
            }
        };
        Ok(Self { readback, images: Vec::new(), mapped: Arc::default(), is_reused: false })
    }

    /// Records the copy of one more image: the part of `target` that has this corner and size.
    pub(super) fn copy(
        &mut self,
        encoder: &mut CommandEncoder,
        target: &IdTarget,
        [x, y]: [u32; 2],
        size: [u32; 2],
    ) {
        let image = Placed::after(self.images.last().copied(), size);
        let buffer = &self.readback.buffer;
        debug_assert!(image.end() < buffer.size(), "it was opened with room for its images");
        self.images.push(image);
        let mut from = target.ids.texture().as_image_copy();
        from.origin = wgpu::Origin3d { x, y, z: 0 };
        let layout = wgpu::TexelCopyBufferLayout {
            offset: image.offset,
            bytes_per_row: Some(image.row_bytes() as u32),
            rows_per_image: None,
        };
        let extent =
            wgpu::Extent3d { width: image.width, height: image.height, depth_or_array_layers: 1 };
        encoder.copy_texture_to_buffer(from, wgpu::TexelCopyBufferInfo { buffer, layout }, extent);
    }

    /// Adds the seal, submits the pick, and starts mapping.
    pub(super) fn send(
        &self,
        inputs: &mut PassInputs,
        mut encoder: CommandEncoder,
        bell: &Arc<Bell>,
    ) -> Result<(), String> {
        let SealedBuffer { buffer, next_seal } = &self.readback;
        let seals = match &mut inputs.reused.seals {
            Some(seals) => seals,
            none => none.insert(inputs.gpu.caught(|| new_seals(&inputs.gpu))?),
        };
        let from = *next_seal as u64 * SEAL_BYTES;
        encoder.copy_buffer_to_buffer(seals, from, buffer, buffer.size() - SEAL_BYTES, SEAL_BYTES);
        inputs.submit(encoder)?;

        let mapped = Arc::clone(&self.mapped);
        let bell = Arc::clone(bell);
        let finish = move |outcome| {
            mapped.get_or_init(|| outcome);
            bell.ring();
        };
        inputs.gpu.caught(|| buffer.map_async(wgpu::MapMode::Read, .., finish))
    }

    pub(super) fn is_finished(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// The images of a finished transfer, in the order of their copies.
    pub(super) fn read(self, inputs: &mut PassInputs) -> Result<Vec<Image>, String> {
        let SealedBuffer { buffer, next_seal } = self.readback;
        let is_mapped = self.mapped.get().is_some_and(Result::is_ok);
        let Some(Ok(bytes)) = is_mapped.then(|| buffer.get_mapped_range(..)) else {
            return Err("the readback failed; the device may have been lost".into());
        };
        let is_sealed = bytes.ends_with(bytemuck::bytes_of(&SEALS[next_seal]));
        let images = self.images.iter().map(|image| image.read(&bytes)).collect();
        drop(bytes);
        inputs.gpu.caught(|| buffer.unmap())?;
        if !is_sealed {
            return Err(REJECTED.into());
        }
        // Chromium's WebGL2 warns whenever a buffer that has been read back is written again, and
        // after many warnings it reports no more errors.
        let is_webgl2 = cfg!(target_family = "wasm") && inputs.gpu.backend == wgpu::Backend::Gl;
        if self.is_reused && !is_webgl2 {
            inputs.reused.readbacks.retain(|spare| spare.buffer.size() == buffer.size());
            inputs.reused.readbacks.push(SealedBuffer { buffer, next_seal: 1 - next_seal });
        }
        Ok(images)
    }
}

/// The buffer from which a seal is copied.
fn new_seals(gpu: &Gpu) -> Owned<wgpu::Buffer> {
    let bytes = bytemuck::bytes_of(&SEALS);
    let seals = gpu.buffer("becalm pick seals", BufferUsages::COPY_SRC, bytes.len() as u64);
    gpu.queue.write_buffer(&seals, 0, bytes);
    seals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_image_starts_where_direct3d_12_copies_directly() {
        for width in 1..70 {
            for height in 1..6 {
                let first = Placed::after(None, [width, height]);
                let second = Placed::after(Some(first), [width, height]);
                assert_eq!([first.offset % 512, second.offset % 512], [0, 0]);
                assert!(first.end() <= second.offset);
                assert!(second.end() < transfer_bytes(&[[width, height]; 2]));
            }
        }
    }
}
