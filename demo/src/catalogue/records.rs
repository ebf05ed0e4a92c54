//! From text to records of cells.

use std::collections::BTreeSet;

use csv::StringRecord;

use super::cell::Kind;
use super::text::{COMMENT_MARKS, Line};

/// No more of a line is searched for headings, nor taken in by a quote that a title leaves open.
pub(super) const MAX_HEADER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Delimiter {
    /// Exactly one stands between two cells.
    Byte(u8),
    /// Any run of spaces and tabs.
    #[default]
    Spaces,
}

impl Delimiter {
    pub(super) const COMMA: Self = Self::Byte(b',');
    pub(super) const SEMICOLON: Self = Self::Byte(b';');
    pub(super) const TAB: Self = Self::Byte(b'\t');
    /// In the order to try them. A comma may be a decimal mark, and any cell may hold spaces.
    pub(super) const ALL: [Self; 4] = [Self::TAB, Self::SEMICOLON, Self::COMMA, Self::Spaces];

    /// The record that starts at a line of `text`, if this delimiter divides that line.
    pub(super) fn split<'a>(self, text: &'a str, line: Line) -> Option<Record<'a>> {
        let divides = match self {
            Self::Byte(byte) => line.text.contains(char::from(byte)),
            Self::Spaces => line.text.trim_ascii().contains([' ', '\t']),
        };
        if !divides {
            return None;
        }
        let end = text.floor_char_boundary(line.start + MAX_HEADER_BYTES);
        let record = match self {
            // Setting up a CSV reader takes far longer than reading a line.
            Self::Byte(byte) if !line.text.contains('"') => {
                let text = &text[line.start..end.min(line.start + line.text.len())];
                let cells = text.trim_end_matches(['\n', '\r']).split(char::from(byte)).collect();
                Record { cells, delimiter: self, start: line.start, text, has_stray_quote: false }
            }
            _ => Records::new(&text[..end], line.start, self).next()?,
        };
        record.is_divided().then_some(record)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Record<'a> {
    pub(super) cells: StringRecord,
    pub(super) delimiter: Delimiter,
    /// Byte offset in the file's text.
    pub(super) start: usize,
    /// As the file has it.
    pub(super) text: &'a str,
    /// A quote is opened and not closed in its cell.
    pub(super) has_stray_quote: bool,
}

impl<'a> Record<'a> {
    /// A line of `text`, as each delimiter that divides it splits it.
    pub(super) fn splits(text: &'a str, line: Line) -> impl Iterator<Item = Self> {
        Delimiter::ALL.into_iter().filter_map(move |delimiter| delimiter.split(text, line))
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether it has only empty cells, or is a ruler of dashes.
    pub(super) fn is_blank(&self) -> bool {
        let is_ruler = self.text.contains("--") && !self.text.contains(char::is_alphanumeric);
        is_ruler || self.cells.as_slice().trim().is_empty()
    }

    /// Whether its delimiter divides it. The spaces in `a, b` only pad the commas.
    pub(super) fn is_divided(&self) -> bool {
        let first = self.cells.iter().find(|cell| !is_comment_mark(cell)).unwrap_or_default();
        let is_padding = self.delimiter == Delimiter::Spaces && first.ends_with([',', ';']);
        self.cells.len() >= 2 && !is_padding
    }

    pub(super) fn is_comment(&self) -> bool {
        Line { start: self.start, text: self.text }.is_comment()
    }

    pub(super) fn starts_with(&self, mark: char) -> bool {
        self.text.trim_start().starts_with(mark)
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.cells.iter().map(Kind::of)
    }

    pub(super) fn count_numbers(&self) -> usize {
        self.kinds().filter(|kind| kind.is_number()).count()
    }

    /// How many different cells it has.
    pub(super) fn variety(&self) -> usize {
        BTreeSet::from_iter(&self.cells).len()
    }

    /// Its cells as headings. Between spaces, the mark before them would count as one: that of a
    /// comment, or the keyword of a PCD file.
    pub(super) fn headings(&self) -> StringRecord {
        if self.delimiter != Delimiter::Spaces {
            return self.cells.clone();
        }
        self.cells.iter().filter(|&cell| !is_comment_mark(cell) && cell != "FIELDS").collect()
    }
}

fn is_comment_mark(cell: &str) -> bool {
    !cell.is_empty() && cell.trim_matches(COMMENT_MARKS).is_empty()
}

/// The number of cells, without the empty ones at the end.
pub(super) fn width(cells: &StringRecord) -> usize {
    cells.len() - cells.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

pub(super) struct Records<'a> {
    text: &'a str,
    /// Where the next record starts.
    at: usize,
    splitter: Splitter<'a>,
}

enum Splitter<'a> {
    Csv {
        reader: Box<csv::Reader<&'a [u8]>>,
        delimiter: u8,
    },
    /// The CSV reader would find an empty cell between any two spaces.
    Words,
}

