//! Large models and crowds: a pick draws little of them, and answers as if it drew everything.

use becalm_renderer::glam::{EulerRot, Quat};
use becalm_renderer::picking::Mode;
use becalm_renderer::{Pickable, Slow};
use fastrand::Rng;

use super::gauge::Gauge;
use super::*;
use crate::heap;

/// A square of side 2 that faces +z, cut into `2 * side * side` triangles in a random order.
fn sheet(side: u32, matrix: Mat4, material: Material) -> Primitive {
    let vertex = |index: u32| {
        let uv = [index % (side + 1), index / (side + 1)].map(|at| at as f32 / side as f32);
        let position = Vec3::new(uv[0] * 2.0 - 1.0, uv[1] * 2.0 - 1.0, 0.0);
        let mut vertex = Vertex::new(matrix.transform_point3(position));
        vertex.uv = uv;
        vertex
    };
    let pair = |at: u32| [[at, at + 1, at + side + 1], [at + 1, at + side + 2, at + side + 1]];
    let mut triangles: Vec<_> =
        (0..side * side).flat_map(|cell| pair(cell + cell / side)).collect();
    Rng::with_seed(1).shuffle(&mut triangles);
    let vertices = (0..(side + 1).pow(2)).map(vertex).collect();
    Primitive::new(vertices, triangles.into_flattened(), material).unwrap()
}

#[test]
fn a_narrowed_pick_equals_one_that_draws_everything() {
    let mut rng = Rng::with_seed(crate::support::seed());
    let across = Mat4::from_rotation_y(1.0);
    let mut hits = 0;
    let models = [
        model([
            sheet(8, Mat4::IDENTITY, unlit()),
            sheet(10, across, material(|m| m.double_sided = true)),
        ]),
        model([sheet(9, Mat4::IDENTITY, half_masked()), sheet(6, across, unlit())]),
        model([sheet(7, Mat4::IDENTITY, glass(0.5)), sheet(7, across, glass(0.5))]),
        model(cube(&unlit())),
    ];
    for direction in DIRECTIONS {
        let mut stage = Stage::with_direction(direction);
        let sources = [SOURCE, SOURCE, SOURCE, Source::new(4)];
        let ids: Vec<_> =
            (0..4).map(|at| stage.layer.add_model(&models[at], sources[at]).unwrap()).collect();
        let flip = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
        let cameras =
            [orthographic(direction), perspective(direction), flip * perspective(direction)];
        for (camera, size) in cameras.into_iter().flat_map(|camera| [(camera, 4.0), (camera, 0.4)])
        {
            let mut list = Vec::new();
            for key in 0..90u64 {
                // Few are translucent, or one of those would be on top everywhere.
                let model = if key % 30 == 0 { 2 } else { [0, 0, 1, 3][key as usize % 4] };
                let opacity = if key % 50 == 1 { 0.5 } else { 1.0 };
                let instance = Instance { opacity, ..placed(anywhere(&mut rng, size)) };
                list.push((key, ids[model], instance));
            }
            stage.camera = camera;
            stage.layer.sync(list).unwrap();
            stage.frame();
            // An edit that is not drawn yet must not move the triangles that a pick searches.
            for handle in stage.layer.instances().handles().step_by(2).collect::<Vec<_>>() {
                stage.layer.set(handle, Instance::MATRIX, at(50.0, 0.0, 0.0).matrix).unwrap();
            }
            let mut pickers = [0, 1 << 16].map(|bytes| picker(&stage.gpu, direction, bytes));
            for probe in 0..12 {
                let pointer = [(); 2].map(|()| rng.u32(18..46) as f32 + 0.5);
                let [everything, narrowed] = pickers.each_mut().map(|picker| {
                    picker.frame_drawn(stage.view(), &[&stage.layer]).unwrap();
                    picker.set_radius_px(probe % 2 * 7).unwrap();
                    picker.set_mode(sources[3], Mode::Pickable { priority: probe as i32 % 3 - 1 });
                    stage.gpu.hover(picker, &[&stage.layer], pointer)
                });
                assert_eq!(narrowed, everything, "at {pointer:?}");
                hits += usize::from(everything.is_some());
            }
        }
    }
    assert!(hits > 80, "{hits}");
}

