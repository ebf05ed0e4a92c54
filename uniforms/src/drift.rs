//! Compares a block with its *twin*: a WGSL struct, written by hand, that should have the same layout.

use alloc::{boxed::Box, string::ToString, vec::Vec};

use crate::error::{Difference, DriftError};
use crate::std140;
use crate::twin::{MemberType, Module, Twin};
use crate::ty::{Field, Type, block_size};

/// Compares the fields with the struct `name` of `source`.
///
/// # Errors
/// As [`DriftError`] lists.
pub fn check_wgsl(fields: &[Field], source: &str, name: &str) -> Result<(), DriftError> {
    let mut module = Module::scan(source);
    module.read(name, 0)?;
    let twin = &module.twins[name];
    let mut differences = compare_block(&module, fields, twin);
    for member in &twin.members {
        if let Some(reason) = member.ty.refusal {
            differences.push(Difference::Refused { member: member.name.into(), reason });
        }
    }
    // The padding that GL needs is known only once each member is where it belongs in WGSL.
    if differences.is_empty() {
        differences = std140::differences(&module, name);
    }
    if differences.is_empty() { Ok(()) } else { Err(DriftError::Differs(differences)) }
}

fn compare_block(module: &Module, fields: &[Field], twin: &Twin) -> Vec<Difference> {
    let size = block_size(fields);
    let mut differences = Vec::new();
    for &Field { name: field, offset, ty, .. } in fields {
        // Padding has no type, and needs no member.
        let Some(ty) = ty else { continue };
        let Some(member) = twin.members.iter().find(|member| member.name == field) else {
            differences.push(Difference::Missing { field });
            continue;
        };
        if member.offset != offset {
            differences.push(Difference::Moved { field, rust: offset, wgsl: member.offset });
        }
        // A block is compared by its fields, so that the twin may give its struct any name.
        if let Some(InnerBlocks { fields: inner, twin }) = inner_blocks(module, ty, &member.ty) {
            for difference in compare_block(module, inner, twin) {
                differences.push(Difference::Inside { field, difference: Box::new(difference) });
            }
            // A WGSL struct may omit the block's trailing padding, but in an array that moves the next
            // element.
            let rust = block_size(inner);
            if member.ty.array.is_some() && twin.size < rust {
                differences.push(Difference::Stride { field, rust, wgsl: twin.size });
            }
        } else if ty.to_string() != member.ty.name {
            differences.push(Difference::Retyped {
                field,
                rust: ty.to_string(),
                wgsl: member.ty.name.clone(),
            });
        }
    }
    // A member that is no field may only fill padding.
    for member in &twin.members {
        let end = member.offset.saturating_add(member.ty.size);
        let is_field = fields.iter().any(|field| !field.is_padding() && field.name == member.name);
        let overlaps = |field: &Field| {
            field
                .ty
                .is_some_and(|ty| field.offset < end && member.offset < field.offset + ty.size())
        };
        let covers_data = fields.iter().any(overlaps);
        if !is_field && (covers_data || end > size) {
            differences
                .push(Difference::Extra { member: member.name.into(), offset: member.offset });
        }
    }
    if twin.size > size {
        differences.push(Difference::Larger { rust: size, wgsl: twin.size });
    }
    differences
}

/// A block within a block, and the struct that stands for it.
struct InnerBlocks<'a> {
    fields: &'static [Field],
    twin: &'a Twin<'a>,
}

/// The block and the struct that two types hold, alone or in arrays of the same lengths.
fn inner_blocks<'a>(module: &'a Module, rust: Type, wgsl: &MemberType) -> Option<InnerBlocks<'a>> {
    match (rust, &wgsl.array) {
        (Type::Array(element, count), Some(array)) if count == array.count => {
            inner_blocks(module, *element, &array.element)
        }
        (Type::Block(_, fields), None) => {
            Some(InnerBlocks { fields, twin: module.twins.get(wgsl.name.as_str())? })
        }
        _ => None,
    }
}
