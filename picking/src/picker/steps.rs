//! Takes each request through its steps (draw, copy, read) to an answer, and tries again where a shortcut
//! failed.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::{ops::ControlFlow, time::Duration};

use super::Picker;
use super::flight::{Crop, Flight, Try};
use super::frame::{Frame, Scope};
use super::images::Reader;
use super::job::Job;
use super::part::{Part, Scene};
use super::pass::{Drawn, Pass, Plan};
use super::search::Slow;
use super::{kept::tile_of, nearest::Way};
use crate::{Answer, Purpose, Request, Source, Ticket, Window};

const UNFINISHED_PASS: &str =
    "a pass was left before its last turn: call `Pass::next_turn` until it returns `None`";

/// What a [`Picker`] needs the host to do next. One pick is a series of draws and copies followed by one
/// read, all with the same ticket. If you cannot carry out a step, call [`Picker::failed`].
#[derive(Debug)]
pub enum Step<'a> {
    /// Draw this pass.
    Draw(Ticket, Pass<'a>),
    /// Copy these texels to a buffer.
    Copy(Ticket, Crop),
    /// Submit the pick, and give its copies to [`Picker::landed`] when they have come back.
    Read(Ticket),
}

/// The step that a pick is at.
#[derive(Debug)]
pub(super) enum Stage {
    Draw(Box<Plan>),
    /// The copy from the pass with this number.
    Copy(usize),
}

/// A request whose first try gave no sure answer.
#[derive(Debug)]
pub(super) struct Retry {
    request: Request,
    /// The first try's answer, which is used if a new frame comes before the second try.
    answer: Answer,
    /// Whether the second try may instead be made in that new frame.
    outlives_frame: bool,
}

