//! A *stack*: every object at a position, hidden or not, from front to back, found with one readback.
//!
//! Each candidate is drawn alone into its own *cell* of one image, so that none hides another. A part that
//! has only occluders and cannot list its objects is drawn whole instead, since only its front surface
//! matters. Such a part may assume that its window starts at the target's origin, so it gets a pass of its
//! own.
//!
//! The cells are sorted by depth, except for those whose `Rule` makes them show by their order of drawing.
//! Such a cell is put behind the cells that would cover it in the picture: going from the front, it passes
//! each cell that covers it, and stops at the first that does not.

use alloc::{string::String, vec, vec::Vec};

use core::cmp::Reverse;

use super::frame::Scope;
use super::images::Reader;
use super::part::{Probe, Scene};
use super::pass::{Plan, Task};
use super::rule::Rule;
use crate::{Answer, LogicalPos, Object, Order, Readback, Source, Window};

/// Limits on the number of cells, and on the pixels of all cells together.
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
    /// `None` if the part cannot list its objects. The candidate then stands for the whole part.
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
    ) -> Result<Self, String> {
        let window = probe.window;
        let [width, height] = window.size();
        let most = MOST_CELLS.min(MOST_PIXELS / (width * height)) as usize;
        let candidates = list_candidates(probe, scene, most)?;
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
        Ok(Self { pointer, radius_px, window, grid, cells, more })
    }

    /// The pass with this number, or `None` after the last.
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
        let tiers = tiers(self.shown(&cells, reader), cells.len());
        let at = (self.pointer, self.radius_px);
        let hits = Readback::stack_in_tiers(&cells, &tiers, at, depth, can_be_hit);
        Ok(Answer::Stack { hits, more: self.more })
    }

    /// Describes each cell that is not empty, by its drawn pixel nearest to the pointer.
    fn shown(&self, images: &[Readback<'_>], reader: &Reader<'_>) -> Vec<Shown> {
        let sign = reader.settings.config.depth.sign();
        let shown = |(number, (cell, image)): (usize, (&Cell, &Readback<'_>))| {
            let texel = image.nearest_drawn(self.pointer, self.radius_px)?;
            let rules = &reader.images.passes()[cell.pass].rules;
            let rule = image.object(texel).and_then(|it| rules.get(&(cell.corner, it.source)));
            let order = (cell.part, Reverse(number));
            Some(Shown { number, order, farness: texel.depth() * sign, rule: rule.copied() })
        };
        self.cells.iter().zip(images).enumerate().filter_map(shown).collect()
    }
}

struct Shown {
    /// The index of its cell.
    number: usize,
    /// Sorts by order of drawing: what is drawn later is greater.
    order: (usize, Reverse<usize>),
    farness: f32,
    rule: Option<Rule>,
}

/// The *tier* of each of `count` cells. Cells are sorted by tier first, and by depth only within a tier.
fn tiers(shown: Vec<Shown>, count: usize) -> Vec<usize> {
    let (mut in_place, mut by_depth): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|it| it.rule.is_some_and(Rule::keeps_its_place));
    in_place.sort_by_key(|it| Reverse(it.order));
    by_depth.sort_by(|a, b| a.farness.total_cmp(&b.farness));
    let mut by_depth = by_depth.into_iter().peekable();

    let mut tiers = vec![2 * in_place.len(); count];
    for (place, own) in in_place.iter().enumerate() {
        let covers = |it: &Shown| {
            let is_later = it.order > own.order;
            match own.rule {
                Some(Rule::Always { writes_depth: true }) => is_later && it.farness < own.farness,
                Some(Rule::Unwritten) => is_later || it.farness <= own.farness,
                _ => is_later,
            }
        };
        while let Some(cover) = by_depth.next_if(covers) {
            tiers[cover.number] = 2 * place;
        }
        tiers[own.number] = 2 * place + 1;
    }
    tiers
}

/// The objects that may show in the window, with at least the nearest `most + 1` of them. At equal
/// farness, an earlier one is in front.
fn list_candidates(
    probe: Probe<'_>,
    scene: Scene<'_>,
    most: usize,
) -> Result<Vec<Candidate>, String> {
    let frame = probe.scope.frame();
    let config = probe.config();
    let is_painted = config.order == Order::Painter;
    let mut parts = Vec::from_iter(scene.iter().enumerate());
    if is_painted {
        parts.reverse();
    }

    let mut candidates = Vec::new();
    for (place, part) in parts {
        let only = |holds: &dyn Fn(Source) -> bool| {
            frame.sources_of(place).is_some_and(|own| own.iter().copied().all(holds))
        };
        if only(&|source| !probe.includes(source)) {
            continue;
        }
        let objects = match part.objects_at(&probe, most + 1 + probe.scope.left_out_count()) {
            Ok(objects) => objects,
            Err(_) if only(&|source| probe.priority(source).is_none()) => {
                candidates.push(Candidate {
                    part: place,
                    object: None,
                    farness: f32::NEG_INFINITY,
                });
                continue;
            }
            Err(reason) => return Err(frame.blame(place, &reason)),
        };
        for (object, depth) in objects {
            let is_wanted = probe.includes(object.source) && !probe.scope.leaves_out(&object);
            if is_wanted && frame.part_still_has(*part, &object) {
                let farness = if is_painted { 0.0 } else { depth * config.depth.sign() };
                candidates.push(Candidate { part: place, object: Some(object), farness });
            }
        }
    }
    Ok(candidates)
}

/// The nearest `most`, in the order that they had.
fn nearest(candidates: Vec<Candidate>, most: usize) -> Vec<Candidate> {
    let mut numbered = Vec::from_iter(candidates.into_iter().enumerate());
    numbered.sort_by(|(_, a), (_, b)| a.farness.total_cmp(&b.farness));
    numbered.truncate(most);
    numbered.sort_unstable_by_key(|&(number, _)| number);
    numbered.into_iter().map(|(_, candidate)| candidate).collect()
}
