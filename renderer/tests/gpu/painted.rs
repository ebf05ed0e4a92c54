//! Hosts with no depth buffer, and things that are sized in pixels.

use std::cell::Cell;
use std::collections::BTreeSet;

use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{
    Bounds, BoundsIndex, Cover, LogicalPos, LogicalRect, Object, PointIndex, Question, SizeBound,
};
use becalm_renderer::{
    Outline, Pick, Pickable, Picker, PickerError, PointError, PointLayer, PointStyle, Probe,
    TargetError, TargetFormat, pickable,
};
use fastrand::Rng;

use crate::questions::answer;
use crate::sketch::{COLOR, SIDE, STROKES, Sketch, Stroke, painter, pixel, shown};
use crate::stage::{Stage, point};
use crate::support::{Gpu, seed};

const DOT_PX: f32 = 4.2;

/// Dots on the centres of pixels, so that no rim is in doubt. Their depths must count for nothing.
fn dots(count: u32, random: &mut Rng) -> Vec<Stroke> {
    let dot = |index| {
        let mut dot = Stroke::dot(index, pixel(random.u32(20..80), random.u32(20..80)), DOT_PX);
        dot.depth = [0.25, 0.5, 0.75][random.usize(..3)];
        dot
    };
    (0..count).map(dot).collect()
}

fn index_of_bounds(strokes: &[Stroke]) -> BoundsIndex {
    let mut index = BoundsIndex::default();
    index.update(strokes.iter().map(|stroke| {
        let [from, to] = stroke.ends();
        (stroke.index, Bounds::of_segment(from, to, 0.0))
    }));
    index
}

#[test]
fn what_is_drawn_last_is_picked_with_any_index_or_none() {
    let gpu = Gpu::new();
    let random = &mut Rng::with_seed(seed());
    let strokes = dots(3000, random);
    let points = PointIndex::build(strokes.iter().map(|dot| (dot.ends()[0], 0.0))).unwrap();
    let bounds = index_of_bounds(&strokes);
    let most_candidates = Cell::new(0);
    let by_points = |pick: &mut Pick<'_>| {
        let query = pick.point_query(SizeBound::fixed(DOT_PX));
        let solid = |_| Cover::Solid { radius_px: DOT_PX };
        let found = pick.search_points(STROKES, &points, &query, solid).unwrap();
        most_candidates.update(|most| found.len().max(most));
        Some(found)
    };
    let by_bounds = |pick: &mut Pick<'_>| pick.search_bounds_with_margin(STROKES, &bounds, DOT_PX);
    type Search<'a> = &'a dyn Fn(&mut Pick<'_>) -> Option<Vec<u32>>;
    let searches: [(Search, u64); 4] =
        [(&by_points, 0), (&by_bounds, 0), (&|_| None, 0), (&|_| None, 1 << 20)];

    for (search, kept_bytes) in searches {
        let mut config = painter();
        config.kept_bytes = kept_bytes;
        let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
        let sketch = Sketch::new(&gpu, &picker, strokes.clone());
        let part = pickable(&[STROKES], |pick| {
            let some = search(pick);
            sketch.draw_ids(pick, some)
        });
        let (view, picture) = sketch.frame(Mat4::IDENTITY, strokes.len());
        picker.frame_drawn(view, &[&part]).unwrap();
        for _ in 0..50 {
            let [x, y] = [(); 2].map(|()| random.u32(12..88));
            let hit = gpu.hover(&mut picker, &[&part], [x as f32, y as f32]);
            assert_eq!(hit.map(|hit| hit.object.index), shown(&picture, x, y), "at {x}, {y}");
        }
        assert_eq!(picker.counters().kept_picks > 30, kept_bytes > 0);
        assert!(most_candidates.take() <= 4, "about 46 dots overlap at a pixel");

        let rect = LogicalRect::new(LogicalPos::new(30.0, 30.0), LogicalPos::new(50.0, 50.0));
        let (.., objects) = answer(&gpu, &mut picker, &[&part], Question::rect(rect));
        let picked = BTreeSet::from_iter(objects.iter().map(|object| object.index));
        let inside = (30..50).flat_map(|y| (30..50).map(move |x| (x, y)));
        assert_eq!(picked, inside.filter_map(|(x, y)| shown(&picture, x, y)).collect());
        most_candidates.set(0);
    }
}

