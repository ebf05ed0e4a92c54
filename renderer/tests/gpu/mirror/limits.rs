//! Mirrors at the limits of their device.

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::instancing::{Instance, Instances, attribute_set};
use becalm_renderer::wgpu::{BufferUsages, Limits};
use becalm_renderer::{Mirror, MirrorError};

use super::{EDIT_BYTES, Odd, Scene, assert_holds, mirror, ranges, scatter};
use crate::{heap, support::Gpu};

#[test]
fn a_device_without_compute_gets_the_same_contents() {
    let gpu = Gpu::with_limits(Limits::downlevel_webgl2_defaults());
    let mut scene = Scene::uploaded(&gpu, 500);
    scene.edit((0..500).step_by(50));
    // A scatter would send indices too, and a whole upload the other instances.
    assert_eq!(scene.upload(scatter()).bytes_uploaded, 10 * EDIT_BYTES);
    scene.check();
}

#[test]
fn a_million_standard_instances_fit_the_default_limits() {
    let gpu = Gpu::new();
    let mut mirror = mirror::<Instance>(&gpu);
    let mut instances = Instances::default();
    let handles: Vec<_> = (0..1_000_000).map(|_| instances.insert(Instance::default())).collect();
    mirror.upload(&mut instances).unwrap();
    let mut truth = vec![Mat4::IDENTITY; handles.len()];
    for slot in (999..handles.len()).step_by(1000) {
        truth[slot] = Mat4::from_translation(Vec3::splat(slot as f32));
        instances.set(handles[slot], Instance::MATRIX, truth[slot]).unwrap();
    }
    let counters = mirror.upload(&mut instances).unwrap().counters;
    assert!(counters.bytes_uploaded <= 1000 * 80);
    assert_holds(&gpu, &mirror, Instance::MATRIX, truth);
}

#[test]
fn more_slots_than_the_device_holds_are_refused() {
    let limits = Limits { max_buffer_size: 100 * 64 + 10, ..Gpu::new().device.limits() };
    let gpu = Gpu::with_limits(limits);
    let mut scene = Scene::uploaded(&gpu, 100);
    // The packet of this scatter would be larger than any buffer.
    scene.edit(0..100);
    scene.upload(scatter());
    scene.check();

    scene.insert(1);
    let error = scene.mirror.upload(&mut scene.instances).unwrap_err();
    assert_eq!(error, MirrorError::TooManySlots { slots: 101, max_slots: 100 });
    assert!(scene.instances.is_dirty());
    scene.remove(100);
    scene.check();
}

#[test]
fn scatters_keep_within_small_compute_limits() {
    let usual = Gpu::new().device.limits();
    let binding = usual.max_storage_buffer_binding_size.min(1000);
    let groups = usual.max_compute_workgroups_per_dimension.min(3);
    for limits in [
        Limits { max_storage_buffer_binding_size: binding, ..usual.clone() },
        Limits { max_compute_workgroups_per_dimension: groups, ..usual },
    ] {
        let gpu = Gpu::with_limits(limits);
        let mut scene = Scene::uploaded(&gpu, 2000);
        for count in [1, 30, 200, 1000] {
            scene.edit((0..2000).step_by(2).take(count));
            scene.upload(scatter());
            scene.check();
        }
    }
}

#[test]
fn usages_that_the_device_cannot_have_are_refused() {
    let gpu = Gpu::with_limits(Limits::downlevel_webgl2_defaults());
    for unsupported in [BufferUsages::STORAGE, BufferUsages::MAP_READ, BufferUsages::INDEX] {
        let usages = BufferUsages::VERTEX | unsupported;
        let error = Mirror::<Odd>::new(&gpu.device, &gpu.queue, usages).unwrap_err();
        assert_eq!(error, MirrorError::Usages { unsupported });
    }
}

#[test]
fn the_instances_outlive_their_device() {
    let [lost, gpu] = [(); 2].map(|()| Gpu::new());
    let mut scene = Scene::uploaded(&lost, 100);
    lost.device.destroy();
    scene.gpu = &gpu;
    scene.mirror = mirror(&gpu);
    scene.upload(ranges());
    scene.check();
}

#[test]
fn uploads_that_no_frame_follows_hold_bounded_memory() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 1000);
    // wgpu keeps a record on the heap beside the staging memory of each write that waits.
    let mut held = Vec::from([0]);
    for _ in 0..100 {
        scene.edit((0..1000).step_by(10));
        let (_, usage) = heap::measure(|| (scene.upload(ranges()), gpu.wait()));
        held.push(held.last().unwrap() + usage.bytes);
    }
    let (early, late) = held.split_at(30);
    assert!(*late.iter().max().unwrap() <= 2 * early.iter().max().unwrap(), "{held:?}");
    scene.check();
}

#[test]
fn very_large_writes_in_a_row_arrive_in_order() {
    attribute_set! {
        #[derive(Clone, Copy)]
        struct Page {
            words: [u32; 1024] as WORDS,
        }
    }
    let gpu = Gpu::new();
    let page = Page { words: [0; 1024] };
    let mut mirror = mirror(&gpu);
    let mut instances = Instances::new(page);
    let handles: Vec<_> = (0..5000).map(|_| instances.insert(page)).collect();
    let mut truth = vec![page.words; 5000];
    // Over 16 MiB in each frame but one, and most are sent before the last has arrived. A large
    // range that follows another travels by other means than a small one or a scatter.
    let frames = [
        (ranges(), 0..5000),
        (ranges(), 300..4900),
        (scatter(), 1..4500),
        (ranges(), 600..5000),
        (ranges(), 700..5000),
        (ranges(), 800..801),
        (ranges(), 0..4200),
    ];
    for (frame, (costs, slots)) in (1..).zip(frames) {
        let changed = (slots.len() * size_of::<Page>()) as u64;
        for slot in slots {
            truth[slot] = [frame << 16 | slot as u32; 1024];
            instances.set(handles[slot], Page::WORDS, truth[slot]).unwrap();
        }
        mirror.set_costs(costs);
        let sent = mirror.upload(&mut instances).unwrap().counters.bytes_uploaded;
        assert!((changed..changed + changed / 100).contains(&sent), "frame {frame}: {sent}");
        if frame == 3 || frame > 5 {
            assert_holds(&gpu, &mirror, Page::WORDS, truth.iter().copied());
        }
    }
    // On a lost device, kept staging memory cannot be mapped, which must not panic.
    gpu.device.destroy();
    instances.invalidate();
    mirror.upload(&mut instances).unwrap();
}
