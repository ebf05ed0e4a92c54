//! Blended picks, several views, and the questions of an editor.

use becalm_renderer::glam::Vec4;
use becalm_renderer::picking::{Button, Event, Input, Question};
use becalm_renderer::{Outline, Pickable};

use super::*;

/// The instances in the answer, in its order.
fn ask(stage: &mut Stage, question: Question) -> Vec<Handle> {
    stage.picker.ask(question).unwrap();
    let events = stage.gpu.settle(&mut stage.picker, &[&stage.layer]);
    let Some(Event::Answered { hits, objects, .. }) = events.last() else { panic!("{events:?}") };
    let objects = hits.iter().map(|hit| &hit.object).chain(objects);
    objects.map(|object| stage.layer.handle_of(object).unwrap()).collect()
}

#[test]
fn of_blended_surfaces_a_pick_names_the_one_drawn_on_top() {
    let mut stage = Stage::new();
    let [red, green] = [RED, GREEN].map(|color| stage.add([square(blended(color))]));
    let crossing = |angle| placed(at(4.0, 0.0, 0.0).matrix * Mat4::from_rotation_y(angle));
    let [_, level, _, crossed] = [
        (red, Instance::default()),
        (green, Instance::default()),
        (red, crossing(0.5)),
        (green, crossing(-0.5)),
    ]
    .map(|(model, instance)| stage.layer.insert(model, instance).unwrap());
    stage.frame();
    for (x, handle) in [(0.0, level), (3.5, crossed), (4.5, crossed)] {
        assert_eq!((stage.color(x, 0.0), stage.pick(x, 0.0)), (GREEN, Some(handle)));
    }
}

#[test]
fn a_hit_names_its_primitive_among_those_that_share_a_draw() {
    let mut stage = Stage::new();
    let places = [-6.0, -3.0, 0.0, 3.0];
    let model = stage.add(
        places.map(|x| square_at(at(x, 0.0, 0.0).matrix, material(|m| m.double_sided = x < -4.0))),
    );
    stage.layer.insert(model, Instance::default()).unwrap();
    stage.frame();
    assert_eq!(places.map(|x| stage.hit(x, 0.0).unwrap().detail), [0, 1, 2, 3]);
}

#[test]
fn each_view_is_culled_and_sorted_by_its_own_camera() {
    for bytes in [1024, 0] {
        let mut stage = Stage::new();
        let [front, back] = [1.0, -1.0].map(|z| {
            let model = stage.add([square(blended(WHITE))]);
            stage.layer.insert(model, at(0.0, 0.0, z)).unwrap()
        });
        let afar = stage.put(at(100.0, 0.0, 0.0));
        let turns = [
            Mat4::IDENTITY,
            Mat4::from_rotation_y(std::f32::consts::PI),
            at(-100.0, 0.0, 0.0).matrix,
        ];
        let mut pickers = turns.map(|turn| {
            stage.camera = orthographic(stage.direction) * turn;
            stage.frame();
            let mut picker = picker(&stage.gpu, stage.direction, bytes);
            picker.frame_drawn(stage.view(), &[&stage.layer]).unwrap();
            (picker, stage.view())
        });
        let scene: [&dyn Pickable; 1] = [&stage.layer];
        for ((picker, view), handle) in pickers.iter_mut().zip([front, back, afar]) {
            // The second time, the host tells the picker only after preparing the other views.
            for _ in 0..2 {
                assert!(!picker.needs_frame(&scene));
                let hit = stage.gpu.hover(picker, &scene, pixel(0.0, 0.0)).unwrap();
                assert_eq!(stage.layer.handle_of(&hit.object), Some(handle));
                picker.frame_drawn(*view, &scene).unwrap();
            }
        }
    }
}

#[test]
fn a_click_on_a_layer_that_is_replaced_meanwhile_is_no_hit() {
    let mut stage = Stage::new();
    let old = stage.put(Instance::default());
    stage.frame();
    stage.picker.input(Input::Pressed(Button::Primary, position(0.0, 0.0)));
    stage.picker.input(Input::Released(Button::Primary, position(0.0, 0.0)));
    stage.picker.update(&[&stage.layer]);
    stage.layer = layer(&stage.gpu, &stage.canvas);
    stage.square = stage.add([square(unlit())]);
    assert_eq!(stage.put(Instance::default()), old);
    let events = stage.gpu.settle(&mut stage.picker, &[&stage.layer]);
    assert!(matches!(events[..], [Event::Click { hit: None, .. }]), "{events:?}");
}

