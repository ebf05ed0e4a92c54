//! The *snapshot*, which is a copy of each part's uniform block as the last frame had it, and the adapter
//! from a [`Pickable`] to the pure picker's `Part`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::{any::Any, cell::Cell};

use becalm_picking::{self as picking, Lasso, Object, Part, Source, View, Window};

use super::error::{PickerError, Result};
use super::pickable::{Pickable, Scene};
use crate::FrameLog;
use crate::gpu::serial;

/// A block for each part of the scene.
#[derive(Debug, Default)]
pub(super) struct Snapshot(Vec<Block>);

#[derive(Debug)]
struct Block {
    bytes: Vec<u8>,
    /// The sources that the part listed for the frame, if it did.
    sources: Option<Vec<Source>>,
    /// The identity of the log that it came from, if it did.
    log: Option<u64>,
    /// The serial number at which it was copied.
    taken_at: u64,
}

impl Snapshot {
    pub(super) fn take(view: &View, scene: Scene<'_>) -> Result<Self> {
        let taken_at = serial::next();
        let block = |(place, part): (usize, &&dyn Pickable)| {
            let log = part.frames();
            let bytes = match log {
                Some(log) => &log.frame_for(view).ok_or(PickerError::OtherView(place))?.block,
                None => part.uniforms(),
            };
            let sources = part.sources();
            Ok(Block { bytes: bytes.into(), sources, log: log.map(|log| log.identity), taken_at })
        };
        scene.iter().enumerate().map(block).collect::<Result<_>>().map(Self)
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().map(|block| &block.bytes[..])
    }

    /// Calls `work` with `scene` as parts of the pure picker.
    pub(super) fn with_parts<T>(
        &self,
        scene: Scene<'_>,
        work: impl FnOnce(&[Wired<'_>], &[&dyn Part]) -> T,
    ) -> T {
        let wire =
            |(place, &pickable)| Wired { pickable, place, snapshot: self, flaw: None.into() };
        let wired = Vec::from_iter(scene.iter().enumerate().map(wire));
        work(&wired, &Vec::from_iter(wired.iter().map(|part| part as &dyn Part)))
    }
}

/// A [`Pickable`] with its snapshot.
pub(super) struct Wired<'a> {
    pub(super) pickable: &'a dyn Pickable,
    place: usize,
    snapshot: &'a Snapshot,
    /// Why the method that was last called could not answer. Some of `Pickable`'s methods return no `Result`,
    /// so their `Probe` records the error here.
    flaw: Cell<Option<Flaw>>,
}

#[derive(Clone, Copy, Debug)]
enum Flaw {
    LostFrame,
    NoObjectsIn,
}

impl Wired<'_> {
    /// Indexing by place cannot fail, since the pure picker makes probes only for the scene of the snapshot.
    pub(super) fn probe<'a>(&'a self, pure: picking::Probe<'a>) -> Probe<'a> {
        Probe { pure, place: self.place, block: &self.snapshot.0[self.place], flaw: &self.flaw }
    }

    /// Calls one of the part's methods, and turns a flaw that it recorded into an error.
    fn ask<T>(&self, method: impl FnOnce() -> T) -> Result<T, String> {
        self.flaw.set(None);
        let answer = method();
        match self.flaw.take() {
            None => Ok(answer),
            Some(Flaw::LostFrame) => Err(PickerError::OtherView(self.place).to_string()),
            Some(Flaw::NoObjectsIn) => Err("it does not implement `objects_in`".into()),
        }
    }

    pub(super) fn window_of(&self, pure: picking::Probe<'_>, objects: &[Object]) -> Option<Window> {
        self.pickable.window_of(&self.probe(pure), objects)
    }
}

