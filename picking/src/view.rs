//! The camera and size of a drawn frame.

use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec3, Vec4Swizzles};

use crate::pixels::PhysicalPos;
use crate::{ClipSpace, LogicalPos, LogicalRect, Rect, Rows, ScaleFactor, Viewport, Window};

/// Which end of the depth range 0 to 1 is near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DepthDirection {
    /// 0 is near, and the depth test is "less".
    #[default]
    Standard,
    /// 1 is near, and the depth test is "greater".
    Reversed,
}

impl DepthDirection {
    /// +1 for standard depth and -1 for reversed, so that a depth times this is larger when farther.
    pub const fn sign(self) -> f32 {
        match self {
            Self::Standard => 1.0,
            Self::Reversed => -1.0,
        }
    }
}

/// What decides which of two things shows, where they overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// A depth buffer: the nearer shows.
    #[default]
    Depth,
    /// There is no depth buffer: the one drawn last shows.
    Painter,
}

/// A half-line in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts, on the near plane.
    pub origin: Vec3,
    /// Away from the camera, of length 1.
    pub direction: Vec3,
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
    clip_space: ClipSpace,
    rows: Rows,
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
    /// Describes a frame that wgpu drew. For another graphics API, follow it with
    /// [`drawn_with`](Self::drawn_with).
    ///
    /// # Errors
    /// If the matrix is not finite and invertible, the viewport is empty, or the scale factor is
    /// not finite and positive.
    pub fn new(
        clip_from_world: impl IntoMat4,
        viewport: Viewport,
        scale_factor: impl Into<ScaleFactor>,
    ) -> Result<Self, ViewError> {
        let clip_from_world = clip_from_world.into_mat4();
        let scale_factor = scale_factor.into();
        let inverse = clip_from_world.as_dmat4().try_inverse();
        if viewport.width == 0 || viewport.height == 0 {
            Err(ViewError::Viewport(viewport))
        } else if !(scale_factor.get().is_finite() && scale_factor.get() > 0.0) {
            Err(ViewError::ScaleFactor(scale_factor.get()))
        } else if !inverse.is_some_and(|inverse| inverse.is_finite()) {
            Err(ViewError::Matrix(clip_from_world.to_cols_array()))
        } else {
            let clip_space = ClipSpace::Wgpu;
            Ok(Self { clip_from_world, viewport, scale_factor, clip_space, rows: Rows::TopDown })
        }
    }

    /// Says which clip space the matrix has, and which way the rows of the id target run.
    ///
    /// Pointer positions and the [`Viewport`] still count from the top left, and every depth is that of the
    /// depth buffer, from 0 to 1.
    #[must_use]
    pub const fn drawn_with(self, clip_space: ClipSpace, rows: Rows) -> Self {
        Self { clip_space, rows, ..self }
    }

    /// The clip space of its matrix.
    pub const fn clip_space(&self) -> ClipSpace {
        self.clip_space
    }

    /// Which way the rows of its targets run.
    pub const fn rows(&self) -> Rows {
        self.rows
    }

    /// The viewport that draws `window` into a target of just that size. It moves the frame's own by whole
    /// pixels, so each pixel is sampled where the frame sampled it.
    pub fn viewport_for(&self, window: Window) -> Rect {
        let [x, y] = self.corner_of(window, self.full_window()).map(|at| at as i32);
        let [width, height] = self.size().as_ivec2().into();
        Rect { x: x.wrapping_neg(), y: y.wrapping_neg(), width, height }
    }

    /// The first column and row of `inner`, in an image of `outer`.
    pub(crate) fn corner_of(&self, inner: Window, outer: Window) -> [u32; 2] {
        let row = match self.rows {
            Rows::TopDown => inner.first.y.saturating_sub(outer.first.y),
            Rows::BottomUp => outer.last.y.saturating_sub(inner.last.y),
        };
        [inner.first.x.saturating_sub(outer.first.x), row]
    }

    /// The camera's matrix for wgpu's clip space.
    pub(crate) fn wgpu_matrix(&self) -> DMat4 {
        self.clip_space.to_wgpu().as_dmat4() * self.clip_from_world.as_dmat4()
    }

    /// For each element of `wgpu_matrix`, the sum of the absolute values of its terms, which bounds the
    /// GPU's rounding error. It differs from that matrix's absolute value on OpenGL, whose depth is
    /// `(z + w) / 2`: those terms can cancel while their errors do not.
    pub(crate) fn magnitudes(&self) -> Mat4 {
        self.clip_space.to_wgpu().abs() * self.clip_from_world.abs()
    }

    /// The camera's matrix, as it was given.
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

    /// Whether `position` is in the viewport. With several views, send a press to the one that
    /// contains it, and all that follows to the same one until the release.
    pub fn contains(&self, position: LogicalPos) -> bool {
        self.pixel_at(position).is_some()
    }

    /// The ray through `position`, which may be outside the viewport.
    pub fn ray(&self, position: LogicalPos, depth: DepthDirection) -> Ray {
        // The far plane may be at infinity, so the second point is halfway to it.
        let near = 0.5 - 0.5 * depth.sign();
        let [origin, ahead] = [near, 0.5].map(|depth| self.world(self.physical(position), depth));
        Ray { origin: origin.as_vec3(), direction: (ahead - origin).normalize_or_zero().as_vec3() }
    }

    /// Where a world position shows in the host's target, unless it is behind the eye. That may be
    /// outside the viewport.
    pub fn project(&self, world: impl Into<Vec3>) -> Option<LogicalPos> {
        let at = (self.place(world.into())?.truncate() + self.origin())
            / f64::from(self.scale_factor.get());
        Some(LogicalPos::new(at.x as f32, at.y as f32))
    }

    /// The window that covers the projection of anything within these world-space corners, plus `margin_px`
    /// on each side. `None` if all of it is outside the viewport.
    pub fn window_of(&self, corners: &[impl Into<Vec3> + Copy], margin_px: f32) -> Option<Window> {
        let places = corners.iter().filter_map(|&corner| self.place(corner.into()));
        // An object that is partly behind the eye can show anywhere.
        if (1..corners.len()).contains(&places.clone().count()) {
            return Some(self.full_window());
        }
        self.window_around(places.map(DVec3::truncate), margin_px.into())
    }

    /// The pixel under `position`, unless that is outside the viewport.
    pub(crate) fn pixel_at(&self, position: LogicalPos) -> Option<PhysicalPos> {
        let at = self.physical(position);
        let is_inside = (at.cmpge(DVec2::ZERO) & at.cmplt(self.size().as_dvec2())).all();
        is_inside.then_some(PhysicalPos(at.as_uvec2()))
    }

    /// The pixels up to `radius_px` each way from the one under `position`, unless that one is
    /// outside the viewport.
    pub fn window_at(&self, position: LogicalPos, radius_px: u32) -> Option<Window> {
        let PhysicalPos(middle) = self.pixel_at(position)?;
        let radius = UVec2::splat(radius_px);
        let last = middle.saturating_add(radius).min(self.size() - 1);
        Some(Window { first: middle.saturating_sub(radius), last })
    }

    /// The pixels from the one under one corner to the one under the other, both included, unless
    /// none of them is in the viewport.
    pub fn window_in(&self, rect: LogicalRect) -> Option<Window> {
        let corners = [rect.from, rect.to].map(|corner| self.physical(corner));
        self.window_around(corners.into_iter(), 0.0)
            .filter(|_| !corners.iter().any(|corner| corner.is_nan()))
    }

    /// The bounding box of places in the viewport's pixels.
    fn window_around(&self, places: impl Iterator<Item = DVec2>, margin_px: f64) -> Option<Window> {
        let mut low = DVec2::INFINITY;
        let mut high = DVec2::NEG_INFINITY;
        for place in places {
            low = low.min(place - margin_px);
            high = high.max(place + margin_px);
        }
        let overlaps = high.cmpge(low.max(DVec2::ZERO)) & low.cmplt(self.size().as_dvec2());
        let [first, last] = [low, high].map(|corner| corner.as_uvec2().min(self.size() - 1));
        overlaps.all().then_some(Window { first, last })
    }

    /// Every pixel of the viewport.
    pub fn full_window(&self) -> Window {
        Window { first: UVec2::ZERO, last: self.size() - 1 }
    }

    fn origin(&self) -> DVec2 {
        DVec2::new(self.viewport.x.into(), self.viewport.y.into())
    }

    pub(crate) fn size(&self) -> UVec2 {
        UVec2::new(self.viewport.width, self.viewport.height)
    }

    /// A position in pixels of the viewport.
    pub(crate) fn physical(&self, position: LogicalPos) -> DVec2 {
        // Hosts get logical positions by dividing whole pixels by the scale factor. Without the
        // nudge, that division's rounding would land in the pixel before.
        let scale = f64::from(self.scale_factor.get()) * (1.0 + 2.0 * f64::from(f32::EPSILON));
        DVec2::new(position.x.into(), position.y.into()) * scale - self.origin()
    }

    /// A world position in pixels of the viewport, with its depth, unless it is behind the eye.
    pub(crate) fn place(&self, world: Vec3) -> Option<DVec3> {
        let clip = self.wgpu_matrix() * world.as_dvec3().extend(1.0);
        let ndc = clip.xyz() / clip.w;
        let at = (DVec2::new(ndc.x, -ndc.y) + 1.0) * 0.5 * self.size().as_dvec2();
        (clip.w > 0.0 && ndc.is_finite()).then_some(at.extend(ndc.z))
    }

    /// The world position at `depth` behind a place in pixels of the viewport.
    pub(crate) fn world(&self, at: DVec2, depth: f32) -> DVec3 {
        let ndc = at / self.size().as_dvec2() * 2.0 - 1.0;
        let world = self.wgpu_matrix().inverse() * DVec4::new(ndc.x, -ndc.y, depth.into(), 1.0);
        // On an infinite far plane w is 0, or rounds to below it.
        let max = DVec3::splat(f32::MAX.into());
        (world.xyz() / world.w.max(f64::MIN_POSITIVE)).clamp(-max, max)
    }
}
