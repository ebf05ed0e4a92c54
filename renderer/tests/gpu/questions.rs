//! What a tool asks for: picks on demand, stacks, lassos, presses and outlines.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use becalm_renderer::picking::{
    Button, DepthDirection, Event, Hit, Input, LogicalLength, LogicalPos, LogicalRect, Mode,
    Object, Question, Source,
};
use becalm_renderer::{
    Cloud, Outline, PickOverlay, Pickable, Picker, PickerError, Point, Slow, wgpu,
};

use crate::stage::{SIZE, STARS, Stage, WALL, indexed, named, point};
use crate::support::{Canvas, Gpu};

/// The hits, whether there are more, and the objects.
pub(crate) fn answer(
    gpu: &Gpu,
    picker: &mut Picker,
    scene: &[&dyn Pickable],
    question: Question,
) -> (Vec<Hit>, bool, Vec<Object>) {
    let asked = picker.ask(question).unwrap();
    match gpu.settle(picker, scene).pop() {
        Some(Event::Answered { ticket, hits, more, objects, .. }) if ticket == asked => {
            (hits, more, objects)
        }
        other => panic!("{other:?}"),
    }
}

/// The indices in the answer, and whether there are more.
fn ask(
    stage: &mut Stage,
    mut question: Question,
    edit: impl FnOnce(&mut Question),
) -> (Vec<u32>, bool) {
    edit(&mut question);
    let (hits, more, objects) =
        answer(&stage.gpu, &mut stage.picker, &[&stage.points, &stage.walls], question);
    (hits.iter().map(|hit| &hit.object).chain(&objects).map(|object| object.index).collect(), more)
}

fn at(x: f32, y: f32) -> Question {
    Question::at(LogicalPos::new(x, y))
}

fn everywhere() -> Question {
    Question::rect(LogicalRect::new(LogicalPos::new(-1e9, -1e9), LogicalPos::new(1e9, 1e9)))
}

#[test]
fn a_drop_target_is_found_behind_the_dragged_object_with_or_without_an_index() {
    let mut stage = Stage::new();
    let stars = [10.0, 20.0, 30.0].map(|depth| point(20, 20, depth));
    stage.picker.report_presses(true);
    for cloud in [indexed(stars.into()), Cloud::new(stars.into())] {
        stage.points.insert(STARS, cloud).unwrap();
        stage.frame();
        let [start, end] = [20.0, 60.0].map(|x| LogicalPos::new(x, 20.0));
        for input in [Input::Moved(end), Input::Pressed(Button::Primary, start), Input::Moved(end)]
        {
            stage.picker.input(input);
        }
        let [Event::Press { hit: Some(hit), .. }, Event::DragStart { hit: dragged, .. }] =
            stage.settle()[..]
        else {
            panic!()
        };
        assert_eq!((hit.object.index, dragged), (0, Some(hit)));
        let without = |question: &mut Question| question.except = vec![hit.object];
        assert_eq!(ask(&mut stage, at(20.0, 20.0), without).0, [1]);
        assert_eq!(ask(&mut stage, everywhere(), without).0, [1]);
        for question in [at(20.0, 20.0), everywhere()] {
            let through = ask(&mut stage, question, |question| {
                question.through = true;
                question.except = vec![hit.object];
            });
            assert_eq!(through, (vec![1, 2], false));
        }
        stage.picker.input(Input::Left);
        assert!(
            matches!(stage.settle()[..], [Event::DragEnd { hit: ended, cancelled: true, .. }] if ended == dragged)
        );
    }
}

#[test]
fn a_question_has_its_own_radius_and_leaves_hover_alone() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0), point(80, 60, 50.0)]);
    let hover = stage.hover(20.0, 20.0);
    assert_eq!(ask(&mut stage, at(95.0, 60.0), |_| {}).0, [0; 0]);
    assert_eq!(ask(&mut stage, at(95.0, 60.0), |question| question.radius_px = Some(9)).0, [1]);
    assert_eq!((stage.picker.hover(), stage.picker.counters().hover_picks), (hover, 1));
}