impl Part for Wired<'_> {
    fn contains(&self, object: &Object) -> bool {
        self.pickable.contains(object)
    }

    /// The pure picker asks only as it records a frame, when the snapshot has just been taken.
    fn sources(&self) -> Option<Vec<Source>> {
        self.snapshot.0[self.place].sources.clone()
    }

    /// This includes the log's revision, so a part that wraps a layer need only return the layer's log. It
    /// includes the length of the uniforms, so that no part is handed a snapshot of another size.
    fn revision(&self) -> u64 {
        let part = self.pickable;
        let all = (part.revision(), part.frames().map(FrameLog::revision), part.uniforms().len());
        BuildHasherDefault::<DefaultHasher>::new().hash_one(all)
    }

    fn identity(&self) -> u64 {
        self.pickable.frames().map_or(0, |log| log.identity)
    }

    fn occupants(&self) -> Option<Box<dyn Any + Send + Sync>> {
        let (_, store) = self.pickable.store()?;
        Some(Box::new(store.occupancy()))
    }

    fn had(&self, object: &Object, occupants: Option<&dyn Any>) -> bool {
        let Some((_, store)) = self.pickable.store().filter(|(source, _)| *source == object.source)
        else {
            return true;
        };
        let then = occupants.and_then(<dyn Any>::downcast_ref);
        then.is_some_and(|&then| store.has_held(object.index, then))
    }

    fn objects_at(
        &self,
        pure: &picking::Probe<'_>,
        most: usize,
    ) -> Result<Vec<(Object, f32)>, String> {
        let listed = self.ask(|| self.pickable.objects_at(&self.probe(*pure), most))?;
        listed.ok_or_else(|| "it does not implement `objects_at`".into())
    }

    fn objects_in(&self, pure: &picking::Probe<'_>, lasso: &Lasso) -> Result<Vec<Object>, String> {
        self.ask(|| self.pickable.objects_in(&self.probe(*pure), lasso))
    }

    fn centre_of(&self, object: &Object) -> Option<[f32; 3]> {
        self.pickable.centre_of(object)
    }
}

/// What a part can read about the frame that is being picked. It dereferences to a [`picking::Probe`], which
/// has the view, the window of pixels, and the sources and objects to draw.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pure: picking::Probe<'a>,
    place: usize,
    block: &'a Block,
    flaw: &'a Cell<Option<Flaw>>,
}

impl<'a> Probe<'a> {
    /// The part's place in the scene.
    pub(super) fn place(&self) -> usize {
        self.place
    }

    /// Checks that the part may draw `source`. One that lists no sources may draw any.
    pub(super) fn check_listed(&self, source: Source) -> Result<()> {
        if self.block.sources.as_ref().is_some_and(|listed| !listed.contains(&source)) {
            return Err(PickerError::UnlistedSource { part: self.place, unlisted: source });
        }
        Ok(())
    }

    /// Fails the question, since the part does not have `objects_in`.
    pub(super) fn lacks_objects_in(&self) {
        self.flaw.set(Some(Flaw::NoObjectsIn));
    }

    /// What [`Pickable::uniforms`] gave when the frame was drawn.
    pub fn snapshot(&self) -> &'a [u8] {
        &self.block.bytes
    }

    /// The uniform block that `log` had for this view in the frame that is being picked.
    ///
    /// A layer reads this and not the [`snapshot`](Self::snapshot), because a host may have wrapped the layer
    /// in a part of its own, and the snapshot is then that of the wrapper. A wrapper should return the
    /// layer's log from its [`frames`](Pickable::frames), so that the picker copies the layer's block.
    ///
    /// # Errors
    /// If the picker has no copy, and the layer has since been prepared with edits, with other settings for
    /// this camera, or for 64 other cameras. The pick then fails.
    pub fn logged(&self, log: &'a FrameLog) -> Result<&'a [u8], PickerError> {
        if self.block.log == Some(log.identity) {
            return Ok(self.snapshot());
        }
        match log.frame_for(self.view()) {
            Some(frame) if frame.since < self.block.taken_at => Ok(&frame.block),
            _ => {
                self.flaw.set(Some(Flaw::LostFrame));
                Err(PickerError::OtherView(self.place))
            }
        }
    }
}

impl<'a> std::ops::Deref for Probe<'a> {
    type Target = picking::Probe<'a>;

    fn deref(&self) -> &Self::Target {
        &self.pure
    }
}
