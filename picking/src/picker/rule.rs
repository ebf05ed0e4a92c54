//! What a host says about the pipeline that it draws a source with.

use crate::{Source, Ties};

/// How a pipeline's fragments meet those that were drawn before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// It tests and writes depth, so the front one shows.
    Solid(Ties),
    /// It tests depth and writes none, so among those that pass the last one shows. Such surfaces are drawn
    /// after the solid ones of every part.
    Blended,
    /// It tests depth and writes none, but is opaque, as a backdrop is. It keeps its place in the scene, so all
    /// that comes later covers it.
    Unwritten,
    /// It has no depth test. It covers all that comes before it in the scene, blended surfaces included.
    Always {
        /// Whether what comes later is tested against it.
        writes_depth: bool,
    },
}

impl Rule {
    pub(super) fn keeps_its_place(self) -> bool {
        matches!(self, Self::Unwritten | Self::Always { .. })
    }
}

/// Some draws of one source with one pipeline, as a part [tells](crate::Search::tell) them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Drawing {
    /// The source of their ids.
    pub source: Source,
    /// The pipeline's rule.
    pub rule: Rule,
    /// Whether objects may share an index and differ in their tag, as the instances of a scene node do. A
    /// search of bounds then keeps the index of an object that is [left out](crate::Probe::leaves_out).
    pub has_tags: bool,
}