#[test]
fn a_question_finds_everything_at_a_position_or_what_is_behind_an_object() {
    for (direction, bytes) in DIRECTIONS.into_iter().zip([0, 1024]) {
        let mut stage = Stage::with_direction(direction);
        stage.picker = picker(&stage.gpu, direction, bytes);
        let [middle, front, tied, back, gone] =
            [(0.0, 0.5), (2.0, 1.0), (2.0, 1.0), (-2.0, 1.0), (1.0, 1.0)]
                .map(|(z, opacity)| stage.put(tinted(at(0.0, 0.0, z), WHITE, opacity)));
        // Its bounds reach the position, and it does not.
        stage.put(at(1.3, 0.0, 3.0));
        stage.frame();
        stage.layer.remove(gone).unwrap();
        let [mut all, mut behind] = [(); 2].map(|()| Question::at(position(0.0, 0.0)));
        all.through = true;
        assert_eq!(ask(&mut stage, all), [front, tied, middle, back]);
        behind.except.push(stage.hit(0.0, 0.0).unwrap().object);
        assert_eq!(ask(&mut stage, behind), [tied]);
    }
}

#[test]
fn a_lasso_takes_instances_by_their_centres() {
    let mut stage = Stage::new();
    let [shown, hidden, _straddling, _faded_out] =
        [(-3.0, 0.0, 1.0), (-3.0, -1.0, 1.0), (0.5, 0.0, 1.0), (-4.0, 2.0, 0.0)]
            .map(|(x, z, opacity)| stage.put(tinted(at(x, 0.0, z), WHITE, opacity)));
    stage.frame();
    let mut lasso = Question::lasso([position(-7.0, 0.5), position(0.0, 7.0), position(0.0, -7.0)]);
    assert_eq!(ask(&mut stage, lasso.clone()), [shown]);
    lasso.through = true;
    assert_eq!(ask(&mut stage, lasso), [shown, hidden]);
}

#[test]
fn one_edit_of_a_large_list_uploads_a_few_kib() {
    let mut stage = Stage::new();
    let speck = |index: u32, opacity| {
        let place = at(0.0, 0.0, index as f32 * 1e-3).matrix * Mat4::from_scale(Vec3::splat(1e-3));
        tinted(placed(place), WHITE, opacity)
    };
    let handles: Vec<_> =
        (0..40_000).map(|index| stage.put(speck(index, [1.0, 0.5][index as usize % 2]))).collect();
    stage.frame();
    let edits: [&dyn Fn(&mut Stage); 4] = [
        &|stage| _ = stage.layer.remove(handles[0]).unwrap(),
        &|stage| _ = stage.put(speck(0, 1.0)),
        &|stage| stage.layer.set(handles[2], Instance::OPACITY, 0.0).unwrap(),
        &|stage| stage.layer.set(handles[1], Instance::MATRIX, speck(30_000, 0.5).matrix).unwrap(),
    ];
    for edit in edits {
        edit(&mut stage);
        let counters = stage.layer.prepare(stage.camera).unwrap();
        assert!((8..=16 << 10).contains(&counters.view_bytes_uploaded), "{counters:?}");
        assert!(counters.instances_tested == 1 && counters.instances_sorted <= 1);
    }
}

#[test]
fn a_large_list_that_is_assigned_anew_still_uploads_its_new_generations() {
    let mut stage = Stage::new();
    stage.picker = picker(&stage.gpu, stage.direction, 0);
    for first_key in [0, 1000] {
        stage
            .layer
            .sync((0..200).map(|key| (first_key + key, stage.square, Instance::default())))
            .unwrap();
        stage.frame();
        assert_eq!(stage.pick(0.0, 0.0), stage.layer.instances().handle_at(0));
    }
}

