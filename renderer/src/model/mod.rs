//! Geometry and materials as plain data, checked once when they are made.

mod error;
#[cfg(feature = "gltf")]
pub(crate) mod gltf;
pub(crate) mod mipmap;
pub(crate) mod srgb;
mod texture;

use std::{fmt, sync::Arc};

pub use error::ModelError;
use glam::{DVec3, Vec3};
pub use texture::{Filter, Mipmaps, Sampler, Texture, Wrap};

/// Triangles and their materials in one coordinate space: the thing that is instanced.
///
/// Cloning shares the data.
#[derive(Clone, Debug)]
pub struct Model {
    primitives: Arc<[Primitive]>,
    bounds: [Vec3; 2],
}

impl Model {
    /// Joins primitives, which are drawn in this order.
    ///
    /// # Errors
    /// [`ModelError::Empty`] if there are none.
    pub fn new(primitives: impl IntoIterator<Item = Primitive>) -> Result<Self, ModelError> {
        let primitives: Arc<[Primitive]> = primitives.into_iter().collect();
        let bounds = union(primitives.iter().map(|own| own.bounds)).ok_or(ModelError::Empty)?;
        Ok(Self { primitives, bounds })
    }

    /// The primitives: at least one.
    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// The least and the greatest corner of the box around all triangles.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.bounds
    }
}

/// Triangles that share a material. Their front is the side from which they run counter-clockwise.
#[derive(Clone)]
pub struct Primitive {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    material: Material,
    pub(crate) bounds: [Vec3; 2],
}

impl Primitive {
    /// Takes three indices for each triangle. Normals are scaled to unit length, and where one is
    /// zero, each triangle gets its own.
    ///
    /// # Errors
    /// If there is no triangle or an incomplete one, an index names no vertex, or a number is
    /// not finite.
    pub fn new(
        mut vertices: Vec<Vertex>,
        mut indices: Vec<u32>,
        material: Material,
    ) -> Result<Self, ModelError> {
        material.check()?;
        let count = indices.len();
        if !count.is_multiple_of(3) || u32::try_from(count).is_err() {
            return Err(ModelError::IndexCount { count });
        }
        if let Some(&index) = indices.iter().find(|&&i| i as usize >= vertices.len()) {
            let vertices = vertices.len();
            return Err(ModelError::IndexOutOfRange { index, vertices });
        }
        let corners = indices.iter().map(|&i| [vertices[i as usize].position.into(); 2]);
        let bounds = union(corners).ok_or(ModelError::Empty)?;
        for (index, vertex) in vertices.iter_mut().enumerate() {
            if let Some(value) = first_non_finite(bytemuck::cast_ref::<_, [f32; 12]>(vertex)) {
                return Err(ModelError::VertexNotFinite { index, value });
            }
            vertex.normal = widen(vertex.normal).normalize_or_zero().as_vec3().into();
        }
        if vertices.iter().any(|v| v.normal == [0.0; 3]) {
            // A vertex that triangles share could hold the normal of only one of them.
            vertices = with_face_normals(&vertices, &indices);
            indices = (0..count as u32).collect();
        }
        Ok(Self { vertices, indices, material, bounds })
    }

    /// The vertices: all finite, with unit normals.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three valid indices for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The material: all finite.
    pub fn material(&self) -> &Material {
        &self.material
    }
}

impl fmt::Debug for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Primitive({} triangles, {:?})", self.indices.len() / 3, self.material)
    }
}

/// One vertex for each index, with missing normals taken from its triangle.
fn with_face_normals(vertices: &[Vertex], indices: &[u32]) -> Vec<Vertex> {
    let mut corners: Vec<Vertex> = indices.iter().map(|&i| vertices[i as usize]).collect();
    for triangle in corners.as_chunks_mut::<3>().0 {
        let [a, b, c] = triangle.map(|v| widen(v.position));
        // A triangle with no area covers no pixel, so any normal will do.
        let normal = (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3().into();
        for corner in triangle.iter_mut().filter(|v| v.normal == [0.0; 3]) {
            corner.normal = normal;
        }
    }
    corners
}

/// The box around some boxes, each given by its least and its greatest corner.
pub(crate) fn union(boxes: impl Iterator<Item = [Vec3; 2]>) -> Option<[Vec3; 2]> {
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// In f64 no product of a few f32 overflows or vanishes.
fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

fn first_non_finite(values: &[f32]) -> Option<f32> {
    values.iter().copied().find(|value| !value.is_finite())
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// In the model's space.
    pub position: [f32; 3],
    /// In the model's space. Zero asks for flat shading.
    pub normal: [f32; 3],
    /// Texture coordinates, from the top left.
    pub uv: [f32; 2],
    /// Linear RGBA, which multiplies the material's base colour.
    pub color: [f32; 4],
}

impl Vertex {
    /// A white, flat-shaded vertex.
    pub fn new(position: impl Into<[f32; 3]>) -> Self {
        Self { position: position.into(), normal: [0.0; 3], uv: [0.0; 2], color: [1.0; 4] }
    }
}

/// How a primitive looks. The default is white, opaque, lit and one-sided.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// Linear RGBA, not premultiplied.
    pub base_color: [f32; 4],
    /// Multiplies the base colour.
    pub texture: Option<Texture>,
    /// How the texture is read.
    pub sampler: Sampler,
    /// Linear RGB, added after lighting. It may exceed 1.
    pub emissive: [f32; 3],
    /// What the base colour's alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether the base colour is shown without lighting.
    pub unlit: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_color: [1.0; 4],
            texture: None,
            sampler: Sampler::default(),
            emissive: [0.0; 3],
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
        }
    }
}

impl Material {
    fn check(&self) -> Result<(), ModelError> {
        let check = |field, values: &[f32]| match first_non_finite(values) {
            Some(value) => Err(ModelError::MaterialNotFinite { field, value }),
            None => Ok(()),
        };
        let cutoff = if let AlphaMode::Mask { cutoff } = self.alpha_mode { cutoff } else { 0.0 };
        check("base colour", &self.base_color)?;
        check("emissive", &self.emissive)?;
        check("cutoff", &[cutoff])
    }
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// It is ignored.
    Opaque,
    /// It cuts holes, which picks pass through too.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// It blends the surface over what is behind.
    Blend,
}
