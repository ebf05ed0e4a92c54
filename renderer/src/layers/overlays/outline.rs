//! Outlines over a kept picture.

use becalm_picking::Object;
use becalm_uniforms::uniform_block;
use glam::{Vec2, Vec4};
use wgpu::BindingResource::TextureView;

use super::overlay_pipeline;
use crate::gpu::{Gpu, create::bind_group, uniform::Uniform};
use crate::{IdImage, Pickable, Picker, PickerError, TargetError, TargetFormat};

const LABEL: &str = "becalm outline";

uniform_block! {
    struct OutlineBlock {
        color: Vec4,
        /// The window of the ids, in the viewport.
        corner_px: Vec2,
        size_px: Vec2,
        viewport_px: Vec2,
        _pad: [u32; 2],
    }
}

/// Draws a line of two physical pixels around objects, over a picture that the host has kept.
///
/// Only those objects' ids are drawn, and no scene frame. The line follows their whole silhouette,
/// also where something hides them. Use one `Outline` for each colour.
#[derive(Debug)]
pub struct Outline {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    uniform: Uniform,
    image: IdImage,
    group: Option<wgpu::BindGroup>,
}

impl Outline {
    /// An outline of nothing.
    ///
    /// # Errors
    /// If the device cannot draw into `target`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: TargetFormat,
    ) -> Result<Self, TargetError> {
        let source = OutlineBlock::wgsl() + include_str!("outline.wgsl");
        let pipeline = overlay_pipeline(device, LABEL, target, &source)?;
        let gpu = Gpu::new(device, queue);
        let uniform = Uniform::new(&gpu, LABEL, size_of::<OutlineBlock>());
        Ok(Self { gpu, pipeline, uniform, image: IdImage::default(), group: None })
    }

    /// Outlines `objects` as the picker's last frame shows them, in a linear RGBA colour. Call it when
    /// they change, and after each [`Picker::frame_drawn`]. Removed ones get no line.
    ///
    /// # Errors
    /// As [`Picker::draw_objects`]. While a frame is needed, the outline stays as it was.
    pub fn prepare(
        &mut self,
        picker: &mut Picker,
        scene: &[&dyn Pickable],
        objects: &[Object],
        color: impl Into<Vec4>,
    ) -> Result<(), PickerError> {
        picker.draw_objects(scene, objects, &mut self.image)?;
        self.group = self.image.get().zip(picker.view()).map(|((ids, window), view)| {
            let pair = |x: u32, y: u32| Vec2::new(x as f32, y as f32);
            let block = OutlineBlock {
                color: color.into(),
                corner_px: pair(window.x(), window.y()),
                size_px: pair(window.width(), window.height()),
                viewport_px: pair(view.viewport().width, view.viewport().height),
                _pad: [0; 2],
            };
            self.uniform.write(&self.gpu, bytemuck::bytes_of(&block));
            let resources = [self.uniform.buffer.as_entire_binding(), TextureView(ids)];
            bind_group(&self.gpu.device, LABEL, &self.pipeline.get_bind_group_layout(0), resources)
        });
        Ok(())
    }

    /// Draws the line. The pass's viewport must be the frame's.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(group) = &self.group {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..6, 0..1);
        }
    }

    /// Frees its memory at once, which on the web dropping does not.
    pub fn destroy(self) {
        self.image.destroy();
        self.gpu.destroy(self.uniform);
    }
}
