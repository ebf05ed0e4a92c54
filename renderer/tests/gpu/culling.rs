//! Culled picks against picks that draw everything, on random scenes.

use std::cell::RefCell;

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::picking::{DepthDirection, LogicalPos, LogicalRect, Mode, Source};
use becalm_renderer::uniforms::Bias;
use becalm_renderer::{Pickable, Picker, Point};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use crate::stage::{SIZE, Stage, WALL, indexed};
use crate::support::{Gpu, seeded};

#[derive(Clone, Debug)]
struct Case {
    clouds: Vec<Vec<Point>>,
    walls: Vec<[Vec3; 3]>,
    eye: Vec3,
    /// Added to everything: far from the origin, f32 rounds coarsely.
    origin: Vec3,
    orthographic: bool,
    size_px: f32,
    padding_px: f32,
    radius_px: u32,
    real_only: bool,
    bias: Bias,
    depth_fade: bool,
    modes: [Mode; 3],
    pointers: Vec<[f32; 2]>,
}

fn position() -> impl Strategy<Value = Vec3> {
    // Coordinates from a short list give duplicates and equal depths.
    let coordinate = || prop_oneof![-1.0_f32..1.0, select(vec![-0.5, 0.0, 0.25])];
    [coordinate(), coordinate(), coordinate()].prop_map(Vec3::from)
}

/// Drawn straight from the generator, since a strategy for each point is slow.
fn cloud() -> impl Strategy<Value = Vec<Point>> {
    (0..700, prop::bool::weighted(0.3)).prop_perturb(|(count, flat), mut rng| {
        let mut unit = move || (rng.next_u32() >> 8) as f32 / (1 << 24) as f32;
        let point = |_| {
            let [x, y, z] = [(); 3].map(|()| match unit() * 2.0 - 1.0 {
                at if unit() < 0.5 => (at * 2.0).round() / 4.0,
                at => at,
            });
            let mut point = Point::new([x, y, if flat { 0.0 } else { z }]);
            point.radius = match unit() {
                ..0.002 => 50.0 * unit(),
                ..0.25 => 0.1 * unit(),
                _ => 0.0,
            };
            point.estimated = unit() < 0.5;
            point.magnitude = unit() * 2.0 - 1.0;
            point.weight = match unit() {
                ..0.2 => 0.0,
                ..0.5 => unit() / 1000.0,
                _ => 1.0,
            };
            point
        };
        (0..count).map(point).collect()
    })
}

prop_compose! {
    fn case()(
        clouds in prop::collection::vec(cloud(), 1..=2),
        walls in prop::collection::vec([position(), position(), position()], 0..3),
        direction in prop_oneof![Just(Vec3::Z), position().prop_map(|at| at + Vec3::Z * 1.01)],
        distance in select(vec![0.4_f32, 2.0, 3.0, 40.0]),
        origin in select(vec![Vec3::ZERO, Vec3::ZERO, Vec3::new(3000.0, -700.0, 5000.0)]),
        orthographic in prop::bool::weighted(0.3),
        size_px in select(vec![0.0_f32, 0.7, 2.5]),
        padding_px in select(vec![0.0_f32, 4.0]),
        radius_px in select(vec![0_u32, 0, 1, 5]),
        real_only in any::<bool>(),
        bias in prop_oneof![
            Just(Bias::None),
            (-1.0_f32..1.0).prop_map(|abs_mag_limit| Bias::VolumeLimited { abs_mag_limit }),
            Just(Bias::VMax),
        ],
        depth_fade in any::<bool>(),
        modes in prop::array::uniform3(prop_oneof![
            6 => (0..2).prop_map(|priority| Mode::Pickable { priority }),
            1 => Just(Mode::Occluder),
            1 => Just(Mode::Ignored),
        ]),
        pointers in prop::collection::vec(
            prop_oneof![[0.0_f32..128.0, 0.0_f32..96.0], [56.0_f32..72.0, 40.0_f32..56.0]],
            24,
        ),
    ) -> Case {
        Case {
            clouds, walls, origin, orthographic, modes, pointers,
            eye: direction.normalize() * distance,
            size_px, padding_px, radius_px, real_only, bias, depth_fade,
        }
    }
}

impl Case {
    fn camera(&self, depth: DepthDirection) -> Mat4 {
        let ortho = |near, far| directx::orthographic(-1.6, 1.6, -1.2, 1.2, near, far);
        let projection = match (self.orthographic, depth) {
            (true, DepthDirection::Standard) => ortho(0.0, 40.5),
            (true, DepthDirection::Reversed) => ortho(40.5, 0.0),
            (false, DepthDirection::Standard) => directx::perspective(1.0, 4.0 / 3.0, 0.05, 40.5),
            (false, _) => directx::perspective_infinite_reverse(1.0, 4.0 / 3.0, 0.05),
        };
        projection * view::look_at_mat4(self.origin + self.eye, self.origin, Vec3::Y)
    }

