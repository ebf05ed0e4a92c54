//! A whole pick: ours, the floor under any GPU pick, and id passes that draw every point.

pub mod derived;
mod hovering;
pub mod id_buffer;
pub mod kept;
pub mod sweep;

use becalm_renderer::picking::LogicalPos;
use becalm_renderer::wgpu::TextureFormat;
use becalm_renderer::{ID_FORMAT, Picker};

use crate::canvas::Canvas;
use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::{SIZE, Scene};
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
    pub fn new(gpu: &Gpu, scene: Scene, count: usize) -> Self {
        let mut frame = OurFrame::new(gpu, scene, count);
        frame.build_index();
        frame.draw(gpu);
        Self::of(gpu, frame)
    }

    /// The same with no index, so that each pick draws every point.
    pub fn unindexed(gpu: &Gpu, scene: Scene, count: usize) -> Self {
        Self::of(gpu, OurFrame::new(gpu, scene, count))
    }

    pub(crate) fn of(gpu: &Gpu, frame: OurFrame) -> Self {
        Self { picker: frame.picker(gpu, true), frame }
    }

    /// From a pointer event in the frame to the index of the point under it.
    pub fn pick(&mut self, gpu: &Gpu, pointer: LogicalPos) -> Option<u32> {
        self.frame.hover(gpu, &mut self.picker, pointer).map(|hit| hit.object.index)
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
        Self::of_radius(gpu, scene, count, PICK_RADIUS_PX)
    }

    fn of_radius(gpu: &Gpu, scene: Scene, count: usize, radius_px: f32) -> Self {
        let format = TextureFormat::R32Uint;
        Self {
            quads: Quads::new(gpu, scene, count, radius_px, "id", format.into()),
            full: Canvas::new(gpu, format, SIZE),
            cropped: Canvas::new(gpu, format, [1, 1]),
        }
    }

    /// Draws the whole id buffer once, and reads the pixel under each pointer with one wait.
    pub fn full(&self, gpu: &Gpu, pointers: &[LogicalPos]) -> Vec<Option<u32>> {
        let pass = self.full.pass(gpu, |pass| self.quads.draw(pass));
        let pixels = pointers.iter().map(|at| [at.x as u32, at.y as u32]);
        self.full.read_each(gpu, pass, pixels).iter().map(|id| id.checked_sub(1)).collect()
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
        let mut ours = OurPick::new(gpu, scene, count);
        let [shown, padded] = [scene.settings().point_size_px, PICK_RADIUS_PX]
            .map(|radius_px| PlainPick::of_radius(gpu, scene, count, radius_px));
        for pointer in scene.pointers().skip(50).take(3) {
            let expected = shown.cropped(gpu, pointer).or_else(|| padded.cropped(gpu, pointer));
            let found = ours.pick(gpu, pointer);
            // From afar, several points share each step of depth, and two shaders round it differently.
            let positions = scene.positions(count);
            let [a, b] = [found, expected].map(|index| positions[index.unwrap() as usize].z);
            assert!(
                found == expected || (scene == Scene::Far && (a - b).abs() < 1e-4),
                "{scene:?} at {pointer:?}"
            );
        }
        let mut pointers = scene.pointers();
        move || ours.pick(gpu, pointers.next().unwrap())
    };
    let [mut cube, mut sheet, mut far] = Scene::ALL.map(|(scene, _)| ours(scene, COUNT));
    let mut tenth = ours(Scene::Cube, COUNT / 10);
    let plain = PlainPick::new(gpu, Scene::Cube, COUNT);
    let mut pointers = Scene::Cube.pointers();

    // The quick sides take many short turns, so that they all meet the same machine.
    let mut floor = floor(gpu);
    let mut quick = Vec::new();
    let [_, cropped] = medians(
        9,
        [
            (1, &mut || {
                quick.push(medians(
                    40,
                    [
                        (10, &mut floor),
                        (10, &mut || _ = cube()),
                        (10, &mut || _ = sheet()),
                        (10, &mut || _ = far()),
                        (10, &mut || _ = tenth()),
                    ],
                ));
            }),
            (1, &mut || _ = plain.cropped(gpu, pointers.next().unwrap())),
        ],
    );
    let [floor, cube, sheet, far, tenth] = std::array::from_fn(|side| {
        crate::timing::median(quick.iter().map(|times| times[side]).collect())
    });

    print_time("an empty pass with a one-pixel readback", floor);
    print_time("our pick in cube, 2,500,000 points", cube);
    print_time("our pick in sheet", sheet);
    print_time("our pick in far", far);
    print_time("our pick in cube, 250,000 points", tenth);
    print_time("all points into one pixel", cropped);
    print_ratio("pick_over_floor", cube, floor);
    print_ratio("pick_worst_over_floor", cube.max(sheet).max(far), floor);
    print_ratio("pick_vs_cropped", cropped, cube);
    print_ratio("pick_growth_10x", cube, tenth);
}
