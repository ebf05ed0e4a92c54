//! Copying ids back from the GPU, without waiting for them.
//!
//! When wgpu rejects a submission, its readback buffer still maps, and holds what it held before. So
//! each submission also copies a *seal* to the end of the buffer: one of two words, whichever the
//! buffer does not hold. Texels without the right seal are stale.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use web_time::Instant;
use wgpu::{BufferUsages, CommandEncoder};

use super::error::{Result, allocate, check_bytes};
use super::{inputs::PassInputs, target::IdTarget};
use crate::gpu::{Gpu, Owned};

const TEXEL_BYTES: u64 = size_of::<[u32; 4]>() as u64;
/// The two seals. A new buffer is zeroed, so it holds neither.
const SEALS: [u32; 2] = [1, 2];
const SEAL_BYTES: u64 = size_of::<u32>() as u64;
const LOST: &str = "the readback failed; the device may have been lost";
const REJECTED: &str = "wgpu rejected the id pass; the device's error handler has the reason";

trait Wake: Fn() + wgpu::WasmNotSendSync {}
impl<T: Fn() + wgpu::WasmNotSendSync> Wake for T {}

/// The host's `on_ready` callback. Transfers share it, so it also applies to those sent before it was set.
#[derive(Default)]
struct Bell(Mutex<Option<Arc<dyn Wake>>>);

impl Bell {
    fn ring(&self) {
        // Release the lock before calling the host's code.
        let wake = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(wake) = wake {
            wake();
        }
    }
}

/// The stride of an image's rows in a readback buffer.
fn row_bytes(width: u32) -> u64 {
    (u64::from(width) * TEXEL_BYTES).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into())
}

/// The buffer size for an image, whose last row needs no padding, and a last texel for the seal.
pub(super) fn readback_bytes([width, height]: [u32; 2]) -> u64 {
    row_bytes(width) * u64::from(height - 1) + (u64::from(width) + 1) * TEXEL_BYTES
}

/// A readback buffer, and the index in `SEALS` of the seal that it does not hold.
struct SealedBuffer {
    buffer: Owned<wgpu::Buffer>,
    next_seal: usize,
}

/// A buffer for one image.
pub(super) struct Readback {
    sealed: SealedBuffer,
    size: [u32; 2],
    /// Whether the buffer is kept for another pick.
    is_usual: bool,
}

/// A pick's images on their way back.
pub(super) struct Transfer {
    started: Instant,
    readbacks: Vec<Readback>,
    mapping: Arc<Mapping>,
}

#[derive(Default)]
struct Mapping {
    buffers_ended: AtomicUsize,
    has_failed: AtomicBool,
    /// When the last buffer finished mapping.
    ended: OnceLock<Instant>,
}

impl Transfer {
    /// Starts the pick's timer, so call it before the pick's passes are recorded.
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), readbacks: Vec::new(), mapping: Arc::default() }
    }

    /// Records the copy of one more image, which starts at this corner of `target`.
    pub(super) fn copy(
        &mut self,
        encoder: &mut CommandEncoder,
        target: &IdTarget,
        [x, y]: [u32; 2],
        readback: Readback,
    ) {
        let [width, height] = readback.size;
        let mut from = target.ids.texture().as_image_copy();
        from.origin = wgpu::Origin3d { x, y, z: 0 };
        let bytes_per_row = Some(row_bytes(width) as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        let to = wgpu::TexelCopyBufferInfo { buffer: &readback.sealed.buffer, layout };
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        encoder.copy_texture_to_buffer(from, to, extent);
        self.readbacks.push(readback);
    }

    pub(super) fn is_finished(&self) -> bool {
        self.took().is_some()
    }

    pub(super) fn took(&self) -> Option<Duration> {
        Some(self.mapping.ended.get()?.saturating_duration_since(self.started))
    }
}

/// Makes, sends and reads a picker's transfers.
pub(super) struct Readbacks {
    gpu: Gpu,
    max_bytes: u64,
    bell: Arc<Bell>,
    seals: Option<Owned<wgpu::Buffer>>,
    /// Buffers to reuse, all of one size.
    spares: Vec<SealedBuffer>,
}

