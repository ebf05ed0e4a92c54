//! A bounded queue of picks, whose results are all reported in order. There is one for presses, one for
//! selections and one for questions.

use alloc::collections::VecDeque;

use super::{Answer, Button, Event, Purpose, Ticket};
use crate::{Hit, LogicalPos, Object};

/// Entries that may be waiting, in flight or unread at once.
const CAPACITY: usize = 64;

#[derive(Clone, Debug)]
pub(super) enum Stage {
    Waiting(Purpose),
    InFlight(Purpose, Ticket),
    Done(Event),
}

impl Stage {
    pub(super) fn answer(&mut self, answer: Answer) {
        if let Self::InFlight(purpose, _) = *self {
            *self = match purpose.outcome(answer) {
                Some(event) => Self::Done(event),
                // It was cancelled, and is requested again.
                None => Self::Waiting(purpose),
            };
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    entries: VecDeque<Stage>,
}

impl Queue {
    pub(super) fn is_idle(&self) -> bool {
        self.entries.iter().all(|entry| matches!(entry, Stage::Done(_)))
    }

    pub(super) fn is_full(&self) -> bool {
        self.entries.len() >= CAPACITY
    }

    /// Queues a pick. The caller has checked that there is room.
    pub(super) fn push(&mut self, purpose: Purpose) {
        self.entries.push_back(Stage::Waiting(purpose));
    }

    /// Queues a report that a selection was refused. Consecutive refusals share one entry, so that a flood
    /// takes no extra memory.
    pub(super) fn refuse_selection(&mut self) {
        match self.entries.back_mut() {
            Some(Stage::Done(Event::Refused { selections, .. })) => *selections += 1,
            _ => self.entries.push_back(Stage::Done(Event::Refused { clicks: 0, selections: 1 })),
        }
    }

    /// Removes the latest pick, unless it has already been requested. Returns whether it did.
    pub(super) fn withdraw_last(&mut self) -> bool {
        self.entries.pop_back_if(|entry| matches!(entry, Stage::Waiting(_))).is_some()
    }

    /// Gives the latest pick its answer, if it is a press here that has not been requested.
    pub(super) fn answer_press(&mut self, at: (Button, LogicalPos), hit: Option<Hit>) {
        if let Some(stage) = self.entries.back_mut()
            && let Stage::Waiting(purpose) = *stage
            && [Purpose::Press(at.0, at.1), Purpose::Click(at.0, at.1)].contains(&purpose)
            && let Some(event) = purpose.outcome(Answer::Hit(hit))
        {
            *stage = Stage::Done(event);
        }
    }

    /// Puts the waiting presses that are `alike` in flight, under the ticket of another pick.
    pub(super) fn tie_presses(
        &mut self,
        ticket: Ticket,
        alike: impl Fn(Button, LogicalPos) -> bool,
    ) {
        for stage in &mut self.entries {
            if let Stage::Waiting(
                purpose @ (Purpose::Press(button, at) | Purpose::Click(button, at)),
            ) = *stage
                && alike(button, at)
            {
                *stage = Stage::InFlight(purpose, ticket);
            }
        }
    }

    pub(super) fn request(&mut self, ticket: Ticket, max_in_flight: usize) -> Option<Purpose> {
        let in_flight = self.entries.iter().filter(|stage| matches!(stage, Stage::InFlight(..)));
        if in_flight.count() >= max_in_flight {
            return None;
        }
        for stage in &mut self.entries {
            if let Stage::Waiting(purpose) = *stage {
                *stage = Stage::InFlight(purpose, purpose.own_ticket().unwrap_or(ticket));
                return Some(purpose);
            }
        }
        None
    }

    pub(super) fn awaiting(&mut self, ticket: Ticket) -> Option<&mut Stage> {
        let mut stages = self.entries.iter_mut();
        stages.find(|stage| matches!(stage, Stage::InFlight(_, own) if *own == ticket))
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Object) -> bool) {
        for entry in &mut self.entries {
            match entry {
                Stage::Done(Event::Click { hit, .. } | Event::Press { hit, .. }) => {
                    *hit = hit.filter(|hit| keep(&hit.object))
                }
                Stage::Done(Event::Selected { objects, .. }) => objects.retain(&mut keep),
                Stage::Done(Event::Answered { hits, objects, .. }) => {
                    hits.retain(|hit| keep(&hit.object));
                    objects.retain(&mut keep);
                }
                _ => {}
            }
        }
    }

    /// An answer waits behind the earlier picks, so that events keep their order.
    pub(super) fn next_event(&mut self) -> Option<Event> {
        match self.entries.pop_front_if(|entry| matches!(entry, Stage::Done(_)))? {
            Stage::Done(event) => Some(event),
            _ => None,
        }
    }
}
