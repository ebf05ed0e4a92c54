//! A frame pays for what changed, and a pick for what is near it.

use becalm_renderer::Pickable;
use becalm_renderer::instancing::Instances;

use super::gauge::Gauge;
use super::*;
use crate::heap;

/// 200 in view, of which every seventh is translucent, and 20 out of view.
fn crowd(stage: &mut Stage) -> Vec<Handle> {
    let instance = |index: u16| {
        let x = if index < 200 { f32::from(index % 20) * 0.5 - 5.0 } else { 100.0 };
        let opacity = if index % 7 == 6 { 0.5 } else { 1.0 };
        tinted(at(x, f32::from(index / 20) - 5.0, f32::from(index) * 0.1), WHITE, opacity)
    };
    let handles = (0..220).map(|index| stage.put(instance(index))).collect();
    stage.frame();
    handles
}

#[test]
fn a_still_frame_does_nothing() {
    let mut stage = Stage::new();
    let handles = crowd(&mut stage);
    stage.layer.set(handles[0], Instance::LIGHT, 1.0).unwrap();
    assert!(!stage.layer.changed());
    let revision = stage.layer.revision();
    let (counters, usage) = heap::measure(|| stage.layer.prepare(stage.camera).unwrap());
    let mut idle = MeshCounters::default();
    idle.attributes.attribute_uploads_skipped = 7;
    idle.full_upload_bytes = 220 * 108;
    idle.instances_drawn = 200;
    idle.instances_culled = 20;
    assert_eq!(counters, idle);
    assert_eq!(usage.allocations, 0);
    assert_eq!(stage.layer.revision(), revision);
}

#[test]
fn ten_moves_upload_only_matrices_and_test_only_themselves() {
    let mut stage = Stage::new();
    // So far apart that sending what lies between them would cost more than sending each alone.
    let speck = placed(Mat4::from_scale(Vec3::splat(1e-3)));
    let handles: Vec<_> = (0..20_000).map(|_| stage.put(speck)).collect();
    stage.frame();
    let mut total = stage.layer.counters();
    for step in 1..4u8 {
        for &handle in handles.iter().step_by(2000) {
            stage.layer.set(handle, Instance::MATRIX, at(step.into(), 0.0, 0.0).matrix).unwrap();
        }
        assert!(stage.layer.changed());
        let counters = stage.layer.prepare(stage.camera).unwrap();
        assert!(!stage.layer.changed());
        let attributes = counters.attributes;
        assert_eq!(
            [attributes.attribute_uploads_made, attributes.attribute_uploads_skipped],
            [1, 6]
        );
        // A scatter would send each matrix's place too.
        assert!((10 * 64..=10 * 80).contains(&attributes.bytes_uploaded), "{attributes:?}");
        assert_eq!(
            [counters.instances_tested, counters.instances_sorted, counters.view_upload_calls],
            [10, 0, 0]
        );
        total += counters;
    }
    assert_eq!(stage.layer.counters(), total);
    assert_eq!(total.instances_drawn, 4 * 20_000);
}

#[test]
fn turning_the_camera_uploads_no_attribute() {
    let mut stage = Stage::new();
    // With no instances, a frame sends only its camera.
    let camera = stage.frame();
    assert!(camera.view_bytes_uploaded >= size_of::<Mat4>() as u64, "{camera:?}");
    assert!(camera.view_upload_calls > 0, "{camera:?}");
    crowd(&mut stage);
    stage.camera *= Mat4::from_rotation_z(0.01);
    let counters = stage.frame();
    assert_eq!([counters.instances_tested, counters.instances_sorted], [220, 28]);
    assert!(counters.view_bytes_uploaded <= camera.view_bytes_uploaded, "{counters:?}");
    assert!(counters.view_upload_calls <= camera.view_upload_calls, "{counters:?}");
    stage.camera *= Mat4::from_rotation_y(1.0);
    let turned = stage.frame();
    assert!((1..200).contains(&turned.instances_drawn), "{turned:?}");
    let list_bytes = turned.view_bytes_uploaded - counters.view_bytes_uploaded;
    assert!((ENTRY..=turned.instances_drawn * ENTRY).contains(&list_bytes), "{turned:?}");
    assert_eq!(counters.attributes.bytes_uploaded + turned.attributes.bytes_uploaded, 0);
}

#[test]
fn the_list_is_uploaded_only_where_it_differs() {
    let mut stage = Stage::new();
    let handles = crowd(&mut stage);
    let instance = stage.layer.remove(handles[50]).unwrap();
    stage.put(instance);
    let counters = stage.frame();
    // The newcomer has the slot and the place of the one that left, so just that entry differs.
    assert_eq!(counters.view_bytes_uploaded, ENTRY);
    assert!(counters.view_upload_calls > 0);
    // This one is out of view, and so in no list.
    stage.layer.remove(handles[210]).unwrap();
    assert_eq!(stage.frame().view_upload_calls, 0);
}

