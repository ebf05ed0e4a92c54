use becalm_uniforms::{Difference, DriftError, PointBlock, glam::*, uniform_block};
use proptest::prelude::*;

use crate::{naga_layout, seeded};

uniform_block! {
    struct Block {
        near: f32,
        far: f32,
        _pad: [u32; 2],
        eye: Vec3,
        flags: u32,
        planes: [Vec4; 2],
        size: UVec2,
        _end: [u32; 2],
    }
}

const TWIN: &str = "struct Twin {
    near: f32, far: f32, eye: vec3f, flags: u32, planes: array<vec4f, 2>, size: vec2u }";

fn check(from: &str, to: &str) -> Result<(), DriftError> {
    assert!(TWIN.contains(from));
    Block::check_wgsl(&TWIN.replace(from, to), "Twin")
}

fn message(from: &str, to: &str) -> String {
    let message = check(from, to).unwrap_err().to_string();
    message.trim_start_matches("the WGSL differs from the Rust: ").into()
}

#[test]
fn swapped_fields_are_both_named() {
    let expected = vec![
        Difference::Moved { field: "near", rust: 0, wgsl: 4 },
        Difference::Moved { field: "far", rust: 4, wgsl: 0 },
    ];
    let result = check("near: f32, far: f32", "far: f32, near: f32");
    assert_eq!(result, Err(DriftError::Differs(expected)));
}

#[test]
fn each_kind_of_difference_is_reported() {
    assert_eq!(message("flags: u32", "flags: i32"), "`flags` is u32 in Rust and i32 in WGSL");
    assert_eq!(message("far: f32,", ""), "`far` is missing from the WGSL");
    assert_eq!(
        message("far", "_far"),
        "`far` is missing from the WGSL; `_far`, at byte 4, is only in the WGSL"
    );
    assert_eq!(
        message("vec2u", "vec2u, more: vec4f"),
        "`more`, at byte 80, is only in the WGSL; the block is 80 bytes in Rust and 96 in WGSL"
    );
    assert_eq!(message("size", "@size(32) size"), "the block is 80 bytes in Rust and 96 in WGSL");
    assert_eq!(
        message("2>", "1>"),
        "`planes` is array<vec4f, 2> in Rust and array<vec4f, 1> in WGSL; \
         `size` is at byte 64 in Rust and 48 in WGSL"
    );
    assert_eq!(message("Twin", "Twins"), "the WGSL has no struct `Twin`");
}

#[test]
fn padding_may_be_implicit_or_named() {
    assert_eq!(Block::check_wgsl(TWIN, "Twin"), Ok(()));
    assert_eq!(check("far: f32", "far: f32, spare: vec2i"), Ok(()));
}

#[test]
fn attributes_that_move_no_member_are_accepted() {
    assert_eq!(check("far", "@size(12) far"), Ok(()));
    assert_eq!(check("eye", "@align(16) eye"), Ok(()));
    assert_eq!(check("size", "@size(16) size"), Ok(()));
}

#[test]
fn a_member_that_attributes_move_is_drift_and_the_padding_given_cures_it() {
    let twin = "struct Uniforms {
        view_proj: mat4x4<f32>, viewport_px: vec2<f32>, @align(16) selected: u32, source_code: u32,
        point_size_px: f32, brightness: f32, camera_position: vec3<f32>, px_per_rad: f32,
        highlight_fallback: u32, real_only: u32, @size(8) depth_fade: u32, bias_mode: u32,
        abs_mag_limit: f32, mine: vec2f, more: vec4f, fade_start_px: f32, fade_end_px: f32,
        pick_pass: u32 }";
    assert_eq!(
        PointBlock::check_wgsl(twin, "Uniforms").unwrap_err().to_string(),
        "the WGSL differs from the Rust: \
         `Uniforms.selected` is placed by `@size` or `@align`, which GL ignores; \
         instead write `_pad72: u32, _pad76: u32` before it; \
         `Uniforms.bias_mode` is placed by `@size` or `@align`, which GL ignores; \
         instead write `_pad124: u32` before it"
    );
    let twin = twin.replace("@align(16)", "_pad72: u32, _pad76: u32,");
    let twin = twin.replace("@size(8) depth_fade: u32,", "depth_fade: u32, _pad124: u32,");
    assert_eq!(PointBlock::check_wgsl(&twin, "Uniforms"), Ok(()));

    let twin = twin.replace("more: vec4f,", "@align(32)");
    let larger = DriftError::Differs(vec![Difference::Larger { rust: 176, wgsl: 192 }]);
    assert_eq!(PointBlock::check_wgsl(&twin, "Uniforms"), Err(larger));
}

#[test]
fn padding_with_a_matrix_of_two_rows_is_drift() {
    uniform_block! { struct Gap { _pad: [u32; 8], last: Vec4 } }
    for padding in ["mat4x2f", "array<mat2x2<f32>, 2>"] {
        let twin = format!("struct T {{ spare: {padding}, last: vec4f }}");
        let expected = vec![Difference::TwoRows { member: "T.spare".into() }];
        assert_eq!(Gap::check_wgsl(&twin, "T"), Err(DriftError::Differs(expected)));
    }
}

#[test]
fn padding_that_a_uniform_cannot_hold_is_drift() {
    assert_eq!(
        message("far: f32", "far: f32, spare: array<u32, 2>"),
        "WGSL refuses `spare` in a uniform: it holds an array whose elements are not a multiple \
         of 16 bytes apart"
    );
}

