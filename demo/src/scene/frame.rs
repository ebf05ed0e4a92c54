//! Draws the layers into the scene's texture.

use becalm_renderer::{
    Pickable,
    glam::UVec2,
    picking::{View, Viewport},
    uniforms::PointSettings,
    wgpu,
};

use super::{COLOR, DEPTH, MESHES, Scene};
use crate::Result;

const SPACE: wgpu::Color = wgpu::Color { r: 0.016, g: 0.02, b: 0.045, a: 1.0 };

/// The last frame, and what it shows apart from the instances.
pub(super) struct Frame {
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    settings: PointSettings,
    has_overlay: bool,
}

impl Scene {
    /// The last frame.
    pub(crate) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.last.as_ref().map(|frame| &frame.color)
    }

    /// Whether a new frame would differ from the last.
    pub(crate) fn changed(&self, size: UVec2, scale: f32) -> bool {
        let same = |last: &Frame| {
            last.settings == self.settings(size, scale) && last.has_overlay == self.shows_overlay
        };
        self.meshes.changed() || !self.last.as_ref().is_some_and(same)
    }

    /// `size` is in physical pixels.
    pub(crate) fn draw(&mut self, size: UVec2, scale: f32) -> Result<()> {
        let settings = self.settings(size, scale);
        let view = View::new(settings.view_proj, Viewport::whole(size.x, size.y), scale)?;
        let (color, depth) = match self.last.take() {
            Some(last) if last.settings.viewport_px == settings.viewport_px => {
                (last.color, last.depth)
            }
            _ => (self.target(size, COLOR)?, self.target(size, DEPTH)?),
        };
        let frame = Frame { color, depth, settings, has_overlay: self.shows_overlay };
        self.points.prepare(&settings)?;
        self.stats.last_frame = self.meshes.prepare(settings.view_proj)?;
        self.submit(&frame, wgpu::LoadOp::Clear(SPACE), |pass| {
            self.meshes.render_opaque(pass);
            self.points.render(pass);
            self.meshes.render_translucent(pass);
        });
        let layers: &[&dyn Pickable] = &[&self.meshes, &self.points];
        self.picker.frame_drawn(view, layers)?;
        if frame.has_overlay {
            self.overlay.prepare(&mut self.picker, layers);
            self.submit(&frame, wgpu::LoadOp::Load, |pass| self.overlay.render(pass));
        }
        self.stats.frames += 1;
        self.last = Some(frame);
        Ok(())
    }

    fn settings(&self, size: UVec2, scale: f32) -> PointSettings {
        let (camera, mut settings) = (&self.camera, PointSettings::default());
        settings.view_proj = camera.clip_from_world(size.x as f32 / size.y as f32);
        settings.viewport_px = size.as_vec2();
        settings.camera_position = camera.eye;
        settings.px_per_rad = camera.px_per_rad(size.y);
        settings.brightness = camera.exposure();
        settings.point_size_px *= scale;
        settings.selected =
            self.selected.filter(|hit| hit.object.source != MESHES).map(|hit| hit.object.id.get());
        settings
    }

    fn target(&self, size: UVec2, format: wgpu::TextureFormat) -> Result<wgpu::TextureView> {
        let max = self.device.limits().max_texture_dimension_2d;
        if size.max_element() > max {
            return Err(format!("a size of {size} is over this adapter's limit of {max}").into());
        }
        let read = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("becalm demo scene"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | if format == COLOR { read } else { wgpu::TextureUsages::empty() },
            view_formats: &[],
        });
        Ok(texture.create_view(&Default::default()))
    }

    fn submit(
        &self,
        frame: &Frame,
        load: wgpu::LoadOp<wgpu::Color>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let label = Some("becalm demo scene");
        let mut encoder =
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label,
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &frame.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &frame.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
        self.queue.submit([encoder.finish()]);
    }
}
