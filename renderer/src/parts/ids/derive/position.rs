//! Whether a fragment shader may read `position.xy`.
//!
//! Nearly every fragment shader receives the position, as a member of the struct that its vertex shader
//! returns. So this looks at each expression that evaluates to the position, and answers yes unless every use
//! of it takes only `z` or `w`.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Binding, BuiltIn, Expression, Function, Module, SwizzleComponent, TypeInner};

use super::wrapper::Value;

/// The module holds nothing but its one entry point, and what that uses.
pub(super) fn reads_xy(module: &Module, info: &ModuleInfo) -> bool {
    let entry = (&module.entry_points[0].function, info.get_entry_point(0));
    let others = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    others.chain([entry]).any(|(function, info)| {
        let mut values = function.expressions.iter().map(|(value, _)| value);
        values.any(|value| {
            is_position(module, (function, info), value)
                && info[value].ref_count > uses_of_depth(function, value)
        })
    })
}

fn is_position(
    module: &Module,
    (function, info): (&Function, &FunctionInfo),
    value: Value,
) -> bool {
    let binding = match function.expressions[value] {
        Expression::FunctionArgument(index) => &function.arguments[index as usize].binding,
        Expression::AccessIndex { base, index } => {
            let inner = match info[base].ty.inner_with(&module.types) {
                TypeInner::Pointer { base, .. } => &module.types[*base].inner,
                inner => inner,
            };
            let TypeInner::Struct { members, .. } = inner else { return false };
            &members[index as usize].binding
        }
        _ => return false,
    };
    matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })))
}

/// How many expressions take only `z` or `w` from `position`.
fn uses_of_depth(function: &Function, position: Value) -> usize {
    let is_of_depth = |(_, expression): &(Value, &Expression)| match **expression {
        Expression::AccessIndex { base, index } => base == position && index >= 2,
        Expression::Swizzle { vector, size, pattern } => {
            let is_depth = |it: &_| matches!(it, SwizzleComponent::Z | SwizzleComponent::W);
            vector == position && pattern[..size as usize].iter().all(is_depth)
        }
        _ => false,
    };
    function.expressions.iter().filter(is_of_depth).count()
}
