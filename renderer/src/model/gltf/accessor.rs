//! Arrays of numbers in a file's buffers: checked once, then read in place.

use std::{cell::RefCell, collections::HashMap};

use super::file::{FileBuffers, slice};
use super::{error::Result, json::Element, json::Json, limit::Limit};

// The component types, by their names in OpenGL.
const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// The specification's limit.
const MAX_STRIDE: usize = 252;
/// What an accessor with no buffer view holds: one element as large as any, read again and again.
const ZEROS: Strided = Strided { bytes: &[0; size_of::<[f32; 16]>()], stride: 0 };

/// The type of one number.
#[derive(Clone, Copy)]
struct Component {
    encoding: Encoding,
    /// In bytes.
    size: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Signed,
    Unsigned,
    Float,
}

impl Component {
    fn new(json: &Json) -> Result<Self> {
        Ok(match json.integer(None)? {
            BYTE => Self { encoding: Encoding::Signed, size: 1 },
            UNSIGNED_BYTE => Self { encoding: Encoding::Unsigned, size: 1 },
            SHORT => Self { encoding: Encoding::Signed, size: 2 },
            UNSIGNED_SHORT => Self { encoding: Encoding::Unsigned, size: 2 },
            UNSIGNED_INT => Self { encoding: Encoding::Unsigned, size: 4 },
            FLOAT => Self { encoding: Encoding::Float, size: 4 },
            _ => return Err(json.invalid("a component type")),
        })
    }

    /// Reads one, little-endian.
    fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size].iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn float(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.bits(bytes);
        let spare_bits = 32 - 8 * self.size;
        let value = match self.encoding {
            Encoding::Float => return f32::from_bits(bits),
            // Shifting up and down again extends the sign.
            Encoding::Signed => ((bits << spare_bits) as i32 >> spare_bits) as f32,
            Encoding::Unsigned => bits as f32,
        };
        if !normalized {
            return value;
        }
        let sign_bits = usize::from(self.encoding == Encoding::Signed);
        let max = u32::MAX >> (spare_bits + sign_bits);
        // There is one more negative value than there are positive ones.
        (value / max as f32).max(-1.0)
    }
}

/// Elements that start `stride` bytes apart.
#[derive(Clone, Copy)]
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
}

/// An accessor whose every element lies within its bytes.
#[derive(Clone, Copy)]
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    kind: &'a str,
    /// Components in an element.
    width: usize,
    component: Component,
    normalized: bool,
    dense: Strided<'a>,
    sparse: Option<Sparse<'a>>,
}

/// Elements that replace those at some ascending indices.
#[derive(Clone, Copy)]
struct Sparse<'a> {
    component: Component,
    indices: &'a [u8],
    values: &'a [u8],
}

impl<'a> Accessor<'a> {
    /// Element `index`. Components that it lacks are 1, as a colour's alpha is.
    pub(super) fn floats<const N: usize>(&self, index: usize) -> [f32; N] {
        let bytes = self.element(index);
        let mut floats = [1.0; N];
        for (i, float) in floats.iter_mut().enumerate().take(self.width) {
            *float = self.component.float(&bytes[i * self.component.size..], self.normalized);
        }
        floats
    }

    /// Refuses one that does not hold unsigned integers.
    pub(super) fn unsigned(self, reference: &Json) -> Result<Self> {
        if self.component.encoding != Encoding::Unsigned {
            return Err(reference.invalid("an accessor of unsigned integers"));
        }
        Ok(self)
    }

    /// One component of an element, if it is [`unsigned`](Self::unsigned).
    pub(super) fn integer(&self, index: usize, component: usize) -> u32 {
        self.component.bits(&self.element(index)[component * self.component.size..])
    }

    fn element(&self, index: usize) -> &'a [u8] {
        debug_assert!(index < self.count, "only so many elements were checked against the bytes");
        if let Some(sparse) = self.sparse
            && let Some(found) = sparse.find(index as u32)
        {
            return &sparse.values[found * self.width * self.component.size..];
        }
        &self.dense.bytes[index * self.dense.stride..]
    }

    fn new(json: &Json<'a>, buffers: &FileBuffers<'a>) -> Result<Self> {
        let count = json.get("count").integer(None)?;
        let kind = json.get("type").text(None)?;
        let component = Component::new(&json.get("componentType"))?;
        let width = match kind {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            // Small matrices are never read, so the padding of their columns does not matter.
            "VEC4" | "MAT2" => 4,
            "MAT3" => 9,
            "MAT4" => 16,
            _ => return Err(json.get("type").invalid("an accessor type")),
        };
        let size = width * component.size;
        let dense = if json.get("bufferView").exists() {
            elements(json, count, size, buffers)?
        } else {
            Limit::UNBACKED.check(count.into())?;
            ZEROS
        };
        let sparse = json.get("sparse").present();
        let sparse = sparse.map(|json| Sparse::new(&json, count, size, buffers)).transpose()?;
        let normalized = json.get("normalized").flag()?;
        Ok(Self { count: count as usize, kind, width, component, normalized, dense, sparse })
    }
}

