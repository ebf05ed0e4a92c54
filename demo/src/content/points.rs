//! A set of points, from a file or generated, ready to be drawn.

use becalm_demo_files::{Catalogue, Spread};
use becalm_renderer::{Cloud, Point, glam::Vec3};

use crate::{Result, generated::galaxies};

/// The first view leaves room for this many radii of a large point.
const RADIUS_MARGIN: f32 = 1.1;

/// A file's points, before the scene's origin is known.
pub(super) struct PointFile {
    pub(super) label: String,
    pub(super) catalogue: Catalogue,
    pub(super) spread: Spread,
}

pub(crate) struct PointSet {
    /// What its unnamed points are called.
    pub(crate) label: String,
    /// Relative to the scene's origin, and indexed.
    pub(crate) cloud: Cloud,
    /// Its appearances have moved to `cloud`. For generated points it has no positions.
    pub(crate) catalogue: Catalogue,
}

impl PointSet {
    /// Also adds the `spots` that the first view should show, which are all but the outliers.
    pub(super) fn read(
        PointFile { label, mut catalogue, spread }: PointFile,
        origin: Vec3,
        spots: &mut Vec<Vec3>,
    ) -> Result<Self> {
        let appearances = std::mem::take(&mut catalogue.appearances);
        let mut points = Vec::with_capacity(appearances.len());
        for (&position, appearance) in catalogue.positions.iter().zip(appearances) {
            let mut point = Point::new((position - origin.as_dvec3()).as_vec3());
            point.color = appearance.color;
            point.radius = appearance.radius;
            point.magnitude = appearance.magnitude;
            points.push(point);
            if !spread.is_outlier(position) {
                let margin = Vec3::Y * point.radius * RADIUS_MARGIN;
                spots.push(point.position + margin);
                spots.extend((point.radius > 0.0).then_some(point.position - margin));
            }
        }
        Self::new(label, points, catalogue)
    }

    /// Also adds the `spots` that the first view should show.
    pub(super) fn generated(count: u32, origin: Vec3, spots: &mut Vec<Vec3>) -> Result<Self> {
        let mut points = galaxies::field(count);
        points.iter_mut().for_each(|point| point.position -= origin);
        spots.extend(galaxies::outline().map(|spot| spot - origin));
        let catalogue = Catalogue { magnitude_label: "absolute magnitude", ..Default::default() };
        Self::new("Star".into(), points, catalogue)
    }

    fn new(label: String, points: Vec<Point>, catalogue: Catalogue) -> Result<Self> {
        let cloud = Cloud::new(points);
        cloud.build_index()?;
        Ok(Self { label, cloud, catalogue })
    }
}
