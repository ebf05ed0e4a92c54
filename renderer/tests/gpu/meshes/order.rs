//! The order in which instances are drawn.

use super::*;

#[test]
fn translucent_instances_of_all_models_stay_back_to_front() {
    for direction in DIRECTIONS {
        let mut stage = Stage::with_direction(direction);
        let pane = stage.add([square(glass(0.5))]);
        let near = stage.put(tinted(at(0.0, 0.0, 2.0), RED, 0.5));
        let far = stage.put(tinted(at(0.0, 0.0, -2.0), BLUE, 0.5));
        // Its centre is far to the side, which an orthographic camera must ignore.
        let wide = at(15.0, 0.0, 0.0).matrix * Mat4::from_scale(Vec3::new(16.0, 1.0, 1.0));
        let between = stage.layer.insert(pane, tinted(placed(wide), GREEN, 1.0)).unwrap();
        for (camera, matrix) in
            [(orthographic(direction), wide), (perspective(direction), Mat4::IDENTITY)]
        {
            stage.camera = camera;
            stage.layer.set(between, Instance::MATRIX, matrix).unwrap();
            for (z, front, light) in
                [(2.0, near, [0.5, 0.25, 0.125]), (-2.0, far, [0.125, 0.25, 0.5])]
            {
                stage.layer.set(near, Instance::MATRIX, at(0.0, 0.0, z).matrix).unwrap();
                stage.layer.set(far, Instance::MATRIX, at(0.0, 0.0, -z).matrix).unwrap();
                for _ in 0..5 {
                    stage.frame();
                    stage.assert_light(0.0, 0.0, light);
                }
                assert_eq!(stage.pick(0.0, 0.0), Some(front));
            }
        }
    }
}

#[test]
fn walking_round_translucent_instances_turns_their_order() {
    let mut stage = Stage::new();
    let model = stage.add(cube(&unlit()));
    stage.layer.insert(model, at(0.0, 5.0, 0.0)).unwrap();
    for (z, color) in [(2.0, RED), (-2.0, BLUE)] {
        stage.layer.insert(model, tinted(at(0.0, 0.0, z), color, 0.5)).unwrap();
    }
    stage.frame();
    stage.assert_light(0.0, 0.0, [0.5, 0.0, 0.25]);
    stage.camera *= Mat4::from_rotation_y(std::f32::consts::PI);
    stage.frame();
    stage.assert_light(0.0, 0.0, [0.25, 0.0, 0.5]);
    assert_eq!(stage.color(0.0, 5.0), WHITE);
}

#[test]
fn a_translucent_instance_is_complete_before_a_nearer_one_starts() {
    let mut stage = Stage::new();
    let two_sided = material(|m| m.double_sided = true);
    let model = stage.add([square(unlit()), square_at(at(0.0, 0.0, 1.0).matrix, two_sided)]);
    for (z, color) in [(3.0, RED), (0.0, BLUE)] {
        stage.layer.insert(model, tinted(at(0.0, 0.0, z), color, 0.5)).unwrap();
    }
    stage.frame();
    stage.assert_light(0.0, 0.0, [0.75, 0.0, 0.1875]);
}

#[test]
fn only_the_blend_material_of_an_opaque_instance_is_translucent() {
    let mut stage = Stage::new();
    let model = stage.add([square_at(at(4.0, 0.0, 0.0).matrix, glass(0.5)), square(unlit())]);
    for (y, z, opacity) in [(4.0, 0.0, 1.0), (-4.0, 0.5, 0.5)] {
        stage.layer.insert(model, tinted(at(0.0, y, z), RED, opacity)).unwrap();
    }
    let backdrop = at(0.0, 0.0, -1.0).matrix * Mat4::from_scale(Vec3::splat(8.0));
    stage.put(tinted(placed(backdrop), BLUE, 0.999));
    stage.frame();
    for (x, y, red) in [(0.0, 4.0, 1.0), (4.0, 4.0, 0.5), (0.0, -4.0, 0.5), (4.0, -4.0, 0.25)] {
        stage.assert_light(x, y, [red, 0.0, 1.0 - red]);
    }
}

