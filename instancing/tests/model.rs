//! Random histories against a naive model.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use becalm_instancing::{
    Attribute, Costs, DrawList, Handle, Instances, Moved, Occupancy, Rank, bytemuck,
};
use common::{Bytes, Odd, costs};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

const VACANT: Odd = Odd { byte: 9, short: 9, rgb: [9; 3], wide: [9; 3] };

/// One line of a list for `sync`.
#[derive(Clone, Copy, Debug)]
struct Entry {
    key: u64,
    value: Odd,
}

#[derive(Clone, Debug)]
enum Step {
    Insert {
        count: usize,
        value: Odd,
    },
    Remove(Index),
    /// Removes the living from some slot on, except every so many.
    Unload {
        first: Index,
        spared: usize,
    },
    Clear,
    Compact,
    /// Gives every so many of the living two attributes of a value, through runs.
    SetInRuns {
        parts: usize,
        stride: usize,
        value: Odd,
    },
    Set {
        first: Index,
        count: usize,
        stride: usize,
        attribute: u8,
        value: Odd,
    },
    Sync(Vec<Entry>),
    /// The last list again, with one entry changed and perhaps another dropped.
    Resync {
        edited: Index,
        value: Odd,
        dropped: Option<Index>,
    },
    Reserve(usize),
    Unreserve,
    Upload(Costs),
    NewMirror {
        keeps_contents: bool,
    },
}

/// Few values, so that writes often change nothing.
fn value() -> impl Strategy<Value = Odd> {
    (0..2u8, 0..2u16, 0..2u8, 0..2u64).prop_map(|(byte, short, blue, wide)| Odd {
        byte,
        short: short << 8,
        rgb: [0, 0, blue],
        wide: [0, 0, wide << 63],
    })
}

fn step() -> impl Strategy<Value = Step> {
    let entry = |(key, value)| Entry { key, value };
    let list = prop::collection::vec((0..40u64, value()).prop_map(entry), 0..30);
    let distinct = prop::collection::btree_map(0..40u64, value(), 0..30)
        .prop_map(move |by_key| Vec::from_iter(by_key.into_iter().map(entry)))
        .prop_shuffle();
    let write = select(&[0, 8, 61, 62, 200, 5000, u32::MAX][..]);
    let scatter = select(&[None, Some(0), Some(100)][..]);
    prop_oneof![
        4 => (prop_oneof![30 => 1..3usize, 10 => 3..150usize, 1 => Just(4200)], value())
            .prop_map(|(count, value)| Step::Insert { count, value }),
        3 => any::<Index>().prop_map(Step::Remove),
        2 => (any::<Index>(), prop_oneof![2..200usize, Just(usize::MAX)])
            .prop_map(|(first, spared)| Step::Unload { first, spared }),
        1 => select(vec![Step::Clear, Step::Unreserve]),
        1 => Just(Step::Compact),
        1 => (1..5usize, 1..130usize, value())
            .prop_map(|(parts, stride, value)| Step::SetInRuns { parts, stride, value }),
        6 => (any::<Index>(), 1..80usize, prop_oneof![1..5usize, 5..130usize], 0..4u8, value())
            .prop_map(|(first, count, stride, attribute, value)| {
                Step::Set { first, count, stride, attribute, value }
            }),
        1 => list.prop_map(Step::Sync),
        2 => distinct.prop_map(Step::Sync),
        2 => (any::<Index>(), value(), any::<Option<Index>>())
            .prop_map(|(edited, value, dropped)| Step::Resync { edited, value, dropped }),
        6 => (write, scatter).prop_map(|(write, scatter)| Step::Upload(costs(write, scatter))),
        1 => (0..300usize).prop_map(Step::Reserve),
        1 => any::<bool>().prop_map(|keeps_contents| Step::NewMirror { keeps_contents }),
    ]
}

struct World {
    instances: Instances<Odd>,
    mirror: Bytes,
    living: BTreeMap<Handle, Odd>,
    keyed: BTreeMap<u64, Handle>,
    /// Every handle so far, the dead too.
    issued: Vec<Handle>,
    /// The last that was synced.
    list: Vec<Entry>,
    /// The highest generation that each slot has had.
    generations: BTreeMap<u32, u32>,
    /// The occupants at each upload. The first entry is from before any.
    uploads: Vec<(Occupancy, BTreeSet<Handle>)>,
    /// It is ranked by an attribute, and hears only of the dirty slots.
    draws: DrawList,
    reserved: usize,
}

impl World {
    fn remove(&mut self, handle: Handle) {
        assert_eq!(self.instances.remove(handle).ok(), self.living.remove(&handle));
        self.keyed.retain(|_, keyed| *keyed != handle);
    }

    fn compact(&mut self) {
        for Moved { from, to } in self.instances.compact() {
            let value = self.living.remove(&from).unwrap();
            assert!(to.slot() < from.slot());
            self.arrive(to, value);
            self.keyed.values_mut().filter(|keyed| **keyed == from).for_each(|keyed| *keyed = to);
        }
        assert!(self.living.keys().map(|own| own.slot()).eq(0..self.living.len() as u32));
    }

