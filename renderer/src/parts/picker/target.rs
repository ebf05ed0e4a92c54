//! The attachments of an id pass.

use becalm_picking::DepthDirection;
use wgpu::{TextureFormat, TextureUsages};

use crate::wgpu_major::plain_texture;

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
    pub(super) fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        let attachment = |label, format, usage| {
            let plain = plain_texture(size, format, TextureUsages::RENDER_ATTACHMENT | usage);
            let texture =
                device.create_texture(&wgpu::TextureDescriptor { label: Some(label), ..plain });
            texture.create_view(&wgpu::TextureViewDescriptor {
                label: Some(label),
                ..Default::default()
            })
        };
        let readable =
            TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING;
        Self {
            ids: attachment("becalm pick ids", ID_FORMAT, readable),
            depth: attachment("becalm pick depth", DEPTH_FORMAT, TextureUsages::empty()),
        }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        [self.ids.texture().width(), self.ids.texture().height()]
    }

    /// Work that is submitted already still completes.
    pub(super) fn destroy(&self) {
        self.ids.texture().destroy();
        self.depth.texture().destroy();
    }

    pub(super) fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        depth: DepthDirection,
    ) -> wgpu::RenderPass<'a> {
        let farthest = if depth == DepthDirection::Reversed { 0.0 } else { 1.0 };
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

/// The targets of picks.
#[derive(Debug, Default)]
pub(super) struct IdTargets {
    /// For picks at a position: the mouse, a finger and questions may each have their own radius.
    kept: Vec<IdTarget>,
    /// A region's may be large, so it lasts for one submission.
    passing: Option<IdTarget>,
}

impl IdTargets {
    pub(super) fn kept(&mut self, device: &wgpu::Device, size: [u32; 2]) -> &IdTarget {
        let found = self.kept.iter().position(|target| target.size() == size);
        let target = found.map_or_else(|| IdTarget::new(device, size), |at| self.kept.remove(at));
        if self.kept.len() == 3 {
            self.kept.remove(0).destroy();
        }
        self.kept.push_mut(target)
    }

    pub(super) fn passing(&mut self, device: &wgpu::Device, size: [u32; 2]) -> &IdTarget {
        self.release();
        self.passing.insert(IdTarget::new(device, size))
    }

    /// Destroys the passing target, once its pass is submitted.
    pub(super) fn release(&mut self) {
        self.passing.take().inspect(IdTarget::destroy);
    }

    pub(super) fn destroy(self) {
        self.kept.iter().chain(&self.passing).for_each(IdTarget::destroy);
    }
}
