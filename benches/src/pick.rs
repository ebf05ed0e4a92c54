//! A whole pick: ours, the floor under any GPU pick, and id passes that draw every point.

use becalm_renderer::picking::{Input, LogicalPos};
use becalm_renderer::wgpu::TextureFormat;
use becalm_renderer::{ID_FORMAT, Picker, PickerConfig};

use crate::canvas::Canvas;
use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::{DEPTH, SIZE, Scene};
use crate::timing::{medians, print_ratio, print_time};

/// The default least radius, 2.5, and the default padding, 4.
pub const PICK_RADIUS_PX: f32 = 6.5;

/// An indexed scene that has been drawn, and a picker over it.
#[derive(Debug)]
pub struct OurPick {
    frame: OurFrame,
    picker: Picker,
}

impl OurPick {
    /// Uploads, indexes and draws `count` points of `scene`.
    ///
    /// # Panics
    /// If they are more than an id counts.
    pub fn new(gpu: &Gpu, scene: Scene, count: usize) -> Self {
        let mut frame = OurFrame::new(gpu, scene, count);
        frame.cloud.build_index().unwrap();
        frame.draw(gpu);
        let mut config = PickerConfig::default();
        config.depth = DEPTH;
        let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
        picker.frame_drawn(scene.view(), &[&frame.layer]).unwrap();
        Self { frame, picker }
    }

    /// From a pointer event to the index of the point under it.
    ///
    /// # Panics
    /// If no pick is made, because `pointer` is where it was or is outside the frame.
    pub fn pick(&mut self, gpu: &Gpu, pointer: LogicalPos) -> Option<u32> {
        self.picker.input(Input::Moved(pointer));
        self.picker.update(&[&self.frame.layer]);
        assert!(self.picker.needs_poll(), "no pick was made at {pointer:?}");
        gpu.wait();
        self.picker.update(&[&self.frame.layer]);
        while self.picker.next_event().is_some() {}
        self.picker.hover().map(|hit| hit.object.index)
    }
}

/// An id pass that draws every point, into a full-size target or one of a single pixel.
#[derive(Debug)]
pub struct PlainPick {
    quads: Quads,
    full: Canvas,
    cropped: Canvas,
}

impl PlainPick {
    /// Uploads `count` points of `scene`.
    pub fn new(gpu: &Gpu, scene: Scene, count: usize) -> Self {
        let format = TextureFormat::R32Uint;
        Self {
            quads: Quads::new(gpu, scene, count, PICK_RADIUS_PX, "id", format.into()),
            full: Canvas::new(gpu, format, SIZE),
            cropped: Canvas::new(gpu, format, [1, 1]),
        }
    }

    /// Draws the whole id image, and reads one pixel of it.
    pub fn full(&self, gpu: &Gpu, LogicalPos { x, y }: LogicalPos) -> Option<u32> {
        let pass = self.full.pass(gpu, |pass| self.quads.draw(pass));
        self.full.read::<1>(gpu, pass, [x as u32, y as u32])[0].checked_sub(1)
    }

    /// Draws only the pixel under the pointer.
    pub fn cropped(&self, gpu: &Gpu, LogicalPos { x, y }: LogicalPos) -> Option<u32> {
        let pass = self.cropped.pass(gpu, |pass| {
            pass.set_viewport(-x.floor(), -y.floor(), SIZE[0] as f32, SIZE[1] as f32, 0.0, 1.0);
            self.quads.draw(pass);
        });
        self.cropped.read::<1>(gpu, pass, [0, 0])[0].checked_sub(1)
    }
}

/// One run of an empty pass with a one-pixel readback.
pub fn floor(gpu: &Gpu) -> impl FnMut() {
    let canvas = Canvas::new(gpu, ID_FORMAT, [1, 1]);
    move || _ = canvas.read::<1>(gpu, canvas.pass(gpu, |_| {}), [0, 0])
}

/// Prints the `pick_` ratios.
///
/// # Panics
/// If a baseline finds another point than we do.
pub fn report(gpu: &Gpu) {
    const COUNT: usize = 2_500_000;
    let ours = |scene: Scene, count| {
        let (mut ours, plain) =
            (OurPick::new(gpu, scene, count), PlainPick::new(gpu, scene, count));
        for pointer in scene.pointers().skip(50).take(3) {
            let found = ours.pick(gpu, pointer);
            assert!(
                found.is_some() && found == plain.cropped(gpu, pointer),
                "{scene:?} at {pointer:?}"
            );
        }
        let mut pointers = scene.pointers();
        move || ours.pick(gpu, pointers.next().unwrap())
    };
    let [mut cube, mut sheet, mut far] = Scene::ALL.map(|(scene, _)| ours(scene, COUNT));
    let mut tenth = ours(Scene::Cube, COUNT / 10);
    let plain = PlainPick::new(gpu, Scene::Cube, COUNT);
    let (mut our_answers, mut full_answers, mut cropped_answers) = (vec![], vec![], vec![]);
    let (mut for_full, mut for_cropped) = (Scene::Cube.pointers(), Scene::Cube.pointers());

    // The quick sides take many short turns, so that they all meet the same machine.
    let mut floor = floor(gpu);
    let mut quick = Vec::new();
    let [_, full, cropped] = medians(
        9,
        [
            (1, &mut || {
                quick.push(medians(
                    40,
                    [
                        (10, &mut floor),
                        (10, &mut || our_answers.push(cube())),
                        (10, &mut || _ = sheet()),
                        (10, &mut || _ = far()),
                        (10, &mut || _ = tenth()),
                    ],
                ));
            }),
            (1, &mut || full_answers.push(plain.full(gpu, for_full.next().unwrap()))),
            (1, &mut || cropped_answers.push(plain.cropped(gpu, for_cropped.next().unwrap()))),
        ],
    );
    assert!(our_answers.starts_with(&full_answers) && our_answers.starts_with(&cropped_answers));
    let [floor, cube, sheet, far, tenth] = std::array::from_fn(|side| {
        crate::timing::median(quick.iter().map(|times| times[side]).collect())
    });

    print_time("an empty pass with a one-pixel readback", floor);
    print_time("our pick in cube, 2,500,000 points", cube);
    print_time("our pick in sheet", sheet);
    print_time("our pick in far", far);
    print_time("our pick in cube, 250,000 points", tenth);
    print_time("a full-size id pass", full);
    print_time("all points into one pixel", cropped);
    print_ratio("pick_over_floor", cube, floor);
    print_ratio("pick_worst_over_floor", cube.max(sheet).max(far), floor);
    print_ratio("pick_vs_full_target", full, cube);
    print_ratio("pick_vs_cropped", cropped, cube);
    print_ratio("pick_growth_10x", cube, tenth);
}
