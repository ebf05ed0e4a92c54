//! The point layer.
//!
//! The `layer` has a `HeldCloud` for each source. The host's edits go to its `TrackedCloud`, which
//! remembers what the last frame drew of each edited point. `prepare` carries them into the cloud's
//! `buffers` and its `indexing`, and `picks` read only what was drawn.

mod buffers;
mod cloud;
mod error;
mod held;
mod indexing;
mod layer;
mod light;
mod picks;
mod pipelines;
mod record;
mod tracked;

pub use cloud::{Cloud, Point};
pub use error::PointError;
pub use layer::PointLayer;
pub use pipelines::PointStyle;
