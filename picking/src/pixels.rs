//! Logical and physical pixels. All count from the top left, with y down.

use glam::{DVec2, Vec2};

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
}

/// A physical pixel, relative to the viewport.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PhysicalPos {
    pub(crate) x: u32,
    pub(crate) y: u32,
}

impl PhysicalPos {
    /// Equal offsets give equal distances, so these can be compared exactly.
    pub(crate) fn distance(self, other: Self) -> f32 {
        Vec2::new(self.x.abs_diff(other.x) as f32, self.y.abs_diff(other.y) as f32).length()
    }

    pub(crate) fn centre(self) -> DVec2 {
        DVec2::new(self.x.into(), self.y.into()) + 0.5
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

/// The physical pixels that one pick looks at, relative to the viewport: inside it, and never
/// empty. A [`View`](crate::View) makes them. It is not the system's window, which is called the
/// host's target here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    first: PhysicalPos,
    last: PhysicalPos,
}

impl Window {
    pub(crate) const fn spanning(first: PhysicalPos, last: PhysicalPos) -> Self {
        Self { first, last }
    }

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

    /// The smallest window that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let first = PhysicalPos { x: self.x().min(other.x()), y: self.y().min(other.y()) };
        let (x, y) = (self.last.x.max(other.last.x), self.last.y.max(other.last.y));
        Self::spanning(first, PhysicalPos { x, y })
    }

    /// Whether they have a pixel in common.
    pub const fn overlaps(self, other: Self) -> bool {
        self.x() <= other.last.x
            && other.x() <= self.last.x
            && self.y() <= other.last.y
            && other.y() <= self.last.y
    }

    pub(crate) const fn last(self) -> PhysicalPos {
        self.last
    }

    /// From `pixel` to the nearest of its own.
    pub(crate) fn distance(self, pixel: PhysicalPos) -> f32 {
        let (x, y) = (pixel.x.clamp(self.x(), self.last.x), pixel.y.clamp(self.y(), self.last.y));
        pixel.distance(PhysicalPos { x, y })
    }

    /// Its two halves, cut across its longer side. It must have more than one pixel.
    pub(crate) fn halves(self) -> [Self; 2] {
        let [mut low, mut high] = [self; 2];
        if self.width() > self.height() {
            high.first.x += self.width() / 2;
            low.last.x = high.first.x - 1;
        } else {
            high.first.y += self.height() / 2;
            low.last.y = high.first.y - 1;
        }
        [low, high]
    }
}
