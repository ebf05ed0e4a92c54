//! No picture shows a stale value.

use super::*;

#[test]
fn an_instance_that_leaves_and_returns_has_its_own_values() {
    let mut stage = Stage::new();
    let a = (1, stage.square, tinted(at(-4.0, 0.0, 0.0), RED, 1.0));
    let b = (2, stage.square, tinted(at(4.0, 0.0, 0.0), GREEN, 1.0));
    for (list, left) in [(&[a, b][..], RED), (&[b], BLACK), (&[a, b], RED)] {
        stage.layer.sync(list.iter().copied()).unwrap();
        stage.frame();
        assert_eq!([stage.color(-4.0, 0.0), stage.color(4.0, 0.0)], [left, GREEN]);
    }
}

#[test]
fn a_key_or_a_slot_can_change_its_model_and_nothing_else() {
    let mut stage = Stage::new();
    let blue = stage.add([square(material(|m| m.base_color = [0.0, 0.0, 1.0, 1.0]))]);
    for (key, model, color) in [
        (1, stage.square, WHITE),
        (1, blue, BLUE),
        (2, stage.square, WHITE),
        (3, stage.square, WHITE),
    ] {
        stage.layer.sync([(key, model, Instance::default())]).unwrap();
        assert!(stage.layer.changed());
        stage.frame();
        assert_eq!(stage.color(0.0, 0.0), color);
        let handle = stage.pick(0.0, 0.0).unwrap();
        assert_eq!(stage.layer.instances().key_of(handle), Some(key));
        assert_eq!(stage.layer.model_of(handle), Some(model));
    }
    stage.layer.sync(Vec::<(_, _, Instance)>::new()).unwrap();
    stage.frame();
    assert_eq!(stage.color(0.0, 0.0), BLACK);
}

#[test]
fn every_opacity_is_right_as_instances_fade_and_go() {
    let mut stage = Stage::new();
    let [a, _] = [-4.0, 0.0].map(|x| stage.put(at(x, 0.0, 0.0)));
    for opacity in [0.5, 1.0, 0.0, 0.25] {
        stage.layer.set(a, Instance::OPACITY, opacity).unwrap();
        stage.frame();
        stage.assert_light(-4.0, 0.0, [opacity; 3]);
    }
    stage.layer.remove(a).unwrap();
    stage.put(tinted(at(4.0, 0.0, 0.0), WHITE, 0.75));
    stage.frame();
    for (x, light) in [(-4.0, 0.0), (0.0, 1.0), (4.0, 0.75)] {
        stage.assert_light(x, 0.0, [light; 3]);
    }
}

#[test]
fn instances_written_out_of_view_are_right_when_they_are_shown() {
    let mut stage = Stage::new();
    let place = |index: u32| [index % 32, index / 32].map(|cell| cell as f32 * 0.5 - 7.75);
    let color =
        |index: u32| [index % 2, index % 3, index % 5].map(|rest| if rest == 0 { 0 } else { 255 });
    let handles: Vec<_> = (0..1000).map(|_| stage.put(Instance::default())).collect();
    stage.frame();
    for (index, &handle) in (0..).zip(&handles) {
        let [x, y] = place(index);
        let matrix = at(x, y, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.25));
        stage.layer.set(handle, Instance::MATRIX, matrix).unwrap();
        stage
            .layer
            .set(handle, Instance::COLOR, tinted(at(x, y, 0.0), color(index), 1.0).color)
            .unwrap();
    }
    let whole = std::mem::replace(
        &mut stage.camera,
        directx::orthographic(-8.0, -3.2, -8.0, -7.7, -1.0, 1.0),
    );
    let counters = stage.frame();
    assert_eq!([counters.instances_drawn, counters.instances_culled], [10, 990]);

    stage.camera = whole;
    assert_eq!(stage.frame().instances_drawn, 1000);
    for index in 0..1000 {
        let [x, y] = place(index);
        assert_eq!(stage.color(x, y), color(index), "instance {index}");
    }
}

#[test]
fn an_instance_that_moves_into_view_is_drawn_and_picked_in_that_frame() {
    let mut stage = Stage::new();
    let handle = stage.put(at(100.0, 0.0, 0.0));
    assert_eq!(stage.frame().instances_culled, 1);
    stage.layer.set(handle, Instance::MATRIX, at(3.0, 2.0, 0.0).matrix).unwrap();
    assert_eq!(stage.frame().instances_culled, 0);
    assert_eq!(stage.color(3.0, 2.0), WHITE);
    assert_eq!(stage.pick(3.0, 2.0), Some(handle));
}

