//! The building blocks for a host with its own shaders: the picker, id pipelines and mirrors.

pub(crate) mod frames;
pub(crate) mod ids;
pub(crate) mod mirror;
pub(crate) mod picker;
