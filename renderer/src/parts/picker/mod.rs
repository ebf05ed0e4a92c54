//! The picker: the pointer state machine, wired to an id pass and its readback.
//!
//! `frame_drawn` takes a `snapshot`. `update` turns each of the machine's requests into a `job`, and
//! `flights` sees it through. The `recorder` has each part draw its ids into a small `target`, from the
//! snapshot's uniforms and through `inputs` that no frame reads. A `transfer` brings the texels back,
//! and at their `landing` the job reads its answer from them. A job whose texels are already `kept`
//! goes straight to that last step.
//!
//! Picks are made only while the parts hold what the snapshot drew, and removals are applied when the
//! texels are read. So an answer is always of a picture that was on screen, and never names what has gone.

mod flights;
mod frame_image;
mod image;
mod inputs;
mod job;
mod kept;
mod landing;
mod nearest;
mod passes;
mod pick;
mod pickable;
mod pipeline;
mod recorder;
mod region;
mod scope;
mod search;
mod settings;
mod shortcuts;
mod snapshot;
mod stack;
mod target;
mod transfer;
mod unnamed;
mod viewports;

pub use image::IdImage;
pub use pick::{Pick, Probe};
pub use pickable::{Pickable, pickable};
pub use pipeline::IdPipelineError;
pub use search::Slow;
pub use settings::{PickerConfig, PickerError};

use std::sync::Arc;

use becalm_picking::{
    Event, Hit, Input, LogicalLength, LogicalRect, Mode, Object, Pointer, PointerCounters,
    Question, QuestionError, Request, Source, Ticket, View,
};

use flights::Flight;
use frame_image::FrameImage;
use inputs::PassInputs;
use kept::Kept;
use recorder::PickedFrame;
use settings::{MAX_RADIUS_PX, Settings, check_bytes};
use snapshot::{Identities, Snapshot, uniforms_for};
use transfer::{Bell, transfer_bytes};
use viewports::Viewports;

use crate::gpu::serial;

const DEFAULT_PADDING_PX: f32 = 4.0;

/// After this many frames in a row that `update` found outdated, the picker stops waiting for it.
const MOST_MISSED_FRAMES: u32 = 2;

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
    pointer: Pointer,
    frame: PickedFrame,
    /// The state machine bounds how many there are.
    flying: Vec<Flight>,
    /// Picks whose first try gave no sure answer.
    retries: Vec<Request>,
    kept: Kept,
    bell: Arc<Bell>,
    /// The scene of the last update, in which hover and the unread events were found.
    identities: Identities,
    image: FrameImage,
    slow: Option<(Source, Slow)>,
    /// Whether the last update had to hold the picks, for want of a frame.
    picks_waited: bool,
    /// The frames that have followed such an update, since an update last went ahead.
    missed_frames: u32,
}

