//! What a host gets wrong is said, and stalls nothing.

use becalm_picking::*;

use crate::host::Host;
use crate::scene::{Disc, Group, Kind, parts};
use crate::{at, named};

fn wall(source: u32) -> Group {
    Group::new(source, Kind::Solids, [Disc::wall(0.5)])
}

#[track_caller]
fn assert_fails(host: &mut Host, words: &str) {
    let events = host.settle();
    let [Event::Failed { reason, .. }] = &events[..] else { panic!("{events:?}") };
    assert!(reason.contains(words) && host.picker.is_idle(), "{reason}");
}

#[test]
fn a_source_that_is_shared_or_too_large_is_refused_and_the_last_frame_stands() {
    let mut host = Host::showing([wall(4)]);
    let shared = SourceError::Shared { number: 4, first: 0, second: 2 };
    let too_large = SourceError::Id(IdError::Source { number: 31, max: 30 });
    for (groups, error) in [([4, 5, 4].map(wall), shared), ([4, 31, 5].map(wall), too_large)] {
        assert_eq!(host.picker.frame_drawn(host.view, &parts(&groups)), Err(error));
        assert_eq!(named(host.hover([20, 20])), Some([4, 0]));
    }
}

#[test]
fn a_source_that_no_part_lists_fails_the_pick_unless_a_part_has_no_list() {
    let mut mistaken = wall(7);
    mistaken.listed = Some(vec![Source::new(6)]);
    let mut host = Host::showing([mistaken, wall(1)]);
    host.tap([20, 20]);
    assert_fails(&mut host, "source 7");
    host.picker.select(LogicalRect::new(at([0, 0]), at([9, 9])));
    assert_fails(&mut host, "source 7");

    host.groups[1].listed = None;
    host.frame();
    assert_eq!(named(host.hover([20, 20])), Some([7, 0]));
}

#[test]
fn a_pick_in_which_nothing_searched_says_so() {
    let mut unlisted = wall(2);
    unlisted.listed = None;
    let reserved = Source::new(31);
    for (groups, slow) in [
        (vec![wall(1), wall(2)], Some((Source::new(2), Slow::NoIndex))),
        (vec![unlisted], Some((reserved, Slow::NoIndex))),
        (vec![wall(2).indexed(), wall(3)], None),
        (vec![wall(1)], None),
    ] {
        let mut host = Host::showing(groups);
        host.picker.set_mode(Source::new(1), Mode::Ignored);
        host.hover([20, 20]);
        assert_eq!(host.picker.slow_pick(), slow);
    }
}

#[test]
fn texels_that_are_not_those_of_the_passes_fail_the_pick() {
    let mut host = Host::showing([wall(0)]);
    for images in [vec![], vec![vec![]], vec![vec![[0; 4]; 2]], vec![vec![[0; 4]]; 2]] {
        host.tap([20, 20]);
        host.submit();
        host.flying[0].1 = images;
        assert_fails(&mut host, "texels");
    }
}

#[test]
fn a_second_readback_of_a_pick_changes_nothing() {
    let mut host = Host::showing([wall(0)]);
    host.tap([20, 20]);
    host.submit();
    host.flying.extend([host.flying[0].clone(), host.flying[0].clone()]);
    host.land(0);
    host.fail(0);
    assert!(matches!(host.settle()[..], [Event::Click { hit: Some(_), .. }]));
}

#[test]
fn a_pick_that_is_not_drawn_to_its_end_fails() {
    type Mistake = fn(&mut Host, Ticket);
    let mistakes: [(Mistake, &str); 3] = [
        (|_, _| {}, "last turn"),
        (|host, _| host.frame(), "frame"),
        (|host, ticket| host.picker.failed(ticket, "no memory".into()), "no memory"),
    ];
    let mut host = Host::showing([wall(0)]);
    for (mistake, words) in mistakes {
        host.tap([20, 20]);
        let Some(Step::Draw(ticket, _)) = host.picker.next_step(&parts(&host.groups)) else {
            panic!()
        };
        mistake(&mut host, ticket);
        assert_fails(&mut host, words);
    }
}

#[test]
fn seeing_through_a_lasso_fails_if_a_part_cannot_say_what_is_in_it() {
    struct Bare;
    impl Part for Bare {
        fn contains(&self, _: &Object) -> bool {
            true
        }
    }
    let mut host = Host::showing([]);
    host.picker.frame_drawn(host.view, &[&Bare]).unwrap();
    let mut lasso = Question::rect(LogicalRect::new(at([0, 0]), at([9, 9])));
    lasso.through = true;
    host.picker.ask(lasso).unwrap();
    assert!(host.picker.next_step(&[&Bare]).is_none());
    assert_fails(&mut host, "objects_in");
}
