//! What a part of the scene is handed while it is picked.

use std::sync::atomic::{AtomicBool, Ordering};

use becalm_picking::{LogicalPos, Mode, Object, Source, View, Window};
use wgpu::BufferUsages;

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
        self.settings.mode(source) != Mode::Ignored
    }

    pub(super) fn leaves_out(&self, source: Source, index: u32) -> bool {
        self.except.binary_search_by_key(&(source, index), |it| (it.source, it.index)).is_ok()
    }
}

/// The circle to which a pick has been narrowed so far, and the priority that may narrow it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    pub(super) pointer: LogicalPos,
    pub(super) radius_px: f32,
    pub(super) priority: i32,
}

/// What the parts did in one pass.
#[derive(Debug, Default)]
pub(super) struct PassReport {
    /// The parts that read the padding, which are those that draw points.
    pub(super) padded: Vec<usize>,
    /// Whether such a part may have drawn, and whether another may.
    pub(super) drew_points: bool,
    pub(super) drew_surfaces: bool,
    pub(super) point_covers_pointer: bool,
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
    pub(super) padding_was_read: AtomicBool,
    pub(super) pass_was_used: bool,
    pub(super) report: PassReport,
    pub(super) aim: &'a mut Option<Aim>,
    pub(super) slow: &'a mut Option<(Source, Slow)>,
}

impl<'a> Pick<'a> {
    /// The pass to draw in. Pipelines have one target of [`ID_FORMAT`](crate::ID_FORMAT), the depth
    /// state of [`pick_depth`](crate::pick_depth), and one sample. Leave the viewport as it is,
    /// and mind that a scissor is relative to the window.
    pub fn pass(&mut self) -> &mut wgpu::RenderPass<'a> {
        self.pass_was_used = true;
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
        let narrowed =
            self.aim.and_then(|aim| self.view().window_at(aim.pointer, aim.radius_px as u32));
        narrowed.unwrap_or(self.window)
    }

    /// The pointer and the radius in physical pixels, if `source` may [`narrow`](Self::narrow) this
    /// pick: it has the top priority, and the pick has a radius and is on its first try.
    pub fn aim(&self, source: Source) -> Option<(LogicalPos, f32)> {
        let priority = self.probe.settings.mode(source).priority();
        self.aim
            .filter(|aim| aim.radius_px > 0.0 && priority == Some(aim.priority))
            .map(|aim| (aim.pointer, aim.radius_px))
    }

    /// After [`aim`](Self::aim), says that a hit is expected within this distance of the pointer's
    /// pixel, and that what lies farther may be left undrawn. If there is none, the picker tries once
    /// more with no aim, so a wrong guess costs time and never the answer.
    pub fn narrow(&mut self, radius_px: f32) {
        if let Some(aim) = self.aim {
            aim.radius_px = aim.radius_px.min(radius_px);
        }
    }

    /// Physical pixels to add to the least radius of points. It is 0 for a region.
    ///
    /// Reading it marks all of this part as points, which where they show beat a point that reaches
    /// there only by padding. So keep points and surfaces in `Pickable`s of their own.
    pub fn padding_px(&self) -> f32 {
        self.padding_was_read.store(true, Ordering::Relaxed);
        self.padding_px
    }

    /// Whether to draw `source`: not if it is [`Mode::Ignored`].
    pub fn includes(&self, source: Source) -> bool {
        self.probe.includes(source)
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
