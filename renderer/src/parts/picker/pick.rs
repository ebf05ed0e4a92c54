//! What a part of the scene is handed while it is picked.

use std::collections::BTreeSet;

use becalm_picking::{Mode, Source, View, Window};
use wgpu::BufferUsages;

use super::inputs::PassInputs;
use super::scope::{Points, Scope};
use super::settings::{PickerConfig, PickerError, Settings, check_binding};
use super::snapshot::DrawnPart;
use super::unnamed::Watch;
use crate::FrameLog;

/// The last drawn frame, for the methods of [`Pickable`](crate::Pickable) that draw nothing.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pub(super) scope: &'a Scope,
    pub(super) window: Window,
    pub(super) settings: &'a Settings,
    pub(super) part: &'a DrawnPart,
}

impl<'a> Probe<'a> {
    /// The camera and size of the frame.
    pub fn view(&self) -> &'a View {
        &self.scope.view
    }

    /// The pixels that are asked about.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The part's uniform block in that frame.
    pub fn snapshot(&self) -> &'a [u8] {
        &self.part.uniforms
    }

    /// The block that `log` had for this view in that frame.
    ///
    /// A layer reads this and not the [`snapshot`](Self::snapshot), which is another's block if a host
    /// has wrapped the layer in a part of its own. Such a part should return the log from its
    /// [`frames`](crate::Pickable::frames). Otherwise the picker has no copy, and the block lasts only until
    /// the layer is prepared with other settings for this camera, or for 64 other cameras.
    pub fn logged(&self, log: &'a FrameLog) -> &'a [u8] {
        self.part.logged(log, self.view())
    }

    /// The picker's configuration.
    pub fn config(&self) -> &'a PickerConfig {
        &self.settings.config
    }

    /// Whether `source` takes part: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.settings.mode(source) != Mode::Ignored
    }
}

/// One part's turn in an id pass.
///
/// The target is only as large as the [`window`](Self::window), and its viewport is already set so
/// that clip positions need no change. A fragment's `position.xy` is relative to the window, except in
/// older Safari, where it is relative to the view.
#[derive(Debug)]
pub struct Pick<'a> {
    pub(super) pass: wgpu::RenderPass<'a>,
    pub(super) inputs: &'a mut PassInputs,
    pub(super) points: &'a mut Points,
    pub(super) probe: Probe<'a>,
    pub(super) padding_px: f32,
    pub(super) turn: Turn,
}

/// What a part has done in its turn so far. It lets the picker save work, and decides no hit.
#[derive(Debug, Default)]
pub(super) struct Turn {
    pub(super) is_blended: bool,
    pub(super) asked_phase: bool,
    named_points: bool,
    /// Whether it took the pass once it had the padding.
    pub(super) may_have_drawn_points: bool,
    /// Whether it took the pass before that.
    pub(super) drew_surfaces: bool,
    /// Whether a search gave it candidates.
    pub(super) searched: bool,
    pub(super) watch: Watch,
}

