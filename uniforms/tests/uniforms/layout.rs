use becalm_uniforms::__private::{Probe, enforce, field, wgsl};
use becalm_uniforms::{glam::*, uniform_block};
use proptest::prelude::*;

use crate::{naga_agrees, seeded};

#[test]
fn a_scalar_fills_the_gap_after_a_vec3() {
    uniform_block! { struct Light { direction: Vec3, power: f32 } }
    assert_eq!((Light::FIELDS[1].offset(), size_of::<Light>()), (12, 16));
    assert_eq!(Light::wgsl(), "struct Light {\n    direction: vec3f,\n    power: f32,\n}\n");
}

#[test]
fn each_rust_type_has_its_wgsl_name() {
    uniform_block! {
        struct All {
            a: Mat4, b: Mat3A, c: [f32; 4], d: Quat, e: Vec4, f: IVec4, g: UVec4,
            h: Vec3A, i: IVec3, j: i32, k: UVec3, l: u32, m: Vec2, n: IVec2, o: UVec2, p: [u32; 2],
            q: [f32; 3], r#in: f32, s: [[f32; 4]; 4], t: [[f32; 4]; 3], u: [[f32; 4]; 5],
            v: [Vec4; 4], w: [[i32; 4]; 2], x: [[Vec3A; 2]; 3], y: [[[f32; 4]; 4]; 2],
            z: [f32; 2], _end: [u8; 8],
        }
    }
    let expected = "struct All { a: mat4x4f, b: mat3x3f, c: vec4f, d: vec4f, e: vec4f, \
        f: vec4i, g: vec4u, h: vec3f, _pad204: u32, i: vec3i, j: i32, k: vec3u, l: u32, m: vec2f, \
        n: vec2i, o: vec2u, p: vec2u, q: vec3f, in: f32, s: mat4x4f, t: mat3x4f, \
        u: array<vec4f, 5>, v: array<vec4f, 4>, w: array<vec4i, 2>, \
        x: array<array<vec3f, 2>, 3>, y: array<mat4x4f, 2>, z: vec2f, \
        _pad808: u32, _pad812: u32, }";
    assert_eq!(All::wgsl().split_whitespace().collect::<Vec<_>>().join(" "), expected);
    assert!(naga_agrees(&All::wgsl(), "All", All::FIELDS));
    assert_eq!(All::check_wgsl(&All::wgsl(), "All"), Ok(()));
}

#[test]
fn exactly_the_names_that_naga_reserves_are_refused() {
    let reserved = naga::keywords::wgsl::RESERVED;
    for word in reserved {
        for end in 1..=word.len() {
            for name in [&word[..end], &word[end - 1..]] {
                let fields = [field(name, 0, 4, Probe::<f32>::TYPE)];
                let refused = std::panic::catch_unwind(|| enforce("B", &fields, 4)).is_err();
                assert_eq!(refused, reserved.contains(&name), "{name}");
            }
        }
    }
}

uniform_block! { struct Loose { a: f32, _pad: [u32; 3] } }
uniform_block! { struct Aligned { a: Vec4, b: Loose } }
uniform_block! { struct Short { a: Vec2, b: Vec2, c: Vec2 } }

proptest! {
    #![proptest_config(seeded(3000))]

    /// Runs the macro's check at run time, on more declarations than could be compiled.
    #[test]
    fn a_block_is_accepted_exactly_when_naga_reads_it_alike_and_no_matrix_has_two_rows(
        picks in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize), 1..4),
    ) {
        macro_rules! types {
            ($($ty:ty),+) => { [$((Probe::<$ty>::TYPE, size_of::<$ty>())),+] };
        }
        let types = types![
            f32, u32, Vec2, UVec2, Vec3, Vec3A, IVec4, Mat2, Mat3, Mat3A, Mat4, [f32; 1], [f32; 3],
            [f32; 8], [Vec2; 2], [Vec3; 1], [Vec3; 4], [Vec3A; 2], [Vec4; 0], [Vec4; 3], [Mat2; 2],
            [Mat3; 4], [[f32; 2]; 3], [[f32; 3]; 4], [[Vec2; 2]; 2], [[[f32; 2]; 3]; 2],
            Loose, Aligned, [Loose; 3], [[Aligned; 2]; 2], [Short; 2]
        ];
        let mut fields = Vec::new();
        let mut size = 0;
        for ((index, words), name) in picks.into_iter().zip(["a", "b", "c"]) {
            let (ty, bytes) = *index.get(&types);
            fields.push(field(name, size, bytes, ty));
            fields.push(field("_pad", size + bytes, 4 * words, None));
            size += bytes + 4 * words;
        }
        let accepted = std::panic::catch_unwind(|| enforce("B", &fields, size)).is_ok();
        let text = wgsl("B", &fields);
        let two_rows = text.contains("x2f");
        prop_assert_eq!(accepted, naga_agrees(&text, "B", &fields) && !two_rows, "{}", text);
    }
}
