//! The offset table, and the WGSL text written from it.

use alloc::{format, string::String};

use crate::ty::Type;

/// One row of a block's offset table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) offset: usize,
    pub(crate) size: usize,
    /// `None` for padding, and for a type that is about to be refused.
    pub(crate) ty: Option<Type>,
}

impl Field {
    /// The name, in Rust and in WGSL.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Bytes from the start of the block.
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// Bytes that the Rust field takes.
    pub const fn size(&self) -> usize {
        self.size
    }

    /// Whether the field only fills space: its name starts with `_`.
    pub const fn is_padding(&self) -> bool {
        matches!(self.name.as_bytes(), [b'_', ..])
    }
}

/// Makes a row from a field's declaration.
pub const fn field(name: &'static str, offset: usize, size: usize, ty: Option<Type>) -> Field {
    let field = Field { name: unraw(name), offset, size, ty };
    if field.is_padding() { Field { ty: None, ..field } } else { field }
}

pub(crate) const fn unraw(name: &str) -> &str {
    match name.as_bytes() {
        [b'r', b'#', ..] => name.split_at(2).1,
        _ => name,
    }
}

/// Writes the struct's declaration.
pub fn wgsl(name: &str, fields: &[Field]) -> String {
    let mut text = format!("struct {} {{\n", unraw(name));
    for field in fields {
        let mut used = 0;
        if let Some(ty) = field.ty {
            text += &format!("    {}: {ty},\n", field.name);
            used = ty.size();
        }
        // Members rather than `@size`, which wgpu's GL backend does not carry over to GLSL.
        for offset in (field.offset + used..field.offset + field.size).step_by(4) {
            text += &format!("    _pad{offset}: u32,\n");
        }
    }
    text + "}\n"
}
