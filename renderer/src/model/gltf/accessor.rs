//! Arrays of numbers in a file's buffers: checked once, then read in place.

use std::{cell::RefCell, collections::HashMap};

use super::file::{FileBuffers, slice};
use super::{error::Result, json::Json, limit::Limit};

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
        let (encoding, size) = match json.integer(None)? {
            5120 => (Encoding::Signed, 1),
            5121 => (Encoding::Unsigned, 1),
            5122 => (Encoding::Signed, 2),
            5123 => (Encoding::Unsigned, 2),
            5125 => (Encoding::Unsigned, 4),
            5126 => (Encoding::Float, 4),
            _ => return Err(json.invalid("a component type")),
        };
        Ok(Self { encoding, size })
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size].iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn float(self, bytes: &[u8], normalized: bool) -> f32 {
        let (bits, spare) = (self.bits(bytes), 32 - 8 * self.size);
        let (value, max) = match self.encoding {
            Encoding::Float => return f32::from_bits(bits),
            // Shifting up and down again extends the sign.
            Encoding::Signed => (((bits << spare) as i32 >> spare) as f32, u32::MAX >> 1 >> spare),
            Encoding::Unsigned => (bits as f32, u32::MAX >> spare),
        };
        if normalized { (value / max as f32).max(-1.0) } else { value }
    }
}

/// An accessor whose every element lies within its bytes.
#[derive(Clone, Copy)]
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    kind: &'a str,
    width: usize,
    component: Component,
    normalized: bool,
    bytes: &'a [u8],
    stride: usize,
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
        let (bytes, size) = (self.element(index), self.component.size);
        let mut floats = [1.0; N];
        for (i, float) in floats.iter_mut().enumerate().take(self.width) {
            *float = self.component.float(&bytes[i * size..], self.normalized);
        }
        floats
    }

    /// Refuses one that does not hold unsigned integers.
    pub(super) fn unsigned(self, reference: &Json) -> Result<Self> {
        let is_unsigned = self.component.encoding == Encoding::Unsigned;
        is_unsigned
            .then_some(self)
            .ok_or_else(|| reference.invalid("an accessor of unsigned integers"))
    }

    /// One component of an element, if it is [`unsigned`](Self::unsigned).
    pub(super) fn integer(&self, index: usize, component: usize) -> u32 {
        self.component.bits(&self.element(index)[component * self.component.size..])
    }

    fn element(&self, index: usize) -> &'a [u8] {
        if let Some(sparse) = self.sparse
            && let Some(found) = sparse.find(index as u32)
        {
            return &sparse.values[found * self.width * self.component.size..];
        }
        &self.bytes[index * self.stride..]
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
        let (bytes, stride) = if json.get("bufferView").exists() {
            elements(json, count, size, buffers)?
        } else {
            Limit::UNBACKED.check(count.into())?;
            (&[0; 64][..], 0)
        };
        let sparse = json.get("sparse").present();
        let sparse = sparse.map(|json| Sparse::new(&json, count, size, buffers)).transpose()?;
        let (count, normalized) = (count as usize, json.get("normalized").flag()?);
        Ok(Self { count, kind, width, component, normalized, bytes, stride, sparse })
    }
}

/// The bytes and the stride of `count` elements of `size` bytes, in the view that `owner` names.
fn elements<'a>(
    owner: &Json,
    count: u32,
    size: usize,
    buffers: &FileBuffers<'a>,
) -> Result<(&'a [u8], usize)> {
    let (_, view) = owner.get("bufferView").follow("bufferViews")?;
    // Some exporters write 0 for no stride.
    let stride = match view.get("byteStride").integer(Some(0))? as usize {
        0 => size,
        stride if (size..=252).contains(&stride) => stride,
        _ => return Err(view.get("byteStride").invalid(format_args!("{size} to 252"))),
    };
    let len = u64::from(count).checked_sub(1).map_or(0, |last| last * stride as u64 + size as u64);
    let offset = owner.get("byteOffset").integer(Some(0))?;
    Ok((slice(buffers.view(&view)?, offset.into(), len, &owner.path)?, stride))
}

impl<'a> Sparse<'a> {
    fn new(json: &Json, limit: u32, size: usize, buffers: &FileBuffers<'a>) -> Result<Self> {
        let count = json.get("count").integer(None)?;
        let packed = |part: &Json, size| match elements(part, count, size, buffers)? {
            (bytes, stride) if stride == size => Ok(bytes),
            (_, stride) => Err(part.holds("a view with no stride", stride)),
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
        let Some((index, json)) = reference.follow_any("accessors")? else { return Ok(None) };
        let known = self.checked.borrow().get(&index).copied();
        let accessor = known.map_or_else(|| Accessor::new(&json, &self.buffers), Ok)?;
        self.checked.borrow_mut().insert(index, accessor);
        if !kinds.is_empty() && !kinds.contains(&accessor.kind) {
            return Err(reference.holds(kinds.join(" or "), accessor.kind));
        }
        if let Some(count) = count.filter(|&count| count != accessor.count) {
            return Err(reference.holds(format_args!("{count} elements"), accessor.count));
        }
        Ok(Some(accessor))
    }
}
