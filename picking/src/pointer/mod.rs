//! The pointer state machine.
//!
//! `gesture` tells hovering, clicks and drags apart. Each kind of pick then waits separately, so that one
//! kind never delays another: `hover` keeps only the latest position, each `queue` keeps all of its picks
//! in order, and `buttons` queues clicks and drags behind their presses. Before any of this, a host may use
//! `capture` to choose the events that belong to one view.

mod buttons;
mod capture;
mod gesture;
mod hover;
mod messages;
mod question;
mod queue;
mod trail;

pub use capture::Capture;
pub use messages::{
    Answer, Button, Event, Input, Modifiers, PointerCounters, Purpose, Region, Request, Ticket,
};
pub(crate) use question::{MAX_RADIUS_PX, MAX_THROUGH_RADIUS_PX};
pub use question::{Question, QuestionError};

use alloc::collections::BTreeMap;
use core::mem::take;

use crate::{Hit, LogicalPos, LogicalRect, Object};
use buttons::Buttons;
use gesture::Gesture;
use hover::Hover;
use queue::Queue;

const PRESSES_IN_FLIGHT: usize = 4;
const SELECTIONS_IN_FLIGHT: usize = 1;
const QUESTIONS_IN_FLIGHT: usize = 4;

/// Decides when to pick, and turns the answers into hover and click events. It does no I/O.
///
/// Feed it [`input`](Self::input) and [`frame_drawn`](Self::frame_drawn), carry out each
/// [`next_request`](Self::next_request), give it the [`answer`](Self::answer)s in any order, and
/// read [`next_event`](Self::next_event).
///
/// At most one hover, four presses, one selection and four questions are in flight. Moves
/// that come meanwhile are merged into one pick. Up to 64 of each other kind are kept until their
/// events are read; more clicks or selections are [`Refused`](Event::Refused), and a further question
/// gives [`QuestionError::Busy`].
#[derive(Clone, Debug, Default)]
pub struct Pointer {
    gesture: Gesture,
    hover: Hover,
    buttons: Buttons,
    selections: Queue,
    questions: Queue,
    unanswered: BTreeMap<Ticket, Question>,
    has_frame: bool,
    /// Moves since hover was last requested.
    unpicked_moves: u64,
    tickets: u64,
    counters: PointerCounters,
}

impl Pointer {
    /// A pointer with no position, which has seen no frame.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes something that the pointer did.
    ///
    /// A press is picked at once. If it stays within 5 logical pixels (10 for a finger), its release is a
    /// click on what was pressed. Beyond that it is a drag, during which there is no hover.
    pub fn input(&mut self, input: Input) {
        let moved = u64::from(matches!(input, Input::Moved(_)));
        self.counters.moves += moved;
        if let Input::Modifiers(modifiers) = input {
            self.buttons.modifiers = modifiers;
        }
        self.gesture.input(input, &mut |act, button, at| self.buttons.act(act, button, at));
        let position = self.gesture.hover_position();
        if position.is_some() {
            self.unpicked_moves += moved;
        } else {
            self.unpicked_moves = 0;
        }
        self.hover.move_to(position);
    }

    /// Answers the press that `input` has just queued, so that no pick is requested for it.
    pub(crate) fn answer_press(&mut self, button: Button, position: LogicalPos, hit: Option<Hit>) {
        self.buttons.picks.answer_press((button, position), hit);
    }

    /// Makes the answer of this hover also answer the waiting presses for which `alike` returns true.
    pub(crate) fn tie_presses(
        &mut self,
        hover: Ticket,
        alike: impl Fn(Button, LogicalPos) -> bool,
    ) {
        // It may have failed since.
        if self.hover.awaits(hover) {
            self.buttons.picks.tie_presses(hover, alike);
        }
    }

    /// Asks for the objects visible in `rect`. This does not hold up hover or clicks.
    pub fn select(&mut self, rect: LogicalRect) {
        if self.selections.is_full() {
            self.counters.refused += 1;
            self.selections.refuse_selection();
        } else {
            self.selections.push(Purpose::Select(rect));
        }
    }

    /// Turns the events [`Press`](Event::Press), [`DragStart`](Event::DragStart) and
    /// [`DragEnd`](Event::DragEnd) on or off, from the next press. They start off.
    pub fn report_presses(&mut self, report: bool) {
        self.buttons.reports_presses = report;
    }