#[test]
fn a_million_instances_fit_the_default_limits_and_cost_little_each() {
    const SIDE: u32 = 1000;
    let mut stage = Stage::new();
    let speck = stage.add([square_at(Mat4::from_scale(Vec3::splat(0.008)), unlit())]);
    let place =
        |index: u32| [index % SIDE, index / SIDE].map(|cell| (cell as f32 + 0.5) * 0.016 - 8.0);
    let instances = (0..SIDE * SIDE).map(|index| {
        let [x, y] = place(index);
        Instance { opacity: if index % 16 == 0 { 0.999 } else { 1.0 }, ..at(x, y, 0.0) }
    });
    // A 64th of the capacity that a million need.
    let (_, alone) = heap::measure(|| {
        let mut bare = Instances::default();
        instances.clone().take(1 << 14).for_each(|instance| _ = bare.insert(instance));
        bare
    });
    let (counters, layered) = heap::measure(|| {
        instances.for_each(|instance| _ = stage.layer.insert(speck, instance).unwrap());
        stage.frame()
    });
    assert_eq!(counters.instances_drawn, 1_000_000);
    assert!(stage.picture.pixels.iter().all(|pixel| pixel[0] > 250));
    let on_gpu = 1_000_000_u64.next_power_of_two() * ENTRY;
    let added = (layered.bytes - 64 * alone.bytes) as u64 + on_gpu;
    assert!(added <= 64 * 1_000_000, "{added} bytes");

    let gauge = Gauge::default();
    let scene: [&dyn Pickable; 2] = [&stage.layer, &gauge];
    stage.picker.frame_drawn(stage.view(), &scene).unwrap();
    let hit = stage.gpu.hover(&mut stage.picker, &scene, pixel(7.875, -7.875)).unwrap();
    assert_eq!(hit.object.index, 7 * SIDE + 992);
    // A pixel covers 244 of them.
    assert!((244..400).contains(&gauge.instances.get()), "{:?}", gauge.instances);

    let handle = stage.layer.handle_of(&hit.object).unwrap();
    stage.layer.set(handle, Instance::MATRIX, Mat4::IDENTITY).unwrap();
    let counters = stage.layer.prepare(stage.camera).unwrap();
    assert_eq!([counters.instances_tested, counters.attributes.bytes_uploaded], [1, 64]);
}

#[test]
fn moving_instances_that_are_in_both_passes_cost_little_each() {
    // They fill their capacity as a million do.
    const COUNT: u32 = 62_500;
    let mut stage = Stage::new();
    let speck = Mat4::from_scale(Vec3::splat(0.008));
    let window = stage.add([square_at(speck, unlit()), square_at(speck, glass(1.0))]);
    let instance = |index: u32, z| {
        let [x, y] = [index % 250, index / 250].map(|cell| cell as f32 * 0.06 - 7.5);
        at(x, y, z)
    };
    let (_, alone) = heap::measure(|| {
        let mut bare = Instances::default();
        (0..COUNT).for_each(|index| _ = bare.insert(instance(index, 0.0)));
        bare
    });
    // The first frame compiles pipelines, whose memory does not depend on the instances.
    stage.frame();
    let layer = &mut stage.layer;
    let (counters, layered) = heap::measure(|| {
        let insert = |index| layer.insert(window, instance(index, 0.0)).unwrap();
        let handles: Vec<_> = (0..COUNT).map(insert).collect();
        layer.prepare(stage.camera).unwrap();
        for handle in handles {
            let matrix = instance(handle.slot(), 20.0).matrix;
            layer.set(handle, Instance::MATRIX, matrix).unwrap();
        }
        layer.prepare(stage.camera).unwrap()
    });
    let count = u64::from(COUNT);
    assert_eq!([counters.instances_drawn, counters.instances_sorted], [count; 2]);
    let on_gpu = (2 * count).next_power_of_two() * ENTRY;
    let added = (layered.bytes - alone.bytes) as u64 + on_gpu;
    assert!(added <= 64 * count, "{added} bytes");
}

#[test]
fn the_layer_keeps_no_copy_of_a_texture() {
    let mut stage = Stage::new();
    let (_, usage) = heap::measure(|| {
        let texture = solid(256, 256, RED);
        stage.layer.add_texture(&texture).unwrap();
        let resources = stage.gpu.live_resources();
        stage.layer.add_texture(&texture.clone()).unwrap();
        assert_eq!(stage.gpu.live_resources(), resources, "a clone is uploaded once");
    });
    assert!(usage.bytes < 256 * 256, "{} bytes", usage.bytes);
}

#[test]
fn a_host_that_skips_frames_is_told_to_free_a_removed_model() {
    let mut stage = Stage::new();
    stage.frame();
    let before = stage.gpu.live_resources();
    let unused = stage.add([square(half_masked())]);
    assert!(stage.gpu.live_resources() > before);
    stage.layer.remove_model(unused).unwrap();
    assert!(stage.layer.changed());
    stage.frame();
    assert!(!stage.layer.changed());
    assert_eq!(stage.gpu.live_resources(), before);
}

#[test]
fn edits_that_are_never_prepared_take_no_more_memory() {
    let mut stage = Stage::new();
    let mut churn = |rounds| {
        for _ in 0..rounds {
            let handle = stage.put(Instance::default());
            stage.layer.set(handle, Instance::OPACITY, 0.5).unwrap();
            stage.layer.remove(handle).unwrap();
        }
    };
    churn(1);
    let ((), usage) = heap::measure(|| churn(1000));
    assert_eq!(usage.bytes, 0);
}
