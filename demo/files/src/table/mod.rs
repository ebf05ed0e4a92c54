//! Reads a table of points, as people save them.
//!
//! The modules form four layers, and none imports from a later one:
//!
//! 1. `text` decodes the bytes, `cell` reads numbers, and `records` splits lines into cells.
//! 2. `heading`, `role` and `columns` say what headings mean.
//! 3. `preamble` finds the lines above the rows, and takes a `sample` of those rows. Each such line,
//!    and a numbered `legend`, is a `candidate` for the headings, perhaps by way of `stems`. `layout`
//!    picks one, and makes of it a `header`, which knows what a row's `tail` may be.
//! 4. `reading` has `row` read each row, and counts those with a `flaw`.
//!
//! A row that cannot be read is skipped and counted, and a guess is told in a note. A file that could
//! be misread in a way that no note would mend is refused.

mod candidate;
mod cell;
mod columns;
mod flaw;
mod header;
mod heading;
mod layout;
mod legend;
mod preamble;
mod reading;
mod records;
mod role;
mod row;
mod sample;
mod stems;
mod tail;
mod text;

pub use self::role::RoleChoice;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};

pub(crate) fn read(
    bytes: &[u8],
    choices: &[RoleChoice],
    progress: &dyn Fn(f32),
) -> Result<Catalogue> {
    let text = text::decode(bytes)?;
    let header = layout::find(&text, choices).map_err(Error::NoRows)?;
    reading::read(&text, header, progress)
}
