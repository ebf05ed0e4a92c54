//! Which instances are drawn, and in what order. Frames and picks make their lists alike.

use std::ops::Range;

use super::slot_set::SlotSet;

/// Set in an [`Entry`]'s slot. The CPU decides, so that no pipeline can round to another answer.
pub(super) const MIRRORED: u32 = 1 << 31;
/// Differences closer than this many entries go in one write.
const MERGE_GAP: usize = 1024;

/// A slot with its [`MIRRORED`] bit: an [`Entry`] without what its [`Record`] holds already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Item(u32);

/// One element of the instance vertex buffer.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    slot: u32,
    generation: u32,
}

/// All that the list needs to know about a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Record {
    pub(super) generation: u32,
    pub(super) style: Style,
}

/// How an instance is drawn. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Style {
    pub(super) model: u16,
    /// The bank that holds its custom texture, counted from 1.
    pub(super) bank: u8,
    pub(super) flags: u8,
}

impl Style {
    /// Some of it is drawn in the opaque pass.
    pub(super) const OPAQUE: u8 = 1;
    /// Some of it is drawn in the translucent pass.
    pub(super) const TRANSLUCENT: u8 = 2;
    /// Its opacity is below 1, so all of it is translucent.
    pub(super) const FADED: u8 = 4;
    pub(super) const MIRRORED: u8 = 8;
    pub(super) const IN_VIEW: u8 = 16;

    pub(super) fn has(self, any_of: u8) -> bool {
        self.flags & any_of != 0
    }

    /// Whether a camera could see it.
    pub(super) fn is_visible(self) -> bool {
        self.has(Self::OPAQUE | Self::TRANSLUCENT)
    }

    /// The style of a draw that serves both, if one can.
    fn join(self, other: Self) -> Option<Self> {
        let same_parts =
            self.model == other.model && self.has(Self::FADED) == other.has(Self::FADED);
        let one_bank = self.bank == other.bank || self.bank.min(other.bank) == 0;
        (same_parts && one_bank).then_some(Self {
            model: self.model,
            bank: self.bank.max(other.bank),
            flags: self.flags | other.flags,
        })
    }
}

/// Neighbours in the list that one draw can serve.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub(super) entries: Range<u32>,
    pub(super) style: Style,
}

/// Opaque instances by model and slot, then translucent ones from back to front.
#[derive(Debug, Default)]
pub(super) struct DrawList {
    items: Vec<Item>,
    opaque_len: usize,
    opaque_runs: Vec<Run>,
}

impl DrawList {
    /// `slots` ascend. `distance` grows away from the camera.
    pub(super) fn new(
        slots: &[u32],
        records: &[Record],
        model_count: usize,
        distance: impl Fn(u32) -> f32,
    ) -> Self {
        // A counting sort, which keeps the slots of a model in order.
        let (mut next, mut translucent) = (vec![0; model_count], Vec::new());
        let styled = slots.iter().map(|&slot| (slot, records[slot as usize].style));
        for (slot, style) in styled.clone() {
            next[usize::from(style.model)] += usize::from(style.has(Style::OPAQUE));
            if style.has(Style::TRANSLUCENT) {
                translucent.push(slot);
            }
        }
        let opaque_len =
            next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut items = vec![Item::default(); opaque_len + translucent.len()];
        for (slot, style) in styled.filter(|(_, style)| style.has(Style::OPAQUE)) {
            let next = &mut next[usize::from(style.model)];
            items[*next] = Item::new(slot, records);
            *next += 1;
        }
        back_to_front(&mut items[opaque_len..], translucent.into_iter(), records, distance);

        let mut opaque_runs: Vec<_> = runs(&items, 0..opaque_len, records).collect();
        opaque_runs.shrink_to_fit();
        Self { items, opaque_len, opaque_runs }
    }

    /// Sorts the translucent instances again, and returns where the list changed.
    pub(super) fn resort(
        &mut self,
        records: &[Record],
        distance: impl Fn(u32) -> f32,
    ) -> Vec<Range<usize>> {
        let start = self.opaque_len;
        let translucent = &mut self.items[start..];
        let old = translucent.to_vec();
        back_to_front(translucent, old.iter().map(Item::slot), records, distance);
        differences(&old, translucent, start)
    }