/// Some of a sketch's strokes, as a part that can list and outline them.
struct Listed<'a>(&'a Sketch, std::ops::Range<u32>);

impl Pickable for Listed<'_> {
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.0.draw_ids(pick, Some(self.1.clone().collect()))
    }

    fn contains(&self, object: &Object) -> bool {
        self.1.contains(&object.index)
    }

    fn objects_at(&self, probe: &Probe<'_>, _: usize) -> Option<Vec<(Object, f32)>> {
        let listed = |index: u32| {
            let object = probe.config().ids.name(STROKES, index, 0).unwrap();
            (object, self.0.strokes[index as usize].depth)
        };
        Some(self.1.clone().rev().map(listed).collect())
    }

    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        self.0.draw_ids(pick, Some(objects.iter().map(|object| object.index).collect()))
    }
}

#[test]
fn a_stack_lists_the_topmost_first_and_an_outline_needs_no_depth() {
    let gpu = Gpu::new();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, painter()).unwrap();
    let mut strokes = dots(6, &mut Rng::with_seed(seed()));
    for dot in &mut strokes {
        dot.from = pixel(50, 50);
        dot.to = dot.from;
    }
    let sketch = Sketch::new(&gpu, &picker, strokes);
    let scene: [&dyn Pickable; 2] = [&Listed(&sketch, 0..3), &Listed(&sketch, 3..6)];
    picker.frame_drawn(sketch.frame(Mat4::IDENTITY, 6).0, &scene).unwrap();
    let mut question = Question::at(LogicalPos::new(50.0, 50.0));
    question.through = true;
    let (hits, ..) = answer(&gpu, &mut picker, &scene, question);
    assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.object.index)), [5, 4, 3, 2, 1, 0]);

    let target = TargetFormat::without_depth(COLOR, 1);
    let mut outline = Outline::new(&gpu.device, &gpu.queue, target).unwrap();
    outline.prepare(&mut picker, &scene, &[hits[3].object], [1.0, 0.0, 0.0, 1.0]).unwrap();
    let picture = sketch.draw(|pass| outline.render(pass));
    let red = Vec::from_iter((0..SIDE).filter(|&x| picture.at(x, 50)[0] == 255));
    assert_eq!(red, [44, 45, 55, 56]);
}

#[test]
fn the_point_layer_refuses_a_pass_or_a_picker_with_no_depth() {
    let stage = Stage::showing(&[point(20, 20, 50.0)]);
    let Gpu { device, queue, .. } = &stage.gpu;
    let mut picker = Picker::new(device, queue, painter()).unwrap();
    assert_eq!(picker.frame_drawn(stage.view(), &[&stage.points]), Err(PickerError::Unsuited(0)));
    let target = TargetFormat::without_depth(COLOR, 1);
    let refused = PointLayer::new(device, queue, target, painter().ids, PointStyle::Solid);
    assert_eq!(refused.err(), Some(PointError::Target(TargetError::NoDepth)));
}

#[test]
fn a_line_two_pixels_wide_is_found_on_every_pixel_at_any_zoom() {
    let gpu = Gpu::new();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, painter()).unwrap();
    let strokes = vec![
        Stroke::line(0, Vec2::new(-0.7, 0.0), Vec2::new(0.7, 0.0), 1.0),
        Stroke::line(1, Vec2::new(-0.3, -0.8), Vec2::new(0.33, 0.88), 1.0),
    ];
    let index = index_of_bounds(&strokes);
    let sketch = Sketch::new(&gpu, &picker, strokes);
    let part = pickable(&[STROKES], |pick| {
        let some = pick.search_bounds_with_margin(STROKES, &index, 1.0);
        sketch.draw_ids(pick, some)
    });
    for zoom in [0.02, 0.5, 30.0] {
        let (view, picture) = sketch.frame(Mat4::from_scale(Vec3::new(zoom, zoom, 1.0)), 2);
        picker.frame_drawn(view, &[&part]).unwrap();
        let mut lit = 0;
        for [x, y] in (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE]) {
            if let Some(index) = shown(&picture, x, y) {
                let hit = gpu.hover(&mut picker, &[&part], [x as f32, y as f32]);
                assert_eq!(hit.map(|hit| hit.object.index), Some(index), "{x}, {y} at {zoom}");
                assert_eq!(picker.slow_pick(), None);
                lit += 1;
            }
        }
        assert!(lit >= 4, "{lit}");
    }
}
