//! A point as the shader reads it.

use std::sync::LazyLock;

use becalm_picking::{Object, View, Window};
use becalm_uniforms::PointBlock;
use bytemuck::{Pod, Zeroable};

use super::Point;
use crate::model::srgb;

/// The bits above the colour's three channels.
pub(super) const ESTIMATED: u32 = 1 << 30;
pub(super) const HIDDEN: u32 = 1 << 31;

/// For each sRGB code, the square root of its light in ten bits. That is within a sixth of a step,
/// and the shader decodes it with a product, which is cheaper than sRGB's `pow`.
static ROOTS: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| (srgb::decode(code as f32).sqrt() * 1023.0).round() as u32)
});

/// It carries its own index, so that a pick's few candidates and the whole cloud share a pipeline.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PointRecord {
    pub(super) position: [f32; 3],
    radius: f32,
    magnitude: f32,
    /// The bits of a float, or a tag: see `naming`.
    weight: u32,
    color_and_flags: u32,
    index: u32,
}

impl PointRecord {
    pub(super) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32, 2 => Uint32x3],
    };

    /// WGSL promises nothing about NaN or infinity, so none reaches the shader.
    pub(super) fn new(point: &Point, hidden: bool, index: u32) -> Self {
        let finite = |x: f32, or| if x.is_nan() { or } else { x.clamp(f32::MIN, f32::MAX) };
        let placed = point.position.is_finite();
        let flags = u32::from(point.estimated) * ESTIMATED + u32::from(hidden || !placed) * HIDDEN;
        let [red, green, blue] = point.color.map(|code| ROOTS[usize::from(code)]);
        Self {
            position: if placed { point.position.into() } else { [0.0; 3] },
            radius: point.usable_radius(),
            magnitude: finite(point.magnitude, f32::MIN),
            weight: finite(point.weight, 1.0).to_bits(),
            color_and_flags: red | green << 10 | blue << 20 | flags,
            index,
        }
    }

    /// For an id pass, which needs no weight: the same point with its whole id and its tag.
    pub(super) fn naming(self, object: &Object) -> Self {
        Self { weight: object.tag, index: object.id.get(), ..self }
    }

    /// The pixels that its disc may cover.
    pub(super) fn window(&self, block: &PointBlock, view: &View) -> Option<Window> {
        let distance = block.camera_position.distance(self.position.into());
        let natural_px = self.radius / distance * block.px_per_rad;
        view.window_of(&[self.position], block.point_size_px.max(natural_px) + 1.0)
    }

    /// Whether the shader's `is_hidden` holds for a point's record, by the same exact comparisons.
    pub(super) fn is_filtered(point: &Point, block: &PointBlock) -> bool {
        // A NaN magnitude stays one, and so is never too faint.
        let is_too_faint = point.magnitude.clamp(f32::MIN, f32::MAX) > block.abs_mag_limit;
        !point.position.is_finite()
            || (block.real_only != 0 && point.estimated)
            || (block.bias_mode == 1 && is_too_faint)
    }
}