#[test]
fn comments_aliases_and_constants_are_understood() {
    let twin = "
        /* struct Twin { /* nested */ near: u32 } // */
        struct Other { near: u32 }
        struct Twin { // far: f32, /*
            @location(0) @interpolate(flat, first) near: Real, far /* é */ : f32,
            @align(0x10,) eye: vec3<Real,>, flags: u32,\r
            planes: array<vec4<f32>, PLANES,>, // CR ends a comment\r size: vec2<u32>,
        };
        alias Real = Float; alias Float = f32;
        const PLANES: u32 = TWO; const TWO = 2u;
        fn main() { const TWO = 3; }
        // struct Twin { near: u32 }";
    assert!(
        naga_layout(&twin.replace("@location(0) @interpolate(flat, first)", ""), "Twin").is_some()
    );
    assert_eq!(Block::check_wgsl(twin, "Twin"), Ok(()));
}

#[test]
fn what_cannot_be_read_is_an_error_with_its_line() {
    assert_eq!(message("2>", "2 * 2>"), "line 2 of the WGSL: expected `>`, found `*`");
    for (from, to, token) in [
        ("vec3f", "vec3h", "vec3h"),
        ("vec3f", "vec3<bool>", "bool"),
        ("vec3f", "Inner", "Inner"),
        ("eye", "@align(0) eye", "0"),
        (", 2>", ">", ">"),
        ("u32,", "u32;", ";"),
        (" }", "", ""),
        ("vec2u }", "A } alias A = A;", "A"),
        ("2>, size: vec2u }", "N> } const N = N;", "N"),
        ("2>, size: vec2u }", "N> } const N = 2 + 1;", "+"),
        ("vec3f", &"array<".repeat(100_000), "array"),
    ] {
        let Err(DriftError::Unreadable { line: 2, found, .. }) = check(from, to) else {
            panic!("{to:.40} gave {:?}", check(from, to));
        };
        assert_eq!(found, token);
    }
    let huge = format!("{}>", usize::MAX);
    assert!(matches!(check("2>", &huge), Err(DriftError::Differs(_))));
}

proptest! {
    #![proptest_config(seeded(500))]

    /// A field that must be at byte 0 reports where the twin has it.
    #[test]
    fn members_lie_where_naga_puts_them(members in prop::collection::vec((
        prop::sample::select(&["", "", "", "@align(16)", "@align(64)", "@size(292)"]),
        prop::sample::select(&[
            "f32", "vec2i", "vec3<u32>", "vec4f", "mat2x2f", "mat3x2<f32>", "mat2x3f", "mat4x4f",
            "array<vec3f, 2>", "array<array<mat3x3f, 2>, 3>",
        ]),
    ), 1..8)) {
        uniform_block! { struct Last { last: f32 } }
        let mut twin = String::from("struct T {");
        for (i, (attribute, ty)) in members.iter().enumerate() {
            twin += &format!("{attribute} m{i}: {ty},");
        }
        twin += "last: f32 }";
        let layout = naga_layout(&twin, "T").unwrap();
        let Err(DriftError::Differs(found)) = Last::check_wgsl(&twin, "T") else { panic!("{twin}") };
        let moved = Difference::Moved { field: "last", rust: 0, wgsl: layout.members[members.len()].offset };
        prop_assert_eq!(found.first(), Some(&moved));
        prop_assert_eq!(found.last(), Some(&Difference::Larger { rust: 4, wgsl: layout.size }));
    }

    #[test]
    fn a_twin_is_refused_exactly_when_naga_refuses_it(members in prop::collection::vec((
        prop::sample::select(&["", "", "", "@align(16)", "@size(96)"]),
        prop::sample::select(&[
            "f32", "vec2i", "vec4f", "array<u32, 4>", "array<vec2f, 2>", "array<vec3f, 2>", "One",
            "Four", "Wide", "Bad", "array<Four, 2>", "array<One, 4>", "array<array<u32, 4>, 2>",
        ]),
    ), 1..4)) {
        let mut twin = String::from(
            "struct One { a: f32 } struct Four { a: vec2f, b: vec2f } struct Wide { a: vec3f }
             struct Bad { a: f32, b: Four, c: vec4f } struct T {",
        );
        for (i, (attribute, ty)) in members.iter().enumerate() {
            twin += &format!("{attribute} m{i}: {ty},");
        }
        twin += "}";
        let Err(DriftError::Differs(found)) = Block::check_wgsl(&twin, "T") else { panic!("{twin}") };
        let refused = found.iter().any(|found| matches!(found, Difference::Refused { .. }));
        prop_assert_eq!(refused, naga_layout(&twin, "T").is_none(), "{}", twin);
    }

    #[test]
    fn damaged_text_never_passes_unless_it_is_valid(
        at in 0..TWIN.len(), cut in 0..4_usize, insert in "[/*@<>(){},:é0-9a-z \n]{0,3}",
    ) {
        let twin = format!("{}{insert}{}", &TWIN[..at], &TWIN[(at + cut).min(TWIN.len())..]);
        if Block::check_wgsl(&twin, "Twin").is_ok() {
            let declaration = &twin[twin.find("struct").unwrap()..=twin.find('}').unwrap()];
            let layout = naga_layout(declaration, "Twin");
            // Attributes that do not bear on the layout are skipped unread.
            prop_assert!(layout == naga_layout(TWIN, "Twin") || twin.contains('@'), "{}", twin);
        }
    }
}
