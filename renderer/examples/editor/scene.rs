//! The editor's cubes: the host's own shader, fed by a `Mirror`, with the optional methods of `Pickable` that
//! outlines and questions need.

use becalm_renderer::glam::Vec3;
use becalm_renderer::instancing::{Handle, Instances, attribute_set};
use becalm_renderer::picking::{Lasso, Object, Source, Window};
use becalm_renderer::{Mirror, Pick, Pickable, Picker, PickerConfig, PickerError, Probe};
use becalm_renderer::{bytemuck, wgpu};

use crate::common::{Gpu, Outcome, Pipelines, depth_test};

const SHADER: &str = "
@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) local: vec3f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat, either) slot_and_generation: vec2u,
}

@vertex
fn vertex(
    @builtin(vertex_index) corner: u32,
    @builtin(instance_index) slot: u32,
    @location(0) centre: vec3f,
    @location(1) color: vec4f,
    @location(2) generation: u32,
) -> Corner {
    // Bit i of each number is one coordinate of corner i, in a strip of 14 that wraps the cube.
    let bits: vec3u = (vec3u(0x287Au, 0x02AFu, 0x31E3u) >> vec3u(corner)) & vec3u(1u);
    let local: vec3f = vec3f(bits) - 0.5;
    let position: vec4f = clip_from_world * vec4f(centre + local, 1.0);
    return Corner(position, local, color, vec2u(slot, generation));
}

@fragment
fn color(in: Corner) -> @location(0) vec4f {
    let normal: vec3f = normalize(cross(dpdx(in.local), dpdy(in.local)));
    return vec4f(in.color.rgb * dot(abs(normal), vec3f(0.3, 1.0, 0.55)), 1.0);
}

@fragment
fn id(in: Corner) -> @location(0) vec4u {
    let id: u32 = pick_id(CUBES, in.slot_and_generation.x);
    return pick_texel(id, in.slot_and_generation.y, in.position.z);
}
";

const CUBES: Source = Source::new(0);
const STRIP_CORNERS: u32 = 14;

attribute_set! {
    #[derive(Clone, Copy, Default)]
    struct Cube {
        centre: Vec3 as CENTRE,
        color: [u8; 4] as COLOR,
    }
}

/// The tag is the slot's generation, so a late answer never names the slot's next occupant.
fn handle(object: &Object) -> Handle {
    Handle::from_parts(object.index, object.tag)
}

pub(crate) struct Cubes {
    instances: Instances<Cube>,
    mirror: Mirror<Cube>,
    visible: wgpu::RenderPipeline,
    ids: wgpu::RenderPipeline,
}

impl Cubes {
    pub(crate) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        picker: &Picker,
        config: PickerConfig,
    ) -> Outcome<Self> {
        let mut instances = Instances::default();
        for (centre, color) in [
            ([-3.0, 0.0, 0.0], [200, 20, 20, 255]),
            ([0.0, 0.0, 0.0], [20, 160, 20, 255]),
            ([0.0, 1.5, 0.0], [20, 60, 220, 255]),
            ([3.0, 0.0, 0.0], [140, 30, 160, 255]),
            ([0.0, 0.0, 3.0], [20, 140, 150, 255]),
        ] {
            instances.insert(Cube { centre: centre.into(), color });
        }
        let mut mirror =
            Mirror::new(&gpu.device, &gpu.queue, wgpu::BufferUsages::VERTEX)?.with_generations();
        mirror.upload(&mut instances)?;

        let source = format!("const CUBES: u32 = {};{SHADER}{}", CUBES.get(), config.ids.wgsl());
        let buffers: [&[_]; 3] = [
            &wgpu::vertex_attr_array![0 => Float32x3],
            &wgpu::vertex_attr_array![1 => Unorm8x4],
            &wgpu::vertex_attr_array![2 => Uint32],
        ];
        let shader = gpu.shader(&source, 1, &buffers);
        let Pipelines { visible, ids } =
            shader.pipelines(picker, format, depth_test(wgpu::CompareFunction::Less))?;
        Ok(Self { instances, mirror, visible, ids })
    }

    pub(crate) fn centre(&self, object: &Object) -> Vec3 {
        self.instances.column(Cube::CENTRE)[object.index as usize]
    }

    /// The upload changes the revision, so picks wait until a frame has shown the move.
    pub(crate) fn move_to(&mut self, object: &Object, centre: Vec3) -> Outcome {
        self.instances.set(handle(object), Cube::CENTRE, centre)?;
        self.mirror.upload(&mut self.instances)?;
        Ok(())
    }

    /// The camera must be bound as group 0.
    pub(crate) fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.bind(pass, &self.visible);
        pass.draw(0..STRIP_CORNERS, 0..self.mirror.slot_count());
    }

    fn bind(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.mirror.buffer(Cube::CENTRE).slice(..));
        pass.set_vertex_buffer(1, self.mirror.buffer(Cube::COLOR).slice(..));
        pass.set_vertex_buffer(2, self.mirror.generations().expect("it has them").slice(..));
    }

    /// A large scene would ask a `BoundsIndex` for the few cubes that matter.
    fn objects(&self, config: &PickerConfig) -> impl Iterator<Item = Object> {
        let ids = config.ids;
        let object = move |it: Handle| ids.name(CUBES, it.slot(), it.generation()).ok();
        self.instances.handles().filter_map(object)
    }

    fn corners(&self, object: &Object) -> [Vec3; 8] {
        let bits = |corner: usize| Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0)));
        std::array::from_fn(|corner| self.centre(object) + bits(corner) - 0.5)
    }
}

// The shader's only uniform is the camera's matrix, which each pick's own view has. So one scene serves any
// number of views.
impl Pickable for Cubes {
    fn revision(&self) -> u64 {
        self.mirror.revision()
    }

    fn contains(&self, object: &Object) -> bool {
        object.source == CUBES && self.instances.contains(handle(object))
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let takes_part =
            |it: &Object| pick.includes(CUBES) && !pick.left_out(CUBES).contains(&it.index);
        let objects: Vec<_> = self.objects(pick.config()).filter(takes_part).collect();
        self.draw_objects(pick, &objects)
    }

    /// For outlines, and for everything under the pointer.
    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        self.bind(pick.pass(), &self.ids);
        pick.bind_uniforms(0, bytemuck::bytes_of(&pick.view().clip_from_world()))?;
        for object in objects {
            pick.pass().draw(0..STRIP_CORNERS, object.index..object.index + 1);
        }
        Ok(())
    }

    /// So that an outline costs only the pixels around its objects.
    fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        let corners: Vec<_> = objects.iter().flat_map(|object| self.corners(object)).collect();
        probe.view().window_of(&corners, 1.0)
    }

    /// For listing everything under the pointer. The GPU decides which of these are really there, so a few
    /// cubes need no culling. Each comes with the nearest depth that it can have, and 0 is always safe.
    fn objects_at(&self, probe: &Probe<'_>, _: usize) -> Option<Vec<(Object, f32)>> {
        Some(self.objects(probe.config()).map(|object| (object, 0.0)).collect())
    }

    /// For a lasso.
    fn centre_of(&self, object: &Object) -> Option<[f32; 3]> {
        Some(self.centre(object).into())
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        self.objects(probe.config()).filter(|it| lasso.contains(self.centre(it))).collect()
    }
}
