#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod device_loss;
#[cfg(feature = "gltf")]
mod gltf;
mod meshes;
mod mirror;
mod model;
mod overlay;
mod picker;
mod points;
mod serial;
mod srgb;
mod target;
mod uniform;

pub use {becalm_instancing as instancing, becalm_picking as picking, becalm_uniforms as uniforms};
pub use {bytemuck, glam, wgpu};

#[cfg(feature = "gltf")]
pub use self::gltf::{GltfError, GltfModel, GltfNote, GltfScene, load_gltf};
pub use meshes::{MeshCounters, MeshError, MeshLayer, ModelId};
pub use mirror::{Mirror, MirrorError, Uploaded};
pub use model::{
    AlphaMode, Filter, Material, Model, ModelError, Primitive, Sampler, Texture, Vertex, Wrap,
};
pub use overlay::PickOverlay;
pub use picker::{ID_FORMAT, Pick, Pickable, Picker, PickerConfig, PickerError, pick_depth};
pub use points::{Cloud, Point, PointError, PointLayer, PointStyle};
pub use target::{TargetError, TargetFormat};
pub use uniform::uniform_layout;
