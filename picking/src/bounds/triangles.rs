//! Narrows a model to the triangles under some pixels.
//!
//! Triangles are ordered by median splits, so that each aligned run of eight is compact, as is each
//! run of eight such runs. The tree is then implicit: only the boxes are stored, level by level.
//! A triangle keeps its corners as one byte a coordinate within its leaf's box. That is enough to
//! tell which pixels it may cover and which it must, because the rounding is part of the error of
//! each projected corner. Where it cannot tell, the triangle is kept and said to cover nothing.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::beam::{Beam, BeamInModel, Spot};
use crate::split::{Placed, split};
use crate::{IntoMat4, cuboid::Cuboid};

/// Triangles in a leaf, and boxes under each box above.
const RUN: usize = 8;
/// In steps of a corner's bytes: half a step is lost to rounding, and a little more to decoding.
const CODE_ERROR: f32 = 0.51;
/// The share of a triangle's range of depths by which clipping and rounding may tilt its plane.
const TILT: f32 = 1.0 / 32.0;

/// The triangles of one model, for drawing only those under the pointer. It takes under 30 bytes
/// a triangle, and keeps no reference to the model.
///
/// ```
/// use becalm_picking::{glam::Mat4, *};
///
/// let corners = [[-1.0, -1.0, 0.5], [1.0, -1.0, 0.5], [1.0, 1.0, 0.5], [-1.0, 1.0, 0.5]];
/// let square = TriangleIndex::new(&[[0, 1, 2], [0, 2, 3]], |index| corners[index as usize]);
///
/// let view = View::new(Mat4::IDENTITY, Viewport::whole(100, 100), 1.0)?;
/// let window = view.window_at(LogicalPos::new(20.0, 20.0), 0).unwrap();
/// let beam = Beam::new(&view, window, DepthDirection::Standard);
/// let seen = square.search(&beam, Mat4::IDENTITY, &mut 1000).unwrap();
/// assert!(seen.iter().map(|triangle| triangle.indices).eq([[0, 2, 3]]));
/// # Ok::<(), ViewError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TriangleIndex {
    /// In the order of the leaves, as are `corners`.
    names: Names,
    corners: Vec<[[u8; 3]; 3]>,
    /// The leaves' boxes come first, and the last level has at most one run.
    levels: Vec<Vec<PackedBox>>,
}

/// A triangle's number in the caller's list, followed by its three vertex indices.
type Name = [u32; 4];

#[derive(Clone, Debug)]
enum Names {
    /// Those of a small model fit in bytes, which takes its index down to about half.
    Narrow(Vec<[u8; 4]>),
    Wide(Vec<Name>),
}

impl Names {
    fn new(names: Vec<Name>) -> Self {
        if names.as_flattened().iter().any(|&word| word > u8::MAX.into()) {
            return Self::Wide(names);
        }
        Self::Narrow(names.iter().map(|name| name.map(|word| word as u8)).collect())
    }

    fn get(&self, at: usize) -> Name {
        match self {
            Self::Narrow(names) => names[at].map(u32::from),
            Self::Wide(names) => names[at],
        }
    }
}

/// A [`Cuboid`] without its padding.
#[derive(Clone, Copy, Debug)]
struct PackedBox {
    min: Vec3,
    max: Vec3,
}

impl PackedBox {
    fn new(cuboid: Cuboid) -> Self {
        Self { min: cuboid.min.into(), max: cuboid.max.into() }
    }

    fn cuboid(&self) -> Cuboid {
        Cuboid { min: self.min.into(), max: self.max.into() }
    }
}

/// A triangle that may cover a pixel of a [`Beam`]. Its depths are signed as the beam's are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeenTriangle {
    /// Its place in the list that the index was made from.
    pub number: u32,
    /// Its indices in that list.
    pub indices: [u32; 3],
    /// At the beam's pixels, it is no nearer than this.
    pub nearest: f32,
    /// If it certainly covers every pixel of the beam, the farthest depth that it has there: if it is
    /// opaque and not culled, it hides everything beyond that. Otherwise this is infinite.
    pub covers_at: f32,
    /// Whether it shows counter-clockwise. This is certain only if it covers the beam.
    pub counter_clockwise: bool,
}

