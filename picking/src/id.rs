//! Ids, and how a source and an index share their 32 bits.

use alloc::{format, string::String};
use core::fmt;

use crate::Object;

/// A group of objects whose indices count from 0, such as the points of one cloud or the instances of one
/// mesh. An object's id is its source's number and its index, packed into 32 bits by an [`IdLayout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source(u32);

impl Source {
    /// The source with this number. An [`IdLayout`] checks that it fits.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// Its number, as the WGSL function `pick_id` takes it.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A source and an index, packed by an [`IdLayout`]. Never `u32::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PickId(u32);

impl PickId {
    /// The packed bits, as the WGSL function `pick_id` gives them.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The texel that the shader function `pick_texel` writes, for a host that produces ids without that
    /// function.
    pub const fn texel(self, tag: u32, depth: f32) -> [u32; 4] {
        // Zero is the background, so the id is stored plus one.
        let detail = 0;
        [self.0 + 1, depth.to_bits(), tag, detail]
    }
}

/// Something does not fit in an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IdError {
    /// The split leaves no bit for the source, or none for the index.
    #[error("an id cannot have {0} source bits: it needs from 1 to 31")]
    SourceBits(u32),
    /// The source's number is too large.
    #[error("source {number} does not fit in an id: the largest is {max}")]
    Source {
        /// The number given.
        number: u32,
        /// The largest that fits.
        max: u32,
    },
    /// The index is too large.
    #[error("index {index} does not fit in an id: the largest is {max}")]
    Index {
        /// The index given, or the last of those counted.
        index: u64,
        /// The largest that fits.
        max: u32,
    },
}

/// How an id is split: `source << index_bits | index`. The default is 5 + 27 bits.
///
/// The highest source number is reserved for geometry that hides what is behind it but has no id of its
/// own. The highest index cannot be used either, because a texel holds id + 1, which would carry into the
/// source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IdLayout {
    index_bits: u32,
}

impl Default for IdLayout {
    fn default() -> Self {
        Self { index_bits: 27 }
    }
}

impl IdLayout {
    /// A layout with `source_bits` for the source and the rest for the index.
    ///
    /// # Errors
    /// Unless `source_bits` is from 1 to 31.
    pub const fn new(source_bits: u32) -> Result<Self, IdError> {
        match source_bits {
            1..u32::BITS => Ok(Self { index_bits: u32::BITS - source_bits }),
            _ => Err(IdError::SourceBits(source_bits)),
        }
    }

    /// The largest source that fits.
    pub const fn max_source(self) -> Source {
        Source((u32::MAX >> self.index_bits) - 1)
    }

    /// The largest index that fits.
    pub const fn max_index(self) -> u32 {
        self.index_mask() - 1
    }

    /// The reserved source, which names nothing.
    pub(crate) const fn unnamed_source(self) -> Source {
        Source(self.max_source().0 + 1)
    }

    const fn index_mask(self) -> u32 {
        (1 << self.index_bits) - 1
    }

    /// Checks that `source` fits, with the indices `0..count`.
    ///
    /// # Errors
    /// If the source or the last index is too large.
    pub fn check(self, source: Source, count: usize) -> Result<(), IdError> {
        self.fit(source, (count as u64).saturating_sub(1))
    }

    fn fit(self, source: Source, index: u64) -> Result<(), IdError> {
        if source > self.max_source() {
            Err(IdError::Source { number: source.0, max: self.max_source().0 })
        } else if index > self.max_index().into() {
            Err(IdError::Index { index, max: self.max_index() })
        } else {
            Ok(())
        }
    }

    /// The id of object `index` of `source`.
    ///
    /// # Errors
    /// If either is too large.
    pub fn pack(self, source: Source, index: u32) -> Result<PickId, IdError> {
        self.fit(source, index.into())?;
        let bits = source.0 << self.index_bits | index;
        debug_assert!(
            bits != u32::MAX,
            "a texel holds the id plus one, which must not wrap to the background"
        );
        Ok(PickId(bits))
    }

