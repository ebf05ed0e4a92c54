//! Clouds that are hard to pick in.

use std::f32::consts::{FRAC_PI_2, TAU};

use becalm_renderer::glam::camera::rh::proj::directx;
use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{DepthDirection, LogicalPos, Source};
use becalm_renderer::uniforms::{Bias, PointSettings};
use becalm_renderer::{Cloud, Point};
use fastrand::Rng;

use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::scenes::{SIZE, Scene, pointers_within, signed};

pub(super) const COUNT: usize = 1_000_000;
pub(super) const SOURCE: Source = Source::new(0);

/// The cube, with magnitudes from 0 to 1.
pub(super) fn cube(count: usize) -> Vec<Point> {
    let mut random = Rng::with_seed(3);
    let mut points: Vec<_> = Scene::Cube.positions(count).into_iter().map(Point::new).collect();
    points.iter_mut().for_each(|point| point.magnitude = random.f32());
    points
}

pub(super) fn indexed(points: Vec<Point>) -> Cloud {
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

fn limited(mut settings: PointSettings, abs_mag_limit: f32) -> PointSettings {
    settings.bias = Bias::VolumeLimited { abs_mag_limit };
    settings
}

/// How a scene is hovered.
#[derive(Clone, Copy, Debug)]
struct Hover {
    radius_px: u32,
    padding_px: f32,
    /// The pointer is within this many pixels each way of the frame's middle.
    within_px: f32,
    /// Unless this is 0, it is at least so far from the middle, and within a circle.
    beyond_px: f32,
}

impl Hover {
    /// With the default padding.
    fn new(radius_px: u32, within_px: f32) -> Self {
        Self { radius_px, padding_px: 4.0, within_px, beyond_px: 0.0 }
    }

    fn pointers(self) -> impl Iterator<Item = LogicalPos> {
        let middle = Vec2::from(SIZE.map(|side| side as f32 / 2.0));
        pointers_within(self.within_px).filter(move |at| {
            let off_middle = Vec2::new(at.x, at.y).distance(middle);
            self.beyond_px == 0.0 || (self.beyond_px..self.within_px).contains(&off_middle)
        })
    }
}

struct Report<'a> {
    gpu: &'a Gpu,
    measure: &'a mut dyn FnMut(&str, &mut dyn FnMut()),
}

impl Report<'_> {
    /// Checks one hover against drawing everything, which takes most of a second, and measures many.
    fn row(&mut self, name: &str, frame: &mut OurFrame, settings: PointSettings, hover: Hover) {
        let gpu = self.gpu;
        frame.settings = settings;
        frame.prepare();
        let [mut ours, mut whole] = [true, false].map(|culls| frame.picker(gpu, culls));
        for picker in [&mut ours, &mut whole] {
            picker.set_radius_px(hover.radius_px).unwrap();
            picker.set_padding_px(hover.padding_px).unwrap();
        }
        // A hit shows more than a miss, if the scene has any.
        let is_hit = |&pointer: &LogicalPos| frame.hover(gpu, &mut ours, pointer).is_some();
        let mut pointers = hover.pointers();
        let pointer = hover.pointers().take(20).find(is_hit).or(pointers.next()).unwrap();
        let expected = frame.hover(gpu, &mut whole, pointer);
        assert_eq!(frame.hover(gpu, &mut ours, pointer), expected, "{name}");
        (self.measure)(name, &mut || _ = frame.hover(gpu, &mut ours, pointers.next().unwrap()));
    }

    fn frame(&self, clouds: &[Cloud]) -> OurFrame {
        OurFrame::of(self.gpu, clouds, Scene::Cube.settings())
    }
}

/// Hands each scene's name, and a hover at a new pointer in it, to `measure`.
pub(super) fn picks(gpu: &Gpu, measure: &mut dyn FnMut(&str, &mut dyn FnMut())) {
    let report = &mut Report { gpu, measure };
    let points = cube(COUNT);
    from_afar(report, &points);
    with_a_hole(report, &points);
    with_a_hole_among_the_faint(report, &points);
    with_ties(report, &points);
    plots(report);
}

fn from_afar(report: &mut Report<'_>, points: &[Point]) {
    let frame = &mut report.frame(&[indexed(points.to_vec())]);
    let far = from(300.0);
    report.row("1M points from 300 away, radius 10, on them", frame, far, Hover::new(10, 8.0));
    let beside = Hover { beyond_px: 11.0, ..Hover::new(10, 19.0) };
    report.row("the same, just beside them", frame, far, beside);
    report.row("the same, radius 0, around their edge", frame, far, Hover::new(0, 10.0));

    let mut small = from(30.0);
    small.point_size_px = 1.0;
    let unpadded = Hover { padding_px: 0.0, ..Hover::new(10, 38.0) };
    report.row("from 30 away, 1 px points, no padding, radius 10", frame, small, unpadded);

    let few = limited(far, 0.002);
    report.row("from 300 away, 0.2% shown, radius 10", frame, few, Hover::new(10, 14.0));
    let none = limited(far, -1.0);
    report.row("from 300 away, all filtered out, radius 8", frame, none, Hover::new(8, 1.5));
}

/// From 30 away, the hole is 44 px wide.
fn is_in_the_hole(point: &Point) -> bool {
    point.position.truncate().length() < 0.7
}

