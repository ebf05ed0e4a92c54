//! Tells the source, which is shared with `becalm-renderer`, which wgpu it is built for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(wgpu31)");
    println!("cargo::rustc-cfg=wgpu31");
}
