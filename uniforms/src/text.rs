//! The WGSL and GLSL that are written from an offset table.

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use crate::glsl_names::spelled;
use crate::ty::{Field, Grid, Type, WORD, unraw};

const PADDING: Type = Type::Plain(Grid { scalar: 'u', columns: 1, rows: 1 });

/// Writes the struct's WGSL declaration, after those of the blocks that it holds.
pub fn wgsl(name: &str, fields: &[Field]) -> String {
    Declarations::of(unraw(name), fields, wgsl_struct)
}

/// Writes the struct's GLSL declaration, after those of the blocks that it holds.
pub fn glsl(name: &str, fields: &[Field]) -> String {
    Declarations::of(unraw(name), fields, glsl_struct)
}

/// A field, or one word of padding.
struct Member {
    name: String,
    ty: Type,
    /// If it holds a block, alone or in arrays, the name under which that was declared.
    block: Option<String>,
}

type WriteStruct = fn(&str, &[Member]) -> String;

struct Declarations<'a> {
    outermost: &'a str,
    write_struct: WriteStruct,
    /// The name and the text of each inner block, with dependencies first.
    inner: Vec<(String, String)>,
}

impl<'a> Declarations<'a> {
    fn of(outermost: &'a str, fields: &[Field], write_struct: WriteStruct) -> String {
        let mut declarations = Self { outermost, write_struct, inner: Vec::new() };
        let last = write_struct(outermost, &declarations.members(fields));
        declarations.inner.into_iter().map(|(_, text)| text).chain([last]).collect()
    }

    /// The members for these fields. It also declares the blocks that they hold.
    fn members(&mut self, fields: &[Field]) -> Vec<Member> {
        let mut members = Vec::new();
        for field in fields {
            let mut used = 0;
            if let Some(ty) = field.ty {
                let block = match ty.innermost() {
                    Type::Block(name, fields) => Some(self.declare(unraw(name), fields)),
                    _ => None,
                };
                members.push(Member { name: field.name.into(), ty, block });
                used = ty.size();
            }
            // Members rather than `@size`, which wgpu's GL backend does not carry over to GLSL.
            let padding = padding_names(field.offset + used..field.offset + field.size);
            members.extend(padding.map(|name| Member { name, ty: PADDING, block: None }));
        }
        members
    }

    /// Declares an inner block once, however many fields hold it, and returns its name in the shader.
    /// Shaders have no modules, so that name gets a number if a different block already has it.
    fn declare(&mut self, rust_name: &str, fields: &[Field]) -> String {
        let members = self.members(fields);
        let mut name = String::from(rust_name);
        let mut number = 1;
        loop {
            let text = (self.write_struct)(&name, &members);
            match self.inner.iter().find(|(taken, _)| *taken == name) {
                Some((_, earlier)) if *earlier == text => return name,
                None if name != self.outermost => {
                    self.inner.push((name.clone(), text));
                    return name;
                }
                _ => number += 1,
            }
            name = format!("{rust_name}_{number}");
        }
    }
}

/// A member name for each 4-byte word of padding. These cannot clash with a field, since only padding
/// starts with `_`.
pub(crate) fn padding_names(bytes: Range<usize>) -> impl Iterator<Item = String> {
    bytes.step_by(WORD).map(|offset| format!("_pad{offset}"))
}

fn wgsl_struct(name: &str, members: &[Member]) -> String {
    let mut text = format!("struct {name} {{\n");
    for Member { name, ty, block } in members {
        text += &format!("    {name}: {},\n", wgsl_type(*ty, block.as_deref()));
    }
    text + "}\n"
}

fn wgsl_type(ty: Type, block: Option<&str>) -> String {
    match (ty, block) {
        (Type::Array(element, count), _) => {
            format!("array<{}, {count}>", wgsl_type(*element, block))
        }
        (_, Some(block)) => block.into(),
        (_, None) => format!("{ty}"),
    }
}

fn glsl_struct(name: &str, members: &[Member]) -> String {
    let mut text = format!("struct {} {{\n", spelled(name));
    for Member { name, ty, block } in members {
        text += &format!("    {} {}", glsl_element(*ty, block.as_deref()), spelled(name));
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
fn glsl_element(ty: Type, block: Option<&str>) -> String {
    match ty {
        // GL ES may otherwise give a fragment shader's numbers only 16 bits.
        Type::Plain(grid) | Type::Glam(grid) => format!("highp {}", glsl_grid(grid)),
        Type::Array(element, _) => glsl_element(*element, block),
        Type::Block(name, _) => spelled(block.unwrap_or(name)),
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
