//! Memory follows the instances and the textures that live.

use becalm_renderer::instancing::{Moved, TextureLayer};
use becalm_renderer::{MeshError, Pickable};

use super::*;
use crate::heap;

/// Covers one pixel, which it shares with every 4,096th other.
fn speck(number: u32) -> Instance {
    let [x, y] = pixel_center(number % (SIZE * SIZE));
    placed(at(x, y, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.1)))
}

#[test]
fn a_compacted_layer_holds_and_shows_what_a_fresh_one_does() {
    const STEP: u32 = 101;
    let unloaded = |is_loaded: fn(&u32) -> bool| {
        let mut stage = Stage::new();
        stage.frame();
        let ((), usage) = heap::measure(|| {
            let square = stage.square;
            let entry = |key: u32| (u64::from(key), square, speck(key));
            stage.layer.sync((0..1000 * STEP).filter(is_loaded).map(entry)).unwrap();
            stage.layer.prepare(stage.camera).unwrap();
            stage.layer.sync((0..1000 * STEP).step_by(STEP as usize).map(entry)).unwrap();
            stage.layer.compact();
            stage.frame();
            stage.gpu.wait();
        });
        let [x, y] = pixel_center(999 * STEP % (SIZE * SIZE));
        let hit = stage.pick(x, y).unwrap();
        assert_eq!(stage.layer.instances().key_of(hit), Some(u64::from(999 * STEP)));
        (usage.bytes, stage.picture)
    };
    let (fresh_bytes, fresh_picture) = unloaded(|key| key % STEP == 0);
    let (bytes, picture) = unloaded(|_| true);
    assert!(picture == fresh_picture);
    assert!(bytes <= 3 * fresh_bytes, "{bytes} bytes against {fresh_bytes}");
}

#[test]
fn a_moved_instance_keeps_its_model_and_is_no_hit_until_it_is_drawn_again() {
    let mut stage = Stage::new();
    let red = stage.add([square(material(|m| m.base_color = [1.0, 0.0, 0.0, 1.0]))]);
    let removed = stage.put(at(-4.0, 0.0, 0.0));
    let survivor = stage.layer.insert(red, at(4.0, 0.0, 0.0)).unwrap();
    stage.frame();
    stage.layer.remove(removed).unwrap();
    let [Moved { from, to }] = stage.layer.compact()[..] else { panic!("one must move") };
    assert_eq!((from, to.slot()), (survivor, removed.slot()));
    assert_eq!([from, to].map(|own| stage.layer.model_of(own)), [None, Some(red)]);
    assert_eq!([-4.0, 4.0].map(|x| stage.pick(x, 0.0)), [None; 2]);

    stage.frame();
    assert_eq!([-4.0, 4.0].map(|x| stage.color(x, 0.0)), [BLACK, RED]);
    assert_eq!([-4.0, 4.0].map(|x| stage.pick(x, 0.0)), [None, Some(to)]);
}

#[test]
fn clearing_keeps_the_models_and_the_reserved_room() {
    let mut stage = Stage::new();
    stage.layer.reserve(500).unwrap();
    let handles: Vec<_> = (0..3000).map(|number| stage.put(speck(number))).collect();
    stage.frame();
    stage.layer.clear();
    assert_eq!(stage.frame().attributes.bytes_uploaded, 0);
    assert!(stage.picture.pixels.iter().all(|pixel| pixel[..3] == BLACK));
    assert_eq!(stage.layer.instances().capacity(), 500);

    let newcomer = stage.put(Instance::default());
    assert!(matches!(stage.layer.remove(handles[0]), Err(MeshError::Handle(_))));
    stage.layer.unreserve();
    stage.frame();
    assert_eq!(stage.layer.instances().capacity(), 16);
    assert_eq!(stage.pick(0.0, 0.0), Some(newcomer));
}

#[test]
fn room_that_is_given_back_late_disturbs_no_pick() {
    let mut stage = Stage::new();
    stage.picker = picker(&stage.gpu, stage.direction, 0);
    let square = stage.square;
    // The swing makes the layer hold its room for a while.
    for count in [1000, 1, 1000, 1] {
        stage.layer.sync((0..count).map(|key| (key, square, Instance::default()))).unwrap();
        stage.frame();
    }
    assert_eq!(stage.layer.instances().capacity(), 1024);
    let revision = stage.layer.revision();
    for _ in 0..120 {
        stage.layer.prepare(stage.camera).unwrap();
    }
    assert_eq!((stage.layer.instances().capacity(), stage.layer.revision()), (16, revision));
    assert_eq!(stage.pick(0.0, 0.0), stage.layer.instances().handle_of_key(0));
    assert!(stage.draw(&stage.layer) == stage.picture);
}

#[test]
fn a_handle_of_another_layer_is_refused() {
    let [mut stage, mut other] = [(); 2].map(|()| Stage::new());
    stage.put(Instance::default());
    other.put(Instance::default());
    other.frame();
    let foreign = other.pick(0.0, 0.0).unwrap();
    assert!(matches!(stage.layer.remove(foreign), Err(MeshError::Handle(_))));
    assert_eq!(stage.layer.instances().len(), 1);
}

#[test]
fn a_removed_texture_shows_until_the_next_frame_and_its_wearer_never_gets_the_next() {
    let mut stage = Stage::new();
    let model = stage.add([square(material(|m| m.texture = Some(solid(1, 1, BLUE))))]);
    let red = stage.layer.add_texture(&solid(1, 1, RED)).unwrap();
    stage.layer.insert(model, Instance { texture: red, ..at(-4.0, 0.0, 0.0) }).unwrap();
    stage.frame();
    stage.layer.remove_texture(red).unwrap();
    assert!(stage.layer.changed());
    let green = stage.layer.add_texture(&solid(1, 1, GREEN)).unwrap();
    stage.layer.insert(model, Instance { texture: green, ..at(4.0, 0.0, 0.0) }).unwrap();
    assert_eq!(stage.color(-4.0, 0.0), RED);
    assert!(stage.draw(&stage.layer) == stage.picture);

    stage.frame();
    assert_eq!([-4.0, 4.0].map(|x| stage.color(x, 0.0)), [BLUE, GREEN]);
    for unknown in [red, TextureLayer::new(1), TextureLayer::NONE] {
        assert_eq!(stage.layer.remove_texture(unknown), Err(MeshError::UnknownTexture(unknown)));
    }
    assert!(!stage.layer.changed());
}

#[test]
fn textures_that_are_removed_are_freed_and_leave_room_for_any_number() {
    let mut stage = Stage::new();
    stage.frame();
    let before = stage.gpu.live_resources();
    let red = solid(1, 1, RED);
    for _ in 0..3 {
        let add = |_| stage.layer.add_texture(&red).unwrap();
        let textures: Vec<_> = (0..2040).map(add).collect();
        stage.frame();
        textures.into_iter().for_each(|own| stage.layer.remove_texture(own).unwrap());
    }
    stage.frame();
    assert_eq!(stage.gpu.live_resources(), before);
}
