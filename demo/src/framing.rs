//! Where the scene is: the origin that it is drawn from, and the spots that the first view shows.

use becalm_renderer::{Model, Point, glam::DVec3, glam::Vec3};

/// The middle of the box around `spots`.
pub(crate) fn middle(spots: impl Iterator<Item = Vec3>) -> Vec3 {
    let boxes = spots.map(|spot| [spot; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    boxes.map_or(Vec3::ZERO, |[low, high]| low.midpoint(high))
}

/// The value that this fraction of `values` lies below.
fn quantile(fraction: f32, values: impl Iterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    let rank = (values.len() as f32 * fraction) as usize;
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// The median of some points, and the distance from it that holds four fifths of them.
fn core(sample: &[&Point]) -> (Vec3, f32) {
    let median = |axis: usize| quantile(0.5, sample.iter().map(|point| point.position[axis]));
    let centre = Vec3::from([0, 1, 2].map(median));
    (centre, quantile(0.8, sample.iter().map(|point| point.position.distance(centre))))
}

fn sample(points: &[Point]) -> Vec<&Point> {
    points.iter().step_by(points.len() / 50_000 + 1).collect()
}

/// An `f32` has steps of 25 cm at 4,000,000 m. So points that huddle far from zero are drawn
/// relative to their middle, or to the `target` that the camera is told to look at.
pub(crate) fn origin(points: &[Point], target: Option<DVec3>) -> Vec3 {
    let (centre, reach) = core(&sample(points));
    if centre.length() > 10.0 * reach { target.map_or(centre, |t| t.as_vec3()) } else { Vec3::ZERO }
}

/// A sample of `points`, without the far strays that would shrink the rest to a dot.
pub(crate) fn bulk(points: &[Point]) -> impl Iterator<Item = Vec3> {
    let mut sample = sample(points);
    if sample.len() >= 1_000 {
        let (centre, reach) = core(&sample);
        sample.retain(|point| point.position.distance(centre) <= 1.5 * reach || reach == 0.0);
    }
    let ends = |point: &Point| [-1.1, 1.1].map(|end| point.position + Vec3::Y * point.radius * end);
    sample.into_iter().flat_map(ends)
}

/// The model's vertices or, if `copies` of those are too many, the corners of its box.
pub(crate) fn outline(model: &Model, copies: usize) -> Vec<Vec3> {
    let vertices = model.primitives().iter().flat_map(|primitive| primitive.vertices());
    if vertices.clone().count().saturating_mul(copies) <= 5_000_000 {
        return vertices.map(|vertex| vertex.position.into()).collect();
    }
    let bounds = model.bounds();
    (0..8).map(|corner| [0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis]).into()).collect()
}
