#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod gpu;
#[cfg(any(feature = "egui038", feature = "winit030"))]
mod input;
mod layers;
mod model;
mod parts;

pub use {becalm_instancing as instancing, becalm_picking as picking, becalm_uniforms as uniforms};
pub use {bytemuck, glam, wgpu};

pub use gpu::target::{ID_FORMAT, TargetError, TargetFormat, pick_depth};
pub use gpu::uniform::uniform_layout;
#[cfg(feature = "egui038")]
pub use input::egui038::EguiInput;
#[cfg(feature = "winit030")]
pub use input::winit030::WinitInput;
pub use layers::meshes::{MeshCounters, MeshError, MeshLayer, MeshView, ModelId};
pub use layers::overlays::{KeptPicture, Outline, PickOverlay, WidthError};
pub use layers::points::{Cloud, Point, PointError, PointLayer, PointStyle};
#[cfg(feature = "gltf")]
pub use model::gltf::{GltfError, GltfModel, GltfNote, GltfScene, load_gltf, load_gltf_lenient};
pub use model::{
    AlphaMode, Filter, Material, Mipmaps, Model, ModelError, Primitive, Sampler, Texture, Vertex,
    Wrap,
};
pub use parts::frames::FrameLog;
pub use parts::ids::*;
pub use parts::mirror::{Mirror, MirrorError, SliceMirror, UploadBatch, Uploaded, Uploader};
pub use parts::picker::*;
