//! What a host with its own shaders needs from wgpu.

pub(crate) mod create;
pub(crate) mod frames;
pub(crate) mod gpu;
pub(crate) mod mirror;
pub(crate) mod picker;
pub(crate) mod serial;
pub(crate) mod target;
pub(crate) mod uniform;
