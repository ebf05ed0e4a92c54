//! When a window of ids is drawn to be kept, how large it is, and what it may answer.

use std::time::Duration;

use becalm_picking::*;

use crate::host::Host;
use crate::scene::{Disc, Group, Kind, SIZE, view};
use crate::{at, clicks, named, seeded};

const MIB: u64 = 1 << 20;
const WALL: Source = Source::new(0);
const OTHERS: Source = Source::new(1);
const STARS: Source = Source::new(2);

fn area(window: &Window) -> u64 {
    u64::from(window.width() * window.height())
}

/// One point with no index, in a view of this size.
fn sized(size: [u32; 2], kept_bytes: u64) -> Host {
    let mut host =
        Host::keeping(kept_bytes, [Group::new(0, Kind::Points, [Disc::point([0, 0], 0.5)])]);
    host.view = view(size, ClipSpace::Wgpu, Rows::TopDown);
    host.frame();
    host
}

/// A wall, and two clouds with no index in front of it and behind it.
fn crowded(kept_bytes: u64) -> Host {
    let mut random = seeded();
    let mut cloud = |source: Source| {
        let dot =
            |_| Disc::point(SIZE.map(|side| random.u32(..side)), random.u32(3..6) as f32 / 8.0);
        Group::new(source.get(), Kind::Points, Vec::from_iter((0..60).map(dot)))
    };
    let wall = Group::new(WALL.get(), Kind::Solids, [Disc::wall(0.55)]);
    Host::keeping(kept_bytes, [wall, cloud(OTHERS), cloud(STARS)])
}

/// To and fro across the view, in steps of about 8 pixels.
fn path() -> impl Iterator<Item = [u32; 2]> {
    let bounce = |at: u32, side: u32| (at % (2 * side)).abs_diff(side).min(side - 1);
    (0..).map(move |step| [bounce(step * 7, SIZE[0]), bounce(step * 4, SIZE[1])])
}

fn roam(host: &mut Host) {
    path().take(30).for_each(|pixel| _ = host.hover(pixel));
}

#[test]
fn a_sweep_of_slow_picks_draws_the_whole_view_at_the_third_and_then_copies_small_tiles() {
    let mut host = sized([1920, 1080], PickerConfig::default().kept_bytes);
    (0..1000).for_each(|step| _ = host.hover([(400 + step * 8) % 1920, 500]));
    // Each is drawn with its padding and without.
    assert_eq!(host.windows[4..], [host.view.full_window(); 2]);
    assert!(host.picker.counters().kept_picks >= 750);
    assert!(host.copied.iter().all(|texels| texels * 16 <= 256 << 10));
    assert_eq!(host.picker.slow_pick(), Some((Source::new(0), Slow::NoIndex)));
    assert_eq!(host.picker.kept_picture(), Some(Target::SecondKept));

    host.frame();
    assert!(!host.picker.keeps_ids() && host.picker.kept_picture().is_none());
}

#[test]
fn quick_picks_earn_pixels_in_proportion_and_a_wait_behind_the_frame_earns_none() {
    let quick = Duration::from_micros(200);
    for hovers in [5, 30, 120] {
        let mut host = sized([3840, 2160], 64 * MIB);
        for step in 0..hovers {
            host.took = Some(if step == 0 || step == 3 { Duration::from_secs(2) } else { quick });
            host.hover([100 + step * 30, 500]);
        }
        let pixels: u64 = host.windows.iter().map(area).sum();
        assert!(pixels <= u64::from(hovers) * 10_100, "{pixels} for {hovers}");
        assert_eq!(host.picker.keeps_ids(), hovers > 5);
    }
}

#[test]
fn only_a_costly_part_with_no_index_has_an_indexed_one_drawn_in_a_large_window() {
    // What is inside bounds may cost anything.
    for (kind, took_us, keeps) in
        [(Kind::Points, 200, false), (Kind::Points, 50_000, true), (Kind::Solids, 50_000, false)]
    {
        let dots = Vec::from_iter((0..5000).map(|at| Disc::point([at % 100, at / 100], 0.5)));
        let square = Group::new(1, Kind::Solids, [Disc::new([5, 5], 0.25, 3.0)]);
        let mut host = Host::keeping(MIB, [Group::new(0, kind, dots).indexed(), square]);
        for (step, pixel) in path().take(300).enumerate() {
            let is_held_up = step == 1;
            host.took = Some(Duration::from_micros(if is_held_up { 300_000 } else { took_us }));
            host.hover(pixel);
        }
        assert_eq!(host.windows.iter().any(|window| area(window) > 81), keeps);
    }
}

