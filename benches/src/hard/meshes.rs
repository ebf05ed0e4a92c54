//! The hardest ordinary scenes of meshes, and what one edit of a large scene costs.

use std::f32::consts::{PI, TAU};
use std::time::{Duration, Instant};

use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::glam::{Mat4, Quat, Vec3};
use becalm_renderer::instancing::{Handle, Instance};
use becalm_renderer::picking::{Hit, IdLayout, Input, LogicalPos, Source, View, Viewport};
use becalm_renderer::wgpu::TextureFormat;
use becalm_renderer::{
    Material, MeshLayer, Model, ModelId, Pickable, Picker, PickerConfig, Primitive, TargetFormat,
    Vertex,
};
use fastrand::Rng;

use crate::canvas::DEPTH_FORMAT;
use crate::gpu::Gpu;
use crate::scenes::{DEPTH, FOV_Y, NEAR, SIZE};
use crate::timing::{median, print_time};

const MILLION: usize = 1_000_000;

/// Instances of one model, prepared for one camera.
struct Crowd {
    layer: MeshLayer,
    model: ModelId,
    handles: Vec<Handle>,
    view: View,
}

impl Crowd {
    fn new(
        gpu: &Gpu,
        model: &Model,
        view: View,
        instances: impl Iterator<Item = Instance>,
    ) -> Self {
        let target = TargetFormat::new(TextureFormat::Rgba8UnormSrgb, DEPTH_FORMAT, DEPTH, 1);
        let mut layer =
            MeshLayer::new(&gpu.device, &gpu.queue, target, IdLayout::default()).unwrap();
        let model = layer.add_model(model, Source::new(0)).unwrap();
        let handles = instances.map(|instance| layer.insert(model, instance).unwrap()).collect();
        let mut crowd = Self { layer, model, handles, view };
        crowd.timed(gpu, |_| {});
        crowd
    }

    /// `count` cubes that fill a 100th of a cube of side 2, seen from 3 away.
    fn of_cubes(gpu: &Gpu, count: usize, opacity: f32) -> Self {
        let mut rng = Rng::with_seed(1);
        let cubes = (0..count).map(|_| Instance { opacity, ..placed(scattered(&mut rng, count)) });
        Self::new(gpu, &cube(), view_from(Vec3::Z * 3.0), cubes)
    }

    /// The time of an edit with its `prepare`, and the bytes that it uploads.
    fn timed(&mut self, gpu: &Gpu, edit: impl FnOnce(&mut Self)) -> (Duration, u64) {
        let start = Instant::now();
        edit(self);
        let counters = self.layer.prepare(self.view.clip_from_world()).unwrap();
        let time = start.elapsed();
        gpu.queue.submit([]);
        gpu.wait();
        (time, counters.attributes.bytes_uploaded + counters.view_bytes_uploaded)
    }

    fn jump(&mut self, rng: &mut Rng, at: usize) {
        let matrix = scattered(rng, self.handles.len());
        self.layer.set(self.handles[at], Instance::MATRIX, matrix).unwrap();
    }

    fn picker(&self, gpu: &Gpu, radius_px: u32, candidate_bytes: u64) -> Picker {
        let mut config = PickerConfig::default();
        (config.depth, config.candidate_bytes) = (DEPTH, candidate_bytes);
        let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
        picker.set_radius_px(radius_px).unwrap();
        picker.frame_drawn(self.view, &[&self.layer]).unwrap();
        picker
    }
}

/// One whole hover, from a pointer event to its answer.
pub(crate) fn hover(
    gpu: &Gpu,
    picker: &mut Picker,
    part: &dyn Pickable,
    pointer: LogicalPos,
) -> Option<Hit> {
    picker.input(Input::Left);
    picker.input(Input::Moved(pointer));
    picker.update(&[part]);
    assert!(picker.needs_poll(), "no pick was made at {pointer:?}");
    while picker.needs_poll() {
        gpu.wait();
        picker.update(&[part]);
    }
    while picker.next_event().is_some() {}
    picker.hover()
}

fn view_from(eye: Vec3) -> View {
    let projection =
        directx::perspective_infinite_reverse(FOV_Y, SIZE[0] as f32 / SIZE[1] as f32, NEAR);
    let camera = projection * look_at_mat4(eye, Vec3::Y * eye.y, Vec3::Y);
    View::new(camera, Viewport::whole(SIZE[0], SIZE[1]), 1.0).unwrap()
}

fn placed(matrix: Mat4) -> Instance {
    Instance { matrix, ..Instance::default() }
}

