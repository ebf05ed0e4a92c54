//! The compile-time check of a block against the rules of WGSL's uniform address space, and of
//! std140, by which GL reads it.

use crate::reserved::is_reserved;
use crate::ty::{Field, Type, UNIFORM_ALIGN, WORD, block_align, block_size, unraw};

const MESSAGE_BYTES: usize = 512;

/// Refuses a block of `size` bytes that WGSL or GL would read differently.
///
/// # Panics
/// With the refusal, which is a compile error because the macro calls this in a constant.
#[track_caller]
pub const fn enforce(block: &str, fields: &[Field], size: usize) {
    let mut message = Message { bytes: [0; MESSAGE_BYTES], len: 0 };
    message.text("uniform block `").text(unraw(block)).text("`: ");
    if refuse(unraw(block), fields, size, &mut message).is_some() {
        panic!("{}", message.as_str());
    }
}

/// Finishes the message if there is a reason to refuse.
const fn refuse<'m>(
    block: &str,
    fields: &[Field],
    size: usize,
    message: &'m mut Message,
) -> Option<&'m mut Message> {
    if is_reserved(block) {
        return Some(message.text("WGSL reserves this name"));
    }
    let start = message.len;
    // Counted from sizes alone, since the alignment of glam's types differs between targets.
    let mut end = 0_usize;
    let mut rest = fields;
    while let [field, tail @ ..] = rest {
        // Each field's name overwrites the previous one in the message. The last stays, for an error about
        // the block's end.
        message.len = start;
        message.text("field `").text(field.name).text("` ");
        if let Some(fault) = fault(field) {
            return Some(message.text(fault));
        }
        if let Some(ty) = field.ty {
            let align = if matches!(ty, Type::Array(..) | Type::Block(..)) {
                UNIFORM_ALIGN
            } else {
                ty.align()
            };
            if !end.is_multiple_of(align) {
                message.text("would start at byte ").number(end);
                message.text(", but WGSL aligns it to ").number(align);
                return Some(message.pad(end.next_multiple_of(align) - end, "before"));
            }
        }
        if field.offset > end {
            message.text("is moved by its alignment in Rust");
            return Some(message.pad(field.offset - end, "before"));
        }
        end += field.size;
        rest = tail;
    }
    let rounded = size.next_multiple_of(block_align(fields));
    if rounded > end {
        message.text("ends at byte ").number(end);
        message.text(", but the block is rounded up to ").number(rounded);
        return Some(message.pad(rounded - end, "after"));
    }
    None
}

/// What is wrong with a field regardless of its offset, if anything.
const fn fault(field: &Field) -> Option<&'static str> {
    if field.is_padding() {
        let whole = field.size.is_multiple_of(WORD);
        return if whole { None } else { Some("is padding, which comes in whole 4-byte words") };
    }
    if is_reserved(field.name) {
        return Some("has a name that WGSL reserves");
    }
    let Some(ty) = field.ty else {
        return Some(
            "has a type that a block cannot hold; use f32, i32, u32 (also for bool), \
             vectors and matrices from `becalm_uniforms::glam`, other blocks, or arrays of these",
        );
    };
    if let Type::Plain(grid) | Type::Glam(grid) = ty.innermost()
        && grid.is_two_row_matrix()
    {
        return Some(
            "holds a matrix of two rows, whose columns GL reads 16 bytes apart, not 8; \
             pack two columns into each Vec4 or [f32; 4], and build the matrix in the shader",
        );
    }
    // WGSL allows no member in the rest of a struct's last 16 bytes, not even one that pads.
    if let Type::Block(_, fields) = ty.innermost()
        && !block_size(fields).is_multiple_of(UNIFORM_ALIGN)
    {
        return Some("holds a block that is not a multiple of 16 bytes; pad that block's end");
    }
    let mut inner = &ty;
    while let Type::Array(element, count) = inner {
        if *count == 0 {
            return Some("is an empty array, which WGSL does not allow");
        }
        if !element.stride().is_multiple_of(UNIFORM_ALIGN) {
            return Some(
                "is an array whose elements are not a multiple of 16 bytes apart, \
                 as WGSL demands of uniforms; pack them into 4-component vectors",
            );
        }
        inner = element;
    }
    // A `Vec3A` is larger than its `vec3f`, which the WGSL text makes up for.
    if field.size < ty.size() {
        return Some(
            "holds 3-component vectors 12 bytes apart, but WGSL reads them 16 apart; \
             use Vec3A, Mat3A or 4-component vectors",
        );
    }
    None
}

/// Stands in for `format!`, which constants cannot use.
struct Message {
    bytes: [u8; MESSAGE_BYTES],
    len: usize,
}

impl Message {
    /// Leaves out a piece that does not fit, so that the bytes stay UTF-8.
    const fn push(&mut self, piece: &[u8]) -> &mut Self {
        let (_, free) = self.bytes.split_at_mut(self.len);
        if let Some((room, _)) = free.split_at_mut_checked(piece.len()) {
            room.copy_from_slice(piece);
            self.len += piece.len();
        }
        self
    }

    const fn text(&mut self, text: &str) -> &mut Self {
        self.push(text.as_bytes())
    }

    const fn number(&mut self, number: usize) -> &mut Self {
        if number >= 10 {
            self.number(number / 10);
        }
        self.push(&[b'0' + (number % 10) as u8])
    }

    const fn pad(&mut self, bytes: usize, side: &str) -> &mut Self {
        self.text("; add `_pad: [u32; ").number(bytes / WORD).text("]` ").text(side).text(" it")
    }

    const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole pieces of text are pushed"),
        }
    }
}