/// Crowds in which most instances are translucent, and a layer of opaque ones that cuts through them.
#[test]
fn a_narrowed_pick_among_translucent_instances_equals_one_that_draws_everything() {
    let mut rng = Rng::with_seed(crate::support::seed());
    let mut half_glass = glass(0.5);
    half_glass.texture = Some(half_clear());
    let pane = |z: u8| square_at(at(0.0, 0.0, f32::from(z % 3) / 2.0).matrix, blended(WHITE));
    let models = [
        model(cube(&unlit())),
        model([sheet(3, Mat4::IDENTITY, glass(0.5))]),
        model([square(half_glass)]),
        model([square(glass(0.0))]),
        model([square(half_masked()), square_at(Mat4::from_rotation_y(1.0), glass(0.5))]),
        model((0..18).map(pane)),
    ];
    let mut hits_on_glass = 0;
    for direction in DIRECTIONS {
        let mut stage = Stage::with_direction(direction);
        let ids = models.each_ref().map(|model| stage.layer.add_model(model, SOURCE).unwrap());
        let holes = stage.layer.add_texture(&half_clear()).unwrap();
        let mut walls = layer(&stage.gpu, &stage.canvas);
        let wall = walls.add_model(&model([square(unlit())]), Source::new(4)).unwrap();
        let slant = Mat4::from_rotation_y(0.7) * Mat4::from_scale(Vec3::splat(6.0));
        walls.insert(wall, placed(at(0.0, 0.0, 3.0).matrix * slant)).unwrap();
        for camera in [orthographic(direction), perspective(direction)] {
            for key in 0..60 {
                let mut instance = placed(anywhere(&mut rng, 2.0));
                instance.opacity = if key % 7 == 0 { 1.0 } else { 0.5 };
                if key % 5 == 0 {
                    instance.texture = holes;
                }
                stage.layer.insert(ids[key % ids.len()], instance).unwrap();
            }
            stage.camera = camera;
            stage.frame();
            walls.prepare(camera).unwrap();
            stage.draw(&walls);
            // Edits that are not drawn yet.
            for handle in stage.layer.instances().handles().step_by(11).collect::<Vec<_>>() {
                stage.layer.set(handle, Instance::MATRIX, anywhere(&mut rng, 2.0)).unwrap();
            }
            let scene: [&dyn Pickable; 2] = [&stage.layer, &walls];
            let mut pickers = [0, 1 << 16].map(|bytes| picker(&stage.gpu, direction, bytes));
            for probe in 0..60 {
                let pointer = [(); 2].map(|()| rng.u32(16..48) as f32 + 0.5);
                let [everything, narrowed] = pickers.each_mut().map(|picker| {
                    picker.frame_drawn(stage.view(), &scene).unwrap();
                    picker.set_radius_px(if probe % 4 == 0 { 3 } else { 0 }).unwrap();
                    stage.gpu.hover(picker, &scene, pointer)
                });
                assert_eq!(narrowed, everything, "at {pointer:?}");
                hits_on_glass += usize::from(narrowed.is_some_and(|it| it.object.source == SOURCE));
            }
        }
    }
    assert!((60..220).contains(&hits_on_glass), "{hits_on_glass} of 240");
}

/// Turns, perhaps mirrors, and puts a model of this size near the middle of the view.
fn anywhere(rng: &mut Rng, size: f32) -> Mat4 {
    let mut signed = || rng.f32() * 2.0 - 1.0;
    let scale = Vec3::new(signed().signum(), 1.0, 1.0) * size;
    let turn = Quat::from_euler(EulerRot::XYZ, signed() * 3.0, signed(), signed());
    let place = Vec3::new(signed(), signed(), signed()) * (2.0 + size);
    Mat4::from_scale_rotation_translation(scale, turn, place)
}

#[test]
fn a_pick_through_a_row_of_translucent_boxes_draws_only_the_last() {
    let mut stage = Stage::new();
    let models = [(); 5].map(|()| stage.add(cube(&unlit())));
    let mut last = None;
    for row in 0..40u8 {
        let faded = tinted(at(0.0, 0.0, f32::from(row) * 2.0 - 40.0), WHITE, 0.5);
        last = stage.layer.insert(models[usize::from(row) % 5], faded).ok();
    }
    stage.frame();
    let gauge = Gauge::default();
    let scene: [&dyn Pickable; 2] = [&stage.layer, &gauge];
    stage.picker.frame_drawn(stage.view(), &scene).unwrap();
    let hit = stage.gpu.hover(&mut stage.picker, &scene, pixel(0.375, 0.875)).unwrap();
    assert_eq!(stage.layer.handle_of(&hit.object), last);
    assert_eq!(gauge.instances.get(), 1);
}

