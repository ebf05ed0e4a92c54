//! From bytes to text and lines.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::error::{Error, Result};

/// How far down a table's start is looked for.
pub(super) const MAX_PREAMBLE_LINES: usize = 2_000;
/// The search goes over them several times, so it must end early even in one endless line.
const MAX_PREAMBLE_BYTES: usize = 4 << 20;
/// The detector takes many times longer than reading does, so it sees only this much.
const DETECTED_BYTES: usize = 1 << 18;
/// Has the detector prefer Windows-1252, where a few accents leave it unsure.
const WESTERN_DOMAIN: &[u8] = b"de";
/// Binary files have a control character among this many first bytes.
const SIGNATURE_BYTES: usize = 16;
/// Comments start with one of these.
pub(super) const COMMENT_MARKS: [char; 4] = ['#', '/', '%', '\\'];

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let telling =
        bytes.split_inclusive(|byte| b"\n\r".contains(byte)).filter(|line| !line.is_ascii());
    let sample = Vec::from_iter(telling.flatten().copied().take(DETECTED_BYTES));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < DETECTED_BYTES);
    let (text, ..) = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(bytes);
    if text.trim().is_empty() {
        Err(Error::Empty)
    } else if text.bytes().take(SIGNATURE_BYTES).any(|byte| byte < b'\t') {
        Err(Error::Binary)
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

    /// Whether it has only punctuation, as a row of dashes or of empty cells does.
    pub(super) fn is_ruler(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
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
