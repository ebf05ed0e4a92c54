//! An index that is edited, against the list of points that it stands for.

use becalm_picking::glam::Vec3;
use becalm_picking::*;

use crate::rasteriser::{Gpu, Point};
use crate::{Random, candidates, centre, index_of, query, seed, spread};

#[test]
fn after_any_edits_every_kind_of_search_agrees_with_the_points() {
    let mut random = Random::new(seed());
    let mut points = spread(3000, Vec3::ONE);
    let mut index = index_of(&points);
    for step in 0..400 {
        let (appends, mut edits) = (random.pick(&[true, false]), Vec::new());
        for _ in 0..random.pick(&[1, 1, 1, 7, 7, 60, 60, 400]) {
            let position = if random.below(50) == 0 {
                Vec3::NAN
            } else {
                (random.vector() * 40.0).round() / 40.0
            };
            let point = Point { radius: random.pick(&[0.0, 0.0, 0.0, 0.3]), ..Point::at(position) };
            let at =
                if appends && step % 4 == 0 { points.len() } else { random.below(points.len()) };
            points.resize(points.len().max(at + 1), point);
            points[at] = point;
            edits.push((at as u32, point.position, point.radius));
        }
        index.update(edits).unwrap();
        assert_eq!(index.count() as usize, points.len());

        let [x, y] = [(); 2].map(|()| 100.0 + random.signed() * 40.0);
        let (mut query, all) = (query(3.0, x, y), 0..points.len() as u32);
        let drawn = |indices: Vec<u32>| Gpu(0).draw(&query, &points, indices.into_iter());
        assert_eq!(drawn(candidates(&index, &query, &points)), drawn(all.clone().collect()));

        let reaching = index.search_through(&query, |_| true).unwrap();
        assert_eq!(reaching, index_of(&points).search_through(&query, |_| true).unwrap());
        query.limit = 5;
        let mut nearest = reaching;
        nearest.sort_by(|a, b| b.1.total_cmp(&a.1));
        nearest.truncate(5);
        nearest.sort_by_key(|&(index, _)| index);
        assert_eq!(index.search_through(&query, |_| true).unwrap(), nearest);

        let corners = [(); 5]
            .map(|()| LogicalPos::new(x + random.signed() * 70.0, y + random.signed() * 70.0));
        let lasso = Lasso::new(&query.view, &corners).unwrap();
        assert!(
            all.filter(|&at| lasso.contains(points[at as usize].position))
                .eq(index.search_lasso(&lasso))
        );
    }
}

#[test]
fn an_index_that_grows_or_churns_stays_quick_and_small() {
    let (points, mut index) = (spread(60_000, Vec3::ONE), PointIndex::default());
    for round in 0..4 {
        for (first, batch) in (0..).step_by(50).zip(points.chunks(50)) {
            index
                .update(
                    (first..)
                        .zip(batch)
                        .map(|(at, point)| (at, point.position * (1.0 + round as f32 / 99.0), 0.0)),
                )
                .unwrap();
        }
        let mut query = centre();
        query.steps = 2000;
        assert!(candidates(&index, &query, &points).len() < 10);
        assert!(index.heap_bytes() < 100 * points.len(), "{}", index.heap_bytes());
    }
    assert!((0..1000).any(|_| index.tidy(1000)));
}

#[test]
fn an_update_that_leaves_a_gap_changes_nothing() {
    let mut index = PointIndex::default();
    let refused = index.update([(0, Vec3::ZERO, 0.0), (2, Vec3::ZERO, 0.0)]).unwrap_err();
    assert_eq!((refused.index, refused.count, index.count()), (2, 1, 0));
}

#[test]
fn a_thin_diagonal_lasso_is_searched_in_a_small_part_of_its_box() {
    let view = View::new(glam::Mat4::IDENTITY, Viewport::whole(2000, 2000), 1.0).unwrap();
    let corners = [[0.0, 0.0], [5.0, 0.0], [2000.0, 2000.0], [1995.0, 2000.0]]
        .map(|[x, y]| LogicalPos::new(x, y));
    let windows = Lasso::new(&view, &corners).unwrap().windows();
    assert!(windows.iter().map(|window| window.width() * window.height()).sum::<u32>() < 80_000);
    assert!(Lasso::new(&view, &[corners[0], LogicalPos::new(f32::NAN, 9.0), corners[2]]).is_none());
}

#[test]
fn a_search_never_asks_about_a_place_that_a_point_has_left() {
    let mut index = index_of(&spread(2000, Vec3::splat(0.001)));
    index.update([(1500, Vec3::ONE, 0.0)]).unwrap();
    let mut asked = Vec::new();
    let hidden = |splat: Splat| {
        asked.push(splat.index);
        Cover::Hidden
    };
    index.search(&centre(), hidden, &mut SearchScratch::default()).unwrap();
    assert!(asked.contains(&1499) && !asked.contains(&1500));
}
