//! Numbers, angles and colours, as people write them.

use std::borrow::Cow;

/// Reads numbers with either decimal mark, and remembers enough to tell afterwards whether
/// `1,234` could have meant a thousand.
#[derive(Debug, Default)]
pub(super) struct Numbers {
    point: Mark,
    comma: Mark,
}

#[derive(Debug, Default)]
struct Mark {
    /// It stood where only a decimal mark can.
    certain: bool,
    /// The first cell in which it may have grouped thousands, and the byte offset of its row.
    doubtful: Option<(usize, String)>,
}

impl Numbers {
    /// The finite number in `cell`, whose row starts at byte `row`.
    pub(super) fn parse(&mut self, cell: &str, row: usize) -> Option<f64> {
        let text = plain(cell);
        let Some(last) = text.bytes().rposition(|b| matches!(b, b'.' | b',')) else {
            return finite(&text);
        };
        let (whole, fraction) = (&text[..last], &text[last + 1..]);
        let (mark, other, separator) = match text.as_bytes()[last] {
            b'.' => (&mut self.point, &mut self.comma, ['.', ',']),
            _ => (&mut self.comma, &mut self.point, [',', '.']),
        };
        let may_group = is_grouped(&text, separator[0]);
        if may_group && whole.contains(separator[0]) {
            other.certain = true;
            return finite(&text.replace(separator[0], ""));
        }
        let value = match finite(&text) {
            Some(value) => value,
            None if whole.contains(separator[1]) && !is_grouped(whole, separator[1]) => {
                return None;
            }
            None => finite(&format!("{}.{fraction}", whole.replace(separator[1], "")))?,
        };
        if may_group {
            mark.doubtful.get_or_insert_with(|| (row, cell.to_owned()));
        } else {
            mark.certain = true;
        }
        Some(value)
    }

    /// A cell that was read as a fraction although the rest of the file suggests thousands.
    pub(super) fn ambiguous(&self, delimiter: u8) -> Option<(usize, String)> {
        let Self { point, comma } = self;
        let points =
            point.certain || point.doubtful.is_some() || (delimiter == b',' && !comma.certain);
        let doubtful_comma = comma.doubtful.clone().filter(|_| points);
        if comma.certain { point.doubtful.clone().or(doubtful_comma) } else { doubtful_comma }
    }
}

/// Whether `text` is an integer whose digits `separator` groups in threes.
fn is_grouped(text: &str, separator: char) -> bool {
    let digits = |group: &str| group.bytes().all(|b| b.is_ascii_digit());
    text.trim_start_matches(['+', '-']).split_once(separator).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && digits(first)
            && rest.split(separator).all(|group| group.len() == 3 && digits(group))
    })
}

/// Undoes typesetting: the minus sign, and unbreakable spaces between thousands.
fn plain(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() {
        return cell.into();
    }
    cell.replace(['−', '–'], "-").replace(['\u{a0}', '\u{202f}'], "").into()
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// `a:b:c` or `a:b` in units of `a`. Spaces, `12h30m` and `12°30′` separate the parts too.
pub(super) fn sexagesimal(cell: &str) -> Option<f64> {
    let text = cell.replace(['−', '–'], "-").replace(',', ".");
    // The sign belongs to the whole angle, even where the degrees are `-00`.
    let (sign, text) = match text.strip_prefix('-') {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(&text)),
    };
    let parts = text.split(|c: char| c.is_whitespace() || ":hdms°'\"′″".contains(c));
    let (mut sum, mut count, mut whole) = (0.0, 0, true);
    for part in parts.filter(|part| !part.is_empty()) {
        let value = finite(part).filter(|_| part.starts_with(|c: char| c.is_ascii_digit()))?;
        // Rounding makes seconds of exactly 60.
        if count > 2 || !whole || (count > 0 && value > 60.0) {
            return None;
        }
        sum += value / 60f64.powi(count);
        (count, whole) = (count + 1, value.fract() == 0.0);
    }
    (count > 1).then_some(sign * sum)
}

/// A colour as CSS writes it, or six hexadecimal digits. Three bare digits are more likely a number.
pub(super) fn color(cell: &str) -> Option<[u8; 3]> {
    let is_bare = cell.len() == 6 && cell.bytes().all(|byte| byte.is_ascii_hexdigit());
    let css = color::parse_color(&format!("{}{cell}", if is_bare { "#" } else { "" })).ok()?;
    let shown = css.to_alpha_color::<color::Srgb>().premultiply().to_rgba8();
    Some([shown.r, shown.g, shown.b])
}
