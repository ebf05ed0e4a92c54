//! Ready-made renderers. Apart from shorthand for wgpu's descriptors, they use only the public
//! interface of the parts, so a host can write the same.

pub(crate) mod meshes;
pub(crate) mod overlays;
pub(crate) mod points;
