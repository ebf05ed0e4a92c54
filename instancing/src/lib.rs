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
mod instances;
mod plan;
mod slots;
mod standard;
mod sync;
mod upload;

pub use {bytemuck, glam};

pub use attribute::{Attribute, AttributeInfo, AttributeSet};
pub use changes::Changes;
pub use costs::Costs;
pub use counters::Counters;
pub use draw_list::{DrawList, Rank};
pub use instances::{Instances, NoRoom, NoSuchSlots};
pub use plan::{Plan, Ranges, Scatter};
pub use slots::{Handle, StaleHandle};
pub use standard::{Instance, TextureLayer};
pub use sync::{DuplicateKey, Synced};
pub use upload::{ColumnPlan, Plans};
