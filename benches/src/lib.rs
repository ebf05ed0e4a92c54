#![doc = include_str!("../README.md")]

pub mod gpu;
pub mod scenes;
pub mod search;
pub mod timing;
