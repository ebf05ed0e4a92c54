#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bounds;
mod conventions;
mod cuboid;
mod hit;
mod id;
mod index;
mod lasso;
mod padding;
mod picker;
mod pixels;
mod pointer;
mod readback;
mod split;
mod stack;
mod view;

pub use glam;

pub use bounds::*;
pub use conventions::{ClipSpace, Rect, Rows};
pub use hit::{Hit, Mode, Object};
pub use id::{IdError, IdLayout, PickId, Source};
pub use index::*;
pub use lasso::Lasso;
pub use padding::{PaddedHit, Padding};
pub use picker::*;
pub use pixels::{LogicalLength, LogicalPos, LogicalRect, ScaleFactor, Viewport, Window};
pub use pointer::*;
pub use readback::{Readback, ReadbackError};
pub use view::{DepthDirection, IntoMat4, Order, Ray, View, ViewError};