impl Picker {
    /// The next thing to do. Call it until there is none, after each input, frame, edit or readback.
    ///
    /// It also drops removed objects from the hover and from unread events, and answers the requests that
    /// need no drawing. No pick starts while the picker [needs a frame](Self::needs_frame).
    pub fn next_step(&mut self, scene: &[&dyn Part]) -> Option<Step<'_>> {
        if let Some(ticket) = self.finish_step() {
            return Some(Step::Read(ticket));
        }
        if self.drawing.is_none() {
            self.forget_removed(scene);
            self.start_pick(scene);
        }
        let (flight, stage) = self.drawing.as_mut()?;
        let ticket = flight.request.ticket;
        Some(match stage {
            Stage::Draw(plan) => {
                Step::Draw(ticket, Pass::new(plan, &self.settings, &mut self.scratch))
            }
            Stage::Copy(number) => Step::Copy(ticket, flight.crop(*number)),
        })
    }

    /// Gives the picker the texels that were read back for a pick: one image for each [`Step::Copy`], in
    /// the same order. Each image has exactly the size of its [`Crop`], with no gaps between rows, and its
    /// rows are in the [view's order](crate::View::rows). A wrong number or size of images makes the pick
    /// fail. A ticket that is not in flight is ignored.
    ///
    /// `took` is the time from the pick's first step until its texels were ready, if you have a clock. With
    /// it, the picker starts to [keep ids](crate::PickerConfig::kept_bytes) much sooner in a scene whose
    /// picks are slow.
    pub fn landed(
        &mut self,
        ticket: Ticket,
        images: Vec<Vec<[u32; 4]>>,
        took: Option<Duration>,
        scene: &[&dyn Part],
    ) {
        let Some(flight) = self.take_flying(ticket) else { return };
        let images = match flight.images(images) {
            Ok(images) => images,
            Err(reason) => return self.fail(&flight, reason),
        };
        let reader = Reader { images: &images, scene, settings: &self.settings };
        let reading = flight.job.read(&reader);
        if let (Purpose::Hover(_), Job::Nearest(nearest)) = (flight.request.purpose, &flight.job) {
            self.is_on_point = nearest.ended_on_point(&reader);
        }
        if reading.is_sure || flight.attempt == Try::Second {
            self.answer(ticket, reading.answer);
        } else {
            self.retry(&flight, reading.answer);
        }
        self.kept.landed(ticket, flight.passes, images, took);
    }

    /// Says that a pick could not be drawn or read back. It ends in an [`Event::Failed`](crate::Event::Failed)
    /// with this reason, and has no more steps. If it was drawing or copying kept ids, it is first tried
    /// once more without them.
    pub fn failed(&mut self, ticket: Ticket, reason: String) {
        let drawing = self.drawing.take_if(|(flight, _)| flight.request.ticket == ticket);
        let drawing = drawing.map(|(flight, _)| flight);
        if let Some(flight) = drawing.or_else(|| self.take_flying(ticket)) {
            self.fail(&flight, reason);
        }
    }

    /// Ends what a new frame makes impossible: a pick that is half drawn, and second tries.
    pub(super) fn leave_frame(&mut self) {
        if let Some((flight, _)) = self.drawing.take() {
            self.fail(
                &flight,
                "a new frame was reported before all of the pick's steps were taken".into(),
            );
        }
        for retry in self.retries.extract_if(.., |retry| !retry.outlives_frame) {
            self.pointer.answer(retry.request.ticket, retry.answer);
        }
    }

    /// Ends the step that was last handed out. Returns the pick's ticket if its next step is the read.
    fn finish_step(&mut self) -> Option<Ticket> {
        let (mut flight, stage) = self.drawing.take()?;
        let copies = match stage {
            Stage::Copy(number) => number + 1,
            Stage::Draw(plan) => {
                let Some(drawn) = plan.finish(&self.settings) else {
                    self.fail(&flight, UNFINISHED_PASS.into());
                    return None;
                };
                flight.passes.push(drawn);
                flight.passes.len() - 1
            }
        };
        if let Some(next) = next_stage(&flight, copies) {
            self.drawing = Some((flight, next));
            return None;
        }
        let ticket = flight.request.ticket;
        self.slow = slow_among(&flight.passes);
        if matches!(flight.job, Job::Nearest(_)) && flight.tile.is_none() {
            self.kept.submitted(ticket, &flight.passes);
        }
        self.flying.push(flight);
        Some(ticket)
    }

    /// Answers requests until one has to be drawn.
    fn start_pick(&mut self, scene: Scene<'_>) {
        let Some(frame) = self.frame_of(scene).cloned() else {
            return self.kept.forget();
        };
        while let Some((request, attempt)) = self.next_request() {
            self.slow = None;
            if let Purpose::Hover(position) = request.purpose {
                self.settled.hover_started(request.ticket, frame.view().pixel_at(position));
            }
            match self.start(request, attempt, &frame, scene) {
                ControlFlow::Break(answer) => self.answer(request.ticket, answer),
                ControlFlow::Continue(flight) => {
                    let first = next_stage(&flight, 0).expect("every job has a pass");
                    self.drawing = Some((flight, first));
                    return;
                }
            }
        }
    }

    /// Second tries go first, since they were asked for earlier.
    fn next_request(&mut self) -> Option<(Request, Try)> {
        match self.retries.pop() {
            Some(retry) => Some((retry.request, Try::Second)),
            None => Some((self.pointer.next_request()?, Try::First)),
        }
    }

    /// Breaks with the request's answer if that needs no drawing, and otherwise continues with the pick to
    /// draw.
    fn start(
        &mut self,
        request: Request,
        mut attempt: Try,
        frame: &Arc<Frame>,
        scene: Scene<'_>,
    ) -> ControlFlow<Answer, Flight> {
        // `input` has tried this already, but in a game loop the hover's answer often arrives after the
        // press.
        if let Purpose::Press(button, position) | Purpose::Click(button, position) = request.purpose
            && let Some(hit) = self.settled_press(button, position)
        {
            return ControlFlow::Break(Answer::Hit(hit));
        }
        let question = self.pointer.question(request.ticket);
        let scope = Scope::new(frame, scene, question.map_or(&[], |question| &question.except));
        let job = Job::new(request, question, &scope, &self.settings, scene)?;

        // Kept ids are of the whole scene, so they cannot tell what is behind an object that is left out.
        let needed = job.window().filter(|_| scope.left_out_count() == 0);
        if attempt == Try::First
            && let Some(images) = needed.and_then(|needed| self.kept.read(needed))
        {
            let reading = job.read(&Reader { images, scene, settings: &self.settings });
            if reading.is_sure {
                self.kept_picks += 1;
                self.slow = slow_among(images.passes());
                return ControlFlow::Break(reading.answer);
            }
            // The kept ids contain the padding of points that have since been removed, so they must be
            // drawn anew.
            self.kept.forget();
            attempt = Try::Second;
        }

        let mut flight = Flight { request, attempt, job, scope, passes: Vec::new(), tile: None };
        if attempt == Try::First && !needed.is_some_and(|it| self.use_kept_ids(&mut flight, it)) {
            self.choose_shortcuts(&mut flight);
        }
        ControlFlow::Continue(flight)
    }

    /// Makes a pick copy the `needed` pixels from kept ids, or draw a new window to keep. Returns false if
    /// it does neither.
    fn use_kept_ids(&mut self, flight: &mut Flight, needed: Window) -> bool {
        let Request { ticket, purpose, .. } = flight.request;
        let kept = self.kept.passes_over(needed);
        let Job::Nearest(nearest) = &mut flight.job else {
            // A rectangle or a lasso needs only the pass without padding.
            flight.passes.extend(kept.and_then(<[_]>::last).cloned());
            flight.tile = kept.map(|_| needed);
            return flight.tile.is_some();
        };
        let window = match kept {
            // Kept padding may belong to points that have since been removed. That would need a second try,
            // perhaps in a later frame, and a press must answer for its own.
            Some([_, _]) if matches!(purpose, Purpose::Press(..) | Purpose::Click(..)) => None,
            Some(passes) => {
                flight.passes = passes.into();
                self.kept.fetch(ticket);
                Some(flight.passes[0].window)
            }
            None => self.kept.next_window(ticket, flight.scope.view(), needed),
        };
        if let Some(window) = window {
            nearest.set_way(Way::Within(window));
            flight.tile = Some(tile_of(window, needed));
        }
        window.is_some()
    }

    fn choose_shortcuts(&self, flight: &mut Flight) {
        let Job::Nearest(nearest) = &mut flight.job else { return };
        nearest.set_way(match flight.request.purpose {
            Purpose::Hover(_) => Way::Guessing { expects_point: self.is_on_point },
            _ if self.settings.treats_sources_alike() && flight.scope.frame().is_fully_listed() => {
                Way::Careful
            }
            _ => Way::Exact,
        });
    }

    fn answer(&mut self, ticket: Ticket, answer: Answer) {
        self.settled.answered(ticket, &answer);
        self.pointer.answer(ticket, answer);
    }

    fn take_flying(&mut self, ticket: Ticket) -> Option<Flight> {
        let at = self.flying.iter().position(|flight| flight.request.ticket == ticket)?;
        Some(self.flying.swap_remove(at))
    }

    fn fail(&mut self, flight: &Flight, reason: String) {
        let ticket = flight.request.ticket;
        self.kept.failed(ticket);
        // A large window may fail where the pick's own would not.
        if flight.tile.is_some() {
            self.retry(flight, Answer::Failed(reason));
        } else {
            self.pointer.answer(ticket, Answer::Failed(reason));
        }
    }

    /// Queues a second try. If a new frame has made that impossible, the first try's `answer` is used.
    fn retry(&mut self, flight: &Flight, answer: Answer) {
        // A hover follows the frames. A question that tried kept ids is put back as if it had not started.
        // Any other pick is about the frame in which it was first drawn.
        let outlives_frame = match flight.request.purpose {
            Purpose::Hover(_) => true,
            Purpose::Question(_) => flight.tile.is_some(),
            _ => false,
        };
        let retry = Retry { request: flight.request, answer, outlives_frame };
        let is_last_frame = self.frame.iter().any(|last| Arc::ptr_eq(last, flight.scope.frame()));
        if is_last_frame || retry.outlives_frame {
            self.retries.push(retry);
        } else {
            self.pointer.answer(retry.request.ticket, retry.answer);
        }
    }
}

/// The next step of a pick that has made this many copies, or `None` if only the read is left.
fn next_stage(flight: &Flight, copies: usize) -> Option<Stage> {
    if copies < flight.passes.len() {
        return Some(Stage::Copy(copies));
    }
    flight.next_pass().map(|plan| Stage::Draw(Box::new(plan)))
}

fn slow_among(passes: &[Drawn]) -> Option<(Source, Slow)> {
    passes.iter().find_map(|pass| pass.slow)
}
