//! Everything at a position, from one readback.
//!
//! Each candidate is drawn alone into a cell of one image, so that none hides another. A part that
//! cannot list its objects draws its whole picture instead. Such a part may count on where its window
//! lies in the target, so it gets a pass of its own.

use alloc::{string::String, vec, vec::Vec};

use super::frame::Scope;
use super::images::Reader;
use super::part::{Probe, Scene};
use super::pass::{Plan, Task};
use crate::{Answer, LogicalPos, Object, Order, Readback, Window};

/// The most objects that are drawn, and the most pixels for them.
const MOST_CELLS: u32 = 2048;
const MOST_PIXELS: u32 = 1 << 20;

#[derive(Debug)]
pub(super) struct Stack {
    pointer: LogicalPos,
    radius_px: u32,
    window: Window,
    /// The size of the first pass's image.
    grid: [u32; 2],
    /// At equal depth, an earlier one is in front.
    cells: Vec<Cell>,
    /// Whether there were more candidates than cells.
    more: bool,
}

struct Candidate {
    part: usize,
    /// There is none if the part cannot list its objects, and stands for them all.
    object: Option<Object>,
    farness: f32,
}

/// A candidate, and where its window lies among the pick's images.
#[derive(Debug)]
struct Cell {
    part: usize,
    object: Option<Object>,
    pass: usize,
    corner: [u32; 2],
}

impl Stack {
    pub(super) fn new(
        pointer: LogicalPos,
        radius_px: u32,
        probe: Probe<'_>,
        scene: Scene<'_>,
    ) -> Self {
        let window = probe.window;
        let [width, height] = window.size();
        let most = MOST_CELLS.min(MOST_PIXELS / (width * height)) as usize;
        let candidates = list_candidates(probe, scene, most);
        let more = candidates.len() > most;
        let candidates = nearest(candidates, most);

        // The cells fill a grid that is about square.
        let count = candidates.len().max(1) as u32;
        let columns = (count * height / width).isqrt().clamp(1, count);
        let grid = [columns * width, count.div_ceil(columns) * height];
        let mut cells = Vec::new();
        let mut whole_parts = 0;
        for (number, Candidate { part, object, .. }) in (0..).zip(candidates) {
            if object.is_some() {
                let corner = [number % columns * width, number / columns * height];
                cells.push(Cell { part, object, pass: 0, corner });
            } else {
                whole_parts += 1;
                cells.push(Cell { part, object, pass: whole_parts, corner: [0, 0] });
            }
        }
        Self { pointer, radius_px, window, grid, cells, more }
    }

    /// The pass of this number, if it has so many.
    pub(super) fn pass(&self, scope: &Scope, number: usize) -> Option<Plan> {
        let task = |cell: &Cell| match cell.object {
            Some(object) => Task::objects(cell.part, vec![object], cell.corner),
            None => Task::whole(cell.part),
        };
        let tasks = Vec::from_iter(self.cells.iter().filter(|cell| cell.pass == number).map(task));
        match number {
            0 => Some(Plan::new(scope, self.window, self.grid, tasks)),
            _ if tasks.is_empty() => None,
            _ => Some(Plan::new(scope, self.window, self.window.size(), tasks)),
        }
    }

    pub(super) fn read(&self, reader: &Reader<'_>) -> Result<Answer, String> {
        let cells = self.cells.iter().map(|cell| reader.read(cell.pass, cell.corner, self.window));
        let cells = cells.collect::<Result<Vec<_>, _>>()?;
        let can_be_hit = |object: &Object| reader.priority(object).is_some();
        let config = &reader.settings.config;
        let depth = (config.order == Order::Depth).then_some(config.depth);
        let hits = Readback::stack(&cells, self.pointer, self.radius_px, depth, can_be_hit);
        Ok(Answer::Stack { hits, more: self.more })
    }
}

/// The objects that may show in the window, with at least the nearest `most + 1` of them. At equal
/// farness, an earlier one is in front.
fn list_candidates(probe: Probe<'_>, scene: Scene<'_>, most: usize) -> Vec<Candidate> {
    let config = probe.config();
    let is_painted = config.order == Order::Painter;
    let mut parts = Vec::from_iter(scene.iter().enumerate());
    if is_painted {
        parts.reverse();
    }

    let mut candidates = Vec::new();
    for (place, part) in parts {
        let Some(objects) = part.objects_at(&probe, most + 1 + probe.scope.left_out_count()) else {
            candidates.push(Candidate { part: place, object: None, farness: f32::NEG_INFINITY });
            continue;
        };
        for (object, depth) in objects {
            let is_wanted = probe.includes(object.source) && !probe.scope.leaves_out(&object);
            if is_wanted && part.contains(&object) {
                let farness = if is_painted { 0.0 } else { depth * config.depth.sign() };
                candidates.push(Candidate { part: place, object: Some(object), farness });
            }
        }
    }
    candidates
}

/// The nearest `most`, in the order that they had.
fn nearest(candidates: Vec<Candidate>, most: usize) -> Vec<Candidate> {
    let mut numbered = Vec::from_iter(candidates.into_iter().enumerate());
    numbered.sort_by(|(_, a), (_, b)| a.farness.total_cmp(&b.farness));
    numbered.truncate(most);
    numbered.sort_unstable_by_key(|&(number, _)| number);
    numbered.into_iter().map(|(_, candidate)| candidate).collect()
}