impl<'a> Pick<'a> {
    /// The pass to draw in, with a pipeline from [`Picker::id_pipeline`](crate::Picker::id_pipeline).
    /// Leave the viewport and the scissor as they are. Take it only when there is something to draw, and for
    /// points only after [`pad`](Self::pad): the picker can then save a pass, though no answer changes.
    ///
    /// A pipeline of your own making has one target of [`ID_FORMAT`](crate::ID_FORMAT), one sample, and
    /// the depth state of [`pick_depth`](crate::pick_depth), or none in painter's order.
    pub fn pass(&mut self) -> &mut wgpu::RenderPass<'a> {
        if self.turn.named_points || self.turn.watch.has_read_padding() {
            self.turn.may_have_drawn_points = true;
        } else {
            self.turn.drew_surfaces = true;
        }
        self.turn.watch.draws();
        &mut self.pass
    }

    /// The picker's configuration.
    pub fn config(&self) -> &'a PickerConfig {
        self.probe.config()
    }

    /// The camera and size of the frame.
    pub fn view(&self) -> &'a View {
        self.probe.view()
    }

    /// The pixels that this pick looks at.
    pub fn window(&self) -> Window {
        self.probe.window()
    }

    /// The priority of `source`, if it can be hit.
    pub fn priority(&self, source: Source) -> Option<i32> {
        self.probe.settings.priority(source)
    }

    /// Names `source` as points, and gives the physical pixels to add to their least radius. Call it in
    /// each `draw_ids` that may draw them. A source that is not named is a surface.
    ///
    /// A point that shows beats one that reaches the pixel only by padding, so the scene may be drawn
    /// twice. This is 0 in the pass that draws the picture as it was, and for a source that can be no
    /// hit. Give none to points that have been removed since the frame, or their padding can cover
    /// that of the others.
    ///
    /// The detail of a named source's texels is reserved. It is 0, as `pick_texel` leaves it, or for a point
    /// that grows by less than this, as [`Padding::new`](becalm_picking::Padding::new) describes.
    pub fn pad(&mut self, source: Source) -> f32 {
        self.points.named.insert(source);
        self.turn.named_points = true;
        if self.priority(source).is_some() { self.padding_px } else { 0.0 }
    }

    /// Whether to draw `source`: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.turn.watch.asked_about(source);
        self.probe.includes(source)
    }

    /// Whether this is the phase for blended surfaces, which follows every part's opaque ones.
    ///
    /// Only a part that asks has that phase, as a second call of its `draw_ids`. As in the picture,
    /// blended surfaces test depth and write none, so the one drawn on top is picked: turn
    /// `depth_write_enabled` off in [`pick_depth`](crate::pick_depth).
    pub fn is_blended_phase(&mut self) -> bool {
        self.turn.asked_phase = true;
        self.turn.is_blended
    }

    /// The indices of `source` that a question leaves out, and that should not be drawn.
    pub fn left_out(&self, source: Source) -> &'a BTreeSet<u32> {
        self.probe.scope.left_out.get(&source).unwrap_or(const { &BTreeSet::new() })
    }

    /// What [`Pickable::uniforms`](crate::Pickable::uniforms) gave when the frame was drawn.
    pub fn snapshot(&self) -> &'a [u8] {
        self.probe.snapshot()
    }

    /// The block that `log` had for this view in that frame. See [`Probe::logged`].
    pub fn logged(&self, log: &'a FrameLog) -> &'a [u8] {
        self.probe.logged(log)
    }

    /// Sets bind group `group`, of [`uniform_layout`](crate::uniform_layout), to a copy of `bytes`
    /// in a buffer of the picker's. Usually they are the [`snapshot`](Self::snapshot).
    ///
    /// # Errors
    /// If the device has no such group, or cannot bind so many bytes.
    pub fn bind_uniforms(&mut self, group: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(group, self.inputs.limits.max_bind_groups)?;
        self.inputs.check_uniforms(bytes)?;
        self.pass.set_bind_group(group, self.inputs.stage_uniforms(bytes)?, &[]);
        Ok(())
    }

    /// How many more bytes [`bind_candidates`](Self::bind_candidates) takes in this pick.
    pub fn candidate_room(&self) -> usize {
        self.inputs.candidate_room()
    }

    /// Sets vertex buffer `slot` to a copy of `bytes` in a buffer of the picker's. No bytes set
    /// nothing.
    ///
    /// # Errors
    /// If the device has no such slot, or they do not fit. Draw everything then, from the buffers
    /// that the frame used.
    pub fn bind_candidates(&mut self, slot: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(slot, self.inputs.limits.max_vertex_buffers)?;
        let room = self.candidate_room();
        if bytes.len() > room {
            return Err(PickerError::Overflow { bytes: bytes.len(), room });
        }
        self.bind_list(slot, bytes)
    }

    /// The same for bytes that must be drawn however many they are. What does not fit gets a buffer
    /// for this pick alone.
    ///
    /// # Errors
    /// If the device has no such slot, or no buffer so large.
    pub fn bind_list(&mut self, slot: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(slot, self.inputs.limits.max_vertex_buffers)?;
        if !bytes.is_empty() {
            self.pass.set_vertex_buffer(slot, self.inputs.stage(BufferUsages::VERTEX, bytes)?);
        }
        Ok(())
    }

    /// Sets the index buffer to a copy of `indices`. No indices set nothing.
    ///
    /// # Errors
    /// If the device has no buffer so large.
    pub fn bind_indices(&mut self, indices: &[u32]) -> Result<(), PickerError> {
        if !indices.is_empty() {
            let slice = self.inputs.stage(BufferUsages::INDEX, bytemuck::cast_slice(indices))?;
            self.pass.set_index_buffer(slice, wgpu::IndexFormat::Uint32);
        }
        Ok(())
    }
}
