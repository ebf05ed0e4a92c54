//! *Narrowing*: how a pick with a radius avoids drawing everything within that radius.
//!
//! Such a pick wants only the covered pixel that is nearest to the pointer. So a search works outwards from
//! the pointer, and stops at the first circle in which it expects a hit. It records a *promise*: "there
//! will be a hit of this priority within this distance". Beyond that distance, this part and the later ones
//! need not draw anything of the same or a lower priority. If the texels show no such hit, for example
//! because an occluder hid it, the picker tries once more without narrowing. `nearest` explains which picks
//! can afford a second try.

use alloc::vec::Vec;

use crate::LogicalPos;

/// How sure a search is that an object of its source covers at least one of the pixels that it searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expect {
    /// There is no reason to expect a hit.
    Nothing,
    /// So many objects may cover a pixel that a hit is likely. Only a hover relies on this, since it can be
    /// retried.
    Likely,
    /// An opaque object covers a pixel, however the GPU rounds.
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
    /// How sure a search must be before it may make a promise.
    least: Expect,
    /// Everything within this distance of the pointer is drawn despite any promise, because `Padding` reads
    /// those pixels to choose between padded points at equal depth.
    ties_px: f32,
    /// Whether only points can be drawn here. A point that covers the pointer is then certainly visible
    /// there, so there is no tie to settle.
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

    /// The circle in which everything must be drawn to settle ties between padded points, if there is one.
    pub(super) fn ties(&self) -> Option<Circle> {
        (self.ties_px > 0.0).then_some(Circle { radius_px: self.ties_px, ..self.whole })
    }

    /// Whether a search that is this sure of a hit may stop.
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

    /// Whether a hit at this distance and of this priority fulfils every promise.
    pub(super) fn is_met_by(&self, distance_px: f32, priority: i32) -> bool {
        let is_met = |it: &Promise| distance_px <= it.within_px && priority >= it.priority;
        self.promises.iter().all(is_met)
    }
}
