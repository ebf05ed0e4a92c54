//! What happens only in a browser.

use std::cell::Cell;
use std::rc::Rc;

use becalm_renderer::picking::{Button, Event, Input, LogicalPos, Purpose};
use becalm_renderer::wgpu;

use crate::platform::{let_the_browser_run, lose_context};
use crate::stage::{STARS, Stage, named, point};

#[test]
fn webgpu_wakes_the_host_with_no_poll() {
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

#[test]
fn a_lost_webgl2_context_fails_the_picks_in_flight_and_those_after() {
    let mut stage = Stage::showing(&[point(20, 20, 5.0)]);
    let at = LogicalPos::new(20.5, 20.5);
    let click = |stage: &mut Stage| {
        stage.picker.input(Input::Pressed(Button::Touch, at));
        stage.picker.input(Input::Released(Button::Touch, at));
        stage.update();
    };
    click(&mut stage);
    click(&mut stage);
    lose_context();
    for _ in 0..200 {
        let_the_browser_run();
        stage.gpu.device.poll(wgpu::PollType::Poll).unwrap();
        stage.update();
    }
    click(&mut stage);
    assert!(!stage.picker.needs_poll());
    let events: Vec<_> = std::iter::from_fn(|| stage.picker.next_event()).collect();
    let is_failed = |event| matches!(event, &Event::Failed { purpose: Purpose::Click(..), .. });
    assert!(events.len() == 3 && events.iter().all(is_failed), "{events:?}");
}
