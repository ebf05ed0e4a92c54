//! The hardest ordinary scenes of meshes, and what editing and growing a large scene cost.

mod crowd;
mod edits;
pub(super) mod growth;
mod scenes;
mod shapes;
pub mod unloading;

pub(crate) use crowd::{hover, scattered};
pub use edits::{edit_growth, prepare_spike};
pub use scenes::picks;
