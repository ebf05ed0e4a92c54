//! The point layer. It uses only the picker's public interface.

mod candidates;
mod cloud;
mod layer;
mod pipelines;
mod record;
mod uploaded;

pub use cloud::{Cloud, Point};
pub use layer::{PointError, PointLayer};
pub use pipelines::PointStyle;
