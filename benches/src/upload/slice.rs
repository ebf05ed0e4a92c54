//! A mirror of a plain slice, beside a comparison of its bytes.

use std::hint::black_box;

use becalm_renderer::glam::Mat4;
use becalm_renderer::{SliceMirror, wgpu::BufferUsages};

use super::{COUNT, matrix};
use crate::gpu::Gpu;
use crate::timing::{medians, print_ratio, print_time};

/// Prints `slice_over_memcmp`.
pub(super) fn report(gpu: &Gpu) {
    let matrices: Vec<Mat4> = (0..COUNT).map(|slot| matrix(slot, 0)).collect();
    let mut mirror = SliceMirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX).unwrap();
    let first = mirror.upload(&matrices).expect("they fit").counters;
    let bytes: &[u8] = bytemuck::cast_slice(&matrices);
    let copy = bytes.to_vec();

    let [ours, memcmp] = medians(
        40,
        [
            (10, &mut || assert!(mirror.upload(black_box(&matrices)).is_ok())),
            (10, &mut || assert!(black_box(bytes) == black_box(&copy))),
        ],
    );
    assert_eq!(mirror.counters().bytes_uploaded, first.bytes_uploaded);
    gpu.queue.submit([]);
    gpu.wait();
    print_time("upload of an unchanged slice", ours);
    print_time("memcmp of its bytes", memcmp);
    print_ratio("slice_over_memcmp", ours, memcmp);
}
