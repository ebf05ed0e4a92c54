//! What the layer knows of an instance beside its attributes: its model, and how it is drawn.

/// Names a model in one [`MeshLayer`](crate::MeshLayer) until it is removed. Afterwards, and in
/// any other layer, it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId {
    pub(super) index: u16,
    pub(super) serial: u64,
}

/// The two stages of a frame, which are drawn one after the other, each from its own list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Opaque,
    Translucent,
}

impl Phase {
    pub(super) const BOTH: [Self; 2] = [Self::Opaque, Self::Translucent];

    /// The [`Style`] flag of an instance that has something to draw in this phase.
    pub(super) const fn flag(self) -> u8 {
        1 << self as u8
    }
}

/// A set of [`Phase`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Phases(u8);

impl Phases {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn has(self, phase: Phase) -> bool {
        self.0 & phase.flag() != 0
    }
}

/// How an instance is drawn. The default is not at all. As a `u32` it is the instance's group in a
/// draw list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Style {
    pub(super) model: u16,
    /// The bank that holds its custom texture, counted from 1. It is 0 if it has none.
    pub(super) bank: u8,
    /// `FADED`, `MIRRORED`, and the flag of each [`Phase`] in which it has something to draw.
    pub(super) flags: u8,
}

impl Style {
    // The two lowest bits are the phases'.
    /// Its opacity is below 1, so all of it is translucent.
    pub(super) const FADED: u8 = 1 << 2;
    pub(super) const MIRRORED: u8 = 1 << 3;

    pub(super) fn has(self, all_of: u8) -> bool {
        self.flags & all_of == all_of
    }

    /// The phases in which it has something to draw.
    pub(super) fn phases(self) -> Phases {
        Phases(self.flags & (Phase::Opaque.flag() | Phase::Translucent.flag()))
    }

    /// The style of a draw that serves both, if one can.
    pub(super) fn join(self, other: Self) -> Option<Self> {
        let same_submeshes =
            self.model == other.model && self.has(Self::FADED) == other.has(Self::FADED);
        // An instance with no texture of its own reads no bank, so any will do for it.
        let one_bank = self.bank == other.bank || self.bank == 0 || other.bank == 0;
        if !same_submeshes || !one_bank {
            return None;
        }
        Some(Self { bank: self.bank.max(other.bank), flags: self.flags | other.flags, ..self })
    }
}

/// Lengthens a table that has an element for each slot, with no spare capacity.
pub(super) fn grow<T: Clone + Default>(table: &mut Vec<T>, slots: u32) {
    let added = (slots as usize).saturating_sub(table.len());
    table.reserve_exact(added);
    table.resize(table.len() + added, T::default());
}

/// Shortens such a table, and frees the rest.
pub(super) fn shrink<T>(table: &mut Vec<T>, slots: u32) {
    table.truncate(slots as usize);
    table.shrink_to_fit();
}
