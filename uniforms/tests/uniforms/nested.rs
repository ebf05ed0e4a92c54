//! Blocks that hold other blocks.

use becalm_uniforms::{DriftError, glam::*, uniform_block};

use crate::{naga_agrees, naga_layout};

uniform_block! { struct Fade { near: f32, far: f32, _pad: [u32; 6] } }
uniform_block! { struct Light { position: Vec3, power: f32, fade: Fade } }
uniform_block! {
    struct Scene {
        count: u32,
        _pad: [u32; 3],
        lights: [Light; 10],
        fog: Fade,
        bands: [[Fade; 2]; 3],
    }
}

const TWIN: &str = "
    struct Band { near: f32, far: f32, a: vec2f, b: vec4f }
    struct Lamp { position: vec3f, power: f32, fade: Band }
    alias Lamps = array<Lamp, 10>;
    struct Twin { count: u32, lights: Lamps, fog: Band, bands: array<array<Band, 2>, 3> }";

fn message(from: &str, to: &str) -> String {
    assert!(TWIN.contains(from));
    let message = Scene::check_wgsl(&TWIN.replace(from, to), "Twin").unwrap_err().to_string();
    message.trim_start_matches("the WGSL differs from the Rust: ").into()
}

#[test]
fn the_text_declares_each_block_once_and_naga_reads_it_alike() {
    let text = Scene::wgsl();
    assert!(text.starts_with(&Light::wgsl()) && text.contains("lights: array<Light, 10>,"));
    assert_eq!(text.matches("struct").count(), 3);
    assert!(naga_agrees(&text, "Scene", Scene::FIELDS));
    assert!(naga_agrees(&text, "Light", Light::FIELDS));
    assert!(naga_agrees(&text, "Fade", Fade::FIELDS));
    assert_eq!(Scene::check_wgsl(&text, "Scene"), Ok(()));
}

#[test]
fn different_blocks_of_one_name_are_declared_under_different_names() {
    mod sky {
        becalm_uniforms::uniform_block! { pub(super) struct Fade { tint: [f32; 4] } }
        becalm_uniforms::uniform_block! { pub(super) struct Both { flags: [u32; 4] } }
    }
    uniform_block! { struct Both { a: Fade, b: [sky::Fade; 2], c: sky::Both, d: sky::Fade } }

    let text = Both::wgsl();
    assert!(
        text.ends_with("a: Fade,\n    b: array<Fade_2, 2>,\n    c: Both_2,\n    d: Fade_2,\n}\n")
    );
    assert!(naga_agrees(&text, "Both", Both::FIELDS));
    assert_eq!(Both::check_wgsl(&text, "Both"), Ok(()));

    let text = Both::glsl();
    assert!(
        text.contains("struct Fade_2 {\n    highp vec4 tint;") && text.contains("struct Both_2 {")
    );
    assert!(text.ends_with("Fade a;\n    Fade_2 b[2];\n    Both_2 c;\n    Fade_2 d;\n};\n"));
}

#[test]
fn a_twin_may_name_its_structs_as_it_likes() {
    assert!(naga_agrees(TWIN, "Twin", Scene::FIELDS));
    assert_eq!(Scene::check_wgsl(TWIN, "Twin"), Ok(()));
}

#[test]
fn drift_inside_a_block_names_the_path_to_it() {
    assert_eq!(
        message("power: f32", "power: u32"),
        "in `lights`, `power` is f32 in Rust and u32 in WGSL"
    );
    let swapped = message("near: f32, far: f32", "far: f32, near: f32");
    assert!(
        swapped.starts_with("in `lights`, in `fade`, `near` is at byte 0 in Rust and 4 in WGSL")
    );
    assert!(swapped.ends_with("in `bands`, `far` is at byte 4 in Rust and 0 in WGSL"));
    assert!(
        message("10>", "9>").starts_with("`lights` is array<Light, 10> in Rust and array<Lamp, 9>")
    );
    assert!(message("fog: Band", "fog: mat2x4f").starts_with("`fog` is Fade in Rust and mat2x4f"));
}

#[test]
fn elements_that_lack_their_end_padding_are_drift_though_no_member_moves() {
    let twin =
        TWIN.replace("<Band, 2>", "<Short, 2>") + "struct Short { near: f32, far: f32, a: vec2f }";
    assert_eq!(
        naga_layout(&twin, "Twin").unwrap().members,
        naga_layout(TWIN, "Twin").unwrap().members
    );
    let message = Scene::check_wgsl(&twin, "Twin").unwrap_err().to_string();
    assert!(
        message.ends_with(": the elements of `bands` are 32 bytes apart in Rust and 16 in WGSL")
    );
}

#[test]
fn an_inner_struct_that_attributes_lengthen_is_drift() {
    assert_eq!(
        message("a: vec2f, b: vec4f", "@size(24) a: vec2f"),
        "struct `Band` gets its size from `@size` or `@align`, which GL ignores; \
         instead write `_pad16: u32, _pad20: u32, _pad24: u32, _pad28: u32` at its end"
    );
    // std140 rounds a struct up to 16 bytes by itself.
    assert_eq!(Scene::check_wgsl(&TWIN.replace("b: vec4f", "@size(16) b: f32"), "Twin"), Ok(()));
}

#[test]
fn an_alignment_inside_a_struct_that_moves_the_struct_is_drift() {
    uniform_block! { struct Late { count: u32, _pad: [u32; 7], fog: Fade } }
    let twin = "struct Band { @align(32) near: f32, far: f32, b: vec4f }
                struct Twin { count: u32, fog: Band }";
    let message = Late::check_wgsl(twin, "Twin").unwrap_err().to_string();
    assert!(message.contains("`Twin.fog` is placed by `@size` or `@align`"), "{message}");
}

#[test]
fn structs_that_hold_themselves_or_double_at_each_level_end_quickly() {
    let cycle = Scene::check_wgsl("struct A { a: B, b: B } struct B { a: A, b: A }", "A");
    assert!(matches!(cycle, Err(DriftError::Unreadable { .. })));
    let mut source = String::from("struct S0 { a: vec4f }");
    for level in 1..=30 {
        source += &format!("struct S{level} {{ a: S{0}, b: S{0} }}", level - 1);
    }
    assert!(matches!(Scene::check_wgsl(&source, "S30"), Err(DriftError::Differs(_))));
}
