//! Reads a table of points, as people save them.
//!
//! `rows` finds the rows and their delimiter, and `search` picks the line that heads them. With no
//! such line, `bare` takes the columns in order. `columns` decides what headings mean, and `reading`
//! has `row` read each row.
//!
//! A row that cannot be read is skipped and counted, and a guess is told in a note. A file that could
//! be misread in a way that no note would mend is refused. So is one with no position, and `advice`
//! then finds the arguments that read it.

mod above;
mod advice;
mod bare;
mod candidate;
mod cell;
mod columns;
mod error;
mod flaw;
mod header;
mod heading;
mod reading;
mod records;
mod role;
mod row;
mod rows;
mod sample;
mod search;
mod shading;
mod stems;
mod tail;
mod text;

use becalm_renderer::{Point, glam::DVec3};

pub(crate) use self::{columns::Form, error::CatalogueError, error::MAX_ROWS, role::RoleChoice};
use self::{error::Result, header::Header, rows::Rows};

#[derive(Debug, Default)]
pub(crate) struct Catalogue {
    /// An unknown magnitude is NaN.
    pub(crate) points: Vec<Point>,
    /// Each point's position, in full precision.
    pub(crate) positions: Vec<DVec3>,
    pub(crate) names: Names,
    pub(crate) form: Option<Form>,
    /// What the points' magnitudes are.
    pub(crate) magnitude_label: &'static str,
    /// What was skipped, ignored or guessed, a sentence each.
    pub(crate) notes: Vec<String>,
}

/// One string for all names, since a `String` each would outweigh the points.
#[derive(Debug, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    pub(crate) fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        (start < end).then(|| &self.text[start..end])
    }

    fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }
}

/// Reads a whole file. `progress` is told the fraction done.
pub(crate) fn read(
    bytes: &[u8],
    choices: &[RoleChoice],
    progress: impl Fn(f32),
) -> Result<Catalogue> {
    let text = text::decode(bytes)?;
    let rows = Rows::find(&text);
    match Header::find(&rows, choices) {
        Some(header) => reading::read(&text, header, progress),
        None => Err(CatalogueError::NoRows(advice::refusal(&rows, choices))),
    }
}
