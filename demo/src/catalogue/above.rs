//! The lines above a table that look like its headings, whether or not they name a position.

use super::records::{Record, width};
use super::rows::is_row;
use super::sample::Sample;
use super::text::{Line, first_lines};

/// How many lines above a table may be headings that we do not know.
pub(super) const MAX_LINES: usize = 50;

/// The nearest comes first.
pub(super) fn lines<'a>(table: &Sample<'a>) -> Vec<Line<'a>> {
    let mut lines = Vec::from_iter(first_lines(&table.text[..table.start]));
    lines.reverse();
    lines
}

/// Of the lines that fit, one that is no comment. Units repeat themselves more than headings do.
pub(super) fn likeliest_headings<'a>(table: &Sample<'a>) -> Option<Record<'a>> {
    let near = lines(table).into_iter().take(MAX_LINES);
    let fitting = near.filter_map(|line| as_headings(table, line));
    fitting.max_by_key(|line| (!line.is_comment(), line.variety(), line.start))
}

/// Whether the nearest line that is no comment heads the columns up to the last.
pub(super) fn is_headed(table: &Sample) -> bool {
    let Some(line) = lines(table).into_iter().find(|line| !line.is_comment()) else { return false };
    let Some(record) = as_headings(table, line) else { return false };
    // Empty cells at the end may only pad a title.
    width(&table.complete(&record.headings())) >= table.width()
}

/// `line`, split as the rows are, if it then has a cell for each column.
fn as_headings<'a>(table: &Sample<'a>, line: Line) -> Option<Record<'a>> {
    let record = table.delimiter.split(table.text, line)?;
    let fits = table.fits(&table.complete(&record.headings()));
    (fits && !record.is_blank() && !is_row(table.text, &record)).then_some(record)
}
