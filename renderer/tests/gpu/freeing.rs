//! What the picker and the point layer let go of is freed, which on WebGPU means destroyed.

use becalm_renderer::picking::{Event, LogicalPos, LogicalRect, Object, Question};
use becalm_renderer::{Outline, Point};

use crate::stage::{STARS, Stage, indexed, point};

fn row(count: i32) -> Vec<Point> {
    (0..count).map(|at| point(5 + at % 12 * 10, 5 + at / 12 % 9 * 10, 5.0)).collect()
}

/// Asserts that the last four rounds leave no more alive than the first four, which fill caches.
fn assert_flat(stage: &mut Stage, mut round: impl FnMut(&mut Stage, i32)) {
    let mut alive = Vec::new();
    for number in 0..8 {
        round(stage, number);
        stage.gpu.wait();
        alive.push(stage.gpu.live_resources());
    }
    assert!(alive[4..].iter().max() <= alive[..4].iter().max(), "{alive:?}");
}

fn ask_everything(stage: &mut Stage, number: i32) {
    let corner = LogicalPos::new(120.0 - number as f32, 90.0);
    let rect = LogicalRect::new(LogicalPos::default(), corner);
    stage.picker.select(rect);
    stage.picker.ask(Question::rect(rect)).unwrap();
    let mut stack = Question::at(LogicalPos::new(5.5, 5.5));
    stack.through = true;
    stack.radius_px = Some(number as u32);
    stage.picker.ask(stack).unwrap();
    let events = stage.settle();
    let is_answer = |event: &Event| match event {
        Event::Selected { objects, .. } => !objects.is_empty(),
        Event::Answered { hits, objects, .. } => !(hits.is_empty() && objects.is_empty()),
        _ => false,
    };
    assert!(events.len() == 3 && events.iter().all(is_answer), "{events:?}");
}

#[test]
fn answered_selections_and_questions_leave_nothing() {
    assert_flat(&mut Stage::showing(&row(50)), ask_everything);
}

#[test]
fn clouds_that_are_removed_replaced_or_outgrown_leave_nothing() {
    assert_flat(&mut Stage::new(), |stage, number| {
        stage.show(&row(10));
        stage.show(&row(20));
        stage.points.set_points(STARS, indexed(row(500 + number))).unwrap();
        stage.frame();
        stage.points.append(STARS, &row(3000)).unwrap();
        stage.frame();
        stage.points.remove(STARS);
        stage.frame();
    });
}

#[test]
fn outlines_of_any_size_leave_nothing() {
    let mut stage = Stage::showing(&row(108));
    let Stage { gpu, canvas, .. } = &stage;
    let mut outline = Outline::new(&gpu.device, &gpu.queue, canvas.format).unwrap();
    let mut star = |at: i32| stage.hover(5.5 + at as f32 * 10.0, 5.5 + at as f32 * 10.0).unwrap();
    let stars: Vec<Object> = (0..9).map(|at| star(at).object).collect();
    assert_flat(&mut stage, |stage, number| {
        let scene = [&stage.points as _, &stage.walls as _];
        for objects in [&stars[..1], &stars[..number as usize + 2]] {
            outline.prepare(&mut stage.picker, &scene, objects, [1.0; 4]).unwrap();
        }
    });
}

#[test]
fn destroying_frees_all_that_the_picker_a_layer_and_an_outline_made() {
    let mut host = Stage::new();
    let gpu = host.gpu.clone();
    assert_flat(&mut host, |host, number| {
        let mut stage = Stage::on(gpu.clone(), Default::default());
        stage.show(&row(50));
        ask_everything(&mut stage, number);
        let star = stage.hover(5.5, 5.5).unwrap().object;
        let mut outline = Outline::new(&gpu.device, &gpu.queue, host.canvas.format).unwrap();
        let scene = [&stage.points as _, &stage.walls as _];
        outline.prepare(&mut stage.picker, &scene, &[star], [1.0; 4]).unwrap();
        stage.start_hover(15.5, 5.5);

        outline.destroy();
        stage.picker.destroy();
        stage.points.destroy();
        stage.canvas.destroy();
    });
}
