//! The mesh layer, which wires `instancing`'s columns and draw lists and `picking`'s indexes to wgpu.
//!
//! The host's `edits` go to the `population`. `prepare` carries them into the `frame`, which culls and orders,
//! and into what is `resident` on the GPU. The picture and the picks read only those two, so an
//! edit that is not drawn yet moves no answer. Both turn a draw list into draws with one `painter`,
//! and so agree on the order. A pick first cuts its list down to its `candidates`.
//!
//! A model becomes a `mesh`. All meshes share a pool of `geometry`, their `looks` and their `textures`.

mod candidates;
mod counters;
mod edits;
mod error;
mod facing;
mod frame;
mod free_list;
mod geometry;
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
mod resident;
mod shared;
mod style;
mod textures;

pub use counters::MeshCounters;
pub use error::MeshError;
pub use layer::MeshLayer;
pub use style::ModelId;
