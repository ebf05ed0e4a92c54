//! A mesh layer with its instances and its camera.

use std::time::{Duration, Instant};

use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::instancing::{Handle, Instance};
use becalm_renderer::picking::{Hit, IdLayout, Input, LogicalPos, Source, View, Viewport};
use becalm_renderer::wgpu::TextureFormat;
use becalm_renderer::{MeshLayer, Model, ModelId, Pickable, Picker, PickerConfig, TargetFormat};
use fastrand::Rng;

use super::shapes::Shape;
use crate::canvas::DEPTH_FORMAT;
use crate::gpu::Gpu;
use crate::scenes::{DEPTH, FOV_Y, NEAR, SIZE};

pub(super) const MILLION: usize = 1_000_000;

/// Instances, prepared for one camera.
pub(super) struct Crowd {
    pub(super) layer: MeshLayer,
    pub(super) models: Vec<ModelId>,
    pub(super) handles: Vec<Handle>,
    pub(super) view: View,
}

/// What one frame's edits and their upload took.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) time: Duration,
    pub(super) bytes: u64,
}

impl Cost {
    /// Times `work`, which gives the bytes that it uploaded, and then lets the GPU catch up.
    pub(super) fn of(gpu: &Gpu, work: impl FnOnce() -> u64) -> Self {
        let start = Instant::now();
        let bytes = work();
        let time = start.elapsed();
        gpu.queue.submit([]);
        gpu.wait();
        Self { time, bytes }
    }
}

impl Crowd {
    /// The instances take the models in turn.
    pub(super) fn new(
        gpu: &Gpu,
        models: &[Model],
        view: View,
        instances: impl IntoIterator<Item = Instance>,
    ) -> Self {
        let target = TargetFormat::new(TextureFormat::Rgba8UnormSrgb, DEPTH_FORMAT, DEPTH, 1);
        let mut layer =
            MeshLayer::new(&gpu.device, &gpu.queue, target, IdLayout::default()).unwrap();
        let add = |model| layer.add_model(model, Source::new(0)).unwrap();
        let models: Vec<_> = models.iter().map(add).collect();
        let insert = |(&model, instance)| layer.insert(model, instance).unwrap();
        let handles = models.iter().cycle().zip(instances).map(insert).collect();
        let mut crowd = Self { layer, models, handles, view };
        crowd.frame(gpu, |_| {});
        crowd
    }

    /// `count` cubes that fill a 100th of a cube of side 2, seen from 3 away.
    pub(super) fn of_cubes(gpu: &Gpu, count: usize, opacity: f32) -> Self {
        let mut rng = Rng::with_seed(1);
        let cubes = (0..count).map(|_| Instance { opacity, ..placed(scattered(&mut rng, count)) });
        Self::new(gpu, &[Shape::cube().white()], view_from(Vec3::Z * 3.0), cubes)
    }

    /// An edit with its `prepare`.
    pub(super) fn frame(&mut self, gpu: &Gpu, edit: impl FnOnce(&mut Self)) -> Cost {
        Cost::of(gpu, || {
            edit(self);
            let counters = self.layer.prepare(self.view.clip_from_world()).unwrap();
            counters.attributes.bytes_uploaded + counters.view_bytes_uploaded
        })
    }

    /// Moves one instance to a random place.
    pub(super) fn jump(&mut self, rng: &mut Rng, at: usize) {
        let matrix = scattered(rng, self.handles.len());
        self.layer.set(self.handles[at], Instance::MATRIX, matrix).unwrap();
    }

    pub(super) fn picker(&self, gpu: &Gpu, radius_px: u32, candidate_bytes: u64) -> Picker {
        let mut config = PickerConfig::default();
        config.depth = DEPTH;
        config.candidate_bytes = candidate_bytes;
        let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
        picker.set_radius_px(radius_px).unwrap();
        picker.frame_drawn(self.view, &[&self.layer]).unwrap();
        picker
    }
}

/// One whole hover, from a pointer event to its answer.
pub(crate) fn hover(
    gpu: &Gpu,
    picker: &mut Picker,
    part: &dyn Pickable,
    pointer: LogicalPos,
) -> Option<Hit> {
    picker.input(Input::Left);
    picker.input(Input::Moved(pointer));
    picker.update(&[part]);
    assert!(picker.needs_poll(), "no pick was made at {pointer:?}");
    while picker.needs_poll() {
        gpu.wait();
        picker.update(&[part]);
    }
    while picker.next_event().is_some() {}
    picker.hover()
}

/// A level camera that looks at the y axis.
pub(super) fn view_from(eye: Vec3) -> View {
    let [width, height] = SIZE;
    let projection =
        directx::perspective_infinite_reverse(FOV_Y, width as f32 / height as f32, NEAR);
    let camera = projection * look_at_mat4(eye, Vec3::Y * eye.y, Vec3::Y);
    View::new(camera, Viewport::whole(width, height), 1.0).unwrap()
}

pub(super) fn placed(matrix: Mat4) -> Instance {
    Instance { matrix, ..Instance::default() }
}

/// Within a cube of side 2.
pub(super) fn anywhere(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Places one of `count` cubes so that together they fill a 100th of a cube of side 2.
pub(crate) fn scattered(rng: &mut Rng, count: usize) -> Mat4 {
    let half_side = (0.01 / count as f32).cbrt();
    Mat4::from_translation(anywhere(rng)) * Mat4::from_scale(Vec3::splat(half_side))
}
