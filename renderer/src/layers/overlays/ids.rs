//! The pick debug overlay. It uses only the picker's public interface.

use super::overlay_pipeline;
use crate::gpu::create::bind_group;
use crate::{Pickable, Picker, TargetError, TargetFormat};

const LABEL: &str = "becalm pick overlay";

/// Shows what picks see: the [id image](Picker::id_image) of the last frame, in false colours.
#[derive(Debug)]
pub struct PickOverlay {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    image: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl PickOverlay {
    /// An overlay that shows nothing yet.
    ///
    /// # Errors
    /// If the device cannot draw into `target`.
    pub fn new(device: &wgpu::Device, target: TargetFormat) -> Result<Self, TargetError> {
        let pipeline = overlay_pipeline(device, LABEL, target, include_str!("ids.wgsl"))?;
        Ok(Self { device: device.clone(), pipeline, image: None })
    }

    /// Has the picker draw its id image. Call it after [`Picker::frame_drawn`] and before the next
    /// frame's uploads; in between those, the image shown stays as it is.
    pub fn prepare(&mut self, picker: &mut Picker, scene: &[&dyn Pickable]) {
        if let Some(image) = picker.id_image(scene)
            && self.image.as_ref().is_none_or(|(bound, _)| bound != image)
        {
            let resource = wgpu::BindingResource::TextureView(image);
            let layout = self.pipeline.get_bind_group_layout(0);
            self.image =
                Some((image.clone(), bind_group(&self.device, LABEL, &layout, [resource])));
        }
    }

    /// Draws over the whole of the pass's viewport.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some((_, group)) = &self.image {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
