//! A pick in a host's own instanced cubes, through the very code of the example that documents it.

#[allow(dead_code, reason = "its `main` is not called here")]
#[allow(clippy::duplicate_mod, reason = "each example brings its own `common`")]
#[path = "../../renderer/examples/host_instancing.rs"]
mod example;

use becalm_renderer::{Picker, PickerConfig};
use example::{Cube, Host};
use fastrand::Rng;

use crate::gpu::Gpu;
use crate::hard::meshes::{hover, scattered};
use crate::scenes::{DEPTH, Scene};
use crate::timing::{median, medians, print_ratio, print_time};

const COUNT: usize = 100_000;

/// A cube's centre, and half its side.
fn place(rng: &mut Rng) -> [f32; 4] {
    let matrix = scattered(rng, COUNT);
    matrix.w_axis.with_w(matrix.x_axis.length()).into()
}

/// Prints `host_meshes_over_floor`, for hovers between 200 frames in which 1% of the cubes jump.
///
/// # Panics
/// If an answer differs from that of drawing every cube, or few are hits.
pub fn report(gpu: &Gpu) {
    let mut rng = Rng::with_seed(1);
    let mut config = PickerConfig::default();
    config.depth = DEPTH;
    let on = example::common::Gpu { device: gpu.device.clone(), queue: gpu.queue.clone() };
    let mut host = Host::new(&on, config).unwrap();
    host.camera = Scene::Cube.clip_from_world();
    let new_cube = |_| host.cubes.insert(Cube { place: place(&mut rng), color: [255; 4] });
    let cubes: Vec<_> = (0..COUNT).map(new_cube).collect();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
    let mut floor = crate::pick::floor(gpu);
    let mut pointers = Scene::Cube.pointers();
    let mut floor_times = Vec::new();
    let mut our_times = Vec::new();
    let mut hits = 0;
    for _ in 0..200 {
        for _ in 0..COUNT / 100 {
            host.cubes.set(cubes[rng.usize(..COUNT)], Cube::PLACE, place(&mut rng)).unwrap();
        }
        host.upload(&on).unwrap();
        gpu.queue.submit([]);
        gpu.wait();
        picker.frame_drawn(Scene::Cube.view(), &[&host]).unwrap();
        let mut ours = || {
            let hit = hover(gpu, &mut picker, &host, pointers.next().unwrap());
            hits += usize::from(hit.is_some());
        };
        let [floor_time, our_time] = medians(1, [(5, &mut floor), (5, &mut ours)]);
        floor_times.push(floor_time);
        our_times.push(our_time);
    }
    assert!(hits > 500, "{hits} of 2,000 hovers hit");

    config.candidate_bytes = 0;
    let mut unculled = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
    unculled.frame_drawn(Scene::Cube.view(), &[&host]).unwrap();
    for pointer in pointers.take(5) {
        assert_eq!(
            hover(gpu, &mut picker, &host, pointer),
            hover(gpu, &mut unculled, &host, pointer)
        );
    }
    let floor = median(floor_times);
    let ours = median(our_times);
    print_time("a host's pick in 100,000 cubes, 1% of them moving", ours);
    print_ratio("host_meshes_over_floor", ours, floor);
}
