#![doc = include_str!("../README.md")]
//!
//! # More terms
//!
//! - The *host* is your program.
//! - An object's *tag* is an optional second number beside its index, such as a generation, which tells apart
//!   two objects that have had the same index.
//! - A *layer* is a ready-made renderer that is also a part: [`PointLayer`] or [`MeshLayer`].
//! - A *block* is the bytes of a uniform buffer, and a *snapshot* is the picker's copy of a part's block as
//!   the last frame had it.
//! - *Candidates* are the objects that a search of a spatial index leaves for a pick to draw.
//!
//! To follow one pick through the source, start at the top of `src/parts/picker/mod.rs`.
//!
//! # Backends
//!
//! The repository's CI checks the following, on software drivers. The runs in a browser leave out the slowest
//! tests and those that cannot hold there, and print each with its reason.
//!
//! | Backend | What is checked |
//! |---|---|
//! | Vulkan (lavapipe), wgpu 30 and 31 | **Run.** On wgpu 30 also under the validation layer, with synchronisation validation |
//! | GL and GL ES (llvmpipe) | **Run,** also with WebGL2's limits |
//! | Chromium, WebGPU | **Run,** and again with Safari's rule for viewports |
//! | Chromium, WebGL2 | **Run.** The mesh layer needs storage buffers, and returns an error there |
//! | Direct3D 12, Metal | **Only translated:** naga 30 turns every shader into HLSL and MSL, and the Rust passes `cargo check` on wgpu 30 and 31 |
//! | GL ES on phones | **Only translated:** glslang accepts every shader |
//! | Safari, Firefox, hardware GPUs, wgpu 31 in a browser | **Not checked** |
//!
//! # Versions of wgpu and glam
//!
//! `becalm-renderer` stays on wgpu 30, and each new major version gets a package of its own.
//! `becalm-renderer-wgpu31` has the same source, features and library name, so only that line of your
//! manifest changes. `cargo vendor` cannot take it from a git URL: vendor the archive that `./dev package`
//! makes.
//!
//! This crate re-exports wgpu, glam, bytemuck and the crates [`uniforms`], [`picking`] and [`instancing`]. If
//! you are on another version of glam, pass matrices and positions as plain arrays.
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
