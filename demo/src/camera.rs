//! An orbiting camera with reversed depth.

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{DVec3, Mat4, Quat, Vec2, Vec3};

use crate::{Result, args::Args, framing::middle};

/// From the target to the eye, for a scene that is not flat.
pub(crate) const OBLIQUE: Vec3 = Vec3::new(-0.52, 0.42, 0.74);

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
        let spots = spots.iter().copied();
        let relative = |position: DVec3| (position - origin.as_dvec3()).as_vec3();
        let mut target = args.target.map_or_else(|| middle(spots.clone()), relative);
        let (fov, back) = (args.fov.to_radians(), back.normalize());
        let eye = args.eye.map(relative).unwrap_or_else(|| {
            let (right, slope) = (Vec3::Y.cross(back).normalize(), (fov / 2.0).tan() * 0.9);
            let aspect = args.size.x as f32 / args.size.y as f32;
            let (up, mut distance) = (back.cross(right), 0.0f32);
            for (axis, slope) in [(right, slope * aspect), (up, slope)] {
                // How far out the two sides of the view must pass the target.
                let [low, high] = [-axis, axis].map(|side| {
                    let reach = |spot: Vec3| (spot - target).dot(side + back * slope);
                    spots.clone().map(reach).reduce(f32::max).unwrap_or(0.0)
                });
                // Near things look larger, so the picture's middle is not the scene's.
                let shift = if args.target.is_some() { 0.0 } else { (high - low) / 2.0 };
                target += axis * shift;
                distance = distance.max((low + shift).max(high - shift) / slope);
            }
            let offset = back * in_reach(if distance > 0.0 { distance } else { 1.0 }, target);
            // The axis with room to spare was centred for a nearer eye.
            for axis in [right, up, right, up].into_iter().filter(|_| args.target.is_none()) {
                target += axis * off_centre(spots.clone(), target + offset, back, axis);
            }
            target + offset
        });
        if eye.distance(target) == 0.0 {
            if let (Some(eye), Some(_)) = (args.eye, args.target) {
                return Err(format!("--eye and --target are both {eye}").into());
            }
            target -= back * in_reach(1.0, eye);
        }
        Ok(Self { eye, target, fov, first_distance: eye.distance(target) })
    }

    pub(crate) fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let (forward, distance) = (self.target - self.eye).normalize_and_length();
        let up = if forward.x.hypot(forward.z) < 1e-6 { Vec3::Z * forward.y } else { Vec3::Y };
        let near = distance * 1e-5;
        directx::perspective_infinite_reverse(self.fov, aspect, near)
            * view::look_to_mat4(self.eye, forward, up)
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
        let drag = drag * 0.005;
        let pitch = (back.y.clamp(-1.0, 1.0).asin() + drag.y).clamp(-1.55, 1.55);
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

/// How far `eye` must slide along `axis` to see the two outermost spots at equal angles.
fn off_centre(spots: impl Iterator<Item = Vec3>, eye: Vec3, back: Vec3, axis: Vec3) -> f32 {
    let seen = spots.map(|spot| ((spot - eye).dot(axis), (eye - spot).dot(back)));
    let seen = seen.filter(|&(_, depth)| depth > 0.0).map(|(at, depth)| [(at / depth, depth); 2]);
    let ends = seen.reduce(|[low, high], [spot, _]| {
        [if spot.0 < low.0 { spot } else { low }, if spot.0 > high.0 { spot } else { high }]
    });
    ends.map_or(0.0, |[low, high]| (low.0 + high.0) / (low.1.recip() + high.1.recip()))
}

/// The nearest distance at which `f32` can square it, and tell the eye from `target`.
fn in_reach(distance: f32, target: Vec3) -> f32 {
    distance.clamp((target.length() * 1e-4).max(1e-12), 1e18)
}