/// `count` elements of `size` bytes, in the view that `owner` names.
fn elements<'a>(
    owner: &Json,
    count: u32,
    size: usize,
    buffers: &FileBuffers<'a>,
) -> Result<Strided<'a>> {
    let view = owner.get("bufferView").follow("bufferViews")?.json;
    // Some exporters write 0 for no stride.
    let stride = match view.get("byteStride").integer(Some(0))? as usize {
        0 => size,
        stride if (size..=MAX_STRIDE).contains(&stride) => stride,
        _ => return Err(view.get("byteStride").invalid(format_args!("{size} to {MAX_STRIDE}"))),
    };
    // No gap follows the last element.
    let len = if count == 0 { 0 } else { u64::from(count - 1) * stride as u64 + size as u64 };
    let offset = owner.get("byteOffset").integer(Some(0))?;
    let bytes = slice(buffers.view(&view)?, offset.into(), len, &owner.path)?;
    Ok(Strided { bytes, stride })
}

impl<'a> Sparse<'a> {
    fn new(json: &Json, limit: u32, size: usize, buffers: &FileBuffers<'a>) -> Result<Self> {
        let count = json.get("count").integer(None)?;
        let packed = |part: &Json, size| match elements(part, count, size, buffers)? {
            Strided { bytes, stride } if stride == size => Ok(bytes),
            Strided { stride, .. } => Err(part.holds("a view with no stride", stride)),
        };
        let part = json.get("indices");
        let component = Component::new(&part.get("componentType"))?;
        if component.encoding != Encoding::Unsigned {
            return Err(part.get("componentType").invalid("an unsigned integer type"));
        }
        let indices = packed(&part, component.size)?;
        let mut least = 0;
        for index in indices.chunks(component.size).map(|bytes| component.bits(bytes)) {
            if !(least..limit).contains(&index) {
                return Err(part.holds(format_args!("ascending indices below {limit}"), index));
            }
            least = index + 1;
        }
        Ok(Self { component, indices, values: packed(&json.get("values"), size)? })
    }

    /// The place in the list of an element that is replaced.
    fn find(&self, index: u32) -> Option<usize> {
        let bits = |bytes: &[u8]| self.component.bits(bytes);
        match self.component.size {
            1 => self.indices.as_chunks::<1>().0.binary_search_by_key(&index, |at| bits(at)).ok(),
            2 => self.indices.as_chunks::<2>().0.binary_search_by_key(&index, |at| bits(at)).ok(),
            _ => self.indices.as_chunks::<4>().0.binary_search_by_key(&index, |at| bits(at)).ok(),
        }
    }
}

/// A file's accessors, each checked when it is first used.
#[derive(Default)]
pub(super) struct Accessors<'a> {
    pub(super) buffers: FileBuffers<'a>,
    checked: RefCell<HashMap<usize, Accessor<'a>>>,
}

impl<'a> Accessors<'a> {
    /// The accessor that `reference` names, if it is present. It must be of one of the `kinds`
    /// unless there are none, and have `count` elements if that is given.
    pub(super) fn get(
        &self,
        reference: &Json<'a>,
        kinds: &[&str],
        count: Option<usize>,
    ) -> Result<Option<Accessor<'a>>> {
        let Some(Element { index, json }) = reference.follow_any("accessors")? else {
            return Ok(None);
        };
        let known = self.checked.borrow().get(&index).copied();
        let accessor = match known {
            Some(accessor) => accessor,
            None => Accessor::new(&json, &self.buffers)?,
        };
        self.checked.borrow_mut().insert(index, accessor);
        if !kinds.is_empty() && !kinds.contains(&accessor.kind) {
            return Err(reference.holds(kinds.join(" or "), accessor.kind));
        }
        if let Some(count) = count
            && count != accessor.count
        {
            return Err(reference.holds(format_args!("{count} elements"), accessor.count));
        }
        Ok(Some(accessor))
    }
}
