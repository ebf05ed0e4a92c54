//! Uploads of the standard set, beside their baselines.

mod sides;
mod slice;
mod workload;

use std::hint::black_box;
use std::time::{Duration, Instant};

use becalm_renderer::instancing::{Costs, Instance, Instances};
use becalm_renderer::{Mirror, wgpu::BufferUsages};

pub use sides::{Side, Strategy};
pub use workload::{Moves, instance, instances, matrix, set_matrices};

use crate::gpu::Gpu;
use crate::timing::{median, medians, print_ratio, print_time};

const COUNT: u32 = 100_000;
const MOVING: u32 = COUNT / 100;
/// How long a side runs before the next takes over.
const TURN: Duration = Duration::from_millis(5);
const LEAST_ROUNDS: usize = 7;

/// Measures and prints every upload ratio.
///
/// # Panics
/// If a baseline leaves other bytes on the device than we do.
pub fn report(gpu: &Gpu) {
    headline(gpu);
    first_upload(gpu);
    bytes(gpu);
    sync();
    slice::report(gpu);
    sweep(gpu);
}

fn headline(gpu: &Gpu) {
    use Strategy::{Always, Ours, Ranges, Whole};
    println!("  {MOVING} of {COUNT} instances move, scattered");
    let moves = Moves::new(COUNT, MOVING, 1);
    let strategies = [Ours, Always, Whole, Ranges];
    let mut sides = checked_sides(gpu, COUNT, &moves, &strategies);
    let times = race(&mut sides, &moves, Duration::from_secs(8)).frames;
    for (strategy, time) in strategies.iter().zip(&times) {
        print_time(&format!("{strategy:?}"), *time);
    }
    print_ratio("upload_vs_always", times[1], times[0]);
    print_ratio("upload_vs_whole_attribute", times[2], times[0]);
    print_ratio("upload_vs_ranges", times[3], times[0]);
}

/// So few instances that nearly all of the time goes into compiling the scatter shaders.
fn first_upload(gpu: &Gpu) {
    let [time] = medians(
        9,
        [(1, &mut || {
            let mut mirror = Mirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX).unwrap();
            mirror.upload(&mut instances(200)).expect("they fit");
            gpu.queue.submit([]);
            gpu.wait();
        })],
    );
    print_time("a new mirror with its first upload, of 200 instances", time);
}

fn bytes(gpu: &Gpu) {
    let moves = Moves::new(COUNT, MOVING, 1);
    let busy = sides::count_frame(gpu, COUNT, moves.in_frame(1));
    let changed = f64::from(MOVING) * Instance::MATRIX.info().size() as f64;
    println!("upload_bytes_over_changed {:.2}", busy.bytes_uploaded as f64 / changed);

    let idle = sides::count_frame(gpu, COUNT, &[]);
    println!("upload_idle_bytes {}", idle.bytes_uploaded);
    println!("upload_idle_calls {}", idle.upload_calls);
}

fn sync() {
    let list: Vec<(u64, Instance)> =
        (0..COUNT).map(|slot| (u64::from(slot) * 7, instance(slot))).collect();
    let entries = || black_box(&list).iter().map(|(key, instance)| (*key, instance));
    let mut instances: Instances = Instances::default();
    instances.sync(entries()).expect("the keys differ");
    let plans = instances.plan(&Costs::default());
    let mut bytes: Vec<u8> = plans.iter().map(|column| column.bytes).collect::<Vec<_>>().concat();
    bytes.extend(list.iter().flat_map(|(key, _)| key.to_ne_bytes()));
    plans.finish();
    let copy = bytes.clone();

    let [ours, memcmp] = medians(
        40,
        [
            (10, &mut || assert!(instances.sync(entries()).is_ok())),
            (10, &mut || assert!(black_box(&bytes) == black_box(&copy))),
        ],
    );
    assert!(!instances.is_dirty());
    print_time("sync of an unchanged list", ours);
    print_time("memcmp of its keys and attributes", memcmp);
    print_ratio("sync_over_memcmp", ours, memcmp);
}