    /// Where a buffer that holds `old` must be written to hold this list. The `replaced` slots
    /// have another generation now.
    pub(super) fn differences_from(&self, mut old: Self, replaced: &SlotSet) -> Vec<Range<usize>> {
        if !replaced.is_empty() {
            let items = old.items.iter_mut();
            items.filter(|item| replaced.contains(item.slot())).for_each(|item| *item = Item::NONE);
        }
        differences(&old.items, &self.items, 0)
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    /// A range of the list, as the GPU reads it.
    pub(super) fn entries(&self, range: Range<usize>, records: &[Record]) -> Vec<Entry> {
        let entry = |item: &Item| Entry {
            slot: item.0,
            generation: records[item.slot() as usize].generation,
        };
        self.items[range].iter().map(entry).collect()
    }

    pub(super) fn translucent_len(&self) -> usize {
        self.items.len() - self.opaque_len
    }

    pub(super) fn opaque_runs(&self) -> &[Run] {
        &self.opaque_runs
    }

    /// These are not stored, since there can be one for each instance.
    pub(super) fn translucent_runs<'a>(
        &'a self,
        records: &'a [Record],
    ) -> impl Iterator<Item = Run> + 'a {
        runs(&self.items, self.opaque_len..self.items.len(), records)
    }
}

impl Item {
    /// Its slot is past every real one.
    const NONE: Self = Self(u32::MAX);

    fn new(slot: u32, records: &[Record]) -> Self {
        let mirrored = records[slot as usize].style.has(Style::MIRRORED);
        Self(slot | (MIRRORED * u32::from(mirrored)))
    }

    fn slot(&self) -> u32 {
        self.0 & !MIRRORED
    }
}

fn back_to_front(
    items: &mut [Item],
    slots: impl Iterator<Item = u32>,
    records: &[Record],
    distance: impl Fn(u32) -> f32,
) {
    let mut keys = Vec::with_capacity(items.len());
    keys.extend(slots.map(|slot| (distance(slot), records[slot as usize].style.model, slot)));
    keys.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| (a.1, a.2).cmp(&(b.1, b.2))));
    for (item, (.., slot)) in items.iter_mut().zip(keys) {
        *item = Item::new(slot, records);
    }
}

fn runs<'a>(
    items: &'a [Item],
    mut rest: Range<usize>,
    records: &'a [Record],
) -> impl Iterator<Item = Run> + 'a {
    std::iter::from_fn(move || {
        let mut styles = items[rest.clone()].iter().map(|item| records[item.slot() as usize].style);
        let mut style = styles.next()?;
        // Most neighbours are alike, and comparing is quicker than joining.
        let joins = |next: &Style| {
            *next == style || style.join(*next).map(|joined| style = joined).is_some()
        };
        let start = rest.start;
        rest.start += 1 + styles.take_while(joins).count();
        Some(Run { entries: start as u32..rest.start as u32, style })
    })
}

/// The ranges in which `new` differs from `old`, moved by `offset`.
fn differences(old: &[Item], new: &[Item], offset: usize) -> Vec<Range<usize>> {
    let differs = |&index: &usize| old.get(index) != Some(&new[index]);
    let mut ranges = Vec::new();
    let mut end = 0;
    while let Some(start) = (end..new.len()).find(differs) {
        end = start + 1;
        // Searching each gap from its far end crosses a shifted list in strides.
        while let Some(last) = (end..new.len().min(end + MERGE_GAP)).rfind(differs) {
            end = last + 1;
        }
        ranges.push(offset + start..offset + end);
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(model: u16, bank: u8, flags: u8) -> Record {
        Record { generation: 1, style: Style { model, bank, flags } }
    }

    #[test]
    fn only_another_model_or_bank_starts_a_new_draw() {
        let mirrored = Style::OPAQUE | Style::MIRRORED;
        let records =
            [(1, 0), (0, 0), (0, 1), (0, 0), (0, 1), (0, 2), (0, 0)].map(|(model, bank)| {
                record(model, bank, if bank == 1 { mirrored } else { Style::OPAQUE })
            });
        let list = DrawList::new(&[0, 1, 2, 3, 4, 5, 6], &records, 2, |_| 0.0);
        let slots: Vec<_> = list.items.iter().map(Item::slot).collect();
        assert_eq!(slots, [1, 2, 3, 4, 5, 6, 0]);
        let runs: Vec<_> =
            list.opaque_runs.iter().map(|run| (run.entries.clone(), run.style)).collect();
        let style = |model, bank, flags| record(model, bank, flags).style;
        assert_eq!(
            runs,
            [
                (0..4, style(0, 1, mirrored)),
                (4..6, style(0, 2, Style::OPAQUE)),
                (6..7, style(1, 0, Style::OPAQUE))
            ]
        );
    }

    #[test]
    fn far_apart_differences_are_written_apart() {
        let old = vec![Item::default(); 5000];
        let mut new = vec![Item::default(); 5002];
        for index in [3, 9, 3000] {
            new[index] = Item(1);
        }
        assert_eq!(differences(&old, &new, 10), [13..20, 3010..3011, 5010..5012]);
        assert_eq!(differences(&old, &old[..10], 0), []);
    }
}
