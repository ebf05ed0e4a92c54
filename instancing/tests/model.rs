//! Random histories against a naive model.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use becalm_instancing::{Attribute, Costs, Handle, Instances, bytemuck};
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
        2 => (prop_oneof![30 => 1..3usize, 10 => 3..150usize, 1 => Just(4200)], value())
            .prop_map(|(count, value)| Step::Insert { count, value }),
        3 => any::<Index>().prop_map(Step::Remove),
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
}

impl World {
    fn arrive(&mut self, handle: Handle, value: Odd) {
        assert!(!self.issued.contains(&handle));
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
            Step::Remove(index) => {
                let handle = *index.get(&self.issued);
                assert_eq!(self.instances.remove(handle).ok(), self.living.remove(&handle));
                self.keyed.retain(|_, keyed| *keyed != handle);
            }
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
                assert!(self.instances.capacity() as usize >= self.living.len() + additional);
            }
            Step::NewMirror { keeps_contents } => {
                self.mirror = Bytes { keeps_contents, ..Bytes::default() };
                self.instances.invalidate();
            }
        }
    }

    fn upload(&mut self, costs: &Costs) {
        if let Some(held) = self.mirror.buffers.first() {
            let dirty: BTreeSet<u32> = self.instances.dirty_slots(Odd::BYTE).collect();
            let pairs = held.iter().zip(self.instances.column(Odd::BYTE));
            assert!((0..).zip(pairs).all(|(slot, (a, b))| a == b || dirty.contains(&slot)));
        }
        self.mirror.upload(&mut self.instances, costs);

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
    let result = runner.run(&prop::collection::vec(step(), 1..60), |steps| {
        let mut world = World {
            instances: Instances::new(VACANT),
            mirror: Bytes::default(),
            living: BTreeMap::new(),
            keyed: BTreeMap::new(),
            issued: Vec::new(),
            list: Vec::new(),
        };
        world.take(Step::Insert { count: 1, value: Odd::default() });
        for step in steps {
            world.take(step);
            kinds.borrow_mut().extend(world.mirror.kinds.iter().copied().enumerate());
        }
        world.upload(&Costs::default());
        Ok(())
    });
    result.unwrap();
    assert_eq!(kinds.into_inner().len(), 4 * 4, "every column met every plan");
}
