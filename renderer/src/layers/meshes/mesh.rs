//! One model on the GPU. It takes four buffers, however many primitives it has.

use std::{ops::Range, sync::Arc};

use becalm_picking::{Source, TriangleIndex};
use bytemuck::cast_slice;
use glam::{Vec3, Vec4};
use wgpu::{BindingResource, BufferUsages};

use super::error::MeshError;
use super::pipelines::{PRIMITIVE_SLOT, Surface, VERTEX_SLOT};
use super::style::{Phase, Style};
use super::textures::{Image, Textures};
use crate::gpu::{Owned, create::bind_group};
use crate::model::{AlphaMode, Material, Model, Primitive, Vertex, mipmap::Averaging, union};

/// A model with more triangles gets an index of them. Fewer are drawn in less time than a search takes.
const SMALL_MODEL: usize = 64;
/// Up to this many blended primitives are sorted, at the price of a draw each for every instance.
const MAX_SORTED: usize = 16;

/// Neighbouring primitives whose materials differ at most in their base colour: one draw.
#[derive(Debug)]
pub(super) struct Submesh {
    pub(super) triangles: Range<u32>,
    /// Of its bounding box.
    pub(super) center: Vec3,
    pub(super) group: wgpu::BindGroup,
    pub(super) alpha_mode: AlphaMode,
    pub(super) double_sided: bool,
    /// The layer shares it for as long as a submesh holds it.
    _image: Option<Arc<Image>>,
}

impl Submesh {
    /// The phase that draws it for an instance of this style.
    pub(super) fn phase(&self, style: Style) -> Phase {
        let blends = self.alpha_mode == AlphaMode::Blend || style.has(Style::FADED);
        if blends { Phase::Translucent } else { Phase::Opaque }
    }
}

#[derive(Debug)]
pub(super) struct Mesh {
    pub(super) source: Source,
    pub(super) bounds: [Vec3; 2],
    /// The flags of the phases that its materials ask for.
    pub(super) phases: u8,
    pub(super) submeshes: Vec<Submesh>,
    /// Whether an instance's translucent submeshes go back to front.
    pub(super) is_sorted: bool,
    pub(super) triangle_count: usize,
    pub(super) triangles: Option<Box<TriangleIndex>>,
    vertices: Owned<wgpu::Buffer>,
    /// For each vertex, the index of its primitive.
    primitives: Owned<wgpu::Buffer>,
    indices: Owned<wgpu::Buffer>,
    _surfaces: Owned<wgpu::Buffer>,
}

