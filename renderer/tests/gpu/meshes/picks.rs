//! A pick answers for the picture on screen.

use becalm_renderer::Pickable;
use becalm_renderer::picking::{Button, Event, Input, LogicalRect, Mode};

use super::*;

#[test]
fn an_instance_replaced_during_a_pick_is_no_hit_and_nor_is_its_successor() {
    let mut stage = Stage::new();
    let old = stage.put(Instance::default());
    stage.frame();
    let middle = position(0.0, 0.0);
    for input in [
        Input::Moved(middle),
        Input::Pressed(Button::Primary, middle),
        Input::Released(Button::Primary, middle),
    ] {
        stage.picker.input(input);
    }
    stage.picker.update(&[&stage.layer]);
    assert!(stage.picker.needs_poll());
    stage.layer.remove(old).unwrap();
    let new = stage.put(Instance::default());
    assert_eq!(new.slot(), old.slot());

    let events = stage.gpu.settle(&mut stage.picker, &[&stage.layer]);
    assert!(matches!(events[..], [Event::Click { hit: None, .. }]), "{events:?}");
    assert_eq!(stage.pick(0.0, 0.0), None);
    stage.frame();
    assert_eq!(stage.pick(0.0, 0.0), Some(new));
}

#[test]
fn a_pick_that_draws_everything_names_the_successor_in_a_slot() {
    let mut stage = Stage::new();
    stage.picker = picker(&stage.gpu, stage.direction, 0);
    for opacity in [1.0, 0.5] {
        let instance = tinted(Instance::default(), WHITE, opacity);
        for _ in 0..2 {
            let handle = stage.put(instance);
            stage.frame();
            assert_eq!(stage.pick(0.0, 0.0), Some(handle));
            stage.layer.remove(handle).unwrap();
        }
    }
}

#[test]
fn hover_follows_what_moves_under_a_still_pointer() {
    let mut stage = Stage::new();
    let [a, b] = [0.0, 5.0].map(|x| stage.put(at(x, 0.0, 0.0)));
    stage.frame();
    assert_eq!(stage.pick(0.0, 0.0), Some(a));
    let hover_after_a_frame = |stage: &mut Stage| {
        let before = stage.picker.counters().hover_picks;
        stage.frame();
        stage.gpu.settle(&mut stage.picker, &[&stage.layer]);
        assert_eq!(stage.picker.counters().hover_picks, before + 1);
        stage.picker.hover().and_then(|hit| stage.layer.handle_of(&hit.object))
    };
    stage.layer.set(a, Instance::MATRIX, at(0.0, 5.0, 0.0).matrix).unwrap();
    assert_eq!(hover_after_a_frame(&mut stage), None);
    stage.camera *= at(-5.0, 0.0, 0.0).matrix;
    assert_eq!(hover_after_a_frame(&mut stage), Some(b));
}

#[test]
fn edits_move_no_pick_until_they_are_drawn() {
    let mut stage = Stage::new();
    let [moved, faded] = [-4.0, 4.0].map(|x| stage.put(at(x, 0.0, 0.0)));
    stage.frame();
    let revision = stage.layer.revision();
    stage.layer.set(moved, Instance::MATRIX, Mat4::IDENTITY).unwrap();
    stage.layer.set(faded, Instance::OPACITY, 0.0).unwrap();
    let model = stage.add([square(unlit())]);
    for _ in 0..100 {
        stage.layer.insert(model, at(-4.0, 0.0, 1.0)).unwrap();
    }
    assert_eq!(stage.layer.revision(), revision);
    assert_eq!([-4.0, 0.0, 4.0].map(|x| stage.pick(x, 0.0)), [Some(moved), None, Some(faded)]);

    stage.layer.prepare(stage.camera).unwrap();
    let picks = stage.picker.counters().hover_picks;
    assert_eq!(stage.pick(0.0, 0.0), None);
    assert_eq!(stage.picker.counters().hover_picks, picks, "requests wait for the frame");
    stage.frame();
    assert_eq!([0.0, 4.0].map(|x| stage.pick(x, 0.0)), [Some(moved), None]);
}

