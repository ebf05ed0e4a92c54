//! The sizes that `load_gltf` documents.

use super::error::{GltfError, Result};

#[derive(Clone, Copy)]
pub(super) struct Limit(&'static str, u64);

impl Limit {
    pub(super) const TRIANGLES: Self = Self("triangles", 1 << 24);
    pub(super) const PRIMITIVES: Self = Self("primitives", 1 << 20);
    pub(super) const PLACEMENTS: Self = Self("placements", 1 << 23);
    pub(super) const TEXELS: Self = Self("texels", 1 << 29);
    pub(super) const TEXTURE_SIDE: Self = Self("a texture's side", 1 << 14);
    pub(super) const UNBACKED: Self = Self("elements of an accessor with no buffer view", 1 << 20);
    pub(super) const MORPH_TARGETS: Self = Self("morph targets", 1 << 10);

    pub(super) fn check(self, count: u64) -> Result<()> {
        let Self(what, limit) = self;
        if count > limit { Err(GltfError::TooLarge { what, count, limit }) } else { Ok(()) }
    }

    /// Adds to a running total, and checks that.
    pub(super) fn add(self, total: &mut u64, count: u64) -> Result<()> {
        *total = total.saturating_add(count);
        self.check(*total)
    }
}
