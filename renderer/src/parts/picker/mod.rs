//! The picker: the pointer state machine, wired to an id pass and its readback.

mod buffers;
mod flights;
mod pick;
mod readback;
mod settings;
mod snapshot;
mod target;

pub use pick::{Pick, Pickable};
pub use settings::{PickerConfig, PickerError};
pub use target::{ID_FORMAT, pick_depth};

use becalm_picking::{
    Answer, Event, Hit, Input, LogicalRect, Mode, Object, Pointer, PointerCounters, Source, View,
};

use buffers::Buffers;
use flights::Flights;
use readback::readback_bytes;
use settings::{MAX_RADIUS_PX, Settings, check_bytes};
use snapshot::Snapshot;
use target::IdTarget;

/// Turns pointer input into hover, click and selection events, for the picture on screen.
///
/// Call [`frame_drawn`](Self::frame_drawn) after each frame. Call [`update`](Self::update) after
/// frames, input and polls, then read [`next_event`](Self::next_event). Both take the same `scene`:
/// everything that can be hit or can hide, in the order of drawing and the same for each.
///
/// It never blocks, and writes no buffer but its own.
#[derive(Debug)]
pub struct Picker {
    config: PickerConfig,
    settings: Settings,
    pointer: Pointer,
    snapshot: Option<Snapshot>,
    buffers: Buffers,
    flights: Flights,
    image: Option<IdTarget>,
    image_is_current: bool,
}

