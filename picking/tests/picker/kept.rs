//! When a window of ids is drawn to be kept, how large it is, and what it may answer.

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
fn a_sweep_draws_the_whole_view_after_a_few_small_windows() {
    let mut host = sized([1920, 1080], 64 * MIB);
    (0..1000).for_each(|step| _ = host.hover([(400 + step * 8) % 1920, 500]));
    assert!(host.picker.counters().kept_picks >= 995);
    assert_eq!(host.windows.last(), Some(&host.view.full_window()));
}

#[test]
fn the_first_five_picks_of_a_frame_stay_small_however_the_pointer_jumps() {
    let mut host = sized([1920, 1080], 64 * MIB);
    (0..5).for_each(|step| _ = host.hover([100 + step * 400, 500]));
    // Each is drawn with its padding and without.
    assert!(host.windows.iter().map(area).sum::<u64>() < 2 * 80 * 80);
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

/// Each with how many of the next 40 hovers must still draw nothing.
const CHANGES: [(Change, u64); 7] = [
    (|host| host.picker.set_radius_px(6).unwrap(), 40),
    (
        |host| {
            host.picker.set_radius_px(3).unwrap();
            host.picker.set_mode(STARS, Mode::Pickable { priority: 2 });
        },
        40,
    ),
    (|host| host.picker.set_padding_px(1.0).unwrap(), 25),
    (|host| host.picker.set_mode(WALL, Mode::Ignored), 25),
    (|host| host.picker.set_mode(OTHERS, Mode::Occluder), 25),
    (|host| host.groups[1].discs.iter_mut().for_each(|disc| disc.is_removed = true), 25),
    (
        |host| {
            host.groups[2].discs.iter_mut().for_each(|disc| disc.centre.x += 16.0);
            host.frame();
        },
        25,
    ),
];

#[test]
fn after_any_change_the_answers_are_those_of_a_picker_that_keeps_nothing() {
    for (change, least_kept) in CHANGES {
        let [mut host, mut plain] = [MIB, 0].map(crowded);
        roam(&mut host);
        change(&mut host);
        change(&mut plain);
        let before = host.picker.counters().kept_picks;
        path().take(40).for_each(|pixel| assert_eq!(host.hover(pixel), plain.hover(pixel)));
        let kept = host.picker.counters().kept_picks - before;
        assert!(kept >= least_kept && plain.picker.counters().kept_picks == 0, "{kept}");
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
