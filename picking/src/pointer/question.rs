//! Picks that a host asks for itself.

use alloc::{vec, vec::Vec};

use crate::{LogicalPos, LogicalRect, Object, Region};

pub(crate) const MAX_RADIUS_PX: u32 = 255;
/// Finding hidden objects draws the window once for each candidate, so its radius has a lower limit.
pub(crate) const MAX_THROUGH_RADIUS_PX: u32 = 31;

/// A pick that the host asks for itself: what is at a position, or inside a polygon? It does not affect the
/// hover, and also works during a drag.
///
/// | | Visible | [`through`](Self::through) |
/// |---|---|---|
/// | [`at`](Self::at) | The hit that a click would give | Everything there, from front to back, as far as the first occluder and with no padding |
/// | [`rect`](Self::rect), [`lasso`](Self::lasso) | The objects whose centre is inside, and that show at a pixel inside | The objects whose centre is inside |
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// One position, or the corners of a polygon.
    corners: Vec<LogicalPos>,
    /// For a polygon it is the box around it.
    pub(super) region: Region,
    /// How many physical pixels to look around a position. The default is the picker's own radius, as for a
    /// click, but at most 31 if [`through`](Self::through) is set.
    pub radius_px: Option<u32>,
    /// Whether to find hidden objects too, by seeing through those in front. False by default.
    pub through: bool,
    /// Objects to treat as absent, such as the one being dragged.
    pub except: Vec<Object>,
}

/// Why a [`Question`] was refused. No event follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QuestionError {
    /// The polygon has more than [`Question::MAX_CORNERS`].
    #[error("a lasso of {0} corners is over the limit of {max}", max = Question::MAX_CORNERS)]
    Corners(usize),
    /// A position is infinite or NaN.
    #[error("a position is not finite")]
    NotFinite,
    /// The radius is over 255, or over 31 with [`Question::through`].
    #[error("a radius of {radius_px} pixels is over the limit of {max}")]
    Radius {
        /// The radius given.
        radius_px: u32,
        /// The largest for this kind of question.
        max: u32,
    },
    /// Sixty-four questions are unanswered, or their answers unread.
    #[error("too many questions are waiting")]
    Busy,
}

impl Question {
    /// The most corners of a lasso.
    pub const MAX_CORNERS: usize = 4096;
    /// The most hits in an answer. The nearest are kept.
    pub const MAX_HITS: usize = 256;

    /// Asks what is at a position.
    pub fn at(position: LogicalPos) -> Self {
        Self { region: Region::Point(position), ..Self::lasso([position]) }
    }

    /// Asks what is inside a rectangle.
    pub fn rect(LogicalRect { from, to }: LogicalRect) -> Self {
        Self::lasso([from, LogicalPos::new(to.x, from.y), to, LogicalPos::new(from.x, to.y)])
    }

    /// Asks what is inside the polygon with these corners. One with no area holds nothing.
    pub fn lasso(corners: impl Into<Vec<LogicalPos>>) -> Self {
        let corners = corners.into();
        let nowhere = LogicalRect::new(LogicalPos::default(), LogicalPos::default());
        let region = Region::Area(LogicalRect::around(&corners).unwrap_or(nowhere));
        Self { corners, region, radius_px: None, through: false, except: vec![] }
    }

    /// The polygon's corners, or the one position.
    pub fn corners(&self) -> &[LogicalPos] {
        &self.corners
    }

    pub(super) fn check(&self) -> Result<(), QuestionError> {
        let radius_px = self.radius_px.unwrap_or(0);
        let max = if self.through { MAX_THROUGH_RADIUS_PX } else { MAX_RADIUS_PX };
        if self.corners.len() > Self::MAX_CORNERS {
            Err(QuestionError::Corners(self.corners.len()))
        } else if !self.corners.iter().all(|at| at.x.is_finite() && at.y.is_finite()) {
            Err(QuestionError::NotFinite)
        } else if matches!(self.region, Region::Point(_)) && radius_px > max {
            Err(QuestionError::Radius { radius_px, max })
        } else {
            Ok(())
        }
    }
}
