//! The whole picker, but for its drawing and reading back.
//!
//! The [`Pointer`] says when to pick. Each of its requests becomes a `job`, which plans one `pass` after
//! another over the last `frame`. The host draws them, and its parts narrow what they draw by a `search`.
//! When the texels come back, the job reads its answer from those `images`. A job whose images are already
//! `kept` draws nothing, and a press where the hover has `settled` needs no job. `steps` sees each request through
//! all this.
//!
//! Picks are drawn only while the parts hold what the frame drew, and removals are applied when the texels
//! are read. So an answer is always of a picture that was on screen, and never names what has gone.

mod credit;
mod flight;
mod frame;
mod images;
mod job;
mod kept;
mod narrowing;
mod nearest;
mod part;
mod pass;
mod rule;
mod search;
mod settings;
mod settled;
mod stack;
mod steps;
mod told;

pub use flight::Crop;
pub use frame::SourceError;
pub use narrowing::Expect;
pub use part::{Part, Probe};
pub use pass::{Pass, Target, Turn};
pub use rule::{Drawing, Rule};
pub use search::{Search, Slow};
pub use settings::{PickerConfig, SettingError};
pub use steps::Step;

use alloc::{sync::Arc, vec::Vec};

use crate::{
    Button, Event, Hit, Input, LogicalLength, LogicalPos, LogicalRect, Mode, Object, Pointer,
};
use crate::{
    PointerCounters, Question, QuestionError, SearchScratch, Source, Ticket, View, Window,
};
use flight::Flight;
use frame::{Frame, Scope};
use kept::Kept;
use pass::{Plan, Task};
use settings::Settings;
use settled::Settled;
use steps::{Retry, Stage};

/// Turns pointer input into hover, click and selection events, for the picture on screen. It does no I/O.
///
/// 1. Give it each [`input`](Self::input), and call [`frame_drawn`](Self::frame_drawn) after each frame.
/// 2. Give it the texels that have come back, by [`landed`](Self::landed) or [`failed`](Self::failed).
/// 3. Carry out each [`next_step`](Self::next_step).
/// 4. Read each [`next_event`](Self::next_event).
///
/// Give every call the same `scene`: all that can be hit or can hide, in the order of drawing. Each view has a
/// picker of its own. At most one hover, four presses, one selection and four questions are in flight.
pub struct Picker {
    pointer: Pointer,
    settings: Settings,
    frame: Option<Arc<Frame>>,
    picture: u64,
    /// The pick that the host is drawing, and its current step.
    drawing: Option<(Flight, Stage)>,
    flying: Vec<Flight>,
    retries: Vec<Retry>,
    kept: Kept,
    kept_picks: u64,
    settled: Settled,
    /// Whether the last hover ended on a point that showed.
    is_on_point: bool,
    slow: Option<(Source, Slow)>,
    scratch: SearchScratch,
    /// The last pass that was drawn for no pick.
    unread: Option<Plan>,
}

impl core::fmt::Debug for Picker {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Picker").field("pointer", &self.pointer).finish_non_exhaustive()
    }
}

impl Picker {
    /// A picker that has seen no frame.
    pub fn new(config: PickerConfig) -> Self {
        Self {
            pointer: Pointer::new(),
            settings: Settings::new(config),
            frame: None,
            picture: 0,
            drawing: None,
            flying: Vec::new(),
            retries: Vec::new(),
            kept: Kept::new(config.kept_bytes),
            kept_picks: 0,
            settled: Settled::default(),
            is_on_point: false,
            slow: None,
            scratch: SearchScratch::default(),
            unread: None,
        }
    }

    /// Says that a frame of `scene` has been submitted. Picks answer for it from now on, and the hover is
    /// picked again. If your geometry moves in every frame, take the steps that follow before its next upload.
    ///
    /// # Errors
    /// If the parts [list](Part::sources) a source that does not fit in an id, or that two of them share. The
    /// last frame then stands.
    pub fn frame_drawn(&mut self, view: View, scene: &[&dyn Part]) -> Result<(), SourceError> {
        let frame = Frame::new(view, self.settings.config.ids, scene)?;
        self.leave_frame();
        self.tie_presses_to_hover();
        self.forget_removed(scene);
        self.frame = Some(Arc::new(frame));
        self.picture_changed();
        self.pointer.frame_drawn();
        self.hover_again();
        Ok(())
    }

