//! The objects in a rectangle or a lasso.

use becalm_picking::{Answer, Lasso, LogicalRect, Object, Question};

use super::landing::{Landing, Recorded};
use super::{recorder::Recorder, settings::Result, target::IdTarget, transfer::Transfer};

impl Recorder<'_> {
    /// `rect` is a selection's, or the box around the question's polygon.
    pub(super) fn region(
        &mut self,
        rect: LogicalRect,
        question: Option<&Question>,
    ) -> Result<Recorded> {
        let view = &self.scope.view;
        let lasso = question.and_then(|question| Lasso::new(view, question.corners()));
        let has_area = question.is_none() || lasso.is_some();
        let Some(window) = view.window_in(rect).filter(|_| has_area) else {
            return Ok(Recorded::Answered(Answer::Area(Vec::new())));
        };
        self.scope.window = window;
        if let (Some(Question { through: true, .. }), Some(lasso)) = (question, &lasso) {
            return Ok(Recorded::Answered(Answer::Area(see_through(self, lasso))));
        }

        let size = [window.width(), window.height()];
        let transfer = Transfer::open(self.inputs, size)?;
        let target = IdTarget::new(&self.inputs.gpu, size);
        self.picture(&target, 0.0, 0..self.scene.len())?;
        transfer.copy(&mut self.encoder, &target, 0..window.height());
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
        let inside = pickable.objects_in(&recorder.probe(part), lasso).into_iter();
        let can_be_hit =
            |object: &Object| recorder.settings.mode(object.source).priority().is_some();
        objects.extend(inside.filter(|object| can_be_hit(object) && pickable.contains(object)));
    }
    objects.retain(|object| !recorder.scope.leaves_out(object));
    objects.sort_unstable();
    objects.dedup();
    objects
}
