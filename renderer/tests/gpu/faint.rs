//! A point that is too faint to be drawn takes no part in any pick.

use becalm_renderer::glam::Vec3;
use becalm_renderer::picking::{LogicalPos, LogicalRect, Question, Source};
use becalm_renderer::uniforms::{Bias, PointSettings};
use becalm_renderer::{Cloud, Point};

use crate::stage::{STARS, Stage, indexed, named, point, stars_in};

const FAINTEST: f32 = 1.0 / 8192.0;

fn weighing(mut point: Point, weight: f32) -> Point {
    point.weight = weight;
    point
}

fn through(mut question: Question) -> Question {
    question.through = true;
    question
}

fn stack(x: f32, y: f32) -> Question {
    through(Question::at(LogicalPos::new(x, y)))
}

fn everywhere() -> Question {
    Question::rect(LogicalRect::new(LogicalPos::new(0.0, 0.0), LogicalPos::new(128.0, 96.0)))
}

/// Point 0 is in front of point 1, and point 2 is by itself. The settings must leave only point 1 drawn.
#[track_caller]
fn only_the_second_is_found(weight: f32, edit: impl FnOnce(&mut PointSettings)) {
    let points = vec![
        weighing(point(20, 20, 10.0), weight),
        point(20, 20, 90.0),
        weighing(point(60, 20, 10.0), weight),
    ];
    let mut stage = Stage::new();
    edit(&mut stage.settings);
    for cloud in [indexed(points.clone()), Cloud::new(points)] {
        stage.points.insert(STARS, cloud).unwrap();
        stage.frame();
        // The second position is under padding alone.
        assert_eq!([20.0, 25.0].map(|x| stage.star_at(x, 20.0)), [Some(1); 2]);
        assert_eq!([60.0, 65.0].map(|x| stage.star_at(x, 20.0)), [None; 2]);
        for question in [stack(20.0, 20.0), everywhere(), through(everywhere())] {
            assert_eq!(stars_in(&mut stage, question), [1]);
        }
    }
}

#[test]
fn a_point_of_too_little_weight_is_in_no_pick() {
    for (bias, weight) in [(Bias::VMax, 0.0), (Bias::Schechter, 1e-4), (Bias::Angular, -1.0)] {
        only_the_second_is_found(weight, |settings| settings.bias = bias);
    }
}

#[test]
fn a_point_that_brightness_or_distance_makes_too_faint_is_in_no_pick() {
    only_the_second_is_found(0.01, |settings| {
        settings.bias = Bias::VMax;
        settings.brightness = 0.01;
    });
    only_the_second_is_found(1.0, |settings| {
        settings.depth_fade = true;
        settings.camera_position = point(20, 20, 90.0).position;
        settings.brightness = 2.0 * FAINTEST;
    });
}

#[test]
fn a_weight_counts_only_under_a_weighting_bias_and_as_it_was_drawn() {
    let front = point(20, 20, 10.0);
    let mut stage = Stage::showing(&[weighing(front, 0.0), point(20, 20, 50.0)]);
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
    assert_eq!(stars_in(&mut stage, through(everywhere())), [0, 1]);
    stage.settings.bias = Bias::VMax;
    stage.show(&[front, point(20, 20, 50.0)]);
    for (weight, before, after) in [(0.0, 0, 1), (1.0, 1, 0)] {
        stage.points.edit(STARS, &[(0, weighing(front, weight))]).unwrap();
        assert_eq!(stage.star_at(20.0, 20.0), Some(before));
        stage.frame();
        assert_eq!(stage.star_at(20.0, 20.0), Some(after));
    }
}

#[test]
fn faint_points_do_not_crowd_others_out_of_a_stack_or_slow_a_pick() {
    let mut stage = Stage::new();
    stage.settings.bias = Bias::VMax;
    let mut points = vec![weighing(point(20, 20, 10.0), 1e-5); 2000];
    points.push(point(20, 20, 50.0));
    stage.show(&points);
    assert_eq!((stage.star_at(20.0, 20.0), stage.picker.slow_pick()), (Some(2000), None));
    assert_eq!(stars_in(&mut stage, stack(20.0, 20.0)), [2000]);

    // No search could pass over so many, one by one.
    stage.settings.brightness = 0.0;
    stage.show(&vec![point(20, 20, 10.0); 200_000]);
    assert_eq!((stage.star_at(20.0, 20.0), stage.picker.slow_pick()), (None, None));
}

#[test]
fn a_search_passes_over_any_number_of_weightless_points_and_keeps_the_estimated_that_show() {
    let mut stage = Stage::new();
    stage.settings.bias = Bias::VMax;
    let mut points = vec![weighing(point(20, 20, 10.0), 0.0); 200_000];
    points[0] = point(20, 20, 50.0);
    stage.show(&points);
    assert_eq!((stage.star_at(20.0, 20.0), stage.picker.slow_pick()), (Some(0), None));

    let mut estimated = point(20, 20, 30.0);
    estimated.estimated = true;
    let mut stage = Stage::showing(&points[..3]);
    stage.points.edit(STARS, &[(2, estimated)]).unwrap();
    for (bias, real_only, shown) in
        [(Bias::VMax, false, 2), (Bias::VMax, true, 0), (Bias::None, true, 1)]
    {
        stage.settings.bias = bias;
        stage.settings.real_only = real_only;
        stage.frame();
        assert_eq!(stage.star_at(20.0, 20.0), Some(shown));
    }
}

#[test]
fn at_the_very_threshold_a_pick_names_what_the_picture_shows() {
    const BEHIND: Source = Source::new(1);
    let mut stage = Stage::new();
    stage.picker.set_padding_px(0.0).unwrap();
    stage.settings.bias = Bias::VMax;
    stage.settings.brightness = 0.7;
    stage.settings.depth_fade = true;
    stage.settings.camera_position = Vec3::new(3.3, -7.1, 11.7);
    let places: Vec<_> = (0..120).map(|at| [at % 12 * 10 + 5, at / 12 * 9 + 5]).collect();
    let at_depth = |depth| places.iter().map(move |&[x, y]| point(x, y, depth));
    let extent = point(5, 5, 10.0).position.distance(point(115, 86, 50.0).position) / 2.0;
    let barely = |(at, point): (i32, Point)| {
        let dimming = 1.0 + point.position.distance(stage.settings.camera_position) / extent;
        let nudge = 1.0 + (at % 7 - 3) as f32 * f32::EPSILON;
        weighing(point, FAINTEST * dimming / 0.7 * nudge)
    };
    // A point that is drawn, however faintly, hides the bright one behind it.
    let points: Vec<_> = (0..).zip(at_depth(10.0)).map(barely).chain(at_depth(50.0)).collect();
    // A cloud of another extent shares their draw.
    stage.points.insert(BEHIND, indexed(at_depth(90.0).collect())).unwrap();
    for cloud in [indexed(points.clone()), Cloud::new(points)] {
        stage.points.insert(STARS, cloud).unwrap();
        let picture = stage.frame();
        let mut drawn = 0;
        for (index, &[x, y]) in (0..).zip(&places) {
            let is_drawn = picture.at(x as u32, y as u32)[0] < 9;
            let shown = if is_drawn { index } else { index + 120 };
            assert_eq!(named(stage.hover(x as f32, y as f32)), Some((STARS, shown)));
            drawn += u32::from(is_drawn);
        }
        assert!((20..100).contains(&drawn), "{drawn} are drawn, so they miss the threshold");
    }
}
