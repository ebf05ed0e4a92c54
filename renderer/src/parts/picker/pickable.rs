//! How geometry takes part in picks.

use becalm_instancing::{AttributeSet, Instances, Occupancy};
use becalm_picking::{Lasso, Object, PickerConfig, Source, Window};

use super::{error::PickerError, pick::Pick, snapshot::Probe};
use crate::FrameLog;

/// Everything that can be hit or can hide, in the order of drawing.
pub(super) type Scene<'a> = &'a [&'a dyn Pickable];

/// Geometry that can draw its ids: a *part* of the scene. The layers are parts, and [`pickable`] makes one
/// from a closure. Implement this when objects come and go, or for the optional methods.
///
/// Each [`Source`] belongs to one part, whose pipelines may share it. Two methods are required, and they are
/// enough for hover, clicks, presses and finding what is visible in a region. The picker calls a part in this
/// order:
///
/// 1. [`Picker::frame_drawn`](crate::Picker::frame_drawn) checks [`suits`](Self::suits), and then records the
///    [`uniforms`](Self::uniforms), the [`sources`](Self::sources) and the [`revision`](Self::revision).
/// 2. That call and [`Picker::update`](crate::Picker::update) make picks for as long as the revision is
///    unchanged. A pass calls every part's [`draw_ids`](Self::draw_ids), and then calls it again for the
///    parts that have blended surfaces. If a part has points that it pads with [`Pick::pad`], there may be
///    more passes. The picker submits them itself, after all that was submitted before.
/// 3. A later `update` reads the ids back, and asks [`contains`](Self::contains) about each.
///
/// The picker can tell two parts apart only if they have a [`FrameLog`]. **If you replace one part with
/// another and they have none, give the new one a different `revision`.**
///
/// Everything else is optional:
///
/// | For | Implement | Without |
/// |---|---|---|
/// | A camera buffer that is written between frames | [`uniforms`](Self::uniforms) | Picks see its newest contents and name wrong objects, unless you take the camera from `Pick::view` |
/// | Errors for a wrong source, and cheap clicks with a radius | [`sources`](Self::sources) | Objects with a wrong source are silently missed, and a click draws everything within its radius |
/// | Instance slots that are reused | [`store`](Self::store) | A click in flight may name the slot's next instance, unless that has another tag |
/// | Several views of one part | [`frames`](Self::frames) | The part's uniforms must suit every view |
/// | A question with `except` | Ask `Pick::left_out` or `leaves_out` | The question fails if one of them shows |
/// | A question with `through`, at a position | [`objects_at`](Self::objects_at), [`draw_objects`](Self::draw_objects) | The question fails, unless all its sources are occluders or ignored |
/// | A question with `through`, in a rectangle or lasso | [`objects_in`](Self::objects_in) | Likewise |
/// | A lasso that takes visible objects by their centres | [`centre_of`](Self::centre_of) | An object counts by any of its pixels |
/// | A cheap [`Outline`](crate::Outline) | `draw_objects` and [`window_of`](Self::window_of) | The whole part is drawn for each outline, unless its ids are kept |
pub trait Pickable {
    /// Draws the ids of what the last frame drew, in the same order. It may leave out whatever cannot show in
    /// [`Pick::reach`]. Do not write to a buffer that frames read.
    ///
    /// It may also draw what the frame did not, such as a fat handle around a thin line, with the line's id.
    /// Draw that first, or behind, so that it covers nothing that is visible.
    ///
    /// # Errors
    /// Those of `pick`. The pick then ends in an `Event::Failed`.
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError>;

    /// Whether `object` belongs to this part and has not been removed. An object that no part contains is
    /// never a hit, though it still hides what is behind it.
    fn contains(&self, object: &Object) -> bool;

    /// The uniform block of the frame just drawn. The picker copies it as the [`snapshot`](Probe::snapshot),
    /// so later changes do not move a pick.
    fn uniforms(&self) -> &[u8] {
        &[]
    }

    /// The sources that it draws, if it can list them. [`Pick::draw`] then refuses a pipeline of any other
    /// source. The picker cannot see which sources a plain wgpu pipeline writes, so a wrong one there is
    /// reported only when a pick finds it, and only if every part of the scene lists its sources. See
    /// [`Part::sources`](becalm_picking::Part::sources).
    fn sources(&self) -> Option<Vec<Source>> {
        None
    }

    /// A number that changes with every upload to a buffer that [`draw_ids`](Self::draw_ids) reads, such as
    /// [`Mirror::revision`](crate::Mirror::revision). When it changes, picks wait until a frame has shown the
    /// upload, and [`Picker::needs_frame`](crate::Picker::needs_frame) says so. The default suits geometry
    /// that stays still, or that is changed only in the submission that draws it.
    fn revision(&self) -> u64 {
        0
    }

    /// The [`Instances`] whose slots are the indices of a source, as in `Some((CUBES, &self.cubes))`. A pick
    /// then never names a slot that has been freed or reused since its frame, and the shader needs no tag. If
    /// a hit that you hold on to must also tell a slot's instances apart, see
    /// [`Mirror::generations`](crate::Mirror::generations).
    fn store(&self) -> Option<(Source, &dyn Store)> {
        None
    }

    /// Whether it was made for this id layout, depth direction and order. If not, the frame is refused. The
    /// default does not check.
    fn suits(&self, _config: &PickerConfig) -> bool {
        true
    }

    /// Its log of uniforms by camera, if it keeps one. A part that wraps a layer returns the layer's. The
    /// picker then takes each view's uniforms from the log, and needs a frame when the log's revision or the
    /// part's own changes. It also refuses a part that was made on another device, though wgpu can tell
    /// devices apart only within one `Instance`.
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

    /// The world position that decides whether one of this part's objects is inside a lasso. It is asked for
    /// when the ids have been read back, so in a moving scene it may be a frame newer than they are.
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
/// ```
/// use becalm_renderer::{IdPipeline, Pickable, pickable, picking::Source};
///
/// const SOURCES: &[Source] = &[Source::new(0), Source::new(1)];
///
/// /// `batches` has each pipeline with its number of instances, in the order of drawing.
/// fn part(batches: &[(IdPipeline, u32)]) -> impl Pickable + '_ {
///     pickable(SOURCES, move |pick| {
///         for (ids, count) in batches {
///             pick.draw(ids, |pick| {
///                 pick.pass().draw(0..6, 0..*count);
///                 Ok(())
///             })?;
///         }
///         Ok(())
///     })
/// }
/// ```
///
/// It costs nothing to make, so make it anew for each call. If a method makes it from `&self`, keep the
/// picker outside that struct, since the picker is borrowed mutably at the same time. An engine whose drawing
/// needs `&mut` can note each draw's bind groups and buffers as it records the frame, and replay them in the
/// closure: wgpu's handles are cheap to clone.
///
/// Every object of those sources counts as present. The closure is not called while all of them are ignored.
/// With several sources, draw each through [`Pick::draw`], or check `Pick::includes` for it.
///
/// It keeps no copy of the camera or of any other uniform, so the closure binds your own bind groups. That is
/// exact as long as you write their buffers only when you draw a frame of this view. For a camera buffer that
/// is written between frames, or that several views share, implement [`Pickable`] and bind the
/// [`snapshot`](Probe::snapshot), as `examples/host_points.rs` does.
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
