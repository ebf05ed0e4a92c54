//! What one pick is about. It stays with the pick, since frames may be drawn before that lands.

use std::collections::{BTreeMap, BTreeSet};

use becalm_picking::{Object, Source, View};

use super::pickable::Scene;
use super::snapshot::Identities;
use super::unnamed::Unnamed;

#[derive(Debug)]
pub(super) struct Scope {
    pub(super) view: View,
    pub(super) identities: Identities,
    /// For each source, the indices that a question leaves out.
    pub(super) left_out: BTreeMap<Source, BTreeSet<u32>>,
}

impl Scope {
    /// Everything in the scene but the objects in `except`.
    pub(super) fn new(view: View, scene: Scene<'_>, except: &[Object]) -> Self {
        let mut left_out: BTreeMap<Source, BTreeSet<u32>> = BTreeMap::new();
        for object in except {
            // If the object has been removed, its index may be another's by now, which must be drawn.
            if scene.iter().any(|part| part.contains(object)) {
                left_out.entry(object.source).or_default().insert(object.index);
            }
        }
        let mut identities = Identities::default();
        identities.note(scene);
        Self { view, identities, left_out }
    }

    pub(super) fn leaves_out(&self, object: &Object) -> bool {
        self.left_out.get(&object.source).is_some_and(|indices| indices.contains(&object.index))
    }
}

/// Which sources are points, as the parts said while they drew. All others are surfaces.
#[derive(Debug, Default)]
pub(super) struct Points {
    pub(super) named: BTreeSet<Source>,
    pub(super) unnamed: Unnamed,
}

impl Points {
    pub(super) fn is_empty(&self) -> bool {
        self.named.is_empty() && self.unnamed.is_empty()
    }

    /// The padding within which the nearest on screen wins a tie. Parts that name no source have not said
    /// how large their points are, so beside them the order of drawing decides.
    pub(super) fn tie_padding_px(&self, padding_px: f32) -> f32 {
        if self.unnamed.is_empty() { padding_px } else { 0.0 }
    }

    pub(super) fn sources(&self) -> Vec<Source> {
        self.named.union(&self.unnamed.points).copied().collect()
    }
}