    fn set_in_runs(&mut self, parts: usize, stride: usize, value: Odd) {
        self.instances.split_mut(parts, |runs| {
            for mut run in runs {
                for handle in run.handles().step_by(stride) {
                    run.set(handle, Odd::RGB, value.rgb).unwrap();
                    run.set(handle, Odd::WIDE, value.wide).unwrap();
                    let held = self.living.get_mut(&handle).unwrap();
                    *held = Odd { rgb: value.rgb, wide: value.wide, ..*held };
                }
            }
        });
    }

    /// What is said of arrivals and departures, before an upload.
    fn check_turnover(&mut self) {
        let Self { instances, living, .. } = self;
        let (_, uploaded) = self.uploads.last().unwrap();
        let now: BTreeSet<Handle> = living.keys().copied().collect();
        assert!(instances.arrived().eq(now.difference(uploaded).copied()));
        let mut departed: Vec<_> = instances.departed().collect();
        departed.sort();
        assert!(departed.iter().eq(uploaded.difference(&now)));
        for (then, occupants) in self.uploads.iter().rev().take(4) {
            let slots = 0..=instances.slot_count();
            let held = slots.filter_map(|slot| instances.held_since(slot, *then));
            assert!(held.eq(now.intersection(occupants).copied()));
        }

        let order = |value: &Odd| value.wide[2];
        let rank = |slot| {
            let value = instances.get(instances.handle_at(slot)?)?;
            Some(Rank { order: order(&value), group: 0 })
        };
        assert!(instances.dirty_slots(Odd::WIDE).all(|slot| slot < instances.slot_count()));
        self.draws.update(instances.dirty_slots(Odd::WIDE), rank);
        let runs = self.draws.runs(|slot| rank(slot).unwrap());
        let drawn = runs.into_iter().flat_map(|(_, run)| run).map(|at| self.draws.slot_at(at));
        let mut sorted: Vec<_> = living.iter().collect();
        sorted.sort_by_key(|(_, value)| order(value));
        assert!(drawn.eq(sorted.iter().map(|(handle, _)| Some(handle.slot()))));
    }

    fn arrive(&mut self, handle: Handle, value: Odd) {
        let earlier = self.generations.insert(handle.slot(), handle.generation());
        assert!(earlier < Some(handle.generation()));
        self.issued.push(handle);
        self.living.insert(handle, value);
    }

    fn set<T: bytemuck::Pod>(
        &mut self,
        handle: Handle,
        attribute: Attribute<Odd, T>,
        field: fn(&mut Odd) -> &mut T,
        mut from: Odd,
    ) {
        let value = *field(&mut from);
        let held = self.living.get_mut(&handle).map(|held| *field(held) = value);
        assert_eq!(self.instances.set(handle, attribute, value).ok(), held);
    }

