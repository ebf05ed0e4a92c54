//! From bytes to text and lines.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::error::{CatalogueError, Result};

/// How far down a table's start is looked for.
pub(super) const MAX_PREAMBLE_LINES: usize = 2_000;
/// The search goes over them several times, so it must end early even in one endless line.
const MAX_PREAMBLE_BYTES: usize = 4 << 20;
/// Archives and workbooks have a control character among this many first bytes.
const SIGNATURE_BYTES: usize = 16;
/// Comments start with one of these.
pub(super) const COMMENT_MARKS: [char; 3] = ['#', '/', '%'];

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let encoding = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        // With no mark, UTF-16 shows by the zero byte of each Latin letter.
        (_, [1..=255, 0, 1..=255, 0, ..]) => UTF_16LE,
        (_, [0, 1..=255, 0, 1..=255, ..]) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let (text, _) = encoding.decode_with_bom_removal(bytes);
    if text.trim().is_empty() {
        Err(CatalogueError::Empty)
    } else if text.bytes().take(SIGNATURE_BYTES).any(|byte| byte < b'\t') {
        Err(CatalogueError::Binary)
    } else {
        Ok(text)
    }
}

/// Counts LF, CR and CRLF alike; the CSV reader counts only LF.
pub(super) fn line_ends(text: &str) -> usize {
    let count = |end| text.bytes().filter(|&byte| byte == end).count();
    count(b'\n') + count(b'\r') - text.matches("\r\n").count()
}

/// The number of the first line that is not empty, from byte `start` on.
pub(super) fn line_at(text: &str, start: usize) -> usize {
    let rest = text[start..].trim_start_matches(['\n', '\r']);
    line_ends(&text[..text.len() - rest.len()]) + 1
}

/// One line, with its end.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Byte offset in the file's text.
    pub(super) start: usize,
    pub(super) text: &'a str,
}

impl Line<'_> {
    pub(super) fn is_comment(&self) -> bool {
        self.text.trim_start_matches(' ').starts_with(COMMENT_MARKS)
    }
}

/// The lines among which a table may start, without the blank ones.
pub(super) fn first_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    lines_from(text, 0)
}

/// The same from byte `start` on.
pub(super) fn lines_from(text: &str, start: usize) -> impl Iterator<Item = Line<'_>> {
    let rest = text.get(start..text.floor_char_boundary(MAX_PREAMBLE_BYTES)).unwrap_or_default();
    let lines = rest.split_inclusive(['\n', '\r']).scan(start, |end, text| {
        let start = *end;
        *end += text.len();
        Some(Line { start, text })
    });
    lines.take(MAX_PREAMBLE_LINES).filter(|line| !line.text.trim().is_empty())
}
