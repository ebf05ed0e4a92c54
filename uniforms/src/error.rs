//! What `check_wgsl` reports when a hand-written WGSL struct has *drifted*: it no longer matches its Rust
//! block.

use alloc::{boxed::Box, string::String, string::ToString, vec::Vec};

/// Why a hand-written WGSL struct does not match a Rust block.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum DriftError {
    /// The source does not declare the struct.
    #[error("the WGSL has no struct `{name}`")]
    MissingStruct { name: String },
    /// The struct is malformed, or uses more of WGSL than the check reads. Lines count from 1.
    #[error("line {line} of the WGSL: expected {expected}, found `{found}`")]
    Unreadable { line: usize, found: String, expected: String },
    /// The struct would read the bytes differently, in these ways.
    #[error("the WGSL differs from the Rust: {}", list(.0))]
    Differs(Vec<Difference>),
}

/// One way in which a WGSL struct differs from a block. Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Difference {
    /// No member has a field's name.
    #[error("`{field}` is missing from the WGSL")]
    Missing { field: &'static str },
    /// A field has another offset.
    #[error("`{field}` is at byte {rust} in Rust and {wgsl} in WGSL")]
    Moved { field: &'static str, rust: usize, wgsl: usize },
    /// A field has another type.
    #[error("`{field}` is {rust} in Rust and {wgsl} in WGSL")]
    Retyped { field: &'static str, rust: String, wgsl: String },
    /// A member is neither a field nor within the padding.
    #[error("`{member}`, at byte {offset}, is only in the WGSL")]
    Extra { member: String, offset: usize },
    /// The struct needs a larger buffer than the block fills.
    #[error("the block is {rust} bytes in Rust and {wgsl} in WGSL")]
    Larger { rust: usize, wgsl: usize },
    /// The elements of an array are closer together in WGSL, because its struct lacks the block's trailing
    /// padding.
    #[error("the elements of `{field}` are {rust} bytes apart in Rust and {wgsl} in WGSL")]
    Stride { field: &'static str, rust: usize, wgsl: usize },
    /// The block that a field holds, alone or in an array, differs from the member's struct.
    #[error("in `{field}`, {difference}")]
    Inside { field: &'static str, difference: Box<Difference> },
    /// A member breaks the rules of WGSL's uniform address space.
    #[error("WGSL refuses `{member}` in a uniform: {reason}")]
    Refused { member: String, reason: &'static str },
    /// A member gets its offset only from `@size` or `@align`, which GL ignores, so GL reads it from
    /// earlier bytes.
    #[error(
        "`{member}` is placed by `@size` or `@align`, which GL ignores; \
         instead write `{padding}` before it"
    )]
    MovedOnGl { member: String, padding: String },
    /// An inner struct gets its size only from `@size` or `@align`, so on GL the members after it have
    /// other offsets.
    #[error(
        "struct `{name}` gets its size from `@size` or `@align`, which GL ignores; \
         instead write `{padding}` at its end"
    )]
    ShorterOnGl { name: String, padding: String },
    /// Padding is filled with a matrix of two rows.
    #[error("`{member}` holds a matrix of two rows, which is larger on GL; pad with vectors")]
    TwoRows { member: String },
}

fn list(differences: &[Difference]) -> String {
    let messages: Vec<_> = differences.iter().map(Difference::to_string).collect();
    messages.join("; ")
}
