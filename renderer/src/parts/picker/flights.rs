//! Picks from their request to their answer.
//!
//! There are three kinds, each in a module of its own: the `nearest` hit at a position, the `stack` of
//! all hits there, and the objects in a `region`. Each records its passes, and leaves a closure that
//! will make the answer out of the texels.

use std::sync::Arc;

use becalm_picking::{Answer, Question, Region, Request};

use super::landing::{Landing, Reader, Recorded};
use super::recorder::{Recorder, Scope};
use super::transfer::{Transfer, Wake};
use super::{inputs::PassInputs, pickable::Pickable, settings::Settings};

/// Whether a pick may be narrowed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    First,
    Second,
}

/// The state machine bounds how many there are.
#[derive(Default)]
pub(super) struct Flights {
    pub(super) flying: Vec<(Transfer, Request, Scope, Reader)>,
    pub(super) wake: Option<Arc<dyn Wake>>,
}

impl Flights {
    /// Submits a pick, or answers it at once.
    pub(super) fn launch(
        &mut self,
        (request, attempt): (Request, Attempt),
        question: Option<&Question>,
        mut recorder: Recorder<'_>,
    ) -> Result<Option<Answer>, Box<dyn std::error::Error>> {
        recorder.leave_out(question.map_or(&[], |question| &question.except));
        let recorded = match request.region {
            Region::Area(rect) => recorder.region(rect, question)?,
            Region::Point(pointer) => {
                let usual_px = recorder.settings.radius_for(request.purpose, &recorder.scope.view);
                let radius_px = question.map_or(usual_px, |question| question.radius_px);
                let Some(window) = recorder.scope.view.window_at(pointer, radius_px) else {
                    return Ok(Some(Answer::Hit(None)));
                };
                recorder.scope.window = window;
                if question.is_some_and(|question| question.through) {
                    recorder.stack(pointer, radius_px)?
                } else {
                    let aim = (attempt == Attempt::First).then_some((pointer, radius_px as f32));
                    recorder.inputs.searches.aim = aim;
                    recorder.nearest(pointer, radius_px)?
                }
            }
        };
        match recorded {
            Recorded::Answered(answer) => Ok(Some(answer)),
            Recorded::Drawn(transfer, reader) => {
                transfer.send((recorder.inputs, recorder.encoder), self.wake.clone())?;
                self.flying.push((transfer, request, recorder.scope, reader));
                Ok(None)
            }
        }
    }

    /// A pick whose readback has finished, if there is one, with its answer unless it needs a second try.
    pub(super) fn land(
        &mut self,
        inputs: &mut PassInputs,
        settings: &Settings,
        scene: &[&dyn Pickable],
    ) -> Option<(Request, Option<Answer>)> {
        let at = self.flying.iter().position(|(transfer, ..)| transfer.is_finished())?;
        let (transfer, request, scope, reader) = self.flying.swap_remove(at);
        let stride = transfer.stride();
        let answer = match transfer.read(inputs) {
            Ok(texels) => reader(Landing { scene, settings, scope, texels, stride }),
            Err(reason) => Some(Answer::Failed(reason)),
        };
        Some((request, answer))
    }
}