impl Picker {
    /// A picker that has seen no frame.
    ///
    /// # Errors
    /// If the candidate buffer is larger than the device allows.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        config: PickerConfig,
    ) -> Result<Self, PickerError> {
        check_bytes(config.candidate_bytes, device.limits().max_buffer_size)?;
        Ok(Self {
            config,
            settings: Settings::default(),
            pointer: Pointer::new(),
            snapshot: None,
            buffers: Buffers::new(device, queue, config.candidate_bytes),
            flights: Flights::default(),
            image: None,
            image_is_current: false,
        })
    }

    /// Takes the snapshot that picks answer for. Call it once the frame is submitted.
    ///
    /// # Errors
    /// If the viewport or a uniform block is larger than the device allows, or a part of `scene`
    /// does not [suit](Pickable::suits) this picker. The last snapshot then stands.
    pub fn frame_drawn(&mut self, view: View, scene: &[&dyn Pickable]) -> Result<(), PickerError> {
        let (viewport, max) = (view.viewport(), self.buffers.limits.max_texture_dimension_2d);
        if viewport.width.max(viewport.height) > max {
            return Err(PickerError::Viewport { viewport, max });
        }
        for (position, pickable) in scene.iter().enumerate() {
            if !pickable.suits(&self.config) {
                return Err(PickerError::Unsuited(position));
            }
            self.buffers.check_uniforms(pickable.uniforms())?;
        }
        self.snapshot = Some(Snapshot::take(self.snapshot.take(), view, self.config, scene));
        self.image_is_current = false;
        self.pointer.frame_drawn();
        Ok(())
    }

    /// Takes something that the pointer did. See [`Pointer::input`].
    pub fn input(&mut self, input: Input) {
        self.pointer.input(input);
    }

    /// Asks for the distinct objects visible in `rect`, with no padding.
    ///
    /// Hover does not wait for its answer, though the GPU takes the two in turn. It needs 36 bytes
    /// a pixel until it is answered, and fails if 16 a pixel are more than one buffer holds.
    pub fn select(&mut self, rect: LogicalRect) {
        self.pointer.select(rect);
    }

    /// Collects the picks that have finished, forgets removed objects, and submits the picks that
    /// are due. Those wait while it [needs a frame](Self::needs_frame).
    pub fn update(&mut self, scene: &[&dyn Pickable]) {
        let priority = |object: &Object| {
            let priority = self.settings.mode(object.source).priority();
            priority.filter(|_| scene.iter().any(|pickable| pickable.contains(object)))
        };
        while let Some((ticket, answer)) =
            self.flights.land(&self.buffers.device, self.config.ids, priority)
        {
            self.pointer.answer(ticket, answer);
        }
        if self.hover().is_some_and(|hit| priority(&hit.object).is_none()) {
            // Something else may be within the radius.
            self.pointer.refresh();
        }
        self.pointer.retain(|object| priority(object).is_some());

        let Some(snapshot) = self.snapshot.as_ref().filter(|frame| frame.is_of(scene)) else {
            return;
        };
        while let Some(request) = self.pointer.next_request() {
            let (settings, buffers) = (&self.settings, &mut self.buffers);
            let launched = self.flights.launch(request, snapshot, scene, settings, buffers);
            let failed = |error: PickerError| Some(Answer::Failed(error.to_string()));
            if let Some(answer) = launched.unwrap_or_else(failed) {
                self.pointer.answer(request.ticket, answer);
            }
        }
    }

    /// Whether a pick is in flight. If so, call [`wgpu::Device::poll`] (on the web, wait) and then
    /// [`update`](Self::update). If not, nothing is needed until the next input or frame.
    pub fn needs_poll(&self) -> bool {
        !self.flights.is_empty()
    }

    /// Whether picks are held until a frame is drawn: none has been, or `scene` has uploads that
    /// none has shown, as after an abandoned frame, or it is not the scene of the last frame.
    pub fn needs_frame(&self, scene: &[&dyn Pickable]) -> bool {
        self.snapshot.as_ref().is_none_or(|frame| !frame.is_of(scene))
    }

    /// The next piece of news.
    pub fn next_event(&mut self) -> Option<Event> {
        self.pointer.next_event()
    }

    /// The latest hit under the pointer.
    pub fn hover(&self) -> Option<Hit> {
        self.pointer.hover()
    }

    /// Whether a press has become a drag.
    pub fn is_dragging(&self) -> bool {
        self.pointer.is_dragging()
    }

    /// Totals so far.
    pub fn counters(&self) -> PointerCounters {
        self.pointer.counters()
    }

    /// Says how `source` takes part in picks, from now on.
    pub fn set_mode(&mut self, source: Source, mode: Mode) {
        if self.settings.modes.insert(source, mode).unwrap_or_default() != mode {
            self.settings_changed();
        }
    }

    /// Takes the covered pixel nearest the pointer, up to this many physical pixels away. The
    /// default is 0.
    ///
    /// # Errors
    /// If it is over 255, or its window is more than one of the device's buffers holds.
    pub fn set_radius_px(&mut self, radius_px: u32) -> Result<(), PickerError> {
        if radius_px > MAX_RADIUS_PX {
            return Err(PickerError::Radius(radius_px));
        }
        check_bytes(readback_bytes([2 * radius_px + 1; 2]), self.buffers.limits.max_buffer_size)?;
        if std::mem::replace(&mut self.settings.radius_px, radius_px) != radius_px {
            self.settings_changed();
        }
        Ok(())
    }

    /// Adds this many physical pixels to the least radius of points, of which the front-most
    /// wins. The default is 4.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_padding_px(&mut self, padding_px: f32) -> Result<(), PickerError> {
        if !(0.0..=f32::MAX).contains(&padding_px) {
            return Err(PickerError::Padding(padding_px));
        }
        if std::mem::replace(&mut self.settings.padding_px, padding_px) != padding_px {
            self.settings_changed();
        }
        Ok(())
    }

    fn settings_changed(&mut self) {
        self.image_is_current = false;
        self.pointer.refresh();
    }

    /// The ids of the whole last frame, for debugging: a texture of [`ID_FORMAT`] that can be bound
    /// or copied from. It is drawn again only after a frame or a change of settings, at about the
    /// cost of a frame. There is none while the picker [needs a frame](Self::needs_frame), or if a part of
    /// `scene` fails to draw.
    pub fn id_image(&mut self, scene: &[&dyn Pickable]) -> Option<&wgpu::TextureView> {
        let snapshot = self.snapshot.as_ref().filter(|frame| frame.is_of(scene))?;
        let (window, settings) = (snapshot.view.full_window(), &self.settings);
        let size = [window.width(), window.height()];
        let target = IdTarget::reuse(&mut self.image, &self.buffers.device, size);
        if !self.image_is_current {
            let buffers = &mut self.buffers;
            let encoder =
                snapshot.record(scene, window, settings.padding_px, settings, target, buffers);
            buffers.submit(encoder.ok()?.finish());
            self.image_is_current = true;
        }
        Some(&target.ids)
    }
}
