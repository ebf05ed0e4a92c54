//! The last frame, kept in a texture. egui repaints at every move of the mouse, and its paint callback
//! then only copies that texture and adds the outlines.

use becalm_renderer::picking::View;
use becalm_renderer::{KeptPicture, Outline, TargetError, TargetFormat, wgpu};
use eframe::egui::PaintCallbackInfo;
use eframe::egui_wgpu::{CallbackResources, CallbackTrait, RenderState};

use super::scene::Scene;

const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.04, g: 0.045, b: 0.07, a: 1.0 };

/// It lives in egui's callback resources, where [`Paint`] finds it.
pub(crate) struct Picture {
    pub(crate) selected: Outline,
    pub(crate) hovered: Outline,
    kept: KeptPicture,
}

impl Picture {
    pub(crate) fn new(gpu: &RenderState) -> Result<Self, TargetError> {
        let target = TargetFormat::without_depth(gpu.target_format, 1);
        Ok(Self {
            selected: Outline::new(&gpu.device, &gpu.queue, target)?,
            hovered: Outline::new(&gpu.device, &gpu.queue, target)?,
            kept: KeptPicture::new(&gpu.device, &gpu.queue, target)?,
        })
    }

    /// Draws and submits a scene frame.
    pub(crate) fn draw(
        &mut self,
        gpu: &RenderState,
        scene: &Scene,
        view: &View,
    ) -> Result<(), TargetError> {
        self.kept.resize([view.viewport().width, view.viewport().height])?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.kept.texture(),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(BACKGROUND),
                    ..Default::default()
                },
            })],
            ..Default::default()
        });
        scene.render(&mut pass, view);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}

pub(crate) struct Paint;

impl CallbackTrait for Paint {
    /// egui has set the pass's viewport to the view's.
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(Picture { selected, hovered, kept }) = resources.get() {
            kept.render(pass);
            selected.render(pass);
            hovered.render(pass);
        }
    }
}
