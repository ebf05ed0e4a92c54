//! A hover with a derived id shader, against one with a shader written by hand.

use super::hovering::{Roam, host, written};
use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::Scene;
use crate::timing::medians;

/// Prints `derived_over_written`.
///
/// # Panics
/// If the two name different points.
pub fn report(gpu: &Gpu) {
    let mut worst = 0.0_f64;
    // In the first scene the pick's own work counts most, and in the second the shaders'.
    for (count, radius_px, rounds) in [(2, 300.0, 1000), (50_000, 6.5, 60)] {
        let by_hand = written(gpu, count, radius_px);
        let (discs, ids) = Quads::derived(gpu, Scene::Cube, count, radius_px);
        let scenes = [[&ids.part(|pass| discs.record(pass)) as _], [&host(&by_hand) as _]];
        let mut found = [Vec::new(), Vec::new()];
        let [mut derived, mut written] = std::array::from_fn(|side| {
            let roam = Roam::over(gpu, &scenes[side]);
            let mut picker = roam.picker(false);
            picker.frame_drawn();
            let mut path = roam.path();
            move || picker.hover(path.next().unwrap())
        });
        let [first, second] = &mut found;
        let [derived, written] = medians(
            rounds,
            [(1, &mut || first.push(derived())), (1, &mut || second.push(written()))],
        );
        assert!(first == second && first.iter().any(Option::is_some));
        let ratio = derived.div_duration_f64(written);
        println!("  {count} discs: {ratio:.2}");
        worst = worst.max(ratio);
    }
    println!("derived_over_written {worst:.2}");
}
