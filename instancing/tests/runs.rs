//! Runs of slots that are edited on several threads.

use std::panic::{AssertUnwindSafe, catch_unwind};

use becalm_instancing::glam::{Mat4, Vec3};
use becalm_instancing::{Costs, Instance, Instances, RunError};

fn uploaded(count: u64) -> Instances {
    let mut instances = Instances::default();
    instances.sync((0..count).map(|key| (key, Instance::default()))).unwrap();
    instances.plan(&Costs::default()).finish();
    instances
}

#[test]
fn threads_that_write_everything_send_only_what_changed() {
    let mut instances = uploaded(100_000);
    let moved = Mat4::from_translation(Vec3::X);
    instances.split_mut(3, |runs| {
        assert_eq!(runs.len(), 3);
        std::thread::scope(|scope| {
            for mut run in runs {
                scope.spawn(move || {
                    for handle in run.handles() {
                        let key = run.key_of(handle).unwrap();
                        let matrix = if key % 100 == 0 { moved } else { Mat4::IDENTITY };
                        run.set(handle, Instance::MATRIX, matrix).unwrap();
                        run.set(handle, Instance::LIGHT, f32::from(key != 70_001)).unwrap();
                        assert_eq!(run.get(handle).unwrap().matrix, matrix);
                    }
                });
            }
        });
    });
    assert!(instances.dirty_slots(Instance::MATRIX).eq((0..100_000).step_by(100)));
    assert!(instances.dirty_slots(Instance::LIGHT).eq([70_001]));
    assert_eq!(instances.plan(&Costs::default()).finish().bytes_uploaded, 1000 * 68 + 4);
}

#[test]
fn the_runs_cover_every_slot_once_for_any_number_of_parts() {
    for count in [0, 1, 64, 65, 1000] {
        let mut instances = uploaded(count);
        for parts in [0, 1, 2, 7, usize::MAX] {
            instances.split_mut(parts, |runs| {
                assert!(runs.len() <= parts.max(1));
                assert!(runs.iter().flat_map(|run| run.slots()).eq(0..count as u32));
            });
            assert!(!instances.is_dirty());
        }
    }
}

#[test]
fn a_run_refuses_the_dead_and_the_instances_of_other_runs() {
    let mut instances = uploaded(128);
    let [dead, far] = [3, 64].map(|slot| instances.handle_at(slot).unwrap());
    instances.remove(dead).unwrap();
    instances.plan(&Costs::default()).finish();
    instances.split_mut(2, |mut runs| {
        let mut set = |handle| runs[0].set(handle, Instance::LIGHT, 0.5).unwrap_err();
        assert!(matches!(set(dead), RunError::Stale(_)));
        assert_eq!(set(far), RunError::Outside { handle: far, slots: 0..64 });
        assert_eq!(runs[0].get(far), None);
    });
    assert!(!instances.is_dirty());
}

#[test]
fn writes_before_a_panic_are_still_sent() {
    let mut instances = uploaded(10);
    let handle = instances.handle_at(4).unwrap();
    let edit = AssertUnwindSafe(|| {
        instances.split_mut(1, |mut runs| {
            runs[0].set(handle, Instance::LIGHT, 0.5).unwrap();
            panic!("a system of the host's fails");
        })
    });
    assert!(catch_unwind(edit).is_err());
    assert!(instances.dirty_slots(Instance::LIGHT).eq([4]));
}
