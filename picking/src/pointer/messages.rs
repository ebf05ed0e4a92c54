//! What goes into the state machine, and what comes out.

use alloc::{string::String, vec, vec::Vec};

use crate::{Hit, LogicalPos, LogicalRect, Object, Question};

/// What is pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// Usually the left mouse button.
    Primary,
    /// Usually the right mouse button.
    Secondary,
    /// The wheel.
    Middle,
    /// The first side button.
    Back,
    /// The second side button.
    Forward,
    /// A finger. It never hovers, and a second finger makes the touch a drag until all have lifted.
    /// End each with a release, or all with [`Input::Left`] if the system cancels them.
    Touch,
}

/// The modifier keys that are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// Either Shift key.
    pub shift: bool,
    /// Either Control key.
    pub control: bool,
    /// Alt, or Option on a Mac.
    pub alt: bool,
    /// Command on a Mac, and elsewhere the Windows key. egui reports only the former.
    pub logo: bool,
}

/// Something that the pointer did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// It moved here.
    Moved(LogicalPos),
    /// A button went down here.
    Pressed(Button, LogicalPos),
    /// A button came up here.
    Released(Button, LogicalPos),
    /// It left, or the system took it away. Hover ends, and presses end without a click. Do not
    /// send it for a drag that goes on outside the target.
    Left,
    /// These keys are held from now on. Presses, clicks and drags carry them.
    Modifiers(Modifiers),
}

/// Matches an [`Answer`] to its [`Request`]. Two pointers' tickets can be equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(super) u64);

/// Where to pick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    /// At a position. Answer with [`Answer::Hit`].
    Point(LogicalPos),
    /// In a rectangle. Answer with [`Answer::Area`].
    Area(LogicalRect),
}

/// A pick to carry out in the last drawn frame. Each must be answered once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// To give back with the answer.
    pub ticket: Ticket,
    /// Where to pick.
    pub region: Region,
    /// What it is for. For a [`Purpose::Question`], [`Pointer::question`](crate::Pointer::question)
    /// has the rest.
    pub purpose: Purpose,
}

/// How a [`Request`] ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// What is at the position, if anything.
    Hit(Option<Hit>),
    /// What is visible in the rectangle.
    Area(Vec<Object>),
    /// Everything at the position, from front to back, for a question that sees through.
    Stack {
        /// Those past [`Question::MAX_HITS`] are dropped.
        hits: Vec<Hit>,
        /// Whether there may be others behind them.
        more: bool,
    },
    /// The pick failed for this reason. It is reported, and not tried again.
    Failed(String),
    /// The pick was abandoned. It is requested again, if it is still wanted.
    Cancelled,
}

/// What a pick was for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Purpose {
    /// Hovering here.
    Hover(LogicalPos),
    /// A press here that is reported only if it becomes a click.
    Click(Button, LogicalPos),
    /// Selecting this rectangle.
    Select(LogicalRect),
    /// A press here.
    Press(Button, LogicalPos),
    /// The question with this ticket.
    Question(Ticket),
}

