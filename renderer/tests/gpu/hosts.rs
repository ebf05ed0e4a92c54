//! The recipes that the manual gives to hosts with their own shaders.

use becalm_renderer::bytemuck::{self, Pod, Zeroable};
use becalm_renderer::glam::{DVec3, Mat4, Vec3};
use becalm_renderer::instancing::{Handle, Instances, attribute_set};
use becalm_renderer::picking::{
    Button, Event, Hit, Input, LogicalPos, Object, Source, View, Viewport,
};
use becalm_renderer::picking::{Lasso, LogicalRect, Question};
use becalm_renderer::wgpu::{self, BufferUsages, util::DeviceExt};
use becalm_renderer::{
    FrameLog, Probe, Store, pick_depth, uniform_layout, uniforms::uniform_block,
};
use becalm_renderer::{ID_FORMAT, Mirror, Pick, Pickable, Picker, PickerConfig, PickerError};

use crate::{platform::block_on, support::Gpu};

/// The camera shares its group with the size of a tile.
const SHADER: &str = "
struct Camera { clip_from_world: mat4x4f }
@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> half_size: vec4f;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) index: u32,
    @location(1) @interpolate(flat, either) tag: u32,
}

@vertex
fn vertex(
    @builtin(vertex_index) corner: u32,
    @builtin(instance_index) slot: u32,
    @location(0) centre: vec3f,
    @location(1) first_index: u32,
    @location(2) generation: u32,
) -> Corner {
    let side: vec3f = vec3f(f32(corner & 1u), f32(corner >> 1u), 0.5) * 2.0 - 1.0;
    let position: vec4f = camera.clip_from_world * vec4f(centre + side * half_size.xyz, 1.0);
    return Corner(position, first_index + slot, generation);
}

@fragment
fn id(in: Corner) -> @location(0) vec4u {
    return pick_texel(pick_id(0u, in.index), in.tag, in.position.z);
}
";

/// A host's struct as it already had it, with no type of our glam.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    centre: [f32; 3],
    first_index: u32,
}

attribute_set! {
    #[derive(Clone, Copy, Default)]
    struct Tile {
        placement: Placement as PLACEMENT,
    }
}

uniform_block! {
    struct Camera {
        clip_from_world: [[f32; 4]; 4],
    }
}

fn tile(centre: [f32; 3]) -> Tile {
    Tile { placement: Placement { centre, first_index: 0 } }
}

fn module(gpu: &Gpu, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

/// Squares of side 0.2, in a view of 100 by 100 pixels.
struct Tiles {
    camera: Camera,
    camera_buffer: wgpu::Buffer,
    own_group: wgpu::BindGroup,
    ids: wgpu::RenderPipeline,
    instances: Instances<Tile>,
    mirror: Mirror<Tile>,
    first_index: u32,
    log: Option<FrameLog>,
    /// Whether it names its store, and ignores tags.
    names_store: bool,
}

impl Pickable for Tiles {
    fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(&self.camera)
    }

    fn revision(&self) -> u64 {
        self.mirror.revision()
    }

    fn frames(&self) -> Option<&FrameLog> {
        self.log.as_ref()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        pick.bind_uniforms(1, pick.snapshot())?;
        let pass = pick.pass();
        pass.set_pipeline(&self.ids);
        pass.set_bind_group(0, &self.own_group, &[]);
        pass.set_vertex_buffer(0, self.mirror.buffer(Tile::PLACEMENT).slice(..));
        pass.set_vertex_buffer(1, self.mirror.generations().unwrap().slice(..));
        pass.draw(0..4, 0..self.mirror.slot_count());
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        let slot = object.index - self.first_index;
        self.names_store || self.instances.contains(Handle::from_parts(slot, object.tag))
    }

    /// It lists every slot that the frame drew.
    fn objects_in(&self, probe: &Probe<'_>, _: &Lasso) -> Vec<Object> {
        (0..self.mirror.slot_count())
            .flat_map(|slot| probe.config().ids.name(Source::new(0), slot, 0))
            .collect()
    }

    fn store(&self) -> Option<(Source, &dyn Store)> {
        self.names_store.then_some((Source::new(0), &self.instances))
    }
}

