//! Blended fragments that leave the picture as it was, such as the clear corners of a sprite.

use naga::{BinaryOperator, MathFunction};
use wgpu::BlendFactor::{One, OneMinusSrc, OneMinusSrcAlpha, SrcAlpha, Zero};
use wgpu::{BlendComponent, BlendOperation};

use super::wrapper::{Port, Value, Wrapper};
use crate::parts::ids::rule::shown_targets;

/// A fragment that changes no channel by this much does not show.
const FAINTEST: f32 = 1.0 / 1024.0;

/// The location and the blend of each of a pipeline's targets.
#[derive(Clone)]
pub(super) struct Fading(Vec<(u32, BlendComponent)>);

impl Fading {
    /// `None` unless the blend states allow a fragment to leave every target unchanged.
    pub(super) fn of(visible: &wgpu::RenderPipelineDescriptor<'_>) -> Option<Self> {
        let can_fade = |(_, blend): &(u32, BlendComponent)| {
            blend.operation == BlendOperation::Add
                && matches!(blend.src_factor, Zero | One | SrcAlpha)
                && matches!(blend.dst_factor, One | OneMinusSrc | OneMinusSrcAlpha)
        };
        let targets = Vec::from_iter(shown_targets(visible));
        (!targets.is_empty() && targets.iter().all(can_fade)).then_some(Self(targets))
    }

    pub(super) fn discard(&self, wrapper: &mut Wrapper<'_>, outputs: &[(Port, Value)]) {
        // For each target: the colour that the fragment adds, and the fraction of the old colour that it
        // removes.
        let mut changes = Vec::new();
        for &(location, blend) in &self.0 {
            let channels = wrapper.color_at(outputs, location);
            let Some(color) = greatest(wrapper, &channels[..channels.len().min(3)]) else { return };
            let alpha = channels.get(3).copied().unwrap_or_else(|| wrapper.float(1.0));
            match blend.src_factor {
                One => changes.push(color),
                SrcAlpha => changes.push(wrapper.binary(color, BinaryOperator::Multiply, alpha)),
                _ => {}
            }
            match blend.dst_factor {
                OneMinusSrc => changes.push(color),
                OneMinusSrcAlpha => changes.push(alpha),
                _ => {}
            }
        }
        if let Some(change) = greatest(wrapper, &changes) {
            wrapper.discard_below(change, FAINTEST);
        }
    }
}

/// The greatest absolute value, since a float target can be darkened by a negative colour.
fn greatest(wrapper: &mut Wrapper<'_>, values: &[Value]) -> Option<Value> {
    let sizes = Vec::from_iter(values.iter().map(|&it| wrapper.math(MathFunction::Abs, it, None)));
    sizes.into_iter().reduce(|most, next| wrapper.math(MathFunction::Max, most, Some(next)))
}
