//! The fragment stage of a derived shader: it writes the id wherever the host's fragment would show.

use naga::{BinaryOperator, BuiltIn, MathFunction, Scalar, ShaderStage, VectorSize};

use super::fading::Fading;
use super::stage::{Code, Stage};
use super::wrapper::{POSITION, Port, Value, Wrapper, flat, plain, ports};
use super::{IdPipelineError, Link, position};

#[derive(Default)]
pub(super) struct Fragment {
    /// The host's fragment stage. It is empty if that cannot affect coverage or depth, and so need not run.
    stage: Stage,
    samples: wgpu::MultisampleState,
    fading: Option<Fading>,
    reads_position: bool,
}

impl Fragment {
    pub(super) fn load(
        code: Code<'_>,
        visible: &wgpu::RenderPipelineDescriptor<'_>,
        fading: Option<Fading>,
    ) -> Result<Self, IdPipelineError> {
        let Some(state) = &visible.fragment else { return Ok(Self::default()) };
        let mut stage = Stage::load(code, ShaderStage::Fragment, state.entry_point)?;
        let info = stage.trim()?;
        let module = &stage.module;
        let result = module.entry_points[0].function.result.as_ref();
        let outputs = result.and_then(|it| ports(module, it.ty, it.binding.as_ref()));
        let shapes = |port: &Port| port.is(BuiltIn::FragDepth) || port.is(BuiltIn::SampleMask);

        let samples = visible.multisample;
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
            && let [_, _, _, alpha] = wrapper.color_at(&hosts, 0)[..]
        {
            wrapper.discard_below(alpha, 0.5);
        }
        if let Some(fading) = fading {
            fading.discard(&mut wrapper, &hosts);
        }

        let mut outputs = Vec::from_iter(built_in(BuiltIn::FragDepth).cloned());
        let depth = match outputs.first() {
            Some(&(_, written)) => wrapper.math(MathFunction::Saturate, written, None),
            None => wrapper.member(position, 2),
        };
        let depth = wrapper.bitcast(depth, Scalar::U32);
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
        let offset = wrapper.bitcast(bits, Scalar::F32);
        *component = wrapper.binary(*component, BinaryOperator::Add, offset);
    }
    wrapper.vec4(Scalar::F32, components).1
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
