//! The index of bounds and the draw list, with no GPU.

use std::time::Duration;

use becalm_benches::scenes::Scene;
use becalm_renderer::instancing::{DrawList, Rank};
use becalm_renderer::picking::{Bounds, BoundsIndex, Frustum};
use criterion::{BenchmarkId, Criterion};
use fastrand::Rng;

const COUNTS: [u32; 2] = [10_000, 1_000_000];

fn ball(rng: &mut Rng) -> Option<Bounds> {
    Bounds::of_sphere([(); 3].map(|()| rng.f32() * 2.0 - 1.0), 0.004)
}

fn bounds_index(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("bounds_index");
    for count in COUNTS {
        let mut rng = Rng::with_seed(1);
        let mut index = BoundsIndex::default();
        index.update((0..count).map(|number| (number, ball(&mut rng))));
        group.bench_function(BenchmarkId::new("move_all", count), |b| {
            b.iter(|| index.update((0..count).map(|number| (number, ball(&mut rng)))));
        });
        let view = Scene::Cube.view();
        let mut pointers = Scene::Cube.pointers();
        let mut search = |index: &BoundsIndex| {
            let window = pointers.next().and_then(|pointer| view.window_at(pointer, 0));
            index.search(&Frustum::of_window(&view, window.expect("it is in view"))).count()
        };
        group.bench_function(BenchmarkId::new("search", count), |b| b.iter(|| search(&index)));
        group.bench_function(BenchmarkId::new("move_one", count), |b| {
            b.iter(|| index.update([(rng.u32(..count), ball(&mut rng))]));
        });
        group.bench_function(BenchmarkId::new("search_after_moves", count), |b| {
            b.iter(|| search(&index));
        });
    }
}

fn draw_list(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("draw_list");
    for count in COUNTS {
        let mut rng = Rng::with_seed(1);
        let mut list = DrawList::default();
        let rank = |slot: u32| Rank { order: (slot % 10).into(), group: slot % 10 };
        list.assign(0..count, rank);
        group.bench_function(BenchmarkId::new("assign", count), |b| {
            b.iter(|| list.assign(0..count, rank));
        });
        group.bench_function(BenchmarkId::new("remove_and_insert", count), |b| {
            b.iter(|| {
                let slot = rng.u32(..count);
                list.remove(slot);
                list.insert(slot, rank);
                list.clear_changes();
            });
        });
        group.bench_function(BenchmarkId::new("runs", count), |b| b.iter(|| list.runs(rank).len()));
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1200))
        .configure_from_args();
    bounds_index(&mut criterion);
    draw_list(&mut criterion);
    criterion.final_summary();
}
