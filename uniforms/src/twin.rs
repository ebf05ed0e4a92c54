//! Parses structs from hand-written WGSL, and computes their layout. Such a struct is the *twin* of a Rust
//! block.
//!
//! The layout follows the WGSL specification's "Memory Layout". The uniform address space has further
//! constraints, which never move a member but can make a struct invalid: the elements of an array are a
//! multiple of 16 bytes apart, an array or struct starts at such a multiple, and no member starts within a
//! struct's last 16 bytes. A violation is recorded, and passed up to the types that contain it.

use alloc::{
    boxed::Box, collections::BTreeMap, format, string::String, string::ToString, vec::Vec,
};

use crate::error::DriftError;
use crate::tokens::{Tokens, is_word};
use crate::ty::{Grid, UNIFORM_ALIGN};

/// How deep arrays, structs, aliases and constants may nest. It also ends their cycles.
const MAX_DEPTH: u32 = 32;
const READABLE_TYPES: &str = "a 32-bit scalar, vector, matrix, array or struct";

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
    pub(crate) align: usize,
    pub(crate) array: Option<Array>,
    /// Whether it is such a matrix, or an array of them. Those inside a struct are recorded on that
    /// struct's members.
    pub(crate) holds_two_row_matrix: bool,
    /// Why a uniform cannot hold this member.
    pub(crate) refusal: Option<&'static str>,
}

pub(crate) struct Array {
    pub(crate) element: Box<MemberType>,
    pub(crate) count: usize,
}

/// A member's `@align` and `@size`. No other attribute bears on the layout.
#[derive(Default)]
struct Attributes {
    align: Option<usize>,
    size: Option<usize>,
}

/// The parsed name of a scalar, vector or matrix type, such as `vec3f`.
struct GridName<'a> {
    columns: usize,
    rows: usize,
    /// The suffix that gives the scalar type. It is empty if angle brackets follow instead.
    letter: &'a [u8],
}

impl<'a> GridName<'a> {
    fn read(word: &'a str) -> Option<Self> {
        let digit = |byte: &u8| usize::from(byte - b'0');
        match word.as_bytes() {
            [letter, b'3', b'2'] => {
                Some(Self { columns: 1, rows: 1, letter: core::slice::from_ref(letter) })
            }
            [b'v', b'e', b'c', rows @ b'2'..=b'4', letter @ ..] => {
                Some(Self { columns: 1, rows: digit(rows), letter })
            }
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', letter @ ..] => {
                Some(Self { columns: digit(columns), rows: digit(rows), letter })
            }
            _ => None,
        }
    }
}

/// Saturates, so that an absurd size is reported as a difference.
fn round_up(bytes: usize, align: usize) -> usize {
    bytes.checked_next_multiple_of(align).unwrap_or(usize::MAX)
}

/// What is declared at module scope.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Declared<'a> {
    keyword: &'a str,
    name: &'a str,
}

