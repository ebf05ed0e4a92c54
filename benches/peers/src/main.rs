//! Measures becalm beside Rerun's renderer and parry, on the same cloud, camera and pointers.
//! It panics if a peer's answers differ from ours.

mod parry;
mod rerun;
mod rerun_cloud;

use becalm_benches::gpu::Gpu;
use becalm_benches::scenes::Scene;

const SCENE: Scene = Scene::Cube;
const PICKED_POINTS: usize = 2_500_000;
const DRAWN_POINTS: usize = 250_000;

fn main() {
    let gpu = Gpu::open();
    println!("  adapter: {}", gpu.describe());
    rerun::compare(&gpu);
    parry::compare();
}
