//! Ids that are kept between two frames.

use std::cell::Cell;
use std::sync::Arc;

use becalm_renderer::picking::{
    Button, Event, Hit, Input, LogicalPos, LogicalRect, Mode, Object, Question, Source,
};
use becalm_renderer::{Cloud, Pick, Pickable, Picker, PickerConfig, PickerError, pickable};
use fastrand::Rng;

use crate::heap;
use crate::padding::WithBlock;
use crate::questions::answer;
use crate::stage::{SIZE, STARS, Stage, WALL, indexed, named, point};
use crate::support::{Gpu, seed};

const OTHERS: Source = Source::new(0);
const PLENTY: u64 = 1 << 20;
const DEFAULT_PADDING_PX: u32 = 4;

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

fn roam(stage: &mut Stage) {
    path().take(30).for_each(|[x, y]| _ = stage.hover(x, y));
}

/// A surface's depth may be rounded otherwise in another window.
fn found(hit: Option<Hit>) -> Option<(Object, f32)> {
    hit.map(|hit| (hit.object, hit.distance_px))
}

fn new_picker(stage: &Stage) -> Picker {
    let mut picker = Picker::new(&stage.gpu.device, &stage.gpu.queue, Default::default()).unwrap();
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
fn a_roaming_pointer_is_soon_answered_with_no_submission() {
    let mut stage = crowded(PLENTY);
    let mut plain = new_picker(&stage);
    assert_answers_as(&mut stage, &mut plain, 100);
    let counters = stage.picker.counters();
    assert!(counters.hover_picks - counters.kept_picks <= 5, "{counters:?}");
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
    stage.picker.update(&scene);
    assert!(!stage.picker.needs_poll());
    let events = std::iter::from_fn(|| stage.picker.next_event());
    assert_eq!(Vec::from_iter(events.filter_map(objects)), expected);
}

type Change = fn(&mut Stage, &mut Picker);

fn both(stage: &mut Stage, plain: &mut Picker, change: impl Fn(&mut Picker)) {
    change(&mut stage.picker);
    change(plain);
}

/// Each with how many of the next 40 hovers must still need no submission.
const CHANGES: [(Change, u64); 7] = [
    (|stage, plain| both(stage, plain, |it| it.set_radius_px(6).unwrap()), 40),
    (
        |stage, plain| {
            both(stage, plain, |it| it.set_radius_px(3).unwrap());
            both(stage, plain, |it| it.set_mode(STARS, Mode::Pickable { priority: 2 }));
        },
        40,
    ),
    (|stage, plain| both(stage, plain, |it| it.set_padding_px(1.0).unwrap()), 25),
    (|stage, plain| both(stage, plain, |it| it.set_mode(WALL, Mode::Ignored)), 25),
    (|stage, plain| both(stage, plain, |it| it.set_mode(OTHERS, Mode::Occluder)), 25),
    (|stage, _| _ = stage.points.remove(OTHERS), 25),
    (
        |stage, plain| {
            stage.settings.view_proj.w_axis.x += 0.25;
            stage.frame();
            *plain = new_picker(stage);
        },
        25,
    ),
];

#[test]
fn after_any_change_the_answers_are_those_of_a_new_picker() {
    for (change, least_kept) in CHANGES {
        let mut stage = crowded(PLENTY);
        roam(&mut stage);
        let mut plain = new_picker(&stage);
        change(&mut stage, &mut plain);
        let before = stage.picker.counters().kept_picks;
        assert_answers_as(&mut stage, &mut plain, 40);
        let kept = stage.picker.counters().kept_picks - before;
        assert!(kept >= least_kept, "{kept}");
    }
}

#[test]
fn a_change_while_a_window_is_in_flight_gives_them_too() {
    for (change, _) in CHANGES {
        let mut stage = crowded(PLENTY);
        stage.hover(100.0, 90.0);
        stage.hover(104.0, 90.0);
        stage.start_hover(110.0, 80.0);
        let mut plain = new_picker(&stage);
        change(&mut stage, &mut plain);
        stage.settle();
        let expected = stage.gpu.hover(&mut plain, &[&stage.points, &stage.walls], [110.0, 80.0]);
        assert_eq!(found(stage.picker.hover()), found(expected));
        assert_answers_as(&mut stage, &mut plain, 12);
    }
}

#[test]
fn a_click_that_draws_a_window_to_keep_meets_a_change_as_a_single_pick_does() {
    let changes: [fn(&mut Picker); 3] = [
        |picker| picker.set_mode(WALL, Mode::Ignored),
        |picker| picker.set_mode(OTHERS, Mode::default()),
        |picker| picker.set_padding_px(9.0).unwrap(),
    ];
    let expected = [
        [None, Some((STARS, 0))],
        [Some((WALL, 0)), Some((OTHERS, 0))],
        [Some((WALL, 0)), Some((STARS, 1))],
    ];
    for kept_bytes in [0, PLENTY] {
        for (change, expected) in changes.into_iter().zip(expected) {
            let mut stage = keeping(kept_bytes);
            stage.add_wall(WALL, 0, 50.0);
            stage.points.insert(OTHERS, Cloud::new(vec![point(15, 20, 20.0)])).unwrap();
            let stars = vec![point(20, 20, 60.0), point(30, 20, 30.0)];
            stage.points.insert(STARS, Cloud::new(stars)).unwrap();
            stage.picker.set_mode(OTHERS, Mode::Occluder);
            stage.frame();
            // After two hovers it is time for a window.
            stage.hover(100.0, 90.0);
            stage.hover(101.0, 90.0);

            // The first click is in flight when the change comes, and the second follows it.
            let mut clicks = Vec::new();
            for _ in 0..2 {
                let at = LogicalPos::new(20.0, 20.0);
                stage.picker.input(Input::Pressed(Button::Primary, at));
                stage.picker.input(Input::Released(Button::Primary, at));
                stage.update();
                change(&mut stage.picker);
                clicks.extend(stage.settle().into_iter().filter_map(|event| match event {
                    Event::Click { hit, .. } => Some(named(hit)),
                    _ => None,
                }));
            }
            assert_eq!(clicks, expected);
        }
    }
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
fn a_question_that_leaves_something_out_or_sees_through_is_drawn_anew() {
    let mut stage = keeping(PLENTY);
    stage.points.insert(STARS, Cloud::new(vec![point(20, 20, 10.0), point(20, 20, 20.0)])).unwrap();
    stage.frame();
    roam(&mut stage);
    let front = stage.hover(20.0, 20.0).unwrap().object;
    let [mut except, mut through] = [(); 2].map(|()| Question::at(LogicalPos::new(20.0, 20.0)));
    except.except.push(front);
    through.through = true;
    for (question, expected) in [(except, &[1][..]), (through, &[0, 1])] {
        let (hits, ..) =
            answer(&stage.gpu, &mut stage.picker, &[&stage.points, &stage.walls], question);
        assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.object.index)), expected);
    }
}

