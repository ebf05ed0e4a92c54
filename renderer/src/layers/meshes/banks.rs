//! The textures that are set on single instances, bound in *banks* of eight.
//!
//! Each texture has one of 2,040 *places*, which fixes its bank and its binding. Instances name it by its
//! *layer*, the number in a `TextureLayer`. A freed place is reused by a later texture, whose layer is 2,040
//! higher. A bank tells the shader which layers it holds, so an instance that still names a removed texture
//! gets none, and never the next texture in that place.
//!
//! A texture may be used with any material, so it has an image for each [`Averaging`] of its mipmaps, and a
//! bank has a bind group for each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use becalm_instancing::TextureLayer;
use wgpu::{BindGroup, BindGroupLayout, BindingResource, Buffer, BufferUsages};

use super::textures::{Image, Textures};
use super::{error::MeshError, pipelines::BANK_SIZE};
use crate::gpu::create::bind_group;
use crate::gpu::{Gpu, Owned};
use crate::{Texture, model::mipmap::Averaging};

const LABEL: &str = "becalm mesh texture bank";
/// A `Style` stores its bank's number in one byte, which limits the places.
const PLACES: u32 = BANK_SIZE * u8::MAX as u32;

/// The bank that a texture layer would be in, counted from 1.
pub(super) fn bank_of(layer: u32) -> u8 {
    (layer % PLACES / BANK_SIZE + 1) as u8
}

#[derive(Debug)]
struct Place {
    /// The layer of the texture that it holds or, if it is free, of the next texture that it will hold.
    layer: u32,
    images: Option<[Arc<Image>; 2]>,
}

#[derive(Debug)]
struct Bank {
    groups: [BindGroup; 2],
    _layers: Owned<Buffer>,
}

#[derive(Debug)]
pub(super) struct Banks {
    gpu: Gpu,
    layout: BindGroupLayout,
    places: Vec<Place>,
    free: BTreeSet<u32>,
    /// The banks that had textures in the last frame.
    bound: BTreeMap<u8, Bank>,
    /// Bound in place of any bank that has no textures.
    empty: Bank,
    /// The banks whose textures have changed since the last frame.
    edited: BTreeSet<u8>,
}

impl Banks {
    pub(super) fn new(gpu: &Gpu, layout: &BindGroupLayout, textures: &Textures) -> Self {
        Self {
            gpu: gpu.clone(),
            layout: layout.clone(),
            places: Vec::new(),
            free: BTreeSet::new(),
            bound: BTreeMap::new(),
            empty: Bank::new(gpu, layout, &[], textures),
            edited: BTreeSet::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        textures: &mut Textures,
        texture: &Texture,
    ) -> Result<TextureLayer, MeshError> {
        textures.check(texture)?;
        let place = match self.free.pop_first() {
            Some(place) => place,
            None => self.open_place()?,
        };
        let place = &mut self.places[place as usize];
        place.images = Some(Averaging::BOTH.map(|averaging| textures.image(texture, averaging)));
        self.edited.insert(bank_of(place.layer));
        Ok(TextureLayer::new(place.layer))
    }

    pub(super) fn remove(&mut self, texture: TextureLayer) -> Result<(), MeshError> {
        let held = texture.index().and_then(|layer| {
            let place = self.places.get_mut((layer % PLACES) as usize)?;
            (place.layer == layer && place.images.is_some()).then_some(place)
        });
        let place = held.ok_or(MeshError::UnknownTexture(texture))?;
        place.images = None;
        self.edited.insert(bank_of(place.layer));
        // A place whose layer number would overflow is never used again.
        if let Some(next) = TextureLayer::new(place.layer.saturating_add(PLACES)).index() {
            place.layer = next;
            self.free.insert(next % PLACES);
        }
        Ok(())
    }

    pub(super) fn is_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    /// Makes the edits part of the frame.
    pub(super) fn rebind(&mut self, textures: &Textures) {
        while let Some(bank) = self.edited.pop_first() {
            let places = self.places.chunks(BANK_SIZE as usize).nth(usize::from(bank) - 1);
            match places.filter(|places| places.iter().any(|place| place.images.is_some())) {
                Some(places) => {
                    self.bound.insert(bank, Bank::new(&self.gpu, &self.layout, places, textures))
                }
                None => self.bound.remove(&bank),
            };
        }
    }

    pub(super) fn group(&self, bank: u8, averaging: Averaging) -> &BindGroup {
        &self.bound.get(&bank).unwrap_or(&self.empty).groups[averaging as usize]
    }

    fn open_place(&mut self) -> Result<u32, MeshError> {
        let place = self.places.len() as u32;
        if place == PLACES {
            return Err(MeshError::TooManyTextures { limit: PLACES });
        }
        self.places.push(Place { layer: place, images: None });
        Ok(place)
    }
}

impl Bank {
    fn new(gpu: &Gpu, layout: &BindGroupLayout, places: &[Place], textures: &Textures) -> Self {
        let held: [_; BANK_SIZE as usize] = std::array::from_fn(|binding| {
            let place = places.get(binding)?;
            Some((place.layer, place.images.as_ref()?))
        });
        // An empty binding gets the layer of the next binding. The shader looks for a layer only at that
        // layer's own binding, so this never matches.
        let layers: [u32; BANK_SIZE as usize] =
            std::array::from_fn(|at| held[at].map_or(at as u32 + 1, |(layer, _)| layer));
        let buffer = gpu.buffer(LABEL, BufferUsages::UNIFORM, size_of_val(&layers) as u64);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&layers));
        let groups = Averaging::BOTH.map(|averaging| {
            // Every binding must be filled, also one that holds no texture.
            let views = held.map(|held| match held {
                Some((_, images)) => BindingResource::TextureView(&images[averaging as usize].view),
                None => BindingResource::TextureView(&textures.blank),
            });
            let resources = views.into_iter().chain([buffer.as_entire_binding()]);
            bind_group(&gpu.device, LABEL, layout, resources)
        });
        Self { groups, _layers: buffer }
    }
}
