//! Random scenes: the past leaves no trace, and culling changes no pick.

use std::cell::RefCell;

use becalm_renderer::glam::{EulerRot, Vec4};
use becalm_renderer::instancing::TextureLayer;
use becalm_renderer::{MeshView, Pickable};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use super::*;
use crate::support::seeded;

const MODELS: usize = 4;

#[derive(Clone, Debug)]
enum Step {
    Insert(usize, Instance),
    Remove(Index),
    /// Sets one attribute, by its number, to the value that it has in the instance.
    Set(Index, usize, Instance),
    Sync(Vec<Option<(usize, Instance)>>),
    ReplaceModel(usize),
    Camera(bool, Mat4),
    Compact,
    Prepare,
    /// Prepares a second view, so that the first misses these edits.
    PrepareOther,
}

fn models() -> [Model; MODELS] {
    let mut mask = half_masked();
    mask.double_sided = true;
    let beside = at(1.5, 0.0, 0.0).matrix;
    [
        model([square(unlit())]),
        model(cube(&Material::default())),
        model([square(mask), square_at(beside, Material::default())]),
        model([square(glass(0.5)), square_at(beside, unlit())]),
    ]
}

/// A layer with textures, and no models.
fn fresh_layer(stage: &Stage) -> MeshLayer {
    let mut layer = layer(&stage.gpu, &stage.canvas);
    for index in 0..12 {
        let texture =
            if index % 3 == 0 { half_clear() } else { solid(2, 3, [255, index * 20, 99]) };
        layer.add_texture(&texture).unwrap();
    }
    layer
}

fn turn() -> impl Strategy<Value = Mat4> {
    let angles = prop::array::uniform3(-3.0f32..3.0);
    prop_oneof![
        Just(Mat4::IDENTITY),
        angles.prop_map(|[a, b, c]| Mat4::from_euler(EulerRot::XYZ, a, b, c))
    ]
}

/// Many share a depth, since ties are where the order shows.
fn instance() -> impl Strategy<Value = Instance> {
    let scale =
        prop::array::uniform3(select(&[1.0, 1.0, 2.0, 2.0, 4.0, -1.0, -2.0, 0.25, 0.0][..]));
    let depth = select(&[0.0, 0.0, 0.0, 0.0, 2.0, -5.0, 7.5, 60.0, f32::NAN][..]);
    let matrix = (-10.0f32..10.0, -10.0f32..10.0, depth, scale, turn()).prop_map(
        |(x, y, z, scale, turn)| at(x, y, z).matrix * Mat4::from_scale(scale.into()) * turn,
    );
    let opacity = select(&[1.0, 1.0, 1.0, 0.7, 0.3, 0.0][..]);
    (matrix, opacity, 0..30u32, prop::array::uniform5(0.1f32..1.0)).prop_map(
        |(matrix, opacity, layer, [r, g, b, light, sky_light])| Instance {
            matrix,
            color: Vec3::new(r, g, b),
            opacity,
            light,
            sky_light,
            emissive: Vec4::new(b, r, g, light * 0.2),
            texture: TextureLayer::new(layer),
        },
    )
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let entry = || (0..MODELS, instance());
    let step = prop_oneof![
        34 => entry().prop_map(|(model, instance)| Step::Insert(model, instance)),
        8 => any::<Index>().prop_map(Step::Remove),
        30 => (any::<Index>(), 0..10usize, instance()).prop_map(|(at, key, to)| Step::Set(at, key, to)),
        2 => prop::collection::vec(prop::option::of(entry()), 0..20).prop_map(Step::Sync),
        1 => (0..MODELS).prop_map(Step::ReplaceModel),
        3 => (any::<bool>(), turn()).prop_map(|(flat, turn)| Step::Camera(flat, turn)),
        3 => Just(Step::Compact),
        15 => Just(Step::Prepare),
        15 => Just(Step::PrepareOther),
    ];
    prop::collection::vec(step, 40..160)
}

/// Gives the stage a new layer with this history, and returns its models.
fn replay(stage: &mut Stage, steps: &[Step]) -> [ModelId; MODELS] {
    stage.layer = fresh_layer(stage);
    stage.camera = perspective(stage.direction);
    let layer = &mut stage.layer;
    let mut ids = models().map(|model| layer.add_model(&model, SOURCE).unwrap());
    for step in steps {
        let handles: Vec<_> = layer.instances().handles().collect();
        match *step {
            Step::Remove(_) | Step::Set(..) if handles.is_empty() => Ok(()),
            Step::Insert(model, instance) => layer.insert(ids[model], instance).map(drop),
            Step::Remove(at) => layer.remove(*at.get(&handles)).map(drop),
            Step::Set(at, key, to) => match (*at.get(&handles), key) {
                (handle, 0) => layer.set(handle, Instance::COLOR, to.color),
                (handle, 1) => layer.set(handle, Instance::LIGHT, to.light),
                (handle, 2) => layer.set(handle, Instance::SKY_LIGHT, to.sky_light),
                (handle, 3) => layer.set(handle, Instance::EMISSIVE, to.emissive),
                (handle, 4 | 5) => layer.set(handle, Instance::TEXTURE, to.texture),
                (handle, 6 | 7) => layer.set(handle, Instance::OPACITY, to.opacity),
                (handle, _) => layer.set(handle, Instance::MATRIX, to.matrix),
            },
            Step::Sync(ref list) => layer.sync((0..).zip(list).filter_map(|(key, entry)| {
                entry.map(|(model, instance)| (key, ids[model], instance))
            })),
            Step::ReplaceModel(model) => {
                layer.remove_model(ids[model]).unwrap();
                layer.add_model(&models()[model], SOURCE).map(|id| ids[model] = id)
            }
            Step::Camera(flat, turn) => {
                stage.camera =
                    if flat { orthographic } else { perspective }(stage.direction) * turn;
                Ok(())
            }
            Step::Compact => {
                layer.compact();
                Ok(())
            }
            Step::PrepareOther => {
                layer.prepare_view(MeshView::new(1), orthographic(stage.direction)).map(drop)
            }
            Step::Prepare => layer.prepare(stage.camera).map(drop),
        }
        .unwrap();
    }
    stage.frame();
    ids
}