#[test]
fn an_indexed_scene_and_a_busy_one_keep_nothing() {
    let mut stage = keeping(PLENTY);
    stage
        .points
        .insert(STARS, indexed((0..12).map(|at| point(at * 10, at * 8, 5.0)).collect()))
        .unwrap();
    stage.frame();
    roam(&mut stage);
    assert_eq!(stage.picker.counters().kept_picks, 0);

    // A window that is drawn and never read would not show in the counters.
    let mut stage = crowded(PLENTY);
    let widest = Cell::new(0);
    let part = pickable(&[OTHERS, STARS], |pick| {
        widest.set(widest.get().max(pick.window().width()));
        stage.points.draw_ids(pick)
    });
    for [x, y] in path().take(10) {
        stage.picker.input(Input::Left);
        stage.picker.frame_drawn(stage.view(), &[&part]).unwrap();
        stage.gpu.hover(&mut stage.picker, &[&part], [x, y]);
        stage.gpu.hover(&mut stage.picker, &[&part], [x, y + 1.0]);
    }
    assert_eq!(widest.get(), 2 * DEFAULT_PADDING_PX + 1);
}

#[test]
fn a_small_budget_is_kept_to_and_the_targets_are_freed() {
    for budget in [10, 3000, 100_000] {
        let mut stage = crowded(budget);
        let mut plain = new_picker(&stage);
        assert_answers_as(&mut stage, &mut plain, 2);
        let resources = stage.gpu.live_resources();
        assert_answers_as(&mut stage, &mut plain, 60);
        assert_eq!(stage.gpu.live_resources(), resources);
        assert!(budget < 100_000 || stage.picker.counters().kept_picks > 15);

        // A change of padding frees the texels, and little else.
        let ((), freed) = heap::measure(|| stage.picker.set_padding_px(3.0).unwrap());
        let held = -freed.bytes as u64;
        assert!(held <= budget + 2000 && (budget < 100_000 || held > budget / 2), "{held}");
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
