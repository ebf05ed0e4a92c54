//! Calls that must not panic on a lost device.

/// A lost device's buffers are invalid, and wgpu takes writing or mapping one for a validation
/// error, which panics by default. A failed pick is how the host learns of it instead.
pub(crate) fn despite_device_loss(device: &wgpu::Device, call: impl FnOnce()) {
    let _scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    call();
}
