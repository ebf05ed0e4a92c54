//! What a part of the scene is handed while it is picked.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use becalm_picking::{Mode, Object, Source, View, Window};
use wgpu::BufferUsages;

use super::settings::{PickerConfig, PickerError, Settings, check_binding};
use super::{
    conduct::Conduct,
    inputs::PassInputs,
    snapshot::{Cast, DrawnPart},
};
use crate::FrameLog;

/// What one pick is about. It stays with the pick, since frames may be drawn before that lands.
#[derive(Debug)]
pub(super) struct Scope {
    pub(super) view: View,
    pub(super) window: Window,
    pub(super) cast: Cast,
    /// For each source, the indices that a question leaves out.
    pub(super) left_out: BTreeMap<Source, BTreeSet<u32>>,
    /// Sources to treat as ignored.
    pub(super) omitted: Vec<Source>,
}

impl Scope {
    pub(super) fn leaves_out(&self, object: &Object) -> bool {
        self.left_out.get(&object.source).is_some_and(|indices| indices.contains(&object.index))
    }
}

/// The last drawn frame, for the methods of [`Pickable`](crate::Pickable) that draw nothing.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pub(super) scope: &'a Scope,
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
        self.scope.window
    }

    /// The part's uniform block in that frame.
    pub fn snapshot(&self) -> &'a [u8] {
        &self.part.uniforms
    }

    /// The block that `log` had for this view in that frame.
    ///
    /// A layer reads this and not the [`snapshot`](Self::snapshot), which is another's block if a host
    /// has wrapped the layer in a part of its own.
    pub fn logged(&self, log: &'a FrameLog) -> &'a [u8] {
        if self.part.is_logged_by(log) {
            return &self.part.uniforms;
        }
        log.uniforms_for(self.view()).unwrap_or(log.uniforms())
    }

    /// The picker's id layout and depth direction.
    pub fn config(&self) -> &'a PickerConfig {
        &self.settings.config
    }

    /// Whether `source` takes part: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.settings.mode(source) != Mode::Ignored && !self.scope.omitted.contains(&source)
    }
}

/// An id pass in progress.
///
/// Its target is only as large as the [`window`](Self::window), and its viewport is already set so
/// that clip positions need no change. A fragment's `position.xy` is relative to the window.
#[derive(Debug)]
pub struct Pick<'a> {
    pub(super) pass: wgpu::RenderPass<'a>,
    pub(super) inputs: &'a mut PassInputs,
    pub(super) probe: Probe<'a>,
    pub(super) padding_px: f32,
    pub(super) conduct: Conduct,
}

impl<'a> Pick<'a> {
    /// The pass to draw in. Pipelines have one target of [`ID_FORMAT`](crate::ID_FORMAT), the depth
    /// state of [`pick_depth`](crate::pick_depth), and one sample. Leave the viewport as it is,
    /// and mind that a scissor is relative to the window.
    pub fn pass(&mut self) -> &mut wgpu::RenderPass<'a> {
        self.conduct.note_drawing();
        &mut self.pass
    }

    /// The picker's id layout and depth direction.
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
        self.probe.settings.mode(source).priority()
    }

    /// Physical pixels to add to the least radius of points. It is 0 in the pass that draws the picture
    /// as it was, for a region, and when seeing through.
    ///
    /// A point that shows beats one that reaches the pixel only by padding. Once a part has read this,
    /// all that it draws counts as points. So a part that has surfaces too must draw them first, each
    /// source after asking whether the pick [`includes`](Self::includes) it.
    pub fn padding_px(&self) -> f32 {
        self.conduct.turn.read_padding.store(true, Ordering::Relaxed);
        self.padding_px
    }

    /// Whether to draw `source`: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.conduct.turn.source.store(source.get().wrapping_add(1), Ordering::Relaxed);
        self.probe.includes(source)
    }

    /// Whether this is the phase for blended surfaces, which follows every part's opaque ones.
    ///
    /// Only a part that asks has that phase, as a second call of its `draw_ids`. As in the picture,
    /// blended surfaces test depth and write none, so the one drawn on top is picked: turn
    /// `depth_write_enabled` off in [`pick_depth`](crate::pick_depth).
    pub fn is_blended_phase(&mut self) -> bool {
        self.conduct.turn.asked_phase = true;
        self.conduct.turn.is_blended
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

    /// Names `source` as points, and gives the physical pixels to add to their least radius.
    pub fn pad(&mut self, source: Source) -> f32 {
        let padding_px = self.padding_px();
        if self.priority(source).is_some() { padding_px } else { 0.0 }
    }

    /// Sets bind group `group`, of [`uniform_layout`](crate::uniform_layout), to a copy of `bytes`
    /// in a buffer of the picker's. Usually they are the [`snapshot`](Self::snapshot).
    ///
    /// # Errors
    /// If the device has no such group, or cannot bind so many bytes.
    pub fn bind_uniforms(&mut self, group: u32, bytes: &[u8]) -> Result<(), PickerError> {
        check_binding(group, self.inputs.limits.max_bind_groups)?;
        self.inputs.check_uniforms(bytes)?;
        self.pass.set_bind_group(group, self.inputs.stage_uniforms(bytes), &[]);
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
