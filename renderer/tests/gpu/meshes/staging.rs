//! Loading holds bounded staging memory, though the host submits nothing.

use super::*;
use crate::heap;

/// Each write is counted as at least 4 KiB, so 16 MiB are waiting after this many.
const MOST_WRITES_WAITING: usize = 4096;

/// Adds a model and frees it again, until that has taken several times the writes that may wait.
#[track_caller]
fn assert_loads_in_bounded_memory(writes_per_model: usize, model: &Model) {
    let mut stage = Stage::new();
    stage.frame();
    let models_per_submit = MOST_WRITES_WAITING.div_ceil(writes_per_model);
    // wgpu keeps a record on the heap beside the staging memory of each write that waits.
    let mut held = 0;
    let mut peak_while_loading = |models: usize| {
        let mut peak = 0;
        for _ in 0..models {
            let ((), usage) = heap::measure(|| {
                let id = stage.layer.add_model(model, SOURCE).unwrap();
                stage.layer.remove_model(id).unwrap();
                stage.layer.prepare(stage.camera).unwrap();
                stage.gpu.wait();
            });
            held += usage.bytes;
            peak = peak.max(held);
        }
        peak
    };
    let early = peak_while_loading(models_per_submit + 1);
    let late = peak_while_loading(3 * models_per_submit);
    assert!(late <= 2 * early, "{early} bytes at first, and then {late}");
}

#[test]
fn small_models_load_in_bounded_memory() {
    // Vertices, their primitives and triangles.
    assert_loads_in_bounded_memory(3, &model([square(unlit())]));
}

#[test]
fn many_materials_load_in_bounded_memory() {
    let glowing = |level: u8| square(material(|m| m.emissive[0] = f32::from(level)));
    assert_loads_in_bounded_memory(100, &model((1..=100).map(glowing)));
}

#[test]
fn many_textures_load_in_bounded_memory() {
    // Each has 7 levels.
    let textured = |_| square(material(|m| m.texture = Some(solid(64, 1, RED))));
    assert_loads_in_bounded_memory(7 * 10, &model((0..10).map(textured)));
}
