//! How uploads differ from one backend and kind of adapter to another.

use becalm_instancing::Costs;
use wgpu::{Backend, DeviceType};

#[derive(Clone, Copy, Debug)]
pub(super) struct Platform {
    pub(super) backend: Backend,
    pub(super) device_type: DeviceType,
}

impl Platform {
    fn is_software(self) -> bool {
        self.device_type == DeviceType::Cpu
    }

    /// Whether a copy is sure to come after an earlier scatter to the same buffer.
    ///
    /// On GL, wgpu puts `GL_PIXEL_BUFFER_BARRIER_BIT` between the two, where a copy between buffers
    /// needs `GL_BUFFER_UPDATE_BARRIER_BIT`. A GPU may then let the scatter overwrite newer values.
    /// A software driver finishes each command before the next, whatever the barrier.
    pub(super) fn orders_scatters(self) -> bool {
        self.backend != Backend::Gl || self.is_software()
    }

    /// Whether mapped memory is written directly. GL and browsers emulate mapping with a further copy, so
    /// reusing staging buffers would not help them.
    pub(super) fn maps_directly(self) -> bool {
        matches!(self.backend, Backend::Vulkan | Backend::Metal | Backend::Dx12)
    }

    pub(super) fn costs(self) -> Costs {
        let mut costs = Costs::default();
        // Fitted to lavapipe. It runs the scatter shader on the CPU, at several times a GPU's cost.
        if self.is_software() {
            costs.write = 24 << 10;
            costs.scatter = Some(704 << 10);
            costs.scatter_byte = 12;
        }
        costs
    }
}