/// The points near the pointer are hidden in each of three ways.
fn with_a_hole(report: &mut Report<'_>, points: &[Point]) {
    let mut points = points.to_vec();
    let mut hole = Vec::new();
    for (index, point) in (0..).zip(&mut points) {
        if is_in_the_hole(point) {
            point.magnitude += 2.0;
            point.estimated = true;
            hole.push(index);
        }
    }
    let frame = &mut report.frame(&[indexed(points)]);
    let hover = Hover::new(8, 8.0);
    let bright = limited(from(30.0), 1.0);
    report.row("from 30 away, a hole by a magnitude limit, radius 8", frame, bright, hover);
    let mut real = from(30.0);
    real.real_only = true;
    report.row("the same by real_only", frame, real, hover);
    frame.layer.set_hidden(SOURCE, &hole, true).unwrap();
    report.row("the same by set_hidden", frame, from(30.0), hover);
}

/// A limit hides the faint half of the cloud, and `set_hidden` the bright points near the pointer.
fn with_a_hole_among_the_faint(report: &mut Report<'_>, points: &[Point]) {
    const LIMIT: f32 = 0.5;
    let mut hole = Vec::new();
    for (index, point) in (0..).zip(points) {
        if is_in_the_hole(point) && point.magnitude <= LIMIT {
            hole.push(index);
        }
    }
    let frame = &mut report.frame(&[indexed(points.to_vec())]);
    frame.layer.set_hidden(SOURCE, &hole, true).unwrap();
    let bright = limited(from(30.0), LIMIT);
    report.row(
        "the same, half by a limit and half by set_hidden",
        frame,
        bright,
        Hover::new(8, 8.0),
    );
}

fn with_ties(report: &mut Report<'_>, points: &[Point]) {
    // The map is 54 px wide.
    let flatten = |point: &Point| Point::new(point.position.with_y(0.0));
    let mut map = from(3.0);
    map.view_proj = directx::orthographic(-35.6, 35.6, -20.0, 20.0, 10.0, -10.0)
        * Mat4::from_rotation_x(FRAC_PI_2);
    let flat = &mut report.frame(&[indexed(points.iter().map(flatten).collect())]);
    report.row("a flat map, orthographic, turned a quarter", flat, map, Hover::new(0, 27.0));

    let spots = Scene::Cube.positions(50);
    let mut random = Rng::with_seed(4);
    let copies = (0..COUNT).map(|_| Point::new(spots[random.usize(..spots.len())])).collect();
    let copies = &mut report.frame(&[indexed(copies)]);
    report.row("1M points at 50 positions, radius 5", copies, from(30.0), Hover::new(5, 32.0));

    let parts = points.chunks(COUNT.div_ceil(30));
    let thirty = &mut report.frame(&parts.map(|it| indexed(it.to_vec())).collect::<Vec<_>>());
    let settings = Scene::Cube.settings();
    let all_over = Hover::new(10, settings.px_per_rad / Scene::Cube.eye().z);
    report.row("30 clouds in one place, radius 10", thirty, settings, all_over);
}

/// Twenty normal clusters at z = 0, mostly within 1 of the origin.
fn clusters() -> Vec<Point> {
    let random = &mut Rng::with_seed(7);
    let centres = [(); 20].map(|()| Vec2::new(signed(random), signed(random)) * 0.8);
    let point = |_| {
        let cluster = random.usize(..centres.len());
        let deviation = 0.02 + 0.004 * cluster as f32;
        let distance = deviation * (-2.0 * (1.0 - random.f32()).ln()).sqrt();
        let offset = Vec2::from_angle(random.f32() * TAU) * distance;
        Point::new((centres[cluster] + offset).extend(0.0))
    };
    (0..COUNT).map(point).collect()
}

/// An orthographic camera's two planes. A plot at z = 0 has depth 0 if `near` is 0, and 1 if `far` is.
#[derive(Clone, Copy, Debug)]
struct Planes {
    near: f32,
    far: f32,
}

fn plots(report: &mut Report<'_>) {
    let cloud = [indexed(clusters())];
    let standard =
        &mut OurFrame::with_depth(report.gpu, &cloud, from(3.0), DepthDirection::Standard);
    let reversed = &mut report.frame(&cloud);
    plot_on(report, "near", Planes { near: 0.0, far: 1.0 }, standard, reversed);
    plot_on(report, "far", Planes { near: -1.0, far: 0.0 }, standard, reversed);
}

/// The plot at each zoom and radius, and the hardest of those under reversed depth.
fn plot_on(
    report: &mut Report<'_>,
    plane: &str,
    planes: Planes,
    standard: &mut OurFrame,
    reversed: &mut OurFrame,
) {
    const UNZOOMED_PX: f32 = SIZE[1] as f32 / 2.0;
    let camera = |zoomed_out: f32, near: f32, far: f32| {
        let [x, y] = SIZE.map(|side| side as f32 / 2.0 / UNZOOMED_PX * zoomed_out);
        let mut settings = Scene::Cube.settings();
        settings.view_proj = directx::orthographic(-x, x, -y, y, near, far);
        settings
    };
    let Planes { near, far } = planes;
    for zoomed_out in [1.0, 4.0, 10.0] {
        for radius_px in [0, 8] {
            let name = format!("a plot on the {plane} plane, 1:{zoomed_out}, radius {radius_px}");
            let hover = Hover::new(radius_px, UNZOOMED_PX / zoomed_out);
            report.row(&name, standard, camera(zoomed_out, near, far), hover);
        }
    }
    let name = format!("the last on the {plane} plane of reversed depth");
    let hover = Hover::new(8, UNZOOMED_PX / 10.0);
    // Swapping the planes reverses depth.
    report.row(&name, reversed, camera(10.0, far, near), hover);
}
