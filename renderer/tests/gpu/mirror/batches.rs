//! Uploads that share a submission.

use becalm_renderer::wgpu::BufferUsages;
use becalm_renderer::{SliceMirror, UploadBatch};

use super::{Scene, ranges, scatter};
use crate::support::Gpu;

/// Eight scenes, each with edits that wait to be scattered.
fn edited(gpu: &Gpu) -> Vec<Scene<'_>> {
    let scene = |number| {
        let mut scene = Scene::uploaded(gpu, 200);
        scene.mirror.set_costs(scatter());
        scene.edit((number..200).step_by(20));
        scene
    };
    (0..8).map(scene).collect()
}

fn upload<'a>(scenes: &'a mut [Scene]) -> UploadBatch<'a> {
    let mut batch = UploadBatch::default();
    for Scene { mirror, instances, .. } in scenes {
        batch.upload(mirror, instances).unwrap();
    }
    batch
}

// WebGPU does not number its submissions.
#[cfg(not(target_family = "wasm"))]
#[test]
fn eight_mirrors_that_scatter_make_one_submission_and_still_ones_none() {
    let gpu = Gpu::new();
    // An index shows its number only in this way.
    let submit = || {
        let index = format!("{:?}", gpu.queue.submit([]));
        index.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().unwrap()
    };
    let mut scenes = edited(&gpu);
    for expected in [u64::from(super::can_scatter(&gpu)), 0] {
        let before = submit();
        upload(&mut scenes).submit();
        assert_eq!(submit() - before - 1, expected);
    }
}

#[test]
fn a_batch_that_is_dropped_loses_nothing_and_later_uploads_overtake_it() {
    let gpu = Gpu::new();
    let mut scenes = edited(&gpu);
    let mut heights = [0.0_f32; 100];
    let mut slice = SliceMirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX).unwrap();
    slice.set_costs(scatter());
    slice.upload(&heights).unwrap();
    heights[50] = 1.0;

    let mut batch = upload(&mut scenes);
    batch.upload_slice(&mut slice, &heights).unwrap();
    drop(batch);
    assert_eq!(gpu.read_buffer(slice.buffer()), bytemuck::bytes_of(&heights));
    for scene in &mut scenes {
        scene.edit(0..4);
        scene.upload(ranges());
        scene.check();
    }
}