#[test]
fn tinting_one_leaves_the_others() {
    let mut stage = Stage::new();
    let places = [-4.0, 0.0, 4.0];
    let [_, middle, _] = places.map(|x| stage.put(at(x, 0.0, 0.0)));
    stage.frame();
    stage.layer.set(middle, Instance::COLOR, Vec3::Y).unwrap();
    stage.frame();
    assert_eq!(places.map(|x| stage.color(x, 0.0)), [WHITE, GREEN, WHITE]);
}

#[test]
fn one_handle_moves_and_names_every_primitive() {
    let mut stage = Stage::new();
    let red = material(|m| m.base_color = [1.0, 0.0, 0.0, 1.0]);
    let blue = material(|m| m.texture = Some(solid(1, 1, BLUE)));
    let parts = [(-3.0, unlit(), WHITE), (0.0, red, RED), (3.0, blue, BLUE)];
    let model = stage
        .add(parts.clone().map(|(x, material, _)| square_at(at(x, 0.0, 0.0).matrix, material)));
    let handle = stage.layer.insert(model, Instance::default()).unwrap();
    stage.frame();
    stage.layer.set(handle, Instance::MATRIX, at(0.0, 5.0, 0.0).matrix).unwrap();
    stage.frame();
    for (x, _, color) in parts {
        assert_eq!([stage.color(x, 0.0), stage.color(x, 5.0)], [BLACK, color]);
        assert_eq!(stage.pick(x, 5.0), Some(handle));
    }
}

#[test]
fn a_removed_model_stays_in_the_last_frame_and_its_id_stays_dead() {
    let mut stage = Stage::new();
    let wall = stage.add([square(material(|m| m.texture = Some(solid(2, 2, RED))))]);
    let in_front = stage.layer.insert(wall, at(0.0, 0.0, 1.0)).unwrap();
    let behind = stage.put(Instance::default());
    stage.frame();
    stage.layer.remove_model(wall).unwrap();
    let next = stage.add([square(unlit())]);
    assert_eq!(stage.layer.model_of(in_front), None);
    assert!(stage.draw(&stage.layer) == stage.picture);
    assert_eq!(stage.pick(0.0, 0.0), None);

    stage.frame();
    assert_eq!(stage.color(0.0, 0.0), WHITE);
    assert_eq!(stage.pick(0.0, 0.0), Some(behind));
    let successor = stage.add([square(unlit())]);
    assert!(successor < next, "the removed model's place is used again");
    assert!(stage.layer.insert(wall, Instance::default()).is_err());
    assert!(stage.layer.remove_model(wall).is_err());
}

#[test]
fn removing_a_model_takes_just_its_instances_however_they_came_and_went() {
    let mut rng = fastrand::Rng::with_seed(crate::support::seed());
    let mut layer = Stage::new().layer;
    let shape = model([square(unlit())]);
    let mut models = [(); 3].map(|()| layer.add_model(&shape, SOURCE).unwrap());
    for _ in 0..200 {
        // Keys arrive, depart and change their model.
        let mut list = Vec::new();
        for key in 0..12 {
            if rng.bool() {
                list.push((key, rng.choice(models).unwrap(), Instance::default()));
            }
        }
        layer.sync(list).unwrap();
        layer.insert(rng.choice(models).unwrap(), Instance::default()).unwrap();
        let lowest = layer.instances().handles().next().unwrap();
        layer.remove(lowest).unwrap();
        if rng.bool() {
            continue;
        }

        let doomed = &mut models[rng.usize(..3)];
        let is_spared = |&handle: &Handle| layer.model_of(handle) != Some(*doomed);
        let spared: Vec<_> = layer.instances().handles().filter(is_spared).collect();
        layer.remove_model(*doomed).unwrap();
        assert_eq!(Vec::from_iter(layer.instances().handles()), spared);
        // The next model then takes the removed one's place.
        layer.prepare(Mat4::IDENTITY).unwrap();
        *doomed = layer.add_model(&shape, SOURCE).unwrap();
    }
}

#[test]
fn hundreds_of_models_share_a_source() {
    let mut stage = Stage::new();
    let scene: Vec<_> = (0..400u16)
        .map(|index| {
            let [x, y] = [index % 20, index / 20].map(|cell| f32::from(cell) * 0.75 - 7.375);
            let color = [(index % 20) as u8 * 12, (index / 20) as u8 * 12, 255];
            let matrix = at(x, y, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.3));
            let model =
                stage.add([square_at(matrix, material(|m| m.texture = Some(solid(1, 1, color))))]);
            (x, y, color, stage.layer.insert(model, Instance::default()).unwrap())
        })
        .collect();
    stage.frame();
    for (x, y, color, handle) in scene {
        assert_eq!(stage.color(x, y), color);
        assert_eq!(stage.pick(x, y), Some(handle));
    }
}
