#![doc = include_str!("../README.md")]
//!
//! ## One pick through the source
//!
//! A hover passes through these modules of `src/`, in this order:
//!
//! 1. `picker/frame`: [`Picker::frame_drawn`] records the frame's camera, and each part's revision.
//! 2. `pointer`: [`Picker::input`] hands the move to the [`Pointer`], which stores the latest position.
//! 3. `picker/steps`: [`Picker::next_step`] has the pointer make a [`Request`] of it, if no part has changed since the frame.
//! 4. `picker/job` chooses the kind of pick. For a hover that is `picker/nearest`, which plans a pass over
//!    the window around the pointer, or up to three with padded points.
//!    If `picker/kept` has those pixels, nothing is drawn.
//! 5. `picker/pass` hands each pass to the host as a [`Step::Draw`], with a [`Turn`] for each part.
//! 6. `picker/search`: in its turn, a part may look up its candidates in `index` (for points) or in `bounds`
//!    (for objects and triangles). The host draws their ids, which `id` defines.
//! 7. `picker/flight` says which texels to [copy](Step::Copy), and holds the pick until they are back.
//! 8. `picker/images`: after [`Picker::landed`], the job reads the texels. `readback` finds the nearest
//!    [`Hit`], and `padding` merges the two passes. If a shortcut proved wrong, the pick returns to step 3, once.
//! 9. `pointer` takes the [`Answer`], and [`Picker::next_event`] returns an [`Event::Hover`] if the object under
//!    the pointer has changed.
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
