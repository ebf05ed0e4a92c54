//! A bounded lane whose picks are all reported, in order. There is one for the buttons, one for
//! selections and one for questions.

use alloc::collections::VecDeque;

use super::{Answer, Event, Purpose, Ticket};
use crate::Object;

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
    pub(super) refused: u64,
}

impl Queue {
    pub(super) fn is_idle(&self) -> bool {
        self.entries.iter().all(|entry| matches!(entry, Stage::Done(_)))
    }

    pub(super) fn is_full(&self) -> bool {
        self.entries.len() >= CAPACITY
    }

    /// Queues news that needs no pick. It is never refused, so the caller must bound it.
    pub(super) fn tell(&mut self, event: Event) {
        self.entries.push_back(Stage::Done(event));
    }

    /// Queues a pick and says so, or queues word of its refusal.
    pub(super) fn push(&mut self, purpose: Purpose) -> bool {
        if !self.is_full() {
            self.entries.push_back(Stage::Waiting(purpose));
            return true;
        }
        self.refused += 1;
        // Refusals in a row share an entry, so that a flood takes no memory.
        if !matches!(self.entries.back(), Some(Stage::Done(Event::Refused { .. }))) {
            self.entries.push_back(Stage::Done(Event::Refused { clicks: 0, selections: 0 }));
        }
        if let Some(Stage::Done(Event::Refused { clicks, selections })) = self.entries.back_mut() {
            match purpose {
                Purpose::Select(_) => *selections += 1,
                _ => *clicks += 1,
            }
        }
        false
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
