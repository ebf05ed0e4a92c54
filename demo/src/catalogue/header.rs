//! Finds the header among a file's first lines, or makes one for a file that has none.
//!
//! A title may look like a header, the more so the less a header has to show. So a header with three
//! coordinates is looked for first, then one with two, and last a row of numbers with no headings.

use std::cmp::Reverse;

use csv::StringRecord;

use super::columns::{Columns, Form};
use super::error::{CatalogueError, Result};
use super::role::{Role, RoleChoice};
use super::{cell::Numbers, heading, text::line_at, text::records};

/// How far down a header is looked for.
const MAX_PREAMBLE_LINES: usize = 2_000;
const MAX_HEADER_BYTES: usize = 1 << 16;
/// Comments start with one of these.
const MARKS: [char; 3] = ['#', '/', '%'];

#[derive(Debug)]
pub(super) struct Header {
    pub(super) delimiter: u8,
    /// Byte offset of the first row.
    pub(super) end: usize,
    pub(super) columns: Columns,
}

impl Header {
    /// Whether `row`, which has `cell` for a coordinate, is a header with other columns.
    pub(super) fn is_restated_otherwise(&self, row: &StringRecord, cell: &str) -> bool {
        let headings = &self.columns.cells;
        // The first cell may carry a comment mark or a byte-order mark.
        let differs = row.iter().zip(headings).skip(1).any(|(a, b)| !a.eq_ignore_ascii_case(b));
        differs && headings.iter().any(|heading| heading.trim().eq_ignore_ascii_case(cell))
    }

    /// Takes the units from a row that has one for the first coordinate, and says whether it did.
    pub(super) fn take_units(&mut self, row: &StringRecord, choices: &[RoleChoice]) -> bool {
        let unit = |cell: &str| heading::split(&format!("({cell})")).1;
        let first = self.columns.position().next().and_then(|index| row.get(index));
        let states_units =
            first.is_some_and(|c| unit(c).is_known() && !c.contains(char::is_numeric));
        if states_units {
            let units = Vec::from_iter(row.iter().map(unit));
            self.columns = Columns::new(self.columns.cells.clone(), &units, choices);
        }
        states_units
    }

    /// The refusal of a file with these headings.
    pub(super) fn no_rows(columns: &Columns, notes: Vec<String>) -> CatalogueError {
        let shown = columns.cells.iter().take(40).map(|cell| format!("{:.40}", cell.trim()));
        CatalogueError::NoRows { found: Vec::from_iter(shown).join(", "), notes }
    }
}

pub(super) struct HeaderSearch<'a> {
    pub(super) text: &'a str,
    pub(super) delimiters: &'a [u8],
    pub(super) choices: &'a [RoleChoice],
}

impl<'a> HeaderSearch<'a> {
    pub(super) fn find(&self) -> Result<Header> {
        // Where the command line numbers the position's columns, headings do not matter.
        let first = self.choices.iter().find(|choice| matches!(choice.role, Role::X | Role::Ra));
        let numbered = first.is_some_and(|c| heading::split(&c.heading).0.parse::<u8>().is_ok());
        let kinds = [&[Form::Space, Form::Sky][..], &[Form::Plane]];
        let headed = kinds.iter().filter(|_| !numbered).find_map(|forms| self.headed(forms));
        if let Some(header) = headed.or_else(|| self.headless(numbered)) {
            return Ok(header);
        }
        let is_word = |cell: &&str| cell.trim_start().starts_with(char::is_alphabetic);
        let rows = self.lines().flat_map(|line| self.splits(line)).map(|(_, cells, _)| cells);
        let wordiest = rows.min_by_key(|cells| Reverse(cells.iter().filter(is_word).count()));
        let first_line = || self.text.trim_start().split(['\n', '\r']).take(1).collect();
        let columns = Columns::new(wordiest.unwrap_or_else(first_line), &[], self.choices);
        Err(Header::no_rows(&columns, columns.notes.iter().map(|note| note.1.clone()).collect()))
    }

