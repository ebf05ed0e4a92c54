//! A host with a point layer, walls from a shader of its own, and a picker.

use becalm_renderer::glam::camera::rh::proj::directx;
use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{
    DepthDirection, Event, Hit, IdLayout, Input, LogicalPos, Object, Question, Source, View,
    Viewport,
};
use becalm_renderer::uniforms::PointSettings;
use becalm_renderer::wgpu::{self, util::DeviceExt};
use becalm_renderer::{
    Cloud, ID_FORMAT, Pick, Pickable, Picker, PickerConfig, PickerError, Point, PointLayer,
    PointStyle, pick_depth, uniform_layout,
};

use crate::support::{Canvas, Gpu, Image};

pub(crate) const SIZE: [u32; 2] = [128, 96];
pub(crate) const STARS: Source = Source::new(3);
pub(crate) const WALL: Source = Source::new(7);

/// A point at the centre of a pixel, under [`Stage::new`]'s camera. Depth is from 0 to 100.
pub(crate) fn point(x: i32, y: i32, depth: f32) -> Point {
    Point::new([x as f32 + 0.5, y as f32 + 0.5, -depth])
}

pub(crate) fn indexed(points: Vec<Point>) -> Cloud {
    let cloud = Cloud::new(points);
    cloud.build_index().unwrap();
    cloud
}

pub(crate) fn named(hit: Option<Hit>) -> Option<(Source, u32)> {
    hit.map(|hit| (hit.object.source, hit.object.index))
}

/// The indices in the answer to a question, in its order.
pub(crate) fn stars_in(stage: &mut Stage, question: Question) -> Vec<u32> {
    stage.picker.ask(question).unwrap();
    let events = stage.settle();
    let Some(Event::Answered { hits, objects, .. }) = events.last() else { panic!("{events:?}") };
    hits.iter().map(|hit| &hit.object).chain(objects).map(|object| object.index).collect()
}

/// Triangles that only draw ids. No buffer of theirs can be written.
pub(crate) struct Walls {
    pub(crate) camera: Mat4,
    pipeline: wgpu::RenderPipeline,
    walls: Vec<(Source, wgpu::Buffer)>,
}

impl Walls {
    fn new(gpu: &Gpu, config: PickerConfig) -> Self {
        let source = config.ids.wgsl()
            + "@group(0) @binding(0) var<uniform> camera: mat4x4f;
            struct Out { @builtin(position) at: vec4f, @location(0) @interpolate(flat) id: u32 }
            @vertex fn vertex(@location(0) at: vec3f, @location(1) name: vec2u) -> Out {
                return Out(camera * vec4f(at, 1.0), pick_id(name.x, name.y));
            }
            @fragment fn fragment(in: Out) -> @location(0) vec4u {
                return pick_texel(in.id, 0u, in.at.z);
            }";
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module =
            &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&uniform_layout(&gpu.device))],
            ..Default::default()
        });
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: 20,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32x2],
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(ID_FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: Some(pick_depth(config.depth)),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { camera: Mat4::IDENTITY, pipeline, walls: Vec::new() }
    }

    pub(crate) fn add(&mut self, gpu: &Gpu, source: Source, index: u32, corners: [Vec3; 3]) {
        let vertices =
            corners.map(|at| [at.x.to_bits(), at.y.to_bits(), at.z.to_bits(), source.get(), index]);
        let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&vertices),
            usage: wgpu::BufferUsages::VERTEX,
        });
        self.walls.push((source, buffer));
    }

    pub(crate) fn clear(&mut self) {
        self.walls.clear();
    }
}

impl Pickable for Walls {
    fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(&self.camera)
    }

    fn sources(&self) -> Option<Vec<Source>> {
        Some(self.walls.iter().map(|&(source, _)| source).collect())
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        for (source, buffer) in &self.walls {
            if pick.includes(*source) {
                pick.bind_uniforms(0, pick.snapshot())?;
                pick.pass().set_pipeline(&self.pipeline);
                pick.pass().set_vertex_buffer(0, buffer.slice(..));
                pick.pass().draw(0..3, 0..1);
            }
        }
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.walls.iter().any(|(source, _)| *source == object.source)
    }
}

