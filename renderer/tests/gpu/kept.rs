//! Ids that are kept between two frames.

use std::cell::Cell;
use std::sync::Arc;

use becalm_renderer::picking::{
    Button, Event, Hit, Input, LogicalPos, LogicalRect, Object, Question, Source,
};
use becalm_renderer::{Cloud, Pick, Pickable, Picker, PickerConfig, PickerError, pickable};
use becalm_renderer::{Outline, TargetFormat, wgpu};
use fastrand::Rng;

use crate::padding::WithBlock;
use crate::stage::{SIZE, STARS, Stage, WALL, named, point};
use crate::support::{Gpu, seed, single_picks};

const OTHERS: Source = Source::new(0);
const PLENTY: u64 = 1 << 20;

fn keeping(kept_bytes: u64) -> Stage {
    let mut config = PickerConfig::default();
    config.kept_bytes = kept_bytes;
    Stage::on(Gpu::new(), config)
}

/// Two clouds with no index, in front of a wall and behind it, with many ties.
fn crowded(kept_bytes: u64) -> Stage {
    let mut stage = keeping(kept_bytes);
    let mut random = Rng::with_seed(seed());
    stage.add_wall(WALL, 0, 55.0);
    for source in [OTHERS, STARS] {
        let dot = |_| {
            let [x, y] = SIZE.map(|side| random.i32(0..side as i32));
            point(x, y, [40.0, 50.0, 60.0][random.usize(..3)])
        };
        stage.points.insert(source, Cloud::new((0..80).map(dot).collect())).unwrap();
    }
    stage.frame();
    stage
}

/// To and fro across the view, in steps of about 8 pixels.
fn path() -> impl Iterator<Item = [f32; 2]> {
    let bounce = |at: u32, side: u32| (at % (2 * side)).abs_diff(side).min(side - 1) as f32;
    (0..).map(move |step| [bounce(step * 7, SIZE[0]), bounce(step * 4, SIZE[1])])
}

/// A surface's depth may be rounded otherwise in another window.
fn found(hit: Option<Hit>) -> Option<(Object, f32)> {
    hit.map(|hit| (hit.object, hit.distance_px))
}

fn new_picker(stage: &Stage) -> Picker {
    let mut picker = Picker::new(&stage.gpu.device, &stage.gpu.queue, single_picks()).unwrap();
    picker.frame_drawn(stage.view(), &[&stage.points, &stage.walls]).unwrap();
    picker
}

#[track_caller]
fn assert_answers_as(stage: &mut Stage, plain: &mut Picker, hovers: usize) {
    for [x, y] in path().take(hovers) {
        let expected = stage.gpu.hover(plain, &[&stage.points, &stage.walls], [x, y]);
        assert_eq!(found(stage.hover(x, y)), found(expected), "at {x}, {y}");
    }
}

#[test]
fn a_roaming_pointer_is_soon_answered_from_tiles_and_regions_from_the_same_picture() {
    let mut stage = crowded(PickerConfig::default().kept_bytes);
    let mut plain = new_picker(&stage);
    assert_answers_as(&mut stage, &mut plain, 100);
    let counters = stage.picker.counters();
    assert!(counters.kept_picks > 70, "{counters:?}");
    assert_eq!(plain.counters().kept_picks, 0);

    let at = LogicalPos::new(64.0, 48.0);
    let rect = LogicalRect::new(LogicalPos::new(9.0, 5.0), at);
    let lasso = Question::lasso(vec![at, LogicalPos::new(3.0, 90.0), LogicalPos::new(9.0, 5.0)]);
    let scene: [&dyn Pickable; 2] = [&stage.points, &stage.walls];
    let ask = |picker: &mut Picker| {
        picker.input(Input::Pressed(Button::Primary, at));
        picker.input(Input::Released(Button::Primary, at));
        picker.select(rect);
        picker.ask(lasso.clone()).unwrap();
    };
    let objects = |event| match event {
        Event::Click { hit, .. } => Some(vec![hit.unwrap().object]),
        Event::Selected { objects, .. } | Event::Answered { objects, .. } => Some(objects),
        _ => None,
    };
    ask(&mut plain);
    let expected =
        Vec::from_iter(stage.gpu.settle(&mut plain, &scene).into_iter().filter_map(objects));
    assert!(expected.len() == 3 && expected.iter().all(|objects| !objects.is_empty()));

    ask(&mut stage.picker);
    let events = stage.gpu.settle(&mut stage.picker, &scene);
    assert_eq!(Vec::from_iter(events.into_iter().filter_map(objects)), expected);
    let [kept, drawn] = [&mut stage.picker, &mut plain].map(|picker| {
        let image = stage.gpu.read_texture::<[u32; 4]>(picker.id_image(&scene).unwrap().texture());
        Vec::from_iter(image.pixels.iter().map(|texel| texel[0]))
    });
    assert!(kept == drawn);
}

