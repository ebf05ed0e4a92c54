//! What the picker records about a drawn frame, and how it checks that the parts' buffers still hold what
//! that frame drew.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{boxed::Box, format, string::String, sync::Arc, vec::Vec};
use core::any::Any;

use super::part::{Part, Scene};
use crate::{IdError, IdLayout, Object, Source, View};

/// The sources that a scene's parts [list](Part::sources) are not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// A source's number does not fit in an id.
    #[error(transparent)]
    Id(#[from] IdError),
    /// Two parts list the same source, so a hit could not tell which part its object belongs to.
    #[error("source {number} is listed by both part {first} and part {second} of the scene")]
    Shared {
        /// The source's number.
        number: u32,
        /// The index in the scene of the earlier part.
        first: usize,
        /// The index of the later part.
        second: usize,
    },
}

#[derive(Debug)]
pub(super) struct Frame {
    view: View,
    parts: Vec<DrawnPart>,
    /// The part that listed each source.
    owners: BTreeMap<Source, usize>,
}

#[derive(Debug)]
struct DrawnPart {
    identity: u64,
    revision: u64,
    sources: Option<Vec<Source>>,
    occupants: Option<Box<dyn Any + Send + Sync>>,
}

impl Frame {
    pub(super) fn new(view: View, ids: IdLayout, scene: Scene<'_>) -> Result<Self, SourceError> {
        let mut parts = Vec::with_capacity(scene.len());
        let mut owners = BTreeMap::new();
        for (place, part) in scene.iter().enumerate() {
            let sources = part.sources();
            for &source in sources.iter().flatten() {
                ids.check(source, 0)?;
                let first = *owners.entry(source).or_insert(place);
                if first != place {
                    return Err(SourceError::Shared { number: source.get(), first, second: place });
                }
            }
            parts.push(DrawnPart {
                identity: part.identity(),
                revision: part.revision(),
                sources,
                occupants: part.occupants(),
            });
        }
        Ok(Self { view, parts, owners })
    }

    pub(super) fn view(&self) -> &View {
        &self.view
    }

    pub(super) fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// The sources that a part listed, if it did.
    pub(super) fn sources_of(&self, part: usize) -> Option<&[Source]> {
        self.parts[part].sources.as_deref()
    }

    /// Says which part has failed, and why.
    pub(super) fn blame(&self, part: usize, reason: &str) -> String {
        match self.sources_of(part) {
            Some([source, ..]) => {
                format!("part {part} of the scene, with source {source}: {reason}")
            }
            _ => format!("part {part} of the scene: {reason}"),
        }
    }

    /// Whether every part listed its sources.
    pub(super) fn is_fully_listed(&self) -> bool {
        self.parts.iter().all(|part| part.sources.is_some())
    }

    pub(super) fn lists(&self, source: Source) -> bool {
        self.owners.contains_key(&source)
    }

    /// Whether each part reports the identity and the revision that it had in this frame.
    pub(super) fn is_of(&self, scene: Scene<'_>) -> bool {
        let drawn = self.parts.iter().map(|part| (part.identity, part.revision));
        drawn.eq(scene.iter().map(|part| (part.identity(), part.revision())))
    }

    /// Whether `object` is still in the scene, and in a part that this frame had.
    pub(super) fn still_has(&self, object: &Object, scene: Scene<'_>) -> bool {
        let owner = scene.iter().find(|part| part.contains(object));
        owner.is_some_and(|owner| self.had(*owner, object))
    }

    /// Like `still_has`, for an object that is known to belong to `part`.
    pub(super) fn part_still_has(&self, part: &dyn Part, object: &Object) -> bool {
        part.contains(object) && self.had(part, object)
    }

    fn had(&self, owner: &dyn Part, object: &Object) -> bool {
        let mut alike = self.parts.iter().filter(|part| part.identity == owner.identity());
        alike.any(|part| owner.had(object, part.occupants.as_deref().map(|it| it as &dyn Any)))
    }
}

/// What one pick draws: a frame, minus the objects that its question leaves out. Each pick holds its own,
/// since later frames may be drawn before it is answered.
#[derive(Clone, Debug)]
pub(super) struct Scope {
    frame: Arc<Frame>,
    left_out: BTreeSet<Object>,
    /// Their indices, by source.
    left_out_indices: BTreeMap<Source, BTreeSet<u32>>,
}

impl Scope {
    pub(super) fn new(frame: &Arc<Frame>, scene: Scene<'_>, except: &[Object]) -> Self {
        // An object that has been removed is not left out: its index may now belong to another, which must
        // be drawn.
        let present = except.iter().filter(|object| frame.still_has(object, scene));
        let left_out: BTreeSet<Object> = present.copied().collect();
        let mut left_out_indices: BTreeMap<Source, BTreeSet<u32>> = BTreeMap::new();
        for object in &left_out {
            left_out_indices.entry(object.source).or_default().insert(object.index);
        }
        Self { frame: Arc::clone(frame), left_out, left_out_indices }
    }

    pub(super) fn frame(&self) -> &Arc<Frame> {
        &self.frame
    }

    pub(super) fn view(&self) -> &View {
        self.frame.view()
    }

    pub(super) fn left_out(&self, source: Source) -> &BTreeSet<u32> {
        self.left_out_indices.get(&source).unwrap_or(const { &BTreeSet::new() })
    }

    pub(super) fn leaves_out(&self, object: &Object) -> bool {
        self.left_out.contains(object)
    }

    pub(super) fn left_out_count(&self) -> usize {
        self.left_out.len()
    }
}
