#![doc = include_str!("../README.md")]

pub mod canvas;
pub mod frame;
pub mod gpu;
pub mod hard;
pub mod highlight;
pub mod host_graph;
pub mod host_meshes;
pub mod host_points;
pub mod pick;
mod plain;
pub mod scenes;
pub mod search;
pub mod timing;
pub mod upload;
