//! Opening a device and waiting for it, outside a browser.
//!
//! `WGPU_BACKEND` chooses the backend, and `BECALM_TEST_LIMITS=webgl2` the limits.

use becalm_renderer::wgpu;
pub(crate) use pollster::block_on;

pub(crate) fn limits() -> wgpu::Limits {
    match std::env::var("BECALM_TEST_LIMITS").as_deref() {
        Ok("webgl2") => wgpu::Limits::downlevel_webgl2_defaults(),
        Ok(other) => panic!("BECALM_TEST_LIMITS is `{other}`; it can only be `webgl2`"),
        Err(_) => wgpu::Limits::default(),
    }
}

pub(crate) fn open(
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> (wgpu::Instance, wgpu::Device, wgpu::Queue) {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = block_on(instance.request_adapter(&Default::default())).expect(
        "these tests need a GPU or a software adapter: run `./dev test`, or install \
         mesa-vulkan-drivers and set XDG_RUNTIME_DIR",
    );
    let (device, queue) = block_on(adapter.request_device(descriptor)).unwrap();
    (instance, device, queue)
}

pub(crate) fn wait(device: &wgpu::Device, _: &wgpu::Queue) {
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
}

#[cfg(not(wgpu31))]
pub(crate) fn undestroyed() -> usize {
    unreachable!("every native backend reports its resources")
}