impl Tiles {
    fn new(gpu: &Gpu, shader: &str) -> (Self, Picker) {
        let device = &gpu.device;
        let config = crate::support::single_picks();
        // The id pass reads its camera from a spare group, and all else from the host's own.
        let source = shader.replace("@group(0) @binding(0)", "@group(1) @binding(0)");
        let module = &module(gpu, &(source + &config.ids.wgsl()));

        let camera = Camera { clip_from_world: Mat4::IDENTITY.to_cols_array_2d() };
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let buffers =
            [bytemuck::bytes_of(&camera), bytemuck::bytes_of(&[0.1_f32; 4])].map(|contents| {
                device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents,
                    usage,
                })
            });
        let own_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }),
        });
        let own_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &own_layout,
            entries: &[0, 1].map(|binding| wgpu::BindGroupEntry {
                binding,
                resource: buffers[binding as usize].as_entire_binding(),
            }),
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&own_layout), Some(&uniform_layout(device))],
            immediate_size: 0,
        });
        let step_mode = wgpu::VertexStepMode::Instance;
        let vertices = |array_stride, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        };
        let ids = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[
                    vertices(16, &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32]),
                    vertices(4, &wgpu::vertex_attr_array![2 => Uint32]),
                ],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(ID_FORMAT.into())],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: Some(pick_depth(config.depth)),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let mirror =
            Mirror::new(device, &gpu.queue, BufferUsages::VERTEX).unwrap().with_generations();
        let [camera_buffer, _] = buffers;
        let instances = Instances::default();
        let tiles = Self {
            camera,
            camera_buffer,
            own_group,
            ids,
            instances,
            mirror,
            first_index: 0,
            log: None,
            names_store: false,
        };
        (tiles, Picker::new(device, &gpu.queue, config).unwrap())
    }

    /// All that a frame does, but for drawing it.
    fn frame(&mut self, picker: &mut Picker, list: &[(u64, Tile)]) {
        self.instances.sync(list.iter().copied()).unwrap();
        self.mirror.upload(&mut self.instances).unwrap();
        let view = View::new(self.camera.clip_from_world, Viewport::whole(100, 100), 1.0).unwrap();
        picker.frame_drawn(view, &[self]).unwrap();
    }

    fn key(&self, hit: Option<Hit>) -> Option<u64> {
        self.instances.key_of(Handle::from_parts(hit?.object.index, hit?.object.tag))
    }
}

#[test]
fn a_camera_that_shares_its_group_is_picked_as_it_was_drawn() {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    tiles.frame(&mut picker, &[(7, tile([0.0, 0.0, 0.5]))]);
    tiles.camera.clip_from_world[3][0] = 0.6;
    gpu.queue.write_buffer(&tiles.camera_buffer, 0, tiles.uniforms());
    let keys = [54.0, 56.0, 80.0].map(|x| tiles.key(gpu.hover(&mut picker, &[&tiles], [x, 50.0])));
    assert_eq!(keys, [Some(7), None, None]);
}

#[test]
fn an_insertion_into_full_buffers_leaves_picks_the_old_picture() {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    let list = Vec::from_iter((0..16).map(|key| (key, tile([key as f32, 0.0, 0.5]))));
    tiles.frame(&mut picker, &list);
    assert_eq!(tiles.instances.capacity(), tiles.mirror.slot_count());
    tiles.instances.insert(tile([0.0, 0.0, 0.1]));
    assert_eq!(tiles.key(gpu.hover(&mut picker, &[&tiles], [50.0, 50.0])), Some(0));
}

#[test]
fn a_log_gives_each_view_its_own_camera() {
    let gpu = Gpu::new();
    let (mut tiles, main) = Tiles::new(&gpu, SHADER);
    let mut pickers = [main, Picker::new(&gpu.device, &gpu.queue, Default::default()).unwrap()];
    tiles.frame(&mut pickers[0], &[(7, tile([0.0, 0.0, 0.5]))]);
    let mut log = FrameLog::new(&gpu.device, tiles.uniforms());
    let cameras = [0.0, 0.6].map(|x| Mat4::from_translation(Vec3::X * x));
    for camera in cameras {
        log.prepared(camera, None, bytemuck::bytes_of(&camera), false);
    }
    tiles.log = Some(log);
    for ((picker, camera), expected) in pickers.iter_mut().zip(cameras).zip([50.0, 80.0]) {
        let view = View::new(camera, Viewport::whole(100, 100), 1.0).unwrap();
        picker.frame_drawn(view, &[&tiles]).unwrap();
        for x in [50.0, 80.0] {
            let key = tiles.key(gpu.hover(picker, &[&tiles], [x, 50.0]));
            assert_eq!(key, (x == expected).then_some(7));
        }
    }
}

#[test]
fn a_click_in_flight_never_names_the_key_that_took_the_slot() {
    click_as_keys_change(false);
}

#[test]
fn a_part_that_names_its_store_needs_no_tag_for_that() {
    click_as_keys_change(true);
}

#[test]
fn a_lasso_that_sees_through_names_no_next_occupant_of_a_named_store() {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    tiles.names_store = true;
    let same = tile([0.0, 0.0, 0.5]);
    tiles.frame(&mut picker, &[(1, same), (2, same)]);
    tiles.instances.sync([(3, same), (2, same)]).unwrap();
    let mut lasso =
        Question::rect(LogicalRect::new(LogicalPos::default(), LogicalPos::new(99.0, 99.0)));
    lasso.through = true;
    let (.., objects) = crate::questions::answer(&gpu, &mut picker, &[&tiles], lasso);
    assert_eq!(Vec::from_iter(objects.iter().map(|object| object.index)), [1]);
}

