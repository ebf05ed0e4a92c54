//! Helpers that the whole crate shares: a device with its queue, and the ownership of GPU memory.
//!
//! Natively, dropping a buffer or a texture frees it once the GPU is done with it. A browser frees it only
//! when its garbage collector runs, so there it must be destroyed. That cannot happen in `Drop`, since a pass
//! that uses it may have yet to be submitted. So dropping an [`Owned`] only *retires* its memory, which puts
//! it on a list. The picker or layer that made it *sweeps* that list, destroying what is on it, at a moment
//! when that is safe.
//!
//! All that differs between wgpu 30 and 31 is here, except for two casts in naga. The package for wgpu 31
//! sets `cfg(wgpu31)`.

pub(crate) mod create;
pub(crate) mod serial;
pub(crate) mod target;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod uniform;
pub(crate) mod writer;

use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use wgpu::{Buffer, BufferUsages, ErrorFilter, TextureFormat, TextureUsages};

/// A device and its queue. Clones share one list of retired memory.
#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) backend: wgpu::Backend,
    retired: Arc<Mutex<Vec<Memory>>>,
}

#[derive(Clone, Debug)]
enum Memory {
    Buffer(Buffer),
    Texture(wgpu::Texture),
}

/// A buffer or a texture's view that this crate is responsible for destroying.
#[derive(Debug)]
pub(crate) struct Owned<T> {
    value: T,
    memory: Memory,
    retired: Arc<Mutex<Vec<Memory>>>,
}

impl Gpu {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let backend = device.adapter_info().backend;
        Self { device: device.clone(), queue: queue.clone(), backend, retired: Arc::default() }
    }

    /// The same device, for memory that is swept at other times.
    pub(crate) fn apart(&self) -> Self {
        Self { retired: Arc::default(), ..self.clone() }
    }

    /// A buffer that the queue can write.
    pub(crate) fn buffer(&self, label: &str, usage: BufferUsages, size: u64) -> Owned<Buffer> {
        self.own(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }

    pub(crate) fn own(&self, value: Buffer) -> Owned<Buffer> {
        Owned { memory: Memory::Buffer(value.clone()), value, retired: self.retired.clone() }
    }

    /// A 2D texture of this size and number of levels.
    pub(crate) fn texture(
        &self,
        label: &str,
        size: wgpu::Extent3d,
        mip_level_count: u32,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Owned<wgpu::TextureView> {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size,
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            #[cfg(wgpu31)]
            texture_binding_view_dimension: None,
        });
        let value = texture.create_view(&Default::default());
        Owned { value, memory: Memory::Texture(texture), retired: self.retired.clone() }
    }

    pub(crate) fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    /// As [`caught`], on its device.
    pub(crate) fn caught<T>(&self, call: impl FnOnce() -> T) -> Result<T, String> {
        caught(&self.device, self.backend, call)
    }

    /// How many storage buffers a vertex shader may read.
    pub(crate) fn vertex_storage_buffers(&self) -> u32 {
        vertex_storage_buffers(&self.device.limits())
    }

    /// Destroys what has been retired. All work that uses it must have been submitted.
    pub(crate) fn sweep(&self) {
        let Ok(mut retired) = self.retired.lock() else { return };
        for memory in retired.drain(..) {
            match memory {
                Memory::Buffer(buffer) => buffer.destroy(),
                Memory::Texture(texture) => texture.destroy(),
            }
        }
    }

    /// Drops `owner`, and destroys all that it owned.
    pub(crate) fn destroy(self, owner: impl Sized) {
        drop(owner);
        self.sweep();
    }
}

/// Runs `call`, and gives any error that it raised in place of its result. wgpu's handler, which
/// would get it otherwise, panics by default.
///
/// Correct code meets all three kinds: memory runs out, a shader that the driver refuses is an
/// internal error, and writing or mapping a lost device's buffer is a validation error.
/// WebGPU tells of errors only later, so there they go to the host's handler as usual.
pub(crate) fn caught<T>(
    device: &wgpu::Device,
    backend: wgpu::Backend,
    call: impl FnOnce() -> T,
) -> Result<T, String> {
    if backend == wgpu::Backend::BrowserWebGpu {
        return Ok(call());
    }
    let validation = device.push_error_scope(ErrorFilter::Validation);
    let internal = device.push_error_scope(ErrorFilter::Internal);
    let memory = device.push_error_scope(ErrorFilter::OutOfMemory);
    let result = call();
    // Using what could not be made is a validation error, so the other kinds name the cause.
    let errors = [memory, internal, validation].map(pop_at_once);
    match errors.into_iter().flatten().next() {
        Some(error) => Err(error.to_string()),
        None => Ok(result),
    }
}

/// The error that a scope has caught. Except on WebGPU, wgpu knows it without waiting.
fn pop_at_once(scope: wgpu::ErrorScopeGuard) -> Option<wgpu::Error> {
    match std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(error) => error,
        Poll::Pending => None,
    }
}

fn vertex_storage_buffers(limits: &wgpu::Limits) -> u32 {
    // A browser that predates the limits of single stages reports neither, which wgpu reads as 0, and
    // allows every stage the common limit. Compatibility mode may truly allow the vertex stage none,
    // but it allows the fragment stage at least 4.
    #[cfg(wgpu31)]
    if limits.max_storage_buffers_in_fragment_stage > 0 {
        return limits.max_storage_buffers_in_vertex_stage;
    }
    limits.max_storage_buffers_per_shader_stage
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if cfg!(target_family = "wasm")
            && let Ok(mut retired) = self.retired.lock()
        {
            retired.push(self.memory.clone());
        }
    }
}
