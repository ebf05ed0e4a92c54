//! Hard clouds, and edits of clouds.

use std::f32::consts::FRAC_PI_2;
use std::time::Duration;

use becalm_renderer::glam::camera::rh::proj::directx;
use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{Input, LogicalPos, Source};
use becalm_renderer::uniforms::{Bias, PointSettings};
use becalm_renderer::{Cloud, Point};
use fastrand::Rng;

use super::time;
use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::pick::OurPick;
use crate::scenes::{SIZE, Scene, pointers_within, signed};
use crate::timing::{median, medians};

const COUNT: usize = 1_000_000;
const SOURCE: Source = Source::new(0);

/// The cube, with magnitudes from 0 to 1.
fn cube(count: usize) -> Vec<Point> {
    let mut random = Rng::with_seed(3);
    let mut points: Vec<_> = Scene::Cube.positions(count).into_iter().map(Point::new).collect();
    points.iter_mut().for_each(|point| point.magnitude = random.f32());
    points
}

fn indexed(points: Vec<Point>) -> Cloud {
    let cloud = Cloud::new(points);
    cloud.build_index().unwrap();
    cloud
}

/// The cube's camera, moved back to this distance.
fn from(distance: f32) -> PointSettings {
    let mut settings = Scene::Cube.settings();
    settings.view_proj *= Mat4::from_translation(Vec3::Z * (settings.camera_position.z - distance));
    settings.camera_position.z = distance;
    settings
}

/// Hands each scene's name, and a hover at a new pointer in it, to `measure`.
pub(super) fn picks(gpu: &Gpu, measure: &mut dyn FnMut(&str, &mut dyn FnMut())) {
    let mut row = |name,
                   clouds: &[Cloud],
                   settings,
                   (radius_px, padding_px),
                   pointers: &mut dyn Iterator<Item = LogicalPos>| {
        let frame = OurFrame::of(gpu, clouds, settings);
        let [mut ours, mut whole] = [true, false].map(|culls| frame.picker(gpu, culls));
        for picker in [&mut ours, &mut whole] {
            picker.set_radius_px(radius_px).unwrap();
            picker.set_padding_px(padding_px).unwrap();
        }
        for pointer in pointers.take(2) {
            assert_eq!(
                frame.hover(gpu, &mut ours, pointer),
                frame.hover(gpu, &mut whole, pointer),
                "{name}"
            );
        }
        measure(name, &mut || _ = frame.hover(gpu, &mut ours, pointers.next().unwrap()));
    };
    let within = pointers_within;
    let off_middle = |at: &LogicalPos| {
        Vec2::new(at.x, at.y).distance(Vec2::from(SIZE.map(|side| side as f32 / 2.0)))
    };
    let beside = || within(19.0).filter(|at| (11.0..19.0).contains(&off_middle(at)));

    let one = [indexed(cube(COUNT))];
    row(
        "1M points from 300 away, radius 10, on them",
        &one,
        from(300.0),
        (10, 4.0),
        &mut within(8.0),
    );
    row("the same, just beside them", &one, from(300.0), (10, 4.0), &mut beside());
    let mut small = from(30.0);
    small.point_size_px = 1.0;
    row(
        "from 30 away, 1 px points, no padding, radius 10",
        &one,
        small,
        (10, 0.0),
        &mut within(38.0),
    );
    let mut filtered = from(300.0);
    filtered.bias = Bias::VolumeLimited { abs_mag_limit: 0.002 };
    row("from 300 away, 0.2% shown, radius 10", &one, filtered, (10, 4.0), &mut within(14.0));

    // The map is 54 px wide.
    let flatten = |point: &Point| Point::new(point.position.with_y(0.0));
    let mut map = from(3.0);
    map.view_proj = directx::orthographic(-35.6, 35.6, -20.0, 20.0, 10.0, -10.0)
        * Mat4::from_rotation_x(FRAC_PI_2);
    let flat = [indexed(one[0].points().iter().map(flatten).collect())];
    row("a flat map, orthographic, turned a quarter", &flat, map, (0, 4.0), &mut within(27.0));

    let (spots, mut random) = (Scene::Cube.positions(50), Rng::with_seed(4));
    let copies = [indexed((0..COUNT).map(|_| Point::new(spots[random.usize(..50)])).collect())];
    row("1M points at 50 positions, radius 5", &copies, from(30.0), (5, 4.0), &mut within(32.0));

    let thirty: Vec<_> =
        one[0].points().chunks(COUNT.div_ceil(30)).map(|part| indexed(part.to_vec())).collect();
    row(
        "30 clouds in one place, radius 10",
        &thirty,
        from(3.0),
        (10, 4.0),
        &mut Scene::Cube.pointers(),
    );
}

