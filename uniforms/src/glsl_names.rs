//! Converts a name to one that GLSL accepts. Such names are changed instead of refused, so that a host that
//! uses only WGSL never has to follow GLSL's rules.

use alloc::{format, string::String};

/// GLSL's keywords and reserved words that are valid names in WGSL, apart from the type names matched
/// below. `length` is not reserved, but some compilers mistake any `.length` for the method of arrays.
const WORDS: &str = "\
    atomic_uint bool buffer centroid double fixed flat float half in inout input int invariant \
    length long out output packed row_major sample sampler short superp uint uniform unsigned void";

/// The name itself if GLSL allows it. Otherwise `_`, which no field starts with, and then the name
/// without its underscores and with each character beyond ASCII in hexadecimal.
pub(crate) fn spelled(name: &str) -> String {
    if is_allowed(name) {
        return name.into();
    }
    let mut spelled = String::from("_");
    for character in name.chars() {
        match character {
            '_' => {}
            _ if character.is_ascii() => spelled.push(character),
            _ => spelled += &format!("{:x}", u32::from(character)),
        }
    }
    spelled
}

fn is_allowed(name: &str) -> bool {
    let is_word = WORDS.split(' ').any(|word| word == name);
    let has_prefix = ["gl_", "GL_", "webgl_", "_webgl_"].iter().any(|&gl| name.starts_with(gl));
    let is_reserved = is_word || has_prefix || name.contains("__") || is_type(name);
    name.is_ascii() && !is_reserved
}

/// Such as `vec3`, `dmat2x4` or `usampler2DArray`.
fn is_type(name: &str) -> bool {
    // A leading letter gives the scalar type. But the `i` of `image` does not, so try with and without it.
    let without_letter = name.strip_prefix(['b', 'd', 'f', 'h', 'i', 'u']).unwrap_or(name);
    [name, without_letter].into_iter().any(|name| is_grid(name) || is_opaque(name))
}

fn is_grid(name: &str) -> bool {
    let size = name.strip_prefix("vec").or(name.strip_prefix("mat")).unwrap_or_default();
    matches!(size.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4'])
}

fn is_opaque(name: &str) -> bool {
    let families = ["image", "sampler", "subpass", "texture"];
    let shape = families.iter().find_map(|&family| name.strip_prefix(family)).unwrap_or_default();
    matches!(shape.as_bytes(), [b'1'..=b'3', b'D', ..] | [b'A'..=b'Z', ..])
}