#[test]
fn once_ids_are_kept_nothing_is_drawn_for_a_hover_a_region_an_outline_or_the_id_image() {
    let mut stage = keeping(PLENTY);
    stage.add_wall(WALL, 0, 50.0);
    stage.frame();
    let turns = Cell::new(0);
    let draw = |pick: &mut Pick<'_>| {
        turns.update(|turns| turns + 1);
        stage.walls.draw_ids(pick)
    };
    let scene: &[&dyn Pickable] = &[&WithBlock(&pickable(&[WALL], draw), stage.walls.uniforms())];
    let picker = &mut stage.picker;
    picker.frame_drawn(picker.view().unwrap(), scene).unwrap();
    for at in path().take(30) {
        assert_eq!(named(stage.gpu.hover(picker, scene, at)), Some((WALL, 0)));
    }
    picker.select(LogicalRect::new(LogicalPos::default(), LogicalPos::new(120.0, 90.0)));
    assert!(
        matches!(&stage.gpu.settle(picker, scene)[..], [Event::Selected { objects, .. }] if objects.len() == 1)
    );
    assert!(picker.id_image(scene).is_some());
    let target = TargetFormat::without_depth(wgpu::TextureFormat::Rgba8Unorm, 1);
    let mut outline = Outline::new(&stage.gpu.device, &stage.gpu.queue, target).unwrap();
    let wall = picker.hover().unwrap().object;
    outline.prepare(picker, scene, &[wall], [1.0; 4]).unwrap();
    // However quick they are, three picks earn a view as small as this.
    assert!(turns.get() <= 4, "{turns:?}");
}

#[test]
fn points_that_only_a_larger_window_meets_are_kept_with_their_padding() {
    let mut stage = keeping(PLENTY);
    stage.add_wall(WALL, 0, 90.0);
    stage.show(&[point(40, 20, 50.0)]);
    // Like a host that culls by itself, it names its points only if they are near.
    let draw = |pick: &mut Pick<'_>| {
        stage.walls.draw_ids(pick)?;
        let reaches_star = pick.window().x() + pick.window().width() > 30;
        if reaches_star { stage.points.draw_ids(pick) } else { Ok(()) }
    };
    let part = WithBlock(&pickable(&[WALL, STARS], draw), stage.walls.uniforms());
    stage.picker.frame_drawn(stage.view(), &[&part]).unwrap();
    let mut hover = |x: u32| named(stage.gpu.hover(&mut stage.picker, &[&part], [x as f32, 20.0]));
    assert!((10..34).all(|x| hover(x) == Some((WALL, 0))));
    assert!((34..47).all(|x| hover(x) == Some((STARS, 0))));
    assert!(stage.picker.counters().kept_picks > 25);
}

#[test]
fn a_small_budget_gives_the_same_answers_and_the_next_frame_frees_what_was_kept() {
    for budget in [10, 3000, 100_000] {
        let mut stage = crowded(budget);
        let mut plain = new_picker(&stage);
        assert_answers_as(&mut stage, &mut plain, 60);
        assert!(budget < 100_000 || stage.picker.counters().kept_picks > 15);
        stage.picker.input(Input::Left);
        let resources = stage.gpu.live_resources();
        stage.frame();
        assert!(budget < 100_000 || stage.gpu.live_resources() < resources);
    }
}

#[test]
fn a_window_that_a_part_cannot_draw_or_that_wgpu_rejects_fails_no_pick() {
    type Failure = fn(&mut Pick<'_>) -> Result<(), PickerError>;
    let failures: [Failure; 2] = [
        |_| Err(PickerError::Overflow { bytes: 1, room: 0 }),
        |pick| {
            pick.pass().set_scissor_rect(0, 0, 9999, 9999);
            Ok(())
        },
    ];
    for fail in failures {
        let mut stage = keeping(PLENTY);
        stage.gpu.device.on_uncaptured_error(Arc::new(|_| {}));
        stage.add_wall(WALL, 0, 50.0);
        stage.frame();
        let failed = Cell::new(0);
        let draw = |pick: &mut Pick<'_>| {
            if pick.window().width() > 20 {
                failed.set(failed.get() + 1);
                return fail(pick);
            }
            stage.walls.draw_ids(pick)
        };
        let part = WithBlock(&pickable(&[WALL], draw), stage.walls.uniforms());
        stage.picker.frame_drawn(stage.view(), &[&part]).unwrap();
        for at in path().take(10) {
            assert_eq!(named(stage.gpu.hover(&mut stage.picker, &[&part], at)), Some((WALL, 0)));
        }
        assert!(failed.get() > 0 && stage.picker.counters().failed == 0);
    }
}
