//! Where most of a file's points are, and which lie far outside.

use glam::DVec3;

/// Among fewer points, none counts as an outlier.
const LEAST_POINTS_WITH_OUTLIERS: usize = 1_000;
/// An outlier lies this many times farther from the median than 99% of the points do.
const OUTLIER_FACTOR: f64 = 1.5;
/// Points are far from zero if it is this many times farther from their median than 80% of them.
const FAR_FACTOR: f64 = 10.0;

/// Where most of a file's points are.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    median: DVec3,
    /// The distance from the median that holds 80% of the points.
    core_radius: f64,
    /// The distance from the median beyond which a point is an outlier.
    outlier_radius: f64,
}

impl Spread {
    /// Takes time in proportion to the number of positions.
    pub fn of(positions: &[DVec3]) -> Self {
        let median = |axis: usize| percentile(50, positions.iter().map(|position| position[axis]));
        let median = DVec3::from([0, 1, 2].map(median));
        let radius = |percent| percentile(percent, positions.iter().map(|at| at.distance(median)));
        let most = radius(99);
        // If nearly all points coincide, the others are all that there is to see.
        let has_outliers = positions.len() >= LEAST_POINTS_WITH_OUTLIERS && most > 0.0;
        let outlier_radius = if has_outliers { OUTLIER_FACTOR * most } else { f64::INFINITY };
        Self { median, core_radius: radius(80), outlier_radius }
    }

    /// The middle of the points, if they are a small cluster far from zero. They are then best drawn
    /// relative to it, since an `f32` has steps of 25 cm at 4,000,000 m.
    pub fn far_centre(&self) -> Option<DVec3> {
        (self.median.length() > FAR_FACTOR * self.core_radius).then_some(self.median)
    }

    /// Whether a view that showed `position` would shrink the rest. At most one point in a hundred is
    /// such an outlier.
    pub fn is_outlier(&self, position: DVec3) -> bool {
        position.distance(self.median) > self.outlier_radius
    }
}

/// The least of `values` that at least `percent` of them do not exceed, or 0 if there are none.
fn percentile(percent: usize, values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let Some(rank) = (values.len() * percent).div_ceil(100).checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
