//! Parts that read `Pick::padding_px`, and name no source as points.
//!
//! For those alone, the picker works out what is a point by watching. Only points depend on the
//! padding, so all that such a part draws counts as points, except for the sources that it had finished
//! drawing before it read the padding. The source that it is drawing is the last that it asked about.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use becalm_picking::{Object, Readback, Source};

use super::pick::Pick;

impl Pick<'_> {
    /// Physical pixels to add to the least radius of points. Prefer [`pad`](Self::pad), which says
    /// whose they are.
    ///
    /// Once a part has read this, all that it draws counts as points. So a part that has surfaces too
    /// must draw them first, each source after asking whether the pick [`includes`](Self::includes) it.
    /// In a scene with such a part, the first drawn wins among padded points at one depth.
    pub fn padding_px(&self) -> f32 {
        self.turn.watch.read_padding.store(true, Relaxed);
        self.padding_px
    }
}

/// What the part whose turn it is has done. The getters note some of it through a shared reference.
#[derive(Debug, Default)]
pub(super) struct Watch {
    read_padding: AtomicBool,
    /// One more than the number of the source that it last asked about.
    last_asked: AtomicU32,
    drawn_before: BTreeSet<Source>,
    drawn_after: BTreeSet<Source>,
}

impl Watch {
    pub(super) fn has_read_padding(&self) -> bool {
        self.read_padding.load(Relaxed)
    }

    pub(super) fn asked_about(&self, source: Source) {
        self.last_asked.store(source.get().wrapping_add(1), Relaxed);
    }

    pub(super) fn draws(&mut self) {
        let Some(number) = self.last_asked.load(Relaxed).checked_sub(1) else { return };
        if self.has_read_padding() {
            self.drawn_after.insert(Source::new(number));
        } else {
            self.drawn_before.insert(Source::new(number));
        }
    }

    pub(super) fn searches(&mut self, source: Source) {
        if self.has_read_padding() {
            self.drawn_after.insert(source);
        }
    }
}

/// What watching has shown in all the passes of a pick.
#[derive(Debug, Default)]
pub(super) struct Unnamed {
    /// The places in the scene of the parts that read the padding.
    parts: BTreeSet<usize>,
    /// Their sources that are not points.
    surfaces: BTreeSet<Source>,
    /// Those of their points whose source is known. A part need not ask about a source to draw it.
    pub(super) points: BTreeSet<Source>,
}

impl Unnamed {
    pub(super) fn add_turn(&mut self, part: usize, watch: Watch) {
        if watch.has_read_padding() {
            self.parts.insert(part);
        }
        if self.parts.contains(&part) {
            self.points.extend(watch.drawn_after);
            self.surfaces.extend(watch.drawn_before.difference(&self.points));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Adds the sources in `images` that count as points by the part that is their `owner`.
    pub(super) fn add_sources(
        &self,
        sources: &mut Vec<Source>,
        images: &[Readback<'_>],
        owner: impl Fn(&Object) -> Option<usize>,
    ) {
        if self.parts.is_empty() {
            return;
        }
        for object in images.iter().flat_map(|image| image.objects(|_| true)) {
            let is_new =
                !sources.contains(&object.source) && !self.surfaces.contains(&object.source);
            if is_new && owner(&object).is_some_and(|part| self.parts.contains(&part)) {
                sources.push(object.source);
            }
        }
    }
}
