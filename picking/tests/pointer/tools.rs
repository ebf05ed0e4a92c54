//! Presses, drags and questions.

use becalm_picking::*;

use crate::at;

/// A hit on the object whose index is the pointer's column.
fn hit_at(position: LogicalPos) -> Option<Hit> {
    crate::hit(position.x as u32)
}

fn ready() -> Pointer {
    let mut pointer = Pointer::new();
    pointer.frame_drawn();
    pointer.report_presses(true);
    pointer
}

/// Gives the inputs in one batch, answers all that follows, and tells the news but for hover's.
fn story(pointer: &mut Pointer, inputs: &[Input]) -> Vec<String> {
    inputs.iter().for_each(|&input| pointer.input(input));
    while let Some(Request { ticket, region: Region::Point(position), .. }) = pointer.next_request()
    {
        pointer.answer(ticket, Answer::Hit(hit_at(position)));
    }
    let line = |event| {
        let (what, position, hit) = match event {
            Event::Press { position, hit, .. } => ("press", position, hit),
            Event::Click { position, hit, .. } => ("click", position, hit),
            Event::DragStart { position, hit, .. } => ("start", position, hit),
            Event::DragEnd { position, hit, cancelled, .. } => {
                (if cancelled { "cancel" } else { "end" }, position, hit)
            }
            _ => return None,
        };
        Some(format!("{what} {:?} at {}", hit.map(|hit| hit.object.index), position.x))
    };
    std::iter::from_fn(|| pointer.next_event()).filter_map(line).collect()
}

#[test]
fn a_drag_names_what_was_under_its_press_for_mouse_and_finger() {
    for button in [Button::Primary, Button::Touch] {
        let drag = [
            Input::Moved(at(5.0)),
            Input::Pressed(button, at(20.0)),
            Input::Moved(at(50.0)),
            Input::Released(button, at(60.0)),
        ];
        assert_eq!(
            story(&mut ready(), &drag),
            ["press Some(20) at 20", "start Some(20) at 20", "end Some(20) at 60"]
        );
        let click = [drag[1], Input::Released(button, at(22.0))];
        assert_eq!(story(&mut ready(), &click), ["press Some(20) at 20", "click Some(20) at 20"]);
        let mut silent = ready();
        silent.report_presses(false);
        assert!(story(&mut silent, &drag).is_empty());
    }
}

#[test]
fn a_drag_whose_release_is_lost_ends_as_cancelled() {
    let start = [Input::Pressed(Button::Secondary, at(20.0)), Input::Moved(at(50.0))];
    for ending in [Input::Left, Input::Pressed(Button::Secondary, at(70.0))] {
        let mut pointer = ready();
        story(&mut pointer, &start);
        assert_eq!(story(&mut pointer, &[ending])[0], "cancel Some(20) at 50");
        assert!(!pointer.is_dragging());
    }
}

#[test]
fn a_dragged_object_that_is_removed_is_not_named_again() {
    let mut pointer = ready();
    story(&mut pointer, &[Input::Pressed(Button::Primary, at(20.0)), Input::Moved(at(50.0))]);
    pointer.retain(|_| false);
    assert_eq!(
        story(&mut pointer, &[Input::Released(Button::Primary, at(50.0))]),
        ["end None at 50"]
    );
}

#[test]
fn a_flood_of_drags_is_bounded_and_every_start_has_its_end() {
    let drag =
        [Input::Pressed(Button::Primary, at(20.0)), Input::Released(Button::Primary, at(60.0))];
    let lines = story(&mut ready(), &drag.repeat(1000));
    let count = |what: &str| lines.iter().filter(|line| line.starts_with(what)).count();
    assert_eq!([count("press"), count("start"), count("end")], [64; 3]);
}

