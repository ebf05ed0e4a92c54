//! The path of a drag, in few enough corners for a lasso.

use alloc::vec::Vec;

use glam::Vec2;

use crate::{LogicalPos, Question};

/// Logical pixels between the corners of a short trail. A hand is no steadier than this.
const LEAST_SPACING: f32 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Trail {
    corners: Vec<LogicalPos>,
    /// Neighbouring corners are farther apart than this.
    spacing: f32,
}

impl Default for Trail {
    fn default() -> Self {
        Self { corners: Vec::new(), spacing: LEAST_SPACING }
    }
}

impl Trail {
    pub(super) fn corners(&self) -> &[LogicalPos] {
        &self.corners
    }

    pub(super) fn push(&mut self, position: LogicalPos) {
        let is_near = self.corners.last().is_some_and(|last| self.are_near(*last, position));
        if is_near || !vector(position).is_finite() {
            return;
        }
        self.corners.push(position);
        // Dropping every second corner instead would thin the start again and again, and the end never.
        while self.corners.len() > Question::MAX_CORNERS {
            self.spacing *= 2.0;
            let mut corners = core::mem::take(&mut self.corners);
            corners.dedup_by(|next, kept| self.are_near(*kept, *next));
            self.corners = corners;
        }
    }

    fn are_near(&self, a: LogicalPos, b: LogicalPos) -> bool {
        vector(a).distance(vector(b)) <= self.spacing
    }
}

fn vector(position: LogicalPos) -> Vec2 {
    Vec2::new(position.x, position.y)
}
