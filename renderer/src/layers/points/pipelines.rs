//! The point shader and its three pipelines.

use std::ops::Range;

use becalm_picking::IdLayout;
use becalm_uniforms::{PointBlock, uniform_block};

use super::record::{ESTIMATED, HIDDEN, PointRecord};
use super::{cloud::VOLUME_LIMITED, light::FAINTEST};
use crate::gpu::create::{Depth, Shader, Variant};
use crate::gpu::{Gpu, target::id_pass};
use crate::{TargetFormat, uniform_layout};

/// No disc is drawn larger, which keeps the shader's arithmetic finite.
pub(super) const LARGEST_PX: f32 = 1e9;

/// As `points.wgsl` binds them: the groups of the `PointBlock` and the `CloudBlock`, and the vertex buffer.
pub(super) const FRAME_GROUP: u32 = 0;
pub(super) const CLOUD_GROUP: u32 = 1;
pub(super) const RECORD_SLOT: u32 = 0;
/// Each point is one triangle around its disc.
pub(super) const CORNERS: Range<u32> = 0..3;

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
        /// 0 when a pick draws a list of `Candidate`s, each of which carries the values above itself.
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
    pub(super) fn new(gpu: &Gpu, target: TargetFormat, ids: IdLayout, style: PointStyle) -> Self {
        let constants = format!(
            "const ESTIMATED: u32 = {ESTIMATED};\nconst HIDDEN: u32 = {HIDDEN};\n\
             const VOLUME_LIMITED: u32 = {VOLUME_LIMITED};\n\
             const LARGEST_PX: f32 = {LARGEST_PX:e};\nconst FAINTEST: f32 = {FAINTEST:e};\n"
        );
        let body = include_str!("points.wgsl").to_owned() + target.wgsl();
        let source = [PointBlock::wgsl(), CloudBlock::wgsl(), ids.wgsl(), constants, body].concat();
        let uniforms = uniform_layout(&gpu.device);
        let groups = &[Some(&uniforms); 2];
        let buffers = &[Some(PointRecord::LAYOUT)];
        let shader =
            Shader { groups, buffers, ..Shader::new(&gpu.device, "becalm points", &source) };
        let pipeline = |target, blend, [vertex, fragment]: [&str; 2], depth| {
            let vertex = Some(vertex);
            let fragment = Some(fragment);
            shader
                .pipeline(target, Variant { vertex, fragment, blend, depth, ..Variant::default() })
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let visible = match style {
            PointStyle::Solid => {
                pipeline(target, blend, ["visible_vertex", "solid_fragment"], Depth::TestAndWrite)
            }
            PointStyle::Glow => {
                pipeline(target, blend, ["visible_vertex", "glow_fragment"], Depth::Test)
            }
        };
        let id_target = id_pass(target.direction());
        Self {
            visible,
            ring: pipeline(target, blend, ["ring_vertex", "ring_fragment"], Depth::Test),
            ids: pipeline(id_target, None, ["id_vertex", "id_fragment"], Depth::TestAndWrite),
        }
    }
}
