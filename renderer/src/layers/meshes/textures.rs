//! Textures on the GPU, with mipmaps, and the instances' own in banks.
//!
//! An image is uploaded once for each way in which its mipmaps are averaged. Those ways differ
//! only for an image with alpha. An instance's own texture may be worn over any material, so it
//! has both, and each bank has a bind group for either.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::{error::MeshError, pipelines::BANK_SIZE, shared::Shared};
use crate::gpu::create::bind_group;
use crate::gpu::{Gpu, Owned, writer::Writer};
use crate::model::mipmap::{self, Averaging};
use crate::{Filter, Mipmaps, Sampler, Texture, Wrap};

/// A style names its bank in one byte.
const MAX_CUSTOM: u32 = BANK_SIZE * u8::MAX as u32;
/// A greatest level of detail that no texture reaches.
const EVERY_LEVEL: f32 = 32.0;
/// One that rounds to level 0. It is not 0 itself, since a device chooses between the two filters by the
/// clamped level, and would then always magnify.
const FULL_IMAGE_ONLY: f32 = 0.25;

/// The bank of a texture layer, counted from 1. It is 0 for a layer that can never exist.
pub(super) fn bank_of(layer: u32) -> u8 {
    u8::try_from(layer / BANK_SIZE + 1).unwrap_or(0)
}

#[derive(Debug)]
pub(super) struct Image {
    pub(super) view: Owned<wgpu::TextureView>,
    /// Of any texel, and so of any mipmap and any blend of them.
    pub(super) least_alpha: f32,
    /// Keeps the address by which the image is found from being used for another texture.
    _identity: Weak<Vec<u8>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct ImageKey {
    /// Of the texture's identity.
    address: usize,
    averaging: Averaging,
}

#[derive(Debug)]
pub(super) struct Textures {
    gpu: Gpu,
    writer: Writer,
    images: Shared<ImageKey, Image>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    /// Fills bindings that are never read.
    pub(super) blank: Owned<wgpu::TextureView>,
    /// Like `banks`, this holds one for each [`Averaging`].
    custom: Vec<[Arc<Image>; 2]>,
    bank_layout: wgpu::BindGroupLayout,
    /// The first is empty.
    banks: Vec<[wgpu::BindGroup; 2]>,
}

impl Textures {
    pub(super) fn new(gpu: &Gpu, bank_layout: &wgpu::BindGroupLayout) -> Self {
        let white = Texture::new(1, 1, vec![u8::MAX; 4]).expect("a texel has four bytes");
        let mut writer = Writer::new(gpu);
        let blank = upload(gpu, &mut writer, &white, Averaging::Plain);
        let mut textures = Self {
            gpu: gpu.clone(),
            writer,
            images: Shared::new(),
            samplers: HashMap::new(),
            blank,
            custom: Vec::new(),
            bank_layout: bank_layout.clone(),
            banks: Vec::new(),
        };
        textures.banks.push(textures.bind(&[]));
        textures
    }

    pub(super) fn check(&self, texture: &Texture) -> Result<(), MeshError> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let wgpu::Extent3d { width, height, .. } = extent(texture);
        if width.max(height) > limit {
            return Err(MeshError::TextureTooLarge { width, height, limit });
        }
        Ok(())
    }

    /// The texture must have passed [`Self::check`].
    pub(super) fn image(&mut self, texture: &Texture, averaging: Averaging) -> Arc<Image> {
        // Without alpha both ways give the same mipmaps, which can then be shared.
        let averaging = if texture.has_alpha { averaging } else { Averaging::Plain };
        let key = ImageKey { address: texture.identity().as_ptr().addr(), averaging };
        self.images.get_or_make(key, || Image {
            view: upload(&self.gpu, &mut self.writer, texture, averaging),
            least_alpha: least_alpha(texture),
            _identity: texture.identity(),
        })
    }

