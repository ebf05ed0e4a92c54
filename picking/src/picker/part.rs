//! A *part* is a piece of the host's geometry that the host draws itself. This is what the picker asks
//! about one.

use alloc::collections::BTreeSet;
use alloc::{boxed::Box, string::String, vec::Vec};
use core::any::Any;

use super::frame::Scope;
use super::settings::{PickerConfig, Settings};
use crate::{Lasso, Object, Query, SizeBound, Source, View, Window};

/// Everything that can be hit or can hide, in the order of drawing.
pub(super) type Scene<'a> = &'a [&'a dyn Part];

/// A piece of your geometry that you draw as a unit, such as a point cloud or all your meshes. A *scene* is
/// a list of parts, in the order in which they are drawn.
///
/// You draw a part's ids yourself, whenever a [`Turn`](crate::Turn) names it. Implementing only
/// [`contains`](Self::contains) is enough for hover, clicks, presses, and finding what is visible in a
/// region.
pub trait Part {
    /// Whether `object` belongs to this part and has not been removed. An object that no part contains
    /// still hides what is behind it, but is never reported as a hit.
    fn contains(&self, object: &Object) -> bool;

    /// Every [`Source`] that this part drew in the current frame, if it can list them. No two parts may
    /// list the same source.
    ///
    /// The picker checks the list, and skips the part while all of its sources are ignored. If every part
    /// has a list, a pick that reads any other source fails with an error, and a click with a radius can be
    /// much faster. If a listed source should only hide other things, give it
    /// [`Mode::Occluder`](crate::Mode::Occluder).
    fn sources(&self) -> Option<Vec<Source>> {
        None
    }

    /// A number that you change with every upload to a buffer that this part's ids are drawn from. After it
    /// has changed, picks wait for the next frame, so that they never draw what has not been on screen.
    fn revision(&self) -> u64 {
        0
    }

    /// A number that distinguishes this part from any other that might replace it in the scene. With it, a
    /// pick that is in flight during the replacement reports no object of the new part.
    fn identity(&self) -> u64 {
        0
    }

    /// For a part that reuses the indices of removed objects: any value that records which object had each
    /// index in the frame just drawn. The picker stores it with that frame, and passes it to
    /// [`had`](Self::had).
    fn occupants(&self) -> Option<Box<dyn Any + Send + Sync>> {
        None
    }

    /// Whether the object that has `object.index` now already had that index in the frame which returned
    /// these [`occupants`](Self::occupants). If not, a pick of that frame does not report it.
    fn had(&self, _object: &Object, _occupants: Option<&dyn Any>) -> bool {
        true
    }

    /// For a question that also wants the [hidden](crate::Question::through) objects at a position: the
    /// objects that may cover a pixel of [`Probe::window`], hidden or not, each with the nearest depth that
    /// it can have. It is enough to return the nearest `most` of them.
    ///
    /// Among objects at equal depth, list first the one that would be visible. If the part draws anything
    /// with no depth test, list all of its objects in reverse order of drawing.
    ///
    /// # Errors
    /// The reason why the part cannot list them. The question then fails with that reason, unless all of
    /// the part's listed sources are occluders, in which case the whole part is drawn instead.
    fn objects_at(&self, _probe: &Probe<'_>, _most: usize) -> Result<Vec<(Object, f32)>, String> {
        Err("it does not implement `objects_at`".into())
    }

    /// For a question that also wants the [hidden](crate::Question::through) objects in a lasso: the drawn
    /// objects whose centre the lasso [contains](Lasso::contains), hidden or not. They may come in any
    /// order, and more than once.
    ///
    /// # Errors
    /// The reason why the part cannot list them. The question then fails with that reason.
    fn objects_in(&self, _probe: &Probe<'_>, _lasso: &Lasso) -> Result<Vec<Object>, String> {
        Err("it does not implement `objects_in`".into())
    }

    /// The world position that must lie inside a lasso for this visible object to be selected. With `None`,
    /// one pixel of the object inside the lasso is enough. It is called when the texels come back, so in a
    /// moving scene the position may be a frame newer than they are.
    fn centre_of(&self, _object: &Object) -> Option<[f32; 3]> {
        None
    }
}

/// Describes one pick to a part: the frame's camera, the pixels that are asked about, and which sources and
/// objects to draw.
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

    /// The indices of `source` that you must not draw, because the question [leaves them
    /// out](crate::Question::except). If one of them is drawn and visible, the question fails. If your
    /// objects can share an index and differ only in their tag, call [`leaves_out`](Self::leaves_out) for
    /// each instead.
    pub fn left_out(&self, source: Source) -> &'a BTreeSet<u32> {
        self.scope.left_out(source)
    }

    /// Whether a question leaves out the object with this source, index and tag.
    pub fn leaves_out(&self, source: Source, index: u32, tag: u32) -> bool {
        self.config().ids.name(source, index, tag).is_ok_and(|it| self.scope.leaves_out(&it))
    }

    /// A query for searching a [`PointIndex`](crate::PointIndex) in this window, for points no larger than
    /// `size`.
    pub fn point_query(&self, size: SizeBound) -> Query {
        let mut query = Query::new(*self.view(), self.window, self.config().depth, size);
        query.order = self.config().order;
        query.monotonic = true;
        query
    }
}
