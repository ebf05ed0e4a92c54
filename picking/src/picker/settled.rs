//! Remembers the last hover's answer, so that a press at the same pixel can reuse it.
//!
//! Such a press needs no pick of its own. So it names what was on screen even if a new frame comes before
//! the next step, and it costs nothing in a scene whose picks are slow.

use crate::pixels::PhysicalPos;
use crate::{Answer, Hit, Ticket};

/// It is reset by each frame and each change of settings.
#[derive(Debug, Default)]
pub(super) struct Settled {
    awaited: Option<(Ticket, PhysicalPos)>,
    answer: Option<(PhysicalPos, Option<Hit>)>,
}

impl Settled {
    pub(super) fn hover_started(&mut self, ticket: Ticket, pixel: Option<PhysicalPos>) {
        self.awaited = pixel.map(|pixel| (ticket, pixel));
    }

    /// Called with the answer of every pick. It stores only that of the awaited hover.
    pub(super) fn answered(&mut self, ticket: Ticket, answer: &Answer) {
        if let Some((_, pixel)) = self.awaited.take_if(|(own, _)| *own == ticket)
            && let Answer::Hit(hit) = answer
        {
            self.answer = Some((pixel, *hit));
        }
    }

    /// The hover that is in flight, and its pixel.
    pub(super) fn awaited(&self) -> Option<(Ticket, PhysicalPos)> {
        self.awaited
    }

    pub(super) fn hit(&self) -> Option<Hit> {
        self.answer?.1
    }

    /// What a pick at this pixel finds, if that is known.
    pub(super) fn at(&self, pixel: PhysicalPos) -> Option<Option<Hit>> {
        self.answer.filter(|&(own, _)| own == pixel).map(|(_, hit)| hit)
    }
}
