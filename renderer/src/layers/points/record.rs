//! A point as the shader reads it.

use std::sync::LazyLock;

use becalm_uniforms::PointBlock;
use bytemuck::{Pod, Zeroable};

use super::Point;
use crate::model::srgb;

/// The bits above the colour's three channels.
pub(super) const ESTIMATED: u32 = 1 << 30;
pub(super) const UNPLACED: u32 = 1 << 31;

/// For each sRGB code, the square root of its light in ten bits. That is within a sixth of a step,
/// and the shader decodes it with a product, which is cheaper than sRGB's `pow`.
static ROOTS: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| (srgb::decode(code as f32).sqrt() * 1023.0).round() as u32)
});

/// It carries its own index, so that a pick's few candidates and the whole cloud share a pipeline.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    position: [f32; 3],
    radius: f32,
    magnitude: f32,
    weight: f32,
    color_and_flags: u32,
    index: u32,
}

impl Record {
    pub(super) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x2, 2 => Uint32x2],
    };

    /// WGSL promises nothing about NaN or infinity, so none reaches the shader.
    pub(super) fn new(point: &Point, index: u32) -> Self {
        let finite = |value: f32, or| {
            if value.is_nan() { or } else { value.clamp(f32::MIN, f32::MAX) }
        };
        let placed = point.position.is_finite();
        let flags = u32::from(point.estimated) * ESTIMATED + u32::from(!placed) * UNPLACED;
        let [red, green, blue] = point.color.map(|code| ROOTS[usize::from(code)]);
        Self {
            position: if placed { point.position.into() } else { [0.0; 3] },
            radius: point.usable_radius(),
            magnitude: finite(point.magnitude, f32::MIN),
            weight: finite(point.weight, 1.0),
            color_and_flags: red | green << 10 | blue << 20 | flags,
            index,
        }
    }

    pub(super) fn may_be_hidden(block: &PointBlock) -> bool {
        block.real_only != 0 || block.bias_mode == 1
    }

    /// The shader's `is_hidden` for a point with a position, in the same exact comparisons.
    pub(super) fn is_hidden(&self, block: &PointBlock) -> bool {
        (block.real_only != 0 && self.color_and_flags & ESTIMATED != 0)
            || (block.bias_mode == 1 && self.magnitude > block.abs_mag_limit)
    }
}
