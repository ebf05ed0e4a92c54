//! What a layer remembers of the frames that it prepared, so that each view can be picked.

use std::collections::VecDeque;

use becalm_picking::{IntoMat4, View};
use glam::Mat4;

use crate::gpu::serial;

/// Enough for the shadow cameras of many lights.
const REMEMBERED: usize = 64;

/// The uniform blocks of the last 64 cameras that a layer was prepared for since its last edit.
///
/// A layer that is drawn in several views has only the last view's uniforms in its buffer, but each view's
/// picker needs its own. [`Picker::frame_drawn`](crate::Picker::frame_drawn) looks them up here by the exact
/// matrix and size of its `View`, and returns an error if they are missing. To do the same in a part of your
/// own, keep a log and return it from [`Pickable::frames`](crate::Pickable::frames).
///
/// The picker also identifies a part by its log. So if you replace the part, a pick in flight never names an
/// object of the new one.
#[derive(Debug)]
pub struct FrameLog {
    pub(super) device: wgpu::Device,
    /// A number that no other log has.
    pub(super) identity: u64,
    revision: u64,
    /// The latest is first. There is always one.
    frames: VecDeque<Logged>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Camera {
    clip_from_world: Mat4,
    /// The size of its viewport, if the block depends on that.
    size_px: Option<[u32; 2]>,
}

#[derive(Debug)]
pub(super) struct Logged {
    camera: Camera,
    pub(super) block: Vec<u8>,
    /// The serial number since which the camera has had this block.
    pub(super) since: u64,
}

impl FrameLog {
    /// A log for a layer on `device`, which has this block until it is first prepared.
    pub fn new(device: &wgpu::Device, block: &[u8]) -> Self {
        let now = serial::next();
        // A zero matrix matches no view, since a `View`'s matrix must be invertible.
        let camera = Camera { clip_from_world: Mat4::ZERO, size_px: None };
        let blank = Logged { camera, block: block.into(), since: now };
        Self { device: device.clone(), identity: now, revision: now, frames: [blank].into() }
    }

    /// Records the uniform block with which a camera is about to be drawn. `size_px` is the viewport's size,
    /// if the block depends on it. `edited` says whether anything but the camera and its settings has
    /// changed, in which case all other cameras are forgotten.
    pub fn prepared(
        &mut self,
        clip_from_world: impl IntoMat4,
        size_px: Option<[u32; 2]>,
        block: &[u8],
        edited: bool,
    ) {
        if edited {
            self.revision = serial::next();
            self.frames.clear();
        }
        let camera = Camera { clip_from_world: clip_from_world.into_mat4(), size_px };
        let old = self.frames.iter().position(|frame| frame.camera == camera);
        let same = old.and_then(|at| self.frames.remove(at)).filter(|old| old.block == block);
        let new = || Logged { camera, block: block.into(), since: serial::next() };
        self.frames.truncate(REMEMBERED - 1);
        self.frames.push_front(same.unwrap_or_else(new));
    }

    /// The last block that was prepared, for [`Pickable::uniforms`](crate::Pickable::uniforms).
    pub fn uniforms(&self) -> &[u8] {
        &self.frames[0].block
    }

    /// A number that grows with every edit and nothing else, for
    /// [`Pickable::revision`](crate::Pickable::revision).
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The frame that was prepared with exactly the matrix and size of `view`.
    pub(super) fn frame_for(&self, view: &View) -> Option<&Logged> {
        let size_px = [view.viewport().width, view.viewport().height];
        self.frames.iter().find(|Logged { camera, .. }| {
            camera.clip_from_world == view.clip_from_world()
                && camera.size_px.is_none_or(|own| own == size_px)
        })
    }
}