pub(crate) struct Stage {
    pub(crate) gpu: Gpu,
    pub(crate) canvas: Canvas,
    pub(crate) points: PointLayer,
    pub(crate) walls: Walls,
    pub(crate) picker: Picker,
    pub(crate) settings: PointSettings,
    pub(crate) viewport: Viewport,
    pub(crate) scale: f32,
}

impl Stage {
    /// The camera is orthographic, and a world unit is a pixel.
    pub(crate) fn new() -> Self {
        Self::on(Gpu::new(), crate::support::single_picks())
    }

    pub(crate) fn on(gpu: Gpu, config: PickerConfig) -> Self {
        let canvas = Canvas::new(&gpu, SIZE, config.depth);
        let device = &gpu.device;
        let queue = &gpu.queue;
        let [width, height] = SIZE.map(|side| side as f32);
        let [near, far] = match config.depth {
            DepthDirection::Standard => [0.0, 100.0],
            DepthDirection::Reversed => [100.0, 0.0],
        };
        let mut settings = PointSettings::default();
        settings.view_proj = directx::orthographic(0.0, width, height, 0.0, near, far);
        Self {
            points: PointLayer::new(device, queue, canvas.format, config.ids, PointStyle::Solid)
                .unwrap(),
            walls: Walls::new(&gpu, config),
            picker: Picker::new(device, queue, config).unwrap(),
            viewport: Viewport::whole(SIZE[0], SIZE[1]),
            scale: 1.0,
            settings,
            canvas,
            gpu,
        }
    }

    /// A stage that has drawn these points as [`STARS`].
    pub(crate) fn showing(points: &[Point]) -> Self {
        let mut stage = Self::new();
        stage.show(points);
        stage
    }

    pub(crate) fn show(&mut self, points: &[Point]) -> Image {
        self.points.insert(STARS, indexed(points.to_vec())).unwrap();
        self.frame()
    }

    pub(crate) fn restyle(&mut self, style: PointStyle) {
        let gpu = &self.gpu;
        let ids = IdLayout::default();
        self.points =
            PointLayer::new(&gpu.device, &gpu.queue, self.canvas.format, ids, style).unwrap();
    }

    /// A wall over the whole view, at this depth.
    pub(crate) fn add_wall(&mut self, source: Source, index: u32, depth: f32) {
        let corners = [[-9.0, -9.0], [500.0, -9.0], [-9.0, 500.0]];
        self.walls.add(&self.gpu, source, index, corners.map(|[x, y]| Vec3::new(x, y, -depth)));
    }

    pub(crate) fn view(&self) -> View {
        View::new(self.settings.view_proj, self.viewport, self.scale).unwrap()
    }

    pub(crate) fn frame(&mut self) -> Image {
        let Viewport { x, y, width, height } = self.viewport;
        self.settings.viewport_px = Vec2::new(width as f32, height as f32);
        self.walls.camera = self.settings.view_proj;
        self.points.prepare(&self.settings).unwrap();
        let image = self.canvas.draw(&self.gpu, |pass| {
            pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
            self.points.render(pass);
        });
        self.picker.frame_drawn(self.view(), &[&self.points, &self.walls]).unwrap();
        image
    }

    /// One update and no poll: a pick that it submits stays in flight.
    pub(crate) fn update(&mut self) {
        self.picker.update(&[&self.points, &self.walls]);
    }

    pub(crate) fn settle(&mut self) -> Vec<Event> {
        self.gpu.settle(&mut self.picker, &[&self.points, &self.walls])
    }

    pub(crate) fn hover(&mut self, x: f32, y: f32) -> Option<Hit> {
        self.gpu.hover(&mut self.picker, &[&self.points, &self.walls], [x, y])
    }

    /// The index of the star under the pointer. Anything else there is a failure.
    pub(crate) fn star_at(&mut self, x: f32, y: f32) -> Option<u32> {
        named(self.hover(x, y)).map(|(source, index)| {
            assert_eq!(source, STARS);
            index
        })
    }

    /// Moves the pointer, and leaves its pick in flight.
    pub(crate) fn start_hover(&mut self, x: f32, y: f32) {
        self.picker.input(Input::Moved(LogicalPos::new(x, y)));
        self.update();
        assert!(self.picker.needs_poll());
    }

    pub(crate) fn id_image(&mut self) -> Image<[u32; 4]> {
        let image = self.picker.id_image(&[&self.points, &self.walls]).unwrap();
        self.gpu.read_texture(image.texture())
    }
}