    /// The object in a texel of the id image. `None` for the background, and for the reserved source.
    pub fn object(self, texel: [u32; 4]) -> Option<Object> {
        let [id_plus_one, _depth, tag, _detail] = texel;
        let bits = id_plus_one.checked_sub(1)?;
        // The reserved source does not fit, so it names nothing.
        self.name(Source(bits >> self.index_bits), bits & self.index_mask(), tag).ok()
    }

    /// The object that a pick of this source, index and tag gives.
    ///
    /// # Errors
    /// If the source or the index is too large.
    pub fn name(self, source: Source, index: u32, tag: u32) -> Result<Object, IdError> {
        Ok(Object { source, index, tag, id: self.pack(source, index)? })
    }

    /// WGSL to put in front of a shader that draws ids into an `Rgba32Uint` target. It defines:
    ///
    /// ```wgsl
    /// const PICK_UNNAMED: u32                                // an id that hides, and names nothing
    /// fn pick_id(source: u32, index: u32) -> u32             // PICK_UNNAMED if either does not fit
    /// fn pick_texel(id: u32, tag: u32, depth: f32) -> vec4u  // the fragment's output
    /// fn pick_texel_detail(id: u32, tag: u32, depth: f32, detail: u32) -> vec4u
    /// ```
    ///
    /// `depth` is the fragment's `position.z`. `tag` comes back as [`Object::tag`], and
    /// `detail` as [`Hit::detail`](crate::Hit::detail). WGSL wants directives such as `enable` first,
    /// so put this after a shader that has any: the order of declarations does not matter.
    pub fn wgsl(self) -> String {
        let bits = self.index_bits;
        let max_source = self.max_source();
        let max_index = self.max_index();
        let unnamed = self.unnamed_source().0 << bits;
        format!(
            "const PICK_UNNAMED: u32 = {unnamed}u;

fn pick_id(source: u32, index: u32) -> u32 {{
    let fits = source <= {max_source}u && index <= {max_index}u;
    return select(PICK_UNNAMED, (source << {bits}u) | index, fits);
}}

fn pick_texel_detail(id: u32, tag: u32, depth: f32, detail: u32) -> vec4u {{
    return vec4u(id + 1u, bitcast<u32>(depth), tag, detail);
}}

fn pick_texel(id: u32, tag: u32, depth: f32) -> vec4u {{
    return pick_texel_detail(id, tag, depth, 0u);
}}
"
        )
    }

    /// The same definitions in GLSL, for version 3.30 or ES 3.00 and later. Put them after `#version`.
    ///
    /// ```glsl
    /// const uint PICK_UNNAMED;
    /// uint pick_id(uint source, uint index);
    /// uvec4 pick_texel(uint id, uint tag, float depth);  // `depth` is `gl_FragCoord.z`
    /// uvec4 pick_texel_detail(uint id, uint tag, float depth, uint detail);
    /// ```
    pub fn glsl(self) -> String {
        let bits = self.index_bits;
        let max_source = self.max_source();
        let max_index = self.max_index();
        let unnamed = self.unnamed_source().0 << bits;
        // A fragment shader of GL ES would have integers of as few as 16 bits without `highp`.
        format!(
            "const highp uint PICK_UNNAMED = {unnamed}u;

highp uint pick_id(highp uint source, highp uint index) {{
    bool fits = source <= {max_source}u && index <= {max_index}u;
    return fits ? (source << {bits}u) | index : PICK_UNNAMED;
}}

highp uvec4 pick_texel_detail(highp uint id, highp uint tag, highp float depth, highp uint detail) {{
    return uvec4(id + 1u, floatBitsToUint(depth), tag, detail);
}}

highp uvec4 pick_texel(highp uint id, highp uint tag, highp float depth) {{
    return pick_texel_detail(id, tag, depth, 0u);
}}
"
        )
    }
}