impl Readbacks {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let max_bytes = gpu.device.limits().max_buffer_size;
        Self { gpu: gpu.clone(), max_bytes, bell: Arc::default(), seals: None, spares: Vec::new() }
    }

    pub(super) fn on_ready(&self, wake: impl Fn() + wgpu::WasmNotSendSync + 'static) {
        *self.bell.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(wake));
    }

    pub(super) fn check(&self, size: [u32; 2]) -> Result<()> {
        check_bytes(readback_bytes(size), self.max_bytes)
    }

    /// A buffer for an image of this size. If `usual` is given, the buffer has room for that size, and is
    /// reused by later picks.
    pub(super) fn take(&mut self, size: [u32; 2], usual: Option<[u32; 2]>) -> Result<Readback> {
        let bytes = readback_bytes(usual.unwrap_or(size));
        check_bytes(bytes, self.max_bytes)?;
        let spare = self.spares.pop_if(|spare| usual.is_some() && spare.buffer.size() == bytes);
        let make = || self.gpu.buffer("becalm pick readback", BufferUsages::MAP_READ, bytes);
        let sealed = match spare {
            Some(spare) => spare,
            None => SealedBuffer { buffer: allocate(&self.gpu, make)?, next_seal: 0 },
        };
        Ok(Readback { sealed, size, is_usual: usual.is_some() })
    }

    /// Adds the seals, submits the pick, and starts mapping.
    pub(super) fn send(
        &mut self,
        transfer: &Transfer,
        inputs: &mut PassInputs,
        mut encoder: CommandEncoder,
    ) -> Result<(), String> {
        let seals = match &mut self.seals {
            Some(seals) => seals,
            none => none.insert(self.gpu.caught(|| new_seals(&self.gpu))?),
        };
        let buffers = transfer.readbacks.iter().map(|readback| &readback.sealed);
        for SealedBuffer { buffer, next_seal } in buffers.clone() {
            let from = *next_seal as u64 * SEAL_BYTES;
            let to = buffer.size() - SEAL_BYTES;
            encoder.copy_buffer_to_buffer(seals, from, buffer, to, SEAL_BYTES);
        }
        inputs.submit(encoder)?;

        let count = buffers.len();
        for SealedBuffer { buffer, .. } in buffers {
            let mapping = Arc::clone(&transfer.mapping);
            let bell = Arc::clone(&self.bell);
            let finish = move |outcome: Result<(), wgpu::BufferAsyncError>| {
                mapping.has_failed.fetch_or(outcome.is_err(), SeqCst);
                if mapping.buffers_ended.fetch_add(1, SeqCst) + 1 == count {
                    mapping.ended.get_or_init(Instant::now);
                    bell.ring();
                }
            };
            self.gpu.caught(|| buffer.map_async(wgpu::MapMode::Read, .., finish))?;
        }
        Ok(())
    }

    /// The images of a finished transfer, in the order of their copies.
    pub(super) fn read(&mut self, transfer: Transfer) -> Result<Vec<Vec<[u32; 4]>>, String> {
        if transfer.mapping.has_failed.load(SeqCst) {
            return Err(LOST.into());
        }
        transfer.readbacks.into_iter().map(|readback| self.read_one(readback)).collect()
    }

    fn read_one(&mut self, readback: Readback) -> Result<Vec<[u32; 4]>, String> {
        let SealedBuffer { buffer, next_seal } = readback.sealed;
        let bytes = buffer.get_mapped_range(..).map_err(|_| LOST)?;
        let is_sealed = bytes.ends_with(bytemuck::bytes_of(&SEALS[next_seal]));
        let [width, height] = readback.size;
        let mut texels = vec![[0; 4]; width as usize * height as usize];
        let rows = bytes.chunks(row_bytes(width) as usize);
        for (to, from) in texels.chunks_mut(width as usize).zip(rows) {
            // On the web a mapping is a byte vector, which may lie at any address, so it cannot be cast.
            let to: &mut [u8] = bytemuck::cast_slice_mut(to);
            to.copy_from_slice(&from[..to.len()]);
        }
        drop(bytes);
        self.gpu.caught(|| buffer.unmap())?;
        if !is_sealed {
            return Err(REJECTED.into());
        }
        // Chromium's WebGL2 warns whenever a buffer that has been read back is written again, and
        // after many warnings it reports no more errors.
        let is_webgl2 = cfg!(target_family = "wasm") && self.gpu.backend == wgpu::Backend::Gl;
        if readback.is_usual && !is_webgl2 {
            self.spares.retain(|spare| spare.buffer.size() == buffer.size());
            self.spares.push(SealedBuffer { buffer, next_seal: 1 - next_seal });
        }
        Ok(texels)
    }
}

/// The buffer from which a seal is copied.
fn new_seals(gpu: &Gpu) -> Owned<wgpu::Buffer> {
    let bytes = bytemuck::bytes_of(&SEALS);
    let seals = gpu.buffer("becalm pick seals", BufferUsages::COPY_SRC, bytes.len() as u64);
    gpu.queue.write_buffer(&seals, 0, bytes);
    seals
}
