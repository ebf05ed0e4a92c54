//! The vertex stage of a derived shader: the host's, and the object's id beside it.

use becalm_picking::{IdLayout, Source};
use naga::{BinaryOperator, Binding, BuiltIn, Expression, FunctionArgument, Scalar, ShaderStage};
use naga::{TypeInner, VectorSize};

use super::stage::{PICK_OBJECT, Stage};
use super::wrapper::{Port, Value, Wrapper, flat, plain, ports};
use super::{IdPipelineError, Link};

const INSTANCE: Binding = Binding::BuiltIn(BuiltIn::InstanceIndex);

/// Adds the id to the stage's outputs. It also returns whether `pick_object` gives tags.
pub(super) fn wrap(
    mut stage: Stage,
    link: &Link,
    ids: IdLayout,
    source: Source,
) -> Result<(Stage, bool), IdPipelineError> {
    let host = stage.module.entry_points.remove(0).function;
    let mut wrapper = Wrapper::new(&mut stage.module);
    let mut outputs = wrapper.call_entry_point(host, Wrapper::input);
    outputs.retain(|(port, _)| port.location().is_none_or(|own| link.varyings.contains(&own)));

    let (index, tag) = object(&mut wrapper, stage.object_inputs.clone())?;
    let id = stored_id(&mut wrapper, index, ids, source)?;
    let zero = wrapper.uint(0);
    let [x, y] = link.offset_location.map_or([zero; 2], |location| {
        let ty = wrapper.vector_type(VectorSize::Bi, Scalar::U32);
        let offset = wrapper.input(&Port { binding: plain(location), ty });
        [0, 1].map(|axis| wrapper.member(offset, axis))
    });
    let (ty, value) = wrapper.vec4(Scalar::U32, [id, tag.unwrap_or(zero), x, y]);
    outputs.push((Port { binding: flat(link.location), ty }, value));
    wrapper.finish(ShaderStage::Vertex, outputs);
    Ok((stage, tag.is_some()))
}

/// The index, and the tag if the host gives one.
fn object(
    wrapper: &mut Wrapper<'_>,
    mut parameters: Vec<FunctionArgument>,
) -> Result<(Value, Option<Value>), IdPipelineError> {
    let functions = &wrapper.module.functions;
    let Some(function) = functions.fetch_if(|it| it.name.as_deref() == Some(PICK_OBJECT)) else {
        let ty = wrapper.scalar_type(Scalar::U32);
        return Ok((wrapper.input(&Port { binding: INSTANCE, ty }), None));
    };
    let module = &*wrapper.module;
    for FunctionArgument { ty, binding, .. } in &mut parameters {
        if module.types[*ty].inner == TypeInner::Scalar(Scalar::U32) {
            binding.get_or_insert(INSTANCE);
        }
        ports(module, *ty, binding.as_ref()).ok_or(IdPipelineError::PickObject)?;
    }
    let has_tag = match functions[function].result.as_ref().map(|it| &module.types[it.ty].inner) {
        Some(TypeInner::Scalar(Scalar::U32)) => false,
        Some(TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 }) => true,
        _ => return Err(IdPipelineError::PickObject),
    };
    let named = wrapper.call(function, &parameters, Wrapper::input).expect("it has a result");
    if !has_tag {
        return Ok((named, None));
    }
    Ok((wrapper.member(named, 0), Some(wrapper.member(named, 1))))
}

/// A texel's first word, as `pick_texel(pick_id(source, index), ..)` has it.
fn stored_id(
    wrapper: &mut Wrapper<'_>,
    index: Value,
    ids: IdLayout,
    source: Source,
) -> Result<Value, IdPipelineError> {
    let [first, ..] = ids.pack(source, 0)?.texel(0, 0.0);
    // An index that does not fit in an id is written as the reserved source, which no object has. Its first
    // id is 2 above the last valid one, since each source's last index is unused too.
    let [last, ..] = ids.pack(ids.max_source(), ids.max_index())?.texel(0, 0.0);
    let unnamed = wrapper.uint(last + 2);
    let first = wrapper.uint(first);
    let max_index = wrapper.uint(ids.max_index());
    let fits = wrapper.binary(index, BinaryOperator::LessEqual, max_index);
    let named = wrapper.binary(first, BinaryOperator::Add, index);
    Ok(wrapper.put(Expression::Select { condition: fits, accept: named, reject: unnamed }))
}
