//! Points as the host gives them.

use std::sync::{Arc, OnceLock};

use becalm_picking::{IndexError, PointIndex};
use becalm_uniforms::PointBlock;
use glam::Vec3;

/// No radius counts as larger, which keeps the shader's arithmetic finite.
const LARGEST_RADIUS: f32 = 1e18;
/// `PointBlock::bias_mode` under `Bias::VolumeLimited`.
pub(super) const VOLUME_LIMITED: u32 = 1;
/// The values of the second grade for a point whose weight is not positive, and for an estimated one. See
/// `Point::grades`.
const WEIGHTLESS_GRADE: f32 = 1.0;
const ESTIMATED_GRADE: f32 = 2.0;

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
    /// Multiplies intensity under the weighted biases. Default 1, as is a NaN one. At 0 the point is then
    /// neither drawn nor picked.
    pub weight: f32,
}

impl Point {
    /// A white point of radius 0, which is drawn at the minimum size, `PointSettings::point_size_px`.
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

    /// The radius that is drawn and indexed.
    #[inline]
    pub(super) fn usable_radius(&self) -> f32 {
        if self.radius > 0.0 { self.radius.min(LARGEST_RADIUS) } else { 0.0 }
    }

    /// The magnitude that is compared with the limit. It is finite.
    #[inline]
    pub(super) fn usable_magnitude(&self) -> f32 {
        if self.magnitude.is_nan() { f32::MIN } else { self.magnitude.clamp(f32::MIN, f32::MAX) }
    }

    /// The weight that multiplies intensity. It is finite.
    #[inline]
    pub(super) fn usable_weight(&self) -> f32 {
        if self.weight.is_nan() { 1.0 } else { self.weight.clamp(f32::MIN, f32::MAX) }
    }

    /// The point's two *grades*: numbers that the index stores so that a search can skip the points that the
    /// settings filter out. The first is the magnitude, and the second says whether the point is estimated or
    /// has no weight. See [`max_grades`].
    #[inline]
    pub(super) fn grades(&self) -> [f32; 2] {
        let kind = match (self.estimated, self.weight <= 0.0) {
            (true, _) => ESTIMATED_GRADE,
            (false, true) => WEIGHTLESS_GRADE,
            (false, false) => 0.0,
        };
        [self.usable_magnitude(), kind]
    }

    /// Its entry in an index, or `None` if it is not drawn.
    #[inline]
    pub(super) fn entry(&self) -> Option<Entry> {
        let entry =
            Entry { position: self.position, radius: self.usable_radius(), grades: self.grades() };
        self.position.is_finite().then_some(entry)
    }
}

/// The limits on the two grades under these settings. The shader draws no point with a grade above its limit.
///
/// Two filters share the second grade, so a limit that hides points with no weight hides estimated ones too.
/// If estimated points must show, that limit cannot be used, and a search checks the weight of each point
/// instead.
pub(super) fn max_grades(block: &PointBlock, has_estimated: bool) -> [f32; 2] {
    let real_only = block.real_only != 0;
    let shows_estimated = has_estimated && !real_only;
    let magnitude =
        if block.bias_mode == VOLUME_LIMITED { block.abs_mag_limit } else { f32::INFINITY };
    let kind = if block.bias_mode > VOLUME_LIMITED && !shows_estimated {
        0.0
    } else if real_only {
        WEIGHTLESS_GRADE
    } else {
        f32::INFINITY
    };
    [magnitude, kind]
}

/// All that an index knows of a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) position: Vec3,
    pub(super) radius: f32,
    pub(super) grades: [f32; 2],
}

impl Entry {
    /// For a point that is not drawn.
    pub(super) const NOWHERE: Self = Self { position: Vec3::NAN, radius: 0.0, grades: [0.0; 2] };
}

/// Points, and their index once it is built. Clones are cheap, and share both.
///
/// Editing a cloud in a layer never changes your clone of it. If you hold one, the layer copies the points at
/// its first edit.
#[derive(Clone)]
pub struct Cloud {
    points: Arc<Vec<Point>>,
    /// Clouds share this only while they have the same entry for each point, so any of them can build it.
    index: Arc<OnceLock<Arc<PointIndex>>>,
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
    /// It takes a moment for millions of points, so you can call it on a clone in another thread. A layer
    /// that shows the cloud starts to use the index when it is done, even if you have edited the cloud since.
    /// With no second thread, see [`PointLayer::index_step`](super::PointLayer::index_step).
    ///
    /// # Errors
    /// If there are more points than an index holds.
    pub fn build_index(&self) -> Result<(), IndexError> {
        if self.index.get().is_none() {
            let balls = self.points.iter().map(|point| (point.position, point.usable_radius()));
            let mut index = PointIndex::build(balls)?;
            index.set_grades(|at| self.points[at as usize].grades());
            // If another thread got there first, its index is the same.
            _ = self.index.set(Arc::new(index));
        }
        Ok(())
    }

    pub(super) fn index(&self) -> Option<&Arc<PointIndex>> {
        self.index.get()
    }

    /// Gives this cloud, but none of its clones, an index of its points.
    pub(super) fn set_index(&mut self, index: &Arc<PointIndex>) {
        debug_assert!(index.count() as usize == self.points.len(), "it is of other points");
        self.index = Arc::new(Arc::clone(index).into());
    }

    /// Whether it has an index, or a clone that could build it one.
    pub(super) fn may_get_index(&mut self) -> bool {
        Arc::get_mut(&mut self.index).is_none_or(|only_ours| only_ours.get().is_some())
    }

    /// Stops sharing the index with clones; call it before changing a point's entry. It returns the cloud as
    /// it was, if that has an index or a clone may still build one.
    pub(super) fn part_from_index(&mut self) -> Option<Self> {
        if !self.may_get_index() {
            return None;
        }
        Some(Self { points: Arc::clone(&self.points), index: std::mem::take(&mut self.index) })
    }

    pub(super) fn points_mut(&mut self) -> &mut Vec<Point> {
        Arc::make_mut(&mut self.points)
    }

    pub(super) fn shares_points_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.points, &other.points)
    }

    pub(super) fn shares_index_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.index, &other.index)
    }

    /// Whether the two have as many points, each of the same position and radius.
    pub(super) fn has_places_of(&self, other: &Self) -> bool {
        let place = |point: &Point| point.entry().map(|entry| (entry.position, entry.radius));
        self.points.iter().map(place).eq(other.points.iter().map(place))
    }

    /// Gives this cloud's grades to an index that has those of `old`.
    pub(super) fn regrade(&self, index: &mut Arc<PointIndex>, old: &Self) {
        let grades = self.points.iter().map(Point::grades);
        if !grades.eq(old.points.iter().map(Point::grades)) {
            Arc::make_mut(index).set_grades(|at| self.points[at as usize].grades());
        }
    }
}

impl std::fmt::Debug for Cloud {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cloud")
            .field("points", &self.points.len())
            .field("indexed", &self.index().is_some())
            .finish()
    }
}
