//! Picks, stacks and lassos on random scenes, against the picture and plain geometry.

use std::collections::{BTreeMap, BTreeSet};

use becalm_renderer::glam::{Vec2, Vec3};
use becalm_renderer::instancing::Instance;
use becalm_renderer::picking::{
    DepthDirection, IdLayout, LogicalPos, Object, Question, Source, View, Viewport,
};
use becalm_renderer::uniforms::PointSettings;
use becalm_renderer::{
    Cloud, MeshLayer, ModelId, Pickable, Picker, PickerConfig, PointLayer, PointStyle,
};
use fastrand::Rng;

use super::PROPS;
use super::oracle::{self, Name, Oracle, name, shown_at, shown_inside};
use crate::questions::answer;
use crate::support::{Canvas, Gpu, Image, seed};

pub(super) const SIZE: [u32; 2] = [96, 80];
pub(super) const CLOUDS: [Source; 2] = [Source::new(0), Source::new(1)];

/// Two views of one scene, with a picker each.
pub(super) struct Studio {
    pub(super) gpu: Gpu,
    pub(super) canvas: Canvas,
    /// Solid, then glowing. The solid one's picture is the oracle for both.
    pub(super) points: [PointLayer; 2],
    pub(super) meshes: MeshLayer,
    models: [ModelId; 3],
    pub(super) pickers: [Picker; 2],
}

impl Studio {
    pub(super) fn new(depth: DepthDirection) -> Self {
        let gpu = Gpu::new();
        let mut config = PickerConfig::default();
        config.depth = depth;
        let Gpu { device, queue, .. } = &gpu;
        let canvas = Canvas::new(&gpu, SIZE, depth);
        let mut meshes = MeshLayer::new(device, queue, canvas.format, config.ids).unwrap();
        let layer =
            |style| PointLayer::new(device, queue, canvas.format, config.ids, style).unwrap();
        Self {
            points: [PointStyle::Solid, PointStyle::Glow].map(layer),
            models: oracle::squares().map(|model| meshes.add_model(&model, PROPS).unwrap()),
            pickers: [(); 2].map(|()| Picker::new(device, queue, config).unwrap()),
            meshes,
            canvas,
            gpu,
        }
    }

    pub(super) fn fill(&mut self, random: &mut Rng, flat: bool) {
        for source in CLOUDS {
            let cloud = Cloud::new(
                (0..random.u32(..150))
                    .map(|index| oracle::star(random, (source, index), flat))
                    .collect(),
            );
            if random.u8(..4) > 0 {
                cloud.build_index().unwrap();
            }
            self.points.iter_mut().for_each(|layer| layer.insert(source, cloud.clone()).unwrap());
        }
        for old in self.meshes.instances().handles().collect::<Vec<_>>() {
            self.meshes.remove(old).unwrap();
        }
        for _ in 0..random.u32(..30) {
            let prop = self
                .meshes
                .insert(self.models[random.usize(..3)], oracle::prop(random, flat))
                .unwrap();
            self.meshes
                .set(prop, Instance::COLOR, oracle::linear_color_of((PROPS, prop.slot())))
                .unwrap();
        }
    }

    pub(super) fn draw(&mut self, settings: &PointSettings, style: usize) -> Image {
        self.points[style].prepare(settings).unwrap();
        self.meshes.prepare(settings.view_proj).unwrap();
        self.canvas.draw(&self.gpu, |pass| {
            self.meshes.render_opaque(pass);
            self.points[style].render(pass);
            self.meshes.render_translucent(pass);
        })
    }
}

