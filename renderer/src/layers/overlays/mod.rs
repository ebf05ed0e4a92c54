//! What is drawn over a finished picture.

mod ids;
mod outline;

pub use ids::PickOverlay;
pub use outline::Outline;

use crate::parts::create::screen_pipeline;
use crate::{TargetError, TargetFormat};

/// A pipeline that blends premultiplied colours over the picture.
fn overlay_pipeline(
    device: &wgpu::Device,
    label: &str,
    target: TargetFormat,
    source: &str,
) -> Result<wgpu::RenderPipeline, TargetError> {
    target.check(device)?;
    let color = target.color_state(Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
    let source = [source, target.wgsl()].concat();
    Ok(screen_pipeline(
        device,
        label,
        source,
        color,
        target.depth_state(false),
        target.multisample_state(),
    ))
}
