//! Detects an instance's matrix that collapses every triangle of its model to a line or a point.
//!
//! A triangle's normal, scaled by its area, is transformed by the matrix's cofactor matrix. So a model
//! collapses exactly if that maps all its normals to zero. The columns of `Σ n nᵀ` span the same space as the
//! normals, so testing those three vectors is enough for any number of triangles.

use glam::{DVec3, Mat4, Vec3, Vec3Swizzles};

/// A sum that is smaller than this fraction of its terms counts as zero, since it may be only the rounding of
/// the host's `f32` matrix.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// Three vectors that span the same space as a model's normals.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facing([DVec3; 3]);

impl Facing {
    pub(super) fn of(triangles: impl Iterator<Item = [[f32; 3]; 3]>) -> Self {
        let mut columns = [DVec3::ZERO; 3];
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3());
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for (column, share) in columns.iter_mut().zip(normal.to_array()) {
                *column += normal * share;
            }
        }
        Self(columns)
    }

    /// Whether any triangle still has an area under this matrix. That is so for a model that is merely
    /// flattened.
    pub(super) fn keeps_area(&self, matrix: &Mat4) -> bool {
        let [x, y, z] = [0, 1, 2].map(|axis| matrix.col(axis).truncate().as_dvec3());
        let survives = |normal: &DVec3| {
            let mut turned = DVec3::ZERO;
            let mut terms = DVec3::ZERO;
            for (share, [a, b]) in normal.to_array().into_iter().zip([[y, z], [z, x], [x, y]]) {
                // The two halves of a cross product.
                let plus = a.yzx() * b.zxy() * share;
                let minus = a.zxy() * b.yzx() * share;
                turned += plus - minus;
                terms += plus.abs() + minus.abs();
            }
            turned.abs().cmpgt(terms * ROUNDING).any()
        };
        self.0.iter().any(survives)
    }
}
