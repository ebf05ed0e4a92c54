//! Edits of large clouds.

use std::time::Duration;

use becalm_renderer::Point;
use becalm_renderer::glam::Vec3;
use fastrand::Rng;

use super::points::{COUNT, SOURCE, cube, indexed};
use super::time;
use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::pick::OurPick;
use crate::scenes::{Scene, signed};
use crate::timing::{median, medians};

#[derive(Clone, Copy, Debug)]
enum Edit {
    Recolouring,
    Moving,
    Appending,
}

fn frame_of(gpu: &Gpu, points: Vec<Point>) -> OurFrame {
    OurFrame::of(gpu, &[indexed(points)], Scene::Cube.settings())
}

fn anywhere(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| signed(random)))
}

/// Times an edit with its `prepare`, and then lets the GPU catch up.
fn time_edit(gpu: &Gpu, frame: &mut OurFrame, edit: impl FnOnce(&mut OurFrame)) -> Duration {
    let taken = time(|| {
        edit(frame);
        frame.prepare();
    });
    gpu.queue.submit([]);
    gpu.wait();
    taken
}

/// The worst of recolouring, moving and appending one point with its `prepare`, at 1M over at 10,000.
pub(super) fn edit_growth(gpu: &Gpu) -> f64 {
    let mut frames = [COUNT, 10_000].map(|count| frame_of(gpu, cube(count)));
    let mut random = Rng::with_seed(5);
    let mut worst = 0.0_f64;
    for edit in [Edit::Recolouring, Edit::Moving, Edit::Appending] {
        let mut times = [Vec::new(), Vec::new()];
        for turn in 0..2000 {
            let side = turn / 10 % 2;
            let points = frames[side].layer.cloud(SOURCE).unwrap().points();
            let index = random.u32(..points.len() as u32);
            let mut point = points[index as usize];
            match edit {
                Edit::Recolouring => point.color[0] = point.color[0].wrapping_add(128),
                Edit::Moving | Edit::Appending => point.position = anywhere(&mut random),
            }
            times[side].push(time_edit(gpu, &mut frames[side], |frame| match edit {
                Edit::Appending => _ = frame.layer.append(SOURCE, &[point]).unwrap(),
                _ => frame.layer.edit(SOURCE, &[(index, point)]).unwrap(),
            }));
        }
        let [large, small] = times.map(median);
        println!("  {edit:?} one point: {large:.1?} among 1M, {small:.1?} among 10,000");
        worst = worst.max(large.div_duration_f64(small));
    }
    worst
}

/// Moving all of 1M points by `edit`, over doing so by `set_points` with a new index.
pub(super) fn edit_all_over_rebuild(gpu: &Gpu) -> f64 {
    let mut points = cube(COUNT);
    let [mut edited, mut rebuilt] = [(); 2].map(|()| frame_of(gpu, points.clone()));
    let mut random = Rng::with_seed(6);
    let mut edit_times = Vec::new();
    let mut rebuild_times = Vec::new();
    for _ in 0..5 {
        points.iter_mut().for_each(|point| point.position = anywhere(&mut random));
        let numbered: Vec<_> = (0..).zip(points.iter().copied()).collect();
        let edit = |frame: &mut OurFrame| frame.layer.edit(SOURCE, &numbered).unwrap();
        edit_times.push(time_edit(gpu, &mut edited, edit));
        let copy = points.clone();
        let rebuild = |frame: &mut OurFrame| frame.layer.set_points(SOURCE, indexed(copy)).unwrap();
        rebuild_times.push(time_edit(gpu, &mut rebuilt, rebuild));
    }
    hover_both(gpu, [edited, rebuilt], 1);
    let [edit, rebuild] = [edit_times, rebuild_times].map(median);
    println!(
        "  moving all of 1M points: {edit:.1?} by edit, {rebuild:.1?} by a new cloud and index"
    );
    edit.div_duration_f64(rebuild)
}

/// What was measured of a cloud that grew.
#[derive(Debug)]
pub(super) struct Stream {
    /// The slowest `prepare` over the median.
    pub(super) spike: f64,
    pub(super) hover: Duration,
    /// A hover in the same cloud, built at once.
    pub(super) fresh_hover: Duration,
}

/// Grows a cloud by 1% a frame for 100 frames, to about 1M.
pub(super) fn stream(gpu: &Gpu) -> Stream {
    let points = cube(COUNT + 10_000);
    let mut len = 370_000;
    let mut frame = frame_of(gpu, points[..len].to_vec());
    let mut times = Vec::new();
    for _ in 0..100 {
        frame.layer.append(SOURCE, &points[len..len + len / 100]).unwrap();
        len += len / 100;
        times.push(time_edit(gpu, &mut frame, |_| {}));
    }
    let slowest = times.iter().copied().max().unwrap();
    let middle = median(times);
    println!("  prepare while points stream: median {middle:.1?}, slowest {slowest:.1?}");
    let [hover, fresh_hover] = hover_both(gpu, [frame, frame_of(gpu, points[..len].to_vec())], 100);
    Stream { spike: slowest.div_duration_f64(middle), hover, fresh_hover }
}

/// The median hover in each of two frames of the same points, which must give the same answers.
fn hover_both(gpu: &Gpu, frames: [OurFrame; 2], rounds: usize) -> [Duration; 2] {
    let [mut first, mut second] = frames.map(|frame| OurPick::of(gpu, frame));
    let hovers =
        |ours: &mut OurPick, answers: &mut Vec<_>, pointers: &mut dyn Iterator<Item = _>| {
            answers.push(ours.pick(gpu, pointers.next().unwrap()));
        };
    let [mut first_answers, mut second_answers] = [Vec::new(), Vec::new()];
    let [mut first_pointers, mut second_pointers] = [(); 2].map(|()| Scene::Cube.pointers());
    let times = medians(
        rounds,
        [
            (10, &mut || hovers(&mut first, &mut first_answers, &mut first_pointers)),
            (10, &mut || hovers(&mut second, &mut second_answers, &mut second_pointers)),
        ],
    );
    assert_eq!(first_answers, second_answers);
    times
}
