//! The attachments of an id pass.

use becalm_picking::{DepthDirection, Order};
use wgpu::{Color, LoadOp, Operations, StoreOp, TextureUsages};

use super::error::{Result, allocate};
use crate::gpu::target::{ID_DEPTH_FORMAT, ID_FORMAT};
use crate::gpu::{Gpu, Owned};

#[derive(Debug)]
pub(super) struct IdTarget {
    pub(super) ids: Owned<wgpu::TextureView>,
    /// `None` for a scene with no depth buffer.
    depth: Option<Owned<wgpu::TextureView>>,
    size: [u32; 2],
}

impl IdTarget {
    pub(super) fn new(gpu: &Gpu, size: [u32; 2], order: Order) -> Result<Self> {
        let [width, height] = size;
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = |label, format, usage| gpu.texture(label, extent, 1, format, usage);
        let drawn = TextureUsages::RENDER_ATTACHMENT;
        let ids_usage = drawn
            | TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST
            | TextureUsages::TEXTURE_BINDING;
        let has_depth = order == Order::Depth;
        allocate(gpu, || Self {
            ids: texture("becalm pick ids", ID_FORMAT, ids_usage),
            depth: has_depth.then(|| texture("becalm pick depth", ID_DEPTH_FORMAT, drawn)),
            size,
        })
    }

    /// `old` if it has this size and order, and otherwise a new one.
    pub(super) fn reuse(
        old: Option<Self>,
        gpu: &Gpu,
        size: [u32; 2],
        order: Order,
    ) -> Result<Self> {
        // The old one is dropped first, so that its memory can serve the new.
        let old =
            old.filter(|old| old.size == size && old.depth.is_some() == (order == Order::Depth));
        old.map_or_else(|| Self::new(gpu, size, order), Ok)
    }

    /// Frees the depth buffer of a target that will only be read from now on.
    pub(super) fn drop_depth(&mut self) {
        self.depth = None;
    }

    /// A pass that starts by clearing it.
    pub(super) fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        direction: DepthDirection,
    ) -> wgpu::RenderPass<'a> {
        let farthest = if direction == DepthDirection::Reversed { 0.0 } else { 1.0 };
        self.pass(encoder, LoadOp::Clear(Color::TRANSPARENT), LoadOp::Clear(farthest))
    }

    /// A pass that adds to what it holds.
    pub(super) fn resume_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> wgpu::RenderPass<'a> {
        self.pass(encoder, LoadOp::Load, LoadOp::Load)
    }

    fn pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        ids: LoadOp<Color>,
        depths: LoadOp<f32>,
    ) -> wgpu::RenderPass<'a> {
        let depth = self.depth.as_deref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(Operations { load: depths, store: StoreOp::Store }),
            stencil_ops: None,
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("becalm pick"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.ids,
                depth_slice: None,
                resolve_target: None,
                ops: Operations { load: ids, store: StoreOp::Store },
            })],
            depth_stencil_attachment: depth,
            ..Default::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PickerError;

    #[test]
    fn a_target_that_cannot_be_made_is_an_error_and_no_panic() {
        let gpu = crate::gpu::tests::open(wgpu::Backends::PRIMARY);
        let made = IdTarget::new(&gpu, [u32::MAX; 2], Order::Depth);
        assert_eq!(made.unwrap_err(), PickerError::NoMemory);
    }
}
