//! What a second camera adds to an edit of a large scene.

use becalm_renderer::{MeshView, glam::Vec3};
use fastrand::Rng;

use super::crowd::{Cost, Crowd, MILLION, view_from};
use crate::gpu::Gpu;
use crate::timing::{median, print_ratio, print_time};

const MINIMAP: MeshView = MeshView::new(1);

/// Prints `two_views_over_one`.
///
/// # Panics
/// If a frame uploads more than 64 KiB.
pub(crate) fn report(gpu: &Gpu) {
    let [mut single, mut double] = [(); 2].map(|()| Crowd::of_cubes(gpu, MILLION, 1.0));
    // From so near it sees only a part of the scene.
    let minimap = view_from(Vec3::X * 1.2).clip_from_world();
    let seen = double.layer.prepare_view(MINIMAP, minimap).unwrap().instances_drawn;
    assert!((100_000..900_000).contains(&seen), "the second camera sees {seen} instances");

    let mut rng = Rng::with_seed(8);
    let mut times = [Vec::new(), Vec::new()];
    let mut most_bytes = 0;
    for _ in 0..500 {
        let at = rng.usize(..MILLION);
        times[0].push(single.frame(gpu, |crowd| crowd.jump(&mut rng.clone(), at)).time);
        let Cost { time, bytes } = Cost::of(gpu, || {
            double.jump(&mut rng, at);
            let mut counters = double.layer.prepare(double.view.clip_from_world()).unwrap();
            counters += double.layer.prepare_view(MINIMAP, minimap).unwrap();
            counters.attributes.bytes_uploaded + counters.view_bytes_uploaded
        });
        times[1].push(time);
        most_bytes = most_bytes.max(bytes);
    }
    assert!(most_bytes <= 64 << 10, "one move in two views uploaded {most_bytes} bytes");
    let [one, two] = times.map(median);
    print_time("moving one of 1M instances, in one view", one);
    print_time(&format!("in two, with at most {most_bytes} bytes"), two);
    print_ratio("two_views_over_one", two, one);
}
