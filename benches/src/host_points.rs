//! A pick in a host's own points, through the very code of the example that documents it.

#[allow(dead_code, reason = "its `main` is not called here")]
#[allow(clippy::duplicate_mod, reason = "each example brings its own `common`")]
#[path = "../../renderer/examples/host_points.rs"]
mod example;

use crate::gpu::Gpu;
use crate::pick::floor;
use crate::scenes::Scene;
use crate::timing::{medians, print_ratio, print_time};

/// Prints `host_points_over_floor`.
///
/// # Panics
/// If a pick misses the cube, or draws every point.
pub fn report(gpu: &Gpu) {
    let scene = Scene::Cube;
    let host = example::common::Gpu { device: gpu.device.clone(), queue: gpu.queue.clone() };
    let (sky, mut picker) =
        example::Sky::drawn(&host, &scene.positions(2_500_000), scene.view()).unwrap();
    let mut pointers = scene.pointers();
    let mut pick = || {
        let star = sky.hover(&host, &mut picker, pointers.next().unwrap()).unwrap();
        assert!(star.is_some() && picker.slow_pick().is_none());
    };
    let [floor, pick] = medians(200, [(10, &mut floor(gpu)), (10, &mut pick)]);
    print_time("a pick in a host's own 2,500,000 points", pick);
    print_ratio("host_points_over_floor", pick, floor);
}
