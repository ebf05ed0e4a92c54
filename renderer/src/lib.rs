#![doc = include_str!("../README.md")]

mod model;
pub use model::{
    AlphaMode, Filter, Material, Model, ModelError, Primitive, Sampler, Texture, Vertex, Wrap,
};
