//! What is drawn over a finished picture.

mod ids;
mod outline;

pub use ids::PickOverlay;
pub use outline::Outline;

use crate::gpu::caught;
use crate::gpu::create::{Shader, Variant};
use crate::{TargetError, TargetFormat};

/// A pipeline that blends premultiplied colours over the picture.
fn overlay_pipeline(
    device: &wgpu::Device,
    label: &str,
    target: TargetFormat,
    source: &str,
) -> Result<wgpu::RenderPipeline, TargetError> {
    target.check(device)?;
    let source = [source, target.wgsl()].concat();
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let variant = Variant { blend, ..Variant::default() };
    let make = || Shader::new(device, label, &source).pipeline(target, variant);
    caught(device, device.adapter_info().backend, make).map_err(|_| TargetError::Pipeline)
}
