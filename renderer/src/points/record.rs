//! A point as the shader reads it.

use becalm_uniforms::PointBlock;
use bytemuck::{Pod, Zeroable};

use super::Point;

/// Bits of the colour's fourth byte.
pub(super) const ESTIMATED: u8 = 1;
pub(super) const UNPLACED: u8 = 2;

/// It carries its own index, so that a pick's few candidates and the whole cloud share a pipeline.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    position: [f32; 3],
    radius: f32,
    magnitude: f32,
    weight: f32,
    color_and_flags: [u8; 4],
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
        let flags = u8::from(point.estimated) * ESTIMATED + u8::from(!placed) * UNPLACED;
        let [red, green, blue] = point.color;
        Self {
            position: if placed { point.position.into() } else { [0.0; 3] },
            radius: point.usable_radius(),
            magnitude: finite(point.magnitude, f32::MIN),
            weight: finite(point.weight, 1.0),
            color_and_flags: [red, green, blue, flags],
            index,
        }
    }

    pub(super) fn may_be_hidden(block: &PointBlock) -> bool {
        block.real_only != 0 || block.bias_mode == 1
    }

    /// The shader's `is_hidden` for a point with a position, in the same exact comparisons.
    pub(super) fn is_hidden(&self, block: &PointBlock) -> bool {
        (block.real_only != 0 && self.color_and_flags[3] & ESTIMATED != 0)
            || (block.bias_mode == 1 && self.magnitude > block.abs_mag_limit)
    }
}
