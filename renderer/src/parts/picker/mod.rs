//! Connects the picker of `becalm-picking` to wgpu. That *pure* picker does no I/O: it decides what to draw
//! and what the ids mean, and this module does the drawing and the readback.
//!
//! One pick goes through these steps:
//!
//! 1. `Picker::frame_drawn` copies each part's uniforms into the `snapshot`, so that later changes do not
//!    affect picks of that frame.
//! 2. `Picker::input` passes a pointer event to the pure picker, which notes that a pick is due.
//! 3. `Picker::update` asks the pure picker for its steps, in `submit_due`. For each pass, the `recorder` has
//!    every part draw its ids into a small `target`. Uniforms and candidates go through `inputs`, which are
//!    buffers that no frame reads.
//! 4. A `transfer` copies the texels into a readback buffer, and maps it after the submission.
//! 5. A later `update` hands those texels to the pure picker, which turns them into events.
//!
//! Ids for outlines and overlays are drawn by `pictures`, into an `image` that stays on the GPU.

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
/// Call [`frame_drawn`](Self::frame_drawn) after each frame. Call [`update`](Self::update) after input and
/// after polling the device, then drain [`next_event`](Self::next_event). Give both the same `scene`:
/// everything that can be hit or can hide something, in drawing order. Each [`Pickable`] in it is called a
/// *part*. The picker does not hold on to the scene.
///
/// It never blocks, and writes no buffer but its own. `WinitInput` and `EguiInput` drive it from a window's
/// events. With another toolkit, give the events to [`picking::Capture`], and what that returns to
/// [`input`](Self::input).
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
///
/// # What a pick answers
///
/// - **It answers for the picture on screen,** with the last frame's camera, sizes, order and contents. A pick
///   runs your draw calls again, so it sees your buffers as they are then. Write them only as you draw a frame,
///   or have the part report them through [`Pickable::uniforms`] and [`Pickable::revision`], as the layers
///   do. Edits that are not yet drawn then change no answer.
/// - **It names what shows at the pointer's pixel.** Among blended surfaces that is the one drawn on top, and
///   among additive ones, such as glowing points, the front-most.
/// - **A click names what was under its press,** even if that has moved since, provided that you call
///   `update` between the press and your next upload. If the hover is already known for that pixel, the
///   press needs no pick. Presses, clicks and drags carry their `modifiers`.
/// - **A [radius](Self::set_radius_px), [padding](Self::set_padding_px) and a source's
///   [mode](Self::set_mode)** change which object wins. They apply at once, with no new frame.
/// - **A removed object is never a hit,** also before the next frame. Neither is an object that has taken
///   over its index since the frame, provided that its tag differs or its part has a
///   [`store`](Pickable::store).
///
/// If the scene has padded points, a pick may draw it twice in one submission: with and without the padding.
/// A hover saves work by guessing, for example that the nearest object that a search found is not behind an
/// occluder, and is picked again if the guess was wrong. Presses and questions make no guesses, so they
/// answer for their own frame even if another follows at once.
///
/// A press or a question with a radius can therefore cost more than a hover. Its search stops early only at a
/// solid point or mesh triangle, and only if no source is an occluder or has a priority, and every part lists
/// its [`sources`](Pickable::sources) and searches each of them. Otherwise it draws everything within the
/// radius, which in a dense scene can cost a frame. In one case a click misses: its search stopped at an
/// object that was still on screen but had been removed, and a new frame came before it could be tried again.
///
/// # Cost
///
/// With no spatial index, a pick runs all your vertices, at about half the cost of a frame. [`Pick`] explains
/// how to use an index, which is for hovering while things move.
///
/// A still scene needs no index. After a few expensive picks, the picker draws the ids of a larger rectangle
/// and *keeps* them on the GPU until the next frame. It spends about as long on that as those picks took, so
/// it covers the whole view at once in a heavy scene, and gradually in a light one. Hovers then read back a
/// tile of 80 by 80 pixels now and then, and most submit nothing. That works for any geometry, also if a
/// compute shader has moved it. [`PickerConfig::kept_bytes`] limits the memory. No ids are kept if that would
/// mean drawing all of a large indexed part in order to speed up a cheap one.
///
/// # Several views
///
/// Give each view its own picker and input adapter. For each view in turn, prepare the layers, draw, submit
/// and call `frame_drawn`. A minimap or a shadow map may be drawn before or after that call. The layers
/// remember each view's uniforms in a [`FrameLog`](crate::FrameLog). A part of your own can do the same, or
/// take its camera from `Pick::view`, as `examples/host_editor.rs` does. Give each further camera of a mesh
/// layer a [`MeshView`](crate::MeshView).
///
/// # Precision
///
/// - Ids are sampled at pixel centres, with no multisampling. Geometry thinner than a pixel can show under
///   MSAA and cover no pixel's centre, and then it cannot be picked, even with a radius.
/// - Rounding can make a pick differ from the picture at edge pixels, including those of a cut-out texture,
///   and at nearly equal depths. Picks use a float depth buffer, so they also differ where a picture with 16
///   or 24 bits of depth z-fights.
/// - On GL, wgpu maps depth to -1..1 in the vertex shader. Reversed depth therefore gains no precision for
///   meshes: with a near plane at 0.01, surfaces at 1000 and 1001 cannot be told apart.
/// - Large coordinates lose their detail in `f32`. Subtract an origin in `f64` before you draw, and add it to
///   the positions of hits.
///
/// # On the web
///
/// After each input and frame, poll the device without waiting and call `update`. While
/// [`needs_poll`](Self::needs_poll) is true, do both again **from a timer or a later event**. Spinning
/// freezes the tab, and WebGL2 answers nothing unless it is polled. [`on_ready`](Self::on_ready) can wake you
/// sooner, but keep the timer, since a browser may look for answers only rarely unless `update` is called.
///
/// On WebGPU, dropping a resource frees nothing until the garbage collector runs. The picker destroys the
/// buffers that it no longer needs, and a layer destroys what was removed from it at a later `prepare`. To
/// free a picker, layer, outline, kept picture, mirror or uploader itself, call its `destroy`.
///
/// Safari, in every version whose source we could read, refuses a viewport that reaches outside its target. A
/// new picker tests for that, and then draws under a scissor into targets as large as the view. Each pick
/// there clears such a target, and each picker and each [`Outline`](crate::Outline) holds 20 bytes a pixel,
/// which is 40 MiB at 1080p. A rectangle or lasso takes another such target while it is in flight, and kept
/// ids take one or two, whatever `kept_bytes` says. A question that sees through a position takes, for that
/// pick alone, a target that is larger than the view by the grid in which it draws its candidates side by
/// side.
///
/// # Failures
///
/// A wgpu error in your id pass, such as a missing bind group, goes to wgpu's error handler, which panics by
/// default. Under another handler the pick ends in [`Event::Failed`]. So does a pick for which memory runs
/// out, and the picker then gives up the ids that it was about to keep.
///
/// **Do not wait for a pick to tell you that the device is lost.** Set wgpu's device-lost callback, then drop
/// the picker, mirrors and layers, and make them anew on a new device. According to wgpu's source:
///
/// | Loss | Picks in flight |
/// |---|---|
/// | `Device::destroy`, or any loss on WebGPU | End in `Event::Failed` |
/// | On Vulkan | Never end. The poll that finds the loss, also that of an input adapter, calls the callback and then panics. So end the program in the callback, or catch that panic |
/// | On Direct3D 12 | Fail. The callback comes only when a later call fails |
/// | On Metal | Fail, or give a stale answer if some of their work ran. The callback is not called |
/// | On GL and WebGL2 | May never end, since wgpu does not look for a loss. On the web, listen for `webglcontextlost` |
pub struct Picker {
    pure: picking::Picker,
    config: PickerConfig,
    /// A number that no other picker has.
    identity: u64,
    snapshot: Snapshot,
    recorder: Recorder,
    /// The picks that are submitted and not yet read back. The pure picker limits their number.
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
    /// A picker for one view. It picks nothing until the first [`frame_drawn`](Self::frame_drawn).
    ///
    /// # Errors
    /// If [`PickerConfig::candidate_bytes`] is more than the device allows in a buffer.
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

