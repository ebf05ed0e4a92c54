//! Points whose size is their radius over clip `w`.

use super::*;
use crate::random::check_nearest;

fn by_clip_w(mut query: Query) -> Query {
    query.size = SizeBound::by_clip_w(0.5, 100.5);
    query
}

#[test]
fn a_point_at_the_side_reaches_as_far_as_one_in_the_middle() {
    // Each has a radius of 20.1 pixels. The others make a tree, so that the sieve takes part.
    for (x, centre_px) in [(0.0, 100.0), (2.4, 180.4)] {
        let mut points = spread(200, Vec3::splat(0.01));
        points[0] = Point { radius: 0.6, ..Point::at(Vec3::X * x) };
        for (up_px, found) in [(20.0, vec![0]), (21.0, vec![])] {
            let query = by_clip_w(query(3.0, centre_px, 100.0 - up_px));
            assert_eq!(checked(&points, &query).found, found, "at {x}");
        }
    }
}

#[test]
fn a_dense_cloud_of_sized_points_gives_few_candidates_for_little_work() {
    let mut points = spread(100_000, Vec3::ONE);
    points.iter_mut().for_each(|point| point.radius = 0.1);
    let checked = checked(&points, &by_clip_w(centre()));
    assert!(checked.found.len() < 10 && checked.steps < 1000, "{checked:?}");
}

/// Far from the origin and near the eye, GPUs differ on `w` by a good part of it, and so on sizes.
#[test]
fn sizes_that_hang_on_the_rounding_of_w_lose_no_candidate() {
    let random = &mut Random::new(seed());
    let mut shown = 0;
    for _ in 0..3000 {
        // The eye is far along the line of sight, so that only `w` is in doubt, and not x or y.
        let eye = Vec3::Z * 1e6 * (1.5 + random.signed());
        let mut matrix = directx::perspective_infinite_reverse(90f32.to_radians(), 1.0, 0.01)
            * look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        matrix *= 1.5 + random.signed();
        let view = View::new(matrix, Viewport::whole(201, 201), 1.0).unwrap();
        let depth = random.pick(&[0.2, 1.0, 4.0, 4.0]);
        let count = random.pick(&[2, 3, 20]);
        let point = |_| {
            let mut point = Point::at(eye - Vec3::Z * depth * random.pick(&[1.0, 1.0, 2.0, 5.0]));
            point.position.x = random.pick(&[0.0, 0.0, 0.1]) * depth;
            point.radius = (eye.z - point.position.z) * random.pick(&[0.2, 0.3, 0.5]);
            point.look = random.pick(&[Look::Solid, Look::Solid, Look::Small]);
            point
        };
        let points: Vec<_> = (0..count).map(point).collect();
        let aside = random.signed();
        // A pixel near the points' rims, or a window whose corners are.
        let (x, radius_px) = random.pick(&[(125.0 + 25.0 * aside, 0), (100.0 + aside, 14)]);
        let window = view.window_at(LogicalPos::new(x, 100.0), radius_px);
        let size = SizeBound::by_clip_w(0.5, 100.5);
        let query = Query::new(view, window.unwrap(), DepthDirection::Reversed, size);
        let gpu = Gpu(random.0.u64(..));
        let index = index_of(&points);
        let found = candidates(&index, &query, &points);
        let whole = gpu.draw(&query, &points, 0..count);
        assert_eq!(gpu.draw(&query, &points, found.into_iter()), whole, "{query:?}");
        check_nearest(&index, &query, &points, gpu, &whole);
        shown += usize::from(whole[0].is_some());
    }
    assert!(shown > 1000, "too few hits to show much: {shown}");
}
