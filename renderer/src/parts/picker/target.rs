//! The attachments of an id pass.

use becalm_picking::DepthDirection;
use wgpu::{Color, LoadOp, Operations, StoreOp, TextureUsages};

use crate::gpu::target::{ID_DEPTH_FORMAT, ID_FORMAT};
use crate::gpu::{Gpu, Owned};

#[derive(Debug)]
pub(super) struct IdTarget {
    pub(super) ids: Owned<wgpu::TextureView>,
    depth: Owned<wgpu::TextureView>,
    size: [u32; 2],
}

impl IdTarget {
    pub(super) fn new(gpu: &Gpu, size @ [width, height]: [u32; 2]) -> Self {
        let extent = (wgpu::Extent3d { width, height, depth_or_array_layers: 1 }, 1);
        let drawn = TextureUsages::RENDER_ATTACHMENT;
        let copied = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let usage = drawn | copied | TextureUsages::TEXTURE_BINDING;
        let ids = gpu.texture("becalm pick ids", extent, ID_FORMAT, usage);
        Self { ids, depth: gpu.texture("becalm pick depth", extent, ID_DEPTH_FORMAT, drawn), size }
    }

    /// The target that is `kept`, after replacing one of another size.
    pub(super) fn reuse<'a>(kept: &'a mut Option<Self>, gpu: &Gpu, size: [u32; 2]) -> &'a Self {
        kept.take_if(|old| old.size != size);
        kept.get_or_insert_with(|| Self::new(gpu, size))
    }

    pub(super) fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        depth: DepthDirection,
    ) -> wgpu::RenderPass<'a> {
        let farthest = if depth == DepthDirection::Reversed { 0.0 } else { 1.0 };
        let depth_ops = Some(Operations { load: LoadOp::Clear(farthest), store: StoreOp::Discard });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("becalm pick"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.ids,
                depth_slice: None,
                resolve_target: None,
                ops: Operations { load: LoadOp::Clear(Color::TRANSPARENT), store: StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
