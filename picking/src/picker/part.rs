//! What the picker asks of a host's geometry, apart from drawing it.

use alloc::collections::BTreeSet;
use alloc::{boxed::Box, string::String, vec::Vec};
use core::any::Any;

use super::frame::Scope;
use super::settings::{PickerConfig, Settings};
use crate::{Lasso, Object, Query, SizeBound, Source, View, Window};

/// Everything that can be hit or can hide, in the order of drawing.
pub(super) type Scene<'a> = &'a [&'a dyn Part];

/// Some of a host's geometry. A *scene* is a list of parts, in the order of drawing.
///
/// The host draws a part's ids itself, whenever a [`Turn`](crate::Turn) names it. With only
/// [`contains`](Self::contains), that gives hover, clicks, presses and what is visible in a region.
pub trait Part {
    /// Whether `object` is one of these and has not been removed. If no part says so, it hides what is
    /// behind it and is no hit.
    fn contains(&self, object: &Object) -> bool;

    /// The sources of all that it drew in this frame, if it can list them. Each belongs to one part.
    ///
    /// The picker checks the list, and gives the part no turn while all of them are ignored. If every part
    /// has a list, a pick that meets any other source fails, and a click with a radius can be much faster. A
    /// listed source that is only there to hide things needs [`Mode::Occluder`](crate::Mode::Occluder).
    fn sources(&self) -> Option<Vec<Source>> {
        None
    }

    /// A number that changes with every upload to a buffer that its ids are drawn from. Picks wait until a
    /// frame has been drawn with it.
    fn revision(&self) -> u64 {
        0
    }

    /// A number that tells it from any part that might take its place, so that a pick in flight names
    /// nothing in that one.
    fn identity(&self) -> u64 {
        0
    }

    /// For a part whose indices pass from one object to another: anything that tells who has them in the frame
    /// just drawn. The picker keeps it with that frame, and gives it to [`had`](Self::had).
    fn occupants(&self) -> Option<Box<dyn Any + Send + Sync>> {
        None
    }

    /// Whether the object that has the index of `object` now had it in a frame with these
    /// [`occupants`](Self::occupants). If not, it is no hit in that frame.
    fn had(&self, _object: &Object, _occupants: Option<&dyn Any>) -> bool {
        true
    }

    /// For a question that sees through a position: the objects that may show in [`Probe::window`], hidden
    /// or not, each with the nearest depth that it can have. The nearest `most` are enough.
    ///
    /// List objects at equal depth with the one that shows first. If the part draws anything with no depth
    /// test, list them all with the last drawn first.
    ///
    /// # Errors
    /// The reason why it cannot tell, with which the question fails. A part whose listed sources are all
    /// occluders is drawn whole instead.
    fn objects_at(&self, _probe: &Probe<'_>, _most: usize) -> Result<Vec<(Object, f32)>, String> {
        Err("it does not implement `objects_at`".into())
    }

    /// For a question that sees through a lasso: the drawn objects whose centre it
    /// [contains](Lasso::contains), hidden or not. They may come in any order, and more than once.
    ///
    /// # Errors
    /// The reason why it cannot tell, with which the question fails.
    fn objects_in(&self, _probe: &Probe<'_>, _lasso: &Lasso) -> Result<Vec<Object>, String> {
        Err("it does not implement `objects_in`".into())
    }

    /// The world position by which a lasso judges a visible object. With `None`, any of its pixels counts.
    /// It is asked when the pixels come back, so in a moving scene it may be a frame newer than they are.
    fn centre_of(&self, _object: &Object) -> Option<[f32; 3]> {
        None
    }
}

/// What a pick is about: the drawn frame, some of its pixels, and the sources and objects that take part.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pub(super) scope: &'a Scope,
    pub(super) settings: &'a Settings,
    pub(super) window: Window,
}

impl<'a> Probe<'a> {
    /// The camera and size of the frame.
    pub fn view(&self) -> &'a View {
        self.scope.view()
    }

    /// The pixels that are asked about.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The picker's configuration.
    pub fn config(&self) -> &'a PickerConfig {
        &self.settings.config
    }

    /// Whether to draw `source`: not if it is [ignored](crate::Mode::Ignored).
    pub fn includes(&self, source: Source) -> bool {
        self.settings.includes(source)
    }

    /// The priority of `source`, if it can be hit.
    pub fn priority(&self, source: Source) -> Option<i32> {
        self.settings.priority(source)
    }

    /// The indices of `source` that a question leaves out. If one of those objects shows, the question fails.
    /// Where objects share an index and differ in their tag, ask [`leaves_out`](Self::leaves_out) about each.
    pub fn left_out(&self, source: Source) -> &'a BTreeSet<u32> {
        self.scope.left_out(source)
    }

    /// Whether a question leaves out the object with this source, index and tag.
    pub fn leaves_out(&self, source: Source, index: u32, tag: u32) -> bool {
        self.config().ids.name(source, index, tag).is_ok_and(|it| self.scope.leaves_out(&it))
    }

    /// A query of its window, for points that are no larger than `size`.
    pub fn point_query(&self, size: SizeBound) -> Query {
        let mut query = Query::new(*self.view(), self.window, self.config().depth, size);
        query.order = self.config().order;
        query.monotonic = true;
        query
    }
}