#[test]
fn a_region_is_copied_from_the_kept_picture() {
    let [mut host, mut plain] = [MIB, 0].map(crowded);
    roam(&mut host);
    host.windows.clear();
    let question = Question::rect(LogicalRect::new(at([3, 2]), at([120, 60])));
    let expected = plain.ask(question.clone());
    assert!(expected.len() > 20 && host.ask(question) == expected && host.windows.is_empty());
}

#[test]
fn no_window_leaves_the_view_or_passes_the_budget() {
    let mut random = seeded();
    let mut spared = 0;
    for _ in 0..300 {
        let size = [(); 2].map(|()| 1 + random.u32(..600) / random.u32(1..12));
        let budget = random.u64(..4 * MIB) >> random.u32(..16);
        let mut host = sized(size, budget);
        (0..40).for_each(|_| _ = host.hover(size.map(|side| random.u32(..side))));
        spared += host.picker.counters().kept_picks;
        for window in &host.windows {
            assert_eq!(host.view.full_window().union(*window), host.view.full_window());
            assert!(area(window) <= 81 || area(window) * 32 <= budget);
        }
    }
    assert!(spared > 1000, "{spared}");
}

type Change = fn(&mut Host);

/// Each with how many passes the next 40 hovers may draw.
const CHANGES: [(Change, usize); 7] = [
    (|host| host.picker.set_radius_px(6).unwrap(), 0),
    (
        |host| {
            host.picker.set_radius_px(3).unwrap();
            host.picker.set_mode(STARS, Mode::Pickable { priority: 2 });
        },
        0,
    ),
    (|host| host.picker.set_padding_px(1.0).unwrap(), 8),
    (|host| host.picker.set_mode(WALL, Mode::Ignored), 8),
    (|host| host.picker.set_mode(OTHERS, Mode::Occluder), 8),
    (|host| host.groups[1].discs.iter_mut().for_each(|disc| disc.is_removed = true), 8),
    (
        |host| {
            host.groups[2].discs.iter_mut().for_each(|disc| disc.centre.x += 16.0);
            host.frame();
        },
        8,
    ),
];

#[test]
fn after_any_change_the_answers_are_those_of_a_picker_that_keeps_nothing() {
    for (change, most_passes) in CHANGES {
        let [mut host, mut plain] = [MIB, 0].map(crowded);
        roam(&mut host);
        change(&mut host);
        change(&mut plain);
        let before = host.windows.len();
        path().take(40).for_each(|pixel| assert_eq!(host.hover(pixel), plain.hover(pixel)));
        let passes = host.windows.len() - before;
        assert!(passes <= most_passes && plain.windows.len() >= 40, "{passes}");
    }
}

#[test]
fn a_change_while_a_window_is_in_flight_gives_them_too() {
    for (change, _) in CHANGES {
        let [mut host, mut plain] = [MIB, 0].map(crowded);
        host.hover([100, 50]);
        host.hover([104, 50]);
        host.picker.input(Input::Moved(at([110, 40])));
        host.submit();
        assert!(host.windows.last().is_some_and(|window| area(window) > 1000));
        change(&mut host);
        change(&mut plain);
        host.settle();
        assert_eq!(host.picker.hover(), plain.hover([110, 40]));
        path().take(12).for_each(|pixel| assert_eq!(host.hover(pixel), plain.hover(pixel)));
    }
}

#[test]
fn a_click_that_draws_a_window_to_keep_meets_a_change_as_a_single_pick_does() {
    let cases: [(Change, _); 3] = [
        (|host| host.picker.set_mode(WALL, Mode::Ignored), [None, Some([2, 0])]),
        (|host| host.picker.set_mode(OTHERS, Mode::default()), [Some([0, 0]), Some([1, 0])]),
        (|host| host.picker.set_padding_px(9.0).unwrap(), [Some([0, 0]), Some([2, 1])]),
    ];
    for (kept_bytes, (change, expected)) in
        [0, MIB].into_iter().flat_map(|it| cases.map(|case| (it, case)))
    {
        let wall = Group::new(0, Kind::Solids, [Disc::wall(0.5)]);
        let others = Group::new(1, Kind::Points, [Disc::point([15, 20], 0.2)]);
        let stars = [Disc::point([20, 20], 0.6), Disc::point([30, 20], 0.3)];
        let mut host =
            Host::keeping(kept_bytes, [wall, others, Group::new(2, Kind::Points, stars)]);
        host.picker.set_mode(OTHERS, Mode::Occluder);
        // After two hovers it is time for a window.
        host.hover([100, 50]);
        host.hover([101, 50]);

        // The first click is in flight when the change comes, and the second follows it.
        let mut clicked = Vec::new();
        for _ in 0..2 {
            host.tap([20, 20]);
            host.submit();
            change(&mut host);
            clicked.extend(clicks(&host.settle()));
        }
        assert_eq!(clicked, expected);
    }
}

