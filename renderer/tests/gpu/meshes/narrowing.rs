//! Large models and crowds: a pick draws little of them, and answers as if it drew everything.

use becalm_renderer::glam::{EulerRot, Quat};
use becalm_renderer::picking::{Mode, Object};
use becalm_renderer::{AlphaMode, Pick, Pickable, PickerError, Slow};
use fastrand::Rng;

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
    let holes = material(|m| {
        (m.alpha_mode, m.texture) = (AlphaMode::Mask { cutoff: 0.5 }, Some(half_clear()))
    });
    let glass = material(|m| (m.alpha_mode, m.base_color[3]) = (AlphaMode::Blend, 0.5));
    let (across, mut hits) = (Mat4::from_rotation_y(1.0), 0);
    let models = [
        model([
            sheet(8, Mat4::IDENTITY, unlit()),
            sheet(10, across, material(|m| m.double_sided = true)),
        ]),
        model([sheet(9, Mat4::IDENTITY, holes), sheet(6, across, unlit())]),
        model([sheet(7, Mat4::IDENTITY, glass.clone()), sheet(7, across, glass)]),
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
            let mut signed = || rng.f32() * 2.0 - 1.0;
            let list: Vec<_> = (0..90u64)
                .map(|key| {
                    let scale = Vec3::new(signed().signum(), 1.0, 1.0) * size;
                    let turn = Quat::from_euler(EulerRot::XYZ, signed() * 3.0, signed(), signed());
                    let place = Vec3::new(signed(), signed(), signed()) * (2.0 + size);
                    let matrix = Mat4::from_scale_rotation_translation(scale, turn, place);
                    // Few are translucent, or one of those would be on top everywhere.
                    let model = if key % 30 == 0 { 2 } else { [0, 0, 1, 3][key as usize % 4] };
                    (
                        key,
                        ids[model],
                        tinted(placed(matrix), WHITE, if key % 50 == 1 { 0.5 } else { 1.0 }),
                    )
                })
                .collect();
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

/// Notes how many instances the parts before it have bound, and how wide the pick still is.
#[derive(Default)]
struct Tally(std::cell::Cell<[u32; 2]>);

impl Pickable for Tally {
    fn uniforms(&self) -> &[u8] {
        &[]
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let used = pick.config().candidate_bytes - pick.candidate_room() as u64;
        self.0.set([used as u32 / 8, pick.reach().width()]);
        Ok(())
    }

    fn contains(&self, _: &Object) -> bool {
        false
    }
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
    let tally = Tally::default();
    let scene: [&dyn Pickable; 2] = [&stage.layer, &tally];
    stage.picker.frame_drawn(stage.view(), &scene).unwrap();
    stage.picker.set_radius_px(10).unwrap();
    let hit = stage.gpu.hover(&mut stage.picker, &scene, pixel(0.375, 0.625)).unwrap();
    assert_eq!((stage.layer.handle_of(&hit.object), tally.0.get()), (Some(walls[99]), [1, 1]));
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
fn a_models_index_takes_32_bytes_a_triangle_and_a_small_model_has_none() {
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
    assert!(small < tiny + 50 * 16 && large < tiny + 20_000 * 32, "{tiny} {small} {large}");
}

#[test]
fn a_detailed_model_that_does_not_show_hides_nothing_from_a_pick() {
    let mut stage = Stage::new();
    let wide = Mat4::from_scale(Vec3::new(8.0, 8.0, 1.0));
    let clear =
        material(|m| (m.alpha_mode, m.base_color[3]) = (AlphaMode::Mask { cutoff: 0.5 }, 0.0));
    let [solid, cut_out] = [unlit(), clear].map(|material| stage.add([sheet(24, wide, material)]));
    let behind = stage.put(placed(at(0.0, 0.0, -40.0).matrix * wide));
    let (mirror, back) =
        (Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)), Mat4::from_rotation_y(std::f32::consts::PI));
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
    let (mut stage, crowd) = (Stage::new(), Source::new(4));
    let model = stage.layer.add_model(&model([square(unlit())]), crowd).unwrap();
    let speck = placed(at(0.1, 0.1, 1.0).matrix * Mat4::from_scale(Vec3::splat(1e-3)));
    stage.layer.sync((0..25_000).map(|key| (key, model, speck))).unwrap();
    let behind = stage.put(Instance::default());
    stage.picker.set_mode(crowd, Mode::Ignored);
    stage.frame();
    assert_eq!((stage.pick(0.1, 0.1), stage.picker.slow_pick()), (Some(behind), None));
}
