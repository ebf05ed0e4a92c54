//! The scenes and edits that are hardest for us, beside a plain hover.

pub mod meshes;
mod points;

use std::time::{Duration, Instant};

use crate::gpu::Gpu;
use crate::pick::OurPick;
use crate::scenes::Scene;
use crate::timing::{median, print_ratio};

/// Prints each hard scene, and the `pick_hard_` and edit ratios.
pub fn report(gpu: &Gpu) {
    let (mut plain, mut pointers) =
        (OurPick::new(gpu, Scene::Cube, 1_000_000), Scene::Cube.pointers());
    let mut plain = || _ = pointers.next().map(|pointer| plain.pick(gpu, pointer));
    let mut ratios = Vec::new();
    let mut measure = |name: &str, hard: &mut dyn FnMut()| {
        let (mut plain_times, mut hard_times) = (Vec::new(), Vec::new());
        let start = Instant::now();
        while hard_times.len() < 20 || (hard_times.len() < 1000 && start.elapsed().as_secs() < 2) {
            plain_times.extend((0..10).map(|_| time(&mut plain)));
            hard_times.extend((0..10).map(|_| time(&mut *hard)));
        }
        hard_times.sort_unstable();
        let plain_time = median(plain_times);
        let [middle, slow] = [50, 95].map(|percent| hard_times[hard_times.len() * percent / 100]);
        let [ratio, slow_ratio] = [middle, slow].map(|time| time.div_duration_f64(plain_time));
        println!(
            "  {name}: {middle:.1?}, {ratio:.2} plain hovers; 95th percentile {slow_ratio:.1}"
        );
        ratios.push(ratio);
    };
    points::picks(gpu, &mut measure);
    meshes::picks(gpu, &mut measure);
    ratios.sort_by(f64::total_cmp);
    println!("pick_hard_worst {:.2}", ratios[ratios.len() - 1]);
    println!("pick_hard_median {:.2}", ratios[ratios.len() / 2]);
    points::print_unprunable(gpu);

    println!("mesh_edit_growth {:.2}", meshes::edit_growth(gpu));
    println!("point_edit_growth {:.2}", points::edit_growth(gpu));
    let (spike, [edited, fresh]) = points::stream(gpu);
    print_ratio("pick_after_edits", edited, fresh);
    println!("prepare_spike {:.2}", spike.max(meshes::prepare_spike(gpu)));
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
