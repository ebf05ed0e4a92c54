//! The scenes of meshes in which a hover is hardest.

use std::f32::consts::TAU;

use becalm_renderer::PickerConfig;
use becalm_renderer::glam::{Mat4, Quat, Vec3};
use becalm_renderer::instancing::Instance;
use becalm_renderer::picking::{LogicalPos, View};
use fastrand::Rng;

use super::crowd::{Crowd, MILLION, anywhere, hover, placed, scattered, view_from};
use super::shapes::Shape;
use crate::gpu::Gpu;
use crate::pick::OurPick;
use crate::scenes::{SIZE, Scene, signed};
use crate::timing::{median, print_time};

/// Takes a scene's name, and a hover at a new pointer.
type Measure<'a> = dyn FnMut(&str, &mut dyn FnMut()) + 'a;

/// How a scene is hovered.
#[derive(Clone, Copy)]
struct Hovers {
    radius_px: u32,
    /// How far the pointers lie from the middle of the frame, in x and in y.
    reach_px: [f32; 2],
    /// How many are compared with a picker that draws everything, which takes a frame's time.
    checks: usize,
}

/// Over a cube of side 2 that is seen from 3 away.
const USUAL: Hovers = Hovers { radius_px: 0, reach_px: [300.0; 2], checks: 3 };

/// Sets up each scene in turn, and gives `measure` its name and a hover at a new pointer.
///
/// # Panics
/// If an answer differs from that of a picker that draws everything, or few are hits.
pub fn picks(gpu: &Gpu, measure: &mut Measure<'_>) {
    let mut rng = Rng::with_seed(3);
    one_large_mesh(gpu, measure);
    props(gpu, measure, &mut rng);
    thin_instances(gpu, measure, &mut rng);
    many_cubes(gpu, measure, &mut rng);
    translucent_cubes(gpu, measure, &mut rng);
    many_models(measure, &mut rng);
}

fn one_large_mesh(gpu: &Gpu, measure: &mut Measure<'_>) {
    let hovers = Hovers { reach_px: [250.0; 2], ..USUAL };
    let alone = |ball: Shape| Crowd::new(gpu, &[ball.white()], near(), [Instance::default()]);
    hovers.run(gpu, measure, "one mesh of 1M triangles", &alone(Shape::ball(708)));
    let mut crowd = alone(Shape::ball(708).shuffled());
    hovers.run(gpu, measure, "the same, shuffled", &crowd);
    crowd.frame(gpu, |crowd| crowd.view = far());
    let hovers = Hovers { radius_px: 10, reach_px: [36.0; 2], ..USUAL };
    hovers.run(gpu, measure, "the same, from 30 away, radius 10", &crowd);
}

fn props(gpu: &Gpu, measure: &mut Measure<'_>, rng: &mut Rng) {
    let props = (0..40_000).map(|index| {
        let cell = Vec3::new((index % 200) as f32 - 99.5, 0.3, -(index / 200) as f32);
        let place = cell * 3.0 + anywhere(rng) * Vec3::new(0.5, 0.0, 0.5);
        placed(Mat4::from_translation(place) * Mat4::from_rotation_y(rng.f32() * TAU))
    });
    let view = view_from(Vec3::new(0.0, 1.6, 20.0));
    let crowd = Crowd::new(gpu, &[Shape::ball(32).white()], view, props);
    let hovers = Hovers { radius_px: 0, reach_px: [900.0, 6.0], checks: 1 };
    hovers.run(gpu, measure, "40,000 props of 2,048 triangles, at eye level", &crowd);
    let hovers = Hovers { radius_px: 5, reach_px: [900.0, 12.0], checks: 0 };
    hovers.run(gpu, measure, "the same, radius 5", &crowd);
}

fn thin_instances(gpu: &Gpu, measure: &mut Measure<'_>, rng: &mut Rng) {
    let edges = (0..30_000).map(|_| {
        let from = anywhere(rng);
        let to = anywhere(rng);
        let turn = Quat::from_rotation_arc(Vec3::X, (to - from).normalize());
        let scale = Vec3::new(from.distance(to) / 2.0, 0.001, 0.001);
        placed(Mat4::from_scale_rotation_translation(scale, turn, from.midpoint(to)))
    });
    let crowd = Crowd::new(gpu, &[Shape::cube().white()], near(), edges);
    USUAL.run(gpu, measure, "30,000 long thin instances", &crowd);
}

