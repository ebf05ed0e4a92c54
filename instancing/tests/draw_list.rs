//! The draw list, against a sorted set and a buffer that receives only its changes.

use std::collections::BTreeMap;

use becalm_instancing::{DrawList, Rank};
use fastrand::Rng;

#[derive(Default)]
struct Host {
    list: DrawList,
    ranks: BTreeMap<u32, Rank>,
    buffer: Vec<u32>,
}

impl Host {
    fn set(&mut self, slot: u32, rank: Option<Rank>) {
        let old = self.ranks.get(&slot).copied();
        if old.is_some_and(|old| Some(old.order) != rank.map(|new| new.order)) {
            self.ranks.remove(&slot);
            self.list.remove(slot);
        }
        if let Some(rank) = rank {
            self.ranks.insert(slot, rank);
            self.list.insert(slot, |slot| self.ranks[&slot]);
        }
    }

    fn assign(&mut self) {
        self.list.assign(self.ranks.keys().rev().copied(), |slot| self.ranks[&slot]);
    }

    /// Gives the number of entries sent.
    fn upload(&mut self) -> usize {
        let len = self.list.buffer_len();
        self.buffer.resize(len as usize, u32::MAX);
        let changed: Vec<_> = self.list.changes().iter().filter(|&at| at < len).collect();
        for &at in &changed {
            self.buffer[at as usize] = self.list.slot_at(at).unwrap_or(u32::MAX);
        }
        self.list.clear_changes();
        changed.len()
    }

    /// Checks what the draws would show, and gives their number.
    fn draw(&self) -> usize {
        let runs = self.list.runs(|slot| self.ranks[&slot]);
        let drawn = runs
            .iter()
            .flat_map(|(group, run)| run.clone().map(|at| (self.buffer[at as usize], *group)));
        let mut sorted: Vec<_> = self.ranks.iter().collect();
        sorted.sort_by_key(|(_, rank)| rank.order);
        assert!(drawn.eq(sorted.iter().map(|&(&slot, rank)| (slot, rank.group))));
        assert_eq!(self.list.len(), self.ranks.len());
        runs.len()
    }
}

fn seeded() -> Rng {
    Rng::with_seed(std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().expect("a u64")))
}

#[test]
fn any_history_draws_the_sorted_slots_and_an_edit_changes_two_chunks_at_most() {
    let mut rng = seeded();
    for (slots, orders, odd_groups) in
        [(5, 2, 0.5), (3000, 3, 0.0), (3000, 3, 0.001), (3000, u64::MAX, 0.3)]
    {
        let mut host = Host::default();
        for step in 0..40_000 {
            // The list fills for a while and then drains, so that chunks split and merge.
            let removals = if step % 20_000 < 8000 { 0.1 } else { 0.99 };
            let rank = Rank { order: rng.u64(..orders), group: u32::from(rng.f32() < odd_groups) };
            let rank = (rng.f32() >= removals).then_some(rank);
            // A change of order is two edits.
            let slot = rng.u32(..slots);
            let edits = if rank.is_some() && host.ranks.contains_key(&slot) { 2 } else { 1 };
            host.set(slot, rank);
            assert!(host.upload() <= edits * 2 * 512);
            assert!(host.list.buffer_len() <= 4 * host.list.len() as u32 + 1024);
            if step % 200 == 0 {
                let draws = host.draw();
                assert!(odd_groups > 0.0 || draws <= host.list.len() / 128 + 1, "{draws}");
            }
            if step % 13_000 == 5000 {
                host.assign();
                host.upload();
                host.draw();
            }
        }
    }
}

#[test]
fn edits_wait_for_an_upload_however_many_they_are() {
    let mut rng = seeded();
    let mut host = Host::default();
    for round in 0..30 {
        for _ in 0..2000 {
            let rank = Rank { order: rng.u64(..50), group: 0 };
            host.set(rng.u32(..3000), (rng.f32() < [0.9, 0.05, 0.05][round % 3]).then_some(rank));
        }
        if round % 4 == 3 {
            host.assign();
        }
        host.upload();
        host.draw();
    }
}

#[test]
fn a_list_that_grows_in_order_is_one_draw_and_assigning_it_again_sends_nothing() {
    let mut host = Host::default();
    for slot in 0..2000 {
        host.set(slot, Some(Rank::default()));
        assert_eq!(host.upload(), 1);
    }
    assert_eq!(host.draw(), 1);
    host.assign();
    assert_eq!(host.upload(), 0);
    host.set(700, Some(Rank { order: 0, group: 1 }));
    assert_eq!((host.upload(), host.draw()), (1, 3));
}

#[test]
fn a_slot_is_listed_once_and_removing_a_stranger_changes_nothing() {
    let mut list = DrawList::default();
    let rank = |_| Rank::default();
    list.remove(4);
    list.assign([9, 2, 9], rank);
    list.clear_changes();
    list.remove(4);
    assert!(list.changes().is_empty());
    list.insert(2, rank);
    assert_eq!([0, 1, 2].map(|at| list.slot_at(at)), [Some(2), Some(9), None]);
}

#[test]
fn the_buffer_and_the_heap_shrink_with_the_list() {
    let mut list = DrawList::default();
    let heap = allocation_counter::measure(|| {
        list.assign(0..200_000, |_| Rank::default());
        // The survivors start at the end of the buffer.
        list.update(0..199_000, |_| None);
        list.clear_changes();
    });
    assert_eq!(list.len(), 1000);
    assert!(list.buffer_len() <= 4 * 1000 + 1024, "{}", list.buffer_len());
    assert!(heap.bytes_current < 32 << 10, "{}", heap.bytes_current);
}
