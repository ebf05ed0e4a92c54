//! The rule that merges a picture with its padding, against plain geometry.

use becalm_picking::glam::{Mat4, Vec2};
use becalm_picking::*;
use fastrand::Rng;

const SIDE: u32 = 32;
const LEAST_PX: f32 = 1.6;
const DOTS: Source = Source::new(0);
const OCCLUDING_DOTS: Source = Source::new(1);
const SURFACES: Source = Source::new(2);
const POINTS: [Source; 2] = [DOTS, OCCLUDING_DOTS];

#[derive(Clone, Copy, Debug)]
struct Disc {
    source: Source,
    index: u32,
    centre: Vec2,
    radius_px: f32,
    depth: f32,
}

impl Disc {
    fn covers(&self, pixel: Vec2, padding_px: f32) -> bool {
        let least_px = if self.source == SURFACES { 0.0 } else { LEAST_PX + padding_px };
        self.centre.distance(pixel) <= self.radius_px.max(least_px)
    }
}

struct Scene {
    discs: Vec<Disc>,
    padding_px: f32,
    /// Whether the occluding dots are padded too, as when their mode has changed since the drawing.
    is_stale: bool,
    view: View,
    picture: Vec<[u32; 4]>,
    padded: Vec<[u32; 4]>,
}

fn pixels() -> impl Iterator<Item = Vec2> {
    (0..SIDE * SIDE).map(|at| Vec2::new((at % SIDE) as f32, (at / SIDE) as f32))
}

fn priority(object: &Object) -> Option<i32> {
    (object.source != OCCLUDING_DOTS).then_some(0)
}

impl Scene {
    fn random(random: &mut Rng, is_stale: bool) -> Self {
        let disc = |index| {
            let source = [DOTS, DOTS, DOTS, OCCLUDING_DOTS, SURFACES][random.usize(..5)];
            let is_large = source == SURFACES || random.u8(..4) == 0;
            Disc {
                source,
                index,
                centre: Vec2::new(random.f32(), random.f32()) * SIDE as f32,
                radius_px: LEAST_PX + if is_large { random.f32() * 7.0 } else { 0.0 },
                depth: [0.25, 0.5, 0.5, 0.75][random.usize(..4)],
            }
        };
        let mut scene = Self {
            discs: (0..16).map(disc).collect(),
            padding_px: 1.0 + random.f32() * 5.0,
            is_stale,
            view: View::new(Mat4::IDENTITY, Viewport::whole(SIDE, SIDE), 1.0).unwrap(),
            picture: Vec::new(),
            padded: Vec::new(),
        };
        scene.picture = scene.draw(0.0);
        scene.padded = scene.draw(scene.padding_px);
        scene
    }

    /// As a strict depth test finds it.
    fn front_most(&self, pixel: Vec2, padding_px: f32) -> Option<&Disc> {
        let covers = |disc: &&Disc| {
            let is_padded = disc.source == DOTS || self.is_stale;
            disc.covers(pixel, if is_padded { padding_px } else { 0.0 })
        };
        self.discs.iter().filter(covers).min_by(|a, b| a.depth.total_cmp(&b.depth))
    }

    fn draw(&self, padding_px: f32) -> Vec<[u32; 4]> {
        let texel = |disc: &Disc| {
            let id = IdLayout::default().pack(disc.source, disc.index).unwrap();
            let [stored, depth, tag, _] = id.texel(0, disc.depth);
            [stored, depth, tag, (disc.radius_px - LEAST_PX).to_bits()]
        };
        pixels().map(|pixel| self.front_most(pixel, padding_px).map_or([0; 4], texel)).collect()
    }

    fn pick(&self, pixel: Vec2, radius_px: u32) -> PaddedHit {
        let read = |texels| {
            Readback::new(
                &self.view,
                self.view.full_window(),
                IdLayout::default(),
                texels,
                SIDE as usize,
            )
            .unwrap()
        };
        let pointer = LogicalPos::new(pixel.x + 0.5, pixel.y + 0.5);
        let padding = Padding::new(read(&self.padded), self.padding_px, &POINTS);
        padding.hit(&read(&self.picture), pointer, radius_px, priority)
    }

