//! Loads glTF 2.0 files as [`Model`]s.
//!
//! The JSON is read value by value. The `gltf` crate's typed document is not used, because it
//! refuses some valid files, and its validation and readers panic on some malformed ones.
//!
//! A file is not trusted. `scene` first plans the whole scene and holds its sizes to the limits,
//! which takes memory only in proportion to the JSON. `accessor` checks each array against the
//! bytes behind it, so that no later read can fail. Only then are images decoded and vertices baked.

mod accessor;
mod error;
mod extension;
mod file;
mod image;
mod json;
mod limit;
mod material;
mod mesh;
mod nodes;
mod scene;

use std::io;

use self::image::UnsupportedLooks;
pub use error::{GltfError, GltfNote};
pub use scene::{GltfModel, GltfScene};

/// Loads the default scene of a `.glb` or `.gltf` file, or else its first, or else all its nodes.
///
/// This does no I/O: `fetch` is asked once for each external buffer, and once for each external
/// image in use. It gets the URI with its `%` escapes decoded. That text comes from the file, and
/// may be an absolute path, a URL or contain `..`: restrict it if you do not trust the file.
///
/// ```no_run
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let folder = std::path::Path::new("assets");
/// let bytes = std::fs::read(folder.join("tree.gltf"))?;
/// let scene = becalm_renderer::load_gltf(&bytes, |uri| std::fs::read(folder.join(uri)))?;
/// for note in &scene.notes {
///     eprintln!("tree.gltf: {note}");
/// }
/// # Ok(()) }
/// ```
///
/// # What is read
///
/// - Node hierarchies, mirrored or not. Triangles, strips and fans, with or without indices or
///   normals. Vertex colours. Interleaved and sparse accessors.
/// - Base colour factor and texture (PNG or JPEG), samplers, emissive factor, alpha modes, double sides.
/// - `EXT_mesh_gpu_instancing`, `KHR_materials_emissive_strength`, `KHR_materials_unlit`,
///   `KHR_mesh_quantization` and `KHR_texture_transform`.
/// - Skins and morph targets, in the pose that the file stores.
///
/// [`GltfNote`] lists what is left out with a note. Cameras, metalness, roughness, and normal and
/// occlusion maps are left out without one.
///
/// A file may also require an extension that changes neither its shapes nor their colours, which
/// gives [`GltfNote::Extension`]. These are the ones for lights, sound, animation, interaction,
/// physics, metadata, material variants, and reflections such as clearcoat and sheen.
///
/// # Limits
///
/// | What | At most |
/// |---|---|
/// | Triangles; a mesh counts once for each node that shows it, unless it is instanced | 2²⁴ (16.7 million) |
/// | Primitives, counted likewise | 2²⁰ |
/// | Placements | 2²³ (8.3 million) |
/// | Texels in all base colour textures | 2²⁹ (32 of 4096×4096) |
/// | A texture's side | 16,384 |
/// | Elements of an accessor that has no buffer view | 2²⁰ |
/// | Morph targets of a mesh | 1,024 |
///
/// Sizes are checked against these limits, and against the bytes behind them, before memory is
/// taken for them. The image decoder also refuses any one image above 512 MiB. Within the limits, a
/// small file that repeats a mesh can still take gigabytes: up to 156 bytes a triangle.
///
/// A [`MeshLayer`](crate::MeshLayer) also needs a model's vertices in one buffer. wgpu's default
/// limits allow 5.5 million, and a triangle without normals has three of its own.
///
/// # Errors
///
/// If the file is malformed, exceeds a limit, shows no triangle or requires any other extension,
/// such as one for compression or visibility, or if `fetch` fails.
pub fn load_gltf(
    bytes: &[u8],
    mut fetch: impl FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<GltfScene, GltfError> {
    scene::load(bytes, &mut fetch, UnsupportedLooks::Refuse)
}

/// Like [`load_gltf`], but still loads the geometry of a file whose materials or textures are not fully
/// supported.
///
/// A required extension that [`load_gltf`] refuses is ignored if it concerns only materials or
/// textures, as `KHR_texture_basisu`, `EXT_texture_webp` and `KHR_materials_pbrSpecularGlossiness`
/// do. An image that is neither PNG nor JPEG is left out. [`GltfNote::Looks`] tells of each.
///
/// # Errors
///
/// For every other reason that [`load_gltf`] has.
pub fn load_gltf_lenient(
    bytes: &[u8],
    mut fetch: impl FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<GltfScene, GltfError> {
    scene::load(bytes, &mut fetch, UnsupportedLooks::LeaveOut)
}
