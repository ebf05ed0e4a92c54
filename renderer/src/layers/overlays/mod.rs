//! What is drawn over a finished picture, and a place to keep that picture.

mod ids;
mod outline;
mod picture;

pub use ids::PickOverlay;
pub use outline::{Outline, WidthError};
pub use picture::KeptPicture;

use crate::gpu::caught;
use crate::gpu::create::{Shader, Variant};
use crate::{TargetError, TargetFormat};

const OVER: Option<wgpu::BlendState> = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);

/// A pipeline that tests no depth.
fn overlay_pipeline(
    device: &wgpu::Device,
    label: &str,
    target: TargetFormat,
    source: &str,
    blend: Option<wgpu::BlendState>,
) -> Result<wgpu::RenderPipeline, TargetError> {
    target.check(device)?;
    let source = [source, target.wgsl()].concat();
    let variant = Variant { blend, ..Variant::default() };
    let make = || Shader::new(device, label, &source).pipeline(target, variant);
    caught(device, device.adapter_info().backend, make).map_err(|_| TargetError::Pipeline)
}
