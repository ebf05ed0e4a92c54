//! What a fragment shader does to a shape, its ids have too.

use becalm_renderer::picking::Source;
use becalm_renderer::wgpu::{self, BlendState, CompareFunction, naga};
use becalm_renderer::{IdPipeline, IdPipelineError};

use super::*;

const WALL: &[[f32; 3]] = &[[20.0, 20.0, 0.5], [10.0, 26.0, 0.6]];
/// It hides all of the wall's first square, but for its holes.
const FENCE: &[[f32; 3]] = &[[20.0, 20.0, 0.25]];
const HOLE: &str = "fn is_hole(px: vec2f) -> bool { return all(fract(px / 8.0) < vec2f(0.5)); }";

#[track_caller]
fn assert_holes_show_the_wall(gpu: &Gpu, fence: Recipe) {
    let wall = Recipe { multisample: fence.multisample, ..Recipe::new(0, WALL) };
    let draws = [wall.make(gpu), fence.make(gpu)];
    let picture = picture_of(gpu, fence.multisample.count, &draws);
    assert_eq!(assert_picks_as(gpu, &picture, &[&draws[0].part(), &draws[1].part()]), 3);
}

fn fence(fragment: &str) -> Recipe {
    Recipe::new(1, FENCE).shaded(&format!("{fragment}{HOLE}"))
}

const CLEAR_HOLES: &str = "@fragment fn color(in: Corner) -> @location(0) vec4f {
    return vec4f(in.color, select(1.0, 0.0, is_hole(in.px)));
}";

#[test]
fn a_discard_in_any_function_cuts_holes() {
    let cut = "fn cut(px: vec2f) { if is_hole(px) { discard; } }
    @fragment fn color(@location(1) @interpolate(flat, either) color: vec3f, @location(0) px: vec2f)
        -> @location(0) vec4f { cut(px); return vec4f(color, 1.0); }";
    assert_holes_show_the_wall(&Gpu::new(), fence(cut));
}

#[test]
fn alpha_to_coverage_cuts_holes() {
    let multisample =
        wgpu::MultisampleState { count: 4, mask: !0, alpha_to_coverage_enabled: true };
    assert_holes_show_the_wall(&Gpu::new(), Recipe { multisample, ..fence(CLEAR_HOLES) });
}

#[test]
fn a_sample_mask_cuts_holes_and_starts_with_all_samples() {
    let gpu = Gpu::new();
    let masked = "struct Out { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }
    @fragment fn color(in: Corner, @builtin(sample_mask) all: u32) -> Out {
        return Out(vec4f(in.color, 1.0), select(all, 0u, is_hole(in.px)));
    }";
    let multisample = wgpu::MultisampleState { count: 4, ..Default::default() };
    let fence = Recipe { multisample, ..fence(masked) };
    // naga's GLSL and SPIR-V for the host's own shader are not valid, so there the picture is of one that discards.
    let discarding = PLAIN.replace('{', "{ if is_hole(in.px) { discard; }") + HOLE;
    let shown = match gpu.device.adapter_info().backend {
        wgpu::Backend::BrowserWebGpu => fence.clone(),
        _ => fence.clone().shaded(&discarding),
    };
    let wall = Recipe { multisample, ..Recipe::new(0, WALL) }.make(&gpu);
    let draws =
        [wall, Squares { ids: shown.derive(&gpu, &fence.code()).unwrap(), ..shown.make(&gpu) }];
    assert_eq!(assert_picks_as(&gpu, &picture_of(&gpu, 4, &draws), &[&Listed(&draws)]), 3);
}

#[test]
fn a_blended_fragment_that_changes_nothing_is_no_hit() {
    let gpu = Gpu::new();
    let premultiplied =
        CLEAR_HOLES.replace("vec4f(in.color, select", "vec4f(in.color, 1.0) * (select");
    for (fragment, blend) in [
        (CLEAR_HOLES, BlendState::ALPHA_BLENDING),
        (&premultiplied, BlendState::PREMULTIPLIED_ALPHA_BLENDING),
    ] {
        assert_holes_show_the_wall(
            &gpu,
            fence(fragment).unwritten(CompareFunction::Less, Some(blend)),
        );
    }
}