#[test]
fn questions_copy_kept_ids_that_have_padding() {
    let mut host = sized([1920, 1080], PickerConfig::default().kept_bytes);
    let point = host.groups[0].object(0);
    for step in 0..50 {
        assert_eq!(host.ask(Question::at(at([100 + step * 700 % 1800, 500]))), []);
        assert_eq!(host.ask(Question::at(at([3, 0]))), [point]);
    }
    assert!(host.windows.len() <= 8, "{}", host.windows.len());
}

#[test]
fn a_question_sees_past_the_kept_padding_of_a_removed_point_also_if_a_frame_follows() {
    for draws_frame in [false, true] {
        let dots = [Disc::point([20, 20], 0.25), Disc::point([27, 20], 0.5)];
        let mut host = Host::keeping(MIB, [Group::new(0, Kind::Points, dots)]);
        (0..5).for_each(|step| _ = host.hover([110 + step, 50]));
        assert!(host.picker.keeps_ids());
        host.groups[0].discs[0].is_removed = true;
        host.picker.ask(Question::at(at([23, 20]))).unwrap();
        let drawn = host.windows.len();
        host.submit();
        assert_eq!(host.windows.len(), drawn);
        if draws_frame {
            host.frame();
        }
        let events = host.settle();
        let [Event::Answered { hits, .. }] = &events[..] else { panic!("{events:?}") };
        assert_eq!(hits.first().map(|hit| hit.object.index), Some(1), "{draws_frame}");
    }
}

#[test]
fn a_question_that_leaves_something_out_or_sees_through_is_drawn_anew() {
    let dots = [Disc::point([20, 20], 0.25), Disc::point([20, 20], 0.5)];
    let mut host = Host::keeping(MIB, [Group::new(0, Kind::Points, dots)]);
    let [front, back] = [0, 1].map(|index| host.groups[0].object(index));
    roam(&mut host);
    let [mut except, mut through] = [(); 2].map(|()| Question::at(at([20, 20])));
    except.except.push(front);
    through.through = true;
    assert_eq!((host.ask(except), host.ask(through)), (vec![back], vec![front, back]));
}

#[test]
fn an_indexed_scene_and_a_busy_one_draw_no_window_to_keep() {
    let mut indexed = crowded(MIB);
    indexed.groups = indexed.groups.into_iter().map(Group::indexed).collect();
    indexed.frame();
    roam(&mut indexed);

    let mut busy = crowded(MIB);
    for [x, y] in path().take(10) {
        busy.picker.input(Input::Left);
        busy.frame();
        busy.hover([x, y]);
        busy.hover([x, y / 2]);
    }
    for host in [indexed, busy] {
        assert_eq!(host.windows.iter().map(area).max(), Some(81));
    }
}

#[test]
fn a_window_to_keep_that_fails_is_tried_again_at_the_picks_own_size() {
    let mut host = Host::keeping(MIB, [Group::new(0, Kind::Solids, [Disc::wall(0.5)])]);
    host.hover([20, 20]);
    host.hover([21, 20]);
    host.tap([22, 20]);
    host.submit();
    host.fail(0);
    assert_eq!(clicks(&host.settle()), [Some([0, 0])]);
    assert_eq!(
        Vec::from_iter(host.windows.iter().map(|it| area(it) > 1)),
        [false, false, true, false]
    );
    assert_eq!(named(host.hover([23, 20])), Some([0, 0]));
}

#[test]
fn blended_surfaces_with_no_index_count_towards_a_window_and_regions_do_not() {
    let mut host = Host::keeping(MIB, [Group::new(0, Kind::Panes, [Disc::wall(0.5)])]);
    for _ in 0..9 {
        host.ask(Question::rect(LogicalRect::new(at([0, 0]), at([2, 2]))));
    }
    host.hover([20, 20]);
    assert_eq!(host.windows.iter().map(area).max(), Some(9));
    roam(&mut host);
    assert!(host.picker.counters().kept_picks > 20);
}
