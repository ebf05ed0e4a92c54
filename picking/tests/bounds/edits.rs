//! After any edits, a search finds what testing every object finds.

use std::collections::BTreeMap;

use super::*;

fn object(rng: &mut Rng, center: Vec3) -> Option<Bounds> {
    let scale = Vec3::new(rng.choice([0.01, 0.01, 0.01, 0.5]).unwrap(), 0.01, 0.005);
    Bounds::of_box(UNIT_BOX, Mat4::from_translation(center) * turn(rng) * Mat4::from_scale(scale))
}

#[test]
fn a_search_equals_a_scan_after_any_history() {
    let (mut rng, mut found) = (seeded(), 0);
    for count in [3, 70, 1500, 5000] {
        let (mut index, mut model) = (BoundsIndex::default(), BTreeMap::<u32, Bounds>::new());
        for round in 0..400 {
            // The scene fills for a while and then drains, so that nodes split and empty.
            let removals = if round % 200 < 120 { 0.1 } else { 0.98 };
            let batch = if rng.u8(..100) == 0 { count } else { rng.u32(..count / 20 + 3) };
            let mut edits = Vec::new();
            for _ in 0..batch {
                let number = rng.u32(..count);
                let center = match model.get(&number) {
                    Some(old) if rng.bool() => old.center() + vector(&mut rng) * 0.02,
                    _ => vector(&mut rng),
                };
                let bounds = object(&mut rng, center).filter(|_| rng.f32() >= removals);
                model.remove(&number);
                model.extend(bounds.map(|bounds| (number, bounds)));
                edits.push((number, bounds));
            }
            index.update(edits);

            let (view, _) = camera(&mut rng);
            let radius_px = rng.choice([0, 10, 200]).unwrap();
            let frustum =
                Frustum::of_window(&view, window(&view, [rng.u32(80..120); 2], radius_px));
            let mut searched: Vec<_> = index.search(&frustum).collect();
            searched.sort_unstable();
            let scanned = model.iter().filter(|(_, bounds)| frustum.reaches(bounds));
            assert_eq!(searched, scanned.map(|(&number, _)| number).collect::<Vec<_>>());
            found += searched.len();
        }
        assert!((0..count).all(|number| index.get(number) == model.get(&number).copied()));
    }
    assert!(found > 100_000, "{found}");
}

#[test]
fn an_index_that_is_emptied_one_by_one_fills_again() {
    let (mut rng, mut index) = (seeded(), BoundsIndex::default());
    let everything = Frustum::whole(directx::orthographic(-9.0, 9.0, -9.0, 9.0, -9.0, 9.0));
    for present in [true, false, true] {
        for number in 0..2000 {
            index.update([(number, Bounds::of_sphere(vector(&mut rng), 0.1).filter(|_| present))]);
        }
        assert_eq!(index.search(&everything).count(), 2000 * usize::from(present));
    }
}

#[test]
fn extreme_numbers_and_places_spoil_no_other_object() {
    let (mut rng, mut index) = (seeded(), BoundsIndex::default());
    for number in 0..3000 {
        let center = (vector(&mut rng).signum()) * f32::MAX;
        index.update([(number, Bounds::of_sphere(center, rng.choice([0.0, 1e38]).unwrap()))]);
    }
    index.update([(u32::MAX, Bounds::of_sphere([0.0, 0.0, 0.5], 0.1))]);
    assert!(index.search(&Frustum::whole(Mat4::IDENTITY)).any(|number| number == u32::MAX));
}