impl std::fmt::Debug for Picker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Picker").field("pointer", &self.pointer).finish_non_exhaustive()
    }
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
        let mut inputs = PassInputs::new(device, queue, config.candidate_bytes);
        let bell = Arc::default();
        Ok(Self {
            pointer: Pointer::new(),
            kept: Kept::new(config.kept_bytes, &inputs.limits),
            frame: PickedFrame {
                settings: Settings { config, padding_px: DEFAULT_PADDING_PX, ..Default::default() },
                snapshot: None,
                picture: serial::next(),
                viewports: Viewports::try_out(&mut inputs, &bell),
                inputs,
            },
            flying: Vec::new(),
            retries: Vec::new(),
            bell,
            identities: Identities::default(),
            image: FrameImage::default(),
            slow: None,
            picks_waited: false,
            missed_frames: 0,
        })
    }

    /// Takes the snapshot that picks answer for. Call it once the frame is submitted.
    ///
    /// If your geometry moves in every frame, call [`update`](Self::update) right after this, before the
    /// next upload. A host whose updates always come too late still gets its picks: after two such
    /// frames, this call submits them itself.
    ///
    /// # Errors
    /// If the viewport or a uniform block is larger than the device allows, or a part of `scene`
    /// does not [suit](Pickable::suits) this picker, is of another device, or no longer holds what it
    /// drew for `view`. The last snapshot then stands.
    pub fn frame_drawn(&mut self, view: View, scene: &[&dyn Pickable]) -> Result<(), PickerError> {
        let PickedFrame { settings, snapshot, inputs, .. } = &mut self.frame;
        let viewport = view.viewport();
        let max = inputs.limits.max_texture_dimension_2d;
        if viewport.width.max(viewport.height) > max {
            return Err(PickerError::Viewport { viewport, max });
        }
        for (position, pickable) in scene.iter().enumerate() {
            if !pickable.suits(&settings.config) {
                return Err(PickerError::Unsuited(position));
            }
            if pickable.frames().is_some_and(|log| log.device != inputs.gpu.device) {
                return Err(PickerError::OtherDevice(position));
            }
            let block = uniforms_for(*pickable, &view).ok_or(PickerError::OtherView(position))?;
            inputs.check_uniforms(block)?;
        }
        *snapshot = Some(Snapshot::take(snapshot.take(), view, scene));
        self.picture_changed();
        self.pointer.frame_drawn();

        if std::mem::take(&mut self.picks_waited) {
            self.missed_frames = self.missed_frames.saturating_add(1);
            if self.missed_frames > MOST_MISSED_FRAMES {
                self.forget_removed(scene);
                self.launch_due(scene);
            }
        }
        Ok(())
    }

    /// The view of the last frame, which is the one that picks answer for.
    pub fn view(&self) -> Option<View> {
        self.frame.snapshot.as_ref().map(|snapshot| snapshot.view)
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

    /// Asks what is at a position or inside a lasso. An `Event::Answered` or `Event::Failed` with the
    /// ticket follows.
    ///
    /// A region that is not seen through costs what [`select`](Self::select) does. Seeing through a
    /// position draws the 2,048 objects that may be nearest, or fewer with a radius over 10.
    ///
    /// # Errors
    /// If the question is past a limit or not finite, or too many are waiting.
    pub fn ask(&mut self, question: Question) -> Result<Ticket, QuestionError> {
        self.pointer.ask(question)
    }

    /// Turns the events of presses and drags on or off. See [`Pointer::report_presses`].
    pub fn report_presses(&mut self, report: bool) {
        self.pointer.report_presses(report);
    }

    /// Collects the picks that have finished, forgets removed objects, and submits the picks that
    /// are due. Those wait while it [needs a frame](Self::needs_frame).
    pub fn update(&mut self, scene: &[&dyn Pickable]) {
        self.land_finished(scene);
        self.forget_removed(scene);
        self.picks_waited = self.needs_frame(scene);
        if self.picks_waited {
            self.kept.forget();
        } else {
            self.missed_frames = 0;
            self.launch_due(scene);
        }
    }

    /// Drops what can no longer be hit from the hover and the unread events.
    fn forget_removed(&mut self, scene: &[&dyn Pickable]) {
        let remains = |object: &Object| {
            self.frame.settings.priority(object.source).is_some()
                && self.identities.owner(scene, object).is_some()
        };
        if self.pointer.hover().is_some_and(|hit| !remains(&hit.object)) {
            // Something else may be within the radius.
            self.pointer.refresh();
        }
        self.pointer.retain(remains);
        self.identities.note(scene);
    }

    /// Whether a pick is in flight. If so, call [`wgpu::Device::poll`] and then
    /// [`update`](Self::update) on a later turn of the event loop. If not, nothing is needed until the
    /// next input or frame.
    ///
    /// wgpu cannot tell that a WebGL2 context is lost, so picks on one stay in flight. Listen for the
    /// canvas's `webglcontextlost` event, and drop the picker then.
    pub fn needs_poll(&self) -> bool {
        let has_picks_due = self.frame.snapshot.is_some() && !self.pointer.is_idle();
        let awaits_trial = has_picks_due && self.frame.viewports.is_unknown();
        awaits_trial || !self.flying.is_empty()
    }

    #[cfg(any(feature = "egui038", feature = "winit030"))]
    pub(crate) fn device(&self) -> &wgpu::Device {
        &self.frame.inputs.gpu.device
    }

    /// Has `wake` called whenever a pick comes back, so that a host can schedule an
    /// [`update`](Self::update). Do no more than that in it.
    ///
    /// WebGPU calls it unprompted. Everywhere else, WebGL2 included, it is called from within a poll or
    /// a submit, on whichever thread makes that.
    pub fn on_ready(&mut self, wake: impl Fn() + wgpu::WasmNotSendSync + 'static) {
        self.bell.set(wake);
    }

    /// A source that the last pick drew whole, at about the cost of a frame, and the reason. It knows
    /// what a search or [`Pick::drew_everything`] has told it.
    pub fn slow_pick(&self) -> Option<(Source, Slow)> {
        self.slow
    }

    /// Whether picks are held until a frame is drawn: none has been, or `scene` has uploads that
    /// none has shown, as after an abandoned frame, or it is not the scene of the last frame.
    pub fn needs_frame(&self, scene: &[&dyn Pickable]) -> bool {
        self.frame.snapshot.as_ref().is_none_or(|frame| !frame.is_of(scene))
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
        let mut counters = self.pointer.counters();
        counters.kept_picks = self.kept.answered;
        counters
    }

    /// Says how `source` takes part in picks, from now on. Hover is picked again. Any other pick that is in
    /// flight keeps what it drew: it names nothing that can no longer be hit, and finds nothing behind that.
    pub fn set_mode(&mut self, source: Source, mode: Mode) {
        let old = self.frame.settings.modes.insert(source, mode).unwrap_or_default();
        if old == mode {
            return;
        }
        // A priority only ranks the pixels. Any other change alters what is drawn or padded.
        if old.priority().is_none() || mode.priority().is_none() {
            self.picture_changed();
        }
        self.pointer.refresh();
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
        // One image for the picture, and one for its padding.
        let bytes = transfer_bytes(&[[2 * radius_px + 1; 2]; 2]);
        check_bytes(bytes, self.frame.inputs.limits.max_buffer_size)?;
        if std::mem::replace(&mut self.frame.settings.radius_px, radius_px) != radius_px {
            self.pointer.refresh();
        }
        Ok(())
    }

    /// Gives a finger at least this radius, whatever the scale factor, up to 255 physical pixels. The
    /// default is 0.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_touch_radius(&mut self, radius: LogicalLength) -> Result<(), PickerError> {
        if !(0.0..=f32::MAX).contains(&radius.0) {
            return Err(PickerError::TouchRadius(radius.0));
        }
        self.frame.settings.touch_radius = radius;
        Ok(())
    }

    /// Adds this many physical pixels to the least radius of points. Where no point shows, the
    /// front-most that reaches there wins, and among those at one depth the one that shows nearest the
    /// pointer, up to 16 pixels away. The default is 4.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_padding_px(&mut self, padding_px: f32) -> Result<(), PickerError> {
        if !(0.0..=f32::MAX).contains(&padding_px) {
            return Err(PickerError::Padding(padding_px));
        }
        if std::mem::replace(&mut self.frame.settings.padding_px, padding_px) != padding_px {
            self.picture_changed();
            self.pointer.refresh();
        }
        Ok(())
    }

    /// Outdates the ids that are kept, here and in any `IdImage`.
    fn picture_changed(&mut self) {
        self.frame.picture = serial::next();
        self.kept.forget();
    }

    /// The ids of the whole last frame, for debugging: a texture of [`ID_FORMAT`](crate::ID_FORMAT) that can be bound
    /// or copied from. It is drawn again only after a frame or a change of settings, at the cost of up to two
    /// frames. So it may still show what has been removed since the frame. There is none while the picker
    /// [needs a frame](Self::needs_frame), if a part of `scene` fails to draw, or if memory runs out.
    pub fn id_image(&mut self, scene: &[&dyn Pickable]) -> Option<&wgpu::TextureView> {
        self.image.get(self.frame.recorder(scene, &[]).ok()?)
    }

    /// Draws the ids of just these objects into `image`, as the last frame placed them and with nothing
    /// to hide them. It submits that itself, and costs only the box around them. If `image` already
    /// holds them, nothing is drawn.
    ///
    /// # Errors
    /// If the picker [needs a frame](Self::needs_frame), a part of `scene` fails to draw, or memory runs out.
    pub fn draw_objects(
        &mut self,
        scene: &[&dyn Pickable],
        objects: &[Object],
        image: &mut IdImage,
    ) -> Result<(), PickerError> {
        image.draw(self.frame.recorder(scene, &[])?, objects)
    }

    /// Frees its memory at once, which on the web dropping does not. Destroy an
    /// [`id_image`](Self::id_image)'s texture yourself.
    pub fn destroy(self) {
        self.frame.inputs.gpu.clone().destroy(self);
    }
}
