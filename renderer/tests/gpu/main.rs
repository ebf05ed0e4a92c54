//! Tests on a real adapter. They are one binary, so that wgpu is linked once.

mod mirror;
mod support;
