//! Bounds and frusta keep all that can be drawn, and little else.

use super::*;

#[test]
fn whatever_is_drawn_at_a_pixel_reaches_its_frustum() {
    let mut rng = seeded();
    let mut drawn = 0;
    for _ in 0..20_000 {
        let (view, _) = camera(&mut rng);
        // Far from the origin, rounding moves things by whole pixels.
        let offset = vector(&mut rng) * rng.choice([0.0, 0.0, 1e3, 1e5]).unwrap();
        let view = super::view(view.clip_from_world() * Mat4::from_translation(-offset));
        let scale = [(); 3].map(|()| rng.choice([0.0, 1e-4, 0.01, 0.3, -1.0, 30.0]).unwrap());
        let shear = if rng.bool() { turn(&mut rng) } else { Mat4::IDENTITY };
        let matrix = Mat4::from_translation(offset + vector(&mut rng))
            * turn(&mut rng)
            * Mat4::from_scale(scale.into())
            * shear;
        let bounds = Bounds::of_box(UNIT_BOX, matrix).unwrap();
        let position = (vector(&mut rng) * 3.0).clamp(Vec3::NEG_ONE, Vec3::ONE);
        let Some(at) = on_screen(&view, matrix, position) else { continue };
        if at.min_element() >= 0.0 && at.x.max(at.y) < SIZE.into() && at.z <= 1.0 {
            drawn += 1;
            let pixel = window(&view, [at.x as u32, at.y as u32], 0);
            assert!(Frustum::of_window(&view, pixel).reaches(&bounds), "{matrix} {view:?}");
            assert!(Frustum::whole(view.clip_from_world()).reaches(&bounds));
        }
    }
    assert!(drawn > 3000, "{drawn}");
}

#[test]
fn a_beam_keeps_what_covers_a_centre_and_knows_its_nearest_depth() {
    let mut rng = seeded();
    let mut dropped = 0;
    for _ in 0..5000 {
        let (view, depth) = camera(&mut rng);
        let pixel = [rng.u32(..SIZE), rng.u32(..SIZE)];
        let z = 0.05 + 0.9 * rng.f32();
        let ndc = pixel.map(|at| (at as f32 + 0.5) / SIZE as f32 * 2.0 - 1.0);
        let inverse = view.clip_from_world().as_dmat4().inverse();
        let on_ray = inverse.project_point3(Vec3::new(ndc[0], -ndc[1], z).as_dvec3()).as_vec3();
        let scale = Vec3::new(1e-5, 1e-5, rng.choice([1e-5, 0.01, 5.0]).unwrap());
        let matrix = Mat4::from_translation(on_ray)
            * turn(&mut rng)
            * Mat4::from_scale(scale)
            * Mat4::from_translation(vector(&mut rng));
        let bounds = Bounds::of_box(UNIT_BOX, matrix).unwrap();
        let beam = Beam::new(&view, window(&view, pixel, 2), depth);
        let signed = if depth == DepthDirection::Standard { z } else { -z };
        let ring =
            |[x, y]: [u32; 2], nth| beam.rings(LogicalPos::new(x as f32, y as f32), 2.0).nth(nth);
        assert!(ring(pixel, 0).unwrap().1.nearest(&bounds).unwrap() <= signed);
        // The diagonal neighbour's circle of radius 1 does not hold the pixel.
        let (_, beside) = ring(pixel.map(|at| at ^ 1), 1).unwrap();
        dropped += usize::from(beside.nearest(&bounds).is_none());
    }
    assert!(dropped > 1000, "{dropped}");
}

#[test]
fn a_diagonal_rod_reaches_only_the_pixels_along_it() {
    let view = view(Mat4::IDENTITY);
    let rod = Mat4::from_translation(Vec3::Z * 0.5)
        * Mat4::from_rotation_z(std::f32::consts::FRAC_PI_4)
        * Mat4::from_scale(Vec3::new(1.4, 0.002, 0.002));
    let bounds = Bounds::of_box(UNIT_BOX, rod).unwrap();
    for y in 0..SIZE {
        let reached =
            |&x: &u32| Frustum::of_window(&view, window(&view, [x, y], 0)).reaches(&bounds);
        assert!((0..SIZE).filter(reached).all(|x| (x + y).abs_diff(SIZE - 1) <= 1), "row {y}");
        // The rod ends a pixel short of each corner.
        assert!(reached(&(SIZE - 1 - y)) || y == 0 || y == SIZE - 1, "row {y}");
    }
}

