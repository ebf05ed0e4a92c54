//! An axis-aligned bounding box.

use glam::Vec3A;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cuboid {
    pub(crate) min: Vec3A,
    pub(crate) max: Vec3A,
}

impl Cuboid {
    pub(crate) fn around(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY }, Self::union)
    }

    pub(crate) fn of_point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The sum of its side lengths. Unlike a volume, this is not zero for a flat box.
    pub(crate) fn size(self) -> f32 {
        (self.max - self.min).element_sum()
    }

    #[inline]
    pub(crate) fn center(self) -> Vec3A {
        // Halving first keeps this finite for the largest boxes.
        self.min * 0.5 + self.max * 0.5
    }

    /// From its centre to its greatest corner.
    #[inline]
    pub(crate) fn half(self) -> Vec3A {
        self.max * 0.5 - self.min * 0.5
    }
}
