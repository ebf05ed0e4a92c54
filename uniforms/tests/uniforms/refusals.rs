//! Compiles declarations in a crate of their own, and reads what the compiler says.

use std::{fs, path::Path, process::Command};

/// Each is a block's fields, and the start of its refusal.
const REFUSED: &[(&str, &str)] = &[
    (
        "count: u32, pair: UVec2",
        "`pair` would start at byte 4, but WGSL aligns it to 8; add `_pad: [u32; 1]` before it",
    ),
    ("a: f32, tint: Vec4", "`tint` would start at byte 4, but WGSL aligns it to 16"),
    ("a: Vec2, eye: [f32; 3]", "`eye` would start at byte 8, but WGSL aligns it to 16"),
    ("a: Vec4, wide: Wide", "`wide` is moved by its alignment in Rust"),
    (
        "spin: Mat2",
        "`spin` holds a matrix of two rows, whose columns GL reads 16 bytes apart, not 8; \
         pack two columns into each Vec4 or [f32; 4], and build the matrix in the shader",
    ),
    ("a: f32, spin: Mat2", "`spin` holds a matrix of two rows"),
    ("affine: [[f32; 2]; 3]", "`affine` holds a matrix of two rows"),
    ("spins: [[Mat2; 2]; 3]", "`spins` holds a matrix of two rows"),
    ("quads: [[[f32; 2]; 4]; 2]", "`quads` holds a matrix of two rows"),
    ("a: Vec4, last: f32", "`last` ends at byte 20, but the block is rounded up to 32"),
    ("eye: Vec3", "`eye` ends at byte 12, but the block is rounded up to 16"),
    ("normal: Mat3, _pad: [u32; 3]", "`normal` holds 3-component vectors 12 bytes apart"),
    ("corners: [Vec3; 4]", "`corners` holds 3-component vectors 12 bytes apart"),
    ("weights: [f32; 8]", "`weights` is an array whose elements are not a multiple of 16"),
    ("none: [Vec4; 0]", "`none` is an empty array"),
    ("a: f32, inner: B, _pad: [u32; 3]", "`inner` would start at byte 4, but WGSL aligns it to 16"),
    ("inner: Short, _pad: [u32; 3]", "`inner` holds a block that is not a multiple of 16 bytes"),
    ("many: [Short; 4]", "`many` holds a block that is not a multiple of 16 bytes"),
    ("enabled: bool", "`enabled` has a type that a block cannot hold"),
    ("time: f64", "`time` has a type that a block cannot hold"),
    ("a: f32, _odd: [u8; 3]", "`_odd` is padding, which comes in whole 4-byte words"),
    ("target: Vec4", "`target` has a name that WGSL reserves"),
    ("r#type: u32", "`type` has a name that WGSL reserves"),
];

/// Checks a strict crate that has only this one as a dependency, and under another name.
fn compile(blocks: &str) -> Result<(), String> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let host = Path::new(env!("CARGO_TARGET_TMPDIR")).join("uniforms-host");
    fs::create_dir_all(host.join("src")).unwrap();
    let manifest = format!(
        "[workspace]\n[package]\nname = 'host'\nedition = '2021'\n[dependencies]\n\
         renamed = {{ package = 'becalm-uniforms', path = {here:?} }}\n\
         [profile.dev]\ndebug = false"
    );
    let source = format!(
        "#![no_std] #![forbid(unsafe_code)] #![deny(warnings)]\n\
         use renamed::{{glam::*, uniform_block}};\n{blocks}"
    );
    fs::write(host.join("Cargo.toml"), manifest).unwrap();
    fs::write(host.join("src/lib.rs"), source).unwrap();
    // The locked versions are the ones that are certain to be there offline.
    let lock = here.ancestors().map(|folder| folder.join("Cargo.lock")).find(|lock| lock.exists());
    fs::copy(lock.unwrap(), host.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--color=never", "--target-dir=target"])
        .current_dir(host)
        .output()
        .unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[test]
fn a_refusal_names_its_field() {
    let accepted = "uniform_block! { pub struct A { pub count: u32, _pad: u32, pub pair: UVec2 } }
                    uniform_block! { pub struct B { pub eye: Vec3, pub power: f32 } }
                    uniform_block! { pub struct C { pub one: A, pub many: [B; 3] } }";
    compile(accepted).unwrap_or_else(|errors| panic!("{errors}"));

    let mut blocks = String::from("uniform_block! { pub struct NULL { a: f32 } }");
    blocks += "uniform_block! { pub struct Short { a: f32 } }";
    blocks += "uniform_block! { #[repr(align(32))] pub struct Wide { a: Mat4 } }";
    blocks += "uniform_block! { pub struct Inner { spin: Mat2 } }";
    blocks += "uniform_block! { pub struct Outer { many: [Inner; 2] } }";
    blocks += accepted;
    for (i, (fields, _)) in REFUSED.iter().enumerate() {
        blocks += &format!("\nuniform_block! {{ pub struct B{i} {{ {fields} }} }}");
    }
    let errors = compile(&blocks).unwrap_err();
    assert!(errors.contains("uniform block `NULL`: WGSL reserves this name"), "{errors}");
    assert!(errors.contains("block `Inner`: field `spin` holds a matrix of two rows"), "{errors}");
    for (i, (_, refusal)) in REFUSED.iter().enumerate() {
        let refusal = format!("uniform block `B{i}`: field {refusal}");
        assert!(errors.contains(&refusal), "no \"{refusal}\" in:\n{errors}");
    }
}
