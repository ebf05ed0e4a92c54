//! From the texels of an id image to hits.

use alloc::vec::Vec;
use core::cmp::Reverse;

use glam::UVec2;

use crate::pixels::PhysicalPos;
use crate::{DepthDirection, Hit, IdLayout, Lasso, LogicalPos, Object, View, Window};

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
        let ranked = self.pixels().filter_map(|(pixel, texel)| {
            let square = pixel.centre().distance_squared(centre.centre()) as u64;
            let object =
                self.ids.object(texel).filter(|_| square <= u64::from(radius_px).pow(2))?;
            Some(((Reverse(priority(&object)?), square), pixel, object, texel))
        });
        let (_, pixel, object, [_, depth, _, detail]) = ranked.min_by_key(|&(rank, ..)| rank)?;
        let depth = f32::from_bits(depth);
        let position = self.view.world(pixel.centre(), depth).as_vec3();
        Some(Hit { object, position, distance_px: pixel.distance(centre), depth, detail })
    }

    /// The hits in `cells`, from front to back. Each cell shows the same window with one object drawn
    /// alone. What is not `pickable` hides what is behind it. At equal depth the earlier cell is first.
    pub fn stack(
        cells: &[Self],
        pointer: LogicalPos,
        radius_px: u32,
        depth: DepthDirection,
        mut pickable: impl FnMut(&Object) -> bool,
    ) -> Vec<Hit> {
        let farness = |texel: [u32; 4]| f32::from_bits(texel[1]) * depth.sign();
        // For each pixel, the nearest occluder and its cell.
        let mut walls = Vec::new();
        for (number, cell) in cells.iter().enumerate() {
            walls.resize(cell.pixels().count(), (f32::INFINITY, 0));
            for (wall, (_, texel)) in walls.iter_mut().zip(cell.pixels()) {
                let is_pickable = cell.ids.object(texel).is_some_and(|object| pickable(&object));
                if texel[0] != 0 && !is_pickable && farness(texel) < wall.0 {
                    *wall = (farness(texel), number);
                }
            }
        }
        let mut hits = Vec::new();
        for (number, cell) in cells.iter().enumerate() {
            let shows = |texel, wall| (farness(texel), number) < wall;
            let kept = |((_, texel), &wall)| if shows(texel, wall) { texel } else { [0; 4] };
            let texels: &Vec<_> = &cell.pixels().zip(&walls).map(kept).collect();
            let in_front = Readback { texels, stride: cell.window.width() as usize, ..*cell };
            hits.extend(in_front.hit(pointer, radius_px, |_| Some(0)));
        }
        hits.sort_by(|a, b| (a.depth * depth.sign()).total_cmp(&(b.depth * depth.sign())));
        hits
    }

    /// The distinct objects in the window that `keep` accepts, in order.
    pub fn objects(&self, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        self.distinct(None, keep)
    }

    /// The same, of the pixels whose centre is inside `lasso`.
    pub fn objects_in(&self, lasso: &Lasso, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        self.distinct(Some(lasso), keep)
    }

    fn distinct(&self, lasso: Option<&Lasso>, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        let mut objects = Vec::new();
        for (pixel, texel) in self.pixels() {
            let new = self.ids.object(texel).filter(|object| objects.last() != Some(object));
            objects.extend(new.filter(|_| lasso.is_none_or(|path| path.encircles(pixel.centre()))));
        }
        objects.sort_unstable();
        objects.dedup();
        objects.retain(keep);
        objects
    }

    fn pixels(&self) -> impl Iterator<Item = (PhysicalPos, [u32; 4])> {
        let Window { first, last } = self.window;
        (first.y..=last.y).zip(self.texels.chunks(self.stride)).flat_map(move |(y, row)| {
            (first.x..=last.x).map(move |x| PhysicalPos(UVec2::new(x, y))).zip(row.iter().copied())
        })
    }
}
