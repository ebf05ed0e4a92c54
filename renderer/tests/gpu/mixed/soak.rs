//! A seeded run of everything at once. `BECALM_SOAK_STEPS` makes it longer.

use std::collections::BTreeMap;

use becalm_renderer::instancing::{Handle, Instance};
use becalm_renderer::picking::{
    Button, DepthDirection, Event, Input, LogicalPos, LogicalRect, Mode, Question, Source, View,
    Viewport,
};
use becalm_renderer::uniforms::PointSettings;
use becalm_renderer::{
    Cloud, MeshLayer, ModelId, Pickable, Picker, PickerConfig, PointLayer, PointStyle,
};
use fastrand::Rng;

use super::PROPS;
use super::oracle::{self, Oracle};
use crate::heap;
use crate::support::{Canvas, Gpu, seed};

const DEPTH: DepthDirection = DepthDirection::Reversed;
const CLOUDS: u32 = 3;
const MOST_PROPS: usize = 300;

fn cloud(dice: &mut Rng, source: Source) -> Cloud {
    let cloud = Cloud::new(
        (0..dice.u32(..400)).map(|index| oracle::star(dice, (source, index), false)).collect(),
    );
    if dice.u8(..4) > 0 {
        cloud.build_index().unwrap();
    }
    cloud
}

struct World {
    gpu: Gpu,
    dice: Rng,
    size: [u32; 2],
    scale: f32,
    canvas: Canvas,
    settings: PointSettings,
    points: PointLayer,
    meshes: MeshLayer,
    models: [ModelId; 3],
    props: Vec<Handle>,
    /// One that culls and one that draws everything. They get the same input.
    pickers: [Picker; 2],
    /// One with the default settings, which is held to the picture.
    plain: Picker,
    /// One that keeps ids, and one that does not. They share the settings of the first two.
    roaming: [Picker; 2],
    /// Whether the pickers are given the points before the meshes.
    is_swapped: bool,
    /// Clones that wait to be indexed, as on a slow thread.
    clones: Vec<Cloud>,
    rules: BTreeMap<&'static str, usize>,
    radius_px: u32,
    hits: usize,
    answers: usize,
}

fn scene<'a>(
    meshes: &'a MeshLayer,
    points: &'a PointLayer,
    is_swapped: bool,
) -> [&'a dyn Pickable; 2] {
    if is_swapped { [points, meshes] } else { [meshes, points] }
}

impl World {
    fn new() -> Self {
        let gpu = Gpu::new();
        let Gpu { device, queue, .. } = &gpu;
        let size = [96, 64];
        let canvas = Canvas::new(&gpu, size, DEPTH);
        let mut config = PickerConfig::default();
        config.depth = DEPTH;
        let mut meshes = MeshLayer::new(device, queue, canvas.format, config.ids).unwrap();
        Self {
            dice: Rng::with_seed(seed()),
            scale: 1.0,
            settings: PointSettings::default(),
            points: PointLayer::new(device, queue, canvas.format, config.ids, PointStyle::Solid)
                .unwrap(),
            models: oracle::squares().map(|model| meshes.add_model(&model, PROPS).unwrap()),
            props: Vec::new(),
            plain: Picker::new(device, queue, config).unwrap(),
            roaming: [1 << 20, 0].map(|kept_bytes| {
                let mut config = config;
                config.kept_bytes = kept_bytes;
                config.candidate_bytes = 0;
                Picker::new(device, queue, config).unwrap()
            }),
            is_swapped: false,
            clones: Vec::new(),
            answers: 0,
            rules: BTreeMap::new(),
            pickers: [config.candidate_bytes, 0].map(|candidate_bytes| {
                config.candidate_bytes = candidate_bytes;
                // They are compared step by step, and kept ids would answer sooner.
                config.kept_bytes = 0;
                Picker::new(device, queue, config).unwrap()
            }),
            radius_px: 0,
            hits: 0,
            meshes,
            canvas,
            size,
            gpu,
        }
    }

