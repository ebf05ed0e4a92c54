//! What hovering a still scene does not cost.

use std::cell::Cell;

use becalm_renderer::picking::{Button, IdLayout, Input, LogicalPos, LogicalRect, Object};
use becalm_renderer::{Pick, Pickable, PickerError, Point, PointLayer, wgpu};

use crate::stage::{STARS, Stage, named, point};
use crate::support::{Gpu, plain_texture};

fn grid() -> Vec<Point> {
    (0..12 * 9).map(|at| point(at % 12 * 10 + 5, at / 12 * 10 + 5, at as f32 / 2.0 + 1.0)).collect()
}

/// The numbers that wgpu gives a new buffer and a new texture. It reuses the last freed slot and
/// counts each reuse, so they go up by exactly one unless something else was created in between.
fn probe(gpu: &Gpu) -> [[u64; 2]; 2] {
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let texel = plain_texture([1, 1], wgpu::TextureFormat::R8Unorm, wgpu::TextureUsages::COPY_DST);
    let texture = gpu.device.create_texture(&texel);
    [format!("{buffer:?}"), format!("{texture:?}")].map(|text| {
        let id = text.split("Id(").nth(1).and_then(|rest| rest.split(')').next());
        let (slot, reuses) = id.and_then(|id| id.split_once(',')).expect(&text);
        [slot, reuses].map(|number| number.trim().parse().unwrap())
    })
}

/// Notes the largest window that is drawn, and the most bytes of candidates.
struct Watched<'a> {
    points: &'a PointLayer,
    pixels: Cell<u32>,
    bytes: Cell<usize>,
}

impl Pickable for Watched<'_> {
    fn uniforms(&self) -> &[u8] {
        self.points.uniforms()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let (window, room) = (pick.window(), pick.candidate_room());
        self.points.draw_ids(pick)?;
        self.pixels.update(|most| most.max(window.width() * window.height()));
        self.bytes.update(|most| most.max(room - pick.candidate_room()));
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.points.contains(object)
    }
}

#[test]
#[cfg_attr(wgpu31, ignore = "wgpu 31 does not number its resources")]
fn ten_thousand_moves_draw_a_pixel_each_and_create_nothing() {
    let mut stage = Stage::showing(&grid());
    let watched = Watched { points: &stage.points, pixels: Cell::new(0), bytes: Cell::new(0) };
    stage.picker.frame_drawn(stage.view(), &[&watched]).unwrap();
    let next = |ids: [[u64; 2]; 2]| ids.map(|[slot, reuses]| [slot, reuses + 1]);
    let cold = probe(&stage.gpu);
    stage.gpu.hover(&mut stage.picker, &[&watched], [5.0, 5.0]);
    let warm = probe(&stage.gpu);
    assert!(warm[0] != next(cold)[0] && warm[1] != next(cold)[1], "the probe sees creations");

    for step in 0..10_000 {
        let at = step * 7 % (12 * 9);
        let position = [at % 12, at / 12].map(|cell| (cell * 10 + 5) as f32);
        let hit = stage.gpu.hover(&mut stage.picker, &[&watched], position);
        assert_eq!(named(hit), Some((STARS, at)));
    }
    assert_eq!(probe(&stage.gpu), next(warm));
    assert_eq!(watched.pixels.get(), 1);
    assert!((1..=4 * 32).contains(&watched.bytes.get()), "{}", watched.bytes.get());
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
