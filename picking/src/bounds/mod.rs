//! Finds the objects, and the triangles of a large one, that a camera may draw into some pixels.
//!
//! Everything here only narrows, so every test errs towards "it may". A GPU rounds each product
//! and sum of `clip_from_world * (world_from_model * position)`, in an order of its own. Whatever
//! the order, the error of a coordinate is a few units in the last place of the sum of its terms'
//! magnitudes. Each test therefore also evaluates its formula on absolute values, and widens its
//! answer by `ROUNDING` times that. Comparisons are written so that a NaN, which only overflow
//! can bring, keeps the object.

mod beam;
mod capsule;
mod frustum;
mod hull;
mod index;
mod members;
mod tree;
mod triangles;

pub use beam::Beam;
pub use capsule::Bounds;
pub use frustum::Frustum;
pub use index::BoundsIndex;
pub use triangles::{SeenTriangle, TriangleIndex};