#[test]
fn a_destroyed_layer_leaves_nothing() {
    let mut stage = Stage::new();
    let first = layer(&stage.gpu, &stage.canvas);
    let mut cycle = |layer: MeshLayer| {
        stage.frame();
        layer.destroy();
        stage.frame();
        let mut next = super::layer(&stage.gpu, &stage.canvas);
        let textured = model([square(material(|m| m.texture = Some(half_clear())))]);
        let model = next.add_model(&textured, SOURCE).unwrap();
        next.add_texture(&solid(2, 2, RED)).unwrap();
        next.sync((0..100).map(|key| (key, model, Instance::default()))).unwrap();
        next.prepare(stage.camera).unwrap();
        (next, stage.gpu.live_resources())
    };
    let (second, resources) = cycle(first);
    assert_eq!(cycle(second).1, resources);
}

#[test]
fn a_list_whose_chunks_split_and_whose_buffer_grows_draws_each_instance_once() {
    let mut stage = Stage::new();
    let speck = |pixel: u32, z| {
        let [x, y] = pixel_center(pixel);
        at(x, y, z).matrix * Mat4::from_scale(Vec3::splat(0.1))
    };
    let put = |pixel| stage.put(tinted(placed(speck(pixel, pixel as f32 / 100.0)), WHITE, 0.5));
    let handles: Vec<_> = (0..SIZE * SIZE).map(put).collect();
    stage.frame();
    let first = stage.picture.clone();
    for pixel in 0..8 {
        let matrix = speck(pixel, pixel as f32 * 5.0 + 3.0);
        stage.layer.set(handles[pixel as usize], Instance::MATRIX, matrix).unwrap();
        assert!(stage.frame().view_bytes_uploaded <= 64 << 10);
        assert!(stage.picture == first, "after {pixel} moves");
    }
}

#[test]
fn an_outline_goes_round_an_instance_even_if_it_is_hidden() {
    let mut stage = Stage::new();
    stage.put(tinted(at(2.0, 2.0, 0.0), WHITE, 0.5));
    stage.frame();
    let object = stage.hit(2.0, 2.0).unwrap().object;
    stage.put(placed(at(0.0, 0.0, 1.0).matrix * Mat4::from_scale(Vec3::splat(8.0))));
    stage.frame();
    let Gpu { device, queue, .. } = &stage.gpu;
    let mut outline = Outline::new(device, queue, stage.canvas.format).unwrap();
    outline.prepare(&mut stage.picker, &[&stage.layer], &[object], [1.0, 0.0, 0.0, 1.0]).unwrap();
    stage.picture = stage.canvas.draw(&stage.gpu, |pass| outline.render(pass));
    let across = [-1.0, 0.875, 2.0, 3.125, 5.0];
    for shown in [across.map(|x| stage.color(x, 2.0)), across.map(|y| stage.color(2.0, y))] {
        assert_eq!(shown, [BLACK, RED, BLACK, RED, BLACK]);
    }
}

#[test]
fn an_instance_that_is_collapsed_to_a_point_or_a_line_is_in_no_lasso_but_a_flattened_one_is() {
    let mut stage = Stage::new();
    let flat = stage.square;
    let solid = stage.add(cube(&unlit()));
    let quarter = Mat4::from_cols(Vec4::NEG_Z, Vec4::Y, Vec4::X, Vec4::W);
    let crossed = stage.add([square(unlit()), square_at(quarter, unlit())]);
    let scale = |x, y, z| Mat4::from_scale(Vec3::new(x, y, z));
    let turn = Mat4::from_rotation_x(0.4) * Mat4::from_rotation_y(0.7);
    let corners = [[-7.0, -7.0], [7.0, -7.0], [0.0, 7.0]].map(|[x, y]| position(x, y));
    for (model, matrix, has_area) in [
        (solid, scale(0.0, 0.0, 0.0), false),
        (solid, scale(1.0, 0.0, 0.0), false),
        (solid, turn * scale(0.0, 1.0, 0.0) * turn, false),
        (flat, turn * scale(1.0, 0.0, 1.0), false),
        (crossed, scale(1.0, 0.0, 1.0), false),
        (solid, turn * scale(1.0, 1.0, 0.0) * turn, true),
        (flat, scale(1.0, 1.0, 0.0), true),
        (solid, turn * scale(1.0, 1e-20, 1e-20), true),
    ] {
        let handle = stage.layer.insert(model, placed(matrix)).unwrap();
        stage.frame();
        let mut lasso = Question::lasso(corners);
        lasso.through = true;
        assert_eq!(ask(&mut stage, lasso) == [handle], has_area, "{matrix}");
        stage.layer.remove(handle).unwrap();
    }
}
