//! Radii, stacks and lassos.

use becalm_picking::*;

use crate::host::Host;
use crate::scene::{Disc, Group, Kind, stars};
use crate::{at, clicks};

fn through(pixel: [u32; 2]) -> Question {
    let mut question = Question::at(at(pixel));
    question.through = true;
    question
}

#[test]
fn a_question_at_a_position_has_the_radius_of_a_click_unless_it_has_its_own() {
    let mut host = Host::showing([Group::new(0, Kind::Solids, [Disc::new([20, 20], 0.5, 4.0)])]);
    let object = host.groups[0].object(0);
    for radius_px in [5, 200] {
        host.picker.set_radius_px(radius_px).unwrap();
        host.tap([27, 20]);
        assert_eq!(clicks(&host.settle()), [Some([0, 0])]);
        for through in [false, true] {
            let mut question = Question::at(at([27, 20]));
            question.through = through;
            assert_eq!(host.ask(question.clone()), [object]);
            question.radius_px = Some(2);
            assert_eq!(host.ask(question), []);
        }
    }
}

#[test]
fn a_finger_has_a_radius_of_its_own() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.picker.set_touch_radius(LogicalLength(12.0)).unwrap();
    // The padded disc ends at pixel 26.
    host.tap([38, 20]);
    host.tap([39, 20]);
    assert_eq!((clicks(&host.settle()), host.hover([38, 20])), (vec![Some([0, 0]), None], None));
}

#[test]
fn a_deep_stack_keeps_the_nearest_and_says_that_there_are_more() {
    // All but the last 10 are beside the pixel, and those come last in the order of drawing.
    let mut discs = vec![Disc::point([90, 20], 0.75); 3000];
    discs.extend([Disc::point([20, 20], 0.25); 10]);
    let mut host = Host::showing([Group::new(0, Kind::Points, discs)]);
    host.picker.ask(through([20, 20])).unwrap();
    let events = host.settle();
    let [Event::Answered { hits, more: true, .. }] = &events[..] else { panic!("{events:?}") };
    assert!(hits.iter().map(|hit| hit.object.index).eq(3000..3010));
}

#[test]
fn a_part_that_cannot_list_its_objects_fails_a_stack_unless_it_is_no_hit_anyway() {
    let mut walls = Group::new(1, Kind::Solids, [Disc::wall(0.875), Disc::wall(0.25)]);
    walls.lists_objects = false;
    let mut host = Host::showing([stars(&[[20, 20]]), walls]);
    host.picker.ask(through([20, 20])).unwrap();
    let events = host.settle();
    let [Event::Failed { reason, .. }] = &events[..] else { panic!("{events:?}") };
    assert!(reason.contains("source 1") && reason.contains("objects_at"), "{reason}");

    for (mode, count) in [(Mode::Occluder, 0), (Mode::Ignored, 1)] {
        host.picker.set_mode(Source::new(1), mode);
        assert_eq!(host.ask(through([20, 20])).len(), count);
    }
}

#[test]
fn a_part_that_draws_what_is_left_out_fails_the_question() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    host.groups[0].unindexed = vec![0];
    let mut question = Question::at(at([20, 20]));
    question.except.push(host.groups[0].object(0));
    host.picker.ask(question).unwrap();
    let events = host.settle();
    let [Event::Failed { reason, .. }] = &events[..] else { panic!("{events:?}") };
    assert!(reason.contains("source 0") && reason.contains("left_out"), "{reason}");
}

#[test]
fn what_has_no_depth_test_and_writes_depth_stays_before_what_is_drawn_later_behind_it() {
    let wall = |source, depth| Group::new(source, Kind::Solids, [Disc::wall(depth)]);
    for (writes_depth, order) in [(true, [2, 0, 1]), (false, [2, 1, 0])] {
        let mut handle = wall(0, 0.5);
        handle.rule = Some(Rule::Always { writes_depth });
        let mut host = Host::showing([handle, wall(1, 0.75), wall(2, 0.25)]);
        let stack = host.ask(through([20, 20]));
        assert_eq!(Vec::from_iter(stack.iter().map(|it| it.source.get())), order);
    }
}

#[test]
fn a_lasso_takes_a_visible_object_by_its_centre_if_its_part_gives_one() {
    let mut host = Host::showing([stars(&[[20, 20], [31, 20]])]);
    let lasso = Question::rect(LogicalRect::new(at([10, 10]), at([30, 30])));
    for (judges_by_centre, count) in [(false, 2), (true, 1)] {
        host.groups[0].judges_by_centre = judges_by_centre;
        assert_eq!(host.ask(lasso.clone()).len(), count);
    }
}

#[test]
fn leaving_out_a_removed_object_spares_the_one_that_took_its_index() {
    let mut host = Host::showing([stars(&[[20, 20]])]);
    let mut question = Question::at(at([20, 20]));
    question.except.push(IdLayout::default().name(Source::new(0), 0, 7).unwrap());
    assert_eq!(host.ask(question), [host.groups[0].object(0)]);
}
