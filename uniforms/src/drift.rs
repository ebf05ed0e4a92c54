//! Compares a block with its hand-written WGSL twin.

use alloc::{string::String, string::ToString, vec::Vec};

use crate::field::Field;
use crate::twin::Twin;

/// Why a WGSL struct cannot stand for a block.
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
}

fn list(differences: &[Difference]) -> String {
    let messages: Vec<_> = differences.iter().map(Difference::to_string).collect();
    messages.join("; ")
}

/// Compares the fields with the struct `name` of `source`.
///
/// # Errors
/// As [`DriftError`] lists.
pub fn check_wgsl(fields: &[Field], source: &str, name: &str) -> Result<(), DriftError> {
    let twin = Twin::read(source, name)?;
    let size = fields.last().map_or(0, |last| last.offset + last.size);
    let data = || fields.iter().filter_map(|field| Some((field.name, field.offset, field.ty?)));
    let mut differences = Vec::new();
    for (field, offset, ty) in data() {
        let Some(member) = twin.members.iter().find(|member| member.name == field) else {
            differences.push(Difference::Missing { field });
            continue;
        };
        if member.offset != offset {
            differences.push(Difference::Moved { field, rust: offset, wgsl: member.offset });
        }
        let rust = ty.to_string();
        if member.ty.name != rust {
            differences.push(Difference::Retyped { field, rust, wgsl: member.ty.name.clone() });
        }
    }
    for member in &twin.members {
        let end = member.offset.saturating_add(member.ty.size);
        let is_field = data().any(|(field, ..)| field == member.name);
        let covers_data = data().any(|(_, at, ty)| at < end && member.offset < at + ty.size());
        if !is_field && (covers_data || end > size) {
            differences
                .push(Difference::Extra { member: member.name.into(), offset: member.offset });
        }
    }
    if twin.size > size {
        differences.push(Difference::Larger { rust: size, wgsl: twin.size });
    }
    if differences.is_empty() { Ok(()) } else { Err(DriftError::Differs(differences)) }
}