#[test]
fn a_deep_stack_keeps_the_nearest_and_takes_one_submission() {
    let depth = |index: i32| (index * 1237 % 5000) as f32 / 100.0 + 1.0;
    let mut stage =
        Stage::showing(&(0..5000).map(|index| point(20, 20, depth(index))).collect::<Vec<_>>());
    let mut question = at(20.0, 20.0);
    question.through = true;
    stage.picker.ask(question).unwrap();
    stage.update();
    stage.gpu.wait();
    stage.update();
    let Some(Event::Answered { hits, more: true, .. }) = stage.picker.next_event() else {
        panic!()
    };
    assert!(hits.iter().map(|hit| hit.object.index * 1237 % 5000).eq(0..256));
}

#[test]
fn a_stack_ends_at_an_occluder_even_of_a_part_that_cannot_list_its_objects() {
    let mut stage = Stage::new();
    stage.add_wall(WALL, 70, 25.0);
    stage.add_wall(WALL, 71, 26.0);
    stage.show(&[
        point(20, 20, 30.0),
        point(20, 20, 10.0),
        point(21, 20, 10.0),
        point(25, 20, 5.0),
    ]);
    for (mode, expected) in [(Mode::Occluder, &[1, 2][..]), (Mode::Ignored, &[1, 2, 0])] {
        stage.picker.set_mode(WALL, mode);
        assert_eq!(ask(&mut stage, at(20.0, 20.0), |question| question.through = true).0, expected);
    }
    let wider = |question: &mut Question| (question.through, question.radius_px) = (true, Some(3));
    assert_eq!(ask(&mut stage, at(20.0, 20.0), wider).0, [3, 1, 2, 0]);
}

#[test]
fn seeing_through_a_region_draws_nothing_and_obeys_modes_and_removals() {
    let mut stage =
        Stage::showing(&[point(20, 20, 30.0), point(20, 20, 10.0), point(20, 20, 101.0)]);
    let mut question = everywhere();
    question.through = true;
    stage.picker.ask(question.clone()).unwrap();
    stage.update();
    assert!(!stage.picker.needs_poll());
    assert!(matches!(&stage.settle()[..], [Event::Answered { objects, .. }] if objects.len() == 2));
    stage.picker.set_mode(STARS, Mode::Occluder);
    assert_eq!(ask(&mut stage, question.clone(), |_| {}).0, [0; 0]);
    stage.picker.set_mode(STARS, Mode::default());
    stage.points.remove(STARS);
    assert_eq!(ask(&mut stage, question, |_| {}).0, [0; 0]);
}

#[test]
fn a_lasso_with_no_area_holds_nothing() {
    let mut stage = Stage::showing(&[point(20, 20, 30.0)]);
    let corners = [10.5, 20.5, 30.5].map(|at| LogicalPos::new(at, at));
    for (count, through) in (0..=3).flat_map(|count| [(count, false), (count, true)]) {
        assert_eq!(
            ask(&mut stage, Question::lasso(&corners[..count]), |question| question.through =
                through)
            .0,
            [0; 0]
        );
    }
}

#[test]
fn a_finger_reaches_as_far_on_a_dense_screen() {
    let mut stage = Stage::new();
    stage.picker.set_touch_radius(LogicalLength(12.0)).unwrap();
    assert!(stage.picker.set_touch_radius(LogicalLength(f32::NAN)).is_err());
    for scale in [1.0, 2.0] {
        stage.scale = scale;
        stage.show(&[point(20, 20, 30.0)]);
        for (button, away, hits) in [
            (Button::Touch, 11.0, true),
            (Button::Touch, 14.0, false),
            (Button::Primary, 2.0, false),
        ] {
            // The padded disc ends at pixel 26.
            let position = LogicalPos::new(26.0 / scale + away, 20.0 / scale);
            stage.picker.input(Input::Pressed(button, position));
            stage.picker.input(Input::Released(button, position));
            assert!(
                matches!(stage.settle()[..], [Event::Click { hit, .. }] if hit.is_some() == hits)
            );
        }
        stage.picker.input(Input::Left);
    }
}

