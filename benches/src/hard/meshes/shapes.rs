//! The models of the hard scenes.

use std::f32::consts::{PI, TAU};

use becalm_renderer::glam::{Quat, Vec3};
use becalm_renderer::{Material, Model, Primitive, Vertex};
use fastrand::Rng;

/// The indices of a cube's triangles. Bits 0, 1 and 2 of an index say whether x, y and z are positive.
const CUBE_INDICES: [u32; 36] = [
    4, 5, 7, 4, 7, 6, 1, 0, 2, 1, 2, 3, 5, 1, 3, 5, 3, 7, 0, 4, 6, 0, 6, 2, 6, 7, 3, 6, 3, 2, 0, 1,
    5, 0, 5, 4,
];

/// Triangles that have no material yet.
pub(super) struct Shape {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// Of side 2.
    pub(super) fn cube() -> Self {
        let corner =
            |bits: u32| Vertex::new([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
        Self {
            vertices: (0..8).map(corner).collect(),
            triangles: CUBE_INDICES.as_chunks().0.into(),
        }
    }

    /// A bumpy ball of radius about 1, with `2 * side * side` triangles.
    pub(super) fn ball(side: u32) -> Self {
        let row = side + 1;
        let vertex = |index: u32| {
            let [u, v] = [index % row, index / row].map(|at| at as f32 / side as f32);
            let outwards = Quat::from_rotation_y(u * TAU) * Quat::from_rotation_x(v * PI) * Vec3::Y;
            let bump = (u * 8.0 * TAU).sin() * (v * 9.0 * PI).sin();
            let mut vertex = Vertex::new(outwards * (0.95 + 0.05 * bump));
            vertex.normal = outwards.into();
            vertex
        };
        // A row has one vertex more than it has cells.
        let first_corners = (0..side * side).map(|cell| cell + cell / side);
        let pair = |at: u32| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]];
        Self {
            vertices: (0..row * row).map(vertex).collect(),
            triangles: first_corners.flat_map(pair).collect(),
        }
    }

    pub(super) fn shuffled(mut self) -> Self {
        Rng::with_seed(1).shuffle(&mut self.triangles);
        self
    }

    pub(super) fn white(self) -> Model {
        self.model(Material::default())
    }

    pub(super) fn in_any_color(self, rng: &mut Rng) -> Model {
        let mut material = Material::default();
        material.base_color = [rng.f32(), rng.f32(), rng.f32(), 1.0];
        self.model(material)
    }

    fn model(self, material: Material) -> Model {
        let primitive = Primitive::new(self.vertices, self.triangles.into_flattened(), material);
        Model::new([primitive.unwrap()]).unwrap()
    }
}