    /// The view of the last frame, which is the one that picks answer for.
    pub fn view(&self) -> Option<View> {
        self.frame.as_ref().map(|frame| *frame.view())
    }

    /// Whether picks are held until a frame is drawn: none has been, or `scene` has uploads that none has
    /// shown, or it is not the scene of the last frame.
    pub fn needs_frame(&self, scene: &[&dyn Part]) -> bool {
        self.frame_of(scene).is_none()
    }

    /// Whether no pick is waiting or in flight.
    pub fn is_idle(&self) -> bool {
        self.pointer.is_idle()
    }

    /// Takes something that the pointer did. See [`Pointer::input`].
    ///
    /// A press is picked at the next step, so take that before the next upload. Where the hover has been picked
    /// for its pixel in this frame, that is the press's answer even if a frame comes first.
    pub fn input(&mut self, input: Input) {
        self.pointer.input(input);
        if let Input::Pressed(button, position) = input
            && let Some(hit) = self.settled_press(button, position)
        {
            self.pointer.answer_press(button, position, hit);
        }
    }

    /// Asks for the distinct objects visible in `rect`, with no padding. Hover does not wait for its answer.
    pub fn select(&mut self, rect: LogicalRect) {
        self.pointer.select(rect);
    }

    /// Asks what is at a position or inside a lasso. An [`Event::Answered`] or [`Event::Failed`] with the
    /// ticket follows. Seeing through a position draws the 2,048 objects that may be nearest, or fewer with a
    /// radius over 10.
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