#[test]
fn a_question_keeps_its_ticket_through_retries() {
    let mut pointer = ready();
    let question = Question::at(at(7.0));
    let asked = pointer.ask(question.clone()).unwrap();
    for answer in [
        Answer::Cancelled,
        Answer::Stack { hits: vec![hit_at(at(7.0)).unwrap(); 300], more: false },
    ] {
        let request = pointer.next_request().unwrap();
        assert_eq!(request.ticket, asked);
        assert_eq!(request.region, Region::Point(at(7.0)));
        assert_eq!(pointer.question(asked), Some(&question));
        pointer.answer(asked, answer);
    }
    assert!(
        matches!(pointer.next_event(), Some(Event::Answered { ticket, hits, more: true, .. }) if ticket == asked && hits.len() == 256)
    );
    assert!(pointer.question(asked).is_none() && pointer.is_idle());
}

#[test]
fn questions_past_a_limit_are_refused() {
    let mut pointer = ready();
    let mut wide = Question::at(at(7.0));
    wide.through = true;
    wide.radius_px = Some(32);
    assert_eq!(pointer.ask(wide), Err(QuestionError::Radius { radius_px: 32, max: 31 }));
    assert_eq!(
        pointer.ask(Question::lasso(vec![at(1.0); 4097])),
        Err(QuestionError::Corners(4097))
    );
    assert_eq!(
        pointer.ask(Question::lasso([at(1.0), at(f32::NAN)])),
        Err(QuestionError::NotFinite)
    );
    assert!(pointer.is_idle());
    assert_eq!(
        (0..100).filter(|_| pointer.ask(Question::at(at(7.0))) == Err(QuestionError::Busy)).count(),
        100 - 64
    );
}

#[test]
fn each_event_has_the_keys_of_its_own_time_however_late_it_is_answered() {
    let [shift, alt] =
        [true, false].map(|shift| Modifiers { shift, alt: !shift, ..Default::default() });
    let press = Input::Pressed(Button::Primary, at(20.0));
    let mut pointer = ready();
    for release_x in [20.0, 60.0] {
        let release = Input::Released(Button::Primary, at(release_x));
        for input in [Input::Modifiers(shift), press, Input::Modifiers(alt), release, Input::Left] {
            pointer.input(input);
        }
    }
    pointer.input(Input::Modifiers(Modifiers::default()));
    while let Some(request) = pointer.next_request() {
        pointer.answer(request.ticket, Answer::Hit(None));
    }
    let keys = |event| match event {
        Event::Press { modifiers, .. }
        | Event::Click { modifiers, .. }
        | Event::DragStart { modifiers, .. }
        | Event::DragEnd { modifiers, .. } => modifiers,
        other => panic!("{other:?}"),
    };
    let keys = Vec::from_iter(crate::events(&mut pointer).into_iter().map(keys));
    assert_eq!(keys, [shift, shift, shift, shift, alt]);
}

#[test]
fn a_tap_that_is_first_told_twice_as_the_mouse_is_one_press_and_one_click() {
    let mouse = Input::Pressed(Button::Primary, at(20.0));
    let finger =
        [Input::Pressed(Button::Touch, at(20.4)), Input::Released(Button::Touch, at(20.4))];
    for read_after in 0..4 {
        let mut capture = Capture::default();
        let mut inputs = [mouse; 2].map(|input| capture.mouse(input, |_| true)).concat();
        inputs.extend(finger.map(|input| capture.finger(1, input, |_| true)).concat());
        let mut pointer = ready();
        let (first, rest) = inputs.split_at(read_after);
        let lines = [story(&mut pointer, first), story(&mut pointer, rest)].concat();
        let [press, click] = &lines[..] else { panic!("{lines:?}") };
        assert!(press.starts_with("press Some(20)") && click == "click Some(20) at 20.4");
    }
}

#[test]
fn a_press_that_fails_fails_its_click_too() {
    let mut pointer = ready();
    crate::click(&mut pointer, Button::Touch, 20.0);
    let request = pointer.next_request().unwrap();
    pointer.answer(request.ticket, Answer::Failed("lost".into()));
    assert!(matches!(
        crate::events(&mut pointer)[..],
        [
            Event::Failed { purpose: Purpose::Press(..), .. },
            Event::Failed { purpose: Purpose::Click(..), .. }
        ]
    ));
}
