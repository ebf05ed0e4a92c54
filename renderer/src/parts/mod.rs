//! What a host with its own shaders needs from wgpu.

pub(crate) mod frames;
pub(crate) mod ids;
pub(crate) mod mirror;
pub(crate) mod picker;
