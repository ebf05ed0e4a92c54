//! The mesh layer, which wires `instancing`'s columns and draw lists and `picking`'s indexes to wgpu.
//!
//! The host's `edits` change the `population`, which is the instances as they are now. `prepare` copies the
//! changes into the `frame`, which is the instances as they are drawn, and into the `attributes` on the GPU.
//! Each `view` then updates its `sight`, which culls and orders the frame for one camera. Drawing and picking
//! read only the frame, so an edit that is not prepared yet changes no answer. Both turn a draw list into
//! draw calls with one `painter`, and so agree on the order. A pick first reduces its list to the
//! `candidates` that can show at the pointer.
//!
//! A model becomes a `mesh`. All meshes share a pool of `geometry`, their materials (`looks`) and their
//! `textures`. Textures that are set on single instances are bound in `banks`.

mod attributes;
mod banks;
mod candidates;
mod counters;
mod edits;
mod error;
mod facing;
mod frame;
mod free_list;
mod geometry;
mod handedness;
mod layer;
mod looks;
mod membership;
mod mesh;
mod models;
mod order;
mod painter;
mod picks;
mod pipelines;
mod population;
mod prepare;
mod shared;
mod sight;
mod style;
mod textures;
mod view;

pub use counters::MeshCounters;
pub use error::MeshError;
pub use layer::MeshLayer;
pub use style::ModelId;
pub use view::MeshView;
