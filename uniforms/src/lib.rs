#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod block;
mod drift;
mod error;
mod glsl_names;
mod point;
mod reserved;
mod rules;
mod std140;
mod text;
mod tokens;
mod twin;
mod ty;

pub use bytemuck;
pub use error::{Difference, DriftError};
pub use glam;
pub use point::{Bias, FadeBand, PointBlock, PointSettings};
pub use ty::Field;

/// What the expansion of [`uniform_block!`] needs. No part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use alloc::string::String;

    pub use crate::drift::check_wgsl;
    pub use crate::rules::enforce;
    pub use crate::text::{glsl, wgsl};
    pub use crate::ty::{Probe, Supported, Type, Unsupported, field};

    /// bytemuck's derives take their crate's path as a string, which cannot hold `$crate`.
    /// So each block imports this, by a glob because that may be repeated.
    pub mod derives {
        pub use bytemuck as __becalm_uniforms_bytemuck;
    }
}
