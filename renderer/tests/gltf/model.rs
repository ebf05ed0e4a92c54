//! The checks and repairs of a model's constructors.

use becalm_renderer::{AlphaMode, Material, Model, ModelError, Primitive, Texture, Vertex};

use crate::file::TRIANGLE;

fn triangle(
    edit: impl FnOnce(&mut [Vertex], &mut Vec<u32>, &mut Material),
) -> Result<Primitive, ModelError> {
    let mut vertices = TRIANGLE.map(Vertex::new);
    let mut indices = vec![0, 1, 2];
    let mut material = Material::default();
    edit(&mut vertices, &mut indices, &mut material);
    Primitive::new(vertices.into(), indices, material)
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let value = f32::INFINITY;
    let results = [
        (triangle(|_, i, _| i.clear()), ModelError::Empty),
        (triangle(|_, i, _| i.push(0)), ModelError::IndexCount { count: 4 }),
        (triangle(|_, i, _| i[1] = 3), ModelError::IndexOutOfRange { index: 3, vertices: 3 }),
        (
            triangle(|v, _, _| v[2].color[3] = value),
            ModelError::VertexNotFinite { index: 2, value },
        ),
        (
            triangle(|_, _, m| m.alpha_mode = AlphaMode::Mask { cutoff: value }),
            ModelError::MaterialNotFinite { field: "cutoff", value },
        ),
    ];
    for (result, error) in results {
        assert_eq!(result.unwrap_err(), error);
    }
    assert_eq!(Model::new([]).unwrap_err(), ModelError::Empty);
    for (width, height, bytes) in
        [(0, 0, 0), (2, 2, 12), (1 << 31, 1 << 31, 0), (1 << 30 | 1, 1, 4)]
    {
        let error = Texture::new(width, height, vec![0; bytes]).unwrap_err();
        assert_eq!(error, ModelError::TextureSize { width, height, bytes });
    }
}

#[test]
fn normals_become_unit_vectors_at_any_scale() {
    let primitive = triangle(|v, _, _| {
        v[0].normal = [3e38, 0.0, 0.0];
        v[1].normal = [0.0, -1e-40, 0.0];
        v[1].position[0] = 1e-40;
    });
    let normals: Vec<_> = primitive.unwrap().vertices().iter().map(|v| v.normal).collect();
    assert_eq!(normals, [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn bounds_hold_the_triangles_and_no_unused_vertex() {
    let primitive = triangle(|v, indices, _| {
        v.iter_mut().for_each(|vertex| vertex.normal = [0.0, 0.0, 1.0]);
        indices[2] = 0;
    });
    let bounds = Model::new([primitive.unwrap()]).unwrap().bounds();
    assert_eq!(bounds.map(<[f32; 3]>::from), [[0.0; 3], [1.0, 0.0, 0.0]]);
}