    /// Tells the picker that a frame has been submitted, so that picks answer for it from now on. `view` has
    /// the exact matrix that the frame's shaders used, including any jitter.
    ///
    /// It copies each part's uniforms, and then does an [`update`](Self::update). Waiting picks are thus
    /// submitted before your next upload can outdate the picture, so things may move in every frame. Call
    /// [`input`](Self::input) and then `update` before you move anything, so that a click names what was on screen.
    ///
    /// Do not call it for an unchanged picture: each call discards the kept ids and picks the hover again.
    ///
    /// # Errors
    /// If the viewport or a uniform block is larger than the device allows, two parts share a
    /// [source](Pickable::sources), a source does not fit in an id, or a part was made for another
    /// [configuration](Pickable::suits) or device. Also if a layer was not prepared with exactly the matrix
    /// and size of `view`, or no longer remembers that frame. Picks then go on answering for the previous
    /// frame.
    pub fn frame_drawn(&mut self, view: View, scene: &[&dyn Pickable]) -> Result<(), PickerError> {
        let snapshot = self.snapshot_of(&view, scene)?;
        let told = snapshot.with_parts(scene, |_, parts| self.pure.frame_drawn(view, parts));
        told.map_err(PickerError::Sources)?;
        self.snapshot = snapshot;
        self.update(scene);
        Ok(())
    }

