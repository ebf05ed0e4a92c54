//! Edits that have left stale values in other renderers, and what each should cost.

#![forbid(unsafe_code)]

mod common;

use becalm_instancing::glam::{Mat4, Vec3};
use becalm_instancing::{Costs, Counters, Handle, Instance, Instances, TextureLayer};
use common::{Bytes, Odd, costs};

fn at(x: f32) -> Instance {
    Instance { matrix: Mat4::from_translation(Vec3::X * x), ..Instance::default() }
}

struct Scene {
    instances: Instances,
    handles: Vec<Handle>,
    mirror: Bytes,
}

impl Scene {
    fn uploaded(count: usize) -> Self {
        let mut instances = Instances::default();
        let handles = (0..count).map(|_| instances.insert(Instance::default())).collect();
        let mut scene = Self { instances, handles, mirror: Bytes::default() };
        scene.upload();
        scene
    }

    fn upload(&mut self) -> Counters {
        self.mirror.upload(&mut self.instances, &Costs::default())
    }

    fn shift(&mut self, indices: impl IntoIterator<Item = usize>) {
        for index in indices {
            self.instances.set(self.handles[index], Instance::MATRIX, at(1.0).matrix).unwrap();
        }
    }
}

#[test]
fn a_key_that_leaves_and_returns_has_its_own_values() {
    let [a, b, c] = [1, 2, 3].map(|key| (key, at(key as f32)));
    let mut scene = Scene::uploaded(0);
    for list in [&[a, b][..], &[b], &[a, b], &[c, b], &[a, b]] {
        scene.instances.sync(list.iter().copied()).unwrap();
        scene.upload();
        assert_eq!(scene.instances.len(), list.len());
        for (key, instance) in list {
            let handle = scene.instances.handle_of_key(*key).unwrap();
            assert_eq!(scene.instances.get(handle), Some(*instance));
        }
    }
    assert_eq!(scene.instances.slot_count(), 2);
}

#[test]
fn reordering_and_departures_rewrite_no_other_instance() {
    let mut scene = Scene::uploaded(0);
    let list = |keys: Vec<u64>| keys.into_iter().map(|key| (key, at(key as f32)));
    scene.instances.sync(list((1..=500).collect())).unwrap();
    scene.upload();
    scene.instances.sync(list((1..=500).rev().collect())).unwrap();
    assert!(!scene.instances.is_dirty());
    scene.instances.sync(list((2..=501).collect())).unwrap();
    // The matrix and the opacity of the one slot that was freed and taken again.
    assert_eq!(scene.upload().elements_written, 2);
}

#[test]
fn a_list_with_a_key_twice_changes_nothing() {
    let mut scene = Scene::uploaded(0);
    let good = [(1, at(1.0)), (2, at(2.0)), (3, at(3.0))];
    let handles = scene.instances.sync(good).unwrap().handles.to_vec();
    scene.upload();
    for (keys, twice) in [([1, 2, 1], 1), ([3, 2, 3], 3), ([9, 1, 9], 9)] {
        let error = scene.instances.sync(keys.map(|key| (key, at(7.0)))).unwrap_err();
        assert_eq!(error.key, twice);
        assert!(!scene.instances.is_dirty());
        assert!(scene.instances.handles().eq(handles.iter().copied()));
    }
    assert_eq!(scene.instances.sync(good).unwrap().handles, handles);
    assert!(!scene.instances.is_dirty());
}

#[test]
fn a_reused_slot_keeps_nothing_of_its_last_occupant() {
    let mut scene = Scene::uploaded(2);
    for opacity in [0.5, 1.0, 0.25] {
        scene.instances.set(scene.handles[0], Instance::OPACITY, opacity).unwrap();
        scene.upload();
    }
    assert_eq!(scene.instances.remove(scene.handles[0]).unwrap().opacity, 0.25);
    scene.instances.insert(Instance { opacity: 0.5, ..Instance::default() });
    scene.upload();
    assert_eq!(scene.instances.column(Instance::OPACITY), [0.5, 1.0]);
}

#[test]
fn a_freed_slot_takes_the_vacant_value() {
    let mut instances = Instances::new(Instance { opacity: 0.0, ..Instance::default() });
    let handles = [instances.insert(at(1.0)), instances.insert(at(2.0))];
    instances.remove(handles[0]).unwrap();
    assert_eq!(instances.column(Instance::OPACITY), [0.0, 1.0]);
}

#[test]
fn values_are_compared_by_their_bits() {
    let mut scene = Scene::uploaded(100);
    let writes = [(f32::NAN, 4), (f32::NAN, 0), (0.0, 4), (0.0, 0), (-0.0, 4)];
    for (light, bytes) in writes {
        scene.instances.set(scene.handles[5], Instance::LIGHT, light).unwrap();
        assert_eq!(scene.upload().bytes_uploaded, bytes, "{light}");
    }
    scene.instances.sync([(0, Instance::default())]).unwrap();
    scene.upload();
    for (light, bytes) in writes {
        scene.instances.sync([(0, Instance { light, ..Instance::default() })]).unwrap();
        assert_eq!(scene.upload().bytes_uploaded, bytes, "{light}");
    }
}

