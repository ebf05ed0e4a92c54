//! Random scenes, settings and graphics APIs, against the oracle.

use std::collections::{BTreeMap, VecDeque};

use becalm_picking::*;
use fastrand::Rng;

use crate::host::Host;
use crate::oracle::{Oracle, Rules};
use crate::scene::{Group, SIZE, view};
use crate::{at, seeded};

const SOURCES: u32 = 4;

fn groups(random: &mut Rng, order: Order) -> Vec<Group> {
    let mut groups = Vec::from_iter((0..SOURCES).map(|source| Group::random(random, source)));
    // With no depth buffer nothing is drawn out of turn.
    groups.retain(|group| order == Order::Depth || group.drawn_by() != Rule::Blended);
    groups
}

fn rules(random: &mut Rng, config: PickerConfig) -> Rules {
    // Clicks are narrowed only where all that shows can be hit, and has one priority.
    let is_level = random.u8(..3) == 0;
    let mode = |source| match random.u8(..10) {
        0 => (Source::new(source), Mode::Ignored),
        1 | 2 if !is_level => (Source::new(source), Mode::Occluder),
        3..7 if !is_level => (Source::new(source), Mode::Pickable { priority: random.i32(-1..3) }),
        _ => (Source::new(source), Mode::default()),
    };
    Rules {
        config,
        modes: (0..SOURCES).map(mode).collect(),
        radius_px: random.choice([0, 0, 2, 9, 14]).unwrap(),
        padding_px: random.choice([0.0, 1.5, 4.0, 4.0]).unwrap(),
    }
}

fn host(random: &mut Rng) -> (Host, Rules) {
    let mut config = PickerConfig::default();
    config.depth = random.choice([DepthDirection::Standard, DepthDirection::Reversed]).unwrap();
    config.order = random.choice([Order::Depth, Order::Depth, Order::Painter]).unwrap();
    config.kept_bytes = random.choice([0, 0, 20_000, 1 << 20]).unwrap();
    config.candidate_bytes = random.choice([200, 1 << 20, 1 << 20]).unwrap();
    let clip_space =
        random.choice([ClipSpace::Wgpu, ClipSpace::OpenGl, ClipSpace::Vulkan]).unwrap();
    let rows = random.choice([Rows::TopDown, Rows::BottomUp]).unwrap();
    let mut host = Host::new(config, view(SIZE, clip_space, rows), groups(random, config.order));
    host.took = random.choice([None, host.took, host.took]).unwrap();
    let rules = rules(random, config);
    rules.apply(&mut host.picker);
    host.frame();
    (host, rules)
}

/// Mostly near a disc.
fn pixel(random: &mut Rng, groups: &[Group]) -> [u32; 2] {
    let discs = Vec::from_iter(groups.iter().flat_map(|group| &group.discs));
    let Some(disc) = random.choice(discs) else { return SIZE.map(|side| random.u32(..side)) };
    let away_px = random.choice([2, 12]).unwrap();
    [0, 1].map(|axis| {
        let near = disc.centre[axis] as i32 + random.i32(-away_px..=away_px);
        near.clamp(0, SIZE[axis] as i32 - 1) as u32
    })
}

fn remove_one(random: &mut Rng, host: &mut Host) {
    let hovered = host.picker.hover().map(|hit| hit.object);
    for group in &mut host.groups {
        let own = hovered.filter(|object| object.source == group.source);
        let index = own.map_or(random.usize(..200), |object| object.index as usize);
        if let Some(disc) = group.discs.get_mut(index) {
            disc.is_removed = true;
        }
    }
}

#[test]
fn hovers_and_clicks_get_what_the_picture_owes_them() {
    let random = &mut seeded();
    let mut tally: BTreeMap<&str, u64> = BTreeMap::new();
    for scene in 0..600 {
        let (mut host, mut rules) = host(random);
        for _ in 0..24 {
            match random.u8(..12) {
                0 => remove_one(random, &mut host),
                1 => rules = self::rules(random, rules.config),
                _ => {}
            }
            rules.apply(&mut host.picker);
            let pixel = pixel(random, &host.groups);
            let owed = Oracle { groups: &host.groups, rules: &rules, except: &[] }.hit(pixel);
            assert_eq!(host.hover(pixel), owed, "scene {scene} at {pixel:?}: {rules:?}");

            host.tap(pixel);
            let events = host.settle();
            let is_owed = matches!(events.last(), Some(Event::Click { hit, .. }) if *hit == owed);
            assert!(is_owed, "scene {scene} at {pixel:?}: {events:?}, not {owed:?}");
            let kind =
                owed.map_or("miss", |hit| if hit.distance_px > 0.0 { "beside" } else { "on" });
            *tally.entry(kind).or_default() += 1;
        }
        *tally.entry("kept").or_default() += host.picker.counters().kept_picks;
    }
    assert!(tally.len() == 4 && tally.values().all(|&count| count > 300), "{tally:?}");
}

