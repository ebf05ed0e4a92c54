//! The WGSL text that is written from an offset table.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use crate::ty::{Field, Type, WORD, unraw};

/// Writes the struct's declaration, after those of the blocks that it holds.
pub fn wgsl(name: &str, fields: &[Field]) -> String {
    let mut declarations = Vec::new();
    declare(name, fields, &mut declarations);
    declarations.concat()
}

fn declare(name: &str, fields: &[Field], declarations: &mut Vec<String>) {
    let mut text = format!("struct {} {{\n", unraw(name));
    for field in fields {
        let mut used = 0;
        if let Some(ty) = field.ty {
            if let Type::Block(name, fields) = ty.innermost() {
                declare(name, fields, declarations);
            }
            text += &format!("    {}: {ty},\n", field.name);
            used = ty.size();
        }
        // Members rather than `@size`, which wgpu's GL backend does not carry over to GLSL.
        for name in padding_names(field.offset + used..field.offset + field.size) {
            text += &format!("    {name}: u32,\n");
        }
    }
    text += "}\n";
    // Several fields can hold the same block, and WGSL allows one declaration of it.
    if !declarations.contains(&text) {
        declarations.push(text);
    }
}

/// A name for each word of these bytes. No field has one, since only padding starts with `_`.
pub(crate) fn padding_names(bytes: Range<usize>) -> impl Iterator<Item = String> {
    bytes.step_by(WORD).map(|offset| format!("_pad{offset}"))
}