#[test]
fn a_clear_fragment_that_writes_depth_shows_what_came_before_it_and_hides_what_follows() {
    let gpu = Gpu::new();
    let fence = Recipe { blend: Some(BlendState::ALPHA_BLENDING), ..fence(CLEAR_HOLES) };
    let draws = [Recipe::new(0, WALL), fence, Recipe::new(2, &[[28.0, 10.0, 0.4]])];
    let draws = draws.map(|it| it.make(&gpu));
    assert_eq!(assert_picks_as(&gpu, &picture_of(&gpu, 1, &draws), &[&Listed(&draws)]), 4);
}

#[test]
fn under_weighted_transparency_a_clear_texel_is_no_hit_and_a_black_one_is() {
    use wgpu::BlendFactor::{One, OneMinusSrc, Zero};
    let gpu = Gpu::new();
    let weighted = format!(
        "struct Out {{ @location(0) sum: vec4f, @location(1) revealage: f32 }}
        @fragment fn color(in: Corner) -> Out {{
            let alpha = select(0.5, 0.0, is_hole(in.px));
            return Out(vec4f(0.0, 0.0, 0.0, alpha), alpha);
        }}{HOLE}"
    );
    let target = |format: wgpu::TextureFormat, src_factor, dst_factor| {
        let color =
            wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
        Some(wgpu::ColorTargetState {
            blend: Some(BlendState { color, alpha: color }),
            ..format.into()
        })
    };
    let targets =
        [target(COLOR, One, One), target(wgpu::TextureFormat::R8Unorm, Zero, OneMinusSrc)];
    let pane =
        fence(CLEAR_HOLES).unwritten(CompareFunction::Less, Some(BlendState::ALPHA_BLENDING));
    let ids = pane.with_descriptor(&gpu, |visible| {
        let fragment =
            visible.fragment.clone().map(|it| wgpu::FragmentState { targets: &targets, ..it });
        let code = pane.clone().shaded(&weighted).code();
        let visible = wgpu::RenderPipelineDescriptor { fragment, ..visible };
        IdPipeline::derive(&gpu.device, &Default::default(), &visible, &code, Source::new(1))
    });
    let draws = [Recipe::new(0, WALL).make(&gpu), Squares { ids: ids.unwrap(), ..pane.make(&gpu) }];
    assert_eq!(assert_picks_as(&gpu, &picture_of(&gpu, 1, &draws), &[&Listed(&draws)]), 3);
}

#[test]
fn a_written_depth_decides_and_is_that_of_the_hit() {
    let gpu = Gpu::new();
    let ball = "struct Out { @builtin(frag_depth) depth: f32, @location(0) color: vec4f }
    @fragment fn color(in: Corner) -> Out {
        return Out(0.3 + distance(in.px, vec2f(16.5)) / 51.0, vec4f(in.color, 1.0));
    }";
    let draws = [Recipe::new(0, WALL).make(&gpu), fence(ball).make(&gpu)];
    let scene: &[&dyn Pickable] = &[&Listed(&draws)];
    assert_eq!(assert_picks_as(&gpu, &picture_of(&gpu, 1, &draws), scene), 3);
    let hit = gpu.hover(&mut picker_of(&gpu, scene), scene, [36.0, 36.0]).unwrap();
    assert!((hit.depth - 0.3).abs() < 1e-4, "{hit:?}");
}

#[test]
fn a_pattern_in_screen_space_stays_where_the_frame_had_it_or_is_refused_on_gl() {
    let gpu = Gpu::new();
    let dithered = fence(
        "fn cut(whole: Corner) { var copy = whole; if is_hole(copy.at.xy + 1.0) { discard; } }
        @fragment fn color(in: Corner) -> @location(0) vec4f { cut(in); return vec4f(in.color, 1.0); }",
    );
    let reads_only_depth = fence(
        "@fragment fn color(in: Corner) -> @location(0) vec4f {
            if is_hole(in.px) && in.at.z < in.at.zw.y { discard; }
            return vec4f(in.color, 1.0);
        }",
    );
    assert_holes_show_the_wall(&gpu, reads_only_depth);
    if gpu.device.adapter_info().backend == wgpu::Backend::Gl {
        assert_eq!(
            dithered.derive(&gpu, &dithered.code()).err(),
            Some(IdPipelineError::ReadsPosition)
        );
        return;
    }
    assert_holes_show_the_wall(&gpu, dithered.clone());

    // The same in a viewport that does not start at the target's corner.
    let draws = [dithered.make(&gpu)];
    let viewport = Viewport { x: 6, y: 3, width: 32, height: 32 };
    let picture = canvas(&gpu, 1).draw(&gpu, |pass| {
        pass.set_viewport(6.0, 3.0, 32.0, 32.0, 0.0, 1.0);
        draws[0].render(pass);
    });
    let scene: &[&dyn Pickable] = &[&Listed(&draws)];
    let mut picker = picker_of(&gpu, scene);
    picker.frame_drawn(View::new(Mat4::IDENTITY, viewport, 1.0).unwrap(), scene).unwrap();
    for x in 18..28 {
        let hit = gpu.hover(&mut picker, scene, [x as f32, 17.0]).map(|hit| hit.object);
        assert_eq!(hit, shown(&picture, [x, 17]), "at {x}");
        assert_eq!(questions::stack(&gpu, &mut picker, scene, [x, 17]), Vec::from_iter(hit));
    }
}

