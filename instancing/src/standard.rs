//! The standard attribute set.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

crate::attribute_set! {
    /// The standard attributes of a mesh instance: 108 bytes in seven columns. The set is fixed;
    /// [`attribute_set!`](crate::attribute_set) declares others.
    ///
    /// The default leaves a model as it was authored. A host with other math types converts
    /// from plain arrays: `Mat4::from_cols_array(&matrix)`, `[r, g, b].into()`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Instance {
        /// From model space to world space. Default: the identity.
        pub matrix: Mat4 as MATRIX,
        /// Linear RGB that multiplies the model's colour. Default: white.
        pub color: Vec3 as COLOR,
        /// From 0, invisible, to the default of 1, opaque.
        pub opacity: f32 as OPACITY,
        /// The level of direct light, from 0 to the default of 1.
        pub light: f32 as LIGHT,
        /// The level of light from the sky, from 0 to the default of 1.
        pub sky_light: f32 as SKY_LIGHT,
        /// Linear RGB of the light that it gives off, and the intensity in `w`. Default: zero.
        pub emissive: Vec4 as EMISSIVE,
        /// A texture in place of the model's own. Default: [`TextureLayer::NONE`].
        pub texture: TextureLayer as TEXTURE,
    }
    // The other attributes take their defaults, not zero, so that a removal usually uploads only these two.
    __vacant = Instance { matrix: Mat4::ZERO, opacity: 0.0, ..Instance::default() };
}

impl Default for Instance {
    fn default() -> Self {
        Self {
            matrix: Mat4::IDENTITY,
            color: Vec3::ONE,
            opacity: 1.0,
            light: 1.0,
            sky_light: 1.0,
            emissive: Vec4::ZERO,
            texture: TextureLayer::NONE,
        }
    }
}

/// Which of the renderer's textures an instance uses, or none. A shader reads it as a `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct TextureLayer(u32);

impl TextureLayer {
    /// No layer, stored as `0xFFFFFFFF`.
    pub const NONE: Self = Self(u32::MAX);

    /// The layer with this index.
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// Its index, unless it is [`NONE`](Self::NONE).
    pub const fn index(self) -> Option<u32> {
        if self.0 == Self::NONE.0 { None } else { Some(self.0) }
    }
}

impl Default for TextureLayer {
    fn default() -> Self {
        Self::NONE
    }
}