fn sweep(gpu: &Gpu) {
    use Strategy::{Copies, Kept, Ours, Ranges, Scatter, Whole};
    const STRATEGIES: [Strategy; 6] = [Ours, Whole, Kept, Scatter, Ranges, Copies];
    println!(
        "  instances   moving  run      Ours     Whole      Kept   Scatter    Ranges    Copies  ours/best  without edits"
    );
    let mut worst = 0.0f64;
    let mut worst_without_edits = 0.0f64;
    for count in [200, 1_000, 10_000, 100_000, 1_000_000] {
        let mut sides = checked_sides(gpu, count, &Moves::new(count, 100, 3), &STRATEGIES);
        let per_10_000 = [1, 10, 100, 1_000, 3_000, 10_000];
        let mut movings = per_10_000.map(|share| (count / 100 * share).div_ceil(100)).to_vec();
        movings.dedup();
        for (moving, run) in movings.into_iter().flat_map(|moving| [(moving, 1), (moving, 100)]) {
            if run > 1 && (moving == 1 || moving == count) {
                continue;
            }
            let moves = Moves::new(count, moving, run);
            // A call for each of this many runs takes seconds, and loses by an order of magnitude.
            let runs = workload::runs(moves.in_frame(0)).count();
            let sitting_out = if runs > 20_000 { [Ranges, Copies].len() } else { 0 };
            let contenders = STRATEGIES.len() - sitting_out;
            let budget = Duration::from_millis(if count < 1_000_000 { 1_000 } else { 3_000 });
            let times = race(&mut sides[..contenders], &moves, budget);
            let all = ours_over_best(&times.frames);
            let unedited = ours_over_best(&times.uploads);
            worst = worst.max(all);
            worst_without_edits = worst_without_edits.max(unedited);
            let cells: String = times.frames.iter().map(|time| format!("{time:>10.1?}")).collect();
            println!("  {count:>9}{moving:>9}{run:>5}{cells:<60}{all:>11.2}{unedited:>15.2}");
        }
    }
    println!("upload_worst_vs_best {worst:.2}");
    // A setter reads and compares, where a baseline only stores. This leaves both out.
    println!("upload_worst_vs_best_without_edits {worst_without_edits:.2}");
}

/// A side for each strategy. After the same frames, all hold the same bytes as the first.
fn checked_sides<'a>(
    gpu: &'a Gpu,
    count: u32,
    moves: &Moves,
    strategies: &[Strategy],
) -> Vec<Side<'a>> {
    let mut first = None;
    let checked = |&strategy: &Strategy| {
        let mut side = Side::new(gpu, strategy, count);
        (0..3).for_each(|_| side.frame(moves));
        let contents = side.contents(count);
        assert!(*first.get_or_insert_with(|| contents.clone()) == contents, "{strategy:?} differs");
        side
    };
    strategies.iter().map(checked).collect()
}

/// A median time for each side.
struct Times {
    frames: Vec<Duration>,
    /// Of the part of a frame after its edits.
    uploads: Vec<Duration>,
}

/// The first side's time over the best of the others.
fn ours_over_best(times: &[Duration]) -> f64 {
    times[0].div_duration_f64(*times[1..].iter().min().expect("there are baselines"))
}

/// Lets the sides take turns until `budget` is spent. The first frame of a turn is not counted, since
/// it clears up after the side before.
fn race(sides: &mut [Side<'_>], moves: &Moves, budget: Duration) -> Times {
    let [mut frames, mut uploads] = [(); 2].map(|()| vec![Vec::new(); sides.len()]);
    let start = Instant::now();
    let mut rounds = 0;
    while rounds < LEAST_ROUNDS || start.elapsed() < budget {
        for (index, side) in sides.iter_mut().enumerate() {
            side.frame(moves);
            let turn = Instant::now();
            loop {
                let start = Instant::now();
                side.edit(moves);
                let edited = Instant::now();
                side.upload(moves);
                let end = Instant::now();
                frames[index].push(end - start);
                uploads[index].push(end - edited);
                if end - turn >= TURN {
                    break;
                }
            }
        }
        rounds += 1;
    }
    let [frames, uploads] = [frames, uploads].map(|times| times.into_iter().map(median).collect());
    Times { frames, uploads }
}

#[cfg(test)]
mod tests {
    use super::{Strategy::*, *};

    #[test]
    fn every_baseline_leaves_the_same_bytes_as_ours() {
        let gpu = Gpu::open();
        let strategies = [Ours, Scatter, Always, Whole, Kept, Ranges, Copies];
        let sides = checked_sides(&gpu, 500, &Moves::new(500, 30, 3), &strategies);
        assert!(sides[0].contents(500) != Side::new(&gpu, Ours, 500).contents(500));
        // With this many moving, ours edits slices.
        for run in [1, 3] {
            checked_sides(&gpu, 500, &Moves::new(500, 200, run), &[Ours, Whole]);
        }
    }
}
