//! An index that is edited, against the list of points that it stands for.

use becalm_picking::glam::Vec3;
use becalm_picking::*;

use crate::random::{check_foremost, check_nearest};
use crate::rasteriser::{Gpu, Point};
use crate::{Random, candidates, centre, index_of, query, seed, spread};

#[test]
fn after_any_edits_every_kind_of_search_agrees_with_the_points() {
    let mut random = Random::new(seed());
    let mut points = spread(3000, Vec3::ONE);
    let mut index = index_of(&points);
    for step in 0..400 {
        let appends = random.pick(&[true, false]);
        let mut edits = Vec::new();
        for _ in 0..random.pick(&[1, 1, 1, 7, 7, 7, 60, 60, 60, 400, 400, 3000]) {
            let position = if random.below(50) == 0 {
                Vec3::NAN
            } else {
                (random.vector() * 40.0).round() / 40.0
            };
            let mut point = Point::at(position);
            point.radius = random.pick(&[0.0, 0.0, 0.0, 0.3]);
            point.grades = [random.signed(), random.pick(&[0.0, 1.0])];
            let at = if appends && step % 4 == 0 && edits.len() < 400 {
                points.len()
            } else {
                random.below(points.len())
            };
            points.resize(points.len().max(at + 1), point);
            points[at] = point;
            edits.push((at as u32, point.position, point.radius, point.grades));
        }
        index.update(edits).unwrap();
        assert_eq!(index.count() as usize, points.len());
        if random.below(20) == 0 {
            points.iter_mut().for_each(|point| point.grades.reverse());
            index.set_grades(|at| points[at as usize].grades);
        }

        let [x, y] = [(); 2].map(|()| 100.0 + random.signed() * 40.0);
        let mut query = query(3.0, x, y);
        let all = 0..points.len() as u32;
        query.order = random.pick(&[Order::Depth, Order::Painter]);
        query.max_grades = [(); 2].map(|()| random.pick(&[f32::INFINITY, f32::INFINITY, 0.5]));
        let whole = Gpu(0).draw(&query, &points, all.clone());
        let found = candidates(&index, &query, &points);
        assert_eq!(Gpu(0).draw(&query, &points, found.into_iter()), whole);
        check_nearest(&index, &query, &points, Gpu(0), &whole);

        let reaching = index.search_through(&query, |_| true).unwrap();
        assert_eq!(reaching, index_of(&points).search_through(&query, |_| true).unwrap());
        check_foremost(&index, &query, 5);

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
    let points = spread(60_000, Vec3::ONE);
    let mut index = PointIndex::default();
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

/// The index of a cloud whose last `crowd` points all lie under the pointer.
fn crowded(count: usize, crowd: usize) -> PointIndex {
    let mut points = spread(count - crowd, Vec3::ONE);
    points.iter_mut().for_each(|point| point.position.x -= 100.0);
    points.extend(spread(crowd, Vec3::splat(0.001)));
    index_of(&points)
}

fn hide(index: &mut PointIndex, numbers: std::ops::Range<u32>) {
    index.update(numbers.map(|at| (at, Vec3::NAN, 0.0))).unwrap();
}

#[track_caller]
fn assert_centre_is_skipped(index: &PointIndex) {
    let mut query = centre();
    query.steps = 100;
    assert_eq!(index.search_through(&query, |_| true), Ok(Vec::new()));
}

#[test]
fn tidying_lets_searches_skip_a_small_share_of_points_that_were_hidden() {
    let mut index = crowded(400_000, 1000);
    hide(&mut index, 399_000..400_000);
    assert!((0..1000).any(|_| index.tidy(100)));
    assert_centre_is_skipped(&index);
}

#[test]
fn searches_still_skip_points_that_were_hidden_during_a_merge() {
    for ends_by_appending in [false, true] {
        let mut index = crowded(40_000, 2000);
        // Once half of the points have moved, all the trees are merged.
        for first in (0..26_000).step_by(500) {
            hide(&mut index, first..first + 500);
        }
        hide(&mut index, 38_000..40_000);
        assert!(!index.tidy(1), "the merge is over too soon");
        if ends_by_appending {
            for first in (40_000..80_000).step_by(500) {
                index.update((first..first + 500).map(|at| (at, Vec3::NAN, 0.0))).unwrap();
            }
        } else {
            assert!((0..1000).any(|_| index.tidy(100)));
        }
        assert_centre_is_skipped(&index);
    }
}
