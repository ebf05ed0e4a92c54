//! What the first view should show, as balls.

use becalm_renderer::{
    Model, Point,
    glam::{Mat4, Vec3},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
}

/// The middle of the box around `balls`.
pub(crate) fn middle(balls: &[Ball]) -> Vec3 {
    let boxes = balls.iter().map(|ball| [ball.centre - ball.radius, ball.centre + ball.radius]);
    boxes
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .map_or(Vec3::ZERO, |[low, high]| low.midpoint(high))
}

/// A sample of `points`, without the far strays that would shrink the rest to a dot.
pub(crate) fn bulk(points: &[Point]) -> Vec<Ball> {
    let ball = |point: &Point| Ball { centre: point.position, radius: point.radius };
    let mut balls: Vec<_> = points.iter().step_by(points.len() / 50_000 + 1).map(ball).collect();
    if balls.len() >= 1_000 {
        let median = |axis: usize| {
            let mut values: Vec<_> = balls.iter().map(|ball| ball.centre[axis]).collect();
            *values.select_nth_unstable_by(balls.len() / 2, f32::total_cmp).1
        };
        let centre = Vec3::from([0, 1, 2].map(median));
        let away = |ball: &Ball| ball.centre.distance(centre);
        balls.sort_by(|a, b| away(a).total_cmp(&away(b)));
        let limit = 1.5 * away(&balls[balls.len() * 4 / 5]);
        balls.retain(|ball| away(ball) <= limit || limit == 0.0);
    }
    balls
}

pub(crate) fn corners(model: &Model, matrix: Mat4) -> [Ball; 8] {
    let bounds = model.bounds();
    std::array::from_fn(|corner| {
        let corner = [0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis]);
        Ball { centre: matrix.transform_point3(corner.into()), radius: 0.0 }
    })
}
