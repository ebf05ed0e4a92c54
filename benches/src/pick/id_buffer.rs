//! The pick that most programs would write, a whole id buffer in each frame, beside our default picker.

use becalm_renderer::Pickable;
use becalm_renderer::glam::{Vec2, Vec3};
use becalm_renderer::picking::LogicalPos;

use super::hovering::Roam;
use super::{PICK_RADIUS_PX, PlainPick};
use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::{SIZE, Scene, pointers_within};
use crate::timing::{medians, print_ratio, print_time};

const SCENE: Scene = Scene::Cube;
const COUNT: usize = 1_000_000;
const MANY: usize = 1000;

/// Prints the `id_buffer_` ratios.
///
/// # Panics
/// If a pick fails, or names another point than the id buffer does.
pub fn report(gpu: &Gpu) {
    let radius_px = SCENE.settings().point_size_px;
    // They reach past the cube, so that some hit only padding, and some nothing.
    let pointers: Vec<_> = pointers_within(SIZE[1] as f32 / 2.0 - 1.0).take(MANY).collect();
    let id_buffer = PlainPick::of_radius(gpu, SCENE, COUNT, radius_px);
    let shown = id_buffer.full(gpu, &pointers);
    let grown = PlainPick::new(gpu, SCENE, COUNT).full(gpu, &pointers);
    let padded: Vec<_> = shown.iter().zip(grown).map(|(shown, grown)| shown.or(grown)).collect();
    assert!(shown != padded && shown.iter().any(Option::is_some) && padded.contains(&None));
    let race = Race { gpu, id_buffer, pointers, positions: SCENE.positions(COUNT) };

    let indexed = OurFrame::new(gpu, SCENE, COUNT);
    indexed.build_index();
    race.run("indexed", &indexed.layer, &padded);
    let (discs, ids) = Quads::derived(gpu, SCENE, COUNT, radius_px);
    race.run("unindexed", &ids.part(|pass| discs.record(pass)), &shown);
    race.run("unindexed_padded", &OurFrame::new(gpu, SCENE, COUNT).layer, &padded);
}

struct Race<'a> {
    gpu: &'a Gpu,
    id_buffer: PlainPick,
    pointers: Vec<LogicalPos>,
    positions: Vec<Vec3>,
}

impl Race<'_> {
    /// Each timed run starts from a new frame. `expected` is the answer at each of the pointers.
    fn run(&self, name: &str, part: &dyn Pickable, expected: &[Option<u32>]) {
        let Self { gpu, id_buffer, pointers, .. } = self;
        let scene = [part];
        let roam = Roam::over(gpu, &scene);
        let mut picker = roam.picker(true);

        let [mut theirs, mut ours] = [(); 2].map(|()| pointers.chunks(1));
        let mut found = Vec::new();
        let [their_one, our_one] = medians(
            5,
            [
                (1, &mut || _ = id_buffer.full(gpu, theirs.next().unwrap())),
                (1, &mut || found.extend(picker.frame_and_hovers(ours.next().unwrap()))),
            ],
        );
        self.check(&found, expected);

        let mut hovered = Vec::new();
        let mut answered = Vec::new();
        let mut asker = roam.picker(true);
        let [their_many, our_many, our_questions] = medians(
            3,
            [
                (1, &mut || _ = id_buffer.full(gpu, pointers)),
                (1, &mut || hovered.push(picker.frame_and_hovers(pointers))),
                (1, &mut || answered.push(asker.frame_and_questions(pointers))),
            ],
        );
        let runs = hovered.iter().chain(&answered);
        let rounded = runs.map(|found| self.check(found, expected)).max().unwrap();

        println!("  {name}, 1M points: {rounded} of 1,000 answers differ by rounding");
        print_time("the id buffer, 1 position", their_one);
        print_time("ours, 1 hover", our_one);
        print_time("the id buffer, 1,000 positions", their_many);
        print_time("ours, 1,000 hovers", our_many);
        print_time("ours, 1,000 questions", our_questions);
        print_ratio(&format!("id_buffer_over_{name}_1_hover"), their_one, our_one);
        print_ratio(&format!("id_buffer_over_{name}_1000_hovers"), their_many, our_many);
        print_ratio(&format!("id_buffer_over_{name}_1000_questions"), their_many, our_questions);
    }

    /// Compares the answers at the first pointers, and gives how many differ by rounding alone.
    fn check(&self, found: &[Option<u32>], expected: &[Option<u32>]) -> usize {
        assert!(!found.is_empty(), "nothing was answered");
        let mut rounded = 0;
        for ((&found, &expected), &at) in found.iter().zip(expected).zip(&self.pointers) {
            if found != expected {
                let is_rounding =
                    [found, expected].into_iter().flatten().any(|index| self.has_rim_at(index, at));
                assert!(is_rounding, "at {at:?} we find {found:?}, and the id buffer {expected:?}");
                rounded += 1;
            }
        }
        assert!(rounded <= MANY / 100, "{rounded} answers differ at the rims of discs");
        rounded
    }

    /// Whether the edge of a point, or of its padding, is so near `at` that two passes may round it differently.
    fn has_rim_at(&self, index: u32, at: LogicalPos) -> bool {
        // A rasteriser snaps vertices to 1/256 of a pixel.
        const SLACK_PX: f32 = 0.01;
        let ndc = SCENE.clip_from_world().project_point3(self.positions[index as usize]);
        let centre = Vec2::new(1.0 + ndc.x, 1.0 - ndc.y) * SCENE.settings().viewport_px / 2.0;
        let distance = centre.distance(Vec2::new(at.x, at.y));
        [SCENE.settings().point_size_px, PICK_RADIUS_PX]
            .iter()
            .any(|radius| (distance - radius).abs() < SLACK_PX)
    }
}