    fn sync(&mut self, list: Vec<Entry>) {
        let count = |key: u64| list.iter().filter(|entry| entry.key == key).count();
        let synced = match self.instances.sync(list.iter().map(|entry| (entry.key, &entry.value))) {
            Ok(synced) => synced,
            Err(error) => return assert!(count(error.key) > 1),
        };
        assert!(list.iter().all(|entry| count(entry.key) == 1));
        let departed = self.keyed.extract_if(.., |&key, _| count(key) == 0);
        let departed: BTreeSet<Handle> = departed.map(|(_, handle)| handle).collect();
        assert_eq!(departed, synced.departed.iter().copied().collect());
        self.living.retain(|handle, _| !departed.contains(handle));

        let handles = synced.handles.to_vec();
        let mut arrived = synced.arrived.to_vec();
        assert_eq!(handles.len(), list.len());
        for (&Entry { key, value }, handle) in list.iter().zip(handles) {
            match self.keyed.insert(key, handle) {
                Some(old) => assert_eq!(old, handle),
                None => {
                    assert_eq!(arrived.remove(0), handle);
                    self.arrive(handle, value);
                }
            }
            self.living.insert(handle, value);
        }
        assert!(arrived.is_empty());
        self.list = list;
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Insert { count, value } => {
                for _ in 0..count {
                    let handle = self.instances.insert(value);
                    self.arrive(handle, value);
                }
            }
            Step::Remove(index) => self.remove(*index.get(&self.issued)),
            Step::Unload { first, spared } => {
                let living = self.living.keys().skip(first.index(self.living.len() + 1));
                let doomed = (1..).zip(living).filter(|(number, _)| number % spared != 0);
                for handle in Vec::from_iter(doomed.map(|(_, &handle)| handle)) {
                    self.remove(handle);
                }
            }
            Step::Clear => {
                self.instances.clear();
                self.living.clear();
                self.keyed.clear();
            }
            Step::Compact => self.compact(),
            Step::SetInRuns { parts, stride, value } => self.set_in_runs(parts, stride, value),
            Step::Set { first, count, stride, attribute, value } => {
                let indices = (first.index(self.issued.len())..self.issued.len()).step_by(stride);
                for index in indices.take(count) {
                    let handle = self.issued[index];
                    match attribute {
                        0 => self.set(handle, Odd::BYTE, |odd| &mut odd.byte, value),
                        1 => self.set(handle, Odd::SHORT, |odd| &mut odd.short, value),
                        2 => self.set(handle, Odd::RGB, |odd| &mut odd.rgb, value),
                        _ => self.set(handle, Odd::WIDE, |odd| &mut odd.wide, value),
                    }
                }
            }
            Step::Sync(list) => self.sync(list),
            Step::Resync { edited, value, dropped } if !self.list.is_empty() => {
                let mut list = self.list.clone();
                edited.get_mut(&mut list).value = value;
                if let Some(dropped) = dropped {
                    list.remove(dropped.index(list.len()));
                }
                self.sync(list);
            }
            Step::Resync { .. } => {}
            Step::Upload(costs) => self.upload(&costs),
            Step::Reserve(additional) => {
                self.instances.reserve(additional).unwrap();
                self.reserved = self.reserved.max(self.living.len() + additional);
            }
            Step::Unreserve => {
                self.instances.unreserve();
                self.reserved = 0;
            }
            Step::NewMirror { keeps_contents } => {
                self.mirror = Bytes { keeps_contents, ..Bytes::default() };
                self.instances.invalidate();
            }
        }
        assert!(self.instances.capacity() as usize >= self.reserved);
    }

    fn upload(&mut self, costs: &Costs) {
        if let Some(held) = self.mirror.buffers.first() {
            let dirty: BTreeSet<u32> = self.instances.dirty_slots(Odd::BYTE).collect();
            let pairs = held.iter().zip(self.instances.column(Odd::BYTE));
            assert!((0..).zip(pairs).all(|(slot, (a, b))| a == b || dirty.contains(&slot)));
        }
        self.check_turnover();
        self.mirror.upload(&mut self.instances, costs);
        self.uploads.push((self.instances.occupancy(), self.living.keys().copied().collect()));

        let end = self.living.keys().next_back().map_or(0, |last| last.slot() + 1);
        assert_eq!(self.instances.slot_count(), end);
        let mut truth = vec![VACANT; self.instances.slot_count() as usize];
        for (handle, value) in &self.living {
            truth[handle.slot() as usize] = *value;
        }
        let fields: [fn(&Odd) -> &[u8]; 4] = [
            |odd| bytemuck::bytes_of(&odd.byte),
            |odd| bytemuck::bytes_of(&odd.short),
            |odd| &odd.rgb,
            |odd| bytemuck::bytes_of(&odd.wide),
        ];
        for (buffer, field) in self.mirror.buffers.iter().zip(fields) {
            assert!(buffer.starts_with(&truth.iter().map(field).collect::<Vec<_>>().concat()));
        }

        assert!(self.instances.handles().eq(self.living.keys().copied()));
        assert_eq!(self.instances.len(), self.living.len());
        let keys: BTreeMap<Handle, u64> = self.keyed.iter().map(|(&k, &h)| (h, k)).collect();
        for handle in &self.issued {
            assert_eq!(self.instances.get(*handle).as_ref(), self.living.get(handle));
            assert_eq!(self.instances.key_of(*handle).as_ref(), keys.get(handle));
        }
        for key in 0..40 {
            assert_eq!(self.instances.handle_of_key(key).as_ref(), self.keyed.get(&key));
        }
    }
}

#[test]
fn the_mirror_equals_the_truth_after_any_history() {
    let seed = std::env::var("BECALM_SEED").map_or(4, |seed| seed.parse().expect("a u64"));
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let kinds = std::cell::RefCell::new(BTreeSet::new());
    let falls = std::cell::Cell::new(0);
    let result = runner.run(&prop::collection::vec(step(), 1..60), |steps| {
        let mut world = World {
            instances: Instances::new(VACANT),
            mirror: Bytes::default(),
            living: BTreeMap::new(),
            keyed: BTreeMap::new(),
            issued: Vec::new(),
            list: Vec::new(),
            generations: BTreeMap::new(),
            uploads: vec![(Occupancy::default(), BTreeSet::new())],
            draws: DrawList::default(),
            reserved: 0,
        };
        world.take(Step::Insert { count: 1, value: Odd::default() });
        for step in steps {
            let capacity = world.instances.capacity();
            world.take(step);
            falls.set(falls.get() + usize::from(world.instances.capacity() < capacity));
            kinds.borrow_mut().extend(world.mirror.kinds.iter().copied().enumerate());
        }
        world.upload(&Costs::default());
        Ok(())
    });
    result.unwrap();
    assert_eq!(kinds.into_inner().len(), 4 * 4, "every column met every plan");
    assert!(falls.get() > 30, "the capacity fell only {} times", falls.get());
}
