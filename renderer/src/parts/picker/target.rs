//! The attachments of an id pass.

use becalm_picking::DepthDirection;
use wgpu::{TextureFormat, TextureUsages};

/// The colour format of a pick pipeline. A texel holds an id, a depth and a tag.
///
/// Depth goes here because GL cannot copy a depth attachment, and four channels are the only
/// integer readback that WebGL2 guarantees.
pub const ID_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The depth state of a pick pipeline. At equal depth, the first drawn wins.
pub fn pick_depth(direction: DepthDirection) -> wgpu::DepthStencilState {
    crate::parts::target::depth_state(DEPTH_FORMAT, direction, true)
}

#[derive(Debug)]
pub(super) struct IdTarget {
    pub(super) ids: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl IdTarget {
    pub(super) fn new(device: &wgpu::Device, [width, height]: [u32; 2]) -> Self {
        let attachment = |label, format, usage| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            });
            texture.create_view(&wgpu::TextureViewDescriptor {
                label: Some(label),
                ..Default::default()
            })
        };
        let readable = TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
        Self {
            ids: attachment("becalm pick ids", ID_FORMAT, readable),
            depth: attachment("becalm pick depth", DEPTH_FORMAT, TextureUsages::empty()),
        }
    }

    /// The target in `kept`, made anew unless it has this size.
    pub(super) fn reuse<'a>(
        kept: &'a mut Option<Self>,
        device: &wgpu::Device,
        size: [u32; 2],
    ) -> &'a Self {
        kept.take_if(|old| [old.ids.texture().width(), old.ids.texture().height()] != size);
        kept.get_or_insert_with(|| Self::new(device, size))
    }

    pub(super) fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        direction: DepthDirection,
    ) -> wgpu::RenderPass<'a> {
        let farthest = match direction {
            DepthDirection::Standard => 1.0,
            DepthDirection::Reversed => 0.0,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("becalm pick"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.ids,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(farthest),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