/// Prints the cost of a pick whose search can prune nothing.
pub(super) fn print_unprunable(gpu: &Gpu) {
    let mut settings = from(300.0);
    settings.bias = Bias::VolumeLimited { abs_mag_limit: -1.0 };
    let frame = OurFrame::of(gpu, &[indexed(cube(COUNT))], settings);
    let (mut picker, mut searches) = (frame.picker(gpu, true), Vec::new());
    for pointer in pointers_within(1.5).take(9) {
        picker.input(Input::Moved(pointer));
        searches.push(time(|| picker.update(&[&frame.layer])));
        gpu.wait();
    }
    println!("  a search that gives up, with the recording of its pick: {:.1?}", median(searches));
    let unindexed = OurFrame::of(gpu, &[Cloud::new(cube(COUNT))], settings);
    let [mut ours, mut whole] = [frame, unindexed].map(|frame| {
        let (mut picker, mut pointers) = (frame.picker(gpu, true), pointers_within(1.5));
        move || _ = frame.hover(gpu, &mut picker, pointers.next().unwrap())
    });
    let [ours, whole] = medians(9, [(1, &mut ours), (1, &mut whole)]);
    println!("  1M points from 300 away, all filtered out: {ours:.1?}; with no index {whole:.1?}");
}

/// The worst of recolouring, moving and appending one point with its `prepare`, at 1M over at 10,000.
pub(super) fn edit_growth(gpu: &Gpu) -> f64 {
    let mut frames =
        [COUNT, 10_000].map(|count| OurFrame::of(gpu, &[indexed(cube(count))], from(3.0)));
    let (mut random, mut worst) = (Rng::with_seed(5), 0.0_f64);
    for edit in ["recolouring", "moving", "appending"] {
        let mut times = [Vec::new(), Vec::new()];
        for turn in 0..2000 {
            let frame = &mut frames[turn / 10 % 2];
            let points = frame.layer.cloud(SOURCE).unwrap().points();
            let index = random.u32(..points.len() as u32);
            let mut point = points[index as usize];
            match edit {
                "recolouring" => point.color[0] = point.color[0].wrapping_add(128),
                _ => point.position = Vec3::from([(); 3].map(|()| signed(&mut random))),
            }
            times[turn / 10 % 2].push(time(|| {
                match edit {
                    "appending" => _ = frame.layer.append(SOURCE, &[point]).unwrap(),
                    _ => frame.layer.edit(SOURCE, &[(index, point)]).unwrap(),
                }
                frame.prepare();
            }));
            gpu.queue.submit([]);
            gpu.wait();
        }
        let [large, small] = times.map(median);
        println!("  {edit} one point: {large:.1?} among 1M, {small:.1?} among 10,000");
        worst = worst.max(large.div_duration_f64(small));
    }
    worst
}

/// Grows a cloud by 1% a frame for 100 frames, to about 1M. Gives the slowest `prepare` over the median,
/// and the time of a hover in it and in the same cloud built fresh.
pub(super) fn stream(gpu: &Gpu) -> (f64, [Duration; 2]) {
    let (points, mut len) = (cube(COUNT + 10_000), 370_000);
    let mut frame = OurFrame::of(gpu, &[indexed(points[..len].to_vec())], from(3.0));
    let mut times = Vec::new();
    for _ in 0..100 {
        frame.layer.append(SOURCE, &points[len..len + len / 100]).unwrap();
        len += len / 100;
        times.push(time(|| frame.prepare()));
        gpu.queue.submit([]);
        gpu.wait();
    }
    let (slowest, middle) = (times.iter().copied().max().unwrap(), median(times));
    println!("  prepare while points stream: median {middle:.1?}, slowest {slowest:.1?}");
    let fresh = OurFrame::of(gpu, &[indexed(points[..len].to_vec())], from(3.0));
    let mut answers = [Vec::new(), Vec::new()];
    let mut lists = answers.iter_mut();
    let [mut edited, mut fresh] = [frame, fresh].map(|frame| {
        let (mut ours, mut pointers, list) =
            (OurPick::of(gpu, frame), Scene::Cube.pointers(), lists.next().unwrap());
        move || list.push(ours.pick(gpu, pointers.next().unwrap()))
    });
    let hovers = medians(100, [(10, &mut edited), (10, &mut fresh)]);
    drop((edited, fresh));
    assert_eq!(answers[0], answers[1]);
    (slowest.div_duration_f64(middle), hovers)
}
