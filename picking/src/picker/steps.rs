//! Each request's way to its answer.

use alloc::{string::String, sync::Arc, vec::Vec};
use core::ops::ControlFlow;

use super::flight::{Flight, Try};
use super::frame::{Frame, Scope};
use super::images::Reader;
use super::job::Job;
use super::nearest::Way;
use super::part::{Part, Scene};
use super::{Picker, pass::Pass};
use crate::{Answer, Purpose, Request, Ticket};

/// What a [`Picker`] wants done next. A pick is one or more draws, and then a read, all with one ticket.
#[derive(Debug)]
pub enum Step<'a> {
    /// Draw this pass, and copy its image to a buffer. If you cannot, call [`Picker::failed`].
    Draw(Ticket, Pass<'a>),
    /// Submit the pick's passes, and give their images to [`Picker::landed`] when they have come back.
    Read(Ticket),
}

/// A request whose first try gave no sure answer.
#[derive(Debug)]
pub(super) struct Retry {
    request: Request,
    /// What that try gave.
    answer: Answer,
}

impl Retry {
    /// A hover follows the picture. Any other pick is about the frame in which it was first drawn.
    fn outlives_frame(&self) -> bool {
        matches!(self.request.purpose, Purpose::Hover(_))
    }
}

impl Picker {
    /// The next thing to do. Call it until there is none, after each input, frame, edit or readback.
    ///
    /// It also forgets removed objects, and answers what needs no drawing. Picks wait while it
    /// [needs a frame](Self::needs_frame).
    pub fn next_step(&mut self, scene: &[&dyn Part]) -> Option<Step<'_>> {
        if let Some(ticket) = self.finish_pass() {
            return Some(Step::Read(ticket));
        }
        if self.drawing.is_none() {
            self.forget_removed(scene);
            self.start_pick(scene);
        }
        let (flight, plan) = self.drawing.as_mut()?;
        Some(Step::Draw(flight.request.ticket, Pass::new(plan, &self.settings, &mut self.scratch)))
    }

    /// Takes a pick's texels: an image for each of its passes, in their order. Each has just the pass's
    /// [size](Pass::size), and its rows in the [view's order](crate::View::rows). Otherwise the pick fails.
    ///
    /// A ticket that is not in flight is ignored.
    pub fn landed(&mut self, ticket: Ticket, images: Vec<Vec<[u32; 4]>>, scene: &[&dyn Part]) {
        let Some(mut flight) = self.take_flying(ticket) else { return };
        let images = match flight.take_images(images) {
            Ok(images) => images,
            Err(reason) => return self.fail(&flight, reason),
        };
        let reader = Reader { images: &images, scene, settings: &self.settings };
        let reading = flight.job.read(&reader);
        if let (Purpose::Hover(_), Job::Nearest(nearest)) = (flight.request.purpose, &flight.job) {
            self.is_on_point = nearest.ended_on_point(&reader);
        }
        if reading.is_sure || flight.attempt == Try::Second {
            self.pointer.answer(ticket, reading.answer);
        } else {
            self.retry(&flight, reading.answer);
        }
        self.kept.offer(ticket, images);
    }

    /// Says that a pick could not be drawn or read back. It ends in an [`Event::Failed`](crate::Event::Failed)
    /// with this reason, and has no more steps. If it was drawing a larger window to keep, it is first tried
    /// once more in its own.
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
            self.fail(&flight, "a frame came between its passes".into());
        }
        for retry in self.retries.extract_if(.., |retry| !retry.outlives_frame()) {
            self.pointer.answer(retry.request.ticket, retry.answer);
        }
    }

    /// Takes back the pass that was last handed out. If that was the last of its pick, it gives the ticket.
    fn finish_pass(&mut self) -> Option<Ticket> {
        let (mut flight, plan) = self.drawing.take()?;
        let Some(drawn) = plan.finish(&self.settings) else {
            self.fail(&flight, "a pass was left before its last turn".into());
            return None;
        };
        flight.passes.push(drawn);
        if let Some(next) = flight.next_pass() {
            self.drawing = Some((flight, next));
            return None;
        }
        let ticket = flight.request.ticket;
        self.slow = flight.slow();
        if matches!(flight.job, Job::Nearest(_)) {
            self.kept.note(ticket, &flight.passes);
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
            match self.start(request, attempt, &frame, scene) {
                ControlFlow::Break(answer) => self.pointer.answer(request.ticket, answer),
                ControlFlow::Continue(flight) => {
                    let first = flight.next_pass().expect("every job has a pass");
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

    /// Gives the request's answer, if that needs no drawing.
    fn start(
        &mut self,
        request: Request,
        mut attempt: Try,
        frame: &Arc<Frame>,
        scene: Scene<'_>,
    ) -> ControlFlow<Answer, Flight> {
        let question = self.pointer.question(request.ticket);
        let scope = Scope::new(frame, scene, question.map_or(&[], |question| &question.except));
        let mut job = Job::new(request, question, &scope, &self.settings, scene)?;

        // Kept ids are of the whole scene, so they cannot tell what is behind an object that is left out.
        let may_keep = scope.left_out_count() == 0;
        if may_keep
            && attempt == Try::First
            && let Some(images) = job.window().and_then(|needed| self.kept.read(needed))
        {
            let reading = job.read(&Reader { images, scene, settings: &self.settings });
            if reading.is_sure {
                self.kept_picks += 1;
                return ControlFlow::Break(reading.answer);
            }
            // They hold the padding of points that have been removed. The next window will not.
            self.kept.forget();
            attempt = Try::Second;
        }

        if let (Job::Nearest(nearest), Try::First) = (&mut job, attempt) {
            let needed = may_keep.then_some(nearest.wide_window());
            let larger =
                needed.and_then(|it| self.kept.next_window(request.ticket, scope.view(), it));
            nearest.set_way(match (larger, request.purpose) {
                (Some(window), _) => Way::Within(window),
                (None, Purpose::Hover(_)) => Way::Guessing { expects_point: self.is_on_point },
                (None, _) if self.settings.is_level() && frame.is_fully_listed() => Way::Careful,
                (None, _) => Way::Exact,
            });
        }
        ControlFlow::Continue(Flight { request, attempt, job, scope, passes: Vec::new() })
    }

    fn take_flying(&mut self, ticket: Ticket) -> Option<Flight> {
        let at = self.flying.iter().position(|flight| flight.request.ticket == ticket)?;
        Some(self.flying.swap_remove(at))
    }

    fn fail(&mut self, flight: &Flight, reason: String) {
        let ticket = flight.request.ticket;
        if self.kept.awaits(ticket) {
            self.kept.forget();
        }
        // A large window may fail where the pick's own would not.
        if matches!(&flight.job, Job::Nearest(nearest) if nearest.draws_larger_window()) {
            self.retry(flight, Answer::Failed(reason));
        } else {
            self.pointer.answer(ticket, Answer::Failed(reason));
        }
    }

    /// Queues a second try. If it is too late for one, the first one's `answer` stands.
    fn retry(&mut self, flight: &Flight, answer: Answer) {
        let retry = Retry { request: flight.request, answer };
        let is_last_frame = self.frame.iter().any(|last| Arc::ptr_eq(last, flight.scope.frame()));
        if is_last_frame || retry.outlives_frame() {
            self.retries.push(retry);
        } else {
            self.pointer.answer(retry.request.ticket, retry.answer);
        }
    }
}
