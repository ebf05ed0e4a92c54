//! Instances that come and go: what is said of them, and what is given back.

mod common;

use becalm_instancing::glam::{Mat4, Vec4};
use becalm_instancing::{
    Costs, Counters, DrawList, Handle, Instance, Instances, Moved, Occupancy, Rank, attribute_set,
};
use common::{Bytes, Odd};

struct Scene {
    instances: Instances<Odd>,
    mirror: Bytes,
}

impl Scene {
    fn new() -> Self {
        let mirror = Bytes { keeps_contents: true, ..Bytes::default() };
        Self { instances: Instances::default(), mirror }
    }

    /// Syncs these keys and uploads.
    fn show(&mut self, keys: impl IntoIterator<Item = u64>) -> Counters {
        self.instances.sync(keys.into_iter().map(|key| (key, numbered(key)))).unwrap();
        self.upload()
    }

    fn upload(&mut self) -> Counters {
        self.mirror.upload(&mut self.instances, &Costs::default())
    }
}

fn numbered(key: u64) -> Odd {
    Odd { wide: [key + 1; 3], ..Odd::default() }
}

#[test]
fn a_freed_slot_of_a_default_store_draws_nothing() {
    let mut props: Instances = Instances::default();
    let [removed, _] = [(); 2].map(|()| props.insert(Instance::default()));
    props.remove(removed).unwrap();
    assert_eq!(props.column(Instance::MATRIX), [Mat4::ZERO, Mat4::IDENTITY]);
    assert_eq!(props.column(Instance::OPACITY), [0.0, 1.0]);

    attribute_set! {
        #[derive(Clone, Copy)]
        struct Ball {
            place: Vec4 as PLACE,
        }
    }
    impl Default for Ball {
        fn default() -> Self {
            Self { place: Vec4::W }
        }
    }
    let mut balls = Instances::default();
    balls.sync([(1, Ball::default()), (2, Ball::default())]).unwrap();
    balls.sync([(2, Ball::default())]).unwrap();
    assert_eq!(balls.column(Ball::PLACE), [Vec4::ZERO, Vec4::W]);
}

#[test]
fn a_handle_of_another_store_touches_nothing() {
    let [mut ours, mut theirs] = [(); 2].map(|()| Instances::<Odd>::default());
    let own = ours.sync([(7, numbered(7))]).unwrap().handles[0];
    let foreign = theirs.insert(numbered(1));
    assert_eq!((own.slot(), own.generation()), (foreign.slot(), foreign.generation()));

    assert_eq!(ours.remove(foreign).unwrap_err().handle, foreign);
    assert!(ours.set(foreign, Odd::BYTE, 1).is_err());
    assert_eq!((ours.get(foreign), ours.key_of(foreign)), (None, None));
    let rebuilt = Handle::from_parts(own.slot(), own.generation());
    assert_eq!((rebuilt, ours.get(rebuilt)), (own, Some(numbered(7))));

    ours = Instances::default();
    ours.insert(numbered(8));
    assert!(!ours.contains(own));
}

#[test]
fn an_occupancy_names_nobody_in_another_store() {
    let [mut ours, mut theirs] = [(); 2].map(|()| Scene::new());
    ours.show([1]);
    theirs.show([1]);
    let held = |then| ours.instances.held_since(0, then);
    assert_eq!(held(ours.instances.occupancy()), ours.instances.handle_of_key(1));
    assert_eq!([theirs.instances.occupancy(), Occupancy::default()].map(held), [None; 2]);
}

#[test]
fn instances_with_the_vacant_value_are_listed_as_they_come_and_go() {
    let mut scene = Scene::new();
    let [first, second, _] = [(); 3].map(|()| scene.instances.insert(Odd::default()));
    scene.instances.remove(first).unwrap();
    scene.upload();

    let heir = scene.instances.insert(Odd::default());
    scene.instances.remove(second).unwrap();
    assert!(scene.instances.is_dirty());
    assert!(scene.instances.dirty_slots(Odd::WIDE).eq([0, 1]));
    assert!(scene.instances.arrived().eq([heir]));
    assert!(scene.instances.departed().eq([second]));
    assert_eq!(scene.upload().bytes_uploaded, 0);
    assert_eq!(scene.instances.dirty_slots(Odd::WIDE).count(), 0);
}

#[test]
fn a_draw_list_that_is_ranked_by_an_attribute_loses_the_departed() {
    let mut scene = Scene::new();
    let mut list = DrawList::default();
    for keys in [Vec::from_iter(0..100), Vec::from_iter((0..100).step_by(2))] {
        let instances = &mut scene.instances;
        instances.sync(keys.iter().map(|&key| (key, numbered(1000 - key)))).unwrap();
        let living = |slot| instances.get(instances.handle_at(slot)?);
        let rank = |slot| Some(Rank { order: living(slot)?.wide[0], group: 0 });
        list.update(instances.dirty_slots(Odd::WIDE), rank);
        let listed = (0..list.buffer_len()).filter_map(|at| list.slot_at(at));
        assert!(listed.map(u64::from).eq(keys.into_iter().rev()));
        scene.upload();
    }
    assert_eq!(list.len(), 50);
}

