//! Whether the device lets a viewport reach outside its target.
//!
//! A pick sets the viewport of the whole view on a target that is only as large as its window. WebGPU allows
//! that, but every version of Safari's WebKit whose source we could read refuses it, with an error like that
//! of any other rejected pass. So on WebGPU a new picker tries one such pass. If that is refused, its targets
//! are as large as the view, and a scissor limits the drawing to the window. Each pick then clears such a
//! target.

use becalm_picking::{DepthDirection, Order};

use super::{
    inputs::PassInputs,
    target::IdTarget,
    transfer::{Readbacks, Transfer},
};

pub(super) enum Viewports {
    /// The trial is in flight.
    Unknown(Transfer),
    MayOverhang,
    MustFit,
}

impl Viewports {
    pub(super) fn try_out(inputs: &mut PassInputs, readbacks: &mut Readbacks) -> Self {
        if inputs.gpu.backend != wgpu::Backend::BrowserWebGpu {
            return Self::MayOverhang;
        }
        let Ok(readback) = readbacks.take([1, 1], None) else { return Self::MustFit };
        let Ok(target) = IdTarget::new(&inputs.gpu, [1, 1], Order::Painter) else {
            return Self::MustFit;
        };
        // A refusal is expected here, so it must not reach the host's error handler.
        let errors = inputs.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let mut encoder = inputs.start();
        let mut pass = target.begin_pass(&mut encoder, DepthDirection::Standard);
        pass.set_viewport(-1.0, -1.0, 3.0, 3.0, 0.0, 1.0);
        drop(pass);
        let mut transfer = Transfer::start();
        transfer.copy(&mut encoder, &target, [0, 0], readback);
        let sent = readbacks.send(&transfer, inputs, encoder);
        drop(errors.pop());
        if sent.is_ok() { Self::Unknown(transfer) } else { Self::MustFit }
    }

    /// Takes the trial's result, if that has come back.
    pub(super) fn land(&mut self, readbacks: &mut Readbacks) {
        let has_landed = matches!(self, Self::Unknown(transfer) if transfer.is_finished());
        if has_landed
            && let Self::Unknown(transfer) = std::mem::replace(self, Self::MustFit)
            && readbacks.read(transfer).is_ok()
        {
            *self = Self::MayOverhang;
        }
    }

    pub(super) fn may_overhang(&self) -> bool {
        matches!(self, Self::MayOverhang)
    }

    pub(super) fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }
}
