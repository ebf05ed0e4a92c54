//! Calls whose errors must be reported, not sent to wgpu's handler, which panics by default.

use std::task::{Context, Poll, Waker};

/// Runs `call`, and gives the validation error that it raised in place of its result.
///
/// A lost device's buffers are invalid, and wgpu takes writing or mapping one for such an error.
/// WebGPU raises none on a lost device, and tells of others only later, so there they go to the
/// host's handler as usual.
///
/// # Errors
/// That error, in wgpu's words.
pub fn caught<T>(device: &wgpu::Device, call: impl FnOnce() -> T) -> Result<T, String> {
    if cfg!(target_family = "wasm") && device.adapter_info().backend == wgpu::Backend::BrowserWebGpu
    {
        return Ok(call());
    }
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let result = call();
    match std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Some(error)) => Err(error.to_string()),
        _ => Ok(result),
    }
}
