//! The sizes that `load_gltf` documents.

use super::error::{GltfError, Result};

#[derive(Clone, Copy)]
pub(super) struct Limit {
    what: &'static str,
    most: u64,
}

impl Limit {
    pub(super) const TRIANGLES: Self = Self { what: "triangles", most: 1 << 24 };
    pub(super) const PRIMITIVES: Self = Self { what: "primitives", most: 1 << 20 };
    pub(super) const PLACEMENTS: Self = Self { what: "placements", most: 1 << 23 };
    pub(super) const TEXELS: Self = Self { what: "texels", most: 1 << 29 };
    pub(super) const TEXTURE_SIDE: Self = Self { what: "a texture's side", most: 1 << 14 };
    pub(super) const UNBACKED: Self =
        Self { what: "elements of an accessor with no buffer view", most: 1 << 20 };
    pub(super) const MORPH_TARGETS: Self = Self { what: "morph targets", most: 1 << 10 };

    pub(super) fn check(self, count: u64) -> Result<()> {
        if count > self.most {
            return Err(GltfError::TooLarge { what: self.what, count, limit: self.most });
        }
        Ok(())
    }

    /// Adds to a running total, and checks that.
    pub(super) fn add(self, total: &mut u64, count: u64) -> Result<()> {
        *total = total.saturating_add(count);
        self.check(*total)
    }
}
