//! A renderer with its own shader, vertex layout and uniforms gains hover and click.
//!
//! It draws two panels, a draw each, and a row of tiles in one instanced draw. What picking adds
//! is marked `PICKING`.

use std::error::Error;

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::picking::{Button, Event, Input, LogicalPos, Object, Source, View, Viewport};
use becalm_renderer::wgpu::{self, BufferUsages, TextureFormat, util::DeviceExt};
use becalm_renderer::{
    ID_FORMAT, Pick, Pickable, Picker, PickerConfig, PickerError, pick_depth, uniform_layout,
};

const SHADER: &str = "
struct Camera { clip_from_world: mat4x4f }
struct Draw { source: u32, first_index: u32, half_size: f32, shade: f32 }
@group(0) @binding(0) var<uniform> camera: Camera;
@group(1) @binding(0) var<uniform> draw: Draw;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) instance: u32,
}

@vertex
fn vertex(
    @location(0) centre: vec3f,
    @builtin(vertex_index) corner: u32,
    @builtin(instance_index) instance: u32,
) -> Corner {
    let side: vec2f = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let world: vec3f = centre + vec3f(side * draw.half_size, 0.0);
    return Corner(camera.clip_from_world * vec4f(world, 1.0), instance);
}

@fragment
fn color() -> @location(0) vec4f {
    return vec4f(vec3f(draw.shade), 1.0);
}

// PICKING. Here `position.xy` is relative to the pick window, not to the frame.
@fragment
fn id(in: Corner) -> @location(0) vec4u {
    return pick_texel(pick_id(draw.source, draw.first_index + in.instance), 0u, in.position.z);
}
";

const SIZE: [u32; 2] = [640, 480];
const PANELS: Source = Source::new(0);
const TILES: Source = Source::new(1);

struct Draw {
    source: Source,
    block: wgpu::BindGroup,
    centres: wgpu::Buffer,
    count: u32,
}

struct Host {
    camera: Mat4,
    draws: Vec<Draw>,
    visible: wgpu::RenderPipeline,
    ids: wgpu::RenderPipeline, // PICKING
}

// PICKING
impl Pickable for Host {
    fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(&self.camera)
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        pick.pass().set_pipeline(&self.ids);
        pick.bind_uniforms(0, pick.snapshot())?;
        for draw in &self.draws {
            if pick.includes(draw.source) {
                draw.record(pick.pass());
            }
        }
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.draws.iter().any(|draw| draw.source == object.source)
    }
}

fn run() -> Result<Vec<Event>, Box<dyn Error>> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let config = PickerConfig::default(); // PICKING
    let mut picker = Picker::new(&device, &queue, config)?; // PICKING
    let host = Host::new(&device, config);
    host.draw_frame(&device, &queue);

    // PICKING: after each frame.
    let view = View::new(host.camera, Viewport::whole(SIZE[0], SIZE[1]), 1.0)?;
    picker.frame_drawn(view, &[&host])?;

    // PICKING: for each event from the window. None of this draws a frame.
    let [tile, panel, sky] = [(424.0, 240.0), (200.0, 180.0), (5.0, 5.0)];
    let at = |(x, y)| LogicalPos::new(x, y);
    let mut events = Vec::new();
    for input in [
        Input::Moved(at(tile)),
        Input::Moved(at(panel)),
        Input::Pressed(Button::Primary, at(panel)),
        Input::Released(Button::Primary, at(panel)),
        Input::Moved(at(sky)),
    ] {
        picker.input(input);
        picker.update(&[&host]);
        // An event loop would poll without waiting, and come back while this holds.
        while picker.needs_poll() {
            device.poll(wgpu::PollType::wait_indefinitely())?;
            picker.update(&[&host]);
        }
        events.extend(std::iter::from_fn(|| picker.next_event()));
    }
    Ok(events)
}

fn main() -> Result<(), Box<dyn Error>> {
    for event in run()? {
        println!("{event:?}");
    }
    Ok(())
}

