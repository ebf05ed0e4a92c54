//! What happens only on WebGPU.

use std::cell::Cell;
use std::rc::Rc;

use crate::platform::{let_the_browser_run, submissions};
use crate::stage::{STARS, Stage, named, point};

#[test]
fn the_host_is_woken_with_no_poll() {
    let mut stage = Stage::showing(&[point(20, 20, 5.0)]);
    let woken = Rc::new(Cell::new(false));
    let flag = Rc::clone(&woken);
    stage.picker.on_ready(move || flag.set(true));
    stage.start_hover(20.5, 20.5);
    while !woken.get() {
        let_the_browser_run();
    }
    stage.update();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));
}

/// Firefox needs that to answer in less than 100 ms.
#[test]
fn an_update_submits_only_while_a_pick_is_in_flight() {
    let mut stage = Stage::showing(&[point(20, 20, 5.0)]);
    let submissions_of_an_update = |stage: &mut Stage| {
        let before = submissions();
        stage.update();
        submissions() - before
    };
    stage.start_hover(20.5, 20.5);
    assert_eq!(submissions_of_an_update(&mut stage), 1);
    stage.settle();
    assert_eq!(submissions_of_an_update(&mut stage), 0);
}
