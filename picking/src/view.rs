//! The camera and size of a drawn frame.

use glam::{Mat4, Vec3};

use crate::pixels::PhysicalPos;
use crate::{LogicalPos, LogicalRect, ScaleFactor, Viewport, Window, matrix};

/// Which end of the depth range 0 to 1 is near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DepthDirection {
    /// 0 is near, and the depth test is "less".
    #[default]
    Standard,
    /// 1 is near, and the depth test is "greater".
    Reversed,
}

/// A frame that cannot be picked in.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ViewError {
    /// The matrix, given here by columns, is not finite or has no inverse.
    #[error("the camera matrix {0:?} is not finite or has no inverse")]
    Matrix([f32; 16]),
    /// The viewport has no pixels.
    #[error("the viewport of {} x {} pixels is empty", .0.width, .0.height)]
    Viewport(Viewport),
    /// The scale factor is not finite and positive.
    #[error("the scale factor {0} is not finite and positive")]
    ScaleFactor(f32),
}

/// The camera, viewport and scale factor with which a frame was drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    clip_from_world: Mat4,
    viewport: Viewport,
    scale_factor: ScaleFactor,
}

/// A matrix: glam's `Mat4`, or its columns as `[[f32; 4]; 4]` or `[f32; 16]`.
pub trait IntoMat4 {
    /// The same matrix as a `Mat4`.
    fn into_mat4(self) -> Mat4;
}

impl IntoMat4 for Mat4 {
    fn into_mat4(self) -> Mat4 {
        self
    }
}

impl IntoMat4 for [[f32; 4]; 4] {
    fn into_mat4(self) -> Mat4 {
        Mat4::from_cols_array_2d(&self)
    }
}

impl IntoMat4 for [f32; 16] {
    fn into_mat4(self) -> Mat4 {
        Mat4::from_cols_array(&self)
    }
}

impl View {
    /// Describes a frame. Clip space is wgpu's: y is up, and depth runs from 0 to 1.
    ///
    /// # Errors
    /// If the matrix is not finite and invertible, the viewport is empty, or the scale factor is
    /// not finite and positive.
    pub fn new(
        clip_from_world: impl IntoMat4,
        viewport: Viewport,
        scale_factor: impl Into<ScaleFactor>,
    ) -> Result<Self, ViewError> {
        let (clip_from_world, scale_factor) = (clip_from_world.into_mat4(), scale_factor.into());
        if viewport.width == 0 || viewport.height == 0 {
            Err(ViewError::Viewport(viewport))
        } else if !(scale_factor.get().is_finite() && scale_factor.get() > 0.0) {
            Err(ViewError::ScaleFactor(scale_factor.get()))
        } else if !clip_from_world.is_finite()
            || matrix::solve(&clip_from_world, [0.0; 4]).is_none()
        {
            Err(ViewError::Matrix(clip_from_world.to_cols_array()))
        } else {
            Ok(Self { clip_from_world, viewport, scale_factor })
        }
    }

    /// The camera's matrix.
    pub const fn clip_from_world(&self) -> Mat4 {
        self.clip_from_world
    }

    /// Where in the host's target the frame was drawn.
    pub const fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Physical pixels per logical pixel.
    pub const fn scale_factor(&self) -> ScaleFactor {
        self.scale_factor
    }

    /// The pixel under `position`, unless that is outside the viewport.
    pub(crate) fn pixel_at(&self, position: LogicalPos) -> Option<PhysicalPos> {
        let [x, y] = self.physical(position);
        let inside = |at: f64, size: u32| (0.0..size.into()).contains(&at).then_some(at as u32);
        Some(PhysicalPos {
            x: inside(x, self.viewport.width)?,
            y: inside(y, self.viewport.height)?,
        })
    }

    /// The pixels up to `radius_px` each way from the one under `position`, unless that one is
    /// outside the viewport.
    pub fn window_at(&self, position: LogicalPos, radius_px: u32) -> Option<Window> {
        let PhysicalPos { x, y } = self.pixel_at(position)?;
        let first = PhysicalPos { x: x.saturating_sub(radius_px), y: y.saturating_sub(radius_px) };
        let last = self.clamp(x.saturating_add(radius_px), y.saturating_add(radius_px));
        Some(Window::spanning(first, last))
    }

    /// The pixels from the one under one corner to the one under the other, both included, unless
    /// none of them is in the viewport.
    pub fn window_in(&self, rect: LogicalRect) -> Option<Window> {
        let (from, to) = (self.physical(rect.from), self.physical(rect.to));
        let span = |a: f64, b: f64, size: u32| {
            let (low, high) = if a < b { (a, b) } else { (b, a) };
            (high >= 0.0 && low < size.into()).then_some((low as u32, high as u32))
        };
        let (left, right) = span(from[0], to[0], self.viewport.width)?;
        let (top, bottom) = span(from[1], to[1], self.viewport.height)?;
        Some(Window::spanning(PhysicalPos { x: left, y: top }, self.clamp(right, bottom)))
    }

    /// Every pixel of the viewport.
    pub fn full_window(&self) -> Window {
        Window::spanning(PhysicalPos { x: 0, y: 0 }, self.clamp(u32::MAX, u32::MAX))
    }

    fn clamp(&self, x: u32, y: u32) -> PhysicalPos {
        PhysicalPos { x: x.min(self.viewport.width - 1), y: y.min(self.viewport.height - 1) }
    }

    fn physical(&self, position: LogicalPos) -> [f64; 2] {
        // Hosts get logical positions by dividing whole pixels by the scale factor. Without the
        // nudge, that division's rounding would land in the pixel before.
        let scale = f64::from(self.scale_factor.get()) * (1.0 + 2.0 * f64::from(f32::EPSILON));
        [
            f64::from(position.x) * scale - f64::from(self.viewport.x),
            f64::from(position.y) * scale - f64::from(self.viewport.y),
        ]
    }

    /// The world position at `depth` behind the centre of `pixel`.
    pub(crate) fn unproject(&self, pixel: PhysicalPos, depth: f32) -> Vec3 {
        let ndc = |at: u32, size: u32| (f64::from(at) + 0.5) / f64::from(size) * 2.0 - 1.0;
        let (x, y) = (ndc(pixel.x, self.viewport.width), -ndc(pixel.y, self.viewport.height));
        let [x, y, z, w] = matrix::solve(&self.clip_from_world, [x, y, depth.into(), 1.0])
            .expect("`View::new` refuses a singular matrix");
        // On an infinite far plane w is 0, or rounds to below it.
        let (w, max) = (w.max(f64::MIN_POSITIVE), f64::from(f32::MAX));
        Vec3::from([x, y, z].map(|value| (value / w).clamp(-max, max) as f32))
    }
}
