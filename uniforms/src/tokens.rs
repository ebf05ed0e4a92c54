//! Splits WGSL into words and single punctuation marks, leaving out comments.

const LINE_BREAKS: [char; 7] = ['\n', '\x0B', '\x0C', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// The source that is still to be read. Each token is a slice of it.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a>(pub(crate) &'a str);

impl<'a> Tokens<'a> {
    /// The next token, or an empty one at the end.
    pub(crate) fn next(&mut self) -> &'a str {
        self.skip_blanks();
        let length = match self.0.chars().next() {
            Some(first) if !is_word(first) => first.len_utf8(),
            _ => self.0.find(|c| !is_word(c)).unwrap_or(self.0.len()),
        };
        let (token, rest) = self.0.split_at(length);
        self.0 = rest;
        token
    }

    /// Takes the next token if it is this one.
    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.next() == token;
        if found {
            *self = ahead;
        }
        found
    }

    fn skip_blanks(&mut self) {
        // Block comments nest.
        let mut depth = 0_usize;
        loop {
            if depth == 0 && self.0.starts_with("//") {
                self.0 = self.0.trim_start_matches(|c| !LINE_BREAKS.contains(&c));
            } else if let Some(rest) = self.0.strip_prefix("/*") {
                self.0 = rest;
                depth += 1;
            } else if depth > 0
                && let Some(rest) = self.0.strip_prefix("*/")
            {
                self.0 = rest;
                depth -= 1;
            } else if let Some(rest) = self.0.strip_prefix(|c| depth > 0 || is_blank(c)) {
                self.0 = rest;
            } else {
                return;
            }
        }
    }
}

/// WGSL also skips the two marks of direction, and an editor may add a byte-order mark.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200E}' | '\u{200F}' | '\u{FEFF}')
}

pub(crate) fn is_word(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || is_blank(c))
}
