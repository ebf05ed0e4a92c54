//! What a part of the scene is handed while it is picked.

use std::sync::atomic::Ordering;

use becalm_picking::{LogicalPos, Mode, Object, Source, View, Window};
use wgpu::BufferUsages;

use super::conduct::{Aim, Conduct};
use super::inputs::PassInputs;
use super::settings::{PickerConfig, PickerError, Settings, check_binding};

/// Why a pick drew all of a source, at about the cost of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Slow {
    /// It has no index yet. See [`Cloud::build_index`](crate::Cloud::build_index).
    #[error("it has no index")]
    NoIndex,
    /// Its candidates do not fit in [`PickerConfig::candidate_bytes`].
    #[error("its candidates do not fit")]
    Overflow,
    /// Its search could prune too little, and gave up.
    #[error("its search gave up")]
    GaveUp,
    /// It was prepared for a viewport of another size than the picker's `View` has.
    #[error("it was prepared for another viewport")]
    OtherView,
}

/// The last drawn frame, for a question that draws nothing.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pub(super) view: &'a View,
    pub(super) snapshot: &'a [u8],
    pub(super) config: &'a PickerConfig,
    pub(super) settings: &'a Settings,
    /// Sorted.
    pub(super) except: &'a [Object],
    pub(super) omitted: &'a [Source],
}

impl<'a> Probe<'a> {
    /// The camera and size of the frame.
    pub fn view(&self) -> &'a View {
        self.view
    }

    /// The part's uniform block in that frame.
    pub fn snapshot(&self) -> &'a [u8] {
        self.snapshot
    }

    /// The picker's id layout and depth direction.
    pub fn config(&self) -> &'a PickerConfig {
        self.config
    }

    /// Whether `source` takes part: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.settings.mode(source) != Mode::Ignored && !self.omitted.contains(&source)
    }

    pub(super) fn leaves_out(&self, source: Source, index: u32) -> bool {
        self.except.binary_search_by_key(&(source, index), |it| (it.source, it.index)).is_ok()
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
    pub(super) window: Window,
    pub(super) padding_px: f32,
    /// The part whose turn it is, and whether that is for its blended surfaces.
    pub(super) turn: (usize, bool),
    pub(super) conduct: Conduct,
    pub(super) aim: &'a mut Option<Aim>,
    pub(super) slow: &'a mut Option<(Source, Slow)>,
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
        self.probe.config
    }

    /// The camera and size of the frame.
    pub fn view(&self) -> &'a View {
        self.probe.view
    }

    /// The pixels that this pick looks at.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The part of the window that still matters, now that other parts may have narrowed the pick.
    /// Search this for candidates.
    pub fn reach(&self) -> Window {
        let narrowed = self
            .narrowed()
            .and_then(|(pointer, radius_px)| self.view().window_at(pointer, radius_px as u32));
        narrowed.unwrap_or(self.window)
    }

    pub(super) fn narrowed(&self) -> Option<(LogicalPos, f32)> {
        self.aim
            .as_ref()
            .map(|aim| (aim.pointer, aim.radius_for(self.probe.settings.top_priority())))
    }

    /// The priority of `source`, if it can be hit.
    pub fn priority(&self, source: Source) -> Option<i32> {
        self.probe.settings.mode(source).priority()
    }

    /// The pointer, and the radius in physical pixels within which `source` can still win, if it may
    /// [`narrow`](Self::narrow) this pick: it can be hit, and the pick is at a position and on its first try.
    pub fn aim(&self, source: Source) -> Option<(LogicalPos, f32)> {
        let aim = self.aim.as_ref()?;
        Some((aim.pointer, aim.radius_for(self.priority(source)?)))
    }

    /// After [`aim`](Self::aim), says that a hit on `source` is expected within this distance of the
    /// pointer's pixel. Farther out, what has no higher priority may then be left undrawn. If there is
    /// no such hit, the picker tries once more with no aim, so a wrong guess costs only time.
    pub fn narrow(&mut self, source: Source, radius_px: f32) {
        if let (Some(priority), Some(aim)) = (self.priority(source), &mut *self.aim)
            && radius_px < aim.radius_for(priority)
        {
            aim.narrowed.push((radius_px, priority));
        }
    }

    /// Physical pixels to add to the least radius of points. It is 0 for a region.
    ///
    /// A point that shows beats one that reaches there only by padding, and reading this is what marks
    /// points: all that the part draws from then on. A part that has surfaces too must draw them first,
    /// each source after asking whether the pick [`includes`](Self::includes) it.
    pub fn padding_px(&self) -> f32 {
        self.conduct.turn.read_padding.store(true, Ordering::Relaxed);
        self.padding_px
    }

    /// Whether to draw `source`: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.conduct.turn.source.store(source.get(), Ordering::Relaxed);
        self.conduct.turn.asked.store(true, Ordering::Relaxed);
        self.probe.includes(source)
    }

    /// Whether this is the phase for blended surfaces. Once a part has asked, the default
    /// [`draw_blended_ids`](crate::Pickable::draw_blended_ids) calls its `draw_ids` again. That keeps
    /// a layer whole behind a wrapper that forwards only `draw_ids`.
    pub fn is_blended_phase(&mut self) -> bool {
        self.conduct.phased.push(self.turn.0);
        self.turn.1
    }

    /// Whether a question leaves this object out, so that it should not be drawn.
    pub fn leaves_out(&self, source: Source, index: u32) -> bool {
        self.probe.leaves_out(source, index)
    }

    /// All that it leaves out, in order.
    pub fn left_out(&self) -> &'a [Object] {
        self.probe.except
    }

    /// Tells [`Picker::slow_pick`](crate::Picker::slow_pick) that all of `source` was drawn.
    pub fn drew_everything(&mut self, source: Source, why: Slow) {
        self.slow.get_or_insert((source, why));
    }

    /// What [`Pickable::uniforms`](crate::Pickable::uniforms) gave when the frame was drawn.
    pub fn snapshot(&self) -> &'a [u8] {
        self.probe.snapshot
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