#[test]
fn each_kind_of_edit_moves_the_revision_and_a_new_camera_does_not() {
    let mut stage = Stage::new();
    let other = stage.add([square(unlit())]);
    let green = tinted(Instance::default(), GREEN, 1.0);
    let edits: [&dyn Fn(&mut Stage); 4] = [
        &|stage| stage.layer.sync([(0, stage.square, Instance::default())]).unwrap(),
        &|stage| stage.layer.sync([(0, stage.square, green)]).unwrap(),
        &|stage| stage.layer.sync([(0, other, green)]).unwrap(),
        &|stage| _ = stage.layer.add_texture(&half_clear()).unwrap(),
    ];
    for edit in edits {
        let before = stage.layer.revision();
        edit(&mut stage);
        stage.frame();
        let after = stage.layer.revision();
        stage.frame();
        assert!(after != before && stage.layer.revision() == after);
    }
    let before = stage.layer.revision();
    stage.camera *= Mat4::from_rotation_z(0.1);
    stage.frame();
    assert_eq!(stage.layer.revision(), before);
}

#[test]
fn a_hit_lies_on_the_surface() {
    let slope =
        at(0.0, 0.0, -1.0).matrix * Mat4::from_rotation_y(0.6) * Mat4::from_scale(Vec3::splat(7.0));
    for direction in DIRECTIONS {
        let mut stage = Stage::with_direction(direction);
        stage.put(placed(slope));
        for camera in [orthographic(direction), perspective(direction)] {
            stage.camera = camera;
            stage.frame();
            // These are the centres of pixels.
            for [x, y] in [[0.125, 0.125], [-2.875, 3.125], [2.125, -1.875]] {
                let position = stage.hit(x, y).unwrap().position;
                assert!(slope.inverse().transform_point3(position).z.abs() < 1e-3, "{position}");
                let shown = camera.project_point3(position) * 8.0;
                assert!((shown.x - x).hypot(shown.y - y) < 1e-3, "{shown}");
            }
        }
    }
}

#[test]
fn a_source_can_hide_others_or_be_seen_through() {
    let mut stage = Stage::new();
    let walls = Source::new(4);
    let wall = stage.layer.add_model(&model([square(unlit())]), walls).unwrap();
    let behind = stage.put(Instance::default());
    let in_front = stage.layer.insert(wall, at(0.0, 0.0, 1.0)).unwrap();
    stage.layer.insert(wall, tinted(at(0.0, 0.0, 0.5), WHITE, 0.5)).unwrap();
    for candidate_bytes in [1024, 0] {
        stage.picker = picker(&stage.gpu, stage.direction, candidate_bytes);
        stage.frame();
        for (mode, hit) in [
            (Mode::Occluder, None),
            (Mode::Ignored, Some(behind)),
            (Mode::default(), Some(in_front)),
        ] {
            stage.picker.set_mode(walls, mode);
            assert_eq!(stage.pick(0.0, 0.0), hit);
        }
    }
    let mut foreign = stage.hit(0.0, 0.0).unwrap().object;
    foreign.source = SOURCE;
    assert_eq!(stage.layer.handle_of(&foreign), None);
}

#[test]
fn a_rectangle_finds_the_instances_visible_in_it() {
    let mut stage = Stage::new();
    let [left, right, _hidden, _outside] =
        [at(-5.5, 3.0, 0.0), at(2.0, 6.5, 0.0), at(2.0, 6.5, -1.0), at(0.0, -4.0, 0.0)]
            .map(|instance| stage.put(instance));
    stage.frame();
    stage.picker.select(LogicalRect::new(position(-5.0, 6.0), position(5.0, 1.0)));
    let events = stage.gpu.settle(&mut stage.picker, &[&stage.layer]);
    let [Event::Selected { objects, .. }] = &events[..] else { panic!("{events:?}") };
    let handles: Vec<_> = objects.iter().map(|object| stage.layer.handle_of(object)).collect();
    assert_eq!(handles, [Some(left), Some(right)]);
}
