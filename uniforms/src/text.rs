//! The WGSL and GLSL that are written from an offset table.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use crate::glsl_names::spelled;
use crate::ty::{Field, Grid, Type, WORD, unraw};

const PADDING: Type = Type::Plain(Grid { scalar: 'u', columns: 1, rows: 1 });

/// Writes the struct's WGSL declaration, after those of the blocks that it holds.
pub fn wgsl(name: &str, fields: &[Field]) -> String {
    let mut declarations = Vec::new();
    declare(name, fields, wgsl_struct, &mut declarations);
    declarations.concat()
}

/// Writes the struct's GLSL declaration, after those of the blocks that it holds.
pub fn glsl(name: &str, fields: &[Field]) -> String {
    let mut declarations = Vec::new();
    declare(name, fields, glsl_struct, &mut declarations);
    declarations.concat()
}

/// A field, or one word of padding.
struct Member {
    name: String,
    ty: Type,
}

fn declare(
    name: &str,
    fields: &[Field],
    write_struct: fn(&str, &[Member]) -> String,
    declarations: &mut Vec<String>,
) {
    let mut members = Vec::new();
    for field in fields {
        let mut used = 0;
        if let Some(ty) = field.ty {
            if let Type::Block(name, fields) = ty.innermost() {
                declare(name, fields, write_struct, declarations);
            }
            members.push(Member { name: field.name.into(), ty });
            used = ty.size();
        }
        // Members rather than `@size`, which wgpu's GL backend does not carry over to GLSL.
        let padding = padding_names(field.offset + used..field.offset + field.size);
        members.extend(padding.map(|name| Member { name, ty: PADDING }));
    }
    let text = write_struct(unraw(name), &members);
    // Several fields can hold the same block, and a shader may declare it only once.
    if !declarations.contains(&text) {
        declarations.push(text);
    }
}

/// A name for each word of these bytes. No field has one, since only padding starts with `_`.
pub(crate) fn padding_names(bytes: Range<usize>) -> impl Iterator<Item = String> {
    bytes.step_by(WORD).map(|offset| format!("_pad{offset}"))
}

fn wgsl_struct(name: &str, members: &[Member]) -> String {
    let mut text = format!("struct {name} {{\n");
    for Member { name, ty } in members {
        text += &format!("    {name}: {ty},\n");
    }
    text + "}\n"
}

fn glsl_struct(name: &str, members: &[Member]) -> String {
    let mut text = format!("struct {} {{\n", spelled(name));
    for Member { name, ty } in members {
        text += &format!("    {} {}", glsl_element(*ty), spelled(name));
        if let Type::Array(..) = ty {
            // WebGL2 has no arrays of arrays, and one long array has the same layout.
            text += &format!("[{}]", element_count(*ty));
        }
        text += ";\n";
    }
    text + "};\n"
}

fn element_count(ty: Type) -> usize {
    match ty {
        Type::Array(element, count) => count * element_count(*element),
        _ => 1,
    }
}

/// The type without the arrays around it, which GLSL puts after the name.
fn glsl_element(ty: Type) -> String {
    match ty {
        // GL ES may otherwise give a fragment shader's numbers only 16 bits.
        Type::Plain(grid) | Type::Glam(grid) => format!("highp {}", glsl_grid(grid)),
        Type::Array(element, _) => glsl_element(*element),
        Type::Block(name, _) => spelled(unraw(name)),
    }
}

fn glsl_grid(Grid { scalar, columns, rows }: Grid) -> String {
    match (scalar, columns, rows) {
        ('f', 1, 1) => "float".into(),
        ('i', 1, 1) => "int".into(),
        (_, 1, 1) => "uint".into(),
        ('f', 1, _) => format!("vec{rows}"),
        (_, 1, _) => format!("{scalar}vec{rows}"),
        _ => format!("mat{columns}x{rows}"),
    }
}
