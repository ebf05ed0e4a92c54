//! Records what one part reported to the picker, through its `Search`, during one turn.

use alloc::collections::{BTreeMap, BTreeSet};

use super::rule::{Drawing, Rule};
use super::search::Slow;
use crate::Source;

#[derive(Debug, Default)]
pub(super) struct Told {
    /// The sources that are points, and those of them that were given padding.
    pub(super) points: BTreeSet<Source>,
    pub(super) padded: BTreeSet<Source>,
    /// The latest draws that were declared for each source, by `Search::tell`.
    pub(super) drawings: BTreeMap<Source, Drawing>,
    pub(super) phases: Phases,
    /// Whether a point certainly covers the pointer's own pixel.
    pub(super) covers_pointer: bool,
    /// For each source that was searched, whether anything was left to draw.
    searched: BTreeMap<Source, bool>,
    /// The source that is being drawn, until it is searched.
    unsearched: Option<Source>,
    slow: Option<(Source, Slow)>,
    spared_objects: u64,
    /// For each source that was culled, whether the cost of drawing the culled objects is known.
    is_priced: BTreeMap<Source, bool>,
}

/// Decides which of a part's draws are deferred to its second turn, the one for blended surfaces. A part
/// declares the same draws in both turns, so the decision comes out the same in both.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Phases {
    /// Whether an earlier part's second turn was still pending when this part had its first.
    pub(super) follows_blended: bool,
    pub(super) has_second: bool,
    /// Whether a draw that shows by its order of drawing was deferred. The draws of later parts must then
    /// be deferred too, so that they stay after it.
    pub(super) holds_back_later_parts: bool,
    /// Once one draw is deferred, so are all that follow it, which preserves the part's own order.
    is_waiting: bool,
}

impl Phases {
    pub(super) fn after(follows_blended: bool) -> Self {
        Self { follows_blended, ..Self::default() }
    }

    /// Takes the part's next draw, and gives whether it belongs in the second turn.
    pub(super) fn waits(&mut self, rule: Rule) -> bool {
        let covers_blended = rule.keeps_its_place() && (self.follows_blended || self.has_second);
        self.holds_back_later_parts |= covers_blended;
        self.is_waiting |= covers_blended || rule == Rule::Blended;
        self.has_second |= self.is_waiting;
        self.is_waiting
    }
}

impl Told {
    /// Records new draws. They are assumed to draw their whole source, unless a search follows.
    pub(super) fn begin(&mut self, drawing: Drawing) {
        self.end();
        self.drawings.insert(drawing.source, drawing);
        self.unsearched = Some(drawing.source);
    }

    pub(super) fn end(&mut self) {
        if let Some(source) = self.unsearched {
            self.drew_everything(source, Slow::NoIndex);
        }
    }

    /// Takes note that nothing of `source` is drawn, in this window or any other.
    pub(super) fn skipped(&mut self, source: Source) {
        self.left(source, 0);
    }

    /// Records that `count` objects are left to draw out of `total`, which is in units of a point's cost,
    /// if known.
    pub(super) fn culled(&mut self, source: Source, count: usize, total: Option<usize>) {
        self.left(source, count);
        *self.is_priced.entry(source).or_default() |= total.is_some();
        let spared = total.map_or(0, |total| total.saturating_sub(count));
        self.spared_objects = self.spared_objects.saturating_add(spared as u64);
    }

    fn left(&mut self, source: Source, count: usize) {
        self.unsearched.take_if(|own| *own == source);
        *self.searched.entry(source).or_default() |= count > 0;
    }

    pub(super) fn drew_everything(&mut self, source: Source, why: Slow) {
        self.unsearched.take_if(|own| *own == source);
        self.searched.insert(source, true);
        self.slow.get_or_insert((source, why));
    }

    pub(super) fn slow(&self) -> Option<(Source, Slow)> {
        self.slow
    }

    /// How many objects its searches culled, or `u64::MAX` if the cost of some is not known.
    pub(super) fn spared_objects(&self) -> u64 {
        if self.is_priced.values().all(|&is_priced| is_priced) {
            self.spared_objects
        } else {
            u64::MAX
        }
    }

    pub(super) fn has_searched(&self) -> bool {
        !self.searched.is_empty()
    }

    pub(super) fn has_searched_for(&self, source: Source) -> bool {
        self.searched.contains_key(&source)
    }

    /// Whether it may have drawn anything.
    pub(super) fn may_have_drawn(&self) -> bool {
        !self.has_searched() || self.searched.values().any(|&is_left| is_left)
    }

    /// Whether it may have drawn anything but points.
    pub(super) fn may_have_drawn_surfaces(&self) -> bool {
        let is_surface = |(source, &is_left)| is_left && !self.points.contains(source);
        !self.has_searched() || self.searched.iter().any(is_surface)
    }

    /// Whether it may have drawn padding.
    pub(super) fn may_have_padded(&self) -> bool {
        self.padded.iter().any(|source| self.searched.get(source) != Some(&false))
    }
}
