//! Reads a table of points, as people save them.
//!
//! Each module uses only those before it in this account. `text` decodes the bytes, `cell` reads
//! numbers, and `records` splits lines into cells. `heading`, `role` and `columns` say what headings
//! mean. `sample` looks at a table's first rows, and `preamble` finds the lines above them. Each is a
//! `candidate` for the headings, `layout` picks one, and `reading` has `row` read each row below it.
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
