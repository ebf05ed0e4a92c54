//! Random input, with answers late, cancelled, failed and out of order.

use std::collections::VecDeque;

use becalm_picking::*;
use proptest::prelude::*;

use crate::{at, events, hit};

#[derive(Clone, Copy, Debug)]
enum Ending {
    Answered,
    Cancelled,
    Failed,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Move(u32),
    Clicks(u32),
    Tap,
    StartDrag,
    EndDrag,
    Leave,
    Frame,
    Select,
    Request,
    End(usize, Ending),
    Read,
}

fn step() -> impl Strategy<Value = Step> {
    use self::Step::*;
    let ending = prop_oneof![4 => Just(Ending::Answered), 1 => Just(Ending::Cancelled), 1 => Just(Ending::Failed)];
    prop_oneof![
        4 => (0..50u32).prop_map(Move),
        2 => prop_oneof![8 => Just(1), 1 => Just(40)].prop_map(Clicks),
        7 => proptest::sample::select(&[Tap, StartDrag, EndDrag, Leave, Frame, Select, Read]),
        6 => Just(Request),
        6 => (0..6usize, ending).prop_map(|(which, ending)| End(which, ending)),
    ]
}

struct Flight {
    request: Request,
    right_answer: Answer,
}

fn is_hover(request: &Request) -> bool {
    matches!(request.purpose, Purpose::Hover(_))
}

/// A host and its GPU. What is under the pointer depends on the position and the frame.
#[derive(Default)]
struct Host {
    pointer: Pointer,
    frame: u32,
    x: u32,
    inside: bool,
    dragging: bool,
    in_flight: Vec<Flight>,
    last_hover_failed: bool,
    reported_hover: Option<Hit>,
    clicks: VecDeque<(Button, LogicalPos)>,
    selections: u64,
}

impl Host {
    fn truth(&self, x: u32) -> Option<Hit> {
        hit(self.frame * 1000 + x).filter(|_| !(x + self.frame).is_multiple_of(4))
    }

    fn click(&mut self, button: Button) {
        self.x = (self.x + 1) % 1000;
        crate::click(&mut self.pointer, button, self.x as f32);
        self.clicks.push_back((button, at(self.x as f32)));
        self.inside = button != Button::Touch;
    }

    fn take(&mut self, step: Step) {
        let here = at(self.x as f32);
        match step {
            Step::Move(x) => {
                self.x = x;
                self.inside = true;
                self.pointer.input(Input::Moved(at(x as f32)));
            }
            Step::Clicks(_) | Step::Tap | Step::StartDrag if self.dragging => {}
            Step::Clicks(count) => (0..count).for_each(|_| self.click(Button::Primary)),
            Step::Tap => self.click(Button::Touch),
            Step::StartDrag => {
                self.pointer.input(Input::Pressed(Button::Middle, at(-99.0)));
                self.pointer.input(Input::Moved(here));
                self.dragging = true;
            }
            Step::EndDrag => {
                self.pointer.input(Input::Released(Button::Middle, here));
                self.dragging = false;
                self.inside = true;
            }
            Step::Leave => {
                self.pointer.input(Input::Left);
                self.dragging = false;
                self.inside = false;
            }
            Step::Frame => {
                self.frame += 1;
                self.pointer.frame_drawn();
            }
            Step::Select => {
                self.selections += 1;
                self.pointer.select(LogicalRect::new(here, here));
            }
            Step::Request => self.request(),
            Step::End(which, ending) => self.end(which, ending),
            Step::Read => events(&mut self.pointer).into_iter().for_each(|event| self.read(event)),
        }
        assert_eq!(self.pointer.is_dragging(), self.dragging);
        assert!(self.pointer.hover().is_none() || (self.inside && !self.dragging));
    }

    fn request(&mut self) {
        let Some(request) = self.pointer.next_request() else {
            return;
        };
        assert!(self.frame > 0 && self.in_flight.len() < 6);
        if is_hover(&request) {
            assert!(self.inside && !self.dragging);
            assert!(self.in_flight.iter().all(|flight| !is_hover(&flight.request)));
        }
        let right_answer = match request.region {
            Region::Point(position) => Answer::Hit(self.truth(position.x as u32)),
            Region::Area(_) => Answer::Area(Vec::new()),
        };
        self.in_flight.push(Flight { request, right_answer });
    }

    fn end(&mut self, which: usize, ending: Ending) {
        let Some(which) = which.checked_rem(self.in_flight.len()) else {
            return;
        };
        let Flight { request, right_answer } = self.in_flight.remove(which);
        if is_hover(&request) {
            self.last_hover_failed = matches!(ending, Ending::Failed);
        }
        let answer = match ending {
            Ending::Answered => right_answer,
            Ending::Cancelled => Answer::Cancelled,
            Ending::Failed => Answer::Failed("on purpose".into()),
        };
        self.pointer.answer(request.ticket, answer);
    }

    fn read(&mut self, event: Event) {
        match event {
            Event::Hover(hit) => assert_ne!(std::mem::replace(&mut self.reported_hover, hit), hit),
            Event::Click { button, position, hit, .. } => {
                assert_eq!(self.clicks.pop_front(), Some((button, position)));
                assert!(hit.is_none_or(|hit| hit.object.index % 1000 == position.x as u32));
            }
            Event::Failed { purpose: Purpose::Click(button, position), .. } => {
                assert_eq!(self.clicks.pop_front(), Some((button, position)));
            }
            Event::Selected { .. } | Event::Failed { purpose: Purpose::Select(_), .. } => {
                self.selections -= 1;
            }
            Event::Refused { clicks, selections, .. } => {
                self.clicks.drain(..clicks as usize);
                self.selections -= selections;
            }
            other => assert!(matches!(other, Event::Failed { purpose: Purpose::Hover(_), .. })),
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(1000))]

    #[test]
    fn hover_settles_and_every_click_is_reported_once_in_order(
        steps in proptest::collection::vec(step(), 0..150),
    ) {
        let mut host = Host::default();
        steps.into_iter().for_each(|step| host.take(step));
        if host.frame == 0 {
            host.take(Step::Frame);
        }
        host.take(Step::Request);
        while !host.in_flight.is_empty() {
            host.take(Step::End(0, Ending::Answered));
            host.take(Step::Request);
        }
        host.take(Step::Read);

        prop_assert!(host.pointer.is_idle());
        prop_assert!(host.clicks.is_empty());
        prop_assert_eq!(host.selections, 0);
        prop_assert_eq!(host.reported_hover, host.pointer.hover());
        if !host.last_hover_failed {
            let resting = host.truth(host.x).filter(|_| host.inside && !host.dragging);
            prop_assert_eq!(host.pointer.hover(), resting);
        }
    }
}