#[test]
fn a_narrowed_pick_that_an_occluder_spoils_is_answered_by_the_second_try_in_a_moving_scene() {
    let mut stage = Stage::new();
    let corners = [[0.0, 0.0], [34.0, 0.0], [34.0, 96.0]].map(|[x, y]| [x, y, -5.0].into());
    stage.walls.add(&stage.gpu, WALL, 0, corners);
    stage.picker.set_mode(WALL, Mode::Occluder);
    stage.picker.set_radius_px(15).unwrap();
    stage.show(&[point(25, 20, 30.0), point(44, 20, 30.0)]);
    stage.start_hover(25.0, 20.0);
    for (step, expected) in [(1.0, None), (2.0, Some((STARS, 1)))] {
        stage.points.edit(STARS, &[(0, point(25, 20, 30.0 + step))]).unwrap();
        stage.frame();
        stage.update();
        assert_eq!(named(stage.picker.hover()), expected);
    }
}

#[test]
fn a_source_of_higher_priority_brings_back_no_cliff_and_still_wins() {
    let mut stage = Stage::new();
    stage.walls.add(
        &stage.gpu,
        WALL,
        0,
        [[70.0, 0.0], [99.0, 0.0], [70.0, 96.0]].map(|[x, y]| [x, y, -90.0].into()),
    );
    let speck = |index: i32| {
        Point::new([
            50.0 + (index % 200) as f32 / 99.0,
            20.0 + (index / 200) as f32 / 99.0,
            -1.0 - (index % 977) as f32 / 20.0,
        ])
    };
    stage.show(&(0..40_000).map(speck).collect::<Vec<_>>());
    stage.picker.set_radius_px(15).unwrap();
    stage.picker.set_mode(WALL, Mode::Pickable { priority: 1 });
    stage.start_hover(51.0, 21.0);
    stage.gpu.wait();
    stage.update();
    assert_eq!(
        (stage.picker.hover().map(|hit| hit.object.source), stage.picker.slow_pick()),
        (Some(STARS), None)
    );
    assert_eq!(named(stage.hover(56.0, 21.0)), Some((WALL, 0)));
}

#[test]
fn a_wide_stack_in_a_low_viewport_fits_the_smallest_devices() {
    let mut stage = Stage::new();
    stage.viewport.height = 12;
    stage.show(&vec![point(64, 48, 50.0); 3000]);
    let (found, more) = ask(&mut stage, at(64.0, 6.0), |question| {
        question.through = true;
        question.radius_px = Some(31);
    });
    assert!(more && found.into_iter().eq(0..256));
}

/// Points at one place that two filters hide by turns, so that no node of their index is hidden by either.
fn hidden_by_turns(stage: &mut Stage, count: usize) -> Vec<becalm_renderer::Point> {
    stage.settings.real_only = true;
    stage.settings.bias = becalm_renderer::uniforms::Bias::VolumeLimited { abs_mag_limit: 0.5 };
    let mut pair = [point(20, 20, 30.0); 2];
    pair[0].estimated = true;
    pair[1].magnitude = 1.0;
    pair.repeat(count / 2)
}

#[test]
fn a_host_sees_why_a_pick_drew_everything() {
    let mut stage = Stage::new();
    let cloud = Cloud::new(vec![point(20, 20, 30.0)]);
    stage.points.insert(STARS, cloud.clone()).unwrap();
    stage.frame();
    assert_eq!(
        (stage.star_at(20.0, 20.0), stage.picker.slow_pick()),
        (Some(0), Some((STARS, Slow::NoIndex)))
    );
    cloud.build_index().unwrap();
    assert_eq!((stage.star_at(20.0, 20.0), stage.picker.slow_pick()), (Some(0), None));

    let hidden = hidden_by_turns(&mut stage, 200_000);
    stage.show(&hidden);
    assert_eq!(
        (stage.star_at(20.0, 20.0), stage.picker.slow_pick()),
        (None, Some((STARS, Slow::GaveUp)))
    );
}