impl TriangleIndex {
    /// Indexes triangles, given the position for each of their indices. Those with a corner that is
    /// not finite are left out.
    pub fn new(triangles: &[[u32; 3]], position: impl Fn(u32) -> [f32; 3]) -> Self {
        let corners_of = |indices: [u32; 3]| indices.map(|index| Vec3A::from(position(index)));
        let mut placed = Vec::with_capacity(triangles.len());
        for (number, &indices) in (0..=u32::MAX).zip(triangles) {
            // This orders triangles as their centres would, and cannot overflow.
            let middle: Vec3A = corners_of(indices).iter().map(|corner| corner / 4.0).sum();
            if middle.is_finite() {
                placed.push(Placed { place: middle.into(), number });
            }
        }
        split(&mut placed, RUN);
        let name = |&Placed { number, .. }: &Placed<Vec3>| {
            let [a, b, c] = triangles[number as usize];
            [number, a, b, c]
        };
        let names: Vec<Name> = placed.iter().map(name).collect();

        let mut corners = Vec::with_capacity(names.len());
        let mut leaves = Vec::with_capacity(names.len().div_ceil(RUN));
        for leaf in names.chunks(RUN) {
            let exact = leaf.iter().map(|&[_, indices @ ..]| corners_of(indices));
            let cuboid = Cuboid::around(exact.clone().flatten().map(Cuboid::of_point));
            corners.extend(exact.map(|exact| exact.map(|corner| encode(corner, cuboid))));
            leaves.push(PackedBox::new(cuboid));
        }
        let mut levels = vec![leaves];
        while let Some(below) = levels.last().filter(|level| level.len() > RUN) {
            let around = |run: &[PackedBox]| Cuboid::around(run.iter().map(PackedBox::cuboid));
            levels.push(below.chunks(RUN).map(around).map(PackedBox::new).collect());
        }
        Self { names: Names::new(names), corners, levels }
    }

    /// The triangles that may cover a pixel of `beam`, in no particular order. The matrix's bottom
    /// row is ignored.
    ///
    /// Each triangle or box that is tested subtracts one from `budget`, which several searches can share.
    /// If the budget runs out, this returns `None`, and the whole model should be drawn.
    pub fn search(
        &self,
        beam: &Beam,
        world_from_model: impl IntoMat4,
        budget: &mut usize,
    ) -> Option<Vec<SeenTriangle>> {
        // Transforming the beam into model space takes longer than many searches do, so check the budget
        // first.
        if *budget < RUN {
            return None;
        }
        let BeamInModel { lens, frustum } = beam.in_model(world_from_model.into_mat4());
        // The frustum is square, and says nothing of what falls between its pixels.
        let is_seen = |cuboid: Cuboid| {
            frustum.reaches_cuboid(cuboid)
                && lens
                    .project(cuboid.center(), cuboid.half())
                    .is_none_or(|spot| beam.depths(&[spot]).is_some())
        };
        let mut seen = Vec::new();
        let mut pending = vec![Node { height: self.levels.len(), number: 0 }];
        while let Some(node) = pending.pop() {
            *budget = budget.checked_sub(RUN)?;
            if let Some(height) = node.height.checked_sub(1) {
                let boxes = &self.levels[height];
                for number in node.children(boxes.len()) {
                    if is_seen(boxes[number].cuboid()) {
                        pending.push(Node { height, number });
                    }
                }
                continue;
            }
            let leaf = self.levels[0][node.number].cuboid();
            let step = step(leaf);
            let project = |code: [u8; 3]| {
                let corner = leaf.min + Vec3A::from(code.map(f32::from)) * step;
                lens.project(corner, step * CODE_ERROR)
            };
            for at in node.children(self.corners.len()) {
                seen.extend(see(beam, self.corners[at].map(project), self.names.get(at)));
            }
        }
        Some(seen)
    }
}

/// A box of the tree, or the root above the last level.
#[derive(Clone, Copy)]
struct Node {
    /// Its level, which is 0 for a leaf.
    height: usize,
    number: usize,
}

impl Node {
    /// Its run of the `count` boxes or triangles that are one level down.
    fn children(self, count: usize) -> Range<usize> {
        self.number * RUN..count.min((self.number + 1) * RUN)
    }
}

/// What one unit of a corner's bytes stands for.
fn step(leaf: Cuboid) -> Vec3A {
    (leaf.max - leaf.min) / f32::from(u8::MAX)
}

