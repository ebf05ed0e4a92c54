//! The CPU's share of a pick: the packer, ids, the state machine and the index.

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::Duration;

use becalm_benches::scenes::Scene;
use becalm_benches::search::{Search, build_index};
use becalm_renderer::picking::{Answer, Button, IdLayout, Input, Pointer, Source};
use becalm_renderer::uniforms::PointBlock;
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const POINTS: [usize; 3] = [25_000, 250_000, 2_500_000];

fn uniforms(criterion: &mut Criterion) {
    let settings = Scene::Cube.settings();
    let block = PointBlock::pack(&settings);
    let mut group = criterion.benchmark_group("uniforms");
    group.bench_function("pack", |b| b.iter(|| PointBlock::pack(black_box(&settings))));
    group.bench_function("for_pick", |b| b.iter(|| black_box(&block).for_pick(black_box(4.0))));
}

fn ids(criterion: &mut Criterion) {
    let ids = IdLayout::default();
    let source = Source::new(3);
    let texel = ids.pack(source, 12_345).expect("the id fits").texel(0, 0.5);
    let mut group = criterion.benchmark_group("ids");
    group.bench_function("pack", |b| {
        b.iter(|| black_box(ids).pack(black_box(source), black_box(12_345)));
    });
    group.bench_function("decode", |b| b.iter(|| black_box(ids).object(black_box(texel))));
}

/// Answers every request with a miss, and reads every event.
fn settle(pointer: &mut Pointer) {
    while let Some(request) = pointer.next_request() {
        pointer.answer(black_box(request).ticket, Answer::Hit(None));
    }
    while black_box(pointer.next_event()).is_some() {}
}

fn pointer(criterion: &mut Criterion) {
    let mut pointer = Pointer::new();
    let mut positions = Scene::Cube.pointers();
    pointer.frame_drawn();
    let mut group = criterion.benchmark_group("pointer");
    for moves in [1, 10, 100] {
        group.bench_function(BenchmarkId::new("moves_then_hover", moves), |b| {
            b.iter(|| {
                positions.by_ref().take(moves).for_each(|at| pointer.input(Input::Moved(at)));
                settle(&mut pointer);
            });
        });
    }
    group.bench_function("click", |b| {
        b.iter(|| {
            let at = positions.next().expect("they are endless");
            pointer.input(Input::Pressed(Button::Primary, at));
            pointer.input(Input::Released(Button::Primary, at));
            settle(&mut pointer);
        });
    });
}

fn index_build(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("index_build");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .measurement_time(Duration::from_secs(3));
    for count in POINTS {
        let positions = LazyCell::new(|| Scene::Cube.positions(count));
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::from_parameter(count), |b| {
            let positions = &*positions;
            b.iter(|| build_index(positions));
        });
    }
}

fn index_search(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("index_search");
    for (scene, name) in Scene::ALL {
        for count in POINTS {
            let mut search = None;
            let mut pointers = scene.pointers();
            group.bench_function(BenchmarkId::new(name, count), |b| {
                let search = search.get_or_insert_with(|| {
                    Search::new(scene, build_index(&scene.positions(count)))
                });
                b.iter(|| search.candidates(pointers.next().expect("they are endless")).len());
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_millis(1500))
        .sample_size(50)
        .configure_from_args();
    for group in [uniforms, ids, pointer, index_build, index_search] {
        group(&mut criterion);
    }
    criterion.final_summary();
}
