//! What the picker keeps of the last drawn frame, and how it knows that the parts still hold that.

use std::ops::Range;

use becalm_picking::{Object, View};

use super::pickable::{Pickable, Scene};
use crate::gpu::serial;
use crate::parts::frames::{CAMERA_STEP, FrameLog};

/// Which part something is: the number of its log. Parts with no log cannot be told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Identity(Option<u64>);

impl Identity {
    fn of(part: &dyn Pickable) -> Self {
        Self(part.frames().map(|log| log.identity))
    }
}

/// What a part holds at some moment.
#[derive(Clone, Copy, Debug, Default)]
struct State {
    identity: Identity,
    /// The part's own number. A wrapper may give its layers' revisions in a sum with its own count.
    revision: u64,
    /// Its log's, or 0. It steps for a new camera too.
    log_revision: u64,
    /// Its log's, or 0. It steps only for what this view's picks must wait for.
    awaited_revision: u64,
    /// A part must never be handed a snapshot that it cannot read.
    block_bytes: usize,
}

impl State {
    fn of(part: &dyn Pickable) -> Self {
        Self {
            identity: Identity::of(part),
            revision: part.revision(),
            log_revision: part.frames().map_or(0, FrameLog::revision),
            awaited_revision: part.frames().map_or(0, FrameLog::awaited_revision),
            block_bytes: part.uniforms().len(),
        }
    }

    fn still_holds(self, drawn: Self) -> bool {
        // Logs also step when another view is prepared, which needs no frame here. A part that only
        // passes such steps on has uploaded nothing of its own. Say that it gives the sum of two logs and its
        // own count: a new camera adds whole `CAMERA_STEP`s to that, and any edit leaves a remainder.
        let step = self.revision.wrapping_sub(drawn.revision);
        let has_log_stepped = self.log_revision != drawn.log_revision;
        let is_passed_on = has_log_stepped && step.is_multiple_of(CAMERA_STEP);
        let has_uploaded = step != 0 && !is_passed_on;
        self.identity == drawn.identity
            && self.awaited_revision == drawn.awaited_revision
            && self.block_bytes == drawn.block_bytes
            && !has_uploaded
    }
}

#[derive(Debug, Default)]
pub(super) struct DrawnPart {
    state: State,
    pub(super) uniforms: Vec<u8>,
    /// The serial number that was drawn when the snapshot was taken.
    taken_at: u64,
    /// Where the part's own uniforms lay.
    addresses: Range<usize>,
}

impl DrawnPart {
    /// The block with which the layer that keeps `log` drew `view`. It may be wrapped in this part.
    pub(super) fn logged<'a>(&'a self, log: &'a FrameLog, view: &View) -> &'a [u8] {
        if self.state.identity == Identity(Some(log.identity)) {
            return &self.uniforms;
        }
        // A log that the picker was not given may have replaced or forgotten that block since. If the part
        // passed on the log's own block, the snapshot still has it.
        let passed_block_on =
            self.state.identity == Identity(None) && self.addresses == addresses(log.uniforms());
        if passed_block_on && log.has_moved_on(view, self.taken_at) {
            return &self.uniforms;
        }
        log.last_uniforms_for(view)
    }
}

fn addresses(bytes: &[u8]) -> Range<usize> {
    let start = bytes.as_ptr().addr();
    start..start + bytes.len()
}

pub(super) struct Snapshot {
    pub(super) view: View,
    pub(super) parts: Vec<DrawnPart>,
}

impl Snapshot {
    /// Takes a snapshot in the memory of the `old` one. Every part has uniforms for `view`.
    pub(super) fn take(old: Option<Self>, view: View, scene: Scene<'_>) -> Self {
        let mut parts = old.map(|old| old.parts).unwrap_or_default();
        parts.resize_with(scene.len(), DrawnPart::default);
        let taken_at = serial::next();
        for (drawn, &part) in parts.iter_mut().zip(scene) {
            drawn.taken_at = taken_at;
            drawn.state = State::of(part);
            drawn.addresses = addresses(part.uniforms());
            uniforms_for(part, &view).unwrap_or_default().clone_into(&mut drawn.uniforms);
        }
        Self { view, parts }
    }

    /// Whether the GPU still holds what this frame drew.
    pub(super) fn is_of(&self, scene: Scene<'_>) -> bool {
        let mut pairs = self.parts.iter().zip(scene);
        self.parts.len() == scene.len()
            && pairs.all(|(drawn, &part)| State::of(part).still_holds(drawn.state))
    }
}

/// The block with which a part drew `view`, unless it has been edited since.
pub(super) fn uniforms_for<'a>(part: &'a dyn Pickable, view: &View) -> Option<&'a [u8]> {
    match part.frames() {
        Some(log) => log.uniforms_for(view),
        None => Some(part.uniforms()),
    }
}

/// The identities of a scene's parts at some earlier time.
#[derive(Clone, Debug, Default)]
pub(super) struct Identities(Vec<Identity>);

impl Identities {
    pub(super) fn note(&mut self, scene: Scene<'_>) {
        self.0.clear();
        self.0.extend(scene.iter().map(|&part| Identity::of(part)));
    }

    /// The place that the part which contains `object` had then. There is none if that part is newer.
    pub(super) fn owner(&self, scene: Scene<'_>, object: &Object) -> Option<usize> {
        let now = scene.iter().position(|part| part.contains(object))?;
        let identity = Identity::of(scene[now]);
        if self.0.get(now) == Some(&identity) {
            return Some(now);
        }
        self.0.iter().position(|&then| then == identity)
    }
}
