//! The index beside parry's `Bvh`: building, and one search or ray cast.

use std::hint::black_box;

use becalm_benches::pick::PICK_RADIUS_PX;
use becalm_benches::scenes::{SIZE, Scene};
use becalm_benches::search::{Search, build_index};
use becalm_benches::timing::{medians, print_ratio, print_time};
use becalm_renderer::picking::LogicalPos;
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::Ray;
use parry3d::query::details::ray_toi_with_ball;

use crate::{PICKED_POINTS, SCENE};

/// Searches in one timed run, so that reading the clock does not count.
const BATCH: u32 = 100;

#[derive(Clone, Copy)]
struct Ball {
    centre: Vector,
    radius: f32,
}

/// The points as balls, each sized for the scene's camera to be as large as it is in a pick.
struct Balls {
    balls: Vec<Ball>,
    eye: Vector,
    px_per_rad: f32,
}

impl Balls {
    fn new(scene: Scene) -> Self {
        let eye = Vector::from(scene.eye().to_array());
        let px_per_rad = scene.settings().px_per_rad;
        let ball = |centre: Vector| Ball {
            centre,
            radius: PICK_RADIUS_PX / px_per_rad * (eye.z - centre.z),
        };
        let positions = scene.positions(PICKED_POINTS);
        Self {
            balls: positions.iter().map(|p| ball(p.to_array().into())).collect(),
            eye,
            px_per_rad,
        }
    }

    fn build(&self, strategy: BvhBuildStrategy) -> Bvh {
        let aabb =
            |&Ball { centre, radius }| Aabb::from_half_extents(centre, Vector::splat(radius));
        Bvh::from_iter(strategy, self.balls.iter().map(aabb).enumerate())
    }

    /// Its parameter is the distance along the camera's axis.
    fn ray(&self, pointer: LogicalPos) -> Ray {
        let x = pointer.x - SIZE[0] as f32 / 2.0;
        let y = SIZE[1] as f32 / 2.0 - pointer.y;
        Ray::new(self.eye, Vector::new(x / self.px_per_rad, y / self.px_per_rad, -1.0))
    }

    fn nearest_ball(&self, bvh: &Bvh, pointer: LogicalPos) -> Option<(u32, f32)> {
        let ray = self.ray(pointer);
        bvh.cast_ray(&ray, f32::MAX, |index, _| {
            let Ball { centre, radius } = self.balls[index as usize];
            ray_toi_with_ball(centre, radius, &ray, true).1
        })
    }

    /// The question that a pick answers: a point is drawn as a flat disc.
    fn nearest_disc(&self, bvh: &Bvh, pointer: LogicalPos) -> Option<(u32, f32)> {
        let ray = self.ray(pointer);
        bvh.cast_ray(&ray, f32::MAX, |index, _| {
            let Ball { centre, radius } = self.balls[index as usize];
            let depth = self.eye.z - centre.z;
            (ray.point_at(depth).distance(centre) <= radius).then_some(depth)
        })
    }

    fn check_against(&self, bvh: &Bvh, ours: &mut Search) {
        for pointer in SCENE.pointers().take(10_000) {
            let (disc, disc_depth) = self.nearest_disc(bvh, pointer).expect("the cube is dense");
            let (_, ball_depth) = self.nearest_ball(bvh, pointer).expect("the cube is dense");
            // Of two points at the very same depth parry may take either, and we take the first.
            let z = |index: u32| self.balls[index as usize].centre.z;
            let agrees = |&index: &u32| index <= disc && z(index) == z(disc);
            assert!(ours.candidates(pointer).iter().any(agrees), "parry differs at {pointer:?}");
            assert!(ball_depth <= disc_depth + 1e-3, "a ball holds its disc");
        }
    }
}

/// Each ratio is to the faster of parry's two ways to build.
pub fn compare() {
    let positions = SCENE.positions(PICKED_POINTS);
    let balls = Balls::new(SCENE);
    let mut index = None;
    let mut binned = None;
    let mut ploc = None;
    let [ours, by_bins, by_ploc] = medians(
        3,
        [
            (1, &mut || index = Some(build_index(&positions))),
            (1, &mut || binned = Some(balls.build(BvhBuildStrategy::Binned))),
            (1, &mut || ploc = Some(balls.build(BvhBuildStrategy::Ploc))),
        ],
    );
    let index = index.expect("built");
    let [binned, ploc] = [binned, ploc].map(|b| b.expect("built"));
    print_time("our index, build", ours);
    print_time("parry, binned build", by_bins);
    print_time("parry, PLOC build", by_ploc);
    let our_bytes = index.heap_bytes();
    let their_bytes = binned.total_memory_size();
    println!(
        "  bytes a point: ours {:.1}, parry {:.1} without the balls",
        our_bytes as f64 / PICKED_POINTS as f64,
        their_bytes as f64 / PICKED_POINTS as f64,
    );
    print_ratio("index_build_vs_parry", by_bins.min(by_ploc), ours);

    let mut search = Search::new(SCENE, index);
    balls.check_against(&binned, &mut search);
    balls.check_against(&ploc, &mut search);
    let [ours, in_binned, in_ploc] = medians(
        10,
        [
            (500, &mut batch(|pointer| search.candidates(pointer).len())),
            (500, &mut batch(|pointer| balls.nearest_ball(&binned, pointer))),
            (500, &mut batch(|pointer| balls.nearest_ball(&ploc, pointer))),
        ],
    )
    .map(|time| time / BATCH);
    print_time("our index, search", ours);
    print_time("parry, ray cast in the binned tree", in_binned);
    print_time("parry, ray cast in the PLOC tree", in_ploc);
    print_ratio("index_search_over_parry", ours, in_binned.min(in_ploc));
}

fn batch<T>(mut find: impl FnMut(LogicalPos) -> T) -> impl FnMut() {
    let mut pointers = SCENE.pointers();
    move || {
        for pointer in pointers.by_ref().take(BATCH as usize) {
            black_box(find(pointer));
        }
    }
}