#[test]
fn the_searches_of_one_pick_give_up_together() {
    let mut stage = Stage::new();
    let cloud = indexed(hidden_by_turns(&mut stage, 20_000));
    let last = Source::new(30);
    stage.points.insert(last, indexed(vec![point(20, 20, 40.0)])).unwrap();
    for (clouds, gives_up) in [(1, false), (20, true)] {
        for source in 0..clouds {
            stage.points.insert(Source::new(source), cloud.clone()).unwrap();
        }
        stage.frame();
        assert_eq!(named(stage.hover(20.0, 20.0)), Some((last, 0)));
        assert_eq!(stage.picker.slow_pick().map(|(_, why)| why), gives_up.then_some(Slow::GaveUp));
    }
    // A region's searches do not share their steps.
    let corner = LogicalPos::new(20.0, 20.0);
    stage.picker.select(LogicalRect::new(corner, corner));
    stage.settle();
    assert_eq!(stage.picker.slow_pick(), None);
}

#[test]
fn a_host_is_woken_when_a_pick_comes_back() {
    let mut stage = Stage::showing(&[point(20, 20, 30.0)]);
    let wakes = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&wakes);
    stage.picker.on_ready(move || _ = counter.fetch_add(1, Ordering::Relaxed));
    stage.start_hover(20.0, 20.0);
    stage.gpu.wait();
    assert_eq!(wakes.load(Ordering::Relaxed), 1);
    stage.update();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));
}

#[test]
fn an_outline_rings_its_objects_wherever_they_are_and_nothing_else() {
    let mut stage =
        Stage::showing(&[point(20, 20, 30.0), point(127, 70, 30.0), point(60, 20, 30.0)]);
    let objects = [[20.0, 20.0], [127.0, 70.0]].map(|[x, y]| stage.hover(x, y).unwrap().object);
    let mut outline =
        Outline::new(&stage.gpu.device, &stage.gpu.queue, stage.canvas.format).unwrap();
    let mut lit = |stage: &mut Stage, objects: &[Object]| {
        let prepared = outline.prepare(
            &mut stage.picker,
            &[&stage.points, &stage.walls],
            objects,
            [1.0, 0.0, 0.0, 1.0],
        );
        let image = stage.canvas.draw(&stage.gpu, |pass| outline.render(pass));
        (
            prepared,
            [20, 70].map(|y| {
                (0..SIZE[0]).filter(|&x| image.at(x, y) == [255, 0, 0, 255]).collect::<Vec<_>>()
            }),
        )
    };
    assert_eq!(lit(&mut stage, &objects[..1]), (Ok(()), [vec![16, 17, 23, 24], vec![]]));
    let both = [vec![16, 17, 23, 24], vec![123, 124]];
    assert_eq!(lit(&mut stage, &objects), (Ok(()), both.clone()));
    stage.points.append(STARS, &[point(5, 5, 5.0)]).unwrap();
    stage.points.prepare(&stage.settings).unwrap();
    assert_eq!(lit(&mut stage, &[]), (Err(PickerError::NeedsFrame), both));
    stage.frame();
    stage.points.remove(STARS);
    assert_eq!(lit(&mut stage, &objects), (Ok(()), [vec![], vec![]]));
}

#[test]
fn the_overlay_looks_the_same_on_a_target_that_does_not_encode() {
    let mut stage = Stage::showing(&[point(20, 20, 30.0)]);
    let [encoded, plain] = [wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Rgba8Unorm]
        .map(|format| {
            let canvas = Canvas::with_format(&stage.gpu, SIZE, DepthDirection::Standard, format, 1);
            let mut overlay = PickOverlay::new(&stage.gpu.device, canvas.format).unwrap();
            overlay.prepare(&mut stage.picker, &[&stage.points, &stage.walls]).unwrap();
            canvas.draw(&stage.gpu, |pass| overlay.render(pass)).at(20, 20)
        });
    assert!(encoded.iter().zip(plain).all(|(a, b)| a.abs_diff(b) <= 1), "{encoded:?} {plain:?}");
}