    /// Queues a question. The ticket that is returned identifies its requests, and the event that answers
    /// it.
    ///
    /// # Errors
    /// If the question exceeds a limit or has a position that is not finite, or too many questions are
    /// waiting.
    pub fn ask(&mut self, question: Question) -> Result<Ticket, QuestionError> {
        question.check()?;
        if self.questions.is_full() {
            return Err(QuestionError::Busy);
        }
        let ticket = Ticket(self.tickets);
        self.tickets += 1;
        self.questions.push(Purpose::Question(ticket));
        let earlier = self.unanswered.insert(ticket, question);
        debug_assert!(earlier.is_none(), "a ticket is given once, or an answer would go astray");
        Ok(ticket)
    }

    /// The question with this ticket, until it is answered.
    pub fn question(&self, ticket: Ticket) -> Option<&Question> {
        self.unanswered.get(&ticket)
    }

    /// Says that a new frame is on screen, so that the hover is picked again. No pick is requested before
    /// the first frame.
    pub fn frame_drawn(&mut self) {
        self.has_frame = true;
        self.refresh();
    }

    /// Picks hover again in the same picture, as after a change of radius or of a source's mode.
    pub fn refresh(&mut self) {
        self.hover.refresh();
    }

    /// The next pick to carry out: hover first, then presses, questions and selections.
    /// To hold picks back, do not call it.
    pub fn next_request(&mut self) -> Option<Request> {
        if !self.has_frame {
            return None;
        }
        let ticket = Ticket(self.tickets);
        let purpose = (self.hover.request(ticket))
            .or_else(|| self.buttons.picks.request(ticket, PRESSES_IN_FLIGHT))
            .or_else(|| self.questions.request(ticket, QUESTIONS_IN_FLIGHT))
            .or_else(|| self.selections.request(ticket, SELECTIONS_IN_FLIGHT))?;
        let counters = &mut self.counters;
        match purpose {
            Purpose::Hover(_) => {
                counters.hover_picks += 1;
                counters.moves_coalesced += take(&mut self.unpicked_moves).saturating_sub(1);
            }
            Purpose::Click(..) => counters.click_picks += 1,
            Purpose::Press(..) => counters.press_picks += 1,
            Purpose::Select(_) => counters.selection_picks += 1,
            Purpose::Question(_) => counters.question_picks += 1,
        }
        let region = match purpose {
            Purpose::Hover(at) | Purpose::Click(_, at) | Purpose::Press(_, at) => Region::Point(at),
            Purpose::Select(rect) => Region::Area(rect),
            Purpose::Question(own) => self.unanswered[&own].region,
        };
        self.tickets += 1;
        Some(Request { ticket: purpose.own_ticket().unwrap_or(ticket), region, purpose })
    }

    /// Ends the request with this ticket. A second answer to it is ignored.
    pub fn answer(&mut self, ticket: Ticket, answer: Answer) {
        let failed = matches!(answer, Answer::Failed(_));
        let ends = !matches!(answer, Answer::Cancelled);
        let queues = [&mut self.buttons.picks, &mut self.selections, &mut self.questions];
        if self.hover.awaits(ticket) {
            while let Some(press) = self.buttons.picks.awaiting(ticket) {
                press.answer(answer.clone());
            }
            self.hover.answer(answer);
        } else if let Some(stage) = queues.into_iter().find_map(|queue| queue.awaiting(ticket)) {
            stage.answer(answer);
            if ends {
                self.unanswered.remove(&ticket);
            }
        } else {
            return;
        }
        self.counters.failed += u64::from(failed);
    }

    /// Forgets the objects that `keep` rejects, in hover and in unread events. Call it after
    /// removing objects.
    pub fn retain(&mut self, mut keep: impl FnMut(&Object) -> bool) {
        self.hover.retain(&mut keep);
        self.buttons.retain(&mut keep);
        self.questions.retain(&mut keep);
        self.selections.retain(&mut keep);
    }

    /// The next event. If the hover has changed several times since the last call, only its latest state is
    /// reported, and likewise only its latest failure.
    pub fn next_event(&mut self) -> Option<Event> {
        (self.hover.next_event())
            .or_else(|| self.buttons.next_event())
            .or_else(|| self.questions.next_event())
            .or_else(|| self.selections.next_event())
    }

    /// The latest hit under the pointer. A move within one object updates its position, and sends no event.
    pub fn hover(&self) -> Option<Hit> {
        self.hover.hit()
    }

    /// Whether a press has become a drag.
    pub fn is_dragging(&self) -> bool {
        self.gesture.is_dragging()
    }

    /// Whether no pick is waiting or in flight.
    pub fn is_idle(&self) -> bool {
        let queues = [&self.buttons.picks, &self.selections, &self.questions];
        self.hover.is_idle() && queues.into_iter().all(Queue::is_idle)
    }

    /// The counts of moves and picks since the pointer was made.
    pub fn counters(&self) -> PointerCounters {
        PointerCounters { refused: self.counters.refused + self.buttons.refused(), ..self.counters }
    }
}
