//! On random scenes, the candidates alone draw what the whole cloud draws.

use becalm_picking::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_picking::glam::{Mat4, UVec2, Vec3, Vec4};
use becalm_picking::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rasteriser::{Gpu, Look, Point};
use crate::{Random, candidates, index_of};

struct Camera {
    view: View,
    depth: DepthDirection,
    eye: Vec3,
    px_per_rad: f32,
}

/// Looks at a scene of size `scale` around `origin`.
fn camera(random: &mut Random, origin: Vec3, scale: f32) -> Option<Camera> {
    let direction =
        (Vec3::Z + random.vector() * random.pick(&[0.0, 0.0, 1e-7, 1e3, 1e3])).normalize();
    let distance = scale * random.pick(&[0.3, 3.0, 3.0, 300.0]);
    let eye = origin + direction * distance;
    let (width, height) = random.pick(&[(64, 48), (333, 777), (1920, 1080)]);
    let aspect = width as f32 / height as f32;
    let fov = random.pick(&[0.05, 1.0, 2.5]);
    let near = distance * random.pick(&[1e-3, 0.1, 1.0]);
    let far = distance * random.pick(&[1.01, 9.0]);
    let (mut projection, mut depth) = match random.pick(&[0, 1, 2]) {
        0 => (directx::perspective(fov, aspect, near, far), DepthDirection::Standard),
        1 => (directx::perspective_infinite_reverse(fov, aspect, near), DepthDirection::Reversed),
        _ => {
            let x = scale * aspect;
            let y = scale;
            (directx::orthographic(-x, x, -y, y, near, far), DepthDirection::Standard)
        }
    };
    if random.pick(&[true, false]) {
        let flip = Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::NEG_Z, Vec4::Z + Vec4::W);
        projection = flip * projection;
        depth = match depth {
            DepthDirection::Standard => DepthDirection::Reversed,
            DepthDirection::Reversed => DepthDirection::Standard,
        };
    }
    // An oblique near plane, as mirrors use.
    projection.x_axis.z += random.pick(&[0.0, 0.0, 0.0, 0.1]) * projection.x_axis.x;
    let matrix = projection * look_at_mat4(eye, origin, Vec3::Y);
    let view = View::new(matrix, Viewport::whole(width, height), 1.0).ok()?;
    Some(Camera { view, depth, eye, px_per_rad: height as f32 / 2.0 / (fov / 2.0).tan() })
}

/// Looks straight at the plane z = `origin.z`, and puts it at an end of the depth range or next to one.
fn plot_camera(random: &mut Random, origin: Vec3, scale: f32) -> Option<Camera> {
    let plane =
        random.pick(&[0.0, 0.0, 1.0, 1.0, 1e-8, -1e-8, 1.0_f32.next_up(), 1.0_f32.next_down()]);
    let slope = random.pick(&[1.0, -1.0, 0.3]) / scale;
    let mut matrix = Mat4::from_scale(Vec3::new(1.0 / scale, 1.0 / scale, slope));
    matrix.w_axis = (Vec3::Z * plane - matrix.transform_vector3(origin)).extend(1.0);
    // As a quarter turn leaves it.
    matrix.x_axis.z = random.pick(&[0.0, 0.0, 4e-8]) * slope;
    let view =
        View::new(matrix * random.pick(&[1.0, 1.0, 3.0]), Viewport::whole(64, 48), 1.0).ok()?;
    let depth = random.pick(&[DepthDirection::Standard, DepthDirection::Reversed]);
    Some(Camera { view, depth, eye: origin + Vec3::Z * scale, px_per_rad: 30.0 })
}

fn cloud(random: &mut Random, origin: Vec3, scale: f32, eye: Vec3) -> Vec<Point> {
    let count = random.pick(&[1, 15, 17, 65, 257, 700, 700, 700]);
    // From a cube to a sheet, by way of slabs so thin that rounding decides what is in front.
    let width = random.pick(&[1.0, 1.0, 0.02, 1e-3]);
    let spread = Vec3::new(width, width, random.pick(&[1.0, 1e-3, 1e-5, 1e-6, 0.0, 0.0])) * scale;
    let sized = random.pick(&[0.0, 0.01, 0.3]);
    let odd = random.pick(&[0, 0, 40]);
    let mut points: Vec<Point> = Vec::new();
    for _ in 0..count {
        let mut point = Point::at(origin + random.vector() * spread);
        point.radius = random.signed().abs().powi(4) * sized * scale;
        point.look =
            random.pick(&[Look::Solid, Look::Solid, Look::Hidden, Look::Stippled, Look::Small]);
        point.grades = [random.signed(), random.pick(&[0.0, 0.0, 1.0, f32::NAN])];
        if random.below(400) < odd {
            let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e30, 1e19, 1e-40];
            match random.below(6) {
                0 => point.position[random.below(3)] = random.pick(&wild),
                1 => (point.radius, point.look) = (random.pick(&wild), Look::Stippled),
                2 => point.position = eye + random.vector() * random.pick(&[0.0, 1e-6]) * scale,
                3 => point.position += random.vector() * scale * 1e4,
                _ if points.is_empty() => {}
                _ => point.position = random.pick(&points).position,
            }
        }
        points.push(point);
    }
    points
}

/// The same camera as a host with this clip space has it, unless rounding leaves that with no inverse.
fn in_clip_space(view: View, clip_space: ClipSpace) -> View {
    let from_wgpu = match clip_space {
        ClipSpace::Wgpu => Mat4::IDENTITY,
        ClipSpace::OpenGl => Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::Z * 2.0, Vec4::W - Vec4::Z),
        ClipSpace::Vulkan => Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)),
    };
    let converted = View::new(from_wgpu * view.clip_from_world(), view.viewport(), 1.0);
    converted.map_or(view, |view| view.drawn_with(clip_space, Rows::TopDown))
}