impl Host {
    fn new(device: &wgpu::Device, config: PickerConfig) -> Self {
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("host"),
            source: wgpu::ShaderSource::Wgsl((config.ids.wgsl() + SHADER).into()), // PICKING
        });
        let uniforms = uniform_layout(device);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("host"),
            bind_group_layouts: &[Some(&uniforms), Some(&uniforms)],
            immediate_size: 0,
        });
        let pipeline = |fragment, format: TextureFormat, depth| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("vertex"),
                    compilation_options: Default::default(),
                    buffers: &[Some(wgpu::VertexBufferLayout {
                        array_stride: size_of::<Vec3>() as u64,
                        step_mode: wgpu::VertexStepMode::Instance,
                        attributes: &wgpu::vertex_attr_array![0 => Float32x3],
                    })],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(format.into())],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: Some(depth),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let depth = wgpu::DepthStencilState {
            format: TextureFormat::Depth24Plus,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        };
        let tiles = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|x| Vec3::new(x, 0.0, 1.0));
        Self {
            camera: directx::perspective(60_f32.to_radians(), 4.0 / 3.0, 0.1, 100.0)
                * view::look_at_mat4(Vec3::Z * 5.0, Vec3::ZERO, Vec3::Y),
            draws: vec![
                // An id per draw.
                Draw::new(device, PANELS, 0, 1.0, &[Vec3::X * 1.5]),
                Draw::new(device, PANELS, 1, 1.0, &[Vec3::X * -1.5]),
                // An id per instance.
                Draw::new(device, TILES, 0, 0.25, &tiles),
            ],
            visible: pipeline("color", TextureFormat::Rgba8UnormSrgb, depth),
            ids: pipeline("id", ID_FORMAT, pick_depth(config.depth)), // PICKING
        }
    }

    fn draw_frame(&self, device: &wgpu::Device, queue: &wgpu::Queue) {
        let attachment = |format| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("frame"),
                size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &attachment(TextureFormat::Rgba8UnormSrgb),
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &attachment(TextureFormat::Depth24Plus),
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    ..Default::default()
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.visible);
        pass.set_bind_group(0, &uniform(device, bytemuck::bytes_of(&self.camera)), &[]);
        self.draws.iter().for_each(|draw| draw.record(&mut pass));
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}

impl Draw {
    fn new(device: &wgpu::Device, source: Source, first: u32, half: f32, centres: &[Vec3]) -> Self {
        let block = [source.get(), first, half.to_bits(), (1.1 - half).to_bits()];
        Self {
            source,
            block: uniform(device, bytemuck::bytes_of(&block)),
            centres: buffer(device, bytemuck::cast_slice(centres), BufferUsages::VERTEX),
            count: centres.len() as u32,
        }
    }

    fn record(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(1, &self.block, &[]);
        pass.set_vertex_buffer(0, self.centres.slice(..));
        pass.draw(0..4, 0..self.count);
    }
}

fn buffer(device: &wgpu::Device, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("host"),
        contents,
        usage,
    })
}

fn uniform(device: &wgpu::Device, bytes: &[u8]) -> wgpu::BindGroup {
    let buffer = buffer(device, bytes, BufferUsages::UNIFORM);
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("host"),
        layout: &uniform_layout(device),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
    })
}

#[test]
fn names_instances_and_draws_and_finds_their_surfaces() {
    let events = run().expect("this test needs a GPU or a software adapter: run `./dev test`");
    let [
        Event::Hover(Some(tile)),
        Event::Hover(Some(panel)),
        Event::Click { button: Button::Primary, hit: Some(clicked), .. },
        Event::Hover(None),
    ] = events[..]
    else {
        panic!("{events:?}");
    };
    assert_eq!((tile.object.source, tile.object.index), (TILES, 3));
    assert!(tile.position.distance(Vec3::new(1.0, 0.0, 1.0)) < 0.01, "{tile:?}");
    assert_eq!((panel.object.source, panel.object.index), (PANELS, 1));
    assert_eq!(clicked, panel);
}
