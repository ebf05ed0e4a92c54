//! Comments that number a table's columns, one to a line: `# 2 X_IMAGE  Position along x [pixel]`.

use csv::StringRecord;

use super::text::{COMMENT_MARKS, Line};

/// The headings of `width` columns, if two or more of `lines` count up from 0 or 1. One entry may stand
/// for several columns, whose headings are then empty.
pub(super) fn headings<'a>(
    lines: impl Iterator<Item = &'a Line<'a>>,
    width: usize,
) -> Option<StringRecord> {
    let mut entries = lines.filter_map(entry).skip_while(|&(number, _)| number > 1).peekable();
    let first = entries.peek()?.0;
    let mut headings = vec![String::new(); width];
    let mut next = 0;
    for (number, heading) in entries {
        // Any other number starts a remark, such as a date.
        if let Some(index) = number.checked_sub(first).filter(|index| (next..width).contains(index))
        {
            headings[index] = heading;
            next = index + 1;
        }
    }
    (next > 1).then(|| headings.into())
}

/// A column's number, and its heading with any unit.
pub(super) fn entry(line: &Line) -> Option<(usize, String)> {
    let text = line.text.trim().strip_prefix(COMMENT_MARKS)?;
    let (label, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let label = label.trim_matches([' ', '\t', '#', '(']).to_lowercase();
    let (number, rest) = rest.split_once([' ', '\t', ':', '.', '=', ')'])?;
    let rest = rest.trim_start_matches([' ', '\t', ':', '=']);
    if !["", "col", "column"].contains(&&*label) || !rest.starts_with(char::is_alphabetic) {
        return None;
    }
    // A description follows a name such as `X_IMAGE`, or else a wide gap.
    let first_word = rest.split_whitespace().next()?;
    let name = if first_word.contains('_') { first_word } else { rest.split("  ").next()? };
    let unit = rest[name.len()..].rfind(['[', '(']).map_or("", |at| &rest[name.len() + at..]);
    Some((number.parse().ok()?, format!("{name} {unit}")))
}
