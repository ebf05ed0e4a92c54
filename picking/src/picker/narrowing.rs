//! How a pick with a radius avoids drawing all that is within it.
//!
//! It wants only the covered pixel nearest the pointer. So a search works outwards, and stops at the first
//! circle in which it expects a hit. That is a *promise*: farther out, whatever has no higher priority may be
//! left undrawn, by this part and by the later ones. If the hit does not come, as behind an occluder, the
//! picker tries once more without narrowing. `nearest` says which picks can afford that.

use alloc::vec::Vec;

use crate::LogicalPos;

/// How sure a search is that something of its source covers one of some pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expect {
    /// It has no reason to think so.
    Nothing,
    /// So many things may that one is likely to. Only a hover counts on that.
    Likely,
    /// Something solid does, however the GPU rounds.
    Certain,
}

/// The pixels within some distance of the pointer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Circle {
    pub(super) pointer: LogicalPos,
    pub(super) radius_px: f32,
}

#[derive(Clone, Copy, Debug)]
struct Promise {
    within_px: f32,
    priority: i32,
}

#[derive(Clone, Debug)]
pub(super) struct Narrowing {
    whole: Circle,
    promises: Vec<Promise>,
    /// What a search must expect to make a promise.
    least: Expect,
    /// How far from the pointer all must be drawn whatever is promised, to settle a tie between padded points.
    ties_px: f32,
    /// Whether a point that covers the pointer is sure to show there, so that no tie can arise.
    is_among_points: bool,
}

impl Narrowing {
    pub(super) fn new(whole: Circle, least: Expect) -> Self {
        Self { whole, promises: Vec::new(), least, ties_px: 0.0, is_among_points: false }
    }

    /// The same promises, for the picture that follows a padded pass.
    pub(super) fn with_ties(&self, ties_px: f32, is_among_points: bool) -> Self {
        Self { ties_px, is_among_points, ..self.clone() }
    }

    /// The circle outside which a source of this priority is expected to lose.
    pub(super) fn circle_for(&self, priority: i32) -> Circle {
        let rivals = self.promises.iter().filter(|promise| promise.priority >= priority);
        let radius_px = rivals.map(|rival| rival.within_px).fold(self.whole.radius_px, f32::min);
        Circle { radius_px, ..self.whole }
    }

    /// What must be drawn in full, if anything.
    pub(super) fn ties(&self) -> Option<Circle> {
        (self.ties_px > 0.0).then_some(Circle { radius_px: self.ties_px, ..self.whole })
    }

    /// Whether a search that expects this may stop.
    pub(super) fn accepts(&self, expect: Expect) -> bool {
        expect >= self.least
    }

    pub(super) fn promise(&mut self, within_px: f32, priority: i32) {
        debug_assert!(within_px >= 0.0, "no hit could keep such a promise");
        if within_px < self.circle_for(priority).radius_px {
            self.promises.push(Promise { within_px, priority });
        }
    }

    /// Says that a point certainly covers the pointer's own pixel.
    pub(super) fn point_covers_pointer(&mut self) {
        if self.is_among_points {
            self.ties_px = 0.0;
        }
    }

    /// Whether anything may have been left undrawn.
    pub(super) fn has_promises(&self) -> bool {
        !self.promises.is_empty()
    }

    /// Whether a hit at this distance and of this priority is all that was promised.
    pub(super) fn is_kept_by(&self, distance_px: f32, priority: i32) -> bool {
        let is_kept = |it: &Promise| distance_px <= it.within_px && priority >= it.priority;
        self.promises.iter().all(is_kept)
    }
}
