//! Tests on a real adapter. They are one binary, so that wgpu is linked once.

mod meshes;
mod mirror;
mod culling;
mod heap;
mod hits;
mod misuse;
mod mixed;
mod pointer;
mod points;
mod stage;
mod still;
mod support;
