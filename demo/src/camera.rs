//! An orbiting camera with reversed depth.

use becalm_renderer::glam::{
    Mat4, Quat, Vec2, Vec3,
    camera::rh::{proj::directx, view},
};

use crate::{
    Error,
    args::Args,
    framing::{Ball, middle},
};

/// From the target to the eye, unless the eye is given.
const BACK: Vec3 = Vec3::new(-0.52, 0.42, 0.74);

pub(crate) struct Camera {
    eye: Vec3,
    target: Vec3,
    fov: f32,
    first_distance: f32,
}

impl Camera {
    /// What the command line leaves open is chosen so that `balls` fill the view.
    pub(crate) fn new(args: &Args, balls: &[Ball]) -> Result<Self, Error> {
        let (mut target, fov) = (args.target.unwrap_or(middle(balls)), args.fov.to_radians());
        let back = BACK.normalize();
        let eye = match args.eye {
            Some(eye) if eye == target && args.target.is_some() => {
                return Err(Error::EyeAtTarget(eye));
            }
            Some(eye) => eye,
            None => {
                let right = Vec3::Y.cross(back).normalize();
                let slope = (fov / 2.0).tan() * 0.94;
                let aspect = args.size.x as f32 / args.size.y as f32;
                let needed = |ball: &Ball, (axis, slope): (Vec3, f32)| {
                    let offset = ball.centre - target;
                    offset.dot(back)
                        + (offset.dot(axis).abs() + ball.radius * slope.hypot(1.0)) / slope
                };
                let axes = [(right, slope * aspect), (back.cross(right), slope)];
                let distance = balls
                    .iter()
                    .flat_map(|ball| axes.map(|axis| needed(ball, axis)))
                    .fold(0.0, f32::max);
                target + back * in_reach(if distance > 0.0 { distance } else { 1.0 }, target)
            }
        };
        if eye == target {
            target -= back * in_reach(1.0, eye);
        }
        let first_distance = eye.distance(target);
        Ok(Self { eye, target, fov, first_distance })
    }

    pub(crate) fn eye(&self) -> Vec3 {
        self.eye
    }

    pub(crate) fn clip_from_world(&self, aspect: f32) -> Mat4 {
        let (forward, distance) = (self.target - self.eye).normalize_and_length();
        let up = if forward.x.hypot(forward.z) < 1e-6 { Vec3::Z * forward.y } else { Vec3::Y };
        let near = distance * 1e-5;
        directx::perspective_infinite_reverse(self.fov, aspect, near)
            * view::look_to_mat4(self.eye(), forward, up)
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

/// The nearest distance at which `f32` can square it, and tell the eye from `target`.
fn in_reach(distance: f32, target: Vec3) -> f32 {
    distance.clamp((target.length() * 1e-4).max(1e-12), 1e18)
}
