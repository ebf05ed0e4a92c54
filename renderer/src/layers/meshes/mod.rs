//! The mesh layer, which wires `instancing`'s columns and draw lists and `picking`'s indexes to wgpu.
//!
//! The host's `edits` go to the `population`. `prepare` carries them into the `frame`, and into the
//! `attributes` on the GPU. Each `view` then brings up to date its `sight`, which culls and orders the frame
//! for one camera. The picture and the picks never read the edits, so one that is not drawn yet moves no
//! answer. Both turn a draw list into draws with one `painter`, and so agree on the order. A pick first cuts
//! its list down to its `candidates`.
//!
//! A model becomes a `mesh`. All meshes share a pool of `geometry`, their `looks` and their `textures`. The
//! textures that instances wear are bound in `banks`.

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
