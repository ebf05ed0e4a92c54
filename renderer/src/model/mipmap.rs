//! The smaller copies of a texture that stand in for it from afar.
//!
//! Each level averages the one before in linear light, not in sRGB values. In a masked or blended material a
//! fully transparent texel is never seen, so it must not tint its neighbours. An opaque material shows every
//! texel whatever its alpha, so there all of them count alike.

use std::ops::Range;

use glam::Vec4;

use super::{AlphaMode, srgb};

/// A clear texel still counts this much, which keeps a colour where every texel is clear.
const CLEAR_WEIGHT: f32 = 0.01;

/// How much each texel's colour counts in a mipmap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Averaging {
    Plain,
    ByAlpha,
}

impl Averaging {
    /// In the order of their discriminants.
    pub(crate) const BOTH: [Self; 2] = [Self::Plain, Self::ByAlpha];

    pub(crate) fn for_mode(mode: AlphaMode) -> Self {
        if mode == AlphaMode::Opaque { Self::Plain } else { Self::ByAlpha }
    }
}

/// The next level of an RGBA image that is `width` texels wide.
pub(crate) fn halve(rgba: &[u8], width: usize, averaging: Averaging) -> Vec<u8> {
    let texels = rgba.as_chunks::<4>().0;
    let light: [f32; 256] = std::array::from_fn(|code| srgb::decode(code as f32));
    // The linear value at the boundary between each sRGB value and the next.
    let steps: [f32; 255] = std::array::from_fn(|code| srgb::decode(code as f32 + 0.5));
    let mut half = Vec::with_capacity(rgba.len() / 4);
    for rows in spans(texels.len() / width) {
        for columns in spans(width) {
            // The weighted light of red, green and blue, and then the weights.
            let mut sum = Vec4::ZERO;
            let mut alpha = 0;
            for &[r, g, b, a] in rows.clone().flat_map(|y| &texels[y * width..][columns.clone()]) {
                let [r, g, b] = [r, g, b].map(|code| light[usize::from(code)]);
                let weight =
                    if averaging == Averaging::Plain { 1.0 } else { f32::from(a) + CLEAR_WEIGHT };
                sum += Vec4::new(r, g, b, 1.0) * weight;
                alpha += usize::from(a);
            }
            let code_of_mean = |total| steps.partition_point(|&step| step * sum.w < total) as u8;
            let [r, g, b] = [sum.x, sum.y, sum.z].map(code_of_mean);
            let count = rows.len() * columns.len();
            half.extend([r, g, b, ((alpha + count / 2) / count) as u8]);
        }
    }
    half
}

/// The texels along one side that merge into each texel of the next level: two, or three at the
/// end of an odd side.
fn spans(side: usize) -> impl Iterator<Item = Range<usize>> {
    let count = (side / 2).max(1);
    (0..count).map(move |i| 2 * i..if i + 1 == count { side } else { 2 * i + 2 })
}
