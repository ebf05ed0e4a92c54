//! What edits of a large scene cost.

use std::time::Duration;

use becalm_renderer::instancing::Instance;
use fastrand::Rng;

use super::crowd::{Cost, Crowd, MILLION, placed, scattered};
use crate::gpu::Gpu;
use crate::timing::{median, print_time};

/// One edit of the instance at some place in [`Crowd::handles`].
struct Edit {
    name: &'static str,
    apply: fn(&mut Crowd, &mut Rng, usize),
}

/// In this order, each leaves the instance as the next needs it.
const OF_OPAQUE: [Edit; 3] = [
    Edit {
        name: "removing",
        apply: |crowd, _, at| _ = crowd.layer.remove(crowd.handles[at]).unwrap(),
    },
    Edit {
        name: "inserting",
        apply: |crowd, rng, at| {
            let instance = placed(scattered(rng, crowd.handles.len()));
            crowd.handles[at] = crowd.layer.insert(crowd.models[0], instance).unwrap();
        },
    },
    Edit {
        name: "hiding",
        apply: |crowd, _, at| crowd.layer.set(crowd.handles[at], Instance::OPACITY, 0.0).unwrap(),
    },
];
const OF_TRANSLUCENT: [Edit; 1] = [Edit { name: "moving a translucent", apply: Crowd::jump }];

/// The worst single edit with its `prepare`, among a million instances over among 10,000.
///
/// # Panics
/// If an edit uploads more than 64 KiB.
pub fn edit_growth(gpu: &Gpu) -> f64 {
    let mut rng = Rng::with_seed(4);
    let opaque = worst_ratio(gpu, &mut rng, 1.0, &OF_OPAQUE);
    let translucent = worst_ratio(gpu, &mut rng, 0.5, &OF_TRANSLUCENT);
    opaque.max(translucent)
}

fn worst_ratio(gpu: &Gpu, rng: &mut Rng, opacity: f32, edits: &[Edit]) -> f64 {
    let mut crowds = [10_000, MILLION].map(|count| Crowd::of_cubes(gpu, count, opacity));
    // For each edit, and each crowd.
    let mut times = vec![[vec![], vec![]]; edits.len()];
    for _ in 0..300 {
        for (size, crowd) in crowds.iter_mut().enumerate() {
            let at = rng.usize(..crowd.handles.len());
            for (Edit { name, apply }, times) in edits.iter().zip(&mut times) {
                let Cost { time, bytes } = crowd.frame(gpu, |crowd| apply(crowd, rng, at));
                assert!(bytes <= 64 << 10, "{name} one instance uploaded {bytes} bytes");
                times[size].push(time);
            }
        }
    }
    let mut worst = 0.0f64;
    for (Edit { name, .. }, times) in edits.iter().zip(times) {
        let [few, many] = times.map(median);
        print_time(&format!("{name} one of 10,000 instances"), few);
        print_time(&format!("{name} one of 1M"), many);
        worst = worst.max(many.div_duration_f64(few));
    }
    worst
}

/// The slowest `prepare` over the median, while a different 1% of a million instances jumps in
/// each of 150 frames.
pub fn prepare_spike(gpu: &Gpu) -> f64 {
    let mut crowd = Crowd::of_cubes(gpu, MILLION, 1.0);
    let mut rng = Rng::with_seed(5);
    let mut frame = || {
        for _ in 0..MILLION / 100 {
            let at = rng.usize(..MILLION);
            crowd.jump(&mut rng, at);
        }
        crowd.frame(gpu, |_| {}).time
    };
    // The first frame also compiles the scatter shader, which later frames reuse.
    let times: Vec<_> = std::iter::repeat_with(&mut frame).skip(1).take(150).collect();
    spike("a prepare with 1% of 1M instances jumping", times)
}

/// Prints the median and the slowest of `times`, and gives the slowest over the median.
pub(super) fn spike(what: &str, times: Vec<Duration>) -> f64 {
    let slowest = times.iter().copied().max().unwrap_or_default();
    let usual = median(times);
    print_time(what, usual);
    print_time("the slowest of them", slowest);
    slowest.div_duration_f64(usual)
}
