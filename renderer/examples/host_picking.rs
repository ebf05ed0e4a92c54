//! A renderer with its own shader, vertex layout and uniforms gains hover and click.
//!
//! It draws two panels, a draw each, and a row of tiles in one instanced draw. What picking adds
//! is marked `PICKING`.

mod common;

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::picking::{Button, Event, Input, LogicalPos, Object, Source, View, Viewport};
use becalm_renderer::{Pick, Pickable, Picker, PickerConfig, PickerError};
use becalm_renderer::{bytemuck, wgpu};

use common::{COLOR, Gpu, Outcome, Pipelines, depth_test};

const SHADER: &str = "
struct Camera { clip_from_world: mat4x4f }
struct Draw { source: u32, first_index: u32, half_size: f32, shade: f32 }
@group(0) @binding(0) var<uniform> camera: Camera;
@group(1) @binding(0) var<uniform> draw: Draw;

struct Corner {
    @builtin(position) position: vec4f,
    // PICKING. An integer varying must be flat, and `either` is the kind that GL has.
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

fn run() -> Outcome<Vec<Event>> {
    let gpu = Gpu::headless()?;
    let config = PickerConfig::default(); // PICKING
    let mut picker = Picker::new(&gpu.device, &gpu.queue, config)?; // PICKING
    let host = Host::new(&gpu, &picker, config)?;
    gpu.draw_frame(SIZE, 1.0, |pass| {
        pass.set_pipeline(&host.visible);
        pass.set_bind_group(0, &gpu.uniform(bytemuck::bytes_of(&host.camera)), &[]);
        host.draws.iter().for_each(|draw| draw.record(pass));
    });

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
            gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
            picker.update(&[&host]);
        }
        events.extend(std::iter::from_fn(|| picker.next_event()));
    }
    Ok(events)
}

fn main() -> Outcome {
    for event in run()? {
        println!("{event:?}");
    }
    Ok(())
}

impl Host {
    fn new(gpu: &Gpu, picker: &Picker, config: PickerConfig) -> Outcome<Self> {
        let source = SHADER.to_owned() + &config.ids.wgsl(); // PICKING
        let shader = gpu.shader(&source, 2, &[&wgpu::vertex_attr_array![0 => Float32x3]]);
        let tiles = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|x| Vec3::new(x, 0.0, 1.0));
        let Pipelines { visible, ids } =
            shader.pipelines(picker, COLOR, depth_test(wgpu::CompareFunction::Less))?;
        Ok(Self {
            camera: directx::perspective(60_f32.to_radians(), 4.0 / 3.0, 0.1, 100.0)
                * view::look_at_mat4(Vec3::Z * 5.0, Vec3::ZERO, Vec3::Y),
            draws: vec![
                // An id per draw.
                Draw::new(gpu, PANELS, 0, 1.0, &[Vec3::X * 1.5]),
                Draw::new(gpu, PANELS, 1, 1.0, &[Vec3::X * -1.5]),
                // An id per instance.
                Draw::new(gpu, TILES, 0, 0.25, &tiles),
            ],
            visible,
            ids,
        })
    }
}

impl Draw {
    fn new(gpu: &Gpu, source: Source, first: u32, half: f32, centres: &[Vec3]) -> Self {
        let block = [source.get(), first, half.to_bits(), (1.1 - half).to_bits()];
        Self {
            source,
            block: gpu.uniform(bytemuck::bytes_of(&block)),
            centres: gpu.vertex_buffer(bytemuck::cast_slice(centres)),
            count: centres.len() as u32,
        }
    }

    fn record(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(1, &self.block, &[]);
        pass.set_vertex_buffer(0, self.centres.slice(..));
        pass.draw(0..4, 0..self.count);
    }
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