/// What the picker reports to the host.
///
/// Every click ends in one `Click` or `Failed`, or is counted in one `Refused`, in the order of
/// clicking. The same holds for selections. Every question ends in one `Answered` or `Failed`.
///
/// Presses and drags come only after [`Pointer::report_presses`](crate::Pointer::report_presses), in
/// order with the clicks. Every `DragStart` is followed by its `DragEnd`. A refused press counts as a
/// refused click, and its drag is not reported.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The pointer is over another object, or over none.
    Hover(Option<Hit>),
    /// A button was pressed and released without a drag.
    #[non_exhaustive]
    Click {
        /// Which button.
        button: Button,
        /// Where it was pressed.
        position: LogicalPos,
        /// What was there at the press, if anything.
        hit: Option<Hit>,
        /// The keys that were held at the press.
        modifiers: Modifiers,
    },
    /// A selection was answered.
    #[non_exhaustive]
    Selected {
        /// The rectangle asked for.
        rect: LogicalRect,
        /// The distinct objects visible in it.
        objects: Vec<Object>,
    },
    /// A button or the first finger went down.
    #[non_exhaustive]
    Press {
        /// Which button.
        button: Button,
        /// Where.
        position: LogicalPos,
        /// What is there, if anything.
        hit: Option<Hit>,
        /// The keys that were held at that time.
        modifiers: Modifiers,
    },
    /// A press became a drag. It waits until the press has been answered.
    #[non_exhaustive]
    DragStart {
        /// Which button.
        button: Button,
        /// Where it was pressed.
        position: LogicalPos,
        /// What was pressed, if anything.
        hit: Option<Hit>,
        /// The keys that were held at the press.
        modifiers: Modifiers,
    },
    /// A drag ended. To find a drop target, ask a [`Question`] that leaves `hit` out.
    #[non_exhaustive]
    DragEnd {
        /// Which button.
        button: Button,
        /// Where the pointer last was.
        position: LogicalPos,
        /// What was pressed, if anything.
        hit: Option<Hit>,
        /// The keys that were held when it ended.
        modifiers: Modifiers,
        /// Whether it ended without a release, as by [`Input::Left`].
        cancelled: bool,
    },
    /// A [`Question`] was answered.
    #[non_exhaustive]
    Answered {
        /// The ticket that asking gave.
        ticket: Ticket,
        /// What is at a position, from front to back. A polygon gives none.
        hits: Vec<Hit>,
        /// Whether there may be others behind those.
        more: bool,
        /// The distinct objects inside a polygon, in order. A position gives none.
        objects: Vec<Object>,
    },
    /// A pick failed. If it was a hover, the previous hover stays in force until the next move or frame.
    #[non_exhaustive]
    Failed {
        /// What it was for.
        purpose: Purpose,
        /// Why it failed.
        reason: String,
    },
    /// Clicks or selections came while their queue was full, and were dropped.
    #[non_exhaustive]
    Refused {
        /// How many clicks in a row.
        clicks: u64,
        /// How many selections in a row.
        selections: u64,
    },
}

/// Totals since a [`Pointer`](crate::Pointer) was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointerCounters {
    /// Moves received.
    pub moves: u64,
    /// Moves that needed no pick of their own, because a later move came before the hover was picked.
    pub moves_coalesced: u64,
    /// Requests made for hover.
    pub hover_picks: u64,
    /// Requests made for presses that are reported only as clicks.
    pub click_picks: u64,
    /// Requests made for selections.
    pub selection_picks: u64,
    /// Requests made for presses that are reported.
    pub press_picks: u64,
    /// Requests made for questions.
    pub question_picks: u64,
    /// Requests that were answered from a tile of kept ids, with no work on the GPU. The picker counts these.
    pub kept_picks: u64,
    /// Requests that failed.
    pub failed: u64,
    /// Clicks and selections refused.
    pub refused: u64,
}

impl Purpose {
    /// A question keeps its ticket however often it is requested.
    pub(super) fn own_ticket(self) -> Option<Ticket> {
        if let Self::Question(ticket) = self { Some(ticket) } else { None }
    }

    /// The event that `answer` makes of this pick. `None` if it was cancelled.
    pub(super) fn outcome(self, answer: Answer) -> Option<Event> {
        let answered =
            |ticket, hits, more, objects| Event::Answered { ticket, hits, more, objects };
        // `Buttons` fills in the real modifiers.
        let modifiers = Modifiers::default();
        Some(match (self, answer) {
            (_, Answer::Cancelled) => return None,
            (purpose, Answer::Failed(reason)) => Event::Failed { purpose, reason },
            (Self::Hover(_), Answer::Hit(hit)) => Event::Hover(hit),
            (Self::Click(button, position), Answer::Hit(hit)) => {
                Event::Click { button, position, hit, modifiers }
            }
            (Self::Press(button, position), Answer::Hit(hit)) => {
                Event::Press { button, position, hit, modifiers }
            }
            (Self::Select(rect), Answer::Area(objects)) => Event::Selected { rect, objects },
            (Self::Question(own), Answer::Area(objects)) => answered(own, vec![], false, objects),
            (Self::Question(own), Answer::Hit(hit)) => {
                answered(own, Vec::from_iter(hit), false, vec![])
            }
            (Self::Question(own), Answer::Stack { mut hits, more }) => {
                let more = more || hits.len() > Question::MAX_HITS;
                hits.truncate(Question::MAX_HITS);
                answered(own, hits, more, vec![])
            }
            (purpose, Answer::Hit(_) | Answer::Area(_) | Answer::Stack { .. }) => {
                Event::Failed { purpose, reason: "the wrong kind of `Answer` was given".into() }
            }
        })
    }
}