/// Draws both views of each scene, and only then hands each to `check`.
fn on_random_scenes(
    scenes: u64,
    mut check: impl FnMut(&Gpu, &Oracle<'_>, &mut Picker, &[&dyn Pickable], &mut Rng),
) {
    for depth in [DepthDirection::Standard, DepthDirection::Reversed] {
        let mut studio = Studio::new(depth);
        let mut random = Rng::with_seed(seed() + depth as u64);
        for scene in 0..scenes {
            let flat = scene % 2 == 0;
            let style = (scene / 2 % 2) as usize;
            studio.fill(&mut random, flat);
            let views = [0, 1].map(|picker| {
                let settings = oracle::camera(&mut random, SIZE, depth, flat);
                let view =
                    View::new(settings.view_proj, Viewport::whole(SIZE[0], SIZE[1]), 1.0).unwrap();
                let picture = studio.draw(&settings, 0);
                if style == 1 {
                    studio.draw(&settings, 1);
                }
                studio.pickers[picker]
                    .frame_drawn(view, &[&studio.meshes, &studio.points[style]])
                    .unwrap();
                (settings, view, picture)
            });
            let points = &studio.points[style];
            let meshes = &studio.meshes;
            for ((settings, view, picture), picker) in views.iter().zip(&mut studio.pickers) {
                assert!(!picker.needs_frame(&[meshes, points]));
                let oracle = Oracle { picture, view: *view, depth, settings, points, meshes };
                check(&studio.gpu, &oracle, picker, &[meshes, points], &mut random);
            }
        }
    }
}

pub(super) fn pixel(random: &mut Rng) -> [u32; 2] {
    SIZE.map(|side| random.u32(side / 8..side - side / 8))
}

#[test]
fn a_pick_with_default_settings_names_what_the_picture_shows() {
    let mut tally = BTreeMap::new();
    let ids = IdLayout::default();
    on_random_scenes(12, |gpu, oracle, picker, scene, random| {
        let image = gpu.read_texture::<[u32; 4]>(picker.id_image(scene).unwrap().texture());
        let inner = std::iter::repeat_with(|| pixel(random)).take(400);
        for [x, y] in inner.filter(|&[x, y]| shown_inside(oracle.picture, x, y).is_some()).take(30)
        {
            let hit = gpu.hover(picker, scene, [x as f32, y as f32]);
            oracle.check([x, y], hit, &mut tally);
            // The image has no padding, which may take any pixel where no point shows.
            let pictured = ids.object(image.at(x, y));
            let is_point = |object: Option<Object>| object.is_some_and(|it| it.source != PROPS);
            let is_padded = !is_point(pictured) && is_point(hit.map(|hit| hit.object));
            let is_like =
                |at: u32| image.at(x + at % 3 - 1, y + at / 3 - 1)[0] == image.at(x, y)[0];
            if !is_padded && (0..9).all(is_like) {
                assert_eq!(pictured, hit.map(|hit| hit.object), "at {x}, {y}");
            }
        }
    });
    assert!(tally.len() == 5 && tally.values().all(|&count| count > 20), "{tally:?}");
}

pub(super) fn stars<'a>(
    oracle: &'a Oracle<'_>,
) -> impl Iterator<Item = (Name, &'a becalm_renderer::Point)> {
    let all = CLOUDS.into_iter().flat_map(|source| {
        (0..).map(move |index| (source, index)).zip(oracle.points.cloud(source).unwrap().points())
    });
    all.filter(|(_, star)| !(star.estimated && oracle.settings.real_only))
}

