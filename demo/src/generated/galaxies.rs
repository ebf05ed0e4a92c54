//! A large spiral galaxy, among smaller ones strung along filaments.

use std::f32::consts::TAU;

use becalm_renderer::{
    Point,
    glam::{Affine3A, Quat, Vec3},
};

use super::Random;
use crate::camera::Ball;

const GOLD: Vec3 = Vec3::new(1.0, 0.58, 0.26);
const BLUE: Vec3 = Vec3::new(0.2, 0.42, 1.0);
const PINK: Vec3 = Vec3::new(1.0, 0.16, 0.4);
const VIOLET: Vec3 = Vec3::new(0.36, 0.24, 1.0);

/// The rim of the large spiral, which lies around the origin in the XZ plane.
pub(crate) fn outline() -> impl Iterator<Item = Ball> {
    (0..16).map(|step| Ball {
        centre: Quat::from_rotation_y(step as f32 * TAU / 16.0) * Vec3::X * 100.0,
        radius: 0.0,
    })
}

pub(crate) fn field(count: u32) -> Vec<Point> {
    let random = &mut Random(7);
    let neighbours: Vec<_> = (0..60).map(|index| neighbour(random, index)).collect();
    let nodes: Vec<_> = neighbours
        .iter()
        .map(|placement| Vec3::from(placement.translation))
        .collect();
    let filaments = filaments(&nodes);
    // Light adds up, so each of many stars is fainter. A few stay bright, to sparkle.
    let gain = (16_000.0 / count as f32).min(1.0);
    let star = |index| {
        let (position, color) = match random.unit() {
            ..0.66 => spiral_star(random),
            ..0.86 => {
                let (position, color) = spiral_star(random);
                (
                    neighbours[random.below(neighbours.len())].transform_point3(position),
                    color * 0.5,
                )
            }
            _ => {
                let ([from, to], along) = (filaments[random.below(filaments.len())], random.unit());
                let sag = from.cross(to).normalize_or_zero()
                    * (along * TAU).sin()
                    * 0.06
                    * from.distance(to);
                (
                    from.lerp(to, along) + sag + random.ball() * 9.0,
                    VIOLET.lerp(BLUE, along) * 0.4,
                )
            }
        };
        let luminosity = random.unit().powi(3) * 2.4 + 0.4;
        let mut point = Point::new(position);
        let color = if index < 1_500 {
            color.lerp(Vec3::ONE, 0.3) * 0.3
        } else {
            color * gain
        };
        // Rounding at random keeps the hue of stars that are only a few steps bright.
        point.color = (color * luminosity * 255.0 + random.unit())
            .to_array()
            .map(|c| c as u8);
        point.magnitude = -2.5 * luminosity.log10();
        point.radius = 0.02;
        point
    };
    (0..count).map(star).collect()
}

/// The position and colour of a star in the large spiral.
fn spiral_star(random: &mut Random) -> (Vec3, Vec3) {
    let on_arm = |random: &mut Random, radius: f32, spread: f32| {
        // Two strong arms, and two faint ones between them.
        let arm = [0.0, 0.5, 0.0, 0.5, 0.0, 0.5, 0.22, 0.72][random.below(8)];
        let angle = arm * TAU + 3.1 * (1.0 + radius / 14.0).ln() + random.bell() * spread;
        Vec3::new(angle.cos(), 0.0, angle.sin()) * radius
    };
    let flat = Vec3::new(1.0, 0.45, 1.0);
    let radius = 6.0 + 96.0 * (1.0 - random.unit().sqrt()).powf(0.8);
    let tint = GOLD.lerp(BLUE, ((radius - 10.0) / 36.0).clamp(0.0, 1.0));
    match random.unit() {
        ..0.13 => (
            random.ball() * random.between(1.0, 11.0) * flat,
            GOLD.lerp(Vec3::ONE, 0.12),
        ),
        ..0.36 => (
            on_arm(random, radius, 1.2) + random.ball() * 2.5 * flat,
            tint.lerp(VIOLET, 0.15) * 0.55,
        ),
        ..0.86 => (
            on_arm(random, radius, 0.13) + random.ball() * 2.2 * flat,
            tint,
        ),
        _ => {
            // Star-forming knots: the same seed gives the same place.
            let knot = &mut Random(random.below(420) as u64);
            let radius = knot.between(22.0, 96.0);
            let color = if knot.unit() < 0.4 {
                PINK
            } else {
                BLUE.lerp(Vec3::ONE, 0.25)
            };
            (
                on_arm(knot, radius, 0.1) + random.ball() * knot.between(0.4, 1.6),
                color * 0.8,
            )
        }
    }
}

/// Spread over a thick shell, so that some are seen from every side.
fn neighbour(random: &mut Random, index: u32) -> Affine3A {
    let (height, angle) = (1.0 - (index as f32 + 0.5) / 30.0, index as f32 * 2.399_963);
    let direction =
        Quat::from_rotation_y(angle) * Vec3::new((1.0 - height * height).sqrt(), height, 0.0);
    let tilt = Quat::from_rotation_arc(Vec3::Y, random.ball().normalize_or(Vec3::Y));
    let position = (direction + random.ball() * 0.08) * random.between(330.0, 520.0);
    Affine3A::from_scale_rotation_translation(
        Vec3::splat(random.between(0.14, 0.42)),
        tilt,
        position,
    )
}

/// Joins each node to its three nearest.
fn filaments(nodes: &[Vec3]) -> Vec<[Vec3; 2]> {
    let links = |&from: &Vec3| {
        let mut others = nodes.to_vec();
        others.sort_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
        others.into_iter().skip(1).take(3).map(move |to| [from, to])
    };
    nodes.iter().flat_map(links).collect()
}
