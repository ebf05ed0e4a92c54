//! An id pipeline, made from the descriptor of a host's visible one.

use becalm_picking::{DepthDirection, Order, PickerConfig};
use wgpu::{CompareFunction, DepthStencilState};

use super::Picker;
use crate::gpu::target::{ID_DEPTH_FORMAT, ID_FORMAT};

/// Why [`Picker::id_pipeline`] made no pipeline.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IdPipelineError {
    /// The descriptor leaves wgpu to derive its layout.
    #[error("`layout` is `None`, and the bind groups of a derived layout serve no other pipeline")]
    NoLayout,
    /// The descriptor has no fragment stage, so there is no module in which to find the entry point.
    #[error("`fragment` is `None`, so there is no module with an id entry point")]
    NoFragment,
    /// The pipeline has no depth state, but the picker orders things by depth.
    #[error("the pipeline has no depth state: set `PickerConfig::order` to `Order::Painter`")]
    NoDepth,
    /// The pipeline tests depth, but the picker is in painter's order.
    #[error("the pipeline tests depth, but `PickerConfig::order` is `Order::Painter`")]
    TestsDepth,
    /// The depth test goes against [`PickerConfig::depth`], or needs depths from an earlier pass.
    #[error(
        "the depth test `{compare:?}` does not suit a `PickerConfig::depth` of `{direction:?}`"
    )]
    #[non_exhaustive]
    DepthTest {
        /// The pipeline's test.
        compare: CompareFunction,
        /// The picker's direction.
        direction: DepthDirection,
    },
    /// The pipeline has a stencil test, and an id pass has no stencil.
    #[error("the pipeline has a stencil test, and an id pass has no stencil")]
    Stencil,
    /// wgpu refused the pipeline, for this reason. On WebGPU that goes to the device's error handler.
    #[error("wgpu refused the id pipeline: {0}")]
    Refused(String),
}

impl Picker {
    /// A pipeline that draws what `visible` draws, as ids.
    ///
    /// `entry_point` is a fragment function in the same module, which returns `pick_texel(..)`; see
    /// [`IdLayout::wgsl`](becalm_picking::IdLayout::wgsl). The layout, vertex state, culling and depth
    /// rule are kept, so the host's bind groups and buffers serve both pipelines.
    ///
    /// # Errors
    /// If `visible` cannot be picked with this picker's configuration, or wgpu refuses the entry point.
    pub fn id_pipeline(
        &self,
        visible: &wgpu::RenderPipelineDescriptor<'_>,
        entry_point: &str,
    ) -> Result<wgpu::RenderPipeline, IdPipelineError> {
        if visible.layout.is_none() {
            return Err(IdPipelineError::NoLayout);
        }
        let fragment = visible.fragment.clone().ok_or(IdPipelineError::NoFragment)?;
        let label = format!("{} (ids)", visible.label.unwrap_or("pipeline"));
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            fragment: Some(wgpu::FragmentState {
                entry_point: Some(entry_point),
                targets: &[Some(ID_FORMAT.into())],
                ..fragment
            }),
            depth_stencil: id_depth(visible.depth_stencil.as_ref(), &self.config)?,
            multisample: wgpu::MultisampleState::default(),
            multiview_mask: None,
            ..visible.clone()
        };
        let gpu = &self.recorder.inputs.gpu;
        let pipeline = gpu.caught(|| gpu.device.create_render_pipeline(&descriptor));
        pipeline.map_err(IdPipelineError::Refused)
    }
}

/// The visible pipeline's depth rule, for the attachment that an id pass has.
fn id_depth(
    visible: Option<&DepthStencilState>,
    config: &PickerConfig,
) -> Result<Option<DepthStencilState>, IdPipelineError> {
    use CompareFunction::{Always, Greater, GreaterEqual, Less, LessEqual};
    let is_painted = config.order == Order::Painter;
    let Some(visible) = visible else {
        return if is_painted { Ok(None) } else { Err(IdPipelineError::NoDepth) };
    };
    if [visible.stencil.front, visible.stencil.back].iter().any(|face| face.compare != Always) {
        return Err(IdPipelineError::Stencil);
    }
    let compare = visible.depth_compare.unwrap_or(Always);
    if is_painted {
        return if compare == Always { Ok(None) } else { Err(IdPipelineError::TestsDepth) };
    }
    let suitable = match config.depth {
        DepthDirection::Standard => [Less, LessEqual, Always],
        DepthDirection::Reversed => [Greater, GreaterEqual, Always],
    };
    if !suitable.contains(&compare) {
        return Err(IdPipelineError::DepthTest { compare, direction: config.depth });
    }
    Ok(Some(DepthStencilState {
        format: ID_DEPTH_FORMAT,
        depth_write_enabled: Some(visible.depth_write_enabled == Some(true)),
        depth_compare: Some(compare),
        stencil: wgpu::StencilState::default(),
        bias: visible.bias,
    }))
}
