//! The cloud, drawn into a picture that is kept, and outlines that are drawn over a copy of it.

use std::f32::consts::TAU;

use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::glam::{Quat, UVec2, Vec2, Vec3};
use becalm_renderer::picking::{DepthDirection, Object, Source, View, Viewport};
use becalm_renderer::uniforms::PointSettings;
use becalm_renderer::wgpu::{self, TextureFormat, TextureUsages};
use becalm_renderer::{
    Cloud, KeptPicture, Outline, Picker, PickerConfig, Point, PointLayer, PointStyle, TargetFormat,
};

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FOV_Y: f32 = 0.7;
const NEAR: f32 = 1.0;
const CAMERA_DISTANCE: f32 = 290.0;
const RADIANS_PER_PX: f32 = 0.005;
/// Short of straight up, where the camera would turn over.
const MOST_PITCH: f32 = 1.5;
const ORANGE: [f32; 4] = [1.0, 0.43, 0.05, 1.0];
const WHITE: [f32; 4] = [1.0; 4];
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub(crate) struct Scene {
    pub(crate) device: wgpu::Device,
    pub(crate) points: PointLayer,
    pub(crate) picker: Picker,
    pub(crate) frames: u32,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    yaw: f32,
    pitch: f32,
    /// The last frame. A canvas does not keep what was drawn on it.
    picture: KeptPicture,
    drawn: Option<Drawn>,
    selected: Highlight,
    hovered: Highlight,
}

/// What the last frame was drawn with.
struct Drawn {
    settings: PointSettings,
    depth: wgpu::TextureView,
}

struct Highlight {
    outline: Outline,
    color: [f32; 4],
    objects: Vec<Object>,
    /// Whether the objects or the frame have changed since the outline was prepared.
    is_stale: bool,
}

impl Scene {
    pub(crate) async fn new(
        instance: &wgpu::Instance,
        canvas: web_sys::HtmlCanvasElement,
        count: u32,
    ) -> Result<Self> {
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await?;
        let required_limits =
            wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        let config = surface.get_default_config(&adapter, 1, 1).ok_or("no format for a canvas")?;

        let mut picks = PickerConfig::default();
        picks.depth = DepthDirection::Reversed;
        let target = TargetFormat::new(config.format, DEPTH, picks.depth, 1);
        let mut points = PointLayer::new(&device, &queue, target, picks.ids, PointStyle::Solid)?;
        points.insert(Source::new(0), spiral(count))?;
        let highlight = |color| -> Result<Highlight> {
            let outline = Outline::new(&device, &queue, target)?;
            Ok(Highlight { outline, color, objects: Vec::new(), is_stale: false })
        };
        Ok(Self {
            picker: Picker::new(&device, &queue, picks)?,
            selected: highlight(ORANGE)?,
            hovered: highlight(WHITE)?,
            picture: KeptPicture::new(&device, &queue, target)?,
            yaw: 0.0,
            pitch: -0.65,
            drawn: None,
            frames: 0,
            points,
            surface,
            config,
            device,
            queue,
        })
    }

