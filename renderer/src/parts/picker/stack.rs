//! Everything at a position, in one submission.
//!
//! Each candidate is drawn alone into a cell of one target, so that none hides another. A part that
//! cannot list its objects draws its whole picture instead. Such a part may count on where its window
//! lies in the target, so it gets a pass and an image of its own.

use becalm_picking::{Answer, LogicalPos, Object, Order, Readback, Window};

use super::landing::{Landing, Recorded};
use super::recorder::{Content, Recorder, Task, size_of_window};
use super::settings::{PickerError, Result};
use super::transfer::Transfer;

/// The most objects that are drawn, and the most pixels for them.
const MOST_CELLS: u32 = 2048;
const MOST_PIXELS: u32 = 1 << 20;

pub(super) struct Stack {
    pointer: LogicalPos,
    radius_px: u32,
    window: Window,
    /// One for each candidate. At equal depth, an earlier one is in front.
    cells: Vec<Cell>,
    /// Whether there were more candidates than cells.
    more: bool,
}

/// Where a candidate's window lies among the pick's images.
struct Cell {
    image: usize,
    corner: [u32; 2],
}

struct Candidate {
    part: usize,
    /// There is none if the part cannot list its objects, and stands for them all.
    object: Option<Object>,
    farness: f32,
}

impl Stack {
    pub(super) fn new(pointer: LogicalPos, radius_px: u32, window: Window) -> Self {
        Self { pointer, radius_px, window, cells: Vec::new(), more: false }
    }

    pub(super) fn record(&mut self, recorder: &mut Recorder<'_>) -> Result<Recorded> {
        let window = self.window;
        let [width, height] = size_of_window(window);
        let most = MOST_CELLS.min(MOST_PIXELS / (width * height)) as usize;
        let mut candidates = list_candidates(recorder, window, most);
        self.more = candidates.len() > most;
        keep_nearest(&mut candidates, most);

        // The cells fill a grid that is about square.
        let count = candidates.len().max(1) as u32;
        let columns = (count * height / width).isqrt().clamp(1, count);
        let grid = [columns * width, count.div_ceil(columns) * height];
        let mut tasks = Vec::new();
        let mut whole_parts = Vec::new();
        for (number, Candidate { part, object, .. }) in (0..).zip(&candidates) {
            if object.is_some() {
                let shift = [number % columns * width, number / columns * height];
                tasks.push(Task {
                    part: *part,
                    content: Content::Objects(object.as_slice()),
                    shift,
                });
                self.cells.push(Cell { image: 0, corner: shift });
            } else {
                whole_parts.push(*part);
                self.cells.push(Cell { image: whole_parts.len(), corner: [0, 0] });
            }
        }

        let mut sizes = vec![grid];
        sizes.extend(whole_parts.iter().map(|_| [width, height]));
        let mut transfer = Transfer::open(recorder.inputs, &sizes)?;
        let target = recorder.new_target(target_size(recorder, window, grid)?)?;
        recorder.draw(&target, window, 0.0, tasks.into_iter())?;
        recorder.copy(&mut transfer, &target, window, grid);
        for part in whole_parts {
            recorder.draw_parts(&target, window, 0.0, part..part + 1)?;
            recorder.copy(&mut transfer, &target, window, [width, height]);
        }
        Ok(Recorded::unpadded(transfer, window))
    }

    pub(super) fn read(&self, landing: &Landing<'_>) -> Answer {
        let read =
            |cell: &Cell| landing.read(&landing.images[cell.image], cell.corner, self.window);
        let cells: Vec<_> = self.cells.iter().map(read).collect();
        let can_be_hit = |object: &Object| landing.priority(object).is_some();
        let config = &landing.settings.config;
        let hits = if config.order == Order::Painter {
            Readback::stack_painted(&cells, self.pointer, self.radius_px, can_be_hit)
        } else {
            Readback::stack(&cells, self.pointer, self.radius_px, config.depth, can_be_hit)
        };
        Answer::Stack { hits, more: self.more }
    }
}

/// A target for one window, with room to shift it to each cell of the grid.
fn target_size(recorder: &Recorder<'_>, window: Window, grid: [u32; 2]) -> Result<[u32; 2]> {
    let [width, height] = recorder.target_size(size_of_window(window));
    let size = [width + grid[0] - window.width(), height + grid[1] - window.height()];
    let max = recorder.inputs.limits.max_texture_dimension_2d;
    if size.iter().any(|&side| side > max) {
        return Err(PickerError::Viewport { viewport: recorder.scope.view.viewport(), max });
    }
    Ok(size)
}

/// The objects that may show in the window, with at least the nearest `most + 1` of them. At equal
/// farness, an earlier one is in front.
fn list_candidates(recorder: &Recorder<'_>, window: Window, most: usize) -> Vec<Candidate> {
    let config = &recorder.settings.config;
    let is_painted = config.order == Order::Painter;
    let left_out: usize = recorder.scope.left_out.values().map(|indices| indices.len()).sum();
    let mut parts: Vec<_> = recorder.scene.iter().enumerate().collect();
    if is_painted {
        parts.reverse();
    }

    let mut candidates = Vec::new();
    for (part, pickable) in parts {
        let probe = recorder.probe(part, window);
        let Some(objects) = pickable.objects_at(&probe, most + 1 + left_out) else {
            candidates.push(Candidate { part, object: None, farness: f32::NEG_INFINITY });
            continue;
        };
        for (object, depth) in objects {
            let is_wanted = probe.includes(object.source) && !recorder.scope.leaves_out(&object);
            if is_wanted && pickable.contains(&object) {
                let farness = if is_painted { 0.0 } else { depth * config.depth.sign() };
                candidates.push(Candidate { part, object: Some(object), farness });
            }
        }
    }
    candidates
}

/// Drops all but the nearest `most`, and leaves those in their order.
fn keep_nearest(candidates: &mut Vec<Candidate>, most: usize) {
    let mut numbered: Vec<_> = candidates.drain(..).enumerate().collect();
    numbered.sort_by(|(_, a), (_, b)| a.farness.total_cmp(&b.farness));
    numbered.truncate(most);
    numbered.sort_unstable_by_key(|&(number, _)| number);
    candidates.extend(numbered.into_iter().map(|(_, candidate)| candidate));
}
