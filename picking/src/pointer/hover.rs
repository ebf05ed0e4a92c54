//! The hover's state. At most one hover pick is in flight, and only the latest position waits for the next.

use super::{Answer, Event, Purpose, Ticket};
use crate::{Hit, LogicalPos, Object};

#[derive(Clone, Copy, Debug, Default)]
enum Progress {
    #[default]
    Idle,
    InFlight(Ticket, LogicalPos),
    /// In flight, but hovering has stopped since: the answer will be dropped.
    Abandoned(Ticket),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Hover {
    position: Option<LogicalPos>,
    /// The position or the picture has changed since the last request.
    stale: bool,
    progress: Progress,
    hit: Option<Hit>,
    /// What the last `Hover` event named.
    reported: Option<Object>,
    failure: Option<Event>,
}

impl Hover {
    pub(super) fn hit(&self) -> Option<Hit> {
        self.hit
    }

    pub(super) fn is_idle(&self) -> bool {
        matches!(self.progress, Progress::Idle) && !(self.stale && self.position.is_some())
    }

    pub(super) fn move_to(&mut self, position: Option<LogicalPos>) {
        self.stale |= position != self.position;
        self.position = position;
        if position.is_none() {
            self.hit = None;
            if let Progress::InFlight(ticket, _) = self.progress {
                self.progress = Progress::Abandoned(ticket);
            }
        }
    }

    pub(super) fn refresh(&mut self) {
        self.stale = true;
    }

    pub(super) fn request(&mut self, ticket: Ticket) -> Option<Purpose> {
        let position = self.position?;
        if !self.stale || !matches!(self.progress, Progress::Idle) {
            return None;
        }
        self.stale = false;
        self.progress = Progress::InFlight(ticket, position);
        Some(Purpose::Hover(position))
    }

    pub(super) fn awaits(&self, ticket: Ticket) -> bool {
        matches!(self.progress, Progress::InFlight(own, _) | Progress::Abandoned(own) if own == ticket)
    }

    /// An answer counts even if it is stale. Otherwise hover would starve while the pointer or
    /// the scene keeps moving.
    pub(super) fn answer(&mut self, answer: Answer) {
        let Progress::InFlight(_, position) = core::mem::take(&mut self.progress) else {
            return;
        };
        debug_assert!(self.position.is_some(), "a pick is abandoned when hovering stops");
        // Only the hit is kept. `next_event` makes an event of it, if the object has changed by then.
        match Purpose::Hover(position).outcome(answer) {
            Some(Event::Hover(hit)) => self.hit = hit,
            Some(failure) => self.failure = Some(failure),
            None => self.stale = true,
        }
    }

    pub(super) fn retain(&mut self, keep: impl FnOnce(&Object) -> bool) {
        self.hit = self.hit.filter(|hit| keep(&hit.object));
    }

    pub(super) fn next_event(&mut self) -> Option<Event> {
        let object = self.hit.map(|hit| hit.object);
        if object == self.reported {
            return self.failure.take();
        }
        self.reported = object;
        Some(Event::Hover(self.hit))
    }
}
