//! Finds where GL would read a hand-written WGSL struct (a *twin*) differently from WGSL.
//!
//! wgpu's GL backend writes each struct's members into GLSL without their `@size` and `@align`, and
//! the driver lays them out by std140. For a struct that WGSL allows in a uniform, the two layouts
//! differ only by those attributes, and by matrices of two rows.
//!
//! Each member is checked as if the members before it, and the structs that it holds, had already been
//! fixed. So a gap is reported once, and not again for every member that it moves.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use crate::error::Difference;
use crate::text::padding_names;
use crate::twin::{Module, Twin};
use crate::ty::UNIFORM_ALIGN;

/// Checks the struct `outermost` and all that it holds. They must match their block in WGSL, which
/// also bounds their sizes.
pub(crate) fn differences(module: &Module, outermost: &str) -> Vec<Difference> {
    let mut differences = Vec::new();
    for (&name, twin) in &module.twins {
        let end = check_members(module, name, twin, &mut differences);
        // Nothing follows the outermost struct, so its size moves nothing.
        if name != outermost && end.next_multiple_of(UNIFORM_ALIGN) < twin.size {
            let padding = padding(end..twin.size);
            differences.push(Difference::ShorterOnGl { name: name.into(), padding });
        }
    }
    differences
}

/// Returns where the last member ends on GL.
fn check_members(
    module: &Module,
    name: &str,
    twin: &Twin,
    differences: &mut Vec<Difference>,
) -> usize {
    let mut end = 0_usize;
    for member in &twin.members {
        let path = || [name, member.name].join(".");
        let ty = &member.ty;
        let is_compound = ty.array.is_some() || module.twins.contains_key(ty.name.as_str());
        let align = if is_compound { UNIFORM_ALIGN } else { ty.align };
        if ty.holds_two_row_matrix {
            differences.push(Difference::TwoRows { member: path() });
        } else if end.next_multiple_of(align) < member.offset {
            let padding = padding(end..member.offset);
            differences.push(Difference::MovedOnGl { member: path(), padding });
        }
        end = member.offset + ty.size;
        if is_compound {
            end = end.next_multiple_of(UNIFORM_ALIGN);
        }
    }
    end
}

/// The WGSL members that fill these bytes.
fn padding(bytes: Range<usize>) -> String {
    let members: Vec<_> = padding_names(bytes).map(|name| name + ": u32").collect();
    members.join(", ")
}
