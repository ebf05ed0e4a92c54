//! Narrows a large model to the triangles under some pixels.
//!
//! Triangles are ordered by median splits, so that each aligned run of eight is compact, as is each
//! run of eight such runs. The tree is then implicit: only the boxes are stored, level by level.
//! A triangle keeps its corners as one byte a coordinate within its leaf's box. That is enough to
//! tell which pixels it may cover and which it must, because the rounding is part of the error of
//! each projected corner. Where it cannot tell, the triangle is kept and said to cover nothing.

use alloc::{vec, vec::Vec};

use glam::{Vec3A, Vec3Swizzles};

use super::beam::{Beam, Spot};
use crate::{IntoMat4, cuboid::Cuboid, split::split};

/// Triangles in a leaf, and boxes under each box above.
const RUN: usize = 8;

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
    /// Each triangle's number and indices, in the order of the leaves.
    triangles: Vec<(u32, [u32; 3])>,
    corners: Vec<[[u8; 3]; 3]>,
    /// The leaves' boxes come first, and the last level has at most one.
    levels: Vec<Vec<Cuboid>>,
}

/// A triangle that may cover a pixel of a [`Beam`]. Its depths are signed as the beam's are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeenTriangle {
    /// Its place in the list that the index was made from.
    pub number: u32,
    /// Its indices in that list.
    pub indices: [u32; 3],
    /// None of it is nearer than this.
    pub nearest: f32,
    /// If it certainly covers every pixel of the beam, none of it is farther than this, so that it
    /// hides all beyond, provided that it is opaque and not culled. Otherwise this is infinite.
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
            let middle: Vec3A = corners_of(indices).iter().map(|corner| corner / 4.0).sum();
            if middle.is_finite() {
                placed.push((middle.into(), number));
            }
        }
        split(&mut placed, RUN);
        let triangles: Vec<_> =
            placed.iter().map(|&(_, number)| (number, triangles[number as usize])).collect();

        let mut corners = Vec::with_capacity(triangles.len());
        let mut boxes = Vec::with_capacity(triangles.len().div_ceil(RUN));
        for leaf in triangles.chunks(RUN) {
            let exact = leaf.iter().map(|&(_, indices)| corners_of(indices));
            let cuboid = Cuboid::around(exact.clone().flatten().map(Cuboid::of_point));
            let code = |corner: Vec3A| ((corner - cuboid.min) / step(cuboid) + 0.5).to_array();
            corners.extend(exact.map(|exact| exact.map(|corner| code(corner).map(|at| at as u8))));
            boxes.push(cuboid);
        }
        let mut levels = vec![boxes];
        while let Some(below) = levels.last().filter(|level| level.len() > 1) {
            levels.push(below.chunks(RUN).map(|run| Cuboid::around(run.iter().copied())).collect());
        }
        Self { triangles, corners, levels }
    }

    /// The triangles that may cover a pixel of `beam`, in no particular order. The matrix's bottom
    /// row is ignored.
    ///
    /// Each triangle or box that it looks at takes one from `budget`, which several searches can
    /// share. When that is used up it gives nothing, and the whole model should be drawn.
    pub fn search(
        &self,
        beam: &Beam,
        world_from_model: impl IntoMat4,
        budget: &mut usize,
    ) -> Option<Vec<SeenTriangle>> {
        let (lens, frustum) = beam.in_model(world_from_model.into_mat4());
        let (mut seen, mut pending) = (Vec::new(), vec![(self.levels.len(), 0)]);
        // The frustum is square, and says nothing of what falls between its pixels.
        let is_seen = |cuboid: Cuboid| {
            let (center, half) = cuboid.center_and_half();
            frustum.reaches_cuboid(cuboid)
                && lens.project(center, half).is_none_or(|spot| beam.depths(&[spot]).is_some())
        };
        while let Some((level, parent)) = pending.pop() {
            *budget = budget.checked_sub(RUN)?;
            if level > 0 {
                let boxes = self.levels[level - 1].iter().enumerate().skip(parent * RUN).take(RUN);
                let reached = boxes.filter(|(_, cuboid)| is_seen(**cuboid));
                pending.extend(reached.map(|(child, _)| (level - 1, child)));
                continue;
            }
            let cuboid = self.levels[0][parent];
            let (origin, step) = (cuboid.min, step(cuboid));
            // Half a step is lost to the bytes, and a little more to decoding them.
            let error = step * 0.51;
            for at in parent * RUN..self.triangles.len().min((parent + 1) * RUN) {
                let decode = |code: [u8; 3]| origin + Vec3A::from(code.map(f32::from)) * step;
                let spots = self.corners[at].map(|code| lens.project(decode(code), error));
                seen.extend(see(beam, spots, self.triangles[at]));
            }
        }
        Some(seen)
    }
}

fn step(leaf: Cuboid) -> Vec3A {
    (leaf.max - leaf.min) / 255.0
}

fn see(beam: &Beam, spots: [Option<Spot>; 3], triangle: (u32, [u32; 3])) -> Option<SeenTriangle> {
    let (number, indices) = triangle;
    let (nearest, covers_at) = (f32::NEG_INFINITY, f32::INFINITY);
    let mut seen = SeenTriangle { number, indices, nearest, covers_at, counter_clockwise: false };
    let [Some(a), Some(b), Some(c)] = spots else { return Some(seen) };
    let [nearest, farthest] = beam.depths(&[a, b, c])?;
    seen.nearest = nearest;

    // A pixel is inside if it lies on the same side of all three edges. Seen from the beam's middle,
    // another of its pixels is like one more error in each corner.
    let (first, last) = (beam.window.first.as_vec2(), beam.window.last.as_vec2());
    let (middle, half) = ((first + last) * 0.5, (last - first) * 0.5);
    let error = (a.error.max(b.error).max(c.error).xy() + half).max_element();
    let (mut left_of, mut right_of) = (0, 0);
    for [from, to] in [[a, b], [b, c], [c, a]].map(|edge| edge.map(|end| end.at.xy() - middle)) {
        let doubt = error * ((from.abs() + to.abs()).element_sum() + 2.0 * error);
        // With y down, this is negative to the left of an edge.
        let side = from.perp_dot(to);
        left_of += u8::from(side < -doubt);
        right_of += u8::from(side > doubt);
    }
    let unclipped =
        [a, b, c].iter().all(|spot| (spot.error.z..1.0 - spot.error.z).contains(&spot.at.z));
    if left_of.max(right_of) == 3 && unclipped {
        (seen.covers_at, seen.counter_clockwise) = (farthest, left_of == 3);
    }
    (left_of.min(right_of) == 0).then_some(seen)
}
