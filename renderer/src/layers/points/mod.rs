//! The point layer.
//!
//! The host edits a `TrackedCloud`, which remembers what the last frame drew of each edited point.
//! `prepare` carries the edits into the cloud's `buffers` and its index, and `picks` read only what
//! was drawn.

mod buffers;
mod cloud;
mod indexing;
mod layer;
mod picks;
mod pipelines;
mod record;
mod tracked;

pub use cloud::{Cloud, Point};
pub use layer::{PointError, PointLayer};
pub use pipelines::PointStyle;
