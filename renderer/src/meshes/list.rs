//! Which instances are drawn, and in what order. Frames and picks make their lists alike.

use std::ops::Range;

/// Set in an [`Entry`]'s slot. The CPU decides, so that no pipeline can round to another answer.
pub(super) const MIRRORED: u32 = 1 << 31;
/// Differences closer than this many entries go in one write.
const MERGE_GAP: usize = 1024;

/// One element of the instance vertex buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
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
    entries: Vec<Entry>,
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
        let styled = slots
            .iter()
            .map(|&slot| (slot, records[slot as usize].style));
        for (slot, style) in styled.clone() {
            next[usize::from(style.model)] += usize::from(style.has(Style::OPAQUE));
            if style.has(Style::TRANSLUCENT) {
                translucent.push(slot);
            }
        }
        let opaque_len = next
            .iter_mut()
            .fold(0, |start, count| start + std::mem::replace(count, start));
        let mut entries = vec![Entry::default(); opaque_len + translucent.len()];
        for (slot, style) in styled.filter(|(_, style)| style.has(Style::OPAQUE)) {
            let next = &mut next[usize::from(style.model)];
            entries[*next] = Entry::new(slot, records);
            *next += 1;
        }
        back_to_front(
            &mut entries[opaque_len..],
            translucent.into_iter(),
            records,
            distance,
        );

        let mut opaque_runs: Vec<_> = runs(&entries, 0..opaque_len, records).collect();
        opaque_runs.shrink_to_fit();
        Self {
            entries,
            opaque_len,
            opaque_runs,
        }
    }

    /// Sorts the translucent instances again, and returns where the list changed.
    pub(super) fn resort(
        &mut self,
        records: &[Record],
        distance: impl Fn(u32) -> f32,
    ) -> Vec<Range<usize>> {
        let start = self.opaque_len;
        let translucent = &mut self.entries[start..];
        let old = translucent.to_vec();
        back_to_front(translucent, old.iter().map(Entry::slot), records, distance);
        differences(&old, translucent, start)
    }

    /// Where a buffer that holds `old` must be written to hold this list.
    pub(super) fn differences_from(&self, old: &Self) -> Vec<Range<usize>> {
        differences(&old.entries, &self.entries, 0)
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn translucent_len(&self) -> usize {
        self.entries.len() - self.opaque_len
    }

    pub(super) fn opaque_runs(&self) -> &[Run] {
        &self.opaque_runs
    }

    /// These are not stored, since there can be one for each instance.
    pub(super) fn translucent_runs<'a>(
        &'a self,
        records: &'a [Record],
    ) -> impl Iterator<Item = Run> + 'a {
        runs(&self.entries, self.opaque_len..self.entries.len(), records)
    }
}

impl Entry {
    fn new(slot: u32, records: &[Record]) -> Self {
        let Record { generation, style } = records[slot as usize];
        let mirrored = if style.has(Style::MIRRORED) {
            MIRRORED
        } else {
            0
        };
        Self {
            slot: slot | mirrored,
            generation,
        }
    }

    fn slot(&self) -> u32 {
        self.slot & !MIRRORED
    }
}

fn back_to_front(
    entries: &mut [Entry],
    slots: impl Iterator<Item = u32>,
    records: &[Record],
    distance: impl Fn(u32) -> f32,
) {
    let mut keys = Vec::with_capacity(entries.len());
    keys.extend(slots.map(|slot| (distance(slot), records[slot as usize].style.model, slot)));
    keys.sort_unstable_by(|a, b| {
        b.0.total_cmp(&a.0)
            .then_with(|| (a.1, a.2).cmp(&(b.1, b.2)))
    });
    for (entry, (.., slot)) in entries.iter_mut().zip(keys) {
        *entry = Entry::new(slot, records);
    }
}

fn runs<'a>(
    entries: &'a [Entry],
    mut rest: Range<usize>,
    records: &'a [Record],
) -> impl Iterator<Item = Run> + 'a {
    std::iter::from_fn(move || {
        let mut styles = entries[rest.clone()]
            .iter()
            .map(|entry| records[entry.slot() as usize].style);
        let mut style = styles.next()?;
        // Most neighbours are alike, and comparing is quicker than joining.
        let joins = |next: &Style| {
            *next == style || style.join(*next).map(|joined| style = joined).is_some()
        };
        let start = rest.start;
        rest.start += 1 + styles.take_while(joins).count();
        Some(Run {
            entries: start as u32..rest.start as u32,
            style,
        })
    })
}

/// The ranges in which `new` differs from `old`, moved by `offset`.
fn differences(old: &[Entry], new: &[Entry], offset: usize) -> Vec<Range<usize>> {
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
        Record {
            generation: 1,
            style: Style { model, bank, flags },
        }
    }

    #[test]
    fn only_another_model_or_bank_starts_a_new_draw() {
        let mirrored = Style::OPAQUE | Style::MIRRORED;
        let records =
            [(1, 0), (0, 0), (0, 1), (0, 0), (0, 1), (0, 2), (0, 0)].map(|(model, bank)| {
                record(
                    model,
                    bank,
                    if bank == 1 { mirrored } else { Style::OPAQUE },
                )
            });
        let list = DrawList::new(&[0, 1, 2, 3, 4, 5, 6], &records, 2, |_| 0.0);
        let slots: Vec<_> = list.entries.iter().map(Entry::slot).collect();
        assert_eq!(slots, [1, 2, 3, 4, 5, 6, 0]);
        let runs: Vec<_> = list
            .opaque_runs
            .iter()
            .map(|run| (run.entries.clone(), run.style))
            .collect();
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
        let old = vec![Entry::default(); 5000];
        let mut new = vec![Entry::default(); 5002];
        for index in [3, 9, 3000] {
            new[index].generation = 1;
        }
        assert_eq!(
            differences(&old, &new, 10),
            [13..20, 3010..3011, 5010..5012]
        );
        assert_eq!(differences(&old, &old[..10], 0), []);
    }
}
