//! A 2D host with no depth buffer. It has its own camera group, and sizes its strokes in pixels.

use becalm_renderer::bytemuck::{self, Pod, Zeroable};
use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{Order, Source, View, Viewport};
use becalm_renderer::wgpu::{self, BufferUsages, TextureUsages, util::DeviceExt};
use becalm_renderer::{Pick, Picker, PickerConfig, PickerError, uniform_layout};

use crate::support::{Gpu, Image, plain_texture};

pub(crate) const SIDE: u32 = 100;
pub(crate) const STROKES: Source = Source::new(0);
pub(crate) const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

const SHADER: &str = "
@group(0) @binding(0) var<uniform> camera: mat4x4f;
const HALF_SIDE: f32 = 50.0;

struct Corner {
    @builtin(position) at: vec4f,
    // Along the stroke and across it, in pixels.
    @location(0) place: vec2f,
    // Its length and radius in pixels.
    @location(1) @interpolate(flat, either) size: vec2f,
    @location(2) @interpolate(flat, either) index: u32,
}

@vertex
fn vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) ends: vec4f,
    @location(1) depth_and_radius: vec2f,
    @location(2) index: u32,
) -> Corner {
    let start: vec2f = (camera * vec4f(ends.xy, 0.0, 1.0)).xy * HALF_SIDE;
    let span: vec2f = (camera * vec4f(ends.zw, 0.0, 1.0)).xy * HALF_SIDE - start;
    let size: vec2f = vec2f(length(span), depth_and_radius.y);
    let along: vec2f = select(vec2f(1.0, 0.0), span / size.x, size.x > 0.0);
    let side: vec2f = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let place: vec2f = side * (vec2f(size.x, 0.0) + 2.0 * size.y) - size.y;
    let at: vec2f = start + along * place.x + vec2f(-along.y, along.x) * place.y;
    return Corner(vec4f(at / HALF_SIDE, depth_and_radius.x, 1.0), place, size, index);
}

fn is_outside(in: Corner) -> bool {
    return distance(in.place, vec2f(clamp(in.place.x, 0.0, in.size.x), 0.0)) > in.size.y;
}

@fragment
fn color(in: Corner) -> @location(0) vec4f {
    if is_outside(in) { discard; }
    return vec4f(f32(in.index & 255u) / 255.0, f32(in.index >> 8u) / 255.0, 1.0, 1.0);
}

@fragment
fn id(in: Corner) -> @location(0) vec4u {
    if is_outside(in) { discard; }
    return pick_texel(pick_id(0u, in.index), 0u, in.at.z);
}
";

/// A line with round ends, or a dot if both ends are one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stroke {
    pub(crate) from: Vec2,
    pub(crate) to: Vec2,
    pub(crate) depth: f32,
    pub(crate) radius_px: f32,
    pub(crate) index: u32,
    _pad: u32,
}

impl Stroke {
    pub(crate) fn line(index: u32, from: Vec2, to: Vec2, radius_px: f32) -> Self {
        Self { from, to, depth: 0.5, radius_px, index, _pad: 0 }
    }

    pub(crate) fn dot(index: u32, at: Vec2, radius_px: f32) -> Self {
        Self::line(index, at, at, radius_px)
    }

    pub(crate) fn ends(&self) -> [Vec3; 2] {
        [self.from, self.to].map(|end| end.extend(self.depth))
    }
}

/// The centre of a pixel, under the identity camera.
pub(crate) fn pixel(x: u32, y: u32) -> Vec2 {
    Vec2::new(x as f32 + 0.5 - 50.0, 50.0 - y as f32 - 0.5) / 50.0
}

pub(crate) fn painter() -> PickerConfig {
    let mut config = crate::support::single_picks();
    config.order = Order::Painter;
    config
}

