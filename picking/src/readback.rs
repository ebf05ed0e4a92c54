//! From the texels of an id image to hits.

use alloc::vec::Vec;
use core::cmp::Reverse;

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
        priority: impl FnMut(&Object) -> Option<i32>,
    ) -> Option<Hit> {
        self.nearest(self.pixels(), pointer, radius_px, priority)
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
                let hides =
                    texel[0] != 0 && !cell.ids.object(texel).is_some_and(|it| pickable(&it));
                if hides && farness(texel) < wall.0 {
                    *wall = (farness(texel), number);
                }
            }
        }
        let mut hits = Vec::new();
        for (number, cell) in cells.iter().enumerate() {
            let in_front = cell
                .pixels()
                .zip(&walls)
                .filter(|&((_, texel), &wall)| (farness(texel), number) < wall);
            hits.extend(
                cell.nearest(in_front.map(|(pixel, _)| pixel), pointer, radius_px, |_| Some(0)),
            );
        }
        hits.sort_by(|a, b| (a.depth * depth.sign()).total_cmp(&(b.depth * depth.sign())));
        hits
    }

    fn nearest(
        &self,
        pixels: impl Iterator<Item = (PhysicalPos, [u32; 4])>,
        pointer: LogicalPos,
        radius_px: u32,
        mut priority: impl FnMut(&Object) -> Option<i32>,
    ) -> Option<Hit> {
        let centre = self.view.pixel_at(pointer)?;
        let square = |length: u32| u64::from(length).pow(2);
        let (_, pixel, object, [_, depth, _, detail]) = pixels
            .filter_map(|(pixel, texel)| {
                let [dx, dy] = [pixel.x.abs_diff(centre.x), pixel.y.abs_diff(centre.y)];
                let distance = square(dx).saturating_add(square(dy));
                let object = self.ids.object(texel).filter(|_| distance <= square(radius_px))?;
                Some(((Reverse(priority(&object)?), distance), pixel, object, texel))
            })
            .min_by_key(|&(rank, ..)| rank)?;
        let depth = f32::from_bits(depth);
        let position = self.view.world(pixel.centre(), depth).as_vec3();
        Some(Hit { object, position, distance_px: pixel.distance(centre), depth, detail })
    }

    /// The distinct objects in the window that `keep` accepts, in order.
    pub fn objects(&self, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        self.distinct(self.pixels(), keep)
    }

    /// The same, of the pixels whose centre is inside `lasso`.
    pub fn objects_in(&self, lasso: &Lasso, keep: impl FnMut(&Object) -> bool) -> Vec<Object> {
        let inside =
            self.pixels().filter(|(pixel, texel)| texel[0] != 0 && lasso.encircles(pixel.centre()));
        self.distinct(inside, keep)
    }

    fn distinct(
        &self,
        pixels: impl Iterator<Item = (PhysicalPos, [u32; 4])>,
        keep: impl FnMut(&Object) -> bool,
    ) -> Vec<Object> {
        let mut objects = Vec::new();
        for object in pixels.filter_map(|(_, texel)| self.ids.object(texel)) {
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
