//! A large spiral galaxy, among smaller ones strung along filaments.

use std::f32::consts::TAU;

use becalm_renderer::Point;
use becalm_renderer::glam::{Affine3A, Quat, Vec3};

use super::Random;

const NEIGHBOURS: u32 = 60;
/// Light adds up, so beyond this many stars each is fainter.
const STARS_AT_FULL_GAIN: f32 = 23_000.0;
/// This many stay bright, to sparkle.
const SPARKLING_STARS: u32 = 1_500;
/// In radians. Directions this far apart never bunch.
const GOLDEN_ANGLE: f32 = 2.399_963;

const GOLD: Vec3 = Vec3::new(1.0, 0.66, 0.36);
const BLUE: Vec3 = Vec3::new(0.3, 0.5, 1.0);
const PINK: Vec3 = Vec3::new(1.0, 0.16, 0.4);
const VIOLET: Vec3 = Vec3::new(0.36, 0.24, 1.0);

struct Star {
    position: Vec3,
    color: Vec3,
}

/// The bright part of the large spiral, which lies around the origin.
pub(crate) fn outline() -> impl Iterator<Item = Vec3> {
    (0..16).map(|step| tilt() * Quat::from_rotation_y(step as f32 * TAU / 16.0) * Vec3::X * 80.0)
}

/// Turns the large spiral's face toward the first view.
fn tilt() -> Quat {
    Quat::from_rotation_arc(Vec3::Y, Vec3::new(-0.46, 0.88, 0.12).normalize())
}

pub(crate) fn field(count: u32) -> Vec<Point> {
    let random = &mut Random::new(7);
    let neighbours: Vec<_> = (0..NEIGHBOURS).map(|index| neighbour(random, index)).collect();
    let nodes: Vec<_> =
        neighbours.iter().map(|placement| Vec3::from(placement.translation)).collect();
    let filaments = filaments(&nodes);
    let gain = (STARS_AT_FULL_GAIN / count as f32).min(1.0);
    let large = Affine3A::from_quat(tilt());
    let placed = |galaxy: Affine3A, random: &mut Random| {
        let star = spiral_star(random);
        Star { position: galaxy.transform_point3(star.position), ..star }
    };
    let star = |index| {
        // In the large spiral, in a neighbour, or along a filament.
        let Star { position, color } = match random.unit() {
            ..0.64 => placed(large, random),
            ..0.86 => placed(neighbours[random.below(neighbours.len())], random),
            _ => {
                let [from, to] = filaments[random.below(filaments.len())];
                let along = random.unit();
                let sag = from.cross(to).normalize_or_zero() * (along * TAU).sin() * 9.0;
                Star {
                    position: from.lerp(to, along) + sag + random.ball() * 6.0,
                    color: VIOLET.lerp(BLUE, along) * 1.3,
                }
            }
        };
        let luminosity = random.unit().powi(4) * 1.8 + 0.6;
        let mut point = Point::new(position);
        let color =
            if index < SPARKLING_STARS { color.lerp(Vec3::ONE, 0.3) * 0.4 } else { color * gain };
        // Rounding at random keeps the hue of stars that are only a few steps bright.
        point.color = (color * luminosity * 255.0 + random.unit()).to_array().map(|c| c as u8);
        point.magnitude = -2.5 * luminosity.log10();
        point.radius = 0.02;
        point
    };
    (0..count).map(star).collect()
}

/// A star of a spiral that lies flat around the origin. The numbers were chosen by eye.
fn spiral_star(random: &mut Random) -> Star {
    let on_arm = |random: &mut Random, radius: f32, spread: f32| {
        // Two strong arms, and two faint ones between them.
        let arm = [0.0, 0.5, 0.0, 0.5, 0.0, 0.5, 0.22, 0.72][random.below(8)];
        let angle = arm * TAU + 3.9 * (1.0 + radius / 14.0).ln() + random.bell() * spread;
        Vec3::new(angle.cos(), 0.0, angle.sin()) * radius
    };
    let flat = Vec3::new(1.0, 0.45, 1.0);
    let radius = 8.0 + 84.0 * (1.0 - random.unit().sqrt()).powf(0.62);
    let tint = GOLD.lerp(BLUE, ((radius - 12.0) / 34.0).clamp(0.0, 1.0));
    match random.unit() {
        // The bulge.
        ..0.09 => Star {
            position: random.ball() * random.between(2.0, 13.0) * flat,
            color: GOLD.lerp(Vec3::ONE, 0.12),
        },
        // The haze between the arms.
        ..0.42 => Star {
            position: on_arm(random, radius, 1.2) + random.ball() * 2.5 * flat,
            color: tint.lerp(VIOLET, 0.15) * 0.75,
        },
        // The arms.
        ..0.92 => {
            Star { position: on_arm(random, radius, 0.2) + random.ball() * 2.2 * flat, color: tint }
        }
        _ => {
            // Star-forming knots: the same seed gives the same place.
            let knot = &mut Random::new(random.below(420) as u64);
            let radius = knot.between(22.0, 80.0);
            let color = if knot.unit() < 0.4 { PINK } else { BLUE.lerp(Vec3::ONE, 0.25) };
            Star {
                position: on_arm(knot, radius, 0.15) + random.ball() * knot.between(0.4, 1.6),
                color: color * 0.8,
            }
        }
    }
}

/// Spread over a thick shell, so that some are seen from every side.
fn neighbour(random: &mut Random, index: u32) -> Affine3A {
    let height = 1.0 - (index as f32 + 0.5) * 2.0 / NEIGHBOURS as f32;
    let angle = index as f32 * GOLDEN_ANGLE;
    let direction =
        Quat::from_rotation_y(angle) * Vec3::new((1.0 - height * height).sqrt(), height, 0.0);
    let tilt = Quat::from_rotation_arc(Vec3::Y, random.ball().normalize_or(Vec3::Y));
    let position = (direction + random.ball() * 0.08) * random.between(260.0, 420.0);
    let scale = Vec3::splat(random.between(0.14, 0.32));
    Affine3A::from_scale_rotation_translation(scale, tilt, position)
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