#[test]
fn a_pick_stops_at_the_first_detailed_model_that_covers_the_pointer() {
    let mut stage = Stage::new();
    let wall = stage.add([sheet(8, Mat4::from_scale(Vec3::new(8.0, 8.0, 1.0)), unlit())]);
    // Each is deeper behind the last than its bounds reach.
    let thin = Mat4::from_scale(Vec3::new(1.0, 1.0, 0.0));
    stage.camera *= Mat4::from_scale(Vec3::new(1.0, 1.0, 0.01));
    let walls: Vec<_> = (0..100u8)
        .map(|row| {
            stage
                .layer
                .insert(wall, placed(at(0.0, 0.0, f32::from(row) * 30.0).matrix * thin))
                .unwrap()
        })
        .collect();
    stage.frame();
    let gauge = Gauge::default();
    let scene: [&dyn Pickable; 2] = [&stage.layer, &gauge];
    stage.picker.frame_drawn(stage.view(), &scene).unwrap();
    stage.picker.set_radius_px(10).unwrap();
    let hit = stage.gpu.hover(&mut stage.picker, &scene, pixel(0.375, 0.625)).unwrap();
    assert_eq!(stage.layer.handle_of(&hit.object), Some(walls[99]));
    assert_eq!(gauge.instances.get(), 1);
    assert_eq!(gauge.reach_px.get(), 1);
}

#[test]
fn a_pick_that_draws_everything_says_so() {
    let mut stage = Stage::new();
    stage.put(Instance::default());
    for (bytes, slow) in [(1024, None), (0, Some((SOURCE, Slow::Overflow)))] {
        stage.picker = picker(&stage.gpu, stage.direction, bytes);
        stage.frame();
        assert!(stage.pick(0.0, 0.0).is_some());
        assert_eq!(stage.picker.slow_pick(), slow);
    }
    let speck = placed(at(0.1, 0.1, 1.0).matrix * Mat4::from_scale(Vec3::splat(1e-3)));
    stage.layer.sync((0..21_000).map(|key| (key, stage.square, speck))).unwrap();
    stage.picker = picker(&stage.gpu, stage.direction, 1 << 20);
    stage.frame();
    assert!(stage.pick(0.1, 0.1).is_some());
    assert_eq!(stage.picker.slow_pick(), Some((SOURCE, Slow::GaveUp)));
}

#[test]
fn a_models_index_takes_32_bytes_a_triangle_and_a_small_ones_half_that() {
    let mut stage = Stage::new();
    let [tiny, small, large] = [1, 5, 100].map(|side| {
        let model = model([sheet(side, Mat4::IDENTITY, unlit())]);
        let mut add = || {
            stage.layer.add_model(&model, SOURCE).unwrap();
            stage.gpu.queue.submit([]);
            stage.gpu.wait();
        };
        // Now and then one of wgpu's own tables grows too.
        (0..4).map(|_| heap::measure(&mut add).1.bytes).min().unwrap()
    });
    // On GL, wgpu holds a little more for each model.
    let slack = 200;
    assert!(small < tiny + 50 * 16 + slack && large < tiny + 20_000 * 32, "{tiny} {small} {large}");
}

#[test]
fn a_detailed_model_that_does_not_show_hides_nothing_from_a_pick() {
    let mut stage = Stage::new();
    let wide = Mat4::from_scale(Vec3::new(8.0, 8.0, 1.0));
    let mut clear = masked(0.5);
    clear.base_color[3] = 0.0;
    let [solid, cut_out] = [unlit(), clear].map(|material| stage.add([sheet(24, wide, material)]));
    let behind = stage.put(placed(at(0.0, 0.0, -40.0).matrix * wide));
    let mirror = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let back = Mat4::from_rotation_y(std::f32::consts::PI);
    for camera in [Mat4::IDENTITY, mirror] {
        stage.camera = camera * orthographic(stage.direction);
        for (model, matrix) in [(solid, back), (solid, back * mirror), (cut_out, Mat4::IDENTITY)] {
            stage.layer.sync([(0, model, placed(matrix))]).unwrap();
            stage.frame();
            assert_eq!([0.125, 0.375, 0.875].map(|x| stage.pick(x, 0.375)), [Some(behind); 3]);
        }
    }
}

#[test]
fn a_crowd_that_is_ignored_makes_no_search_give_up() {
    let mut stage = Stage::new();
    let crowd = Source::new(4);
    let model = stage.layer.add_model(&model([square(unlit())]), crowd).unwrap();
    let speck = placed(at(0.1, 0.1, 1.0).matrix * Mat4::from_scale(Vec3::splat(1e-3)));
    stage.layer.sync((0..25_000).map(|key| (key, model, speck))).unwrap();
    let behind = stage.put(Instance::default());
    stage.picker.set_mode(crowd, Mode::Ignored);
    stage.frame();
    assert_eq!((stage.pick(0.1, 0.1), stage.picker.slow_pick()), (Some(behind), None));
}
