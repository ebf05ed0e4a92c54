//! Points as the host gives them.

use std::sync::{Arc, OnceLock};

use becalm_picking::{IndexError, PointIndex};
use glam::Vec3;

/// One point of a [`Cloud`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// In world space. A point whose position is not finite is not drawn.
    pub position: Vec3,
    /// In world units; see `PointSettings::px_per_rad`. Default 0, as is any negative or NaN one.
    pub radius: f32,
    /// sRGB, at full intensity. Default: white.
    pub color: [u8; 3],
    /// Whether `highlight_fallback` tints it and `real_only` hides it.
    pub estimated: bool,
    /// Its absolute magnitude, for `Bias::VolumeLimited`: larger is fainter. Default 0. NaN is
    /// never too faint.
    pub magnitude: f32,
    /// Multiplies intensity under the weighted biases. Default 1, as is a NaN one.
    pub weight: f32,
}

impl Point {
    /// A white point of the least size.
    pub fn new(position: impl Into<Vec3>) -> Self {
        Self {
            position: position.into(),
            radius: 0.0,
            color: [255; 3],
            estimated: false,
            magnitude: 0.0,
            weight: 1.0,
        }
    }

    /// The radius that is drawn and indexed. The cap keeps the shader's arithmetic finite.
    pub(super) fn usable_radius(&self) -> f32 {
        if self.radius > 0.0 { self.radius.min(1e18) } else { 0.0 }
    }

    /// Where an index would have it.
    pub(super) fn place(&self) -> Option<(Vec3, f32)> {
        self.position.is_finite().then_some((self.position, self.usable_radius()))
    }
}

/// Points, and their index once it is built. Clones are cheap, and share both.
///
/// A clone never changes. A layer that edits a cloud of which the host holds a clone copies it once.
#[derive(Clone)]
pub struct Cloud {
    points: Arc<Vec<Point>>,
    pub(super) index: Arc<OnceLock<PointIndex>>,
}

impl Cloud {
    /// A cloud with no index. It is picked correctly, by drawing all of it.
    pub fn new(points: Vec<Point>) -> Self {
        Self { points: Arc::new(points), index: Arc::default() }
    }

    /// The points. A hit's index is a position in them.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Builds the index, after which picks draw only the points that can matter.
    ///
    /// It takes a moment for millions of points. Call it on a clone in another thread, and a
    /// layer that shows the cloud starts to use it when it is done. With no second thread, see
    /// [`PointLayer::index_step`](super::PointLayer::index_step).
    ///
    /// # Errors
    /// If there are more points than an index holds.
    pub fn build_index(&self) -> Result<(), IndexError> {
        if self.index.get().is_none() {
            let balls = self.points().iter().map(|point| (point.position, point.usable_radius()));
            // If another thread got there first, its index is the same.
            _ = self.index.set(PointIndex::build(balls)?);
        }
        Ok(())
    }

    /// For an edit. One that `moves` a point parts this cloud from its index.
    pub(super) fn points_mut(&mut self, moves: bool) -> &mut Vec<Point> {
        if moves && Arc::get_mut(&mut self.index).is_none_or(|index| index.get().is_some()) {
            self.index = Arc::default();
        }
        Arc::make_mut(&mut self.points)
    }

    pub(super) fn inherit_index(&mut self, old: &Self) {
        let lacks_it = self.index.get().is_none() && old.index.get().is_some();
        if lacks_it && self.points.iter().map(Point::place).eq(old.points.iter().map(Point::place))
        {
            self.index = Arc::clone(&old.index);
        }
    }
}

impl std::fmt::Debug for Cloud {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (points, indexed) = (self.points().len(), self.index.get().is_some());
        f.debug_struct("Cloud").field("points", &points).field("indexed", &indexed).finish()
    }
}
