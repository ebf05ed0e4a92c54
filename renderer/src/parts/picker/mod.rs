//! The pure picker of `becalm-picking`, wired to wgpu. That one decides what to draw and what it means.
//!
//! `frame_drawn` takes a `snapshot` of the parts' uniforms. The `recorder` draws each pass into a small
//! `target`, through `inputs` that no frame reads, and a `transfer` brings the texels back. Ids for
//! overlays are drawn by `pictures`, into an `image` that stays on the GPU.

mod error;
mod image;
mod inputs;
mod pick;
mod pickable;
mod pictures;
mod recorder;
mod sieve;
mod snapshot;
mod target;
mod transfer;
mod viewports;

pub use becalm_picking::{PickerConfig, Slow};
pub use error::PickerError;
pub use image::IdImage;
pub use pick::Pick;
pub use pickable::{Pickable, Store, pickable};
pub use snapshot::Probe;

use becalm_picking::{self as picking, ClipSpace, Event, Hit, Input, LogicalLength, LogicalRect};
use becalm_picking::{Mode, Part, PointerCounters, Question, QuestionError, Rows, Source};
use becalm_picking::{Step, Ticket, View};

use crate::gpu::{Gpu, serial};
use error::check_bytes;
use inputs::PassInputs;
use recorder::Recorder;
use sieve::Sieve;
use snapshot::{Snapshot, Wired};
use transfer::{Transfer, readback_bytes};

/// Turns pointer input into hover, click and selection events, for the picture on screen.
///
/// Call [`frame_drawn`](Self::frame_drawn) after each frame. Call [`update`](Self::update) after
/// frames, input and polls, then read [`next_event`](Self::next_event). Give both the same
/// `scene`: everything that can be hit or can hide, in the order of drawing. Each [`Pickable`] in it
/// is called a *part*.
///
/// It never blocks, and writes no buffer but its own. Each view has a picker of its own.
///
/// ```
/// use becalm_renderer::picking::{Event, Input};
/// use becalm_renderer::{Pickable, Picker, wgpu};
///
/// /// Call this for each input and after each frame. While it returns true, call it again on a later
/// /// turn of the event loop: never spin, since a browser answers only between turns.
/// fn tick(picker: &mut Picker, device: &wgpu::Device, scene: &[&dyn Pickable], input: Option<Input>) -> bool {
///     input.inspect(|&input| picker.input(input));
///     _ = device.poll(wgpu::PollType::Poll);
///     picker.update(scene);
///     while let Some(event) = picker.next_event() {
///         if let Event::Hover(hit) = event {
///             println!("over {:?}", hit.map(|hit| hit.object));
///         }
///     }
///     picker.needs_poll()
/// }
/// ```
pub struct Picker {
    pure: picking::Picker,
    config: PickerConfig,
    /// A number that no other picker has.
    identity: u64,
    snapshot: Snapshot,
    recorder: Recorder,
    /// The pure picker bounds how many there are.
    flying: Vec<(Ticket, Transfer)>,
    frame_image: IdImage,
    sieve: Option<Sieve>,
}

impl std::fmt::Debug for Picker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.pure.fmt(f)
    }
}

