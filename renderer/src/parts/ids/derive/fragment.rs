//! The fragment stage of a derived shader: it writes the id wherever the host's fragment would show.

use naga::{BinaryOperator, Binding, BuiltIn, Expression, MathFunction, Scalar, ScalarKind};
use naga::{ShaderStage, TypeInner, VectorSize};
use wgpu::{BlendFactor, BlendOperation};

use super::stage::{Code, Stage};
use super::wrapper::{POSITION, Port, Value, Wrapper, flat, plain, ports};
use super::{IdPipelineError, Link, position};
use crate::parts::ids::rule::shown_targets;

/// A blended fragment that changes no channel by this much does not show.
const FAINTEST: f32 = 1.0 / 1024.0;

#[derive(Default)]
pub(super) struct Fragment {
    /// It is empty unless the host's function must run.
    stage: Stage,
    samples: wgpu::MultisampleState,
    fading: Option<Fading>,
    reads_position: bool,
}

/// A blend under which a fragment can leave the picture as it was.
#[derive(Clone, Copy)]
struct Fading {
    location: u32,
    /// Whether its colour is multiplied by its alpha.
    is_weighted: bool,
    /// Whether its alpha dims what is behind it.
    dims: bool,
}

impl Fading {
    fn of(visible: &wgpu::RenderPipelineDescriptor<'_>) -> Option<Self> {
        use BlendFactor::{One, OneMinusSrcAlpha, SrcAlpha};
        // With several targets, any of them might make it show.
        let [(location, blend)] = Vec::from_iter(shown_targets(visible))[..] else { return None };
        let fades = blend.operation == BlendOperation::Add
            && matches!(
                (blend.src_factor, blend.dst_factor),
                (One | SrcAlpha, One | OneMinusSrcAlpha)
            );
        let is_weighted = blend.src_factor == SrcAlpha;
        fades.then_some(Self { location, is_weighted, dims: blend.dst_factor == OneMinusSrcAlpha })
    }
}

impl Fragment {
    pub(super) fn load(
        code: Code<'_>,
        visible: &wgpu::RenderPipelineDescriptor<'_>,
    ) -> Result<Self, IdPipelineError> {
        let Some(state) = &visible.fragment else { return Ok(Self::default()) };
        let mut stage = Stage::load(code, ShaderStage::Fragment, state.entry_point)?;
        let info = stage.trim()?;
        let module = &stage.module;
        let result = module.entry_points[0].function.result.as_ref();
        let outputs = result.and_then(|it| ports(module, it.ty, it.binding.as_ref()));
        let shapes = |port: &Port| port.is(BuiltIn::FragDepth) || port.is(BuiltIn::SampleMask);

        let samples = visible.multisample;
        let fading = Fading::of(visible);
        let must_run = info.get_entry_point(0).may_kill
            || outputs.iter().flatten().any(shapes)
            || samples.alpha_to_coverage_enabled
            || fading.is_some();
        if !must_run {
            return Ok(Self::default());
        }
        let reads_position = position::reads_xy(module, &info);
        Ok(Self { stage, samples, fading, reads_position })
    }

    pub(super) fn reads_position(&self) -> bool {
        self.reads_position
    }

    /// The locations that it takes from the host's vertex shader.
    pub(super) fn varyings(&self) -> Vec<u32> {
        let module = &self.stage.module;
        let parameters = module.entry_points.iter().flat_map(|entry| &entry.function.arguments);
        let inputs = parameters.filter_map(|it| ports(module, it.ty, it.binding.as_ref()));
        inputs.flatten().filter_map(|port| port.location()).collect()
    }

    pub(super) fn wrap(self, link: &Link) -> Stage {
        let Self { mut stage, samples, fading, reads_position } = self;
        let host = stage.module.entry_points.pop();
        let mut wrapper = Wrapper::new(&mut stage.module);
        let ty = wrapper.vector_type(VectorSize::Quad, Scalar::U32);
        let object = wrapper.input(&Port { binding: flat(link.location), ty });
        let ty = wrapper.vector_type(VectorSize::Quad, Scalar::F32);
        let mut position = wrapper.input(&Port { binding: POSITION, ty });
        if reads_position {
            position = in_frame(&mut wrapper, position, object);
        }

        let all_samples = u32::MAX >> (u32::BITS - samples.count.clamp(1, u32::BITS));
        let supply = |wrapper: &mut Wrapper<'_>, port: &Port| match port {
            _ if port.is_position() => position,
            _ if port.is(BuiltIn::SampleMask) => wrapper.uint(all_samples),
            _ => wrapper.input(port),
        };
        let hosts = host.map_or(Vec::new(), |host| wrapper.call_entry_point(host.function, supply));
        let built_in = |wanted| hosts.iter().find(|(port, _)| port.is(wanted));