#[test]
fn overrides_keep_their_values_whatever_their_names() {
    let sized = fence(
        "override size2: f32 = 1.0; @id(7) override shift: f32 = 0.0; override unused: f32;
        @fragment fn color(in: Corner) -> @location(0) vec4f {
            if is_hole(in.px / size2 + shift) { discard; }
            return vec4f(in.color, 1.0);
        }",
    );
    let constants = &[("size2", 2.0), ("7", 3.0), ("unused", 1.0)];
    assert_holes_show_the_wall(&Gpu::new(), Recipe { constants, ..sized });
}

#[test]
fn a_derivative_in_a_branch_that_the_host_has_allowed_still_compiles() {
    let branching = fence(
        "diagnostic(off, derivative_uniformity);
        @fragment fn color(in: Corner) -> @location(0) vec4f {
            if is_hole(in.px) { if dpdx(in.px.x) < 1e9 { discard; } }
            return vec4f(in.color, 1.0);
        }",
    );
    assert_holes_show_the_wall(&Gpu::new(), branching);
}

#[test]
fn the_code_may_be_nagas_or_apart_for_each_stage_and_a_pre_pass_needs_no_fragment() {
    let gpu = Gpu::new();
    let recipe = Recipe::new(0, WALL);
    let picture = picture_of(&gpu, 1, &[recipe.make(&gpu)]);
    let module = naga::front::wgsl::parse_str(&recipe.code()).unwrap();
    let vertex = recipe.clone().shaded("").code();
    let fragment = "@fragment fn color() -> @location(0) vec4f { return vec4f(1.0); }";
    let cases = [
        ((&module).into(), true),
        ([&vertex[..], fragment].into(), true),
        ((&vertex).into(), false),
    ];
    for (shaders, has_fragment) in cases {
        let ids = recipe.with_descriptor(&gpu, |mut visible| {
            visible.fragment.take_if(|_| !has_fragment);
            // It binds nothing, so it needs no layout.
            visible.layout = None;
            let shaders: becalm_renderer::Shaders = shaders;
            IdPipeline::derive(&gpu.device, &Default::default(), &visible, shaders, Source::new(0))
        });
        let ids = ids.unwrap();
        assert_eq!(assert_picks_as(&gpu, &picture, &[&ids.part(|pass| pass.draw(0..4, 0..2))]), 2);
    }
}

#[test]
fn draws_that_set_a_viewport_and_a_scissor_are_picked_where_they_show() {
    let gpu = Gpu::new();
    let squares = Recipe::new(0, WALL).make(&gpu);
    let inset = Viewport { x: 24, y: 4, width: 32, height: 32 };
    let cut = Viewport { x: 10, y: 15, width: 35, height: 30 };
    let picture = canvas(&gpu, 1).draw(&gpu, |pass| {
        pass.set_viewport(24.0, 4.0, 32.0, 32.0, 0.0, 1.0);
        pass.set_scissor_rect(cut.x, cut.y, cut.width, cut.height);
        squares.render(pass);
    });
    let sources = [Source::new(0)];
    let part = becalm_renderer::pickable(&sources, |pick| {
        let at = pick.viewport_for(inset);
        let Viewport { x, y, width, height } = pick.scissor_for(cut);
        pick.pass().set_viewport(
            at.x as f32,
            at.y as f32,
            at.width as f32,
            at.height as f32,
            0.0,
            1.0,
        );
        pick.pass().set_scissor_rect(x, y, width, height);
        squares.draw(pick, 0..2)
    });
    assert_eq!(assert_picks_as(&gpu, &picture, &[&part]), 2);
}