fn many_cubes(gpu: &Gpu, measure: &mut Measure<'_>, rng: &mut Rng) {
    let tiny = (0..100_000).map(|_| placed(scattered(rng, 100_000)));
    let crowd = Crowd::new(gpu, &[Shape::cube().white()], far(), tiny);
    let hovers = Hovers { radius_px: 5, reach_px: [34.0; 2], ..USUAL };
    hovers.run(gpu, measure, "100,000 tiny cubes from 30 away, radius 5", &crowd);

    let mut crowd = Crowd::of_cubes(gpu, MILLION, 1.0);
    crowd.frame(gpu, |crowd| (0..MILLION).for_each(|at| crowd.jump(rng, at)));
    let hovers = Hovers { checks: 1, ..USUAL };
    hovers.run(gpu, measure, "1M cubes, all moved once and then still", &crowd);
}

/// A ray passes through about 150 of them.
fn translucent_cubes(gpu: &Gpu, measure: &mut Measure<'_>, rng: &mut Rng) {
    let mut crowd_of = |model_count| {
        let models: Vec<_> = (0..model_count).map(|_| Shape::cube().in_any_color(rng)).collect();
        let cubes = (0..10_000).map(|_| {
            let matrix = Mat4::from_translation(anywhere(rng)) * Mat4::from_scale(Vec3::splat(0.1));
            Instance { opacity: 0.5, ..placed(matrix) }
        });
        Crowd::new(gpu, &models, near(), cubes)
    };
    USUAL.run(gpu, measure, "10,000 translucent cubes", &crowd_of(1));
    let crowd = crowd_of(50);
    USUAL.run(gpu, measure, "the same, of 50 models", &crowd);
    let hovers = Hovers { radius_px: 5, ..USUAL };
    hovers.run(gpu, measure, "the same, radius 5", &crowd);
}

/// As a CAD export has them: boxes and round parts, each a model with a colour of its own.
///
/// What lives on a device can slow down all its work, so they get one apart from the plain hover's.
fn many_models(measure: &mut Measure<'_>, rng: &mut Rng) {
    const COUNT: usize = 5000;
    let gpu = &Gpu::open();
    let part = |_| {
        let shape = if rng.bool() { Shape::cube() } else { Shape::ball(rng.u32(4..16)) };
        shape.in_any_color(rng)
    };
    let models: Vec<_> = (0..COUNT).map(part).collect();
    let instances = (0..COUNT).map(|_| {
        let scale = (anywhere(rng) + 2.0) * 0.025;
        let turn = Quat::from_scaled_axis(anywhere(rng) * 2.0);
        placed(Mat4::from_scale_rotation_translation(scale, turn, anywhere(rng)))
    });
    let mut crowd = Crowd::new(gpu, &models, near(), instances);
    USUAL.run(gpu, measure, "5,000 instances of 5,000 models", &crowd);

    let mut points = OurPick::new(gpu, Scene::Cube, MILLION);
    let mut pointers = Scene::Cube.pointers();
    measure("1M points on the same device", &mut || _ = points.pick(gpu, pointers.next().unwrap()));

    let times = (0..300).map(|at| crowd.frame(gpu, |crowd| crowd.jump(rng, at)).time);
    print_time("moving one of those 5,000, with its prepare", median(times.collect()));
}

impl Hovers {
    fn run(self, gpu: &Gpu, measure: &mut Measure<'_>, name: &str, crowd: &Crowd) {
        let mut rng = Rng::with_seed(2);
        let mut pointer = move || {
            let along =
                |axis: usize| SIZE[axis] as f32 / 2.0 + signed(&mut rng) * self.reach_px[axis];
            let [x, y] = [0, 1].map(along);
            LogicalPos::new(x, y)
        };
        let layer = &crowd.layer;
        let mut ours = crowd.picker(gpu, self.radius_px, PickerConfig::default().candidate_bytes);
        let mut unculled = crowd.picker(gpu, self.radius_px, 0);
        for pointer in std::iter::repeat_with(&mut pointer).take(self.checks) {
            let expected = hover(gpu, &mut unculled, layer, pointer);
            assert_eq!(hover(gpu, &mut ours, layer, pointer), expected, "{name} at {pointer:?}");
        }
        let hits = (0..50).filter_map(|_| hover(gpu, &mut ours, layer, pointer())).count();
        assert!(hits >= 20, "{name}: {hits} of 50 hovers hit");
        measure(name, &mut || _ = hover(gpu, &mut ours, layer, pointer()));
    }
}

fn near() -> View {
    view_from(Vec3::Z * 3.0)
}

fn far() -> View {
    view_from(Vec3::Z * 30.0)
}
