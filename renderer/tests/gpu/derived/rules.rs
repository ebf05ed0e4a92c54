//! A descriptor's depth and blend states decide what a pick names.

use becalm_renderer::picking::{Cover, PointIndex, SizeBound, Source};
use becalm_renderer::wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};
use wgpu::CompareFunction::{Always, Equal, Less, LessEqual};

use super::questions::stack;
use super::*;

/// The front one is drawn first.
const PAIR: &[[f32; 3]] = &[[10.0, 10.0, 0.25], [20.0, 20.0, 0.5]];
const MIDDLE: [u32; 2] = [30, 30];
const OVER: Option<BlendState> = Some(BlendState::ALPHA_BLENDING);

#[test]
fn after_a_pre_pass_the_front_one_is_picked() {
    let gpu = Gpu::new();
    for compare in [LessEqual, Equal] {
        let draws = [Recipe::new(0, PAIR), Recipe::new(1, PAIR).unwritten(compare, None)]
            .map(|it| it.make(&gpu));
        assert_eq!(assert_picks_as(&gpu, &picture_of(&gpu, 1, &draws), &[&draws[1].part()]), 2);
    }
}

#[test]
fn a_blend_that_ignores_order_gives_the_front_one_and_any_other_the_last() {
    use BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha, SrcAlpha, Zero};
    use BlendOperation::{Add, Max};
    let gpu = Gpu::new();
    for (src_factor, dst_factor, operation, index) in [
        (One, One, Add, 0),
        (SrcAlpha, One, Add, 0),
        (Zero, OneMinusSrc, Add, 0),
        (Dst, Zero, Add, 0),
        (One, One, Max, 0),
        (SrcAlpha, OneMinusSrcAlpha, Add, 1),
        (One, Zero, Add, 1),
    ] {
        let color = BlendComponent { src_factor, dst_factor, operation };
        let blend = Some(BlendState { color, alpha: color });
        let panes = Recipe::new(0, PAIR).unwritten(Less, blend).make(&gpu);
        let scene: &[&dyn Pickable] = &[&panes.part()];
        let hit = gpu.hover(&mut picker_of(&gpu, scene), scene, [30.0; 2]);
        assert_eq!(hit.map(|hit| hit.object.index), Some(index), "{color:?}");
    }
}

#[test]
fn what_has_no_depth_test_keeps_its_place_in_the_order_of_drawing_in_stacks_too() {
    let gpu = Gpu::new();
    let untested = |source, square| Recipe::new(source, &[square]).unwritten(Always, None);
    let draws = [
        // A sky, which by its depth would be in front.
        untested(0, [4.0, 4.0, 0.0]),
        Recipe::new(1, &[[10.0, 10.0, 0.5]]),
        Recipe::new(2, &[[16.0, 16.0, 0.4]]).unwritten(Less, OVER),
        // A handle, and then a HUD with no depth state. By their depths they would be behind.
        untested(3, [22.0, 22.0, 0.8]),
        Recipe { compare: None, ..untested(4, [28.0, 28.0, 0.9]) },
        // What is drawn after them covers them.
        Recipe::new(5, &[[31.0, 0.0, 0.3]]),
    ];
    let draws = draws.map(|recipe| recipe.make(&gpu));
    let picture = picture_of(&gpu, 1, &draws);
    for per_part in [1, 2, 3, 6] {
        let parts = Vec::from_iter(draws.chunks(per_part).map(Listed));
        let scene = Vec::from_iter(parts.iter().map(|part| part as &dyn Pickable));
        assert_eq!(assert_picks_as(&gpu, &picture, &scene), 6);
        let picker = &mut picker_of(&gpu, &scene);
        assert_eq!(stack(&gpu, picker, &scene, MIDDLE), [4, 3, 2, 1, 0].map(|it| object(it, 0)));
        assert_eq!(stack(&gpu, picker, &scene, [31, 30])[..2], [5, 4].map(|it| object(it, 0)));
    }
}

