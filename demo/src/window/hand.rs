//! What a drag on the scene does: it orbits, or with Shift draws a lasso.

use becalm_renderer::glam::Vec2;
use becalm_renderer::picking::{LogicalPos, Question};
use eframe::egui::Event;

#[derive(Clone, Copy)]
enum Drag {
    /// The camera has followed the pointer as far as this.
    Orbit(LogicalPos),
    Lasso,
}

#[derive(Default)]
pub(super) struct Hand {
    drag: Option<Drag>,
    shift_at_press: bool,
    alt_at_release: bool,
}

impl Hand {
    /// Notes the keys that go with a button. They may be up again when the picker reports the drag.
    pub(super) fn note_keys(&mut self, event: &Event) {
        match *event {
            Event::PointerButton { pressed: true, modifiers, .. } => {
                self.shift_at_press = modifiers.shift;
            }
            Event::PointerButton { pressed: false, modifiers, .. } => {
                self.alt_at_release = modifiers.alt;
            }
            _ => {}
        }
    }

    pub(super) fn start_drag(&mut self, position: LogicalPos) {
        self.drag = Some(if self.shift_at_press { Drag::Lasso } else { Drag::Orbit(position) });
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
    pub(super) fn end_drag(&mut self, trail: &[LogicalPos]) -> Option<Question> {
        let Some(Drag::Lasso) = self.drag.take() else { return None };
        let mut question = Question::lasso(trail);
        question.through = self.alt_at_release;
        Some(question)
    }
}
