//! From the texels of an id image to hits.

use alloc::vec::Vec;
use core::cmp::Reverse;

use glam::Vec2;

use crate::pixels::PhysicalPos;
use crate::{Hit, IdLayout, LogicalPos, Object, View, Window};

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

/// One window of an id image, as read back from the GPU.
#[derive(Clone, Copy, Debug)]
pub struct Readback<'a> {
    view: &'a View,
    window: Window,
    ids: IdLayout,
    texels: &'a [[u32; 4]],
    stride: usize,
}

impl<'a> Readback<'a> {
    /// Wraps the texels of `window`, top row first. `stride` counts texels from row to row.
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
        let (width, height) = (window.width() as usize, window.height() as usize);
        if stride < width || texels.len() < stride.saturating_mul(height - 1).saturating_add(width)
        {
            return Err(ReadbackError { texels: texels.len(), stride, window });
        }
        Ok(Self { view, window, ids, texels, stride })
    }

    /// The hit within `radius_px` of the pixel under `pointer`: the highest priority, then the
    /// nearest pixel, then the first in reading order.
    ///
    /// An object whose `priority` is `None`, such as an occluder or one removed since, is no hit.
    pub fn hit(
        &self,
        pointer: LogicalPos,
        radius_px: u32,
        mut priority: impl FnMut(&Object) -> Option<i32>,
    ) -> Option<Hit> {
        let centre = self.view.pixel_at(pointer)?;
        let offset = |pixel: PhysicalPos| [pixel.x.abs_diff(centre.x), pixel.y.abs_diff(centre.y)];
        let square = |length: u32| u64::from(length).pow(2);
        let (_, pixel, object, depth) = self
            .pixels()
            .filter_map(|(pixel, texel)| {
                let [dx, dy] = offset(pixel);
                let distance = square(dx).saturating_add(square(dy));
                let object = self.ids.object(texel).filter(|_| distance <= square(radius_px))?;
                let rank = (Reverse(priority(&object)?), distance);
                Some((rank, pixel, object, f32::from_bits(texel[1])))
            })
            .min_by_key(|&(rank, ..)| rank)?;
        Some(Hit {
            object,
            position: self.view.unproject(pixel, depth),
            distance_px: Vec2::from(offset(pixel).map(|length| length as f32)).length(),
        })
    }

    /// The distinct objects in the window that `keep` accepts, in order.
    pub fn objects(&self, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        let mut objects = Vec::new();
        for object in self.pixels().filter_map(|(_, texel)| self.ids.object(texel)) {
            if objects.last() != Some(&object) {
                objects.push(object);
            }
        }
        objects.sort_unstable();
        objects.dedup();
        objects.retain(keep);
        objects
    }

    fn pixels(&self) -> impl Iterator<Item = (PhysicalPos, [u32; 4])> {
        let window = self.window;
        let rows = (0..window.height()).zip(self.texels.chunks(self.stride));
        rows.flat_map(move |(y, row)| {
            (0..window.width()).zip(row).map(move |(x, &texel)| {
                (PhysicalPos { x: window.x() + x, y: window.y() + y }, texel)
            })
        })
    }
}
