//! A colour and a depth attachment to draw into and read from.

use becalm_renderer::wgpu::{self, TextureFormat};

use crate::gpu::Gpu;

/// The depth format of every pass.
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Attachments, and a readback buffer that is reused.
#[derive(Debug)]
pub struct Canvas {
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    readback: wgpu::Buffer,
}

impl Canvas {
    /// A canvas of this size.
    pub fn new(gpu: &Gpu, format: TextureFormat, [width, height]: [u32; 2]) -> Self {
        let attachment = |format, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("canvas"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        Self {
            color: attachment(
                format,
                wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
            ),
            depth: attachment(DEPTH_FORMAT, wgpu::TextureUsages::empty()),
            readback: gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("canvas"),
                size: u64::from(width) * 16,
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
        }
    }

    /// Records one pass that starts from a clear canvas, with reversed depth.
    pub fn pass(
        &self,
        gpu: &Gpu,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) -> wgpu::CommandEncoder {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.record(&mut encoder, wgpu::LoadOp::default(), draw);
        encoder
    }

    /// Copies a kept picture here, draws one pass over it, and waits.
    pub fn draw_over(&self, gpu: &Gpu, kept: &Self, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let [from, to] = [kept, self].map(|canvas| canvas.color.texture());
        encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
        self.record(&mut encoder, wgpu::LoadOp::Load, draw);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait();
    }

    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        let depth_ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard };
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(depth_ops),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
    }

    /// Draws one pass, and waits for it.
    pub fn draw(&self, gpu: &Gpu, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
        gpu.queue.submit([self.pass(gpu, draw).finish()]);
        gpu.wait();
    }

    /// Submits `encoder`, and reads back the first `N` words from the pixels that start at `[x, y]`.
    ///
    /// # Panics
    /// If the readback fails.
    pub fn read<const N: usize>(
        &self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        [x, y]: [u32; 2],
    ) -> [u32; N] {
        let origin = wgpu::Origin3d { x, y, z: 0 };
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin, ..self.color.texture().as_image_copy() },
            wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout: Default::default() },
            wgpu::Extent3d { width: N as u32, ..Default::default() },
        );
        self.submit_and_map(gpu, encoder, N, bytemuck::pod_read_unaligned)
    }

    /// Submits `encoder`, and reads back each of these pixels of a 4-byte format, with one wait for all.
    ///
    /// # Panics
    /// If they are more than four times the width, or the readback fails.
    pub fn read_each(
        &self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        pixels: impl ExactSizeIterator<Item = [u32; 2]>,
    ) -> Vec<u32> {
        let words = pixels.len();
        for ([x, y], offset) in pixels.zip((0..).step_by(size_of::<u32>())) {
            let origin = wgpu::Origin3d { x, y, z: 0 };
            let layout = wgpu::TexelCopyBufferLayout { offset, ..Default::default() };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin, ..self.color.texture().as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &self.readback, layout },
                wgpu::Extent3d::default(),
            );
        }
        self.submit_and_map(gpu, encoder, words, |bytes| bytemuck::cast_slice(bytes).to_vec())
    }

    fn submit_and_map<T>(
        &self,
        gpu: &Gpu,
        encoder: wgpu::CommandEncoder,
        words: usize,
        read: impl FnOnce(&[u8]) -> T,
    ) -> T {
        gpu.queue.submit([encoder.finish()]);
        let range = ..(words * size_of::<u32>()) as u64;
        self.readback.map_async(wgpu::MapMode::Read, range, Result::unwrap);
        gpu.wait();
        let contents = read(&self.readback.get_mapped_range(range).unwrap());
        self.readback.unmap();
        contents
    }
}
