//! The input of a point search, and its errors.

use glam::Vec3;

use crate::{DepthDirection, LogicalPos, Order, View, Window};

/// The outline of a drawn point, around its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// A disc.
    #[default]
    Disc,
    /// An upright square. Its radius is half of its side.
    Square,
}

/// How finely the depth test tells depths apart. The finer, the fewer candidates a distant cloud gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthPrecision {
    /// Steps of about 2⁻²⁴: a 24-bit depth buffer, or any on OpenGL, which takes depth through the
    /// range -1 to 1. Safe for a float buffer too.
    #[default]
    Fixed24,
    /// A 32-bit float buffer that gets `z / w` as it is.
    Float32,
}

/// Which of two things at one depth shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ties {
    /// Either may. A search then keeps both, so a flat cloud gives all its points that reach a pixel.
    #[default]
    Unknown,
    /// The one drawn first: the test is "less" or "greater".
    First,
    /// The one drawn last: the test passes at equal depth too.
    Last,
}

/// A bound on drawn size: no point's radius on screen, in physical pixels, exceeds
/// `max(min_px, world radius / distance * px_per_rad)`. The distance is from an [eye](Self::new), or
/// it is [clip `w`](Self::by_clip_w).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SizeBound {
    /// The least radius on screen.
    pub min_px: f32,
    /// Where distances are measured from. With none, a point's distance is its clip `w`.
    pub eye: Option<Vec3>,
    /// The pixels that a world unit takes at a distance of 1.
    pub px_per_rad: f32,
}

impl SizeBound {
    /// Every point has at most this radius on screen.
    pub const fn fixed(min_px: f32) -> Self {
        Self { min_px, eye: None, px_per_rad: 0.0 }
    }

    /// Points grow with their world radius, over their distance from `eye`.
    pub fn new(min_px: f32, eye: impl Into<Vec3>, px_per_rad: f32) -> Self {
        Self { min_px, eye: Some(eye.into()), px_per_rad }
    }

    /// Points grow with their world radius over their clip `w`, as geometry does. In an orthographic
    /// view `w` is 1, so `px_per_rad` is pixels per unit.
    pub const fn by_clip_w(min_px: f32, px_per_rad: f32) -> Self {
        Self { min_px, eye: None, px_per_rad }
    }

    pub(super) fn check(self) -> Result<(), SearchError> {
        let is_length = |px| (0.0..f32::INFINITY).contains(&px);
        let is_valid = self.eye.is_none_or(Vec3::is_finite)
            && is_length(self.min_px)
            && is_length(self.px_per_rad);
        if is_valid { Ok(()) } else { Err(SearchError::Size(self)) }
    }
}

/// A window to find candidates for, and how the points are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// The frame.
    pub view: View,
    /// The pixels of interest.
    pub window: Window,
    /// Which end of the depth range is near.
    pub depth: DepthDirection,
    /// What decides which of two points shows. Depth by default. In painter's order it is the one with
    /// the higher index, and depth only clips.
    pub order: Order,
    /// Which of two points at equal depth is visible. Unknown by default. It is ignored in painter's order.
    pub ties: Ties,
    /// How large points can be.
    pub size: SizeBound,
    /// The shape of both that bound and each [`Cover::Solid`]. A disc by default.
    pub shape: Shape,
    /// How finely depths are told apart. 24 bits by default.
    pub precision: DepthPrecision,
    /// A search that holds more candidates than this fails. No limit by default.
    pub limit: usize,
    /// The most boxes and points to look at, at some 30 ns each, or 250 where many depths tie. No limit
    /// by default.
    pub steps: usize,
    /// Whether the GPU's rounding preserves the order of values, in sums, products and quotients. Hardware
    /// does, though WGSL does not promise it. With this, a flat cloud that nearly faces the camera gives
    /// few candidates. False by default.
    pub monotonic: bool,
    /// Whether the shader snaps its vertices to a grid of 1/16 pixel, and computes the point's shape from
    /// the snapped position. A rasteriser that rounds to nearest, or has 8 bits of subpixel precision, then
    /// hardly moves them, so the edge of a dense cloud gives far fewer candidates. False by default.
    pub on_grid: bool,
    /// A point is not drawn if either of its [grades](crate::PointIndex::set_grades) is above the
    /// number here. Infinite by default.
    pub max_grades: [f32; 2],
    /// A pointer and a radius, if only the covered pixel nearest that pointer is wanted. The search
    /// then stops at the first pixel that is certainly covered: see [`SearchScratch::covered_px`].
    /// A negative or NaN radius counts as 0. None by default.
    ///
    /// [`SearchScratch::covered_px`]: crate::SearchScratch::covered_px
    pub nearest: Option<(LogicalPos, f32)>,
}

impl Query {
    /// A query with the default order, shape, precision and limits.
    pub fn new(view: View, window: Window, depth: DepthDirection, size: SizeBound) -> Self {
        Self {
            view,
            window,
            depth,
            order: Order::default(),
            ties: Ties::default(),
            size,
            shape: Shape::default(),
            precision: DepthPrecision::default(),
            limit: usize::MAX,
            steps: usize::MAX,
            monotonic: false,
            on_grid: false,
            max_grades: [f32::INFINITY; 2],
            nearest: None,
        }
    }

    /// Which of two points shows where depth does not decide.
    pub(super) fn winner(&self) -> Ties {
        if self.order == Order::Painter { Ties::Last } else { self.ties }
    }
}

/// A point that may cover a pixel of the window. A search passes it to the `cover` callback.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Splat {
    /// Its place in the order in which the points were given.
    pub index: u32,
    /// Its world position.
    pub position: Vec3,
    /// The radius on screen that the [`SizeBound`] gives it. If that depends on how the GPU rounds clip
    /// `w`, this is the largest possible radius, and the search shrinks that of a [`Cover::Solid`] in
    /// proportion.
    pub radius_px: f32,
}

/// What the host's shader does with a point. The search allows for rounding, so leave no margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cover {
    /// It is not drawn.
    Hidden,
    /// It may be drawn, but is not certain to cover any pixel.
    Unknown,
    /// It is drawn at every pixel centre within this radius, and writes its depth there if there is a
    /// depth buffer.
    Solid {
        /// In physical pixels.
        radius_px: f32,
    },
}

/// A search could not narrow the cloud. Draw every point instead, which gives the correct pick.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// The search held more candidates than the query's limit.
    #[error("the search found more than {0} candidates, which is the query's limit")]
    Overflow(usize),
    /// The search used up the query's steps.
    #[error("the search gave up after {0} steps")]
    GaveUp(usize),
    /// A number in the size bound is not finite, or a length is negative.
    #[error("{0:?} is negative or not finite")]
    Size(SizeBound),
}
