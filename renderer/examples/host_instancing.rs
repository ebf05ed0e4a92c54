//! A host with its own attributes and shader, and none of our layers. It hands over its whole
//! world each frame, only what changed is uploaded, and its moving cubes can be picked.
//!
//! The lines marked `FAST` make a pick draw only the cubes at the pointer. Without them,
//! `draw_ids` would draw every slot as the frame does, for the same answers at the cost of a frame.

pub(crate) mod common;

use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::instancing::{Instances, attribute_set};
use becalm_renderer::picking::{Bounds, BoundsIndex}; // FAST
use becalm_renderer::picking::{Button, Event, Input, LogicalPos, Object, Source, View, Viewport};
use becalm_renderer::{ID_FORMAT, Mirror, Pick, Pickable, Picker, PickerConfig, PickerError};
use becalm_renderer::{Store, pick_depth, uniform_layout, wgpu, wgpu::VertexStepMode::Instance};
use common::{COLOR, Gpu, Outcome};

attribute_set! {
    /// A freed slot is filled with zeroes, so it has no size and draws nothing.
    #[derive(Clone, Copy)]
    pub(crate) struct Cube {
        /// The centre, and half the side in `w`.
        pub(crate) place: [f32; 4] as PLACE,
        pub(crate) color: [u8; 4] as COLOR,
    }
}

const SHADER: &str = "
@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;
@group(1) @binding(0) var<storage> places: array<vec4f>;
@group(1) @binding(1) var<storage> colors: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) @interpolate(flat, either) slot: u32,
}

// A cube as one strip of 14 vertices. Each mask has a bit for each of them.
fn corner(vertex: u32, slot: u32) -> Corner {
    let side: vec3f = vec3f((vec3u(0x287a, 0x02af, 0x31e3) >> vec3u(vertex)) & vec3u(1)) * 2.0 - 1.0;
    let world: vec3f = places[slot].xyz + side * places[slot].w;
    let color: vec4f = unpack4x8unorm(colors[slot]) * (0.8 + 0.2 * side.y);
    return Corner(clip_from_world * vec4f(world, 1.0), color, slot);
}

@vertex fn every_slot(@builtin(vertex_index) vertex: u32, @builtin(instance_index) slot: u32) -> Corner {
    return corner(vertex, slot);
}

@vertex fn listed(@builtin(vertex_index) vertex: u32, @location(0) slot: u32) -> Corner { // FAST
    return corner(vertex, slot); // FAST
} // FAST

@fragment fn color(in: Corner) -> @location(0) vec4f {
    return vec4f(in.color.rgb, 1.0);
}

@fragment fn id(in: Corner) -> @location(0) vec4u {
    return pick_texel(pick_id(0u, in.slot), 0u, in.position.z);
}";

/// The length of the shader's strip.
const CUBE_VERTICES: u32 = 14;
const CUBES: Source = Source::new(0);
const PIXELS: u32 = 512;
const SIDE: u64 = 100;
/// The key of the cube in the middle of the floor.
const JUMPER: u64 = SIDE * SIDE / 2 + SIDE / 2;

fn jumper_height(frame: u8) -> f32 {
    2.0 * f32::from(frame + 1)
}

/// A floor of cubes. The middle one rises with each frame, and from frame 3 it has another key.
fn world(frame: u8) -> impl Iterator<Item = (u64, Cube)> {
    (0..SIDE * SIDE).map(move |key| {
        let [x, z] = [key % SIDE, key / SIDE].map(|cell| cell as f32 - SIDE as f32 / 2.0);
        let y = if key == JUMPER { jumper_height(frame) } else { 0.0 };
        let cube =
            Cube { place: [x, y, z, 0.4], color: [(key * 25) as u8, (key / 4) as u8, 200, 255] };
        (if key == JUMPER && frame >= 3 { SIDE * SIDE } else { key }, cube)
    })
}

/// The sphere through a cube's corners, which are √3 half sides from its centre. FAST
fn bounds(cube: Cube) -> Option<Bounds> {
    let [x, y, z, half_side] = cube.place; // FAST
    Bounds::of_sphere([x, y, z], half_side * 1.74) // FAST
}

pub(crate) struct Host {
    pub(crate) camera: Mat4,
    pub(crate) cubes: Instances<Cube>,
    mirror: Mirror<Cube>,
    index: BoundsIndex, // FAST
    layout: wgpu::BindGroupLayout,
    group: Option<wgpu::BindGroup>,
    visible: wgpu::RenderPipeline,
    ids: wgpu::RenderPipeline,
}

impl Pickable for Host {
    fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(&self.camera)
    }

    fn revision(&self) -> u64 {
        self.mirror.revision()
    }

    fn sources(&self) -> Option<Vec<Source>> {
        Some(vec![CUBES])
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let slots = pick.search_bounds(CUBES, &self.index); // FAST
        let slots = slots.unwrap_or_else(|| (0..self.mirror.slot_count()).collect()); // FAST
        pick.bind_list(0, bytemuck::cast_slice(&slots))?; // FAST
        if pick.includes(CUBES) && !slots.is_empty() {
            pick.bind_uniforms(0, pick.snapshot())?;
            pick.pass().set_bind_group(1, &self.group, &[]);
            pick.pass().set_pipeline(&self.ids);
            pick.pass().draw(0..CUBE_VERTICES, 0..slots.len() as u32);
        }
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        object.source == CUBES
    }

    /// So a hit never names a cube that is gone, or the one that has taken its slot since.
    fn store(&self) -> Option<(Source, &dyn Store)> {
        Some((CUBES, &self.cubes))
    }
}

