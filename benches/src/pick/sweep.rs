//! Hovers in scenes with no index, with and without kept ids.

use std::time::Duration;

use becalm_renderer::Pickable;

use super::hovering::{Roam, host, written};
use crate::canvas::Canvas;
use crate::frame::{COLOR_FORMAT, OurFrame};
use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::{SIZE, Scene};
use crate::timing::{median, medians, print_ratio, print_time};

const HOVERS: usize = 1000;
const COUNT: usize = 1_000_000;
const RADIUS_PX: f32 = 2.5;

/// The median time of a sweep. Kept answers must be those of single picks.
fn sweep(gpu: &Gpu, part: &dyn Pickable) -> Duration {
    let scene = [part];
    let roam = Roam::over(gpu, &scene);
    let mut keeping = roam.picker(true);
    let runs = [(); 3].map(|()| keeping.run(HOVERS, HOVERS));
    let mut single = roam.picker(false);
    single.frame_drawn();
    for pointer in roam.path().step_by(20).take(3) {
        let expected = single.hover(pointer);
        assert!(expected.is_some() && keeping.hover(pointer) == expected, "at {pointer:?}");
    }
    median(runs.iter().map(|run| run.iter().sum()).collect())
}

/// Prints the `sweep_` ratios and `busy_kept_over_none`.
///
/// # Panics
/// If a pick fails, or kept ids name another point than a single pick does.
pub fn report(gpu: &Gpu) {
    let points = written(gpu, COUNT, RADIUS_PX);
    let visible = Quads::new(gpu, Scene::Cube, COUNT, RADIUS_PX, "disc", COLOR_FORMAT.into());
    let canvas = Canvas::new(gpu, COLOR_FORMAT, SIZE);
    let [frame] = medians(3, [(1, &mut || canvas.draw(gpu, |pass| visible.draw(pass)))]);

    let whole = sweep(gpu, &host(&points));
    print_time("a frame of a host's own 1M points", frame);
    print_time("1,000 hovers in it with no index", whole);
    print_ratio("sweep_over_frame", whole, frame);

    let mut layer = OurFrame::new(gpu, Scene::Cube, COUNT);
    let [layer_frame] = medians(3, [(1, &mut || layer.draw(gpu))]);
    let padded = sweep(gpu, &layer.layer);
    print_ratio("sweep_padded_over_frame", padded, layer_frame);

    let [each, fifth] =
        [1, 5].map(|per_frame| Roam::over(gpu, &[&host(&points)]).kept_over_none(3, 5, per_frame));
    println!("  with a frame before each hover: {each:.2}; before every fifth: {fifth:.2}");
    println!("busy_kept_over_none {:.2}", each.max(fifth));
}
