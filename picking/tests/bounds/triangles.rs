//! Narrowing to triangles, against exact edge tests.

use becalm_picking::glam::{DVec2, Vec3Swizzles};

use super::*;

fn index_of(corners: &[[Vec3; 3]]) -> TriangleIndex {
    let triangles: Vec<_> =
        (0..corners.len() as u32).map(|at| [0, 1, 2].map(|k| 3 * at + k)).collect();
    TriangleIndex::new(&triangles, |index| corners.as_flattened()[index as usize].into())
}

/// The depth of a triangle at a pixel's centre, and whether it shows counter-clockwise.
fn drawn_at([a, b, c]: [DVec3; 3], [x, y]: [u32; 2]) -> Option<(f64, bool)> {
    let centre = DVec2::new(x.into(), y.into()) + 0.5;
    let areas = DVec3::from(
        [[b, c], [c, a], [a, b]].map(|[p, q]| (p.xy() - centre).perp_dot(q.xy() - centre)),
    );
    let weights = areas / areas.element_sum();
    let depth = weights.dot(DVec3::new(a.z, b.z, c.z));
    (weights.min_element() >= 0.0 && (0.0..=1.0).contains(&depth)).then_some((depth, areas.x < 0.0))
}

#[test]
fn a_search_keeps_every_drawn_triangle_and_claims_only_true_covers() {
    let mut rng = seeded();
    let mut drawn = 0;
    let mut kept = 0;
    let mut covers = 0;
    for round in 0..180 {
        let size = rng.choice([0.05, 0.3, 1.0]).unwrap();
        let triangle = |_| [vector(&mut rng); 3].map(|middle| middle + vector(&mut rng) * size);
        // A small model is stored in another way.
        let count = if round % 5 == 0 { 60 } else { 300 };
        let corners: Vec<_> = (0..count).map(triangle).collect();
        let index = index_of(&corners);
        let (view, depth) = camera(&mut rng);
        let matrix = turn(&mut rng) * Mat4::from_scale(vector(&mut rng) * 2.0);
        let sign = if depth == DepthDirection::Standard { 1.0 } else { -1.0 };
        let placed: Vec<_> =
            corners.iter().map(|own| own.map(|at| on_screen(&view, matrix, at))).collect();
        for _ in 0..20 {
            let [x, y] = [(); 2].map(|()| rng.u32(90..110));
            let radius = rng.u32(..2);
            let beam = Beam::new(&view, window(&view, [x, y], radius), depth);
            let seen = index.search(&beam, matrix, &mut 10_000).unwrap();
            for (number, placed) in (0..).zip(&placed) {
                let &[Some(a), Some(b), Some(c)] = placed else { continue };
                let seen = seen.iter().find(|seen| seen.number == number);
                let cover = seen.filter(|seen| seen.covers_at.is_finite());
                let mut shows = false;
                for pixel in (x - radius..=x + radius)
                    .flat_map(|x| (y - radius..=y + radius).map(move |y| [x, y]))
                {
                    let Some((depth, counter_clockwise)) = drawn_at([a, b, c], pixel) else {
                        assert_eq!(cover, None);
                        continue;
                    };
                    let seen = seen.expect("a drawn triangle is kept");
                    assert!(
                        (f64::from(seen.nearest)..=seen.covers_at.into()).contains(&(depth * sign))
                    );
                    assert!(cover.is_none_or(|cover| cover.counter_clockwise == counter_clockwise));
                    assert_eq!(seen.indices, [0, 1, 2].map(|k| 3 * number + k));
                    shows = true;
                }
                drawn += usize::from(shows);
                kept += usize::from(seen.is_some());
                covers += usize::from(cover.is_some());
            }
        }
    }
    assert!(drawn > 5000 && kept < 2 * drawn && covers > drawn / 4, "{drawn} {kept} {covers}");
}

#[test]
fn a_slanted_triangle_has_about_the_depth_that_it_has_at_the_pixel() {
    let ramp = [Vec3::new(-1.0, -1.0, 0.1), Vec3::new(1.0, -1.0, 0.1), Vec3::new(0.0, 1.0, 0.9)];
    let view = view(Mat4::IDENTITY);
    let on_screen = ramp.map(|corner| on_screen(&view, Mat4::IDENTITY, corner).unwrap());
    for pixel in [[100, 60], [100, 100], [70, 150]] {
        let beam = Beam::new(&view, window(&view, pixel, 0), DepthDirection::Standard);
        let seen = index_of(&[ramp]).search(&beam, Mat4::IDENTITY, &mut 100).unwrap();
        let depth = drawn_at(on_screen, pixel).unwrap().0 as f32;
        assert!((depth - 0.04..depth).contains(&seen[0].nearest), "{seen:?} at {depth}");
        assert!((depth..depth + 0.04).contains(&seen[0].covers_at), "{seen:?} at {depth}");
    }
}

#[test]
fn a_search_of_shuffled_triangles_looks_at_few_and_gives_up_on_a_budget() {
    let mut corners: Vec<_> = (0..40_000)
        .map(|cell| Vec3::new((cell % 200) as f32, (cell / 200) as f32, 50.0) * 0.01)
        .map(|at| {
            [Vec3::ZERO, Vec3::X, Vec3::Y].map(|to| at + to * 0.014 - Vec3::new(1.0, 1.0, 0.0))
        })
        .collect();
    seeded().shuffle(&mut corners);
    corners.push([Vec3::NAN; 3]);
    let index = index_of(&corners);
    let view = view(Mat4::IDENTITY);
    let beam =
        |radius| Beam::new(&view, window(&view, [77, 120], radius), DepthDirection::Standard);
    let seen = index.search(&beam(0), Mat4::IDENTITY, &mut 300).unwrap();
    assert!(
        matches!(seen[..], [only] if only.covers_at < 0.501 && only.counter_clockwise),
        "{seen:?}"
    );
    assert_eq!(index.search(&beam(50), Mat4::IDENTITY, &mut 300), None);
    assert_eq!(index_of(&[]).search(&beam(0), Mat4::IDENTITY, &mut 300), Some(Vec::new()));
}
