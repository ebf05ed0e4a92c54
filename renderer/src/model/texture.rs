//! Images, and how they are read.

use std::{
    fmt,
    sync::{Arc, Weak},
};

use super::error::ModelError;

/// How a texture is read. The default repeats, interpolates and uses mipmaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Beyond the left and right edges.
    pub wrap_u: Wrap,
    /// Beyond the top and bottom edges.
    pub wrap_v: Wrap,
    /// Where a texel is larger than a pixel.
    pub mag_filter: Filter,
    /// Where a texel is smaller than a pixel.
    pub min_filter: Filter,
    /// Whether smaller copies of the texture stand in for it from afar.
    pub mipmaps: Mipmaps,
}

/// Whether a texture is averaged where its texels are smaller than a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mipmaps {
    /// The two copies that are nearest in size are blended.
    #[default]
    On,
    /// The full image is read at any distance, which keeps a palette's colours apart.
    Off,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's texels.
    Clamp,
}

/// What lies between a texture's texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// A blend of them.
    #[default]
    Linear,
    /// The nearest.
    Nearest,
}

/// An sRGB image with straight alpha. Cloning shares the texels.
#[derive(Clone)]
pub struct Texture {
    width: u32,
    height: u32,
    rgba: Arc<Vec<u8>>,
    /// Whether any texel's alpha is below 255.
    pub(crate) has_alpha: bool,
}

impl Texture {
    /// Takes four bytes a texel, row by row from the top.
    ///
    /// # Errors
    /// [`ModelError::TextureSize`] if a side is 0 or the bytes do not fill the image exactly.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, ModelError> {
        let bytes = rgba.len();
        if bytes == 0 || u128::from(width) * u128::from(height) * 4 != bytes as u128 {
            return Err(ModelError::TextureSize { width, height, bytes });
        }
        let has_alpha = rgba.as_chunks::<4>().0.iter().any(|texel| texel[3] < u8::MAX);
        Ok(Self { width, height, rgba: Arc::new(rgba), has_alpha })
    }

    /// Texels in a row: at least 1.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows: at least 1.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The texels. Clones return the same address, by which they can be uploaded once.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// An address that only its clones share. Holding it keeps no texel alive.
    pub(crate) fn identity(&self) -> Weak<Vec<u8>> {
        Arc::downgrade(&self.rgba)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{})", self.width, self.height)
    }
}