impl Host {
    /// Brings the GPU and the index up to date, and gives the bytes that it uploaded.
    pub(crate) fn upload(&mut self, gpu: &Gpu) -> Outcome<u64> {
        // Update the index first, since the upload clears the record of which cubes moved, came or went.
        let living = |slot| self.cubes.get(self.cubes.handle_at(slot)?); // FAST
        let moved = self.cubes.dirty_slots(Cube::PLACE); // FAST
        self.index.update(moved.map(|slot| (slot, living(slot).and_then(bounds)))); // FAST
        let uploaded = self.mirror.upload(&mut self.cubes)?;
        if uploaded.buffers_replaced || self.group.is_none() {
            let columns = [self.mirror.buffer(Cube::PLACE), self.mirror.buffer(Cube::COLOR)];
            let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
            let entries: Vec<_> =
                (0..).zip(columns.map(wgpu::Buffer::as_entire_binding)).map(entry).collect();
            let descriptor =
                wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
            self.group = Some(gpu.device.create_bind_group(&descriptor));
        }
        Ok(uploaded.counters.bytes_uploaded)
    }

    fn draw(&self, gpu: &Gpu) {
        let camera = gpu.uniform(bytemuck::bytes_of(&self.camera));
        gpu.draw_frame([PIXELS; 2], 1.0, |pass| {
            pass.set_pipeline(&self.visible);
            pass.set_bind_group(0, &camera, &[]);
            pass.set_bind_group(1, &self.group, &[]);
            pass.draw(0..CUBE_VERTICES, 0..self.mirror.slot_count());
        });
    }

    pub(crate) fn new(Gpu { device, queue }: &Gpu, config: PickerConfig) -> Outcome<Self> {
        let entries = [0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: true },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        });
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&uniform_layout(device)), Some(&layout)],
            ..Default::default()
        });
        let source = wgpu::ShaderSource::Wgsl((config.ids.wgsl() + SHADER).into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let depth = pick_depth(config.depth);
        let pipeline =
            |[vertex, fragment]: [&str; 2], buffers: &[_], format: wgpu::TextureFormat| {
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(fragment),
                    layout: Some(&pipeline_layout),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some(vertex),
                        compilation_options: Default::default(),
                        buffers,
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
                    depth_stencil: Some(depth.clone()),
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                })
            };
        let attributes = &wgpu::vertex_attr_array![0 => Uint32]; // FAST
        let list = wgpu::VertexBufferLayout { array_stride: 4, step_mode: Instance, attributes }; // FAST
        let eye = Vec3::new(0.0, 12.0, 20.0);
        Ok(Self {
            camera: directx::perspective(1.0, 1.0, 0.5, 200.0)
                * look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            cubes: Instances::default(),
            mirror: Mirror::new(device, queue, wgpu::BufferUsages::STORAGE)?,
            index: BoundsIndex::default(), // FAST
            group: None,
            visible: pipeline(["every_slot", "color"], &[], COLOR),
            ids: pipeline(["listed", "id"], &[Some(list)], ID_FORMAT),
            layout,
        })
    }
}

/// What happened in one frame.
#[derive(Debug, PartialEq)]
struct Report {
    bytes_uploaded: u64,
    /// The key that a click on the rising cube found.
    clicked: Option<u64>,
}

fn run() -> Outcome<Vec<Report>> {
    // The shader reads storage buffers, so this asks for more than WebGL2's limits.
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let gpu = Gpu { device, queue };
    let mut picker = Picker::new(&gpu.device, &gpu.queue, PickerConfig::default())?;
    let mut host = Host::new(&gpu, PickerConfig::default())?;
    let view = View::new(host.camera, Viewport::whole(PIXELS, PIXELS), 1.0)?;

    let mut reports = Vec::new();
    for frame in 0..4 {
        host.cubes.sync(world(frame))?;
        let bytes_uploaded = host.upload(&gpu)?;
        host.draw(&gpu);
        picker.frame_drawn(view, &[&host])?;

        let at: LogicalPos = view.project([0.0, jumper_height(frame), 0.0]).ok_or("out of view")?;
        picker.input(Input::Pressed(Button::Primary, at));
        picker.input(Input::Released(Button::Primary, at));
        picker.update(&[&host]);
        // The world moves on while the click is in flight. After frame 2, its cube is replaced.
        host.cubes.sync(world(frame + 1))?;
        while picker.needs_poll() {
            gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
            picker.update(&[&host]);
        }
        while let Some(event) = picker.next_event() {
            if let Event::Click { hit, .. } = event {
                let cube = hit.and_then(|hit| host.cubes.handle_at(hit.object.index));
                let clicked = cube.and_then(|cube| host.cubes.key_of(cube));
                reports.push(Report { bytes_uploaded, clicked });
            }
        }
        if let Some((_, why)) = picker.slow_pick() {
            return Err(format!("a pick drew every cube, because {why}").into());
        }
    }
    Ok(reports)
}

fn main() -> Outcome {
    for (frame, Report { bytes_uploaded, clicked }) in run()?.iter().enumerate() {
        println!("frame {frame}: uploaded {bytes_uploaded} bytes, and a click found {clicked:?}");
    }
    Ok(())
}

#[test]
fn only_changes_are_uploaded_and_a_click_follows_its_cube_until_that_is_replaced() {
    // A cube is 20 bytes.
    let expected =
        [(10_000 * 20, Some(JUMPER)), (16, Some(JUMPER)), (16, None), (20, Some(SIDE * SIDE))];
    let reports = run().expect("this test needs an adapter: run `./dev test`");
    assert_eq!(
        reports,
        expected.map(|(bytes_uploaded, clicked)| Report { bytes_uploaded, clicked })
    );
}
