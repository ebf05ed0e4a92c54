//! What is drawn over a finished picture.

mod ids;

pub use ids::PickOverlay;
