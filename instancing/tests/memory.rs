//! Heap use, counted by the allocator.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use becalm_instancing::{Costs, Handle, Instance, Instances};

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: both methods pass their arguments on to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn lit(light: f32) -> Instance {
    Instance { light, ..Instance::default() }
}

#[test]
fn setters_hold_little_more_than_the_attributes() {
    for count in [200, 100_000, 1_000_000] {
        let before = HELD.get();
        let mut instances: Instances = Instances::default();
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
        assert!(instances.capacity() < 2 * count);
        let ratio = (HELD.get() - before) as f64 / (f64::from(instances.capacity()) * 108.0);
        assert!((1.0..=1.3).contains(&ratio), "{ratio} at {count}");
    }
}

#[test]
fn edits_without_uploads_do_not_pile_up() {
    let mut instances: Instances = Instances::default();
    let mut own: Handle = instances.insert(lit(0.0));
    let mut held = 0;
    for frame in 0..1010 {
        instances.remove(own).unwrap();
        own = instances.insert(lit(0.0));
        instances.set(own, Instance::OPACITY, frame as f32).unwrap();
        let list = (0..100).map(|index| (index + frame % 2, lit(frame as f32)));
        instances.sync(list).unwrap();
        if frame < 10 {
            held = held.max(HELD.get());
        }
        assert!(HELD.get() <= held, "frame {frame}");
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

    let before = ALLOCATIONS.get();
    instances.sync(list).unwrap();
    assert_eq!(instances.plan(&Costs::default()).finish().bytes_uploaded, 0);
    instances.set(first, Instance::LIGHT, 0.5).unwrap();
    assert_eq!(instances.plan(&Costs::default()).finish().bytes_uploaded, 4);
    assert_eq!(ALLOCATIONS.get(), before);
}
