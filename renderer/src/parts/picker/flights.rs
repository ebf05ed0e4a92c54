//! Picks from their request to their answer.
//!
//! There are three kinds, each in a module of its own: the `nearest` hit at a position, the `stack` of
//! all hits there, and the objects in a `region`. Each records its passes, and leaves a closure that
//! will make the answer out of the texels.

use becalm_picking::{Answer, Object, Question, Readback, Region, Request};

use super::inputs::PassInputs;
use super::pickable::Pickable;
use super::recorder::{Recorder, Scope};
use super::settings::Settings;
use super::target::IdTarget;
use super::transfer::{Transfer, Transfers};

/// Whether a pick may be narrowed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    First,
    Second,
}

/// It gives no answer if the pick needs a second try.
type Reader = Box<dyn FnOnce(Landing<'_>) -> Option<Answer> + Send + Sync>;

pub(super) enum Recorded {
    /// The GPU has nothing to say.
    Answered(Answer),
    Drawn(Transfer, Reader),
}

/// The texels of a pick, and the scene as it is now that they have come back.
pub(super) struct Landing<'a> {
    pub(super) scene: &'a [&'a dyn Pickable],
    pub(super) settings: &'a Settings,
    pub(super) scope: Scope,
    pub(super) texels: Vec<[u32; 4]>,
    /// Texels from one row to the next.
    pub(super) stride: usize,
}

impl Landing<'_> {
    /// The image of the pick's window that has its top left here.
    pub(super) fn image_at(&self, [x, y]: [u32; 2]) -> Readback<'_> {
        let (Scope { view, window, .. }, ids) = (&self.scope, self.settings.config.ids);
        let texels = &self.texels[y as usize * self.stride + x as usize..];
        Readback::new(view, *window, ids, texels, self.stride).expect("every image was copied")
    }

    pub(super) fn priority(&self, object: &Object) -> Option<i32> {
        self.scope.priority(self.scene, self.settings, object)
    }
}

/// The state machine bounds how many there are.
#[derive(Default)]
pub(super) struct Flights {
    pub(super) flying: Vec<(Transfer, Request, Scope, Reader)>,
    pub(super) transfers: Transfers,
    /// The target of the last nearest hit, and the parts that read the padding then.
    pub(super) target: Option<IdTarget>,
    pub(super) padded: Vec<usize>,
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
            Region::Area(rect) => self.region(&mut recorder, rect, question)?,
            Region::Point(pointer) => {
                let usual_px = recorder.settings.radius_for(request.purpose, &recorder.scope.view);
                let radius_px = question.map_or(usual_px, |question| question.radius_px);
                let Some(window) = recorder.scope.view.window_at(pointer, radius_px) else {
                    return Ok(Some(Answer::Hit(None)));
                };
                recorder.scope.window = window;
                if question.is_some_and(|question| question.through) {
                    self.stack(&mut recorder, pointer, radius_px)?
                } else {
                    let aim = (attempt == Attempt::First).then_some((pointer, radius_px as f32));
                    recorder.inputs.searches.aim = aim;
                    self.nearest(&mut recorder, pointer, radius_px)?
                }
            }
        };
        match recorded {
            Recorded::Answered(answer) => Ok(Some(answer)),
            Recorded::Drawn(transfer, reader) => {
                let Recorder { inputs, mut encoder, scope, .. } = recorder;
                self.transfers.seal(&inputs.gpu, &mut encoder, &transfer);
                inputs.submit(encoder)?;
                self.transfers.start(&inputs.gpu, &transfer)?;
                self.flying.push((transfer, request, scope, reader));
                Ok(None)
            }
        }
    }

    /// A pick whose readback has finished, if there is one, with its answer unless it needs a second try.
    pub(super) fn land(
        &mut self,
        inputs: &PassInputs,
        settings: &Settings,
        scene: &[&dyn Pickable],
    ) -> Option<(Request, Option<Answer>)> {
        let at = self.flying.iter().position(|(transfer, ..)| transfer.is_finished())?;
        let (transfer, request, scope, reader) = self.flying.swap_remove(at);
        let stride = transfer.stride();
        let answer = match self.transfers.finish(inputs, transfer) {
            Ok(texels) => reader(Landing { scene, settings, scope, texels, stride }),
            Err(reason) => Some(Answer::Failed(reason)),
        };
        Some((request, answer))
    }
}
