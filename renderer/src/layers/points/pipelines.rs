//! The point shader and its three pipelines.

use becalm_picking::IdLayout;
use becalm_uniforms::{PointBlock, uniform_block};

use super::record::{ESTIMATED, HIDDEN, PointRecord};
use crate::{ID_FORMAT, TargetFormat, pick_depth, uniform_layout};

/// No disc is drawn larger, which keeps the shader's arithmetic finite.
pub(super) const LARGEST_PX: f32 = 1e9;

/// How points look. Picks are the same for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointStyle {
    /// Opaque discs that hide what is behind them, as for a scan.
    #[default]
    Solid,
    /// Soft discs that add their light to what is behind them, as for stars.
    Glow,
}

uniform_block! {
    pub(super) struct CloudBlock {
        pub(super) source: u32,
        pub(super) tag: u32,
        /// The distance at which `depth_fade` halves intensity.
        pub(super) extent: f32,
        /// If not, each record has its own id and tag.
        pub(super) is_cloud: u32,
    }
}

#[derive(Debug)]
pub(super) struct PointPipelines {
    pub(super) visible: wgpu::RenderPipeline,
    pub(super) ring: wgpu::RenderPipeline,
    pub(super) ids: wgpu::RenderPipeline,
}

impl PointPipelines {
    pub(super) fn new(
        device: &wgpu::Device,
        target: TargetFormat,
        ids: IdLayout,
        style: PointStyle,
    ) -> Self {
        let constants = format!(
            "const ESTIMATED: u32 = {ESTIMATED};\nconst HIDDEN: u32 = {HIDDEN};\n\
             const LARGEST_PX: f32 = {LARGEST_PX:e};\n"
        );
        let body = include_str!("points.wgsl").to_owned() + target.wgsl();
        let source = [PointBlock::wgsl(), CloudBlock::wgsl(), ids.wgsl(), constants, body].concat();
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("becalm points"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let uniforms = uniform_layout(device);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("becalm points"),
            bind_group_layouts: &[Some(&uniforms), Some(&uniforms)],
            immediate_size: 0,
        });
        let pipeline = |vertex, fragment, color, depth, multisample| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(&format!("becalm points {fragment}")),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[Some(PointRecord::LAYOUT)],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(color)],
                }),
                primitive: Default::default(),
                depth_stencil: Some(depth),
                multisample,
                multiview_mask: None,
                cache: None,
            })
        };
        let blended = |vertex, fragment, write_depth| {
            let color = target.color_state(Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
            let depth = target.depth_state(write_depth);
            pipeline(vertex, fragment, color, depth, target.multisample_state())
        };
        let id_depth = pick_depth(target.direction());
        Self {
            visible: match style {
                PointStyle::Solid => blended("visible_vertex", "solid_fragment", true),
                PointStyle::Glow => blended("visible_vertex", "glow_fragment", false),
            },
            ring: blended("ring_vertex", "ring_fragment", false),
            ids: pipeline(
                "id_vertex",
                "id_fragment",
                ID_FORMAT.into(),
                id_depth,
                Default::default(),
            ),
        }
    }
}
