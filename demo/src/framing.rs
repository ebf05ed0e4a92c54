//! Where the scene is: the origin that it is drawn from, and the spots that the first view shows.

use becalm_renderer::{Model, Point, glam::DVec3, glam::Vec3};

/// No more points than this are looked at.
const MAX_SAMPLE: usize = 50_000;
/// Among fewer points, none counts as a stray.
const LEAST_POINTS_WITH_STRAYS: usize = 1_000;
/// In reaches of the core: how far from it a stray lies, and how far from zero a huddle.
const STRAY_DISTANCE: f32 = 1.5;
const HUDDLE_DISTANCE: f32 = 10.0;
/// The view leaves room for this many radii of a large point.
const RADIUS_MARGIN: f32 = 1.1;
const MAX_OUTLINE_SPOTS: usize = 5_000_000;

/// The middle of the box around `spots`.
pub(crate) fn middle(spots: impl Iterator<Item = Vec3>) -> Vec3 {
    let boxes = spots.map(|spot| [spot; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    boxes.map_or(Vec3::ZERO, |[low, high]| low.midpoint(high))
}

/// The value that this fraction of `values` lies below.
fn quantile(fraction: f32, values: impl Iterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    debug_assert!(!values.is_empty(), "a file with no point is refused");
    let rank = (values.len() as f32 * fraction) as usize;
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// Where most of some points are.
struct Core {
    /// Their median.
    centre: Vec3,
    /// The distance from it that holds four fifths of them.
    reach: f32,
}

fn core(sample: &[&Point]) -> Core {
    let median = |axis: usize| quantile(0.5, sample.iter().map(|point| point.position[axis]));
    let centre = Vec3::from([0, 1, 2].map(median));
    let reach = quantile(0.8, sample.iter().map(|point| point.position.distance(centre)));
    Core { centre, reach }
}

fn sample(points: &[Point]) -> Vec<&Point> {
    points.iter().step_by(points.len() / MAX_SAMPLE + 1).collect()
}

/// An `f32` has steps of 25 cm at 4,000,000 m. So points that huddle far from zero are drawn
/// relative to their middle, or to the `target` that the camera is told to look at.
pub(crate) fn origin(points: &[Point], target: Option<DVec3>) -> Vec3 {
    let Core { centre, reach } = core(&sample(points));
    if centre.length() > HUDDLE_DISTANCE * reach {
        target.map_or(centre, |t| t.as_vec3())
    } else {
        Vec3::ZERO
    }
}

/// A sample of `points`, without the far strays that would shrink the rest to a dot.
pub(crate) fn bulk(points: &[Point]) -> impl Iterator<Item = Vec3> {
    let mut sample = sample(points);
    if sample.len() >= LEAST_POINTS_WITH_STRAYS {
        let Core { centre, reach } = core(&sample);
        sample.retain(|point| {
            point.position.distance(centre) <= STRAY_DISTANCE * reach || reach == 0.0
        });
    }
    let ends = |point: &Point| {
        [-RADIUS_MARGIN, RADIUS_MARGIN].map(|end| point.position + Vec3::Y * point.radius * end)
    };
    sample.into_iter().flat_map(ends)
}

/// The model's vertices or, if `copies` of those are too many, the corners of its box.
pub(crate) fn outline(model: &Model, copies: usize) -> Vec<Vec3> {
    let vertices = model.primitives().iter().flat_map(|primitive| primitive.vertices());
    if vertices.clone().count().saturating_mul(copies) <= MAX_OUTLINE_SPOTS {
        return vertices.map(|vertex| vertex.position.into()).collect();
    }
    let bounds = model.bounds();
    // Each bit of a corner's number picks the low or the high end of one axis.
    (0..8).map(|corner| [0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis]).into()).collect()
}
