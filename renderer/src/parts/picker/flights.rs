//! Picks from their request to their answer.

use std::error::Error;

use becalm_picking::{Answer, Request};

use super::Picker;
use super::job::{Attempt, Job, Plan};
use super::landing::{Drawing, Landing, Recorded};
use super::pickable::Scene;
use super::region::see_through;
use super::settings::PickerError;
use super::transfer::Transfer;

/// A pick that has been submitted.
pub(super) struct Flight {
    request: Request,
    attempt: Attempt,
    job: Job,
    drawing: Drawing,
    transfer: Transfer,
}

/// A pick that is yet to be submitted.
struct Due {
    request: Request,
    attempt: Attempt,
}

enum Launched {
    Answered(Answer),
    InFlight,
    /// The kept ids gave no sure answer.
    NeedsSecondTry,
}

impl Picker {
    /// Submits the picks that are due. `scene` is that of the snapshot.
    pub(super) fn launch_due(&mut self, scene: Scene<'_>) {
        if self.frame.viewports.is_unknown() {
            return;
        }
        while let Some(Due { request, attempt }) = self.next_due() {
            debug_assert!(
                self.flying.iter().all(|flight| flight.request.ticket != request.ticket),
                "a ticket with two picks in flight would end twice"
            );
            self.slow = None;
            match self.launch(request, attempt, scene) {
                Ok(Launched::InFlight) => {}
                Ok(Launched::NeedsSecondTry) => self.retries.push(request),
                Ok(Launched::Answered(answer)) => self.pointer.answer(request.ticket, answer),
                Err(error) => self.fail(request, error.to_string()),
            }
        }
    }

    /// Second tries go first, since they were asked for earlier.
    fn next_due(&mut self) -> Option<Due> {
        if let Some(request) = self.retries.pop() {
            return Some(Due { request, attempt: Attempt::Second });
        }
        let request = self.pointer.next_request()?;
        Some(Due { request, attempt: Attempt::First })
    }

    /// Submits a pick, unless it can be answered at once.
    fn launch(
        &mut self,
        request: Request,
        attempt: Attempt,
        scene: Scene<'_>,
    ) -> Result<Launched, Box<dyn Error>> {
        let question = self.pointer.question(request.ticket);
        let except = question.map_or(&[][..], |question| &question.except);
        let view = self.view().ok_or(PickerError::NeedsFrame)?;
        let mut job = match Plan::new(request, question, &view, &self.frame.settings) {
            Plan::Outside(answer) => return Ok(Launched::Answered(answer)),
            Plan::SeeThrough(window, lasso) => {
                let recorder = self.frame.recorder(scene, except)?;
                return Ok(Launched::Answered(Answer::Area(see_through(
                    &recorder, window, &lasso,
                ))));
            }
            Plan::Draw(job) => job,
        };

        // Kept ids are of the whole scene, so they cannot tell what is behind an object that is left out.
        let may_keep = except.is_empty() && attempt == Attempt::First;
        if may_keep && let Some(reading) = self.kept.read(&job, scene, &self.frame.settings) {
            if reading.is_sure {
                return Ok(Launched::Answered(reading.answer));
            }
            return Ok(Launched::NeedsSecondTry);
        }
        let mut recorder = self.frame.recorder(scene, except)?;
        let larger = if may_keep {
            self.kept.record_larger(&mut recorder, request.ticket, &job)
        } else {
            None
        };
        let Recorded { transfer, layout } = match larger {
            Some(recorded) => recorded?,
            None => {
                let recorded = job.record(&mut recorder, attempt)?;
                self.kept.note_pick(&recorder, &job);
                recorded
            }
        };
        self.slow = recorder.inputs.searches.slow;
        transfer.send(recorder.inputs, recorder.encoder, &self.bell)?;
        let drawing = Drawing { scope: recorder.scope, points: recorder.points, layout };
        self.flying.push(Flight { request, attempt, job, drawing, transfer });
        Ok(Launched::InFlight)
    }

    /// Answers the picks whose texels have come back, or queues their second try.
    pub(super) fn land_finished(&mut self, scene: Scene<'_>) {
        self.frame.viewports.land(&mut self.frame.inputs);
        while let Some(at) = self.flying.iter().position(|flight| flight.transfer.is_finished()) {
            let flight = self.flying.remove(at);
            self.land(flight, scene);
        }
        let gpu = &self.frame.inputs.gpu;
        gpu.sweep();
        // Firefox looks for finished mappings at each submission, and otherwise only every 100 ms.
        if self.needs_poll() && gpu.backend == wgpu::Backend::BrowserWebGpu {
            gpu.queue.submit([]);
        }
    }

    fn land(&mut self, flight: Flight, scene: Scene<'_>) {
        let Flight { request, attempt, job, drawing, transfer } = flight;
        let images = match transfer.read(&mut self.frame.inputs) {
            Ok(images) => images,
            Err(reason) => return self.fail(request, reason),
        };
        let settings = &self.frame.settings;
        let reading = job.read(&Landing { scene, settings, drawing: &drawing, images: &images });
        if reading.is_sure || attempt == Attempt::Second {
            self.pointer.answer(request.ticket, reading.answer);
        } else {
            self.retries.push(request);
        }
        self.kept.offer(request.ticket, drawing, images);
    }

    fn fail(&mut self, request: Request, reason: String) {
        // A large window may fail where the pick's own would not.
        if self.kept.was_larger(request.ticket) {
            self.retries.push(request);
        } else {
            self.pointer.answer(request.ticket, Answer::Failed(reason));
        }
    }
}
