//! Draws the layers into a kept texture, and the outlines over a copy of it.

use becalm_renderer::picking::{View, Viewport};
use becalm_renderer::{Pickable, glam::UVec2, uniforms::PointSettings, wgpu};

use super::{COLOR, DEPTH, MESHES, Scene};
use crate::Result;

const SPACE: wgpu::Color = wgpu::Color { r: 0.016, g: 0.02, b: 0.045, a: 1.0 };

/// Of what is lassoed, and of what is hovered.
const OUTLINE_COLORS: [[f32; 4]; 2] = [[0.1, 1.0, 0.6, 1.0], [1.0, 0.8, 0.0, 1.0]];

/// The last frame, and what it shows apart from the instances.
pub(super) struct KeptFrame {
    color: wgpu::TextureView,
    /// `color` with the outlines and the overlay.
    shown: wgpu::TextureView,
    depth: wgpu::TextureView,
    settings: PointSettings,
    /// Whether `shown` has the overlay. `None` until `shown` is made from this frame.
    has_overlay: Option<bool>,
}

impl Scene {
    /// The last frame, as [`Self::decorate`] left it.
    pub(crate) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.last.as_ref().map(|frame| &frame.shown)
    }

    /// Whether a new frame would differ from the last.
    pub(crate) fn changed(&self, size: UVec2, scale: f32) -> bool {
        let settings = self.settings(size, scale);
        self.meshes.changed() || self.last.as_ref().is_none_or(|last| last.settings != settings)
    }

    /// `size` is in physical pixels.
    pub(crate) fn draw(&mut self, size: UVec2, scale: f32) -> Result<()> {
        let settings = self.settings(size, scale);
        let view = View::new(settings.view_proj, Viewport::whole(size.x, size.y), scale)?;
        let target = |format| self.target(size, format);
        let same_size = |last: &&KeptFrame| last.settings.viewport_px == settings.viewport_px;
        let (color, shown, depth) = match self.last.as_ref().filter(same_size) {
            Some(last) => (last.color.clone(), last.shown.clone(), last.depth.clone()),
            None => (target(COLOR)?, target(COLOR)?, target(DEPTH)?),
        };
        self.points.prepare(&settings)?;
        self.stats.last_frame = self.meshes.prepare(settings.view_proj)?;
        self.submit(&color, &depth, None, |pass| {
            self.meshes.render_opaque(pass);
            self.points.render(pass);
            self.meshes.render_translucent(pass);
        });
        self.picker.frame_drawn(view, &[&self.meshes, &self.points])?;
        self.stats.frames += 1;
        self.last = Some(KeptFrame { color, shown, depth, settings, has_overlay: None });
        Ok(())
    }

    /// Brings the outlines and the overlay up to date, which draws no scene frame.
    pub(crate) fn decorate(&mut self) -> Result<()> {
        let frame = self.last.as_mut().ok_or("no frame has been drawn")?;
        let layers: &[&dyn Pickable] = &[&self.meshes, &self.points];
        let had_overlay = frame.has_overlay.replace(self.shows_overlay);
        let mut is_stale = had_overlay != frame.has_overlay;
        let hovered = self.picker.hover().map(|hit| hit.object);
        let lassoed = self.lassoed.as_deref().unwrap_or_default();
        let wanted = [lassoed, hovered.as_slice()].into_iter().zip(OUTLINE_COLORS);
        for ((outline, outlined), (objects, color)) in self.outlines.iter_mut().zip(wanted) {
            if had_overlay.is_none() || outlined != objects {
                outline.prepare(&mut self.picker, layers, objects, color)?;
                (*outlined, is_stale) = (objects.to_vec(), true);
            }
        }
        if self.shows_overlay {
            self.overlay.prepare(&mut self.picker, layers);
        }
        if let Some(KeptFrame { color, shown, depth, .. }) = self.last.as_ref().filter(|_| is_stale)
        {
            self.submit(shown, depth, Some(color.texture()), |pass| {
                self.shows_overlay.then(|| self.overlay.render(pass));
                self.outlines.iter().for_each(|(outline, _)| outline.render(pass));
            });
        }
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
        use wgpu::TextureUsages as Usages;
        let copied = Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("becalm demo scene"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usages::RENDER_ATTACHMENT
                | if format == COLOR { copied } else { Usages::empty() },
            view_formats: &[],
        });
        Ok(texture.create_view(&Default::default()))
    }

    /// Draws over a copy of `background`, or else over empty space.
    fn submit(
        &self,
        color: &wgpu::TextureView,
        depth: &wgpu::TextureView,
        background: Option<&wgpu::Texture>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if let Some(from) = background {
            let to = color.texture().as_image_copy();
            encoder.copy_texture_to_texture(from.as_image_copy(), to, from.size());
        }
        let load = background.map_or(wgpu::LoadOp::Clear(SPACE), |_| wgpu::LoadOp::Load);
        let depth_ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard };
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("becalm demo scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(depth_ops),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
        self.queue.submit([encoder.finish()]);
    }
}