    /// Reads the picks that have finished, drops removed objects from the hover and the unread events, and
    /// submits the picks that are waiting. It submits none while it [needs a frame](Self::needs_frame).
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

    /// Whether a pick is waiting for the GPU. If so, call [`wgpu::Device::poll`] and then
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

    /// Sets a callback for whenever a pick's readback finishes. Use it only to schedule an
    /// [`update`](Self::update).
    ///
    /// On WebGPU the browser calls it by itself. Everywhere else, WebGL2 included, it is called from within a
    /// poll or a submit, on the thread that makes that call.
    pub fn on_ready(&mut self, wake: impl Fn() + wgpu::WasmNotSendSync + 'static) {
        self.recorder.readbacks.on_ready(wake);
    }

    /// Whether picks are waiting for you to draw a frame. That is so before the first frame, if `scene` has
    /// uploads that no frame has shown (as after an abandoned frame), and if it is not the scene of the last
    /// frame.
    pub fn needs_frame(&self, scene: &[&dyn Pickable]) -> bool {
        self.snapshot.with_parts(scene, |_, parts| self.pure.needs_frame(parts))
    }

    /// The view of the last frame, which is the one that picks answer for.
    pub fn view(&self) -> Option<View> {
        self.pure.view()
    }

    /// Takes a pointer event. Positions are logical pixels from the top left of your render target, with y
    /// down. See [`picking::Picker::input`].
    pub fn input(&mut self, input: Input) {
        self.pure.input(input);
    }

    /// Asks for every object that shows at any pixel of `rect`. Points get no padding for this.
    ///
    /// It can cost as much as a frame, unless those ids are kept. Hovers are still submitted meanwhile, but
    /// queue behind it on the GPU. It needs 36 bytes a pixel until it is answered, and fails if its readback,
    /// at 16 bytes a pixel, does not fit in one buffer.
    pub fn select(&mut self, rect: LogicalRect) {
        self.pure.select(rect);
    }

