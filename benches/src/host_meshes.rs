//! A host's own instanced cubes, drawn from a `Mirror` and picked through an index of bounds.

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::instancing::{Handle, Instances, attribute_set};
use becalm_renderer::picking::{Bounds, BoundsIndex, Object, Source};
use becalm_renderer::wgpu::{self, util::DeviceExt};
use becalm_renderer::{
    ID_FORMAT, Mirror, Pick, Pickable, Picker, PickerConfig, PickerError, pick_depth,
    uniform_layout,
};
use fastrand::Rng;

use crate::gpu::Gpu;
use crate::hard::meshes::{CUBE_INDICES, hover, scattered};
use crate::scenes::{DEPTH, Scene};
use crate::timing::{medians, print_ratio, print_time};

const COUNT: usize = 100_000;
const CUBES: Source = Source::new(0);
const SHADER: &str = "
@group(0) @binding(0) var<uniform> camera: mat4x4f;
@group(1) @binding(0) var<storage> matrices: array<mat4x4f>;
@group(1) @binding(1) var<storage> generations: array<u32>;

struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) handle: vec2u }

@vertex fn vertex(@builtin(vertex_index) bits: u32, @location(0) slot: u32) -> Corner {
    let corner: vec3f = vec3f((vec3u(bits) >> vec3u(0, 1, 2)) & vec3u(1)) * 2.0 - 1.0;
    return Corner(camera * (matrices[slot] * vec4f(corner, 1.0)), vec2u(slot, generations[slot]));
}

@fragment fn id(in: Corner) -> @location(0) vec4u {
    return pick_texel(pick_id(0u, in.handle.x), in.handle.y, in.at.z);
}";

attribute_set! {
    #[derive(Clone, Copy, Default)]
    struct Cube {
        matrix: Mat4 as MATRIX,
    }
}

struct Host {
    camera: Mat4,
    cubes: Instances<Cube>,
    mirror: Mirror<Cube>,
    index: BoundsIndex,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    indices: wgpu::Buffer,
}

impl Pickable for Host {
    fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(&self.camera)
    }

    fn revision(&self) -> u64 {
        self.mirror.revision()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let slots = pick.search_bounds(CUBES, &self.index);
        let slots = slots.unwrap_or_else(|| (0..self.cubes.slot_count()).collect());
        if !slots.is_empty() {
            pick.bind_list(0, bytemuck::cast_slice(&slots))?;
            pick.bind_uniforms(0, pick.snapshot())?;
            pick.pass().set_pipeline(&self.pipeline);
            pick.pass().set_bind_group(1, &self.group, &[]);
            pick.pass().set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
            pick.pass().draw_indexed(0..36, 0, 0..slots.len() as u32);
        }
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.cubes.contains(Handle::from_parts(object.index, object.tag))
    }
}

impl Host {
    fn new(gpu: &Gpu, config: PickerConfig, rng: &mut Rng) -> Self {
        let (device, mut cubes, mut index) =
            (&gpu.device, Instances::default(), BoundsIndex::default());
        (0..COUNT).for_each(|_| _ = cubes.insert(Cube { matrix: scattered(rng, COUNT) }));
        let mut mirror = Mirror::new(device, &gpu.queue, wgpu::BufferUsages::STORAGE)
            .unwrap()
            .with_generations();
        upload(&mut cubes, &mut mirror, &mut index);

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
        let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let entries = [(0, mirror.buffer(Cube::MATRIX)), (1, mirror.generations().unwrap())].map(
            |(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            },
        );
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        let source = wgpu::ShaderSource::Wgsl((config.ids.wgsl() + SHADER).into());
        let module =
            &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let slots = wgpu::VertexBufferLayout {
            array_stride: 4,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Uint32],
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&uniform_layout(device)), Some(layout)],
                ..Default::default()
            })),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(slots)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(ID_FORMAT.into())],
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(pick_depth(config.depth)),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let indices = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&CUBE_INDICES),
            usage: wgpu::BufferUsages::INDEX,
        });
        Self {
            camera: Scene::Cube.clip_from_world(),
            cubes,
            mirror,
            index,
            pipeline,
            group,
            indices,
        }
    }

    /// Makes 1% of the cubes jump.
    fn advance(&mut self, gpu: &Gpu, rng: &mut Rng) {
        for _ in 0..COUNT / 100 {
            let cube = self.cubes.handle_at(rng.u32(..COUNT as u32)).unwrap();
            self.cubes.set(cube, Cube::MATRIX, scattered(rng, COUNT)).unwrap();
        }
        upload(&mut self.cubes, &mut self.mirror, &mut self.index);
        gpu.queue.submit([]);
        gpu.wait();
    }
}

fn upload(cubes: &mut Instances<Cube>, mirror: &mut Mirror<Cube>, index: &mut BoundsIndex) {
    let bounds = |slot: u32| {
        Bounds::of_box([Vec3::NEG_ONE, Vec3::ONE], cubes.column(Cube::MATRIX)[slot as usize])
    };
    index.update(cubes.dirty_slots(Cube::MATRIX).map(|slot| (slot, bounds(slot))));
    mirror.upload(cubes).unwrap();
}

/// Prints `host_meshes_over_floor`, for hovers between 200 frames in which 1% of the cubes jump.
///
/// # Panics
/// If an answer differs from that of drawing every cube, or few are hits.
pub fn report(gpu: &Gpu) {
    let (mut config, mut rng) = (PickerConfig::default(), Rng::with_seed(1));
    config.depth = DEPTH;
    let mut host = Host::new(gpu, config, &mut rng);
    let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
    let (mut floor, mut pointers) = (crate::pick::floor(gpu), Scene::Cube.pointers());
    let (mut times, mut hits) = ([vec![], vec![]], 0);
    for _ in 0..200 {
        host.advance(gpu, &mut rng);
        picker.frame_drawn(Scene::Cube.view(), &[&host]).unwrap();
        let mut ours =
            || hits += hover(gpu, &mut picker, &host, pointers.next().unwrap()).iter().count();
        let round = medians(1, [(5, &mut floor), (5, &mut ours)]);
        times.iter_mut().zip(round).for_each(|(times, time)| times.push(time));
    }
    assert!(hits > 500, "{hits} of 2,000 hovers hit");

    config.candidate_bytes = 0;
    let mut unculled = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
    unculled.frame_drawn(Scene::Cube.view(), &[&host]).unwrap();
    for pointer in pointers.take(5) {
        assert_eq!(
            hover(gpu, &mut picker, &host, pointer),
            hover(gpu, &mut unculled, &host, pointer)
        );
    }
    let [floor, ours] = times.map(crate::timing::median);
    print_time("a host's pick in 100,000 cubes, 1% of them moving", ours);
    print_ratio("host_meshes_over_floor", ours, floor);
}
