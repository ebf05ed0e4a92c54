//! A polygon on screen, made ready for many questions about what lies in it.
//!
//! The polygon is cut into bands of rows, and each band keeps the edges that cross it. Testing a
//! position then reads one band's edges. The bands also give a set of windows that hug the polygon,
//! so that an index can search a thin diagonal lasso without visiting its whole bounding box.

use alloc::{vec, vec::Vec};

use glam::{DVec2, UVec2, Vec3};

use crate::{LogicalPos, LogicalRect, View, Window};

const BAND_ROWS: u32 = 32;

/// A closed polygon in one [`View`]. Where it crosses itself, what it encircles twice is outside.
#[derive(Clone, Debug)]
pub struct Lasso {
    pub(crate) view: View,
    /// The pixels of its bounding box.
    pub(crate) window: Window,
    /// From the window's top down. Ends are in pixels of the viewport, the upper one first.
    bands: Vec<Vec<[DVec2; 2]>>,
}

impl Lasso {
    /// The polygon with these corners, unless it misses the viewport or a corner is not finite.
    pub fn new(view: &View, corners: &[LogicalPos]) -> Option<Self> {
        let window = view.window_in(LogicalRect::around(corners)?)?;
        let corners: Vec<_> = corners.iter().map(|&corner| view.physical(corner)).collect();
        let mut bands = vec![Vec::new(); window.height().div_ceil(BAND_ROWS) as usize];
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let edge = if from.y < to.y { [from, to] } else { [to, from] };
            let [first, last] = edge.map(|end| band_at(window, end.y));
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
            let mut spans: Vec<_> = edges.iter().map(|edge| columns_of(edge, rows)).collect();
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

    /// Counts the edges to the left of a position, which is in pixels of the viewport.
    pub(crate) fn encircles(&self, at: DVec2) -> bool {
        let Window { first, last } = self.window;
        let is_in_box = (at.cmpge(first.as_dvec2()) & at.cmplt(last.as_dvec2() + 1.0)).all();
        let crosses =
            |edge: &&[DVec2; 2]| (edge[0].y..edge[1].y).contains(&at.y) && x_at(edge, at.y) <= at.x;
        is_in_box && self.bands[band_at(self.window, at.y)].iter().filter(crosses).count() % 2 == 1
    }
}

fn band_at(window: Window, y: f64) -> usize {
    ((y - f64::from(window.y())) / f64::from(BAND_ROWS)) as usize
}

fn x_at([top, bottom]: &[DVec2; 2], y: f64) -> f64 {
    top.x + (bottom.x - top.x) * ((y - top.y) / (bottom.y - top.y)).clamp(0.0, 1.0)
}

/// The first and last column that an edge touches between two heights.
fn columns_of(edge: &[DVec2; 2], rows: [f64; 2]) -> [u32; 2] {
    let [a, b] =
        if edge[0].y == edge[1].y { edge.map(|end| end.x) } else { rows.map(|y| x_at(edge, y)) };
    [a.min(b) as u32, a.max(b) as u32]
}
