//! A device, a canvas to draw on, and ways to drive a picker.
//!
//! An error of wgpu's that nothing catches fails the test.

use becalm_renderer::picking::{DepthDirection, Event, Hit, Input, LogicalPos};
use becalm_renderer::{Pickable, Picker, PickerConfig, TargetFormat, wgpu};
use proptest::test_runner::{Config, RngSeed};
use wgpu::{TextureFormat, TextureUsages};

use crate::platform;

/// The same in every run, unless `BECALM_SEED` gives another.
pub(crate) fn seed() -> u64 {
    std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().expect("BECALM_SEED is a u64"))
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The default, but with no kept ids. When those are drawn depends on how long picks take, so a test that counts
/// picks or resources, or that is about how one pick is drawn, starts from this.
pub(crate) fn single_picks() -> PickerConfig {
    let mut config = PickerConfig::default();
    config.kept_bytes = 0;
    config
}

/// A 2D texture with one level and one sample. Tests start from this, as wgpu 31 has another field.
pub(crate) fn plain_texture(
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        #[cfg(wgpu31)]
        texture_binding_view_dimension: None,
    }
}

#[derive(Clone)]
pub(crate) struct Gpu {
    pub(crate) instance: wgpu::Instance,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
}

impl Gpu {
    pub(crate) fn new() -> Self {
        Self::with_limits(platform::limits())
    }

    pub(crate) fn with_limits(required_limits: wgpu::Limits) -> Self {
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (instance, device, queue) = platform::open(&descriptor);
        Self { instance, device, queue }
    }

    /// Returns once the GPU has done all that was submitted, and the callbacks have run.
    pub(crate) fn wait(&self) {
        platform::wait(&self.device, &self.queue);
    }

    /// How many buffers, textures, views and bind groups are alive. On WebGPU, where dropping frees
    /// nothing, it is how many buffers and textures have not been destroyed.
    #[cfg(not(wgpu31))]
    pub(crate) fn live_resources(&self) -> usize {
        let Some(report) = self.instance.generate_report() else {
            return platform::undestroyed();
        };
        let hub = report.hub;
        let kinds = [hub.buffers, hub.textures, hub.texture_views, hub.bind_groups];
        kinds.iter().map(|kind| kind.num_allocated).sum()
    }

    /// wgpu 31 counts only what the driver holds, which includes what queued work still uses.
    #[cfg(wgpu31)]
    pub(crate) fn live_resources(&self) -> usize {
        self.queue.submit([]);
        self.wait();
        let held = self.device.get_internal_counters().hal;
        let kinds = [held.buffers, held.textures, held.texture_views, held.bind_groups];
        kinds.iter().map(|kind| kind.read() as usize).sum()
    }

    /// The bytes that `copy` puts into a new buffer of this size.
    fn read(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.wait();
        let bytes = buffer.get_mapped_range(..).unwrap().to_vec();
        buffer.destroy();
        bytes
    }

    /// `source` needs `COPY_SRC`.
    pub(crate) fn read_buffer(&self, source: &wgpu::Buffer) -> Vec<u8> {
        self.read(source.size(), |encoder, buffer| {
            encoder.copy_buffer_to_buffer(source, 0, buffer, 0, None);
        })
    }

    pub(crate) fn read_texture<T: bytemuck::Pod>(&self, texture: &wgpu::Texture) -> Image<T> {
        let row_bytes = texture.width() * size_of::<T>() as u32;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = self.read((stride * texture.height()).into(), |encoder, buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        });
        let rows = bytes.chunks(stride as usize).map(|row| &row[..row_bytes as usize]);
        let pixels = rows.flat_map(|row| row.chunks(size_of::<T>()));
        Image { width: texture.width(), pixels: pixels.map(bytemuck::pod_read_unaligned).collect() }
    }

    /// Updates and polls until the picker rests, and gives its events.
    pub(crate) fn settle(&self, picker: &mut Picker, scene: &[&dyn Pickable]) -> Vec<Event> {
        // Each round answers at least one pick, and no test asks for this many.
        const MOST_ROUNDS: u32 = 1000;
        let mut events = Vec::new();
        for _ in 0..MOST_ROUNDS {
            picker.update(scene);
            events.extend(std::iter::from_fn(|| picker.next_event()));
            if !picker.needs_poll() {
                return events;
            }
            self.wait();
        }
        panic!("the picker never came to rest");
    }

    /// What a pointer that arrives at this logical position comes to hover.
    pub(crate) fn hover(
        &self,
        picker: &mut Picker,
        scene: &[&dyn Pickable],
        [x, y]: [f32; 2],
    ) -> Option<Hit> {
        picker.input(Input::Left);
        picker.input(Input::Moved(LogicalPos::new(x, y)));
        let events = self.settle(picker, scene);
        assert!(events.iter().all(|event| matches!(event, Event::Hover(_))), "{events:?}");
        picker.hover()
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Image<T = [u8; 4]> {
    pub(crate) width: u32,
    pub(crate) pixels: Vec<T>,
}

impl<T: Copy> Image<T> {
    pub(crate) fn at(&self, x: u32, y: u32) -> T {
        self.pixels[(y * self.width + x) as usize]
    }
}

/// A host's visible target, cleared to opaque black.
pub(crate) struct Canvas {
    pub(crate) format: TargetFormat,
    direction: DepthDirection,
    color: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Canvas {
    /// An sRGB canvas with one sample.
    pub(crate) fn new(gpu: &Gpu, size: [u32; 2], direction: DepthDirection) -> Self {
        Self::with_format(gpu, size, direction, TextureFormat::Rgba8UnormSrgb, 1)
    }

    pub(crate) fn with_format(
        gpu: &Gpu,
        size: [u32; 2],
        direction: DepthDirection,
        color: TextureFormat,
        samples: u32,
    ) -> Self {
        let attachment = |format, sample_count, usage| {
            let plain = plain_texture(size, format, TextureUsages::RENDER_ATTACHMENT | usage);
            let descriptor = wgpu::TextureDescriptor { sample_count, ..plain };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        let depth = TextureFormat::Depth32Float;
        Self {
            format: TargetFormat::new(color, depth, direction, samples),
            direction,
            color: attachment(color, 1, TextureUsages::COPY_SRC),
            multisampled: (samples > 1).then(|| attachment(color, samples, TextureUsages::empty())),
            depth: attachment(depth, samples, TextureUsages::empty()),
        }
    }

    /// Records a visible pass.
    pub(crate) fn record(
        &self,
        gpu: &Gpu,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) -> wgpu::CommandBuffer {
        let farthest = if self.direction == DepthDirection::Standard { 1.0 } else { 0.0 };
        let store = wgpu::StoreOp::Store;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&self.color),
                depth_slice: None,
                resolve_target: self.multisampled.as_ref().map(|_| &self.color),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(farthest), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        }));
        encoder.finish()
    }

    pub(crate) fn destroy(self) {
        for view in [self.color, self.depth].into_iter().chain(self.multisampled) {
            view.texture().destroy();
        }
    }

    pub(crate) fn read(&self, gpu: &Gpu) -> Image {
        gpu.read_texture(self.color.texture())
    }

    /// Draws a frame and gives its picture.
    pub(crate) fn draw(&self, gpu: &Gpu, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Image {
        gpu.queue.submit([self.record(gpu, draw)]);
        self.read(gpu)
    }
}
