//! From bytes to text, lines and records.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::error::{CatalogueError, Result};

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let encoding = match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => encoding,
        (_, [1..=255, 0, 1..=255, 0, ..]) => UTF_16LE,
        (_, [0, 1..=255, 0, 1..=255, ..]) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let text = encoding.decode_with_bom_removal(bytes).0;
    if text.trim().is_empty() {
        Err(CatalogueError::Empty)
    } else if text.bytes().take(16).any(|byte| byte < b'\t') {
        Err(CatalogueError::Binary)
    } else {
        Ok(text)
    }
}

pub(super) fn records(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Whether a record spans lines because of a stray quote: one that nothing closes, or only the
/// opening quote of a later cell.
pub(super) fn swallows_rows(record: &str, delimiter: u8) -> bool {
    let mut after_closing = record.split('"').skip(2).step_by(2).map(|s| s.trim_start_matches(' '));
    record.contains('"')
        && record.contains(['\n', '\r'])
        && (record.matches('"').count() % 2 == 1
            || after_closing.any(|rest| rest.bytes().next().is_some_and(|next| next != delimiter)))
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

/// Leaves one space between the words of each line, so that the CSV reader can split them. The
/// `(m)` of `x (m)` is no word of its own, unless its whole line holds units.
pub(super) fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        let is_unit = |word: &str| word.trim_start().starts_with(['(', '[']);
        for (count, word) in line.split_ascii_whitespace().enumerate() {
            let joins = count == 0 || (is_unit(word) && !is_unit(line));
            squeezed.extend([if joins { "" } else { " " }, word]);
        }
        squeezed.extend(line.matches(['\n', '\r']));
    }
    squeezed
}
