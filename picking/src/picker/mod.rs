//! All of the picker's logic. Drawing and reading back are left to the host.
//!
//! The [crate's page](crate#one-pick-through-the-source) follows one pick through these modules in order,
//! and its first section explains *part*, *source*, *window*, *padding* and *kept*. The other modules save
//! work:
//!
//! - `kept` and `credit` keep a large image of ids on the GPU, so that later picks need not draw.
//! - `narrowing` lets a pick with a radius stop searching at the first hit.
//! - `settled` lets a press reuse the answer of the hover at the same pixel.
//!
//! A pick is drawn only while each part reports the revision that it had in the last frame, and objects that
//! have been removed since are filtered out when the texels are read. So if parts report their changes, an
//! answer describes a picture that was on screen, and never names an object that no longer exists.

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
/// Give every call the same `scene`: the list of all [`Part`]s that can be hit or can hide others, in the
/// order in which they are drawn. Each view has a picker of its own. At most one hover, four presses, one
/// selection and four questions are in flight at a time.
pub struct Picker {
    pointer: Pointer,
    settings: Settings,
    frame: Option<Arc<Frame>>,
    /// Counts the changes to what a pass would draw.
    picture: u64,
    /// The pick that the host is drawing, and its current step.
    drawing: Option<(Flight, Stage)>,
    flying: Vec<Flight>,
    retries: Vec<Retry>,
    kept: Kept,
    kept_picks: u64,
    settled: Settled,
    /// Whether the last hover hit a point's visible disc, and not just its padding.
    is_on_point: bool,
    slow: Option<(Source, Slow)>,
    scratch: SearchScratch,
    /// The plan of the last pass from `pass_of_parts` or `pass_of_objects`, which is never read back.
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

    /// Tells the picker that a frame of `scene` has been submitted. From now on picks describe that frame,
    /// and the hover is picked again. If your geometry moves in every frame, carry out the
    /// [steps](Self::next_step) before your next upload: after it, picks have to wait for another frame.
    ///
    /// # Errors
    /// If the parts [list](Part::sources) a source that does not fit in an id, or if two of them list the
    /// same source. The picker then goes on using the previous frame.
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

    /// The view of the last frame, which is the frame that picks describe.
    pub fn view(&self) -> Option<View> {
        self.frame.as_ref().map(|frame| *frame.view())
    }

    /// Whether picks have to wait until a frame is drawn. They do before the first frame, when a part's
    /// [revision](Part::revision) has changed since the last frame, and when `scene` has other parts than
    /// that frame had.
    pub fn needs_frame(&self, scene: &[&dyn Part]) -> bool {
        self.frame_of(scene).is_none()
    }

    /// Whether no pick is waiting or in flight.
    pub fn is_idle(&self) -> bool {
        self.pointer.is_idle()
    }

    /// Takes something that the pointer did. See [`Pointer::input`].
    ///
    /// A press is picked at the next [step](Self::next_step), so carry out the steps before your next
    /// upload. If the hover has already been picked at the same pixel in this frame, the press reuses that
    /// answer, even if a new frame is drawn before the next step.
    pub fn input(&mut self, input: Input) {
        self.pointer.input(input);
        if let Input::Pressed(button, position) = input
            && let Some(hit) = self.settled_press(button, position)
        {
            self.pointer.answer_press(button, position, hit);
        }
    }

    /// Asks for the distinct objects that are visible in `rect`. Points get no padding. Hovering goes on
    /// while the answer is awaited.
    pub fn select(&mut self, rect: LogicalRect) {
        self.pointer.select(rect);
    }

    /// Asks what is at a position or inside a lasso. An [`Event::Answered`] or [`Event::Failed`] with the
    /// returned ticket follows. A question that also wants the [hidden](Question::through) objects at a
    /// position tests at most the 2,048 nearest candidates, and fewer if its radius is over 10 pixels.
    ///
    /// The answer is for the last frame at the time when the question is drawn, which is a later frame than
    /// that of this call if the question had to wait or to be drawn again.
    ///
    /// # Errors
    /// If the question exceeds a limit or has a position that is not finite, or too many questions are
    /// waiting.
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

