//! The objects in a rectangle or a lasso.

use becalm_picking::{Answer, Lasso, LogicalRect, Object, Question};

use super::flights::{Flights, Landing, Recorded};
use super::{recorder::Recorder, settings::PickerError, target::IdTarget};

impl Flights {
    /// `rect` is a selection's, or the box around the question's polygon.
    pub(super) fn region(
        &mut self,
        recorder: &mut Recorder<'_>,
        rect: LogicalRect,
        question: Option<&Question>,
    ) -> Result<Recorded, PickerError> {
        let view = &recorder.scope.view;
        let lasso = question.and_then(|question| Lasso::new(view, question.corners()));
        let has_area = question.is_none() || lasso.is_some();
        let Some(window) = view.window_in(rect).filter(|_| has_area) else {
            return Ok(Recorded::Answered(Answer::Area(Vec::new())));
        };
        recorder.scope.window = window;
        if let (Some(Question { through: true, .. }), Some(lasso)) = (question, &lasso) {
            return Ok(Recorded::Answered(Answer::Area(see_through(recorder, lasso))));
        }

        let size = [window.width(), window.height()];
        let transfer = self.transfers.open(recorder.inputs, size)?;
        let target = IdTarget::new(&recorder.inputs.gpu, size);
        recorder.picture(&target, 0.0, 0..recorder.scene.len())?;
        transfer.copy(&mut recorder.encoder, &target, 0..window.height());
        let read = move |landing: Landing<'_>| {
            let can_be_hit = |object: &Object| landing.priority(object).is_some();
            let Some(lasso) = lasso else {
                return Some(Answer::Area(landing.image_at([0, 0]).objects(can_be_hit)));
            };
            let counts = |object: &Object| {
                let owner = landing.scene.iter().find(|part| part.contains(object));
                let centre = owner.and_then(|part| part.centre_of(object));
                can_be_hit(object) && centre.is_none_or(|centre| lasso.contains(centre))
            };
            Some(Answer::Area(landing.image_at([0, 0]).objects_in(&lasso, counts)))
        };
        Ok(Recorded::Drawn(transfer, Box::new(read)))
    }
}

fn see_through(recorder: &Recorder<'_>, lasso: &Lasso) -> Vec<Object> {
    let mut objects = Vec::new();
    for (part, pickable) in recorder.scene.iter().enumerate() {
        objects.extend(pickable.objects_in(&recorder.probe(part), lasso));
    }
    objects.retain(|it| recorder.scope.priority(recorder.scene, recorder.settings, it).is_some());
    objects.sort_unstable();
    objects.dedup();
    objects
}
