//! What the picker learns of a scene by watching how its parts use a `Pick`.
//!
//! Nothing declares what is a point. But only points depend on the padding, so a part that reads it
//! draws points, and a source that it had finished drawing by then is a surface.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use becalm_picking::Source;

/// What the parts did in one pass.
#[derive(Debug, Default)]
pub(super) struct Conduct {
    /// The parts that read the padding.
    pub(super) padded: Vec<usize>,
    /// The sources of those parts that are not points.
    pub(super) surfaces: Vec<Source>,
    /// The sources that were searched or drawn after the padding was read.
    pub(super) points: BTreeSet<Source>,
    pub(super) drew_points: bool,
    pub(super) drew_surfaces: bool,
    pub(super) drew_blended: bool,
    /// Whether a point certainly covers the only pixel that matters.
    pub(super) point_covers_pointer: bool,
    /// The parts whose `draw_ids` asked which phase it is in.
    pub(super) phased: Vec<usize>,
    pub(super) turn: TurnConduct,
}

/// What the part whose turn it is has done. Some of it is noted through a shared reference.
#[derive(Debug, Default)]
pub(super) struct TurnConduct {
    pub(super) read_padding: AtomicBool,
    /// One more than the source that it last asked about, which it is taken to be drawing.
    pub(super) source: AtomicU32,
    pub(super) is_blended: bool,
    pub(super) asked_phase: bool,
    drew: bool,
    drew_unpadded: BTreeSet<Source>,
}

impl Conduct {
    pub(super) fn note_drawing(&mut self) {
        let turn = &mut self.turn;
        turn.drew = true;
        let Some(number) = turn.source.load(Relaxed).checked_sub(1) else { return };
        let is_padded = turn.read_padding.load(Relaxed);
        let sources = if is_padded { &mut self.points } else { &mut turn.drew_unpadded };
        sources.insert(Source::new(number));
    }

    pub(super) fn end_turn(&mut self, part: usize) {
        let turn = std::mem::take(&mut self.turn);
        let read_padding = turn.read_padding.into_inner();
        let surfaces = &turn.drew_unpadded - &self.points;
        self.drew_blended |= turn.drew && turn.is_blended;
        self.drew_points |= turn.drew && read_padding;
        self.drew_surfaces |= (turn.drew && !read_padding) || !surfaces.is_empty();
        self.phased.extend(turn.asked_phase.then_some(part));
        if read_padding && !self.padded.contains(&part) {
            self.padded.push(part);
        }
        if self.padded.contains(&part) {
            self.surfaces.extend(surfaces);
        }
    }
}
