//! Which points a first view may leave out.

use becalm_demo_files::Spread;
use glam::DVec3;

/// A grid of `near` points around zero, and one of `far` points a long way off.
fn clusters(near: u32, far: u32) -> Vec<DVec3> {
    let grid = |count, x| {
        (0..count).map(move |i| DVec3::new(x + f64::from(i % 30), f64::from(i / 30), 0.0))
    };
    grid(near, 0.0).chain(grid(far, 1e4)).collect()
}

fn outliers(positions: &[DVec3]) -> usize {
    let spread = Spread::of(positions);
    positions.iter().filter(|&&position| spread.is_outlier(position)).count()
}

#[test]
fn far_points_are_outliers_only_up_to_one_in_a_hundred() {
    for (far, expected) in [(0, 0), (1, 1), (20, 20), (21, 0), (300, 0)] {
        assert_eq!(outliers(&clusters(2_000 - far, far)), expected, "{far}");
    }
}

#[test]
fn a_small_file_has_no_outliers() {
    assert_eq!(outliers(&clusters(500, 1)), 0);
    assert_eq!(outliers(&[]), 0);
}

#[test]
fn only_a_cluster_far_from_zero_has_a_far_centre() {
    assert_eq!(Spread::of(&clusters(900, 0)).far_centre(), None);
    assert_eq!(Spread::of(&clusters(0, 900)).far_centre(), Some(DVec3::new(10_014.0, 14.0, 0.0)));
}