#[test]
fn free_slots_at_the_end_are_listed_and_then_given_back_unsent() {
    let mut scene = Scene::new();
    scene.show(0..10_000);
    let dropped = scene.instances.handle_of_key(100).unwrap();
    scene.instances.sync((0..100).map(|key| (key, numbered(key)))).unwrap();
    assert!(scene.instances.dirty_slots(Odd::BYTE).eq(100..10_000));
    assert_eq!(scene.instances.slot_count(), 10_000);

    assert_eq!(scene.upload().bytes_uploaded, 0);
    assert_eq!((scene.instances.slot_count(), scene.instances.capacity()), (100, 256));
    let regrown = scene.instances.insert(numbered(0));
    assert_eq!(regrown.slot(), dropped.slot());
    assert!(regrown.generation() > dropped.generation());
}

#[test]
fn a_count_that_swings_settles_on_one_capacity_until_it_stops() {
    for (low, high, period) in [(64, 65, 1), (0, 5000, 1), (10, 5000, 50)] {
        let mut scene = Scene::new();
        let mut capacities = Vec::new();
        for frame in 0..400 {
            scene.show(0..if frame / period % 2 == 0 { high } else { low });
            capacities.push(scene.instances.capacity());
        }
        capacities.dedup();
        assert!(capacities.len() <= 3, "{capacities:?}");
        for _ in 0..=120 {
            scene.show(0..4);
        }
        assert_eq!(scene.instances.capacity(), 16);
    }
}

#[test]
fn reserved_room_stays_until_it_is_unreserved() {
    let mut scene = Scene::new();
    scene.instances.reserve(1000).unwrap();
    scene.show(0..5000);
    scene.show(0..3);
    scene.instances.compact();
    scene.upload();
    assert_eq!((scene.instances.slot_count(), scene.instances.capacity()), (3, 1000));

    scene.instances.unreserve();
    assert!(scene.instances.is_dirty());
    scene.upload();
    assert_eq!(scene.instances.capacity(), 16);
}

#[test]
fn compacting_moves_only_the_survivors_above_a_gap_and_frees_at_once() {
    let mut scene = Scene::new();
    // The swing makes the store hold its capacity.
    for count in [1000, 0, 1000] {
        scene.show(0..count);
    }
    let survivors = [1, 500, 999];
    scene.show(survivors);
    let handles = |scene: &Scene| survivors.map(|key| scene.instances.handle_of_key(key).unwrap());
    let before = handles(&scene);
    let moves = scene.instances.compact();
    let after = handles(&scene);
    assert_eq!(after.map(Handle::slot), [1, 2, 0]);
    assert_eq!(moves, [2, 1].map(|at| Moved { from: before[at], to: after[at] }));
    assert_eq!(before.map(|old| scene.instances.contains(old)), [true, false, false]);

    scene.upload();
    assert_eq!((scene.instances.slot_count(), scene.instances.capacity()), (3, 16));
    assert_eq!(scene.show(survivors).bytes_uploaded, 0);
    assert_eq!(handles(&scene), after);
}

#[test]
fn each_level_that_is_cleared_or_unreserved_is_given_back_to_a_host_that_uploads_only_when_due() {
    let mut props: Instances = Instances::default();
    let upload_if_due = |props: &mut Instances| {
        if props.is_dirty() {
            props.plan_keeping_contents(&Costs::default()).finish();
        }
        assert!(!props.is_dirty());
        props.capacity()
    };
    for reserved in [0, 0, 5000] {
        props.reserve(reserved).unwrap();
        (0..5000).for_each(|_| _ = props.insert(Instance::default()));
        upload_if_due(&mut props);
        props.clear();
        assert_eq!(upload_if_due(&mut props) == 16, reserved == 0);
        props.unreserve();
        assert_eq!(upload_if_due(&mut props), 16);
    }
}

#[test]
fn slots_that_an_abandoned_upload_would_have_given_back_are_sent_again() {
    let mut props: Instances = Instances::default();
    for (count, finishes) in [(1000, true), (10, false), (1000, false)] {
        props.sync((0..count).map(|key| (key, Instance::default()))).unwrap();
        let plans = props.plan_keeping_contents(&Costs::default());
        if finishes {
            plans.finish();
        }
    }
    for column in props.plan_keeping_contents(&Costs::default()).iter() {
        let size = column.attribute.size();
        assert!(column.plan.counters(size, 1000).bytes_uploaded >= 990 * size as u64, "{column:?}");
    }
}
