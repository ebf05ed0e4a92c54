//! The point layer.
//!
//! The `layer` has a `HeldCloud` for each source. The host's edits go to its `TrackedCloud`, which remembers
//! each edited point as the last frame drew it. `prepare` copies the edits into the cloud's GPU `buffers` and
//! its spatial index (`indexing`). `picks` read only what was drawn, so an edit changes no answer until then.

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
