#![doc = include_str!("../README.md")]

#[cfg(feature = "gltf")]
mod gltf;
#[cfg(feature = "gltf")]
pub use self::gltf::{GltfError, GltfModel, GltfNote, GltfScene, load_gltf};
mod meshes;
pub use meshes::{MeshCounters, MeshError, MeshLayer, ModelId};

mod mirror;
pub use mirror::{Mirror, MirrorError, Uploaded};

mod model;
pub use model::{
    AlphaMode, Filter, Material, Model, ModelError, Primitive, Sampler, Texture, Vertex, Wrap,
};

mod device_loss;
mod overlay;
mod picker;
mod points;
mod serial;
mod target;
mod uniform;

pub use {becalm_instancing as instancing, becalm_picking as picking, becalm_uniforms as uniforms};
pub use {bytemuck, glam, wgpu};

pub use overlay::PickOverlay;
pub use picker::{ID_FORMAT, Pick, Pickable, Picker, PickerConfig, PickerError, pick_depth};
pub use points::{Cloud, Point, PointError, PointLayer, PointStyle};
pub use target::{TargetError, TargetFormat};
pub use uniform::uniform_layout;
