//! Lines and markers that are sized in pixels, against exact geometry on screen.

use becalm_picking::glam::{DVec2, Vec3Swizzles};

use super::*;

fn pointer_at([x, y]: [u32; 2]) -> LogicalPos {
    LogicalPos::new(x as f32 + 0.5, y as f32 + 0.5)
}

/// The same camera, magnified so that `target` shows at `place`, which is in pixels.
fn zoomed(camera: &View, zoom: f32, target: Vec3, place: Vec3) -> Option<View> {
    let shown_at = camera.clip_from_world().project_point3(target);
    let wanted = Vec3::new(place.x, SIZE as f32 - place.y, 0.0) / SIZE as f32 * 2.0 - 1.0;
    let scale = Vec3::new(zoom, zoom, 1.0);
    let shift = (wanted - shown_at * scale).with_z(0.0);
    let matrix = Mat4::from_translation(shift) * Mat4::from_scale(scale) * camera.clip_from_world();
    View::new(matrix, Viewport::whole(SIZE, SIZE), 1.0).ok()
}

#[test]
fn a_line_is_found_on_every_pixel_within_its_margin_at_any_zoom() {
    let mut rng = seeded();
    let mut covered = 0;
    let mut from_off_screen = 0;
    for _ in 0..40_000 {
        let (camera, depth) = camera(&mut rng);
        let from = vector(&mut rng);
        let to = from + vector(&mut rng) * rng.choice([0.0, 0.001, 0.1, 3.0]).unwrap();
        let on_line = from.lerp(to, (rng.f32() * 1.4 - 0.2).clamp(0.0, 1.0));
        let margin_px = rng.choice([0.5, 1.0, 2.5, 40.0]).unwrap();
        let pixel = [(); 2].map(|()| rng.choice([0, SIZE - 1, SIZE / 3]).unwrap());
        let centre = Vec3::new(pixel[0] as f32, pixel[1] as f32, 0.0) + 0.5;
        let zoom = rng.choice([0.01, 1.0, 8.0, 1000.0]).unwrap();
        let place = centre + vector(&mut rng) * margin_px;
        let Some(view) = zoomed(&camera, zoom, on_line, place) else { continue };
        let Some(at) = on_screen(&view, Mat4::IDENTITY, on_line) else { continue };
        let offset_px = (at.xy() - centre.xy().as_dvec2()).abs().max_element();
        if offset_px > margin_px.into() || !(0.0..=1.0).contains(&at.z) {
            continue;
        }
        covered += 1;
        from_off_screen += usize::from(at.x.min(at.y) < 0.0 || at.x.max(at.y) > SIZE.into());

        // The pointer is up to 3 pixels away, and every beam that holds the pixel finds the line.
        let aimed = pixel.map(|own| (own + rng.u32(..=6)).saturating_sub(3).min(SIZE - 1));
        let distance_px = DVec2::from(aimed.map(f64::from)).distance(pixel.map(f64::from).into());
        let whole = Beam::new(&view, window(&view, aimed, 3), depth).with_margin_px(margin_px);
        let rings = whole.rings(pointer_at(aimed), 7.0);
        let holding = rings.filter(|&(radius_px, _)| f64::from(radius_px) >= distance_px);
        let bounds = Bounds::of_segment(from, to, 0.0).unwrap();
        for beam in holding.map(|(_, ring)| ring).chain([whole]) {
            assert!(beam.frustum().reaches(&bounds), "{from} {to} {beam:?}");
            let nearest = beam.nearest(&bounds).expect("it covers a pixel of the beam");
            assert!(f64::from(nearest) <= at.z * f64::from(depth.sign()));
        }
    }
    assert!(covered > 20_000 && from_off_screen > 5_000, "{covered} {from_off_screen}");
}

