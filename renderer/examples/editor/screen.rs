//! The editor's window: two panes, and a texture with the last frame, over which the outlines are drawn.

use std::sync::Arc;

use becalm_renderer::glam::Vec3;
use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::picking::{Object, View, Viewport};
use becalm_renderer::wgpu::{self, CurrentSurfaceTexture, LoadOp};
use becalm_renderer::{
    KeptPicture, Outline, Picker, PickerConfig, TargetFormat, WinitInput, bytemuck,
};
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

pub(crate) struct Screen {
    pub(crate) window: Arc<Window>,
    pub(crate) gpu: Gpu,
    pub(crate) panes: Vec<Pane>,
    pub(crate) config: wgpu::SurfaceConfiguration,
    surface: wgpu::Surface<'static>,
    picture: KeptPicture,
    /// There is none if the window has been resized since the last scene frame.
    depth: Option<wgpu::TextureView>,
}

impl Screen {
    pub(crate) fn open(event_loop: &ActiveEventLoop, picking: PickerConfig) -> Outcome<Self> {
        let attributes = Window::default_attributes()
            .with_title("becalm editor")
            .with_inner_size(LogicalSize::new(800, 400));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let (gpu, surface, config) =
            Gpu::for_window(event_loop.owned_display_handle(), Arc::clone(&window))?;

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
        let picture = KeptPicture::new(device, queue, target)?;
        Ok(Self { window, gpu, panes, config, surface, picture, depth: None })
    }

    /// Call it when the window's size or scale factor changes.
    pub(crate) fn forget_picture(&mut self) {
        self.depth = None;
        self.window.request_redraw();
    }

    /// Shows the kept picture with its outlines. It draws the scene only if that has changed.
    pub(crate) fn present(&mut self, cubes: &Cubes, selection: &[Object]) -> Outcome {
        let stale = self.panes.iter().any(|pane| pane.picker.needs_frame(&[cubes]));
        let is_new = self.depth.is_none();
        let depth = self.depth.clone().map_or_else(|| self.resize(), Ok)?;
        if stale || is_new {
            self.draw_scene(cubes, &depth)?;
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

        let hits = self.panes.iter().filter_map(|pane| pane.picker.hover());
        let hover: Vec<_> = hits.map(|hit| hit.object).collect();
        let mut pass = begin_pass(&mut encoder, (&target, LoadOp::Load), (&depth, 1.0));
        self.picture.render(&mut pass);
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

    /// Fits the surface and the picture to the window, and gives a depth buffer of that size.
    fn resize(&mut self) -> Outcome<wgpu::TextureView> {
        let size = self.window.inner_size();
        // Each of the two views needs a pixel.
        self.config.width = size.width.max(2);
        self.config.height = size.height.max(1);
        self.surface.configure(&self.gpu.device, &self.config);
        let size = [self.config.width, self.config.height];
        self.picture.resize(size)?;
        Ok(self.depth.insert(self.gpu.attachment(size, DEPTH)).clone())
    }

    fn draw_scene(&mut self, cubes: &Cubes, depth: &wgpu::TextureView) -> Outcome {
        let views = self.views()?;
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let grey = LoadOp::Clear(wgpu::Color { r: 0.02, g: 0.02, b: 0.025, a: 1.0 });
        let mut pass = begin_pass(&mut encoder, (self.picture.texture(), grey), (depth, 1.0));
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