#[test]
fn what_is_not_finite_has_no_bounds() {
    for value in [f32::NAN, f32::INFINITY] {
        for cell in [0, 6, 9, 13] {
            let mut matrix = Mat4::IDENTITY.to_cols_array();
            matrix[cell] = value;
            assert_eq!(Bounds::of_box(UNIT_BOX, matrix), None);
        }
        assert_eq!(Bounds::of_box([[0.0; 3], [value; 3]], Mat4::IDENTITY), None);
        assert_eq!(Bounds::of_sphere([0.0; 3], value), None);
    }
    assert_eq!(Bounds::of_sphere([0.0; 3], -1.0), None);
    assert_eq!(size_of::<Option<Bounds>>(), 20);
}

#[test]
fn a_frustum_keeps_what_touches_it() {
    let fov = std::f32::consts::FRAC_PI_2;
    let finite = Frustum::whole(directx::perspective(fov, 1.0, 1.0, 100.0));
    let endless = Frustum::whole(directx::perspective_infinite_reverse(fov, 1.0, 1.0));
    for (center, in_finite, in_endless) in [
        ([0.0, 0.0, -10.0], true, true),
        ([11.4, 0.0, -10.0], true, true),
        ([11.5, 0.0, -10.0], false, false),
        ([0.0, -11.5, -10.0], false, false),
        ([0.0, 0.0, -0.1], true, true),
        ([0.0, 0.0, 0.1], false, false),
        ([0.0, 0.0, -100.9], true, true),
        ([0.0, 0.0, -102.0], false, true),
    ] {
        let sphere = Bounds::of_sphere(center, 1.0).unwrap();
        assert_eq!([finite, endless].map(|own| own.reaches(&sphere)), [in_finite, in_endless]);
    }
}

#[test]
fn a_frustum_keeps_what_only_rounding_puts_inside() {
    let camera = directx::perspective(1.0, 1.0, 0.01, 1000.0)
        * Mat4::from_rotation_y(0.3)
        * Mat4::from_translation(Vec3::new(50.0, 0.0, 70.0));
    let frustum = Frustum::whole(camera);
    let mut inside = 0;
    // These cross the far plane, where z and w differ by a few units in the last place.
    for step in 0..4000 {
        let center = Vec3::new(250.0, 0.0, -1000.0 - step as f32 * 0.01);
        let clip = camera * center.extend(1.0);
        if clip.z <= clip.w {
            inside += 1;
            assert!(frustum.reaches(&Bounds::of_sphere(center, 0.0).unwrap()), "{center}");
        }
    }
    assert!((1..4000).contains(&inside));
}

#[test]
fn a_windows_planes_are_its_edges() {
    let view = view(Mat4::IDENTITY);
    let planes = Frustum::of_window(&view, window(&view, [150, 50], 0)).planes();
    let expected = [
        [1.0, 0.0, 0.0, -0.5],
        [-1.0, 0.0, 0.0, 0.51],
        [0.0, 1.0, 0.0, -0.49],
        [0.0, -1.0, 0.0, 0.5],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, -1.0, 1.0],
    ];
    let mut pairs = planes.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-6), "{planes:?}");
}

#[test]
fn packed_bounds_hold_the_outermost_corner_of_a_rod() {
    let mut rng = seeded();
    for _ in 0..5000 {
        let matrix =
            turn(&mut rng) * Mat4::from_scale(Vec3::new(3.0 + rng.f32() * 9.0, 1.0, rng.f32()));
        let outermost = matrix.row(0).truncate().abs().element_sum();
        let beyond =
            Frustum::whole(directx::orthographic(outermost, 99.0, -99.0, 99.0, -99.0, 99.0));
        assert!(beyond.reaches(&Bounds::of_box(UNIT_BOX, matrix).unwrap()), "{matrix}");
    }
}
