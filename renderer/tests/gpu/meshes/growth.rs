//! A growing layer sends only its new instances, and can reserve room for them.

use becalm_renderer::{MeshError, Pickable};

use super::*;

/// Of an instance's attributes and its entry in the list.
const INSTANCE_BYTES: u64 = 108 + ENTRY;

/// Covers one pixel.
fn speck(number: u32) -> Instance {
    let [x, y] = pixel_center(number);
    placed(at(x, y, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.1)))
}

#[test]
fn each_frame_of_growth_sends_its_own_instances_and_keeps_the_others() {
    const STEP: u32 = 256;
    for reserved in [0, SIZE * SIZE] {
        let mut stage = Stage::new();
        stage.layer.reserve(reserved as usize).unwrap();
        stage.frame();
        for first in (0..SIZE * SIZE).step_by(STEP as usize) {
            let handles: Vec<_> = (first..first + STEP).map(|at| stage.put(speck(at))).collect();
            let counters = stage.frame();
            let bytes = counters.attributes.bytes_uploaded + counters.view_bytes_uploaded;
            assert_eq!(bytes, u64::from(STEP) * INSTANCE_BYTES, "from {first}");
            let lit = stage.picture.pixels.iter().filter(|pixel| pixel[..3] == WHITE).count();
            assert_eq!(lit as u32, first + STEP);
            let [x, y] = pixel_center(first);
            assert_eq!(stage.pick(x, y), Some(handles[0]));
        }
    }
}

#[test]
fn reserving_changes_no_picture_and_no_pick() {
    let mut stage = Stage::new();
    // Such a picker draws from the frame's own lists, which move.
    stage.picker = picker(&stage.gpu, stage.direction, 0);
    let opaque = stage.put(at(-4.0, 0.0, 0.0));
    let faded = stage.put(tinted(at(4.0, 0.0, 0.0), RED, 0.5));
    stage.frame();
    let picture = stage.picture.clone();
    let revision = stage.layer.revision();
    stage.layer.reserve(5000).unwrap();
    assert!(stage.layer.instances().capacity() >= 5002);
    assert_eq!(stage.layer.revision(), revision);
    assert!(stage.draw(&stage.layer) == picture);
    assert_eq!([-4.0, 4.0].map(|x| stage.pick(x, 0.0)), [Some(opaque), Some(faded)]);

    let counters = stage.frame();
    assert_eq!(counters.attributes.bytes_uploaded + counters.view_bytes_uploaded, 0);
    assert!(stage.picture == picture);
}

#[test]
fn more_room_than_the_layer_can_use_is_refused() {
    let mut stage = Stage::new();
    stage.put(Instance::default());
    stage.frame();
    let limit = 1 << 21;
    for (additional, count) in [(limit, limit + 1), (usize::MAX, usize::MAX)] {
        let refusal = MeshError::TooManyInstances { count, limit };
        assert_eq!(stage.layer.reserve(additional), Err(refusal));
    }
    assert!(!stage.layer.changed());
}
