//! Models on the GPU, and the table that names them.

use std::{ops::Range, sync::Arc};

use becalm_picking::Source;
use glam::{Vec3, Vec4};
use wgpu::{BindingResource, BufferUsages};

use super::{
    MeshError,
    list::Style,
    pipelines::{self, Surface},
    textures::{Image, Textures},
};
use crate::{AlphaMode, Material, Model, Primitive, Vertex, model::mipmap::Averaging};

/// Names a model in one [`MeshLayer`](crate::MeshLayer) until it is removed. Afterwards, and in
/// any other layer, it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId {
    index: u16,
    serial: u64,
}

/// Neighbouring primitives whose materials differ at most in their base colour: one draw.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) indices: Range<u32>,
    pub(super) group: wgpu::BindGroup,
    pub(super) blend: bool,
    /// One-sided, and with no holes.
    pub(super) plain: bool,
    pub(super) averaging: Averaging,
    _image: Option<Arc<Image>>,
}

#[derive(Debug)]
pub(super) struct Mesh {
    pub(super) source: Source,
    pub(super) bounds: [Vec3; 2],
    /// The [`Style`] flags of the passes that its materials ask for.
    pub(super) passes: u8,
    pub(super) vertices: wgpu::Buffer,
    pub(super) indices: wgpu::Buffer,
    pub(super) parts: Vec<Part>,
}

impl Mesh {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layout: &wgpu::BindGroupLayout,
        textures: &mut Textures,
        model: &Model,
        source: Source,
    ) -> Result<Self, MeshError> {
        check_size(model, device.limits().max_buffer_size)?;
        let primitives = model.primitives();
        let mut images =
            primitives.iter().filter_map(|primitive| primitive.material().texture.as_ref());
        images.try_for_each(|texture| textures.check(texture))?;

        let buffer = |label, usage: BufferUsages, bytes: &[u8]| {
            let buffer = super::create_buffer(device, label, usage, bytes.len() as u64);
            queue.write_buffer(&buffer, 0, bytes);
            buffer
        };
        let look = |primitive: &Primitive| {
            let material = primitive.material();
            let texels = material.texture.as_ref().map(|texture| texture.identity().as_ptr());
            (surface(material, source), texels, material.sampler)
        };
        let (mut vertices, mut indices, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for alike in primitives.chunk_by(|a, b| look(a) == look(b)) {
            let start = indices.len() as u32;
            alike.iter().for_each(|primitive| append(primitive, &mut vertices, &mut indices));
            let material = alike[0].material();
            let surface = surface(material, source);
            let uniforms =
                buffer("becalm mesh surface", BufferUsages::UNIFORM, bytemuck::bytes_of(&surface));
            let averaging = Averaging::for_mode(material.alpha_mode);
            let image = material.texture.as_ref().map(|texture| textures.image(texture, averaging));
            let sampler = textures.sampler(material.sampler);
            let resources = [
                uniforms.as_entire_binding(),
                BindingResource::TextureView(
                    image.as_ref().map_or(textures.blank(), |image| &image.view),
                ),
                BindingResource::Sampler(&sampler),
            ];
            parts.push(Part {
                indices: start..indices.len() as u32,
                group: pipelines::bind(device, "becalm mesh surface", layout, resources),
                blend: material.alpha_mode == AlphaMode::Blend,
                plain: material.alpha_mode == AlphaMode::Opaque && !material.double_sided,
                averaging,
                _image: image,
            });
        }
        let pass = |part: &Part| {
            if part.blend { Style::TRANSLUCENT } else { Style::OPAQUE }
        };
        Ok(Self {
            source,
            bounds: model.bounds(),
            passes: parts.iter().fold(0, |passes, part| passes | pass(part)),
            vertices: buffer(
                "becalm mesh vertices",
                BufferUsages::VERTEX,
                bytemuck::cast_slice(&vertices),
            ),
            indices: buffer(
                "becalm mesh indices",
                BufferUsages::INDEX,
                bytemuck::cast_slice(&indices),
            ),
            parts,
        })
    }
}