    pub(super) fn sampler(&mut self, sampler: Sampler) -> wgpu::Sampler {
        let wrap = |wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        };
        let filter = |filter| match filter {
            Filter::Linear => wgpu::FilterMode::Linear,
            Filter::Nearest => wgpu::FilterMode::Nearest,
        };
        let mipmap_filter = match sampler.mipmaps {
            Mipmaps::On => wgpu::MipmapFilterMode::Linear,
            Mipmaps::Off => wgpu::MipmapFilterMode::Nearest,
        };
        let lod_max_clamp = match sampler.mipmaps {
            Mipmaps::On => EVERY_LEVEL,
            Mipmaps::Off => FULL_IMAGE_ONLY,
        };
        let create = || {
            self.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("becalm mesh sampler"),
                address_mode_u: wrap(sampler.wrap_u),
                address_mode_v: wrap(sampler.wrap_v),
                mag_filter: filter(sampler.mag_filter),
                min_filter: filter(sampler.min_filter),
                mipmap_filter,
                lod_max_clamp,
                ..Default::default()
            })
        };
        self.samplers.entry(sampler).or_insert_with(create).clone()
    }

    /// Returns the new texture's layer.
    pub(super) fn add_custom(&mut self, texture: &Texture) -> Result<u32, MeshError> {
        self.check(texture)?;
        let layer = self.custom_count();
        if layer == MAX_CUSTOM {
            return Err(MeshError::TooManyTextures { limit: MAX_CUSTOM });
        }
        let images = Averaging::BOTH.map(|averaging| self.image(texture, averaging));
        self.custom.push(images);
        // Its bank is new, or replaces the last.
        let first_in_bank = layer - layer % BANK_SIZE;
        let bank = self.bind(&self.custom[first_in_bank as usize..]);
        self.banks.truncate(bank_of(layer).into());
        self.banks.push(bank);
        Ok(layer)
    }

    pub(super) fn custom_count(&self) -> u32 {
        self.custom.len() as u32
    }

    /// The shader reads no layer of a bank that does not exist yet, so any other will do for it.
    pub(super) fn bank(&self, bank: u8, averaging: Averaging) -> &wgpu::BindGroup {
        &self.banks.get(usize::from(bank)).unwrap_or(&self.banks[0])[averaging as usize]
    }

    fn bind(&self, images: &[[Arc<Image>; 2]]) -> [wgpu::BindGroup; 2] {
        Averaging::BOTH.map(|averaging| {
            let views = images.iter().map(|both| &both[averaging as usize].view);
            // Every binding must be filled, also in a bank that is not full yet.
            let views = views.chain(std::iter::repeat(&self.blank)).take(BANK_SIZE as usize);
            let entries = views.map(|view| wgpu::BindingResource::TextureView(view));
            bind_group(&self.gpu.device, "becalm mesh texture bank", &self.bank_layout, entries)
        })
    }
}

fn extent(texture: &Texture) -> wgpu::Extent3d {
    wgpu::Extent3d { width: texture.width(), height: texture.height(), depth_or_array_layers: 1 }
}

fn least_alpha(texture: &Texture) -> f32 {
    let alphas = texture.rgba().as_chunks::<4>().0.iter().map(|&[.., alpha]| alpha);
    f32::from(alphas.fold(u8::MAX, u8::min)) / 255.0
}

fn upload(
    gpu: &Gpu,
    writer: &mut Writer,
    texture: &Texture,
    averaging: Averaging,
) -> Owned<wgpu::TextureView> {
    let size = extent(texture);
    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let flat = wgpu::TextureDimension::D2;
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let view = gpu.texture("becalm mesh texture", size, size.max_mips(flat), format, usage);
    let mut texels = std::borrow::Cow::Borrowed(texture.rgba());
    for mip_level in 0..size.max_mips(flat) {
        writer.write_level(view.texture(), mip_level, &texels);
        let width = size.mip_level_size(mip_level, flat).width;
        texels = mipmap::halve(&texels, width as usize, averaging).into();
    }
    writer.submit_if_due();
    view
}
