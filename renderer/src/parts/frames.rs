//! What a layer remembers of the frames that it prepared, so that each view can be picked.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use becalm_picking::{IntoMat4, View};
use bytemuck::Pod;
use glam::{DVec3, Mat4};

use super::serial;

/// Enough for the shadow cameras of many lights.
const REMEMBERED: usize = 64;

/// The uniform blocks of the last 64 cameras that a layer was prepared for.
///
/// A layer that is drawn in several views holds the block of the last one only, but each view's
/// picker needs its own. Keep one of these, and forward the [`Pickable`](crate::Pickable) methods of
/// the same names to it.
#[derive(Debug)]
pub struct FrameLog<T> {
    /// The latest is first. There is always one.
    frames: VecDeque<Logged<T>>,
    identity: u64,
    revision: u64,
    rendered: AtomicBool,
}

#[derive(Debug)]
struct Logged<T> {
    clip_from_world: Mat4,
    size_px: Option<[u32; 2]>,
    block: T,
    contents: u64,
}

impl<T: Pod> Default for FrameLog<T> {
    fn default() -> Self {
        let identity = serial::next();
        let blank = Logged {
            clip_from_world: Mat4::ZERO,
            size_px: None,
            block: T::zeroed(),
            contents: identity,
        };
        let mut frames = VecDeque::with_capacity(REMEMBERED);
        frames.push_front(blank);
        Self { frames, identity, revision: identity, rendered: AtomicBool::new(false) }
    }
}

impl<T: Pod> FrameLog<T> {
    /// Notes a `prepare`. `size_px` is the viewport's, if the block depends on it, and `edited` says
    /// whether anything but the camera and its settings changed.
    pub fn prepared(
        &mut self,
        clip_from_world: impl IntoMat4,
        size_px: Option<[u32; 2]>,
        block: T,
        edited: bool,
    ) {
        if !edited && bytemuck::bytes_of(&block) == self.uniforms() {
            return;
        }
        self.revision = serial::next();
        *self.rendered.get_mut() = false;
        let contents = if edited { self.revision } else { self.frames[0].contents };
        self.frames.truncate(REMEMBERED - 1);
        let clip_from_world = clip_from_world.into_mat4();
        self.frames.retain(|old| (old.clip_from_world, old.size_px) != (clip_from_world, size_px));
        self.frames.push_front(Logged { clip_from_world, size_px, block, contents });
    }

    /// Notes that the prepared frame was drawn. Until then it may be the main view's next frame, for
    /// which picks wait. Afterwards it is just one more view of the same contents.
    pub fn rendered(&self) {
        self.rendered.store(true, Ordering::Relaxed);
    }

    /// The last block that was prepared.
    pub fn latest(&self) -> &T {
        &self.frames[0].block
    }

    /// Its bytes.
    pub fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(self.latest())
    }

    /// The latest block whose camera is this view's or nearly so, as with jitter, and for choice of
    /// its size. Failing that, it is the latest. There is none if the layer has been edited since.
    pub fn uniforms_for(&self, view: &View) -> Option<&[u8]> {
        let size_px = [view.viewport().width, view.viewport().height];
        let mut near = self.frames.iter().filter(|frame| is_near(&frame.clip_from_world, view));
        let sized = near.clone().find(|frame| frame.size_px.is_none_or(|own| own == size_px));
        let frame = sized.or_else(|| near.next()).unwrap_or(&self.frames[0]);
        (frame.contents == self.frames[0].contents).then(|| bytemuck::bytes_of(&frame.block))
    }

    /// A number that no other log has.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// A number that changes with every edit and every new block.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// A number that changes with every edit, and while a new block has yet to be drawn.
    pub fn contents(&self) -> u64 {
        if self.rendered.load(Ordering::Relaxed) { self.frames[0].contents } else { self.revision }
    }
}

/// Whether a camera shows things within two pixels of where `view` does, as with jitter.
fn is_near(clip_from_world: &Mat4, view: &View) -> bool {
    let clip_from_view = clip_from_world.as_dmat4() * view.clip_from_world().as_dmat4().inverse();
    let viewport = view.viewport();
    let slack = DVec3::new(4.0 / f64::from(viewport.width), 4.0 / f64::from(viewport.height), 0.01);
    *clip_from_world == view.clip_from_world()
        || [[-1.0, -1.0, 0.25], [1.0, -1.0, 0.75], [-1.0, 1.0, 0.75], [1.0, 1.0, 0.25]]
            .map(DVec3::from)
            .into_iter()
            .all(|corner| (clip_from_view.project_point3(corner) - corner).abs().cmple(slack).all())
}
