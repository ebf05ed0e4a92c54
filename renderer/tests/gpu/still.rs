//! What hovering a still scene does not cost.

use std::cell::Cell;

use becalm_renderer::picking::{Button, IdLayout, Input, LogicalPos, LogicalRect, Object};
use becalm_renderer::{Pick, Pickable, PickerError, Point, PointLayer};

use crate::stage::{STARS, Stage, named, point};
use crate::support::Gpu;

fn grid() -> Vec<Point> {
    (0..12 * 9).map(|at| point(at % 12 * 10 + 5, at / 12 * 10 + 5, at as f32 / 2.0 + 1.0)).collect()
}

/// Notes the largest window that is drawn, and the most bytes of candidates.
struct Watched<'a> {
    points: &'a PointLayer,
    pixels: Cell<u32>,
    bytes: Cell<usize>,
    /// While there is a device here, each pass notes how many resources it has.
    gpu: Cell<Option<&'a Gpu>>,
    resources: Cell<usize>,
}

impl Pickable for Watched<'_> {
    fn uniforms(&self) -> &[u8] {
        self.points.uniforms()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let window = pick.window();
        let room = pick.candidate_room();
        self.points.draw_ids(pick)?;
        self.pixels.update(|most| most.max(window.width() * window.height()));
        self.bytes.update(|most| most.max(room - pick.candidate_room()));
        if let Some(gpu) = self.gpu.get() {
            self.resources.set(gpu.live_resources());
        }
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.points.contains(object)
    }
}

#[test]
fn ten_thousand_moves_draw_a_pixel_each_and_create_nothing() {
    let mut stage = Stage::showing(&grid());
    let watched = Watched {
        points: &stage.points,
        pixels: Cell::new(0),
        bytes: Cell::new(0),
        gpu: Cell::new(None),
        resources: Cell::new(0),
    };
    stage.picker.frame_drawn(stage.view(), &[&watched]).unwrap();
    let cold = stage.gpu.live_resources();
    stage.gpu.hover(&mut stage.picker, &[&watched], [5.0, 5.0]);
    let warm = stage.gpu.live_resources();
    assert!(warm > cold, "the count sees what a first pick creates");

    // The first hover does not expect a point to show, so it also draws the picture around the pointer.
    watched.pixels.set(0);
    watched.bytes.set(0);

    for step in 0..10_000 {
        let at = step * 7 % (12 * 9);
        let position = [at % 12, at / 12].map(|cell| (cell * 10 + 5) as f32);
        // What a pick made for itself alone would be alive while it draws.
        let is_counted = step % 500 == 499;
        watched.gpu.set(is_counted.then_some(&stage.gpu));
        let hit = stage.gpu.hover(&mut stage.picker, &[&watched], position);
        assert_eq!(named(hit), Some((STARS, at)));
        assert!(!is_counted || watched.resources.get() == warm);
    }
    assert_eq!(watched.pixels.get(), 1);
    // A point takes 32 bytes, as the layer states. The dots are 10 pixels apart, so only a few come near.
    let candidates = watched.bytes.get().div_ceil(32);
    assert!((1..=4).contains(&candidates), "{candidates}");
    assert!(!stage.picker.needs_poll());
}

#[test]
fn picks_write_nothing_that_a_frame_reads() {
    let mut stage = Stage::new();
    stage.settings.selected = Some(IdLayout::default().pack(STARS, 40).unwrap().get());
    let before = stage.show(&grid());

    // The picks' writes land ahead of this pass, which would show their larger discs and no ring.
    let frame = stage.canvas.record(&stage.gpu, |pass| stage.points.render(pass));
    let blank = stage.canvas.draw(&stage.gpu, |_| {});
    let at = LogicalPos::new(11.0, 5.0);
    stage.picker.input(Input::Pressed(Button::Primary, at));
    stage.picker.input(Input::Released(Button::Primary, at));
    stage.picker.select(LogicalRect::new(at, LogicalPos::new(90.0, 90.0)));
    stage.update();
    stage.id_image();
    assert!(stage.canvas.read(&stage.gpu) == blank, "picks draw no frame");
    stage.gpu.queue.submit([frame]);
    assert!(stage.canvas.read(&stage.gpu) == before);

    stage.settle();
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)), "and they saw their own padding");
}

#[test]
fn a_frame_and_a_pick_submitted_with_no_wait_each_see_their_own_block() {
    let mut stage = Stage::new();
    stage.points.insert(STARS, crate::stage::indexed(vec![point(20, 20, 50.0)])).unwrap();
    stage.frame();
    stage.settings.point_size_px = 3.5;
    stage.points.prepare(&stage.settings).unwrap();
    let frame = stage.canvas.record(&stage.gpu, |pass| stage.points.render(pass));
    stage.picker.frame_drawn(stage.view(), &[&stage.points, &stage.walls]).unwrap();
    // Both blocks are written in the one submission that this makes.
    stage.start_hover(27.0, 20.0);
    stage.gpu.queue.submit([frame]);
    stage.settle();
    let image = stage.canvas.read(&stage.gpu);
    assert_eq!([23, 24].map(|x| image.at(x, 20)[0]), [255, 0]);
    assert_eq!(named(stage.picker.hover()), Some((STARS, 0)));
}
