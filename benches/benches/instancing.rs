//! Setters, `sync`, planning and uploads of the standard set.

use std::hint::black_box;
use std::time::Duration;

use becalm_benches::gpu::Gpu;
use becalm_benches::upload::{Moves, Side, Strategy, instance, instances, matrix, set_matrices};
use becalm_renderer::instancing::{Costs, Instance, Instances, Plan};
use criterion::{BenchmarkId, Criterion, Throughput};

const COUNTS: [u32; 4] = [1_000, 10_000, 100_000, 1_000_000];

fn uploaded(count: u32) -> Instances {
    let mut instances = instances(count);
    instances.plan(&Costs::default()).finish();
    instances
}

/// A scattered 1% of the instances for each frame.
fn few_moves(count: u32) -> Moves {
    Moves::new(count, count / 100, 1)
}

fn setters(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("set 1%");
    for count in COUNTS {
        let mut instances = uploaded(count);
        let moves = few_moves(count);
        let mut frame = 0;
        group.throughput(Throughput::Elements((count / 100).into()));
        group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
            bencher.iter(|| {
                frame += 1;
                set_matrices(&mut instances, moves.in_frame(frame), frame);
            });
        });
    }
}

fn sync(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sync");
    for count in COUNTS {
        let mut list: Vec<_> = (0..count).map(|slot| (u64::from(slot), instance(slot))).collect();
        let mut instances = Instances::<Instance>::default();
        let moves = few_moves(count);
        let mut sync = |list: &[(u64, Instance)]| {
            instances.sync(list.iter().map(|(key, instance)| (*key, instance))).unwrap();
        };
        sync(&list);
        group.throughput(Throughput::Elements(count.into()));
        group.bench_function(BenchmarkId::new("unchanged", count), |bencher| {
            bencher.iter(|| sync(black_box(&list)));
        });

        let mut frame = 0;
        group.bench_function(BenchmarkId::new("1% moved", count), |bencher| {
            bencher.iter(|| {
                frame += 1;
                for slot in moves.in_frame(frame).iter().map(|handle| handle.slot()) {
                    list[slot as usize].1.matrix = matrix(slot, frame);
                }
                sync(&list);
            });
        });

        let mut key = u64::from(count);
        group.bench_function(BenchmarkId::new("1% replaced", count), |bencher| {
            bencher.iter(|| {
                frame += 1;
                for slot in moves.in_frame(frame).iter().map(|handle| handle.slot()) {
                    key += 1;
                    list[slot as usize].0 = key;
                }
                sync(&list);
            });
        });
    }
}

fn planning(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("plan and read 1%");
    for count in COUNTS {
        let mut instances = uploaded(count);
        let moves = few_moves(count);
        set_matrices(&mut instances, moves.in_frame(1), 1);
        group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
            // The plans are never finished, so each run finds the same changes.
            bencher.iter(|| {
                for column in instances.plan(black_box(&Costs::default())).iter() {
                    black_box(match column.plan {
                        Plan::Nothing | Plan::Whole => 0,
                        Plan::Ranges(ranges) => ranges.map(|range| range.start).sum(),
                        Plan::Scatter(blocks) => blocks.map(|block| block as usize).sum::<usize>(),
                    });
                }
            });
        });
    }
}

fn uploads(criterion: &mut Criterion) {
    let gpu = Gpu::open();
    let mut group = criterion.benchmark_group("set and upload 1%");
    for count in COUNTS {
        let moves = few_moves(count);
        for (name, strategy) in [("ours", Strategy::Ours), ("whole column", Strategy::Whole)] {
            let mut side = Side::new(&gpu, strategy, count);
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter(|| side.frame(&moves));
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1200))
        .configure_from_args();
    for bench in [setters, sync, planning, uploads] {
        bench(&mut criterion);
    }
    criterion.final_summary();
}
