//! A polygon on screen, prepared so that many positions can be tested against it quickly.
//!
//! The polygon is cut into bands of rows, and each band keeps the edges that cross it. Testing a
//! position then reads one band's edges. The bands also give a set of windows that hug the polygon,
//! so that an index can search a thin diagonal lasso without visiting its whole bounding box.

use alloc::{vec, vec::Vec};

use glam::{DVec2, UVec2, Vec3};

use crate::{LogicalPos, LogicalRect, View, Window};

const BAND_ROWS: u32 = 32;

/// A closed polygon in one [`View`]. It uses the even-odd rule: a region that it encircles twice is
/// outside.
#[derive(Clone, Debug)]
pub struct Lasso {
    pub(crate) view: View,
    /// The pixels of its bounding box.
    pub(crate) window: Window,
    /// The edges that cross each band, from the window's top down.
    bands: Vec<Vec<Edge>>,
}

impl Lasso {
    /// The polygon with these corners, unless it misses the viewport or a corner is not finite.
    pub fn new(view: &View, corners: &[LogicalPos]) -> Option<Self> {
        let window = view.window_in(LogicalRect::around(corners)?)?;
        let corners: Vec<_> = corners.iter().map(|&corner| view.physical(corner)).collect();
        let mut bands = vec![Vec::new(); window.height().div_ceil(BAND_ROWS) as usize];
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let edge = Edge::between(from, to);
            let first = band_at(window, edge.top.y);
            let last = band_at(window, edge.bottom.y);
            for band in bands.iter_mut().take(last.saturating_add(1)).skip(first) {
                band.push(edge);
            }
        }
        Some(Self { view: *view, window, bands })
    }

    /// Whether a world position shows inside it, between the near and far planes.
    pub fn contains(&self, world: impl Into<Vec3>) -> bool {
        let place = self.view.place(world.into());
        place.is_some_and(|at| (0.0..=1.0).contains(&at.z) && self.encircles(at.truncate()))
    }

    /// Windows that do not overlap, and together hold every pixel that the polygon touches.
    pub fn windows(&self) -> Vec<Window> {
        let mut windows: Vec<Window> = Vec::new();
        let UVec2 { x: last_x, y: last_y } = self.window.last;
        for (top, edges) in (self.window.y()..).step_by(BAND_ROWS as usize).zip(&self.bands) {
            let bottom = top.saturating_add(BAND_ROWS - 1).min(last_y);
            let rows = [f64::from(top), f64::from(bottom) + 1.0];
            let mut spans: Vec<_> = edges.iter().map(|edge| edge.columns(rows)).collect();
            spans.sort_unstable();
            let band_start = windows.len();
            for [left, right] in spans {
                let [left, right] = [left, right].map(|x| x.clamp(self.window.x(), last_x));
                let span = Window { first: UVec2::new(left, top), last: UVec2::new(right, bottom) };
                // No edge lies between two spans, so the gap is wholly inside or wholly outside.
                let in_gap = DVec2::new(f64::from(left) - 0.5, rows[0] + 0.5);
                match windows[band_start..].last_mut() {
                    Some(open) if left <= open.last.x + 1 || self.encircles(in_gap) => {
                        *open = open.union(span);
                    }
                    _ => windows.push(span),
                }
            }
        }
        windows
    }

    /// Whether an odd number of edges lie to the left of a position, in pixels of the viewport.
    pub(crate) fn encircles(&self, at: DVec2) -> bool {
        let Window { first, last } = self.window;
        let is_in_box = (at.cmpge(first.as_dvec2()) & at.cmplt(last.as_dvec2() + 1.0)).all();
        if !is_in_box {
            return false;
        }
        let edges = &self.bands[band_at(self.window, at.y)];
        edges.iter().filter(|edge| edge.is_left_of(at)).count() % 2 == 1
    }
}

/// The band that contains height `y`. Above the window this is 0, and below it this may be past the last
/// band.
fn band_at(window: Window, y: f64) -> usize {
    ((y - f64::from(window.y())) / f64::from(BAND_ROWS)) as usize
}

/// One side of the polygon, in pixels of the viewport.
#[derive(Clone, Copy, Debug)]
struct Edge {
    top: DVec2,
    bottom: DVec2,
}

impl Edge {
    fn between(a: DVec2, b: DVec2) -> Self {
        if a.y < b.y { Self { top: a, bottom: b } } else { Self { top: b, bottom: a } }
    }

    /// Its lower end is left out, so that a corner where two edges meet counts once.
    fn is_left_of(&self, at: DVec2) -> bool {
        (self.top.y..self.bottom.y).contains(&at.y) && self.x_at(at.y) <= at.x
    }

    /// Its x at height `y`. Beyond either end, that end's x.
    fn x_at(&self, y: f64) -> f64 {
        let Self { top, bottom } = self;
        debug_assert!(top.y < bottom.y, "a level edge has no one x at its height");
        top.x + (bottom.x - top.x) * ((y - top.y) / (bottom.y - top.y)).clamp(0.0, 1.0)
    }

    /// The first and last column that it touches between two heights.
    fn columns(&self, rows: [f64; 2]) -> [u32; 2] {
        let is_level = self.top.y == self.bottom.y;
        let [a, b] =
            if is_level { [self.top.x, self.bottom.x] } else { rows.map(|y| self.x_at(y)) };
        [a.min(b) as u32, a.max(b) as u32]
    }
}
