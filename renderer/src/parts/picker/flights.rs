//! Picks from their request to their answer.
//!
//! There are three kinds, each in a module of its own: the `nearest` hit at a position, the `stack` of
//! all hits there, and the objects in a `region`. Each records its passes, and leaves a closure that
//! will make the answer out of the texels when they come back.

use std::error::Error;

use becalm_picking::{Answer, Region, Request};

use super::landing::{Landing, Recorded};
use super::{Pickable, PickedFrame, Picker};

type Scene<'a> = &'a [&'a dyn Pickable];

impl Picker {
    /// Submits the picks that are due, unless it needs a frame.
    pub(super) fn launch_due(&mut self, scene: Scene<'_>) {
        while !self.needs_frame(scene) {
            let retry = self.retries.pop();
            let Some(request) = retry.or_else(|| self.pointer.next_request()) else { return };
            match self.launch(request, retry.is_none(), scene) {
                Ok(None) => {}
                Ok(Some(answer)) => self.pointer.answer(request.ticket, answer),
                Err(error) => {
                    self.pointer.answer(request.ticket, Answer::Failed(error.to_string()))
                }
            }
            self.slow = self.frame.inputs.searches.slow;
        }
    }

    /// Submits a pick, or answers it at once.
    fn launch(
        &mut self,
        request: Request,
        may_narrow: bool,
        scene: Scene<'_>,
    ) -> Result<Option<Answer>, Box<dyn Error>> {
        let question = self.pointer.question(request.ticket);
        let mut recorder = self.frame.recorder(scene)?;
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
                    recorder.inputs.searches.aim =
                        may_narrow.then_some((pointer, radius_px as f32));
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

    /// Answers the picks whose texels have come back, or queues their second try.
    pub(super) fn land_finished(&mut self, scene: Scene<'_>) {
        let PickedFrame { settings, inputs, .. } = &mut self.frame;
        let finished = self.flying.extract_if(.., |(transfer, ..)| transfer.is_finished());
        for (transfer, request, scope, reader) in finished {
            let stride = transfer.stride();
            let answer = match transfer.read(inputs) {
                Ok(texels) => reader(Landing { scene, settings, scope, texels, stride }),
                Err(reason) => Some(Answer::Failed(reason)),
            };
            match answer {
                Some(answer) => self.pointer.answer(request.ticket, answer),
                None => self.retries.push(request),
            }
        }
        inputs.gpu.sweep();
        // Firefox looks for finished mappings at each submission, and otherwise only every 100 ms.
        if !self.flying.is_empty() && inputs.gpu.backend == wgpu::Backend::BrowserWebGpu {
            inputs.gpu.queue.submit([]);
        }
    }
}
