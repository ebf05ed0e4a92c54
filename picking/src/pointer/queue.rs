//! A bounded lane whose picks are all reported, in order: one for clicks, one for selections.

use alloc::collections::VecDeque;

use super::{Answer, Event, Purpose, Ticket};
use crate::Object;

/// Entries that may be waiting, in flight or unread at once.
const CAPACITY: usize = 64;

#[derive(Clone, Debug)]
enum Entry {
    Waiting(Purpose),
    InFlight(Purpose, Ticket),
    Done(Event),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    entries: VecDeque<Entry>,
    in_flight: usize,
}

impl Queue {
    pub(super) fn is_idle(&self) -> bool {
        self.entries.iter().all(|entry| matches!(entry, Entry::Done(_)))
    }

    /// Queues a pick and says so, or queues word of its refusal.
    pub(super) fn push(&mut self, purpose: Purpose) -> bool {
        if self.entries.len() < CAPACITY {
            self.entries.push_back(Entry::Waiting(purpose));
            return true;
        }
        // Refusals in a row share an entry, so the queue outgrows its capacity by one at most.
        if !matches!(self.entries.back(), Some(Entry::Done(Event::Refused { .. }))) {
            self.entries.push_back(Entry::Done(Event::Refused { clicks: 0, selections: 0 }));
        }
        if let Some(Entry::Done(Event::Refused { clicks, selections })) = self.entries.back_mut() {
            *(if matches!(purpose, Purpose::Select(_)) { selections } else { clicks }) += 1;
        }
        false
    }

    pub(super) fn request(&mut self, ticket: Ticket, max_in_flight: usize) -> Option<Purpose> {
        if self.in_flight >= max_in_flight {
            return None;
        }
        for entry in &mut self.entries {
            if let Entry::Waiting(purpose) = *entry {
                *entry = Entry::InFlight(purpose, ticket);
                self.in_flight += 1;
                return Some(purpose);
            }
        }
        None
    }

    pub(super) fn awaits(&self, ticket: Ticket) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::InFlight(_, own) if *own == ticket))
    }

    pub(super) fn answer(&mut self, ticket: Ticket, answer: Answer) {
        for entry in &mut self.entries {
            if let Entry::InFlight(purpose, own) = *entry
                && own == ticket
            {
                *entry = purpose.outcome(answer).map_or(Entry::Waiting(purpose), Entry::Done);
                self.in_flight -= 1;
                return;
            }
        }
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Object) -> bool) {
        for entry in &mut self.entries {
            match entry {
                Entry::Done(Event::Click { hit, .. }) => *hit = hit.filter(|hit| keep(&hit.object)),
                Entry::Done(Event::Selected { objects, .. }) => objects.retain(&mut keep),
                _ => {}
            }
        }
    }

    pub(super) fn next_event(&mut self) -> Option<Event> {
        match self.entries.pop_front_if(|entry| matches!(entry, Entry::Done(_)))? {
            Entry::Done(event) => Some(event),
            _ => None,
        }
    }
}
