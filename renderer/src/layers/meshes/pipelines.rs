//! The shader's interface, and the pipelines made from it.

use becalm_instancing::{AttributeSet, Instance};
use becalm_picking::IdLayout;
use becalm_uniforms::uniform_block;
use glam::{Mat4, Vec3};
use wgpu::{BindingType, ShaderStages};

use super::error::MeshError;
use crate::{ID_FORMAT, TargetFormat, Vertex, caught, pick_depth, uniform_layout};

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

/// Set in a [`ListEntry`]'s slot. The CPU decides, so that no pipeline can round to another answer.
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
        pub(super) texture_count: u32,
        pub(super) _pad: [u32; 2],
    }
}

uniform_block! {
    /// A material without its base colour, which is multiplied into the vertices.
    #[derive(Debug, PartialEq)]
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

/// The pipelines of one pass. Each can draw all that the one before can, alike but more slowly.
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
    pub(super) fn new(
        device: &wgpu::Device,
        target: TargetFormat,
        ids: IdLayout,
    ) -> Result<Self, MeshError> {
        target.check(device)?;
        let (needed, limit) =
            (ATTRIBUTE_COUNT as u32, crate::wgpu_major::vertex_storage_buffers(&device.limits()));
        if limit < needed {
            return Err(MeshError::StorageBuffers { needed, limit });
        }
        // Some GL devices count storage buffers that their vertex stage cannot read, and only
        // trying tells.
        caught(device, || Self::create(device, target, ids)).map_err(MeshError::Unsupported)
    }

    fn create(device: &wgpu::Device, target: TargetFormat, ids: IdLayout) -> Self {
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let column =
            (ShaderStages::VERTEX, buffer(wgpu::BufferBindingType::Storage { read_only: true }));
        let attribute_layout = layout(device, "becalm mesh attributes", [column; ATTRIBUTE_COUNT]);
        let surface = [
            (ShaderStages::VERTEX_FRAGMENT, buffer(wgpu::BufferBindingType::Uniform)),
            (ShaderStages::FRAGMENT, texture),
            (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        ];
        let surface_layout = layout(device, "becalm mesh surface", surface);
        let bank = [(ShaderStages::FRAGMENT, texture); BANK_SIZE as usize];
        let bank_layout = layout(device, "becalm mesh texture bank", bank);
        let groups = [&uniform_layout(device), &attribute_layout, &surface_layout, &bank_layout];
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("becalm meshes"),
            bind_group_layouts: &groups.map(Some),
            immediate_size: 0,
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("becalm meshes"),
            source: wgpu::ShaderSource::Wgsl(source(target, ids).into()),
        });

        let vertex = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![
                0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4,
            ],
        };
        let entry = wgpu::VertexBufferLayout {
            array_stride: size_of::<ListEntry>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![4 => Uint32x2],
        };
        let primitive = wgpu::VertexBufferLayout {
            array_stride: size_of::<u32>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![5 => Uint32],
        };
        let buffers = [vertex, primitive, entry].map(Some);
        let variants = |label,
                        [plain, general]: [&str; 2],
                        color: wgpu::ColorTargetState,
                        depth: wgpu::DepthStencilState,
                        multisample| {
            let variant = |entry_point, cull_mode, custom_textures: bool| {
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(label),
                    layout: Some(&layout),
                    vertex: wgpu::VertexState {
                        module: &module,
                        entry_point: Some("vertex"),
                        compilation_options: Default::default(),
                        buffers: &buffers,
                    },
                    primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
                    depth_stencil: Some(depth.clone()),
                    multisample,
                    fragment: Some(wgpu::FragmentState {
                        module: &module,
                        entry_point: Some(entry_point),
                        compilation_options: wgpu::PipelineCompilationOptions {
                            constants: &[("CUSTOM_TEXTURES", custom_textures.into())],
                            ..Default::default()
                        },
                        targets: &[Some(color.clone())],
                    }),
                    multiview_mask: None,
                    cache: None,
                })
            };
            Variants {
                plain: variant(plain, Some(wgpu::Face::Back), false),
                general: variant(general, None, false),
                custom: variant(general, None, true),
            }
        };
        let visible = |label, blend: Option<_>| {
            let (color, depth) = (target.color_state(blend), target.depth_state(blend.is_none()));
            variants(label, ["plain", "general"], color, depth, target.multisample_state())
        };
        let ids = |write| {
            let depth = pick_depth(target.direction());
            let depth = wgpu::DepthStencilState { depth_write_enabled: Some(write), ..depth };
            variants("becalm mesh ids", ["id"; 2], ID_FORMAT.into(), depth, Default::default())
        };
        Self {
            visible: [
                visible("becalm opaque meshes", None),
                visible("becalm translucent meshes", Some(wgpu::BlendState::ALPHA_BLENDING)),
            ],
            ids: [true, false].map(ids),
            attribute_layout,
            surface_layout,
            bank_layout,
        }
    }
}

fn source(target: TargetFormat, ids: IdLayout) -> String {
    [
        Camera::wgsl(),
        Surface::wgsl(),
        ids.wgsl(),
        format!("const MIRRORED = {MIRRORED}u;"),
        format!("const BANK_SIZE = {BANK_SIZE}u;"),
        target.wgsl().to_owned(),
        include_str!("mesh.wgsl").to_owned(),
    ]
    .join("\n")
}

fn layout<const N: usize>(
    device: &wgpu::Device,
    label: &str,
    bindings: [(ShaderStages, BindingType); N],
) -> wgpu::BindGroupLayout {
    let entries: Vec<_> = (0..)
        .zip(bindings)
        .map(|(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &entries,
    })
}
