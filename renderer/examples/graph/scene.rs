//! The graph on the GPU: the host's own buffers and shader, and what makes them pickable.

use std::error::Error;

use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{Bounds, BoundsIndex, Lasso, Mode, Object, Order};
use becalm_renderer::picking::{Source, View, Window};
use becalm_renderer::wgpu::{self, BufferUsages, util::DeviceExt};
use becalm_renderer::{Pick, Pickable, Picker, PickerConfig, PickerError, Probe, uniform_layout};

use super::data::{Graph, LONG_EDGES};

pub(crate) const EDGES: Source = Source::new(0);
pub(crate) const NODES: Source = Source::new(1);

pub(crate) const NODE_COLOR: [u8; 4] = [50, 125, 220, 255];
pub(crate) const EDGE_COLOR: [u8; 4] = [55, 85, 125, 255];
const LONG_EDGE_COLOR: [u8; 4] = [120, 90, 170, 14];
/// In world units.
const NODE_RADIUS: f32 = 0.18;
/// Half of an edge's width, in logical pixels. Nodes are larger by this too.
const STROKE: f32 = 0.6;
const QUAD_CORNERS: u32 = 4;

/// One instance for the shader.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Shape {
    ends: [Vec2; 2],
    radius: f32,
    color: [u8; 4],
    id: u32,
}

impl Shape {
    fn bounds(&self) -> Option<Bounds> {
        Bounds::of_segment(self.ends[0].extend(0.0), self.ends[1].extend(0.0), self.radius)
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct CameraBlock {
    clip_from_world: Mat4,
    stroke: f32,
    _pad: [f32; 3],
}

/// The nodes, or the edges.
struct Layer {
    source: Source,
    shapes: Vec<Shape>,
    buffer: wgpu::Buffer,
    index: BoundsIndex,
}

impl Layer {
    fn new(device: &wgpu::Device, source: Source, shapes: Vec<Shape>) -> Self {
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("shapes"),
            contents: bytemuck::cast_slice(&shapes),
            usage: BufferUsages::VERTEX | BufferUsages::COPY_DST,
        });
        let mut index = BoundsIndex::default();
        index.update((0..).zip(shapes.iter().map(Shape::bounds)));
        Self { source, shapes, buffer, index }
    }

    /// The spatial index is updated together with the buffer, so that the two agree.
    fn place(&mut self, queue: &wgpu::Queue, number: u32, ends: [Vec2; 2]) {
        let shape = &mut self.shapes[number as usize];
        shape.ends = ends;
        let offset = u64::from(number) * size_of::<Shape>() as u64;
        queue.write_buffer(&self.buffer, offset, bytemuck::bytes_of(shape));
        self.index.update([(number, shape.bounds())]);
    }

    fn draw_all(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(0..QUAD_CORNERS, 0..self.shapes.len() as u32);
    }
}

pub(crate) struct Scene {
    pub(crate) graph: Graph,
    /// For each node, the edges that end at it.
    edges_of: Vec<Vec<u32>>,
    edges: Layer,
    nodes: Layer,
    /// How often the buffers of shapes have been written.
    revision: u64,
    queue: wgpu::Queue,
    camera: wgpu::Buffer,
    camera_group: wgpu::BindGroup,
    visible: wgpu::RenderPipeline,
    ids: wgpu::RenderPipeline,
}

// Picks use the frame's own camera buffer, since that is written only when a frame is drawn.
impl Pickable for Scene {
    fn revision(&self) -> u64 {
        self.revision
    }

    fn contains(&self, object: &Object) -> bool {
        object.source == NODES || object.source == EDGES
    }

    /// In the picture's order, since with no depth buffer what is drawn last is on top.
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.bind(pick.pass(), &self.ids);
        let margin_px = stroke_px(pick.view());
        for layer in [&self.edges, &self.nodes] {
            if !pick.includes(layer.source) {
                continue;
            }
            match pick.search_bounds_with_margin(layer.source, &layer.index, margin_px) {
                Some(near) => draw_some(pick, near.iter().map(|&at| layer.shapes[at as usize]))?,
                None => layer.draw_all(pick.pass()),
            }
        }
        Ok(())
    }

    /// For outlines.
    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        self.bind(pick.pass(), &self.ids);
        draw_some(pick, objects.iter().map(|object| self.shape(object)))
    }

    /// So that an outline costs only the pixels around its objects.
    fn window_of(&self, probe: &Probe<'_>, objects: &[Object]) -> Option<Window> {
        let bounds = objects.iter().filter_map(|object| self.shape(object).bounds());
        let corners: Vec<Vec3> = bounds.flat_map(|bounds| bounds.corners()).collect();
        probe.view().window_of(&corners, stroke_px(probe.view()))
    }

    /// For the lasso, which takes only nodes.
    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        let inside = (0..).zip(&self.graph.nodes).filter(|(_, at)| lasso.contains(at.extend(0.0)));
        inside.filter_map(|(node, _)| probe.config().ids.name(NODES, node, 0).ok()).collect()
    }
}

