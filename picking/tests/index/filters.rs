//! Points that are hidden by their grades, or by moving them away.

use becalm_picking::glam::Vec3;

use crate::rasteriser::Point;
use crate::{Random, centre, checked, checked_in, index_of, query, spread};

/// A quarter of a cube of side 2, which lies under the middle pixel.
fn is_in_the_middle(point: &Point) -> bool {
    point.position.truncate().abs().max_element() < 0.5
}

#[test]
fn a_search_passes_over_what_either_grade_hides() {
    for grade in 0..2 {
        let mut points = spread(100_000, Vec3::ONE);
        for point in points.iter_mut().filter(|point| is_in_the_middle(point)) {
            point.grades[grade] = 2.0;
        }
        let index = index_of(&points);
        let mut query = centre();
        query.max_grades[grade] = 2.0;
        assert_ne!(checked_in(&index, &points, &query).found, []);
        query.max_grades[grade] = 1.9;
        let search = checked_in(&index, &points, &query);
        assert!(search.asked == 0 && search.steps < 200, "{search:?}");
    }
}

#[test]
fn a_few_points_that_show_among_many_are_found_quickly() {
    let mut random = Random::new(3);
    let mut points = spread(100_000, Vec3::ONE);
    points.iter_mut().for_each(|point| point.grades[0] = random.signed().abs());
    let mut query = query(300.0, 100.0, 100.0);
    query.max_grades[0] = 0.001;
    let search = checked(&points, &query);
    assert!(!search.found.is_empty() && search.steps < 400, "{search:?}");
}

#[test]
fn points_without_grades_are_hidden_by_a_negative_limit() {
    for count in [10, 1000] {
        let mut query = centre();
        query.max_grades[1] = -1.0;
        assert_eq!(checked(&spread(count, Vec3::splat(0.01)), &query).found, []);
    }
}

#[test]
fn a_search_passes_over_a_place_where_only_filtered_points_are_left() {
    // A grade is mostly a measure, but can be a flag that every leaf has both values of.
    let measure = |at: u32| (at % 101) as f32 / 100.0;
    let flag = |at: u32| f32::from(at.is_multiple_of(4));
    for grade_of in [measure, flag] {
        for grade in 0..2 {
            let mut points = spread(50_000, Vec3::ONE);
            (0..).zip(&mut points).for_each(|(at, point)| point.grades[grade] = grade_of(at));
            let mut index = index_of(&points);
            let mut hidden = Vec::new();
            for (at, point) in (0..).zip(&mut points) {
                if is_in_the_middle(point) && point.grades[grade] <= 0.5 {
                    point.position = Vec3::NAN;
                    hidden.push((at, point.position, 0.0));
                }
            }
            index.update(hidden).unwrap();

            let mut query = centre();
            query.max_grades[grade] = 0.5;
            let search = checked_in(&index, &points, &query);
            assert!(search.found.is_empty() && search.steps < 60, "{grade} {search:?}");
            query.max_grades[grade] = 1.0;
            assert_ne!(checked_in(&index, &points, &query).found, []);
        }
    }
}

#[test]
fn a_search_passes_over_a_place_that_its_points_have_left() {
    for (to, batch) in [(Vec3::NAN, usize::MAX), (Vec3::X, usize::MAX), (Vec3::NAN, 10)] {
        let mut points = spread(100_000, Vec3::ONE);
        let mut index = index_of(&points);
        let mut moves = Vec::new();
        for (at, point) in (0..).zip(&mut points).filter(|(_, point)| is_in_the_middle(point)) {
            point.position += to * 2.0;
            moves.push((at, point.position, 0.0));
        }
        // The leftmost go first, so that the pixel's are not among the last few.
        let original = spread(100_000, Vec3::ONE);
        let x = |at: u32| original[at as usize].position.x;
        moves.sort_by(|&(a, ..), &(b, ..)| x(a).total_cmp(&x(b)));
        for some in moves.chunks(batch) {
            index.update(some.iter().copied()).unwrap();
        }
        let search = checked_in(&index, &points, &centre());
        assert!(search.found.is_empty() && search.steps < 200, "{to} {batch} {search:?}");
    }
}
