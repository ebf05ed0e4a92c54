//! Logical and physical pixels. All count from the top left, with y down.

use glam::{DVec2, UVec2, Vec2};

/// A position in logical pixels, relative to the host's target. One that is not finite lies
/// outside every viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogicalPos {
    /// From the left.
    pub x: f32,
    /// From the top.
    pub y: f32,
}

impl LogicalPos {
    /// The position (`x`, `y`).
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }
}

/// A length in logical pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogicalLength(pub f32);

/// A rectangle in logical pixels, by two opposite corners in any order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogicalRect {
    /// One corner.
    pub from: LogicalPos,
    /// The opposite corner.
    pub to: LogicalPos,
}

impl LogicalRect {
    /// The rectangle between two corners.
    pub const fn new(from: LogicalPos, to: LogicalPos) -> Self {
        Self { from, to }
    }

    /// The box around some positions, unless there are none or one is not finite.
    pub(crate) fn around(positions: &[LogicalPos]) -> Option<Self> {
        let all = positions.iter().map(|at| Vec2::new(at.x, at.y));
        let corners = [all.clone().reduce(Vec2::min)?, all.clone().reduce(Vec2::max)?];
        let [from, to] = corners.map(|corner| LogicalPos::new(corner.x, corner.y));
        all.into_iter().all(Vec2::is_finite).then_some(Self { from, to })
    }
}

/// A physical pixel, relative to the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PhysicalPos(pub(crate) UVec2);

impl PhysicalPos {
    /// Equal offsets give equal distances, so these can be compared exactly.
    pub(crate) fn distance(self, other: Self) -> f32 {
        (self.0.max(other.0) - self.0.min(other.0)).as_vec2().length()
    }

    pub(crate) fn squared_distance(self, other: Self) -> u64 {
        let across = u64::from(self.0.x.abs_diff(other.0.x));
        let down = u64::from(self.0.y.abs_diff(other.0.y));
        across.pow(2).saturating_add(down.pow(2))
    }

    pub(crate) fn centre(self) -> DVec2 {
        self.0.as_dvec2() + 0.5
    }
}

/// Physical pixels per logical pixel. [`View::new`](crate::View::new) checks it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct ScaleFactor(f32);

impl ScaleFactor {
    /// The factor as a number.
    pub const fn get(self) -> f32 {
        self.0
    }
}

impl From<f32> for ScaleFactor {
    fn from(factor: f32) -> Self {
        Self(factor)
    }
}

/// The part of the host's target that a frame is drawn to, in physical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// Its left edge in the target.
    pub x: u32,
    /// Its top edge in the target.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

impl Viewport {
    /// The whole of a target of this size.
    pub const fn whole(width: u32, height: u32) -> Self {
        Self { x: 0, y: 0, width, height }
    }
}

/// The rectangle of physical pixels that one pick draws and reads, such as the few pixels around the
/// pointer. It is relative to the viewport, lies inside it, and is never empty. A [`View`](crate::View)
/// makes them.
///
/// It has nothing to do with the operating system's window, which these docs call the *host's target*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub(crate) first: UVec2,
    pub(crate) last: UVec2,
}

impl Window {
    /// Its left edge in the viewport.
    pub const fn x(self) -> u32 {
        self.first.x
    }

    /// Its top edge in the viewport.
    pub const fn y(self) -> u32 {
        self.first.y
    }

    /// Its width.
    pub const fn width(self) -> u32 {
        self.last.x - self.first.x + 1
    }

    /// Its height.
    pub const fn height(self) -> u32 {
        self.last.y - self.first.y + 1
    }

    pub(crate) const fn size(self) -> [u32; 2] {
        [self.width(), self.height()]
    }

    /// The smallest window that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub(crate) fn area(self) -> u64 {
        u64::from(self.width()) * u64::from(self.height())
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// A window of at most this size within this one, as nearly centred on `middle` as the edges allow.
    pub(crate) fn around(self, middle: Self, size: UVec2) -> Self {
        let size = size.min(self.size().into());
        let spare = size.saturating_sub(middle.size().into());
        let first = middle.first.saturating_sub(spare / 2).clamp(self.first, self.last + 1 - size);
        Self { first, last: first + size - 1 }
    }

    /// Whether they have a pixel in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.first.max(other.first).cmple(self.last.min(other.last)).all()
    }

    /// The distance from `pixel` to the nearest pixel of this window.
    pub(crate) fn distance(self, pixel: PhysicalPos) -> f32 {
        pixel.distance(PhysicalPos(pixel.0.clamp(self.first, self.last)))
    }

    /// Its two halves, cut across its longer side. It must have more than one pixel.
    pub(crate) fn halves(self) -> [Self; 2] {
        debug_assert!(self.first != self.last, "one pixel would leave an empty half");
        let axis = if self.width() > self.height() { 0 } else { 1 };
        let mut low = self;
        let mut high = self;
        high.first[axis] += (self.last - self.first)[axis].div_ceil(2);
        low.last[axis] = high.first[axis] - 1;
        [low, high]
    }
}
