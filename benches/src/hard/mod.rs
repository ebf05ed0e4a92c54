//! The scenes and edits that are hardest for us, beside a plain hover.

pub mod meshes;
mod point_edits;
mod points;
mod taps;

use std::time::{Duration, Instant};

use crate::gpu::Gpu;
use crate::pick::OurPick;
use crate::scenes::Scene;
use crate::timing::{median, print_ratio};

/// A scene is hovered until it has this many times, or for this long.
const MOST_HOVERS: usize = 1000;
const LONGEST: Duration = Duration::from_secs(2);
/// Plain and hard hovers take turns of this many, so that both meet the same machine.
const TURN: usize = 10;

/// One scene's hovers, as multiples of the median plain hover.
#[derive(Clone, Copy, Debug)]
struct Ratios {
    median: f64,
    p95: f64,
}

/// Prints each hard scene, and the `pick_hard_` and edit ratios.
pub fn report(gpu: &Gpu) {
    let mut plain = OurPick::new(gpu, Scene::Cube, 1_000_000);
    let mut pointers = Scene::Cube.pointers();
    let mut plain = || _ = pointers.next().map(|pointer| plain.pick(gpu, pointer));
    let mut scenes = Vec::new();
    let mut measure =
        |name: &str, hard: &mut dyn FnMut()| scenes.push(compare(name, hard, &mut plain));
    points::picks(gpu, &mut measure);
    meshes::picks(gpu, &mut measure);
    let worst = |of: fn(&Ratios) -> f64| scenes.iter().map(of).fold(0.0, f64::max);
    println!("pick_hard_worst {:.2}", worst(|scene| scene.median));
    println!("pick_hard_p95 {:.2}", worst(|scene| scene.p95));

    taps::report(gpu);
    meshes::growth::report(gpu);
    println!("mesh_edit_growth {:.2}", meshes::edit_growth(gpu));
    println!("point_edit_growth {:.2}", point_edits::edit_growth(gpu));
    println!("edit_all_over_rebuild {:.2}", point_edits::edit_all_over_rebuild(gpu));
    let stream = point_edits::stream(gpu);
    print_ratio("pick_after_edits", stream.hover, stream.fresh_hover);
    println!("prepare_spike {:.2}", stream.spike.max(meshes::prepare_spike(gpu)));
}

/// Times one scene's hovers beside plain ones, and prints its line.
fn compare(name: &str, hard: &mut dyn FnMut(), plain: &mut dyn FnMut()) -> Ratios {
    let mut plain_times = Vec::new();
    let mut hard_times = Vec::new();
    let start = Instant::now();
    while hard_times.len() < 2 * TURN
        || (hard_times.len() < MOST_HOVERS && start.elapsed() < LONGEST)
    {
        plain_times.extend((0..TURN).map(|_| time(&mut *plain)));
        hard_times.extend((0..TURN).map(|_| time(&mut *hard)));
    }
    hard_times.sort_unstable();
    let plain_time = median(plain_times);
    let [middle, slow] = [50, 95].map(|percent| hard_times[hard_times.len() * percent / 100]);
    let [median, p95] = [middle, slow].map(|time| time.div_duration_f64(plain_time));
    println!("  {name}: {middle:.1?}, {median:.2} plain hovers; 95th percentile {p95:.1}");
    Ratios { median, p95 }
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
