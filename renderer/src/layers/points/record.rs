//! A point as the shader reads it.

use std::sync::LazyLock;

use becalm_picking::{Object, View, Window};
use becalm_uniforms::PointBlock;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Point;
use crate::model::srgb;

/// The bits above the colour's three channels.
pub(super) const ESTIMATED: u32 = 1 << 30;
pub(super) const HIDDEN: u32 = 1 << 31;

const CHANNEL_BITS: u32 = 10;
const CHANNEL_MAX: f32 = ((1 << CHANNEL_BITS) - 1) as f32;

/// For each sRGB code, the square root of its light in ten bits. That is within a sixth of a step,
/// and the shader decodes it with a product, which is cheaper than sRGB's `pow`.
static ROOTS: LazyLock<[u32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| (srgb::decode(code as f32).sqrt() * CHANNEL_MAX).round() as u32)
});

/// A point in a vertex buffer. It carries its own index, so that one pipeline can draw both a whole cloud and
/// a pick's few candidates.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PointRecord {
    pub(super) position: [f32; 3],
    radius: f32,
    magnitude: f32,
    pub(super) weight: f32,
    color_and_flags: u32,
    index: u32,
}

/// What a pick's list has in place of a [`PointRecord`]. The list may mix clouds, so each entry brings
/// its cloud's values. There is room, since ids need no colour and hidden points are not listed.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    position: [f32; 3],
    radius: f32,
    extent: f32,
    weight: f32,
    tag: u32,
    id: u32,
}

impl PointRecord {
    pub(super) const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32, 2 => Uint32x3],
    };

    /// WGSL promises nothing about NaN or infinity, so none reaches the shader.
    #[inline]
    pub(super) fn new(point: &Point, hidden: bool, index: u32) -> Self {
        let is_placed = point.position.is_finite();
        let estimated = if point.estimated { ESTIMATED } else { 0 };
        let hidden = if hidden || !is_placed { HIDDEN } else { 0 };
        let roots = &*ROOTS;
        let [red, green, blue] = point.color.map(|code| roots[usize::from(code)]);
        Self {
            position: if is_placed { point.position.into() } else { [0.0; 3] },
            radius: point.usable_radius(),
            magnitude: point.usable_magnitude(),
            weight: point.usable_weight(),
            color_and_flags: red
                | green << CHANNEL_BITS
                | blue << (2 * CHANNEL_BITS)
                | estimated
                | hidden,
            index,
        }
    }

    /// This point as `object`, of a cloud of this extent. It must not be hidden.
    pub(super) fn candidate(self, object: &Object, extent: f32) -> Candidate {
        let Self { position, radius, weight, .. } = self;
        Candidate { position, radius, extent, weight, tag: object.tag, id: object.id.get() }
    }

    /// The pixels that its disc may cover, with one to spare for rounding.
    pub(super) fn window(&self, block: &PointBlock, view: &View) -> Option<Window> {
        let w = block.view_proj.row(3).dot(Vec3::from(self.position).extend(1.0));
        let natural_px = self.radius / w * block.px_per_rad;
        view.window_of(&[self.position], block.point_size_px.max(natural_px) + 1.0)
    }
}
