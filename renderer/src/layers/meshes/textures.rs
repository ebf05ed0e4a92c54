//! Textures on the GPU, with mipmaps.
//!
//! An image is uploaded once for each way in which its mipmaps are averaged. Those ways differ
//! only for an image with alpha.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::{error::MeshError, shared::Shared};
use crate::gpu::{Gpu, Owned, writer::Writer};
use crate::model::mipmap::{self, Averaging};
use crate::{Filter, Mipmaps, Sampler, Texture, Wrap};

/// A greatest level of detail that no texture reaches.
const EVERY_LEVEL: f32 = 32.0;
/// A greatest level of detail that rounds to level 0. It is not 0 itself, since a device chooses between the
/// magnifying and the minifying filter by the clamped level, and would then always magnify.
const FULL_IMAGE_ONLY: f32 = 0.25;

#[derive(Debug)]
pub(super) struct Image {
    pub(super) view: Owned<wgpu::TextureView>,
    /// The least alpha of any texel, which is also a lower bound for mipmaps and filtering.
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
}

impl Textures {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let white = Texture::new(1, 1, vec![u8::MAX; 4]).expect("a texel has four bytes");
        let mut writer = Writer::new(gpu);
        let blank = upload(gpu, &mut writer, &white, Averaging::Plain);
        Self { gpu: gpu.clone(), writer, images: Shared::new(), samplers: HashMap::new(), blank }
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