impl Mesh {
    pub(super) fn new(
        layout: &wgpu::BindGroupLayout,
        textures: &mut Textures,
        model: &Model,
        source: Source,
    ) -> Result<Self, MeshError> {
        let (gpu, primitives) = (textures.gpu.clone(), model.primitives());
        let blends = |primitive: &Primitive| primitive.material().alpha_mode == AlphaMode::Blend;
        let blended = primitives.iter().filter(|&own| blends(own)).count();
        let is_sorted = (2..=MAX_SORTED).contains(&blended);
        let look = |primitive: &Primitive| {
            let material = primitive.material();
            let texels = material.texture.as_ref().map(|texture| texture.identity().as_ptr());
            (surface(material, source), texels, material.sampler)
        };
        let draws = primitives.chunk_by(|a, b| look(a) == look(b) && !(is_sorted && blends(a)));
        let draws: Vec<_> = draws.collect();

        let alignment = gpu.device.limits().min_uniform_buffer_offset_alignment as usize;
        let stride = size_of::<Surface>().next_multiple_of(alignment);
        check_size(model, draws.len() as u64 * stride as u64, gpu.device.limits().max_buffer_size)?;
        let mut images = primitives.iter().filter_map(|own| own.material().texture.as_ref());
        images.try_for_each(|texture| textures.check(texture))?;

        let buffer = |label, usage: BufferUsages, bytes: &[u8]| {
            let buffer = gpu.buffer(label, usage, bytes.len() as u64);
            gpu.queue.write_buffer(&buffer, 0, bytes);
            buffer
        };
        let mut blocks = vec![0; draws.len() * stride];
        for (block, alike) in blocks.chunks_mut(stride).zip(&draws) {
            let surface = surface(alike[0].material(), source);
            block[..size_of::<Surface>()].copy_from_slice(bytemuck::bytes_of(&surface));
        }
        let surfaces = buffer("becalm mesh surfaces", BufferUsages::UNIFORM, &blocks);

        let mut submeshes: Vec<Submesh> = Vec::new();
        for (alike, offset) in draws.into_iter().zip((0..).step_by(stride)) {
            let [min, max] = union(alike.iter().map(|own| own.bounds)).unwrap_or_default();
            let first = submeshes.last().map_or(0, |previous| previous.triangles.end);
            let count: usize = alike.iter().map(|own| own.indices().len() / 3).sum();
            let (triangles, center) = (first..first + count as u32, min * 0.5 + max * 0.5);
            let material @ &Material { alpha_mode, double_sided, .. } = alike[0].material();
            let averaging = Averaging::for_mode(alpha_mode);
            let _image =
                material.texture.as_ref().map(|texture| textures.image(texture, averaging));
            let sampler = textures.sampler(material.sampler);
            let view = _image.as_ref().map_or(&textures.blank, |image| &image.view);
            let size = wgpu::BufferSize::new(size_of::<Surface>() as u64);
            let resources = [
                BindingResource::Buffer(wgpu::BufferBinding { buffer: &surfaces, offset, size }),
                BindingResource::TextureView(view),
                BindingResource::Sampler(&sampler),
            ];
            let group = bind_group(&gpu.device, "becalm mesh surface", layout, resources);
            submeshes.push(Submesh { triangles, center, group, alpha_mode, double_sided, _image });
        }
        let (vertices, primitives, triangles) = &join(primitives);
        let position = |index: u32| vertices[index as usize].position;
        let index = || Box::new(TriangleIndex::new(triangles, position));
        let phase_flags = submeshes.iter().map(|own| own.phase(Style::default()).flag());
        Ok(Self {
            source,
            bounds: model.bounds(),
            phases: phase_flags.fold(0, |flags, flag| flags | flag),
            submeshes,
            is_sorted,
            triangle_count: triangles.len(),
            triangles: (triangles.len() > SMALL_MODEL).then(index),
            vertices: buffer("becalm mesh vertices", BufferUsages::VERTEX, cast_slice(vertices)),
            primitives: buffer("becalm primitives", BufferUsages::VERTEX, cast_slice(primitives)),
            indices: buffer("becalm mesh indices", BufferUsages::INDEX, cast_slice(triangles)),
            _surfaces: surfaces,
        })
    }

    /// The submesh that a triangle belongs to.
    pub(super) fn submesh_of(&self, triangle: u32) -> &Submesh {
        &self.submeshes[self.submeshes.partition_point(|own| own.triangles.end <= triangle)]
    }

    pub(super) fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(VERTEX_SLOT, self.vertices.slice(..));
        pass.set_vertex_buffer(PRIMITIVE_SLOT, self.primitives.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

/// All the vertices, the number of the primitive of each, and all the triangles.
fn join(primitives: &[Primitive]) -> (Vec<Vertex>, Vec<u32>, Vec<[u32; 3]>) {
    let (mut vertices, mut numbers, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for (number, primitive) in (0..).zip(primitives) {
        // Indices are offset here, since not every GL has a base vertex.
        let (first, own) = (vertices.len() as u32, primitive.indices().as_chunks().0);
        triangles.extend(own.iter().map(|triangle| triangle.map(|index| first + index)));
        let base_color = Vec4::from(primitive.material().base_color);
        for &vertex in primitive.vertices() {
            let color = (Vec4::from(vertex.color) * base_color).into();
            vertices.push(Vertex { color, ..vertex });
        }
        numbers.resize(vertices.len(), number);
    }
    (vertices, numbers, triangles)
}

fn check_size(model: &Model, surface_bytes: u64, max_buffer_size: u64) -> Result<(), MeshError> {
    let vertices = model.primitives().iter().map(|own| size_of_val(own.vertices()) as u64);
    let indices = model.primitives().iter().map(|own| size_of_val(own.indices()) as u64);
    let geometry_bytes = u64::max(vertices.sum(), indices.sum());
    // The second limit keeps every count within 32 bits.
    let (bytes, limit) = (geometry_bytes.max(surface_bytes), max_buffer_size.min(u32::MAX.into()));
    if bytes <= limit { Ok(()) } else { Err(MeshError::ModelTooLarge { bytes, limit }) }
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