/// The index holds the shapes without their stroke, whose width in the world changes with the zoom.
fn stroke_px(view: &View) -> f32 {
    STROKE * view.scale_factor().get()
}

fn draw_some(pick: &mut Pick<'_>, shapes: impl Iterator<Item = Shape>) -> Result<(), PickerError> {
    let shapes: Vec<_> = shapes.collect();
    if !shapes.is_empty() {
        pick.bind_list(0, bytemuck::cast_slice(&shapes))?;
        pick.pass().draw(0..QUAD_CORNERS, 0..shapes.len() as u32);
    }
    Ok(())
}

pub(crate) fn picker_config() -> PickerConfig {
    let mut config = PickerConfig::default();
    config.order = Order::Painter;
    config
}

/// A picker with a radius of 4 pixels, within which a node wins over a nearer edge.
pub(crate) fn picker(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    config: PickerConfig,
) -> Result<Picker, PickerError> {
    let mut picker = Picker::new(device, queue, config)?;
    picker.set_radius_px(4)?;
    picker.set_mode(NODES, Mode::Pickable { priority: 1 });
    Ok(picker)
}

impl Scene {
    /// The revision changes, so picks wait until a frame has shown the move.
    pub(crate) fn move_node(&mut self, node: u32, to: Vec2) {
        if self.graph.nodes[node as usize] == to {
            return;
        }
        self.graph.nodes[node as usize] = to;
        self.nodes.place(&self.queue, node, [to, to]);
        for &edge in &self.edges_of[node as usize] {
            let ends = self.graph.edges[edge as usize].map(|end| self.graph.nodes[end as usize]);
            self.edges.place(&self.queue, edge, ends);
        }
        self.revision += 1;
    }

    /// Draws a frame. The pass's target must be as large as the view.
    pub(crate) fn render(&self, pass: &mut wgpu::RenderPass<'_>, view: &View) {
        let clip_from_world = view.clip_from_world();
        let px_per_unit = clip_from_world.y_axis.y * view.viewport().height as f32 / 2.0;
        let stroke = stroke_px(view) / px_per_unit;
        let block = CameraBlock { clip_from_world, stroke, _pad: [0.0; 3] };
        self.queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&block));
        self.bind(pass, &self.visible);
        self.edges.draw_all(pass);
        self.nodes.draw_all(pass);
    }

    fn bind(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.camera_group, &[]);
    }

    fn shape(&self, object: &Object) -> Shape {
        let layer = if object.source == NODES { &self.nodes } else { &self.edges };
        layer.shapes[object.index as usize]
    }

    pub(crate) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
        picker: &Picker,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let ids = picker_config().ids;
        let graph = Graph::generate();
        let mut nodes = Vec::new();
        for (node, &at) in (0..).zip(&graph.nodes) {
            let id = ids.pack(NODES, node)?.get();
            nodes.push(Shape { ends: [at, at], radius: NODE_RADIUS, color: NODE_COLOR, id });
        }
        let mut edges = Vec::new();
        let mut edges_of = vec![Vec::new(); nodes.len()];
        for (edge, joined) in (0..).zip(&graph.edges) {
            let id = ids.pack(EDGES, edge)?.get();
            let ends = joined.map(|node| graph.nodes[node as usize]);
            let color = if (edge as usize) < LONG_EDGES { LONG_EDGE_COLOR } else { EDGE_COLOR };
            edges.push(Shape { ends, radius: 0.0, color, id });
            for &node in joined {
                edges_of[node as usize].push(edge);
            }
        }

        let camera = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("camera"),
            size: size_of::<CameraBlock>() as u64,
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let camera_layout = uniform_layout(device);
        let camera_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("camera"),
            layout: &camera_layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&camera_layout)],
            ..Default::default()
        });
        let source = ids.wgsl() + include_str!("shapes.wgsl");
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("shapes"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some("shapes"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: size_of::<Shape>() as u64,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: &wgpu::vertex_attr_array![
                        0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Unorm8x4, 4 => Uint32
                    ],
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("color"),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                    ..format.into()
                })],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        };
        Ok(Self {
            graph,
            edges_of,
            edges: Layer::new(device, EDGES, edges),
            nodes: Layer::new(device, NODES, nodes),
            revision: 0,
            queue: queue.clone(),
            camera,
            camera_group,
            visible: device.create_render_pipeline(&descriptor),
            ids: picker.id_pipeline(&descriptor, "id")?,
        })
    }
}
