//! Mirrors of plain slices.

use becalm_renderer::wgpu::{BufferUsages, Limits};
use becalm_renderer::{MirrorError, SliceMirror};

use super::{ranges, scatter};
use crate::{heap, support::Gpu};

fn mirror<T: bytemuck::Pod>(gpu: &Gpu) -> SliceMirror<T> {
    SliceMirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX).unwrap()
}

#[test]
fn the_buffer_follows_a_vec_that_is_edited_grows_and_shrinks() {
    let gpu = Gpu::new();
    for costs in [ranges(), scatter()] {
        let mut mirror = mirror(&gpu);
        mirror.set_costs(costs);
        let mut colors: Vec<[u8; 3]> = Vec::new();
        let mut capacities = Vec::new();
        for (frame, len) in (1..).zip([0, 5, 3001, 3001, 2999, 10, 0]) {
            colors.resize(len, [frame; 3]);
            colors.iter_mut().step_by(97).for_each(|color| color[1] = frame);
            let before = mirror.buffer().clone();
            let uploaded = mirror.upload(&colors).unwrap();
            assert_eq!(uploaded.buffers_replaced, before != *mirror.buffer());
            assert_eq!(mirror.slot_count() as usize, len);
            assert!(gpu.read_buffer(mirror.buffer()).starts_with(colors.as_flattened()));
            capacities.push(mirror.buffer().size() / 3);
        }
        assert_eq!(capacities, [16, 16, 3004, 3004, 3004, 32, 16]);
    }
}

#[test]
fn a_still_slice_costs_nothing_and_a_change_its_own_bytes() {
    let gpu = Gpu::new();
    let mut mirror = mirror(&gpu);
    let mut sparks = vec![[f32::NAN; 4]; 10_000];
    mirror.upload(&sparks).unwrap();
    let revision = mirror.revision();
    let (uploaded, usage) = heap::measure(|| mirror.upload(&sparks).unwrap());
    assert_eq!((uploaded.counters.upload_calls, usage.allocations), (0, 0));
    assert_eq!(mirror.revision(), revision);

    sparks.pop();
    assert_eq!(mirror.upload(&sparks).unwrap().counters.bytes_uploaded, 0);
    assert_ne!(mirror.revision(), revision, "one fewer is drawn");
    sparks[4321][2] = 1.0;
    assert_eq!(mirror.upload(&sparks).unwrap().counters.bytes_uploaded, 16);
}

#[test]
fn a_slice_that_is_too_long_for_the_device_changes_nothing() {
    let gpu = Gpu::with_limits(Limits { max_buffer_size: 400, ..Gpu::new().device.limits() });
    let mut mirror = mirror(&gpu);
    mirror.upload(&[1_u32; 100]).unwrap();
    let refusal = MirrorError::TooManySlots { slots: 101, max_slots: 100 };
    assert_eq!(mirror.upload(&[2; 101]), Err(refusal));
    assert_eq!(mirror.upload(&[1; 100]).unwrap().counters.bytes_uploaded, 0);
}
