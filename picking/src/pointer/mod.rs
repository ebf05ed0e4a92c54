//! The pointer state machine.

mod gesture;
mod hover;
mod messages;
mod queue;

pub use messages::{
    Answer, Button, Event, Input, PointerCounters, Purpose, Region, Request, Ticket,
};

use crate::{Hit, LogicalRect, Object};
use gesture::Gesture;
use hover::Hover;
use queue::Queue;

const CLICKS_IN_FLIGHT: usize = 4;
const SELECTIONS_IN_FLIGHT: usize = 1;

/// Decides when to pick, and turns the answers into hover and click events. It does no I/O.
///
/// Feed it [`input`](Self::input) and [`frame_drawn`](Self::frame_drawn), carry out each
/// [`next_request`](Self::next_request), give it the [`answer`](Self::answer)s in any order, and
/// read [`next_event`](Self::next_event).
///
/// At most one hover, four clicks and one selection are in flight. Moves that come meanwhile are
/// merged into one pick. Up to 64 clicks and 64 selections are kept until their events are read;
/// more are [`Refused`](Event::Refused).
#[derive(Clone, Debug, Default)]
pub struct Pointer {
    gesture: Gesture,
    hover: Hover,
    clicks: Queue,
    selections: Queue,
    has_frame: bool,
    /// Moves since hover was last requested.
    unpicked_moves: u64,
    tickets: u64,
    counters: PointerCounters,
}

impl Pointer {
    /// A pointer that is nowhere, over no frame.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes something that the pointer did.
    ///
    /// A press that stays within 5 logical pixels (10 for a finger) is a click, picked where it
    /// began. Beyond that it is a drag, during which there is no hover.
    pub fn input(&mut self, input: Input) {
        let moved = u64::from(matches!(input, Input::Moved(_)));
        self.counters.moves += moved;
        if let Some((button, position)) = self.gesture.input(input) {
            self.counters.refused += u64::from(!self.clicks.push(Purpose::Click(button, position)));
        }
        let position = self.gesture.hover_position();
        self.unpicked_moves = position.map_or(0, |_| self.unpicked_moves + moved);
        self.hover.move_to(position);
    }

    /// Asks for the objects visible in `rect`. This does not hold up hover or clicks.
    pub fn select(&mut self, rect: LogicalRect) {
        self.counters.refused += u64::from(!self.selections.push(Purpose::Select(rect)));
    }

    /// Says that a new picture is on screen, so hover is picked again. Nothing is requested before
    /// the first.
    pub fn frame_drawn(&mut self) {
        self.has_frame = true;
        self.refresh();
    }

    /// Picks hover again in the same picture, as after a change of radius or of a source's mode.
    pub fn refresh(&mut self) {
        self.hover.refresh();
    }

    /// The next pick to carry out: hover first, then clicks, then selections. To hold picks back,
    /// do not call it.
    pub fn next_request(&mut self) -> Option<Request> {
        if !self.has_frame {
            return None;
        }
        let ticket = Ticket(self.tickets);
        let purpose = (self.hover.request(ticket))
            .or_else(|| self.clicks.request(ticket, CLICKS_IN_FLIGHT))
            .or_else(|| self.selections.request(ticket, SELECTIONS_IN_FLIGHT))?;
        let (counter, region) = match purpose {
            Purpose::Hover(position) => {
                self.counters.moves_coalesced +=
                    core::mem::take(&mut self.unpicked_moves).saturating_sub(1);
                (&mut self.counters.hover_picks, Region::Point(position))
            }
            Purpose::Click(_, position) => {
                (&mut self.counters.click_picks, Region::Point(position))
            }
            Purpose::Select(rect) => (&mut self.counters.selection_picks, Region::Area(rect)),
        };
        *counter += 1;
        self.tickets += 1;
        Some(Request { ticket, region })
    }

    /// Ends the request with this ticket. A second answer to it is ignored.
    pub fn answer(&mut self, ticket: Ticket, answer: Answer) {
        let failed = matches!(answer, Answer::Failed(_));
        if self.hover.awaits(ticket) {
            self.hover.answer(answer);
        } else if self.clicks.awaits(ticket) {
            self.clicks.answer(ticket, answer);
        } else if self.selections.awaits(ticket) {
            self.selections.answer(ticket, answer);
        } else {
            return;
        }
        self.counters.failed += u64::from(failed);
    }

    /// Forgets the objects that `keep` rejects, in hover and in unread events. Call it after
    /// removing objects.
    pub fn retain(&mut self, mut keep: impl FnMut(&Object) -> bool) {
        self.hover.retain(&mut keep);
        self.clicks.retain(&mut keep);
        self.selections.retain(keep);
    }

    /// The next piece of news. Changes of hover since the last call are merged into one, and so
    /// are its failures.
    pub fn next_event(&mut self) -> Option<Event> {
        (self.hover.next_event())
            .or_else(|| self.clicks.next_event())
            .or_else(|| self.selections.next_event())
    }

    /// The latest hit under the pointer. Its position changes without an event.
    pub fn hover(&self) -> Option<Hit> {
        self.hover.hit()
    }

    /// Whether a press has become a drag.
    pub fn is_dragging(&self) -> bool {
        self.gesture.is_dragging()
    }

    /// Whether no pick is waiting or in flight.
    pub fn is_idle(&self) -> bool {
        self.hover.is_idle() && self.clicks.is_idle() && self.selections.is_idle()
    }

    /// Totals so far.
    pub fn counters(&self) -> PointerCounters {
        self.counters
    }
}