    pub(crate) fn backend(&self) -> &'static str {
        if self.device.adapter_info().backend == wgpu::Backend::Gl { "WebGL2" } else { "WebGPU" }
    }

    pub(crate) fn turn(&mut self, by_px: Vec2) {
        self.yaw -= by_px.x * RADIANS_PER_PX;
        self.pitch = (self.pitch - by_px.y * RADIANS_PER_PX).clamp(-MOST_PITCH, MOST_PITCH);
    }

    pub(crate) fn selected(&self) -> &[Object] {
        &self.selected.objects
    }

    pub(crate) fn set_selected(&mut self, objects: Vec<Object>) {
        self.selected.objects = objects;
        self.selected.is_stale = true;
    }

    pub(crate) fn set_hovered(&mut self, object: Option<Object>) {
        self.hovered.objects = Vec::from_iter(object);
        self.hovered.is_stale = true;
    }

    /// Draws the cloud, if the camera or the size in physical pixels has changed.
    pub(crate) fn draw_if_changed(&mut self, size: UVec2, scale: f32) -> Result<()> {
        let settings = self.settings(size, scale);
        let depth = match &self.drawn {
            Some(last) if last.settings == settings => return Ok(()),
            Some(last) if last.settings.viewport_px == settings.viewport_px => last.depth.clone(),
            _ => self.resize(size)?,
        };
        self.points.prepare(&settings)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.points.render(&mut pass(&mut encoder, self.picture.texture(), &depth));
        self.queue.submit([encoder.finish()]);
        let view = View::new(settings.view_proj, Viewport::whole(size.x, size.y), scale)?;
        self.picker.frame_drawn(view, &[&self.points])?;

        self.drawn = Some(Drawn { settings, depth });
        self.selected.is_stale = true;
        self.hovered.is_stale = true;
        self.frames += 1;
        Ok(())
    }

    /// Copies the picture to the canvas and outlines it, if either has changed.
    pub(crate) fn present_if_changed(&mut self) -> Result<()> {
        let mut changed = false;
        for Highlight { outline, color, objects, is_stale } in
            [&mut self.selected, &mut self.hovered]
        {
            if std::mem::take(is_stale) {
                outline.prepare(&mut self.picker, &[&self.points], objects, *color)?;
                changed = true;
            }
        }
        if !changed {
            return Ok(());
        }
        let Some(Drawn { depth, .. }) = &self.drawn else { return Ok(()) };
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err("the canvas gave no texture".into());
        };
        let canvas = frame.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut over = pass(&mut encoder, &canvas, depth);
        self.picture.render(&mut over);
        self.selected.outline.render(&mut over);
        self.hovered.outline.render(&mut over);
        drop(over);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }

    fn settings(&self, size: UVec2, scale: f32) -> PointSettings {
        let turn = Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch);
        let eye = turn * Vec3::Z * CAMERA_DISTANCE;
        let size = size.as_vec2();
        let mut settings = PointSettings::default();
        settings.view_proj = directx::perspective_infinite_reverse(FOV_Y, size.x / size.y, NEAR)
            * look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        settings.camera_position = eye;
        settings.viewport_px = size;
        settings.px_per_rad = size.y / (2.0 * (FOV_Y / 2.0).tan());
        settings.point_size_px = 0.7 * scale;
        settings
    }

    /// Gives the canvas and the picture a new size, and returns a depth buffer to match.
    fn resize(&mut self, size: UVec2) -> Result<wgpu::TextureView> {
        self.picture.resize(size.to_array())?;
        if let Some(old) = self.drawn.take() {
            // On the web, dropping frees nothing until the garbage collector runs.
            old.depth.texture().destroy();
        }
        self.config.width = size.x;
        self.config.height = size.y;
        self.surface.configure(&self.device, &self.config);
        let depth = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH,
            usage: TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        Ok(depth.create_view(&Default::default()))
    }
}

fn pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(0.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// Three arms of dust around a sun, which is point 0.
fn spiral(count: u32) -> Cloud {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sun = Point::new(Vec3::ZERO);
    sun.radius = 8.5;
    sun.color = [255, 214, 140];
    let dust = (1..count).map(|index| {
        // A sum of three is densest in the middle.
        let mut scatter = || random.f32() + random.f32() + random.f32() - 1.5;
        let offset = Vec3::new(scatter(), scatter() * 0.4, scatter());
        // How far along its arm it lies, from the warm centre to the blue rim.
        let along = random.f32();
        let arm = Quat::from_rotation_y((index % 3) as f32 * TAU / 3.0 + along * 5.0);
        let mut point = Point::new(arm * Vec3::X * (24.0 + 76.0 * along) + offset * 7.0);
        let color = Vec3::new(255.0, 150.0, 120.0).lerp(Vec3::new(70.0, 140.0, 255.0), along);
        point.color = (color * (0.3 + 0.7 * random.f32())).to_array().map(|code| code as u8);
        point.radius = if index % 400 == 0 { 0.9 } else { 0.1 };
        point
    });
    Cloud::new(std::iter::once(sun).chain(dust).collect())
}
