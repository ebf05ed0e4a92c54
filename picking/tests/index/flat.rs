//! Plots in 2D, whose points all have one depth.

use becalm_picking::glam::{Mat4, Vec3};
use becalm_picking::*;

use crate::rasteriser::Point;
use crate::{Checked, checked, checked_in, index_of, spread};

const MIDDLE: LogicalPos = LogicalPos::new(100.0, 100.0);

/// A square of 40 pixels.
fn plot(z: f32) -> Vec<Point> {
    let points = spread(50_000, Vec3::new(0.2, 0.2, 0.0));
    points.iter().map(|point| Point::at(point.position.with_z(z))).collect()
}

/// The middle pixel, with the plane at `z` at this depth.
fn query(z: f32, depth: f32, direction: DepthDirection, order: Order) -> Query {
    let matrix = Mat4::from_translation(Vec3::Z * (depth - z));
    let view = View::new(matrix, Viewport::whole(200, 200), 1.0).unwrap();
    let window = view.window_at(MIDDLE, 0).unwrap();
    let mut query = Query::new(view, window, direction, SizeBound::fixed(6.5));
    query.order = order;
    query.ties = Ties::First;
    query.monotonic = true;
    query
}

fn every_rule() -> impl Iterator<Item = (DepthDirection, Order)> {
    let directions = [DepthDirection::Standard, DepthDirection::Reversed];
    directions.into_iter().flat_map(|it| [(it, Order::Depth), (it, Order::Painter)])
}

#[test]
fn a_plot_at_either_end_of_the_depth_range_is_pruned() {
    // Away from z = 0, the depth is a sum that may round to either side of the end.
    for z in [0.0, 5.0] {
        let points = plot(z);
        let index = index_of(&points);
        for (direction, order) in every_rule() {
            for depth in [0.0, 0.5, 1.0] {
                let search = checked_in(&index, &points, &query(z, depth, direction, order));
                let is_pruned = search.found.len() < 10 && search.steps < 500;
                assert!(is_pruned, "{z} {depth} {direction:?} {order:?} {search:?}");
            }
        }
    }
}

#[test]
fn a_plot_on_the_near_plane_certainly_covers_and_one_on_the_far_plane_only_without_depth_test() {
    let index = index_of(&plot(0.0));
    let mut scratch = SearchScratch::default();
    for (direction, order) in every_rule() {
        let near = if direction == DepthDirection::Standard { 0.0 } else { 1.0 };
        for (depth, shows) in [(near, true), (1.0 - near, order == Order::Painter)] {
            let mut query = query(0.0, depth, direction, order);
            query.nearest = Some((MIDDLE, 0.0));
            index.search(&query, |_| Cover::Solid { radius_px: 6.5 }, &mut scratch).unwrap();
            assert_eq!(scratch.covered_px().is_some(), shows, "{depth} {direction:?} {order:?}");
        }
    }
}

#[test]
fn a_point_just_before_the_far_plane_shows_among_those_on_it() {
    for (direction, far) in [(DepthDirection::Standard, 1.0), (DepthDirection::Reversed, 0.0)] {
        let mut points = plot(0.0);
        points.push(Point::at(Vec3::Z * -direction.sign() * f32::EPSILON));
        let mut query = query(0.0, far, direction, Order::Depth);
        assert!(checked(&points, &query).found.contains(&50_000), "{direction:?}");

        // The same by a camera that puts the whole plot there.
        query.view =
            self::query(0.0, far - direction.sign() * f32::EPSILON, direction, query.order).view;
        assert_ne!(checked(&plot(0.0), &query).found, [], "{direction:?}");
    }
}

#[test]
fn a_window_at_the_edge_of_a_dense_plot_takes_little_work() {
    let points = spread(200_000, Vec3::new(0.035, 0.035, 0.0));
    let index = index_of(&points);
    for order in [Order::Depth, Order::Painter] {
        let mut query = query(0.0, 0.5, DepthDirection::Standard, order);
        query.size = SizeBound::fixed(2.2);
        query.window = query.view.window_at(LogicalPos::new(106.0, 100.0), 4).unwrap();
        let Checked { found, steps, .. } = checked_in(&index, &points, &query);
        assert!(found.len() < 100 && steps < 6000, "{order:?} {} {steps}", found.len());
    }
}

#[test]
fn a_search_through_a_plot_finds_the_topmost_few_without_looking_at_the_rest() {
    let index = index_of(&plot(0.0));
    for (order, expected) in [(Order::Depth, 0..5), (Order::Painter, 49_995..50_000)] {
        let mut query = query(0.0, 0.5, DepthDirection::Standard, order);
        query.size = SizeBound::fixed(40.0);
        query.limit = 5;
        query.steps = 3000;
        let found = index.search_through(&query, |_| true).unwrap();
        assert!(found.iter().map(|&(index, _)| index).eq(expected), "{order:?} {found:?}");
    }
}
