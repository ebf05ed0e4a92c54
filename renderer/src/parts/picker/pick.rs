//! How geometry takes part in a pick.

use becalm_picking::{Mode, Object, Source, View, Window};

use super::buffers::Buffers;
use super::settings::{PickerConfig, PickerError, Settings, check_binding};

/// Geometry that can draw its ids. The layers implement it, and so does a host with its own shaders.
///
/// A [`Source`] belongs to one `Pickable`.
pub trait Pickable {
    /// The uniform block of the frame just drawn. [`Picker::frame_drawn`](crate::Picker::frame_drawn)
    /// copies it, so later changes do not move a pick.
    fn uniforms(&self) -> &[u8];

    /// A number that changes with every upload to a buffer that [`draw_ids`](Self::draw_ids) reads.
    /// Picks wait until a frame has been drawn with it. The default suits geometry that stays still.
    fn revision(&self) -> u64 {
        0
    }

    /// Whether it was made for this id layout and depth direction. If not,
    /// [`Picker::frame_drawn`](crate::Picker::frame_drawn) refuses it. The default does not check.
    fn suits(&self, _config: &PickerConfig) -> bool {
        true
    }

    /// Draws the ids of the last frame, or of all in it that reaches [`Pick::window`].
    ///
    /// # Errors
    /// Those of `pick`. The pick then ends in an `Event::Failed`.
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError>;

    /// Whether `object` is one of these and has not been removed. If no `Pickable` says so, it
    /// hides what is behind it and is no hit.
    fn contains(&self, object: &Object) -> bool;
}

/// An id pass in progress.
///
/// Its target is only as large as the [`window`](Self::window), and its viewport is already set so
/// that clip positions need no change. A fragment's `position.xy` is relative to the window.
#[derive(Debug)]
pub struct Pick<'a> {
    pub(super) pass: wgpu::RenderPass<'a>,
    pub(super) buffers: &'a mut Buffers,
    pub(super) settings: &'a Settings,
    pub(super) config: &'a PickerConfig,
    pub(super) view: &'a View,
    pub(super) window: Window,
    pub(super) padding_px: f32,
    pub(super) snapshot: &'a [u8],
}

impl<'a> Pick<'a> {
    /// The pass to draw in. Pipelines have one target of [`ID_FORMAT`](crate::ID_FORMAT), the depth
    /// state of [`pick_depth`](crate::pick_depth), and one sample. Leave the viewport as it is,
    /// and mind that a scissor is relative to the window.
    pub fn pass(&mut self) -> &mut wgpu::RenderPass<'a> {
        &mut self.pass
    }

    /// The picker's id layout and depth direction.
    pub fn config(&self) -> &'a PickerConfig {
        self.config
    }

    /// The camera and size of the frame.
    pub fn view(&self) -> &'a View {
        self.view
    }

    /// The pixels that this pick looks at.
    pub fn window(&self) -> Window {
        self.window
    }

    /// Physical pixels to add to the least radius of points. It is 0 for a rectangle.
    pub fn padding_px(&self) -> f32 {
        self.padding_px
    }

    /// Whether to draw `source`: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.settings.mode(source) != Mode::Ignored
    }

    /// What [`Pickable::uniforms`] gave when the frame was drawn.
    pub fn snapshot(&self) -> &'a [u8] {
        self.snapshot
    }

    /// Sets bind group `group`, of [`uniform_layout`](crate::uniform_layout), to a copy of `bytes`
    /// in a buffer of the picker's. Usually they are the [`snapshot`](Self::snapshot).
    ///
    /// # Errors
    /// If the device has no such group, or cannot bind so many bytes.
    pub fn bind_uniforms(&mut self, group: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(group, self.buffers.limits.max_bind_groups)?;
        self.buffers.check_uniforms(bytes)?;
        self.pass.set_bind_group(group, self.buffers.stage_uniforms(bytes), &[]);
        Ok(())
    }

    /// How many more bytes [`bind_candidates`](Self::bind_candidates) takes in this pick.
    pub fn candidate_room(&self) -> usize {
        self.buffers.candidate_room()
    }

    /// Sets vertex buffer `slot` to a copy of `bytes` in a buffer of the picker's. No bytes set
    /// nothing.
    ///
    /// # Errors
    /// If the device has no such slot, or they do not fit. Draw everything then, from the buffers
    /// that the frame used.
    pub fn bind_candidates(&mut self, slot: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(slot, self.buffers.limits.max_vertex_buffers)?;
        let room = self.candidate_room();
        if bytes.len() > room {
            return Err(PickerError::Overflow { bytes: bytes.len(), room });
        }
        if !bytes.is_empty() {
            self.pass.set_vertex_buffer(slot, self.buffers.stage_candidates(bytes));
        }
        Ok(())
    }
}
