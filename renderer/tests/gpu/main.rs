//! Tests on a real adapter. They are one binary, so that wgpu is linked once.

mod culling;
mod heap;
mod hits;
mod meshes;
mod mirror;
mod misuse;
mod mixed;
mod pointer;
mod points;
mod stage;
mod still;
mod support;
