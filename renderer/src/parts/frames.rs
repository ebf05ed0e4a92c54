//! What a layer remembers of the frames that it prepared, so that each view can be picked.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use becalm_picking::{IntoMat4, View};
use glam::{DVec3, Mat4};

use crate::gpu::serial;

/// Enough for the shadow cameras of many lights.
const REMEMBERED: usize = 64;
/// How far a camera may move things on screen and in depth, and still count as a view's own.
const JITTER_PX: f64 = 2.0;
const DEPTH_SLACK: f64 = 0.01;

/// A new camera moves a log's revision by a multiple of this, and an edit does not. So the picker can tell
/// the two apart even in a sum of several revisions and a host's own count.
pub(super) const CAMERA_STEP: u64 = 1 << 20;

/// The uniform blocks of the last 64 cameras that a layer was prepared for.
///
/// A layer that is drawn in several views holds the block of the last one only, but each view's
/// picker needs its own. Keep one of these, and return it from
/// [`Pickable::frames`](crate::Pickable::frames). The picker also knows the layer by its log, so a
/// pick in flight names nothing in another layer that has taken this one's place.
#[derive(Debug)]
pub struct FrameLog {
    pub(super) device: wgpu::Device,
    /// A number that no other log has.
    pub(super) identity: u64,
    /// The latest is first. There is always one.
    frames: VecDeque<Logged>,
    /// The latest block again. It stays at one address, by which the picker knows it when a host's part
    /// passes it on without the log.
    latest: Vec<u8>,
    rendered: AtomicBool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Camera {
    clip_from_world: Mat4,
    /// The size of its viewport, if the block depends on that.
    size_px: Option<[u32; 2]>,
}

#[derive(Debug)]
struct Logged {
    camera: Camera,
    block: Vec<u8>,
    /// The serial number that was drawn when it was prepared, and at the last edit before that.
    prepared_at: u64,
    edited_at: u64,
}

impl FrameLog {
    /// A log for a layer on `device`, which has this block until it is first prepared.
    pub fn new(device: &wgpu::Device, block: &[u8]) -> Self {
        let now = serial::next();
        let camera = Camera { clip_from_world: Mat4::ZERO, size_px: None };
        let blank = Logged { camera, block: block.into(), prepared_at: now, edited_at: now };
        Self {
            device: device.clone(),
            identity: now,
            frames: [blank].into(),
            latest: block.into(),
            rendered: false.into(),
        }
    }

    /// Notes a `prepare`. `size_px` is the viewport's, if the block depends on it, and `edited` says
    /// whether anything but the camera and its settings changed.
    pub fn prepared(
        &mut self,
        clip_from_world: impl IntoMat4,
        size_px: Option<[u32; 2]>,
        block: &[u8],
        edited: bool,
    ) {
        let camera = Camera { clip_from_world: clip_from_world.into_mat4(), size_px };
        if !edited && block == self.uniforms() && camera == self.frames[0].camera {
            return;
        }
        let prepared_at = serial::next();
        *self.rendered.get_mut() = false;
        let edited_at = if edited { prepared_at } else { self.frames[0].edited_at };
        self.frames.truncate(REMEMBERED - 1);
        self.frames.retain(|old| old.camera != camera);
        self.frames.push_front(Logged { camera, block: block.into(), prepared_at, edited_at });
        block.clone_into(&mut self.latest);
    }

    /// Call it when the prepared frame is drawn. Between [`prepared`](Self::prepared) and this, picks
    /// wait. Afterwards, a change of camera alone holds up no view's picks.
    pub fn rendered(&self) {
        self.rendered.store(true, Ordering::Relaxed);
    }

    /// The last block that was prepared, for [`Pickable::uniforms`](crate::Pickable::uniforms).
    pub fn uniforms(&self) -> &[u8] {
        &self.latest
    }

    /// A number that changes with every edit and every new block, for
    /// [`Pickable::revision`](crate::Pickable::revision).
    pub fn revision(&self) -> u64 {
        let Logged { prepared_at, edited_at, .. } = self.frames[0];
        prepared_at * CAMERA_STEP + edited_at % CAMERA_STEP
    }

    /// The block with which `view` was drawn, unless the layer has been edited since.
    pub(super) fn uniforms_for(&self, view: &View) -> Option<&[u8]> {
        let frame = self.frame_for(view);
        (frame.edited_at == self.frames[0].edited_at).then_some(&frame.block)
    }

    /// The same, whether or not it has been edited.
    pub(super) fn last_uniforms_for(&self, view: &View) -> &[u8] {
        &self.frame_for(view).block
    }

    /// Whether that block is newer than a serial number.
    pub(super) fn has_moved_on(&self, view: &View, since: u64) -> bool {
        self.frame_for(view).prepared_at > since
    }

    /// The latest frame whose camera is the view's, or nearly so as with jitter. One of the view's size
    /// is preferred. If no camera is near, it is the latest of all.
    fn frame_for(&self, view: &View) -> &Logged {
        let size_px = [view.viewport().width, view.viewport().height];
        let mut near =
            self.frames.iter().filter(|frame| is_near(&frame.camera.clip_from_world, view));
        let sized =
            near.clone().find(|frame| frame.camera.size_px.is_none_or(|own| own == size_px));
        sized.or_else(|| near.next()).unwrap_or(&self.frames[0])
    }

    /// A number that changes with every edit, and while a new block has yet to be drawn.
    pub(super) fn awaited_revision(&self) -> u64 {
        let latest = &self.frames[0];
        if self.rendered.load(Ordering::Relaxed) { latest.edited_at } else { latest.prepared_at }
    }
}

/// Whether a camera shows things within two pixels of where `view` does, as with jitter.
fn is_near(clip_from_world: &Mat4, view: &View) -> bool {
    let clip_from_view = clip_from_world.as_dmat4() * view.clip_from_world().as_dmat4().inverse();
    let viewport = view.viewport();
    // Clip space is 2 wide and 2 high.
    let slack_x = 2.0 * JITTER_PX / f64::from(viewport.width);
    let slack_y = 2.0 * JITTER_PX / f64::from(viewport.height);
    let slack = DVec3::new(slack_x, slack_y, DEPTH_SLACK);
    let is_in_place = |corner: [f64; 3]| {
        let moved = clip_from_view.project_point3(corner.into()) - DVec3::from(corner);
        moved.abs().cmple(slack).all()
    };
    // Four corners of the view's frustum that lie in no one plane are enough to tell two cameras apart.
    let corners = [[-1.0, -1.0, 0.25], [1.0, -1.0, 0.75], [-1.0, 1.0, 0.75], [1.0, 1.0, 0.25]];
    *clip_from_world == view.clip_from_world() || corners.into_iter().all(is_in_place)
}
