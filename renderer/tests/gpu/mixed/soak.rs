//! A seeded run of everything at once. `BECALM_SOAK_STEPS` makes it longer.

use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{Mat4, Quat, Vec2, Vec3};
use becalm_renderer::instancing::{Handle, Instance};
use becalm_renderer::picking::{
    Button, DepthDirection, Event, Input, LogicalPos, LogicalRect, Mode, Source, View, Viewport,
};
use becalm_renderer::uniforms::PointSettings;
use becalm_renderer::{
    Cloud, MeshLayer, ModelId, Pickable, Picker, PickerConfig, Point, PointLayer, PointStyle,
};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{PROPS, square};
use crate::heap;
use crate::support::{Canvas, Gpu};

const DEPTH: DepthDirection = DepthDirection::Reversed;
const CLOUDS: u32 = 3;
const MOST_PROPS: usize = 300;

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0.next_u32() % bound
    }

    fn unit(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    fn position(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0
    }

    fn matrix(&mut self) -> Mat4 {
        let turn = Quat::from_scaled_axis(self.position() * 3.0);
        Mat4::from_scale_rotation_translation(self.position() * 0.15, turn, self.position() * 1.5)
    }

    fn cloud(&mut self) -> Cloud {
        let points = (0..self.below(400)).map(|_| {
            let mut point = Point::new(self.position());
            (point.radius, point.estimated) = (self.unit().powi(8) * 0.2, self.below(4) == 0);
            point
        });
        let cloud = Cloud::new(points.collect());
        if self.below(4) > 0 {
            cloud.build_index().unwrap();
        }
        cloud
    }
}

struct World {
    gpu: Gpu,
    dice: Dice,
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
            dice: Dice(TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16])),
            scale: 1.0,
            settings: PointSettings::default(),
            points: PointLayer::new(device, queue, canvas.format, config.ids, PointStyle::Solid)
                .unwrap(),
            models: [(); 3].map(|()| meshes.add_model(&square([1.0; 4]), PROPS).unwrap()),
            props: Vec::new(),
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
        let edit = dice.below(200);
        if edit == 0 {
            let model = &mut self.models[dice.below(3) as usize];
            meshes.remove_model(*model).unwrap();
            *model = meshes.add_model(&square([1.0; 4]), PROPS).unwrap();
            self.props.retain(|&prop| meshes.instances().contains(prop));
        }
        for _ in 0..dice.below(30) {
            let at = dice.below(self.props.len().max(1) as u32) as usize;
            match (edit % 5, self.props.get(at)) {
                (0 | 1, _) if self.props.len() < MOST_PROPS => {
                    let instance = Instance { matrix: dice.matrix(), ..Instance::default() };
                    self.props.push(meshes.insert(self.models[at % 3], instance).unwrap());
                }
                (2, Some(_)) => _ = meshes.remove(self.props.swap_remove(at)).unwrap(),
                (3, Some(&prop)) => {
                    meshes.set(prop, Instance::OPACITY, dice.below(4) as f32 / 2.0).unwrap()
                }
                (_, Some(&prop)) => meshes.set(prop, Instance::MATRIX, dice.matrix()).unwrap(),
                (_, None) => {}
            }
        }
    }

    fn edit_clouds(&mut self) {
        let source = Source::new(self.dice.below(CLOUDS));
        match (self.points.cloud(source), self.dice.below(8)) {
            (None, _) | (_, 0) => self.points.insert(source, self.dice.cloud()).unwrap(),
            (_, 1) => _ = self.points.remove(source),
            (Some(cloud), 2) => cloud.build_index().unwrap(),
            (_, 3 | 4) => self.points.set_points(source, self.dice.cloud()).unwrap(),
            _ => self.points.set_visible(source, self.dice.below(3) > 0).unwrap(),
        }
    }

    fn edit_picking(&mut self) {
        let dice = &mut self.dice;
        let source = [Source::new(dice.below(CLOUDS)), PROPS][dice.below(2) as usize];
        let mode = match dice.below(10) {
            0 => Mode::Ignored,
            1 => Mode::Occluder,
            other => Mode::Pickable { priority: other as i32 % 2 },
        };
        let (radius_px, padding_px) = (dice.below(3).pow(2), dice.unit() * 5.0);
        self.radius_px = radius_px;
        for picker in &mut self.pickers {
            picker.set_mode(source, mode);
            picker.set_radius_px(radius_px).unwrap();
            picker.set_padding_px(padding_px).unwrap();
        }
    }

    fn resize(&mut self) {
        self.size = [(); 2].map(|()| 1 + self.dice.below(128));
        self.scale = [1.0, 1.25, 2.5][self.dice.below(3) as usize];
        self.canvas = Canvas::new(&self.gpu, self.size, DEPTH);
        self.move_camera();
    }

    fn move_camera(&mut self) {
        let (eye, size) =
            (self.dice.position() * 3.0, Vec2::from(self.size.map(|side| side as f32)));
        self.settings.view_proj = directx::perspective_infinite_reverse(1.0, size.x / size.y, 0.05)
            * view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
        (self.settings.camera_position, self.settings.viewport_px) = (eye, size);
        (self.settings.px_per_rad, self.settings.real_only) = (size.y, self.dice.below(3) == 0);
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
        for picker in &mut self.pickers {
            picker.frame_drawn(view, &[&self.meshes, &self.points]).unwrap();
        }
    }

    fn point(&mut self) {
        let [at, other] = [(); 2].map(|()| {
            let [x, y] =
                self.size.map(|side| (self.dice.unit() * 1.1 - 0.05) * side as f32 / self.scale);
            LogicalPos::new(x, y)
        });
        let (press, release) =
            (Input::Pressed(Button::Primary, at), Input::Released(Button::Primary, at));
        let gesture = self.dice.below(20);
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
        match self.dice.below(100) {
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
                return (self.gpu.settle(picker, &scene), picker.hover());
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
            bytes += heap::measure(|| world.step()).1.bytes;
            (bytes.max(most_bytes), world.gpu.live_resources().max(most_resources))
        })
    });
    println!("{} hits; most heap bytes and live resources: {peaks:?}", world.hits);
    assert!(world.hits > steps / 20);
    let ((warm_bytes, warm_resources), (last_bytes, last_resources)) = (peaks[2], peaks[9]);
    assert!(last_bytes < warm_bytes + (256 << 10) && last_resources <= warm_resources + 8);
}