pub(crate) struct Module<'a> {
    source: &'a str,
    /// For each declaration, the tokens that follow its name.
    declarations: BTreeMap<Declared<'a>, Tokens<'a>>,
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
                // Inside braces, a `const` belongs to a function, and no struct can use it.
                keyword @ ("struct" | "alias" | "const") if depth == 0 => {
                    let name = tokens.next();
                    declarations.insert(Declared { keyword, name }, tokens);
                }
                _ => {}
            }
        }
    }

    /// What follows this keyword and name, if the module declares them.
    fn declaration(&self, keyword: &'a str, name: &'a str) -> Option<Tokens<'a>> {
        self.declarations.get(&Declared { keyword, name }).copied()
    }

    /// Reads a struct and all that it holds into `twins`.
    pub(crate) fn read(&mut self, struct_name: &'a str, depth: u32) -> Result<(), DriftError> {
        let Some(mut tokens) = self.declaration("struct", struct_name) else {
            return Err(DriftError::MissingStruct { name: struct_name.into() });
        };
        let mut members = Vec::new();
        let mut end = 0;
        let mut struct_align = 1;
        // Where a uniform allows the next member, which is later than `end` after a struct.
        let mut earliest = 0;
        self.expect(&mut tokens, "{")?;
        loop {
            let Attributes { align, size } = self.attributes(&mut tokens)?;
            let name = tokens.next();
            if !name.starts_with(is_word) {
                return Err(self.unreadable(name, "a member's name"));
            }
            self.expect(&mut tokens, ":")?;
            let mut ty = self.ty(&mut tokens, depth)?;
            let align = align.unwrap_or(ty.align);
            let offset = round_up(end, align);
            let is_struct = self.twins.contains_key(ty.name.as_str());
            let demanded = if is_struct || ty.array.is_some() { UNIFORM_ALIGN } else { ty.align };
            if offset < earliest || !offset.is_multiple_of(demanded) {
                ty.refusal.get_or_insert("it, or a member of it, needs more padding before it");
            }
            earliest =
                if is_struct { offset.saturating_add(round_up(ty.size, UNIFORM_ALIGN)) } else { 0 };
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

    fn attributes(&self, tokens: &mut Tokens<'a>) -> Result<Attributes, DriftError> {
        let mut attributes = Attributes::default();
        while tokens.eat("@") {
            let value = match tokens.next() {
                "align" => &mut attributes.align,
                "size" => &mut attributes.size,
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
        Ok(attributes)
    }

    fn ty(&mut self, tokens: &mut Tokens<'a>, depth: u32) -> Result<MemberType, DriftError> {
        let word = tokens.next();
        if depth > MAX_DEPTH {
            return Err(self.unreadable(word, READABLE_TYPES));
        }
        if let Some(mut alias) = self.declaration("alias", word) {
            self.expect(&mut alias, "=")?;
            return self.ty(&mut alias, depth + 1);
        }
        if self.declaration("struct", word).is_some() {
            if !self.twins.contains_key(word) {
                self.read(word, depth + 1)?;
            }
            let Twin { ref members, size, align } = self.twins[word];
            let refusal = members.iter().find_map(|member| member.ty.refusal);
            return Ok(MemberType {
                name: word.into(),
                size,
                align,
                array: None,
                holds_two_row_matrix: false,
                refusal,
            });
        }
        if word == "array" {
            return self.array(tokens, depth);
        }
        let grid = self.grid(word, tokens, depth)?;
        Ok(MemberType {
            name: grid.to_string(),
            size: grid.size(),
            align: grid.align(),
            array: None,
            holds_two_row_matrix: grid.is_two_row_matrix(),
            refusal: None,
        })
    }

    /// What follows the word `array`.
    fn array(&mut self, tokens: &mut Tokens<'a>, depth: u32) -> Result<MemberType, DriftError> {
        self.expect(tokens, "<")?;
        let element = self.ty(tokens, depth + 1)?;
        self.expect(tokens, ",")?;
        let count = self.number(tokens, 0)?;
        self.close(tokens, ">")?;
        let stride = round_up(element.size, element.align);
        let mut refusal = element.refusal;
        if !stride.is_multiple_of(UNIFORM_ALIGN) {
            refusal.get_or_insert(
                "it holds an array whose elements are not a multiple of 16 bytes apart",
            );
        }
        Ok(MemberType {
            name: format!("array<{}, {count}>", element.name),
            size: stride.saturating_mul(count),
            align: element.align,
            holds_two_row_matrix: element.holds_two_row_matrix,
            refusal,
            array: Some(Array { element: Box::new(element), count }),
        })
    }

    /// The type that starts with `word`, such as `f32`, `vec3u` or `mat4x4<f32>`.
    fn grid(
        &mut self,
        word: &str,
        tokens: &mut Tokens<'a>,
        depth: u32,
    ) -> Result<Grid, DriftError> {
        let Some(GridName { columns, rows, letter }) = GridName::read(word) else {
            return Err(self.unreadable(word, READABLE_TYPES));
        };
        let scalar = match letter {
            [scalar @ (b'f' | b'i' | b'u')] => *scalar,
            [] => {
                self.expect(tokens, "<")?;
                let component = self.ty(tokens, depth + 1)?;
                self.close(tokens, ">")?;
                match component.name.as_bytes() {
                    [scalar, b'3', b'2'] => *scalar,
                    _ => return Err(self.unreadable(word, READABLE_TYPES)),
                }
            }
            _ => return Err(self.unreadable(word, READABLE_TYPES)),
        };
        Ok(Grid { scalar: scalar.into(), columns, rows })
    }

    fn number(&self, tokens: &mut Tokens<'a>, depth: u32) -> Result<usize, DriftError> {
        let word = tokens.next();
        if let Some(mut constant) = self.declaration("const", word)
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
        let parsed = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            Some(hex) => usize::from_str_radix(hex, 16),
            None => digits.parse(),
        };
        match parsed {
            Ok(value @ 1..) => Ok(value),
            _ => Err(self.unreadable(word, "a positive integer, or a constant that is one")),
        }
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
