//! From text to records of cells.

use std::collections::BTreeSet;

use csv::StringRecord;

use super::cell::Kind;
use super::text::{COMMENT_MARKS, Line};

/// No more of a line is searched for headings, nor taken in by a quote that a title leaves open.
pub(super) const MAX_HEADER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Delimiter {
    Tab,
    Semicolon,
    Comma,
    Bar,
    /// Any run of spaces and tabs.
    #[default]
    Spaces,
}

impl Delimiter {
    /// In the order to try them. A comma may be a decimal mark, and any cell may hold spaces.
    pub(super) const ALL: [Self; 5] =
        [Self::Tab, Self::Semicolon, Self::Comma, Self::Bar, Self::Spaces];

    /// The record that starts at a line of `text`, if this delimiter divides that line.
    pub(super) fn split<'a>(self, text: &'a str, line: Line) -> Option<Record<'a>> {
        if self.byte().is_some_and(|byte| !line.text.contains(char::from(byte))) {
            return None;
        }
        let end = text.floor_char_boundary(line.start + MAX_HEADER_BYTES);
        Records::new(&text[..end], line.start, self).next().filter(Record::is_divided)
    }

    fn byte(self) -> Option<u8> {
        match self {
            Self::Tab => Some(b'\t'),
            Self::Semicolon => Some(b';'),
            Self::Comma => Some(b','),
            Self::Bar => Some(b'|'),
            Self::Spaces => None,
        }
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
        let is_padding = self.delimiter == Delimiter::Spaces && first.ends_with([',', ';', '|']);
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

    /// Whether two of its cells could be coordinates.
    pub(super) fn has_two_values(&self) -> bool {
        let mut values = self.kinds().filter(|kind| kind.is_value());
        values.nth(1).is_some() && !self.is_cut_at_decimal_commas()
    }

    /// Its cells as headings. Between spaces, what introduces them would count as one: a comment
    /// mark, a label such as `Columns:`, or the keyword of a PCD file.
    pub(super) fn headings(&self) -> StringRecord {
        let introduces = |cell: &&str| {
            let is_word = self.delimiter == Delimiter::Spaces;
            is_word && (is_comment_mark(cell) || cell.ends_with(':') || *cell == "FIELDS")
        };
        self.cells.iter().skip_while(introduces).collect()
    }

    /// Splitting `1,5 2,5 3,5` at its commas leaves such as `5 2` between them. Each of those commas
    /// has a digit on both sides, which tells the row from `a,06 00 00,+10 00 00`.
    fn is_cut_at_decimal_commas(&self) -> bool {
        let pieces = Vec::from_iter(self.text.trim().split(','));
        let is_digit = |c: char| c.is_ascii_digit();
        let is_decimal =
            |pair: &[&str]| pair[0].ends_with(is_digit) && pair[1].starts_with(is_digit);
        let is_cut =
            |piece: &&str| piece.contains([' ', '\t']) && !piece.contains(char::is_alphabetic);
        let has_middle = self.delimiter == Delimiter::Comma && pieces.len() > 2;
        has_middle
            && pieces.windows(2).all(is_decimal)
            && pieces[1..pieces.len() - 1].iter().all(is_cut)
    }
}

/// How many different cells there are, not counting empty ones.
pub(super) fn variety(cells: &StringRecord) -> usize {
    BTreeSet::from_iter(cells.iter().filter(|cell| !cell.trim().is_empty())).len()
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
    delimiter: Delimiter,
    /// `None` between spaces, where it would find an empty cell between any two.
    csv: Option<csv::Reader<&'a [u8]>>,
}

impl<'a> Records<'a> {
    /// The records of `text` from byte `start` on.
    pub(super) fn new(text: &'a str, start: usize, delimiter: Delimiter) -> Self {
        let csv = delimiter.byte().map(|byte| {
            let mut builder = csv::ReaderBuilder::new();
            builder.delimiter(byte).has_headers(false).flexible(true);
            builder.from_reader(&text.as_bytes()[start..])
        });
        Self { text, at: start, delimiter, csv }
    }

    /// Reads the next record into the memory of the last. Says whether there was one.
    pub(super) fn read(&mut self, record: &mut Record<'a>) -> csv::Result<bool> {
        let rest = &self.text[self.at..];
        record.start = self.at;
        record.delimiter = self.delimiter;
        if let Some(reader) = &mut self.csv {
            let before = reader.position().byte();
            if !reader.read_record(&mut record.cells)? {
                return Ok(false);
            }
            record.text = &rest[..(reader.position().byte() - before) as usize];
            record.has_stray_quote = swallows_rows(record.text.trim(), self.delimiter);
        } else {
            let Some(line) = rest.split_inclusive(['\n', '\r']).next() else { return Ok(false) };
            record.text = line;
            record.has_stray_quote = split_words(line, &mut record.cells).is_none();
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
fn swallows_rows(record: &str, delimiter: Delimiter) -> bool {
    if !record.contains('"') || !record.contains(['\n', '\r']) {
        return false;
    }
    let is_unclosed = record.matches('"').count() % 2 == 1;
    let mut after_closing = record.split('"').skip(2).step_by(2);
    let goes_on = |rest: &str| {
        rest.bytes().find(|&byte| byte != b' ').is_some_and(|b| Some(b) != delimiter.byte())
    };
    is_unclosed || after_closing.any(goes_on)
}

/// Fills `cells` with the words of a line. `None` if a quote is left open.
fn split_words(line: &str, cells: &mut StringRecord) -> Option<()> {
    let is_unit = |text: &str| text.trim_ascii_start().starts_with(['(', '[']);
    let holds_units = is_unit(line);
    cells.clear();
    let mut rest = line.trim_start_matches('\u{feff}').trim_ascii();
    // IPAC tables put bars around their headings and units, and only spaces in their rows.
    if let Some(barred) = rest.strip_prefix('|') {
        cells.extend(barred.split_terminator('|').map(str::trim));
        return Some(());
    }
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