    fn edit_props(&mut self) {
        let dice = &mut self.dice;
        let meshes = &mut self.meshes;
        let edit = dice.u32(..200);
        if edit == 0 {
            let model = &mut self.models[dice.u32(..3) as usize];
            meshes.remove_model(*model).unwrap();
            *model = meshes.add_model(&oracle::squares()[dice.usize(..3)], PROPS).unwrap();
            self.props.retain(|&prop| meshes.instances().contains(prop));
        }
        for _ in 0..dice.u32(..30) {
            let at = dice.u32(..self.props.len().max(1) as u32) as usize;
            match (edit % 5, self.props.get(at)) {
                (0 | 1, _) if self.props.len() < MOST_PROPS => {
                    let prop =
                        meshes.insert(self.models[at % 3], oracle::prop(dice, false)).unwrap();
                    meshes
                        .set(prop, Instance::COLOR, oracle::linear_color_of((PROPS, prop.slot())))
                        .unwrap();
                    self.props.push(prop);
                }
                (2, Some(_)) => _ = meshes.remove(self.props.swap_remove(at)).unwrap(),
                (3, Some(&prop)) => meshes
                    .set(prop, Instance::OPACITY, [0.0, 0.999, 1.0, 1.5][dice.usize(..4)])
                    .unwrap(),
                (_, Some(&prop)) => {
                    meshes.set(prop, Instance::MATRIX, oracle::prop(dice, false).matrix).unwrap()
                }
                (_, None) => {}
            }
        }
    }

    fn edit_clouds(&mut self) {
        let source = Source::new(self.dice.u32(..CLOUDS));
        match (self.points.cloud(source), self.dice.u32(..11)) {
            (None, _) | (_, 0) => {
                self.points.insert(source, cloud(&mut self.dice, source)).unwrap()
            }
            (_, 1) => _ = self.points.remove(source),
            (Some(cloud), 2) => cloud.build_index().unwrap(),
            (_, 3 | 4) => self.points.set_points(source, cloud(&mut self.dice, source)).unwrap(),
            (Some(cloud), edit @ 5..8) if (1..500).contains(&cloud.points().len()) => {
                let index = if edit == 5 {
                    cloud.points().len()
                } else {
                    self.dice.usize(..cloud.points().len())
                } as u32;
                let star = oracle::star(&mut self.dice, (source, index), false);
                match edit {
                    5 => _ = self.points.append(source, &[star]).unwrap(),
                    6 => self.points.edit(source, &[(index, star)]).unwrap(),
                    _ => self.points.set_hidden(source, &[index], self.dice.bool()).unwrap(),
                }
            }
            _ => self.points.set_visible(source, self.dice.u32(..3) > 0).unwrap(),
        }
    }

    /// Each of these may come between any two edits of the same cloud.
    fn index_clouds(&mut self) {
        let source = Source::new(self.dice.u32(..CLOUDS));
        match self.dice.u32(..3) {
            0 => _ = self.points.index_step(self.dice.u32(..200)),
            1 if self.clones.len() < 3 => self.clones.extend(self.points.cloud(source).cloned()),
            _ => self.clones.drain(..).for_each(|clone| clone.build_index().unwrap()),
        }
    }

    /// Gives the parts in the other order, or puts a new point layer in the place of the old.
    fn swap_parts(&mut self) {
        if self.dice.u32(..4) > 0 {
            self.is_swapped = !self.is_swapped;
            return;
        }
        let Gpu { device, queue, .. } = &self.gpu;
        let ids = PickerConfig::default().ids;
        let new = PointLayer::new(device, queue, self.canvas.format, ids, PointStyle::Solid);
        let old = std::mem::replace(&mut self.points, new.unwrap());
        for source in (0..CLOUDS).map(Source::new) {
            if let Some(cloud) = old.cloud(source) {
                self.points.insert(source, cloud.clone()).unwrap();
            }
        }
        old.destroy();
        let scene = scene(&self.meshes, &self.points, self.is_swapped);
        assert!(self.pickers.iter().all(|picker| picker.needs_frame(&scene)));
    }

    fn position(&mut self) -> LogicalPos {
        let [x, y] =
            self.size.map(|side| (self.dice.f32() * 1.1 - 0.05) * side as f32 / self.scale);
        LogicalPos::new(x, y)
    }

