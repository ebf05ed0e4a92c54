//! A web page with a point cloud, a hover card, outlines and a lasso, on WebGPU or else WebGL2.
//!
//! `page` has the event loop and the DOM, and `scene` has the layers. `./dev web` builds and serves it.
//! In the address, `?webgl2` skips WebGPU, and `?points=1000000` sets the size of the cloud.

#[cfg(target_family = "wasm")]
mod page;
#[cfg(target_family = "wasm")]
mod scene;

fn main() {
    cfg_select! {
        target_family = "wasm" => js_sys::futures::spawn_local(page::start()),
        _ => eprintln!("This example is a web page. `./dev web` builds and serves it."),
    }
}
