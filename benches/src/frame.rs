//! A visible frame of points: ours, and bare quads.

use becalm_renderer::picking::{
    DepthDirection, Hit, IdLayout, Input, LogicalPos, Source, View, Viewport,
};
use becalm_renderer::uniforms::PointSettings;
use becalm_renderer::wgpu::{self, TextureFormat};
use becalm_renderer::{Cloud, Picker, PickerConfig, Point, PointLayer, PointStyle, TargetFormat};

use crate::canvas::{Canvas, DEPTH_FORMAT};
use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::{DEPTH, SIZE, Scene};
use crate::timing::{medians, print_ratio, print_time};

pub(crate) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub(crate) const TARGET: TargetFormat = TargetFormat::new(COLOR_FORMAT, DEPTH_FORMAT, DEPTH, 1);

/// A scene in our point layer.
#[derive(Debug)]
pub struct OurFrame {
    pub(crate) layer: PointLayer,
    /// What the next `prepare` is given.
    pub(crate) settings: PointSettings,
    depth: DepthDirection,
    pub(crate) canvas: Canvas,
}

impl OurFrame {
    /// Uploads `count` points of `scene`.
    ///
    /// # Panics
    /// If they are more than an id counts.
    pub fn new(gpu: &Gpu, scene: Scene, count: usize) -> Self {
        let cloud = Cloud::new(scene.positions(count).into_iter().map(Point::new).collect());
        Self::of(gpu, &[cloud], scene.settings())
    }

    /// Uploads clouds, whose sources count from 0.
    pub(crate) fn of(gpu: &Gpu, clouds: &[Cloud], settings: PointSettings) -> Self {
        Self::with_depth(gpu, clouds, settings, DEPTH)
    }

    /// The same for picks alone, if `depth` is not the canvas's.
    pub(crate) fn with_depth(
        gpu: &Gpu,
        clouds: &[Cloud],
        settings: PointSettings,
        depth: DepthDirection,
    ) -> Self {
        let target = TargetFormat::new(COLOR_FORMAT, DEPTH_FORMAT, depth, 1);
        let mut layer = PointLayer::new(
            &gpu.device,
            &gpu.queue,
            target,
            IdLayout::default(),
            PointStyle::Solid,
        )
        .unwrap();
        for (source, cloud) in (0..).zip(clouds) {
            layer.insert(Source::new(source), cloud.clone()).unwrap();
        }
        layer.prepare(&settings).unwrap();
        gpu.queue.submit([]);
        Self { layer, settings, depth, canvas: Canvas::new(gpu, COLOR_FORMAT, SIZE) }
    }

    pub(crate) fn build_index(&self) {
        self.layer.cloud(Source::new(0)).unwrap().build_index().unwrap();
    }

    pub(crate) fn prepare(&mut self) {
        self.layer.prepare(&self.settings).unwrap();
    }

    /// A picker over the prepared frame. One that does not cull draws every point.
    pub(crate) fn picker(&self, gpu: &Gpu, culls: bool) -> Picker {
        let mut config = PickerConfig::default();
        config.depth = self.depth;
        // Each hover is to be drawn.
        config.kept_bytes = 0;
        if !culls {
            config.candidate_bytes = 0;
        }
        let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
        let view = View::new(self.settings.view_proj, Viewport::whole(SIZE[0], SIZE[1]), 1.0);
        picker.frame_drawn(view.unwrap(), &[&self.layer]).unwrap();
        picker
    }

    /// From a pointer event to what is under it.
    pub(crate) fn hover(&self, gpu: &Gpu, picker: &mut Picker, pointer: LogicalPos) -> Option<Hit> {
        picker.input(Input::Left);
        picker.input(Input::Moved(pointer));
        picker.update(&[&self.layer]);
        assert!(picker.needs_poll(), "no pick was made at {pointer:?}");
        while picker.needs_poll() {
            gpu.wait();
            picker.update(&[&self.layer]);
        }
        while picker.next_event().is_some() {}
        picker.hover()
    }

    /// Prepares and draws a frame, and waits for it.
    pub fn draw(&mut self, gpu: &Gpu) {
        self.prepare();
        self.canvas.draw(gpu, |pass| self.layer.render(pass));
    }
}

/// Prints the `frame_over_` ratios.
///
/// # Panics
/// If the baseline draws another picture.
pub fn report(gpu: &Gpu) {
    const COUNT: usize = 250_000;
    let mut ours = OurFrame::new(gpu, Scene::Cube, COUNT);
    let [discs, squares] = ["disc", "square"].map(|shape| {
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let target = wgpu::ColorTargetState { blend, ..COLOR_FORMAT.into() };
        Quads::new(gpu, Scene::Cube, COUNT, ours.settings.point_size_px, shape, target)
    });
    let canvas = Canvas::new(gpu, COLOR_FORMAT, SIZE);
    let [our_time, square_time, disc_time] = medians(
        25,
        [
            (1, &mut || ours.draw(gpu)),
            (1, &mut || canvas.draw(gpu, |pass| squares.draw(pass))),
            (1, &mut || canvas.draw(gpu, |pass| discs.draw(pass))),
        ],
    );

    let row = |canvas: &Canvas, y| -> [u32; SIZE[0] as usize] {
        canvas.read(gpu, gpu.device.create_command_encoder(&Default::default()), [0, y])
    };
    let pixels = (0..SIZE[1]).flat_map(|y| row(&ours.canvas, y).into_iter().zip(row(&canvas, y)));
    let mut lit = 0;
    let mut unlike = 0;
    for (ours, plain) in pixels {
        lit += usize::from(ours != 0);
        unlike += usize::from(ours != plain);
    }
    // The two round differently at the rims of discs.
    assert!(unlike * 1000 < lit, "{unlike} of {lit} lit pixels differ");

    print_time("a frame of 250,000 points, ours", our_time);
    print_time("bare quads, cut to discs (the same picture)", disc_time);
    print_time("bare quads, left square", square_time);
    print_ratio("frame_over_plain", our_time, disc_time.min(square_time));
    print_ratio("frame_over_discs", our_time, disc_time);
}
