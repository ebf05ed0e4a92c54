//! Tests on a real adapter. They are one binary, so that wgpu is linked once.

// In a browser, `#[test]` is this crate's attribute in every module.
#[cfg(target_family = "wasm")]
#[macro_use]
extern crate becalm_browser;

#[cfg_attr(target_family = "wasm", path = "platform/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "platform/native.rs")]
mod platform;

mod culling;
mod derived;
mod faint;
mod freeing;
mod heap;
mod hits;
mod hosts;
mod kept;
mod meshes;
mod mirror;
mod misuse;
mod mixed;
mod padding;
mod painted;
mod point_edits;
mod pointer;
mod points;
mod questions;
mod recipes;
mod sketch;
mod stage;
mod still;
mod support;
#[cfg(target_family = "wasm")]
mod webgpu;