#[test]
fn showing_ten_of_a_thousand_and_then_all_leaves_all_right() {
    let mut scene = Scene::uploaded(0);
    for count in [1000, 10, 1000] {
        let list = (0..count).map(|key| (key, at(key as f32)));
        let handles = scene.instances.sync(list.clone()).unwrap().handles.to_vec();
        scene.upload();
        let held = handles.iter().map(|&handle| scene.instances.get(handle).unwrap());
        assert!(held.eq(list.map(|entry| entry.1)));
    }
}

#[test]
fn growth_keeps_old_values() {
    let mut scene = Scene::uploaded(0);
    let mut truth = Vec::new();
    for count in [1, 16, 17, 63, 64, 65, 4097] {
        while scene.handles.len() < count {
            scene.handles.push(scene.instances.insert(Instance::default()));
        }
        truth.resize(count, TextureLayer::NONE);
        truth[count - 1] = TextureLayer::new(count as u32);
        scene.instances.set(scene.handles[count - 1], Instance::TEXTURE, truth[count - 1]).unwrap();
        scene.upload();
        assert_eq!(scene.instances.column(Instance::TEXTURE), truth);
    }
}

#[test]
fn growth_sends_only_the_new_instances_to_a_mirror_that_keeps_its_contents() {
    let mut scene = Scene::uploaded(0);
    scene.mirror.keeps_contents = true;
    for frame in 0..30 {
        for _ in 0..100 {
            scene.instances.insert(at(frame as f32));
        }
        assert_eq!(scene.upload().bytes_uploaded, 100 * 108, "frame {frame}");
    }
}

#[test]
fn reserved_room_counts_free_slots_and_lasts() {
    let mut scene = Scene::uploaded(0);
    scene.instances.reserve(1000).unwrap();
    assert_eq!(scene.upload().upload_calls, 0);
    let handles: Vec<_> = (0..1000).map(|_| scene.instances.insert(at(1.0))).collect();
    scene.instances.remove(handles[7]).unwrap();
    scene.instances.reserve(1).unwrap();
    assert_eq!(scene.instances.capacity(), 1000);
    scene.upload();

    // A little more doubles it, so reserving in every frame stays cheap.
    scene.instances.reserve(2).unwrap();
    assert_eq!(scene.instances.capacity(), 2000);
    assert_eq!(scene.upload().bytes_uploaded, 1000 * 108, "the new buffers start empty");
}

#[test]
fn room_that_cannot_be_had_is_refused() {
    let mut scene = Scene::uploaded(10);
    let capacity = scene.instances.capacity();
    for additional in [(1 << 31) - 9, usize::MAX] {
        assert_eq!(scene.instances.reserve(additional).unwrap_err().additional, additional);
    }
    assert_eq!(scene.instances.capacity(), capacity);
    assert!(!scene.instances.is_dirty());

    becalm_instancing::attribute_set! {
        #[derive(Clone, Copy)]
        struct Huge {
            bytes: [u8; 1 << 17] as BYTES,
        }
    }
    // No address space holds these.
    let mut huge = Instances::new(Huge { bytes: [0; 1 << 17] });
    assert!(huge.reserve(1 << 31).is_err());
    assert_eq!(huge.capacity(), 0);
}

#[test]
fn a_dead_or_forged_handle_touches_nothing() {
    let mut instances: Instances = Instances::default();
    let dead = instances.insert(at(1.0));
    let freed = instances.insert(at(1.0));
    instances.remove(dead).unwrap();
    instances.remove(freed).unwrap();
    let heir = instances.insert(at(2.0));
    assert_eq!(heir.slot(), dead.slot());
    Bytes::default().upload(&mut instances, &Costs::default());

    let vacant = Handle::from_parts(freed.slot(), freed.generation() + 1);
    for handle in [dead, freed, vacant, Handle::from_parts(u32::MAX, 1)] {
        assert_eq!(instances.set(handle, Instance::OPACITY, 0.5).unwrap_err().handle, handle);
        assert_eq!(instances.remove(handle).unwrap_err().handle, handle);
        assert_eq!(instances.get(handle), None);
    }
    assert!(!instances.is_dirty());
    assert_eq!(instances.get(heir), Some(at(2.0)));
}

#[test]
fn sparse_changes_cost_their_own_bytes_in_two_calls() {
    let mut scene = Scene::uploaded(65_536);
    scene.shift((0..65_536).step_by(256));
    let counters = scene.upload();
    assert_eq!((counters.bytes_uploaded, counters.upload_calls), (256 * 68, 2));

    for &handle in scene.handles.iter().step_by(256) {
        scene.instances.set(handle, Instance::OPACITY, 0.5).unwrap();
    }
    let counters = scene.upload();
    assert_eq!((counters.bytes_uploaded, counters.upload_calls), (256 * 8, 2));
}

#[test]
fn neighbours_go_in_one_write() {
    let mut scene = Scene::uploaded(65_536);
    scene.shift(777..10_777);
    let counters = scene.upload();
    assert_eq!((counters.bytes_uploaded, counters.upload_calls), (640_000, 1));
}