/// Calls `make` with the descriptor of the visible pipeline.
pub(crate) fn with_descriptor<T>(
    gpu: &Gpu,
    make: impl FnOnce(wgpu::RenderPipelineDescriptor) -> T,
) -> T {
    let source = wgpu::ShaderSource::Wgsl((painter().ids.wgsl() + SHADER).into());
    let module =
        &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&uniform_layout(&gpu.device))],
        ..Default::default()
    });
    make(wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Stroke>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x2, 2 => Uint32],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("color"),
            compilation_options: Default::default(),
            targets: &[Some(COLOR.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

pub(crate) struct Sketch {
    pub(crate) gpu: Gpu,
    pub(crate) strokes: Vec<Stroke>,
    pub(crate) buffer: wgpu::Buffer,
    camera: wgpu::Buffer,
    group: wgpu::BindGroup,
    visible: wgpu::RenderPipeline,
    ids: wgpu::RenderPipeline,
    screen: wgpu::TextureView,
}

impl Sketch {
    pub(crate) fn new(gpu: &Gpu, picker: &Picker, strokes: Vec<Stroke>) -> Self {
        let buffer = |contents: &[u8], usage| {
            let usage = usage | BufferUsages::COPY_DST;
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let camera = buffer(bytemuck::bytes_of(&Mat4::IDENTITY), BufferUsages::UNIFORM);
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &uniform_layout(&gpu.device),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });
        let [visible, ids] = with_descriptor(gpu, |descriptor| {
            [
                gpu.device.create_render_pipeline(&descriptor),
                picker.id_pipeline(&descriptor, "id").unwrap(),
            ]
        });
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let screen = gpu.device.create_texture(&plain_texture([SIDE; 2], COLOR, usage));
        Self {
            gpu: gpu.clone(),
            buffer: buffer(bytemuck::cast_slice(&strokes), BufferUsages::VERTEX),
            screen: screen.create_view(&Default::default()),
            strokes,
            camera,
            group,
            visible,
            ids,
        }
    }

    /// Clears the screen, and draws a pass with no depth attachment.
    pub(crate) fn draw(&self, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Image {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.screen,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations::default(),
            })],
            ..Default::default()
        }));
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.read_texture(self.screen.texture())
    }

    /// Draws the first `count` strokes. The camera's buffer is written here and nowhere else.
    pub(crate) fn frame(&self, camera: Mat4, count: usize) -> (View, Image) {
        self.gpu.queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&camera));
        let picture = self.draw(|pass| {
            pass.set_pipeline(&self.visible);
            self.draw_first(pass, count);
        });
        (View::new(camera, Viewport::whole(SIDE, SIDE), 1.0).unwrap(), picture)
    }

    pub(crate) fn draw_first(&self, pass: &mut wgpu::RenderPass<'_>, count: usize) {
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(0..4, 0..count as u32);
    }

    /// Draws the ids of these strokes, or of all if there is no list.
    pub(crate) fn draw_ids(
        &self,
        pick: &mut Pick<'_>,
        some: Option<Vec<u32>>,
    ) -> Result<(), PickerError> {
        let Some(some) = some else {
            pick.pass().set_pipeline(&self.ids);
            self.draw_first(pick.pass(), self.strokes.len());
            return Ok(());
        };
        self.draw_strokes(pick, &Vec::from_iter(some.iter().map(|&at| self.strokes[at as usize])))
    }

    pub(crate) fn draw_strokes(
        &self,
        pick: &mut Pick<'_>,
        strokes: &[Stroke],
    ) -> Result<(), PickerError> {
        if !strokes.is_empty() {
            pick.bind_list(0, bytemuck::cast_slice(strokes))?;
            pick.pass().set_pipeline(&self.ids);
            pick.pass().set_bind_group(0, &self.group, &[]);
            pick.pass().draw(0..4, 0..strokes.len() as u32);
        }
        Ok(())
    }
}

/// The index of the stroke that a picture shows at a pixel.
pub(crate) fn shown(picture: &Image, x: u32, y: u32) -> Option<u32> {
    let [low, high, lit, _] = picture.at(x, y);
    (lit != 0).then_some(u32::from(low) | u32::from(high) << 8)
}