impl Picker {
    /// A picker that has seen no frame. The point and mesh layers refuse one in painter's order.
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
            pure: picking::Picker::new(config),
            config,
            identity: serial::next(),
            snapshot: Snapshot::default(),
            recorder: Recorder::new(PassInputs::new(
                Gpu::new(device, queue),
                config.candidate_bytes,
            )),
            flying: Vec::new(),
            frame_image: IdImage::default(),
            sieve: None,
        })
    }

    /// Takes the snapshot that picks answer for, and then does an [`update`](Self::update). Call it once the
    /// frame is submitted. So picks are made before your next upload, also if things move in every frame.
    ///
    /// # Errors
    /// If the viewport or a uniform block is larger than the device allows, the parts'
    /// [sources](Pickable::sources) clash or do not fit in an id, or a part does not [suit](Pickable::suits)
    /// this picker or is of another device. Also if a layer was not prepared with the very matrix and size
    /// of `view`, or no longer holds that frame. The last snapshot then stands.
    pub fn frame_drawn(&mut self, view: View, scene: &[&dyn Pickable]) -> Result<(), PickerError> {
        let snapshot = self.snapshot_of(&view, scene)?;
        let told = snapshot.with_parts(scene, |_, parts| self.pure.frame_drawn(view, parts));
        told.map_err(PickerError::Sources)?;
        self.snapshot = snapshot;
        self.update(scene);
        Ok(())
    }

    /// Collects the picks that have finished, forgets removed objects, and submits the picks that
    /// are due. Those wait while it [needs a frame](Self::needs_frame).
    pub fn update(&mut self, scene: &[&dyn Pickable]) {
        let Self { pure, snapshot, recorder, flying, .. } = self;
        recorder.viewports.land(&mut recorder.readbacks);
        snapshot.with_parts(scene, |wired, parts| {
            for (ticket, transfer) in flying.extract_if(.., |(_, transfer)| transfer.is_finished())
            {
                let took = transfer.took();
                match recorder.readbacks.read(transfer) {
                    Ok(images) => pure.landed(ticket, images, took, parts),
                    Err(reason) => pure.failed(ticket, reason),
                }
            }
            // Firefox looks for finished mappings at each submission, and otherwise only every 100 ms.
            let is_waiting = !flying.is_empty() || recorder.viewports.is_unknown();
            if is_waiting && recorder.inputs.gpu.backend == wgpu::Backend::BrowserWebGpu {
                recorder.inputs.gpu.queue.submit([]);
            }
            if !recorder.viewports.is_unknown() {
                flying.extend(submit_due(pure, recorder, wired, parts));
            }
            if !pure.keeps_ids() {
                recorder.drop_kept();
            }
            recorder.inputs.gpu.sweep();
        });
    }

    /// Whether a pick is in flight. If so, call [`wgpu::Device::poll`] and then
    /// [`update`](Self::update) on a later turn of the event loop. If not, nothing is needed until the
    /// next input or frame.
    ///
    /// wgpu cannot tell that a WebGL2 context is lost, so picks on one stay in flight. Listen for the
    /// canvas's `webglcontextlost` event, and drop the picker then.
    pub fn needs_poll(&self) -> bool {
        let has_picks_due = self.view().is_some() && !self.pure.is_idle();
        let awaits_trial = has_picks_due && self.recorder.viewports.is_unknown();
        awaits_trial || !self.flying.is_empty()
    }

    /// Has `wake` called whenever a pick comes back, so that a host can schedule an
    /// [`update`](Self::update). Do no more than that in it.
    ///
    /// WebGPU calls it unprompted. Everywhere else, WebGL2 included, it is called from within a poll or
    /// a submit, on whichever thread makes that.
    pub fn on_ready(&mut self, wake: impl Fn() + wgpu::WasmNotSendSync + 'static) {
        self.recorder.readbacks.on_ready(wake);
    }

    /// Whether picks are held until a frame is drawn: none has been, or `scene` has edits that were uploaded
    /// and not shown, as after an abandoned frame, or it is not the scene of the last frame.
    pub fn needs_frame(&self, scene: &[&dyn Pickable]) -> bool {
        self.snapshot.with_parts(scene, |_, parts| self.pure.needs_frame(parts))
    }

    /// The view of the last frame, which is the one that picks answer for.
    pub fn view(&self) -> Option<View> {
        self.pure.view()
    }

    /// Takes something that the pointer did. See [`picking::Picker::input`].
    pub fn input(&mut self, input: Input) {
        self.pure.input(input);
    }

    /// Asks for the distinct objects visible in `rect`, with no padding.
    ///
    /// Hover does not wait for its answer, though the GPU takes the two in turn. It needs 36 bytes
    /// a pixel until it is answered, and fails if 16 a pixel are more than one buffer holds.
    pub fn select(&mut self, rect: LogicalRect) {
        self.pure.select(rect);
    }

    /// Asks what is at a position or inside a lasso. See [`picking::Picker::ask`]. A region that is not seen
    /// through costs what [`select`](Self::select) does.
    ///
    /// # Errors
    /// If the question is past a limit or not finite, or too many are waiting.
    pub fn ask(&mut self, question: Question) -> Result<Ticket, QuestionError> {
        self.pure.ask(question)
    }

    /// Turns the events of presses and drags on or off, from the next press. They start off.
    pub fn report_presses(&mut self, report: bool) {
        self.pure.report_presses(report);
    }

    /// The next hover, click, answer or failure.
    pub fn next_event(&mut self) -> Option<Event> {
        self.pure.next_event()
    }

    /// The latest hit under the pointer.
    pub fn hover(&self) -> Option<Hit> {
        self.pure.hover()
    }

    /// Whether a press has become a drag.
    pub fn is_dragging(&self) -> bool {
        self.pure.is_dragging()
    }

    /// Totals so far.
    pub fn counters(&self) -> PointerCounters {
        self.pure.counters()
    }

    /// A source that the last pick drew whole, and the reason. See [`picking::Picker::slow_pick`].
    pub fn slow_pick(&self) -> Option<(Source, Slow)> {
        self.pure.slow_pick()
    }

    /// Says how `source` takes part in picks, from now on. See [`picking::Picker::set_mode`].
    pub fn set_mode(&mut self, source: Source, mode: Mode) {
        self.pure.set_mode(source, mode);
    }

    /// Takes the covered pixel nearest the pointer, up to this many physical pixels away. The
    /// default is 0.
    ///
    /// # Errors
    /// If it is over 255, or its window is more than one of the device's buffers holds.
    pub fn set_radius_px(&mut self, radius_px: u32) -> Result<(), PickerError> {
        if let Ok(radius_px) = u8::try_from(radius_px) {
            let bytes = readback_bytes([2 * u32::from(radius_px) + 1; 2]);
            check_bytes(bytes, self.recorder.inputs.limits.max_buffer_size)?;
        }
        self.pure.set_radius_px(radius_px).map_err(PickerError::Setting)
    }

    /// Gives a finger at least this radius. See [`picking::Picker::set_touch_radius`].
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_touch_radius(&mut self, radius: LogicalLength) -> Result<(), PickerError> {
        self.pure.set_touch_radius(radius).map_err(PickerError::Setting)
    }

    /// Adds this many physical pixels to the least radius of points. The default is 4. See
    /// [`picking::Picker::set_padding_px`].
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_padding_px(&mut self, padding_px: f32) -> Result<(), PickerError> {
        self.pure.set_padding_px(padding_px).map_err(PickerError::Setting)
    }

    /// Frees its memory at once, which on the web dropping does not. Destroy the last
    /// [`id_image`](Self::id_image)'s texture yourself.
    pub fn destroy(self) {
        self.recorder.inputs.gpu.clone().destroy(self);
    }

    /// The device that it was made on.
    pub fn device(&self) -> &wgpu::Device {
        &self.recorder.inputs.gpu.device
    }

    /// The configuration that it was made with.
    pub fn config(&self) -> &PickerConfig {
        &self.config
    }

    /// The parts' blocks for a frame, if it can be picked.
    fn snapshot_of(&self, view: &View, scene: &[&dyn Pickable]) -> Result<Snapshot, PickerError> {
        let inputs = &self.recorder.inputs;
        let viewport = view.viewport();
        let max = inputs.limits.max_texture_dimension_2d;
        if viewport.width.max(viewport.height) > max {
            return Err(PickerError::Viewport { viewport, max });
        }
        if view.clip_space() != ClipSpace::Wgpu || view.rows() != Rows::TopDown {
            return Err(PickerError::Conventions);
        }
        for (place, pickable) in scene.iter().enumerate() {
            if !pickable.suits(&self.config) {
                return Err(PickerError::Unsuited(place));
            }
            if pickable.frames().is_some_and(|log| log.device != inputs.gpu.device) {
                return Err(PickerError::OtherDevice(place));
            }
        }
        let snapshot = Snapshot::take(view, scene)?;
        snapshot.blocks().try_for_each(|block| inputs.check_uniforms(block))?;
        Ok(snapshot)
    }
}

/// Carries out the pure picker's steps, and gives the picks that are then on their way.
fn submit_due(
    pure: &mut picking::Picker,
    recorder: &mut Recorder,
    wired: &[Wired<'_>],
    parts: &[&dyn Part],
) -> Vec<(Ticket, Transfer)> {
    let mut submitted = Vec::new();
    let mut recording = None;
    while let Some(step) = pure.next_step(parts) {
        let mut current = recording.take().unwrap_or_else(|| recorder.start());
        let (ticket, recorded) = match step {
            Step::Draw(ticket, pass) => (ticket, recorder.draw(&mut current, pass, wired)),
            Step::Copy(ticket, crop) => (ticket, recorder.copy(&mut current, crop)),
            Step::Read(ticket) => {
                match recorder.submit(current) {
                    Ok(transfer) => submitted.push((ticket, transfer)),
                    Err(reason) => pure.failed(ticket, reason),
                }
                continue;
            }
        };
        match recorded {
            Ok(()) => recording = Some(current),
            Err(error) => pure.failed(ticket, error.to_string()),
        }
    }
    submitted
}
