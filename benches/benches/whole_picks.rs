//! Whole picks, from the pointer event to the answer, beside the floor and a full-size id pass.

use std::time::Duration;

use becalm_benches::gpu::Gpu;
use becalm_benches::pick::{OurPick, PlainPick, floor};
use becalm_benches::scenes::Scene;
use criterion::{BenchmarkId, Criterion, SamplingMode};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let gpu = &Gpu::open();
    let mut group = criterion.benchmark_group("pick");
    let mut floor = floor(gpu);
    group.bench_function("floor", |bencher| bencher.iter(&mut floor));
    for (scene, name) in Scene::ALL {
        for count in [25_000, 250_000, 2_500_000] {
            // Made on first use, so that a filter skips it.
            let mut ours = None;
            let mut pointers = scene.pointers();
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                let ours = ours.get_or_insert_with(|| OurPick::new(gpu, scene, count));
                bencher.iter(|| pointers.next().and_then(|pointer| ours.pick(gpu, pointer)));
            });
        }
    }
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for count in [25_000, 250_000, 2_500_000] {
        let mut plain = None;
        let mut pointers = Scene::Cube.pointers();
        group.bench_function(BenchmarkId::new("cube, full-size id pass", count), |bencher| {
            let plain = plain.get_or_insert_with(|| PlainPick::new(gpu, Scene::Cube, count));
            bencher.iter(|| pointers.next().map(|pointer| plain.full(gpu, &[pointer])));
        });
    }
    group.finish();
    criterion.final_summary();
}
