//! Reads structs out of hand-written WGSL, and lays them out.
//!
//! The layout follows the WGSL specification's "Memory Layout". A uniform has further demands,
//! which never move a member but can make a struct invalid: the elements of an array are a multiple
//! of 16 bytes apart, an array or struct starts at such a multiple, and no member starts within a
//! struct's last 16 bytes. A broken demand is noted, and passed up to the types that contain it.

use alloc::{
    boxed::Box, collections::BTreeMap, format, string::String, string::ToString, vec::Vec,
};

use crate::error::DriftError;
use crate::tokens::{Tokens, is_word};
use crate::ty::Grid;

/// How deep arrays, structs, aliases and constants may nest. It also ends their cycles.
const MAX_DEPTH: u32 = 32;

pub(crate) struct Twin<'a> {
    pub(crate) members: Vec<Member<'a>>,
    pub(crate) size: usize,
    align: usize,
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
    /// The element and count of an array.
    pub(crate) array: Option<(Box<MemberType>, usize)>,
    /// Why a uniform cannot hold this member.
    pub(crate) refusal: Option<&'static str>,
}

/// Saturates, so that an absurd size is reported as a difference.
fn round_up(bytes: usize, align: usize) -> usize {
    bytes.checked_next_multiple_of(align).unwrap_or(usize::MAX)
}

pub(crate) struct Module<'a> {
    source: &'a str,
    /// What follows each keyword and name at module scope.
    declarations: BTreeMap<(&'a str, &'a str), Tokens<'a>>,
    /// The structs that have been read. Each is read once, however often it is used.
    pub(crate) twins: BTreeMap<&'a str, Twin<'a>>,
}

impl<'a> Module<'a> {
    pub(crate) fn scan(source: &'a str) -> Self {
        let mut declarations = BTreeMap::new();
        let mut tokens = Tokens(source);
        let mut depth = 0_usize;
        loop {
            match tokens.next() {
                "" => return Self { source, declarations, twins: BTreeMap::new() },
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

    /// Reads a struct and all that it holds into `twins`.
    pub(crate) fn read(&mut self, struct_name: &'a str, depth: u32) -> Result<(), DriftError> {
        let Some(mut tokens) = self.declarations.get(&("struct", struct_name)).copied() else {
            return Err(DriftError::MissingStruct { name: struct_name.into() });
        };
        let mut members = Vec::new();
        let (mut end, mut struct_align, mut earliest) = (0, 1, 0);
        self.expect(&mut tokens, "{")?;
        loop {
            let [align, size] = self.attributes(&mut tokens)?;
            let name = tokens.next();
            if !name.starts_with(is_word) {
                return Err(self.unreadable(name, "a member's name"));
            }
            self.expect(&mut tokens, ":")?;
            let mut ty = self.ty(&mut tokens, depth)?;
            let align = align.unwrap_or(ty.align);
            let offset = round_up(end, align);
            let is_struct = self.twins.contains_key(ty.name.as_str());
            let demanded = if is_struct || ty.array.is_some() { 16 } else { ty.align };
            if offset < earliest || !offset.is_multiple_of(demanded) {
                ty.refusal.get_or_insert("it, or a member of it, needs more padding before it");
            }
            earliest = if is_struct { offset.saturating_add(round_up(ty.size, 16)) } else { 0 };
            end = offset.saturating_add(size.unwrap_or(0).max(ty.size));
            struct_align = align.max(struct_align);
            members.push(Member { name, offset, ty });
            let comma = tokens.eat(",");
            if tokens.eat("}") {
                let size = round_up(end, struct_align);
                self.twins.insert(struct_name, Twin { members, size, align: struct_align });
                return Ok(());
            }
            if !comma {
                return Err(self.unreadable(tokens.next(), "`,` or `}`"));
            }
        }
    }

    /// A member's `@align` and `@size`. No other attribute bears on the layout.
    fn attributes(&self, tokens: &mut Tokens) -> Result<[Option<usize>; 2], DriftError> {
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
        Ok([align, size])
    }

    fn ty(&mut self, tokens: &mut Tokens<'a>, depth: u32) -> Result<MemberType, DriftError> {
        let word = tokens.next();
        let expected = "a 32-bit scalar, vector, matrix, array or struct";
        if depth > MAX_DEPTH {
            return Err(self.unreadable(word, expected));
        }
        if let Some(mut alias) = self.declarations.get(&("alias", word)).copied() {
            self.expect(&mut alias, "=")?;
            return self.ty(&mut alias, depth + 1);
        }
        if self.declarations.contains_key(&("struct", word)) {
            if !self.twins.contains_key(word) {
                self.read(word, depth + 1)?;
            }
            let Twin { ref members, size, align } = self.twins[word];
            let refusal = members.iter().find_map(|member| member.ty.refusal);
            return Ok(MemberType { name: word.into(), size, align, array: None, refusal });
        }
        if word == "array" {
            self.expect(tokens, "<")?;
            let element = self.ty(tokens, depth + 1)?;
            self.expect(tokens, ",")?;
            let count = self.number(tokens, 0)?;
            self.close(tokens, ">")?;
            let stride = round_up(element.size, element.align);
            let packed = "it holds an array whose elements are not a multiple of 16 bytes apart";
            return Ok(MemberType {
                name: format!("array<{}, {count}>", element.name),
                size: stride.saturating_mul(count),
                align: element.align,
                refusal: element.refusal.or((!stride.is_multiple_of(16)).then_some(packed)),
                array: Some((Box::new(element), count)),
            });
        }
        let (columns, rows, suffix) = match word.as_bytes() {
            [scalar, b'3', b'2'] => (b'1', b'1', core::slice::from_ref(scalar)),
            [b'v', b'e', b'c', rows @ b'2'..=b'4', suffix @ ..] => (b'1', *rows, suffix),
            [b'm', b'a', b't', c @ b'2'..=b'4', b'x', r @ b'2'..=b'4', suffix @ ..] => {
                (*c, *r, suffix)
            }
            _ => return Err(self.unreadable(word, expected)),
        };
        let scalar = match suffix {
            [scalar @ (b'f' | b'i' | b'u')] => *scalar,
            [] => {
                self.expect(tokens, "<")?;
                let component = self.ty(tokens, depth + 1)?;
                self.close(tokens, ">")?;
                match component.name.as_bytes() {
                    [scalar, b'3', b'2'] => *scalar,
                    _ => return Err(self.unreadable(word, expected)),
                }
            }
            _ => return Err(self.unreadable(word, expected)),
        };
        let [columns, rows] = [columns, rows].map(|digit| usize::from(digit - b'0'));
        let grid = Grid { scalar: scalar.into(), columns, rows };
        let (name, size, align) = (grid.to_string(), grid.size(), grid.align());
        Ok(MemberType { name, size, align, array: None, refusal: None })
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
        let line = before.matches('\n').count() + 1;
        DriftError::Unreadable { line, found: token.into(), expected: expected.into() }
    }
}
