//! A seeded run of everything at once. `BECALM_SOAK_STEPS` makes it longer.

use std::collections::BTreeMap;

use becalm_renderer::instancing::{Handle, Instance};
use becalm_renderer::picking::{
    Button, DepthDirection, Event, Input, LogicalPos, LogicalRect, Mode, Source, View, Viewport,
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
    rules: BTreeMap<&'static str, usize>,
    radius_px: u32,
    hits: usize,
}

impl World {
    fn new() -> Self {
        let gpu = Gpu::new();
        let (device, queue, size) = (&gpu.device, &gpu.queue, [96, 64]);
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
            rules: BTreeMap::new(),
            pickers: [config.candidate_bytes, 0].map(|candidate_bytes| {
                config.candidate_bytes = candidate_bytes;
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
        let (dice, meshes) = (&mut self.dice, &mut self.meshes);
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

    fn edit_picking(&mut self) {
        let dice = &mut self.dice;
        let source = [Source::new(dice.u32(..CLOUDS)), PROPS][dice.u32(..2) as usize];
        let mode = match dice.u32(..10) {
            0 => Mode::Ignored,
            1 => Mode::Occluder,
            other => Mode::Pickable { priority: other as i32 % 2 },
        };
        let (radius_px, padding_px) = (dice.u32(..3).pow(2), dice.f32() * 5.0);
        self.radius_px = radius_px;
        for picker in &mut self.pickers {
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
        let (points, meshes) = (&self.points, &self.meshes);
        for picker in self.pickers.iter_mut().chain([&mut self.plain]) {
            picker.frame_drawn(view, &[meshes, points]).unwrap();
        }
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
        let [at, other] = [(); 2].map(|()| {
            let [x, y] =
                self.size.map(|side| (self.dice.f32() * 1.1 - 0.05) * side as f32 / self.scale);
            LogicalPos::new(x, y)
        });
        let (press, release) =
            (Input::Pressed(Button::Primary, at), Input::Released(Button::Primary, at));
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
            _ => self.point(),
        }
        self.gpu.wait();
        let scene: [&dyn Pickable; 2] = [&self.meshes, &self.points];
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
            if let Event::Hover(Some(hit)) | Event::Click { hit: Some(hit), .. } = event {
                assert!(scene.iter().any(|layer| layer.contains(&hit.object)));
                self.hits += 1;
            }
        }
    }
}

#[test]
fn a_long_random_run_picks_exactly_and_leaks_nothing() {
    let steps = std::env::var("BECALM_SOAK_STEPS").map_or(3000, |steps| steps.parse().unwrap());
    let mut world = World::new();
    world.move_camera();
    // The most that is held in each tenth of the run.
    let mut bytes = 0;
    let peaks = [(); 10].map(|()| {
        (0..steps / 10).fold((0, 0), |(most_bytes, most_resources), _| {
            // Counting resources may wait for the GPU, which frees some of what the step took.
            let (resources, usage) = heap::measure(|| {
                world.step();
                world.gpu.live_resources()
            });
            bytes += usage.bytes;
            (bytes.max(most_bytes), resources.max(most_resources))
        })
    });
    println!("{} hits; most heap bytes and live resources: {peaks:?}", world.hits);
    println!("held to the picture: {:?}", world.rules);
    assert!(world.hits > steps / 20 && world.rules.values().sum::<usize>() > steps / 30);
    let ((warm_bytes, warm_resources), (last_bytes, last_resources)) = (peaks[2], peaks[9]);
    assert!(last_bytes < warm_bytes + (256 << 10) && last_resources <= warm_resources + 8);
}
