//! What the picker keeps of the last drawn frame.

use becalm_picking::{Object, View};

use super::pickable::Pickable;
use super::settings::Settings;

#[derive(Debug, Default)]
pub(super) struct DrawnPart {
    identity: u64,
    contents: u64,
    /// The length of its `uniforms`, which tells two kinds of part apart that have the defaults.
    block_size: usize,
    pub(super) uniforms: Vec<u8>,
}

#[derive(Debug)]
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
            (part.identity, part.contents, part.block_size) = marks(pickable);
            pickable.uniforms_for(&view).unwrap_or_default().clone_into(&mut part.uniforms);
        }
        Self { view, parts }
    }

    /// Whether the GPU still holds what this frame drew.
    pub(super) fn is_of(&self, scene: &[&dyn Pickable]) -> bool {
        let drawn = self.parts.iter().map(|part| (part.identity, part.contents, part.block_size));
        drawn.eq(scene.iter().map(marks))
    }
}

fn marks(pickable: &&dyn Pickable) -> (u64, u64, usize) {
    (pickable.identity(), pickable.contents(), pickable.uniforms().len())
}

/// The identities of a scene's parts at some earlier time.
#[derive(Clone, Debug, Default)]
pub(super) struct Cast(Vec<u64>);

impl Cast {
    pub(super) fn note(&mut self, scene: &[&dyn Pickable]) {
        self.0.clear();
        self.0.extend(scene.iter().map(|pickable| pickable.identity()));
    }

    /// The priority of an object that can still be hit.
    pub(super) fn priority(
        &self,
        scene: &[&dyn Pickable],
        settings: &Settings,
        object: &Object,
    ) -> Option<i32> {
        settings.mode(object.source).priority().filter(|_| self.owner(scene, object).is_some())
    }

    /// The place that the part which contains `object` had then. There is none if that part is newer.
    pub(super) fn owner(&self, scene: &[&dyn Pickable], object: &Object) -> Option<usize> {
        let now = scene.iter().position(|pickable| pickable.contains(object))?;
        let identity = scene[now].identity();
        if self.0.get(now) == Some(&identity) {
            return Some(now);
        }
        self.0.iter().position(|&then| then == identity)
    }
}
