//! After any edits, a search finds what testing every object finds.

use std::collections::BTreeMap;

use super::*;

/// A small box, a rod, or a line of any length, which may lie along an axis.
fn object(rng: &mut Rng, center: Vec3) -> Option<Bounds> {
    if rng.u8(..3) == 0 {
        let direction = if rng.u8(..4) == 0 { Vec3::NEG_Y } else { vector(rng) };
        let half = direction * rng.choice([0.0, 0.002, 0.05, 1.0]).unwrap();
        return Bounds::of_segment(center - half, center + half, 0.0);
    }
    let scale = Vec3::new(rng.choice([0.01, 0.01, 0.01, 0.5]).unwrap(), 0.01, 0.005);
    Bounds::of_box(UNIT_BOX, Mat4::from_translation(center) * turn(rng) * Mat4::from_scale(scale))
}

#[test]
fn a_search_equals_a_scan_after_any_history() {
    let mut rng = seeded();
    let mut found = 0;
    for count in [3, 70, 1500, 5000] {
        let mut index = BoundsIndex::default();
        let mut model = BTreeMap::<u32, Bounds>::new();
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
    let mut rng = seeded();
    let mut index = BoundsIndex::default();
    let everything = Frustum::whole(directx::orthographic(-9.0, 9.0, -9.0, 9.0, -9.0, 9.0));
    for present in [true, false, true] {
        for number in 0..2000 {
            let center = vector(&mut rng);
            index.update([(number, object(&mut rng, center).filter(|_| present))]);
        }
        assert_eq!(index.search(&everything).count(), 2000 * usize::from(present));
    }
}

#[test]
fn extreme_numbers_and_places_spoil_no_other_object() {
    let mut rng = seeded();
    let mut index = BoundsIndex::default();
    for number in 0..3000 {
        let center = (vector(&mut rng).signum()) * f32::MAX;
        index.update([(number, Bounds::of_sphere(center, rng.choice([0.0, 1e38]).unwrap()))]);
    }
    for number in 3000..6000 {
        let [from, to] = [(); 2].map(|()| vector(&mut rng).signum() * f32::MAX);
        index.update([(number, Bounds::of_segment(from, to, 0.0))]);
    }
    let endless = Bounds::of_segment([f32::MIN, 0.0, 0.5], [f32::MAX, 0.0, 0.5], 0.0);
    index.update([(6000, endless), (u32::MAX, Bounds::of_sphere([0.0, 0.0, 0.5], 0.1))]);
    let found: Vec<_> = index.search(&Frustum::whole(Mat4::IDENTITY)).collect();
    assert!(found.contains(&6000) && found.contains(&u32::MAX));
}

#[test]
fn a_flat_graph_is_searched_as_a_scan_would_while_a_node_is_dragged() {
    const NODES: u32 = 4000;
    let mut rng = seeded();
    let mut places: Vec<_> = (0..NODES).map(|_| vector(&mut rng).with_z(0.0)).collect();
    // Node 0 is a hub, whose edges grow, shrink and turn round as it is dragged.
    let mut edges = vec![];
    for _ in 0..6000 {
        let from = if rng.u8(..100) == 0 { 0 } else { rng.u32(..NODES) };
        edges.push([from, rng.u32(..NODES)].map(|node| node as usize));
    }
    let bounds_of = |places: &[Vec3], number: u32| match number.checked_sub(NODES) {
        None => Bounds::of_sphere(places[number as usize], 0.0),
        Some(edge) => {
            let [from, to] = edges[edge as usize].map(|node| places[node]);
            Bounds::of_segment(from, to, 0.0)
        }
    };
    let numbers = 0..NODES + edges.len() as u32;
    let mut index = BoundsIndex::default();
    let mut found = 0;
    for _ in 0..150 {
        places[0] += vector(&mut rng).with_z(0.0) * rng.choice([0.001, 0.3]).unwrap();
        index.update(numbers.clone().map(|number| (number, bounds_of(&places, number))));

        let zoom = rng.choice([1.0, 8.0, 500.0]).unwrap();
        let around_hub = Mat4::from_translation(-places[0]);
        let view = view(Mat4::from_scale(Vec3::new(zoom, zoom, 1.0)) * around_hub);
        let pixels = window(&view, [rng.u32(90..110), rng.u32(90..110)], 4);
        let beam = Beam::new(&view, pixels, DepthDirection::Standard).with_margin_px(1.5);
        let frustum = beam.frustum();
        let mut searched: Vec<_> = index.search(&frustum).collect();
        searched.sort_unstable();
        let reaches = |&number: &u32| frustum.reaches(&bounds_of(&places, number).unwrap());
        assert_eq!(searched, numbers.clone().filter(reaches).collect::<Vec<_>>());
        found += searched.len();
    }
    assert!(found > 3000, "{found}");
}

#[test]
fn an_index_that_loses_most_of_its_objects_gives_their_memory_back() {
    let mut rng = seeded();
    let all = Vec::from_iter((0..40_000).map(|_| Bounds::of_sphere(vector(&mut rng), 0.01)));
    let held = |first: usize, step: usize| {
        let mut index = BoundsIndex::default();
        let usage = allocation_counter::measure(|| {
            index.update((0..).zip(all[..first].iter().copied()));
            for gone in Vec::from_iter(500..first as u32).chunks(step) {
                index.update(gone.iter().map(|&number| (number, None)));
            }
        });
        assert!(index.get(499) == all[499] && index.get(500).is_none());
        usage.bytes_current
    };
    let fresh = held(500, 1);
    assert!(held(40_000, 40_000) <= 2 * fresh && held(40_000, 100) <= 8 * fresh);
}
