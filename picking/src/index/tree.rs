//! The tree's layout, and how it is built.
//!
//! Points are ordered by median splits, so that every aligned run of a power of two is compact.
//! The tree is then implicit: leaf `i` is a run of `LEAF` points, and the children of node `i`
//! are `4 * i..4 * i + 4` of the level below. Its depth and size do not depend on the data.

use alloc::vec::Vec;
use core::{array, cmp::Ordering};

use glam::{Mat4, Vec3, Vec4};

/// Points in a leaf.
pub(super) const LEAF: usize = 16;
/// Points looked at to choose a split's axis.
const SAMPLES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// Position, then radius.
    pub(super) sphere: [f32; 4],
    pub(super) index: u32,
}

impl Entry {
    pub(super) fn position(&self) -> Vec3 {
        Vec4::from(self.sphere).truncate()
    }

    /// The sphere, with a negative or NaN radius as 0.
    fn bounding_sphere(&self) -> Vec4 {
        Vec4::from(self.sphere).with_w(self.sphere[3].max(0.0))
    }
}

/// The bounds of up to four children, one in each lane.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Node {
    pub(super) centre: [Vec4; 3],
    /// Half of the box's size. It is 0 only if all the points are equal on that axis.
    pub(super) extent: [Vec4; 3],
    pub(super) max_radius: Vec4,
    pub(super) least_index: [u32; 4],
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec4,
    high: Vec4,
    least_index: u32,
}

impl Bounds {
    fn of(entry: &Entry) -> Self {
        let sphere = entry.bounding_sphere();
        Self { low: sphere, high: sphere, least_index: entry.index }
    }

    fn around(parts: impl Iterator<Item = Self>) -> Self {
        let empty = Self { low: Vec4::INFINITY, high: Vec4::NEG_INFINITY, least_index: u32::MAX };
        parts.fold(empty, |a, b| Self {
            low: a.low.min(b.low),
            high: a.high.max(b.high),
            least_index: a.least_index.min(b.least_index),
        })
    }
}

/// Four vectors as their x, y, z and w lanes.
pub(super) fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let m = Mat4::from_cols(a, b, c, d).transpose();
    [m.x_axis, m.y_axis, m.z_axis, m.w_axis]
}

impl Node {
    fn new(children: &[Bounds]) -> Self {
        let children: [_; 4] = array::from_fn(|lane| children[lane.min(children.len() - 1)]);
        let low = transpose(children.map(|child| child.low));
        let high = transpose(children.map(|child| child.high));
        let centre: [Vec4; 3] = array::from_fn(|axis| low[axis] * 0.5 + high[axis] * 0.5);
        Self {
            centre,
            extent: array::from_fn(|a| (high[a] - centre[a]).max(centre[a] - low[a])),
            max_radius: high[3],
            least_index: children.map(|child| child.least_index),
        }
    }
}

/// Orders `entries`, and gives the levels of nodes above them, lowest first. A lone leaf has none.
pub(super) fn build(entries: &mut [Entry]) -> Vec<Vec<Node>> {
    let mut bounds = Vec::with_capacity(entries.len().div_ceil(LEAF));
    split(entries, &mut bounds);
    let mut levels = Vec::new();
    while bounds.len() > 1 {
        levels.push(bounds.chunks(4).map(Node::new).collect());
        bounds = bounds.chunks(4).map(|four| Bounds::around(four.iter().copied())).collect();
    }
    levels.shrink_to_fit();
    levels
}

fn split(entries: &mut [Entry], leaves: &mut Vec<Bounds>) {
    if entries.len() <= LEAF {
        leaves.push(Bounds::around(entries.iter().map(Bounds::of)));
        return;
    }
    let middle = entries.len().next_power_of_two() / 2;
    let axis = longest_axis(entries);
    entries.select_nth_unstable_by(middle, |a, b| {
        a.sphere[axis].partial_cmp(&b.sphere[axis]).unwrap_or(Ordering::Equal)
    });
    let (left, right) = entries.split_at_mut(middle);
    split(left, leaves);
    split(right, leaves);
}

/// Judged from a sample, which is quick, and mostly blind to far outliers.
fn longest_axis(entries: &[Entry]) -> usize {
    // An odd step does not fall in with the rows of a grid whose width is a power of two.
    let sample = entries.iter().step_by((entries.len() / SAMPLES) | 1);
    let bounds = Bounds::around(sample.map(Bounds::of));
    (bounds.high - bounds.low).truncate().max_position()
}
