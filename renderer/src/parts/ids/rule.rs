//! What a descriptor's depth and blend states mean for an id pass.
//!
//! An id pass has no pre-pass and cannot blend. So the id pipeline writes depth, even if the visible one does
//! not, wherever the front surface should be picked: after a pre-pass, and under blending that ignores order.

use becalm_picking::{DepthDirection, Order, PickerConfig, Rule, Ties};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, CompareFunction, DepthStencilState};

use super::IdPipelineError;
use crate::gpu::target::ID_DEPTH_FORMAT;

pub(super) struct IdDepth {
    pub(super) state: Option<DepthStencilState>,
    pub(super) rule: Rule,
}

impl IdDepth {
    pub(super) fn of(
        visible: &wgpu::RenderPipelineDescriptor<'_>,
        config: &PickerConfig,
    ) -> Result<Self, IdPipelineError> {
        use CompareFunction::{Always, Equal, Greater, GreaterEqual, Less, LessEqual};
        let own = visible.depth_stencil.as_ref();
        let mut faces = own.iter().flat_map(|it| [it.stencil.front, it.stencil.back]);
        if faces.any(|face| face.compare != Always) {
            return Err(IdPipelineError::Stencil);
        }
        let compare = own.and_then(|it| it.depth_compare).unwrap_or(Always);
        let writes_depth = own.is_some_and(|it| it.depth_write_enabled == Some(true));
        if config.order == Order::Painter {
            let painted = Self { state: None, rule: Rule::Always { writes_depth: false } };
            return if compare == Always { Ok(painted) } else { Err(IdPipelineError::TestsDepth) };
        }

        let direction = config.depth;
        let [strict, or_equal] = match direction {
            DepthDirection::Standard => [Less, LessEqual],
            DepthDirection::Reversed => [Greater, GreaterEqual],
        };
        let blending = shown_targets(visible).map(|(_, blend)| Blending::of(blend)).max();
        let rule = match (compare, blending) {
            (Always, _) => Rule::Always { writes_depth },
            (Equal, _) => Rule::Solid(Ties::Last),
            _ if compare != strict && compare != or_equal => {
                return Err(IdPipelineError::DepthTest { compare, direction });
            }
            (_, Some(Blending::InOrder)) if !writes_depth => Rule::Blended,
            // A strict test would fail against the pipeline's own pre-pass, so there was none.
            (_, Some(Blending::Replaces)) if !writes_depth && compare == strict => Rule::Unwritten,
            _ if compare == strict => Rule::Solid(Ties::First),
            _ => Rule::Solid(Ties::Last),
        };
        let state = DepthStencilState {
            format: ID_DEPTH_FORMAT,
            depth_write_enabled: Some(writes_depth || matches!(rule, Rule::Solid(_))),
            depth_compare: Some(if compare == Equal { or_equal } else { compare }),
            stencil: wgpu::StencilState::default(),
            bias: own.map(|it| it.bias).unwrap_or_default(),
        };
        Ok(Self { state: Some(state), rule })
    }
}

/// The location of each colour target that a pipeline writes, and how it blends its colour.
pub(super) fn shown_targets<'a>(
    visible: &wgpu::RenderPipelineDescriptor<'a>,
) -> impl Iterator<Item = (u32, BlendComponent)> + 'a {
    let targets = visible.fragment.as_ref().map_or(&[][..], |fragment| fragment.targets);
    (0..).zip(targets).filter_map(|(location, target)| {
        let target =
            target.as_ref().filter(|it| it.write_mask.intersects(wgpu::ColorWrites::COLOR))?;
        Some((location, target.blend.map_or(BlendComponent::REPLACE, |blend| blend.color)))
    })
}

/// How a target's blending depends on the order of drawing. With several targets, the last variant that
/// applies to any of them counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blending {
    Replaces,
    InAnyOrder,
    InOrder,
}

impl Blending {
    fn of(blend: BlendComponent) -> Self {
        use BlendFactor::{Dst, DstAlpha, One, OneMinusDst, OneMinusDstAlpha, OneMinusSrc};
        use BlendFactor::{SrcAlphaSaturated, Zero};
        use BlendOperation::{Add, Max, Min, ReverseSubtract};
        let reads_target =
            |it| matches!(it, Dst | DstAlpha | OneMinusDst | OneMinusDstAlpha | SrcAlphaSaturated);
        match (blend.operation, blend.src_factor, blend.dst_factor) {
            (Min | Max, ..) => Self::InAnyOrder,
            (Add, own, Zero) if !reads_target(own) => Self::Replaces,
            // Sums, products, and the product of complements that is called "screen".
            (Add | ReverseSubtract, own, One) if !reads_target(own) => Self::InAnyOrder,
            (Add, Zero, kept) if !reads_target(kept) => Self::InAnyOrder,
            (Add, Dst, Zero) | (Add, One, OneMinusSrc) | (Add, OneMinusDst, One) => {
                Self::InAnyOrder
            }
            _ => Self::InOrder,
        }
    }
}