/// A query near one of the points, often at its rim.
fn query(random: &mut Random, camera: &Camera, points: &[Point]) -> Query {
    let min_px = random.pick(&[0.0, 0.7, 2.5, 6.5, 6.5, 40.0]);
    let ndc = camera.view.clip_from_world().project_point3(random.pick(points).position);
    let clip_space = random.pick(&[ClipSpace::Wgpu, ClipSpace::OpenGl, ClipSpace::Vulkan]);
    let view = in_clip_space(camera.view, clip_space);
    let mut along = |ndc: f32, size: u32| {
        let at = (ndc * 0.5 + 0.5) * size as f32 + random.signed() * min_px;
        if at.is_nan() { 0.0 } else { at.clamp(0.0, size as f32 - 0.5) }
    };
    let x = along(ndc.x, view.viewport().width);
    let y = along(-ndc.y, view.viewport().height);
    let window = view.window_at(LogicalPos::new(x, y), random.pick(&[0, 0, 0, 1, 3])).unwrap();
    let size = random.pick(&[
        SizeBound::new(min_px, camera.eye, camera.px_per_rad),
        SizeBound::by_clip_w(min_px, camera.px_per_rad),
    ]);
    let mut query = Query::new(view, window, camera.depth, size);
    query.shape = random.pick(&[Shape::Disc, Shape::Square]);
    query.precision = random.pick(&[DepthPrecision::Fixed24, DepthPrecision::Float32]);
    query.monotonic = random.pick(&[true, false]);
    query.on_grid = random.pick(&[true, false]);
    query.order = random.pick(&[Order::Depth, Order::Depth, Order::Painter]);
    query.ties = random.pick(&[Ties::Unknown, Ties::First, Ties::Last]);
    query.max_grades =
        [(); 2].map(|()| random.pick(&[f32::INFINITY, f32::INFINITY, f32::NAN, 0.0, -0.5]));
    query
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(crate::seed()),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn candidates_draw_the_same_window_as_the_whole_cloud(seeds: [u64; 8]) {
        for seed in seeds {
            let random = &mut Random::new(seed);
            let scale = random.pick(&[1e-6, 1.0, 1.0, 1e9]);
            let origin = random.vector() * scale * random.pick(&[0.0, 0.0, 10.0, 1e4, 1e6]);
            let camera = if random.below(3) == 0 { plot_camera } else { camera };
            let Some(camera) = camera(random, origin, scale) else { continue };
            let points = cloud(random, origin, scale, camera.eye);
            let index = index_of(&points);
            for _ in 0..6 {
                let query = query(random, &camera, &points);
                let gpu = Gpu(random.0.u64(..));
                let found = candidates(&index, &query, &points);
                prop_assert!(found.is_sorted_by(|a, b| a < b));
                let whole = gpu.draw(&query, &points, 0..points.len() as u32);
                prop_assert_eq!(&gpu.draw(&query, &points, found.into_iter()), &whole, "seed {}, {:?}", seed, query);
                check_nearest(&index, &query, &points, gpu, &whole);
                check_foremost(&index, &query, random.pick(&[0, 1, 5]));
            }
        }
    }
}

/// With a limit, a search through keeps the foremost of those that it finds without.
pub(crate) fn check_foremost(index: &PointIndex, query: &Query, limit: usize) {
    let mut foremost = index.search_through(query, |_| true).unwrap();
    let sign = query.depth.sign();
    if query.order == Order::Painter {
        foremost.reverse();
    } else if foremost.iter().any(|(_, depth)| depth.is_infinite()) {
        // No depth is known for a point that may be behind the eye, so it has no place in the order.
        return;
    } else {
        foremost.sort_by(|(_, a), (_, b)| (sign * a).total_cmp(&(sign * b)));
    }
    foremost.truncate(limit);
    let mut limited = *query;
    limited.limit = limit;
    let kept = index.search_through(&limited, |_| true).unwrap();
    // Depths that differ can round to the same `f32`, and then either point may be kept.
    let sorted = |points: Vec<(u32, f32)>| {
        let key = |(index, depth): (u32, f32)| match query.order {
            Order::Painter => index,
            _ => (depth + 0.0).to_bits(),
        };
        let mut keys: Vec<_> = points.into_iter().map(key).collect();
        keys.sort_unstable();
        keys
    };
    assert_eq!(sorted(kept), sorted(foremost), "{limited:?}");
}

/// From the window's first pixel outwards, the candidates draw the same as far as they claim to.
pub(crate) fn check_nearest(
    index: &PointIndex,
    query: &Query,
    points: &[Point],
    gpu: Gpu,
    whole: &[Option<u32>],
) {
    let window = query.window;
    let mut scratch = SearchScratch::default();
    let pointer = LogicalPos::new(window.x() as f32 + 0.5, window.y() as f32 + 0.5);
    let cover = |splat: Splat| points[splat.index as usize].cover(splat);
    let mut outwards = *query;
    outwards.nearest = Some((pointer, 5.0));
    let found = index.search(&outwards, cover, &mut scratch).unwrap();
    let image = gpu.draw(query, points, found.iter().copied());
    let covered_px = scratch.covered_px();
    let distance = |&at: &usize| {
        UVec2::new(at as u32 % window.width(), at as u32 / window.width()).as_vec2().length()
    };
    let served: Vec<_> =
        (0..image.len()).filter(|at| distance(at) <= covered_px.unwrap_or(5.0)).collect();
    assert!(served.iter().all(|&at| image[at] == whole[at]), "{query:?}");
    assert!(covered_px.is_none() || served.iter().any(|&at| whole[at].is_some()), "{query:?}");
}