#[test]
fn ranges_merge_across_holes_no_wider_than_a_write_costs() {
    // Both sides of the width from which whole words of dirty bits are read at once.
    for hole in [0, 1, 61, 62, 63, 200] {
        for (step, calls) in [(hole + 1, 1), (hole + 2, 20)] {
            let mut scene = Scene::uploaded(5000);
            scene.shift((0..20).map(|index| index * step));
            let costs = costs(hole as u32 * 64, None);
            let counters = scene.mirror.upload(&mut scene.instances, &costs);
            assert_eq!(counters.upload_calls, calls, "hole {hole}, step {step}");
        }
    }
}

#[test]
fn a_tint_leaves_the_others_their_colour() {
    let mut scene = Scene::uploaded(3);
    scene.instances.set(scene.handles[1], Instance::COLOR, Vec3::X).unwrap();
    assert_eq!(scene.upload().elements_written, 1);
    assert_eq!(scene.instances.column(Instance::COLOR), [Vec3::ONE, Vec3::X, Vec3::ONE]);
}

#[test]
fn moving_ten_of_two_hundred_is_one_write_of_matrices() {
    let mut scene = Scene::uploaded(200);
    scene.shift((0..200).step_by(20));
    let counters = scene.upload();
    assert_eq!((counters.attribute_uploads_made, counters.attribute_uploads_skipped), (1, 6));
    assert_eq!((scene.mirror.kinds[0], counters.upload_calls), ("ranges", 1));
}

#[test]
fn small_elements_are_sent_in_whole_words() {
    for (costs, kind) in [(costs(0, None), "ranges"), (costs(u32::MAX, Some(0)), "scatter")] {
        let mut odd = Instances::<Odd>::default();
        let mut mirror = Bytes::default();
        let filler = Odd { short: 1, rgb: [1; 3], ..Odd::default() };
        let handles: Vec<_> = (0..11).map(|_| odd.insert(filler)).collect();
        mirror.upload(&mut odd, &costs);
        for (index, &handle) in handles.iter().enumerate() {
            odd.set(handle, Odd::SHORT, 7).unwrap();
            odd.set(handle, Odd::RGB, [7; 3]).unwrap();
            assert_eq!(mirror.upload(&mut odd, &costs).elements_written, 2 + 4);
            assert_eq!(mirror.kinds, ["nothing", kind, kind, "nothing"]);
            assert!(odd.column(Odd::RGB)[index + 1..].iter().all(|&rgb| rgb == [1; 3]));
        }
    }
}

#[test]
fn dropped_plans_lose_nothing() {
    let mut scene = Scene::uploaded(100);
    scene.shift([3]);
    let revision = scene.instances.revision();
    drop(scene.instances.plan(&Costs::default()));
    assert_eq!(scene.instances.revision(), revision);
    assert_eq!(scene.upload().elements_written, 1);
    let uploaded = scene.instances.revision();
    scene.upload();
    assert!(uploaded != revision && scene.instances.revision() == uploaded);
}

#[test]
fn a_run_edited_in_place_is_sent_whatever_it_holds() {
    let mut instances = Instances::<Odd>::default();
    let mut mirror = Bytes::default();
    let handles: Vec<_> = (0..300).map(|_| instances.insert(Odd::default())).collect();
    mirror.upload(&mut instances, &costs(0, None));
    for (start, end) in [(0, 301), (9, 8), (301, 301)] {
        assert_eq!(instances.column_mut(Odd::RGB, start..end).unwrap_err().slot_count, 300);
    }
    assert!(instances.column_mut(Odd::WIDE, 300..300).unwrap().is_empty());
    assert!(!instances.is_dirty());

    instances.column_mut(Odd::RGB, 61..200).unwrap()[2] = [1, 2, 3];
    assert_eq!(instances.get(handles[63]).unwrap().rgb, [1, 2, 3]);
    assert!(instances.dirty_slots(Odd::RGB).eq(61..200));
    let sent = mirror.upload(&mut instances, &costs(0, None));
    assert_eq!((sent.upload_calls, sent.bytes_uploaded), (1, 140 * 3));
}

#[test]
fn a_slot_that_only_changes_hands_sends_nothing_until_generations_are_tracked() {
    let mut instances = Instances::<Odd>::default();
    let mut mirror = Bytes::default();
    instances.sync([(0, Odd::default()), (1, Odd::default())]).unwrap();
    mirror.upload(&mut instances, &Costs::default());
    instances.sync([(0, Odd::default()), (2, Odd::default())]).unwrap();
    assert_eq!(mirror.upload(&mut instances, &Costs::default()).bytes_uploaded, 0);

    for (key, bytes) in [(3, 8), (4, 4), (4, 0)] {
        instances.track_generations();
        let synced = instances.sync([(0, Odd::default()), (key, Odd::default())]).unwrap();
        let generation = synced.handles[1].generation();
        assert_eq!(mirror.upload(&mut instances, &Costs::default()).bytes_uploaded, bytes);
        assert_eq!(mirror.buffers[4][..8], [1, generation].map(u32::to_ne_bytes).concat());
    }
}
