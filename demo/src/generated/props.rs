//! Built-in shapes and textures, and places to scatter copies.

use std::f32::consts::{PI, TAU};

use becalm_renderer::glam::{Mat4, Quat, Vec2, Vec3};
use becalm_renderer::{Material, Model, ModelError, Primitive, Texture, Vertex};

use super::Random;

/// Linear RGB.
pub(crate) const PALETTE: [[f32; 3]; 5] =
    [[1.0, 0.55, 0.16], [0.12, 0.7, 0.72], [0.95, 0.25, 0.22], [0.45, 0.36, 1.0], [0.8, 0.82, 0.9]];

const ARC_STEPS: u32 = 12;
/// A texture's side, and that of one square of its pattern, in texels.
const TEXTURE_SIDE: u32 = 64;
const SQUARE_SIDE: u32 = 8;
/// The golden angle, in turns.
const GOLDEN_TURN: f64 = 0.381_966_011_250_105;

/// A point of an outline that is turned around the Y axis.
struct Knot {
    position: Vec2,
    /// Zero for flat shading.
    normal: Vec2,
}

pub(crate) fn shapes() -> Result<[(&'static str, Model); 3], ModelError> {
    let arc = |centre: f32, radius: f32, sweep: f32| -> Vec<_> {
        let normal = |step| Vec2::from_angle(sweep * step as f32 / ARC_STEPS as f32 - PI / 2.0);
        let knot = |normal| Knot { position: Vec2::X * centre + normal * radius, normal };
        (0..=ARC_STEPS).map(normal).map(knot).collect()
    };
    let faceted = |outline: &[[f32; 2]]| -> Vec<_> {
        outline.iter().map(|&at| Knot { position: at.into(), normal: Vec2::ZERO }).collect()
    };
    let ring = faceted(&[[0.75, 0.0], [1.1, -0.02], [1.1, 0.02], [0.75, 0.0]]);
    let crystal = faceted(&[[0.0, -1.0], [0.5, 0.0], [0.42, 0.45], [0.0, 0.9]]);
    let planet = Model::new([lathe(&arc(0.0, 0.55, PI), 24)?, lathe(&ring, 32)?])?;
    let station = Model::new([lathe(&arc(0.7, 0.2, TAU), 24)?, lathe(&arc(0.0, 0.25, PI), 12)?])?;
    Ok([("Planet", planet), ("Crystal", Model::new([lathe(&crystal, 6)?])?), ("Station", station)])
}

/// Turns an outline around the Y axis.
fn lathe(outline: &[Knot], sides: u32) -> Result<Primitive, ModelError> {
    let rows = outline.len() as u32;
    let vertex = |index: u32| {
        let uv = [(index / rows) as f32 / sides as f32, (index % rows) as f32 / (rows - 1) as f32];
        let turn = Quat::from_rotation_y(uv[0] * TAU);
        let Knot { position, normal } = outline[(index % rows) as usize];
        let mut vertex = Vertex::new(turn * position.extend(0.0));
        vertex.normal = (turn * normal.extend(0.0)).into();
        vertex.uv = uv;
        vertex
    };
    // Each vertex but the last of its side is the first corner of a quad.
    let corners = (0..sides * rows).filter(|corner| (corner + 1) % rows != 0);
    let indices = corners.flat_map(|c| [c, c + rows, c + rows + 1, c, c + rows + 1, c + 1]);
    let vertices = (0..(sides + 1) * rows).map(vertex).collect();
    Primitive::new(vertices, indices.collect(), Material::default())
}

pub(crate) fn textures() -> Result<[(&'static str, Texture); 2], ModelError> {
    let pattern = |dark: fn(u32, u32) -> u32| {
        let texel = |i: u32| {
            let column = i % TEXTURE_SIDE / SQUARE_SIDE;
            let row = i / TEXTURE_SIDE / SQUARE_SIDE;
            if dark(column, row) % 2 == 1 { [50, 50, 70, 255] } else { [255; 4] }
        };
        Texture::new(
            TEXTURE_SIDE,
            TEXTURE_SIDE,
            (0..TEXTURE_SIDE * TEXTURE_SIDE).flat_map(texel).collect(),
        )
    };
    Ok([("checks", pattern(|x, y| x + y)?), ("bands", pattern(|_, y| y)?)])
}

/// Upright places on a disc around the origin, for things of radius 1 that should not touch.
pub(crate) fn crowd(count: u32) -> impl Iterator<Item = Mat4> {
    let mut random = Random::new(1);
    (0..count).map(move |index| {
        let position = sunflower(index) * 1.3 * (index as f32 + 0.5).sqrt();
        Mat4::from_rotation_translation(Quat::from_rotation_y(random.between(0.0, TAU)), position)
    })
}

/// Tumbled places in a belt just outside the unit circle, for things of radius 1.
pub(crate) fn belt(count: u32) -> impl Iterator<Item = Mat4> {
    let mut random = Random::new(2);
    let size = (0.42 / (count as f32).sqrt()).min(0.03);
    (0..count).map(move |index| {
        let position =
            sunflower(index) * random.between(1.1, 1.3) + Vec3::Y * random.bell() * 0.015;
        // The first are those that move, so they are the largest.
        let scale = size * if index < 10 { 1.9 } else { 0.45 + 0.75 * random.unit().powi(2) };
        let tilt = Quat::from_scaled_axis(random.ball() * 0.4);
        Mat4::from_scale_rotation_translation(Vec3::splat(scale), tilt, position)
    })
}

/// Directions a golden angle apart, which never bunch.
fn sunflower(index: u32) -> Vec3 {
    let turns = (f64::from(index) * GOLDEN_TURN).fract();
    Quat::from_rotation_y(turns as f32 * TAU) * Vec3::X
}
