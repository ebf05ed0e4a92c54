//! The sort keys of instances, and of the blended primitives within them.

use becalm_picking::{Bounds, DepthDirection};
use glam::{DMat3, DVec3, Mat4, Vec3, Vec4};

use super::style::{Phase, Style};

/// What a camera's translucent surfaces are sorted from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Viewpoint {
    /// A perspective camera. Far from the view's centre its rays run sideways, so of two neighbours the one
    /// at the greater depth may be in front. They are therefore sorted by distance from the eye.
    Eye { position: DVec3, from_origin: f64 },
    /// An orthographic camera, whose depth grows along this direction.
    Along(Vec3),
}

impl Viewpoint {
    pub(super) fn new(clip_from_world: &Mat4, direction: DepthDirection) -> Self {
        // The eye is where clip x, y and w are all 0. That leaves out z, so it holds for any depth
        // range and any near plane.
        let rows = [0, 1, 3].map(|row| clip_from_world.row(row).as_dvec4());
        let [x, y, w] = rows.map(|row| row.truncate());
        let [x_at_0, y_at_0, w_at_0] = rows.map(|row| row.w);
        let determinant = DMat3::from_cols(x, y, w).determinant();
        let position =
            (y.cross(w) * x_at_0 + w.cross(x) * y_at_0 + x.cross(y) * w_at_0) / -determinant;
        let from_origin = position.length();

        // Rounding can make an orthographic camera's rays meet far beyond the scene. That point is not an
        // eye, so the eye must lie before the near end of the depth range.
        let depth: Vec4 = clip_from_world.row(2) * direction.sign();
        let is_in_front = depth.as_dvec4().dot(position.extend(1.0)) <= 0.0;
        if from_origin.is_finite() && is_in_front {
            Self::Eye { position, from_origin }
        } else {
            Self::Along(depth.truncate())
        }
    }

    /// An integer of 48 bits that falls as `place` gets farther.
    pub(super) fn farthest_first(&self, place: DVec3) -> u64 {
        let distance = match *self {
            // The distance of `place` minus that of the origin, in a form that stays precise however far away
            // the eye is.
            Self::Eye { position, from_origin } => {
                let sum = place.distance(position) + from_origin;
                place.dot(place - 2.0 * position) / sum.max(f64::MIN_POSITIVE)
            }
            Self::Along(forward) => forward.dot(place.as_vec3()).into(),
        };
        descending(distance) >> u16::BITS
    }
}

/// Opaque instances go by model. Translucent ones go from back to front, and then by model.
pub(super) fn order(phase: Phase, style: Style, bounds: Option<Bounds>, from: &Viewpoint) -> u64 {
    let distance = match (phase, bounds) {
        (Phase::Translucent, Some(bounds)) => from.farthest_first(bounds.center().as_dvec3()),
        _ => 0,
    };
    distance << u16::BITS | u64::from(style.model)
}

/// An integer that falls as `value` grows.
fn descending(value: f64) -> u64 {
    const MAGNITUDE: u64 = u64::MAX >> 1;
    // Adding zero makes -0 equal to 0.
    let bits = (value + 0.0).to_bits();
    // Below its sign, a float's bits grow with its magnitude. That suits the negative values, which
    // their sign also puts last. The others are turned round.
    if value < 0.0 { bits } else { bits ^ MAGNITUDE }
}
