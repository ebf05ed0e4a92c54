//! Draws the layers into a kept texture, and the outlines over copies of it.
//!
//! There are three pictures, each made from the one before and only when that or its own contents
//! change: the scene, then its *marks*, which are the overlay and the lasso's outline, then the hover's
//! outline. So a hover costs the same beside a selection of any size.

use becalm_renderer::picking::{Object, View, Viewport};
use becalm_renderer::{
    KeptPicture, Pickable, TargetFormat, glam::UVec2, uniforms::PointSettings, wgpu,
};

use super::{DEPTH, MESHES, Scene};
use crate::Result;

const SPACE: wgpu::Color = wgpu::Color { r: 0.016, g: 0.02, b: 0.045, a: 1.0 };
const LASSO_COLOR: [f32; 4] = [0.1, 1.0, 0.6, 1.0];
const HOVER_COLOR: [f32; 4] = [1.0, 0.8, 0.0, 1.0];

pub(super) struct Pictures {
    scene: KeptPicture,
    /// It is left undrawn while there are no marks.
    marked: KeptPicture,
    shown: KeptPicture,
    depth: wgpu::TextureView,
}

impl Pictures {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: TargetFormat,
    ) -> Result<Self> {
        let picture = || KeptPicture::new(device, queue, format);
        let depth = depth_buffer(device, UVec2::ONE);
        Ok(Self { scene: picture()?, marked: picture()?, shown: picture()?, depth })
    }

    fn resize(&mut self, device: &wgpu::Device, size: UVec2) -> Result<()> {
        for picture in [&mut self.scene, &mut self.marked, &mut self.shown] {
            picture.resize(size.into())?;
        }
        self.depth = depth_buffer(device, size);
        Ok(())
    }
}

fn depth_buffer(device: &wgpu::Device, size: UVec2) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("becalm demo depth"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: DEPTH,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// What is drawn over the scene, but for the hover.
#[derive(Clone, Copy, PartialEq)]
struct Marks {
    overlay: bool,
    /// The lasso's number, which is quicker to compare than its objects.
    lasso: Option<u64>,
}

/// The last frame, and what it shows apart from the instances.
pub(super) struct KeptFrame {
    settings: PointSettings,
    /// `None` until this frame is first decorated.
    marks: Option<Marks>,
    hovered: Option<Object>,
}

impl Scene {
    /// The last frame, as [`Self::decorate`] left it.
    pub(crate) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.last.as_ref().map(|_| self.pictures.shown.texture())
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
        if self.last.as_ref().is_none_or(|last| last.settings.viewport_px != settings.viewport_px) {
            self.pictures.resize(&self.device, size)?;
        }
        self.points.prepare(&settings)?;
        self.stats.last_frame = self.meshes.prepare(settings.view_proj)?;
        self.submit(&self.pictures.scene, |pass| {
            self.meshes.render_opaque(pass);
            self.points.render(pass);
            self.meshes.render_translucent(pass);
        });
        self.picker.frame_drawn(view, &[&self.meshes, &self.points])?;
        self.stats.frames += 1;
        self.last = Some(KeptFrame { settings, marks: None, hovered: None });
        Ok(())
    }

    /// Brings the outlines and the overlay up to date, which draws no scene frame.
    pub(crate) fn decorate(&mut self) -> Result<()> {
        let frame = self.last.as_mut().ok_or("no frame has been drawn")?;
        let lasso = self.lassoed.is_some().then_some(self.lassos);
        let marks = Marks { overlay: self.shows_overlay, lasso };
        let hovered = self.picker.hover().map(|hit| hit.object);
        let marks_changed = frame.marks != Some(marks);
        if !marks_changed && frame.hovered == hovered {
            return Ok(());
        }
        frame.marks = Some(marks);
        frame.hovered = hovered;

        let has_marks = marks.overlay || marks.lasso.is_some();
        if has_marks && marks_changed {
            self.draw_marks()?;
            self.stats.marks_drawn += 1;
        }
        let layers: &[&dyn Pickable] = &[&self.meshes, &self.points];
        self.hover_outline.prepare(&mut self.picker, layers, hovered.as_slice(), HOVER_COLOR)?;
        let background = if has_marks { &self.pictures.marked } else { &self.pictures.scene };
        self.submit(&self.pictures.shown, |pass| {
            background.render(pass);
            self.hover_outline.render(pass);
        });
        Ok(())
    }

    fn draw_marks(&mut self) -> Result<()> {
        let layers: &[&dyn Pickable] = &[&self.meshes, &self.points];
        let lassoed = self.lassoed.as_deref().unwrap_or_default();
        self.lasso_outline.prepare(&mut self.picker, layers, lassoed, LASSO_COLOR)?;
        if self.shows_overlay {
            self.overlay.prepare(&mut self.picker, layers)?;
        }
        self.submit(&self.pictures.marked, |pass| {
            self.pictures.scene.render(pass);
            if self.shows_overlay {
                self.overlay.render(pass);
            }
            self.lasso_outline.render(pass);
        });
        Ok(())
    }

    fn settings(&self, size: UVec2, scale: f32) -> PointSettings {
        let mut settings = PointSettings::default();
        settings.view_proj = self.camera.clip_from_world(size.x as f32 / size.y as f32);
        settings.viewport_px = size.as_vec2();
        settings.camera_position = self.camera.eye;
        settings.px_per_rad = self.camera.px_per_rad(size.y);
        settings.brightness = self.camera.exposure();
        settings.point_size_px *= scale;
        if let Some(hit) = self.selected
            && hit.object.source != MESHES
        {
            settings.selected = Some(hit.object.id.get());
        }
        settings
    }

    /// Draws over empty space.
    fn submit(&self, picture: &KeptPicture, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let load = wgpu::LoadOp::Clear(SPACE);
        let depth_ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard };
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("becalm demo scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: picture.texture(),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.pictures.depth,
                depth_ops: Some(depth_ops),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
        self.queue.submit([encoder.finish()]);
    }
}
