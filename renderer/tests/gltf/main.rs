//! Loads small glTF files that the tests write themselves.

mod errors;
mod file;
mod fuzz;
mod geometry;
mod instancing;
mod materials;
mod model;
