//! How a hover with a radius avoids drawing all that is within it.
//!
//! It wants only the covered pixel nearest the pointer. So a search works outwards, and stops at the first
//! circle in which it expects a hit. That is a *promise*: farther out, whatever has no higher priority may be
//! left undrawn, by this part and by the later ones. If the hit does not come, as behind an occluder, the
//! picker tries once more without narrowing. So a wrong promise costs only time.

use alloc::vec::Vec;

use crate::LogicalPos;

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
    /// Once this is set, no circle is smaller, and there are no more promises.
    least_px: Option<f32>,
}

impl Narrowing {
    pub(super) fn new(whole: Circle) -> Self {
        Self { whole, promises: Vec::new(), least_px: None }
    }

    /// The same promises, for a later pass that must be complete out to `least_px`.
    pub(super) fn closed(&self, least_px: f32) -> Self {
        Self { least_px: Some(least_px), ..self.clone() }
    }

    /// Whether a search may stop at the first hit that it expects.
    pub(super) fn is_open(&self) -> bool {
        self.least_px.is_none()
    }

    /// The circle outside which a source of this priority is expected to lose.
    pub(super) fn circle_for(&self, priority: i32) -> Circle {
        let rivals = self.promises.iter().filter(|promise| promise.priority >= priority);
        let radius_px = rivals.map(|rival| rival.within_px).fold(self.whole.radius_px, f32::min);
        Circle { radius_px: radius_px.max(self.least_px.unwrap_or(0.0)), ..self.whole }
    }

    pub(super) fn promise(&mut self, within_px: f32, priority: i32) {
        debug_assert!(self.is_open() && within_px >= 0.0, "no hit could keep such a promise");
        if within_px < self.circle_for(priority).radius_px {
            self.promises.push(Promise { within_px, priority });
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