        if let Some(&(_, mask)) = built_in(BuiltIn::SampleMask) {
            discard_masked(&mut wrapper, mask, samples.mask as u32 & all_samples, samples.count);
        }
        if samples.alpha_to_coverage_enabled
            && let Some([.., alpha]) = color_at(&mut wrapper, &hosts, 0)
        {
            discard_below(&mut wrapper, alpha, 0.5);
        }
        if let Some(fading) = fading
            && let Some(color) = color_at(&mut wrapper, &hosts, fading.location)
        {
            discard_faded(&mut wrapper, color, fading);
        }

        let mut outputs = Vec::from_iter(built_in(BuiltIn::FragDepth).cloned());
        let depth = match outputs.first() {
            Some(&(_, written)) => wrapper.math(MathFunction::Saturate, written, None),
            None => wrapper.member(position, 2),
        };
        let depth = wrapper.bitcast(depth, ScalarKind::Uint);
        let [id, tag] = [0, 1].map(|word| wrapper.member(object, word));
        let detail = wrapper.uint(0);
        let (ty, texel) = wrapper.vec4(Scalar::U32, [id, depth, tag, detail]);
        outputs.push((Port { binding: plain(0), ty }, texel));
        wrapper.finish(ShaderStage::Fragment, outputs);
        stage
    }
}

/// A fragment's position as it was in the frame. The last two words of `object` are the bits of the offset.
fn in_frame(wrapper: &mut Wrapper<'_>, position: Value, object: Value) -> Value {
    let mut components = [0, 1, 2, 3].map(|axis| wrapper.member(position, axis));
    for (component, word) in components.iter_mut().zip([2, 3]) {
        let bits = wrapper.member(object, word);
        let offset = wrapper.bitcast(bits, ScalarKind::Float);
        *component = wrapper.binary(*component, BinaryOperator::Add, offset);
    }
    wrapper.vec4(Scalar::F32, components).1
}

/// The channels of a colour output as `f32`, if it has an alpha.
fn color_at(wrapper: &mut Wrapper<'_>, outputs: &[(Port, Value)], at: u32) -> Option<[Value; 4]> {
    let (port, color) = outputs.iter().find(|(port, _)| {
        matches!(port.binding, Binding::Location { location, blend_src: None | Some(0), .. } if location == at)
    })?;
    let TypeInner::Vector { size: VectorSize::Quad, .. } = wrapper.module.types[port.ty].inner
    else {
        return None;
    };
    let color =
        wrapper.put(Expression::As { expr: *color, kind: ScalarKind::Float, convert: Some(4) });
    Some([0, 1, 2, 3].map(|channel| wrapper.member(color, channel)))
}

fn discard_below(wrapper: &mut Wrapper<'_>, value: Value, least: f32) {
    let least = wrapper.float(least);
    let is_below = wrapper.binary(value, BinaryOperator::Less, least);
    wrapper.discard_if(is_below);
}

fn discard_masked(wrapper: &mut Wrapper<'_>, mask: Value, enabled: u32, count: u32) {
    // WebGL2 has no function that counts bits.
    let one = wrapper.uint(1);
    let mut covered = wrapper.uint(0);
    for sample in (0..u32::BITS).filter(|sample| enabled >> sample & 1 == 1) {
        let sample = wrapper.uint(sample);
        let shifted = wrapper.binary(mask, BinaryOperator::ShiftRight, sample);
        let bit = wrapper.binary(shifted, BinaryOperator::And, one);
        covered = wrapper.binary(covered, BinaryOperator::Add, bit);
    }
    let half = wrapper.uint(count.div_ceil(2));
    let is_below = wrapper.binary(covered, BinaryOperator::Less, half);
    wrapper.discard_if(is_below);
}

fn discard_faded(wrapper: &mut Wrapper<'_>, [red, green, blue, alpha]: [Value; 4], fading: Fading) {
    let brighter = wrapper.math(MathFunction::Max, red, Some(green));
    let mut change = wrapper.math(MathFunction::Max, brighter, Some(blue));
    if fading.is_weighted {
        change = wrapper.binary(change, BinaryOperator::Multiply, alpha);
    }
    if fading.dims {
        change = wrapper.math(MathFunction::Max, change, Some(alpha));
    }
    discard_below(wrapper, change, FAINTEST);
}
