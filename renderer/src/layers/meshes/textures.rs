//! Textures on the GPU: each image once, with mipmaps, and the instances' own in banks.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use glam::Vec4;

use super::MeshError;
use crate::{Filter, Sampler, Texture, Wrap, model::srgb};

/// Custom textures that are bound at once. They differ in size, so an array texture cannot hold them.
pub(super) const BANK_SIZE: u32 = 8;
const MAX_CUSTOM: u32 = BANK_SIZE * u8::MAX as u32;

/// The bank of a texture layer, counted from 1. It is 0 for a layer that can never exist.
pub(super) fn bank_of(layer: u32) -> u8 {
    u8::try_from(layer / BANK_SIZE + 1).unwrap_or(0)
}

#[derive(Debug)]
pub(super) struct Image {
    pub(super) view: wgpu::TextureView,
    /// Keeps the address by which the image is found from being used for another texture.
    _identity: Weak<Vec<u8>>,
}

#[derive(Debug)]
pub(super) struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    images: HashMap<usize, Weak<Image>>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    /// Fills bindings that are never read.
    blank: wgpu::TextureView,
    custom: Vec<Arc<Image>>,
    bank_layout: wgpu::BindGroupLayout,
    /// The first is empty.
    banks: Vec<wgpu::BindGroup>,
}

impl Textures {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        bank_layout: &wgpu::BindGroupLayout,
    ) -> Self {
        let mut textures = Self {
            device: device.clone(),
            queue: queue.clone(),
            images: HashMap::new(),
            samplers: HashMap::new(),
            blank: upload(device, queue, [1, 1], &[u8::MAX; 4]),
            custom: Vec::new(),
            bank_layout: bank_layout.clone(),
            banks: Vec::new(),
        };
        textures.banks.push(textures.bind(&[]));
        textures
    }

    pub(super) fn check(&self, texture: &Texture) -> Result<(), MeshError> {
        let (width, height) = (texture.width(), texture.height());
        let limit = self.device.limits().max_texture_dimension_2d;
        if width.max(height) > limit {
            return Err(MeshError::TextureTooLarge { width, height, limit });
        }
        Ok(())
    }

    /// The texture must have passed [`Self::check`].
    pub(super) fn image(&mut self, texture: &Texture) -> Arc<Image> {
        let identity = texture.identity();
        let address = identity.as_ptr().addr();
        if let Some(image) = self.images.get(&address).and_then(Weak::upgrade) {
            return image;
        }
        let view =
            upload(&self.device, &self.queue, [texture.width(), texture.height()], texture.rgba());
        #[allow(clippy::arc_with_non_send_sync, reason = "wgpu is `Send` everywhere but the web")]
        let image = Arc::new(Image { view, _identity: identity });
        self.images.retain(|_, image| image.strong_count() > 0);
        self.images.insert(address, Arc::downgrade(&image));
        image
    }

    pub(super) fn blank(&self) -> &wgpu::TextureView {
        &self.blank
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
        let create = || {
            self.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("becalm mesh sampler"),
                address_mode_u: wrap(sampler.wrap_u),
                address_mode_v: wrap(sampler.wrap_v),
                mag_filter: filter(sampler.mag_filter),
                min_filter: filter(sampler.min_filter),
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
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
        let image = self.image(texture);
        self.custom.push(image);
        let bank = self.bind(&self.custom[(layer - layer % BANK_SIZE) as usize..]);
        self.banks.truncate(bank_of(layer).into());
        self.banks.push(bank);
        Ok(layer)
    }

    pub(super) fn custom_count(&self) -> u32 {
        self.custom.len() as u32
    }

    /// The shader reads no layer of a bank that does not exist yet, so any other will do for it.
    pub(super) fn bank(&self, bank: u8) -> &wgpu::BindGroup {
        self.banks.get(usize::from(bank)).unwrap_or(&self.banks[0])
    }

    fn bind(&self, images: &[Arc<Image>]) -> wgpu::BindGroup {
        let entries: [_; BANK_SIZE as usize] = std::array::from_fn(|index| {
            wgpu::BindingResource::TextureView(
                images.get(index).map_or(&self.blank, |image| &image.view),
            )
        });
        super::pipelines::bind(&self.device, "becalm mesh texture bank", &self.bank_layout, entries)
    }
}

fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    [width, height]: [u32; 2],
    rgba: &[u8],
) -> wgpu::TextureView {
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let dimension = wgpu::TextureDimension::D2;
    let label = Some("becalm mesh texture");
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label,
        size,
        mip_level_count: size.max_mips(dimension),
        sample_count: 1,
        dimension,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let mut texels = std::borrow::Cow::Borrowed(rgba);
    for mip_level in 0..texture.mip_level_count() {
        let size = size.mip_level_size(mip_level, dimension);
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            &texels,
            wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(size.width * 4),
                ..Default::default()
            },
            size,
        );
        texels = halve(texels.as_chunks().0, size.width as usize).into_flattened().into();
    }
    texture.create_view(&wgpu::TextureViewDescriptor { label, ..Default::default() })
}

/// The next mip level. It averages light, not sRGB codes, and clear texels lend almost no colour.
fn halve(texels: &[[u8; 4]], width: usize) -> Vec<[u8; 4]> {
    let light: [f32; 256] = std::array::from_fn(|code| srgb::decode(code as f32));
    let steps: [f32; 255] = std::array::from_fn(|code| srgb::decode(code as f32 + 0.5));
    // The last span of an odd side takes three texels.
    let spans = |side: usize| {
        let count = (side / 2).max(1);
        (0..count).map(move |i| 2 * i..if i + 1 == count { side } else { 2 * i + 2 })
    };
    let mut half = Vec::with_capacity(texels.len() / 4);
    for rows in spans(texels.len() / width) {
        for columns in spans(width) {
            let (mut sum, mut alpha) = (Vec4::ZERO, 0);
            for &[r, g, b, a] in rows.clone().flat_map(|y| &texels[y * width..][columns.clone()]) {
                let [r, g, b] = [r, g, b].map(|code| light[usize::from(code)]);
                sum += Vec4::new(r, g, b, 1.0) * (f32::from(a) + 0.01);
                alpha += usize::from(a);
            }
            let [r, g, b] = [sum.x, sum.y, sum.z]
                .map(|sum_of| steps.partition_point(|&step| step * sum.w < sum_of) as u8);
            let count = rows.len() * columns.len();
            half.push([r, g, b, ((alpha + count / 2) / count) as u8]);
        }
    }
    half
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mipmaps_average_light_and_ignore_clear_texels() {
        assert_eq!(halve(&[[0, 7, 255, 255], [255, 7, 255, 255]], 2), [[188, 7, 255, 255]]);
        assert_eq!(
            halve(&[[200, 90, 0, 255], [0, 0, 255, 0], [0, 0, 255, 0]], 1),
            [[200, 90, 0, 85]]
        );
        assert_eq!(halve(&[[9; 4]; 35], 7), [[9; 4]; 6]);
    }
}