    /// From a pixel to the nearest at which a disc shows.
    fn gap_px(&self, disc: &Disc, from: Vec2) -> f32 {
        let id = IdLayout::default().pack(disc.source, disc.index).unwrap().texel(0, 0.0)[0];
        let own = pixels().zip(&self.picture).filter(|(_, texel)| texel[0] == id);
        own.map(|(pixel, _)| pixel.distance(from)).fold(f32::INFINITY, f32::min)
    }
}

fn scenes(count: usize, is_stale: bool) -> impl Iterator<Item = Scene> {
    let seed = std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Rng::with_seed(seed);
    (0..count).map(move |_| Scene::random(&mut random, is_stale))
}

#[test]
fn a_shown_point_wins_then_the_front_most_padding_then_the_nearest_of_its_depth() {
    let mut ties_turned = 0;
    for scene in scenes(40, false) {
        for pixel in pixels() {
            let found = scene.pick(pixel, 0);
            let picked = found.hit.map(|hit| &scene.discs[hit.object.index as usize]);
            let shown = scene.front_most(pixel, 0.0);
            let padded = scene.front_most(pixel, scene.padding_px);
            let is_padding = shown.is_none_or(|disc| disc.source == SURFACES)
                && padded.is_some_and(|disc| disc.source == DOTS);
            assert_eq!((found.read_ties, found.met_stale_padding), (is_padding, false));
            if !is_padding {
                let expected = shown.filter(|disc| disc.source != OCCLUDING_DOTS);
                assert_eq!(picked.map(|disc| disc.index), expected.map(|disc| disc.index));
                continue;
            }

            let [picked, padded] = [picked, padded].map(Option::unwrap);
            assert!(picked.source == DOTS && picked.depth == padded.depth);
            assert!(picked.covers(pixel, scene.padding_px + 1e-4), "{picked:?} at {pixel}");
            for rival in
                scene.discs.iter().filter(|it| it.source == DOTS && it.depth == padded.depth)
            {
                let gap_px = scene.gap_px(rival, pixel);
                let reaches = gap_px <= scene.padding_px.floor() - (rival.radius_px - LEAST_PX);
                assert!(!reaches || scene.gap_px(picked, pixel) <= gap_px, "{rival:?} at {pixel}");
            }
            ties_turned += usize::from(picked.index != padded.index);
        }
    }
    assert!(ties_turned > 100, "{ties_turned}");
}

#[test]
fn padding_that_can_be_no_hit_leaves_the_picture_and_is_reported() {
    let mut met = 0;
    for scene in scenes(20, true) {
        for pixel in pixels() {
            let shown = scene.front_most(pixel, 0.0);
            let padded = scene.front_most(pixel, scene.padding_px);
            let is_stale = shown.is_none_or(|disc| disc.source == SURFACES)
                && padded.is_some_and(|disc| disc.source == OCCLUDING_DOTS);
            let found = scene.pick(pixel, 0);
            assert_eq!(found.met_stale_padding, is_stale);
            if is_stale {
                assert_eq!(found.hit.map(|hit| hit.object.index), shown.map(|disc| disc.index));
                met += 1;
            }
        }
    }
    assert!(met > 100, "{met}");
}

#[test]
fn a_radius_finds_the_nearest_pixel_that_is_a_hit_by_itself() {
    for scene in scenes(10, false) {
        let hits = Vec::from_iter(pixels().filter(|&pixel| scene.pick(pixel, 0).hit.is_some()));
        for pixel in pixels().step_by(7) {
            let nearest = hits.iter().map(|hit| hit.distance(pixel)).reduce(f32::min);
            let found = scene.pick(pixel, 4).hit.map(|hit| hit.distance_px);
            assert_eq!(found, nearest.filter(|&px| px <= 4.0), "at {pixel}");
        }
    }
}

#[test]
fn ties_reach_as_far_as_the_padding_up_to_a_cap() {
    let paddings = [f32::NAN, -3.0, 0.9, 4.0, 15.5, 1e30];
    assert_eq!(paddings.map(Padding::tie_reach_px), [0, 0, 0, 4, 15, 16]);
}
