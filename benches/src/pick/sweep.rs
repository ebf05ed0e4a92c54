//! Hovers in scenes with no index, with and without kept ids.

use std::time::Duration;

use becalm_renderer::Pickable;

use super::floor;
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

/// The median time of a sweep, and of one of its hovers. Kept answers must be those of single picks.
fn sweep(gpu: &Gpu, part: &dyn Pickable) -> [Duration; 2] {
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
    [median(runs.iter().map(|run| run.iter().sum()).collect()), median(runs.concat())]
}

/// Prints the `sweep_` ratios and `busy_over_before`.
///
/// # Panics
/// If a pick fails, or kept ids name another point than a single pick does.
pub fn report(gpu: &Gpu) {
    let points = written(gpu, COUNT, RADIUS_PX);
    let two_triangles = written(gpu, 1, 300.0);
    let visible = Quads::new(gpu, Scene::Cube, COUNT, RADIUS_PX, "disc", COLOR_FORMAT.into());
    let canvas = Canvas::new(gpu, COLOR_FORMAT, SIZE);
    let [frame] = medians(3, [(1, &mut || canvas.draw(gpu, |pass| visible.draw(pass)))]);
    let [floor] = medians(500, [(1, &mut floor(gpu))]);

    let [whole, hover] = sweep(gpu, &host(&points));
    print_time("a frame of a host's own 1M points", frame);
    print_time("1,000 hovers in it with no index", whole);
    print_time("the median of those", hover);
    print_ratio("sweep_over_frame", whole, frame);
    println!("sweep_hover_over_floor {:.3}", hover.div_duration_f64(floor));

    let mut layer = OurFrame::new(gpu, Scene::Cube, COUNT);
    let [layer_frame] = medians(3, [(1, &mut || layer.draw(gpu))]);
    let [padded, _] = sweep(gpu, &layer.layer);
    print_ratio("sweep_padded_over_frame", padded, layer_frame);

    let small = Roam::over(gpu, &[&host(&two_triangles)]).kept_over_none(5, HOVERS, HOVERS);
    println!("sweep_small_over_before {small:.2}");

    let mut worst = 0.0_f64;
    for per_frame in [1, 5] {
        let light = Roam::over(gpu, &[&host(&two_triangles)]).kept_over_none(21, 100, per_frame);
        let heavy = Roam::over(gpu, &[&host(&points)]).kept_over_none(3, 5, per_frame);
        println!(
            "  a frame every {per_frame} hovers: {light:.2} in two triangles, {heavy:.2} in the points"
        );
        worst = worst.max(light).max(heavy);
    }
    println!("busy_over_before {worst:.2}");
}