    fn draw(&self, stage: &mut Stage, reference: &mut Picker, depth: DepthDirection) {
        let sources = [Source::new(0), Source::new(1), WALL];
        stage.points.remove(sources[1]);
        for (source, cloud) in sources.into_iter().zip(&self.clouds) {
            let mut points = cloud.clone();
            points.iter_mut().for_each(|point| point.position += self.origin);
            stage.points.insert(source, indexed(points)).unwrap();
        }
        stage.walls.clear();
        for (index, corners) in (0..).zip(&self.walls) {
            stage.walls.add(&stage.gpu, WALL, index, corners.map(|at| at + self.origin));
        }
        let settings = &mut stage.settings;
        settings.view_proj = self.camera(depth);
        settings.camera_position = self.origin + self.eye;
        settings.px_per_rad = if self.orthographic { 40.0 } else { 88.0 };
        settings.point_size_px = self.size_px;
        settings.real_only = self.real_only;
        settings.bias = self.bias;
        settings.depth_fade = self.depth_fade;
        stage.frame();
        reference.frame_drawn(stage.view(), &[&stage.points, &stage.walls]).unwrap();
        for picker in [&mut stage.picker, reference] {
            picker.set_padding_px(self.padding_px).unwrap();
            picker.set_radius_px(self.radius_px).unwrap();
            sources
                .into_iter()
                .zip(self.modes)
                .for_each(|(source, mode)| picker.set_mode(source, mode));
        }
    }
}

/// What the cases of one test share.
struct Rig {
    stage: Stage,
    /// It has no room for candidates, and so draws everything.
    reference: Picker,
    hits: usize,
    /// Those that were also checked against a full-size pass.
    inner_hits: usize,
}

fn culling_changes_no_pick(depth: DepthDirection) {
    let mut config = crate::support::single_picks();
    config.depth = depth;
    let stage = Stage::on(Gpu::new(), config);
    config.candidate_bytes = 0;
    let reference = Picker::new(&stage.gpu.device, &stage.gpu.queue, config).unwrap();
    let state = RefCell::new(Rig { stage, reference, hits: 0, inner_hits: 0 });

    let outcome = TestRunner::new(seeded(100)).run(&case(), |case| {
        let Rig { stage, reference, hits, inner_hits } = &mut *state.borrow_mut();
        case.draw(stage, reference, depth);
        let scene: [&dyn Pickable; 2] = [&stage.points, &stage.walls];
        let full =
            stage.gpu.read_texture::<[u32; 4]>(reference.id_image(&scene).unwrap().texture());
        for &pointer in &case.pointers {
            let hit = stage.gpu.hover(&mut stage.picker, &scene, pointer);
            prop_assert_eq!(hit, stage.gpu.hover(reference, &scene, pointer));
            *hits += usize::from(hit.is_some());

            // Away from edges, a full-size pass shows the same object, unless padding may cover that.
            let [x, y] = pointer.map(|at| at as u32);
            let around = |at: u32, size: u32| at.saturating_sub(1)..(at + 2).min(size);
            let same = |x, y| full.at(x, y)[0] == full.at(pointer[0] as u32, pointer[1] as u32)[0];
            let shown = config.ids.object(full.at(x, y));
            if case.radius_px == 0
                && (case.padding_px == 0.0 || shown.is_some_and(|object| object.source != WALL))
                && around(x, SIZE[0]).all(|x| around(y, SIZE[1]).all(|y| same(x, y)))
            {
                let mode = |source: Source| case.modes[source.get().min(2) as usize];
                let shown = shown.filter(|object| mode(object.source).priority().is_some());
                prop_assert_eq!(hit.map(|hit| hit.object), shown);
                *inner_hits += usize::from(shown.is_some());
            }
        }
        let [from, to] =
            [0, 1].map(|at| LogicalPos::new(case.pointers[at][0], case.pointers[at][1]));
        let [culled, whole] = [&mut stage.picker, reference].map(|picker| {
            picker.select(LogicalRect::new(from, to));
            stage.gpu.settle(picker, &scene)
        });
        prop_assert_eq!(culled, whole);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
    let Rig { hits, inner_hits, .. } = state.into_inner();
    assert!(hits > 800 && inner_hits > 100, "too few hits to show much: {hits}, {inner_hits}");
}

#[test]
fn culling_changes_no_pick_with_standard_depth() {
    culling_changes_no_pick(DepthDirection::Standard);
}

#[test]
fn culling_changes_no_pick_with_reversed_depth() {
    culling_changes_no_pick(DepthDirection::Reversed);
}