#[test]
fn a_long_line_is_left_out_beside_its_strip() {
    let mut rng = seeded();
    let view = view(Mat4::IDENTITY);
    let mut left_out = 0;
    for _ in 0..20_000 {
        let ends = [(); 2].map(|()| vector(&mut rng).with_z(0.5));
        let bounds = Bounds::of_segment(ends[0], ends[1], 0.0).unwrap();
        let [from, to] = ends.map(|end| on_screen(&view, Mat4::IDENTITY, end).unwrap().xy());
        let pixel = [(); 2].map(|()| rng.u32(..SIZE));
        let centre = DVec2::from(pixel.map(f64::from)) + 0.5;
        let distance_px = (to - from).normalize().perp_dot(centre - from).abs() as f32;

        let margin_px = rng.choice([0.0, 1.0, 3.0]).unwrap();
        let whole = Beam::new(&view, window(&view, pixel, 4), DepthDirection::Standard);
        let whole = whole.with_margin_px(margin_px);
        // A margin is square, as a window is, so both reach farthest along a diagonal.
        let diagonal = std::f32::consts::SQRT_2;
        for (radius_px, beam) in
            whole.rings(pointer_at(pixel), 5.0).chain([(4.0 * diagonal, whole)])
        {
            if distance_px > radius_px + margin_px * diagonal + 0.25 {
                assert_eq!(beam.nearest(&bounds), None, "{from} {to} {beam:?}");
                left_out += 1;
            }
        }
    }
    assert!(left_out > 50_000, "{left_out}");
}

#[test]
fn a_negative_margin_is_none_and_one_that_is_no_number_leaves_nothing_out() {
    let view = view(Mat4::IDENTITY);
    let beam = Beam::new(&view, window(&view, [100, 100], 0), DepthDirection::Standard);
    let under = Bounds::of_sphere([0.005, -0.005, 0.5], 0.0).unwrap();
    let far_off = Bounds::of_segment([500.0, 0.0, 0.5], [0.0, 900.0, 0.5], 0.0).unwrap();
    for margin_px in [-5.0, f32::NEG_INFINITY, 0.0, f32::INFINITY, f32::NAN] {
        let beam = beam.with_margin_px(3.0).with_margin_px(margin_px);
        let is_endless = margin_px.is_nan() || margin_px > 0.0;
        assert!(beam.frustum().reaches(&under) && beam.nearest(&under).is_some());
        assert_eq!(beam.frustum().reaches(&far_off), is_endless, "{margin_px}");
        assert_eq!(beam.nearest(&far_off).is_some(), is_endless, "{margin_px}");
        assert!(beam.frustum().planes().as_flattened().iter().all(|term| term.is_finite()));
    }
}

#[test]
fn a_margin_holds_for_triangles_too() {
    let view = view(Mat4::IDENTITY);
    // Its upright edge is 10.5 pixels to the right of the pixel's centre.
    let corners = [[0.1, -0.5, 0.5], [0.9, 0.0, 0.5], [0.1, 0.5, 0.5]];
    let index = TriangleIndex::new(&[[0, 1, 2]], |index| corners[index as usize]);
    let beam = Beam::new(&view, window(&view, [99, 100], 0), DepthDirection::Standard);
    let search = |margin_px| index.search(&beam.with_margin_px(margin_px), Mat4::IDENTITY, &mut 99);
    assert_eq!(search(9.0), Some(Vec::new()));
    assert!(matches!(search(11.0).unwrap()[..], [seen] if seen.covers_at.is_infinite()));
}

#[test]
fn a_segments_bounds_hold_its_radius_and_refuse_what_is_no_segment() {
    let mut rng = seeded();
    for _ in 0..5000 {
        let [from, to] = [(); 2].map(|()| vector(&mut rng));
        let radius = rng.choice([0.0, 0.001, 0.1, 5.0]).unwrap();
        let bounds = Bounds::of_segment(from, to, radius).unwrap();
        let reaches_x = |x| {
            Frustum::whole(directx::orthographic(x, 99.0, -99.0, 99.0, -99.0, 99.0))
                .reaches(&bounds)
        };
        let end = from.x.max(to.x);
        assert!(reaches_x(end + radius), "{from} {to} {radius}");
        assert!(!reaches_x(end + radius * 1.13 + 0.002), "{from} {to} {radius}");
    }
    assert!(Bounds::of_segment(Vec3::MIN, Vec3::MAX, 0.0).is_some());
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(Bounds::of_segment([bad, 0.0, 0.0], Vec3::ONE, 0.0), None);
        assert_eq!(Bounds::of_segment(Vec3::ONE, [0.0, 0.0, bad], 0.0), None);
        assert_eq!(Bounds::of_segment(Vec3::ZERO, Vec3::ONE, bad), None);
    }
    assert_eq!(Bounds::of_segment(Vec3::ZERO, Vec3::ONE, -1e-9), None);
}