fn for_random_histories(cases: u32, check: impl Fn(&mut Stage, [ModelId; MODELS])) {
    let stages = RefCell::new(DIRECTIONS.map(Stage::with_direction));
    let run = |(direction, steps): (usize, Vec<Step>)| {
        let stage = &mut stages.borrow_mut()[direction];
        let ids = replay(stage, &steps);
        check(stage, ids);
        Ok(())
    };
    let config = ProptestConfig { max_shrink_iters: 64, ..seeded(cases) };
    TestRunner::new(config).run(&(0..2usize, steps()), run).unwrap();
}

#[test]
fn any_history_gives_the_picture_of_a_fresh_scene() {
    for_random_histories(24, |stage, ids| {
        let mut fresh = fresh_layer(stage);
        // Ties go by model, so the fresh layer gets its models in the same order.
        let mut pairs: Vec<_> = ids.into_iter().zip(models()).collect();
        pairs.sort_by_key(|(id, _)| *id);
        for (old, model) in pairs {
            let new = fresh.add_model(&model, SOURCE).unwrap();
            let handles = stage.layer.instances().handles();
            for handle in handles.filter(|&handle| stage.layer.model_of(handle) == Some(old)) {
                fresh.insert(new, stage.layer.instances().get(handle).unwrap()).unwrap();
            }
        }
        fresh.prepare(stage.camera).unwrap();
        assert!(stage.draw(&fresh) == stage.picture);
    });
}

#[test]
fn a_culled_pick_equals_one_that_draws_everything() {
    let hits = RefCell::new(0);
    for_random_histories(16, |stage, _| {
        let scene: [&dyn Pickable; 1] = [&stage.layer];
        // The small buffer overflows for some picks only.
        let mut pickers = [0, 24, 4096].map(|bytes| picker(&stage.gpu, stage.direction, bytes));
        for picker in &mut pickers {
            picker.frame_drawn(stage.view(), &scene).unwrap();
        }
        for probe in 0..32 {
            let pointer =
                [probe * 21 % SIZE, (probe * 38 + probe / 8) % SIZE].map(|at| at as f32 + 0.5);
            let [everything, some, culled] = pickers.each_mut().map(|picker| {
                picker.set_radius_px(probe % 4 / 3 * 5).unwrap();
                stage.gpu.hover(picker, &scene, pointer)
            });
            assert_eq!([some, culled], [everything; 2], "at {pointer:?}");
            *hits.borrow_mut() += usize::from(everything.is_some());
        }
    });
    assert!(hits.take() > 150, "too few hovers hit anything");
}

#[test]
fn picks_find_instances_that_move_arrive_and_leave_in_a_large_scene() {
    let mut stage = Stage::new();
    // One to a pixel, in an order that has nothing to do with their slots.
    let cell = |index: u32| pixel_center(index * 1237 % (SIZE * SIZE));
    let speck = |index| {
        let [x, y] = cell(index);
        placed(at(x, y, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.1)))
    };
    let mut handles: Vec<_> = (0..4000).map(|index| Some(stage.put(speck(index)))).collect();
    handles.resize(4096, None);
    for round in 0..3 {
        stage.frame();
        for index in (0..4096).step_by(41) {
            let [x, y] = cell(index);
            assert_eq!(stage.pick(x, y), handles[index as usize], "{index} in round {round}");
        }
        // The second round moves nearly all, and the others a few.
        let step = [82, 1, 82][round];
        if let Some(handle) = handles[41 * round].take() {
            stage.layer.remove(handle).unwrap();
        }
        for index in (0..4096 - 41).step_by(step) {
            handles.swap(index, index + 41);
        }
        for (index, handle) in (0..).zip(&mut handles) {
            match handle {
                Some(handle) => {
                    stage.layer.set(*handle, Instance::MATRIX, speck(index).matrix).unwrap()
                }
                None if index % 2 == 0 => *handle = Some(stage.put(speck(index))),
                None => {}
            }
        }
        stage.frame();
        stage.camera *= at(0.0, 0.0, 0.5).matrix;
    }
}
