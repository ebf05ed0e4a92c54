//! Mirrors whose instances outgrow their buffers.

use becalm_renderer::Mirror;
use becalm_renderer::instancing::Costs;
use becalm_renderer::wgpu::{BufferUsages, Limits};

use super::{Odd, Scene, ranges, scatter};
use crate::support::Gpu;

/// The bytes of all the attributes of an [`Odd`].
const ODD_BYTES: u64 = 81;

#[test]
fn each_frame_of_growth_sends_only_its_own_instances() {
    for gpu in [Gpu::new(), Gpu::with_limits(Limits::downlevel_webgl2_defaults())] {
        let mut scene = Scene::uploaded(&gpu, 0);
        // The host need not ask for buffers that can be copied.
        scene.mirror = Mirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX).unwrap();
        let mut replacements = 0;
        for frame in 0..50 {
            scene.insert(100);
            let uploaded = scene.mirror.upload(&mut scene.instances).unwrap();
            assert_eq!(uploaded.counters.bytes_uploaded, 100 * ODD_BYTES, "frame {frame}");
            replacements += usize::from(uploaded.buffers_replaced);
        }
        assert!(replacements > 5);
        scene.check();
    }
}

#[test]
fn edits_on_either_side_of_a_replacement_stand() {
    let gpu = Gpu::new();
    for before in [ranges(), scatter()] {
        for during in [ranges(), scatter()] {
            let mut scene = Scene::uploaded(&gpu, 64);
            scene.edit([3, 30, 60]);
            scene.upload(before);
            scene.edit([5, 30, 63]);
            scene.insert(1);
            scene.upload(during);
            scene.check();
        }
    }
}

#[test]
fn reserved_room_is_taken_at_the_next_upload_and_sends_nothing() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 10);
    let revision = scene.mirror.revision();
    scene.instances.reserve(3000).unwrap();
    let uploaded = scene.mirror.upload(&mut scene.instances).unwrap();
    assert!(uploaded.buffers_replaced);
    assert_eq!(uploaded.counters.bytes_uploaded, 0);
    assert_ne!(scene.mirror.revision(), revision);
    scene.check();

    for _ in 0..10 {
        scene.insert(300);
        assert!(!scene.mirror.upload(&mut scene.instances).unwrap().buffers_replaced);
    }
    scene.check();
}

#[test]
fn room_beyond_the_device_is_taken_as_far_as_it_fits() {
    let limits = Limits { max_buffer_size: 100 * 64, ..Gpu::new().device.limits() };
    let gpu = Gpu::with_limits(limits);
    let mut scene = Scene::uploaded(&gpu, 10);
    scene.instances.reserve(1000).unwrap();
    scene.upload(Costs::default());
    scene.insert(90);
    assert!(!scene.mirror.upload(&mut scene.instances).unwrap().buffers_replaced);
    scene.check();
}

#[test]
fn reserving_on_a_lost_device_does_not_panic() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 10);
    gpu.device.destroy();
    gpu.wait();
    scene.instances.reserve(1000).unwrap();
    assert!(scene.mirror.upload(&mut scene.instances).unwrap().buffers_replaced);
}

#[test]
fn a_count_that_swings_across_a_capacity_step_reallocates_once() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 0);
    let mut replacements = Vec::new();
    for frame in 0..20 {
        scene.sync(0..64 + frame % 2);
        let before = scene.mirror.buffer(Odd::WIDE).clone();
        let replaced = scene.mirror.upload(&mut scene.instances).unwrap().buffers_replaced;
        assert_eq!(replaced, before != *scene.mirror.buffer(Odd::WIDE));
        replacements.extend(replaced.then_some(frame));
    }
    assert_eq!(replacements, [0, 1]);
    scene.check();
}
