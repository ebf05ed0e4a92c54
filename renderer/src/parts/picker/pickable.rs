//! How geometry takes part in picks.

use becalm_instancing::{AttributeSet, Instances, Occupancy};
use becalm_picking::{Lasso, Object, PickerConfig, Source, Window};

use super::{error::PickerError, pick::Pick, snapshot::Probe};
use crate::FrameLog;

/// Everything that can be hit or can hide, in the order of drawing.
pub(super) type Scene<'a> = &'a [&'a dyn Pickable];

/// Geometry that can draw its ids: a *part* of the scene. The layers are parts, and [`pickable`] makes
/// one of a closure. Implement this when objects come and go, or for the optional methods.
///
/// A [`Source`] belongs to one part. Two methods are required, and give hover, clicks, presses and
/// what is visible in a region. The picker calls them in this order:
///
/// 1. [`Picker::frame_drawn`](crate::Picker::frame_drawn) asks [`suits`](Self::suits), and then keeps
///    the [`uniforms`](Self::uniforms), the [`sources`](Self::sources) and the [`revision`](Self::revision).
/// 2. That call and [`Picker::update`](crate::Picker::update) make picks for as long as the revision stands. In a
///    pass they call every part's [`draw_ids`](Self::draw_ids), and then call it again for the parts
///    that have blended surfaces. If a part names points with [`Pick::pad`], there may be
///    more passes. The picker submits them itself, after all that was submitted before.
/// 3. A later `update` reads the ids back, and asks [`contains`](Self::contains) about each.
///
/// The picker knows one part from another only by its [`frames`](Self::frames). **If you put one part
/// with no log in the place of another, give it a different `revision`.**
///
/// Everything else is optional:
///
/// | For | Implement | Without |
/// |---|---|---|
/// | A camera as the frame had it | [`uniforms`](Self::uniforms) | Take it from `Pick::view`, or bind your own |
/// | Errors for a wrong source, and fast taps | [`sources`](Self::sources) | Such objects are silently no hit, and a click draws all within its radius |
/// | Slots that pass to other instances | [`store`](Self::store) | A click in flight may name the next occupant, unless that has another tag |
/// | Several views of one part | [`frames`](Self::frames) | The part's uniforms must suit every view |
/// | Leaving objects out | Ask `Pick::left_out` or `leaves_out` | The question fails if one of them shows |
/// | Everything at a position | [`objects_at`](Self::objects_at), [`draw_objects`](Self::draw_objects) | The question fails, unless all its sources are occluders or ignored |
/// | Seeing through a lasso | [`objects_in`](Self::objects_in) | Likewise |
/// | What is visible in a lasso | [`centre_of`](Self::centre_of) | An object counts by any of its pixels |
/// | A cheap [`Outline`](crate::Outline) | `draw_objects` and [`window_of`](Self::window_of) | The whole part is drawn for it |
pub trait Pickable {
    /// Draws the ids of the last frame, or of all in it that can show in [`Pick::reach`], in the
    /// picture's order. Write no buffer that a frame reads.
    ///
    /// # Errors
    /// Those of `pick`. The pick then ends in an `Event::Failed`.
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError>;

    /// Whether `object` is one of these and has not been removed. If no `Pickable` says so, it
    /// hides what is behind it and is no hit.
    fn contains(&self, object: &Object) -> bool;

    /// The uniform block of the frame just drawn. The picker copies it as the [`snapshot`](Probe::snapshot),
    /// so later changes do not move a pick.
    fn uniforms(&self) -> &[u8] {
        &[]
    }

    /// The sources of all that it drew in the frame, if it can list them. See
    /// [`Part::sources`](becalm_picking::Part::sources).
    fn sources(&self) -> Option<Vec<Source>> {
        None
    }

    /// A number that changes with every upload to a buffer that [`draw_ids`](Self::draw_ids) reads.
    /// Picks wait until a frame has been drawn with it. The default suits geometry that stays still, or
    /// that is changed only in the submission that draws it.
    fn revision(&self) -> u64 {
        0
    }

    /// The store whose slots are the indices of a source, as in `Some((CUBES, &self.cubes))`. A slot that has been
    /// freed or occupied since a pick's frame is then no hit, with no tag in the shader.
    fn store(&self) -> Option<(Source, &dyn Store)> {
        None
    }

    /// Whether it was made for this id layout, depth direction and order. If not, the frame is refused. The
    /// default does not check.
    fn suits(&self, _config: &PickerConfig) -> bool {
        true
    }

    /// The log of its prepared frames, if it keeps one. The picker then takes each view's block from
    /// the log, and needs a frame when the log's revision or the part's own changes. The picker also refuses
    /// a part that was made on another device, which wgpu can tell only within one `Instance`.
    fn frames(&self) -> Option<&FrameLog> {
        None
    }

    /// The objects that may show in `Probe::window`, hidden or not, each with the nearest depth that
    /// it can have. The nearest `most` are enough. List objects at equal depth with the one that shows
    /// first. If the part draws anything with no depth test, list them all with the last drawn first. `None`
    /// means that this part cannot list its objects.
    fn objects_at(&self, _probe: &Probe<'_>, _most: usize) -> Option<Vec<(Object, f32)>> {
        None
    }

    /// The drawn objects whose centre `lasso` [contains](Lasso::contains), hidden or not. They may
    /// come in any order, and more than once.
    fn objects_in(&self, probe: &Probe<'_>, _lasso: &Lasso) -> Vec<Object> {
        probe.lacks_objects_in();
        Vec::new()
    }

    /// The world position by which a lasso judges one of this part's objects. It is asked when the
    /// pixels come back, so in a moving scene it may be a frame newer than they are.
    fn centre_of(&self, _object: &Object) -> Option<[f32; 3]> {
        None
    }

    /// Draws the ids of just `objects`, which are all this part's, with their blended surfaces. The
    /// window may lie anywhere in the target, so a shader of your own cannot rely on `position.xy`.
    ///
    /// # Errors
    /// As for `draw_ids`. The default gives [`PickerError::NoDrawObjects`].
    fn draw_objects(&self, _pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        objects.first().map_or(Ok(()), |first| Err(PickerError::NoDrawObjects(first.source)))
    }

    /// The pixels that `objects` may cover, as [`View::window_of`](becalm_picking::View::window_of)
    /// gives them. `None` means that they are out of view. The default is the whole view.
    fn window_of(&self, probe: &Probe<'_>, _objects: &[Object]) -> Option<Window> {
        Some(probe.window())
    }
}

/// An [`Instances`] of any attributes, for [`Pickable::store`].
pub trait Store {
    /// See [`Instances::occupancy`].
    fn occupancy(&self) -> Occupancy;

    /// Whether [`Instances::held_since`] finds an instance.
    fn has_held(&self, slot: u32, since: Occupancy) -> bool;
}

impl<S: AttributeSet> Store for Instances<S> {
    fn occupancy(&self) -> Occupancy {
        Instances::occupancy(self)
    }

    fn has_held(&self, slot: u32, since: Occupancy) -> bool {
        self.held_since(slot, since).is_some()
    }
}

/// A part made of its sources and a closure that draws their ids.
///
/// Every object of those sources counts as present. The closure is not called while all of them are
/// ignored. With several sources, it draws each by [`Pick::draw`], or asks `Pick::includes` about it.
///
/// It keeps no copy of the camera, so the closure binds the host's own groups. That is exact as long as
/// the host writes their buffers only when it draws a frame. It rules out a camera buffer that is
/// written between frames, or that several views share: for those, implement [`Pickable`] and bind the
/// [`snapshot`](Probe::snapshot).
pub fn pickable(
    sources: &[Source],
    draw_ids: impl Fn(&mut Pick<'_>) -> Result<(), PickerError>,
) -> impl Pickable {
    Closure { sources, draw_ids }
}

struct Closure<'a, F> {
    sources: &'a [Source],
    draw_ids: F,
}

impl<F: Fn(&mut Pick<'_>) -> Result<(), PickerError>> Pickable for Closure<'_, F> {
    fn sources(&self) -> Option<Vec<Source>> {
        Some(self.sources.into())
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        // The picker checks that too, but not for a part that another wraps.
        if self.sources.iter().any(|&source| pick.includes(source)) {
            (self.draw_ids)(pick)?;
        }
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.sources.contains(&object.source)
    }
}
