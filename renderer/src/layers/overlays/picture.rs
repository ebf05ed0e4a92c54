//! A texture that keeps a frame, so that what lies over it can change with no new frame.

use wgpu::{BindingResource, TextureUsages};

use super::overlay_pipeline;
use crate::gpu::{Gpu, Owned, create::bind_group};
use crate::{TargetError, TargetFormat};

const LABEL: &str = "becalm kept picture";
const SHADER: &str = concat!(include_str!("viewport.wgsl"), include_str!("picture.wgsl"));

/// A texture that holds your last frame, so that a loop which draws on demand can change its highlights
/// without drawing the scene again.
///
/// Draw the scene into its [`texture`](Self::texture), and only when that has changed. Whenever the screen is
/// redrawn, [`render`](Self::render) the picture and then each [`Outline`](crate::Outline).
#[derive(Debug)]
pub struct KeptPicture {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    texture: Owned<wgpu::TextureView>,
    group: wgpu::BindGroup,
}

impl KeptPicture {
    /// A picture of one transparent pixel, to be rendered in passes of this `target`.
    ///
    /// # Errors
    /// If the device cannot draw into `target`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: TargetFormat,
    ) -> Result<Self, TargetError> {
        let pipeline = overlay_pipeline(device, LABEL, target, SHADER, None)?;
        let gpu = Gpu::new(device, queue);
        let (texture, group) = bound_texture(&gpu, &pipeline, [1, 1], target.color());
        Ok(Self { gpu, pipeline, texture, group })
    }

    /// Sets its size in physical pixels. If the size changes, it gets a new, empty texture. On the web that
    /// destroys the old one, so first submit any work that reads it.
    ///
    /// # Errors
    /// If the size is empty or larger than the device allows.
    pub fn resize(&mut self, [width, height]: [u32; 2]) -> Result<(), TargetError> {
        let max = self.gpu.device.limits().max_texture_dimension_2d;
        if width.min(height) == 0 || width.max(height) > max {
            return Err(TargetError::Size { width, height, max });
        }
        let old = self.texture.texture();
        if [old.width(), old.height()] != [width, height] {
            (self.texture, self.group) =
                bound_texture(&self.gpu, &self.pipeline, [width, height], old.format());
            self.gpu.sweep();
        }
        Ok(())
    }

    /// The texture to draw or to resolve the frame into. It has the target's colour format and one sample, and can
    /// also be bound or copied from.
    pub fn texture(&self) -> &wgpu::TextureView {
        &self.texture
    }

    /// Copies the picture over the whole of the pass's viewport, with no blending.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }

    /// Frees its GPU memory now. In a browser, dropping it leaves that to the garbage collector.
    pub fn destroy(self) {
        self.gpu.destroy(self.texture);
    }
}

fn bound_texture(
    gpu: &Gpu,
    pipeline: &wgpu::RenderPipeline,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
) -> (Owned<wgpu::TextureView>, wgpu::BindGroup) {
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let usage =
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
    let texture = gpu.texture(LABEL, size, 1, format, usage);
    let layout = pipeline.get_bind_group_layout(0);
    let group = bind_group(&gpu.device, LABEL, &layout, [BindingResource::TextureView(&texture)]);
    (texture, group)
}
