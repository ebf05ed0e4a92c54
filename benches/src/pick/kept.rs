//! The scenes in which keeping ids is most likely to cost more than it saves.

use becalm_renderer::picking::{Source, View, Viewport};
use becalm_renderer::{Cloud, Point, glam::UVec2};

use super::hovering::{Roam, host, written};
use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::scenes::Scene;

const HOVERS: usize = 500;
/// A slow pointer, and one that leaves a tile at each step.
const STEPS_PX: [f32; 2] = [8.0, 100.0];

fn cloud(count: usize) -> Cloud {
    Cloud::new(Scene::Cube.positions(count).into_iter().map(Point::new).collect())
}

/// Prints `kept_worst_over_none`.
///
/// # Panics
/// If a pick fails.
pub fn report(gpu: &Gpu) {
    let mut worst = 0.0_f64;
    let mut measure = |name: &str, roam: Roam<'_>, per_frame: usize| {
        let [slow, fast] =
            STEPS_PX.map(|step_px| Roam { step_px, ..roam }.kept_over_none(3, HOVERS, per_frame));
        println!("  {name}: {slow:.2} by steps of 8 px, {fast:.2} by steps of 100");
        worst = worst.max(slow).max(fast);
    };

    // The square has source 0.
    let mut indexed = OurFrame::of(gpu, &[], Scene::Cube.settings());
    let points = cloud(2_000_000);
    points.build_index().unwrap();
    indexed.layer.insert(Source::new(1), points).unwrap();
    indexed.prepare();
    let square = written(gpu, 1, 20.0);
    measure(
        "2M indexed points and a square",
        Roam::over(gpu, &[&host(&square), &indexed.layer]),
        HOVERS,
    );

    for (count, size) in [(1000, [3840, 2160]), (1000, [2560, 1440]), (5000, [2560, 1440])] {
        let mut settings = Scene::Cube.settings();
        settings.viewport_px = UVec2::from(size).as_vec2();
        let frame = OurFrame::of(gpu, &[cloud(count)], settings);
        let view = View::new(settings.view_proj, Viewport::whole(size[0], size[1]), 1.0).unwrap();
        let name = format!("{count} points with no index at {} x {}", size[0], size[1]);
        measure(&name, Roam { view, ..Roam::over(gpu, &[&frame.layer]) }, HOVERS);
    }

    let squares = written(gpu, 2, 300.0);
    for per_frame in [1, 5, 15, 30, 120] {
        let name = format!("two squares, a frame every {per_frame} hovers");
        measure(&name, Roam::over(gpu, &[&host(&squares)]), per_frame);
    }
    println!("kept_worst_over_none {worst:.2}");
}
