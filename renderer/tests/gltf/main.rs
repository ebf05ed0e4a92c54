//! Loads small glTF files that the tests write themselves.

mod errors;
mod extensions;
mod file;
mod fuzz;
mod geometry;
mod instancing;
mod materials;
mod model;
