//! A *flight*: one attempt to answer a request, from its first pass until its texels have been read back.

use alloc::{string::String, vec::Vec};

use super::frame::Scope;
use super::images::Images;
use super::job::Job;
use super::kept::TILE_PX;
use super::pass::{Drawn, Plan, Target};
use crate::{Rect, Request, Window};

/// Texels to copy from a target into a buffer, as one more image of a pick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crop {
    /// The texture to copy from.
    pub target: Target,
    /// The texels of it.
    pub rect: Rect,
    /// For copies that recur, as those of hovers do: a size that is large enough for any of them. A buffer
    /// of that size is worth reusing.
    pub usual_size: Option<[u32; 2]>,
}

/// A first try may take shortcuts. If one proves wrong, a second try takes none, and its answer is final.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Try {
    First,
    Second,
}

#[derive(Debug)]
pub(super) struct Flight {
    pub(super) request: Request,
    pub(super) attempt: Try,
    pub(super) job: Job,
    pub(super) scope: Scope,
    /// The passes that it has drawn so far, or the kept passes that it copies from.
    pub(super) passes: Vec<Drawn>,
    /// If its passes are kept on the GPU, the rectangle of them that it reads back.
    pub(super) tile: Option<Window>,
}

impl Flight {
    pub(super) fn next_pass(&self) -> Option<Plan> {
        let target = match (self.tile, self.passes.len()) {
            (None, _) => Target::Scratch,
            (Some(_), 0) => Target::FirstKept,
            (Some(_), _) => Target::SecondKept,
        };
        Some(self.job.next_pass(&self.scope, &self.passes)?.drawn_into(target))
    }

    /// What is read back of the pass with this number.
    pub(super) fn crop(&self, number: usize) -> Crop {
        let pass = &self.passes[number];
        let (corner, size, usual_size) = match self.tile {
            None => ([0, 0], pass.size, pass.usual_size),
            Some(tile) => {
                let is_usual = tile.width().max(tile.height()) <= TILE_PX;
                let corner = self.scope.view().corner_of(tile, pass.window);
                (corner, tile.size(), is_usual.then_some([TILE_PX; 2]))
            }
        };
        let [x, y] = corner.map(|px| px as i32);
        let [width, height] = size.map(|px| px as i32);
        Crop { target: pass.target, rect: Rect { x, y, width, height }, usual_size }
    }

    /// Pairs the texels with the passes. It fails if their sizes are not those of the crops.
    pub(super) fn images(&self, texels: Vec<Vec<[u32; 4]>>) -> Result<Images, String> {
        let cropped = |pass: &Drawn| match self.tile {
            Some(tile) => Drawn { window: tile, size: tile.size(), ..pass.clone() },
            None => pass.clone(),
        };
        Images::new(self.scope.clone(), self.passes.iter().map(cropped).collect(), texels)
    }
}
