//! What cannot be derived is refused by name.

use becalm_renderer::picking::{Event, Input, LogicalPos};

use super::*;

const SQUARE: &[[f32; 3]] = &[[10.0, 10.0, 0.25]];

#[test]
fn code_that_is_not_the_descriptors_is_refused() {
    let gpu = Gpu::new();
    let recipe = Recipe::new(0, SQUARE);
    let code = recipe.code();
    let second = "@vertex fn other() -> @builtin(position) vec4f { return vec4f(); }";
    for (code, words) in [
        ("fn (".into(), "expected"),
        (code.replace("fn color", "fn shade"), "fragment entry point named `color`"),
        (code.clone() + second, "exactly one vertex entry point"),
        (code.replace("@builtin(position) at", "at"), "not valid"),
        (code.clone() + "fn pick_object() -> f32 { return 1.0; }", "`pick_object` must"),
        (code.clone() + "fn pick_object(at: vec3f) -> u32 { return 1u; }", "`pick_object` must"),
        (code.clone() + "fn pick_object() {}", "`pick_object` must"),
        (code.clone() + "fn pick_object(in: Corner) -> u32 { return 1u; }", "not valid"),
    ] {
        let error = recipe.derive(&gpu, &code).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let too_large = Recipe::new(31, SQUARE).derive(&gpu, &code);
    assert!(matches!(too_large, Err(IdPipelineError::Source(_))));
}

#[test]
fn a_fragment_shader_that_writes_storage_is_refused_only_if_it_must_run() {
    let gpu = Gpu::new();
    let recipe = Recipe::new(0, SQUARE);
    let counting = |body: &str| {
        let global = "@group(0) @binding(0) var<storage, read_write> overdraw: atomic<u32>;";
        let fragment = PLAIN.replace('{', &format!("{{ atomicAdd(&overdraw, 1u); {body}"));
        recipe.derive(&gpu, &(recipe.clone().shaded(&fragment).code() + global)).err()
    };
    assert_eq!(counting(""), None);
    assert_eq!(
        counting("if in.px.x < 1.0 { discard; }"),
        Some(IdPipelineError::WritesStorage("overdraw".into()))
    );
}

#[test]
fn a_shader_that_must_run_and_uses_every_location_is_refused() {
    let gpu = Gpu::new();
    let count = gpu.device.limits().max_inter_stage_shader_variables;
    let members = String::from_iter((0..count).map(|at| format!("@location({at}) m{at}: f32,")));
    let code = format!(
        "struct Full {{ @builtin(position) at: vec4f, {members} }}
        @vertex fn vertex() -> Full {{ return Full(); }}
        @fragment fn color(in: Full) -> @location(0) vec4f {{ if in.m0 < 0.0 {{ discard; }} return vec4f(); }}"
    );
    let recipe = Recipe::new(0, SQUARE);
    assert!(matches!(recipe.derive(&gpu, &code), Err(IdPipelineError::NoneFree(_))));
    assert!(recipe.derive(&gpu, &code.replace("discard;", "")).is_ok());
}

#[test]
fn a_pipeline_whose_source_its_part_does_not_list_fails_the_pick() {
    let gpu = Gpu::new();
    let [own, stray] = [0, 1].map(|source| Recipe::new(source, SQUARE).make(&gpu));
    let unlisted = stray.ids.source();
    let sources = [own.ids.source()];
    let mistaken = becalm_renderer::pickable(&sources, |pick| stray.draw(pick, [0]));
    // Beside a part that lists nothing, the id that is read back does not reveal the mistake.
    let scene: [&dyn becalm_renderer::Pickable; 2] = [&super::Listed(&[]), &mistaken];
    let mut picker = Picker::new(&gpu.device, &gpu.queue, Default::default()).unwrap();
    picker.input(Input::Moved(LogicalPos::new(20.0, 20.0)));
    picker.frame_drawn(view(), &scene).unwrap();
    let events = gpu.settle(&mut picker, &scene);
    let refusal = PickerError::UnlistedSource { part: 1, unlisted }.to_string();
    assert!(
        matches!(&events[..], [Event::Failed { reason, .. }] if *reason == refusal),
        "{events:?}"
    );
}

#[test]
fn a_pipeline_for_another_configuration_fails_the_pick() {
    let gpu = Gpu::new();
    let squares = Recipe::new(0, SQUARE).make(&gpu);
    let mut config = becalm_renderer::PickerConfig::default();
    config.ids = IdLayout::new(8).unwrap();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
    picker.input(Input::Moved(LogicalPos::new(20.0, 20.0)));
    picker.frame_drawn(view(), &[&squares.part()]).unwrap();
    let events = gpu.settle(&mut picker, &[&squares.part()]);
    let unsuited = PickerError::Unsuited(0).to_string();
    assert!(
        matches!(&events[..], [Event::Failed { reason, .. }] if *reason == unsuited),
        "{events:?}"
    );
}