    /// Takes the last header before the data, since a title or a comment may name columns too. One
    /// in a comment gives way to one that is not.
    fn headed(&self, forms: &[Form]) -> Option<Header> {
        let (mut found, mut is_plain, spaced) = (None::<Header>, false, self.delimiters == b" ");
        for line in self.lines() {
            let worded = line.contains(char::is_alphabetic).then(|| self.splits(line));
            let here = worded.into_iter().flatten().find_map(|(delimiter, cells, end)| {
                // Between spaces, a comment mark would count as a heading.
                let cells = cells.iter().filter(|c| !(spaced && c.trim_matches(MARKS).is_empty()));
                let columns = Columns::new(cells.collect(), &[], self.choices);
                forms.contains(&columns.form?).then_some(Header { delimiter, end, columns })
            });
            // Below a plain header, a row may start with a colour.
            let is_comment = line.starts_with(if is_plain { "# " } else { "#" });
            let is_data = !is_comment && line.contains(|c: char| c.is_ascii_digit());
            if here.is_none() && found.is_some() && is_data {
                // Between spaces, any comment that mentions x and y would pass for a header.
                let count = self.splits(line).next().map(|(_, cells, _)| cells.len());
                return found
                    .filter(|h| is_plain || !spaced || count == Some(h.columns.cells.len()));
            }
            if here.is_some() && !(is_plain && line.starts_with('#')) {
                (found, is_plain) = (here, !line.starts_with('#'));
            }
        }
        found
    }

    /// Numbers the columns of the first row of numbers, unless the words above may be its headings.
    fn headless(&self, numbered: bool) -> Option<Header> {
        let is_number = |cell: &&str| Numbers::default().parse(cell.trim(), 0).is_some();
        let mut words_above = 0;
        for line in self.lines().filter(|line| !line.starts_with(MARKS)) {
            // A comma may be a decimal mark, so it is tried last. Tabs are left to the search
            // between spaces, which may yet find headings for them.
            for (delimiter, row, _) in self.splits(line).rev().filter(|s| numbered || s.0 != b'\t')
            {
                let count = row.iter().filter(is_number).count();
                let leading = row.iter().take_while(is_number).count();
                if count < 2 || (leading < count.min(3) && !numbered) {
                    continue;
                }
                let usual = match count {
                    _ if numbered => "",
                    _ if words_above >= count => return None,
                    2 => "x=1 y=2",
                    6 => "x=1 y=2 z=3 red=4 green=5 blue=6",
                    // A .pts file has an intensity in the fourth.
                    7 => "x=1 y=2 z=3 red=5 green=6 blue=7",
                    _ => "x=1 y=2 z=3",
                };
                let choices = usual.split(' ').flat_map(str::parse).chain(self.choices.to_vec());
                let cells = (1..=row.len()).map(|number| number.to_string()).collect();
                let mut columns = Columns::new(cells, &[], &Vec::from_iter(choices));
                let (end, hint) = (self.offset(line), "--column ROLE=NUMBER overrides");
                let from = line_at(self.text, end);
                let note = format!("No headings, so took {usual} from line {from} on; {hint}");
                columns.notes.extend(self.choices.is_empty().then_some((Role::X, note)));
                return columns.form.map(|_| Header { delimiter, end, columns });
            }
            // A line with numbers of its own is a damaged row, or a title.
            let words = Vec::from_iter(line.split([',', ';', '\t', ' ', '\r', '\n']));
            if line.contains(char::is_alphabetic)
                && words.iter().copied().filter(is_number).count() < 2
            {
                words_above = words.iter().filter(|word| !word.is_empty()).count();
            }
        }
        None
    }

    fn lines(&self) -> impl Iterator<Item = &'a str> {
        self.text.split_inclusive(['\n', '\r']).take(MAX_PREAMBLE_LINES)
    }

    fn offset(&self, line: &str) -> usize {
        line.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// For each delimiter in a line: the record that starts there, and the byte at which it ends.
    fn splits(&self, line: &str) -> impl DoubleEndedIterator<Item = (u8, StringRecord, usize)> {
        let start = self.offset(line);
        let rest = &self.text[start..self.text.floor_char_boundary(start + MAX_HEADER_BYTES)];
        self.delimiters.iter().filter(|&&d| line.contains(char::from(d))).filter_map(move |&d| {
            let (mut reader, mut cells) = (records(rest, d), StringRecord::new());
            reader.read_record(&mut cells).ok()?;
            Some((d, cells, start + reader.position().byte() as usize))
        })
    }
}
