//! What counts as a point, and how its padding meets everything else.

use becalm_renderer::glam::Mat4;
use becalm_renderer::picking::{Button, Event, Input, LogicalPos, Mode, Object, Source};
use becalm_renderer::{Cloud, Pick, Pickable, Picker, PickerError, Point, pickable};

use crate::recipes::index_at;
use crate::sketch::{STROKES, Sketch, Stroke, painter, pixel};
use crate::stage::{STARS, Stage, WALL, indexed, named, point};
use crate::support::Gpu;

const OTHERS: Source = Source::new(0);

fn with_and_without_index(points: &[Point]) -> [Cloud; 2] {
    [indexed(points.into()), Cloud::new(points.into())]
}

#[test]
fn padding_that_can_be_no_hit_hides_neither_a_wall_nor_other_padding() {
    let changes: [fn(&mut Stage); 3] = [
        |stage| stage.picker.set_mode(OTHERS, Mode::Occluder),
        |stage| _ = stage.points.remove(OTHERS),
        |stage| stage.points.set_points(OTHERS, Cloud::new(Vec::new())).unwrap(),
    ];
    for change in changes {
        for cloud in with_and_without_index(&[point(20, 20, 30.0), point(60, 20, 30.0)]) {
            let mut stage = Stage::new();
            stage.add_wall(WALL, 0, 90.0);
            stage.points.insert(OTHERS, cloud).unwrap();
            stage.show(&[point(70, 20, 50.0)]);
            assert_eq!(named(stage.hover(25.0, 20.0)), Some((OTHERS, 0)));

            // The change comes while a click on the padding of both clouds is in flight.
            let between = LogicalPos::new(65.0, 20.0);
            stage.picker.input(Input::Pressed(Button::Primary, between));
            stage.picker.input(Input::Released(Button::Primary, between));
            stage.update();
            change(&mut stage);
            let clicked = stage.settle().into_iter().find_map(|event| match event {
                Event::Click { hit, .. } => named(hit),
                _ => None,
            });
            assert_eq!(clicked, Some((STARS, 0)));

            assert_eq!(named(stage.hover(25.0, 20.0)), Some((WALL, 0)));
            assert_eq!(named(stage.hover(65.0, 20.0)), Some((STARS, 0)));
            assert_eq!(stage.hover(20.0, 20.0), None, "the dot itself still hides the wall");
        }
    }
}

#[test]
fn no_order_of_asking_naming_or_drawing_changes_what_is_a_point() {
    let mut stage = Stage::new();
    stage.add_wall(WALL, 0, 90.0);
    stage.show(&[point(20, 20, 50.0), point(26, 20, 60.0), point(80, 20, 95.0)]);
    let orders: [[&dyn Pickable; 2]; 2] =
        [[&stage.walls, &stage.points], [&stage.points, &stage.walls]];
    let questions: [&[Source]; 4] = [&[], &[WALL, STARS], &[STARS, WALL], &[STARS]];
    for (parts, asked) in orders.iter().flat_map(|parts| questions.map(|asked| (parts, asked))) {
        for names_first in [false, true] {
            let draw = |pick: &mut Pick<'_>| {
                if names_first {
                    pick.pad(STARS);
                }
                for &source in asked {
                    _ = (pick.includes(source), pick.priority(source), pick.left_out(source));
                }
                parts.iter().try_for_each(|part| part.draw_ids(pick))
            };
            let part = WithBlock(&pickable(&[WALL, STARS], draw), stage.walls.uniforms());
            stage.picker.frame_drawn(stage.view(), &[&part]).unwrap();
            let cases =
                [(20, STARS, 0), (80, WALL, 0), (15, STARS, 0), (26, STARS, 1), (10, WALL, 0)];
            for (x, source, index) in cases {
                let hit = stage.gpu.hover(&mut stage.picker, &[&part], [x as f32, 20.0]);
                assert_eq!(named(hit), Some((source, index)), "at {x}, having asked {asked:?}");
            }
        }
    }
}

/// A part with another uniform block than its own.
pub(crate) struct WithBlock<'a>(pub(crate) &'a dyn Pickable, pub(crate) &'a [u8]);

impl Pickable for WithBlock<'_> {
    fn uniforms(&self) -> &[u8] {
        self.1
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.0.draw_ids(pick)
    }

    fn contains(&self, object: &Object) -> bool {
        self.0.contains(object)
    }
}

#[test]
fn among_padded_points_at_one_depth_the_nearest_on_screen_wins() {
    let mut stage = Stage::new();
    for [left, right] in [[0, 1], [1, 0]] {
        // The third is behind them, and shows nearer to both pointers than either does.
        let mut dots = [point(24, 23, 60.0); 3];
        dots[left] = point(20, 20, 50.0);
        dots[right] = point(29, 20, 50.0);
        for cloud in with_and_without_index(&dots) {
            stage.points.insert(STARS, cloud).unwrap();
            stage.frame();
            for radius_px in [0, 2, 9] {
                stage.picker.set_radius_px(radius_px).unwrap();
                let found =
                    [23.0, 24.0, 25.0, 26.0].map(|x| stage.star_at(x, 20.0).unwrap() as usize);
                assert_eq!(found, [left, left, right, right], "radius {radius_px}");
            }
        }
    }
}

#[test]
fn a_large_point_that_padding_does_not_grow_wins_no_tie() {
    let mut stage = Stage::new();
    let mut large = point(40, 20, 50.0);
    large.radius = 13.5;
    stage.settings.px_per_rad = 1.0;
    stage.show(&[large, point(20, 20, 50.0)]);
    assert_eq!([26.0, 27.0].map(|x| stage.star_at(x, 20.0)), [Some(1), Some(0)]);
}

#[test]
fn a_hosts_own_dots_are_padded_once_it_names_them() {
    let gpu = Gpu::new();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, painter()).unwrap();
    let dots = [20, 29, 60, 64].map(|x| Stroke::dot(x, pixel(x, 50), 2.5));
    let sketch = Sketch::new(&gpu, &picker, dots.into());
    let part = pickable(&[STROKES], |pick| {
        let padding_px = pick.pad(STROKES);
        let mut padded = dots;
        padded.iter_mut().for_each(|dot| dot.radius_px += padding_px);
        sketch.draw_strokes(pick, &padded)
    });
    picker.frame_drawn(sketch.frame(Mat4::IDENTITY, 4).0, &[&part]).unwrap();
    // Pixel 23 is nearer to one dot, but under the padding of a later one.
    for (x, expected) in [(13, None), (14, Some(20)), (23, Some(20)), (60, Some(60))] {
        assert_eq!(index_at(&gpu, &mut picker, &part, x, 50), expected, "at {x}");
    }
}
