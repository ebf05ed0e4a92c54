//! The objects in a rectangle or a lasso.

use becalm_picking::{Lasso, Object, Window};

use super::{landing::Landing, recorder::Recorder};

pub(super) struct Region {
    /// A selection's rectangle, or the box around a lasso.
    pub(super) window: Window,
    pub(super) lasso: Option<Lasso>,
}

impl Region {
    /// The objects that show in it.
    pub(super) fn read(&self, landing: &Landing<'_>) -> Vec<Object> {
        let picture = landing.picture(self.window);
        let can_be_hit = |object: &Object| landing.priority(object).is_some();
        let Some(lasso) = &self.lasso else { return picture.objects(can_be_hit) };
        let has_centre_inside = |object: &Object| {
            let owner = landing.scene.iter().find(|part| part.contains(object));
            let centre = owner.and_then(|part| part.centre_of(object));
            centre.is_none_or(|centre| lasso.contains(centre))
        };
        picture.objects_in(lasso, |object| can_be_hit(object) && has_centre_inside(object))
    }
}

/// The objects in a lasso, hidden or not. The parts list them, so nothing is drawn.
pub(super) fn see_through(recorder: &Recorder<'_>, window: Window, lasso: &Lasso) -> Vec<Object> {
    let mut objects = Vec::new();
    for (part, pickable) in recorder.scene.iter().enumerate() {
        let counts = |object: &Object| {
            recorder.settings.priority(object.source).is_some()
                && pickable.contains(object)
                && !recorder.scope.leaves_out(object)
        };
        let inside = pickable.objects_in(&recorder.probe(part, window), lasso);
        objects.extend(inside.into_iter().filter(counts));
    }
    objects.sort_unstable();
    objects.dedup();
    objects
}
