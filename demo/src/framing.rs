//! The spots that the first view should show.

use becalm_renderer::{Model, Point, glam::Vec3};

/// The middle of the box around `spots`.
pub(crate) fn middle(spots: impl Iterator<Item = Vec3>) -> Vec3 {
    let boxes = spots.map(|spot| [spot; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    boxes.map_or(Vec3::ZERO, |[low, high]| low.midpoint(high))
}

/// A sample of `points`, without the far strays that would shrink the rest to a dot.
pub(crate) fn bulk(points: &[Point]) -> impl Iterator<Item = Vec3> {
    let mut sample: Vec<_> = points.iter().step_by(points.len() / 50_000 + 1).collect();
    if sample.len() >= 1_000 {
        let rank = |fraction: f32, key: &dyn Fn(&Point) -> f32| {
            let mut keys: Vec<_> = sample.iter().map(|point| key(point)).collect();
            *keys
                .select_nth_unstable_by((sample.len() as f32 * fraction) as usize, f32::total_cmp)
                .1
        };
        let centre = Vec3::from([0, 1, 2].map(|axis| rank(0.5, &|point| point.position[axis])));
        let limit = 1.5 * rank(0.8, &|point| point.position.distance(centre));
        sample.retain(|point| point.position.distance(centre) <= limit || limit == 0.0);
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
