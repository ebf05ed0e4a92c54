//! Numbers, angles and colours, as people write them.

use std::borrow::Cow;

/// Reads numbers with either decimal mark, and remembers enough to tell afterwards whether
/// `1,234` could have meant a thousand.
#[derive(Debug, Default)]
pub(super) struct Numbers {
    point: MarkUses,
    comma: MarkUses,
}

/// How a file has used the point, or the comma.
#[derive(Debug, Default)]
struct MarkUses {
    /// It stood where only a decimal mark can.
    certain: bool,
    /// The first cell in which it may have grouped thousands.
    doubtful: Option<DoubtfulCell>,
}

/// A cell such as `1,234`, in which the mark may be decimal or may group thousands.
#[derive(Clone, Debug)]
pub(super) struct DoubtfulCell {
    pub(super) text: String,
    /// Byte offset of its row.
    pub(super) row: usize,
}

impl Numbers {
    /// The finite number in `cell`, whose row starts at byte `row`.
    pub(super) fn parse(&mut self, cell: &str, row: usize) -> Option<f64> {
        let text = plain(cell);
        let Some(last) = text.bytes().rposition(|b| matches!(b, b'.' | b',')) else {
            return finite(&text);
        };
        let whole = &text[..last];
        let fraction = &text[last + 1..];
        let mark = char::from(text.as_bytes()[last]);
        let other = if mark == '.' { ',' } else { '.' };
        let may_group = is_grouped(&text, mark);
        // A mark that comes twice groups thousands, which leaves the other for fractions.
        if may_group && whole.contains(mark) {
            self.uses_of(other).certain = true;
            return finite(&text.replace(mark, ""));
        }
        let value = match finite(&text) {
            Some(value) => value,
            None if whole.contains(other) && !is_grouped(whole, other) => return None,
            None => finite(&format!("{}.{fraction}", whole.replace(other, "")))?,
        };
        let uses = self.uses_of(mark);
        if may_group {
            uses.doubtful.get_or_insert_with(|| DoubtfulCell { text: cell.to_owned(), row });
        } else {
            uses.certain = true;
        }
        Some(value)
    }

    /// A cell that was read as a fraction although the rest of the file suggests thousands.
    pub(super) fn ambiguous(&self, is_split_at_commas: bool) -> Option<&DoubtfulCell> {
        let Self { point, comma } = self;
        if comma.certain && point.doubtful.is_some() {
            return point.doubtful.as_ref();
        }
        let has_points = point.certain || point.doubtful.is_some();
        // Where commas part the cells, the decimal mark is a point until a cell shows otherwise.
        let implies_points = is_split_at_commas && !comma.certain;
        if has_points || implies_points { comma.doubtful.as_ref() } else { None }
    }

    fn uses_of(&mut self, mark: char) -> &mut MarkUses {
        if mark == '.' { &mut self.point } else { &mut self.comma }
    }
}

/// What a cell holds, as far as its own text shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Blank,
    /// Only digits, and perhaps a sign.
    Whole,
    /// Any other number, even `1.0`.
    Fraction,
    /// Sexagesimal, or with a degree sign.
    Angle,
    Text,
}

impl Kind {
    pub(super) fn of(cell: &str) -> Self {
        let cell = cell.trim();
        if cell.is_empty() {
            Self::Blank
        } else if cell.parse::<i64>().is_ok() {
            Self::Whole
        } else if is_number(cell) {
            Self::Fraction
        } else if sexagesimal(cell).is_some() || cell.strip_suffix('°').is_some_and(is_number) {
            Self::Angle
        } else {
            Self::Text
        }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Fraction)
    }

    /// Whether it can be a coordinate.
    pub(super) fn is_value(self) -> bool {
        self.is_number() || self == Self::Angle
    }
}

fn is_number(cell: &str) -> bool {
    Numbers::default().parse(cell, 0).is_some()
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
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let parts = text.split(|c: char| c.is_whitespace() || ":hdms°'\"′″".contains(c));
    let mut sum = 0.0;
    let mut count = 0;
    let mut follows_fraction = false;
    for part in parts.filter(|part| !part.is_empty()) {
        let value = finite(part).filter(|_| part.starts_with(|c: char| c.is_ascii_digit()))?;
        // Rounding makes seconds of exactly 60.
        if count > 2 || follows_fraction || (count > 0 && value > 60.0) {
            return None;
        }
        sum += value / 60f64.powi(count);
        count += 1;
        follows_fraction = value.fract() != 0.0;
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
