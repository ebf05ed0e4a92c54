//! Whether an instance or a camera turns the winding of triangles round.

use becalm_picking::DepthDirection;
use glam::{DMat3, Mat4, Vec3};

/// Computed in `f64`, where no product of three `f32` overflows or underflows.
pub(super) fn is_left_handed(axes: [Vec3; 3]) -> bool {
    let [x, y, z] = axes.map(Vec3::as_dvec3);
    DMat3::from_cols(x, y, z).determinant() < 0.0
}

/// Whether a camera is left-handed or looks into a mirror.
pub(super) fn is_mirrored(clip_from_world: &Mat4, direction: DepthDirection) -> bool {
    let [right, up, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row).truncate());
    // Clip w grows along the view, except under an orthographic camera, where z must serve. z cannot
    // serve always, since a reversed camera with no far plane keeps it constant.
    let forward = if w == Vec3::ZERO { z * direction.sign() } else { w };
    is_left_handed([right, up, -forward])
}
