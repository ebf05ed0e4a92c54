//! The shader's interface, and the pipelines made from it.

use becalm_instancing::{AttributeSet, Instance};
use becalm_picking::IdLayout;
use becalm_uniforms::uniform_block;
use glam::{Mat4, Vec3};
use wgpu::{BindingType, BufferBindingType, ShaderStages, VertexStepMode, vertex_attr_array};

use super::error::MeshError;
use crate::gpu::create::{Depth, Shader, Variant, buffer_binding, group_layout};
use crate::gpu::{Gpu, target::id_pass};
use crate::{TargetFormat, Vertex, uniform_layout};

const LABEL: &str = "becalm meshes";
pub(super) const CAMERA_GROUP: u32 = 0;
pub(super) const ATTRIBUTE_GROUP: u32 = 1;
pub(super) const SURFACE_GROUP: u32 = 2;
pub(super) const BANK_GROUP: u32 = 3;
pub(super) const VERTEX_SLOT: u32 = 0;
pub(super) const PRIMITIVE_SLOT: u32 = 1;
pub(super) const LIST_SLOT: u32 = 2;
/// Custom textures that are bound at once. They differ in size, so an array texture cannot hold them.
pub(super) const BANK_SIZE: u32 = 8;
pub(super) const ATTRIBUTE_COUNT: usize = Instance::ATTRIBUTES.len();

/// Set in a [`ListEntry`]'s slot if the instance's matrix mirrors it. The CPU decides that, so that no two
/// pipelines can disagree by rounding.
pub(super) const MIRRORED: u32 = 1 << 31;

/// One element of the instance vertex buffer.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct ListEntry {
    pub(super) slot: u32,
    pub(super) generation: u32,
}

uniform_block! {
    /// What is the same throughout a frame.
    #[derive(Debug)]
    pub(super) struct Camera {
        pub(super) clip_from_world: Mat4,
        /// Whether it shows counter-clockwise triangles as clockwise.
        pub(super) mirrored: u32,
        /// Whether the frame can afford to sort every model's blended parts. No shader reads this. It
        /// is logged with the camera, so that a pick in any view keeps that view's order.
        pub(super) within_sorting_budget: u32,
        pub(super) _pad: [u32; 2],
    }
}

impl Camera {
    pub(super) fn is_mirrored(&self) -> bool {
        self.mirrored != 0
    }
}

uniform_block! {
    /// A material without its base colour, which is multiplied into the vertices.
    #[derive(Debug)]
    pub(super) struct Surface {
        pub(super) emissive: Vec3,
        /// The least alpha that is drawn.
        pub(super) cutoff: f32,
        pub(super) source: u32,
        pub(super) textured: u32,
        pub(super) blend: u32,
        pub(super) double_sided: u32,
        pub(super) unlit: u32,
        pub(super) _pad: [u32; 3],
    }
}

/// The pipelines of one pass. Each can draw all that the one before it can, with the same result but more
/// slowly.
#[derive(Debug)]
pub(super) struct Variants {
    /// One-sided surfaces with no holes, unless they are mirrored.
    pub(super) plain: wgpu::RenderPipeline,
    /// All but custom textures.
    pub(super) general: wgpu::RenderPipeline,
    pub(super) custom: wgpu::RenderPipeline,
}

#[derive(Debug)]
pub(super) struct Pipelines {
    pub(super) attribute_layout: wgpu::BindGroupLayout,
    pub(super) surface_layout: wgpu::BindGroupLayout,
    pub(super) bank_layout: wgpu::BindGroupLayout,
    /// For each phase.
    pub(super) visible: [Variants; 2],
    /// For each phase. As in the picture, the second tests depth and writes none.
    pub(super) ids: [Variants; 2],
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu, target: TargetFormat, ids: IdLayout) -> Result<Self, MeshError> {
        target.check_with_depth(&gpu.device)?;
        let needed = ATTRIBUTE_COUNT as u32;
        let limit = gpu.vertex_storage_buffers();
        if limit < needed {
            return Err(MeshError::StorageBuffers { needed, limit });
        }
        // Some GL devices count storage buffers that their vertex stage cannot read, and only
        // trying tells.
        gpu.caught(|| Self::create(&gpu.device, target, ids)).map_err(MeshError::Unsupported)
    }

    fn create(device: &wgpu::Device, target: TargetFormat, ids: IdLayout) -> Self {
        let column = buffer_binding(BufferBindingType::Storage { read_only: true });
        let columns = [(ShaderStages::VERTEX, column); ATTRIBUTE_COUNT];
        let attribute_layout = group_layout(device, LABEL, &columns);
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let surface = [
            (ShaderStages::VERTEX_FRAGMENT, buffer_binding(BufferBindingType::Uniform)),
            (ShaderStages::FRAGMENT, texture),
            (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        ];
        let surface_layout = group_layout(device, LABEL, &surface);
        let mut bank = vec![(ShaderStages::FRAGMENT, texture); BANK_SIZE as usize];
        bank.push((ShaderStages::FRAGMENT, buffer_binding(BufferBindingType::Uniform)));
        let bank_layout = group_layout(device, LABEL, &bank);
        let groups = [&uniform_layout(device), &attribute_layout, &surface_layout, &bank_layout];

        let vertex =
            vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4];
        let primitive = vertex_attr_array![5 => Uint32];
        let entry = vertex_attr_array![4 => Uint32x2];
        // In the order of the slots.
        let buffers = &[
            Some(buffer_layout::<Vertex>(VertexStepMode::Vertex, &vertex)),
            Some(buffer_layout::<u32>(VertexStepMode::Vertex, &primitive)),
            Some(buffer_layout::<ListEntry>(VertexStepMode::Instance, &entry)),
        ];

        let constants = format!("const MIRRORED = {MIRRORED}u;\nconst BANK_SIZE = {BANK_SIZE}u;\n");
        let body = include_str!("mesh.wgsl").to_owned() + target.wgsl();
        let source = [Camera::wgsl(), Surface::wgsl(), ids.wgsl(), constants, body].concat();
        let shader =
            Shader { groups: &groups.map(Some), buffers, ..Shader::new(device, LABEL, &source) };
        let opaque = Variant { depth: Depth::TestAndWrite, ..Variant::default() };
        let translucent = Variant { depth: Depth::Test, ..Variant::default() };
        let blended = Variant { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..translucent };
        let visible = [opaque, blended]
            .map(|phase| Variants::new(&shader, target, phase, "plain", "general"));
        let id_target = id_pass(target.direction());
        let ids =
            [opaque, translucent].map(|phase| Variants::new(&shader, id_target, phase, "id", "id"));
        Self { attribute_layout, surface_layout, bank_layout, visible, ids }
    }
}

impl Variants {
    /// `phase` has the depth and blend states. The last two name fragment entry points.
    fn new(
        shader: &Shader,
        target: TargetFormat,
        phase: Variant,
        plain: &str,
        general: &str,
    ) -> Self {
        let plain = Variant { fragment: Some(plain), cull_mode: Some(wgpu::Face::Back), ..phase };
        let general = Variant { fragment: Some(general), ..phase };
        let custom = Variant { constants: &[("CUSTOM_TEXTURES", 1.0)], ..general };
        Self {
            plain: shader.pipeline(target, plain),
            general: shader.pipeline(target, general),
            custom: shader.pipeline(target, custom),
        }
    }
}

fn buffer_layout<T>(
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes }
}
