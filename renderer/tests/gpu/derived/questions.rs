//! Objects that a host names itself, and questions that its part cannot answer.

use becalm_renderer::pickable;
use becalm_renderer::picking::{Bounds, BoundsIndex, Event, LogicalPos, LogicalRect, Question};

use super::*;

const PAIR: &[[f32; 3]] = &[[10.0, 10.0, 0.25], [20.0, 20.0, 0.5]];
const MIDDLE: LogicalPos = LogicalPos::new(30.0, 30.0);
const NODES: [Source; 1] = [Source::new(3)];

fn ask(
    gpu: &Gpu,
    picker: &mut Picker,
    scene: &[&dyn Pickable],
    question: Question,
) -> Result<Vec<Object>, String> {
    picker.ask(question).unwrap();
    match gpu.settle(picker, scene).pop() {
        Some(Event::Answered { hits, .. }) => Ok(hits.iter().map(|hit| hit.object).collect()),
        Some(Event::Failed { reason, .. }) => Err(reason),
        other => panic!("{other:?}"),
    }
}

fn through(mut question: Question) -> Question {
    question.through = true;
    question
}

pub(super) fn stack(
    gpu: &Gpu,
    picker: &mut Picker,
    scene: &[&dyn Pickable],
    [x, y]: [u32; 2],
) -> Vec<Object> {
    ask(gpu, picker, scene, through(Question::at(LogicalPos::new(x as f32, y as f32)))).unwrap()
}

fn without(object: Object) -> Question {
    let mut question = Question::at(MIDDLE);
    question.except.push(object);
    question
}

#[test]
fn an_appended_function_gives_the_index_from_any_vertex_input_and_one_too_large_only_hides() {
    let gpu = Gpu::new();
    let recipe = Recipe::new(3, PAIR);
    for (function, index) in [
        ("fn pick_object() -> u32 { return 9u; }", Some(9)),
        ("fn pick_object(i: u32) -> u32 { return i + 5u; }", Some(5)),
        ("fn pick_object(@builtin(vertex_index) v: u32) -> u32 { return v / 4u + 2u; }", Some(2)),
        (
            "struct In { @builtin(instance_index) i: u32 } fn pick_object(in: In) -> u32 { return 7u - in.i; }",
            Some(7),
        ),
        ("fn pick_object(i: u32) -> u32 { return 0x7fffffeu - i; }", Some(0x7ff_fffe)),
        ("fn pick_object(i: u32) -> u32 { return 0x7ffffffu - i; }", None),
    ] {
        let ids = recipe.derive(&gpu, &(recipe.code() + function)).unwrap();
        let scene: &[&dyn Pickable] = &[&ids.part(|pass| pass.draw(0..4, 0..2))];
        let hit = gpu.hover(&mut picker_of(&gpu, scene), scene, [30.0; 2]);
        assert_eq!(hit.map(|hit| hit.object), index.map(|index| object(3, index)), "{function}");
    }
}

#[test]
fn leaving_out_one_instance_of_a_node_spares_its_others_also_through_an_index() {
    let gpu = Gpu::new();
    let recipe = Recipe::new(3, PAIR);
    let node =
        "fn pick_object(instance: u32) -> vec2u { return vec2u(42u, 150u + 14u * instance); }";
    let ids = recipe.derive(&gpu, &(recipe.code() + node)).unwrap();
    let mut index = BoundsIndex::default();
    index.update([(42, Bounds::of_sphere([0.0, 0.0, 0.5], 2.0))]);
    let part = pickable(&NODES, |pick| {
        pick.draw(&ids, |pick| {
            for node in pick.search_bounds(NODES[0], &index).unwrap() {
                for instance in 0..2 {
                    if !pick.leaves_out(NODES[0], node, 150 + 14 * instance) {
                        pick.pass().draw(0..4, instance..instance + 1);
                    }
                }
            }
            Ok(())
        })
    });
    let [front, back] = [150, 164].map(|tag| IdLayout::default().name(NODES[0], 42, tag).unwrap());
    let picker = &mut picker_of(&gpu, &[&part]);
    assert_eq!(ask(&gpu, picker, &[&part], without(front)), Ok(vec![back]));
    assert_eq!(ask(&gpu, picker, &[&part], without(back)), Ok(vec![front]));
}

/// It lists its objects, and cannot draw them.
struct Half<'a>(Listed<'a>);

impl Pickable for Half<'_> {
    fn contains(&self, object: &Object) -> bool {
        self.0.contains(object)
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.0.draw_ids(pick)
    }

    fn objects_at(
        &self,
        probe: &becalm_renderer::Probe<'_>,
        most: usize,
    ) -> Option<Vec<(Object, f32)>> {
        self.0.objects_at(probe, most)
    }
}

#[test]
fn a_question_that_a_part_cannot_answer_fails_and_names_its_source_and_the_method() {
    let gpu = Gpu::new();
    let squares = [Recipe::new(3, PAIR).make(&gpu)];
    let closure = squares[0].part();
    let rect = LogicalRect::new(LogicalPos::default(), MIDDLE);
    for (part, question, method) in [
        (&closure as &dyn Pickable, through(Question::at(MIDDLE)), "objects_at"),
        (&closure, through(Question::rect(rect)), "objects_in"),
        (&closure, without(object(3, 0)), "left_out"),
        (&Half(Listed(&squares)), through(Question::at(MIDDLE)), "draw_objects"),
    ] {
        let reason = ask(&gpu, &mut picker_of(&gpu, &[part]), &[part], question).unwrap_err();
        assert!(reason.contains("source 3") && reason.contains(method), "{reason}");
    }
}
