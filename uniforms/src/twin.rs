//! Reads one struct out of hand-written WGSL, and lays it out.

use alloc::{collections::BTreeMap, format, string::String, string::ToString, vec::Vec};

use crate::drift::DriftError;
use crate::tokens::{Tokens, is_word};
use crate::ty::Grid;

/// How deep arrays, aliases and constants may nest. It also ends their cycles.
const MAX_DEPTH: u32 = 32;

pub(crate) struct Twin<'a> {
    pub(crate) members: Vec<Member<'a>>,
    pub(crate) size: usize,
}

pub(crate) struct Member<'a> {
    pub(crate) name: &'a str,
    pub(crate) offset: usize,
    pub(crate) ty: MemberType,
}

pub(crate) struct MemberType {
    /// As the generated text would spell it.
    pub(crate) name: String,
    pub(crate) size: usize,
    align: usize,
}

impl<'a> Twin<'a> {
    pub(crate) fn read(source: &'a str, name: &str) -> Result<Self, DriftError> {
        let module = Module::scan(source);
        let Some(mut tokens) = module.declarations.get(&("struct", name)).copied() else {
            return Err(DriftError::MissingStruct { name: name.into() });
        };
        let mut members = Vec::new();
        let (mut end, mut struct_align) = (0, 1);
        module.expect(&mut tokens, "{")?;
        loop {
            let (align, size) = module.attributes(&mut tokens)?;
            let name = tokens.next();
            if !name.starts_with(is_word) {
                return Err(module.unreadable(name, "a member's name"));
            }
            module.expect(&mut tokens, ":")?;
            let ty = module.ty(&mut tokens, 0)?;
            let align = align.unwrap_or(ty.align);
            let offset = round_up(end, align);
            end = offset.saturating_add(size.unwrap_or(0).max(ty.size));
            struct_align = align.max(struct_align);
            members.push(Member { name, offset, ty });
            let comma = tokens.eat(",");
            if tokens.eat("}") {
                return Ok(Self { members, size: round_up(end, struct_align) });
            }
            if !comma {
                return Err(module.unreadable(tokens.next(), "`,` or `}`"));
            }
        }
    }
}

/// Saturates, so that an absurd size is reported as a difference.
fn round_up(bytes: usize, align: usize) -> usize {
    bytes.checked_next_multiple_of(align).unwrap_or(usize::MAX)
}

struct Module<'a> {
    source: &'a str,
    /// What follows each keyword and name at module scope.
    declarations: BTreeMap<(&'a str, &'a str), Tokens<'a>>,
}

impl<'a> Module<'a> {
    fn scan(source: &'a str) -> Self {
        let mut declarations = BTreeMap::new();
        let mut tokens = Tokens(source);
        let mut depth = 0_usize;
        loop {
            match tokens.next() {
                "" => {
                    return Self { source, declarations };
                }
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                keyword @ ("struct" | "alias" | "const") if depth == 0 => {
                    let name = tokens.next();
                    declarations.insert((keyword, name), tokens);
                }
                _ => {}
            }
        }
    }

    /// A member's `@align` and `@size`. No other attribute bears on the layout.
    fn attributes(
        &self,
        tokens: &mut Tokens,
    ) -> Result<(Option<usize>, Option<usize>), DriftError> {
        let (mut align, mut size) = (None, None);
        while tokens.eat("@") {
            let value = match tokens.next() {
                "align" => &mut align,
                "size" => &mut size,
                _ => {
                    if tokens.eat("(") {
                        while !matches!(tokens.next(), ")" | "") {}
                    }
                    continue;
                }
            };
            self.expect(tokens, "(")?;
            *value = Some(self.number(tokens, 0)?);
            self.close(tokens, ")")?;
        }
        Ok((align, size))
    }

    fn ty(&self, tokens: &mut Tokens, depth: u32) -> Result<MemberType, DriftError> {
        let word = tokens.next();
        let unknown = || self.unreadable(word, "a 32-bit scalar, vector, matrix or array");
        if depth > MAX_DEPTH {
            return Err(unknown());
        }
        if let Some(mut alias) = self.declarations.get(&("alias", word)).copied() {
            self.expect(&mut alias, "=")?;
            return self.ty(&mut alias, depth + 1);
        }
        if word == "array" {
            self.expect(tokens, "<")?;
            let element = self.ty(tokens, depth + 1)?;
            self.expect(tokens, ",")?;
            let count = self.number(tokens, 0)?;
            self.close(tokens, ">")?;
            return Ok(MemberType {
                name: format!("array<{}, {count}>", element.name),
                size: round_up(element.size, element.align).saturating_mul(count),
                align: element.align,
            });
        }
        let (columns, rows, suffix) = match word.as_bytes() {
            [scalar, b'3', b'2'] => (b'1', b'1', core::slice::from_ref(scalar)),
            [b'v', b'e', b'c', rows @ b'2'..=b'4', suffix @ ..] => (b'1', *rows, suffix),
            [b'm', b'a', b't', c @ b'2'..=b'4', b'x', r @ b'2'..=b'4', suffix @ ..] => {
                (*c, *r, suffix)
            }
            _ => return Err(unknown()),
        };
        let scalar = match suffix {
            [scalar @ (b'f' | b'i' | b'u')] => *scalar,
            [] => {
                self.expect(tokens, "<")?;
                let component = self.ty(tokens, depth + 1)?;
                self.close(tokens, ">")?;
                match component.name.as_bytes() {
                    [scalar, b'3', b'2'] => *scalar,
                    _ => return Err(unknown()),
                }
            }
            _ => return Err(unknown()),
        };
        let [columns, rows] = [columns, rows].map(|digit| usize::from(digit - b'0'));
        let grid = Grid { scalar: scalar.into(), columns, rows };
        Ok(MemberType { name: grid.to_string(), size: grid.size(), align: grid.align() })
    }

    fn number(&self, tokens: &mut Tokens, depth: u32) -> Result<usize, DriftError> {
        let word = tokens.next();
        if let Some(mut constant) = self.declarations.get(&("const", word)).copied()
            && depth < MAX_DEPTH
        {
            if constant.eat(":") {
                // An integer type is one word.
                constant.next();
            }
            self.expect(&mut constant, "=")?;
            let value = self.number(&mut constant, depth + 1)?;
            self.expect(&mut constant, ";")?;
            return Ok(value);
        }
        let digits = word.strip_suffix(['u', 'i']).unwrap_or(word);
        match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            Some(hex) => usize::from_str_radix(hex, 16),
            None => digits.parse(),
        }
        .ok()
        .filter(|&value| value > 0)
        .ok_or_else(|| self.unreadable(word, "a positive integer, or a constant that is one"))
    }

    /// Ends a list, which may have a trailing comma.
    fn close(&self, tokens: &mut Tokens, bracket: &'static str) -> Result<(), DriftError> {
        tokens.eat(",");
        self.expect(tokens, bracket)
    }

    fn expect(&self, tokens: &mut Tokens, expected: &'static str) -> Result<(), DriftError> {
        match tokens.next() {
            token if token == expected => Ok(()),
            token => Err(self.unreadable(token, &format!("`{expected}`"))),
        }
    }

    /// `token` is a slice of the source, so its address gives its line.
    fn unreadable(&self, token: &str, expected: &str) -> DriftError {
        let before = &self.source[..token.as_ptr().addr() - self.source.as_ptr().addr()];
        DriftError::Unreadable {
            line: before.matches('\n').count() + 1,
            found: token.into(),
            expected: expected.into(),
        }
    }
}