    /// Asks what is at a position, in a rectangle or in a lasso, and returns the ticket that the answer's
    /// event will carry. See [`picking::Picker::ask`]. An input adapter's `trail` has the corners for a
    /// lasso.
    ///
    /// - At a position, a question has the radius of a click unless it sets its own.
    /// - In a rectangle or a lasso, a point counts by its centre, and a mesh instance by the centre of its
    ///   bounds if that is in view. To take whatever shows at any pixel, use [`select`](Self::select). Both
    ///   cost the same.
    /// - With [`through`](Question::through) it finds hidden objects too. A rectangle or a lasso is then
    ///   answered on the CPU.
    /// - With [`except`](Question::except) it treats some objects as absent.
    ///
    /// The last two need the optional methods that [`Pickable`] lists, which the layers have. If a part lacks
    /// one, the question fails with a message that names its source and the method.
    ///
    /// # Errors
    /// If the question exceeds a limit or has a position that is not finite, or too many are waiting.
    pub fn ask(&mut self, question: Question) -> Result<Ticket, QuestionError> {
        self.pure.ask(question)
    }

    /// Turns press and drag events on or off, from the next press. Each carries the object that was pressed.
    /// They are off by default.
    pub fn report_presses(&mut self, report: bool) {
        self.pure.report_presses(report);
    }

    /// The next hover, click, answer or failure.
    pub fn next_event(&mut self) -> Option<Event> {
        self.pure.next_event()
    }

    /// The answer of the last hover pick that has finished. While a pick is in flight, it is for an earlier
    /// position or frame.
    pub fn hover(&self) -> Option<Hit> {
        self.pure.hover()
    }

    /// Whether a press has become a drag.
    pub fn is_dragging(&self) -> bool {
        self.pure.is_dragging()
    }

    /// The counts of picks so far.
    pub fn counters(&self) -> PointerCounters {
        self.pure.counters()
    }

    /// A source of which the last pick had to draw every object, and the reason. See
    /// [`picking::Picker::slow_pick`].
    pub fn slow_pick(&self) -> Option<(Source, Slow)> {
        self.pure.slow_pick()
    }

    /// Makes `source` pickable with a priority, an occluder, or ignored. See [`picking::Picker::set_mode`].
    pub fn set_mode(&mut self, source: Source, mode: Mode) {
        self.pure.set_mode(source, mode);
    }

    /// Lets a pick find objects up to this many physical pixels from the pointer. The highest priority wins,
    /// and then the pixel nearest the pointer. The default is 0.
    ///
    /// # Errors
    /// If it is over 255, or the ids within it would not fit in one of the device's buffers.
    pub fn set_radius_px(&mut self, radius_px: u32) -> Result<(), PickerError> {
        if let Ok(radius_px) = u8::try_from(radius_px) {
            let bytes = readback_bytes([2 * u32::from(radius_px) + 1; 2]);
            check_bytes(bytes, self.recorder.inputs.limits.max_buffer_size)?;
        }
        self.pure.set_radius_px(radius_px).map_err(PickerError::Setting)
    }

    /// Sets a minimum radius for touches. See [`picking::Picker::set_touch_radius`].
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_touch_radius(&mut self, radius: LogicalLength) -> Result<(), PickerError> {
        self.pure.set_touch_radius(radius).map_err(PickerError::Setting)
    }

    /// Sets the *padding*: the physical pixels that picks add to the minimum radius of points, so that small
    /// ones are easier to hit. The default is 4. It applies to the sources for which a part calls
    /// [`Pick::pad`].
    ///
    /// A point that really shows at the pointer always wins. Where none does, the front-most point whose
    /// padded disc covers the pixel wins, if it is in front of the surface there. Among points at one depth,
    /// the nearest on screen wins. A point that cannot be picked gets no padding, so it never blocks what is
    /// beside it.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_padding_px(&mut self, padding_px: f32) -> Result<(), PickerError> {
        self.pure.set_padding_px(padding_px).map_err(PickerError::Setting)
    }

    /// Frees its GPU memory now. In a browser, dropping it leaves that to the garbage collector. The last
    /// [`id_image`](Self::id_image) is not destroyed, since an overlay may still be showing it: destroy its
    /// texture yourself.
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

    /// Checks that a frame can be picked, and copies each part's uniform block for it.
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

/// Records and submits what the pure picker asks for, and returns the picks that are then in flight.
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
