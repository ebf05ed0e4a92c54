//! The pick debug overlay. It uses only the picker's public interface.

use super::{OVER, overlay_pipeline};
use crate::gpu::create::bind_group;
use crate::{Pickable, Picker, PickerError, TargetError, TargetFormat};

const LABEL: &str = "becalm pick overlay";
const SHADER: &str = concat!(include_str!("viewport.wgsl"), include_str!("ids.wgsl"));

/// A debugging overlay that shows the ids of the last frame in false colours; see [`Picker::id_image`].
/// Points appear at their drawn size, without the padding that picks add.
#[derive(Debug)]
pub struct PickOverlay {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    bound: Option<Bound>,
}

/// The picker's image, and a group that binds it.
#[derive(Debug)]
struct Bound {
    image: wgpu::TextureView,
    group: wgpu::BindGroup,
}

impl PickOverlay {
    /// An overlay that shows nothing yet.
    ///
    /// # Errors
    /// If the device cannot draw into `target`.
    pub fn new(device: &wgpu::Device, target: TargetFormat) -> Result<Self, TargetError> {
        let pipeline = overlay_pipeline(device, LABEL, target, SHADER, OVER)?;
        Ok(Self { device: device.clone(), pipeline, bound: None })
    }

    /// Has the picker draw its id image. Call it after [`Picker::frame_drawn`] and before the next frame's
    /// uploads. At any other time the picker needs a frame, and the overlay keeps its old image.
    ///
    /// # Errors
    /// If the picker is on another device.
    pub fn prepare(
        &mut self,
        picker: &mut Picker,
        scene: &[&dyn Pickable],
    ) -> Result<(), PickerError> {
        if *picker.device() != self.device {
            return Err(PickerError::OverlayDevice);
        }
        if let Some(image) = picker.id_image(scene)
            && self.bound.as_ref().is_none_or(|bound| bound.image != *image)
        {
            let resource = wgpu::BindingResource::TextureView(image);
            let layout = self.pipeline.get_bind_group_layout(0);
            let group = bind_group(&self.device, LABEL, &layout, [resource]);
            self.bound = Some(Bound { image: image.clone(), group });
        }
        Ok(())
    }

    /// Draws over the whole of the pass's viewport.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(Bound { group, .. }) = &self.bound {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