#[test]
fn questions_get_what_the_scene_owes_them() {
    let random = &mut seeded();
    let mut found = [0; 4];
    for scene in 0..120 {
        let (mut host, rules) = host(random);
        remove_one(random, &mut host);
        for _ in 0..3 {
            let pixel = pixel(random, &host.groups);
            let hovered = host.hover(pixel).map(|hit| hit.object);
            let except = Vec::from_iter(hovered.filter(|_| random.bool()));
            // No disc's centre lies on these edges.
            let [left, top] = pixel.map(|at| at.saturating_sub(9) as f32 + 0.1);
            let to = LogicalPos::new((left + 19.8).min(127.9), (top + 14.8).min(63.9));
            let rect = LogicalRect::new(LogicalPos::new(left, top), to);
            let window = host.view.window_in(rect).unwrap();

            let oracle = Oracle { groups: &host.groups, rules: &rules, except: &except };
            let mut stack = Question::at(at(pixel));
            stack.radius_px = Some(0);
            let cases = [
                (
                    Question::at(at(pixel)),
                    false,
                    Vec::from_iter(oracle.hit(pixel).map(|it| it.object)),
                ),
                (stack, true, oracle.stack(pixel)),
                (Question::rect(rect), false, oracle.visible(window)),
                (Question::rect(rect), true, oracle.inside(rect)),
            ];
            for (kind, (mut question, through, owed)) in cases.into_iter().enumerate() {
                question.through = through;
                question.except.clone_from(&except);
                assert_eq!(host.ask(question), owed, "scene {scene}, kind {kind} at {pixel:?}");
                found[kind] += usize::from(!owed.is_empty());
            }
        }
    }
    assert!(found.iter().all(|&count| count > 80), "{found:?}");
}

#[test]
fn with_late_and_failed_readbacks_every_click_ends_once_and_answers_for_its_own_frame() {
    let random = &mut seeded();
    let mut hits = 0;
    let mut failures = 0;
    for scene in 0..150 {
        let (mut host, rules) = host(random);
        let mut owed = VecDeque::new();
        let mut check = |events: Vec<Event>, owed: &mut VecDeque<Option<Hit>>| {
            for event in events {
                match event {
                    Event::Click { hit, .. } => {
                        assert_eq!(Some(hit), owed.pop_front(), "scene {scene}");
                        hits += usize::from(hit.is_some());
                    }
                    Event::Failed { purpose: Purpose::Click(..), .. } => {
                        assert!(owed.pop_front().is_some());
                        failures += 1;
                    }
                    _ => {}
                }
            }
        };
        for _ in 0..60 {
            let pixel = pixel(random, &host.groups);
            let flying = host.flying.len();
            match random.u8(..10) {
                0 | 1 => host.picker.input(Input::Moved(at(pixel))),
                // A fifth would wait for room, and so maybe for another frame.
                2..=4 if owed.len() < 4 => {
                    host.tap(pixel);
                    owed.push_back(
                        Oracle { groups: &host.groups, rules: &rules, except: &[] }.hit(pixel),
                    );
                }
                5 => {
                    for group in &mut host.groups {
                        *group = group.scattered(random);
                    }
                    host.frame();
                }
                6 if flying > 0 => host.fail(random.usize(..flying)),
                _ if flying > 0 => host.land(random.usize(..flying)),
                _ => {}
            }
            host.submit();
            check(host.events(), &mut owed);
        }
        check(host.settle(), &mut owed);
        assert!(owed.is_empty() && host.picker.is_idle());
        let pixel = pixel(random, &host.groups);
        let owed = Oracle { groups: &host.groups, rules: &rules, except: &[] }.hit(pixel);
        assert_eq!(host.hover(pixel), owed, "scene {scene}");
    }
    assert!(hits > 500 && failures > 100, "{hits} {failures}");
}