fn encode(corner: Vec3A, leaf: Cuboid) -> [u8; 3] {
    // Along a side of no length this is NaN, which becomes 0.
    let steps = (corner - leaf.min) / step(leaf);
    (steps + 0.5).to_array().map(|steps| steps as u8)
}

/// What a beam sees of a triangle, unless it certainly covers none of the pixels.
fn see(beam: &Beam, spots: [Option<Spot>; 3], name: Name) -> Option<SeenTriangle> {
    let [number, indices @ ..] = name;
    let mut seen = SeenTriangle {
        number,
        indices,
        nearest: f32::NEG_INFINITY,
        covers_at: f32::INFINITY,
        counter_clockwise: false,
    };
    // Nothing is known of a triangle that may reach behind the eye.
    let [Some(a), Some(b), Some(c)] = spots else { return Some(seen) };
    let corners = [a, b, c];
    let [mut nearest, mut farthest] = beam.depths(&corners)?;
    let pixels = Pixels::of(beam);
    let sides = Sides::of(pixels, &corners);
    // A pixel inside would be on the same side of every edge.
    if sides.left > 0 && sides.right > 0 {
        return None;
    }

    // One that the near or far plane may cut is not certain to cover anything.
    let is_unclipped = |spot: &Spot| (spot.error.z..1.0 - spot.error.z).contains(&spot.at.z);
    if corners.iter().all(is_unclipped) {
        if let Some(levelled) = levelled(pixels, corners, farthest - nearest)
            && let Some([near, far]) = beam.depths(&levelled)
        {
            nearest = nearest.max(near);
            farthest = farthest.min(far);
        }
        if sides.left == 3 || sides.right == 3 {
            seen.covers_at = farthest;
            seen.counter_clockwise = sides.left == 3;
        }
    }
    seen.nearest = nearest;
    Some(seen)
}

/// The rectangle of a beam's pixels. Triangles are tested against its middle, with its half size added to
/// the error of their corners.
#[derive(Clone, Copy)]
struct Pixels {
    middle: Vec2,
    half: Vec2,
}

impl Pixels {
    fn of(beam: &Beam) -> Self {
        let first = beam.window.first.as_vec2();
        let last = beam.window.last.as_vec2();
        Self { middle: (first + last) * 0.5, half: (last - first) * 0.5 }
    }
}

/// How many of a triangle's edges certainly have all the pixels on their left, and how many on their right.
/// A pixel is inside the triangle if it lies on the same side of all three.
struct Sides {
    left: u8,
    right: u8,
}

impl Sides {
    fn of(pixels: Pixels, [a, b, c]: &[Spot; 3]) -> Self {
        let error = (a.error.max(b.error).max(c.error).xy() + pixels.half).max_element();
        let mut sides = Self { left: 0, right: 0 };
        for edge in [[a, b], [b, c], [c, a]] {
            let [from, to] = edge.map(|end| end.at.xy() - pixels.middle);
            // With y down, this is negative to the left of an edge.
            let side = from.perp_dot(to);
            // The most that it changes if each coordinate is off by `error`.
            let doubt = error * ((from.abs() + to.abs()).element_sum() + 2.0 * error);
            sides.left += u8::from(side < -doubt);
            sides.right += u8::from(side > doubt);
        }
        sides
    }
}

/// The corners with the triangle's slope taken out of their depths, which then bound its depth at the
/// pixels alone. There are none if it is seen edge-on.
///
/// Depth is linear on screen. So the depth at a pixel is a weighted mean of the corners' depths, and
/// stays so if any linear function that is zero at that pixel is subtracted from them. The slope
/// therefore need not be exact: a poor one only gives a wider range.
fn levelled(pixels: Pixels, corners: [Spot; 3], depth_range: f32) -> Option<[Spot; 3]> {
    let [a, b, c] = corners.map(|spot| spot.at);
    let normal = (b - a).cross(c - a);
    let slope = -normal.xy() / normal.z;
    let levelled = corners.map(|Spot { at, error }| {
        let depth = at.z - slope.dot(at.xy() - pixels.middle);
        let doubt = error.z + slope.abs().dot(error.xy() + pixels.half) + TILT * depth_range;
        Spot { at: at.with_z(depth), error: error.with_z(doubt) }
    });
    levelled.iter().all(|spot| (spot.at + spot.error).is_finite()).then_some(levelled)
}