    fn ask(&mut self) {
        let mut question = match self.dice.bool() {
            true => Question::at(self.position()),
            false => Question::lasso([(); 4].map(|()| self.position()).to_vec()),
        };
        question.through = self.dice.bool();
        if self.dice.bool() {
            question.except.extend(self.pickers[0].hover().map(|hit| hit.object));
        }
        let [first, second] = self.pickers.each_mut().map(|picker| picker.ask(question.clone()));
        assert_eq!(first.is_ok(), second.is_ok());
    }

    /// Hovers about, and holds the picker that keeps ids to the one that does not.
    fn roam(&mut self) {
        let path = [(); 6].map(|()| self.position());
        let scene = scene(&self.meshes, &self.points, self.is_swapped);
        if self.roaming[0].needs_frame(&scene) {
            return;
        }
        for LogicalPos { x, y } in path {
            let [kept, fresh] = self.roaming.each_mut().map(|picker| {
                let hit = self.gpu.hover(picker, &scene, [x, y]);
                hit.map(|hit| (hit.object, hit.distance_px))
            });
            assert_eq!(kept, fresh, "at {x}, {y}");
        }
        // A last pick stays in flight, for the coming edits to meet. It may be a window to keep.
        let last = Input::Moved(LogicalPos::new(path[0].y, path[0].x));
        for picker in &mut self.roaming {
            picker.input(last);
            picker.update(&scene);
        }
    }

    fn edit_picking(&mut self) {
        let dice = &mut self.dice;
        let source = [Source::new(dice.u32(..CLOUDS)), PROPS][dice.u32(..2) as usize];
        let mode = match dice.u32(..10) {
            0 => Mode::Ignored,
            1 => Mode::Occluder,
            other => Mode::Pickable { priority: other as i32 % 2 },
        };
        let radius_px = dice.u32(..3).pow(2);
        let padding_px = dice.f32() * 5.0;
        self.radius_px = radius_px;
        for picker in self.pickers.iter_mut().chain(&mut self.roaming) {
            picker.set_mode(source, mode);
            picker.set_radius_px(radius_px).unwrap();
            picker.set_padding_px(padding_px).unwrap();
        }
    }

    fn resize(&mut self) {
        self.size = [(); 2].map(|()| 1 + self.dice.u32(..128));
        self.scale = [1.0, 1.25, 2.5][self.dice.u32(..3) as usize];
        self.canvas = Canvas::new(&self.gpu, self.size, DEPTH);
        self.move_camera();
    }

    fn move_camera(&mut self) {
        self.settings = oracle::camera(&mut self.dice, self.size, DEPTH, false);
    }

    fn upload(&mut self) {
        self.points.prepare(&self.settings).unwrap();
        self.meshes.prepare(self.settings.view_proj).unwrap();
    }

    fn frame(&mut self) {
        self.upload();
        self.gpu.queue.submit([self.canvas.record(&self.gpu, |pass| {
            self.meshes.render_opaque(pass);
            self.points.render(pass);
            self.meshes.render_translucent(pass);
        })]);
        let viewport = Viewport::whole(self.size[0], self.size[1]);
        let view = View::new(self.settings.view_proj, viewport, self.scale).unwrap();
        let points = &self.points;
        let meshes = &self.meshes;
        for picker in self.pickers.iter_mut().chain(&mut self.roaming) {
            picker.frame_drawn(view, &scene(meshes, points, self.is_swapped)).unwrap();
        }
        self.plain.frame_drawn(view, &[meshes, points]).unwrap();
        let picture = &self.canvas.read(&self.gpu);
        let oracle =
            Oracle { picture, view, depth: DEPTH, settings: &self.settings, points, meshes };
        let [x, y] = self.size.map(|side| self.dice.u32(..side));
        let LogicalPos { x: left, y: top } = oracle.pointer(x, y);
        oracle.check(
            [x, y],
            self.gpu.hover(&mut self.plain, &[meshes, points], [left, top]),
            &mut self.rules,
        );
    }

