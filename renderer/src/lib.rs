#![doc = include_str!("../README.md")]

mod meshes;
pub use meshes::{MeshCounters, MeshError, MeshLayer, ModelId};

mod mirror;
pub use mirror::{Mirror, MirrorError, Uploaded};

mod model;
pub use model::{
    AlphaMode, Filter, Material, Model, ModelError, Primitive, Sampler, Texture, Vertex, Wrap,
};

mod picker;
mod target;
mod uniform;

pub use {becalm_instancing as instancing, becalm_picking as picking, becalm_uniforms as uniforms};
pub use {bytemuck, glam, wgpu};

pub use picker::{ID_FORMAT, Pick, Pickable, Picker, PickerConfig, PickerError, pick_depth};
pub use target::{TargetError, TargetFormat};
pub use uniform::uniform_layout;
