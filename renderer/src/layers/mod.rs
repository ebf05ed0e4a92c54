//! Ready-made renderers. They pick and upload only through the parts' public interface, so a host can
//! write the same. With the parts they share only shorthand for wgpu's descriptors and memory.

pub(crate) mod meshes;
pub(crate) mod overlays;
pub(crate) mod points;
