//! From the texels of an id image to hits.

use alloc::vec::Vec;
use core::cmp::Reverse;

use glam::UVec2;

use crate::pixels::PhysicalPos;
use crate::{Hit, IdLayout, Lasso, LogicalPos, Object, Rows, View, Window};

/// The texels given do not cover the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{texels} texels in rows of {stride} do not cover a window of {} x {}", window.width(), window.height())]
#[non_exhaustive]
pub struct ReadbackError {
    /// How many texels were given.
    pub texels: usize,
    /// The row stride given.
    pub stride: usize,
    /// The window that they were to cover.
    pub window: Window,
}

/// One pixel of an id image: `[id + 1, depth bits, tag, detail]`. A first word of 0 means empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Texel([u32; 4]);

impl Texel {
    pub(crate) const EMPTY: Self = Self([0; 4]);

    /// Whether nothing was drawn there. A texel that names no object may still hide others.
    pub(crate) fn is_empty(self) -> bool {
        let [stored_id, ..] = self.0;
        stored_id == 0
    }

    pub(crate) fn depth(self) -> f32 {
        let [_, depth_bits, ..] = self.0;
        f32::from_bits(depth_bits)
    }

    pub(crate) fn detail(self) -> u32 {
        let [.., detail] = self.0;
        detail
    }
}

/// A texel, and where it lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) pixel: PhysicalPos,
    pub(crate) texel: Texel,
}

/// One window of an id image, as read back from the GPU.
#[derive(Clone, Copy, Debug)]
pub struct Readback<'a> {
    pub(crate) view: &'a View,
    window: Window,
    ids: IdLayout,
    texels: &'a [[u32; 4]],
    stride: usize,
}

impl<'a> Readback<'a> {
    /// Wraps the texels of `window`, in the order of the view's [rows](View::rows). `stride` counts texels from row to row.
    ///
    /// # Errors
    /// If the stride is less than the window's width, or there are too few texels.
    pub fn new(
        view: &'a View,
        window: Window,
        ids: IdLayout,
        texels: &'a [[u32; 4]],
        stride: usize,
    ) -> Result<Self, ReadbackError> {
        let width = window.width() as usize;
        let last_row = stride.saturating_mul(window.height() as usize - 1);
        if stride < width || texels.len() < last_row.saturating_add(width) {
            return Err(ReadbackError { texels: texels.len(), stride, window });
        }
        Ok(Self { view, window, ids, texels, stride })
    }

    /// The hit within `radius_px` of the pixel under `pointer`: the highest priority, then the
    /// nearest pixel, then the first in reading order.
    ///
    /// `priority` returns `None` for an object that cannot be hit, such as an occluder or one that has been
    /// removed.
    pub fn hit(
        &self,
        pointer: LogicalPos,
        radius_px: u32,
        priority: impl FnMut(&Object) -> Option<i32>,
    ) -> Option<Hit> {
        let centre = self.view.pixel_at(pointer)?;
        self.best_hit(self.around(centre, radius_px), centre, priority)
    }

    /// The distinct objects in the window that `keep` accepts, in order.
    pub fn objects(&self, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        self.distinct(None, keep)
    }

    /// Like [`objects`](Self::objects), but reads only the pixels whose centre is inside `lasso`.
    pub fn objects_in(&self, lasso: &Lasso, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        self.distinct(Some(lasso), keep)
    }

    /// The first object in the window that `matches`.
    pub(crate) fn find(&self, matches: impl FnMut(&Object) -> bool) -> Option<Object> {
        let samples = self.samples_between(self.window.first, self.window.last);
        samples.filter_map(|sample| self.object(sample.texel)).find(matches)
    }

    fn distinct(&self, lasso: Option<&Lasso>, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        let mut objects = Vec::new();
        for Sample { pixel, texel } in self.samples_between(self.window.first, self.window.last) {
            let Some(object) = self.object(texel) else { continue };
            // Most pixels repeat the one before, and those need no test against the lasso.
            let is_new = objects.last() != Some(&object);
            if is_new && lasso.is_none_or(|lasso| lasso.encircles(pixel.centre())) {
                objects.push(object);
            }
        }
        objects.sort_unstable();
        objects.dedup();
        objects.retain(keep);
        objects
    }

    /// The winner among `samples`, by the rule of [`hit`](Self::hit).
    pub(crate) fn best_hit(
        &self,
        samples: impl Iterator<Item = Sample>,
        centre: PhysicalPos,
        mut priority: impl FnMut(&Object) -> Option<i32>,
    ) -> Option<Hit> {
        let ranked = samples.filter_map(|sample| {
            let priority = priority(&self.object(sample.texel)?)?;
            let rank = (Reverse(priority), sample.pixel.squared_distance(centre));
            Some((rank, sample))
        });
        let (_, Sample { pixel, texel }) = ranked.min_by_key(|&(rank, _)| rank)?;
        Some(Hit {
            object: self.object(texel)?,
            position: self.view.world(pixel.centre(), texel.depth()).as_vec3(),
            distance_px: pixel.distance(centre),
            depth: texel.depth(),
            detail: texel.detail(),
        })
    }

    pub(crate) fn object(&self, texel: Texel) -> Option<Object> {
        self.ids.object(texel.0)
    }

    /// A pixel outside the window is empty.
    pub(crate) fn texel(&self, pixel: PhysicalPos) -> Texel {
        self.samples_between(pixel.0, pixel.0).next().map_or(Texel::EMPTY, |sample| sample.texel)
    }

    /// The window's pixels within a circle, in reading order.
    pub(crate) fn around(
        &self,
        centre: PhysicalPos,
        radius_px: u32,
    ) -> impl Iterator<Item = Sample> {
        let radius = UVec2::splat(radius_px);
        let square =
            self.samples_between(centre.0.saturating_sub(radius), centre.0.saturating_add(radius));
        let limit = u64::from(radius_px).pow(2);
        square.filter(move |sample| sample.pixel.squared_distance(centre) <= limit)
    }

    /// The window's pixels from one corner to another, in reading order.
    fn samples_between(&self, first: UVec2, last: UVec2) -> impl Iterator<Item = Sample> {
        let first = first.max(self.window.first);
        let last = last.min(self.window.last);
        (first.y..=last.y).flat_map(move |y| {
            let row = match self.view.rows() {
                Rows::TopDown => y - self.window.first.y,
                Rows::BottomUp => self.window.last.y - y,
            };
            let row = &self.texels[row as usize * self.stride..];
            (first.x..=last.x).map(move |x| Sample {
                pixel: PhysicalPos(UVec2::new(x, y)),
                texel: Texel(row[(x - self.window.x()) as usize]),
            })
        })
    }
}
