//! The hardest ordinary scenes.

pub mod meshes;
