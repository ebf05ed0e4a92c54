//! How geometry takes part in picks.

use becalm_picking::{Lasso, Object, View, Window};

use super::pick::{Pick, Probe};
use super::settings::{PickerConfig, PickerError};

/// Geometry that can draw its ids. The layers implement it, and so does a host with its own shaders.
///
/// A [`Source`](becalm_picking::Source) belongs to one `Pickable`. Three methods are required, and
/// give hover, clicks, presses and what is visible in a region. The picker calls them in this order:
///
/// 1. [`Picker::frame_drawn`](crate::Picker::frame_drawn) asks [`suits`](Self::suits) and
///    [`device`](Self::device), then keeps [`uniforms_for`](Self::uniforms_for),
///    [`contents`](Self::contents) and [`identity`](Self::identity).
/// 2. [`Picker::update`](crate::Picker::update) makes picks while those last two stand. In one pass it
///    calls every part's [`draw_ids`](Self::draw_ids), then every part's
///    [`draw_blended_ids`](Self::draw_blended_ids). If a part read [`Pick::padding_px`], which is 0
///    in that pass, it may be drawn in another pass with the padding.
///    It submits the passes itself, after all that was submitted before.
/// 3. A later `update` reads the ids back, and asks [`contains`](Self::contains) about each.
///
/// The rest are for tools, and a part without them takes a lesser part:
///
/// | For | Implement | Without |
/// |---|---|---|
/// | Leaving objects out | Ask [`Pick::leaves_out`] | They are no hit, but hide what is behind them |
/// | Everything at a position | [`objects_at`](Self::objects_at), [`draw_objects`](Self::draw_objects) | Its front-most object only |
/// | Seeing through a lasso | [`objects_in`](Self::objects_in) | None of its objects |
/// | What is visible in a lasso | [`centre_of`](Self::centre_of) | An object counts by any of its pixels |
/// | An [`Outline`](crate::Outline) | `draw_objects`, and [`window_of`](Self::window_of) for speed | No outline |
pub trait Pickable {
    /// The uniform block of the frame just drawn. The picker copies it, so later changes do not move
    /// a pick.
    fn uniforms(&self) -> &[u8];

    /// Draws the ids of the last frame, or of all in it that can show in [`Pick::reach`], in the
    /// picture's order. Write no buffer that a frame reads.
    ///
    /// # Errors
    /// Those of `pick`. The pick then ends in an `Event::Failed`.
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError>;

    /// Whether `object` is one of these and has not been removed. If no `Pickable` says so, it
    /// hides what is behind it and is no hit.
    fn contains(&self, object: &Object) -> bool;

    /// Draws the ids of blended surfaces, in the picture's order. As there, they test depth and write
    /// none, so the one drawn on top is picked: turn `depth_write_enabled` off in
    /// [`pick_depth`](crate::pick_depth).
    ///
    /// # Errors
    /// As for `draw_ids`.
    fn draw_blended_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        if pick.conduct.phased.contains(&pick.turn.0) { self.draw_ids(pick) } else { Ok(()) }
    }

    /// A number that changes with every upload to a buffer that [`draw_ids`](Self::draw_ids) reads.
    /// The default suits geometry that stays still.
    fn revision(&self) -> u64 {
        0
    }

    /// Picks wait until a frame has been drawn with this number. The default is the revision. A part
    /// that is drawn in several views must leave its camera out; a [`FrameLog`](crate::FrameLog) does.
    fn contents(&self) -> u64 {
        self.revision()
    }

    /// The uniform block with which `view` was drawn, if other cameras may have been prepared since.
    /// `None` refuses the frame. The default is [`uniforms`](Self::uniforms).
    fn uniforms_for(&self, _view: &View) -> Option<&[u8]> {
        Some(self.uniforms())
    }

    /// A number that differs in a part that replaces this one, so that a pick of the old one names
    /// nothing in the new. The default suits a part that is never replaced.
    fn identity(&self) -> u64 {
        0
    }

    /// Whether it was made for this id layout and depth direction. If not, the frame is refused. The
    /// default does not check.
    fn suits(&self, _config: &PickerConfig) -> bool {
        true
    }

    /// The device that it was made on, so that another's picker can refuse it. wgpu tells devices
    /// apart only within one `Instance`.
    fn device(&self) -> Option<&wgpu::Device> {
        None
    }

    /// The objects that may show in `window`, hidden or not, each with the nearest depth that it can
    /// have. The nearest `most` are enough. Of two at one depth, the one that shows comes first.
    fn objects_at(
        &self,
        _probe: &Probe<'_>,
        _window: Window,
        _most: usize,
    ) -> Option<Vec<(Object, f32)>> {
        None
    }

    /// The drawn objects whose centre `lasso` [contains](Lasso::contains), hidden or not.
    fn objects_in(&self, _probe: &Probe<'_>, _lasso: &Lasso) -> Option<Vec<Object>> {
        None
    }

    /// The world position by which a lasso judges an object that it contains. It is asked when the
    /// pixels come back, so in a moving scene it may be a frame newer than they are.
    fn centre_of(&self, _object: &Object) -> Option<[f32; 3]> {
        None
    }

    /// Draws the ids of just these, which it contains, with their blended surfaces. The window may
    /// lie anywhere in the target, so set no scissor and do not rely on `position.xy`.
    ///
    /// # Errors
    /// As for `draw_ids`.
    fn draw_objects(&self, _pick: &mut Pick<'_>, _objects: &[Object]) -> Result<(), PickerError> {
        Ok(())
    }

    /// The pixels that these, which it contains, may cover: see [`View::window_of`]. `None` means that
    /// they are out of view. The default is the whole view.
    fn window_of(&self, probe: &Probe<'_>, _objects: &[Object]) -> Option<Window> {
        Some(probe.view().full_window())
    }
}
