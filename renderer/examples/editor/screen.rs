//! The editor's window: two panes, and a kept picture over which the outlines are drawn.

use std::sync::Arc;

use becalm_renderer::glam::Vec3;
use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::picking::{Object, View, Viewport};
use becalm_renderer::wgpu::{self, CurrentSurfaceTexture, LoadOp, util::TextureBlitter};
use becalm_renderer::{Outline, Picker, PickerConfig, TargetFormat, WinitInput, bytemuck};
use winit::{dpi::LogicalSize, event_loop::ActiveEventLoop, window::Window};

use super::scene::Cubes;
use crate::common::{DEPTH, Gpu, Outcome, begin_pass};

const SELECTION_COLOR: [f32; 4] = [1.0, 0.4, 0.0, 1.0];
const HOVER_COLOR: [f32; 4] = [1.0; 4];

/// One view of the scene. Each has a picker and an input of its own.
pub(crate) struct Pane {
    pub(crate) picker: Picker,
    pub(crate) input: WinitInput,
    hovered: Outline,
    selected: Outline,
}

#[derive(Clone)]
struct Picture {
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

pub(crate) struct Screen {
    pub(crate) window: Arc<Window>,
    pub(crate) gpu: Gpu,
    pub(crate) panes: Vec<Pane>,
    pub(crate) config: wgpu::SurfaceConfiguration,
    surface: wgpu::Surface<'static>,
    blitter: TextureBlitter,
    /// The last scene frame, unless the window has been resized since.
    picture: Option<Picture>,
}

impl Screen {
    pub(crate) fn open(event_loop: &ActiveEventLoop, picking: PickerConfig) -> Outcome<Self> {
        let attributes = Window::default_attributes()
            .with_title("becalm editor")
            .with_inner_size(LogicalSize::new(800, 400));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(Arc::clone(&window))?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let config = surface.get_default_config(&adapter, 1, 1).ok_or("no surface format")?;
        let gpu = Gpu::on(&adapter)?;

        let Gpu { device, queue } = &gpu;
        let target = TargetFormat::new(config.format, DEPTH, picking.depth, 1);
        let mut panes = Vec::new();
        for _ in 0..2 {
            panes.push(Pane {
                picker: Picker::new(device, queue, picking)?,
                input: WinitInput::default(),
                hovered: Outline::new(device, queue, target)?,
                selected: Outline::new(device, queue, target)?,
            });
        }
        let blitter = TextureBlitter::new(device, config.format);
        Ok(Self { window, gpu, panes, config, surface, blitter, picture: None })
    }

    /// Call it when the window's size or scale factor changes.
    pub(crate) fn forget_picture(&mut self) {
        self.picture = None;
        self.window.request_redraw();
    }

    /// Shows the kept picture with its outlines. It draws the scene only if that has changed.
    pub(crate) fn present(&mut self, cubes: &Cubes, selection: &[Object]) -> Outcome {
        let stale = self.panes.iter().any(|pane| pane.picker.needs_frame(&[cubes]));
        let is_new = self.picture.is_none();
        let picture = self.picture.clone().unwrap_or_else(|| self.resize());
        if stale || is_new {
            self.draw_scene(cubes, &picture)?;
        }
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                frame
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(()),
            CurrentSurfaceTexture::Outdated => {
                self.forget_picture();
                return Ok(());
            }
            _ => return Err("the window's surface was lost".into()),
        };
        let target = frame.texture.create_view(&Default::default());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.blitter.copy(&self.gpu.device, &mut encoder, &picture.color, &target);

        let hits = self.panes.iter().filter_map(|pane| pane.picker.hover());
        let hover: Vec<_> = hits.map(|hit| hit.object).collect();
        let mut pass = begin_pass(&mut encoder, (&target, LoadOp::Load), (&picture.depth, 1.0));
        for Pane { picker, hovered, selected, .. } in &mut self.panes {
            selected.prepare(picker, &[cubes], selection, SELECTION_COLOR)?;
            hovered.prepare(picker, &[cubes], &hover, HOVER_COLOR)?;
            set_viewport(&mut pass, picker.view().ok_or("no frame was drawn")?);
            selected.render(&mut pass);
            hovered.render(&mut pass);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.queue.present(frame);
        Ok(())
    }

    /// Fits the surface to the window, and makes an empty picture of that size.
    fn resize(&mut self) -> Picture {
        let size = self.window.inner_size();
        // Each of the two views needs a pixel.
        self.config.width = size.width.max(2);
        self.config.height = size.height.max(1);
        self.surface.configure(&self.gpu.device, &self.config);
        let size = [self.config.width, self.config.height];
        let color = self.gpu.attachment(size, self.config.format);
        let depth = self.gpu.attachment(size, DEPTH);
        self.picture.insert(Picture { color, depth }).clone()
    }

    fn draw_scene(&mut self, cubes: &Cubes, picture: &Picture) -> Outcome {
        let views = self.views()?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let grey = LoadOp::Clear(wgpu::Color { r: 0.02, g: 0.02, b: 0.025, a: 1.0 });
        let mut pass = begin_pass(&mut encoder, (&picture.color, grey), (&picture.depth, 1.0));
        for view in views {
            let camera = self.gpu.uniform(bytemuck::bytes_of(&view.clip_from_world()));
            set_viewport(&mut pass, view);
            pass.set_bind_group(0, &camera, &[]);
            cubes.render(&mut pass);
        }
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        for (pane, view) in self.panes.iter_mut().zip(views) {
            pane.picker.frame_drawn(view, &[cubes])?;
        }
        println!("scene frame");
        Ok(())
    }

    /// A perspective on the left, and on the right a plan that is 10 units high.
    fn views(&self) -> Outcome<[View; 2]> {
        let half = Viewport::whole(self.config.width / 2, self.config.height);
        let aspect = half.width as f32 / half.height as f32;
        let scale = self.window.scale_factor() as f32;
        let left = directx::perspective(0.9, aspect, 0.1, 100.0)
            * look_at_mat4(Vec3::new(4.0, 6.0, 9.0), Vec3::ZERO, Vec3::Y);
        let right = directx::orthographic(-5.0 * aspect, 5.0 * aspect, -5.0, 5.0, 0.1, 20.0)
            * look_at_mat4(Vec3::Y * 10.0, Vec3::ZERO, Vec3::NEG_Z);
        let beside = Viewport { x: half.width, ..half };
        Ok([View::new(left, half, scale)?, View::new(right, beside, scale)?])
    }
}

fn set_viewport(pass: &mut wgpu::RenderPass<'_>, view: View) {
    let Viewport { x, y, width, height } = view.viewport();
    pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
}
