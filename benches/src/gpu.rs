//! The device that the benchmarks run on.

use becalm_renderer::wgpu;

/// A device with wgpu's default limits. `WGPU_BACKEND` chooses the backend.
#[derive(Debug)]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest adapter.
    ///
    /// # Panics
    /// If there is none.
    pub fn open() -> Self {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&options))
            .expect("the benchmarks need a GPU, or mesa-vulkan-drivers");
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))
            .expect("the adapter has wgpu's default limits");
        Self { device, queue }
    }

    /// Waits for all submitted work, and runs its callbacks.
    ///
    /// # Panics
    /// If the wait fails.
    pub fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the device answers");
    }

    /// The adapter's name, backend and driver.
    pub fn describe(&self) -> String {
        let info = self.device.adapter_info();
        format!("{} ({:?}, {:?}, {})", info.name, info.device_type, info.backend, info.driver_info)
    }
}
