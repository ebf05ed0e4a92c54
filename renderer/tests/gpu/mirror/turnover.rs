//! Mirrors of instances that come and go.

use becalm_renderer::instancing::Costs;
use becalm_renderer::wgpu::Limits;

use super::{Odd, Scene, ranges, scatter};
use crate::support::Gpu;

#[test]
fn the_slot_count_is_that_of_the_last_upload() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 16);
    scene.insert(1);
    assert_eq!(scene.mirror.slot_count(), 16);
    assert_eq!(scene.mirror.buffer(Odd::WIDE).size(), 16 * 64, "the buffer is full");
    scene.upload(ranges());
    scene.remove(16);
    assert_eq!(scene.mirror.slot_count(), 17);
    assert_eq!(scene.upload(ranges()).elements_written, 0);
    assert_eq!(scene.mirror.slot_count(), 16);
}

#[test]
fn a_slot_that_changes_hands_needs_a_frame_and_is_not_held_since_the_old_one() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 0);
    let mut show = |keys: [u64; 2]| {
        scene.instances.sync(keys.map(|key| (key, Odd::default()))).unwrap();
        let sent = scene.upload(ranges()).bytes_uploaded;
        (sent, scene.mirror.revision(), scene.mirror.occupancy())
    };
    let (_, first_revision, first) = show([1, 2]);
    assert_eq!(show([1, 2]), (0, first_revision, first));
    let (sent, second_revision, second) = show([3, 2]);
    assert!(sent == 0 && second_revision != first_revision);

    let instances = &scene.instances;
    let keys = |then| [0, 1].map(|slot| instances.key_of(instances.held_since(slot, then)?));
    assert_eq!([first, second].map(keys), [[None, Some(2)], [Some(3), Some(2)]]);
}

#[test]
fn the_buffers_shrink_in_the_upload_after_an_unloading_and_keep_the_survivors() {
    for gpu in [Gpu::new(), Gpu::with_limits(Limits::downlevel_webgl2_defaults())] {
        for costs in [ranges(), scatter()] {
            let mut scene = Scene::uploaded(&gpu, 5000);
            (0..5000).filter(|slot| slot % 50 != 7).for_each(|slot| scene.remove(slot));
            scene.compact();
            scene.mirror.set_costs(costs);
            let uploaded = scene.mirror.upload(&mut scene.instances).unwrap();
            assert!(uploaded.buffers_replaced);
            assert!(uploaded.counters.elements_written <= 4 * 100, "{uploaded:?}");
            assert_eq!(scene.mirror.buffer(Odd::WIDE).size(), 256 * 64);
            assert_eq!(scene.mirror.slot_count(), 100);
            scene.check();
        }
    }
}

#[test]
fn a_mirror_that_was_refused_recovers_once_enough_have_left() {
    let gpu = Gpu::with_limits(Limits { max_buffer_size: 100 * 64, ..Gpu::new().device.limits() });
    let mut scene = Scene::uploaded(&gpu, 100);
    scene.insert(1);
    assert!(scene.mirror.upload(&mut scene.instances).is_err());
    scene.remove(100);
    scene.upload(Costs::default());
    scene.check();
}
