//! The keys by which instances and their parts are drawn in order.

use becalm_picking::Bounds;
use glam::Vec3;

use super::style::{Phase, Style};

/// Opaque instances go by model. Translucent ones go from back to front along `forward`, and then by
/// model.
pub(super) fn order(phase: Phase, style: Style, bounds: Option<Bounds>, forward: Vec3) -> u64 {
    let distance = match (phase, bounds) {
        (Phase::Translucent, Some(bounds)) => farthest_first(forward.dot(bounds.center())),
        _ => 0,
    };
    u64::from(distance) << u16::BITS | u64::from(style.model)
}

/// An integer that falls as `distance` grows.
pub(super) fn farthest_first(distance: f32) -> u32 {
    const MAGNITUDE: u32 = u32::MAX >> 1;
    // Adding zero makes -0 equal to 0.
    let bits = (distance + 0.0).to_bits();
    // Below its sign, a float's bits grow with its magnitude. That suits the negative distances, which
    // their sign also puts last. The others are turned round.
    if distance < 0.0 { bits } else { bits ^ MAGNITUDE }
}
