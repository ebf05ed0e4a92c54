//! What a request asks to be drawn and read.

use becalm_picking::{self as picking, Answer, Lasso, Question, Request, View, Window};

use super::landing::{Landing, Recorded};
use super::settings::{Result, Settings};
use super::{nearest::Nearest, recorder::Recorder, region::Region, stack::Stack};

/// A first try may take shortcuts. A second takes none, and its answer is final.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    First,
    Second,
}

/// A request that is answered from ids.
pub(super) enum Job {
    Nearest(Nearest),
    Stack(Stack),
    Region(Region),
}

/// How a request gets its answer.
pub(super) enum Plan {
    /// It lies outside the view, so this is the answer.
    Outside(Answer),
    /// The parts list what is in this lasso, hidden or not.
    SeeThrough(Window, Lasso),
    Draw(Job),
}

/// What a job has read.
pub(super) struct Reading {
    pub(super) answer: Answer,
    /// If not, a second try may give another.
    pub(super) is_sure: bool,
}

impl Plan {
    pub(super) fn new(
        request: Request,
        question: Option<&Question>,
        view: &View,
        settings: &Settings,
    ) -> Self {
        let is_through = question.is_some_and(|question| question.through);
        match request.region {
            picking::Region::Point(pointer) => {
                let usual_px = settings.radius_for(request.purpose, view);
                let radius_px = question.map_or(usual_px, |question| question.radius_px);
                let job = if is_through {
                    let window = view.window_at(pointer, radius_px);
                    window.map(|window| Job::Stack(Stack::new(pointer, radius_px, window)))
                } else {
                    Nearest::new(view, pointer, radius_px, settings.padding_px).map(Job::Nearest)
                };
                job.map_or(Self::Outside(Answer::Hit(None)), Self::Draw)
            }
            picking::Region::Area(rect) => {
                let outside = Self::Outside(Answer::Area(Vec::new()));
                let Some(window) = view.window_in(rect) else { return outside };
                let Some(question) = question else {
                    return Self::Draw(Job::Region(Region { window, lasso: None }));
                };
                let Some(lasso) = Lasso::new(view, question.corners()) else { return outside };
                if is_through {
                    return Self::SeeThrough(window, lasso);
                }
                Self::Draw(Job::Region(Region { window, lasso: Some(lasso) }))
            }
        }
    }
}

impl Job {
    /// The pixels of the picture that it reads. A stack reads what the picture hides, so it has none.
    pub(super) fn window(&self) -> Option<Window> {
        match self {
            Self::Nearest(nearest) => Some(nearest.wide_window),
            Self::Region(region) => Some(region.window),
            Self::Stack(_) => None,
        }
    }

    pub(super) fn record(&mut self, recorder: &mut Recorder, attempt: Attempt) -> Result<Recorded> {
        match self {
            Self::Nearest(nearest) => nearest.record(recorder, attempt),
            Self::Stack(stack) => stack.record(recorder),
            Self::Region(region) => recorder.draw_window(region.window, 0.0),
        }
    }

    pub(super) fn read(&self, landing: &Landing<'_>) -> Reading {
        match self {
            Self::Nearest(nearest) => nearest.read(landing),
            Self::Stack(stack) => Reading { answer: stack.read(landing), is_sure: true },
            Self::Region(region) => {
                Reading { answer: Answer::Area(region.read(landing)), is_sure: true }
            }
        }
    }
}