    fn point(&mut self) {
        let at = self.position();
        let other = self.position();
        let press = Input::Pressed(Button::Primary, at);
        let release = Input::Released(Button::Primary, at);
        let gesture = self.dice.u32(..20);
        for picker in &mut self.pickers {
            match gesture {
                0 => picker.select(LogicalRect::new(at, other)),
                1 => picker.input(Input::Left),
                2 => picker.input(press),
                3..8 => [press, release].into_iter().for_each(|input| picker.input(input)),
                _ => picker.input(Input::Moved(at)),
            }
        }
    }

    /// Picks are submitted in one step and collected in the next, so edits meet them in flight.
    fn step(&mut self) {
        match self.dice.u32(..100) {
            0 => self.resize(),
            1..3 => self.upload(),
            3..6 => self.edit_picking(),
            6..12 => self.edit_clouds(),
            12..18 => self.move_camera(),
            18..38 => self.edit_props(),
            38..58 => self.frame(),
            58 => self.swap_parts(),
            59..62 => self.index_clouds(),
            62..66 => self.ask(),
            66..70 => self.roam(),
            _ => self.point(),
        }
        self.gpu.wait();
        let scene = scene(&self.meshes, &self.points, self.is_swapped);
        let [culled, whole] = self.pickers.each_mut().map(|picker| {
            // With a radius, the one that culls may need a second try, and so a further step.
            if self.radius_px > 0 {
                let mut events = self.gpu.settle(picker, &scene);
                // Only events of one kind keep their order then.
                events.sort_by_key(|event| format!("{:?}", std::mem::discriminant(event)));
                return (events, picker.hover());
            }
            picker.update(&scene);
            (std::iter::from_fn(|| picker.next_event()).collect::<Vec<_>>(), picker.hover())
        });
        assert_eq!(culled, whole);
        for event in culled.0 {
            assert!(!matches!(event, Event::Failed { .. }), "{event:?}");
            if let Event::Answered { hits, objects, .. } = &event {
                self.answers += usize::from(!(hits.is_empty() && objects.is_empty()));
            }
            if let Event::Hover(Some(hit)) | Event::Click { hit: Some(hit), .. } = event {
                assert!(scene.iter().any(|layer| layer.contains(&hit.object)));
                self.hits += 1;
            }
        }
    }
}

/// What was held after each step in a tenth of the run.
#[derive(Default)]
struct Held {
    /// On the heap.
    bytes: Vec<isize>,
    /// On the GPU.
    resources: Vec<usize>,
}

#[test]
fn a_long_random_run_picks_exactly_and_leaks_nothing() {
    let steps = std::env::var("BECALM_SOAK_STEPS").map_or(3000, |steps| steps.parse().unwrap());
    let mut world = World::new();
    world.move_camera();
    let mut bytes = 0;
    let tenths = [(); 10].map(|()| {
        let mut held = Held::default();
        for _ in 0..steps / 10 {
            let (resources, usage) = heap::measure(|| {
                world.step();
                // Otherwise the speed of the GPU would decide what is still held, and which picks land next.
                world.gpu.wait();
                world.gpu.live_resources()
            });
            bytes += usage.bytes;
            held.bytes.push(bytes);
            held.resources.push(resources);
        }
        held
    });
    println!("{} hits", world.hits);
    println!("held to the picture: {:?}", world.rules);
    assert!(world.hits > steps / 20 && world.rules.values().sum::<usize>() > steps / 30);
    assert!(world.answers > steps / 200, "{}", world.answers);
    assert!(world.roaming[0].counters().kept_picks > steps as u64 / 100);
    let [_, _, warm, .., last] = tenths;
    // A leak raises the least and the usual. The most is that of one step, such as a large question's.
    let [warm_bytes, last_bytes] = [warm.bytes, last.bytes].map(least_and_median);
    let [warm_resources, last_resources] = [warm.resources, last.resources].map(least_and_median);
    for at in 0..2 {
        assert!(last_bytes[at] - warm_bytes[at] < 384 << 10, "{warm_bytes:?} {last_bytes:?}");
        assert!(
            last_resources[at] <= warm_resources[at] + 8,
            "{warm_resources:?} {last_resources:?}"
        );
    }
}

fn least_and_median<T: Copy + Ord>(mut values: Vec<T>) -> [T; 2] {
    values.sort_unstable();
    [values[0], values[values.len() / 2]]
}
