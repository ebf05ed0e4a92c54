//! Sorts the items of an index spatially, by repeated median splits. The work can be paused and resumed.
//!
//! A run of items is cut along its longest axis, so that the lower part has the largest power of
//! two that leaves something over. Both parts are then cut again. Every aligned run of a power of
//! two ends up compact in space, so a tree over the items needs no pointers.
//!
//! Finding one median among a million items takes milliseconds, which is too long for one step. A
//! run that is larger than the step's budget is therefore narrowed by a quickselect that can pause.

use alloc::{vec, vec::Vec};
use core::{cmp::Ordering, ops::Range};

use glam::Vec3;

use crate::cuboid::Cuboid;

/// Items looked at to choose an axis or a pivot.
const SAMPLES: usize = 16;
/// A run this short is cut at once, whatever is left of the budget.
const SHORT: usize = 256;

/// The progress of ordering one slice.
#[derive(Clone, Debug)]
pub(crate) struct Split {
    leaf: usize,
    uncut: Vec<Range<usize>>,
    cutting: Option<Cut>,
}

/// One run, part of the way to its median.
#[derive(Clone, Debug)]
struct Cut {
    axis: usize,
    middle: usize,
    /// The items that are still unsorted. Those outside this range are already on the correct side of the
    /// middle.
    open: Range<usize>,
    partition: Option<Partition>,
}

/// One pass over the open items, which are in order: below the pivot, equal to it, unread, and above it.
#[derive(Clone, Debug)]
struct Partition {
    pivot: f32,
    first_equal: usize,
    unread: Range<usize>,
}

/// An item's position, and the number by which the caller knows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed<P> {
    pub(crate) place: P,
    pub(crate) number: u32,
}

/// Sorts all items in one call, down to runs of `leaf` items.
pub(crate) fn split(placed: &mut [Placed<Vec3>], leaf: usize) {
    let mut unlimited = usize::MAX;
    Split::new(placed.len(), leaf).step(placed, |item| item.place, &mut unlimited);
}

impl Split {
    /// For `len` items, down to runs of `leaf`, which is a power of two.
    pub(crate) fn new(len: usize, leaf: usize) -> Self {
        debug_assert!(leaf.is_power_of_two(), "only such runs end up compact");
        Self { leaf, uncut: vec![Range { start: 0, end: len }], cutting: None }
    }

    /// Goes on until it has looked at about `budget` items, and says whether the order is complete.
    /// No position may be NaN.
    pub(crate) fn step<T>(
        &mut self,
        items: &mut [T],
        position: impl Fn(&T) -> Vec3,
        budget: &mut usize,
    ) -> bool {
        while *budget > 0 {
            if let Some(cut) = &mut self.cutting {
                let axis = cut.axis;
                if cut.step(items, |item| position(item)[axis], budget) {
                    self.cutting = None;
                }
                continue;
            }
            let Some(run) = self.uncut.pop() else { return true };
            if run.len() > self.leaf {
                let middle = run.start + run.len().next_power_of_two() / 2;
                self.uncut.extend([middle..run.end, run.start..middle]);
                // A sample is quick to judge by, and mostly blind to far outliers.
                let places = sample(&items[run.clone()]).map(|item| position(item).into());
                let Cuboid { min, max } = Cuboid::around(places.map(Cuboid::of_point));
                let axis = (max - min).max_position();
                self.cutting = Some(Cut { axis, middle, open: run, partition: None });
            }
        }
        false
    }
}

impl Cut {
    /// Says whether the middle item is in its place.
    fn step<T>(&mut self, items: &mut [T], key: impl Fn(&T) -> f32, budget: &mut usize) -> bool {
        debug_assert!(self.open.contains(&self.middle), "each pass keeps the side with the middle");
        let mut partition = if let Some(paused) = self.partition.take() {
            paused
        } else {
            let open = &mut items[self.open.clone()];
            let nth = self.middle - self.open.start;
            if open.len() <= SHORT.max(*budget) {
                let order = |a: &T, b: &T| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal);
                open.select_nth_unstable_by(nth, order);
                *budget = budget.saturating_sub(open.len());
                return true;
            }
            // A pivot close to the wanted item leaves little for the next pass. If that item is a third of
            // the way through the open ones, take the key that is a third of the way through a sorted sample.
            let mut keys: Vec<_> = sample(open).map(&key).collect();
            keys.sort_unstable_by(f32::total_cmp);
            let pivot = keys[nth / open.len().div_ceil(keys.len())];
            Partition { pivot, first_equal: self.open.start, unread: self.open.clone() }
        };
        if !partition.step(items, key, budget) {
            self.partition = Some(partition);
            return false;
        }
        // The items that equal the pivot are in their final places, so only one side stays open.
        let equal = partition.first_equal..partition.unread.end;
        if self.middle < equal.start {
            self.open.end = equal.start;
        } else if self.middle >= equal.end {
            self.open.start = equal.end;
        }
        equal.contains(&self.middle)
    }
}

impl Partition {
    /// Says whether all are read.
    fn step<T>(&mut self, items: &mut [T], key: impl Fn(&T) -> f32, budget: &mut usize) -> bool {
        while !self.unread.is_empty() && *budget > 0 {
            *budget -= 1;
            let next = key(&items[self.unread.start]);
            if next > self.pivot {
                self.unread.end -= 1;
                items.swap(self.unread.start, self.unread.end);
                continue;
            }
            if next < self.pivot {
                items.swap(self.unread.start, self.first_equal);
                self.first_equal += 1;
            }
            self.unread.start += 1;
        }
        self.unread.is_empty()
    }
}

fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    // An odd stride avoids sampling just one column of a grid whose width is a power of two.
    items.iter().step_by((items.len() / SAMPLES) | 1)
}
