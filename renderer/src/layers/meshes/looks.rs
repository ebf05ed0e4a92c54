//! Materials on the GPU. Those that differ at most in their base colour share one *look*, which is
//! a bind group, whatever models they are in. The looks' uniform blocks share buffers too, since a
//! buffer takes at least 64 KiB on Direct3D 12.

use std::sync::{Arc, Weak};

use becalm_picking::Source;
use wgpu::{BindingResource, Buffer, BufferUsages};

use super::pipelines::Surface;
use super::shared::Shared;
use super::textures::{Image, Textures};
use crate::gpu::create::bind_group;
use crate::gpu::{Gpu, Owned, writer::Writer};
use crate::model::mipmap::Averaging;
use crate::{AlphaMode, Material, Sampler};

const LABEL: &str = "becalm mesh look";
const BUFFER_BYTES: u64 = 64 << 10;
const BLOCK_BYTES: u64 = size_of::<Surface>() as u64;
/// An alpha that equals its cutoff is drawn, but interpolating and filtering can round it to just
/// below. So a cutoff is lowered by this share, which is a 16th of a step of 8-bit alpha at most.
const CUTOFF_SLACK: f32 = 1.0 / 4096.0;

#[derive(Debug)]
pub(super) struct Look {
    pub(super) group: wgpu::BindGroup,
    /// The least alpha that is drawn.
    pub(super) cutoff: f32,
    image: Option<Arc<Image>>,
    _buffer: Arc<Owned<Buffer>>,
}

impl Look {
    /// The least alpha of its texture.
    pub(super) fn least_alpha(&self) -> f32 {
        self.image.as_ref().map_or(1.0, |image| image.least_alpha)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    surface: [u8; BLOCK_BYTES as usize],
    /// Identifies the image. The look keeps it alive, so no other image can get this address meanwhile.
    image_address: Option<usize>,
    sampler: Sampler,
}

#[derive(Debug)]
pub(super) struct Looks {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    living: Shared<Key, Look>,
    blocks: Blocks,
}

impl Looks {
    pub(super) fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let blocks = Blocks { writer: Writer::new(gpu), buffer: Weak::new(), next_offset: 0 };
        Self { gpu: gpu.clone(), layout: layout.clone(), living: Shared::new(), blocks }
    }

    /// The material's texture must have passed [`Textures::check`].
    pub(super) fn get(
        &mut self,
        textures: &mut Textures,
        material: &Material,
        source: Source,
    ) -> Arc<Look> {
        let surface = surface(material, source);
        let averaging = Averaging::for_mode(material.alpha_mode);
        let image = material.texture.as_ref().map(|texture| textures.image(texture, averaging));
        let key = Key {
            surface: bytemuck::cast(surface),
            image_address: image.as_ref().map(|image| Arc::as_ptr(image).addr()),
            sampler: material.sampler,
        };
        self.living.get_or_make(key, || {
            let Block { buffer, offset } = self.blocks.write(&self.gpu, &surface);
            let size = wgpu::BufferSize::new(BLOCK_BYTES);
            let sampler = textures.sampler(material.sampler);
            let view = image.as_ref().map_or(&textures.blank, |image| &image.view);
            let resources = [
                BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer, offset, size }),
                BindingResource::TextureView(view),
                BindingResource::Sampler(&sampler),
            ];
            let group = bind_group(&self.gpu.device, LABEL, &self.layout, resources);
            Look { group, cutoff: surface.cutoff, image, _buffer: buffer }
        })
    }
}

/// Fills one buffer after another with uniform blocks. Each buffer is freed with the last look that uses it.
#[derive(Debug)]
struct Blocks {
    writer: Writer,
    /// The one that is being filled.
    buffer: Weak<Owned<Buffer>>,
    next_offset: u64,
}

/// Where one uniform block lies.
struct Block {
    buffer: Arc<Owned<Buffer>>,
    offset: u64,
}

impl Blocks {
    fn write(&mut self, gpu: &Gpu, surface: &Surface) -> Block {
        let limits = gpu.device.limits();
        let buffer = match self.buffer.upgrade() {
            Some(buffer) if self.next_offset + BLOCK_BYTES <= buffer.size() => buffer,
            _ => self.open(gpu, BUFFER_BYTES.min(limits.max_buffer_size)),
        };
        let offset = self.next_offset;
        self.writer.write_buffer(&buffer, offset, bytemuck::bytes_of(surface));
        self.writer.submit_if_due();
        let alignment = limits.min_uniform_buffer_offset_alignment.into();
        self.next_offset += BLOCK_BYTES.next_multiple_of(alignment);
        Block { buffer, offset }
    }

    fn open(&mut self, gpu: &Gpu, size: u64) -> Arc<Owned<Buffer>> {
        #[allow(clippy::arc_with_non_send_sync, reason = "wgpu is `Send` everywhere but the web")]
        let buffer = Arc::new(gpu.buffer(LABEL, BufferUsages::UNIFORM, size));
        self.buffer = Arc::downgrade(&buffer);
        self.next_offset = 0;
        buffer
    }
}

fn surface(material: &Material, source: Source) -> Surface {
    Surface {
        emissive: material.emissive.into(),
        cutoff: match material.alpha_mode {
            AlphaMode::Opaque => f32::MIN,
            // No alpha is meant to reach a cutoff above 1, so that needs no slack.
            AlphaMode::Mask { cutoff } if cutoff > 1.0 => cutoff,
            AlphaMode::Mask { cutoff } => cutoff * (1.0 - CUTOFF_SLACK),
            // Picks pass through where nothing shows.
            AlphaMode::Blend => f32::MIN_POSITIVE,
        },
        source: source.get(),
        textured: material.texture.is_some().into(),
        blend: (material.alpha_mode == AlphaMode::Blend).into(),
        double_sided: material.double_sided.into(),
        unlit: material.unlit.into(),
        _pad: [0; 3],
    }
}
