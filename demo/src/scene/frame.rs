//! Draws the layers into a kept texture, and the outlines over copies of it.
//!
//! There are three pictures, each made from the one before and only when that or its own contents
//! change: the scene, then its *marks*, which are the overlay and the lasso's outline, then the hover's
//! outline. So a hover costs the same beside a selection of any size.

use becalm_renderer::picking::{Object, View, Viewport};
use becalm_renderer::{Pickable, glam::UVec2, uniforms::PointSettings, wgpu};

use super::{COLOR, DEPTH, MESHES, Scene};
use crate::Result;

const SPACE: wgpu::Color = wgpu::Color { r: 0.016, g: 0.02, b: 0.045, a: 1.0 };
const LASSO_COLOR: [f32; 4] = [0.1, 1.0, 0.6, 1.0];
const HOVER_COLOR: [f32; 4] = [1.0, 0.8, 0.0, 1.0];

#[derive(Clone)]
struct Targets {
    scene: wgpu::TextureView,
    /// It is left undrawn while there are no marks.
    marked: wgpu::TextureView,
    shown: wgpu::TextureView,
    depth: wgpu::TextureView,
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
    targets: Targets,
    settings: PointSettings,
    /// `None` until this frame is first decorated.
    marks: Option<Marks>,
    hovered: Option<Object>,
}

impl Scene {
    /// The last frame, as [`Self::decorate`] left it.
    pub(crate) fn picture(&self) -> Option<&wgpu::TextureView> {
        self.last.as_ref().map(|frame| &frame.targets.shown)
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
        let targets = match &self.last {
            Some(last) if last.settings.viewport_px == settings.viewport_px => last.targets.clone(),
            _ => self.targets(size)?,
        };
        self.points.prepare(&settings)?;
        self.stats.last_frame = self.meshes.prepare(settings.view_proj)?;
        self.submit(&targets.scene, &targets.depth, None, |pass| {
            self.meshes.render_opaque(pass);
            self.points.render(pass);
            self.meshes.render_translucent(pass);
        });
        self.picker.frame_drawn(view, &[&self.meshes, &self.points])?;
        self.stats.frames += 1;
        self.last = Some(KeptFrame { targets, settings, marks: None, hovered: None });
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

        let targets = frame.targets.clone();
        let has_marks = marks.overlay || marks.lasso.is_some();
        if has_marks && marks_changed {
            self.draw_marks(&targets)?;
            self.stats.marks_drawn += 1;
        }
        let layers: &[&dyn Pickable] = &[&self.meshes, &self.points];
        self.hover_outline.prepare(&mut self.picker, layers, hovered.as_slice(), HOVER_COLOR)?;
        let background = if has_marks { &targets.marked } else { &targets.scene };
        self.submit(&targets.shown, &targets.depth, Some(background), |pass| {
            self.hover_outline.render(pass);
        });
        Ok(())
    }

    fn draw_marks(&mut self, targets: &Targets) -> Result<()> {
        let layers: &[&dyn Pickable] = &[&self.meshes, &self.points];
        let lassoed = self.lassoed.as_deref().unwrap_or_default();
        self.lasso_outline.prepare(&mut self.picker, layers, lassoed, LASSO_COLOR)?;
        if self.shows_overlay {
            self.overlay.prepare(&mut self.picker, layers);
        }
        self.submit(&targets.marked, &targets.depth, Some(&targets.scene), |pass| {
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

    fn targets(&self, size: UVec2) -> Result<Targets> {
        use wgpu::TextureUsages as Usages;
        let max = self.device.limits().max_texture_dimension_2d;
        if size.max_element() > max {
            return Err(format!("a size of {size} is over this adapter's limit of {max}").into());
        }
        let target = |format, usage| {
            let texture = self.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("becalm demo scene"),
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: Usages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        };
        let copied = Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
        Ok(Targets {
            scene: target(COLOR, copied),
            marked: target(COLOR, copied),
            shown: target(COLOR, copied),
            depth: target(DEPTH, Usages::empty()),
        })
    }

    /// Draws over a copy of `background`, or else over empty space.
    fn submit(
        &self,
        color: &wgpu::TextureView,
        depth: &wgpu::TextureView,
        background: Option<&wgpu::TextureView>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut load = wgpu::LoadOp::Clear(SPACE);
        if let Some(background) = background {
            let from = background.texture();
            let to = color.texture();
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            load = wgpu::LoadOp::Load;
        }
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