impl<'a> Records<'a> {
    /// The records of `text` from byte `start` on.
    pub(super) fn new(text: &'a str, start: usize, delimiter: Delimiter) -> Self {
        let splitter = match delimiter {
            Delimiter::Spaces => Splitter::Words,
            Delimiter::Byte(delimiter) => {
                let mut builder = csv::ReaderBuilder::new();
                builder.delimiter(delimiter).has_headers(false).flexible(true);
                let reader = Box::new(builder.from_reader(&text.as_bytes()[start..]));
                Splitter::Csv { reader, delimiter }
            }
        };
        Self { text, at: start, splitter }
    }

    /// Reads the next record into the memory of the last. Says whether there was one.
    pub(super) fn read(&mut self, record: &mut Record<'a>) -> csv::Result<bool> {
        let rest = &self.text[self.at..];
        record.start = self.at;
        match &mut self.splitter {
            Splitter::Csv { reader, delimiter } => {
                let before = reader.position().byte();
                if !reader.read_record(&mut record.cells)? {
                    return Ok(false);
                }
                record.text = &rest[..(reader.position().byte() - before) as usize];
                record.delimiter = Delimiter::Byte(*delimiter);
                record.has_stray_quote = swallows_rows(record.text.trim(), *delimiter);
            }
            Splitter::Words => {
                let Some(line) = rest.split_inclusive(['\n', '\r']).next() else {
                    return Ok(false);
                };
                record.text = line;
                record.delimiter = Delimiter::Spaces;
                record.has_stray_quote = split_words(line, &mut record.cells).is_none();
            }
        }
        self.at = record.end();
        Ok(true)
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    fn next(&mut self) -> Option<Record<'a>> {
        let mut record = Record::default();
        self.read(&mut record).ok()?.then_some(record)
    }
}

/// Whether a record spans lines because of a stray quote: one that nothing closes, or only the
/// opening quote of a later cell.
fn swallows_rows(record: &str, delimiter: u8) -> bool {
    if !record.contains('"') || !record.contains(['\n', '\r']) {
        return false;
    }
    let is_unclosed = record.matches('"').count() % 2 == 1;
    let mut after_closing = record.split('"').skip(2).step_by(2);
    let goes_on =
        |rest: &str| rest.bytes().find(|&byte| byte != b' ').is_some_and(|b| b != delimiter);
    is_unclosed || after_closing.any(goes_on)
}

/// Fills `cells` with the words of a line. `None` if a quote is left open.
fn split_words(line: &str, cells: &mut StringRecord) -> Option<()> {
    let is_unit = |text: &str| text.trim_ascii_start().starts_with(['(', '[']);
    let holds_units = is_unit(line);
    cells.clear();
    let mut rest = line.trim_start_matches('\u{feff}').trim_ascii();
    while !rest.is_empty() {
        let mut end;
        if let Some(quoted) = rest.strip_prefix('"') {
            // A quote inside the cell is doubled.
            let mut closing = quoted.find('"')?;
            while let Some(after) = quoted[closing..].strip_prefix("\"\"") {
                closing += 2 + after.find('"')?;
            }
            cells.push_field(&quoted[..closing].replace("\"\"", "\""));
            end = word_end(rest, 1 + closing);
        } else {
            end = word_end(rest, 0);
            // The `(m)` of `x (m)` is no word of its own, unless its whole line holds units.
            while !holds_units && is_unit(&rest[end..]) {
                end = word_end(rest, rest.len() - rest[end..].trim_ascii_start().len());
            }
            cells.push_field(&rest[..end]);
        }
        rest = rest[end..].trim_ascii_start();
    }
    Some(())
}

/// The first space from byte `from` on, or else the end.
fn word_end(text: &str, from: usize) -> usize {
    let length = text[from..].bytes().position(|byte| byte.is_ascii_whitespace());
    length.map_or(text.len(), |length| from + length)
}
