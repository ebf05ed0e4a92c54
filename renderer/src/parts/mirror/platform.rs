//! How uploads differ from one backend and kind of adapter to another.

use becalm_instancing::Costs;
use wgpu::{Backend, DeviceType};

/// wgpu frees the staging of a queue write only after a submission. An upload submits by itself
/// once this much may be waiting, in case its host is drawing no frames.
const MAX_UNSUBMITTED: usize = 16 << 20;
/// Each queue write gets a staging buffer of its own, which is taken to fill whole pages.
const STAGING_STEP: usize = 4 << 10;
/// Direct3D 12 places every buffer at a multiple of this, however small it is.
const DX12_STAGING_STEP: usize = 64 << 10;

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

    /// GL and browsers emulate mapping with a further copy, so kept staging would not help them.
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

/// The staging memory of the queue writes that may still be waiting for a submission.
#[derive(Debug)]
pub(super) struct Unsubmitted {
    step: usize,
    bytes: usize,
}

impl Unsubmitted {
    pub(super) fn new(backend: Backend) -> Self {
        let step = if backend == Backend::Dx12 { DX12_STAGING_STEP } else { STAGING_STEP };
        Self { step, bytes: 0 }
    }

    pub(super) fn add_write(&mut self, len: usize) {
        self.bytes += len.next_multiple_of(self.step);
    }

    pub(super) fn is_too_much(&self) -> bool {
        self.bytes >= MAX_UNSUBMITTED
    }

    pub(super) fn clear(&mut self) {
        self.bytes = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_on_direct3d_12_are_submitted_before_they_hold_more_than_16_mib() {
        // What such a buffer takes there, by `D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT`.
        for (len, taken) in [(4, 65_536), (65_536, 65_536), (65_540, 131_072)] {
            let mut unsubmitted = Unsubmitted::new(Backend::Dx12);
            let mut held = 0;
            while !unsubmitted.is_too_much() {
                unsubmitted.add_write(len);
                held += taken;
            }
            assert_eq!(held, 16 << 20, "writes of {len} bytes");
        }
    }
}
