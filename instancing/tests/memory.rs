//! Heap use, counted by the allocator.

use allocation_counter::measure;
use becalm_instancing::{Changes, Costs, Handle, Instance, Instances};

fn lit(light: f32) -> Instance {
    Instance { light, ..Instance::default() }
}

#[test]
fn setters_hold_little_more_than_the_attributes() {
    for count in [200, 100_000, 1_000_000] {
        let mut instances: Instances = Instances::default();
        let heap = measure(|| {
            for _ in 0..count {
                instances.insert(Instance::default());
            }
            instances.plan(&Costs::default()).finish();
            for slot in (0..count).step_by(2) {
                let handle = instances.handle_at(slot).unwrap();
                instances.set(handle, Instance::LIGHT, 0.5).unwrap();
                instances.remove(handle).unwrap();
            }
            instances.plan(&Costs::default()).finish();
        });
        assert!(instances.capacity() < 2 * count);
        let ratio = heap.bytes_current as f64 / (f64::from(instances.capacity()) * 108.0);
        assert!((1.0..=1.3).contains(&ratio), "{ratio} at {count}");
    }
}

#[test]
fn edits_without_uploads_do_not_pile_up() {
    let mut instances: Instances = Instances::default();
    let mut own: Handle = instances.insert(lit(0.0));
    let mut held = 0;
    let mut most = 0;
    for frame in 0..1010 {
        let heap = measure(|| {
            instances.remove(own).unwrap();
            own = instances.insert(lit(0.0));
            instances.set(own, Instance::OPACITY, frame as f32).unwrap();
            let list = (0..100).map(|index| (index + frame % 2, lit(frame as f32)));
            instances.sync(list).unwrap();
        });
        held += heap.bytes_current;
        if frame < 10 {
            most = most.max(held);
        }
        assert!(held <= most, "frame {frame}");
    }
    let plans = instances.plan(&Costs::default());
    let light = plans.iter().nth(Instance::LIGHT.info().index()).unwrap();
    assert_eq!(light.bytes[4..], 1009f32.to_ne_bytes().repeat(100));
    assert_eq!(plans.finish().elements_written, 7 * 101);
}

#[test]
fn neither_an_idle_frame_nor_a_setter_allocates() {
    let mut instances: Instances = Instances::default();
    let list = (0..1000).map(|key| (key, lit(key as f32)));
    let first = instances.sync(list.clone()).unwrap().handles[0];
    instances.plan(&Costs::default()).finish();

    let heap = measure(|| {
        instances.sync(list).unwrap();
        assert_eq!(instances.plan(&Costs::default()).finish().bytes_uploaded, 0);
        instances.set(first, Instance::LIGHT, 0.5).unwrap();
        assert_eq!(instances.plan(&Costs::default()).finish().bytes_uploaded, 4);
    });
    assert_eq!(heap.count_total, 0);
}

#[test]
fn changes_take_nothing_until_marked_and_then_about_a_bit_an_element() {
    let mut changes = Changes::default();
    let heap = measure(|| {
        changes.mark_range(5..5);
        assert!(!changes.contains(u32::MAX));
        changes.plan(32, 8_000_000, &Costs::default());
        changes.clear();
    });
    assert_eq!(heap.count_total, 0);
    let heap = measure(|| changes.mark(8_000_000));
    assert!((1_000_000..1_200_000).contains(&heap.bytes_current));
}

#[test]
fn an_unloaded_level_holds_about_what_a_fresh_one_does() {
    let held = |peak: u64| {
        let mut instances: Instances = Instances::default();
        let level = |step| (0..peak).step_by(step).map(|key| (key, lit(key as f32)));
        let heap = measure(|| {
            instances.sync(level(1)).unwrap();
            instances.sync((0..peak).map(|key| (key, lit(0.5)))).unwrap();
            instances.plan(&Costs::default()).finish();
            instances.sync(level(peak as usize / 1000)).unwrap();
            instances.compact();
            instances.plan(&Costs::default()).finish();
        });
        assert_eq!(instances.slot_count(), 1000);
        heap.bytes_current
    };
    let [fresh, unloaded] = [1000, 200_000].map(held);
    assert!(unloaded <= 2 * fresh, "{unloaded} bytes against {fresh}");
}
