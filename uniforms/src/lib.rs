#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod block;
mod drift;
mod field;
mod point;
mod reserved;
mod rules;
mod tokens;
mod twin;
mod ty;

pub use bytemuck;
pub use drift::{Difference, DriftError};
pub use field::Field;
pub use glam;
pub use point::{Bias, FadeBand, PointBlock, PointSettings};

/// What the expansion of [`uniform_block!`] needs. No part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use alloc::string::String;

    pub use crate::drift::check_wgsl;
    pub use crate::field::{field, wgsl};
    pub use crate::rules::enforce;
    pub use crate::ty::{Probe, Unsupported};

    /// bytemuck's derives take their crate's path as a string, which cannot hold `$crate`.
    /// So each block imports this, by a glob because that may be repeated.
    pub mod derives {
        pub use bytemuck as __becalm_uniforms_bytemuck;
    }
}