fn click_as_keys_change(names_store: bool) {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    tiles.names_store = names_store;
    let at = LogicalPos::new(50.0, 50.0);
    let same = tile([0.0, 0.0, 0.5]);
    tiles.frame(&mut picker, &[(1, same)]);
    for (next_key, expected) in [(1, Some(1)), (2, None), (2, Some(2))] {
        picker.input(Input::Pressed(Button::Touch, at));
        picker.input(Input::Released(Button::Touch, at));
        picker.update(&[&tiles]);
        assert!(picker.needs_poll());
        tiles.frame(&mut picker, &[(next_key, same)]);
        let clicks =
            gpu.settle(&mut picker, &[&tiles]).into_iter().filter_map(|event| match event {
                Event::Click { hit, .. } => Some((hit.is_some(), tiles.key(hit))),
                _ => None,
            });
        assert_eq!(Vec::from_iter(clicks), [(expected.is_some(), expected)]);
    }
}

#[test]
fn a_flat_varying_carries_an_index_that_no_float_holds() {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    let first_index = (1 << 26) + 1;
    tiles.first_index = first_index;
    tiles.frame(
        &mut picker,
        &[(0, Tile { placement: Placement { centre: [0.0, 0.0, 0.5], first_index } })],
    );
    assert_eq!(gpu.hover(&mut picker, &[&tiles], [53.0, 47.0]).unwrap().object.index, first_index);
}

#[test]
fn the_id_functions_go_after_a_shader_that_has_directives() {
    let gpu = Gpu::new();
    let shader = format!("diagnostic(off, derivative_uniformity);{SHADER}");
    let (mut tiles, mut picker) = Tiles::new(&gpu, &shader);
    tiles.frame(&mut picker, &[(7, tile([0.0, 0.0, 0.5]))]);
    assert_eq!(tiles.key(gpu.hover(&mut picker, &[&tiles], [50.0, 50.0])), Some(7));

    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    module(&gpu, &(PickerConfig::default().ids.wgsl() + &shader));
    assert!(block_on(scope.pop()).is_some());
}

#[test]
fn an_interleaved_struct_is_one_attribute_and_is_sent_whole() {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    let mut list = [(0, tile([-0.5, 0.0, 0.5])), (1, tile([0.0, 0.0, 0.5]))];
    tiles.frame(&mut picker, &list);
    let before = tiles.mirror.counters().bytes_uploaded;
    list[1].1.placement.centre[0] = 0.5;
    tiles.frame(&mut picker, &list);
    assert_eq!(tiles.mirror.counters().bytes_uploaded - before, 16);
    let keys = [25.0, 50.0, 75.0].map(|x| tiles.key(gpu.hover(&mut picker, &[&tiles], [x, 50.0])));
    assert_eq!(keys, [Some(0), None, Some(1)]);
}

#[test]
fn subtracting_an_origin_keeps_centimetres_at_the_radius_of_the_earth() {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    let origin = DVec3::new(6_378_137.0, 6_356_752.0, 0.0);
    let places = [0.01, 0.23].map(|east| origin + DVec3::new(east, 0.01, 0.5));
    assert_eq!(places[0].as_vec3(), places[1].as_vec3());
    let local = |key: usize| (key as u64, tile((places[key] - origin).as_vec3().into()));
    tiles.frame(&mut picker, &[local(0), local(1)]);
    for (key, x) in [(0, 50.0), (1, 61.0)] {
        let hit = gpu.hover(&mut picker, &[&tiles], [x, 49.0]);
        assert_eq!(tiles.key(hit), Some(key as u64));
        assert!((origin + hit.unwrap().position.as_dvec3()).distance(places[key]) < 0.001);
    }
}

#[test]
fn a_host_on_another_glam_needs_only_arrays() {
    let gpu = Gpu::new();
    let (mut tiles, mut picker) = Tiles::new(&gpu, SHADER);
    assert_eq!(Camera::check_wgsl(SHADER, "Camera"), Ok(()));
    // The columns of a translation, as any glam's `to_cols_array_2d` gives them.
    tiles.camera.clip_from_world[3] = [0.4, 0.0, 0.25, 1.0];
    let centre = [0.01, 0.01, 0.5];
    tiles.frame(&mut picker, &[(7, tile(centre))]);
    let LogicalPos { x, y } = picker.view().unwrap().project(centre).unwrap();
    let position: [f32; 3] = gpu.hover(&mut picker, &[&tiles], [x, y]).unwrap().position.into();
    assert_eq!([x.floor(), y.floor()], [70.0, 49.0]);
    assert!(Vec3::from(position).distance(centre.into()) < 0.001);
}
