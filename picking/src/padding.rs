//! The rule that merges a picture with its padding.
//!
//! Padding makes small points easier to hit. The scene is drawn twice: as the picture shows it, and
//! with the points enlarged. So the GPU has already settled which padding lies in front of which
//! surface. Each pixel then gets its object by the first of these that applies:
//!
//! 1. A point that shows in the picture keeps its pixel.
//! 2. Where no padding lies in front, the pixel is as the picture shows it.
//! 3. So it is where the padding is that of a point which can be no hit.
//! 4. Otherwise the padded point takes the pixel.
//!
//! Among points at one depth the GPU lets the order of drawing decide, which a user cannot see. So
//! under the pointer, the pixel goes to whichever point of that depth shows nearest to it. Farther
//! out that needs no care, since the padding that comes nearest is that of the nearest point.
//!
//! Padding grows only the least radius, so a larger point gets less of it, and may show near the pointer
//! without reaching it. The images cannot tell that, so such a point says it in its texels' detail.

use crate::pixels::PhysicalPos;
use crate::readback::{Sample, Texel};
use crate::{Hit, LogicalPos, Object, Readback, Source};

/// The same window of a scene as a [`Readback`] of its picture, but drawn with larger points.
#[derive(Clone, Copy, Debug)]
pub struct Padding<'a> {
    image: Readback<'a>,
    padding_px: f32,
    points: &'a [Source],
}

/// What [`Padding::hit`] found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PaddedHit {
    /// The hit, if there is one.
    pub hit: Option<Hit>,
    /// Whether the hit depends on the picture around the pointer, as far out as
    /// [`Padding::tie_reach_px`]. It does if padding took the pointer's own pixel.
    pub read_ties: bool,
    /// Whether it met the padding of a point that can be no hit. That may have covered another point's,
    /// so for an exact answer draw again without it.
    pub met_stale_padding: bool,
}

impl<'a> Padding<'a> {
    /// `image` shows the whole scene, with the sources in `points` enlarged by `padding_px`. All other
    /// sources are surfaces.
    ///
    /// A point that was larger than the least size to begin with may grow by less. It then has the
    /// difference in pixels as its [detail](Hit::detail) in the picture, as the bits of an `f32`.
    pub fn new(image: Readback<'a>, padding_px: f32, points: &'a [Source]) -> Self {
        Self { image, padding_px, points }
    }

    /// How far from the pointer the picture is read to settle a tie: the padding in whole pixels, up to 16.
    pub fn tie_reach_px(padding_px: f32) -> u32 {
        const MOST_PX: f32 = 16.0;
        padding_px.clamp(0.0, MOST_PX) as u32
    }

    /// The hit as [`Readback::hit`] finds it, once this padding is merged into `picture`.
    ///
    /// A point that shows keeps its pixels. Elsewhere the front-most padding wins, if it is in front of
    /// the surface there, and among points at that depth the one that shows nearest the pointer.
    pub fn hit(
        &self,
        picture: &Readback<'_>,
        pointer: LogicalPos,
        radius_px: u32,
        priority: impl Fn(&Object) -> Option<i32>,
    ) -> PaddedHit {
        let mut found = PaddedHit::default();
        let Some(centre) = picture.view.pixel_at(pointer) else { return found };
        let merge = |Sample { pixel, texel: padded }| {
            let shown = picture.texel(pixel);
            let texel = match self.point_in(padded) {
                _ if self.point_in(shown).is_some() => shown,
                // Both images have the same surface here, or nothing.
                None => padded,
                Some(point) if priority(&point).is_none() => {
                    found.met_stale_padding = true;
                    shown
                }
                Some(_) if pixel == centre && Self::tie_reach_px(self.padding_px) > 0 => {
                    found.read_ties = true;
                    self.nearest_tied_with(padded, picture, centre, &priority)
                }
                Some(_) => padded,
            };
            Sample { pixel, texel }
        };
        let merged = self.image.around(centre, radius_px).map(merge);
        let hit = picture.best_hit(merged, centre, &priority);
        PaddedHit { hit, ..found }
    }

    fn point_in(&self, texel: Texel) -> Option<Object> {
        self.image.object(texel).filter(|object| self.points.contains(&object.source))
    }

    /// Of the points at the depth of `padded`, the one that shows nearest to `centre`. The point of
    /// `padded` itself wins if it is as near as any, or if none shows within reach.
    fn nearest_tied_with(
        &self,
        padded: Texel,
        picture: &Readback<'_>,
        centre: PhysicalPos,
        priority: impl Fn(&Object) -> Option<i32>,
    ) -> Texel {
        let is_tied = |sample: &Sample| {
            sample.texel.depth() == padded.depth()
                && self.point_in(sample.texel).is_some_and(|point| priority(&point).is_some())
        };
        let is_another = |sample: &Sample| self.point_in(sample.texel) != self.point_in(padded);
        let reaches = |sample: &Sample| {
            let grown_px = self.padding_px - f32::from_bits(sample.texel.detail());
            grown_px >= 0.0 && sample.pixel.squared_distance(centre) as f32 <= grown_px * grown_px
        };
        let near = picture.around(centre, Self::tie_reach_px(self.padding_px));
        let tied = near.filter(is_tied).filter(|sample| !is_another(sample) || reaches(sample));
        let nearest =
            tied.min_by_key(|sample| (sample.pixel.squared_distance(centre), is_another(sample)));
        nearest.filter(is_another).map_or(padded, |sample| sample.texel)
    }
}
