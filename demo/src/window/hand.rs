//! What a drag on the scene does: it orbits, or with Shift draws a lasso.

use becalm_renderer::glam::Vec2;
use becalm_renderer::picking::{LogicalPos, Modifiers, Question};

#[derive(Clone, Copy)]
enum Drag {
    /// The camera has followed the pointer as far as this.
    Orbit(LogicalPos),
    Lasso,
}

#[derive(Default)]
pub(super) struct Hand {
    drag: Option<Drag>,
}

impl Hand {
    pub(super) fn start_drag(&mut self, position: LogicalPos, keys: Modifiers) {
        self.drag = Some(if keys.shift { Drag::Lasso } else { Drag::Orbit(position) });
    }

    /// How far the camera should turn to catch up with the pointer, if at all.
    pub(super) fn orbit_to(&mut self, position: LogicalPos) -> Option<Vec2> {
        let Some(Drag::Orbit(from)) = self.drag else { return None };
        self.drag = Some(Drag::Orbit(position));
        (position != from).then(|| Vec2::new(position.x - from.x, position.y - from.y))
    }

    pub(super) fn draws_lasso(&self) -> bool {
        matches!(self.drag, Some(Drag::Lasso))
    }

    /// Ends the drag. If it drew a lasso, this gives the question of what lies in its `trail`.
    pub(super) fn end_drag(&mut self, trail: &[LogicalPos], keys: Modifiers) -> Option<Question> {
        let Some(Drag::Lasso) = self.drag.take() else { return None };
        let mut question = Question::lasso(trail);
        question.through = keys.alt;
        Some(question)
    }
}