fn check_size(model: &Model, max_buffer_size: u64) -> Result<(), MeshError> {
    let total = |bytes: fn(&Primitive) -> usize| {
        model.primitives().iter().map(|p| bytes(p) as u64).sum::<u64>()
    };
    let bytes = total(|p| size_of_val(p.vertices())).max(total(|p| size_of_val(p.indices())));
    // The second limit keeps every count within 32 bits.
    let limit = max_buffer_size.min(u32::MAX.into());
    if bytes > limit {
        return Err(MeshError::ModelTooLarge { bytes, limit });
    }
    Ok(())
}

/// Indices are offset here, since not every GL has a base vertex.
fn append(primitive: &Primitive, vertices: &mut Vec<Vertex>, indices: &mut Vec<u32>) {
    let (first, base_color) = (vertices.len() as u32, Vec4::from(primitive.material().base_color));
    indices.extend(primitive.indices().iter().map(|index| first + index));
    vertices.extend(
        primitive.vertices().iter().map(|&vertex| Vertex {
            color: (Vec4::from(vertex.color) * base_color).into(),
            ..vertex
        }),
    );
}

fn surface(material: &Material, source: Source) -> Surface {
    Surface {
        emissive: material.emissive.into(),
        cutoff: match material.alpha_mode {
            AlphaMode::Opaque => f32::MIN,
            AlphaMode::Mask { cutoff } => cutoff,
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

/// A removed model stays until the next frame is prepared, because the last one may draw it.
#[derive(Debug, Default)]
pub(super) struct Models {
    table: Vec<Option<(ModelId, Mesh)>>,
    removed: Vec<ModelId>,
}

impl Models {
    pub(super) fn add(
        &mut self,
        create: impl FnOnce() -> Result<Mesh, MeshError>,
    ) -> Result<ModelId, MeshError> {
        let place = self.table.iter().position(Option::is_none).unwrap_or(self.table.len());
        let index =
            u16::try_from(place).map_err(|_| MeshError::TooManyModels { limit: place as u32 })?;
        let (id, mesh) = (ModelId { index, serial: crate::parts::serial::next() }, create()?);
        self.table.resize_with(self.table.len().max(place + 1), || None);
        self.table[place] = Some((id, mesh));
        Ok(id)
    }

    /// The index of a model that has not been removed.
    pub(super) fn check(&self, id: ModelId) -> Result<u16, MeshError> {
        match self.table.get(usize::from(id.index)) {
            Some(Some((held, _))) if *held == id => Ok(id.index),
            _ => Err(MeshError::UnknownModel(id)),
        }
    }

    pub(super) fn remove(&mut self, id: ModelId) -> Result<u16, MeshError> {
        let index = self.check(id)?;
        if let Some((held, _)) = &mut self.table[usize::from(index)] {
            // No id has this serial, so `check` refuses the model from now on.
            held.serial = u64::MAX;
        }
        self.removed.push(id);
        Ok(index)
    }

    pub(super) fn any_removed(&self) -> bool {
        !self.removed.is_empty()
    }

    pub(super) fn free_removed(&mut self) {
        for id in self.removed.drain(..) {
            self.table[usize::from(id.index)] = None;
        }
    }

    /// `index` is that of a living instance's model, or of one in the last frame.
    pub(super) fn get(&self, index: u16) -> (ModelId, &Mesh) {
        let (id, mesh) =
            self.table[usize::from(index)].as_ref().expect("a model outlives its instances");
        (*id, mesh)
    }

    /// The source of each index.
    pub(super) fn sources(&self) -> impl ExactSizeIterator<Item = Option<Source>> {
        self.table.iter().map(|entry| entry.as_ref().map(|(_, mesh)| mesh.source))
    }
}
