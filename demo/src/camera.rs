//! An orbiting camera with reversed depth.

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{DVec3, Mat4, Quat, Vec2, Vec3};

use crate::{Result, args::Args};

/// From the target to the eye, for a scene that is not flat.
pub(crate) const OBLIQUE: Vec3 = Vec3::new(-0.52, 0.42, 0.74);

/// How much of the first view the scene fills.
const FILL: f32 = 0.9;
/// The first eye is at least this many times as far from the target as the front of the scene is.
const LEAST_DISTANCE: f32 = 1.05;
/// The near plane, as a share of the distance to the target.
const NEAR: f32 = 1e-5;
const RADIANS_PER_PIXEL: f32 = 0.005;
/// Just short of the poles, where the picture would flip.
const MAX_PITCH: f32 = 1.55;

pub(crate) struct Camera {
    pub(crate) eye: Vec3,
    target: Vec3,
    fov: f32,
    first_distance: f32,
}

impl Camera {
    /// What the command line leaves open is chosen so that `spots` fill the view, seen from the
    /// direction `back`. The command line is in the files' coordinates, and all else relative to `origin`.
    pub(crate) fn new(args: &Args, origin: Vec3, back: Vec3, spots: &[Vec3]) -> Result<Self> {
        let relative = |position: DVec3| (position - origin.as_dvec3()).as_vec3();
        let mut target = args.target.map_or_else(|| middle(spots), relative);
        let back = back.normalize();
        let eye = match args.eye {
            Some(eye) => relative(eye),
            None => fit(args, spots, back, &mut target),
        };
        if eye.distance(target) == 0.0 {
            if let (Some(eye), Some(_)) = (args.eye, args.target) {
                return Err(format!("--eye and --target are both {eye}").into());
            }
            target -= back * in_reach(1.0, eye);
        }
        Ok(Self { eye, target, fov: args.fov.to_radians(), first_distance: eye.distance(target) })
    }

    pub(crate) fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let (forward, distance) = (self.target - self.eye).normalize_and_length();
        // Looking straight up or down, Y cannot be the picture's up.
        let up = if forward.x.hypot(forward.z) < 1e-6 { Vec3::Z * forward.y } else { Vec3::Y };
        let near = distance * NEAR;
        directx::perspective_infinite_reverse(self.fov, aspect, near)
            * view::look_to_mat4(self.eye, forward, up)
    }

    /// How many of `positions` are outside a view of this shape.
    pub(crate) fn count_unseen(&self, aspect: f32, positions: impl Iterator<Item = Vec3>) -> usize {
        let clip_from_world = self.clip_from_world(aspect);
        let in_clip_space = positions.map(|position| clip_from_world * position.extend(1.0));
        in_clip_space.filter(|at| at.x.abs().max(at.y.abs()) > at.w).count()
    }

    /// Points keep their least size, so they pile up from afar and thin out from near. This
    /// brightness makes up for some of that.
    pub(crate) fn exposure(&self) -> f32 {
        let nearness = self.first_distance / self.eye.distance(self.target);
        nearness.clamp(0.3, 2.5).powi(2)
    }

    pub(crate) fn px_per_rad(&self, height_px: u32) -> f32 {
        height_px as f32 / 2.0 / (self.fov / 2.0).tan()
    }

    /// Turns around the target by a drag in logical pixels, stopping short of the poles.
    pub(crate) fn orbit(&mut self, drag: Vec2) {
        let (back, distance) = (self.eye - self.target).normalize_and_length();
        let drag = drag * RADIANS_PER_PIXEL;
        let pitch = (back.y.clamp(-1.0, 1.0).asin() + drag.y).clamp(-MAX_PITCH, MAX_PITCH);
        let turn =
            Quat::from_rotation_y(back.x.atan2(back.z) - drag.x) * Quat::from_rotation_x(-pitch);
        self.eye = self.target + turn * Vec3::Z * distance;
    }

    /// Comes `factor` times closer.
    pub(crate) fn zoom(&mut self, factor: f32) {
        let (back, distance) = (self.eye - self.target).normalize_and_length();
        self.eye = self.target + back * in_reach(distance / factor, self.target);
    }

    /// Slides the camera until `target` is in the middle.
    pub(crate) fn centre_on(&mut self, target: Vec3) {
        self.eye += target - self.target;
        self.target = target;
    }
}

/// The middle of the box around `spots`.
pub(crate) fn middle(spots: &[Vec3]) -> Vec3 {
    let low = spots.iter().copied().reduce(Vec3::min).unwrap_or_default();
    let high = spots.iter().copied().reduce(Vec3::max).unwrap_or_default();
    low.midpoint(high)
}

/// The eye from which `spots` fill the view. It centres `target` too, unless the command line gave that.
fn fit(args: &Args, spots: &[Vec3], back: Vec3, target: &mut Vec3) -> Vec3 {
    let may_centre = args.target.is_none();
    let right = Vec3::Y.cross(back).normalize();
    let up = back.cross(right);
    let slope = (args.fov.to_radians() / 2.0).tan() * FILL;
    let aspect = args.size.x as f32 / args.size.y as f32;
    let mut distance = 0.0f32;
    for (axis, slope) in [(right, slope * aspect), (up, slope)] {
        // How far out the two sides of the view must pass the target.
        let [low, high] = [-axis, axis].map(|side| {
            let reach = |&spot: &Vec3| (spot - *target).dot(side + back * slope);
            spots.iter().map(reach).reduce(f32::max).unwrap_or(0.0)
        });
        // Near things look larger, so the picture's middle is not the scene's.
        let shift = if may_centre { (high - low) / 2.0 } else { 0.0 };
        *target += axis * shift;
        distance = distance.max((low + shift).max(high - shift) / slope);
    }
    // A scene that is narrow and deep would otherwise have the eye on its nearest spot.
    let front = spots.iter().map(|&spot| (spot - *target).dot(back)).fold(0.0, f32::max);
    distance = distance.max(front * LEAST_DISTANCE);
    let offset = back * in_reach(if distance > 0.0 { distance } else { 1.0 }, *target);
    if may_centre {
        // The axis with room to spare was centred for a nearer eye.
        for axis in [right, up, right, up] {
            *target += axis * off_centre(spots, *target + offset, back, axis);
        }
    }
    *target + offset
}

/// A spot as the eye sees it along one axis.
struct Sighting {
    slope: f32,
    depth: f32,
}

/// How far `eye` must slide along `axis` to see the two outermost spots at equal angles.
fn off_centre(spots: &[Vec3], eye: Vec3, back: Vec3, axis: Vec3) -> f32 {
    let sightings = spots.iter().filter_map(|&spot| {
        let depth = (eye - spot).dot(back);
        (depth > 0.0).then(|| Sighting { slope: (spot - eye).dot(axis) / depth, depth })
    });
    let by_slope = |a: &Sighting, b: &Sighting| a.slope.total_cmp(&b.slope);
    let low = sightings.clone().min_by(by_slope);
    let Some((low, high)) = low.zip(sightings.max_by(by_slope)) else { return 0.0 };
    (low.slope + high.slope) / (low.depth.recip() + high.depth.recip())
}

/// The nearest distance at which `f32` can square it, and tell the eye from `target`.
fn in_reach(distance: f32, target: Vec3) -> f32 {
    distance.clamp((target.length() * 1e-4).max(1e-12), 1e18)
}