#[test]
fn a_blended_surface_waits_for_later_parts_but_not_for_what_its_own_part_draws_after_it() {
    let gpu = Gpu::new();
    let grid = Recipe::new(0, &PAIR[..1]).unwritten(Less, OVER);
    let [grid, wall] = [grid, Recipe::new(1, &PAIR[1..])].map(|it| it.make(&gpu));
    let mut draws = [grid, wall];
    assert_eq!(assert_picks_as(&gpu, &picture_of(&gpu, 1, &draws), &[&Listed(&draws)]), 2);
    draws.reverse();
    assert_eq!(
        assert_picks_as(&gpu, &picture_of(&gpu, 1, &draws), &[&draws[1].part(), &draws[0].part()]),
        2
    );
}

#[test]
fn an_opaque_backdrop_that_writes_no_depth_is_covered_by_all_that_follows_it() {
    let gpu = Gpu::new();
    let backdrop = Recipe::new(1, &[[16.0, 16.0, 0.2]]).unwritten(Less, None);
    let draws =
        [Recipe::new(0, &[[4.0, 0.0, 0.1]]), backdrop, Recipe::new(2, &[[22.0, 32.0, 0.9]])];
    let draws = draws.map(|it| it.make(&gpu));
    let scene: &[&dyn Pickable] = &[&Listed(&draws[..2]), &Listed(&draws[2..])];
    assert_eq!(assert_picks_as(&gpu, &picture_of(&gpu, 1, &draws), scene), 3);
    let picker = &mut picker_of(&gpu, scene);
    assert_eq!(stack(&gpu, picker, scene, MIDDLE), [object(0, 0), object(1, 0)]);
    assert_eq!(stack(&gpu, picker, scene, [30, 40]), [object(2, 0), object(1, 0)]);
}

#[test]
fn a_flat_plot_is_picked_through_an_index_as_it_shows_whether_or_not_its_test_is_told() {
    let gpu = Gpu::new();
    let plot = Vec::from_iter((0..7).map(|at| [10.0 + 2.0 * at as f32, 12.0 + at as f32, 0.5]));
    let centre =
        |&[x, y, z]: &[f32; 3]| ([(x + 16.0) / 32.0 - 1.0, 1.0 - (y + 16.0) / 32.0, z], 0.0);
    let index = PointIndex::build(plot.iter().map(centre)).unwrap();
    let source = Source::new(0);
    let id = "@fragment fn id(in: Corner) -> @location(0) vec4u {
        return pick_texel(pick_id(0u, u32(in.color.g * 8.0)), 0u, in.at.z);
    }";
    let found = std::cell::Cell::new(0);
    let draw = |pick: &mut Pick<'_>| {
        let mut query = pick.point_query(SizeBound::fixed(16.0));
        query.shape = becalm_renderer::picking::Shape::Square;
        let some = pick
            .search_points(source, &index, &query, |_| Cover::Solid { radius_px: 16.0 })
            .unwrap();
        found.set(some.len());
        some.into_iter().for_each(|one| pick.pass().draw(0..4, one..one + 1));
        Ok(())
    };
    for compare in [Less, LessEqual, Always] {
        let recipe =
            Recipe::new(0, &plot).shaded(&format!("{PLAIN}{id}{}", IdLayout::default().wgsl()));
        let recipe = Recipe { compare: Some(compare), ..recipe };
        let squares = [recipe.make(&gpu)];
        let picture = picture_of(&gpu, 1, &squares);
        let written = recipe.with_descriptor(&gpu, |it| {
            IdPipeline::written(&gpu.device, &Default::default(), &it, "id", source).unwrap()
        });
        for ids in [&squares[0].ids, &written] {
            let sources = [source];
            let scene: &[&dyn Pickable] =
                &[&becalm_renderer::pickable(&sources, |pick| pick.draw(ids, draw))];
            assert_eq!(assert_picks_as(&gpu, &picture, scene), 7);
            gpu.hover(&mut picker_of(&gpu, scene), scene, [30.0; 2]);
            assert_eq!(found.get(), 1, "{compare:?}");
        }
        if compare != Always {
            let plain = recipe
                .with_descriptor(&gpu, |it| picker_of(&gpu, &[]).id_pipeline(&it, "id").unwrap());
            let sources = [source];
            let untold = becalm_renderer::pickable(&sources, |pick| {
                pick.pass().set_pipeline(&plain);
                draw(pick)
            });
            assert_eq!(assert_picks_as(&gpu, &picture, &[&untold]), 7);
        }
    }
}