    /// The counts of moves and picks since the picker was made.
    pub fn counters(&self) -> PointerCounters {
        PointerCounters { kept_picks: self.kept_picks, ..self.pointer.counters() }
    }

    /// Explains a slow pick: a source of which the last pick drew every object, at about the cost of a
    /// frame, and the reason. If the last pick read [kept ids](PickerConfig::kept_bytes), this describes
    /// the pass that drew those ids.
    ///
    /// It is a source whose [`Search`] could not narrow it to candidates. If no part searched an index at
    /// all, it is the first source that a part [lists](Part::sources). If that part has no list, it is the
    /// reserved source that follows [`IdLayout::max_source`].
    ///
    /// [`IdLayout::max_source`]: crate::IdLayout::max_source
    pub fn slow_pick(&self) -> Option<(Source, Slow)> {
        self.slow
    }

    /// Sets how `source` takes part in picks from now on, and picks the hover again. Other picks that are
    /// already in flight are not drawn again: they never report a source that can no longer be hit, but
    /// they cannot find what was behind it either.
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

    /// Sets the pick radius: a pick then finds the covered pixel that is nearest to the pointer, up to this
    /// many physical pixels away. The default is 0.
    ///
    /// # Errors
    /// If it is over 255.
    pub fn set_radius_px(&mut self, radius_px: u32) -> Result<(), SettingError> {
        if self.settings.replace_radius_px(radius_px)? != radius_px {
            self.hover_again();
        }
        Ok(())
    }

    /// Sets a minimum pick radius for touches, in logical pixels so that it does not depend on the scale
    /// factor. It is capped at 255 physical pixels. The default is 0.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_touch_radius(&mut self, radius: LogicalLength) -> Result<(), SettingError> {
        self.settings.set_touch_radius(radius)
    }

    /// Sets the *padding*: the physical pixels that are added to the minimum radius of
    /// [points](Search::pad) in a pick, so that small ones are easy to hit. The default is 4.
    ///
    /// A point that is visible at a pixel always wins there. At any other pixel, the front-most point whose
    /// padded disc covers it wins, if that is in front of the surface there. If several such points have
    /// the same depth, the one that is visible nearest to the pointer wins, up to 16 pixels away.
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

    /// Whether [`Target::FirstKept`] and [`Target::SecondKept`] hold ids that later picks will copy. While
    /// this is false, you can free those two textures.
    pub fn keeps_ids(&self) -> bool {
        self.kept.needs_targets()
    }

    /// The target that holds the ids of the whole last frame, drawn with no padding, if there is one.
    pub fn kept_picture(&self) -> Option<Target> {
        Some(self.kept.passes_over(self.view()?.full_window())?.last()?.target)
    }

    /// A number that changes with each frame, and with each change of settings that alters the ids which a
    /// pass would draw. An image of the last frame from [`pass_of_parts`](Self::pass_of_parts) or
    /// [`pass_of_objects`](Self::pass_of_objects) stays valid until this number changes.
    pub fn picture(&self) -> u64 {
        self.picture
    }

    /// An id pass for the host's own use, such as a highlight. It draws the parts at these indices of
    /// `scene`, over the whole view and with no padding, and is not read back. It draws what the parts hold
    /// now, so `view` may belong to a frame that has not been submitted yet.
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

    /// Like [`pass_of_parts`](Self::pass_of_parts), but draws only some objects, for example to outline
    /// them. `objects` has one list for each part of the scene. `window_of` is given a part's index, and
    /// returns the pixels that its listed objects may cover. If it returns `None` for every part, there is
    /// no pass.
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

    /// A press that is still waiting when a new frame comes can no longer be picked in the frame that the
    /// user saw. If a hover at the same pixel of that frame is in flight, its answer is used for the press
    /// too.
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