    /// The next hover, click, answer or failure.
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
        PointerCounters { kept_picks: self.kept_picks, ..self.pointer.counters() }
    }

    /// A source that the last pick drew whole, at about the cost of a frame, and the reason. For a pick that read
    /// kept ids, it is one that was drawn whole for those.
    ///
    /// That is one whose [`Search`] gave no candidates. If nothing in the pick searched, it is the first that a
    /// part [lists](Part::sources), and for a part with no list the reserved one after [`IdLayout::max_source`].
    ///
    /// [`IdLayout::max_source`]: crate::IdLayout::max_source
    pub fn slow_pick(&self) -> Option<(Source, Slow)> {
        self.slow
    }

    /// Says how `source` takes part in picks, from now on. Hover is picked again. Any other pick that is in
    /// flight keeps what it drew: it names nothing that can no longer be hit, and finds nothing behind that.
    pub fn set_mode(&mut self, source: Source, mode: Mode) {
        let old = self.settings.replace_mode(source, mode);
        if old == mode {
            return;
        }
        // A priority only ranks the pixels. Any other change alters what is drawn or padded.
        if old.priority().is_none() || mode.priority().is_none() {
            self.picture_changed();
        }
        self.hover_again();
    }

    /// Takes the covered pixel nearest the pointer, up to this many physical pixels away. The default is 0.
    ///
    /// # Errors
    /// If it is over 255.
    pub fn set_radius_px(&mut self, radius_px: u32) -> Result<(), SettingError> {
        if self.settings.replace_radius_px(radius_px)? != radius_px {
            self.hover_again();
        }
        Ok(())
    }

    /// Gives a finger at least this radius, whatever the scale factor, up to 255 physical pixels. The
    /// default is 0.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_touch_radius(&mut self, radius: LogicalLength) -> Result<(), SettingError> {
        self.settings.set_touch_radius(radius)
    }

    /// Adds this many physical pixels to the least radius of [points](Search::pad). Where no point shows, the
    /// front-most that reaches there wins, and among those at one depth the one that shows nearest the
    /// pointer, up to 16 pixels away. The default is 4.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_padding_px(&mut self, padding_px: f32) -> Result<(), SettingError> {
        if self.settings.replace_padding_px(padding_px)? != padding_px {
            self.picture_changed();
            self.hover_again();
        }
        Ok(())
    }

    /// Whether the kept [`Target`]s will be copied from again. While they will not, their memory can be freed.
    pub fn keeps_ids(&self) -> bool {
        self.kept.needs_targets()
    }

    /// The target that holds the ids of the whole last frame with no padding, if one does.
    pub fn kept_picture(&self) -> Option<Target> {
        Some(self.kept.passes_over(self.view()?.full_window())?.last()?.target)
    }

    /// A number that changes with each frame, and with each change of settings that alters its ids. An image of
    /// the last frame from [`pass_of_parts`](Self::pass_of_parts) or [`pass_of_objects`](Self::pass_of_objects)
    /// is good for as long as it stands.
    pub fn picture(&self) -> u64 {
        self.picture
    }

    /// A pass of the parts at these places in `scene`, over the whole view and with no padding, for a host to
    /// show. It draws what they hold now, so `view` may be that of a frame which is yet to be submitted.
    ///
    /// # Errors
    /// As for [`frame_drawn`](Self::frame_drawn).
    pub fn pass_of_parts(
        &mut self,
        view: View,
        scene: &[&dyn Part],
        parts: &[usize],
    ) -> Result<Pass<'_>, SourceError> {
        let scope = self.scope_of(view, scene)?;
        let window = view.full_window();
        let tasks = (0..scene.len()).filter(|part| parts.contains(part)).map(Task::whole).collect();
        let plan = self.unread.insert(Plan::new(&scope, window, window.size(), tasks));
        Ok(Pass::new(plan, &self.settings, &mut self.scratch))
    }

    /// The same for just some objects, as for an outline. `objects` has a list for each part of the scene, and
    /// `window_of` says which pixels a part's objects may cover. There is no pass if that is none for all.
    ///
    /// # Errors
    /// As for [`frame_drawn`](Self::frame_drawn).
    pub fn pass_of_objects(
        &mut self,
        view: View,
        scene: &[&dyn Part],
        objects: &[Vec<Object>],
        mut window_of: impl FnMut(usize, &Probe<'_>) -> Option<Window>,
    ) -> Result<Option<Pass<'_>>, SourceError> {
        let scope = self.scope_of(view, scene)?;
        let probe =
            Probe { scope: &scope, settings: &self.settings, window: scope.view().full_window() };
        let lists = (0..scene.len()).zip(objects).filter(|(_, own)| !own.is_empty());
        let windows = lists.clone().filter_map(|(part, _)| window_of(part, &probe));
        let Some(window) = windows.reduce(Window::union) else { return Ok(None) };
        let tasks = lists.map(|(part, own)| Task::objects(part, own.clone(), [0, 0])).collect();
        let plan = self.unread.insert(Plan::new(&scope, window, window.size(), tasks));
        Ok(Some(Pass::new(plan, &self.settings, &mut self.scratch)))
    }

    fn scope_of(&self, view: View, scene: &[&dyn Part]) -> Result<Scope, SourceError> {
        let frame = Frame::new(view, self.settings.config.ids, scene)?;
        Ok(Scope::new(&Arc::new(frame), scene, &[]))
    }

    /// The last frame, if the parts still hold what it drew.
    fn frame_of(&self, scene: &[&dyn Part]) -> Option<&Arc<Frame>> {
        self.frame.as_ref().filter(|frame| frame.is_of(scene))
    }

    fn picture_changed(&mut self) {
        self.picture += 1;
        self.kept.forget();
    }

    /// The answer to a press, if the hover has already found it.
    fn settled_press(&self, button: Button, position: LogicalPos) -> Option<Option<Hit>> {
        self.settled.at(self.settings.hover_pixel(&self.view()?, button, position)?)
    }

    /// A press that still waits when the next frame comes can no longer be picked in its own. But the hover at its
    /// pixel may have been, and then that answers for both.
    fn tie_presses_to_hover(&mut self) {
        let Some((view, (ticket, pixel))) = self.view().zip(self.settled.awaited()) else { return };
        let is_alike =
            |button, position| self.settings.hover_pixel(&view, button, position) == Some(pixel);
        self.pointer.tie_presses(ticket, is_alike);
    }

    fn hover_again(&mut self) {
        self.settled = Settled::default();
        self.pointer.refresh();
    }

    /// Drops what can no longer be hit from the hover and the unread events.
    fn forget_removed(&mut self, scene: &[&dyn Part]) {
        let Some(frame) = &self.frame else { return };
        let remains = |object: &Object| {
            self.settings.priority(object.source).is_some() && frame.still_has(object, scene)
        };
        if self.pointer.hover().is_some_and(|hit| !remains(&hit.object)) {
            // Something else may be within the radius.
            self.pointer.refresh();
        }
        if self.settled.hit().is_some_and(|hit| !remains(&hit.object)) {
            self.settled = Settled::default();
        }
        self.pointer.retain(remains);
    }
}
