//! *Padding*: enlarging points in a pick, so that small ones are easy to hit.
//!
//! The scene is drawn twice: once as the frame showed it, which is the *picture*, and once with enlarged
//! points. In the second image the depth test has already decided which padding is in front of which
//! surface. Each pixel then gets its object by the first of these rules that applies:
//!
//! 1. If a point is visible at the pixel in the picture, that point wins.
//! 2. If no padding is in front at the pixel, the picture's object wins.
//! 3. If the padding belongs to a point that cannot be picked, such as a removed one, the picture's object
//!    wins.
//! 4. Otherwise the padded point wins.
//!
//! Between padded points at equal depth the GPU decides by order of drawing, which a user cannot see. So
//! the pixel under the pointer goes to whichever of those points is visible nearest to it. The other pixels
//! need no such care, since the padding that comes nearest to the pointer belongs to the nearest point.
//!
//! Padding enlarges only the minimum radius, so a point that is already larger grows by less. It may be
//! visible near the pointer although its padded disc does not cover the pointer. The images alone cannot
//! show that, so such a point writes how much less it grows into the detail word of its texels.

use crate::pixels::PhysicalPos;
use crate::readback::{Sample, Texel};
use crate::{Hit, LogicalPos, Object, Readback, Source};

/// An id image that was drawn with enlarged points, to be merged with a [`Readback`] of the same pixels as
/// the frame showed them (the *picture*).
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
    /// Whether the pixels of the picture around the pointer were read to settle a tie, as far out as
    /// [`Padding::tie_reach_px`]. That happens if only padding covers the pointer's own pixel.
    pub read_ties: bool,
    /// Whether the image had padding of a point that cannot be picked, such as a removed one. That may have
    /// hidden the padding of another point, so for an exact answer draw again without it.
    pub met_stale_padding: bool,
}

impl<'a> Padding<'a> {
    /// `image` shows the whole scene, with the sources in `points` enlarged by `padding_px`. All other
    /// sources are surfaces.
    ///
    /// A point that is already larger than the minimum size may grow by less than `padding_px`. In the
    /// picture, its [detail](Hit::detail) must then be `padding_px` minus its growth in pixels, as the bits
    /// of an `f32`.
    pub fn new(image: Readback<'a>, padding_px: f32, points: &'a [Source]) -> Self {
        Self { image, padding_px, points }
    }

    /// How far from the pointer the picture is read to choose between padded points at equal depth: the
    /// padding rounded down to whole pixels, and at most 16.
    pub fn tie_reach_px(padding_px: f32) -> u32 {
        const MOST_PX: f32 = 16.0;
        padding_px.clamp(0.0, MOST_PX) as u32
    }

    /// The hit as [`Readback::hit`] finds it, once this padding is merged into `picture`.
    ///
    /// A point that is visible in `picture` keeps its pixels. At any other pixel the front-most padded
    /// point wins, if it is in front of the surface there. Among padded points at equal depth, the one that
    /// is visible nearest to the pointer wins.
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

    /// Of the points at the depth of `padded`, the one that is visible nearest to `centre`. The point in
    /// `padded` itself wins if it is as near as any other, or if no other is visible within `tie_reach_px`.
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