#[test]
fn everything_at_a_position_is_found_once_and_from_front_to_back() {
    let mut found = 0;
    on_random_scenes(4, |gpu, oracle, picker, scene, random| {
        for [x, y] in std::iter::repeat_with(|| pixel(random)).take(10) {
            let pointer = oracle.pointer(x, y);
            let mut question = Question::at(oracle.pointer(x, y));
            question.through = true;
            let (hits, more, _) = answer(gpu, picker, scene, question);
            let names: BTreeSet<_> = hits.iter().map(|hit| name(&hit.object)).collect();
            assert!(!more && names.len() == hits.len());
            assert!(hits.is_sorted_by(
                |a, b| oracle.farness(a.position) <= oracle.farness(b.position) + 1e-5
            ));
            for (name, star) in stars(oracle) {
                let beyond = oracle.beyond_rim(star, pointer, 0.0);
                assert!(
                    beyond.abs() < 0.1 || names.contains(&name) == (beyond < 0.0),
                    "{name:?} at {x}, {y}"
                );
            }
            for slot in oracle.meshes.instances().handles().map(|prop| prop.slot()) {
                // These two quarters are solid in every model. A pixel to each side must agree.
                let around = [[-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0]].map(|[dx, dy]| {
                    oracle.on_prop(slot, LogicalPos::new(pointer.x + dx, pointer.y + dy)).0
                });
                let all_within =
                    |centre: f32| around.iter().all(|at| (at - centre).abs().max_element() < 0.35);
                if all_within(0.5) || all_within(-0.5) {
                    assert!(names.contains(&(PROPS, slot)), "prop {slot} at {x}, {y}");
                } else if oracle.on_prop(slot, pointer).0.abs().max_element() > 1.2 {
                    assert!(!names.contains(&(PROPS, slot)), "prop {slot} at {x}, {y}");
                }
            }
            assert!(
                shown_inside(oracle.picture, x, y)
                    .flatten()
                    .is_none_or(|shown| names.contains(&shown))
            );
            found += hits.len();
        }
    });
    assert!(found > 150, "{found}");
}

/// By the angle that the polygon turns through. `None` close to an edge.
fn is_inside(corners: &[LogicalPos], at: LogicalPos) -> Option<bool> {
    let mut turned = 0.0;
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let [from, to] = [from, to].map(|corner| Vec2::new(corner.x - at.x, corner.y - at.y));
        if from.perp_dot(to).abs() < 0.01 * from.distance(to) {
            return None;
        }
        turned += from.angle_to(to);
    }
    Some((turned / std::f32::consts::TAU).round() as i32 % 2 != 0)
}

#[test]
fn a_lasso_takes_the_centres_inside_it_or_those_of_them_that_show() {
    let mut through_count = 0;
    let mut visible_count = 0;
    on_random_scenes(6, |gpu, oracle, picker, scene, random| {
        let corner = |_| LogicalPos::new(random.f32() * 130.0 - 17.0, random.f32() * 110.0 - 15.0);
        let corners: Vec<_> = (0..7).map(corner).collect();
        let [visible, through] = [false, true].map(|through| {
            let mut question = Question::lasso(corners.clone());
            question.through = through;
            answer(gpu, picker, scene, question).2.iter().map(name).collect::<BTreeSet<_>>()
        });
        let instances = oracle.meshes.instances();
        let centre = |slot: u32| {
            instances.column(Instance::MATRIX)[slot as usize].transform_point3(Vec3::ZERO)
        };
        let props = instances.handles().map(|prop| ((PROPS, prop.slot()), centre(prop.slot())));
        let centres: BTreeMap<_, _> =
            stars(oracle).map(|(name, star)| (name, star.position)).chain(props).collect();
        assert!(
            visible.is_subset(&through) && through.iter().all(|name| centres.contains_key(name))
        );
        for (name, &centre) in &centres {
            let at = oracle.view.project(centre).unwrap();
            let inside = is_inside(&corners, at).map(|inside| inside && oracle.view.contains(at));
            assert!(
                inside.is_none_or(|inside| through.contains(name) == inside),
                "{name:?} at {at:?}"
            );
        }
        let mut surely = BTreeSet::new();
        let mut maybe = BTreeSet::new();
        for [x, y] in (0..SIZE[0] * SIZE[1]).map(|at| [at % SIZE[0], at / SIZE[0]]) {
            maybe.extend(shown_at(oracle.picture, x, y));
            if is_inside(&corners, oracle.pointer(x, y)) == Some(true) {
                surely.extend(shown_inside(oracle.picture, x, y).flatten());
            }
        }
        assert!(surely.intersection(&through).all(|name| visible.contains(name)));
        // Rounding can lend an object that is otherwise hidden one pixel at an edge.
        assert!(visible.difference(&maybe).count() <= 1);
        through_count += through.len();
        visible_count += visible.len();
    });
    assert!(
        visible_count > 200 && through_count > visible_count + 100,
        "{visible_count} {through_count}"
    );
}
