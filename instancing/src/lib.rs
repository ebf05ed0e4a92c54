#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod attribute;
mod changes;
mod column;
mod costs;
mod counters;
mod draw_list;
mod handle;
mod instances;
mod plan;
mod room;
mod runs;
mod slice;
mod slots;
mod standard;
mod store;
mod sync;
mod turnover;
mod upload;

pub use {bytemuck, glam};

pub use attribute::{Attribute, AttributeInfo, AttributeSet};
pub use changes::Changes;
pub use costs::Costs;
pub use counters::Counters;
pub use draw_list::{DrawList, Rank};
pub use handle::{Handle, StaleHandle};
pub use instances::{Instances, Moved, NoSuchSlots};
pub use plan::{Plan, Ranges, Scatter};
pub use room::NoRoom;
pub use runs::{Run, RunError};
pub use slice::TrackedSlice;
pub use standard::{Instance, TextureLayer};
pub use sync::{DuplicateKey, Synced};
pub use turnover::Occupancy;
pub use upload::{ColumnPlan, Extent, Plans};