fn anywhere(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Places one of `count` cubes so that together they fill a 100th of a cube of side 2.
pub(crate) fn scattered(rng: &mut Rng, count: usize) -> Mat4 {
    Mat4::from_translation(anywhere(rng))
        * Mat4::from_scale(Vec3::splat((0.01 / count as f32).cbrt()))
}

/// The indices of a cube's triangles. Bits 0, 1 and 2 of an index say whether x, y and z are positive.
const CUBE_INDICES: [u32; 36] = [
    4, 5, 7, 4, 7, 6, 1, 0, 2, 1, 2, 3, 5, 1, 3, 5, 3, 7, 0, 4, 6, 0, 6, 2, 6, 7, 3, 6, 3, 2, 0, 1,
    5, 0, 5, 4,
];

/// Of side 2.
fn cube() -> Model {
    let corner =
        |bits: u32| Vertex::new([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let corners = (0..8).map(corner).collect();
    Model::new([Primitive::new(corners, CUBE_INDICES.into(), Material::default()).unwrap()])
        .unwrap()
}

/// A bumpy ball of radius about 1, with `2 * side * side` triangles.
fn ball(side: u32, shuffled: bool) -> Model {
    let vertex = |index: u32| {
        let [u, v] = [index % (side + 1), index / (side + 1)].map(|at| at as f32 / side as f32);
        let outwards = Quat::from_rotation_y(u * TAU) * Quat::from_rotation_x(v * PI) * Vec3::Y;
        let mut vertex =
            Vertex::new(outwards * (0.95 + 0.05 * (u * 8.0 * TAU).sin() * (v * 9.0 * PI).sin()));
        vertex.normal = outwards.into();
        vertex
    };
    let firsts = (0..side * side).map(|cell| cell + cell / side);
    let pair = |at: u32| [[at, at + side + 1, at + 1], [at + 1, at + side + 1, at + side + 2]];
    let mut triangles: Vec<_> = firsts.flat_map(pair).collect();
    if shuffled {
        Rng::with_seed(1).shuffle(&mut triangles);
    }
    let vertices = (0..(side + 1).pow(2)).map(vertex).collect();
    let primitive = Primitive::new(vertices, triangles.into_flattened(), Material::default());
    Model::new([primitive.unwrap()]).unwrap()
}

/// Sets up each scene in turn, and gives `measure` its name and a hover at a new pointer.
///
/// # Panics
/// If an answer differs from that of a picker that draws everything, or few are hits.
pub fn picks(gpu: &Gpu, measure: &mut dyn FnMut(&str, &mut dyn FnMut())) {
    // Pointers are spread up to `reach` pixels each way from the middle of the frame.
    let mut row = |name: &str, crowd: &Crowd, radius_px: u32, reach: [f32; 2], checks: usize| {
        let mut rng = Rng::with_seed(2);
        let mut pointer = move || {
            let [x, y] =
                [0, 1].map(|axis| SIZE[axis] as f32 / 2.0 + (rng.f32() * 2.0 - 1.0) * reach[axis]);
            LogicalPos::new(x, y)
        };
        let [mut ours, mut unculled] = [PickerConfig::default().candidate_bytes, 0]
            .map(|bytes| crowd.picker(gpu, radius_px, bytes));
        for pointer in std::iter::repeat_with(&mut pointer).take(checks) {
            let expected = hover(gpu, &mut unculled, &crowd.layer, pointer);
            assert_eq!(
                hover(gpu, &mut ours, &crowd.layer, pointer),
                expected,
                "{name} at {pointer:?}"
            );
        }
        let hits = (0..50).filter_map(|_| hover(gpu, &mut ours, &crowd.layer, pointer())).count();
        assert!(hits >= 20, "{name}: {hits} of 50 hovers hit");
        measure(name, &mut || _ = hover(gpu, &mut ours, &crowd.layer, pointer()));
    };
    let (near, far, mut rng) =
        (view_from(Vec3::Z * 3.0), view_from(Vec3::Z * 30.0), Rng::with_seed(3));

    for (shuffled, name) in [(false, "one mesh of 1M triangles"), (true, "the same, shuffled")] {
        let mut crowd =
            Crowd::new(gpu, &ball(708, shuffled), near, [Instance::default()].into_iter());
        row(name, &crowd, 0, [250.0; 2], 3);
        if shuffled {
            crowd.timed(gpu, |crowd| crowd.view = far);
            row("the same, from 30 away, radius 10", &crowd, 10, [36.0; 2], 3);
        }
    }

    let props = (0..40_000).map(|index| {
        let cell = Vec3::new((index % 200) as f32 - 99.5, 0.3, -(index / 200) as f32);
        let place = cell * 3.0 + anywhere(&mut rng) * Vec3::new(0.5, 0.0, 0.5);
        placed(Mat4::from_translation(place) * Mat4::from_rotation_y(rng.f32() * TAU))
    });
    let crowd = Crowd::new(gpu, &ball(32, false), view_from(Vec3::new(0.0, 1.6, 20.0)), props);
    row("40,000 props of 2,048 triangles, at eye level", &crowd, 0, [900.0, 6.0], 1);
    row("the same, radius 5", &crowd, 5, [900.0, 12.0], 0);

    let edges = (0..30_000).map(|_| {
        let (from, to) = (anywhere(&mut rng), anywhere(&mut rng));
        let turn = Quat::from_rotation_arc(Vec3::X, (to - from).normalize());
        let scale = Vec3::new(from.distance(to) / 2.0, 0.001, 0.001);
        placed(Mat4::from_scale_rotation_translation(scale, turn, from.midpoint(to)))
    });
    row("30,000 long thin instances", &Crowd::new(gpu, &cube(), near, edges), 0, [300.0; 2], 3);

    let tiny = (0..100_000).map(|_| placed(scattered(&mut rng, 100_000)));
    let crowd = Crowd::new(gpu, &cube(), far, tiny);
    row("100,000 tiny cubes from 30 away, radius 5", &crowd, 5, [34.0; 2], 3);

    let mut crowd = Crowd::of_cubes(gpu, MILLION, 1.0);
    crowd.timed(gpu, |crowd| (0..MILLION).for_each(|at| crowd.jump(&mut rng, at)));
    row("1M cubes, all moved once and then still", &crowd, 0, [300.0; 2], 1);
}

/// The worst single edit with its `prepare`, among a million instances over among 10,000.
///
/// # Panics
/// If an edit uploads more than 64 KiB.
pub fn edit_growth(gpu: &Gpu) -> f64 {
    type Edit = fn(&mut Crowd, &mut Rng, usize);
    let remove: Edit = |crowd, _, at| _ = crowd.layer.remove(crowd.handles[at]).unwrap();
    let insert: Edit = |crowd, rng, at| {
        let instance = placed(scattered(rng, crowd.handles.len()));
        crowd.handles[at] = crowd.layer.insert(crowd.model, instance).unwrap();
    };
    let hide: Edit =
        |crowd, _, at| crowd.layer.set(crowd.handles[at], Instance::OPACITY, 0.0).unwrap();
    let opaque = [("removing", remove), ("inserting", insert), ("hiding", hide)];
    let translucent = [("moving a translucent", Crowd::jump as Edit)];

    let (mut rng, mut worst) = (Rng::with_seed(4), 0.0f64);
    for (opacity, edits) in [(1.0, &opaque[..]), (0.5, &translucent)] {
        let mut crowds = [10_000, MILLION].map(|count| Crowd::of_cubes(gpu, count, opacity));
        let mut times = vec![[vec![], vec![]]; edits.len()];
        for _ in 0..300 {
            for (size, crowd) in crowds.iter_mut().enumerate() {
                let at = rng.usize(..crowd.handles.len());
                for ((name, edit), times) in edits.iter().zip(&mut times) {
                    let (time, bytes) = crowd.timed(gpu, |crowd| edit(crowd, &mut rng, at));
                    assert!(bytes <= 64 << 10, "{name} one instance uploaded {bytes} bytes");
                    times[size].push(time);
                }
            }
        }
        for ((name, _), times) in edits.iter().zip(times) {
            let [few, many] = times.map(median);
            print_time(&format!("{name} one of 10,000 instances"), few);
            print_time(&format!("{name} one of 1M"), many);
            worst = worst.max(many.div_duration_f64(few));
        }
    }
    worst
}

/// The slowest `prepare` over the median, while a different 1% of a million instances jumps in
/// each of 150 frames.
pub fn prepare_spike(gpu: &Gpu) -> f64 {
    let (mut crowd, mut rng) = (Crowd::of_cubes(gpu, MILLION, 1.0), Rng::with_seed(5));
    let mut frame = || {
        for _ in 0..MILLION / 100 {
            let at = rng.usize(..MILLION);
            crowd.jump(&mut rng, at);
        }
        crowd.timed(gpu, |_| {}).0
    };
    // The first frame also compiles the scatter shader, which later frames reuse.
    let times: Vec<_> = std::iter::repeat_with(&mut frame).skip(1).take(150).collect();
    let slowest = times.iter().copied().max().unwrap_or_default();
    let usual = median(times);
    print_time("a prepare with 1% of 1M instances jumping", usual);
    print_time("the slowest of them", slowest);
    slowest.div_duration_f64(usual)
}
