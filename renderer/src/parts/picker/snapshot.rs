//! What the picker keeps of the last drawn frame.

use becalm_picking::{Object, View};

use crate::{FrameLog, Pickable};

#[derive(Debug, Default)]
pub(super) struct DrawnPart {
    marks: [u64; 3],
    pub(super) uniforms: Vec<u8>,
}

impl DrawnPart {
    pub(super) fn is_logged_by(&self, log: &FrameLog) -> bool {
        self.marks[0] == log.identity
    }
}

pub(super) struct Snapshot {
    pub(super) view: View,
    pub(super) parts: Vec<DrawnPart>,
}

impl Snapshot {
    /// Takes a snapshot in the memory of the `old` one.
    pub(super) fn take(old: Option<Self>, view: View, scene: &[&dyn Pickable]) -> Self {
        let mut parts = old.map(|old| old.parts).unwrap_or_default();
        parts.resize_with(scene.len(), DrawnPart::default);
        for (part, pickable) in parts.iter_mut().zip(scene) {
            part.marks = marks(pickable);
            uniforms_for(*pickable, &view).unwrap_or_default().clone_into(&mut part.uniforms);
        }
        Self { view, parts }
    }

    /// Whether the GPU still holds what this frame drew.
    pub(super) fn is_of(&self, scene: &[&dyn Pickable]) -> bool {
        self.parts.iter().map(|part| part.marks).eq(scene.iter().map(marks))
    }
}

/// The block with which a part drew `view`, unless it has been edited since.
pub(super) fn uniforms_for<'a>(pickable: &'a dyn Pickable, view: &View) -> Option<&'a [u8]> {
    pickable.frames().map_or(Some(pickable.uniforms()), |log| log.uniforms_for(view))
}

/// Which part it is, and what it holds. The size of its block tells apart two kinds that have no log.
fn marks(pickable: &&dyn Pickable) -> [u64; 3] {
    let contents = pickable.frames().map_or(pickable.revision(), FrameLog::contents);
    [identity(pickable), contents, pickable.uniforms().len() as u64]
}

fn identity(pickable: &&dyn Pickable) -> u64 {
    pickable.frames().map_or(0, |log| log.identity)
}

/// The identities of a scene's parts at some earlier time.
#[derive(Clone, Debug, Default)]
pub(super) struct Cast(Vec<u64>);

impl Cast {
    pub(super) fn note(&mut self, scene: &[&dyn Pickable]) {
        self.0.clear();
        self.0.extend(scene.iter().map(identity));
    }

    /// The place that the part which contains `object` had then. There is none if that part is newer.
    pub(super) fn owner(&self, scene: &[&dyn Pickable], object: &Object) -> Option<usize> {
        let now = scene.iter().position(|pickable| pickable.contains(object))?;
        let identity = identity(&scene[now]);
        if self.0.get(now) == Some(&identity) {
            return Some(now);
        }
        self.0.iter().position(|&then| then == identity)
    }
}
