//! A *job*: which passes a request needs, and how to read its answer from their texels.

use alloc::{string::String, vec::Vec};
use core::ops::ControlFlow::{self, Break, Continue};

use super::frame::Scope;
use super::images::Reader;
use super::part::{Probe, Scene};
use super::pass::{Drawn, Plan};
use super::settings::Settings;
use super::{nearest::Nearest, stack::Stack};
use crate::{Answer, Lasso, Object, Question, Region, Request, Window};

#[derive(Debug)]
pub(super) enum Job {
    Nearest(Nearest),
    Stack(Stack),
    /// The objects that show in a rectangle, or in a lasso within it.
    Area(Window, Option<Lasso>),
}

/// What a job has read.
pub(super) struct Reading {
    pub(super) answer: Answer,
    /// If false, a shortcut may have spoilt the answer, and a second try may give a different one.
    pub(super) is_sure: bool,
}

impl Job {
    /// The job for a request, or its answer if that needs no drawing.
    pub(super) fn new(
        request: Request,
        question: Option<&Question>,
        scope: &Scope,
        settings: &Settings,
        scene: Scene<'_>,
    ) -> ControlFlow<Answer, Self> {
        let view = scope.view();
        let is_through = question.is_some_and(|question| question.through);
        match request.region {
            Region::Point(pointer) => {
                let radius_px = settings.radius_for(request.purpose, question, view);
                let outside = Break(Answer::Hit(None));
                if !is_through {
                    let nearest = Nearest::new(view, pointer, radius_px, settings.padding_px());
                    return nearest.map(Self::Nearest).map_or(outside, Continue);
                }
                let Some(window) = view.window_at(pointer, radius_px) else { return outside };
                match Stack::new(pointer, radius_px, Probe { scope, settings, window }, scene) {
                    Ok(stack) => Continue(Self::Stack(stack)),
                    Err(reason) => Break(Answer::Failed(reason)),
                }
            }
            Region::Area(rect) => {
                let outside = Break(Answer::Area(Vec::new()));
                let Some(window) = view.window_in(rect) else { return outside };
                let Some(question) = question else { return Continue(Self::Area(window, None)) };
                let Some(lasso) = Lasso::new(view, question.corners()) else { return outside };
                if is_through {
                    return Break(see_through(Probe { scope, settings, window }, &lasso, scene));
                }
                Continue(Self::Area(window, Some(lasso)))
            }
        }
    }

    /// The pixels of the picture that the job reads. A stack has none: it needs hidden objects too, so it
    /// cannot be answered from the picture.
    pub(super) fn window(&self) -> Option<Window> {
        match self {
            Self::Nearest(nearest) => Some(nearest.wide_window()),
            Self::Stack(_) => None,
            Self::Area(window, _) => Some(*window),
        }
    }

    /// The next pass to draw, given those that have been drawn. Every job has at least one.
    pub(super) fn next_pass(&self, scope: &Scope, drawn: &[Drawn]) -> Option<Plan> {
        match self {
            Self::Nearest(nearest) => nearest.next_pass(scope, drawn),
            Self::Stack(stack) => stack.pass(scope, drawn.len()),
            Self::Area(window, _) => drawn.is_empty().then(|| Plan::of_scene(scope, *window)),
        }
    }

    pub(super) fn read(&self, reader: &Reader<'_>) -> Reading {
        let sure = |answer| Reading { answer, is_sure: true };
        let reading = match self {
            Self::Nearest(nearest) => nearest.read(reader),
            Self::Stack(stack) => stack.read(reader).map(sure),
            Self::Area(window, lasso) => visible(*window, lasso.as_ref(), reader).map(sure),
        };
        reading.unwrap_or_else(|reason| sure(Answer::Failed(reason)))
    }
}

fn visible(window: Window, lasso: Option<&Lasso>, reader: &Reader<'_>) -> Result<Answer, String> {
    let picture = reader.picture(window)?;
    let can_be_hit = |object: &Object| reader.priority(object).is_some();
    let Some(lasso) = lasso else { return Ok(Answer::Area(picture.objects(can_be_hit))) };
    let has_centre_inside = |object: &Object| {
        let owner = reader.scene.iter().find(|part| part.contains(object));
        let centre = owner.and_then(|part| part.centre_of(object));
        centre.is_none_or(|centre| lasso.contains(centre))
    };
    Ok(Answer::Area(picture.objects_in(lasso, |it| can_be_hit(it) && has_centre_inside(it))))
}

/// The objects in a lasso, hidden or not. The parts list them, so nothing is drawn.
fn see_through(probe: Probe<'_>, lasso: &Lasso, scene: Scene<'_>) -> Answer {
    let can_be_hit = |source: &_| probe.priority(*source).is_some();
    let mut objects = Vec::new();
    for (place, part) in scene.iter().enumerate() {
        let listed = probe.scope.frame().sources_of(place);
        if listed.is_some_and(|sources| !sources.iter().any(can_be_hit)) {
            continue;
        }
        let counts = |object: &Object| {
            can_be_hit(&object.source)
                && probe.scope.frame().part_still_has(*part, object)
                && !probe.scope.leaves_out(object)
        };
        match part.objects_in(&probe, lasso) {
            Ok(inside) => objects.extend(inside.into_iter().filter(counts)),
            Err(reason) => return Answer::Failed(probe.scope.frame().blame(place, &reason)),
        }
    }
    objects.sort_unstable();
    objects.dedup();
    Answer::Area(objects)
}
