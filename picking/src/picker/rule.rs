//! What a host says about the pipeline that it draws a source with.

use crate::{Source, Ties};

/// A pipeline's depth state, which decides whether its fragments cover those that were drawn before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// It tests and writes depth, so the front one shows.
    Solid(Ties),
    /// It tests depth and writes none, so among those that pass the last one shows. Such surfaces are drawn
    /// after the solid ones of every part.
    Blended,
    /// It tests depth and writes none, but is opaque, like a backdrop or a sky. It is drawn at its place in
    /// the scene's order, so everything drawn later covers it.
    Unwritten,
    /// It has no depth test. It covers all that comes before it in the scene, blended surfaces included.
    Always {
        /// Whether it writes depth, so that what is drawn later is tested against it.
        writes_depth: bool,
    },
}

impl Rule {
    pub(super) fn keeps_its_place(self) -> bool {
        matches!(self, Self::Unwritten | Self::Always { .. })
    }
}

/// Describes consecutive draw calls of one source with one pipeline, for
/// [`Search::tell`](crate::Search::tell).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Drawing {
    /// The source of their ids.
    pub source: Source,
    /// The pipeline's rule.
    pub rule: Rule,
    /// Whether several objects may share an index and differ only in their tag, as the instances of a scene
    /// node do. If so, [`Search::bounds`](crate::Search::bounds) still returns the index of an object that
    /// a question [leaves out](crate::Probe::leaves_out), since the others with that index must be drawn.
    pub has_tags: bool,
}