#[test]
fn at_equal_depth_the_first_model_wins_and_then_the_first_slot() {
    for direction in DIRECTIONS {
        let mut stage = Stage::with_direction(direction);
        let later = stage.add([square(unlit())]);
        let textures: Vec<_> =
            (0..9).map(|_| stage.layer.add_texture(&solid(1, 1, WHITE)).unwrap()).collect();
        let mirrored = placed(Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
        let last = (stage.layer.insert(later, Instance::default()).unwrap(), WHITE);
        let firsts = [
            (Instance { texture: textures[8], ..Instance::default() }, RED),
            (mirrored, GREEN),
            (Instance { texture: textures[0], ..Instance::default() }, BLUE),
            (mirrored, [255, 255, 0]),
        ]
        .map(|(instance, color)| (stage.put(tinted(instance, color, 1.0)), color));
        for (handle, color) in firsts.into_iter().chain([last]) {
            stage.frame();
            assert_eq!((stage.color(0.0, 0.0), stage.pick(0.0, 0.0)), (color, Some(handle)));
            stage.layer.remove(handle).unwrap();
        }
    }
}

#[test]
fn a_lower_slot_wins_though_it_came_into_sight_later() {
    let mut stage = Stage::new();
    let first = stage.put(tinted(Instance::default(), RED, 0.0));
    stage.put(Instance::default());
    stage.frame();
    stage.layer.set(first, Instance::OPACITY, 1.0).unwrap();
    stage.frame();
    assert_eq!((stage.color(0.0, 0.0), stage.pick(0.0, 0.0)), (RED, Some(first)));
}

#[test]
fn a_tie_between_materials_is_picked_as_it_is_drawn() {
    let mut stage = Stage::new();
    let two_sided = material(|m| m.double_sided = true);
    let model = stage.add([square(unlit()), square_at(at(3.0, 0.0, 0.0).matrix, two_sided)]);
    let layers = [RED; 9].map(|color| stage.layer.add_texture(&solid(1, 1, color)).unwrap());
    // The one in between splits the frame's draw in three, and the pick leaves it out.
    let [_, _, last] = [
        Instance { texture: layers[0], ..at(-3.0, 0.0, 0.0) },
        Instance { texture: layers[8], ..at(0.0, 7.0, 0.0) },
        Instance { texture: layers[0], ..tinted(Instance::default(), BLACK, 1.0) },
    ]
    .map(|instance| stage.layer.insert(model, instance).unwrap());
    stage.frame();
    assert_eq!(stage.color(-3.0, 0.0), RED);
    assert_eq!((stage.color(0.0, 0.0), stage.pick(0.0, 0.0)), (BLACK, Some(last)));
}

/// Blended squares from z = 0 backwards, in that order. The first is red, and the others are blue.
fn panes(count: u16) -> Model {
    let pane = |index: u16| {
        let z = -16.0 * f32::from(index) / f32::from(count);
        square_at(at(0.0, 0.0, z).matrix, blended(if index == 0 { RED } else { BLUE }))
    };
    model((0..count).map(pane))
}

#[test]
fn blended_primitives_go_back_to_front_and_a_hit_names_its_primitive() {
    let mut stage = Stage::new();
    let straight = Mat4::IDENTITY;
    let turned = Mat4::from_rotation_y(std::f32::consts::PI);
    for count in [2, 16, 17, 300] {
        let model = stage.layer.add_model(&panes(count), SOURCE).unwrap();
        let last = u32::from(count) - 1;
        for (matrix, camera, on_top) in
            [(straight, straight, 0), (turned, straight, last), (turned, turned, 0)]
        {
            stage.layer.sync([(0, model, placed(matrix))]).unwrap();
            stage.camera = orthographic(stage.direction) * camera;
            stage.frame();
            assert_eq!(stage.color(0.0, 0.0), if on_top == 0 { RED } else { BLUE }, "of {count}");
            assert_eq!(stage.hit(0.0, 0.0).unwrap().detail, on_top, "of {count}");
        }
    }
}

#[test]
fn many_blended_primitives_are_sorted_while_those_in_view_are_within_the_budget() {
    let mut stage = Stage::new();
    let [few, many] = [16, 128].map(|count| stage.layer.add_model(&panes(count), SOURCE).unwrap());
    stage.layer.insert(few, at(-4.0, 0.0, 0.0)).unwrap();
    stage.layer.insert(many, Instance::default()).unwrap();
    // These make 8,192.
    let speck = placed(at(4.0, 0.0, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.01)));
    stage.layer.sync((1..64).map(|key| (key, many, speck))).unwrap();
    let extra = stage.layer.insert(many, at(100.0, 0.0, 0.0)).unwrap();
    for (x, color, on_top) in [(100.0, RED, 0), (7.0, BLUE, 127), (100.0, RED, 0)] {
        stage.layer.set(extra, Instance::MATRIX, at(x, 0.0, 0.0).matrix).unwrap();
        stage.frame();
        assert_eq!([stage.color(-4.0, 0.0), stage.color(0.0, 0.0)], [RED, color]);
        assert_eq!(stage.hit(0.0, 0.0).unwrap().detail, on_top);
    }

    // A view that is over the budget leaves the picks of the last one in their own order.
    stage.layer.prepare(Mat4::from_scale(Vec3::new(0.01, 1.0, 1.0)) * stage.camera).unwrap();
    stage.draw(&stage.layer);
    assert_eq!(stage.hit(0.0, 0.0).unwrap().detail, 0);
}
