//! Hovers in scenes with no index, with and without kept ids.

use std::time::{Duration, Instant};

use becalm_renderer::picking::{Input, LogicalPos, Source};
use becalm_renderer::{ID_FORMAT, Pickable, Picker, PickerConfig, pickable};

use super::floor;
use crate::canvas::Canvas;
use crate::frame::{COLOR_FORMAT, OurFrame};
use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::{DEPTH, SIZE, Scene};
use crate::timing::{median, medians, print_ratio, print_time};

const KEPT_BYTES: u64 = 64 << 20;
const HOVERS: usize = 1000;
const COUNT: usize = 1_000_000;
const RADIUS_PX: f32 = 2.5;

/// From the middle to and fro, in steps of about 8 px. A sweep crosses the view four times.
fn path() -> impl Iterator<Item = LogicalPos> {
    let bounce = |travelled: f32, side: u32| {
        let last = side as f32 - 1.0;
        ((travelled + last * 1.5) % (2.0 * last) - last).abs()
    };
    (0..).map(move |step| {
        LogicalPos::new(bounce(step as f32 * 7.5, SIZE[0]), bounce(step as f32 * 2.9, SIZE[1]))
    })
}

/// A picker over one part, and a pointer that follows the path.
struct Hovering<'a> {
    gpu: &'a Gpu,
    part: &'a dyn Pickable,
    picker: Picker,
}

impl<'a> Hovering<'a> {
    fn new(gpu: &'a Gpu, part: &'a dyn Pickable, kept_bytes: u64) -> Self {
        let mut config = PickerConfig::default();
        config.depth = DEPTH;
        config.kept_bytes = kept_bytes;
        Self { gpu, part, picker: Picker::new(&gpu.device, &gpu.queue, config).unwrap() }
    }

    fn frame_drawn(&mut self) {
        self.picker.frame_drawn(Scene::Cube.view(), &[self.part]).unwrap();
    }

    /// The index under the pointer.
    fn hover(&mut self, pointer: LogicalPos) -> Option<u32> {
        self.picker.input(Input::Moved(pointer));
        self.picker.update(&[self.part]);
        while self.picker.needs_poll() {
            self.gpu.wait();
            self.picker.update(&[self.part]);
        }
        while self.picker.next_event().is_some() {}
        self.picker.hover().map(|hit| hit.object.index)
    }

    /// The time of each hover, when a frame comes before every `per_frame` of them.
    fn run(&mut self, hovers: usize, per_frame: usize) -> Vec<Duration> {
        let mut times = Vec::new();
        for (step, pointer) in path().take(hovers).enumerate() {
            // Taking the snapshot frees what was kept, so it is timed.
            let start = Instant::now();
            if step % per_frame == 0 {
                // As in a loop, the input comes before the frame, which then picks for it.
                self.picker.input(Input::Moved(pointer));
                self.frame_drawn();
            }
            self.hover(pointer);
            times.push(start.elapsed());
        }
        assert_eq!(self.picker.counters().failed, 0);
        times
    }

    fn total(&mut self, hovers: usize, per_frame: usize) -> Duration {
        self.run(hovers, per_frame).into_iter().sum()
    }
}

/// The medians of the same hovers with kept ids and with none.
fn with_and_without(
    gpu: &Gpu,
    part: &dyn Pickable,
    rounds: usize,
    hovers: usize,
    per_frame: usize,
) -> [Duration; 2] {
    let [mut with, mut without] = [KEPT_BYTES, 0].map(|bytes| Hovering::new(gpu, part, bytes));
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        times[0].push(with.total(hovers, per_frame));
        times[1].push(without.total(hovers, per_frame));
    }
    times.map(median)
}

/// The median time of a sweep, and of one of its hovers. Kept answers must be those of single picks.
fn sweep(gpu: &Gpu, part: &dyn Pickable) -> [Duration; 2] {
    let mut keeping = Hovering::new(gpu, part, KEPT_BYTES);
    let runs = [(); 3].map(|()| keeping.run(HOVERS, HOVERS));
    let mut single = Hovering::new(gpu, part, 0);
    single.frame_drawn();
    for pointer in path().step_by(20).take(3) {
        let expected = single.hover(pointer);
        assert!(expected.is_some() && keeping.hover(pointer) == expected, "at {pointer:?}");
    }
    [median(runs.iter().map(|run| run.iter().sum()).collect()), median(runs.concat())]
}

fn host(quads: &Quads) -> impl Pickable {
    pickable(&[const { Source::new(0) }], |pick| {
        quads.draw(pick.pass());
        Ok(())
    })
}

/// Prints the `sweep_` ratios and `busy_over_before`.
///
/// # Panics
/// If a pick fails, or kept ids name another point than a single pick does.
pub fn report(gpu: &Gpu) {
    let quads = |count, radius_px| {
        Quads::new(gpu, Scene::Cube, count, radius_px, "texel", ID_FORMAT.into())
    };
    let points = quads(COUNT, RADIUS_PX);
    let two_triangles = quads(1, 300.0);
    let visible = Quads::new(gpu, Scene::Cube, COUNT, RADIUS_PX, "disc", COLOR_FORMAT.into());
    let canvas = Canvas::new(gpu, COLOR_FORMAT, SIZE);
    let [frame] = medians(3, [(1, &mut || canvas.draw(gpu, |pass| visible.draw(pass)))]);
    let [floor] = medians(500, [(1, &mut floor(gpu))]);

    let [whole, hover] = sweep(gpu, &host(&points));
    print_time("a frame of a host's own 1M points", frame);
    print_time("1,000 hovers in it with no index", whole);
    print_time("the median of those", hover);
    print_ratio("sweep_over_frame", whole, frame);
    println!("sweep_hover_over_floor {:.3}", hover.div_duration_f64(floor));

    let mut layer = OurFrame::new(gpu, Scene::Cube, COUNT);
    let [layer_frame] = medians(3, [(1, &mut || layer.draw(gpu))]);
    let [padded, _] = sweep(gpu, &layer.layer);
    print_ratio("sweep_padded_over_frame", padded, layer_frame);

    let [small, before] = with_and_without(gpu, &host(&two_triangles), 5, HOVERS, HOVERS);
    print_ratio("sweep_small_over_before", small, before);

    let mut worst = 0.0_f64;
    for per_frame in [1, 5] {
        let light = with_and_without(gpu, &host(&two_triangles), 21, 100, per_frame);
        let heavy = with_and_without(gpu, &host(&points), 3, 5, per_frame);
        let [light, heavy] = [light, heavy].map(|[with, before]| with.div_duration_f64(before));
        println!(
            "  a frame every {per_frame} hovers: {light:.2} in two triangles, {heavy:.2} in the points"
        );
        worst = worst.max(light).max(heavy);
    }
    println!("busy_over_before {worst:.2}");
}
